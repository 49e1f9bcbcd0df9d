// Slot types, and who may write to which store.
#include "fixture.h"

static khora_slot_type type_named(const char* name, uint32_t size) {
    return (khora_slot_type){name, size, 4, khora_slot_key(name)};
}

static void a_slot_is_known_by_its_name_and_layout(void** state) {
    fixture* test = *state;
    khora_slots* services = khora_runtime_context(test->runtime)->services;
    assert_int_equal(weather_slot().key, khora_slot_key("weather"));
    weather_put(services, &(weather){3});

    char name_from_another_library[] = "weather";
    const float* wind = khora_slots_get(services, type_named(name_from_another_library, 4));
    assert_float_equal(*wind, 3, 0);

    assert_null(khora_slots_get(services, type_named("weather", 8)));
    assert_int_equal(test_log_count(&test->log, "slot weather is declared twice: as 4 bytes"), 1);
    assert_int_equal(khora_bind_slot(test->runtime, type_named("weather", 8), nullptr), KHORA_ERROR_MISUSE);
}

static void names_with_one_key_stay_apart(void** state) {
    fixture* test = *state;
    khora_slots* services = khora_runtime_context(test->runtime)->services;
    khora_slot_type first = type_named("a1_long_name_for_a_slot_type", 4);
    khora_slot_type second = type_named("a2_long_name_for_a_slot_type", 4);
    assert_int_equal(first.key, second.key);
    khora_slots_put(services, first, &(int){1});
    assert_null(khora_slots_get(services, second));
    khora_slots_put(services, second, &(int){2});
    assert_int_equal(*(const int*)khora_slots_get(services, first), 1);
}

static void a_full_table_says_how_to_raise_its_limit(void** state) {
    fixture* test = *state;
    fixture_restart(test, (khora_runtime_desc){.max_slot_types = 1});
    assert_int_equal(khora_bind_slot(test->runtime, score_slot(), nullptr), KHORA_OK);
    assert_int_equal(khora_bind_slot(test->runtime, weather_slot(), &test->error), KHORA_ERROR_LIMIT);
    assert_contains(test->error.message, "raise `max_slot_types`");
}

static void the_overlay_hides_a_service_for_one_frame(void** state) {
    fixture* test = *state;
    khora_engine_context* host = khora_runtime_context(test->runtime);
    score_put(host->services, &(score){1});

    khora_runtime_begin_frame(test->runtime);
    score_edit(host->services)->points += 10;
    weather_put(host->services, &(weather){3});
    assert_int_equal(score_get(host->services)->points, 11);
    khora_runtime_end_frame(test->runtime);

    assert_int_equal(score_get(host->services)->points, 1);
    assert_null(weather_get(host->services));
    score_remove(host->services);
    assert_null(score_get(host->services));
}

static khora_result provide_weather(void* state, khora_engine_context* context) {
    weather_put(context->services, &(weather){3});
    return ((actor*)state)->result;
}

static void a_service_goes_with_the_agent_that_provided_it(void** state) {
    fixture* test = *state;
    khora_slots* services = khora_runtime_context(test->runtime)->services;
    score_put(services, &(score){1});
    actor provider = {test, "provider", 0, KHORA_OK};
    khora_agent agent = {.info = {"provider", &provider, .on_initialize = provide_weather}, .execute = actor_execute};
    khora_agent_id id = fixture_add(test, agent);
    assert_non_null(weather_get(services));
    khora_remove_agent(test->runtime, id, nullptr);
    assert_null(weather_get(services));

    provider.result = KHORA_ERROR_FAILED;
    assert_int_equal(khora_add_agent(test->runtime, &agent, nullptr).generation, 0);
    assert_null(weather_get(services));
    assert_non_null(score_get(services));
}

static khora_result put_weather_on_bus(void*, khora_engine_context* context, float* counters) {
    counters[0] = 1;
    assert_null(context->world);
    weather_put(context->bus, &(weather){(float)*(const int*)context->world_view});
    return KHORA_OK;
}

static khora_result add_wind_to_score(void*, khora_engine_context* context) {
    score_edit(context->deck)->points += (int64_t)weather_get(context->bus)->wind;
    return KHORA_OK;
}

