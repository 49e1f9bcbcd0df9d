// The StandardPhysics lane: one fixed step. Its levels differ only in what they do for debris.
#include "physics/simulation.h"

#include <limits.h>

enum { SMALLEST_SURGE = 256 };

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
            return strchr(agents[i].pin, '@') != nullptr;
        }
    }
    return false;
}

// The frame's budget was chosen for the debris that was last counted, and knows nothing of a tower that has just
// fallen.
static bool has_surged(const khora_physics* physics) {
    size_t awake = 0;
    if (physics->debris.jolt != nullptr) {
        khora_jolt_awake(physics->debris.jolt, &awake);
    }
    return awake > 2 * physics->counted_debris + SMALLEST_SURGE;
}

// Problems are reported rather than returned: a failed lane would be rested, and no other strategy would fare better.
static khora_result execute(void* state, khora_lane_context* context) {
    khora_physics* physics = state;
    const khora_time* time = context->engine->time;
    khora_take_changes(physics);
    khora_jolt_listening listening = khora_prepare_touches(physics, time);
    if (physics->gameplay.jolt != nullptr) {
        step_gameplay(physics, listening);
    }
    int level = has_surged(physics) && !is_pinned(physics) ? KHORA_COUNT(levels) - 1 : context->level_index;
    khora_step_debris(physics, &qualities[level], khora_steps_left(physics, time));

    // While no debris moves, every level does just what the best does. Charging the time to the others would teach
    // GORNA that they save nothing, and it would have no use for them when a tower falls.
    if (level != 0 && khora_busy_debris(physics) == 0 && !is_pinned(physics)) {
        level = 0;
    }
    if (level != context->level_index) {
        khora_report_strategy(context->engine, level);
    }
    return KHORA_OK;
}

khora_lane khora_standard_physics_lane() {
    return (khora_lane){
        .name = "StandardPhysics", .execute = execute, .levels = levels, .level_count = KHORA_COUNT(levels)};
}
