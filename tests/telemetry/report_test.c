#include "game.h"

#include <sys/stat.h>

#define PAGE "page.html"
#define FRAME(number, rest) "{\"type\":\"frame\",\"frame\":" #number ",\"t\":" #number ",\"quality\":1," rest "}\n"

// The rows of the page's data, which the caller owns.
static json_t* report_on(const char* path, khora_log_summary* summary) {
    static const char opening[] = "<script type=\"application/json\">";
    assert_int_equal(khora_write_report(path, PAGE, summary, nullptr), KHORA_OK);
    char* page = read_text(PAGE);
    json_t* rows = json_array();
    for (char* block = page; (block = strstr(block, opening)) != nullptr;) {
        block += strlen(opening);
        json_t* some = json_loadb(block, strcspn(block, "<"), 0, nullptr);
        assert_int_equal(json_array_extend(rows, some), 0);
        json_decref(some);
    }
    free(page);
    return rows;
}

static const char* text_at(const json_t* row, size_t index) {
    const char* text = json_string_value(json_array_get(row, index));
    return text != nullptr ? text : "";
}

static double number_at(const json_t* row, size_t index) {
    return json_number_value(json_array_get(row, index));
}

static const json_t* find_row(const json_t* rows, const char* tag, double number) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (strcmp(text_at(json_array_get(rows, i), 0), tag) == 0 && number-- == 0) {
            return json_array_get(rows, i);
        }
    }
    return nullptr;
}

// As "cause processor agent took expected", or "" if that frame was on time.
static void assert_diagnosis(const json_t* rows, int frame, const char* expected) {
    size_t i = 0;
    for (; frame >= 0 && i < json_array_size(rows); i++) {
        frame -= text_at(json_array_get(rows, i), 0)[0] == '\0';
    }
    const json_t* miss = json_array_get(rows, i);
    char found[256] = "";
    if (strcmp(text_at(miss, 0), "miss") == 0) {
        const json_t* strategy = find_row(rows, "name", number_at(miss, 3));
        const json_t* agent = strategy != nullptr ? find_row(rows, "name", number_at(strategy, 1)) : nullptr;
        snprintf(found, sizeof found, "%s %s %s %.0f %.0f", text_at(miss, 1), text_at(miss, 2),
                 agent != nullptr ? text_at(agent, 2) : "-", number_at(miss, 4), number_at(miss, 5));
    }
    assert_string_equal(found, expected);
}

// Two agents take 4 ms each, and the host 1 ms, on a real runtime. Each of these frames has a known fault.
static void disturb(game* played, int frame) {
    khora_runtime* runtime = played->machine.runtime;
    rig_agent* agents = played->agents;
    played->machine.host_ms = frame == 0 || frame == 200 ? 31 : 1;
    agents[1].extra[CPU] = frame == 300 ? 20 : 0;
    agents[0].extra[GPU] = frame == 400 ? 30 : 0;
    agents[0].scale[CPU] = agents[1].scale[CPU] = frame == 500 || frame >= 1000 ? 3 : 1;
    if (frame == 600 || frame == 700) {
        khora_pin(runtime, "render", frame == 600 ? "Dear" : nullptr, nullptr);
    } else if (frame == 800 || frame == 900) {
        khora_bound(runtime, "render", frame == 800 ? 0.9f : 0, 1, nullptr);
    } else if (frame == 1200) {
        khora_configure_gorna(runtime, &(khora_gorna_desc){KHORA_QUALITY_MAX, .gpu = KHORA_GPU_HARDWARE}, nullptr);
    }
}

static void each_miss_gets_the_cause_that_was_planted(void**) {
    game played = {.machine = {.agents = played.agents, .agent_count = 2, .gpu_delay = 2}};
    played.agents[0] = (rig_agent){.info.name = "render", .has_counter = true};
    played.agents[1] = (rig_agent){.info.name = "crowd", .has_counter = true};
    rig_offer(&played.agents[0], "Cheap", 0.5f, 4, 5);
    rig_offer(&played.agents[0], "Dear", 1, 20, 5);
    rig_offer(&played.agents[1], "Only", 1, 4, 0);
    khora_runtime_desc desc = {.gorna = {.adaptation = KHORA_ADAPT_STABLE, .gpu = KHORA_GPU_HARDWARE}};
    assert_true(rig_create_runtime(&played.machine, desc, nullptr));
    khora_log_writer* writer = khora_log_writer_open(played.machine.runtime, LOG, nullptr);
    assert_true(rig_add_agents(&played.machine, nullptr));
    for (int frame = 0; frame < 1400; frame++) {
        disturb(&played, frame);
        rig_frame(&played.machine);
    }
    khora_runtime_destroy(played.machine.runtime);
    assert_int_equal(khora_log_writer_close(writer, nullptr), KHORA_OK);

    json_t* rows = report_on(LOG, nullptr);
    assert_diagnosis(rows, 0, "start CPU - 39 0");
    assert_diagnosis(rows, 199, "");
    assert_diagnosis(rows, 200, "hitch CPU - 31 1");
    assert_diagnosis(rows, 300, "overrun CPU crowd 24 4");
    assert_diagnosis(rows, 400, "overrun GPU render 35 5");
    assert_diagnosis(rows, 500, "slowdown CPU - 24 8");
    assert_diagnosis(rows, 690, "pin CPU render 20 20");
    assert_diagnosis(rows, 890, "bound CPU render 20 20");
    assert_diagnosis(rows, 1190, "unreachable CPU - 25 25");
    assert_diagnosis(rows, 1390, "fixed CPU render 60 60");
    json_decref(rows);
}

