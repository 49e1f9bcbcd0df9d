// Animation: plays a spawned model's clips, and poses its skins and morph targets for drawing.
//
//     khora_play_clip(animation, fox, &(khora_playback){.clip = "Run", .fade = 0.3f}, nullptr);
//     khora_attach_to_bone(animation, fox, "b_Head_05", hat, nullptr);
//
// A pose is a function of game time alone. Every transform in the world is exact, under every strategy: before each
// fixed step it is set for that step's time, and before extraction for the frame's. While a model plays, bones that
// carry nothing have no transform at all, which is what makes a crowd cheap; `khora_expose_bone` gives one back.
//
// `root` is always the entity that `khora_spawn_model` returned. Unless stated otherwise, these functions are for
// whoever may change the world, and may make structural changes to it.
//
// Errors: an entity that is not such a root, a clip, layer, bone or target that does not exist, or a number that is not
// finite is KHORA_ERROR_MISUSE; a function that returns nothing ignores them. Too many joints in the world is
// KHORA_ERROR_LIMIT. Nothing that is passed in is kept.
#pragma once

#include <khora/assets.h>

#define KHORA_ANIMATION_LAYERS 4096

KHORA_BEGIN_DECLARATIONS

typedef struct khora_animation khora_animation;

/// Adds the agent "animation", and the result as the `khora_animation_service`. The runtime's world must be a
/// `khora_world`. If there is a `khora_drawing_service`, poses are sent to it. The agent owns the result, and borrows
/// `assets`. Between frames; null on failure.
KHORA_API khora_animation* khora_add_animation_agent(khora_runtime* runtime, const khora_assets* assets,
                                                     khora_error* error);

typedef struct khora_animation_service {
    khora_animation* animation;
} khora_animation_service;
KHORA_SLOT(khora_animation_service)

typedef struct khora_playback {
    const char* clip; ///< By name. Default: `clip_index`.
    int clip_index;
    bool once;    ///< Holds the last pose. By default it loops.
    float start;  ///< Seconds into the clip.
    float speed;  ///< Default 1; below 0 it runs backwards.
    float fade;   ///< Seconds over which it takes over from what the layer was playing.
    int layer;    ///< A higher layer overrides a lower one, for the properties that its clip animates.
    float weight; ///< How far it overrides them, from 0 to 1. Default 1.
} khora_playback;

/// Starts a clip; with null, the first. A clip that the model lacks is KHORA_ERROR_MISUSE. If the model is still
/// loading, the clip's clock starts now, and a missing clip is logged later.
KHORA_API khora_result khora_play_clip(khora_animation* animation, khora_entity root, const khora_playback* playback,
                                       khora_error* error);

/// Plays what a viewer should: the first clip that moves, and each later one that animates no node in common with those
/// before, a layer each, with a warning if the layers run out. The model must be ready; it may have no clips.
KHORA_API khora_result khora_play_all_clips(khora_animation* animation, khora_entity root, khora_error* error);

/// Fades a layer out. What no layer animates any more goes back to its rest pose.
KHORA_API khora_result khora_stop_clip(khora_animation* animation, khora_entity root, int layer, float fade,
                                       khora_error* error);

/// Changes the speed of a layer's clip, if it has one, from where it is now. 0 holds it still.
KHORA_API void khora_set_playback_speed(khora_animation* animation, khora_entity root, int layer, float speed);

/// Changes the weight of a layer's clip, if it has one. 0 hides it.
KHORA_API void khora_set_playback_weight(khora_animation* animation, khora_entity root, int layer, float weight);

typedef struct khora_playback_status {
    int clip;      ///< An index into the model's clips, or -1.
    float time;    ///< Seconds into it.
    bool finished; ///< It plays once, and has reached its end.
} khora_playback_status;

/// What a layer is playing. For whoever may read the world.
KHORA_API khora_playback_status khora_read_playback(const khora_animation* animation, khora_entity root, int layer);

/// The box, in the root's space, within which the model moves over the whole of the clips that it is playing: for
/// framing it. It comes from up to 33 poses, so it takes as long as that many calls of `khora_model_bounds`, which it
/// equals if nothing plays. Empty if `root` is no root, and otherwise as for that function.
KHORA_API khora_box khora_playing_bounds(khora_animation* animation, khora_entity root);

/// The entity of the model's first node of that name. From now on it and its ancestors have exact transforms, and a
/// change that the game makes to them after they are set bends the skin. Zero on failure, or if the model is not ready.
KHORA_API khora_entity khora_expose_bone(khora_animation* animation, khora_entity root, const char* name,
                                         khora_error* error);

/// Exposes a bone, and makes `entity` its child.
KHORA_API khora_result khora_attach_to_bone(khora_animation* animation, khora_entity root, const char* name,
                                            khora_entity entity, khora_error* error);

/// Sets the weight that a morph target of one of a model's nodes has while no clip animates that node's weights.
KHORA_API khora_result khora_set_morph_weight(khora_animation* animation, khora_entity node, int target, float weight,
                                              khora_error* error);

/// For a renderer of your own: the array into which each `khora_deformation` points, and its length. It is complete
/// once the agent has run, and lasts until the next frame or change. For whoever may read the world.
KHORA_API const khora_vec4* khora_animation_poses(const khora_animation* animation, size_t* count);

/// Writes a channel's value at a time, `channel->width` floats, as glTF defines it. Any thread.
KHORA_API void khora_sample_channel(const khora_channel* channel, float time, float* value);

KHORA_END_DECLARATIONS
