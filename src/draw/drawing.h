// The drawing's state. An entity has an object for each of its primitives. Objects with the same primitive, material
// and handedness are of one kind, and can be drawn together. Kinds with the same features share a variant, which has
// one pipeline for each technique.
#pragma once

#include "draw/mirror.h"

#include <khora/assets.h>
#include <khora/draw.h>

enum {
    MAX_TECHNIQUES = 16,
    BLOCK_SIZE = 16,   // Objects that are culled side by side.
    MAX_CHANGES = 256, // Boxes in `khora_scene.changes`.
};

constexpr uint32_t NO_INDEX = UINT32_MAX;

struct khora_technique {
    const khora_drawing* drawing;
    int index;
    khora_technique_desc desc; // Its strings are the next two.
    char shader[128];
    char defines[128];
};

typedef struct variant_pipeline {
    const khora_pipeline* pipeline; // Null if the technique does not draw this variant.
    unsigned streams;
    bool reads_material;
} variant_pipeline;

typedef struct shader_variant {
    feature_set features;
    WGPUBindGroupLayout material_layout;
    variant_pipeline pipelines[MAX_TECHNIQUES];
    bool ready;
} shader_variant;

typedef struct kind_key {
    khora_asset mesh;
    khora_asset material;
    uint32_t primitive;
    uint32_t flags;
} kind_key;

enum { KIND_MIRRORED = 1, KIND_SKINNED = 2, KIND_MORPHED = 4, KIND_NO_SHADOW = 8 };

typedef struct object_kind {
    kind_key key;
    uint32_t users;
    uint32_t next; // In its bucket, or among the free.
    uint32_t variant;
    uint32_t triangles;
    khora_layer layer;
    bool drawable;
    bool casts;
    bool casts_outline; // Its shadow needs nothing of a vertex but its position.
} object_kind;

typedef struct kind_table {
    object_kind* items;
    size_t count; // Free ones included.
    size_t capacity;
    uint32_t* buckets;
    size_t bucket_count;
    uint32_t first_free;
    bool unresolved; // Some kind has to find its variant again.
} kind_table;

// World boxes, laid out for vector instructions. A slot that is not in use has a huge negative extent.
typedef struct bounds_block {
    float center[3][BLOCK_SIZE];
    float extent[3][BLOCK_SIZE];
} bounds_block;

typedef struct object_link {
    uint32_t kind;
    uint32_t next; // Of the same entity, or among the free.
} object_link;

// As in object.wgsl.
typedef struct object_record {
    khora_vec4 rows[3];
    uint32_t joints;
    uint32_t weights;
    uint32_t slot;
    uint32_t padding;
} object_record;

typedef struct entity_entry {
    khora_entity entity; // Zero unless it has a renderable.
    uint32_t mesh;
    uint32_t first_object;
    uint32_t object_count;
    uint8_t flags; // Of its kinds.
    bool stale;    // Its objects have to be made again.
} entity_entry;

// An entity whose objects have to be placed and sent.
typedef struct placement {
    uint32_t entity;
    uint32_t first_record;
} placement;

typedef struct object_table {
    entity_entry* entities;
    size_t entity_capacity;
    bounds_block* blocks;
    size_t block_capacity;
    object_link* links;
    size_t link_capacity;
    size_t slot_count;
    size_t live_count;
    uint32_t first_free;

    placement* queue;
    size_t queue_count;
    size_t queue_capacity;
    bool* queued; // By entity. Apart from the entries, so that a move writes nothing that other threads have cached.
    size_t queued_capacity;
    object_record* records;
    size_t record_capacity;

    WGPUBuffer buffer;
    WGPUBuffer updates;
    khora_bind_group scatter_group;
    WGPUBindGroupLayout scatter_layout;
    const khora_pipeline* scatter;

    // The scene's bounds are measured afresh, a part in each frame, so that they can shrink.
    khora_box remeasured;
    size_t next_to_measure;
    bool moved_while_measuring;
} object_table;

