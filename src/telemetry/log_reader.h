// Reads a log line by line, in memory for one line.
#pragma once

#include <khora/telemetry.h>

typedef enum khora_line_type {
    KHORA_LINE_NONE, // There are no more.
    KHORA_LINE_HEADER,
    KHORA_LINE_FRAME,
    KHORA_LINE_DECISION,
    KHORA_LINE_NOTICE,
    KHORA_LINE_INPUT,
    KHORA_LINE_END,
    KHORA_LINE_OTHER,
} khora_line_type;

// One member of an object that is keyed by agent: a string, or the first numbers of an array.
typedef struct khora_line_entry {
    const char* agent;
    const char* text;
    double values[5];
} khora_line_entry;

typedef struct khora_line_entries {
    khora_line_entry* items;
    size_t count;
    size_t capacity;
} khora_line_entries;

// The fields that docs/log.md lists. One that is absent is 0 or null; those that a type cannot do without are there.
// Numbers are from 0 to 1e12.
typedef struct khora_line_fields {
    double version, replay;
    double frame, t, ms, target_ms, quality, cpu_ms, gpu_ms, predicted_ms, floor_ms, interval_ms, period_ms;
    const char *type, *agent, *from, *to, *reason, *topic, *message, *kind, *text;
} khora_line_fields;

typedef struct khora_log_reader {
    // The current line, whose strings last until the next.
    khora_line_type type;
    khora_line_fields fields;
    khora_line_entries strategies;
    khora_line_entries agents;
    khora_line_entries held;
    float* values; // One that no input could hold is -1.
    size_t value_count;
    size_t value_capacity;
    uint64_t line_number;

    khora_log_summary summary; // Up to and with the current line.

    const char* path;
    int file;
    char* buffer;
    size_t capacity;
    size_t next; // What has been read from the file, but not taken, lies from here to `end`.
    size_t end;
    bool is_exhausted;
} khora_log_reader;

// Reads the header, as the current line. Close the reader even if this fails.
khora_result khora_log_reader_open(khora_log_reader* reader, const char* path, khora_error* error);

// A last line that was cut short counts as the end.
khora_result khora_log_reader_next(khora_log_reader* reader, khora_error* error);

void khora_log_reader_close(khora_log_reader* reader);

// As `khora_fail`, after the file's name and the current line's number.
khora_result khora_log_reader_fail(const khora_log_reader* reader, khora_error* error, khora_result code,
                                   const char* format, ...) KHORA_PRINTF(4);
