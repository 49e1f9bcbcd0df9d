// What a game asks of its actors.
#include "animation/actors.h"

#include <string.h>

// Makes a change to what is playing show in the world at once.
static void drive_now(khora_animation* animation, khora_actor* actor) {
    if (khora_has_current_rig(animation, actor)) {
        khora_workspace workspace = khora_workspace_at(actor->rig, animation->workspaces);
        khora_drive(animation, actor, &workspace, nullptr);
    }
}

static khora_result refuse_clip(const khora_model* model, const khora_playback* playback, khora_error* error) {
    if (playback->clip != nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "%s: it has no clip named %s", model->path, playback->clip);
    }
    return khora_fail(error, KHORA_ERROR_MISUSE, "%s: it has no clip %d (it has %d, counted from 0)", model->path,
                      playback->clip_index, model->clip_count);
}

static khora_result check_playback(const khora_playback* playback, khora_error* error) {
    if (playback->layer < 0 || playback->layer >= KHORA_ANIMATION_LAYERS) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "an animation layer is from 0 to %d, not %d",
                          KHORA_ANIMATION_LAYERS - 1, playback->layer);
    }
    if (!isfinite(playback->start + playback->speed + playback->fade + playback->weight) || playback->clip_index < 0) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "a playback needs finite numbers, and a clip index from 0");
    }
    return KHORA_OK;
}

static khora_track make_track(const khora_playback* playback, double now, bool is_stop) {
    const char* name = playback->clip;
    return (khora_track){
        .clip = -1,
        .wanted_index = is_stop || name != nullptr ? -1 : playback->clip_index,
        .name_hash = name != nullptr ? khora_hash(0, name, strlen(name)) : 0,
        .layer = playback->layer,
        .once = playback->once,
        .speed = playback->speed != 0 ? playback->speed : 1,
        .weight = playback->weight != 0 ? khora_clamp(playback->weight, 0, 1) : 1,
        .fade = playback->fade,
        .fade_start = now,
        .anchor = now,
        .position_at_anchor = playback->start,
    };
}

// `error` is never null in the static functions of this file, so that a failed look-up can give its code.
static khora_result start_track(khora_animation* animation, khora_entity root, const khora_playback* playback,
                                bool is_stop, khora_error* error) {
    khora_actor* actor =
        check_playback(playback, error) == KHORA_OK ? khora_require_actor(animation, root, error) : nullptr;
    if (actor == nullptr) {
        return error->code;
    }
    khora_track track = make_track(playback, animation->now, is_stop);
    if (actor->rig != nullptr && !is_stop) {
        track.clip = khora_resolve_clip(actor->rig->model, &track);
        if (track.clip < 0) {
            return refuse_clip(actor->rig->model, playback, error);
        }
        if (khora_begin_clip(animation, actor, track.clip, error) != KHORA_OK) {
            return error->code;
        }
    }
    if (!khora_add_track(actor, &track, animation->allocator)) {
        return khora_animation_out_of_memory(error);
    }
    drive_now(animation, actor);
    return KHORA_OK;
}

khora_result khora_play_clip(khora_animation* animation, khora_entity root, const khora_playback* playback,
                             khora_error* error) {
    khora_error unread;
    static const khora_playback first = {};
    return start_track(animation, root, playback != nullptr ? playback : &first, false,
                       error != nullptr ? error : &unread);
}

khora_result khora_stop_clip(khora_animation* animation, khora_entity root, int layer, float fade, khora_error* error) {
    khora_error unread;
    khora_playback nothing = {.layer = layer, .fade = fade};
    return start_track(animation, root, &nothing, true, error != nullptr ? error : &unread);
}

static khora_actor* require_rig(khora_animation* animation, khora_entity root, khora_error* error) {
    khora_actor* actor = khora_require_actor(animation, root, error);
    if (actor != nullptr && actor->rig == nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "the model of entity %u is not ready", (unsigned)root.index);
        return nullptr;
    }
    return actor;
}

static bool overlaps_what_plays(const khora_actor* actor, const khora_clip* clip) {
    const khora_rig* rig = actor->rig;
    for (int i = 0; i < clip->channel_count; i++) {
        if (actor->played[rig->slots[clip->channels[i].node]] != 0) {
            return true;
        }
    }
    return false;
}

// Exporters often put a clip that only holds the rest pose ahead of the real ones.
static bool moves(const khora_clip* clip) {
    for (int i = 0; i < clip->channel_count; i++) {
        const khora_channel* channel = &clip->channels[i];
        size_t stride = (size_t)channel->width * (channel->interpolation == KHORA_INTERPOLATION_CUBIC ? 3 : 1);
        for (size_t element = stride; element < stride * channel->key_count; element++) {
            if (channel->values[element] != channel->values[element - stride]) {
                return true;
            }
        }
    }
    return false;
}

static int first_moving_clip(const khora_model* model) {
    for (int i = 0; i < model->clip_count; i++) {
        if (moves(&model->clips[i])) {
            return i;
        }
    }
    return 0;
}

