// Joints. Each remembers its frames relative to its bodies, so that it can be made anew when it or they change.
#include "physics/simulation.h"

void khora_drop_joint(khora_physics* physics, khora_link* link) {
    if (link->joint != 0) {
        physics->ties[link->joint - 1].entity = (khora_entity){};
        physics->ties_changed = true;
        link->joint = 0;
    }
}

void khora_warn_joints(khora_physics* physics, const khora_rigid* rigid) {
    physics->ties_changed |= physics->waiting_ties > 0 || (rigid != nullptr && rigid->is_jointed);
}

static bool is_valid_range(const khora_joint_range* range, float low, float high, bool includes_start) {
    bool is_ordered = khora_is_within(range->min, low, range->max) && range->max <= high &&
                      (!includes_start || (range->min <= 0 && range->max >= 0));
    return (!range->limited || is_ordered) && khora_is_within(range->stiffness, 0, KHORA_LARGEST_AMOUNT) &&
           khora_is_within(range->damping, 0, KHORA_LARGEST_AMOUNT);
}

static khora_result check_joint(const khora_joint* joint, khora_error* error) {
    if ((unsigned)joint->kind > KHORA_JOINT_GENERIC) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "its joint's kind is %d, which is not a khora_joint_kind",
                          joint->kind);
    }
    if (!khora_vec3_is_within(joint->anchor, KHORA_LARGEST_LENGTH) ||
        !khora_vec3_is_within(joint->other_anchor, KHORA_LARGEST_LENGTH) ||
        !khora_vec3_is_within(joint->axis, KHORA_LARGEST_LENGTH)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "its joint's anchors or axis are not finite");
    }
    if (!khora_is_within(fabsf(joint->motor_speed), 0, KHORA_LARGEST_AMOUNT) || !(joint->motor_force >= 0)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "its joint's motor cannot have a speed of %g and a force of %g",
                          joint->motor_speed, joint->motor_force);
    }
    float reach = joint->kind == KHORA_JOINT_HINGE ? KHORA_PI : INFINITY;
    bool is_distance = joint->kind == KHORA_JOINT_DISTANCE;
    bool is_valid = is_valid_range(&joint->range, is_distance ? 0 : -reach, reach, !is_distance);
    for (int i = 0; i < 3; i++) {
        is_valid = is_valid && is_valid_range(&joint->linear[i], -INFINITY, INFINITY, false) &&
                   is_valid_range(&joint->angular[i], -KHORA_PI, KHORA_PI, false);
    }
    return is_valid ? KHORA_OK
                    : khora_fail(error, KHORA_ERROR_MISUSE,
                                 "a range of its joint is not valid: min may not exceed max, a hinge's or a slider's "
                                 "includes 0, angles are within half a turn, and springs are not negative");
}

void khora_note_joint(khora_physics* physics, khora_entity entity, khora_link* link) {
    const khora_joint* joint = khora_joint_get(physics->world, entity);
    khora_error cause;
    if (joint == nullptr) {
        khora_drop_joint(physics, link);
        return;
    }
    if (check_joint(joint, &cause) != KHORA_OK) {
        khora_physics_report(physics, entity, &cause);
        return;
    }
    if (link->joint == 0) {
        if (!KHORA_RESERVE(physics->allocator, physics->ties, physics->tie_capacity, physics->tie_count + 1)) {
            khora_physics_report_no_memory(physics);
            return;
        }
        physics->ties[physics->tie_count++] = (khora_tie){.entity = entity};
        link->joint = (uint32_t)physics->tie_count;
    }
    khora_tie* tie = &physics->ties[link->joint - 1];
    tie->settings = *joint;
    tie->settings.body = joint->body.index != 0 ? joint->body : entity;
    tie->is_edited = true;
    physics->ties_changed = true;
}

static khora_pose compose(khora_pose outer, khora_pose inner) {
    return (khora_pose){khora_vec3_add(outer.position, khora_quat_rotate(outer.rotation, inner.position)),
                        khora_quat_normalize(khora_quat_multiply(outer.rotation, inner.rotation))};
}

