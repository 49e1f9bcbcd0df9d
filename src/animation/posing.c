// When each actor's meshes are posed, and what the renderer is told about them.
//
// The renderer culls during extraction, before any lane runs. An actor that plays one clip and nothing else gets
// the bounds of that whole clip, and its pose is left to the lane. Any other is posed before extraction, with bounds
// that fit the pose, at the rate that the lane last gave it.
#include "animation/actors.h"

// A node's instances are children of its entity, and draw its mesh in its place.
static khora_entity next_copy(const khora_world* world, khora_entity node, khora_entity copy) {
    bool is_first = khora_entity_equals(copy, node);
    copy = is_first ? khora_first_child(world, node) : khora_next_sibling(world, copy);
    for (; copy.index != 0; copy = khora_next_sibling(world, copy)) {
        const khora_model_node* origin = khora_model_node_get(world, copy);
        if (origin != nullptr && origin->instance > 0) {
            break;
        }
    }
    return copy;
}

static khora_deformation describe(const khora_actor* actor, const khora_deformer* deformer, khora_box bounds) {
    const khora_rig_node* node = &actor->rig->nodes[deformer->slot];
    khora_entity space = deformer->space >= 0 ? actor->entities[deformer->space] : actor->root;
    return (khora_deformation){
        .joints = actor->first_pose + deformer->joints,
        .weights = actor->first_pose + (uint32_t)node->first_weight / 4,
        .skinned = deformer->skin != nullptr,
        .morphed = node->weight_count > 0,
        .bounds = bounds,
        .space = deformer->space != deformer->slot ? space : (khora_entity){},
    };
}

khora_result khora_add_deformations(khora_animation* animation, const khora_actor* actor, khora_error* error) {
    khora_world* world = animation->world;
    khora_result result = KHORA_OK;
    khora_component_value value = khora_deformation_value(nullptr);
    for (int i = 0; i < actor->rig->deformer_count; i++) {
        khora_entity node = actor->entities[actor->rig->deformers[i].slot];
        for (khora_entity copy = node; copy.index != 0 && result == KHORA_OK; copy = next_copy(world, node, copy)) {
            result = khora_component_set(world, copy, &value, error);
        }
    }
    return result;
}

void khora_remove_deformations(khora_animation* animation, const khora_actor* actor) {
    khora_world* world = animation->world;
    for (int i = 0; i < actor->rig->deformer_count; i++) {
        khora_entity node = actor->entities[actor->rig->deformers[i].slot];
        for (khora_entity copy = node; copy.index != 0; copy = next_copy(world, node, copy)) {
            // If there is no memory to remove it, it at least stops pointing at poses that others will use.
            khora_deformation* deformation = khora_deformation_edit(world, copy);
            if (deformation != nullptr) {
                *deformation = (khora_deformation){.bounds = actor->rig->deformers[i].reach->rest};
                khora_deformation_remove(world, copy);
            }
        }
    }
}

// Without `clip_bounds`, those of the actor's present pose are used.
static void publish(khora_animation* animation, const khora_actor* actor, const khora_box* clip_bounds) {
    const khora_rig* rig = actor->rig;
    const khora_vec4* poses = animation->poses + actor->first_pose;
    for (int i = 0; i < rig->deformer_count; i++) {
        const khora_deformer* deformer = &rig->deformers[i];
        khora_box bounds = clip_bounds != nullptr ? clip_bounds[i] : khora_posed_bounds(rig, deformer, poses);
        khora_entity node = actor->entities[deformer->slot];
        for (khora_entity copy = node; copy.index != 0; copy = next_copy(animation->world, node, copy)) {
            khora_deformation* deformation = khora_deformation_edit(animation->world, copy);
            if (deformation != nullptr) {
                *deformation = describe(actor, deformer, bounds);
            }
        }
    }
}

// The transform that the world has for a node of the skeleton, or null.
static const khora_transform* world_part(const khora_world* world, const khora_actor* actor, int slot) {
    bool has_one = actor->rig->nodes[slot].in_skeleton && !actor->folded[slot];
    return has_one ? khora_transform_get(world, actor->entities[slot]) : nullptr;
}

