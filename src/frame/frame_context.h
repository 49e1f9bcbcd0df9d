// What the agents of one frame share: the blackboard, stages, spawned tasks and scratch memory.
#pragma once

#include "base/arena.h"
#include "frame/pool.h"
#include "frame/store.h"

struct khora_frame_context {
    khora_runtime* runtime;
    khora_slots blackboard;
    atomic_size_t unfinished_tasks;
    khora_stage* stages;
    khora_arena arena;
    khora_monitor stage_lock;
};

// The context can be destroyed whether or not this succeeds.
bool khora_frame_context_init(khora_frame_context* frame, khora_runtime* runtime);
void khora_frame_context_destroy(khora_frame_context* frame);

// Forgets the previous frame.
void khora_frame_context_reset(khora_frame_context* frame);

// Returns when every spawned task has run. Frame thread.
void khora_frame_finish_tasks(khora_frame_context* frame);
