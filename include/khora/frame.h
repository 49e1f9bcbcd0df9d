// What an agent is handed: the engine context, and the frame context that all agents of one frame share.
#pragma once

#include <khora/pool.h>
#include <khora/slots.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_runtime khora_runtime;
typedef struct khora_frame_context khora_frame_context;
typedef struct khora_stage khora_stage;

/// Names a registered agent. Zero is no agent, and the id of a removed agent is never valid again.
typedef struct khora_agent_id {
    uint32_t index;
    uint32_t generation;
} khora_agent_id;

/// The frame's place in time. Durations are in seconds.
typedef struct khora_time {
    uint64_t frame;       ///< From 0.
    double delta;         ///< Game time since the previous frame; 0 while paused.
    double elapsed;       ///< The sum of `delta`.
    double real_delta;    ///< Clock time since the previous frame, paused or not.
    double fixed_delta;   ///< The length of a fixed step.
    uint64_t step;        ///< Fixed steps completed; during one, its number.
    int steps_due;        ///< Fixed steps in this frame.
    double interpolation; ///< How far this frame is from the last step towards the next, from 0 to 1.
    double dropped;       ///< Time given up so far because catching up would have taken too many steps.
} khora_time;

/// The argument of an agent's hooks, valid during the call.
typedef struct khora_engine_context {
    khora_runtime* runtime;
    khora_agent_id agent; ///< Zero in a runtime hook.
    uint32_t phase;       ///< The `khora_phase` that is running, or 0.
    const khora_time* time;

    void* world;            ///< The host's world. Null unless access is exclusive, or in `on_initialize`.
    const void* world_view; ///< The same world, to read. Null for an isolated agent.

    /// Long-lived things, under this frame's overlay. A put during a frame lasts for that frame; one from
    /// `on_initialize` lasts as long as the agent. Agents that share a wave may only read.
    khora_slots* services;

    /// This frame's input. Written by the host, by hooks and by `extract`; read-only during the phases.
    khora_slots* bus;

    /// This frame's output. An agent reads what earlier waves wrote, and writes the slots in its `deck_writes`.
    khora_slots* deck;

    /// What a hand-written agent hands to its lanes. Emptied when its hook returns.
    khora_slots* lane_inputs;

    khora_frame_context* frame; ///< Null outside a frame.
    khora_pool* pool;
    const khora_allocator* allocator; ///< Lives as long as the runtime, as do `pool` and `logger`.
    const khora_logger* logger;
    khora_error* error; ///< Describe a failure here: `return khora_fail(context->error, ...)`.
} khora_engine_context;

// The functions below may be called from any agent, lane, hook or task of the frame, on any thread. Whatever they
// return belongs to the frame, and ends with it.

/// Slots that anyone may write at any time; a reader sees a whole value or none. Order a reader after its writer
/// with a dependency or a stage.
KHORA_API khora_slots* khora_blackboard(khora_frame_context* frame);

/// Uninitialised memory, aligned to 64 bytes. Null when out of memory. Costs no allocation in a steady frame.
KHORA_API void* khora_frame_allocate(khora_frame_context* frame, size_t size);

typedef void khora_task_function(void* state);

/// Runs `function` on the pool, some time before the deck is drained, or before the frame ends if that has passed.
/// Fails only when out of memory.
KHORA_API khora_result khora_spawn_task(khora_frame_context* frame, khora_task_function* function, void* state);

/// This frame's stage of that name, made on first use. Null when out of memory or the name is too long.
KHORA_API khora_stage* khora_frame_stage(khora_frame_context* frame, const char* name);

/// Marks the stage as done. Whatever was written before is visible to those who wait for it.
KHORA_API void khora_stage_mark_done(khora_stage* stage);

/// Whether the stage has been marked. Never blocks.
KHORA_API bool khora_stage_is_done(const khora_stage* stage);

/// Runs the rest of the wave and spawned tasks until the stage is done, so one thread is enough. When nothing that
/// can run is left to mark the stage, it fails with KHORA_ERROR_MISUSE. What it runs meanwhile must return before it
/// can, so mark your own stages before you wait: order longer chains with dependencies. Not from a range of
/// `khora_parallel_for`, where it can hang: wait before the loop.
KHORA_API khora_result khora_stage_wait(khora_stage* stage, khora_error* error);

/// What has become of an agent in this frame.
typedef enum khora_outcome {
    KHORA_OUTCOME_NONE, ///< Its turn has not come, or there is no such agent.
    KHORA_OUTCOME_COMPLETED,
    KHORA_OUTCOME_FAILED,
    KHORA_OUTCOME_SKIPPED_FOR_MODE,
    KHORA_OUTCOME_SKIPPED_FOR_TIME,
    KHORA_OUTCOME_SKIPPED_FOR_DEPENDENCY,
} khora_outcome;

/// The completion map. It stays readable between frames, on the frame thread.
KHORA_API khora_outcome khora_agent_outcome(const khora_runtime* runtime, khora_agent_id agent);

typedef enum khora_span_kind {
    KHORA_SPAN_HOST,  ///< The host's own work, such as its runtime hooks.
    KHORA_SPAN_FRAME, ///< Reported after the frame's phases, agents and tasks.
    KHORA_SPAN_PHASE, ///< The agents of one phase; also extraction, and the choice of strategies.
    KHORA_SPAN_AGENT, ///< One run. `detail` is its phase, or "extract".
    KHORA_SPAN_LANE,  ///< One hook, which `detail` names.
    KHORA_SPAN_TASK,  ///< A spawned task, a job, or one thread's share of a parallel loop.
    KHORA_SPAN_WAIT,  ///< From `khora_report_wait`.
    KHORA_SPAN_GPU,   ///< A pass, reported once the GPU has finished it. `detail` is its agent.
} khora_span_kind;

/// A stretch of work. Those of one thread nest, and the innermost is reported first; waits and passes stand apart.
typedef struct khora_span {
    khora_span_kind kind;
    const char* name;
    const char* detail; ///< May be null.
    int64_t start;      ///< On the system's clock, `khora_now(nullptr)`, whatever the runtime's is.
    int64_t end;
    uint64_t number; ///< A frame's number, or the wave of an agent's run.
    int thread;      ///< Set by the runtime: 0 is the frame thread, and others are numbered as they first report.
} khora_span;

/// Receives each span, with its strings, for the length of the call. Calls come from any thread, one at a time. It must
/// be quick, and must not call the runtime.
typedef struct khora_tracer {
    void (*receive)(void* state, const khora_span* span);
    void* state; ///< Borrowed.
} khora_tracer;

/// Adds a tracer, of at most 4. While there is none, nothing is timed for them. On the frame thread, at any time.
KHORA_API khora_result khora_add_tracer(khora_runtime* runtime, khora_tracer tracer, khora_error* error);

/// Removes every tracer that equals this one, which is not called once this returns. On the frame thread.
KHORA_API void khora_remove_tracer(khora_runtime* runtime, khora_tracer tracer);

/// Hands a span of your own to the tracers of the runtime whose pool this is, if it has any. Also from a job.
KHORA_API void khora_report_span(khora_pool* pool, const khora_span* span);

KHORA_END_DECLARATIONS
