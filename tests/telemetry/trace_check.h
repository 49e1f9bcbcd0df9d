// Reads a trace as a viewer would.
#pragma once

#include <jansson.h>

// The events, which the caller owns. Fails unless each has the fields of its phase and is on a track that has a name,
// and the slices of each track nest.
json_t* test_read_trace(const char* path);

int test_count_events(const json_t* events, const char* key, const char* value);
