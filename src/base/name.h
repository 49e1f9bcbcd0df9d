// The names of agents, lanes, slots, phases and modes.
#pragma once

#include <khora/base.h>

typedef struct khora_name {
    char text[KHORA_NAME_SIZE];
} khora_name;

// Copies `text`, unless it is missing or too long. `owner` words the error, as in "a lane".
khora_result khora_name_set(khora_name* name, const char* text, const char* owner, khora_error* error);