struct khora_drawing {
    khora_allocator allocator;
    khora_logger logger;
    khora_runtime* runtime;
    khora_world* world;
    khora_watch* watch;
    khora_gpu* gpu;
    bool streaming;

    asset_mirror mirror;
    object_table objects;
    kind_table kinds;
    shader_variant* variants;
    size_t variant_count;
    size_t variant_capacity;
    bool variants_waiting;
    khora_technique techniques[MAX_TECHNIQUES];
    int technique_count;
    WGPUBindGroupLayout view_layout;
    WGPUBuffer poses;

    khora_scene scene;
    khora_scene_light* lights;
    size_t light_capacity;
    khora_box changes[MAX_CHANGES];
    int change_count; // So far, for the next scene.

    atomic_bool lines_locked;
    const khora_line_set* lines; // In the memory of this frame, which may have ended:
    uint64_t lines_frame;
};

static inline khora_box object_bounds(const object_table* objects, size_t slot) {
    const bounds_block* block = &objects->blocks[slot / BLOCK_SIZE];
    size_t lane = slot % BLOCK_SIZE;
    khora_vec3 center = {block->center[0][lane], block->center[1][lane], block->center[2][lane]};
    khora_vec3 extent = {block->extent[0][lane], block->extent[1][lane], block->extent[2][lane]};
    khora_box box = {khora_vec3_subtract(center, extent), khora_vec3_add(center, extent)};
    return extent.x < 0 ? khora_box_empty() : box;
}

// A box that is empty or not finite is never seen.
static inline void set_object_bounds(object_table* objects, size_t slot, khora_box box) {
    khora_vec3 center = khora_box_center(box);
    khora_vec3 extent = khora_box_extent(box);
    if (khora_box_is_empty(box) || !isfinite(center.x + center.y + center.z + extent.x + extent.y + extent.z)) {
        center = khora_vec3_make(0, 0, 0);
        extent = khora_vec3_make(-1e37f, -1e37f, -1e37f);
    }
    bounds_block* block = &objects->blocks[slot / BLOCK_SIZE];
    size_t lane = slot % BLOCK_SIZE;
    block->center[0][lane] = center.x;
    block->center[1][lane] = center.y;
    block->center[2][lane] = center.z;
    block->extent[0][lane] = extent.x;
    block->extent[1][lane] = extent.y;
    block->extent[2][lane] = extent.z;
}

static inline const gpu_primitive* kind_primitive(const khora_drawing* drawing, const object_kind* kind) {
    return &drawing->mirror.meshes[kind->key.mesh.index].primitives[kind->key.primitive];
}

// objects.c. Takes the world's changes, makes and frees objects, and queues the entities that have to be placed.
khora_result khora_follow_world(khora_drawing* drawing, khora_error* error);
khora_result khora_remake_objects(khora_drawing* drawing, entity_entry* entry, khora_error* error);
const khora_mat4* khora_drawn_matrix(const khora_world* world, khora_entity entity,
                                     const khora_deformation* deformation);
uint8_t khora_shape_flags(const khora_mat4* matrix, const khora_deformation* deformation);
void khora_note_change(khora_drawing* drawing, khora_box box);

// placement.c
khora_result khora_place_objects(khora_drawing* drawing, const khora_engine_context* context);

// kinds.c. Acquiring gives NO_INDEX when out of memory.
uint32_t khora_acquire_kind(khora_drawing* drawing, const kind_key* key);
void khora_release_kind(kind_table* kinds, uint32_t index);
khora_result khora_resolve_kinds(khora_drawing* drawing, khora_error* error);

// techniques.c. Finding gives NO_INDEX on failure.
uint32_t khora_find_variant(khora_drawing* drawing, feature_set features, WGPUBindGroupLayout material_layout,
                            khora_error* error);

// Says whether any variant has become ready.
bool khora_check_variants(khora_drawing* drawing);
