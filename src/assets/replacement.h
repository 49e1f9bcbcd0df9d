// Replaces a file in one step, so that a failure leaves the old one.
#pragma once

#include <khora/base.h>

#include <stdio.h>

typedef khora_result khora_stream_writer(const void* state, FILE* stream, khora_error* error);

// Keeps what `writer` wrote only if it succeeds, with the old file's permissions. A link is followed, and a pipe or a
// device is written in place. The message of a failure starts with the path.
khora_result khora_write_whole_file(const char* path, khora_stream_writer* writer, const void* state,
                                    khora_error* error);
