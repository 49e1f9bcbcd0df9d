// What the pages show of GORNA, and the controls that steer it.
#include "inspector/history.h"
#include "inspector/user.h"

#include <string.h>

// It takes a millisecond for each unit of its level.
static khora_result make_sparks(void* state, khora_lane_context* context) {
    test_user* user = state;
    user->time += (int64_t)(context->level->value * 1e6f);
    return KHORA_OK;
}

static void add_sparks(test_user* user) {
    static const khora_level levels[] = {{"few", .value = 1.25f}, {"plenty", .value = 7.75f}};
    khora_lane lane = {.name = "Glitter", .execute = make_sparks, .levels = levels, .level_count = 2};
    khora_stock_agent agent = {.info = {.name = "sparks", .state = user}, .lanes = &lane, .lane_count = 1};
    assert_int_not_equal(khora_add_stock_agent(user->runtime, &agent, nullptr).generation, 0);
}

static khora_agent_report read_sparks(const test_user* user) {
    khora_agent_report agents[16];
    int count = khora_read_agents(user->runtime, agents, KHORA_COUNT(agents));
    assert_string_equal(agents[count - 1].name, "sparks");
    return agents[count - 1];
}

static void a_click_pins_and_the_stream_tells_of_it(void** state) {
    test_user* user = *state;
    add_sparks(user);
    open_page(user, KHORA_PAGE_AGENTS);
    click(user, "sparks");
    assert_true(shows(user, "Strategies of sparks") && shows(user, "1.25") && !shows(user, "Glitter@plenty"));
    click(user, "plenty");
    assert_string_equal(read_sparks(user).pin, "Glitter@plenty");
    run_frames(user, 4);
    assert_true(shows(user, "Glitter@plenty") && shows(user, "7.75"));

    click(user, "Stream");
    assert_true(place_of(user, "Glitter@few").y <= place_of(user, "pinned").y && shows(user, "Glitter@plenty"));

    click(user, "Agents");
    click(user, "plenty");
    assert_string_equal(read_sparks(user).pin, "");
    click(user, "Glitter");
    assert_string_equal(read_sparks(user).pin, "Glitter");
    click(user, "Controls");
    click(user, "Clear pins");
    assert_string_equal(read_sparks(user).pin, "");
}

static void the_target_is_picked_or_typed(void** state) {
    test_user* user = *state;
    open_page(user, KHORA_PAGE_CONTROLS);
    click(user, "120");
    assert_float_equal(khora_read_gorna(user->runtime).target_ms, 1000.0 / 120, 1e-4);
    const struct {
        const char* typed;
        float ms;
    } cases[] = {{"125", 8}, {"soon", 8}, {"nan", 8}, {"1e300", 0.1f}, {"-5", 1000}};
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        replace_number(user, "fps", cases[i].typed);
        assert_float_equal(khora_read_gorna(user->runtime).target_ms, cases[i].ms, 1e-4);
    }
    click(user, "stable");
    assert_int_equal(khora_gorna_settings(user->runtime).adaptation, KHORA_ADAPT_STABLE);
    click(user, "auto");
    assert_int_equal(khora_gorna_settings(user->runtime).quality, KHORA_QUALITY_AUTO);
}

static void heat_and_a_low_battery_shrink_the_budget(void** state) {
    test_user* user = *state;
    open_page(user, KHORA_PAGE_CONTROLS);
    click(user, "auto");
    const char* const conditions[] = {"Overheating", "Battery at 5%"};
    for (int i = 0; i < KHORA_COUNT(conditions); i++) {
        click(user, conditions[i]);
        run_frames(user, 4);
        khora_gorna_state gorna = khora_read_gorna(user->runtime);
        assert_true(gorna.sensors.throttled == (i == 0) && gorna.sensors.on_battery == (i == 1));
        assert_true(gorna.budget_ms < gorna.period_ms);
        click(user, "Clear pins");
        khora_sensors fed = khora_fed_sensors(user->runtime);
        assert_true(fed.heat == 0 && !fed.throttled && !fed.on_battery && fed.battery_used == 0);
    }
}

static void count_load(void* state, const khora_span* span) {
    *(int*)state += span->kind == KHORA_SPAN_GPU && strcmp(span->name, "added load") == 0;
}

