// The stock agent: selection, fallback, back-off and overlays.
#include "fixture.h"

#include <string.h>

static khora_result act(void* state, khora_lane_context*) {
    return actor_act(state);
}

static khora_result do_nothing(void*, khora_lane_context*) {
    return KHORA_OK;
}

static khora_agent_id add_stock(fixture* test, const khora_lane* lanes, int count) {
    khora_stock_agent agent = {.info.name = "stock", .lanes = lanes, .lane_count = count};
    return khora_add_stock_agent(test->runtime, &agent, &test->error);
}

static khora_result spend_level(void* state, khora_lane_context* context) {
    fixture_note(state, context->level->name);
    fixture_spend(state, (int64_t)(context->level->value * context->counters[0]) * MILLISECOND);
    return KHORA_OK;
}

static void it_settles_on_the_best_level_that_fits(void** state) {
    fixture* test = *state;
    const khora_level levels[] = {{.value = 1}, {.value = 4}, {.value = 12}, {.value = 30}};
    khora_lane lane = {.name = "Work", .execute = spend_level, .levels = levels, .level_count = 4};
    khora_stock_agent agent = {.info = {.name = "stock",
                                        .state = test,
                                        .state_type = "fixture",
                                        .counters = (const char*[]){"load"},
                                        .counter_count = 1},
                               .lanes = &lane,
                               .lane_count = 1};
    khora_agent_id id = khora_add_stock_agent(test->runtime, &agent, nullptr);
    assert_ptr_equal(KHORA_AGENT_STATE(test->runtime, id, fixture), test);
    assert_int_equal(khora_set_counter(test->runtime, id, 1, 1, nullptr), KHORA_ERROR_MISUSE);
    khora_set_counter(test->runtime, id, 0, 1, nullptr);
    for (int frame = 0; frame < 600; frame++) {
        fixture_frame(test);
    }
    assert_string_equal(fixture_frame(test), "12");
    khora_set_counter(test->runtime, id, 0, 3, nullptr);
    assert_string_equal(fixture_frame(test), "4");
    khora_pin(test->runtime, "stock", "Work@30", nullptr);
    assert_string_equal(fixture_frame(test), "30");
}

static void a_failed_lane_is_replaced_at_once_where_that_is_safe(void** state) {
    fixture* test = *state;
    actor fine = {test, "fine", 0, KHORA_ERROR_DEVICE};
    actor fair = {test, "fair", 0, KHORA_OK};
    actor poor = {test, "poor", 0, KHORA_OK};
    const khora_lane broken[] = {
        {.name = "Fine", .state = &fine, .prepare = act, .execute = do_nothing},
        {.name = "Fine", .state = &fine, .execute = act, .fails_cleanly = true},
        {.name = "Fine", .state = &fine, .execute = act},
        {.name = "Fine", .state = &fine, .execute = do_nothing, .cleanup = act, .fails_cleanly = true}};
    for (int i = 0; i < KHORA_COUNT(broken); i++) {
        bool is_safe = i < 2;
        fixture_restart(test, (khora_runtime_desc){.gorna.quality = KHORA_QUALITY_MAX});
        test->log.count = 0;
        const khora_lane lanes[] = {{.name = "Poor", .state = &poor, .execute = act, .quality = 0.2f},
                                    broken[i],
                                    {.name = "Fair", .state = &fair, .execute = act, .quality = 0.6f}};
        khora_agent_id id = add_stock(test, lanes, 3);
        assert_string_equal(fixture_frame(test), is_safe ? "fine fair" : "fine");
        assert_int_equal(khora_agent_outcome(test->runtime, id),
                         is_safe ? KHORA_OUTCOME_COMPLETED : KHORA_OUTCOME_FAILED);
        assert_int_equal(test_log_count(&test->log, "lane Fine failed in"), 1);
        assert_string_equal(fixture_frame(test), "fair");
    }
}

static void a_failed_lane_is_retried_ever_more_rarely_until_it_works(void** state) {
    fixture* test = *state;
    fixture_restart(test, (khora_runtime_desc){.gorna.quality = KHORA_QUALITY_MAX});
    actor fine = {test, "fine", 0, KHORA_ERROR_DEVICE};
    actor poor = {test, "poor", 0, KHORA_OK};
    const khora_lane lanes[] = {{.name = "Fine", .state = &fine, .execute = act, .fails_cleanly = true},
                                {.name = "Poor", .state = &poor, .execute = act, .quality = 0.2f}};
    add_stock(test, lanes, 2);
    int tries = 0;
    for (int frame = 0; frame < 1100; frame++) {
        tries += strstr(fixture_frame(test), "fine") != nullptr;
        assert_contains(test->trace, "poor");
    }
    assert_int_in_range(tries, 7, 8); // After 8, 16, 32 ... 512 frames.
    fine.result = KHORA_OK;
    for (int frame = 0; frame < 1100; frame++) {
        fixture_frame(test);
    }
    assert_string_equal(fixture_frame(test), "fine");
}

