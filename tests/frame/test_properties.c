// Seeded random graphs of agents: determinism, steady memory, and injected failures.
#include "fixture.h"

#include <stdio.h>

enum { AGENTS = 40, SLOTS = 12, PARTS = 4 };

typedef struct graph graph;

typedef struct node {
    graph* graph;
    char name[12];
    int index;
    int64_t cost;
    khora_dependency dependencies[3];
    int needs[3];
    khora_slot_type writes[2];
    khora_agent_info info;
    uint64_t parts[PARTS];
    uint64_t task_result;
    uint64_t finished_frame; // Plus one.
} node;

struct graph {
    fixture* fixture;
    int count;
    uint64_t world;
    char slot_names[SLOTS][16];
    khora_slot_type slots[SLOTS];
    node nodes[AGENTS];
    atomic_int misordered;
    atomic_long lane_calls;
    long failing_call;
};

static uint64_t hash_deck(const graph* agents, const khora_slots* deck, uint64_t hash) {
    for (int i = 0; i < SLOTS; i++) {
        const uint64_t* value = khora_slots_get(deck, agents->slots[i]);
        hash = khora_hash(hash, value != nullptr ? value : &(uint64_t){0}, sizeof *value);
    }
    return hash;
}

static void hash_part(void* state, size_t part, size_t) {
    node* self = state;
    self->parts[part] = khora_hash(self->parts[part], &part, sizeof part);
}

static void finish_in_task(void* state) {
    node* self = state;
    self->task_result = khora_hash(self->task_result, self->parts, sizeof self->parts);
}

static khora_result maybe_fail(void* state, khora_lane_context*) {
    graph* agents = ((node*)state)->graph;
    return ++agents->lane_calls == agents->failing_call ? KHORA_ERROR_FAILED : KHORA_OK;
}

