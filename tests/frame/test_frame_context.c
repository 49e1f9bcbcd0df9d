// The blackboard, stages and spawned tasks.
#include "fixture.h"

#include <stdio.h>
#include <string.h>

static const int thread_counts[] = {1, 2, 8};

static void the_blackboard_keeps_old_values_whole_and_lasts_one_frame(void** state) {
    fixture* test = *state;
    khora_slots* board = khora_blackboard(khora_runtime_begin_frame(test->runtime)->frame);
    const score* first = score_put(board, &(score){1});
    score_put(board, &(score){2});
    assert_int_equal(first->points, 1);
    assert_int_equal(score_get(board)->points, 2);
    khora_runtime_end_frame(test->runtime);
    assert_null(khora_runtime_context(test->runtime)->frame);
    assert_null(score_get(khora_blackboard(khora_runtime_begin_frame(test->runtime)->frame)));
}

static void frame_memory_never_overlaps(void** state) {
    fixture* test = *state;
    khora_random random = {3};
    for (int round = 0; round < 5; round++) {
        khora_frame_context* frame = khora_runtime_begin_frame(test->runtime)->frame;
        unsigned char* blocks[50];
        size_t sizes[50];
        for (int i = 0; i < 50; i++) {
            sizes[i] = 1 + (size_t)khora_random_below(&random, 1 << (i % 18));
            blocks[i] = memset(khora_frame_allocate(frame, sizes[i]), i, sizes[i]);
            assert_int_equal((uintptr_t)blocks[i] % 64, 0);
        }
        for (int i = 0; i < 50; i++) {
            assert_true(blocks[i][0] == i && blocks[i][sizes[i] - 1] == i);
        }
        assert_null(khora_frame_allocate(frame, SIZE_MAX));
        khora_runtime_end_frame(test->runtime);
    }
}

typedef struct brood {
    khora_frame_context* frame;
    atomic_int to_spawn;
    atomic_int ran;
    int ran_at_drain;
} brood;

static void breed(void* state) {
    brood* tasks = state;
    for (int child = 0; child < 2 && tasks->to_spawn-- > 0; child++) {
        khora_spawn_task(tasks->frame, breed, tasks);
    }
    tasks->ran++;
}

static khora_result start_breeding(void* state, khora_engine_context* context) {
    brood* tasks = state;
    tasks->ran_at_drain = tasks->ran;
    tasks->frame = context->frame;
    tasks->to_spawn = 199;
    return khora_spawn_task(context->frame, breed, tasks);
}

static void tasks_finish_before_the_drain_and_the_frames_end(void** state) {
    fixture* test = *state;
    for (int i = 0; i < KHORA_COUNT(thread_counts); i++) {
        fixture_restart(test, (khora_runtime_desc){.threads = thread_counts[i]});
        brood tasks = {};
        fixture_add(test, (khora_agent){.info = {.name = "a", .state = &tasks}, .execute = start_breeding});
        khora_add_hook(test->runtime, &(khora_hook){.point = KHORA_HOOK_DRAIN, .run = start_breeding, .state = &tasks},
                       nullptr);
        for (int frame = 0; frame < 20; frame++) {
            tasks.ran = 0;
            fixture_frame(test);
            assert_int_equal(tasks.ran_at_drain, 200);
            assert_int_equal(tasks.ran, 400);
        }
    }
}

// Each even runner waits for a value from the next one.
typedef struct runner {
    fixture* fixture;
    char name[12];
    struct runner* source;
    int64_t cost;
    uint64_t value;
} runner;

static khora_result relay(void* state, khora_engine_context* context) {
    runner* self = state;
    fixture_spend(self->fixture, self->cost);
    if (self->source == nullptr) {
        self->value = context->time->frame;
        khora_stage_mark_done(khora_frame_stage(context->frame, self->name));
        return KHORA_OK;
    }
    khora_result result = khora_stage_wait(khora_frame_stage(context->frame, self->source->name), context->error);
    self->value = self->source->value;
    return result;
}

