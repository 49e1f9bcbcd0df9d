// Cosmetic bodies. They have a simulation of their own, so a strategy can be as rough with them as it likes.
#include "physics/simulation.h"

#include <limits.h>

constexpr float LONGEST_STEP = 0.07f;
constexpr float CALM_DISTANCE = 0.05f;
constexpr float CALM_SECONDS = 0.5f;
constexpr float CREEPING_SPEED = 0.5f;
constexpr float CREEPING_SECONDS = 0.15f; // Longer than a thrown piece stays that slow.

enum { PIECES_PER_TASK = 256, MOST_HOLDS = 3, RELEASES_PER_STEP = 16, FEWEST_IN_RUBBLE = 16 };

void khora_release_debris(khora_physics* physics, khora_rigid* rigid) {
    if (rigid->debris.held) {
        rigid->debris.held = false;
        khora_jolt_hold(physics->debris.jolt, rigid->body, false);
    }
}

typedef struct debris_step {
    khora_physics* physics;
    float duration;
    float holding_speed;
    bool is_crowded;
    size_t steady_count;
    int calm_count;
    bool is_stirred; // Something moves in a pile, and would wake it again.
    int room;        // For more to be awake.
} debris_step;

typedef struct barrier_search {
    const khora_space* space;
    const khora_rigid* piece;
} barrier_search;

static bool stops_piece(const void* context, uint32_t slot) {
    const barrier_search* search = context;
    const khora_rigid* barrier = &search->space->rigids[slot];
    return (barrier->layers & search->piece->ignores) == 0 && (search->piece->layers & barrier->ignores) == 0;
}

// Long steps let a piece pass through a floor. A ray along its path is far cheaper than sweeping its shape.
static void catch_at_scenery(const khora_space* space, khora_rigid* piece, khora_vec3 center, khora_motion* motion) {
    barrier_search search = {space, piece};
    khora_jolt_query ray = {.start.position = piece->debris.center,
                            .travel = khora_vec3_subtract(center, piece->debris.center),
                            .static_only = true,
                            .context = &search,
                            .accepts = stops_piece};
    float radius = khora_max(khora_jolt_inner_radius(khora_jolt_body_shape(piece->body)), 2e-3f);
    khora_jolt_hit hit;
    piece->debris.center = center;
    if (khora_vec3_length(ray.travel) < radius / 2 || !khora_jolt_cast(space->jolt, &ray, &hit) || hit.fraction <= 0) {
        return;
    }
    khora_vec3 normal = khora_vec3_scale(hit.normal, khora_vec3_dot(hit.normal, ray.travel) > 0 ? -1 : 1);
    float approach = khora_min(khora_vec3_dot(motion->velocity, normal), 0);
    motion->velocity = khora_vec3_add_scaled(motion->velocity, normal, -approach * (1 + piece->restitution));
    khora_jolt_set_velocity(piece->body, motion->velocity, motion->angular_velocity);
    piece->debris.center = khora_vec3_add_scaled(hit.point, normal, radius);
    piece->debris.went_through = true;
}

static bool is_other(const void* context, uint32_t slot) {
    const barrier_search* search = context;
    return &search->space->rigids[slot] != search->piece && stops_piece(context, slot);
}

static bool is_firm(const void* context, uint32_t slot) {
    const barrier_search* search = context;
    khora_pose pose;
    return !khora_jolt_read_pose(search->space->rigids[slot].body, &pose) && is_other(context, slot);
}

static bool lies_on(const khora_physics* physics, const khora_rigid* piece, bool (*accepts)(const void*, uint32_t)) {
    barrier_search search = {&physics->debris, piece};
    float reach = 3 * khora_jolt_inner_radius(khora_jolt_body_shape(piece->body));
    khora_jolt_query ray = {.start.position = piece->debris.center,
                            .travel = khora_vec3_scale(khora_vec3_normalize(physics->gravity), reach),
                            .context = &search,
                            .accepts = accepts};
    khora_jolt_hit hit;
    return khora_jolt_cast(physics->debris.jolt, &ray, &hit);
}

