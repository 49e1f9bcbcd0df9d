// A level of `stage_add` costs three quarters of the one above, so which must be chosen follows from the budget.
#include "stage.h"

#include <math.h>
#include <stdio.h>

static const khora_runtime_desc with_gpu = {.gorna.gpu = KHORA_GPU_HARDWARE};

static void light_heavy_light(bool has_counter) {
    stage set = {};
    stage_add(&set, "render", 2, 13)->has_counter = has_counter;
    stage_start(&set, with_gpu);
    assert_int_equal(stage_run(&set, 120).missed, 0);
    assert_int_equal(set.agents[0].ran, 5);
    stage_load(&set, 0, 2.5f);
    // Without a counter, the GPU's three late frames and the one that confirms them cannot be helped.
    assert_between(stage_run(&set, 600).missed, 0, has_counter ? 0 : 4);
    assert_int_equal(set.agents[0].ran, 2);
    stage_load(&set, 0, 1);
    assert_int_equal(stage_run(&set, 60).missed, 0);
    assert_int_equal(set.agents[0].ran, 5);
    stage_end(&set);
}

static void quality_returns_in_full(void**) {
    light_heavy_light(true);
    light_heavy_light(false);
}

static void quality_returns_when_a_fixed_cost_has_misled(void**) {
    stage set = {};
    stage_add(&set, "render", 12, 0)->extra[CPU] = 2;
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 120);
    set.load[0][CPU] = 4;
    assert_between(stage_run(&set, 600).missed, 0, 8);
    set.load[0][CPU] = 1;
    stage_run(&set, 600);
    assert_int_equal(set.agents[0].ran, 5);
    stage_end(&set);
}

static void a_reason_names_the_counter_and_the_times(void**) {
    stage set = {.noise = 1e-4f};
    stage_add(&set, "render", 0, 10)->has_counter = true;
    stage_start(&set, with_gpu);
    stage_run(&set, 120);
    stage_load(&set, 0, 2);
    stage_run(&set, 1);
    assert_string_equal(set.decision.from, "Lane@5");
    assert_contains(set.decision.reason, "render load 1 -> 2: Lane@5 would take 19.");
    assert_contains(set.decision.reason, "of 16.7");
    stage_end(&set);
}

static void a_load_on_the_boundary_seldom_switches(void**) {
    static const float swings[][2] = {{0, 1}, {0.05f, 60}, {0.1f, 20}, {0.1f, 120}, {0.08f, 360}}; // Size, frames.
    for (int i = 0; i < 2 * KHORA_COUNT(swings); i++) {
        stage set = {.noise = 0.03f};
        stage_add(&set, "render", 15.1f, 0)->has_counter = i % 2 == 0;
        stage_start(&set, (khora_runtime_desc){});
        int switches = 0;
        for (int frame = -120; frame < 2 * 3600; frame++) {
            stage_load(&set, 0, 1 + swings[i / 2][0] * sinf(6.2831853f * (float)frame / swings[i / 2][1]));
            switches += stage_run(&set, 1).switches * (frame >= 0);
        }
        assert_between(switches, 0, 12);
        stage_end(&set);
    }
}

static void one_hitch_changes_nothing(void**) {
    stage set = {};
    stage_add(&set, "render", 3, 18);
    stage_add(&set, "crowd", 9, 1);
    stage_start(&set, with_gpu);
    stage_run(&set, 900);
    float* places[] = {&set.machine.host_ms, &set.agents[0].extra[GPU], &set.agents[1].extra[CPU]};
    for (int i = 0; i < KHORA_COUNT(places); i++) {
        *places[i] = 100;
        assert_int_equal(stage_run(&set, 1).switches, 0);
        *places[i] = 0;
        assert_int_equal(stage_run(&set, 200).switches, 0);
    }
    set.load[0][CPU] = set.load[1][CPU] = 1.6f;
    assert_int_equal(stage_run(&set, 1).switches, 0);
    set.load[0][CPU] = set.load[1][CPU] = 1;
    assert_int_equal(stage_run(&set, 200).switches, 0);
    stage_end(&set);
}

