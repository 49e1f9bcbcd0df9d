// The inside of `khora_runtime`: the parts of the scheduler, side by side.
#pragma once

#include "frame/dispatch.h"
#include "frame/frame_context.h"
#include "frame/hooks.h"
#include "frame/slot_table.h"
#include "frame/timeline.h"
#include "frame/tracing.h"

typedef enum khora_frame_state {
    KHORA_FRAME_CLOSED,
    KHORA_FRAME_OPEN,
    KHORA_FRAME_RUNNING,
    KHORA_FRAME_RAN,
} khora_frame_state;

// An agent that is being added or removed. Its hooks may add and remove others, so these nest, on the stack.
typedef struct khora_roster_change {
    const khora_agent_entry* agent;
    const struct khora_roster_change* outer;
} khora_roster_change;

struct khora_runtime {
    khora_frame_state frame_state;
    bool has_begun; // A first frame.
    bool mode_changes;
    const khora_roster_change* change; // The innermost adding or removing of an agent that is under way.
    khora_pool* pool;
    struct khora_controller* controller;

    // The open frame, in nanoseconds on the runtime's clock.
    int64_t began;
    int64_t waited;
    int64_t phases_time;
    int64_t busy_after_phases; // Busy time when the phases ended.
    int64_t tail;              // What the previous frame did after its phases.

    khora_runtime_desc desc; // With its defaults filled in.
    khora_timeline timeline;
    khora_roster roster;
    khora_schedule schedule;
    khora_hook_list hooks;
    khora_slots services;
    khora_slots overlay;
    khora_slots bus;
    khora_slots deck;
    khora_frame_context frame;
    khora_dispatcher dispatcher;
    khora_call host;
    khora_error failure; // The open frame's first.
    khora_phase_list phases;
    khora_slot_table slot_table;
    _Atomic uint64_t refusals; // Of writes that no agent answers for.
    khora_name mode;
    khora_name next_mode;
};

static inline khora_result khora_require_no_frame(const khora_runtime* runtime, const char* function,
                                                  khora_error* error) {
    return runtime->frame_state == KHORA_FRAME_CLOSED
               ? KHORA_OK
               : khora_fail(error, KHORA_ERROR_MISUSE, "%s must be called between frames", function);
}
