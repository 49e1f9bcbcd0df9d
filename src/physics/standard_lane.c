// The StandardPhysics lane: one fixed step. Its levels differ only in what they do for debris.
#include "physics/simulation.h"

#include <limits.h>

static const khora_debris_quality qualities[] = {
    {.stride = 1, .velocity_iterations = 10, .position_iterations = 2, .most_awake = INT_MAX},
    {.stride = 1, .velocity_iterations = 4, .position_iterations = 1, .most_awake = 4096},
    {.stride = 2, .velocity_iterations = 4, .position_iterations = 1, .most_awake = 2048},
    {.stride = 3, .velocity_iterations = 3, .position_iterations = 1, .most_awake = 512},
    {.stride = 4, .velocity_iterations = 2, .position_iterations = 1, .most_awake = 128},
};

// A value is the cost of a piece of debris, relative to that of a gameplay body.
static const khora_level levels[] = {
    {.name = "full", .quality = 1.0f, .value = 1.0f, .settings = &qualities[0]},
    {.name = "high", .quality = 0.95f, .value = 0.7f, .settings = &qualities[1]},
    {.name = "medium", .quality = 0.85f, .value = 0.35f, .settings = &qualities[2]},
    {.name = "low", .quality = 0.7f, .value = 0.18f, .settings = &qualities[3]},
    {.name = "least", .quality = 0.55f, .value = 0.1f, .settings = &qualities[4]},
};

static void step_gameplay(khora_physics* physics, khora_jolt_listening listening) {
    khora_space* space = &physics->gameplay;
    khora_space_end_steering(space);
    khora_move_characters(physics);
    khora_jolt_step_desc step = {.duration = physics->step_length,
                                 .velocity_iterations = 10,
                                 .position_iterations = 2,
                                 .listening = listening,
                                 .touches = physics->touching.touches};
    physics->touching.touch_count = khora_space_step(physics, space, step);
    if (listening != KHORA_LISTEN_TO_NONE) {
        khora_add_character_touches(physics);
    }
    khora_find_events(physics);
    khora_export_poses(physics, space);
}

// Problems are reported rather than returned: a failed lane would be rested, and no other strategy would fare better.
static khora_result execute(void* state, khora_lane_context* context) {
    khora_physics* physics = state;
    khora_take_changes(physics);
    khora_jolt_listening listening = khora_prepare_touches(physics, context->engine->time);
    if (physics->gameplay.jolt != NULL) {
        step_gameplay(physics, listening);
    }
    khora_step_debris(physics, context->level->settings);
    return KHORA_OK;
}

static float estimate_cost(const void* state, const khora_lane_context* context) {
    (void)state;
    float bodies = context->counters[0] + 1;
    float debris = context->counters[1];
    return (bodies + debris * context->level->value) / (bodies + debris);
}

khora_lane khora_standard_physics_lane(void) {
    return (khora_lane){.name = "StandardPhysics",
                        .execute = execute,
                        .estimate_cost = estimate_cost,
                        .levels = levels,
                        .level_count = KHORA_COUNT(levels)};
}