static void added_load_is_real_work(void** state) {
    test_user* user = *state;
    int passes = 0;
    khora_add_tracer(user->runtime, (khora_tracer){count_load, &passes}, nullptr);
    open_page(user, KHORA_PAGE_CONTROLS);

    // A slider spans the target's 50 ms, and its label is more than a twenty-fifth of the way along.
    click(user, "CPU");
    int64_t start = khora_now(nullptr);
    khora_engine_resize(user->engine, 1, 1);
    run_frames(user, 10);
    assert_true(khora_now(nullptr) - start >= 20'000'000);
    khora_engine_resize(user->engine, WINDOW_WIDTH, WINDOW_HEIGHT);
    run_frames(user, 2);

    assert_int_equal(passes, 0);
    click(user, "GPU");
    for (int frame = 0; frame < 1000 && passes == 0; frame++) {
        run_frames(user, 1);
    }
    assert_true(passes > 0);
    click(user, "Clear pins");
    run_frames(user, 4);
    passes = 0;
    run_frames(user, 4);
    assert_int_equal(passes, 0);
    khora_remove_tracer(user->runtime, (khora_tracer){count_load, &passes});
}

static void physics_debug_follows_the_game(void** state) {
    test_user* user = *state;
    khora_physics* physics = khora_engine_physics(user->engine);
    open_page(user, KHORA_PAGE_CONTROLS);
    click(user, "Colliders");
    assert_true(khora_physics_is_shown(physics));
    khora_show_physics(physics, false);
    click(user, "Colliders");
    assert_true(khora_physics_is_shown(physics));
    click(user, "Colliders");
    assert_false(khora_physics_is_shown(physics));
}

static void a_step_is_one_fixed_step(void** state) {
    test_user* user = *state;
    const khora_time* time = khora_engine_time(user->engine);
    open_page(user, KHORA_PAGE_STREAM);
    click(user, "Pause");
    uint64_t paused_at = time->step;
    click(user, "Step");
    click(user, "Step");
    run_frames(user, 2);
    assert_int_equal(time->step, paused_at + 2);
    click(user, "Resume");
    run_frames(user, 2);
    assert_true(time->step >= paused_at + 2 + 6);
}

static void waves_and_memory_are_shown(void** state) {
    test_user* user = *state;
    add_sparks(user);
    open_page(user, KHORA_PAGE_THREADS);
    run_frames(user, 6);
    assert_true(shows(user, "T0") && shows(user, "Wave") && shows(user, "sparks"));
    for (int i = 0; i < 4321; i++) {
        KHORA_ENTITY(user->world, khora_transform_value(nullptr));
    }
    click(user, "Memory");
    assert_true(shows(user, "Entities 4321") && shows(user, "Resident"));
}

static void a_frame_longer_than_the_chart_fills_it(void**) {
    frame_history history = {};
    khora_observer observer = khora_history_observer(&history);
    khora_record record = {.type = KHORA_RECORD_FRAME, .as.frame = {.ms = 12000, .target_ms = 50}};
    observer.receive(observer.state, &record);
    record.as.frame = (khora_frame_record){.t = 12, .ms = 5, .target_ms = 50};
    observer.receive(observer.state, &record);
    for (int age = 0; age < SAMPLE_COUNT; age++) {
        assert_float_equal(khora_history_sample(&history, age)->ms, age == 0 ? 5 : 12000, 0);
    }
}

static void a_short_stream_leaves_the_picture_below_it_to_the_game(void** state) {
    test_user* user = *state;
    khora_engine_resize(user->engine, 1100, 520);
    open_page(user, KHORA_PAGE_AGENTS);
    assert_true(point_at(user, place_of(user, "GORNA stream")));
    assert_false(point_at(user, (khora_vec2){100, 480}));
    add_sparks(user);
    for (int i = 0; i < 8; i++) {
        khora_pin(user->runtime, "sparks", i % 2 == 0 ? "Glitter@plenty" : "Glitter@few", nullptr);
        run_frames(user, 1);
    }
    assert_true(point_at(user, (khora_vec2){100, 480}));
}

int run_controls_tests() {
    const struct CMUnitTest tests[] = {
        USER_TEST(a_click_pins_and_the_stream_tells_of_it),
        USER_TEST(the_target_is_picked_or_typed),
        USER_TEST(heat_and_a_low_battery_shrink_the_budget),
        USER_TEST(added_load_is_real_work),
        USER_TEST(physics_debug_follows_the_game),
        USER_TEST(a_step_is_one_fixed_step),
        USER_TEST(waves_and_memory_are_shown),
        cmocka_unit_test(a_frame_longer_than_the_chart_fills_it),
        USER_TEST(a_short_stream_leaves_the_picture_below_it_to_the_game),
    };
    return cmocka_run_group_tests_name("controls", tests, nullptr, nullptr);
}
