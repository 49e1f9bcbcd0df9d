// The DCC's thread, and memory.
#include "stage.h"

#include <string.h>

typedef struct gate {
    atomic_int calls;
    atomic_bool closed;
    atomic_bool blocking;
    int frames;
    int strategy;
} gate;

static void nap() {
    khora_sleep_until(nullptr, khora_now(nullptr) + 1000000);
}

static void publish(void* state, const khora_engine_context*, void* published) {
    memcpy(published, &state, sizeof state);
}

static void negotiate(const void* published, const khora_request*, khora_response* response) {
    gate* shared = *(gate* const*)published;
    shared->calls++;
    while (shared->closed) {
        shared->blocking = true;
        nap();
    }
    response->option_count = 2;
    response->options[0] = (khora_strategy_option){.name = "Low", .quality = 0.5f};
    response->options[1] = (khora_strategy_option){.name = "High", .quality = 1};
}

static khora_result execute(void* state, khora_engine_context*) {
    ((gate*)state)->frames++;
    return KHORA_OK;
}

static void apply_budget(void* state, const khora_budget* budget) {
    ((gate*)state)->strategy = budget->strategy;
}

static khora_agent_id add_gate(khora_runtime* runtime, const char* name, gate* shared) {
    khora_agent agent = {
        {.name = name, .state = shared}, execute, apply_budget, publish, sizeof shared, negotiate, nullptr};
    return khora_add_agent(runtime, &agent, nullptr);
}

static void run_unpaced(khora_runtime* runtime) {
    khora_runtime_begin_frame(runtime);
    khora_runtime_run(runtime, nullptr);
    khora_runtime_end_frame(runtime);
}

// The negotiation ends only after the frames, so a frame that waited for it would hang the test.
static void a_blocked_negotiation_delays_no_frame(void**) {
    khora_runtime* runtime = khora_runtime_create(&(khora_runtime_desc){.threads = 1, .target_fps = 0.1}, nullptr);
    gate shared = {};
    gate later = {};
    khora_agent_id agent = add_gate(runtime, "slow", &shared);
    while (shared.strategy != 1) {
        run_unpaced(runtime);
        nap();
    }
    shared.closed = true;
    while (!shared.blocking) {
        run_unpaced(runtime);
        nap();
    }
    add_gate(runtime, "later", &later);
    assert_int_equal(khora_pin(runtime, "slow", "Low", nullptr), KHORA_OK);
    for (int frame = 0; frame < 1000; frame++) {
        run_unpaced(runtime);
    }
    assert_int_equal(later.frames, 1000);
    assert_int_equal(shared.strategy, 0);
    shared.closed = false;
    assert_int_equal(khora_remove_agent(runtime, agent, nullptr), KHORA_OK);
    int calls = shared.calls;
    while (later.calls < 3) {
        run_unpaced(runtime);
        nap();
    }
    assert_int_equal(shared.calls, calls);
    khora_runtime_destroy(runtime);
}

static void frames_that_switch_allocate_nothing(void**) {
    test_allocator allocator = {};
    stage set = {};
    stage_add(&set, "render", 3, 12)->has_counter = true;
    stage_add(&set, "crowd", 9, 1);
    stage_start(&set,
                (khora_runtime_desc){.allocator = test_allocator_hooks(&allocator), .gorna.gpu = KHORA_GPU_HARDWARE});
    stage_run(&set, 2);
    long calls = allocator.calls;
    for (int cut = 0; cut < 10; cut++) {
        stage_load(&set, 0, cut % 2 == 0 ? 2.5f : 1);
        assert_true(stage_run(&set, 100).switches > 0);
    }
    assert_int_equal(allocator.calls, calls);
    stage_end(&set);
    assert_int_equal(allocator.live, 0);
}

static void any_allocation_may_fail(void**) {
    for (long failing = 1, calls = 1; failing <= calls; failing++) {
        test_allocator allocator = {.fail_at = failing};
        test_log log = {};
        stage set = {.machine.agents = set.agents};
        rig_agent* agent = stage_add_empty(&set, "render");
        rig_offer(agent, "Low", 0.5f, 1, 0);
        khora_runtime_desc desc = {.allocator = test_allocator_hooks(&allocator), .logger = test_log_hooks(&log)};
        assert_true(rig_create_runtime(&set.machine, desc, nullptr) || rig_create_runtime(&set.machine, desc, nullptr));
        assert_true(rig_add_agents(&set.machine, nullptr) || rig_add_agents(&set.machine, nullptr));
        rig_offer(agent, "High", 1, 2, 0);
        stage_run(&set, 60);
        assert_int_equal(agent->ran, 1);
        khora_runtime_destroy(set.machine.runtime);
        assert_int_equal(allocator.live, 0);
        calls = allocator.calls;
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blocked_negotiation_delays_no_frame),
        cmocka_unit_test(frames_that_switch_allocate_nothing),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests_name("dcc", tests, nullptr, nullptr);
}
