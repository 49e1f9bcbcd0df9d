// Game time, fixed steps and pausing.
#include "fixture.h"

#include <math.h>

static const khora_time* time_of(const fixture* test) {
    return khora_runtime_context(test->runtime)->time;
}

static khora_result count_step(void*, khora_engine_context* context) {
    int* steps = context->world;
    assert_int_equal(context->time->step, (*steps)++);
    return KHORA_OK;
}

static void steps_depend_on_time_and_not_on_frames(void** state) {
    fixture* test = *state;
    const double rates[] = {3, 30, 60, 144};
    for (int i = 0; i < KHORA_COUNT(rates); i++) {
        fixture_restart(test, (khora_runtime_desc){.target_fps = rates[i], .fixed_rate = 50});
        test->world = 0;
        fixture_add(
            test, (khora_agent){.info = {.name = "a", .timing.phases = KHORA_PHASE_FIXED_STEP}, .execute = count_step});
        const khora_time* time = time_of(test);
        for (int frame = 0; frame <= 4 * (int)rates[i]; frame++) {
            fixture_frame(test);
            assert_double_equal(((double)test->world + time->interpolation) / 50, time->elapsed, 1e-9);
            assert_true(time->interpolation >= 0 && time->interpolation < 1);
        }
        assert_double_equal(time->elapsed, 4, 1e-3);
        assert_double_equal(time->dropped, 0, 0);
    }
}

static void a_long_stall_drops_time_and_says_so(void** state) {
    fixture* test = *state;
    fixture_restart(test, (khora_runtime_desc){.fixed_rate = 100, .max_steps = 5});
    fixture_frame(test);
    fixture_spend(test, 5000 * MILLISECOND);
    fixture_frame(test);
    const khora_time* time = time_of(test);
    assert_int_equal(time->steps_due, 5);
    assert_true(time->delta < 0.06);
    assert_double_equal(time->delta + time->dropped, time->real_delta, 0.02);
}

static void a_step_dearer_than_its_period_starts_no_spiral(void** state) {
    fixture* test = *state;
    actor physics = {test, "physics", 25 * MILLISECOND, KHORA_OK};
    fixture_add_actor(&physics, (khora_agent_info){.timing.phases = KHORA_PHASE_FIXED_STEP});
    for (int frame = 0; frame < 100; frame++) {
        fixture_frame(test);
        assert_int_in_range(time_of(test)->steps_due, 0, frame < 5 ? 2 : 1);
    }
    assert_true(time_of(test)->dropped > 0.5);
}

static void a_paused_game_advances_only_by_single_steps(void** state) {
    fixture* test = *state;
    actor physics = {test, "physics", 0, KHORA_OK};
    actor render = {test, "render", 0, KHORA_OK};
    fixture_add_actor(&physics, (khora_agent_info){.timing.phases = KHORA_PHASE_FIXED_STEP});
    khora_dependency on_physics = {.agent = "physics"};
    fixture_add_actor(&render, (khora_agent_info){.timing = {.dependencies = &on_physics, .dependency_count = 1}});
    khora_set_paused(test->runtime, true);
    assert_true(khora_is_paused(test->runtime));
    for (int frame = 0; frame < 10; frame++) {
        assert_string_equal(fixture_frame(test), "render");
    }
    assert_true(time_of(test)->real_delta > 0);
    khora_single_step(test->runtime);
    assert_string_equal(fixture_frame(test), "physics render");
    assert_string_equal(fixture_frame(test), "render");
    assert_double_equal(time_of(test)->elapsed, 1.0 / 60, 1e-9);

    khora_set_paused(test->runtime, false);
    assert_string_equal(fixture_frame(test), "physics render");
}

static void the_host_can_set_a_frames_time_exactly(void** state) {
    fixture* test = *state;
    fixture_restart(test, (khora_runtime_desc){.fixed_rate = 100});
    assert_int_equal(khora_set_next_delta(test->runtime, NAN, nullptr), KHORA_ERROR_MISUSE);
    khora_set_next_delta(test->runtime, 2.505, nullptr);
    fixture_frame(test);
    assert_int_equal(time_of(test)->step, 250);
    assert_double_equal(time_of(test)->interpolation, 0.5, 1e-9);
}

int run_time_tests() {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(steps_depend_on_time_and_not_on_frames),
        FIXTURE_TEST(a_long_stall_drops_time_and_says_so),
        FIXTURE_TEST(a_step_dearer_than_its_period_starts_no_spiral),
        FIXTURE_TEST(a_paused_game_advances_only_by_single_steps),
        FIXTURE_TEST(the_host_can_set_a_frames_time_exactly),
    };
    return cmocka_run_group_tests_name("time", tests, nullptr, nullptr);
}