static void note_calm(khora_rigid* piece, khora_motion motion, float duration) {
    bool stays = motion.awake && khora_vec3_distance(piece->debris.center, piece->debris.anchor) < CALM_DISTANCE;
    bool creeps = motion.awake && !piece->debris.floats && khora_vec3_length(motion.velocity) < CREEPING_SPEED;
    piece->debris.anchor = stays ? piece->debris.anchor : piece->debris.center;
    piece->debris.calm_time = stays ? piece->debris.calm_time + duration : 0;
    piece->debris.creep_time = creeps ? piece->debris.creep_time + duration : 0;
}

static bool may_be_lulled(const khora_rigid* piece) {
    return piece->debris.calm_time >= CALM_SECONDS || piece->debris.creep_time >= CREEPING_SECONDS;
}

static void review_pieces(void* state, size_t begin, size_t end) {
    const debris_step* step = state;
    const khora_space* space = &step->physics->debris;
    khora_vec3 fall = khora_vec3_scale(step->physics->gravity, step->duration);
    for (size_t i = begin; i < end; i++) {
        khora_rigid* piece = &space->rigids[space->lists[KHORA_LIST_MOVING].slots[i]];
        if (piece->kind != KHORA_BODY_COSMETIC) {
            continue;
        }
        khora_motion motion = khora_jolt_motion(piece->body);
        catch_at_scenery(space, piece, khora_jolt_center(piece->body), &motion);
        // At the top of its flight a piece is slow too, but nothing bears it up.
        bool is_slow = khora_vec3_length(motion.velocity) < step->holding_speed;
        khora_vec3 unhindered = khora_vec3_add(piece->debris.velocity, fall);
        piece->debris.is_borne =
            motion.awake && khora_vec3_distance(motion.velocity, unhindered) > khora_vec3_length(fall) / 2;
        // Pieces in a falling clump bear one another, so only one that lies on something still may be held.
        piece->debris.steady =
            step->is_crowded && is_slow && piece->debris.is_borne && lies_on(step->physics, piece, is_firm);
        note_calm(piece, motion, step->duration);
        piece->debris.holds = is_slow ? piece->debris.holds : 0;
        piece->debris.velocity = motion.velocity;
    }
}

static bool settle_review(void* state, khora_rigid* piece) {
    debris_step* step = state;
    khora_physics* physics = step->physics;
    if (piece->debris.went_through) {
        khora_pose pose;
        khora_jolt_read_pose(piece->body, &pose);
        khora_vec3 back = khora_vec3_subtract(piece->debris.center, khora_jolt_center(piece->body));
        khora_jolt_set_pose(physics->debris.jolt, piece->body,
                            (khora_pose){khora_vec3_add(pose.position, back), pose.rotation});
        piece->debris.went_through = false;
    }
    step->is_stirred |= piece->debris.is_borne && !piece->debris.floats && !may_be_lulled(piece);
    step->calm_count += piece->debris.calm_time >= CALM_SECONDS;
    if (piece->debris.steady && step->steady_count < physics->ranked_capacity) {
        float height = -khora_vec3_dot(piece->debris.center, khora_vec3_normalize(physics->gravity));
        uint64_t millimetres = (uint64_t)(1e3 * (khora_clamp(height, -1e9f, 1e9f) + 1e9));
        physics->ranked[step->steady_count++] = (khora_ranked){millimetres, .value = khora_jolt_slot(piece->id)};
    }
    return true;
}

static bool lull(void* state, khora_rigid* piece) {
    const khora_physics* physics = state;
    if (may_be_lulled(piece) && !piece->debris.never_sleeps) {
        khora_jolt_set_awake(physics->debris.jolt, piece->body, false);
        piece->debris.velocity = (khora_vec3){};
        piece->debris.calm_time = 0;
        piece->debris.creep_time = 0;
    }
    return true;
}

// A sleeping piece wakes at any touch, so the excess is made static instead: the lowest first, as they bear the rest.
static void hold_lowest(const debris_step* step, size_t excess) {
    khora_space* space = &step->physics->debris;
    khora_sort_ranked(step->physics->ranked, step->steady_count);
    for (size_t i = 0; i < excess && i < step->steady_count; i++) {
        khora_rigid* piece = &space->rigids[step->physics->ranked[i].value];
        khora_jolt_hold(space->jolt, piece->body, true);
        piece->debris.held = true;
        piece->debris.holds++;
        space->awake_count--;
        khora_enlist(space, KHORA_LIST_HELD, piece);
    }
}

