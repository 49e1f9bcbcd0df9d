// Makes, changes and removes the body of one entity.
#include "physics/simulation.h"

khora_space* khora_space_for(khora_physics* physics, khora_body_kind kind) {
    return kind == KHORA_BODY_COSMETIC ? &physics->debris : &physics->gameplay;
}

static uint64_t hash_velocities(const khora_body* settings) {
    khora_vec3 velocities[] = {settings->velocity, settings->angular_velocity};
    return khora_digest(0, velocities, sizeof velocities);
}

static khora_jolt_body_desc describe(const khora_blueprint* blueprint, const khora_jolt_shape* shape, khora_pose pose) {
    khora_jolt_body_desc desc = {.settings = &blueprint->settings, .shape = shape, .pose = pose};
    for (size_t i = 0; i < blueprint->part_count; i++) {
        const khora_collider* collider = &blueprint->parts[i].collider;
        bool agrees = i == 0 || (collider->friction == desc.friction && collider->restitution == desc.restitution);
        desc.friction = agrees ? collider->friction : -1;
        desc.restitution = collider->restitution;
    }
    return desc;
}

static void set_up_walker(khora_space* space, khora_rigid* rigid, const khora_blueprint* blueprint) {
    khora_walker* walker = rigid->walker;
    khora_jolt_character_destroy(walker->character);
    walker->character =
        khora_jolt_character_create(space->jolt, &blueprint->character, khora_jolt_body_shape(rigid->body));
    walker->step_height = blueprint->character.step_height;
    walker->is_placed = false;
    khora_enlist(space, KHORA_LIST_WALKERS, rigid);
}

static void start_moving(khora_space* space, khora_rigid* rigid, khora_motion motion) {
    bool has_speed = khora_vec3_length(motion.velocity) + khora_vec3_length(motion.angular_velocity) > 0;
    rigid->drifts = rigid->kind == KHORA_BODY_KINEMATIC && has_speed;
    if (rigid->drifts) {
        khora_jolt_allow_sleep(rigid->body, false);
    }
    if (rigid->drifts || khora_is_simulated(rigid->kind)) {
        khora_jolt_set_velocity(rigid->body, motion.velocity, motion.angular_velocity);
    }
    if (motion.awake || has_speed || !khora_is_simulated(rigid->kind)) {
        khora_space_wake(space, rigid);
    }
}

// Makes Jolt's body. One that is made anew keeps its pose and, unless that was edited, its velocity.
static khora_rigid* build(khora_physics* physics, const khora_blueprint* blueprint, khora_rigid* replaced,
                          khora_error* error) {
    const khora_body* settings = &blueprint->settings;
    khora_vec3 center = khora_vec3_multiply(settings->center_of_mass, blueprint->scale);
    const khora_jolt_shape* shape =
        khora_build_shape(physics, &physics->shapes, blueprint->parts, blueprint->part_count, blueprint->scale,
                          settings->has_center_of_mass ? &center : nullptr, error);
    if (shape == nullptr) {
        return nullptr;
    }
    khora_motion motion = {settings->velocity, settings->angular_velocity,
                           replaced != nullptr || !settings->starts_asleep};
    if (replaced != nullptr && replaced->velocity_hash == hash_velocities(settings)) {
        bool keeps_speed = khora_is_simulated(settings->kind) || replaced->drifts;
        motion = keeps_speed ? khora_jolt_motion(replaced->body) : (khora_motion){};
        motion.awake = true;
    }
    khora_space* space = khora_space_for(physics, settings->kind);
    khora_warn_joints(physics, replaced);
    khora_pose pose = replaced != nullptr ? replaced->pose : blueprint->pose;
    khora_rigid* rigid = khora_space_add(physics, space, describe(blueprint, shape, pose), replaced, error);
    khora_jolt_shape_release(shape);
    if (rigid == nullptr) {
        return nullptr;
    }
    bool reports = space == &physics->gameplay && (settings->reports_contacts || settings->kind == KHORA_BODY_TRIGGER);
    physics->touching.reporters += reports - rigid->reports;
    rigid->reports = reports;
    rigid->signature = blueprint->signature;
    rigid->velocity_hash = hash_velocities(settings);
    rigid->scale = blueprint->scale;
    rigid->has_mesh = false;
    for (size_t i = 0; i < blueprint->part_count; i++) {
        rigid->has_mesh |= blueprint->parts[i].mesh_version != 0;
    }
    rigid->debris.held = false;
    rigid->debris.never_sleeps = settings->never_sleeps;
    rigid->debris.floats = fabsf(settings->gravity_scale) < 1 || settings->damping > 5;
    rigid->debris.center = khora_jolt_center(rigid->body);
    start_moving(space, rigid, motion);
    return rigid;
}

static void note_place(khora_space* space, khora_rigid* rigid, const khora_blueprint* blueprint) {
    rigid->written = blueprint->local;
    rigid->parent = blueprint->parent;
    rigid->parent_hash = blueprint->parent_hash;
    rigid->depth = blueprint->depth;
    rigid->nested = blueprint->nested;
    if (rigid->nested) {
        khora_enlist(space, KHORA_LIST_NESTED, rigid);
    }
}