khora_result khora_play_all_clips(khora_animation* animation, khora_entity root, khora_error* error) {
    khora_error unread;
    error = error != nullptr ? error : &unread;
    const khora_actor* actor = require_rig(animation, root, error);
    if (actor == nullptr) {
        return error->code;
    }
    const khora_model* model = actor->rig->model;
    khora_result result = KHORA_OK;
    int layer = 0;
    for (int i = first_moving_clip(model); i < model->clip_count && result == KHORA_OK; i++) {
        if (layer > 0 && overlaps_what_plays(actor, &model->clips[i])) {
            continue;
        }
        if (layer == KHORA_ANIMATION_LAYERS) {
            khora_log(animation->logger, KHORA_LOG_WARNING,
                      "%s: only %d clips can play at once, so the rest hold still", model->path, layer);
            break;
        }
        result = khora_play_clip(animation, root, &(khora_playback){.clip_index = i, .layer = layer++}, error);
    }
    return result;
}

void khora_set_playback_speed(khora_animation* animation, khora_entity root, int layer, float speed) {
    const khora_actor* actor = khora_find_actor(animation, root);
    khora_track* track = khora_top_track(actor, layer);
    if (track == nullptr || !isfinite(speed)) {
        return;
    }
    // Time spent waiting at the end does not count, so that a door can be closed by reversing it.
    khora_playback_status status = khora_read_playback(animation, root, layer);
    track->position_at_anchor = status.finished ? status.time : khora_track_position(track, animation->now);
    track->anchor = animation->now;
    track->speed = speed;
}

void khora_set_playback_weight(khora_animation* animation, khora_entity root, int layer, float weight) {
    khora_actor* actor = khora_find_actor(animation, root);
    khora_track* track = khora_top_track(actor, layer);
    if (track != nullptr && isfinite(weight)) {
        track->weight = khora_clamp(weight, 0, 1);
        drive_now(animation, actor);
    }
}

khora_playback_status khora_read_playback(const khora_animation* animation, khora_entity root, int layer) {
    const khora_actor* actor = khora_find_actor(animation, root);
    const khora_track* track = khora_top_track(actor, layer);
    if (track == nullptr || track->clip < 0 || !khora_has_current_rig(animation, actor)) {
        return (khora_playback_status){.clip = -1};
    }
    const khora_clip* clip = &actor->rig->model->clips[track->clip];
    float time = khora_track_time(track, clip, animation->now);
    return (khora_playback_status){track->clip, time,
                                   track->once && (track->speed < 0 ? time <= 0 : time >= clip->duration)};
}

khora_entity khora_expose_bone(khora_animation* animation, khora_entity root, const char* name, khora_error* error) {
    khora_actor* actor = require_rig(animation, root, error);
    if (actor == nullptr) {
        return (khora_entity){};
    }
    const khora_rig* rig = actor->rig;
    int node = khora_model_find_node(rig->model, name);
    int slot = node >= 0 ? rig->slots[node] : -1;
    khora_entity bone = slot >= 0 ? actor->entities[slot] : khora_find_descendant(animation->world, root, name);
    if (node < 0 || !khora_entity_is_alive(animation->world, bone)) {
        khora_fail(error, KHORA_ERROR_MISUSE, "%s: its scene has no node named %s", rig->model->path, name);
        return (khora_entity){};
    }
    khora_component_value tag = khora_exposed_bone_value();
    bool exposed = khora_component_set(animation->world, bone, &tag, error) == KHORA_OK &&
                   khora_unfold(animation, actor, slot, error) == KHORA_OK;
    return exposed ? bone : (khora_entity){};
}

khora_result khora_attach_to_bone(khora_animation* animation, khora_entity root, const char* name, khora_entity entity,
                                  khora_error* error) {
    khora_error unread;
    error = error != nullptr ? error : &unread;
    khora_entity bone = khora_expose_bone(animation, root, name, error);
    return bone.index != 0 ? khora_set_parent(animation->world, entity, bone, error) : error->code;
}

khora_result khora_set_morph_weight(khora_animation* animation, khora_entity node, int target, float weight,
                                    khora_error* error) {
    khora_error unread;
    error = error != nullptr ? error : &unread;
    const khora_model_node* found = khora_model_node_get(animation->world, node);
    if (found == nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "entity %u is not a node of a model", (unsigned)node.index);
    }
    if (!isfinite(weight)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "a morph weight cannot be %g", weight);
    }
    khora_model_node origin = *found;
    khora_actor* actor = require_rig(animation, origin.root, error);
    if (actor == nullptr) {
        return error->code;
    }
    const khora_rig* rig = actor->rig;
    int slot = origin.node < rig->model->node_count ? rig->slots[origin.node] : -1;
    if (slot < 0 || target < 0 || target >= rig->nodes[slot].weight_count) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "%s: node %d has no morph target %d", rig->model->path,
                          origin.node, target);
    }
    actor->rest_weights[rig->nodes[slot].first_weight + target] = weight;
    actor->has_own_weights = true;
    actor->touched = true;
    return KHORA_OK;
}

const khora_vec4* khora_animation_poses(const khora_animation* animation, size_t* count) {
    *count = animation->pose_count;
    return animation->poses;
}