static bool follows_clips(const khora_world* world, const khora_actor* actor) {
    bool follows = !actor->has_own_weights;
    for (int slot = 0; follows && slot < actor->rig->node_count; slot++) {
        const khora_transform* transform = world_part(world, actor, slot);
        follows = transform == nullptr || ((actor->played[slot] & ~(1U << KHORA_CHANNEL_WEIGHTS)) == 0 &&
                                           khora_same_transform(transform, &actor->rig->rest.transforms[slot]));
    }
    return follows;
}

// Actors of one rate take turns, by their place in the list.
static bool is_due(const khora_animation* animation, const khora_actor* actor) {
    uint64_t turn = animation->frame + (uint64_t)(actor - animation->actors);
    return actor->is_urgent || (turn & (actor->interval - 1)) == 0 ||
           animation->frame - actor->posed_frame >= actor->interval;
}

static void commit(khora_animation* animation, khora_actor* actor, const khora_workspace* workspace) {
    khora_write_poses(actor->rig, workspace, animation->poses + actor->first_pose);
    actor->is_stale = false;
    actor->is_urgent = false;
    actor->posed_frame = animation->frame;
    if (!atomic_load_explicit(&animation->poses_changed, memory_order_relaxed)) {
        atomic_store_explicit(&animation->poses_changed, true, memory_order_relaxed);
    }
}

static void pose_now(khora_animation* animation, khora_actor* actor, const khora_mix* mix,
                     const khora_workspace* workspace) {
    khora_mix_pose(actor->rig, mix, workspace);
    for (int slot = 0; slot < actor->rig->node_count; slot++) {
        const khora_transform* transform = world_part(animation->world, actor, slot);
        if (transform != nullptr) {
            workspace->result.transforms[slot] = *transform;
        }
    }
    commit(animation, actor, workspace);
    publish(animation, actor, nullptr);
}

static const khora_box* whole_clip_bounds(const khora_actor* actor, const khora_mix* mix) {
    const khora_moment* moment = mix->moments;
    bool is_plain = mix->moment_count == 1 && moment->clip >= 0 && moment->weight * moment->fade >= 1;
    return is_plain && actor->follows_clips ? actor->rig->clip_bounds[moment->clip].boxes : nullptr;
}

void khora_prepare_pose(khora_animation* animation, khora_actor* actor, const khora_workspace* workspace, const void*) {
    if (actor->rig->deformer_count == 0) {
        return;
    }
    khora_mix mix = khora_mix_at(actor, animation->now);
    const khora_moment* moments = mix.moments;
    uint64_t fingerprint = khora_hash(0, moments, mix.moment_count * sizeof *moments);
    actor->is_stale |= actor->touched || actor->is_urgent || fingerprint != actor->fingerprint;
    actor->fingerprint = fingerprint;
    if (actor->touched) {
        actor->touched = false;
        actor->follows_clips = follows_clips(animation->world, actor);
    }
    if (!actor->is_stale) {
        return;
    }
    const khora_box* bounds = whole_clip_bounds(actor, &mix);

    // The clip's bounds do not hold a pose from some other source, so that one must go in this frame.
    actor->is_urgent |= bounds != nullptr && (!actor->is_left_to_lane || actor->moment.clip != moments[0].clip);
    actor->is_left_to_lane = bounds != nullptr;
    if (actor->is_left_to_lane) {
        actor->moment = moments[0];
        publish(animation, actor, bounds);
    } else if (is_due(animation, actor)) {
        pose_now(animation, actor, &mix, workspace);
    }
}

void khora_finish_pose(khora_animation* animation, khora_actor* actor, const khora_workspace* workspace) {
    if (actor->is_left_to_lane && actor->is_stale && is_due(animation, actor)) {
        const khora_rig* rig = actor->rig;
        khora_mix_pose(rig, &(khora_mix){&actor->moment, 1, rig->rest.weights, nullptr}, workspace);
        commit(animation, actor, workspace);
    }
}