static void mirror_all(khora_physics* physics) {
    for (size_t slot = 0; slot < physics->gameplay.slot_limit; slot++) {
        khora_rigid* rigid = &physics->gameplay.rigids[slot];
        if (rigid->body != nullptr) {
            khora_add_mirror(physics, rigid);
        }
    }
}

khora_result khora_add_rigid(khora_physics* physics, const khora_blueprint* blueprint, khora_error* error) {
    khora_space* space = khora_space_for(physics, blueprint->settings.kind);
    bool is_debris = space == &physics->debris;
    int limit = is_debris ? physics->desc.max_debris : physics->desc.max_bodies;
    if (space->count >= limit) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "there are already %d bodies; raise %s in khora_physics_desc",
                          limit, is_debris ? "max_debris" : "max_bodies");
    }
    khora_walker* walker = blueprint->is_character ? khora_allocate(physics->allocator, 1, sizeof *walker) : nullptr;
    if (blueprint->is_character && walker == nullptr) {
        return khora_physics_no_memory(error);
    }
    bool had_debris = physics->debris.jolt != nullptr;
    if (is_debris && had_debris && space->count == 0) {
        khora_move_mirrors(physics, 0); // They have stood still while there was no debris.
    }
    khora_rigid* rigid = build(physics, blueprint, nullptr, error);
    if (rigid != nullptr) {
        space->count++;
        rigid->entity = blueprint->entity;
        rigid->previous = khora_pose_of(&blueprint->local);
        rigid->walker = walker;
        note_place(space, rigid, blueprint);
        khora_link* link = &physics->links[blueprint->entity.index];
        link->body = khora_jolt_slot(rigid->id) + 1;
        link->is_debris = is_debris;
        if (walker != nullptr) {
            set_up_walker(space, rigid, blueprint);
        }
        khora_add_mirror(physics, rigid);
    } else {
        khora_release(physics->allocator, walker);
    }
    if (!had_debris && physics->debris.jolt != nullptr) {
        mirror_all(physics);
    }
    return rigid != nullptr ? KHORA_OK : error->code;
}

// A scale that comes from a matrix wavers as the body turns.
static bool is_rescaled(khora_vec3 before, khora_vec3 now) {
    return fabsf(now.x / before.x - 1) + fabsf(now.y / before.y - 1) + fabsf(now.z / before.z - 1) > 1e-4f;
}

static bool was_moved(const khora_rigid* rigid, const khora_blueprint* blueprint) {
    bool is_free = khora_is_simulated(rigid->kind) || rigid->walker != nullptr;
    bool was_carried = rigid->parent_hash != blueprint->parent_hash && !(is_free && blueprint->rides_kinematic);
    return was_carried || !khora_entity_equals(rigid->parent, blueprint->parent) ||
           !khora_vec3_is_same(rigid->written.position, blueprint->local.position) ||
           (rigid->walker == nullptr && !khora_quat_is_same(rigid->written.rotation, blueprint->local.rotation));
}

static void move(khora_physics* physics, khora_space* space, khora_rigid* rigid, const khora_blueprint* blueprint) {
    khora_release_debris(physics, rigid);
    bool glides = khora_space_move(space, rigid, blueprint->pose, physics->step_length);
    bool blends = glides && khora_entity_equals(rigid->parent, blueprint->parent);
    rigid->previous = khora_pose_of(blends ? &rigid->written : &blueprint->local);
    rigid->debris.center = khora_jolt_center(rigid->body);
    if (rigid->walker != nullptr) {
        rigid->walker->is_placed = false;
        rigid->walker->rise = rigid->walker->jumps ? rigid->walker->rise : 0;
    }
    if (rigid->mirror != 0) {
        khora_enlist(space, KHORA_LIST_AHEAD, rigid);
    }
}

khora_result khora_update_rigid(khora_physics* physics, khora_rigid* rigid, const khora_blueprint* blueprint,
                                khora_error* error) {
    khora_space* space = khora_space_for(physics, rigid->kind);
    if (rigid->signature != blueprint->signature || is_rescaled(rigid->scale, blueprint->scale)) {
        bool built = build(physics, blueprint, rigid, error) != nullptr;
        khora_suspect_shapes(&physics->shapes);
        if (!built) {
            return error->code;
        }
        if (rigid->walker != nullptr) {
            set_up_walker(space, rigid, blueprint);
        }
        khora_add_mirror(physics, rigid);
    }
    if (was_moved(rigid, blueprint)) {
        move(physics, space, rigid, blueprint);
    }
    note_place(space, rigid, blueprint);
    return KHORA_OK;
}

void khora_remove_rigid(khora_physics* physics, khora_space* space, khora_rigid* rigid) {
    // Its world transform may still hold an interpolated pose.
    khora_transform_edit(physics->world, rigid->entity);
    khora_remove_mirror(physics, rigid);
    if (rigid->walker != nullptr) {
        khora_jolt_character_destroy(rigid->walker->character);
        khora_release(physics->allocator, rigid->walker);
    }
    physics->touching.reporters -= rigid->reports;
    khora_warn_joints(physics, rigid);
    khora_suspect_shapes(&physics->shapes);
    space->count--;
    khora_space_remove(space, rigid);
}