// That wakes its pile, which may have it held again, so after a few rounds it is left where it is.
static bool drop_if_loose(void* state, khora_rigid* piece) {
    debris_step* step = state;
    if (piece->debris.held && step->room > 0 && piece->debris.holds < MOST_HOLDS &&
        !lies_on(step->physics, piece, is_other)) {
        khora_release_debris(step->physics, piece);
        khora_space_wake(&step->physics->debris, piece);
        step->room--;
    }
    return piece->debris.held;
}

static bool release_asleep(void* state, khora_rigid* piece) {
    debris_step* step = state;
    if (piece->debris.held && step->room > 0) {
        khora_release_debris(step->physics, piece);
        step->room--;
    }
    return piece->debris.held;
}

// Pieces whose support has gone fall first. The rest go a few at a time while anything is awake to stir them, so that a
// dearer level shows its cost by degrees.
static void release_held(debris_step* step, int room) {
    khora_space* space = &step->physics->debris;
    int pace = RELEASES_PER_STEP * step->physics->debris_stride;
    room = room < pace ? room : pace;
    step->room = room;
    khora_sweep(space, KHORA_LIST_HELD, drop_if_loose, step);
    if (step->room == room) {
        step->room = space->awake_count == 0 ? INT_MAX : room;
        khora_sweep(space, KHORA_LIST_HELD, release_asleep, step);
    }
}

// What is left of the frame is divided evenly. A stride that reached into the next would make frames cost unlike.
static int choose_stride(const khora_physics* physics, const khora_debris_quality* quality, int steps_left) {
    int longest = (int)khora_clamp(LONGEST_STEP / physics->step_length, 1, (float)quality->stride);
    int strides = (steps_left + longest - 1) / longest;
    return strides > 0 ? (steps_left + strides - 1) / strides : 1;
}

// It steps ahead by a whole stride, and is drawn catching up, so a change of strategy shows no jump.
void khora_step_debris(khora_physics* physics, const khora_debris_quality* quality, int steps_left) {
    khora_space* space = &physics->debris;
    if (space->count == 0 || physics->debris_age + 1 < physics->debris_stride) {
        physics->debris_age += space->count > 0;
        space->awake_count = space->count > 0 ? space->awake_count : 0;
        return;
    }
    physics->debris_age = 0;
    physics->debris_stride = choose_stride(physics, quality, steps_left);
    debris_step step = {physics, .duration = physics->step_length * (float)physics->debris_stride,
                        .holding_speed = quality->holding_speed,
                        .is_crowded = space->awake_count >= quality->most_awake};
    khora_move_mirrors(physics, step.duration);
    khora_space_end_steering(space);
    khora_space_step(physics, space,
                     (khora_jolt_step_desc){.duration = step.duration,
                                            .velocity_iterations = quality->velocity_iterations,
                                            .position_iterations = quality->position_iterations});

    size_t moving = space->lists[KHORA_LIST_MOVING].count;
    khora_parallel_for(physics->pool, moving, PIECES_PER_TASK, review_pieces, &step);
    if (!KHORA_RESERVE(physics->allocator, physics->ranked, physics->ranked_capacity, space->count)) {
        khora_physics_report_no_memory(physics);
    }
    khora_sweep(space, KHORA_LIST_MOVING, settle_review, &step);
    // Jolt lets a pile sleep only once all of it has been still for a while, and in rubble some piece always slips.
    if (!step.is_stirred && step.calm_count >= FEWEST_IN_RUBBLE && 5 * step.calm_count >= 4 * space->awake_count) {
        khora_sweep(space, KHORA_LIST_MOVING, lull, physics);
    }
    khora_export_poses(physics, space);

    if (space->awake_count > quality->most_awake) {
        hold_lowest(&step, (size_t)(space->awake_count - quality->most_awake));
    } else if (space->awake_count < quality->most_awake / 2) {
        release_held(&step, quality->most_awake / 2 - space->awake_count);
    }
}
