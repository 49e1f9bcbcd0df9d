// GORNA as the runtime sees it. Every call comes from the frame thread.
#pragma once

#include "frame/agent_record.h"

#include <khora/runtime.h>

typedef struct khora_controller khora_controller;

// The frame so far. Times are nanoseconds on the runtime's clock.
typedef struct khora_frame_progress {
    uint64_t frame;
    int64_t began;
    int64_t now;
    int64_t waited;      // Blocked on the display or the GPU since `began`.
    int64_t phases_time; // From the choice to the end of the last phase; 0 until then.
    int64_t steps_time;  // Of the fixed steps, with their hooks. Known only at the choice.
    int steps_due;
    int threads;
} khora_frame_progress;

// `desc` has its defaults filled in, and outlives the controller.
khora_controller* khora_controller_create(const khora_runtime_desc* desc, khora_error* error);
void khora_controller_destroy(khora_controller* controller);

// Called only for an agent with a `negotiate` or `report_status` hook, once it is initialised. Publishes, negotiates
// and applies a first budget. The record keeps its address until it is removed.
khora_result khora_controller_add_agent(khora_controller* controller, khora_agent_record* agent, khora_error* error);

// After this returns the DCC calls none of the agent's hooks.
void khora_controller_remove_agent(khora_controller* controller, khora_agent_record* agent);

// After extraction: picks strategies from the fresh counters and applies the budgets that changed. Returns the busy
// time, from `began`, past which optional agents are skipped, or KHORA_FOREVER when adaptation is off.
int64_t khora_controller_choose(khora_controller* controller, const khora_frame_progress* progress);

// At the end of the frame: takes its measurements.
void khora_controller_observe(khora_controller* controller, const khora_frame_progress* progress);

// Sleeps until the next frame is due.
void khora_controller_pace(khora_controller* controller);

// Evens out wake-up jitter: the game time that a frame should advance, given the clock time since the last began.
int64_t khora_controller_smooth_delta(khora_controller* controller, int64_t measured);

// Defined by the runtime: how the functions of gorna.h reach the controller.
khora_controller* khora_runtime_controller(const khora_runtime* runtime);