#define RAN(strategy, ms, predicted, runs, rest)                                                                       \
    "\"target_ms\":10,\"period_ms\":10,\"strategies\":{\"a\":\"" strategy "\"},\"ms\":" #ms ",\"cpu_ms\":" #ms         \
    ",\"predicted_ms\":" #predicted ",\"agents\":{\"a\":[" #ms ",0," #predicted ",0," #runs "]}" rest

static void an_overrun_is_told_from_its_excuses(void**) {
    const char* const lines[][2] = {
        {FRAME(0, RAN("A", 5, 5, 1, "")), ""},
        {FRAME(1, RAN("B", 20, 5, 1, "")), "first-use CPU a 20 5"},
        {FRAME(2, RAN("A", 20, 5, 1, "")), "switch CPU a 20 5"},
        {FRAME(3, RAN("A", 12, 6, 2, ",\"interval_ms\":20")), "catch-up CPU a 12 6"},
        {FRAME(4, RAN("A", 90, 6, 2, ",\"interval_ms\":20")), "overrun CPU a 90 6"},
        {FRAME(5, RAN("C", 20, 5, 1, ",\"held\":{\"a\":\"trial\"}")), "trial CPU a 20 5"},
        {FRAME(6, RAN("C", 10.2, 9.9, 1, "")), "margin CPU a 10 10"},
        {FRAME(7, RAN("C", 13, 12, 1, "")), "planned CPU - 13 12"},
        {FRAME(8, RAN("C", 13, 12, 1, ",\"period_ms\":20")), "rate CPU - 13 20"},
        {FRAME(9, "\"ms\":11,\"target_ms\":10"), "unknown  - 11 0"},
        {FRAME(10, "\"ms\":10,\"target_ms\":10"), ""},
        {FRAME(11, RAN("D", 13, 0, 1, "")), "unpriced CPU a 13 0"},
    };
    FILE* file = fopen(COPY, "wb");
    fputs(HEADER, file);
    for (int i = 0; i < KHORA_COUNT(lines); i++) {
        fputs(lines[i][0], file);
    }
    fclose(file);
    json_t* rows = report_on(COPY, nullptr);
    for (int i = 0; i < KHORA_COUNT(lines); i++) {
        assert_diagnosis(rows, i, lines[i][1]);
    }
    // Strategy A: 5, 20, 12 and 90 measured, against 5, 5, 6 and 6.
    const json_t* accuracy = find_row(rows, "accuracy", 0);
    const double expected[] = {4, 127 / 4.0, 22 / 4.0, 105 / 127.0, 1, 2, 10};
    for (int i = 0; i < KHORA_COUNT(expected); i++) {
        assert_double_equal(number_at(accuracy, 3 + i), expected[i], 0.01 * expected[i]);
    }
    json_decref(rows);
}

// Saves it as an editor on Windows might, with each record's keys sorted and spaced by another program.
static void save_another_way(const char* text) {
    FILE* file = fopen(COPY, "wb");
    fputs("\xef\xbb\xbf", file);
    for (const char* line = text; *line != '\0'; line = strchr(line, '\n') + 1) {
        json_t* record = json_loadb(line, strcspn(line, "\n"), 0, nullptr);
        json_t* type = json_incref(json_object_get(record, "type"));
        json_object_del(record, "type");
        json_object_set_new(record, "newer", json_pack("[{sn}]", "field"));
        json_object_set_new(record, "type", type);
        json_dumpf(record, file, JSON_ENSURE_ASCII);
        fputs(line == text ? "\r\n{\"type\":\"newer\",\"frame\":\"x\"}\r\n\r\n" : "\r\n", file);
        json_decref(record);
    }
    fclose(file);
}

