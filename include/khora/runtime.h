// The runtime: runs agents frame by frame, under GORNA.
//
// The frame thread is whichever thread calls the frame functions. Unless stated otherwise, the functions in this
// header are for that thread alone, which includes runtime hooks.
#pragma once

#include <khora/gorna.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_runtime_desc {
    double target_fps; ///< Default 60.
    double fixed_rate; ///< Fixed steps a second. Default 60.
    int max_steps;     ///< Fixed steps in one frame; time beyond them is dropped. Default 8, or two frames' worth.
    int threads;       ///< For frame work, the frame thread included. Default: `khora_usable_cores()`.

    /// Starts no thread at all: the DCC runs between frames. With a manual clock, every run is then the same.
    bool no_threads;

    int max_slot_types; ///< Default 256.
    void* world;        ///< Handed to agents; the runtime never looks inside. Borrowed.
    khora_gorna_desc gorna;
    khora_task_system task_system;
    khora_allocator allocator;
    khora_logger logger;
    khora_clock clock;
} khora_runtime_desc;

/// A runtime that the caller owns, or null on failure. `desc` may be null. Runtimes share nothing. Any thread.
KHORA_API khora_runtime* khora_runtime_create(const khora_runtime_desc* desc, khora_error* error);

/// Shuts down every agent, the newest first, and frees the runtime. Between frames: from a hook, it only
/// logs an error.
KHORA_API void khora_runtime_destroy(khora_runtime* runtime);

/// One whole frame: begin, run, end, and wait until the next is due. Returns what `khora_runtime_run` does.
KHORA_API khora_result khora_runtime_frame(khora_runtime* runtime, khora_error* error);

/// For a host with its own loop. Starts a frame: advances time and empties the bus, the deck and the blackboard.
/// Everything from here to `khora_runtime_end_frame` counts against the target. The context is the runtime's, lasts
/// until then, and may write to every store. Null if a frame is already open, or an agent is being added or removed.
KHORA_API khora_engine_context* khora_runtime_begin_frame(khora_runtime* runtime);

/// Runs the open frame: update hooks, fixed steps, extraction, the choice of strategies, the phases and drain hooks.
/// An agent's failure is logged and is not the frame's. This fails if a hook does, or if the schedule could not be
/// built for lack of memory; the frame must still be ended, and the next may succeed.
KHORA_API khora_result khora_runtime_run(khora_runtime* runtime, khora_error* error);

/// Finishes the frame's tasks and hands its measurements to GORNA. The deck stays readable until the next begins.
KHORA_API void khora_runtime_end_frame(khora_runtime* runtime);

/// Sleeps until the next frame is due. A host that paces itself leaves this out.
KHORA_API void khora_runtime_pace(khora_runtime* runtime);

/// Says that the host or a hook spent part of the open frame blocked on the display or the GPU, which is not work.
KHORA_API void khora_report_wait(khora_runtime* runtime, int64_t nanoseconds);

/// The host's context, owned by the runtime. Between frames, a service put through it lasts, and the bus and the deck
/// hold the last frame's values, read-only.
KHORA_API khora_engine_context* khora_runtime_context(khora_runtime* runtime);

/// Binds a slot type now rather than at its first put, and fails if its name is taken by another size or alignment.
KHORA_API khora_result khora_bind_slot(khora_runtime* runtime, khora_slot_type type, khora_error* error);

/// Makes a phase that runs straight after another; a runtime has at most 32. Zero on failure. Between frames.
KHORA_API khora_phase khora_add_phase(khora_runtime* runtime, const char* name, khora_phase after, khora_error* error);

/// The phase's name, which the runtime owns, or null. Also from any hook.
KHORA_API const char* khora_phase_name(const khora_runtime* runtime, khora_phase phase);

/// Sets the engine mode, from the next frame on. Any name will do; the first is "playing".
KHORA_API khora_result khora_set_mode(khora_runtime* runtime, const char* mode, khora_error* error);

/// The current frame's mode, which the runtime owns. Also from any hook.
KHORA_API const char* khora_mode(const khora_runtime* runtime);

/// Stops or restarts game time, from the next frame on. Frames go on, with no fixed steps and a `delta` of 0.
KHORA_API void khora_set_paused(khora_runtime* runtime, bool paused);

/// Whether game time is stopped.
KHORA_API bool khora_is_paused(const khora_runtime* runtime);

/// While paused, lets the next frame advance by exactly one fixed step.
KHORA_API void khora_single_step(khora_runtime* runtime);

/// Makes the next frame advance game time by exactly this much, paused or not, with every fixed step that falls in it.
/// For recordings, stills and tests. At most a day.
KHORA_API khora_result khora_set_next_delta(khora_runtime* runtime, double seconds, khora_error* error);

/// Where in the frame a hook runs, in the order of a frame.
typedef enum khora_hook_point {
    KHORA_HOOK_UPDATE,         ///< The game's update.
    KHORA_HOOK_BEFORE_EXTRACT, ///< After the fixed steps: the last change to the world that this frame shows.
    KHORA_HOOK_BEFORE_PHASE,   ///< With KHORA_PHASE_FIXED_STEP, the game's fixed update.
    KHORA_HOOK_AFTER_PHASE,
    KHORA_HOOK_DRAIN, ///< All agents and tasks have finished: submit, and write back.
} khora_hook_point;

/// Host code that runs on the frame thread, beside no agent, and may change the world. Spawned tasks may still be
/// running, until the drain. Hooks at one point run in the order in which they were added.
typedef struct khora_hook {
    khora_hook_point point;
    khora_phase phases; ///< For the two points that belong to a phase.
    khora_result (*run)(void* state, khora_engine_context* context);
    void* state; ///< Borrowed.
    bool last;   ///< Stays behind hooks that are added later, unless they are `last` too.
} khora_hook;

/// Adds a hook. Between frames.
KHORA_API khora_result khora_add_hook(khora_runtime* runtime, const khora_hook* hook, khora_error* error);

/// Removes every hook that equals this one. Between frames.
KHORA_API khora_result khora_remove_hook(khora_runtime* runtime, const khora_hook* hook, khora_error* error);

/// One run of an agent in the schedule.
typedef struct khora_schedule_entry {
    khora_agent_id agent;
    khora_phase phase;
    int wave;      ///< Counted through the whole frame. Agents of one wave may run at the same time.
    float cost_ms; ///< Its smoothed, measured time.
} khora_schedule_entry;

/// Copies up to `capacity` entries of the latest frame's schedule, in order, and returns how many there are.
KHORA_API int khora_read_schedule(const khora_runtime* runtime, khora_schedule_entry* entries, int capacity);

KHORA_END_DECLARATIONS
