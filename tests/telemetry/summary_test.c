#include "game.h"

#define CACHE "game.costs"

static void statistics_give_percentiles_and_time_by_strategy(void**) {
    game played;
    create_game(&played, KHORA_QUALITY_MAX);
    khora_statistics* statistics = khora_statistics_create(played.machine.runtime, nullptr);
    assert_true(rig_add_agents(&played.machine, nullptr));
    played.agents[0].scale[GPU] = 0;
    for (int frame = 1; frame <= 100; frame++) {
        played.agents[1].scale[CPU] = 0;
        played.agents[1].extra[CPU] = (float)frame - 1;
        khora_pin(played.machine.runtime, "render", frame <= 10 ? "Lane@1" : nullptr, nullptr);
        rig_frame(&played.machine);
    }
    khora_runtime_destroy(played.machine.runtime);
    khora_summary summary = khora_read_summary(statistics);
    assert_true(summary.frames == 100 && summary.missed == 84 && summary.decisions == 1);
    assert_true(fabsf(summary.median_ms - 50) < 0.5f && fabsf(summary.p95_ms - 95) < 0.95f);
    assert_true(fabsf(summary.max_ms - 100) < 0.01f && fabsf(summary.mean_quality - 0.96f) < 1e-4f);
    khora_strategy_use uses[4];
    assert_int_equal(khora_read_strategy_use(statistics, uses, 4), 3);
    assert_string_equal(uses[1].strategy, "Lane@5");
    assert_true(uses[1].frames == 90 && uses[2].frames == 10);
    khora_statistics_destroy(statistics);
}

static void the_cache_is_only_for_its_machine(void**) {
    game played;
    create_game(&played, KHORA_QUALITY_AUTO);
    assert_true(rig_add_agents(&played.machine, nullptr));
    for (int frame = 0; frame < 120; frame++) {
        rig_frame(&played.machine);
    }
    assert_int_equal(khora_save_cost_cache(played.machine.runtime, "missing/" CACHE, "GPU", nullptr), KHORA_ERROR_IO);
    assert_int_equal(khora_save_cost_cache(played.machine.runtime, CACHE, "GPU", nullptr), KHORA_OK);
    khora_runtime_destroy(played.machine.runtime);

    create_game(&played, KHORA_QUALITY_AUTO);
    khora_runtime* runtime = played.machine.runtime;
    assert_true(rig_add_agents(&played.machine, nullptr));
    assert_false(khora_load_cost_cache(runtime, CACHE, "another GPU"));
    assert_false(khora_load_cost_cache(runtime, ".", "GPU"));
    assert_true(khora_load_cost_cache(runtime, CACHE, "GPU"));
    rig_frame(&played.machine);
    assert_true(played.machine.quality > 0.6f);
    assert_int_equal(truncate(CACHE, 100), 0);
    assert_false(khora_load_cost_cache(runtime, CACHE, "GPU"));
    khora_runtime_destroy(runtime);
}

int run_summary_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_give_percentiles_and_time_by_strategy),
        cmocka_unit_test(the_cache_is_only_for_its_machine),
    };
    return cmocka_run_group_tests_name("summary", tests, nullptr, nullptr);
}
