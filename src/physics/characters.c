// Characters: how walking, jumping and falling become a velocity, which Jolt then slides through the world.
#include "physics/simulation.h"

static khora_vec3 choose_velocity(const khora_physics* physics, khora_walker* walker, khora_jolt_ground ground) {
    khora_vec3 velocity = {walker->walk.x, walker->rise, walker->walk.z};
    bool is_leaving = walker->jumps || walker->rise - ground.velocity.y > 0.1f;
    khora_vec3 up = {0, 1, 0};
    if (ground.found && !is_leaving) {
        velocity = khora_vec3_add(ground.velocity, (khora_vec3){walker->walk.x, 0, walker->walk.z});
        // Its weight presses straight into a slope, or it would creep down.
        up = ground.hit.normal;
    } else if (ground.found && walker->jumps) {
        velocity.y += khora_max(ground.velocity.y, 0);
    }
    walker->jumps = false;
    velocity = khora_vec3_add_scaled(velocity, up, physics->gravity.y * physics->step_length);
    velocity.y = khora_clamp(velocity.y, -KHORA_MAX_SPEED, KHORA_MAX_SPEED);
    return velocity;
}

static bool move_character(void* state, khora_rigid* rigid) {
    khora_physics* physics = state;
    khora_walker* walker = rigid->walker;
    if (walker == nullptr) {
        return false;
    }
    khora_space* space = &physics->gameplay;
    khora_jolt_stride stride = {.position = rigid->pose.position,
                                .gravity = {0, physics->gravity.y, 0},
                                .step_height = walker->step_height,
                                .slot = khora_jolt_slot(rigid->id)};
    if (!walker->is_placed) {
        khora_jolt_character_move(space->jolt, walker->character, &stride);
        walker->is_placed = true;
    }
    stride.velocity = choose_velocity(physics, walker, khora_jolt_character_ground(walker->character));
    stride.duration = physics->step_length;
    khora_vec3 position = khora_jolt_character_move(space->jolt, walker->character, &stride);
    khora_jolt_set_pose(space->jolt, rigid->body, (khora_pose){position, khora_quat_identity()});
    walker->velocity = khora_vec3_scale(khora_vec3_subtract(position, stride.position), 1 / stride.duration);

    // A ceiling takes away its speed, but a step that lifts it gives none.
    khora_jolt_ground ground = khora_jolt_character_ground(walker->character);
    walker->rise = stride.velocity.y;
    if (walker->rise > 0 && walker->velocity.y < walker->rise - 0.1f) {
        walker->rise = khora_max(walker->velocity.y, 0);
    } else if (walker->rise < 0 && !ground.found && walker->velocity.y > walker->rise + 0.1f) {
        walker->rise = khora_lerp(walker->rise, khora_min(walker->velocity.y, 0), 0.1f);
    }
    walker->ground = (khora_hit){};
    if (ground.found) {
        walker->ground =
            (khora_hit){true, space->rigids[ground.hit.slot].entity, ground.hit.point, ground.hit.normal, 0};
    }
    return true;
}

void khora_move_characters(khora_physics* physics) {
    khora_sweep(&physics->gameplay, KHORA_LIST_WALKERS, move_character, physics);
}

typedef struct touch_source {
    khora_physics* physics;
    const khora_rigid* rigid;
} touch_source;

static void add_touch(void* context, const khora_jolt_hit* hit, khora_vec3 velocity) {
    const touch_source* source = context;
    khora_touching* touching = &source->physics->touching;
    if (touching->touch_count == (size_t)source->physics->desc.max_contacts) {
        return;
    }
    const khora_walker* walker = source->rigid->walker;
    khora_vec3 own = {walker->walk.x, walker->rise, walker->walk.z};
    float speed = khora_vec3_dot(khora_vec3_subtract(velocity, own), hit->normal);
    uint32_t slot = khora_jolt_slot(source->rigid->id);
    touching->touches[touching->touch_count++] =
        hit->slot < slot ? (khora_jolt_touch){{hit->slot, slot}, hit->point, hit->normal, speed}
                         : (khora_jolt_touch){{slot, hit->slot}, hit->point, khora_vec3_scale(hit->normal, -1), speed};
}

void khora_add_character_touches(khora_physics* physics) {
    const khora_slot_list* walkers = &physics->gameplay.lists[KHORA_LIST_WALKERS];
    for (size_t i = 0; i < walkers->count; i++) {
        touch_source source = {physics, &physics->gameplay.rigids[walkers->slots[i]]};
        khora_jolt_character_touches(source.rigid->walker->character, add_touch, &source);
    }
}

static khora_result require_walker(khora_physics* physics, khora_entity entity, khora_vec3 velocity,
                                   khora_walker** walker, khora_error* error) {
    khora_error cause;
    const khora_rigid* rigid = khora_require_rigid(physics, entity, &cause);
    if (rigid != nullptr && rigid->walker == nullptr) {
        khora_fail(&cause, KHORA_ERROR_MISUSE, "it has no khora_character");
    } else if (rigid != nullptr && !khora_vec3_is_within(velocity, KHORA_MAX_SPEED)) {
        khora_fail(&cause, KHORA_ERROR_MISUSE, "a character cannot move at (%g, %g, %g)", velocity.x, velocity.y,
                   velocity.z);
    } else if (rigid != nullptr) {
        *walker = rigid->walker;
        return KHORA_OK;
    }
    return khora_physics_blame(physics, entity, &cause, error);
}

khora_result khora_character_walk(khora_physics* physics, khora_entity entity, khora_vec3 velocity,
                                  khora_error* error) {
    khora_walker* walker = nullptr;
    khora_result result = require_walker(physics, entity, velocity, &walker, error);
    if (walker != nullptr) {
        walker->walk = velocity;
    }
    return result;
}

khora_result khora_character_jump(khora_physics* physics, khora_entity entity, float speed, khora_error* error) {
    khora_walker* walker = nullptr;
    khora_result result = require_walker(physics, entity, (khora_vec3){0, speed, 0}, &walker, error);
    if (walker != nullptr) {
        walker->rise = speed;
        walker->jumps = true;
    }
    return result;
}

khora_hit khora_character_ground(const khora_physics* physics, khora_entity entity) {
    const khora_rigid* rigid = khora_find_rigid(physics, entity);
    return rigid != nullptr && rigid->walker != nullptr ? rigid->walker->ground : (khora_hit){};
}
