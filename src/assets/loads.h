// A model's way from a request to being ready, and back round when its file changes. For the store's thread.
#pragma once

#include "assets/gltf.h"
#include "assets/store.h"

#include <khora/assets.h>

// The part of a load's progress that decoding stands for; uploading is the rest.
constexpr float KHORA_DECODING_SHARE = 0.9f;

struct khora_load {
    khora_asset_record* record;
    khora_load_state state;
    float progress;
    khora_error error;
    const char* path;
    const char* key; // The file's one name while others may share the load, and otherwise null.
    khora_load* next_shared;
    khora_file_stamps stamps;

    khora_load_queue* queue; // The one that it is in, if any.
    khora_load* previous;
    khora_load* next;

    khora_gltf* decoder; // At work for it; the Gltf lane owns it.
    int upload_kind;
    int upload_index;
    int uploaded_parts;
};

// Null unless the handle names a model.
khora_load* khora_load_of(const khora_assets* assets, khora_asset model);

// Accepts null.
void khora_load_destroy(khora_assets* assets, khora_load* load);

// Puts the load at the end of a queue, or of none if that is null, and cancels its decoder.
void khora_load_move(khora_load* load, khora_load_queue* queue);

// Takes the result of a finished decoder. A new model then waits for its upload; a reloaded one is ready at once.
void khora_load_accept(khora_assets* assets, khora_load* load, khora_gltf* decoder);

void khora_load_make_ready(khora_assets* assets, khora_load* load);

// Logs the failure. A model that was ready stays as it is.
void khora_load_fail(khora_assets* assets, khora_load* load, const khora_error* error);

// A model's images, materials or meshes.
typedef struct khora_model_parts {
    const khora_asset* handles;
    int count;
} khora_model_parts;

// None for a null model.
khora_model_parts khora_parts_of(const khora_model* model, int kind);

// Gives a decoded model's parts their handles and puts it all in the store, unannounced. The parts of a model that
// is replaced keep their handles, by position. Fails only for lack of memory, and then changes nothing.
khora_result khora_commit_model(khora_assets* assets, khora_asset_record* record, khora_decoded_model* decoded,
                                khora_error* error);

// Brings every spawned model up to date with the store.
void khora_refresh_spawned(khora_world* world, const khora_assets* assets);
