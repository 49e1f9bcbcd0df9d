// Adding and removing agents, and the mistakes that are refused.
#include "fixture.h"

#include <math.h>
#include <stdio.h>

static void assert_refused(fixture* test, khora_agent_info info, const char* message) {
    khora_agent agent = {.info = info, .execute = actor_execute};
    assert_int_equal(khora_add_agent(test->runtime, &agent, &test->error).generation, 0);
    assert_contains(test->error.message, message);
}

static khora_timing after(const khora_dependency* dependency) {
    return (khora_timing){.dependencies = dependency, .dependency_count = 1};
}

static void each_mistake_has_its_message(void** state) {
    fixture* test = *state;
    actor taken = {test, "taken", 0, KHORA_OK};
    fixture_add_actor(&taken, (khora_agent_info){});
    const char* long_name = "a name that goes on and on, well past the limit that all names have";
    assert_refused(test, (khora_agent_info){}, "an agent needs a name");
    assert_refused(test, (khora_agent_info){.name = long_name}, "at most 63 bytes");
    assert_refused(test, (khora_agent_info){.name = "taken"}, "cannot add agent taken: there is already an agent");
    assert_refused(test, (khora_agent_info){.name = "a", .timing.phases = 1 << 20}, "a phase that does not exist");
    assert_refused(test, (khora_agent_info){.name = "a", .timing.priority = NAN}, "`priority` must be finite");
    assert_refused(test, (khora_agent_info){.name = "a", .deck_write_count = 1}, "a list is missing");
    assert_refused(test, (khora_agent_info){.name = "a", .timing = after(&(khora_dependency){})},
                   "a dependency needs a name");
    khora_add_agent(test->runtime, &(khora_agent){.info.name = "a"}, &test->error);
    assert_contains(test->error.message, "it has no `execute`");
    assert_string_equal(fixture_frame(test), "taken");

    khora_runtime_begin_frame(test->runtime);
    assert_refused(test, (khora_agent_info){.name = "a"}, "khora_add_agent must be called between frames");
    assert_null(khora_runtime_begin_frame(test->runtime));

    assert_null(khora_runtime_create(&(khora_runtime_desc){.target_fps = -1}, &test->error));
    assert_contains(test->error.message, "`target_fps` must be a positive number");
}

static void a_cycle_is_refused_by_name(void** state) {
    fixture* test = *state;
    actor actors[] = {{test, "a", 0, KHORA_OK}, {test, "b", 0, KHORA_OK}, {test, "c", 0, KHORA_OK}};
    fixture_add_actor(&actors[0], (khora_agent_info){.timing = after(&(khora_dependency){.agent = "b"})});
    fixture_add_actor(&actors[1], (khora_agent_info){.timing = after(&(khora_dependency){"c", KHORA_DEPENDENCY_SOFT})});
    assert_refused(test, (khora_agent_info){.name = "c", .timing = after(&(khora_dependency){.agent = "a"})},
                   "cycle: c -> a -> b -> c");
    assert_refused(test, (khora_agent_info){.name = "d", .timing = after(&(khora_dependency){.agent = "d"})},
                   "cycle: d -> d");
    fixture_add_actor(&actors[2],
                      (khora_agent_info){.timing = after(&(khora_dependency){"a", KHORA_DEPENDENCY_PARALLEL})});
    assert_string_equal(fixture_frame(test), "c b a");
}

static void a_hard_dependency_on_a_later_phase_is_refused(void** state) {
    fixture* test = *state;
    actor early = {test, "early", 0, KHORA_OK};
    fixture_add_actor(&early, (khora_agent_info){.timing = after(&(khora_dependency){.agent = "late"})});
    assert_refused(test, (khora_agent_info){.name = "late", .timing.phases = KHORA_PHASE_FINALIZE},
                   "early runs in Output, so it cannot depend on late, which first runs in Finalize");
}

static void agents_come_and_go_between_frames(void** state) {
    fixture* test = *state;
    actor base = {test, "base", 0, KHORA_OK};
    actor user = {test, "user", 0, KHORA_OK};
    khora_agent_id user_id =
        fixture_add_actor(&user, (khora_agent_info){.timing = after(&(khora_dependency){.agent = "base"})});
    khora_agent_id old = fixture_add_actor(&base, (khora_agent_info){.state_type = "actor"});
    assert_string_equal(fixture_frame(test), "base user");
    assert_ptr_equal(KHORA_AGENT_STATE(test->runtime, old, actor), &base);
    assert_null(KHORA_AGENT_STATE(test->runtime, old, fixture));

    assert_int_equal(khora_remove_agent(test->runtime, old, nullptr), KHORA_OK);
    assert_string_equal(fixture_frame(test), "");
    assert_int_equal(khora_agent_outcome(test->runtime, user_id), KHORA_OUTCOME_SKIPPED_FOR_DEPENDENCY);
    assert_int_equal(test_log_count(&test->log, "agent user is skipped until its hard dependency base is added"), 1);

    khora_agent_id fresh = fixture_add_actor(&base, (khora_agent_info){});
    assert_string_equal(fixture_frame(test), "base user");
    assert_int_equal(khora_find_agent(test->runtime, "base").generation, fresh.generation);
    assert_null(khora_agent_name(test->runtime, old));
    assert_int_equal(khora_remove_agent(test->runtime, old, nullptr), KHORA_ERROR_MISUSE);
}