static void work_that_comes_in_lone_frames_is_priced(void**) {
    stage set = {};
    stage_add(&set, "shadow", 0, 12)->has_counter = true;
    stage_add(&set, "render", 1, 14);
    stage_load(&set, 0, 0);
    stage_start(&set, with_gpu);
    stage_run(&set, 200);
    for (int burst = 0; burst < 8; burst++) {
        stage_load(&set, 0, 1);
        int missed = stage_run(&set, 1).missed;
        stage_load(&set, 0, 0);
        missed += stage_run(&set, 100).missed;
        assert_between(missed, 0, burst == 0); // Nothing says how dear the first will be.
    }
    stage_end(&set);
}

static void first_uses_cause_no_hitch(void**) {
    stage set = {};
    stage_add(&set, "render", 1, 40);
    stage_start(&set, with_gpu);
    assert_between(stage_run(&set, 600).longest_ms, 0, PERIOD_MS);
    assert_int_equal(set.agents[0].ran, 1);
    stage_end(&set);
}

static void a_slow_first_frame_does_not_condemn_a_strategy(void**) {
    stage set = {};
    rig_agent* agent = stage_add(&set, "render", 13, 0);
    for (int level = 0; level < 6; level++) {
        agent->menu.options[level].quality = 1 - 0.001f * (float)(5 - level);
    }
    set.machine.switch_ms = 30;
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 180);
    assert_int_equal(agent->ran, 5);
    stage_end(&set);
}

static void a_spike_leaves_the_other_resource_alone(void**) {
    for (int spiked = 0; spiked < RESOURCES; spiked++) {
        stage set = {};
        stage_add(&set, "crowd", 11, 0)->extra[GPU] = 1;
        stage_add(&set, "render", 0, 11)->extra[CPU] = 1;
        stage_start(&set, with_gpu);
        stage_run(&set, 180);
        set.load[0][spiked] = set.load[1][spiked] = 2;
        for (int frame = 0; frame < 300; frame++) {
            stage_run(&set, 1);
            assert_int_equal(set.agents[1 - spiked].ran, 5);
        }
        assert_int_equal(set.agents[spiked].ran, 3);
        stage_end(&set);
    }
}

static void a_software_gpu_shares_the_cpu(void**) {
    stage set = {};
    stage_add(&set, "crowd", 11, 0);
    stage_add(&set, "render", 0, 11);
    stage_start(&set, (khora_runtime_desc){.gorna.gpu = KHORA_GPU_SOFTWARE});
    stage_run(&set, 180);
    assert_int_equal(stage_run(&set, 300).missed, 0);
    assert_int_equal(set.agents[0].ran + set.agents[1].ran, 7);
    stage_end(&set);
}

static void an_unreachable_target_keeps_free_quality(void**) {
    stage set = {};
    stage_add(&set, "crowd", 100, 0);
    stage_add(&set, "render", 0, 18);
    stage_add(&set, "free", 0.01f, 0);
    stage_start(&set, with_gpu);
    stage_run(&set, 300);
    assert_int_equal(set.agents[0].ran, 0);
    assert_int_equal(set.agents[1].ran, 5);
    assert_int_equal(set.agents[2].ran, 5);
    assert_contains(set.notices, "the target of 16.7 ms is out of reach");
    stage_end(&set);
}

static void common_targets_are_held(void**) {
    static const int levels[][2] = {{30, 5}, {60, 3}, {144, 0}};
    for (int i = 0; i < KHORA_COUNT(levels); i++) {
        stage set = {};
        stage_add(&set, "render", 2, 24);
        stage_start(&set, (khora_runtime_desc){.target_fps = levels[i][0], .gorna.gpu = KHORA_GPU_HARDWARE});
        stage_run(&set, 3 * levels[i][0]);
        assert_between(stage_run(&set, 1000).missed, 0, 2);
        assert_int_equal(set.agents[0].ran, levels[i][1]);
        assert_between(set.machine.interval_ms * (float)levels[i][0], 999, 1001);
        stage_end(&set);
    }
}

