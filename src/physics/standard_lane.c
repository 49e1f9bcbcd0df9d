// The StandardPhysics lane: one fixed step. Its levels differ only in what they do for debris.
#include "physics/simulation.h"

#include <limits.h>

// Stride, velocity and position iterations, pieces awake, holding speed.
static const khora_debris_quality qualities[] = {
    {1, 10, 2, INT_MAX, 0}, {2, 4, 1, 4096, 0.5f}, {3, 4, 1, 1536, 1}, {4, 3, 1, 512, 2}, {4, 2, 1, 128, 4},
};

// A value is the relative cost of a piece of debris.
static const khora_level levels[] = {
    {.name = "full", .quality = 1.0f, .value = 1.0f, .settings = &qualities[0]},
    {.name = "high", .quality = 0.95f, .value = 0.65f, .settings = &qualities[1]},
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

// Whether the user chose the level, and so expects to see it reported.
static bool is_pinned(const khora_physics* physics) {
    if (khora_gorna_settings(physics->runtime).quality != KHORA_QUALITY_AUTO) {
        return true;
    }
    khora_agent_report agents[32];
    int count = khora_read_agents(physics->runtime, agents, KHORA_COUNT(agents));
    for (int i = 0; i < count && i < KHORA_COUNT(agents); i++) {
        if (agents[i].id.index == physics->agent.index) {
            return strchr(agents[i].pin, '@') != NULL;
        }
    }
    return false;
}

// Problems are reported rather than returned: a failed lane would be rested, and no other strategy would fare better.
static khora_result execute(void* state, khora_lane_context* context) {
    khora_physics* physics = state;
    khora_take_changes(physics);
    khora_jolt_listening listening = khora_prepare_touches(physics, context->engine->time);
    if (physics->gameplay.jolt != NULL) {
        step_gameplay(physics, listening);
    }
    khora_step_debris(physics, context->level->settings, context->engine->time->steps_due);

    // While no debris moves, every level does just what the best does. Charging the time to the others would teach
    // GORNA that they save nothing, and it would have no use for them when a tower falls.
    bool is_still = physics->debris.awake_count == 0 && physics->debris.lists[KHORA_LIST_HELD].count == 0;
    if (is_still && context->level_index != 0 && !is_pinned(physics)) {
        khora_report_strategy(context->engine, 0);
    }
    return KHORA_OK;
}

khora_lane khora_standard_physics_lane(void) {
    return (khora_lane){
        .name = "StandardPhysics", .execute = execute, .levels = levels, .level_count = KHORA_COUNT(levels)};
}
