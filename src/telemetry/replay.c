// Feeds a log's inputs to a replayer. The decisions that an input led to are logged just before it.
#include "telemetry/log_format.h"

#include <string.h>

typedef struct replay {
    khora_log_reader reader;
    khora_replayer* replayer;
    json_t* logged; // Decisions since the last input.
    json_t* made;
    uint64_t first_logged_line;
    float* values;
    size_t value_capacity;
    uint64_t inputs;
    khora_replay_summary summary;
} replay;

static void receive(void* state, const khora_record* record) {
    replay* run = state;
    if (record->type == KHORA_RECORD_DECISION) {
        json_array_append_new(run->made, khora_record_to_json(record));
    }
}

static const char* field(const json_t* record, const char* key) {
    const char* value = json_string_value(json_object_get(record, key));
    return value != NULL ? value : "";
}

// Reasons are left out: they hold numbers that are printed in the locale of whoever ran the program.
static bool are_same(const json_t* a, const json_t* b) {
    static const char* const keys[] = {"frame", "agent", "from", "to"};
    bool same = true;
    for (int i = 0; i < KHORA_COUNT(keys); i++) {
        same &= json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])) != 0;
    }
    return same;
}

typedef struct description {
    char text[300];
} description;

static description describe(const json_t* decision) {
    description words = {"no decision"};
    if (decision != NULL) {
        snprintf(words.text, sizeof words.text, "%s %s -> %s in frame %lld", field(decision, "agent"),
                 field(decision, "from"), field(decision, "to"),
                 (long long)json_integer_value(json_object_get(decision, "frame")));
    }
    return words;
}

static khora_result compare(replay* run, khora_error* error) {
    size_t logged_count = json_array_size(run->logged);
    for (size_t i = 0; i < logged_count || i < json_array_size(run->made); i++) {
        const json_t* logged = json_array_get(run->logged, i);
        const json_t* made = json_array_get(run->made, i);
        if (!are_same(logged, made)) {
            uint64_t line = logged != NULL ? run->first_logged_line + i : run->reader.line_number;
            return khora_fail(error, KHORA_ERROR_FAILED, "%s: line %llu: the log has %s, but its inputs lead to %s",
                              run->reader.path, (unsigned long long)line, describe(logged).text, describe(made).text);
        }
    }
    run->summary.decisions += logged_count;
    json_array_clear(run->logged);
    json_array_clear(run->made);
    return KHORA_OK;
}

static khora_result feed(replay* run, khora_error* error) {
    const json_t* line = run->reader.record;
    const json_t* values = json_object_get(line, "values");
    size_t count = json_array_size(values);
    if (count > INT32_MAX || !KHORA_RESERVE(NULL, run->values, run->value_capacity, count)) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory", run->reader.path);
    }
    for (size_t i = 0; i < count; i++) {
        const json_t* value = json_array_get(values, i);
        double number = json_is_number(value) ? json_number_value(value) : -1;
        run->values[i] = number >= 0 && number < 1e30 ? (float)number : -1;
    }
    khora_record record = {.type = KHORA_RECORD_INPUT, .frame = json_integer_value(json_object_get(line, "frame"))};
    record.as.input = (khora_input_record){.values = run->values, .value_count = (int)count};
    snprintf(record.as.input.kind, sizeof record.as.input.kind, "%s", field(line, "kind"));
    snprintf(record.as.input.text, sizeof record.as.input.text, "%s", field(line, "text"));
    khora_error cause;
    if (khora_replayer_feed(run->replayer, &record, &cause) != KHORA_OK) {
        return khora_fail(error, cause.code, "%s: line %llu: %s", run->reader.path,
                          (unsigned long long)run->reader.line_number, cause.message);
    }
    run->inputs++;
    return compare(run, error);
}

static khora_result take_line(replay* run, khora_error* error) {
    const char* type = run->reader.type;
    if (strcmp(type, "input") == 0) {
        return feed(run, error);
    }
    bool is_frame = strcmp(type, "frame") == 0;
    bool is_decision = strcmp(type, "decision") == 0;
    if ((is_frame || is_decision) && run->inputs == 0) {
        return khora_fail(error, KHORA_ERROR_UNSUPPORTED,
                          "%s: the log has no inputs: it was opened after agents were added", run->reader.path);
    }
    run->summary.frames += is_frame;
    if (is_decision) {
        run->first_logged_line = json_array_size(run->logged) == 0 ? run->reader.line_number : run->first_logged_line;
        json_array_append(run->logged, run->reader.record);
    }
    return run->reader.ended ? compare(run, error) : KHORA_OK;
}

khora_result khora_replay_log(const char* path, khora_replay_summary* summary, khora_error* error) {
    replay run = {0};
    khora_result result = khora_log_reader_open(&run.reader, path, error);
    if (result != KHORA_OK) {
        return result;
    }
    run.logged = json_array();
    run.made = json_array();
    run.replayer = khora_replayer_create((khora_observer){receive, &run}, NULL, NULL);
    if (run.logged == NULL || run.made == NULL || run.replayer == NULL) {
        result = khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory", path);
    }
    while (result == KHORA_OK && run.reader.record != NULL) {
        result = take_line(&run, error);
        result = result == KHORA_OK ? khora_log_reader_next(&run.reader, error) : result;
    }
    run.summary.cut_short = !run.reader.ended;
    if (summary != NULL) {
        *summary = run.summary;
    }
    khora_replayer_destroy(run.replayer);
    json_decref(run.logged);
    json_decref(run.made);
    khora_release(NULL, run.values);
    khora_log_reader_close(&run.reader);
    return result;
}
