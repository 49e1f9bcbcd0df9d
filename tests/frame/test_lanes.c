// The lane lifecycle, driven by a hand-written agent.
#include "fixture.h"

typedef struct owner {
    fixture* fixture;
    khora_lane lanes[2];
    khora_lane_run runs[2];
    int count;
    khora_result result;
    khora_result hook_results[3]; // For prepare, execute and cleanup.
    bool is_tidy;
    atomic_int arrivals;
    int slices;
} owner;

static khora_result add_lanes(void* state, khora_engine_context* context) {
    owner* self = state;
    for (int i = 0; i < self->count; i++) {
        self->lanes[i].state = self;
        self->runs[i].lane = khora_add_lane(context, &self->lanes[i]);
        if (self->runs[i].lane == nullptr) {
            return context->error->code;
        }
    }
    return KHORA_OK;
}

static khora_result run_lanes(void* state, khora_engine_context* context) {
    owner* self = state;
    assert_null(weather_get(context->lane_inputs));
    weather_put(context->lane_inputs, &(weather){(float)context->time->frame});
    self->result = self->count == 1 ? khora_run_lane(context, self->runs[0].lane, self->runs[0].level)
                                    : khora_run_lanes(context, self->runs, self->count);
    return self->result;
}

static khora_agent_id add_owner(owner* self) {
    khora_slot_type writes = score_slot();
    khora_agent_info info = {
        .name = "owner", .state = self, .deck_writes = &writes, .deck_write_count = 1, .on_initialize = add_lanes};
    return khora_add_agent(self->fixture->runtime, &(khora_agent){.info = info, .execute = run_lanes},
                           &self->fixture->error);
}

static khora_result traced_prepare(void* state, khora_lane_context* context) {
    owner* self = state;
    fixture_note(self->fixture, "prepare");
    assert_int_equal(khora_lane_current_stage(self->runs[0].lane), KHORA_LANE_PREPARING);
    assert_null(context->engine->world);
    assert_null(score_get(context->slots));
    score_put(context->slots, &(score){100 + (int64_t)weather_get(context->slots)->wind});
    return self->hook_results[0];
}

static khora_result traced_execute(void* state, khora_lane_context* context) {
    owner* self = state;
    fixture_note(self->fixture, "execute");
    assert_int_equal(khora_lane_current_stage(self->runs[0].lane), KHORA_LANE_EXECUTING);
    score_put(context->engine->deck, score_get(context->slots));
    return self->hook_results[1] == KHORA_OK ? KHORA_OK : khora_fail(context->error, self->hook_results[1], "no fuel");
}

static khora_result traced_cleanup(void* state, khora_lane_context* context) {
    owner* self = state;
    fixture_note(self->fixture, "cleanup");
    assert_int_equal(khora_lane_current_stage(self->runs[0].lane), KHORA_LANE_CLEANING);
    if (self->is_tidy) {
        score_remove(context->slots);
    }
    return self->hook_results[2];
}

static khora_result traced_initialize(void* state, khora_lane_context* context) {
    fixture_note(((owner*)state)->fixture, "initialize");
    return weather_get(context->engine->services) != nullptr ? KHORA_OK : KHORA_ERROR_MISSING_SERVICE;
}

static void traced_shutdown(void* state) {
    fixture_note(((owner*)state)->fixture, "shutdown");
}

static const khora_lane traced_lane = {
    .name = "Traced", .prepare = traced_prepare, .execute = traced_execute, .cleanup = traced_cleanup};

static void a_lane_lives_from_initialize_to_shutdown(void** state) {
    fixture* test = *state;
    owner self = {.fixture = test, .lanes = {traced_lane}, .count = 1, .is_tidy = true};
    self.lanes[0].on_initialize = traced_initialize;
    self.lanes[0].on_shutdown = traced_shutdown;
    assert_int_equal(add_owner(&self).generation, 0);
    assert_int_equal(test->error.code, KHORA_ERROR_MISSING_SERVICE);
    assert_contains(test->error.message, "lane Traced failed in on_initialize: a service is missing");

    khora_engine_context* host = khora_runtime_context(test->runtime);
    weather_put(host->services, &(weather){});
    khora_agent_id id = add_owner(&self);
    assert_string_equal(test->trace, "initialize initialize");
    fixture_frame(test);
    assert_string_equal(fixture_frame(test), "prepare execute cleanup");
    assert_int_equal(score_get(host->deck)->points, 101);
    assert_int_equal(khora_lane_current_stage(self.runs[0].lane), KHORA_LANE_INITIALIZED);
    khora_remove_agent(test->runtime, id, nullptr);
    assert_string_equal(test->trace, "prepare execute cleanup shutdown");
    assert_int_equal(test->log.count, 0);
}

static void cleanup_always_runs_and_the_first_error_stands(void** state) {
    fixture* test = *state;
    owner self = {.fixture = test, .lanes = {traced_lane}, .count = 1, .is_tidy = true};
    add_owner(&self);
    self.hook_results[1] = KHORA_ERROR_DEVICE;
    self.hook_results[2] = KHORA_ERROR_IO;
    assert_string_equal(fixture_frame(test), "prepare execute cleanup");
    assert_int_equal(self.result, KHORA_ERROR_DEVICE);
    assert_int_equal(test_log_count(&test->log, "lane Traced failed in execute: no fuel"), 1);

    self.hook_results[0] = KHORA_ERROR_MISSING_DATA;
    assert_string_equal(fixture_frame(test), "prepare cleanup");
    assert_int_equal(self.result, KHORA_ERROR_MISSING_DATA);

    self.hook_results[0] = KHORA_OK;
    self.hook_results[1] = KHORA_OK;
    fixture_frame(test);
    assert_int_equal(self.result, KHORA_ERROR_IO);

    self.runs[0].level = 1;
    assert_string_equal(fixture_frame(test), "");
    assert_int_equal(test_log_count(&test->log, "lane Traced has no level 1"), 1);
}

