// Pushing bodies, and asking how they move.
#include "physics/simulation.h"

// Gives a body that is awake and ready for two checked vectors.
static khora_result take_hold(khora_physics* physics, khora_entity entity, khora_vec3 first, khora_vec3 second,
                              bool may_be_kinematic, khora_rigid** held, khora_error* error) {
    khora_error cause;
    khora_rigid* rigid = khora_require_rigid(physics, entity, &cause);
    khora_vec3 suspect = khora_vec3_is_within(first, KHORA_LARGEST_AMOUNT) ? second : first;
    if (rigid != nullptr && !khora_vec3_is_within(suspect, KHORA_LARGEST_AMOUNT)) {
        khora_fail(&cause, KHORA_ERROR_MISUSE,
                   "it was given the vector (%g, %g, %g), which is not finite or exceeds %g", suspect.x, suspect.y,
                   suspect.z, KHORA_LARGEST_AMOUNT);
    } else if (rigid != nullptr && !khora_is_simulated(rigid->kind) &&
               !(may_be_kinematic && rigid->kind == KHORA_BODY_KINEMATIC && rigid->walker == nullptr)) {
        khora_fail(&cause, KHORA_ERROR_MISUSE, "it is not a dynamic%s or cosmetic body",
                   may_be_kinematic ? ", kinematic" : "");
    } else if (rigid != nullptr) {
        khora_release_debris(physics, rigid);
        khora_space_wake(khora_space_for(physics, rigid->kind), rigid);
        *held = rigid;
        return KHORA_OK;
    }
    return khora_physics_blame(physics, entity, &cause, error);
}

khora_result khora_set_velocity(khora_physics* physics, khora_entity entity, khora_vec3 velocity,
                                khora_vec3 angular_velocity, khora_error* error) {
    khora_rigid* rigid = nullptr;
    khora_result result = take_hold(physics, entity, velocity, angular_velocity, true, &rigid, error);
    if (rigid == nullptr) {
        return result;
    }
    khora_jolt_set_velocity(rigid->body, velocity, angular_velocity);
    if (rigid->kind == KHORA_BODY_KINEMATIC) {
        // However slowly it drifts, it must not fall asleep.
        rigid->drifts = khora_vec3_length(velocity) + khora_vec3_length(angular_velocity) > 0;
        khora_jolt_allow_sleep(rigid->body, !rigid->drifts);
    }
    return KHORA_OK;
}

typedef struct push {
    khora_vec3 linear;
    khora_vec3 angular;
    const khora_vec3* point; // In place of `angular`.
    bool is_instant;
} push;

static khora_result apply(khora_physics* physics, khora_entity entity, push given, khora_error* error) {
    khora_rigid* rigid = nullptr;
    khora_vec3 second = given.point != nullptr ? *given.point : given.angular;
    khora_result result = take_hold(physics, entity, given.linear, second, false, &rigid, error);
    if (rigid == nullptr) {
        return result;
    }
    if (given.point != nullptr) {
        khora_vec3 arm = khora_vec3_subtract(*given.point, khora_jolt_center(rigid->body));
        khora_vec3 moment = khora_vec3_cross(arm, given.linear);
        khora_vec3 most = {KHORA_LARGEST_AMOUNT, KHORA_LARGEST_AMOUNT, KHORA_LARGEST_AMOUNT};
        given.angular = khora_vec3_min(khora_vec3_max(moment, khora_vec3_scale(most, -1)), most);
    }
    // A step of debris may span several fixed steps, so a force reaches it as one step's impulse.
    if (given.is_instant || rigid->kind == KHORA_BODY_COSMETIC) {
        float duration = given.is_instant ? 1 : physics->step_length;
        khora_jolt_add_impulse(rigid->body, khora_vec3_scale(given.linear, duration),
                               khora_vec3_scale(given.angular, duration));
    } else {
        khora_jolt_add_force(rigid->body, given.linear, given.angular);
    }
    return KHORA_OK;
}

khora_result khora_apply_force(khora_physics* physics, khora_entity entity, khora_vec3 force, khora_error* error) {
    return apply(physics, entity, (push){.linear = force}, error);
}

khora_result khora_apply_force_at(khora_physics* physics, khora_entity entity, khora_vec3 force, khora_vec3 point,
                                  khora_error* error) {
    return apply(physics, entity, (push){.linear = force, .point = &point}, error);
}

khora_result khora_apply_torque(khora_physics* physics, khora_entity entity, khora_vec3 torque, khora_error* error) {
    return apply(physics, entity, (push){.angular = torque}, error);
}