static void data_flows_from_the_world_over_the_bus_to_the_deck(void** state) {
    fixture* test = *state;
    khora_slot_type writes = score_slot();
    fixture_add(test,
                (khora_agent){
                    .info = {.name = "a", .deck_writes = &writes, .deck_write_count = 1, .extract = put_weather_on_bus},
                    .execute = add_wind_to_score});
    const khora_engine_context* host = khora_runtime_context(test->runtime);
    for (test->world = 5; test->world < 8; test->world++) {
        fixture_frame(test);
        assert_int_equal(score_get(host->deck)->points, test->world);
    }
    assert_null(score_put(host->deck, &(score){}));
    khora_runtime_begin_frame(test->runtime);
    assert_null(score_get(host->deck));
    assert_null(weather_get(host->bus));
}

static khora_result write_score(void* state, khora_engine_context* context) {
    score* total = score_edit(context->deck);
    total->points = total->points * 10 + ((actor*)state)->cost;
    return KHORA_OK;
}

static khora_result look_for_score(void* state, khora_engine_context* context) {
    fixture_note(state, score_get(context->deck) != nullptr ? "seen" : "unseen");
    return KHORA_OK;
}

static void add_score_writer(fixture* test, actor* writer) {
    khora_slot_type writes = score_slot();
    fixture_add(test, (khora_agent){.info = {.name = writer->name,
                                             .state = writer,
                                             .access = KHORA_ACCESS_ISOLATED,
                                             .deck_writes = &writes,
                                             .deck_write_count = 1},
                                    .execute = write_score});
}

static void a_write_is_private_until_its_wave_ends(void** state) {
    fixture* test = *state;
    actor writer = {.name = "writer", .cost = 1};
    add_score_writer(test, &writer);
    khora_agent reader = {.info = {.name = "beside", .state = test, .access = KHORA_ACCESS_ISOLATED},
                          .execute = look_for_score};
    fixture_add(test, reader);
    reader.info.name = "after";
    reader.info.timing = (khora_timing){.dependencies = &(khora_dependency){.agent = "writer"}, .dependency_count = 1};
    fixture_add(test, reader);
    assert_string_equal(fixture_frame(test), "unseen seen");
}

static void two_writers_of_a_slot_are_named_and_run_in_turn(void** state) {
    fixture* test = *state;
    actor writers[] = {{.name = "first", .cost = 1}, {.name = "second", .cost = 2}};
    add_score_writer(test, &writers[0]);
    add_score_writer(test, &writers[1]);
    for (int frame = 0; frame < 3; frame++) {
        fixture_frame(test);
        assert_int_equal(score_get(khora_runtime_context(test->runtime)->deck)->points, 12);
    }
    // Once, because the schedule is built once.
    assert_int_equal(test_log_count(&test->log, "agents first and second both write score"), 1);
}

static khora_result write_everywhere(void*, khora_engine_context* context) {
    assert_null(context->world);
    assert_null(context->world_view);
    assert_null(score_put(context->deck, &(score){1}));
    assert_null(score_put(context->bus, &(score){1}));
    assert_null(score_edit(context->services));
    assert_null(score_edit(context->services));
    return KHORA_OK;
}

static void a_forbidden_write_fails_its_agent(void** state) {
    fixture* test = *state;
    khora_agent_id id = fixture_add(
        test, (khora_agent){.info = {.name = "rogue", .access = KHORA_ACCESS_ISOLATED}, .execute = write_everywhere});
    fixture_frame(test);
    assert_int_equal(khora_agent_outcome(test->runtime, id), KHORA_OUTCOME_FAILED);
    assert_null(score_get(khora_runtime_context(test->runtime)->deck));
    assert_int_equal(test_log_count(&test->log, "agent rogue: cannot write score to the deck: it is not in"), 1);
    assert_int_equal(test_log_count(&test->log, "agent rogue: cannot write score: the bus"), 1);
    assert_int_equal(test_log_count(&test->log, "agent rogue: cannot write score: the services"), 1);
}

int run_slot_tests() {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_slot_is_known_by_its_name_and_layout),
        FIXTURE_TEST(names_with_one_key_stay_apart),
        FIXTURE_TEST(a_full_table_says_how_to_raise_its_limit),
        FIXTURE_TEST(the_overlay_hides_a_service_for_one_frame),
        FIXTURE_TEST(a_service_goes_with_the_agent_that_provided_it),
        FIXTURE_TEST(data_flows_from_the_world_over_the_bus_to_the_deck),
        FIXTURE_TEST(a_write_is_private_until_its_wave_ends),
        FIXTURE_TEST(two_writers_of_a_slot_are_named_and_run_in_turn),
        FIXTURE_TEST(a_forbidden_write_fails_its_agent),
    };
    return cmocka_run_group_tests_name("slots", tests, nullptr, nullptr);
}
