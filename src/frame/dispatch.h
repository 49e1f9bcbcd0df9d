// Running the schedule: skipping, timing, sharing waves among threads, and merging their shards.
#pragma once

#include "frame/call.h"
#include "frame/sharing.h"

// Times are nanoseconds on the runtime's clock.
typedef struct khora_dispatcher {
    int64_t deadline;       // When the phases should end. Optional agents that would pass it are skipped.
    int64_t clock_overhead; // Of one reading, which is not the agent's time.
    int64_t usual_time;     // Of the phases, when every agent was last timed.
    int64_t frame_span;     // When the frame began, if it is traced.
    int samples_due;        // Coming frames in which every agent is timed.
    bool samples;
    bool plan_changed;
    atomic_bool traced;   // As the pool's, whose memory a short frame need not touch.
    atomic_bool troubled; // Some agent has failed or been skipped in this frame.
    khora_sharing sharing;
    khora_step_chunk inline_chunk; // The wave that the frame thread is running alone.
    khora_call call;               // The frame thread's.
} khora_dispatcher;

void khora_dispatcher_init(khora_runtime* runtime);

// After a sleep the caches are cold. Asking for what the frame will need, all at once, lets the misses overlap.
void khora_dispatch_warm_up(const khora_runtime* runtime);

// Rebuilds the schedule if the agents have changed, and clears the completion map.
khora_result khora_dispatch_begin_frame(khora_runtime* runtime, khora_error* error);

void khora_dispatch_extract(khora_runtime* runtime);

// Runs the waves of the phase at this position in the order.
void khora_dispatch_phase(khora_runtime* runtime, int position);

// Takes the time that the phases took, to decide when to measure again.
void khora_dispatch_end_frame(khora_runtime* runtime, int64_t phases_time);

// For a thread that is about to wait: runs one step that it has claimed but not started, which nobody else would.
bool khora_dispatch_own_next_step(khora_runtime* runtime);
