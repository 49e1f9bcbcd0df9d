// Displays, and GPU times that are missing or mislead.
#include "stage.h"

#include <math.h>

static int count_late(stage* set, int frames, float limit_ms) {
    int late = 0;
    for (int frame = 0; frame < frames; frame++) {
        stage_run(set, 1);
        late += set->machine.interval_ms > limit_ms;
    }
    return late;
}

static void vsync_hides_no_headroom(void**) {
    stage set = {.machine.refresh_ms = PERIOD_MS};
    stage_add(&set, "render", 5, 13);
    stage_start(&set, (khora_runtime_desc){.gorna = {.gpu = KHORA_GPU_HARDWARE, .vsync_hz = 60}});
    stage_run(&set, 120);
    assert_int_equal(set.agents[0].ran, 5);
    assert_int_equal(count_late(&set, 300, 17), 0);
    stage_end(&set);
}

// 18 ms of work at 60 Hz is shown at 30 Hz, whatever the timestamps say.
static void bad_timestamps_are_not_trusted(void**) {
    for (rig_timestamps kind = RIG_BY_AGENT; kind <= RIG_PRESENT_INTERVAL; kind++) {
        stage set = {.machine = {.refresh_ms = PERIOD_MS, .timestamps = kind}};
        stage_add(&set, "render", 1, 18);
        stage_start(&set, (khora_runtime_desc){.gorna.gpu = KHORA_GPU_HARDWARE});
        stage_run(&set, 300);
        assert_between(count_late(&set, 3600, 17), 0, kind <= RIG_TOTAL_ONLY ? 0 : 36);
        assert_between(stage_run(&set, 600).quality, 0.88, 0.91);
        set.load[0][GPU] = 0.5f;
        stage_run(&set, 2400);
        assert_int_equal(set.agents[0].ran, 5);
        stage_end(&set);
    }
}

static void a_host_with_no_gpu_times_adapts_to_its_waits(void**) {
    stage set = {.machine = {.refresh_ms = 0.01f, .timestamps = RIG_ABSENT}};
    stage_add(&set, "render", 1, 13);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 120);
    assert_int_equal(set.agents[0].ran, 5);
    set.load[0][GPU] = 2.6f;
    assert_between(stage_run(&set, 3600).missed, 0, 72);
    assert_between(stage_run(&set, 600).quality, 0.68, 0.71);
    stage_end(&set);
}

static void a_slow_display_costs_no_quality(void**) {
    stage set = {.machine = {.refresh_ms = 2 * PERIOD_MS, .timestamps = RIG_ABSENT}};
    stage_add(&set, "render", 1, 13);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 600);
    assert_between(stage_run(&set, 600).quality, 0.999, 1.001);
    stage_end(&set);
}

static void a_lowered_clock_does_not_ratchet_quality_down(void**) {
    static const float utilisations[] = {0.8f, 0.9f, 0.95f};
    for (int i = 0; i < KHORA_COUNT(utilisations); i++) {
        stage set = {};
        rig_agent* agent = stage_add(&set, "render", 1, 12);
        stage_start(&set, (khora_runtime_desc){.gorna.gpu = KHORA_GPU_HARDWARE});
        stage_run(&set, 120);
        // The governor lowers the clock slowly, to a third at most, and raises it quickly.
        float slowness = 1;
        float quality = 0;
        for (int frame = 0; frame < 3600; frame++) {
            float busy = set.machine.ms[GPU] / PERIOD_MS;
            slowness *= busy > 1 ? 0.85f : 1 + 0.02f * (utilisations[i] - busy);
            set.load[0][GPU] = slowness = fminf(fmaxf(slowness, 1), 3);
            quality += stage_run(&set, 1).quality / 3600;
        }
        assert_between(quality, 0.89, 1);
        assert_between(agent->ran, 4, 5);
        stage_end(&set);
    }
}

static void times_may_come_within_their_own_frame(void**) {
    stage set = {};
    stage_add(&set, "render", 1, 24);
    stage_start(&set, (khora_runtime_desc){});
    set.machine.gpu_delay = 0;
    stage_run(&set, 300);
    assert_int_equal(set.agents[0].ran, 3);
    assert_int_equal(set.frame_records, 300);
    stage_end(&set);
}

int run_gpu_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vsync_hides_no_headroom),
        cmocka_unit_test(bad_timestamps_are_not_trusted),
        cmocka_unit_test(a_host_with_no_gpu_times_adapts_to_its_waits),
        cmocka_unit_test(a_slow_display_costs_no_quality),
        cmocka_unit_test(a_lowered_clock_does_not_ratchet_quality_down),
        cmocka_unit_test(times_may_come_within_their_own_frame),
    };
    return cmocka_run_group_tests_name("gpu", tests, nullptr, nullptr);
}
