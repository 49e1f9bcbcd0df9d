#include "telemetry/log_format.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Nine digits give any float back exactly.
#define DUMP_FLAGS (JSON_COMPACT | JSON_REAL_PRECISION(9))

// Names are the user's bytes. JSON must be UTF-8, so in one that is not, the other bytes become '?'.
static json_t* text(const char* bytes) {
    json_t* string = json_string(bytes);
    if (string != NULL) {
        return string;
    }
    char plain[KHORA_REASON_SIZE];
    snprintf(plain, sizeof plain, "%s", bytes);
    for (char* byte = plain; *byte != '\0'; byte++) {
        *byte = (char)((unsigned char)*byte < 0x80 ? *byte : '?');
    }
    return json_string(plain);
}

// For what people read; `ms` and `target_ms` are compared, and keep all their digits.
static double rounded(double value) {
    return round(value * 1e4) / 1e4;
}

static json_t* frame_to_json(uint64_t number, const khora_frame_record* frame) {
    json_t* strategies = json_object();
    json_t* agents = json_object();
    for (int i = 0; i < frame->agent_count; i++) {
        const khora_frame_agent* agent = &frame->agents[i];
        json_t* name = text(agent->name);
        json_object_set_new(strategies, json_string_value(name), text(agent->strategy));
        if (agent->cpu_ms > 0 || agent->gpu_ms > 0) {
            json_object_set_new(agents, json_string_value(name),
                                json_pack("[ffff]", rounded(agent->cpu_ms), rounded(agent->gpu_ms),
                                          rounded(agent->predicted_cpu_ms), rounded(agent->predicted_gpu_ms)));
        }
        json_decref(name);
    }
    return json_pack("{ss sI sf sf sf sf so sf sf sf sf sf so}", "type", "frame", "frame", (json_int_t)number, "t",
                     frame->t, "ms", frame->ms, "target_ms", frame->target_ms, "quality", rounded(frame->quality),
                     "strategies", strategies, "cpu_ms", rounded(frame->cpu_ms), "gpu_ms", rounded(frame->gpu_ms),
                     "predicted_ms", rounded(frame->predicted_ms), "interval_ms", rounded(frame->interval_ms),
                     "period_ms", rounded(frame->period_ms), "agents", agents);
}

static json_t* input_to_json(uint64_t frame, const khora_input_record* input) {
    json_t* values = json_array();
    for (int i = 0; i < input->value_count; i++) {
        float value = input->values[i];
        bool whole = value == floorf(value) && value < 1e9f;
        json_array_append_new(values, whole ? json_integer((json_int_t)value) : json_real(value));
    }
    return json_pack("{ss sI ss so* so}", "type", "input", "frame", (json_int_t)frame, "kind", input->kind, "text",
                     input->text[0] != '\0' ? text(input->text) : NULL, "values", values);
}

json_t* khora_record_to_json(const khora_record* record) {
    json_int_t frame = (json_int_t)record->frame;
    const khora_decision_record* decision = &record->as.decision;
    switch (record->type) {
    case KHORA_RECORD_FRAME:
        return frame_to_json(record->frame, &record->as.frame);
    case KHORA_RECORD_DECISION:
        return json_pack("{ss sI so so so so}", "type", "decision", "frame", frame, "agent", text(decision->agent),
                         "from", text(decision->from), "to", text(decision->to), "reason", text(decision->reason));
    case KHORA_RECORD_NOTICE:
        return json_pack("{ss sI ss so}", "type", "notice", "frame", frame, "topic", record->as.notice.topic, "message",
                         text(record->as.notice.message));
    default:
        return input_to_json(record->frame, &record->as.input);
    }
}

static bool write_line(FILE* file, json_t* line) {
    errno = ENOMEM;
    bool written = line != NULL && json_dumpf(line, file, DUMP_FLAGS) == 0 && fputc('\n', file) != EOF;
    int cause = errno;
    json_decref(line);
    errno = cause;
    return written;
}

bool khora_write_header(FILE* file) {
    return write_line(file,
                      json_pack("{ss si ss}", "type", "header", "version", KHORA_LOG_VERSION, "khora", KHORA_VERSION));
}

bool khora_write_record(FILE* file, const khora_record* record) {
    return write_line(file, khora_record_to_json(record));
}

bool khora_write_marker(FILE* file, const char* type) {
    return write_line(file, json_pack("{ss}", "type", type));
}

static bool is_blank(const char* line) {
    return strspn(line, " \t\r\n") == strlen(line);
}

khora_result khora_log_reader_next(khora_log_reader* reader, khora_error* error) {
    json_decref(reader->record);
    reader->record = NULL;
    char* line = reader->line;
    size_t capacity = reader->capacity;
    ssize_t length;
    do {
        length = getline(&line, &capacity, reader->file);
        reader->line_number++;
    } while (length > 0 && is_blank(line));
    reader->line = line;
    reader->capacity = capacity;
    if (length <= 0) {
        return feof(reader->file) ? KHORA_OK
                                  : khora_fail(error, KHORA_ERROR_IO, "%s: %s", reader->path, strerror(errno));
    }
    // An editor may have put a byte order mark first.
    size_t mark = reader->line_number == 1 && strncmp(reader->line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t cause;
    reader->record = json_loadb(reader->line + mark, (size_t)length - mark, 0, &cause);
    if (reader->record == NULL && feof(reader->file) && reader->line_number > 1) {
        return KHORA_OK;
    }
    reader->type = json_string_value(json_object_get(reader->record, "type"));
    if (reader->type == NULL) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "%s: line %llu is not a record of a Khora log: %s", reader->path,
                          (unsigned long long)reader->line_number,
                          reader->record == NULL ? cause.text : "it has no type");
    }
    reader->ended = strcmp(reader->type, "end") == 0;
    return KHORA_OK;
}

khora_result khora_log_reader_open(khora_log_reader* reader, const char* path, khora_error* error) {
    *reader = (khora_log_reader){.path = path, .file = fopen(path, "rb")};
    if (reader->file == NULL) {
        return khora_fail(error, KHORA_ERROR_IO, "%s: %s", path, strerror(errno));
    }
    khora_result result = khora_log_reader_next(reader, error);
    json_int_t version = json_integer_value(json_object_get(reader->record, "version"));
    if (result == KHORA_OK && (reader->record == NULL || strcmp(reader->type, "header") != 0)) {
        result = khora_fail(error, KHORA_ERROR_FORMAT, "%s: not a Khora log: it does not start with a header", path);
    } else if (result == KHORA_OK && version != KHORA_LOG_VERSION) {
        result = khora_fail(error, KHORA_ERROR_UNSUPPORTED, "%s: the log is of version %lld, and this program reads %d",
                            path, (long long)version, KHORA_LOG_VERSION);
    }
    if (result != KHORA_OK) {
        khora_log_reader_close(reader);
    }
    return result;
}

void khora_log_reader_close(khora_log_reader* reader) {
    json_decref(reader->record);
    free(reader->line);
    fclose(reader->file);
}
