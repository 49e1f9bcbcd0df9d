// Order, waves, phases, modes, hooks and skipping.
#include "fixture.h"

#include <pthread.h>

static khora_agent_info after(const khora_dependency* dependency) {
    return (khora_agent_info){.timing = {.dependencies = dependency, .dependency_count = 1}};
}

static void order_is_dependencies_importance_priority_registration(void** state) {
    fixture* test = *state;
    actor actors[] = {{test, "optional", 0, KHORA_OK}, {test, "first", 0, KHORA_OK},    {test, "second", 0, KHORA_OK},
                      {test, "urgent", 0, KHORA_OK},   {test, "critical", 0, KHORA_OK}, {test, "waits", 0, KHORA_OK}};
    fixture_add_actor(&actors[0], (khora_agent_info){.timing = {.importance = KHORA_OPTIONAL, .priority = 9}});
    fixture_add_actor(&actors[1], (khora_agent_info){});
    fixture_add_actor(&actors[2], (khora_agent_info){});
    fixture_add_actor(&actors[3], (khora_agent_info){.timing.priority = 1});
    fixture_add_actor(&actors[4], (khora_agent_info){.timing = {.importance = KHORA_CRITICAL, .priority = -1}});
    khora_dependency on_first = {.agent = "first"};
    khora_agent_info waits = after(&on_first);
    waits.timing.importance = KHORA_CRITICAL;
    fixture_add_actor(&actors[5], waits);
    assert_string_equal(fixture_frame(test), "critical urgent first waits second optional");
}

static void waves_follow_from_access_and_dependencies(void** state) {
    fixture* test = *state;
    actor actors[] = {{test, "reader", 0, KHORA_OK},  {test, "isolated", 0, KHORA_OK},  {test, "overlaps", 0, KHORA_OK},
                      {test, "follows", 0, KHORA_OK}, {test, "exclusive", 0, KHORA_OK}, {test, "late", 0, KHORA_OK}};
    khora_dependency parallel = {"reader", KHORA_DEPENDENCY_PARALLEL};
    khora_dependency soft = {"reader", KHORA_DEPENDENCY_SOFT};
    khora_agent_info infos[] = {
        {.access = KHORA_ACCESS_READS_WORLD}, {.access = KHORA_ACCESS_ISOLATED}, after(&parallel), after(&soft), {0},
        {.access = KHORA_ACCESS_READS_WORLD}};
    infos[2].access = KHORA_ACCESS_ISOLATED;
    infos[3].access = KHORA_ACCESS_ISOLATED;
    for (int i = 0; i < KHORA_COUNT(actors); i++) {
        fixture_add_actor(&actors[i], infos[i]);
    }
    fixture_frame(test);
    khora_schedule_entry entries[6];
    assert_int_equal(khora_read_schedule(test->runtime, entries, 6), 6);
    const int waves[] = {0, 0, 0, 1, 2, 3};
    for (int i = 0; i < 6; i++) {
        assert_string_equal(khora_agent_name(test->runtime, entries[i].agent), actors[i].name);
        assert_int_equal(entries[i].wave, waves[i]);
    }
}

static khora_result note_phase(void* state, khora_engine_context* context) {
    fixture_note(state, khora_phase_name(context->runtime, context->phase));
    return KHORA_OK;
}

static void hooks_and_custom_phases_run_in_frame_order(void** state) {
    fixture* test = *state;
    khora_phase late = khora_add_phase(test->runtime, "Late", KHORA_PHASE_MUTATE, nullptr);
    assert_int_equal(khora_add_phase(test->runtime, "Late", late, &test->error), 0);
    assert_contains(test->error.message, "already a phase named Late");
    khora_phase phases = KHORA_PHASE_FINALIZE | KHORA_PHASE_INIT | KHORA_PHASE_OUTPUT | late | KHORA_PHASE_FIXED_STEP;
    fixture_add(test,
                (khora_agent){.info = {.name = "a", .state = test, .timing.phases = phases}, .execute = note_phase});

    actor actors[] = {{test, "update", 0, KHORA_OK},
                      {test, "settle", 0, KHORA_OK},
                      {test, "(", 0, KHORA_OK},
                      {test, ")", 0, KHORA_OK},
                      {test, "drain", 0, KHORA_OK}};
    khora_hook hook = {.phases = late | KHORA_PHASE_OBSERVE, .run = actor_execute};
    for (int point = KHORA_HOOK_DRAIN; point >= KHORA_HOOK_UPDATE; point--) {
        hook.point = (khora_hook_point)point;
        hook.state = &actors[point];
        assert_int_equal(khora_add_hook(test->runtime, &hook, nullptr), KHORA_OK);
    }
    khora_set_next_delta(test->runtime, 0.02, nullptr);
    assert_string_equal(fixture_frame(test), "update FixedStep settle Init ( ) ( Late ) Output Finalize drain");

    khora_remove_hook(test->runtime, &hook, nullptr);
    khora_set_next_delta(test->runtime, 0, nullptr);
    assert_string_equal(fixture_frame(test), "settle Init ( ) ( Late ) Output Finalize drain");

    actors[KHORA_HOOK_BEFORE_EXTRACT].result = KHORA_ERROR_IO;
    assert_int_equal(khora_runtime_frame(test->runtime, &test->error), KHORA_ERROR_IO);
    assert_string_equal(test->error.message, "input or output failed");
}

