#include "fixture.h"

#include <stdio.h>
#include <string.h>

static int64_t read_clock(void* context) {
    return ((fixture*)context)->time;
}

static void sleep_until(void* context, int64_t time) {
    fixture* test = context;
    test->time = time > test->time ? time : test->time;
}

void fixture_restart(fixture* test, khora_runtime_desc desc) {
    khora_runtime_destroy(test->runtime);
    desc.clock = (khora_clock){.now = read_clock, .sleep_until = sleep_until, .context = test};
    desc.allocator = test_allocator_hooks(&test->memory);
    desc.logger = test_log_hooks(&test->log);
    desc.world = desc.world != nullptr ? desc.world : &test->world;
    desc.no_threads = desc.threads == 0;
    test->runtime = khora_runtime_create(&desc, &test->error);
    assert_true(test->runtime != nullptr || test->memory.fail_at != 0);
}

int fixture_set_up(void** state) {
    *state = khora_allocate(nullptr, 1, sizeof(fixture));
    fixture_restart(*state, (khora_runtime_desc){});
    return 0;
}

int fixture_tear_down(void** state) {
    fixture* test = *state;
    khora_runtime_destroy(test->runtime);
    long leaks = test->memory.live;
    khora_release(nullptr, test);
    return leaks != 0;
}

const char* fixture_frame(fixture* test) {
    test->trace[0] = '\0';
    assert_int_equal(khora_runtime_frame(test->runtime, &test->error), KHORA_OK);
    return test->trace;
}

void fixture_note(fixture* test, const char* word) {
    size_t used = strlen(test->trace);
    snprintf(test->trace + used, sizeof test->trace - used, "%s%s", used > 0 ? " " : "", word);
}

void fixture_spend(fixture* test, int64_t time) {
    test->time += time;
}

khora_result actor_act(actor* self) {
    fixture_note(self->fixture, self->name);
    fixture_spend(self->fixture, self->cost);
    return self->result;
}

khora_result actor_execute(void* state, khora_engine_context*) {
    return actor_act(state);
}

khora_agent_id fixture_add(fixture* test, khora_agent agent) {
    khora_agent_id id = khora_add_agent(test->runtime, &agent, &test->error);
    if (id.generation == 0) {
        fail_msg("%s", test->error.message);
    }
    return id;
}

khora_agent_id fixture_add_actor(actor* self, khora_agent_info info) {
    info.name = self->name;
    info.state = self;
    return fixture_add(self->fixture, (khora_agent){.info = info, .execute = actor_execute});
}

void meet(atomic_int* arrivals, int count) {
    ++*arrivals;
    while (*arrivals < count) {
        khora_sleep_until(nullptr, khora_now(nullptr) + MILLISECOND / 10);
    }
}
