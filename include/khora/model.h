// Models: everything in a glTF file. Threads, lifetimes and errors are as in asset_store.h.
//
// An index refers to one of the model's arrays and is always in range, or -1 where a field may be absent. Names are
// never null.
#pragma once

#include <khora/material.h>
#include <khora/mesh.h>
#include <khora/scene.h>

KHORA_BEGIN_DECLARATIONS

/// What few nodes have, kept apart so that large scenes stay small.
typedef struct khora_node_details {
    const float* weights;             ///< One for each morph target, in place of the mesh's; or null.
    const khora_transform* instances; ///< The mesh is drawn at each of these, relative to the node, not at the node.
    int instance_count;
    const char* extras;     ///< The node's "extras" as JSON text, or null.
    const char* extensions; ///< Its "extensions" as JSON text, if there is one that the loader does not read; or null.
} khora_node_details;

typedef struct khora_node {
    const char* name;
    const khora_node_details* details; ///< Never null.
    khora_transform transform;         ///< Relative to the parent.
    int parent;                        ///< May be -1, as may the rest.
    int mesh;
    int skin; ///< If there is one, it has every joint that the mesh uses.
    int camera;
    int light;
} khora_node;

typedef struct khora_model_scene {
    const char* name;
    const int* nodes; ///< All of them, descendants included, each after its parent.
    int node_count;
} khora_model_scene;

typedef struct khora_skin {
    const char* name;
    const int* joints;              ///< Nodes.
    const khora_mat4* inverse_bind; ///< One for each joint: from the mesh's space to the joint's.
    int joint_count;
} khora_skin;

typedef enum khora_channel_path {
    KHORA_CHANNEL_TRANSLATION,
    KHORA_CHANNEL_ROTATION,
    KHORA_CHANNEL_SCALE,
    KHORA_CHANNEL_WEIGHTS,
} khora_channel_path;

typedef enum khora_interpolation {
    KHORA_INTERPOLATION_LINEAR,
    KHORA_INTERPOLATION_STEP,
    KHORA_INTERPOLATION_CUBIC,
} khora_interpolation;

/// The keys of one property of one node.
typedef struct khora_channel {
    int node;
    khora_channel_path path;
    khora_interpolation interpolation;
    int key_count;       ///< 1 or more.
    int width;           ///< Floats in a value: 3, 4 (x, y, z, w) or the mesh's `target_count`.
    const float* times;  ///< In seconds; finite, and never falling.
    const float* values; ///< A value for each key; if cubic, three: in-tangent, value, out-tangent.
} khora_channel;

typedef struct khora_clip {
    const char* name;
    const khora_channel* channels;
    int channel_count;
    float duration; ///< The time of the last key.
} khora_clip;

/// What the file holds. Each mesh counts once, however many nodes draw it.
typedef struct khora_model_counts {
    uint64_t nodes;
    uint64_t meshes;
    uint64_t primitives;
    uint64_t triangles;
    uint64_t vertices;
    uint64_t materials;
    uint64_t images;
    uint64_t animations;
    uint64_t skins;
    uint64_t decoded_bytes; ///< The memory that the model takes in the store.
} khora_model_counts;

typedef struct khora_model {
    const char* path;
    khora_model_counts counts;

    const khora_node* nodes;
    const int* node_order; ///< Every node, each after its parent.
    int node_count;
    const khora_model_scene* scenes; ///< At least one: a file without any gets one of all its nodes.
    int scene_count;
    int default_scene;

    /// In the file's order. The loader's own follow: the default material, and a second copy of an image that is
    /// used both as colour and as data.
    const khora_asset* meshes;
    int mesh_count;
    const khora_asset* materials;
    int material_count;
    const khora_asset* images;
    int image_count;

    const khora_camera* cameras;
    int camera_count;
    const khora_light* lights;
    int light_count;
    const khora_skin* skins;
    int skin_count;
    const khora_clip* clips;
    int clip_count;
    const char* const* variants; ///< The names of material variants; variant n is `variants[n - 1]`.
    int variant_count;

    const char* extras;     ///< As in `khora_node_details`, for the whole file.
    const char* extensions; ///< As in `khora_node_details`, for the whole file.
} khora_model;

/// Loads a .gltf or .glb file and returns when it is decoded, sharing the work with `pool`, which may be null. A file
/// that is already loaded is shared. The caller holds the result; zero on failure.
KHORA_API khora_asset khora_model_load(khora_assets* assets, const char* path, khora_pool* pool, khora_error* error);

/// As `khora_model_load`, from bytes that are borrowed for the call. `path` names it in messages and is where its
/// references start from. Never shared or reloaded.
KHORA_API khora_asset khora_model_load_bytes(khora_assets* assets, const char* path, const void* bytes, size_t size,
                                             khora_pool* pool, khora_error* error);

/// The model, or null unless the handle names one that is ready.
KHORA_API const khora_model* khora_model_get(const khora_assets* assets, khora_asset asset);

/// The box around a scene's meshes at rest, with their instances and, for the first 50 million vertices, their skins.
/// Scenes count from 1, and 0 is the model's default. Empty if there is no such scene or nothing to draw, the model is
/// not ready or memory ran out.
KHORA_API khora_box khora_model_bounds(const khora_assets* assets, khora_asset model, int scene);

/// The index of the first node of that name, or -1. Any thread.
KHORA_API int khora_model_find_node(const khora_model* model, const char* name);

/// The index of the first clip of that name, or -1. Any thread.
KHORA_API int khora_model_find_clip(const khora_model* model, const char* name);

/// The number of the variant of that name, from 1, or 0. Any thread.
KHORA_API int khora_model_find_variant(const khora_model* model, const char* name);

KHORA_END_DECLARATIONS
