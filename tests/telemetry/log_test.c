#include "game.h"

static khora_result replay_text(const char* text, size_t size, khora_log_summary* summary, khora_error* error) {
    test_write_file(COPY, text, size);
    return khora_replay_log(COPY, summary, error);
}

static void the_log_has_every_frame_and_replays(void**) {
    char* text = fresh_log();
    json_int_t frames = 0;
    uint64_t decisions = 0;
    for (char* line = text; *line != '\0'; line = strchr(line, '\n') + 1) {
        json_t* record = json_loadb(line, strcspn(line, "\n"), 0, nullptr);
        const char* type = json_string_value(json_object_get(record, "type"));
        assert_non_null(type);
        assert_int_equal(strcmp(type, "header") == 0, line == text);
        json_int_t frame;
        double number;
        const char* words;
        if (strcmp(type, "frame") == 0) {
            assert_int_equal(json_unpack(record, "{sI sf sf sf sf s{ss}}", "frame", &frame, "t", &number, "ms", &number,
                                         "quality", &number, "target_ms", &number, "strategies", "render", &words),
                             0);
            assert_int_equal(frame, frames++);
            assert_true(fabs(number - 1000.0 / 60) < 1e-5);
        } else if (strcmp(type, "decision") == 0) {
            assert_int_equal(json_unpack(record, "{sI ss ss ss ss}", "frame", &frame, "agent", &words, "from", &words,
                                         "to", &words, "reason", &words),
                             0);
            assert_true(words[0] != '\0');
            decisions++;
        }
        json_decref(record);
    }
    assert_int_equal(frames, FRAMES);
    assert_true(decisions > 10);
    khora_log_summary summary;
    assert_int_equal(khora_replay_log(LOG, &summary, nullptr), KHORA_OK);
    assert_true(summary.frames == FRAMES && summary.decisions == decisions && !summary.cut_short);
    free(text);
}

static void a_changed_decision_or_input_fails_the_replay(void**) {
    char* text = fresh_log();
    khora_error error;
    char* level = strstr(strstr(text, "\"type\":\"decision\""), "\"to\":\"Lane@") + strlen("\"to\":\"Lane@");
    char original = *level;
    *level = '9';
    assert_int_equal(replay_text(text, strlen(text), nullptr, &error), KHORA_ERROR_FAILED);
    assert_contains(error.message, "-> Lane@9");
    *level = original;
    strstr(text, "[16.66")[1] = '3';
    assert_int_equal(replay_text(text, strlen(text), nullptr, &error), KHORA_ERROR_FAILED);
    assert_contains(error.message, COPY ": line ");
    free(text);
}

static void a_log_cut_short_still_replays(void**) {
    char* text = fresh_log();
    for (size_t size = 1000; size < strlen(text); size = size * 3 + 1) {
        khora_log_summary summary;
        assert_int_equal(replay_text(text, size, &summary, nullptr), KHORA_OK);
        assert_true(summary.cut_short && summary.frames < FRAMES);
    }
    free(text);
}

static void damaged_logs_are_refused_or_replayed(void**) {
    khora_error error;
    assert_int_equal(khora_replay_log("no-such-log", nullptr, &error), KHORA_ERROR_IO);
    assert_int_equal(replay_text("", 0, nullptr, &error), KHORA_ERROR_FORMAT);
    assert_int_equal(replay_text("glTF\n", 5, nullptr, &error), KHORA_ERROR_FORMAT);
    const char* newer = "{\"type\":\"header\",\"version\":99}\n";
    assert_int_equal(replay_text(newer, strlen(newer), nullptr, &error), KHORA_ERROR_UNSUPPORTED);
    assert_int_equal(replay_text(HEADER, strlen(HEADER), nullptr, &error), KHORA_ERROR_UNSUPPORTED);
    assert_contains(error.message, "GORNA 0");
    char* text = fresh_log();
    khora_random random = {9};
    int refused = 0;
    for (int round = 0; round < 150; round++) {
        char* values = strstr(text + khora_random_below(&random, round % 2 == 0 ? 3000 : 15000), "\"values\":[");
        char* digit = values + 10 + khora_random_below(&random, (int)strcspn(values + 10, "]") + 1);
        char original = *digit;
        *digit = "0123456789-e,"[khora_random_below(&random, 13)];
        refused += replay_text(text, 20000, nullptr, &error) != KHORA_OK;
        *digit = original;
    }
    assert_true(refused > 30);
    free(text);
}

static void a_full_disk_is_reported_once(void**) {
    if (access("/dev/full", W_OK) != 0) {
        print_message("skipped: this needs /dev/full\n");
        skip();
    }
    game played;
    assert_int_equal(write_log(&played, "/dev/full"), KHORA_ERROR_IO);
    assert_int_equal(played.messages.count, 1);
    assert_int_equal(test_log_count(&played.messages, "/dev/full: No space left"), 1);
}

int run_log_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_log_has_every_frame_and_replays),
        cmocka_unit_test(a_changed_decision_or_input_fails_the_replay),
        cmocka_unit_test(a_log_cut_short_still_replays),
        cmocka_unit_test(damaged_logs_are_refused_or_replayed),
        cmocka_unit_test(a_full_disk_is_reported_once),
    };
    return cmocka_run_group_tests_name("log", tests, nullptr, nullptr);
}
