// Decodes one glTF file in steps, on any thread and without touching the store.
#pragma once

#include "assets/codecs.h"
#include "assets/storage.h"

#include <khora/model.h>

typedef struct khora_gltf khora_gltf;

// A model whose parts have no handles yet. Until they do, they refer to one another by `khora_part`.
typedef struct khora_decoded_model {
    khora_storage* storage;
    khora_model* model;
    khora_asset* handles[KHORA_ASSET_MODEL]; // The model's own lists, by kind, to be filled in.
    khora_mesh* meshes;
    khora_material* materials;
    khora_image* images;

    // Every reference to a material, to be replaced by its handle.
    khora_primitive* primitives;
    size_t primitive_count;
    khora_variant_material* variants;
    size_t variant_count;
} khora_decoded_model;

static inline khora_asset khora_part(int index) {
    return (khora_asset){(uint32_t)index, 1};
}

// The files that a load read or tried to, in memory from the store's allocator.
typedef struct khora_file_stamps {
    khora_file_stamp* items;
    size_t count;
} khora_file_stamps;

void khora_file_stamps_release(const khora_allocator* allocator, khora_file_stamps* stamps);

// `settings` and `bytes`, which may be null to read `path`, are borrowed. Null when out of memory.
khora_gltf* khora_gltf_create(const khora_asset_settings* settings, const char* path, const void* bytes, size_t size);

// Accepts null. Not during a run.
void khora_gltf_destroy(khora_gltf* gltf);

// Does some of the work, and starts no more once the system clock is past `deadline`. Returns whether it is done.
bool khora_gltf_run(khora_gltf* gltf, khora_pool* pool, int64_t deadline);

// These three may be called during a run, from another thread.
void khora_gltf_cancel(khora_gltf* gltf);
float khora_gltf_progress(const khora_gltf* gltf);
bool khora_gltf_is_done(const khora_gltf* gltf);

// Once it is done: the model, or null with the cause in `error`.
khora_decoded_model* khora_gltf_result(khora_gltf* gltf, khora_error* error);

// Once it is done: hands the stamps over to the caller.
khora_file_stamps khora_gltf_take_stamps(khora_gltf* gltf);