static void a_last_hook_follows_those_added_later(void** state) {
    fixture* test = *state;
    actor actors[] = {
        {test, "c", 0, KHORA_OK}, {test, "a", 0, KHORA_OK}, {test, "d", 0, KHORA_OK}, {test, "b", 0, KHORA_OK}};
    for (int i = 0; i < KHORA_COUNT(actors); i++) {
        khora_add_hook(test->runtime, &(khora_hook){.run = actor_execute, .state = &actors[i], .last = i % 2 == 0},
                       nullptr);
    }
    assert_string_equal(fixture_frame(test), "a b c d");
}

static void a_mode_leaves_out_its_agents_and_their_hard_dependants(void** state) {
    fixture* test = *state;
    actor actors[] = {{test, "game", 0, KHORA_OK},
                      {test, "hard", 0, KHORA_OK},
                      {test, "chained", 0, KHORA_OK},
                      {test, "soft", 0, KHORA_OK}};
    const char* modes[] = {"replay", "playing"};
    khora_agent_id game =
        fixture_add_actor(&actors[0], (khora_agent_info){.timing = {.modes = modes, .mode_count = 2}});
    fixture_add_actor(&actors[1], after(&(khora_dependency){.agent = "game"}));
    khora_agent_id chained = fixture_add_actor(&actors[2], after(&(khora_dependency){.agent = "hard"}));
    fixture_add_actor(&actors[3], after(&(khora_dependency){"game", KHORA_DEPENDENCY_SOFT}));
    assert_string_equal(fixture_frame(test), "game hard chained soft");
    assert_int_equal(khora_agent_outcome(test->runtime, game), KHORA_OUTCOME_COMPLETED);

    khora_set_mode(test->runtime, "menu", nullptr);
    assert_string_equal(fixture_frame(test), "soft");
    assert_string_equal(khora_mode(test->runtime), "menu");
    assert_int_equal(khora_agent_outcome(test->runtime, game), KHORA_OUTCOME_SKIPPED_FOR_MODE);
    assert_int_equal(khora_agent_outcome(test->runtime, chained), KHORA_OUTCOME_SKIPPED_FOR_DEPENDENCY);

    khora_set_mode(test->runtime, "replay", nullptr);
    actors[0].result = KHORA_ERROR_FAILED;
    for (int frame = 0; frame < 100; frame++) {
        assert_string_equal(fixture_frame(test), "game soft");
    }
    assert_int_equal(test_log_count(&test->log, "agent game failed in frame"), 7); // 1, 2, 4 ... 64
    actors[0].result = KHORA_OK;
    assert_string_equal(fixture_frame(test), "game hard chained soft");
}

// An optional agent of 5 ms ahead of a required one of 14 ms, and what runs in the third frame.
static const char* trace_under_pressure(fixture* test, khora_runtime_desc desc) {
    fixture_restart(test, desc);
    actor extra = {test, "extra", 5 * MILLISECOND, KHORA_OK};
    actor needed = {test, "needed", 14 * MILLISECOND, KHORA_OK};
    fixture_add_actor(&extra, (khora_agent_info){.timing = {.phases = KHORA_PHASE_INIT, .importance = KHORA_OPTIONAL}});
    fixture_add_actor(&needed, (khora_agent_info){});
    fixture_frame(test);
    fixture_frame(test);
    return fixture_frame(test);
}

static void optional_agents_give_way_to_the_real_target(void** state) {
    fixture* test = *state;
    assert_string_equal(trace_under_pressure(test, (khora_runtime_desc){.target_fps = 60}), "needed");
    khora_agent_id extra = khora_find_agent(test->runtime, "extra");
    assert_int_equal(khora_agent_outcome(test->runtime, extra), KHORA_OUTCOME_SKIPPED_FOR_TIME);
    assert_string_equal(trace_under_pressure(test, (khora_runtime_desc){.target_fps = 30}), "extra needed");
    assert_string_equal(trace_under_pressure(test, (khora_runtime_desc){.gorna.quality = KHORA_QUALITY_MAX}),
                        "extra needed");
}