static khora_pose invert(khora_pose pose) {
    khora_quat back = khora_quat_inverse(pose.rotation);
    return (khora_pose){khora_quat_rotate(back, khora_vec3_scale(pose.position, -1)), back};
}

static khora_pose frame_at(khora_mat4 matrix, khora_vec3 anchor) {
    khora_pose frame;
    khora_vec3 scale;
    khora_mat4_decompose(matrix, &frame.position, &frame.rotation, &scale);
    frame.position = khora_mat4_transform_point(matrix, anchor);
    return frame;
}

static khora_result find_frames(const khora_world* world, khora_tie* tie, khora_rigid* const* rigids,
                                khora_error* error) {
    const khora_joint* joint = &tie->settings;
    khora_mat4 matrix = khora_compute_world_matrix(world, joint->body);
    khora_pose frames[2] = {frame_at(khora_compute_world_matrix(world, joint->other), joint->other_anchor),
                            frame_at(matrix, joint->anchor)};
    if (joint->kind == KHORA_JOINT_HINGE || joint->kind == KHORA_JOINT_SLIDER) {
        const khora_quat x_to_forward = {0, 0.70710678f, 0, 0.70710678f};
        khora_vec3 axis = khora_vec3_length(joint->axis) > 0 ? joint->axis : (khora_vec3){0, 1, 0};
        khora_quat look = khora_quat_look(khora_mat4_transform_direction(matrix, axis), (khora_vec3){0, 1, 0});
        frames[1].rotation = khora_quat_multiply(look, x_to_forward);
    }
    if (joint->kind != KHORA_JOINT_DISTANCE && joint->kind != KHORA_JOINT_GENERIC) {
        frames[0] = frames[1];
    }
    tie->length = khora_vec3_distance(frames[0].position, frames[1].position);
    for (int end = 0; end < 2; end++) {
        if (!khora_vec3_is_within(frames[end].position, KHORA_LARGEST_LENGTH) ||
            !isfinite(khora_quat_dot(frames[end].rotation, frames[end].rotation))) {
            return khora_fail(error, KHORA_ERROR_MISUSE, "an end of its joint has a transform that is not finite");
        }
        tie->frames[end] = rigids[end] != nullptr ? compose(invert(rigids[end]->pose), frames[end]) : frames[end];
    }
    return KHORA_OK;
}

// KHORA_PENDING while a body is missing. An end on the world has no rigid.
static khora_result find_ends(const khora_physics* physics, khora_tie* tie, khora_rigid** rigids, khora_error* error) {
    const khora_entity ends[] = {tie->settings.other, tie->settings.body};
    for (int end = 0; end < 2; end++) {
        tie->bodies[end] = khora_owner_of(physics->world, ends[end]);
        rigids[end] = khora_find_rigid(physics, tie->bodies[end]);
        if ((ends[end].index != 0 && !khora_entity_is_alive(physics->world, ends[end])) ||
            (tie->bodies[end].index != 0 && rigids[end] == nullptr)) {
            return KHORA_PENDING;
        }
        if (rigids[end] != nullptr && rigids[end]->kind == KHORA_BODY_COSMETIC) {
            return khora_fail(error, KHORA_ERROR_MISUSE, "a joint cannot hold a cosmetic body");
        }
    }
    return rigids[0] != rigids[1] ? KHORA_OK
                                  : khora_fail(error, KHORA_ERROR_MISUSE, "both ends of its joint are on %s",
                                               rigids[0] != nullptr ? "one body" : "the world");
}

static void count_pair(khora_space* space, const khora_tie* tie, int change) {
    uint64_t key = khora_pair_key(tie->slots[0], tie->slots[1]);
    khora_map_put(&space->jointed, key, khora_map_get(&space->jointed, key) + change);
}

