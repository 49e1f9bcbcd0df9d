// The game's own agent: freed fireflies flock around the player. Each watches all the others, so the cost grows with
// the square of their number, and GORNA chooses how many of them fly.
#include "game.h"

static khora_result count_pairs(void* state, khora_engine_context*, float* counters) {
    int freed = ((const game*)state)->round.freed * FLIES_IN_A_LANTERN;
    counters[0] = (float)(freed * freed);
    return KHORA_OK;
}

// Towards the player and round about, away from neighbours, and to the player's pace.
static khora_vec3 pull_on(const game* g, int fly, int stride) {
    khora_vec3 in = khora_vec3_subtract(above(position_of(g, g->round.player), 2), g->fly_positions[fly]);
    khora_vec3 pull = {2 * in.x + 0.6f * in.z, 5 * in.y, 2 * in.z - 0.6f * in.x};
    for (int i = 0; i < g->round.freed * FLIES_IN_A_LANTERN; i += stride) {
        khora_vec3 away = khora_vec3_subtract(g->fly_positions[fly], g->fly_positions[i]);
        float square = khora_vec3_dot(away, away) + 0.3f;
        pull = khora_vec3_add_scaled(pull, away, 0.4f * (float)stride / (square * square));
    }
    return khora_vec3_add(pull, khora_vec3_subtract(g->round.velocity, g->fly_velocities[fly]));
}

static khora_result flock(void* state, khora_lane_context* context) {
    game* g = state;
    int stride = (int)roundf(1 / sqrtf(context->level->value));
    float size = 0.045f * sqrtf((float)stride); // Fewer are larger, so that the swarm stays as bright.
    float delta = khora_min((float)context->engine->time->delta, 0.1f);
    for (int i = 0; i < FLIES; i++) {
        bool flying = i < g->round.freed * FLIES_IN_A_LANTERN && i % stride == 0;
        if (flying) {
            g->fly_velocities[i] = khora_vec3_add_scaled(g->fly_velocities[i], pull_on(g, i, stride), delta);
            g->fly_positions[i] = khora_vec3_add_scaled(g->fly_positions[i], g->fly_velocities[i], delta);
            *khora_transform_edit(g->world, g->flies[i]) =
                (khora_transform){g->fly_positions[i], .scale = {size, size, size}};
        }
        if (khora_renderable_get(g->world, g->flies[i])->hidden == flying) {
            khora_renderable_edit(g->world, g->flies[i])->hidden = !flying;
        }
    }
    return KHORA_OK;
}

void release_flies(game* g, khora_vec3 position) {
    for (int i = g->round.freed * FLIES_IN_A_LANTERN; i < (g->round.freed + 1) * FLIES_IN_A_LANTERN; i++) {
        g->fly_positions[i] = position;
        g->fly_velocities[i] = turned(2.4f * (float)i, (khora_vec3){0, (float)(2 + i % 7), (float)(3 + i % 5)});
    }
}

void add_swarm(game* g) {
    khora_object fly = {.renderable = {g->box, g->materials[GLOW], .hidden = true, .casts_no_shadow = true}};
    for (int i = 0; i < FLIES; i++) {
        g->flies[i] = khora_add_object(g->engine, &fly, &g->error);
    }
    // A level's value is its share of the pairs, which tells GORNA how they compare until it has measured them.
    const khora_level levels[] = {{"few", .value = 1 / 25.0f}, {"half", .value = 1 / 4.0f}, {"all", .value = 1}};
    khora_lane lane = {"Flock", .execute = flock, .levels = levels, .level_count = KHORA_COUNT(levels)};
    khora_agent_info info = {"swarm", g, .counters = (const char*[]){"pairs"}, 1, .extract = count_pairs};
    khora_add_stock_agent(khora_engine_runtime(g->engine), &(khora_stock_agent){info, &lane, 1}, &g->error);
}
