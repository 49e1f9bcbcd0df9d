#include "stage.h"

typedef struct jittery_clock {
    int64_t time;
    khora_random random;
} jittery_clock;

static int64_t read_clock(void* context) {
    return ((const jittery_clock*)context)->time;
}

static void oversleep(void* context, int64_t time) {
    jittery_clock* clock = context;
    clock->time = time + khora_random_below(&clock->random, 2000000);
}

static void jitter_gives_even_motion_and_no_drift(void**) {
    static const double rates[] = {30, 60, 144};
    for (int i = 0; i < KHORA_COUNT(rates); i++) {
        jittery_clock clock = {};
        khora_runtime_desc desc = {
            .target_fps = rates[i], .no_threads = true, .clock = {read_clock, oversleep, &clock}};
        khora_runtime* runtime = khora_runtime_create(&desc, nullptr);
        const khora_time* time = khora_runtime_context(runtime)->time;
        khora_runtime_frame(runtime, nullptr);
        for (int frame = 1; frame <= 6000; frame++) {
            khora_runtime_frame(runtime, nullptr);
            assert_between(time->delta * rates[i], 0.98, 1.02);
        }
        assert_between(time->elapsed - 6000 / rates[i], -0.003, 0.003);
        assert_between((double)clock.time / 1e9 - 6001 / rates[i], -0.003, 0.003);
        khora_runtime_destroy(runtime);
    }
}

static void settles_on_a_lower_rate(float vsync_hz, float expected_ms) {
    stage set = {.machine.refresh_ms = vsync_hz > 0 ? PERIOD_MS : 0};
    stage_add(&set, "crowd", 13, 0);
    stage_start(&set, (khora_runtime_desc){.gorna.vsync_hz = vsync_hz});
    stage_run(&set, 120);
    set.load[0][CPU] = 7;
    stage_run(&set, 200);
    assert_contains(set.notices, "settling on");
    for (int frame = 0; frame < 200; frame++) {
        stage_run(&set, 1);
        assert_between(set.machine.interval_ms, expected_ms - 0.01, expected_ms + 0.01);
    }
    set.load[0][CPU] = 1;
    stage_run(&set, 300);
    assert_contains(set.notices, "climbing back to 60 frames a second");
    assert_between(set.machine.interval_ms, PERIOD_MS - 0.01, PERIOD_MS + 0.01);
    assert_int_equal(set.agents[0].ran, 5);
    stage_end(&set);
}

static void floors_that_do_not_fit_lower_the_rate(void**) {
    settles_on_a_lower_rate(0, 1.5f * PERIOD_MS);
    settles_on_a_lower_rate(60, 2 * PERIOD_MS);
}

static void fixed_steps_are_priced_for_a_whole_frame(void**) {
    stage set = {};
    stage_add(&set, "physics", 12, 0)->info.timing.phases = KHORA_PHASE_FIXED_STEP;
    stage_start(&set, (khora_runtime_desc){.fixed_rate = 120});
    stage_run(&set, 300);
    assert_int_equal(set.agents[0].ran, 3);
    assert_int_equal(stage_run(&set, 300).missed, 0);
    stage_end(&set);
}

static void a_dear_step_starts_no_spiral(void**) {
    stage set = {};
    rig_agent* physics = stage_add_empty(&set, "physics");
    physics->info.timing.phases = KHORA_PHASE_FIXED_STEP;
    rig_offer(physics, "Step", 1, 2, 0);
    stage_add(&set, "render", 8, 0);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 120);
    set.load[0][CPU] = 10;
    stage_run(&set, 60);
    assert_between(stage_run(&set, 200).longest_ms, 20, 70);
    assert_true(khora_runtime_context(set.machine.runtime)->time->dropped > 0);
    set.load[0][CPU] = 1;
    stage_run(&set, 400);
    assert_int_equal(stage_run(&set, 100).missed, 0);
    assert_int_equal(set.agents[1].ran, 5);
    assert_between(set.machine.interval_ms, 0, PERIOD_MS + 0.01);
    stage_end(&set);
}

// Each frame takes longer than the one before, so no forecast catches up with it.
static void a_runaway_forces_the_floors_until_it_ends(void**) {
    stage set = {};
    rig_agent* render = stage_add(&set, "render", 8, 0);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 120);
    set.machine.host_ms = 30;
    for (int frame = 0; frame < 14; frame++) {
        stage_run(&set, 1);
        set.machine.host_ms *= 1.5f;
    }
    assert_contains(set.notices, "holding the lowest strategies");
    set.machine.host_ms = 0;
    stage_run(&set, 20);
    assert_int_equal(render->ran, 0);
    stage_run(&set, 600);
    assert_contains(set.notices, "recovered");
    assert_int_equal(render->ran, 5);
    stage_end(&set);
}

static void a_long_pause_starts_no_spiral(void**) {
    stage set = {};
    stage_add(&set, "physics", 4, 0)->info.timing.phases = KHORA_PHASE_FIXED_STEP;
    stage_add(&set, "render", 8, 0);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 300);
    set.machine.time += 5000000000;
    outcome after = stage_run(&set, 300);
    assert_between(after.missed, 0, 3);
    assert_int_equal(after.switches, 0);
    assert_between(khora_runtime_context(set.machine.runtime)->time->dropped, 4.8, 5);
    stage_end(&set);
}

// 2 + 10 ms fit, and so do 8 + 5.6 at two levels lower.
static void dear_steps_are_made_up_for_in_their_own_frame(void**) {
    stage set = {};
    rig_agent* physics = stage_add_empty(&set, "physics");
    rig_offer(physics, "Step", 1, 2, 0);
    physics->has_counter = true;
    physics->info.timing.phases = KHORA_PHASE_FIXED_STEP;
    stage_add(&set, "render", 10, 0);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 300);
    assert_int_equal(set.agents[1].ran, 5);
    set.load[0][CPU] = 4;
    assert_int_equal(stage_run(&set, 1).missed, 0);
    assert_contains(set.decision.reason, "the fixed steps took");
    set.load[0][CPU] = 1;
    assert_int_equal(stage_run(&set, 30).missed, 0);
    assert_int_equal(set.agents[1].ran, 5);
    stage_end(&set);
}

static void a_wild_price_does_not_lower_the_rate(void**) {
    stage set = {};
    stage_add(&set, "render", 10, 0);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 120);
    for (int frame = 0; frame < 300; frame++) {
        khora_announce_spawn(set.machine.runtime, "render", 1000, nullptr);
        stage_run(&set, 1);
        assert_between(set.machine.interval_ms, 0, 17);
    }
    stage_end(&set);
}

int run_pacing_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jitter_gives_even_motion_and_no_drift),
        cmocka_unit_test(floors_that_do_not_fit_lower_the_rate),
        cmocka_unit_test(fixed_steps_are_priced_for_a_whole_frame),
        cmocka_unit_test(a_dear_step_starts_no_spiral),
        cmocka_unit_test(a_runaway_forces_the_floors_until_it_ends),
        cmocka_unit_test(dear_steps_are_made_up_for_in_their_own_frame),
        cmocka_unit_test(a_wild_price_does_not_lower_the_rate),
        cmocka_unit_test(a_long_pause_starts_no_spiral),
    };
    return cmocka_run_group_tests_name("pacing", tests, nullptr, nullptr);
}
