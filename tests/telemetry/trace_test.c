#include "game.h"

#include "trace_check.h"

#define TRACE "trace.json"

enum { TRACED_FRAMES = 40 };

static void count_up(void* state, size_t begin, size_t end) {
    atomic_fetch_add((atomic_size_t*)state, end - begin);
    khora_sleep_until(nullptr, khora_now(nullptr) + 20000);
}

static void run_task(void* state) {
    count_up(state, 0, 1);
}

// Its passes claim to overlap those of the frame before, as a real GPU's do.
static khora_result work(void* state, khora_lane_context* context) {
    const khora_engine_context* engine = context->engine;
    khora_parallel_for(engine->pool, 4, 1, count_up, state);
    int64_t now = khora_now(nullptr);
    khora_report_span(engine->pool, &(khora_span){KHORA_SPAN_GPU, "pass", "first", now, now + 5000000});
    return khora_spawn_task(engine->frame, run_task, state);
}

static khora_result work_in_background(void* state, khora_lane_context* context) {
    khora_parallel_for(context->engine->pool, 4, 1, count_up, state);
    return KHORA_OK;
}

static void a_trace_of_threads_nests_and_has_everything(void**) {
    khora_runtime* runtime = khora_runtime_create(&(khora_runtime_desc){.threads = 3, .target_fps = 1000}, nullptr);
    khora_trace_writer* writer = khora_trace_writer_open(runtime, TRACE, nullptr);
    assert_non_null(writer);
    atomic_size_t count = 0;
    const khora_lane lanes[] = {
        {"A", &count, .execute = work},
        {"B", &count, .execute = work},
        {"Job", &count, .execute = work_in_background, .runs_as_job = true},
    };
    const khora_stock_agent agents[] = {
        {{"first", .access = KHORA_ACCESS_ISOLATED}, &lanes[0], 2},
        {{"\"second\"", .access = KHORA_ACCESS_ISOLATED}, &lanes[0], 1},
        {{"third", .timing.phases = KHORA_PHASE_INIT}, &lanes[2], 1},
    };
    for (int i = 0; i < KHORA_COUNT(agents); i++) {
        assert_int_not_equal(khora_add_stock_agent(runtime, &agents[i], nullptr).generation, 0);
    }
    for (int frame = 0; frame < TRACED_FRAMES; frame++) {
        khora_pin(runtime, "first", frame < 10 ? "A" : "B", nullptr);
        assert_int_equal(khora_runtime_frame(runtime, nullptr), KHORA_OK);
    }
    khora_runtime_destroy(runtime);
    assert_int_equal(khora_trace_writer_close(writer, nullptr), KHORA_OK);

    json_t* events = test_read_trace(TRACE);
    const char* const in_each_frame[] = {"Frame", "Init", "Output", "first", "\"second\"", "Frame time", "Quality"};
    for (int i = 0; i < KHORA_COUNT(in_each_frame); i++) {
        assert_int_equal(test_count_events(events, "name", in_each_frame[i]), TRACED_FRAMES);
    }
    assert_int_equal(test_count_events(events, "name", "B"), TRACED_FRAMES - 10);
    assert_int_equal(test_count_events(events, "name", "task"), 2 * TRACED_FRAMES);
    assert_int_equal(test_count_events(events, "cat", "gpu"), 2 * TRACED_FRAMES);
    assert_int_equal(test_count_events(events, "name", "first: A -> B"), 1);
    assert_true(test_count_events(events, "name", "parallel for") >= 2 * TRACED_FRAMES);
    assert_true(test_count_events(events, "name", "Job") > 0);
    json_decref(events);
}

static void a_trace_is_whole_before_it_is_closed(void**) {
    remove(TRACE);
    khora_runtime* runtime = khora_runtime_create(nullptr, nullptr);
    khora_trace_writer* writer = khora_trace_writer_open(runtime, TRACE, nullptr);
    for (int frames = 1; frames <= 2; frames++) {
        khora_runtime_frame(runtime, nullptr);
        for (bool has_frame = false; !has_frame; usleep(5000)) {
            json_t* trace = json_load_file(TRACE, 0, nullptr);
            has_frame = test_count_events(json_object_get(trace, "traceEvents"), "name", "Frame") == frames;
            json_decref(trace);
        }
    }
    khora_runtime_destroy(runtime);
    assert_int_equal(khora_trace_writer_close(writer, nullptr), KHORA_OK);
}

int run_trace_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_of_threads_nests_and_has_everything),
        cmocka_unit_test(a_trace_is_whole_before_it_is_closed),
    };
    return cmocka_run_group_tests_name("trace", tests, nullptr, nullptr);
}
