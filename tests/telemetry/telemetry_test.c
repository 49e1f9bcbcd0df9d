#include "rig.h"
#include "support/support.h"

#include <khora/telemetry.h>

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG "telemetry-test.jsonl"
#define COPY "telemetry-test-copy.jsonl"
#define CACHE "telemetry-test.costs"
#define FRAMES 600

typedef struct game {
    rig machine;
    rig_agent agents[2];
    test_log messages;
} game;

static void create_game(game* made, khora_quality_mode quality) {
    *made = (game){.machine = {.agents = made->agents, .agent_count = 2, .gpu_delay = 3}};
    made->agents[0] = (rig_agent){.info.name = "render", .has_counter = true};
    made->agents[1].info.name = "</script> \"\xff\n";
    for (int level = 1; level <= 5; level++) {
        char name[16];
        snprintf(name, sizeof name, "Lane@%d", level);
        rig_offer(&made->agents[0], name, (float)level / 5, 1, 2.5f * (float)level);
        rig_offer(&made->agents[1], name, (float)level / 5, 2 * (float)level, 0);
    }
    khora_runtime_desc desc = {
        .gorna = {.quality = quality, .gpu = KHORA_GPU_HARDWARE},
        .logger = test_log_hooks(&made->messages),
    };
    assert_true(rig_create_runtime(&made->machine, desc, NULL));
}

// Uses every kind of input.
static void play(game* played) {
    khora_runtime* runtime = played->machine.runtime;
    khora_random random = {5};
    char costs[1 << 14];
    for (int frame = 0; frame < FRAMES; frame++) {
        rig_agent* render = &played->agents[0];
        render->counter = frame % 70 == 69 ? khora_random_between(&random, 0.5f, 3) : render->counter;
        render->scale[GPU] = render->counter * rig_noise(&random, 0.04f);
        played->agents[1].scale[CPU] = (frame / 100 % 2 == 0 ? 1.0f : 2.5f) * rig_noise(&random, 0.04f);
        played->agents[1].menu.stalled = frame / 20 == 11;
        if (frame == 300) {
            khora_pin(runtime, "render", "Lane@2", NULL);
            khora_feed_sensors(runtime, &(khora_sensors){.heat = 0.9f});
            rig_offer(render, "Late", 0.7f, 1, 3);
        } else if (frame == 400) {
            khora_pin(runtime, "render", NULL, NULL);
            khora_bound(runtime, "render", 0.3f, 1, NULL);
            khora_set_weight(runtime, "render", 2, NULL);
            khora_announce_cut(runtime);
            khora_announce_spawn(runtime, "render", 1.5f, NULL);
            assert_int_equal(khora_import_costs(runtime, costs, khora_export_costs(runtime, costs, sizeof costs), NULL),
                             0);
        } else if (frame == 550) {
            khora_remove_agent(runtime, played->agents[1].id, NULL);
        }
        rig_frame(&played->machine);
    }
}

static khora_result write_log(game* played, const char* path) {
    create_game(played, KHORA_QUALITY_AUTO);
    khora_log_writer* writer = khora_log_writer_open(played->machine.runtime, path, NULL);
    assert_non_null(writer);
    assert_true(rig_add_agents(&played->machine, NULL));
    play(played);
    khora_runtime_destroy(played->machine.runtime);
    return khora_log_writer_close(writer, NULL);
}

// The text of a fresh log, which the caller frees.
static char* fresh_log(void) {
    game played;
    assert_int_equal(write_log(&played, LOG), KHORA_OK);
    FILE* file = fopen(LOG, "rb");
    assert_non_null(file);
    char* text = NULL;
    size_t capacity = 0;
    assert_true(getdelim(&text, &capacity, '\0', file) > 0);
    fclose(file);
    return text;
}

static khora_result replay_text(const char* text, size_t size, khora_replay_summary* summary, khora_error* error) {
    FILE* file = fopen(COPY, "wb");
    assert_non_null(file);
    fwrite(text, 1, size, file);
    fclose(file);
    return khora_replay_log(COPY, summary, error);
}

