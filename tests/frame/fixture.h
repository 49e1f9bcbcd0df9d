// A runtime whose clock, memory and log the test controls.
#pragma once

#include "support/support.h"

#include <khora/core.h>

constexpr int64_t MILLISECOND = 1000000;

typedef struct score {
    int64_t points;
} score;
KHORA_SLOT(score)

typedef struct weather {
    float wind;
} weather;
KHORA_SLOT(weather)

typedef struct fixture {
    khora_runtime* runtime;
    _Atomic int64_t time;
    test_allocator memory;
    test_log log;
    khora_error error;
    char trace[1024]; // What has run, in order. For one thread.
    int world;
} fixture;

// An agent or lane that adds its name to the trace, takes time on the clock, and returns a result.
typedef struct actor {
    fixture* fixture;
    const char* name;
    int64_t cost;
    khora_result result;
} actor;

// For cmocka. The teardown destroys the runtime and fails if memory was leaked.
int fixture_set_up(void** state);
int fixture_tear_down(void** state);
#define FIXTURE_TEST(function) cmocka_unit_test_setup_teardown(function, fixture_set_up, fixture_tear_down)

// Replaces the runtime, which starts without threads. Fills in the clock, allocator, logger and world.
void fixture_restart(fixture* test, khora_runtime_desc desc);

// Runs one frame that must succeed, and returns its trace.
const char* fixture_frame(fixture* test);

void fixture_note(fixture* test, const char* word);
khora_result actor_act(actor* self);
khora_result actor_execute(void* state, khora_engine_context* context);

// Adds an agent that must be accepted.
khora_agent_id fixture_add(fixture* test, khora_agent agent);
khora_agent_id fixture_add_actor(actor* self, khora_agent_info info);

// Makes the calling agent look long enough to be worth another thread, whatever the real time.
void fixture_spend(fixture* test, int64_t time);

// Returns once `count` threads are here at the same time, which shows that they really run side by side.
void meet(atomic_int* arrivals, int count);

int run_frame_context_tests();
int run_lane_tests();
int run_pool_tests();
int run_property_tests();
int run_registration_tests();
int run_scheduling_tests();
int run_slot_tests();
int run_stock_agent_tests();
int run_time_tests();
int run_tracing_tests();