// Unless the estimates follow the workload, only a trial that may be late can show it.
static void find_the_cheaper_of_equals(bool estimates_follow) {
    stage set = {};
    rig_agent* agent = stage_add_empty(&set, "render");
    rig_offer(agent, "LitForward", 1, 1, 0);
    rig_offer(agent, "ForwardPlus", 1, 1, 0);
    agent->has_counter = true;
    stage_start(&set, (khora_runtime_desc){.gorna.tolerated_misses = estimates_follow ? 0 : 0.01f});
    static const float lights[] = {4, 60, 4, 60};
    for (int i = 0; i < (estimates_follow ? 2 : KHORA_COUNT(lights)); i++) {
        agent->counter = lights[i];
        agent->cost[0][CPU] = 1 + 0.2f * lights[i];
        agent->cost[1][CPU] = 4 + 0.02f * lights[i];
        for (int s = 0; s < 2 && estimates_follow; s++) {
            agent->menu.options[s].estimate = agent->cost[s][CPU] / (s == 0 ? 100.0f : 70.0f);
        }
        stage_run(&set, i < 2 ? 900 : 2);
        assert_int_equal(agent->ran, i % 2);
        stage_run(&set, 120);
    }
    stage_end(&set);
}

static void the_cheaper_of_equals_is_found(void**) {
    find_the_cheaper_of_equals(true);
    find_the_cheaper_of_equals(false);
}

static void an_announced_spawn_is_paid_for_in_advance(void**) {
    stage set = {};
    stage_add(&set, "crowd", 2, 13);
    stage_start(&set, with_gpu);
    stage_run(&set, 120);
    assert_int_equal(khora_announce_spawn(set.machine.runtime, "crowd", 2, nullptr), KHORA_OK);
    stage_load(&set, 0, 2);
    assert_int_equal(stage_run(&set, 300).missed, 0);
    assert_int_equal(set.agents[0].ran, 3);
    stage_end(&set);
}

static void an_agent_at_rest_leaves_its_time_to_others(void**) {
    static const char* const playing[] = {"playing"};
    stage set = {};
    stage_add(&set, "crowd", 13, 0)->info.timing = (khora_timing){.modes = playing, .mode_count = 1};
    stage_add(&set, "render", 13, 0);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 180);
    assert_between(set.agents[1].ran, 0, 4);
    khora_set_mode(set.machine.runtime, "menu", nullptr);
    stage_run(&set, 120);
    assert_int_equal(set.agents[1].ran, 5);
    khora_set_mode(set.machine.runtime, "playing", nullptr);
    assert_int_equal(stage_run(&set, 120).missed, 0);
    stage_end(&set);
}

// Levels are a tenth to a half dearer than the one below, and the estimate of each step is up to half wrong.
static void no_switch_makes_a_frame_late(void**) {
    for (uint64_t seed = 1; seed <= 24; seed++) {
        stage set = {.random = {seed}};
        int agents = 1 + (int)seed % 3;
        for (int a = 0; a < agents; a++) {
            rig_agent* agent = stage_add_empty(&set, (const char*[]){"render", "shadow", "crowd"}[a]);
            float cost = khora_random_between(&set.random, 1, 3);
            float estimate = 0.01f;
            for (int level = 0; level < 10; level++) {
                char name[16];
                snprintf(name, sizeof name, "Lane@%d", level);
                rig_offer(agent, name, 0.55f + 0.05f * (float)level, a == 2 ? cost : 0, a == 2 ? 0 : cost);
                agent->menu.options[level].estimate = estimate;
                float step = khora_random_between(&set.random, 0.1f, 0.5f);
                cost *= 1 + step;
                estimate *= 1 + step * khora_random_between(&set.random, 0.67f, 1.5f);
            }
            agent->has_counter = true;
        }
        stage_start(&set, with_gpu);
        outcome seen = stage_run(&set, 2400);
        assert_int_equal(seen.missed, 0);
        assert_between(fmaxf(set.machine.ms[CPU], set.machine.ms[GPU]), 0.5 * PERIOD_MS, PERIOD_MS);
        stage_end(&set);
    }
}

static void a_last_resort_is_not_taken_for_the_margin(void**) {
    stage set = {.noise = 0.08f};
    rig_agent* agent = stage_add_empty(&set, "render");
    rig_offer(agent, "Unlit", 0.05f, 6, 0);
    rig_offer(agent, "Lit", 1, 14, 0);
    stage_start(&set, (khora_runtime_desc){});
    assert_between(stage_run(&set, 600).quality, 0.95, 1.001);
    set.load[0][CPU] = 1.5f;
    assert_between(stage_run(&set, 600).missed, 0, 4);
    assert_int_equal(agent->ran, 0);
    stage_end(&set);
}