static khora_result prepare_node(void* state, khora_lane_context* context) {
    const uint64_t* world = context->engine->world_view;
    if (score_put(context->slots, &(score){world != nullptr ? (int64_t)(*world / 2) : 0}) == nullptr) {
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    return maybe_fail(state, context);
}

static khora_result clean_up_node(void* state, khora_lane_context* context) {
    score_remove(context->slots);
    return maybe_fail(state, context);
}

// Mixes all that it can see into all that it may write, so that any change of order shows.
static khora_result execute_node(void* state, khora_lane_context* context) {
    node* self = state;
    const khora_engine_context* engine = context->engine;
    for (int i = 0; i < self->info.timing.dependency_count; i++) {
        bool is_hard = self->dependencies[i].kind == KHORA_DEPENDENCY_HARD;
        self->graph->misordered +=
            is_hard && self->graph->nodes[self->needs[i]].finished_frame != engine->time->frame + 1;
    }
    self->parts[0] = hash_deck(self->graph, engine->deck, (uint64_t)(score_get(context->slots)->points + self->index));
    khora_parallel_for(self->index % 4 == 0 ? engine->pool : nullptr, PARTS, 1, hash_part, self);
    for (int i = 0; i < self->info.deck_write_count; i++) {
        khora_slots_put(engine->deck, self->writes[i], &self->parts[0]);
    }
    if (engine->world != nullptr) {
        *(uint64_t*)engine->world = self->parts[0];
    }
    weather_put(khora_blackboard(engine->frame), &(weather){1});
    fixture_spend(self->graph->fixture, self->cost);
    self->finished_frame = engine->time->frame + 1;
    khora_result result = khora_spawn_task(engine->frame, finish_in_task, self);
    return result == KHORA_OK ? maybe_fail(state, context) : result;
}

// Dependencies point to lower indices, and phases rise with the index, so every graph is valid.
static void invent_node(graph* agents, int index, khora_random* random) {
    node* self = &agents->nodes[index];
    *self = (node){.graph = agents, .index = index, .cost = 100 << khora_random_below(random, 12)};
    snprintf(self->name, sizeof self->name, "%d", index);
    int access = khora_random_below(random, 10);
    self->info = (khora_agent_info){
        .name = self->name,
        .state = self,
        .timing = {.phases = (khora_phase)KHORA_PHASE_OBSERVE << (3 * index / agents->count),
                   .importance = (khora_importance)khora_random_below(random, 3),
                   .priority = (float)khora_random_below(random, 3),
                   .dependencies = self->dependencies,
                   .dependency_count = index > 0 ? khora_random_below(random, 4) : 0},
        .access = access == 0 ? KHORA_ACCESS_EXCLUSIVE : (khora_access)(1 + access % 2),
        .deck_writes = self->writes,
        .deck_write_count = khora_random_below(random, 3),
    };
    for (int i = 0; i < self->info.timing.dependency_count; i++) {
        self->needs[i] = khora_random_below(random, index);
        self->dependencies[i].agent = agents->nodes[self->needs[i]].name;
        self->dependencies[i].kind = (khora_dependency_kind)khora_random_below(random, 3);
    }
    for (int i = 0; i < self->info.deck_write_count; i++) {
        self->writes[i] = agents->slots[khora_random_below(random, SLOTS)];
    }
}

static void invent_graph(graph* agents, fixture* test, int count, uint64_t seed) {
    *agents = (graph){.fixture = test, .count = count};
    for (int i = 0; i < SLOTS; i++) {
        char* name = agents->slot_names[i];
        snprintf(name, sizeof agents->slot_names[i], "slot%d", i);
        agents->slots[i] = (khora_slot_type){name, sizeof(uint64_t), alignof(uint64_t), khora_slot_key(name)};
    }
    khora_random random = {seed};
    for (int i = 0; i < count; i++) {
        invent_node(agents, i, &random);
    }
}

// Each call that fails is made again, as a host might: only one failure is ever injected.
static void start_graph(graph* agents, khora_runtime_desc desc) {
    fixture* test = agents->fixture;
    desc.world = &agents->world;
    fixture_restart(test, desc);
    if (test->runtime == nullptr) {
        assert_int_equal(test->error.code, KHORA_ERROR_OUT_OF_MEMORY);
        fixture_restart(test, desc);
    }
    static const khora_level levels[] = {{.value = 1}, {.value = 2}};
    khora_lane lane = {.name = "Mix",
                       .on_initialize = maybe_fail,
                       .prepare = prepare_node,
                       .execute = execute_node,
                       .cleanup = clean_up_node,
                       .levels = levels,
                       .level_count = 2};
    for (int i = 0; i < agents->count; i++) {
        // 7 shares no factor with any count used, so this registers them all, out of order.
        khora_stock_agent agent = {.info = agents->nodes[i * 7 % agents->count].info, .lanes = &lane, .lane_count = 1};
        if (khora_add_stock_agent(test->runtime, &agent, &test->error).generation == 0) {
            assert_contains(test->error.message, agents->failing_call != 0 ? "on_initialize" : "memory");
            assert_int_not_equal(khora_add_stock_agent(test->runtime, &agent, nullptr).generation, 0);
        }
    }
}

static uint64_t run_graph(graph* agents, int frames) {
    uint64_t hash = 0;
    for (int frame = 0; frame < frames; frame++) {
        fixture_frame(agents->fixture);
        hash = hash_deck(agents, khora_runtime_context(agents->fixture->runtime)->deck, hash ^ agents->world);
        for (int i = 0; i < agents->count; i++) {
            hash = khora_hash(hash, &agents->nodes[i].task_result, sizeof(uint64_t));
        }
    }
    assert_int_equal(agents->misordered, 0);
    return hash;
}

static void assert_all_completed(const graph* agents) {
    const khora_runtime* runtime = agents->fixture->runtime;
    for (int i = 0; i < agents->count; i++) {
        assert_int_equal(khora_agent_outcome(runtime, khora_find_agent(runtime, agents->nodes[i].name)),
                         KHORA_OUTCOME_COMPLETED);
    }
}

static void results_are_the_same_on_any_number_of_threads(void** state) {
    graph agents;
    uint64_t previous_seeds_hash = 0;
    for (uint64_t seed = 0; seed < 25; seed++) {
        const int threads[] = {1, 2, 8};
        uint64_t hashes[3];
        for (int i = 0; i < 3; i++) {
            invent_graph(&agents, *state, AGENTS, seed);
            start_graph(&agents, (khora_runtime_desc){.threads = threads[i], .gorna.quality = KHORA_QUALITY_MAX});
            hashes[i] = run_graph(&agents, 12);
            assert_all_completed(&agents);
        }
        assert_true(hashes[0] == hashes[1] && hashes[0] == hashes[2] && hashes[0] != previous_seeds_hash);
        previous_seeds_hash = hashes[0];
    }
}

// The target is too short for all the work, so this covers skipping and GORNA's choices too.
static void a_manual_clock_and_no_threads_repeat_exactly(void** state) {
    fixture* test = *state;
    graph agents;
    uint64_t hashes[2];
    int64_t times[2];
    for (int i = 0; i < 2; i++) {
        test->time = 0;
        invent_graph(&agents, test, AGENTS, 1);
        start_graph(&agents, (khora_runtime_desc){.target_fps = 1000});
        hashes[i] = run_graph(&agents, 500);
        times[i] = test->time;
    }
    assert_true(hashes[0] == hashes[1] && times[0] == times[1]);
}

static void a_steady_frame_allocates_nothing(void** state) {
    fixture* test = *state;
    graph agents;
    for (int threads = 0; threads <= 4; threads += 4) {
        invent_graph(&agents, test, AGENTS, 2);
        start_graph(&agents, (khora_runtime_desc){.threads = threads, .target_fps = 2});
        run_graph(&agents, 2);
        long calls = test->memory.calls;
        run_graph(&agents, 150);
        khora_pin(test->runtime, "3", "Mix@1", nullptr);
        run_graph(&agents, 150);
        assert_int_equal(test->memory.calls, calls);
    }
}

static void survive_one_failure(graph* agents) {
    fixture* test = agents->fixture;
    start_graph(agents, (khora_runtime_desc){.gorna.quality = KHORA_QUALITY_MAX});
    for (int frame = 0; frame < 3; frame++) {
        khora_result result = khora_runtime_frame(test->runtime, nullptr);
        assert_true(result == KHORA_OK || result == KHORA_ERROR_OUT_OF_MEMORY);
    }
    test->memory.fail_at = 0;
    agents->failing_call = 0;
    run_graph(agents, 1);
    assert_all_completed(agents);
    khora_runtime_destroy(test->runtime);
    test->runtime = nullptr;
    assert_int_equal(test->memory.live, 0);
}

static void any_one_allocation_may_fail(void** state) {
    fixture* test = *state;
    graph agents;
    long failing = 0;
    do {
        invent_graph(&agents, test, 6, 3);
        test->memory.calls = 0;
        test->memory.fail_at = ++failing;
        survive_one_failure(&agents);
    } while (failing < test->memory.calls);
    assert_true(failing > 50);
}

static void any_one_lane_call_may_fail(void** state) {
    graph agents;
    for (long failing = 1; failing <= 6 + 3 * 6 * 3; failing++) {
        invent_graph(&agents, *state, 6, 3);
        agents.failing_call = failing;
        survive_one_failure(&agents);
        assert_true(agents.lane_calls >= failing);
    }
}

typedef struct stubborn {
    atomic_int calls;
    atomic_int arrivals;
} stubborn;

static void publish_pointer(void* state, const khora_engine_context*, void* published) {
    *(void**)published = state;
}

// The second call lasts until the test lets it go, which is longer than any second.
static void negotiate_for_ever(const void* published, const khora_request*, khora_response* response) {
    stubborn* self = *(void* const*)published;
    if (++self->calls == 2) {
        meet(&self->arrivals, 2);
    }
    response->option_count = 1;
    response->options[0] = (khora_strategy_option){.name = "Only", .quality = 1, .estimate = 1};
}

static khora_result count_frame(void*, khora_engine_context* context) {
    ++*(int*)context->world;
    return KHORA_OK;
}

static void a_blocked_negotiation_holds_up_no_frame(void** state) {
    fixture* test = *state;
    fixture_restart(test, (khora_runtime_desc){.threads = 2});
    stubborn self = {};
    khora_agent_id id = fixture_add(test, (khora_agent){.info = {.name = "a", .state = &self},
                                                        .execute = count_frame,
                                                        .publish = publish_pointer,
                                                        .published_size = sizeof(void*),
                                                        .negotiate = negotiate_for_ever});
    while (self.arrivals == 0) {
        fixture_frame(test);
    }
    test->world = 0;
    for (int frame = 0; frame < 10000; frame++) {
        fixture_frame(test);
    }
    assert_int_equal(test->world, 10000);
    assert_int_equal(self.calls, 2);
    meet(&self.arrivals, 2);
    khora_remove_agent(test->runtime, id, nullptr);
}

int run_property_tests() {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(results_are_the_same_on_any_number_of_threads),
        FIXTURE_TEST(a_manual_clock_and_no_threads_repeat_exactly),
        FIXTURE_TEST(a_steady_frame_allocates_nothing),
        FIXTURE_TEST(any_one_allocation_may_fail),
        FIXTURE_TEST(any_one_lane_call_may_fail),
        FIXTURE_TEST(a_blocked_negotiation_holds_up_no_frame),
    };
    return cmocka_run_group_tests_name("properties", tests, nullptr, nullptr);
}