static void a_lane_that_cannot_start_is_left_out_unless_it_is_the_last(void** state) {
    fixture* test = *state;
    fixture_restart(test, (khora_runtime_desc){.gorna.quality = KHORA_QUALITY_MAX});
    actor fine = {test, "fine", 0, KHORA_ERROR_UNSUPPORTED};
    actor poor = {test, "poor", 0, KHORA_OK};
    const khora_lane lanes[] = {{.name = "Fine", .state = &fine, .on_initialize = act, .execute = act},
                                {.name = "Poor", .state = &poor, .execute = act, .quality = 0.2f}};
    assert_int_equal(add_stock(test, lanes, 1).generation, 0);
    assert_string_equal(test->error.message,
                        "cannot add agent stock: lane Fine failed in on_initialize: not supported");
    add_stock(test, lanes, 2);
    assert_string_equal(fixture_frame(test), "poor");
    assert_int_equal(test_log_count(&test->log, "agent stock leaves a lane out: lane Fine"), 1);
}

static void mistakes_in_lanes_are_refused(void** state) {
    fixture* test = *state;
    const khora_level twins[] = {{.value = 1}, {.value = 1}};
    const khora_lane good = {.name = "Good", .execute = do_nothing};
    const struct {
        khora_lane lane;
        const char* message;
    } cases[] = {
        {{.execute = do_nothing}, "a lane needs a name"},
        {{.name = "A"}, "it has no `execute`"},
        {{.name = "A@1", .execute = do_nothing}, "'@' separates"},
        {{.name = "A", .execute = do_nothing, .quality = 2}, "a `quality` is from 0 to 1"},
        {{.name = "A", .execute = do_nothing, .levels = twins}, "`levels` needs a `level_count`"},
        {{.name = "A", .execute = do_nothing, .levels = twins, .level_count = 2}, "two levels named 1"},
        {{.name = "A", .execute = do_nothing, .levels = twins, .level_count = 64}, "1 to 64 strategies"},
        {good, "two lanes named Good"},
    };
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        assert_int_equal(add_stock(test, (khora_lane[]){good, cases[i].lane}, 2).generation, 0);
        assert_contains(test->error.message, cases[i].message);
    }
}

static void an_overlay_runs_after_the_lane_while_it_is_on(void** state) {
    fixture* test = *state;
    actor step = {test, "step", 0, KHORA_OK};
    actor debug = {test, "debug", 0, KHORA_OK};
    khora_stock_agent agent = {.info = {.name = "stock", .state = &step},
                               .lanes = &(khora_lane){.name = "Step", .execute = act},
                               .lane_count = 1,
                               .overlays = &(khora_lane){.name = "Debug", .state = &debug, .execute = act},
                               .overlay_count = 1};
    khora_agent_id id = khora_add_stock_agent(test->runtime, &agent, nullptr);
    assert_string_equal(fixture_frame(test), "step");
    assert_int_equal(khora_enable_overlay(test->runtime, id, "Other", true, nullptr), KHORA_ERROR_MISUSE);
    khora_enable_overlay(test->runtime, id, "Debug", true, nullptr);
    assert_string_equal(fixture_frame(test), "step debug");

    debug.result = KHORA_ERROR_FAILED;
    fixture_frame(test);
    assert_int_equal(khora_agent_outcome(test->runtime, id), KHORA_OUTCOME_COMPLETED);
    assert_string_equal(fixture_frame(test), "step");
}

int run_stock_agent_tests() {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(it_settles_on_the_best_level_that_fits),
        FIXTURE_TEST(a_failed_lane_is_replaced_at_once_where_that_is_safe),
        FIXTURE_TEST(a_failed_lane_is_retried_ever_more_rarely_until_it_works),
        FIXTURE_TEST(a_lane_that_cannot_start_is_left_out_unless_it_is_the_last),
        FIXTURE_TEST(mistakes_in_lanes_are_refused),
        FIXTURE_TEST(an_overlay_runs_after_the_lane_while_it_is_on),
    };
    return cmocka_run_group_tests_name("stock agent", tests, nullptr, nullptr);
}
