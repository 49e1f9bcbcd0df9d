// Adaptation never changes the game.
#include "scene.h"

#include <string.h>

enum { SCRIPT_STEPS = 100, CRATES = 64 };

static const char* const strategies[] = {"StandardPhysics@full", "StandardPhysics@high", "StandardPhysics@medium",
                                         "StandardPhysics@low", "StandardPhysics@least"};

typedef struct game {
    scene scene;
    khora_entity crates[CRATES];
    khora_entity paddle;
    khora_entity walker;
    khora_entity spark;
    khora_random random;
    uint64_t hash; // Of every step's state, events and casts.
    int events;
    int frames;
} game;

static khora_vec3 in_stack(int i, int side, float spacing) {
    int row = i / side % side;
    int layer = i / (side * side);
    return khora_vec3_scale((khora_vec3){(float)(i % side), 0.5f + (float)layer, (float)row}, spacing);
}

static void act(game* g, int step) {
    scene* s = &g->scene;
    khora_transform_edit(s->world, g->paddle)->position.x = -2 + 0.04f * (float)step;
    khora_character_walk(s->physics, g->walker, (khora_vec3){-3, 0, step < 50 ? 0.5f : -1}, nullptr);
    for (int i = 0; i < 3 && step % 7 == 0; i++) {
        khora_entity* crate = &g->crates[khora_random_below(&g->random, CRATES)];
        khora_entity_destroy(s->world, *crate);
        khora_vec3 above = {khora_random_between(&g->random, 0, 3), 5, (float)i};
        *crate = add(s, above, ball(0.4f), (khora_body){.velocity.y = -20, .reports_contacts = true});
        khora_joint_set(s->world, *crate,
                        &(khora_joint){KHORA_JOINT_DISTANCE, .other = g->paddle, .range = {true, 0, 6, 0, 0}});
    }
    if (step == 30) {
        khora_explode(s->physics, (khora_vec3){1.5f, 0, 1.5f}, 4, 5, nullptr);
    }
}

static khora_result play_step(void* state, khora_engine_context* context) {
    game* g = state;
    const khora_physics* physics = g->scene.physics;
    if (context->time->step > SCRIPT_STEPS) {
        return KHORA_OK;
    }
    khora_contacts contacts = khora_step_contacts(physics);
    for (int i = 0; i < contacts.count; i++) {
        g->hash = khora_hash(g->hash + contacts.items[i].kind, &contacts.items[i].point, sizeof(khora_vec3));
    }
    g->events += contacts.count;
    khora_hit hit = khora_cast_ray(physics, (khora_vec3){1.2f, 9, 1.2f}, (khora_vec3){1.2f, -9, 1.2f}, nullptr);
    g->hash = khora_hash(g->hash ^ khora_physics_hash(physics), &hit.distance, sizeof hit.distance);
    for (int i = 0; i < CRATES; i++) {
        g->hash = khora_hash(g->hash, khora_transform_get(g->scene.world, g->crates[i]), sizeof(khora_transform));
    }
    act(g, (int)context->time->step);
    return KHORA_OK;
}

static void start_game(game* g, int threads, int debris) {
    *g = (game){};
    scene* s = &g->scene;
    open_scene(s, threads, nullptr);
    add_floor(s);
    for (int i = 0; i < debris; i++) {
        khora_vec3 above = khora_vec3_add(in_stack(i, 10, 0.35f), (khora_vec3){0, 4.2f, 0});
        add(s, above, box(0.3f, 0.3f, 0.3f), (khora_body){KHORA_BODY_COSMETIC, .mass = 100});
    }
    for (int i = 0; i < CRATES; i++) {
        g->crates[i] = add(s, in_stack(i, 4, 1), box(0.99f, 1, 0.99f), (khora_body){.reports_contacts = i % 3 == 0});
    }
    add(s, (khora_vec3){1, 4, 1}, ball(1), (khora_body){.kind = KHORA_BODY_TRIGGER});
    g->paddle = add(s, (khora_vec3){-2, 0.6f, 1}, box(1, 1, 2), (khora_body){.kind = KHORA_BODY_KINEMATIC});
    g->walker = KHORA_ENTITY(s->world, khora_transform_value(&(khora_transform){.position = {6, 0, 1}}),
                             khora_character_value(nullptr));
    khora_hook hook = {KHORA_HOOK_BEFORE_PHASE, KHORA_PHASE_FIXED_STEP, .run = play_step, .state = g};
    khora_add_hook(s->runtime, &hook, nullptr);
}