static void the_log_has_every_frame_and_replays(void** state) {
    (void)state;
    char* text = fresh_log();
    json_int_t frames = 0;
    uint64_t decisions = 0;
    for (char* line = text; *line != '\0'; line = strchr(line, '\n') + 1) {
        json_t* record = json_loadb(line, strcspn(line, "\n"), 0, NULL);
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
    khora_replay_summary summary;
    assert_int_equal(khora_replay_log(LOG, &summary, NULL), KHORA_OK);
    assert_true(summary.frames == FRAMES && summary.decisions == decisions && !summary.cut_short);
    free(text);
}

static void a_changed_decision_or_input_fails_the_replay(void** state) {
    (void)state;
    char* text = fresh_log();
    khora_error error;
    char* level = strstr(strstr(text, "\"type\":\"decision\""), "\"to\":\"Lane@") + strlen("\"to\":\"Lane@");
    char original = *level;
    *level = '9';
    assert_int_equal(replay_text(text, strlen(text), NULL, &error), KHORA_ERROR_FAILED);
    assert_contains(error.message, "-> Lane@9");
    *level = original;
    strstr(text, "[16.66")[1] = '3';
    assert_int_equal(replay_text(text, strlen(text), NULL, &error), KHORA_ERROR_FAILED);
    assert_contains(error.message, COPY ": line ");
    free(text);
}

static void a_log_cut_short_still_replays(void** state) {
    (void)state;
    char* text = fresh_log();
    for (size_t size = 1000; size < strlen(text); size = size * 3 + 1) {
        khora_replay_summary summary;
        assert_int_equal(replay_text(text, size, &summary, NULL), KHORA_OK);
        assert_true(summary.cut_short && summary.frames < FRAMES);
    }
    free(text);
}

static void damaged_logs_are_refused_or_replayed(void** state) {
    (void)state;
    khora_error error;
    assert_int_equal(khora_replay_log("no-such-log", NULL, &error), KHORA_ERROR_IO);
    assert_int_equal(replay_text("", 0, NULL, &error), KHORA_ERROR_FORMAT);
    assert_int_equal(replay_text("glTF\n", 5, NULL, &error), KHORA_ERROR_FORMAT);
    const char* newer = "{\"type\":\"header\",\"version\":99}\n";
    assert_int_equal(replay_text(newer, strlen(newer), NULL, &error), KHORA_ERROR_UNSUPPORTED);
    char* text = fresh_log();
    khora_random random = {9};
    int refused = 0;
    for (int round = 0; round < 150; round++) {
        char* values = strstr(text + khora_random_below(&random, round % 2 == 0 ? 3000 : 15000), "\"values\":[");
        char* digit = values + 10 + khora_random_below(&random, (int)strcspn(values + 10, "]") + 1);
        char original = *digit;
        *digit = "0123456789-e,"[khora_random_below(&random, 13)];
        refused += replay_text(text, 20000, NULL, &error) != KHORA_OK;
        *digit = original;
    }
    assert_true(refused > 30);
    free(text);
}

static void a_full_disk_is_reported_once(void** state) {
    (void)state;
    if (access("/dev/full", W_OK) != 0) {
        skip();
    }
    game played;
    assert_int_equal(write_log(&played, "/dev/full"), KHORA_ERROR_IO);
    assert_int_equal(played.messages.count, 1);
    assert_int_equal(test_log_count(&played.messages, "/dev/full: No space left"), 1);
}

static void statistics_give_percentiles_and_time_by_strategy(void** state) {
    (void)state;
    game played;
    create_game(&played, KHORA_QUALITY_MAX);
    khora_statistics* statistics = khora_statistics_create(played.machine.runtime, NULL);
    assert_true(rig_add_agents(&played.machine, NULL));
    played.agents[0].scale[GPU] = 0;
    for (int frame = 1; frame <= 100; frame++) {
        played.agents[1].scale[CPU] = 0;
        played.agents[1].extra[CPU] = (float)frame - 1;
        khora_pin(played.machine.runtime, "render", frame <= 10 ? "Lane@1" : NULL, NULL);
        rig_frame(&played.machine);
    }
    khora_runtime_destroy(played.machine.runtime);
    khora_summary summary = khora_read_summary(statistics);
    assert_true(summary.frames == 100 && summary.missed == 84 && summary.decisions == 1);
    assert_true(fabsf(summary.median_ms - 50) < 0.5f && fabsf(summary.p95_ms - 95) < 0.95f);
    assert_true(fabsf(summary.max_ms - 100) < 0.01f && fabsf(summary.mean_quality - 0.96f) < 1e-4f);
    khora_strategy_use uses[4];
    assert_int_equal(khora_read_strategy_use(statistics, uses, 4), 3);
    assert_string_equal(uses[1].strategy, "Lane@5");
    assert_true(uses[1].frames == 90 && uses[2].frames == 10);
    khora_statistics_destroy(statistics);
}

static void the_cache_is_only_for_its_machine(void** state) {
    (void)state;
    game played;
    create_game(&played, KHORA_QUALITY_AUTO);
    assert_true(rig_add_agents(&played.machine, NULL));
    for (int frame = 0; frame < 120; frame++) {
        rig_frame(&played.machine);
    }
    assert_int_equal(khora_save_cost_cache(played.machine.runtime, "missing/" CACHE, "GPU", NULL), KHORA_ERROR_IO);
    assert_int_equal(khora_save_cost_cache(played.machine.runtime, CACHE, "GPU", NULL), KHORA_OK);
    khora_runtime_destroy(played.machine.runtime);

    create_game(&played, KHORA_QUALITY_AUTO);
    khora_runtime* runtime = played.machine.runtime;
    assert_true(rig_add_agents(&played.machine, NULL));
    assert_false(khora_load_cost_cache(runtime, CACHE, "another GPU"));
    assert_false(khora_load_cost_cache(runtime, ".", "GPU"));
    assert_true(khora_load_cost_cache(runtime, CACHE, "GPU"));
    rig_frame(&played.machine);
    assert_true(played.machine.quality > 0.6f);
    assert_int_equal(truncate(CACHE, 100), 0);
    assert_false(khora_load_cost_cache(runtime, CACHE, "GPU"));
    khora_runtime_destroy(runtime);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_log_has_every_frame_and_replays),
        cmocka_unit_test(a_changed_decision_or_input_fails_the_replay),
        cmocka_unit_test(a_log_cut_short_still_replays),
        cmocka_unit_test(damaged_logs_are_refused_or_replayed),
        cmocka_unit_test(a_full_disk_is_reported_once),
        cmocka_unit_test(statistics_give_percentiles_and_time_by_strategy),
        cmocka_unit_test(the_cache_is_only_for_its_machine),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    remove(LOG);
    remove(COPY);
    remove(CACHE);
    return failed;
}
