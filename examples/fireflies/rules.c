// The rules. They run in fixed steps and read only that step's input, so a recording always plays out the same.
#include "game.h"

khora_vec3 position_of(const game* g, khora_entity entity) {
    return khora_transform_get(g->world, entity)->position;
}

khora_vec3 above(khora_vec3 point, float height) {
    return (khora_vec3){point.x, point.y + height, point.z};
}

khora_vec3 turned(float heading, khora_vec3 direction) {
    return khora_quat_rotate(khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, heading), direction);
}

static bool pressed(const khora_input* input, khora_button key, khora_button mouse, khora_button gamepad) {
    return khora_was_pressed(input, key) || khora_was_pressed(input, mouse) || khora_was_pressed(input, gamepad);
}

static void run(game* g, game_round* round, const khora_input* input, float delta) {
    khora_vec2 move = khora_movement(input);
    round->heading -= (1.6f * move.x + 3 * input->gamepads[0].right_stick.x) * delta;
    if (khora_is_down(input, KHORA_MOUSE_LEFT)) {
        round->heading -= 0.004f * input->pointer_motion.x;
        move = (khora_vec2){0, 1};
    }
    khora_vec3 wanted = turned(round->heading, (khora_vec3){8 * move.x, 0, -8 * move.y});
    round->velocity = khora_vec3_lerp(round->velocity, wanted, 10 * delta);
    khora_character_walk(g->physics, round->player, round->velocity, &g->error);
    if (round->freed < LANTERNS && (round->seconds > 0 || move.x != 0 || move.y != 0)) {
        round->seconds += delta; // The clock starts at the first move.
    }
}

// One button jumps. In the air it dives, and the landing throws everything near.
static void jump(game* g, game_round* round, const khora_input* input) {
    bool grounded = khora_character_ground(g->physics, round->player).found;
    if (grounded && round->diving) {
        khora_explode(g->physics, above(position_of(g, round->player), -2.5f), 8, 22, &g->error);
        play(g, g->knock, position_of(g, round->player), 0.35f, 4);
        round->diving = false;
        g->shake = 1;
    }
    if (pressed(input, KHORA_KEY_SPACE, KHORA_MOUSE_RIGHT, KHORA_GAMEPAD_SOUTH)) {
        khora_character_jump(g->physics, round->player, grounded ? 8.5f : -22, &g->error);
        round->diving = !grounded;
    }
}

// A player or a lantern that falls off the island comes back from above.
static void rescue(game* g, khora_entity entity, khora_vec3 home) {
    if (position_of(g, entity).y < -12) {
        khora_transform_edit(g->world, entity)->position = above(home, 5);
        khora_set_velocity(g->physics, entity, (khora_vec3){}, (khora_vec3){}, nullptr);
    }
}

// A crate that has fallen off is gone.
static void sweep(game* g) {
    for (khora_entity next = khora_first_child(g->world, g->round.root); next.generation != 0;) {
        khora_entity part = next;
        next = khora_next_sibling(g->world, part);
        if (position_of(g, part).y < -40) {
            khora_entity_destroy(g->world, part);
        }
    }
}

static void collect(game* g, game_round* round, khora_entity lantern) {
    khora_vec3 position = position_of(g, lantern);
    if (khora_vec3_distance(position, above(position_of(g, round->player), 0.6f)) < 1.7f) {
        khora_entity_destroy(g->world, lantern);
        release_flies(g, position);
        play(g, g->chime, position, (float)(4 + round->freed) / 6, -4);
        if (++round->freed == LANTERNS && (g->best_seconds == 0 || round->seconds < g->best_seconds)) {
            g->best_seconds = round->seconds;
        }
    }
}

static khora_result step(void* state, khora_engine_context* context) {
    game* g = state;
    const khora_input* input = khora_engine_input(g->engine);
    if (pressed(input, KHORA_KEY_R, KHORA_MOUSE_MIDDLE, KHORA_GAMEPAD_START)) {
        start_round(g);
    }
    if (g->error.code != KHORA_OK) {
        return khora_fail(context->error, g->error.code, "%s", g->error.message);
    }
    run(g, &g->round, input, (float)context->time->fixed_delta);
    jump(g, &g->round, input);
    rescue(g, g->round.player, g->spots[LANTERNS]);
    for (int i = 0; i < LANTERNS; i++) {
        if (khora_entity_is_alive(g->world, g->round.lanterns[i])) {
            rescue(g, g->round.lanterns[i], g->spots[i]);
            collect(g, &g->round, g->round.lanterns[i]);
        }
    }
    sweep(g);
    return KHORA_OK;
}

bool start_game(game* g, khora_engine* engine, const char* model_path) {
    *g = (game){engine, khora_engine_world(engine), khora_engine_physics(engine)};
    khora_set_gravity(g->physics, (khora_vec3){0, -20, 0}, &g->error);
    build_level(g, model_path);
    prepare_show(g);
    add_swarm(g);
    start_round(g);
    khora_hook rules = {KHORA_HOOK_BEFORE_PHASE, KHORA_PHASE_FIXED_STEP, step, g};
    khora_add_hook(khora_engine_runtime(engine), &rules, &g->error);
    return g->error.code == KHORA_OK;
}
