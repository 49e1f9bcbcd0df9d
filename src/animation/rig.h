// A rig is what all instances of a model share: the nodes that can move or that a skin needs, in a compact list, and
// the meshes that bend. Poses are computed from it by pure functions.
#pragma once

#include <khora/model.h>

// The vectors that all instances together may send to the GPU: WebGPU's guaranteed size for a storage buffer.
enum { KHORA_MAX_POSES = (128 << 20) / 16 };

typedef struct khora_rig_node {
    int node;         // In the model.
    int parent;       // In the rig; -1 if it has none or is not in the skeleton.
    int first_weight; // A multiple of 4.
    int weight_count;
    bool is_animated; // By any of the model's clips.
    bool in_skeleton; // A skin depends on it, or it hangs from a joint.
    bool is_bone;     // A joint, or a descendant of one.
} khora_rig_node;

// What is needed to bound a bent mesh without visiting its vertices.
typedef struct khora_mesh_reach {
    khora_box rest;
    khora_box unskinned; // Its primitives that have no joints.
    khora_box* boxes;    // The offsets of each morph target, then the vertices that each joint moves.
    int target_count;
    int joint_count;
} khora_mesh_reach;

// A node whose mesh has a skin or morph targets.
typedef struct khora_deformer {
    int slot;  // Its place among the rig's nodes.
    int space; // The node in whose space it is bent and drawn; -1 for the model's root.
    const khora_mesh_reach* reach;
    const khora_skin* skin; // Or null.
    uint32_t joints;        // Where its joints start in an instance's poses.
    bool borrows_joints;    // An earlier deformer has the same ones.
} khora_deformer;

typedef struct khora_clip_bounds {
    bool is_measured;
    khora_box* boxes; // One for each deformer; null if measuring would have taken too long.
} khora_clip_bounds;

// The local transforms and morph weights of a rig's nodes.
typedef struct khora_pose {
    khora_transform* transforms;
    float* weights;
} khora_pose;

typedef struct khora_rig {
    struct khora_rig* next;
    khora_asset asset;
    uint64_t version;
    const khora_model* model; // It, and all that points into it, is valid only while the asset has `version`.
    int users;

    int* slots;            // By the model's node; -1 for those that are left out.
    khora_rig_node* nodes; // Parents first.
    int node_count;
    khora_pose rest;
    int weight_count;

    khora_deformer* deformers;
    int deformer_count;
    int joint_count;
    uint32_t pose_size; // The vectors that one instance sends to the GPU: its weights, then its joints.

    khora_mesh_reach* reaches; // By the model's mesh.
    int reach_count;
    khora_clip_bounds* clip_bounds;
    int clip_count;
} khora_rig;

// rig.c

bool khora_model_deforms(const khora_assets* assets, const khora_model* model);
khora_rig* khora_rig_create(const khora_assets* assets, khora_asset asset, const khora_allocator* allocator);
void khora_rig_destroy(khora_rig* rig, const khora_allocator* allocator);

// sampling.c

// The keys around a time. Channels that share their times can share this too.
typedef struct khora_key_span {
    const float* times;
    int key_count;
    int key;        // The last at or before the time, or else the first.
    float fraction; // 0 on a key, and outside the keys.
} khora_key_span;

khora_key_span khora_find_keys(const khora_channel* channel, float time);
void khora_sample_span(const khora_channel* channel, const khora_key_span* span, void* value);

// pose.c

// One clip's part in a pose.
typedef struct khora_moment {
    int clip; // -1 lets the layers below show.
    int layer;
    float time;
    float weight; // Over the layers below.
    float fade;   // Over the earlier moments of its layer.
} khora_moment;

// Memory in which one thread poses one rig at a time.
typedef struct khora_workspace {
    khora_pose result;
    khora_pose below;
    khora_pose candidate;
    khora_mat4* matrices;
} khora_workspace;

bool khora_same_transform(const khora_transform* a, const khora_transform* b);

size_t khora_workspace_size(const khora_rig* rig);
khora_workspace khora_workspace_at(const khora_rig* rig, void* memory);

typedef struct khora_mix {
    const khora_moment* moments; // By layer, and oldest first.
    int moment_count;
    const float* rest_weights;
    const bool* skipped; // By slot: nodes whose channels need not be sampled. May be null.
} khora_mix;

// Fills `workspace->result`.
void khora_mix_pose(const khora_rig* rig, const khora_mix* mix, const khora_workspace* workspace);

// skinning.c

bool khora_measure_mesh(khora_mesh_reach* reach, const khora_mesh* mesh, const khora_allocator* allocator);

// Turns `workspace->result` into the `pose_size` vectors that the GPU reads.
void khora_write_poses(const khora_rig* rig, const khora_workspace* workspace, khora_vec4* poses);

// Holds the deformer's mesh when it is bent by `poses`, in its `space`.
khora_box khora_posed_bounds(const khora_rig* rig, const khora_deformer* deformer, const khora_vec4* poses);

// Fills in `rig->clip_bounds[clip]`. False when out of memory.
bool khora_measure_clip(khora_rig* rig, int clip, const khora_workspace* workspace, const khora_allocator* allocator);
