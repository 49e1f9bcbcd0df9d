// Game time: pausing, and the fixed steps that fall due.
#pragma once

#include <khora/runtime.h>

// Kept in whole nanoseconds, so that the steps do not depend on how the time was divided into frames.
typedef struct khora_timeline {
    khora_time time;
    int64_t step_length;
    int64_t unstepped;
    int64_t elapsed;
    int64_t dropped;
    int64_t next_delta; // Negative unless the host has set it.
    int64_t step_costs[2];
    int max_steps;
    int steps_on_time; // What a frame of the target length needs.
    bool paused;
    bool steps_once;
} khora_timeline;

void khora_timeline_init(khora_timeline* timeline, const khora_runtime_desc* desc);

// Starts a frame. `delta` is `real_delta` without its jitter.
void khora_timeline_advance(khora_timeline* timeline, int64_t real_delta, int64_t delta);

// Notes the time that this frame's fixed steps took.
void khora_timeline_note_steps(khora_timeline* timeline, int64_t time);