static void check_relay(fixture* test, int threads, int64_t cost) {
    fixture_restart(test, (khora_runtime_desc){.threads = threads});
    runner runners[200];
    for (int i = 0; i < KHORA_COUNT(runners); i++) {
        runners[i] = (runner){.fixture = test, .source = i % 2 == 0 ? &runners[i + 1] : nullptr, .cost = cost};
        snprintf(runners[i].name, sizeof runners[i].name, "%d", i);
        khora_agent_info info = {.name = runners[i].name, .state = &runners[i], .access = KHORA_ACCESS_ISOLATED};
        fixture_add(test, (khora_agent){.info = info, .execute = relay});
    }
    for (int frame = 0; frame < 10; frame++) {
        fixture_frame(test);
        for (int i = 0; i < KHORA_COUNT(runners); i++) {
            assert_int_equal(runners[i].value, frame);
        }
    }
    assert_int_equal(test_log_count(&test->log, "failed"), 0);
}

// The costs make the wave run inline, in chunks of several agents, and one agent at a time.
static void an_agent_may_wait_for_others_of_its_wave(void** state) {
    for (int i = 0; i < KHORA_COUNT(thread_counts); i++) {
        check_relay(*state, thread_counts[i], 0);
        check_relay(*state, thread_counts[i], 300);
        check_relay(*state, thread_counts[i], 50000);
    }
}

static khora_result wait_for_nobody(void* state, khora_engine_context* context) {
    fixture_spend(state, MILLISECOND);
    return khora_stage_wait(khora_frame_stage(context->frame, "never"), context->error);
}

static void a_wait_that_cannot_end_fails_and_does_not_hang(void** state) {
    fixture* test = *state;
    for (int i = 0; i < KHORA_COUNT(thread_counts); i++) {
        fixture_restart(test, (khora_runtime_desc){.threads = thread_counts[i]});
        khora_agent agent = {.info = {.name = "a", .state = test, .access = KHORA_ACCESS_ISOLATED},
                             .execute = wait_for_nobody};
        khora_agent_id first = fixture_add(test, agent);
        agent.info.name = "b";
        khora_agent_id second = fixture_add(test, agent);
        for (int frame = 0; frame < 5; frame++) {
            fixture_frame(test);
            assert_int_equal(khora_agent_outcome(test->runtime, first), KHORA_OUTCOME_FAILED);
            assert_int_equal(khora_agent_outcome(test->runtime, second), KHORA_OUTCOME_FAILED);
        }
    }
    assert_true(test_log_count(&test->log, "marks stage \"never\" as done") > 0);
}

typedef struct patient_task {
    khora_stage* stage;
    khora_result result;
} patient_task;

static void wait_in_task(void* state) {
    patient_task* task = state;
    task->result = khora_stage_wait(task->stage, nullptr);
}

static khora_result spawn_waiter(void* state, khora_engine_context* context) {
    *(patient_task*)state = (patient_task){khora_frame_stage(context->frame, "late"), KHORA_PENDING};
    return khora_spawn_task(context->frame, wait_in_task, state);
}

// Slow enough for the waiter to give up spinning, and to be counted as stuck.
static khora_result mark_slowly(void*, khora_engine_context* context) {
    khora_sleep_until(nullptr, khora_now(nullptr) + 3 * MILLISECOND);
    khora_stage_mark_done(khora_frame_stage(context->frame, "late"));
    return KHORA_OK;
}

static void a_task_may_wait_for_a_later_phase(void** state) {
    fixture* test = *state;
    for (int i = 0; i < KHORA_COUNT(thread_counts); i++) {
        fixture_restart(test, (khora_runtime_desc){.threads = thread_counts[i]});
        patient_task task;
        fixture_add(test, (khora_agent){.info = {.name = "a", .state = &task, .timing.phases = KHORA_PHASE_INIT},
                                        .execute = spawn_waiter});
        fixture_add(test, (khora_agent){.info.name = "b", .execute = mark_slowly});
        for (int frame = 0; frame < 5; frame++) {
            fixture_frame(test);
            assert_int_equal(task.result, KHORA_OK);
        }
    }
}

int run_frame_context_tests() {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_blackboard_keeps_old_values_whole_and_lasts_one_frame),
        FIXTURE_TEST(frame_memory_never_overlaps),
        FIXTURE_TEST(tasks_finish_before_the_drain_and_the_frames_end),
        FIXTURE_TEST(an_agent_may_wait_for_others_of_its_wave),
        FIXTURE_TEST(a_wait_that_cannot_end_fails_and_does_not_hang),
        FIXTURE_TEST(a_task_may_wait_for_a_later_phase),
    };
    return cmocka_run_group_tests_name("frame context", tests, nullptr, nullptr);
}