static void note_shutdown(void* state) {
    actor* self = state;
    fixture_note(self->fixture, self->name);
}

static void agents_shut_down_newest_first_unless_they_never_started(void** state) {
    fixture* test = *state;
    actor actors[] = {{test, "a", 0, KHORA_OK}, {test, "b", 0, KHORA_OK}, {test, "broken", 0, KHORA_ERROR_DEVICE}};
    fixture_add_actor(&actors[0], (khora_agent_info){.on_shutdown = note_shutdown});
    fixture_add_actor(&actors[1], (khora_agent_info){.on_shutdown = note_shutdown});
    assert_refused(
        test,
        (khora_agent_info){
            .name = "broken", .state = &actors[2], .on_initialize = actor_execute, .on_shutdown = note_shutdown},
        "cannot add agent broken: a device failed");
    fixture_restart(test, (khora_runtime_desc){});
    assert_string_equal(test->trace, "broken b a");
}

// An agent whose hooks try what would pull the runtime from under them.
typedef struct meddler {
    actor helper;
    khora_agent_id id;
    khora_agent_id helper_id;
    int refusals;
} meddler;

static void meddle(meddler* self) {
    khora_runtime* runtime = self->helper.fixture->runtime;
    self->refusals += khora_remove_agent(runtime, self->id, nullptr) == KHORA_ERROR_MISUSE;
    self->refusals += khora_runtime_frame(runtime, nullptr) == KHORA_ERROR_MISUSE;
    khora_runtime_destroy(runtime);
}

static khora_result meddle_at_start(void* state, khora_engine_context* context) {
    meddler* self = state;
    self->id = context->agent;
    self->helper_id = fixture_add_actor(&self->helper, (khora_agent_info){});
    meddle(self);
    return KHORA_OK;
}

static khora_result meddle_in_frame(void* state, khora_engine_context*) {
    meddle(state);
    return KHORA_OK;
}

static void meddle_at_shutdown(void* state) {
    meddler* self = state;
    khora_remove_agent(self->helper.fixture->runtime, self->helper_id, nullptr);
    meddle(self);
}

static void hooks_may_add_and_remove_others_but_not_end_themselves(void** state) {
    fixture* test = *state;
    meddler self = {.helper = {test, "helper", 0, KHORA_OK}};
    khora_agent_info info = {
        .name = "meddler", .state = &self, .on_initialize = meddle_at_start, .on_shutdown = meddle_at_shutdown};
    fixture_add(test, (khora_agent){.info = info, .execute = meddle_in_frame});
    assert_string_equal(fixture_frame(test), "helper");
    assert_int_equal(khora_remove_agent(test->runtime, self.id, nullptr), KHORA_OK);
    assert_string_equal(fixture_frame(test), "");
    assert_int_equal(self.refusals, 6);
    assert_int_equal(test_log_count(&test->log, "khora_runtime_destroy was called from a hook"), 3);
}

static khora_result check_turn(void*, khora_engine_context* context) {
    int* next = context->world;
    return context->agent.index == (uint32_t)(*next)-- ? KHORA_OK : KHORA_ERROR_FAILED;
}

static void a_chain_of_thousands_needs_no_deep_stack(void** state) {
    fixture* test = *state;
    enum { LENGTH = 5000 };
    char name[16];
    char next[16];
    for (int i = 0; i < LENGTH; i++) {
        snprintf(name, sizeof name, "%d", i);
        snprintf(next, sizeof next, "%d", i + 1);
        khora_dependency dependency = {next, KHORA_DEPENDENCY_SOFT};
        fixture_add(test, (khora_agent){.info = {.name = name, .timing = after(&dependency)}, .execute = check_turn});
    }
    assert_refused(test, (khora_agent_info){.name = next, .timing = after(&(khora_dependency){.agent = "0"})},
                   "cycle: 5000 -> 0 -> 1 -> 2");
    test->world = LENGTH - 1;
    fixture_frame(test);
    assert_int_equal(test->world, -1);
    assert_int_equal(test->log.count, 0);
}

int run_registration_tests() {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_mistake_has_its_message),
        FIXTURE_TEST(a_cycle_is_refused_by_name),
        FIXTURE_TEST(a_hard_dependency_on_a_later_phase_is_refused),
        FIXTURE_TEST(agents_come_and_go_between_frames),
        FIXTURE_TEST(agents_shut_down_newest_first_unless_they_never_started),
        FIXTURE_TEST(hooks_may_add_and_remove_others_but_not_end_themselves),
        FIXTURE_TEST(a_chain_of_thousands_needs_no_deep_stack),
    };
    return cmocka_run_group_tests_name("registration", tests, nullptr, nullptr);
}
