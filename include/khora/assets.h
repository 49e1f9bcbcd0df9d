// Assets in a running engine: drawing a mesh, spawning a model, and loading in the background.
//
//     khora_asset helmet = khora_model_request(assets, "helmet.glb", nullptr);
//     khora_spawn_model(world, assets, &(khora_spawn_desc){.model = helmet}, nullptr); // Appears once it is ready.
//
// Threads, lifetimes and errors are as in asset_store.h and world.h.
#pragma once

#include <khora/model.h>
#include <khora/runtime.h>

KHORA_BEGIN_DECLARATIONS

/// Draws a mesh at the entity's world transform. It holds nothing: once the mesh is freed, nothing is drawn.
typedef struct khora_renderable {
    khora_asset mesh;
    khora_asset material; ///< If set, every primitive wears it.
    int variant;          ///< Otherwise, as in `khora_primitive_material`.
    bool hidden;
    bool casts_no_shadow;
} khora_renderable;
KHORA_COMPONENT(khora_renderable)

/// On the root of a spawned model. To be read, not written.
typedef struct khora_model_root {
    khora_asset model;
    int scene;   ///< From 1; 0 is the model's default.
    int variant; ///< From 1; 0 is none.
    bool casts_no_shadow;
    uint64_t version; ///< The model's `khora_asset_version` when its nodes were spawned; 0 until then.
} khora_model_root;
KHORA_COMPONENT(khora_model_root)

/// On each entity made for a node: the way to its skin, its morph weights and the channels that move it.
typedef struct khora_model_node {
    khora_entity root;
    int node;     ///< An index into the model's nodes.
    int instance; ///< 0 for the node itself. Its instances are its children, numbered from 1.
} khora_model_node;
KHORA_COMPONENT(khora_model_node)

typedef struct khora_spawn_desc {
    khora_asset model;
    khora_transform transform; ///< The root's.
    khora_entity parent;
    int scene;   ///< From 1. Default: the model's own default.
    int variant; ///< From 1. Default: none.
    bool casts_no_shadow;
} khora_spawn_desc;

/// Makes a root entity and, below it, a named entity for each node of the scene, with its transform, mesh, camera and
/// light. If the model is still loading, the assets agent adds those when it is ready; it renews them when the file
/// changes. Destroy the root to remove them all. The caller keeps holding the model. Zero on failure.
KHORA_API khora_entity khora_spawn_model(khora_world* world, const khora_assets* assets, const khora_spawn_desc* desc,
                                         khora_error* error);

/// Writes the entity of each of a spawned model's first `count` nodes, or zero where there is none: all zeros if `root`
/// is not a living root, or its model is not ready.
KHORA_API void khora_model_entities(const khora_world* world, khora_entity root, khora_entity* entities, int count);

/// Dresses a spawned model in one of its variants, counted from 1, or in none. Does nothing to any other entity.
KHORA_API void khora_set_variant(khora_world* world, khora_entity root, int variant);

/// Asks the assets agent to load a .gltf or .glb file, and returns at once. A file that is loaded or on its way is
/// shared. The caller holds the result, and the last release cancels the load. Faults in the file show in its status;
/// zero only when out of memory.
KHORA_API khora_asset khora_model_request(khora_assets* assets, const char* path, khora_error* error);

/// Stops a load for all who hold it. Does nothing to a model that is ready.
KHORA_API void khora_model_cancel(khora_assets* assets, khora_asset model);

typedef enum khora_load_state {
    KHORA_LOAD_NONE, ///< The handle does not name a model.
    KHORA_LOAD_QUEUED,
    KHORA_LOAD_DECODING,
    KHORA_LOAD_UPLOADING,
    KHORA_LOAD_READY, ///< A model stays ready while it reloads, and if that fails.
    KHORA_LOAD_FAILED,
    KHORA_LOAD_CANCELLED,
} khora_load_state;

typedef struct khora_load_status {
    khora_load_state state;
    float progress;           ///< From 0 to 1; it never falls.
    const khora_error* error; ///< Why it failed, or null. The store owns it.
} khora_load_status;

/// How far a model has come.
KHORA_API khora_load_status khora_model_status(const khora_assets* assets, khora_asset model);

typedef struct khora_assets_agent_desc {
    khora_assets* assets; ///< Borrowed until the agent is removed.
    bool no_reload;       ///< Do not watch loaded files for changes.
} khora_assets_agent_desc;

/// Adds the agent "assets", and the store as the `khora_asset_service`. Its Gltf lane decodes requested models in the
/// background and its Upload lane sends them to the `khora_asset_uploader`. The runtime's world, if it has one, must be
/// a `khora_world`. The runtime owns the agent. Between frames; zero on failure.
KHORA_API khora_agent_id khora_add_assets_agent(khora_runtime* runtime, const khora_assets_agent_desc* desc,
                                                khora_error* error);

KHORA_END_DECLARATIONS
