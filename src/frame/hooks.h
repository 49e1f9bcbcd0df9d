// The host's hooks into the frame.
#pragma once

#include <khora/runtime.h>

enum { KHORA_HOOK_POINT_COUNT = KHORA_HOOK_DRAIN + 1 };

// Stands for the phase at a point that belongs to none.
constexpr uint32_t KHORA_ANY_PHASE = UINT32_MAX;

typedef struct khora_hook_list {
    khora_phase wanted[KHORA_HOOK_POINT_COUNT]; // The phases for which each point has a hook.
    khora_hook* hooks;
    size_t count;
    size_t capacity;
} khora_hook_list;

// Runs every hook at the point, also after one has failed, since a later one may have to clean up. The first failure
// of the frame is kept for `khora_runtime_run` to return.
void khora_hooks_run(khora_runtime* runtime, khora_hook_point point, khora_phase phase);