static void a_slot_left_behind_is_reported_and_cleared(void** state) {
    fixture* test = *state;
    owner self = {.fixture = test, .lanes = {traced_lane}, .count = 1};
    add_owner(&self);
    fixture_frame(test);
    assert_int_equal(test_log_count(&test->log, "lane Traced of agent owner left score in its slots"), 1);
    fixture_frame(test); // `prepare` checks that the slot is gone.
}

static khora_result write_to_deck(void*, khora_lane_context* context) {
    score_put(context->engine->deck, &(score){1});
    return KHORA_OK;
}

static khora_result note_execute(void* state, khora_lane_context*) {
    fixture_note(((owner*)state)->fixture, "execute");
    return KHORA_OK;
}

static void prepare_cannot_write_output(void** state) {
    fixture* test = *state;
    owner self = {
        .fixture = test, .lanes = {{.name = "A", .prepare = write_to_deck, .execute = note_execute}}, .count = 1};
    khora_agent_id id = add_owner(&self);
    fixture_frame(test);
    assert_null(score_get(khora_runtime_context(test->runtime)->deck));
    assert_int_equal(khora_agent_outcome(test->runtime, id), KHORA_OUTCOME_FAILED);
    assert_int_equal(test_log_count(&test->log, "cannot write score: `prepare` only reads"), 1);
}

static khora_result prepare_together(void* state, khora_lane_context* context) {
    owner* self = state;
    fixture_spend(self->fixture, MILLISECOND);
    if (context->engine->time->frame > 0) {
        meet(&self->arrivals, 2);
    }
    return KHORA_OK;
}

static void long_prepares_run_side_by_side(void** state) {
    fixture* test = *state;
    fixture_restart(test, (khora_runtime_desc){.threads = 2});
    khora_lane lane = {.name = "A", .prepare = prepare_together, .execute = note_execute};
    owner self = {.fixture = test, .lanes = {lane, lane}, .count = 2};
    add_owner(&self);
    fixture_frame(test);
    assert_string_equal(fixture_frame(test), "execute execute");
    assert_int_equal(self.arrivals, 2);
}

static khora_result work_in_slices(void* state, khora_lane_context* context) {
    owner* self = state;
    if (weather_get(context->slots) != nullptr || context->engine->deck != nullptr ||
        context->engine->world_view != nullptr) {
        return KHORA_ERROR_FAILED;
    }
    if (khora_pool_threads(context->engine->pool) > 1) {
        meet(&self->arrivals, 2);
    }
    score_edit(context->slots)->points += 1000;
    return --self->slices > 0 ? KHORA_PENDING : KHORA_OK;
}

static khora_result deliver(void* state, khora_lane_context* context) {
    score_put(context->engine->deck, score_get(context->slots));
    return traced_cleanup(state, context);
}

static const khora_lane job_lane = {
    .name = "Job", .prepare = traced_prepare, .execute = work_in_slices, .cleanup = deliver, .runs_as_job = true};

static void with_one_thread_a_job_takes_one_slice_a_frame(void** state) {
    fixture* test = *state;
    owner self = {.fixture = test, .lanes = {job_lane}, .count = 1, .is_tidy = true, .slices = 3};
    khora_agent_id id = add_owner(&self);
    assert_string_equal(fixture_frame(test), "prepare");
    assert_string_equal(fixture_frame(test), "");
    assert_int_equal(self.result, KHORA_PENDING);
    assert_int_equal(khora_agent_outcome(test->runtime, id), KHORA_OUTCOME_COMPLETED);
    assert_string_equal(fixture_frame(test), "cleanup");
    assert_int_equal(score_get(khora_runtime_context(test->runtime)->deck)->points, 3100);

    self.slices = 3;
    fixture_frame(test);
    khora_remove_agent(test->runtime, id, nullptr);
    assert_string_equal(test->trace, "prepare cleanup");
    assert_int_equal(test->log.count, 0);
}

static void frames_go_on_while_a_job_blocks(void** state) {
    fixture* test = *state;
    fixture_restart(test, (khora_runtime_desc){.threads = 2});
    owner self = {.fixture = test, .lanes = {job_lane}, .count = 1, .is_tidy = true, .slices = 3};
    khora_agent_id id = add_owner(&self);
    for (int frame = 0; frame < 20; frame++) {
        fixture_frame(test);
        assert_int_equal(self.result, KHORA_PENDING);
    }
    meet(&self.arrivals, 2);
    while (self.result == KHORA_PENDING) {
        fixture_frame(test);
    }
    assert_int_equal(score_get(khora_runtime_context(test->runtime)->deck)->points, 3100);

    self.slices = INT32_MAX;
    fixture_frame(test);
    khora_remove_agent(test->runtime, id, nullptr);
    assert_string_equal(test->trace, "prepare cleanup");
}

int run_lane_tests() {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_lane_lives_from_initialize_to_shutdown),
        FIXTURE_TEST(cleanup_always_runs_and_the_first_error_stands),
        FIXTURE_TEST(a_slot_left_behind_is_reported_and_cleared),
        FIXTURE_TEST(prepare_cannot_write_output),
        FIXTURE_TEST(long_prepares_run_side_by_side),
        FIXTURE_TEST(with_one_thread_a_job_takes_one_slice_a_frame),
        FIXTURE_TEST(frames_go_on_while_a_job_blocks),
    };
    return cmocka_run_group_tests_name("lanes", tests, nullptr, nullptr);
}
