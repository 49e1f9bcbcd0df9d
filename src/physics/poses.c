// Poses on their way out: exact ones after each step, and interpolated ones for each picture.
#include "physics/simulation.h"

enum { BODIES_PER_TASK = 512, LOOK_AHEAD = 8 };

typedef struct pose_pass {
    khora_physics* physics;
    khora_space* space;
    float share; // Of the way from the previous pose to the latest.
} pose_pass;

static khora_rigid* moving_at(const pose_pass* pass, size_t index) {
    return &pass->space->rigids[pass->space->lists[KHORA_LIST_MOVING].slots[index]];
}

static void run_pass(pose_pass* pass, khora_range_function* function) {
    khora_parallel_for(pass->physics->pool, pass->space->lists[KHORA_LIST_MOVING].count, BODIES_PER_TASK, function,
                       pass);
}

// Whether its pose comes from Jolt, rather than from the game.
static bool leads(const khora_rigid* rigid) {
    return khora_is_simulated(rigid->kind) || rigid->drifts || rigid->walker != nullptr;
}

static khora_pose pose_under_parent(const khora_world* world, khora_rigid* rigid) {
    khora_mat4 above = khora_compute_world_matrix(world, rigid->parent);
    if (rigid->nested) {
        rigid->parent_hash = khora_digest(0, &above, sizeof above);
    }
    // Dividing by its own scale leaves a rotation, even where that scale or the parent's is a mirror.
    khora_vec3 own = rigid->written.scale;
    khora_vec3 scale = khora_vec3_multiply(rigid->scale, (khora_vec3){1 / own.x, 1 / own.y, 1 / own.z});
    khora_mat4 matrix = khora_mat4_compose(rigid->pose.position, rigid->pose.rotation, scale);
    khora_pose local;
    khora_mat4_decompose(khora_mat4_multiply(khora_mat4_inverse(above), matrix), &local.position, &local.rotation,
                         &scale);
    return local;
}

static void write_pose(const pose_pass* pass, khora_rigid* rigid) {
    khora_pose pose;
    rigid->awake = khora_jolt_read_pose(rigid->body, &pose);
    if (rigid->entity.index == 0 || rigid->steered_in == pass->space->steps) {
        return;
    }
    rigid->previous = khora_pose_of(&rigid->written);
    khora_transform* transform = khora_transform_edit(pass->physics->world, rigid->entity);
    if (transform == nullptr) {
        return;
    }
    if (leads(rigid)) {
        rigid->pose = pose;
        pose = rigid->parent.index != 0 ? pose_under_parent(pass->physics->world, rigid) : pose;
        transform->position = pose.position;
        transform->rotation = rigid->walker == nullptr ? pose.rotation : transform->rotation;
        rigid->written.position = transform->position;
        rigid->written.rotation = transform->rotation;
    }
    khora_watch_ignore(pass->physics->transforms, rigid->entity);
}

static void write_poses(void* state, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) {
        khora_rigid* rigid = moving_at(state, i);
#ifdef __GNUC__
        // The step left it in another core's cache.
        __builtin_prefetch(moving_at(state, i + LOOK_AHEAD < end ? i + LOOK_AHEAD : i)->body);
#endif
        if (rigid->body != nullptr && !rigid->nested) {
            write_pose(state, rigid);
        }
    }
}

// A nested body is independent, so its transform must undo its ancestors', even while it sleeps. They go first.
static void write_nested_poses(const pose_pass* pass) {
    khora_space* space = pass->space;
    khora_slot_list* nested = &space->lists[KHORA_LIST_NESTED];
    for (size_t i = 1; i < nested->count; i++) {
        uint32_t slot = nested->slots[i];
        size_t place = i;
        for (; place > 0 && space->rigids[nested->slots[place - 1]].depth > space->rigids[slot].depth; place--) {
            nested->slots[place] = nested->slots[place - 1];
        }
        nested->slots[place] = slot;
    }
    for (size_t i = 0; i < nested->count; i++) {
        khora_rigid* rigid = &space->rigids[nested->slots[i]];
        if (rigid->nested) {
            khora_enlist(space, KHORA_LIST_MOVING, rigid);
            write_pose(pass, rigid);
        }
    }
}

