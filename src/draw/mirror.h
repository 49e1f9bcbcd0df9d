// The GPU's copy of the asset store. Each array is indexed as the store's handles are.
#pragma once

#include "assets/simplify.h"
#include "draw/features.h"

#include <khora/gpu.h>
#include <khora/mesh.h>

#include <stdatomic.h>

// A primitive has two ladders of detail. The first starts with the mesh itself. The second is for shadows, where
// only the outline matters, so its vertices are welded and it grows simpler much sooner.
enum { LADDER_SHADED, LADDER_OUTLINE, LADDER_COUNT };
constexpr int LADDER_RUNGS = 8;
constexpr int DETAIL_LEVELS = LADDER_COUNT * LADDER_RUNGS;

// Which asset a copy is of, and how far its upload has come.
typedef struct copy_state {
    khora_asset asset;
    uint64_t version;
    uint64_t sent; // Bytes.
    bool whole;
} copy_state;

typedef struct gpu_image {
    copy_state state;
    khora_gpu_texture texture;
    int levels;
    bool needs_mipmaps;
    bool srgb;
} gpu_image;

typedef struct gpu_material {
    copy_state state;
    feature_set features;
    WGPUBuffer uniforms;
    khora_bind_group group;
} gpu_material;

typedef struct detail_level {
    uint32_t first_index;
    uint32_t index_count;
    float error; // As a share of the primitive's radius.
    float lost;  // Likewise: the size of the largest piece that is gone.
} detail_level;

typedef struct detail_ladders {
    detail_level levels[DETAIL_LEVELS]; // A ladder starts at its number times LADDER_RUNGS.
    int counts[LADDER_COUNT];
} detail_ladders;

static inline detail_ladders full_detail(uint32_t index_count) {
    return (detail_ladders){.levels[0].index_count = index_count, .counts[LADDER_SHADED] = 1};
}

typedef struct gpu_primitive {
    feature_set features;
    khora_box bounds;
    uint32_t triangles;
    uint64_t streams[STREAM_COUNT]; // Offsets in the mesh's buffer, as is the next.
    uint64_t indices;
    WGPUBuffer morphs;
    WGPUBindGroup morph_group;
    WGPUBuffer simpler_indices; // Of every level but the first.
    detail_ladders detail;
} gpu_primitive;

typedef struct gpu_mesh {
    copy_state state;
    WGPUBuffer buffer;
    gpu_primitive* primitives;
    int primitive_count;
    int next_to_simplify; // A primitive.
    bool changed;         // Since objects were last brought up to date.
} gpu_mesh;

// One primitive on its way through the simplifier, with a copy of all that the job reads.
typedef struct detail_work {
    uint32_t mesh;
    uint64_t version;
    int primitive;
    khora_vec3* positions;
    khora_vertex_look* looks;
    khora_piece* pieces;
    uint32_t vertex_count;
    uint32_t* indices; // Each level after the one before.
    uint32_t index_count;
    float radius;
    detail_ladders detail;
} detail_work;

typedef struct detail_maker {
    khora_job* job;
    detail_work* work;
    size_t work_count;
    size_t work_capacity;
    size_t next_mesh; // Those before it have been handed to the job.
    atomic_bool wanted;
    atomic_bool cancelled;
} detail_maker;

typedef struct asset_mirror {
    khora_gpu* gpu;
    const khora_assets* assets;
    const khora_allocator* allocator;
    const khora_logger* logger;
    khora_asset_cursor cursor;
    bool retrying; // The change at the cursor has run out of memory once.

    gpu_image* images;
    size_t image_capacity;
    gpu_material* materials;
    size_t material_capacity;
    gpu_mesh* meshes;
    size_t mesh_capacity;

    gpu_material default_material;
    khora_gpu_texture white;
    khora_bind_group no_morphs;
    const khora_pipeline* mipmap_pipelines[2]; // Linear, then sRGB.
    float light_of[256];                       // By sRGB code.
    uint8_t* staging;
    detail_maker* detail;

    // What has happened since the last extraction.
    bool images_changed;
    bool meshes_changed;
    bool features_changed; // Of a material, or of a mesh.
    bool masks_changed;
} asset_mirror;

enum { STAGING_SIZE = 1 << 18 };

// mirror.c
khora_result khora_open_mirror(asset_mirror* mirror, khora_error* error);
void khora_close_mirror(asset_mirror* mirror);
khora_result khora_upload_asset(void* state, khora_asset_kind kind, khora_asset asset, size_t* budget,
                                khora_error* error);
khora_result khora_update_mirror(asset_mirror* mirror, khora_error* error);

// These three carry on with the asset in the copy's state, and return KHORA_PENDING if the budget ends first.
khora_result khora_upload_image(asset_mirror* mirror, gpu_image* image, size_t* budget, khora_error* error);
khora_result khora_upload_material(asset_mirror* mirror, gpu_material* material, khora_error* error);
khora_result khora_upload_mesh(asset_mirror* mirror, gpu_mesh* mesh, size_t* budget, khora_error* error);

void khora_send_rows(const asset_mirror* mirror, const gpu_image* image, int level, uint32_t top, uint32_t width,
                     uint32_t rows, const uint8_t* pixels);
khora_result khora_bind_material(asset_mirror* mirror, gpu_material* material, khora_error* error);
void khora_release_material(gpu_material* material);
void khora_release_mesh(const asset_mirror* mirror, gpu_mesh* mesh);

// The copy of the asset if it is whole, and otherwise null, or for a material the default one.
const gpu_image* khora_find_image(const asset_mirror* mirror, khora_asset asset);
const gpu_material* khora_find_material(const asset_mirror* mirror, khora_asset asset);
const gpu_mesh* khora_find_mesh(const asset_mirror* mirror, khora_asset asset);

// mipmaps.c. Sending is false for an image that is not small, and making then draws all that are still needed.
void khora_open_mipmaps(asset_mirror* mirror);
bool khora_send_small_mipmaps(const asset_mirror* mirror, const gpu_image* image, const khora_image* source);
khora_result khora_make_mipmaps(asset_mirror* mirror, khora_error* error);

// detail.c. Collects finished detail levels and starts on more. With `wait`, it makes them all.
void khora_tend_detail(asset_mirror* mirror, khora_pool* pool, bool wait);
void khora_stop_detail(asset_mirror* mirror);

static inline khora_result drawing_out_of_memory(khora_error* error) {
    khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory while preparing to draw");
    return KHORA_ERROR_OUT_OF_MEMORY;
}