static void make_joint(khora_space* space, khora_tie* tie, khora_rigid* const* rigids) {
    khora_joint settings = tie->settings;
    if (settings.kind == KHORA_JOINT_DISTANCE && !settings.range.limited) {
        settings.range.min = tie->length;
        settings.range.max = tie->length;
    }
    khora_jolt_joint_desc desc = {.settings = &settings, .frames = {tie->frames[0], tie->frames[1]}};
    for (int end = 0; end < 2; end++) {
        tie->slots[end] = rigids[end] != nullptr ? khora_jolt_slot(rigids[end]->id) : 0;
        tie->serials[end] = rigids[end] != nullptr ? rigids[end]->serial : 0;
        if (rigids[end] != nullptr) {
            khora_pose pose;
            khora_jolt_read_pose(rigids[end]->body, &pose);
            rigids[end]->is_jointed = true;
            desc.bodies[end] = rigids[end]->body;
            desc.frames[end] = compose(pose, tie->frames[end]);
            khora_jolt_filter_body(space->jolt, rigids[end]->body);
            khora_space_wake(space, rigids[end]);
        }
    }
    // From what it joins, since the order in which joints are made depends on entity indices.
    desc.priority =
        (uint32_t)khora_hash(khora_hash(settings.kind, tie->slots, sizeof tie->slots), tie->frames, sizeof tie->frames);
    tie->joint = khora_jolt_joint_create(space->jolt, &desc);
    tie->keeps_apart = rigids[0] != nullptr && rigids[1] != nullptr && !settings.collides;
    if (tie->keeps_apart) {
        count_pair(space, tie, 1);
    }
}

static khora_result attach(khora_physics* physics, khora_tie* tie, khora_error* error) {
    khora_rigid* rigids[2] = {};
    khora_result result = find_ends(physics, tie, rigids, error);
    uint64_t hash =
        khora_hash(khora_hash(0, tie->bodies, sizeof tie->bodies), &tie->settings, offsetof(khora_joint, range));
    if (result == KHORA_OK && hash != tie->frame_hash) {
        result = find_frames(physics->world, tie, rigids, error);
        tie->frame_hash = result == KHORA_OK ? hash : 0;
    }
    if (result == KHORA_OK && !khora_map_reserve(&physics->gameplay.jointed, physics->allocator)) {
        result = khora_physics_no_memory(error);
    }
    if (result == KHORA_OK) {
        make_joint(&physics->gameplay, tie, rigids);
    }
    return result;
}

static bool has_end(const khora_space* space, const khora_tie* tie, int end) {
    return tie->serials[end] != 0 && space->rigids[tie->slots[end]].serial == tie->serials[end];
}

static bool has_lost_body(const khora_space* space, const khora_tie* tie) {
    return (tie->serials[0] != 0 && !has_end(space, tie, 0)) || (tie->serials[1] != 0 && !has_end(space, tie, 1));
}

static void detach(khora_space* space, khora_tie* tie) {
    khora_jolt_joint_destroy(space->jolt, tie->joint);
    tie->joint = nullptr;
    if (tie->keeps_apart) {
        count_pair(space, tie, -1);
    }
    for (int end = 0; end < 2; end++) {
        if (has_end(space, tie, end)) {
            khora_space_wake(space, &space->rigids[tie->slots[end]]);
        }
    }
}

void khora_sync_joints(khora_physics* physics) {
    size_t kept = 0;
    physics->waiting_ties = 0;
    for (size_t i = 0; i < physics->tie_count; i++) {
        khora_tie* tie = &physics->ties[i];
        bool is_wanted = tie->entity.index != 0;
        if (tie->joint != nullptr && (!is_wanted || tie->is_edited || has_lost_body(&physics->gameplay, tie))) {
            detach(&physics->gameplay, tie);
            tie->is_edited = true;
        }
        if (!is_wanted) {
            continue;
        }
        khora_error cause;
        khora_result result = tie->joint == nullptr ? attach(physics, tie, &cause) : KHORA_OK;
        if (result != KHORA_OK && result != KHORA_PENDING && tie->is_edited) {
            khora_physics_report(physics, tie->entity, &cause);
        }
        tie->is_edited = false;
        physics->waiting_ties += tie->joint == nullptr;
        if (kept++ != i) {
            physics->ties[kept - 1] = *tie;
            physics->links[tie->entity.index].joint = (uint32_t)kept;
        }
    }
    physics->tie_count = kept;
    physics->ties_changed = false;
}