// Effects come and go with the frames, so gameplay entities get other indices at every frame rate.
static bool play_frame(game* g, int fps, bool has_effects) {
    scene* s = &g->scene;
    if (has_effects) {
        khora_entity_destroy(s->world, g->frames++ % 2 == 0 ? g->spark : (khora_entity){});
        g->spark =
            add(s, (khora_vec3){9, 1, 0.3f * (float)g->frames}, ball(0.1f), (khora_body){.kind = KHORA_BODY_COSMETIC});
        khora_apply_impulse(s->physics, g->spark, (khora_vec3){-5, 0, 0}, nullptr);
    }
    advance(s, 1.0 / fps);
    return khora_runtime_context(s->runtime)->time->step <= SCRIPT_STEPS;
}

// Every two of frame rate, thread count and strategy meet in some run. The reference has no debris at all.
static void the_game_is_the_same_at_any_rate_threads_and_strategy(void**) {
    const int rates[] = {30, 60, 144};
    const int threads[] = {1, 2, 8};
    game g;
    start_game(&g, 1, 0);
    while (play_frame(&g, 60, false)) {
    }
    uint64_t expected = g.hash;
    assert_true(g.events > 50);
    close_scene(&g.scene);
    for (int i = 0; i < 3 * KHORA_COUNT(strategies); i++) {
        start_game(&g, threads[(i + i / 3) % 3], 150);
        assert_int_equal(khora_pin(g.scene.runtime, "physics", strategies[i / 3], nullptr), KHORA_OK);
        khora_show_physics(g.scene.physics, i % 7 == 3);
        while (play_frame(&g, rates[i % 3], true)) {
        }
        assert_int_equal(g.hash, expected);
        close_scene(&g.scene);
    }
}

static void two_engines_share_nothing_while_strategies_switch(void**) {
    game games[2];
    start_game(&games[0], 2, 150);
    start_game(&games[1], 1, 0);
    for (int frame = 0; play_frame(&games[1], 60, false); frame++) {
        khora_pin(games[0].scene.runtime, "physics", strategies[frame / 3 % KHORA_COUNT(strategies)], nullptr);
        play_frame(&games[0], 60, true);
        assert_int_equal(games[0].hash, games[1].hash);
    }
    close_scene(&games[0].scene);
    close_scene(&games[1].scene);
}

static void debris_is_pushed_and_never_falls_through(void**) {
    for (int i = 0; i < KHORA_COUNT(strategies); i++) {
        scene s;
        open_scene(&s, 1, nullptr);
        khora_pin(s.runtime, "physics", strategies[i], nullptr);
        add(&s, (khora_vec3){}, box(40, 0.02f, 40), (khora_body){.kind = KHORA_BODY_STATIC});
        khora_entity shard =
            add(&s, (khora_vec3){9, 30, 9}, box(0.1f, 0.1f, 0.1f), (khora_body){.kind = KHORA_BODY_COSMETIC});
        khora_entity brick = add(&s, (khora_vec3){2, 0.26f, 0}, box(0.5f, 0.5f, 0.5f),
                                 (khora_body){KHORA_BODY_COSMETIC, .starts_asleep = true});
        run(&s, 4);
        add(&s, (khora_vec3){0, 0.6f, 0}, box(1, 1, 3), (khora_body){KHORA_BODY_KINEMATIC, .velocity.x = 1});
        for (int frame = 0; frame < 60; frame++) {
            advance(&s, 4.0 / 60);
        }
        assert_near(position_of(&s, shard).y, 0.06f, 0.03);
        assert_true(position_of(&s, brick).x > 4.5f);
        close_scene(&s);
    }
}

static void the_cheapest_level_keeps_few_awake_and_still_settles(void** state) {
    scene* s = *state;
    khora_pin(s->runtime, "physics", "StandardPhysics@least", nullptr);
    add_floor(s);
    khora_entity pieces[400];
    for (int i = 0; i < KHORA_COUNT(pieces); i++) {
        pieces[i] = add(s, in_stack(i, 20, 0.6f), box(0.5f, 0.5f, 0.5f), (khora_body){.kind = KHORA_BODY_COSMETIC});
    }
    run(s, 20);
    khora_physics_counts counts = khora_count_physics(s->physics);
    assert_int_equal(counts.awake_debris, 128);
    assert_int_equal(counts.held_debris, 400 - 128);
    run(s, 400);
    counts = khora_count_physics(s->physics);
    assert_int_equal(counts.awake_debris + counts.held_debris, 0);
    for (int i = 0; i < KHORA_COUNT(pieces); i++) {
        assert_near(position_of(s, pieces[i]).y, 0.25f, 0.02);
    }
}

