// Replaces a file in one step, so that a failure or a crash leaves the old one.
#pragma once

#include "telemetry/output.h"

typedef khora_result khora_file_writer(void* state, khora_output* output, khora_error* error);

// Keeps what `writer` wrote only if it succeeds. A link is followed, and a pipe or a device is written in place.
khora_result khora_replace_file(const char* path, khora_file_writer* writer, void* state, khora_error* error);