khora_result khora_apply_impulse(khora_physics* physics, khora_entity entity, khora_vec3 impulse, khora_error* error) {
    return apply(physics, entity, (push){.linear = impulse, .is_instant = true}, error);
}

khora_result khora_apply_impulse_at(khora_physics* physics, khora_entity entity, khora_vec3 impulse, khora_vec3 point,
                                    khora_error* error) {
    return apply(physics, entity, (push){.linear = impulse, .point = &point, .is_instant = true}, error);
}

// In the order of their slots, since that of the search depends on when its trees were rebuilt.
static void throw_bodies(khora_physics* physics, khora_space* space, khora_vec3 center, float radius, float speed) {
    size_t count = space->count > 0 ? khora_jolt_find_near(space->jolt, center, radius, space->ids.slots) : 0;
    for (size_t i = 0; i < count; i++) {
        physics->ranked[i] = (khora_ranked){.major = space->ids.slots[i]};
    }
    khora_sort_ranked(physics->ranked, count);
    for (size_t i = 0; i < count; i++) {
        khora_rigid* rigid = &space->rigids[physics->ranked[i].major];
        khora_vec3 away = khora_vec3_subtract(khora_jolt_center(rigid->body), center);
        float share = 1 - khora_vec3_length(away) / radius;
        if (share > 0) {
            khora_release_debris(physics, rigid);
            khora_space_wake(space, rigid);
            khora_motion motion = khora_jolt_motion(rigid->body);
            motion.velocity = khora_vec3_add_scaled(motion.velocity, khora_vec3_normalize(away), speed * share);
            khora_jolt_set_velocity(rigid->body, motion.velocity, motion.angular_velocity);
        }
    }
}

khora_result khora_explode(khora_physics* physics, khora_vec3 center, float radius, float speed, khora_error* error) {
    if (!khora_vec3_is_within(center, KHORA_LARGEST_LENGTH) || !khora_is_within(radius, 1e-6f, KHORA_LARGEST_LENGTH) ||
        !khora_is_within(fabsf(speed), 0, KHORA_LARGEST_AMOUNT)) {
        return khora_fail(error, KHORA_ERROR_MISUSE,
                          "an explosion cannot be at (%g, %g, %g) with radius %g and speed %g", center.x, center.y,
                          center.z, radius, speed);
    }
    khora_take_changes(physics);
    int most = physics->gameplay.count > physics->debris.count ? physics->gameplay.count : physics->debris.count;
    if (!KHORA_RESERVE(physics->allocator, physics->ranked, physics->ranked_capacity, most)) {
        return khora_physics_no_memory(error);
    }
    throw_bodies(physics, &physics->gameplay, center, radius, speed);
    throw_bodies(physics, &physics->debris, center, radius, speed);
    return KHORA_OK;
}

static void wake_all(khora_physics* physics, khora_space* space) {
    for (size_t slot = 0; slot < space->slot_limit; slot++) {
        khora_rigid* rigid = &space->rigids[slot];
        if (rigid->body != nullptr && khora_is_simulated(rigid->kind)) {
            khora_release_debris(physics, rigid);
            khora_space_wake(space, rigid);
        }
    }
}

khora_result khora_set_gravity(khora_physics* physics, khora_vec3 gravity, khora_error* error) {
    if (!khora_vec3_is_within(gravity, 1e6f)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "gravity cannot be (%g, %g, %g)", gravity.x, gravity.y, gravity.z);
    }
    if (!khora_vec3_is_same(gravity, physics->gravity)) {
        physics->gravity = gravity;
        wake_all(physics, &physics->gameplay);
        wake_all(physics, &physics->debris);
    }
    return KHORA_OK;
}

khora_motion khora_body_motion(const khora_physics* physics, khora_entity entity) {
    const khora_rigid* rigid =
        khora_entity_is_alive(physics->world, entity) ? khora_find_rigid(physics, entity) : nullptr;
    if (rigid == nullptr) {
        const khora_body* due = khora_body_get(physics->world, entity);
        return due != nullptr ? (khora_motion){due->velocity, due->angular_velocity, false} : (khora_motion){};
    }
    khora_motion motion = khora_jolt_motion(rigid->body);
    motion.velocity = rigid->walker != nullptr ? rigid->walker->velocity : motion.velocity;
    motion.awake |= rigid->awake && (rigid->lists & 1U << KHORA_LIST_FRESH) != 0;
    return motion;
}