static void a_log_gives_the_same_page_however_it_was_saved(void**) {
    char* text = fresh_log();
    save_another_way(text);
    khora_log_summary summary;
    json_t* clean = report_on(LOG, nullptr);
    json_t* other = report_on(COPY, &summary);
    assert_true(json_equal(clean, other));
    assert_true(summary.frames == FRAMES && !summary.cut_short);
    assert_string_equal(text_at(find_row(other, "name", 6), 2), "</script> \"?\n");
    assert_int_equal(khora_replay_log(COPY, nullptr, nullptr), KHORA_OK);
    json_decref(clean);
    json_decref(other);
    free(text);
}

static void a_log_may_be_cut_at_any_byte(void**) {
    char text[] = HEADER FRAME(0, "\"ms\":1,\"target_ms\":2")
        FRAME(1, "\"ms\":1.5e0,\"target_ms\":2,\"gpu_ms\":null,\"strategies\":{\"\\u00e9\xc3\xa9\":\"\"}");
    for (size_t size = (size_t)(strrchr(text, 'y') - text) - 4; size < sizeof text; size++) {
        khora_log_summary summary;
        test_write_file(COPY, text, size);
        assert_int_equal(khora_write_report(COPY, "/dev/null", &summary, nullptr), KHORA_OK);
        assert_true(summary.cut_short);
        assert_int_equal(summary.frames, size >= sizeof text - 2 ? 2 : 1);
    }
}

static void a_bad_log_names_its_line_and_costs_no_file(void**) {
    const char* const cases[][2] = {
        {"", "it is empty"},
        {"glTF", "line 1: not a record"},
        {"\xff\xfe{", "UTF-16"},
        {FRAME(0, "\"ms\":1,\"target_ms\":2"), "does not start with a header"},
        {HEADER "\n{\"type\":\"frame\",\n" HEADER,
         "line 3: not a record of a Khora log: at column 17, it ends too soon"},
        {HEADER "{\"type\":\"end\"} x", "line 2: not a record of a Khora log: at column 16, something follows"},
        {HEADER "{\"type\":\"\xe9\"}\n", "not UTF-8"},
        {HEADER "{}\n", "line 2: not a record of a Khora log: it has no type"},
        {HEADER FRAME(0, "\"ms\":1"), "line 2: the frame has no \"target_ms\""},
        {HEADER FRAME(0, "\"ms\":\"1\",\"target_ms\":2"), "line 2: the frame's \"ms\" must be a number"},
        {HEADER FRAME(0, "\"ms\":1e999,\"target_ms\":2"), "\"ms\" must be a number"},
        {HEADER FRAME(0, "\"ms\":1,\"target_ms\":2,\"strategies\":{\"a\":1}"), "an object of strings"},
        {HEADER FRAME(2, "\"ms\":1,\"target_ms\":2") FRAME(1, "\"ms\":1,\"target_ms\":2"), "line 3: frame 1"},
        {HEADER HEADER, "line 2: a second log"},
    };
    assert_int_equal(mkdir("pages", 0700), 0);
    test_write_file("pages/" PAGE, "earlier", 7);
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        khora_error error;
        test_write_file(COPY, cases[i][0], strlen(cases[i][0]));
        assert_int_equal(khora_write_report(COPY, "pages/" PAGE, nullptr, &error), KHORA_ERROR_FORMAT);
        assert_contains(error.message, COPY ": ");
        assert_contains(error.message, cases[i][1]);
    }
    assert_int_equal(khora_write_report("/dev/zero", "pages/" PAGE, nullptr, nullptr), KHORA_ERROR_LIMIT);
    char* page = read_text("pages/" PAGE);
    assert_string_equal(page, "earlier");
    free(page);
    assert_true(remove("pages/" PAGE) == 0 && rmdir("pages") == 0);
}

static void the_page_follows_a_link_but_never_to_the_log(void**) {
    test_write_file(COPY, HEADER, strlen(HEADER));
    test_write_file(PAGE, "earlier", 7);
    assert_true(symlink(COPY, "to-log") == 0 && symlink(PAGE, "to-page") == 0);
    assert_int_equal(khora_write_report(COPY, "to-log", nullptr, nullptr), KHORA_ERROR_IO);
    assert_int_equal(khora_write_report(COPY, "absent/" PAGE, nullptr, nullptr), KHORA_ERROR_IO);
    assert_int_equal(khora_write_report(COPY, "to-page", nullptr, nullptr), KHORA_OK);
    char* page = read_text(PAGE);
    assert_contains(page, "<!doctype html>");
    free(page);
}

int run_report_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_miss_gets_the_cause_that_was_planted),
        cmocka_unit_test(an_overrun_is_told_from_its_excuses),
        cmocka_unit_test(a_log_gives_the_same_page_however_it_was_saved),
        cmocka_unit_test(a_log_may_be_cut_at_any_byte),
        cmocka_unit_test(a_bad_log_names_its_line_and_costs_no_file),
        cmocka_unit_test(the_page_follows_a_link_but_never_to_the_log),
    };
    return cmocka_run_group_tests_name("report", tests, nullptr, nullptr);
}
