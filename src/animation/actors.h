// An actor is one spawned model that plays clips or has meshes that bend.
//
// Its nodes are of two kinds. Those with a transform in the world are *driven*: set exactly, whatever the strategy.
// Bones that nothing in the world depends on are *folded*: they lose their transform, and exist only while a skin is
// being posed, which is the work that strategies ration.
#pragma once

#include "animation/rig.h"

#include <khora/animation.h>
#include <khora/draw.h>

#include <stdatomic.h>

enum { KHORA_TRACKS_IN_LAYER = 4 }; // Cross-fades that can overlap.

// On the entities of a skeleton, so that one watch sees the game move any of them.
KHORA_TAG(khora_skeleton_node)

// Keeps a bone from being folded.
KHORA_TAG(khora_exposed_bone)

// One call of `khora_play_clip` or `khora_stop_clip`.
typedef struct khora_track {
    int clip;           // Found again whenever the model is loaded; -1 for none.
    int wanted_index;   // -1 for a stop, or when it goes by name.
    uint64_t name_hash; // Or 0.
    int layer;
    bool once;
    float speed;
    float weight;
    float fade;
    double fade_start; // In game time, as is `anchor`.
    double anchor;
    double position_at_anchor;
} khora_track;

typedef struct khora_actor {
    khora_entity root;
    khora_track* tracks; // By layer, and oldest first.
    size_t track_count;
    size_t track_capacity;
    khora_moment* moments; // Room for one for each track.
    size_t moment_capacity;

    // These come and go with the rig, in one allocation. The arrays are by slot.
    khora_rig* rig;
    khora_entity* entities;
    float* rest_weights;
    uint8_t* played; // A bit for each `khora_channel_path` that a clip has animated since it last came to rest.
    bool* folded;
    uint32_t first_pose;

    bool is_playing;      // Its bones are folded.
    bool drives;          // A node that is not folded is animated.
    bool has_own_weights; // The game has changed `rest_weights`.
    bool touched;         // The game, or driving, has moved a node of its skeleton.
    bool follows_clips;   // Its skins depend on its clips alone.
    bool is_urgent;       // It has no usable pose.

    khora_moment moment; // What the lane is to pose, if `is_left_to_lane`.
    bool is_left_to_lane;
    bool is_stale;
    uint64_t fingerprint; // Of its latest moments.
    uint64_t posed_frame;
    uint32_t interval; // Frames between poses: a power of two.
} khora_actor;

struct khora_animation {
    khora_runtime* runtime;
    khora_world* world;
    const khora_assets* assets;
    const khora_allocator* allocator;
    const khora_logger* logger;
    khora_pool* pool;
    khora_watch* roots;
    khora_watch* skeletons;
    bool is_added;

    double now;       // The game time for which the world was last driven.
    double step_time; // That of the latest fixed step. Nothing earlier is ever asked for again.
    uint64_t frame;

    khora_actor* actors;
    size_t actor_count;
    size_t actor_capacity;
    uint32_t* places; // By the root's index: its place among the actors plus 1, or 0.
    size_t place_capacity;
    khora_rig* rigs;

    khora_vec4* poses;
    size_t pose_count;
    size_t pose_capacity;
    size_t unused_poses;
    atomic_bool poses_changed;

    char* workspaces; // One for each task.
    size_t workspace_capacity;
    size_t workspace_size;
};

// actors.c

khora_result khora_animation_out_of_memory(khora_error* error);

// The pointer lasts until the next actor is added, or the next `khora_sync_actors`.
khora_actor* khora_find_actor(const khora_animation* animation, khora_entity root);

// Finds or adds the root's actor, and gives it a rig if its model is ready. Null on failure.
khora_actor* khora_require_actor(khora_animation* animation, khora_entity root, khora_error* error);

// Whether it has a rig whose model has been neither reloaded nor freed.
bool khora_has_current_rig(const khora_animation* animation, const khora_actor* actor);

// Catches up with what the game and the assets agent have done to the world.
khora_result khora_sync_actors(khora_animation* animation, khora_error* error);

void khora_free_actors(khora_animation* animation);

typedef void khora_actor_function(khora_animation* animation, khora_actor* actor, const khora_workspace* workspace,
                                  const void* argument);

// Calls `function` on each actor that has a current rig, in parallel.
void khora_for_each_actor(khora_animation* animation, khora_actor_function* function, const void* argument);

// tracks.c

// The model's clip that the track asks for, or -1.
int khora_resolve_clip(const khora_model* model, const khora_track* track);

bool khora_is_stop(const khora_track* track);
bool khora_add_track(khora_actor* actor, const khora_track* track, const khora_allocator* allocator);

// The newest track of a layer, or null.
khora_track* khora_top_track(const khora_actor* actor, int layer);

// Drops the tracks that can have no effect from `time` on.
void khora_prune_tracks(khora_actor* actor, double time);

// Seconds into the clip, before looping or clamping.
double khora_track_position(const khora_track* track, double time);

float khora_track_time(const khora_track* track, const khora_clip* clip, double time);

// The mix lasts until the actor's next mix or track.
khora_mix khora_mix_at(khora_actor* actor, double time);

// bones.c

// Prepares an actor that has a rig to play a clip: folds its bones, and notes what the clip animates.
khora_result khora_begin_clip(khora_animation* animation, khora_actor* actor, int clip, khora_error* error);

// Returns what was animated to its rest pose, and unfolds every bone.
khora_result khora_come_to_rest(khora_animation* animation, khora_actor* actor, khora_error* error);

// Unfolds a bone and its ancestors.
khora_result khora_unfold(khora_animation* animation, khora_actor* actor, int slot, khora_error* error);

// Sets the animated properties of the nodes that are not folded, for `animation->now`. A `khora_actor_function`.
void khora_drive(khora_animation* animation, khora_actor* actor, const khora_workspace* workspace, const void* unused);

// posing.c

// Gives each of the actor's bent meshes a `khora_deformation`, or takes it away.
khora_result khora_add_deformations(khora_animation* animation, const khora_actor* actor, khora_error* error);
void khora_remove_deformations(khora_animation* animation, const khora_actor* actor);

// Before extraction: settles the actor's bounds, and poses it if they depend on that. A `khora_actor_function`.
void khora_prepare_pose(khora_animation* animation, khora_actor* actor, const khora_workspace* workspace,
                        const void* unused);

// From the lane: poses the actor if it was left to the lane and is due.
void khora_finish_pose(khora_animation* animation, khora_actor* actor, const khora_workspace* workspace);

// skinning_lane.c

extern const khora_lane khora_skinning_lane;
