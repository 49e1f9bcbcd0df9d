// A file that a thread of its own writes. The frame copies items into one batch while that thread turns the other into
// text. They swap with one atomic flag, so a slow disk makes the batch longer and never the frame.
#pragma once

#include "telemetry/output.h"

#include <khora/runtime.h>

typedef struct khora_spool khora_spool;

// The functions run on the spool's thread, or in `khora_spool_close`.
typedef struct khora_spool_format {
    const char* noun; // What messages call the file.
    void (*begin)(void* state, khora_output* output);
    void (*write)(void* state, khora_output* output, const void* item);
    const char* ending;
    bool always_ends; // The ending follows every batch, and the next overwrites it, so a crash leaves a whole file.
} khora_spool_format;

// What the file held stays until the first batch.
khora_spool* khora_spool_open(khora_runtime* runtime, const char* path, const khora_spool_format* format, void* state,
                              khora_error* error);

// Room for an item, aligned for any number. Null once an item has been lost, since a file with a gap would mislead.
// This and the next are for one thread at a time.
void* khora_spool_add(khora_spool* spool, size_t size);

// Passes the items so far to the thread, unless it is busy.
void khora_spool_hand_over(khora_spool* spool);

// Fails if anything was lost. Accepts null.
khora_result khora_spool_close(khora_spool* spool, khora_error* error);
