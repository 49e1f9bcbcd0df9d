// The frame's phases, and their order.
#pragma once

#include "base/name.h"

#include <khora/agent.h>

enum { KHORA_MAX_PHASES = 32 };

typedef struct khora_phase_list {
    int count;
    khora_phase order[KHORA_MAX_PHASES]; // The fixed step comes first.
    khora_phase all;
    khora_name names[KHORA_MAX_PHASES]; // By bit.
} khora_phase_list;

void khora_phase_list_init(khora_phase_list* list);

// The position of the earliest of `phases`, or the list's count if there is none.
int khora_phase_list_first(const khora_phase_list* list, khora_phase phases);
