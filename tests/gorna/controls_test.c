// Pins, bounds, weights, modes, memory limits, statuses and learnt costs.
#include "stage.h"

#include <math.h>

static void fixed_quality_holds_from_the_first_frame(void**) {
    for (khora_quality_mode mode = KHORA_QUALITY_MAX; mode <= KHORA_QUALITY_MIN; mode++) {
        stage set = {};
        stage_add(&set, "render", 100, 0)->info.timing.importance = KHORA_OPTIONAL;
        stage_start(&set, (khora_runtime_desc){.gorna.quality = mode});
        outcome seen = stage_run(&set, 200);
        assert_int_equal(seen.missed, 200);
        assert_int_equal(seen.switches, 0);
        assert_int_equal(set.agents[0].ran, mode == KHORA_QUALITY_MAX ? 5 : 0);
        assert_between(khora_read_gorna(set.machine.runtime).period_ms, 16.6, 16.7);
        stage_end(&set);
    }
}

static void of_equal_lanes_the_first_is_the_default(void**) {
    const khora_gorna_desc starts[] = {{.quality = KHORA_QUALITY_MAX}, {.first_quality = 0.9f}};
    for (int i = 0; i < KHORA_COUNT(starts); i++) {
        stage set = {};
        rig_offer(stage_add(&set, "render", 8, 0), "Other", 1, 8, 0);
        rig_offer(&set.agents[0], "Another", 0.9f, 6, 0);
        stage_start(&set, (khora_runtime_desc){.gorna = starts[i]});
        stage_run(&set, 1);
        assert_int_equal(set.agents[0].ran, 5 - i);
        stage_end(&set);
    }
}

static void a_high_start_drops_within_frames(void**) {
    stage set = {};
    stage_add(&set, "render", 1, 40);
    stage_start(&set, (khora_runtime_desc){.gorna = {.gpu = KHORA_GPU_HARDWARE, .first_quality = 0.9f}});
    stage_run(&set, 1);
    assert_int_equal(set.agents[0].ran, 4);
    assert_between(stage_run(&set, 300).missed, 1, 10);
    assert_int_equal(set.agents[0].ran, 1);
    stage_end(&set);
}

static void a_pinned_lane_keeps_its_level_free(void**) {
    stage set = {};
    rig_agent* agent = stage_add(&set, "render", 24, 0);
    rig_offer(agent, "Lanes", 1, 1, 0);
    stage_start(&set, (khora_runtime_desc){});
    khora_runtime* runtime = set.machine.runtime;
    assert_int_equal(khora_pin(runtime, "render", "Lane@4", nullptr), KHORA_OK);
    assert_int_equal(stage_run(&set, 60).missed, 60);
    assert_int_equal(khora_pin(runtime, "render", "Lane", nullptr), KHORA_OK);
    stage_run(&set, 300);
    assert_int_equal(agent->ran, 3);
    assert_int_equal(khora_pin(runtime, "render", nullptr, nullptr), KHORA_OK);
    stage_run(&set, 120);
    assert_int_equal(agent->ran, 6);
    assert_int_equal(khora_pin(runtime, "render", "Lane@0", nullptr), KHORA_OK);
    assert_string_equal(set.decision.reason, "pinned");
    stage_end(&set);
}

static void bounds_weights_and_targets_change_while_running(void**) {
    stage set = {};
    stage_add(&set, "render", 11.6f, 0);
    stage_add(&set, "crowd", 11.6f, 0);
    stage_start(&set, (khora_runtime_desc){});
    khora_runtime* runtime = set.machine.runtime;
    stage_run(&set, 300);
    for (int favoured = 0; favoured < 2; favoured++) {
        khora_set_weight(runtime, set.agents[favoured].info.name, 10, nullptr);
        khora_set_weight(runtime, set.agents[1 - favoured].info.name, 1, nullptr);
        stage_run(&set, 300);
        assert_int_equal(set.agents[favoured].ran, 5);
        assert_int_equal(set.agents[1 - favoured].ran, 1);
    }
    assert_int_equal(khora_bound(runtime, "render", 0.75f, 0.85f, nullptr), KHORA_OK);
    assert_int_equal(stage_run(&set, 120).missed, 0);
    assert_int_equal(set.agents[0].ran, 3);
    assert_int_equal(khora_set_target_fps(runtime, 30, nullptr), KHORA_OK);
    stage_run(&set, 60);
    assert_int_equal(set.agents[0].ran, 3);
    assert_int_equal(set.agents[1].ran, 5);
    stage_end(&set);
}

