// Records as lines of JSON, and back.
#pragma once

#include <khora/telemetry.h>

#include <jansson.h>
#include <stdio.h>

// These return false, with `errno` set, if the line could not be written.
bool khora_write_header(FILE* file);
bool khora_write_record(FILE* file, const khora_record* record);
bool khora_write_marker(FILE* file, const char* type);

// A record as it is logged. NULL when out of memory.
json_t* khora_record_to_json(const khora_record* record);

// Reads a log line by line.
typedef struct khora_log_reader {
    const char* path;
    FILE* file;
    char* line;
    size_t capacity;
    uint64_t line_number;
    json_t* record; // The current line's; NULL at the end.
    const char* type;
    bool ended; // The writer closed the log.
} khora_log_reader;

// Checks the header. On failure there is nothing to close.
khora_result khora_log_reader_open(khora_log_reader* reader, const char* path, khora_error* error);

// A last line that was cut short counts as the end.
khora_result khora_log_reader_next(khora_log_reader* reader, khora_error* error);
void khora_log_reader_close(khora_log_reader* reader);