static bool keeps_moving(void* state, khora_rigid* rigid) {
    khora_space* space = state;
    space->awake_count += rigid->awake && rigid->entity.index != 0;
    if (rigid->mirror != 0) {
        khora_enlist(space, KHORA_LIST_AHEAD, rigid);
    }
    return rigid->awake || !khora_pose_is_same(rigid->previous, khora_pose_of(&rigid->written));
}

void khora_export_poses(khora_physics* physics, khora_space* space) {
    pose_pass pass = {.physics = physics, .space = space};
    run_pass(&pass, write_poses);
    write_nested_poses(&pass);
    space->awake_count = 0;
    khora_sweep(space, KHORA_LIST_MOVING, keeps_moving, space);
}

// Two poses a step apart are near enough for a straight blend.
static khora_quat blend(khora_quat from, khora_quat to, float share) {
    float rest = khora_quat_dot(from, to) < 0 ? share - 1 : 1 - share;
    return khora_quat_normalize((khora_quat){from.x * rest + to.x * share, from.y * rest + to.y * share,
                                             from.z * rest + to.z * share, from.w * rest + to.w * share});
}

// What the game has written since the step must reach the next one untouched, and still be noticed there.
static void show_pose(const pose_pass* pass, khora_rigid* rigid) {
    khora_world* world = pass->physics->world;
    const khora_transform* current = khora_transform_get(world, rigid->entity);
    if (current == nullptr || !khora_vec3_is_same(current->position, rigid->written.position) ||
        !khora_entity_equals(khora_parent(world, rigid->entity), rigid->parent)) {
        return;
    }
    bool is_turned = !khora_quat_is_same(current->rotation, rigid->written.rotation);
    if (is_turned && rigid->walker == nullptr) {
        return;
    }
    rigid->shown = khora_transform_edit(world, rigid->entity);
    rigid->shown->position = khora_vec3_lerp(rigid->previous.position, rigid->written.position, pass->share);
    if (rigid->walker == nullptr) {
        rigid->shown->rotation = blend(rigid->previous.rotation, rigid->written.rotation, pass->share);
    }
    if (!is_turned && khora_vec3_is_same(current->scale, rigid->written.scale)) {
        khora_watch_ignore(pass->physics->transforms, rigid->entity);
    }
}

static void show_poses(void* state, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) {
        show_pose(state, moving_at(state, i));
    }
}

// Not through an edit, so the world transforms stay as they are.
static void restore_poses(void* state, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) {
        khora_rigid* rigid = moving_at(state, i);
        if (rigid->shown != nullptr) {
            rigid->shown->position = rigid->written.position;
            rigid->shown->rotation = rigid->walker == nullptr ? rigid->written.rotation : rigid->shown->rotation;
            rigid->shown = nullptr;
        }
    }
}

// The interpolated poses pass through the local transforms, so that children follow, and are gone before any other
// code runs.
void khora_show_poses(khora_physics* physics, float interpolation) {
    if (physics->gameplay.lists[KHORA_LIST_MOVING].count + physics->debris.lists[KHORA_LIST_MOVING].count == 0) {
        return;
    }
    float debris_share = ((float)physics->debris_age + interpolation) / (float)physics->debris_stride;
    pose_pass passes[] = {{physics, &physics->gameplay, interpolation}, {physics, &physics->debris, debris_share}};
    for (int i = 0; i < KHORA_COUNT(passes); i++) {
        run_pass(&passes[i], show_poses);
    }
    khora_update_transforms(physics->world, physics->pool);
    for (int i = 0; i < KHORA_COUNT(passes); i++) {
        run_pass(&passes[i], restore_poses);
    }
}