static void raise_tower(scene* s, int courses) {
    enum { AROUND = 20 };
    add_floor(s);
    for (int i = 0; i < AROUND * courses; i++) {
        int course = i / AROUND;
        float angle = ((float)(i % AROUND) + 0.5f * (float)(course % 2)) * 2 * KHORA_PI / (float)AROUND;
        khora_vec3 place = {1.5f * sinf(angle), 0.17f * ((float)course + 0.5f), 1.5f * cosf(angle)};
        khora_entity brick =
            add(s, place, box(0.42f, 0.17f, 0.3f), (khora_body){KHORA_BODY_COSMETIC, .starts_asleep = true});
        khora_transform_edit(s->world, brick)->rotation = khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, angle);
    }
    run(s, 1);
}

static void rubble_falls_asleep_but_what_floats_goes_on(void** state) {
    scene* s = *state;
    khora_pin(s->runtime, "physics", "StandardPhysics@low", nullptr);
    raise_tower(s, 45);
    khora_explode(s->physics, (khora_vec3){0, 1, 0}, 3, 6, nullptr);
    khora_entity bubble = add(s, (khora_vec3){30, 5, 0}, ball(0.1f),
                              (khora_body){KHORA_BODY_COSMETIC, .velocity.y = 0.2f, .weightless = true});
    for (int frame = 0; frame < 10 * 20; frame++) {
        advance(s, 3.0 / 60);
    }
    khora_physics_counts counts = khora_count_physics(s->physics);
    assert_int_equal(counts.awake_debris + counts.held_debris, 1);
    assert_near(position_of(s, bubble).y, 5 + 10 * 0.2f, 0.05);
}

static void note_strategy(void* state, const khora_record* record) {
    if (record->type == KHORA_RECORD_FRAME) {
        memcpy(state, record->as.frame.agents[0].strategy, KHORA_NAME_SIZE);
    }
}

static void a_sudden_collapse_starts_at_the_cheapest_level(void** state) {
    scene* s = *state;
    khora_gorna_desc settings = khora_gorna_settings(s->runtime);
    settings.quality = KHORA_QUALITY_AUTO;
    assert_int_equal(khora_configure_gorna(s->runtime, &settings, nullptr), KHORA_OK);
    char ran[KHORA_NAME_SIZE] = "";
    khora_observer observer = {note_strategy, ran};
    assert_int_equal(khora_add_observer(s->runtime, observer, nullptr), KHORA_OK);
    raise_tower(s, 15);
    assert_string_equal(ran, "StandardPhysics@full");
    khora_explode(s->physics, (khora_vec3){0, 1, 0}, 30, 1, nullptr);
    run(s, 1);
    assert_string_equal(ran, "StandardPhysics@least");
    khora_remove_observer(s->runtime, observer);
}

// Free fall shows how much time the debris has been given.
static void debris_keeps_pace_with_frames_of_any_length(void** state) {
    scene* s = *state;
    khora_pin(s->runtime, "physics", "StandardPhysics@medium", nullptr);
    khora_entity piece = add(s, (khora_vec3){}, ball(0.1f), (khora_body){.kind = KHORA_BODY_COSMETIC});
    khora_random random = {5};
    for (int frame = 0; frame < 30; frame++) {
        advance(s, (1 + khora_random_below(&random, 7)) / 60.0);
        float seconds = (float)khora_runtime_context(s->runtime)->time->step * STEP;
        assert_near(velocity_of(s, piece).y, -GRAVITY * seconds, 0.01);
    }
}

int run_adaptation_tests() {
    const struct CMUnitTest adaptation[] = {
        cmocka_unit_test(the_game_is_the_same_at_any_rate_threads_and_strategy),
        cmocka_unit_test(two_engines_share_nothing_while_strategies_switch),
        cmocka_unit_test(debris_is_pushed_and_never_falls_through),
        SCENE_TEST(the_cheapest_level_keeps_few_awake_and_still_settles),
        SCENE_TEST(rubble_falls_asleep_but_what_floats_goes_on),
        SCENE_TEST(a_sudden_collapse_starts_at_the_cheapest_level),
        SCENE_TEST(debris_keeps_pace_with_frames_of_any_length),
    };
    return cmocka_run_group_tests(adaptation, nullptr, nullptr);
}
