// Feeds a log's inputs to a replayer. The decisions that an input led to are logged just before it.
#include "telemetry/log_reader.h"

#include <stdio.h>
#include <string.h>

// Reasons are left out: they hold numbers that are printed in the locale of whoever ran the program.
typedef struct decision {
    uint64_t line;
    uint64_t frame;
    char names[3][KHORA_NAME_SIZE];
} decision;

typedef struct decision_list {
    decision* items;
    size_t count;
    size_t capacity;
} decision_list;

typedef struct replay {
    khora_log_reader reader;
    khora_replayer* replayer;
    decision_list logged; // Since the last input.
    decision_list made;
    bool lacks_memory;
    bool has_inputs;
} replay;

static void copy_text(char* to, size_t size, const char* text) {
    size_t length = text != nullptr ? strnlen(text, size - 1) : 0;
    memcpy(to, length > 0 ? text : "", length);
    to[length] = '\0';
}

static void append(replay* run, decision_list* list, uint64_t frame, const char* const names[3]) {
    if (!KHORA_RESERVE(nullptr, list->items, list->capacity, list->count + 1)) {
        run->lacks_memory = true;
        return;
    }
    decision* added = &list->items[list->count++];
    *added = (decision){run->reader.line_number, frame};
    for (int i = 0; i < KHORA_COUNT(added->names); i++) {
        copy_text(added->names[i], KHORA_NAME_SIZE, names[i]);
    }
}

static void receive(void* state, const khora_record* record) {
    replay* run = state;
    const khora_decision_record* made = &record->as.decision;
    if (record->type == KHORA_RECORD_DECISION) {
        append(run, &run->made, record->frame, (const char*[]){made->agent, made->from, made->to});
    }
}

typedef struct description {
    char text[300];
} description;

static description describe(const decision_list* list, size_t index) {
    description words = {"no decision"};
    if (index < list->count) {
        const decision* one = &list->items[index];
        snprintf(words.text, sizeof words.text, "%s %s -> %s in frame %llu", one->names[0], one->names[1],
                 one->names[2], (unsigned long long)one->frame);
    }
    return words;
}

static bool are_same(const decision* a, const decision* b) {
    return a->frame == b->frame && memcmp(a->names, b->names, sizeof a->names) == 0;
}

static khora_result compare(replay* run, khora_error* error) {
    decision_list* logged = &run->logged;
    decision_list* made = &run->made;
    if (run->lacks_memory) {
        return khora_log_reader_fail(&run->reader, error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    for (size_t i = 0; i < logged->count || i < made->count; i++) {
        if (i >= logged->count || i >= made->count || !are_same(&logged->items[i], &made->items[i])) {
            run->reader.line_number = i < logged->count ? logged->items[i].line : run->reader.line_number;
            return khora_log_reader_fail(&run->reader, error, KHORA_ERROR_FAILED,
                                         "the log has %s, but its inputs lead to %s", describe(logged, i).text,
                                         describe(made, i).text);
        }
    }
    logged->count = made->count = 0;
    return KHORA_OK;
}

static khora_result feed(replay* run, khora_error* error) {
    const khora_log_reader* reader = &run->reader;
    khora_record record = {.type = KHORA_RECORD_INPUT, .frame = (uint64_t)reader->fields.frame};
    record.as.input = (khora_input_record){.values = reader->values, .value_count = (int)reader->value_count};
    copy_text(record.as.input.kind, sizeof record.as.input.kind, reader->fields.kind);
    copy_text(record.as.input.text, sizeof record.as.input.text, reader->fields.text);
    khora_error cause;
    if (khora_replayer_feed(run->replayer, &record, &cause) != KHORA_OK) {
        return khora_log_reader_fail(reader, error, cause.code, "%s", cause.message);
    }
    run->has_inputs = true;
    return compare(run, error);
}

static khora_result take_line(replay* run, khora_error* error) {
    const khora_log_reader* reader = &run->reader;
    const khora_line_fields* line = &reader->fields;
    if (reader->type == KHORA_LINE_HEADER && line->replay != KHORA_REPLAY_VERSION) {
        return khora_fail(error, KHORA_ERROR_UNSUPPORTED,
                          "%s: its decisions were made by GORNA %g, and this program has GORNA %d; replay it with the "
                          "release that its first line names",
                          reader->path, line->replay, KHORA_REPLAY_VERSION);
    }
    if (reader->type == KHORA_LINE_INPUT) {
        return feed(run, error);
    }
    if ((reader->type == KHORA_LINE_FRAME || reader->type == KHORA_LINE_DECISION) && !run->has_inputs) {
        return khora_fail(error, KHORA_ERROR_UNSUPPORTED,
                          "%s: the log has no inputs: it was opened after agents were added", reader->path);
    }
    if (reader->type == KHORA_LINE_DECISION) {
        append(run, &run->logged, (uint64_t)line->frame, (const char*[]){line->agent, line->from, line->to});
    }
    return reader->type == KHORA_LINE_END ? compare(run, error) : KHORA_OK;
}

khora_result khora_replay_log(const char* path, khora_log_summary* summary, khora_error* error) {
    replay run = {};
    khora_result result = khora_log_reader_open(&run.reader, path, error);
    if (result == KHORA_OK) {
        run.replayer = khora_replayer_create((khora_observer){receive, &run}, nullptr, error);
        result = run.replayer != nullptr ? KHORA_OK : KHORA_ERROR_OUT_OF_MEMORY;
    }
    while (result == KHORA_OK && run.reader.type != KHORA_LINE_NONE) {
        result = take_line(&run, error);
        result = result == KHORA_OK ? khora_log_reader_next(&run.reader, error) : result;
    }
    if (summary != nullptr) {
        *summary = run.reader.summary;
        summary->decisions -= run.logged.count; // Their inputs were cut off.
    }
    khora_replayer_destroy(run.replayer);
    khora_release(nullptr, run.logged.items);
    khora_release(nullptr, run.made.items);
    khora_log_reader_close(&run.reader);
    return result;
}