static void manual_mode_measures_and_stable_mode_rises_late(void**) {
    stage set = {};
    stage_add(&set, "render", 24, 0);
    stage_start(&set, (khora_runtime_desc){.gorna.adaptation = KHORA_ADAPT_MANUAL});
    assert_int_equal(stage_run(&set, 300).missed, 300);
    khora_strategy_report strategies[6];
    assert_int_equal(khora_read_strategies(set.machine.runtime, set.agents[0].id, strategies, 6), 6);
    assert_true(strategies[5].measured && !strategies[4].measured);
    assert_between(strategies[5].predicted_cpu_ms, 23.5, 24.5);
    assert_between(strategies[4].predicted_cpu_ms, 17.5, 18.5);
    khora_configure_gorna(set.machine.runtime, &(khora_gorna_desc){.adaptation = KHORA_ADAPT_STABLE}, nullptr);
    assert_int_equal(stage_run(&set, 600).missed, 0);
    set.load[0][CPU] = 0.3f;
    assert_int_equal(stage_run(&set, 90).switches, 0);
    stage_run(&set, 300);
    assert_int_equal(set.agents[0].ran, 5);
    stage_end(&set);
}

static void mistakes_are_named(void**) {
    stage set = {};
    stage_add(&set, "render", 1, 0);
    stage_start(&set, (khora_runtime_desc){});
    khora_runtime* runtime = set.machine.runtime;
    khora_error error;
    assert_int_equal(khora_pin(runtime, "rendr", "Lane", &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "there are: render");
    assert_int_equal(khora_pin(runtime, "render", "Lan", &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "it has: Lane@0, Lane@1");
    assert_int_equal(khora_bound(runtime, "render", 0.1f, 0.2f, &error), KHORA_ERROR_MISUSE);
    assert_int_equal(khora_set_weight(runtime, "render", NAN, &error), KHORA_ERROR_MISUSE);
    assert_int_equal(khora_set_target_fps(runtime, 0, &error), KHORA_ERROR_MISUSE);
    assert_int_equal(khora_configure_gorna(runtime, &(khora_gorna_desc){.tolerated_misses = 1}, &error),
                     KHORA_ERROR_MISUSE);
    stage_end(&set);
}

static void nonsense_counters_and_times_are_survived(void**) {
    static const float nonsense[] = {NAN, INFINITY, -5, 0, 1e30f, 1e-30f};
    stage set = {};
    stage_add(&set, "render", 3, 12)->has_counter = true;
    stage_start(&set, (khora_runtime_desc){.gorna.gpu = KHORA_GPU_HARDWARE});
    for (int frame = 0; frame < 600; frame++) {
        set.agents[0].counter = nonsense[khora_random_below(&set.random, KHORA_COUNT(nonsense))];
        khora_report_gpu_times(set.machine.runtime, frame - 2 - frame % 40, set.agents[0].counter, nullptr, 0);
        stage_run(&set, 1);
    }
    set.agents[0].counter = 1;
    stage_run(&set, 3600);
    assert_int_equal(stage_run(&set, 100).missed, 0);
    assert_int_equal(set.agents[0].ran, 5);
    stage_end(&set);
}

static void memory_limits_and_pressure_are_kept(void**) {
    stage set = {};
    rig_agent* textures = stage_add(&set, "textures", 1, 0);
    rig_agent* sounds = stage_add(&set, "sounds", 1, 0);
    for (int level = 0; level < 6; level++) {
        textures->menu.options[level].gpu_memory = (uint64_t)100 << (20 + level);
        sounds->menu.options[level].memory = (uint64_t)10 << (20 + level);
    }
    stage_start(&set, (khora_runtime_desc){.gorna.gpu_memory_limit = 800 << 20});
    for (int frame = 0; frame < 200; frame++) {
        stage_run(&set, 1);
        assert_between(textures->ran, 0, 3);
    }
    assert_int_equal(textures->ran, 3);
    assert_int_equal(textures->budget.gpu_memory_limit, 800 << 20);
    assert_int_equal(sounds->ran, 5);
    khora_feed_sensors(set.machine.runtime, &(khora_sensors){.memory_pressure = 0.9f});
    stage_run(&set, 10);
    assert_int_equal(sounds->ran, 3);
    assert_contains(set.decision.reason, "memory would be");
    stage_end(&set);
}

// Of 10, 20, 40 ... MB each, 100 MB allow 40 + 40, or 80 + 20; the first is no worse, and a weight decides.
static void agents_share_a_memory_limit(void**) {
    stage set = {};
    rig_agent* agents[] = {stage_add(&set, "sounds", 1, 0), stage_add(&set, "meshes", 1, 0)};
    for (int level = 0; level < 6; level++) {
        agents[0]->menu.options[level].memory = agents[1]->menu.options[level].memory = (uint64_t)10 << (20 + level);
    }
    agents[1]->info.weight = 2;
    stage_start(&set, (khora_runtime_desc){.gorna.memory_limit = 100 << 20});
    for (int frame = 0; frame < 300; frame++) {
        stage_run(&set, 1);
        assert_between((10 << agents[0]->ran) + (10 << agents[1]->ran), 20, 100);
    }
    assert_int_equal(agents[0]->ran, 1);
    assert_int_equal(agents[1]->ran, 3);
    assert_int_equal(khora_configure_gorna(set.machine.runtime, &(khora_gorna_desc){.memory_limit = 30 << 20}, nullptr),
                     KHORA_OK);
    stage_run(&set, 1);
    assert_int_equal(agents[0]->ran + agents[1]->ran, 1);
    stage_end(&set);
}

static void noise_makes_late_no_more_than_the_tolerated_share(void**) {
    static const float shares[] = {0.01f, 0.05f, 0.2f, 0.4f};
    for (int i = 0; i < KHORA_COUNT(shares); i++) {
        stage set = {.noise = 0.06f};
        stage_add_fine(&set, "render", 20);
        stage_start(&set, (khora_runtime_desc){.gorna.tolerated_misses = shares[i]});
        stage_run(&set, 300);
        assert_between(stage_run(&set, 4000).missed / 4000.0, shares[i] / 10, shares[i]);
        stage_end(&set);
    }
}

static void stalls_and_changed_menus_are_noticed(void**) {
    stage set = {};
    rig_agent* agent = stage_add(&set, "render", 8, 0);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 120);
    agent->menu.stalled = true;
    stage_run(&set, 10);
    assert_int_equal(agent->ran, 0);
    assert_contains(set.notices, "render is stalled");
    agent->menu.stalled = false;
    agent->menu.options[5].unavailable = true;
    stage_run(&set, 60);
    assert_int_equal(agent->ran, 4);
    rig_offer(agent, "Later", 1, 7, 0);
    stage_run(&set, 120);
    assert_int_equal(agent->ran, 6);
    stage_end(&set);
}

static void a_small_change_of_health_counts_at_the_threshold(void**) {
    static const struct {
        float health;
        int level;
    } steps[] = {{0.28f, 5}, {0.22f, 0}, {0.28f, 5}};
    stage set = {};
    rig_agent* agent = stage_add(&set, "render", 8, 0);
    stage_start(&set, (khora_runtime_desc){});
    for (int i = 0; i < KHORA_COUNT(steps); i++) {
        agent->menu.sickness = 1 - steps[i].health;
        stage_run(&set, 120);
        assert_int_equal(agent->ran, steps[i].level);
    }
    assert_contains(set.notices, "with health 0.22");
    stage_end(&set);
}

static void expect_damage_refused(khora_runtime* runtime, char* bytes, size_t size) {
    for (size_t damaged = 0; damaged < size; damaged += 7) {
        bytes[damaged] ^= 1;
        assert_int_equal(khora_import_costs(runtime, bytes, size, nullptr), KHORA_ERROR_FORMAT);
        bytes[damaged] ^= 1;
        assert_int_equal(khora_import_costs(runtime, bytes, damaged, nullptr), KHORA_ERROR_FORMAT);
    }
}

static void learnt_costs_spare_the_climb(void**) {
    char bytes[1 << 14];
    size_t size = 0;
    for (int run = 0; run < 2; run++) {
        stage set = {};
        stage_add(&set, "render", 2, 21)->has_counter = true;
        stage_start(&set, (khora_runtime_desc){.gorna.gpu = KHORA_GPU_HARDWARE});
        expect_damage_refused(set.machine.runtime, bytes, size);
        assert_true(run == 0 || khora_import_costs(set.machine.runtime, bytes, size, nullptr) == KHORA_OK);
        stage_run(&set, 1);
        assert_between(set.agents[0].ran, run == 0 ? 0 : 2, run == 0 ? 0 : 3);
        stage_run(&set, 300);
        size = khora_export_costs(set.machine.runtime, bytes, sizeof bytes);
        assert_between((double)size, 100, sizeof bytes);
        stage_end(&set);
    }
}

int run_controls_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixed_quality_holds_from_the_first_frame),
        cmocka_unit_test(of_equal_lanes_the_first_is_the_default),
        cmocka_unit_test(a_high_start_drops_within_frames),
        cmocka_unit_test(a_pinned_lane_keeps_its_level_free),
        cmocka_unit_test(bounds_weights_and_targets_change_while_running),
        cmocka_unit_test(manual_mode_measures_and_stable_mode_rises_late),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(nonsense_counters_and_times_are_survived),
        cmocka_unit_test(memory_limits_and_pressure_are_kept),
        cmocka_unit_test(agents_share_a_memory_limit),
        cmocka_unit_test(noise_makes_late_no_more_than_the_tolerated_share),
        cmocka_unit_test(stalls_and_changed_menus_are_noticed),
        cmocka_unit_test(a_small_change_of_health_counts_at_the_threshold),
        cmocka_unit_test(learnt_costs_spare_the_climb),
    };
    return cmocka_run_group_tests_name("controls", tests, nullptr, nullptr);
}