static void a_pause_in_the_work_changes_no_strategy(void**) {
    stage set = {};
    stage_add(&set, "shadow", 0, 40)->has_counter = true;
    stage_start(&set, with_gpu);
    stage_run(&set, 300);
    for (int burst = 0; burst < 10; burst++) {
        stage_load(&set, 0, 0);
        assert_int_equal(stage_run(&set, 30).switches, 0);
        stage_load(&set, 0, 1);
        assert_int_equal(stage_run(&set, 5).missed, 0);
    }
    stage_load(&set, 0, 0);
    stage_run(&set, 240);
    assert_int_equal(set.agents[0].ran, 5);
    stage_end(&set);
}

// As when a tower falls: long idle, then a thousand times the work.
static void work_of_a_new_kind_starts_cheaply(void**) {
    stage set = {};
    rig_agent* physics = stage_add(&set, "physics", 30, 0);
    physics->info =
        (khora_agent_info){.name = "physics", .counters = (const char*[]){"bodies", "debris"}, .counter_count = 2};
    float counters[2] = {1, 0};
    physics->counters = counters;
    physics->extra[CPU] = 0.03f;
    set.load[0][CPU] = 0;
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 600);
    assert_int_equal(physics->ran, 5);
    counters[1] = 1000;
    set.load[0][CPU] = 1;
    assert_int_equal(stage_run(&set, 600).missed, 0);
    assert_int_equal(physics->ran, 2);
    stage_end(&set);
}

// Each strategy's evidence may lie far from the present workload by one measure or another.
static void counters_that_scatter_leave_every_price_finite(void**) {
    stage set = {};
    rig_agent* agent = stage_add(&set, "render", 2, 12);
    agent->info = (khora_agent_info){.name = "render", .counters = (const char*[]){"a", "b", "c"}, .counter_count = 3};
    float counters[3] = {};
    agent->counters = counters;
    stage_start(&set, with_gpu);
    for (int scene = 0; scene < 400; scene++) {
        for (int c = 0; c < 3; c++) {
            counters[c] =
                khora_random_below(&set.random, 3) == 0 ? 0 : powf(30, khora_random_between(&set.random, -1, 1));
        }
        set.load[0][CPU] = set.load[0][GPU] = counters[0] + 0.01f * counters[1];
        stage_run(&set, 8);
        khora_strategy_report reports[6];
        khora_read_strategies(set.machine.runtime, agent->id, reports, 6);
        for (int s = 0; s < 6; s++) {
            assert_between(reports[s].predicted_cpu_ms + reports[s].predicted_gpu_ms, 0, 1e9);
        }
    }
    stage_end(&set);
}

int run_adaptation_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quality_returns_in_full),
        cmocka_unit_test(quality_returns_when_a_fixed_cost_has_misled),
        cmocka_unit_test(a_reason_names_the_counter_and_the_times),
        cmocka_unit_test(a_load_on_the_boundary_seldom_switches),
        cmocka_unit_test(one_hitch_changes_nothing),
        cmocka_unit_test(work_that_comes_in_lone_frames_is_priced),
        cmocka_unit_test(a_pause_in_the_work_changes_no_strategy),
        cmocka_unit_test(work_of_a_new_kind_starts_cheaply),
        cmocka_unit_test(counters_that_scatter_leave_every_price_finite),
        cmocka_unit_test(no_switch_makes_a_frame_late),
        cmocka_unit_test(a_last_resort_is_not_taken_for_the_margin),
        cmocka_unit_test(first_uses_cause_no_hitch),
        cmocka_unit_test(a_slow_first_frame_does_not_condemn_a_strategy),
        cmocka_unit_test(a_spike_leaves_the_other_resource_alone),
        cmocka_unit_test(a_software_gpu_shares_the_cpu),
        cmocka_unit_test(an_unreachable_target_keeps_free_quality),
        cmocka_unit_test(common_targets_are_held),
        cmocka_unit_test(the_cheaper_of_equals_is_found),
        cmocka_unit_test(an_announced_spawn_is_paid_for_in_advance),
        cmocka_unit_test(an_agent_at_rest_leaves_its_time_to_others),
    };
    return cmocka_run_group_tests_name("adaptation", tests, nullptr, nullptr);
}
