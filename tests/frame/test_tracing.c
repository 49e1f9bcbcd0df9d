#include "fixture.h"

#include <stdio.h>
#include <string.h>

static void note_span(void* state, const khora_span* span) {
    char word[2 * KHORA_NAME_SIZE];
    snprintf(word, sizeof word, "%c:%s/%s#%d", "HFPALTWG"[span->kind], span->name,
             span->detail != nullptr ? span->detail : "", (int)span->number);
    fixture_note(state, word);
}

static void do_nothing(void*) {
}

static khora_result spawn_and_report(void*, khora_lane_context* context) {
    khora_report_span(context->engine->pool, &(khora_span){.name = "own"});
    return khora_spawn_task(context->engine->frame, do_nothing, nullptr);
}

static khora_result wait_a_little(void*, khora_engine_context* context) {
    khora_report_wait(context->runtime, 1);
    return KHORA_OK;
}

static void spans_come_innermost_first_and_only_while_wanted(void** state) {
    fixture* test = *state;
    khora_lane lane = {"Lane", .execute = spawn_and_report};
    khora_stock_agent agent = {.info.name = "late", .lanes = &lane, .lane_count = 1};
    assert_int_not_equal(khora_add_stock_agent(test->runtime, &agent, nullptr).generation, 0);
    actor early = {test, "early"};
    fixture_add_actor(&early, (khora_agent_info){.timing.phases = KHORA_PHASE_INIT});
    khora_add_hook(test->runtime, &(khora_hook){.point = KHORA_HOOK_DRAIN, .run = wait_a_little}, nullptr);
    assert_string_equal(fixture_frame(test), "early");

    khora_tracer tracer = {note_span, test};
    assert_int_equal(khora_add_tracer(test->runtime, tracer, nullptr), KHORA_OK);
    assert_string_equal(fixture_frame(test),
                        "P:Choose/#0 early A:early/Init#0 P:Init/#0 H:own/#0 L:Lane/execute#0 "
                        "A:late/Output#1 P:Output/#0 T:task/#0 W:Wait/#0 H:Drain hooks/#0 F:Frame/#1");
    khora_remove_tracer(test->runtime, tracer);
    assert_string_equal(fixture_frame(test), "early");
}

static void count_by_thread(void* state, const khora_span* span) {
    int* counts = state;
    counts[span->thread] += span->kind == KHORA_SPAN_TASK;
}

static void meet_the_other(void* state, size_t, size_t) {
    meet(state, 2);
}

static void each_thread_has_its_number_for_every_tracer(void** state) {
    fixture* test = *state;
    fixture_restart(test, (khora_runtime_desc){.threads = 2});
    int counts[5][2] = {};
    for (int i = 0; i < 5; i++) {
        assert_int_equal(khora_add_tracer(test->runtime, (khora_tracer){count_by_thread, counts[i]}, nullptr),
                         i < 4 ? KHORA_OK : KHORA_ERROR_LIMIT);
    }
    atomic_int arrivals = 0;
    khora_parallel_for(khora_runtime_context(test->runtime)->pool, 2, 1, meet_the_other, &arrivals);
    assert_memory_equal(counts, ((int[5][2]){{1, 1}, {1, 1}, {1, 1}, {1, 1}}), sizeof counts);
}

int run_tracing_tests() {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(spans_come_innermost_first_and_only_while_wanted),
        FIXTURE_TEST(each_thread_has_its_number_for_every_tracer),
    };
    return cmocka_run_group_tests_name("tracing", tests, nullptr, nullptr);
}