static void a_skipped_agent_returns_once_it_is_cheap_again(void** state) {
    fixture* test = *state;
    actor extra = {test, "extra", 30 * MILLISECOND, KHORA_OK};
    fixture_add_actor(&extra, (khora_agent_info){.timing.importance = KHORA_OPTIONAL});
    int runs = 0;
    for (int frame = 0; frame < 1000; frame++) {
        runs += fixture_frame(test)[0] != '\0';
    }
    assert_int_in_range(runs, 2, 10); // Tried again, in under 1% of frames.
    extra.cost = MILLISECOND;
    for (int frame = 0; frame < 2000; frame++) {
        fixture_frame(test);
    }
    assert_string_equal(fixture_frame(test), "extra");
}

typedef struct sharer {
    fixture* fixture;
    int64_t cost;
    atomic_int* arrivals;
    pthread_t thread;
} sharer;

static khora_result share(void* state, khora_engine_context*) {
    sharer* self = state;
    self->thread = pthread_self();
    fixture_spend(self->fixture, self->cost);
    if (self->arrivals != nullptr) {
        meet(self->arrivals, 2);
    }
    return KHORA_OK;
}

static void add_sharers(fixture* test, sharer pair[2]) {
    fixture_restart(test, (khora_runtime_desc){.threads = 2});
    const char* names[] = {"short", "long"};
    for (int i = 0; i < 2; i++) {
        khora_agent_info info = {.name = names[i], .state = &pair[i], .access = KHORA_ACCESS_READS_WORLD};
        fixture_add(test, (khora_agent){.info = info, .execute = share});
    }
    fixture_frame(test);
}

static void long_work_is_shared_and_the_longest_starts_first(void** state) {
    fixture* test = *state;
    sharer pair[2] = {{.fixture = test, .cost = MILLISECOND}, {.fixture = test, .cost = 3 * MILLISECOND}};
    add_sharers(test, pair);
    atomic_int arrivals = 0;
    pair[0].arrivals = &arrivals;
    pair[1].arrivals = &arrivals;
    fixture_frame(test);
    assert_true(pthread_equal(pair[1].thread, pthread_self()));
    assert_false(pthread_equal(pair[0].thread, pthread_self()));
}

static void small_work_stays_on_the_frame_thread(void** state) {
    fixture* test = *state;
    sharer pair[2] = {{.fixture = test, .cost = 300}, {.fixture = test, .cost = 500}};
    add_sharers(test, pair);
    for (int frame = 0; frame < 300; frame++) {
        fixture_frame(test);
        assert_true(pthread_equal(pair[0].thread, pthread_self()) && pthread_equal(pair[1].thread, pthread_self()));
    }
}

static void a_tiny_agent_that_grows_is_noticed_at_once(void** state) {
    fixture* test = *state;
    actor grows = {test, "grows", 100, KHORA_OK};
    fixture_add_actor(&grows, (khora_agent_info){});
    for (int frame = 0; frame < 13; frame++) {
        grows.cost = frame < 10 ? 100 : 2 * MILLISECOND;
        fixture_frame(test);
    }
    khora_schedule_entry entry;
    khora_read_schedule(test->runtime, &entry, 1);
    assert_float_equal(entry.cost_ms, 2, 1e-6f);
}

int run_scheduling_tests() {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(order_is_dependencies_importance_priority_registration),
        FIXTURE_TEST(waves_follow_from_access_and_dependencies),
        FIXTURE_TEST(hooks_and_custom_phases_run_in_frame_order),
        FIXTURE_TEST(a_last_hook_follows_those_added_later),
        FIXTURE_TEST(a_mode_leaves_out_its_agents_and_their_hard_dependants),
        FIXTURE_TEST(optional_agents_give_way_to_the_real_target),
        FIXTURE_TEST(a_skipped_agent_returns_once_it_is_cheap_again),
        FIXTURE_TEST(long_work_is_shared_and_the_longest_starts_first),
        FIXTURE_TEST(small_work_stays_on_the_frame_thread),
        FIXTURE_TEST(a_tiny_agent_that_grows_is_noticed_at_once),
    };
    return cmocka_run_group_tests_name("scheduling", tests, nullptr, nullptr);
}
