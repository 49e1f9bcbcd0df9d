// The entities of an actor's nodes: folding and unfolding bones, and driving the rest.
#include "animation/actors.h"

enum {
    TRANSFORM_PATHS = 1 << KHORA_CHANNEL_TRANSLATION | 1 << KHORA_CHANNEL_ROTATION | 1 << KHORA_CHANNEL_SCALE,
    COMPONENTS_OF_A_BARE_BONE = 4, // Its two transforms, `khora_model_node` and `khora_skeleton_node`.
};

static void note_what_is_driven(khora_actor* actor) {
    actor->drives = false;
    for (int slot = 0; slot < actor->rig->node_count; slot++) {
        actor->drives |= !actor->folded[slot] && (actor->played[slot] & TRANSFORM_PATHS) != 0;
    }
    actor->touched = true;
}

// Whether nothing would be lost with the bone's transform.
static bool is_bare(const khora_world* world, khora_entity bone, const khora_transform* rest) {
    const khora_transform* transform = khora_transform_get(world, bone);
    if (transform == nullptr || !khora_same_transform(transform, rest) ||
        khora_component_count(world, bone) != COMPONENTS_OF_A_BARE_BONE) {
        return false;
    }
    khora_entity child = khora_first_child(world, bone);
    while (child.index != 0 && !khora_transform_has(world, child)) {
        child = khora_next_sibling(world, child);
    }
    return child.index == 0;
}

// A bone that cannot be folded for lack of memory is driven instead, which is only slower.
static void fold_bones(khora_world* world, khora_actor* actor) {
    const khora_rig* rig = actor->rig;
    for (int slot = rig->node_count - 1; slot >= 0; slot--) {
        khora_entity entity = actor->entities[slot];
        if (rig->nodes[slot].is_bone && is_bare(world, entity, &rig->rest.transforms[slot])) {
            actor->folded[slot] = khora_transform_remove(world, entity) == KHORA_OK;
        }
    }
}

khora_result khora_begin_clip(khora_animation* animation, khora_actor* actor, int clip, khora_error* error) {
    khora_rig* rig = actor->rig;
    khora_workspace workspace = khora_workspace_at(rig, animation->workspaces);
    if (!khora_measure_clip(rig, clip, &workspace, animation->allocator)) {
        return khora_animation_out_of_memory(error);
    }
    if (!actor->is_playing) {
        fold_bones(animation->world, actor);
    }
    const khora_clip* source = &rig->model->clips[clip];
    for (int i = 0; i < source->channel_count; i++) {
        actor->played[rig->slots[source->channels[i].node]] |= (uint8_t)(1 << source->channels[i].path);
    }
    actor->is_playing = true;
    actor->is_urgent = true;
    note_what_is_driven(actor);
    return KHORA_OK;
}

static void set_played_properties(khora_world* world, const khora_actor* actor, const khora_transform* pose) {
    for (int slot = 0; slot < actor->rig->node_count; slot++) {
        unsigned paths = actor->folded[slot] ? 0 : actor->played[slot] & TRANSFORM_PATHS;
        const khora_transform* current = paths != 0 ? khora_transform_get(world, actor->entities[slot]) : nullptr;
        if (current == nullptr) {
            continue;
        }
        khora_transform wanted = {
            .position = paths & 1 << KHORA_CHANNEL_TRANSLATION ? pose[slot].position : current->position,
            .rotation = paths & 1 << KHORA_CHANNEL_ROTATION ? pose[slot].rotation : current->rotation,
            .scale = paths & 1 << KHORA_CHANNEL_SCALE ? pose[slot].scale : current->scale,
        };
        // A clip that has ended must not keep shadows from being cached.
        if (!khora_same_transform(&wanted, current)) {
            *khora_transform_edit(world, actor->entities[slot]) = wanted;
        }
    }
}

void khora_drive(khora_animation* animation, khora_actor* actor, const khora_workspace* workspace, const void*) {
    if (actor->drives) {
        khora_mix mix = khora_mix_at(actor, animation->now);
        mix.skipped = actor->folded;
        khora_mix_pose(actor->rig, &mix, workspace);
        set_played_properties(animation->world, actor, workspace->result.transforms);
    }
}

// `khora_set_parent` leaves an identity on a folded bone. Anything else that is there was meant.
static khora_result restore_transform(khora_world* world, khora_actor* actor, int slot, khora_error* error) {
    static const khora_transform identity = {.rotation.w = 1, .scale = {1, 1, 1}};
    khora_entity entity = actor->entities[slot];
    const khora_transform* current = khora_transform_get(world, entity);
    khora_result result = KHORA_OK;
    if (current != nullptr ? khora_same_transform(current, &identity) : khora_entity_is_alive(world, entity)) {
        khora_transform rest = actor->rig->rest.transforms[slot];
        rest.scale = khora_literal_scale(rest.scale);
        khora_component_value value = khora_transform_value(&rest);
        result = khora_component_set(world, entity, &value, error);
    }
    actor->folded[slot] = result != KHORA_OK;
    return result;
}

khora_result khora_unfold(khora_animation* animation, khora_actor* actor, int slot, khora_error* error) {
    const khora_rig* rig = actor->rig;
    khora_result result = KHORA_OK;
    for (; slot >= 0 && result == KHORA_OK; slot = rig->nodes[slot].parent) {
        result = actor->folded[slot] ? restore_transform(animation->world, actor, slot, error) : KHORA_OK;
    }
    note_what_is_driven(actor);
    khora_workspace workspace = khora_workspace_at(rig, animation->workspaces);
    khora_drive(animation, actor, &workspace, nullptr);
    return result;
}

khora_result khora_come_to_rest(khora_animation* animation, khora_actor* actor, khora_error* error) {
    set_played_properties(animation->world, actor, actor->rig->rest.transforms);
    khora_result result = KHORA_OK;
    for (int slot = 0; slot < actor->rig->node_count; slot++) {
        actor->played[slot] = 0;
        if (actor->folded[slot] && result == KHORA_OK) {
            result = restore_transform(animation->world, actor, slot, error);
        }
    }
    actor->is_playing = result != KHORA_OK;
    note_what_is_driven(actor);
    return result;
}
