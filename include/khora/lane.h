// Lanes: each is one way to do one job. A lane never decides whether it runs; its agent does.
#pragma once

#include <khora/frame.h>

KHORA_BEGIN_DECLARATIONS

/// One setting of a lane, such as a render scale or a voice count. A lane at a level is a strategy, and is named
/// "Lane@level".
typedef struct khora_level {
    const char* name;     ///< Default: `value`, printed.
    float quality;        ///< From 0 to 1, times the lane's. Default: the root of `value` over the largest, or 1.
    float value;          ///< For the lane to interpret.
    const void* settings; ///< For the lane to interpret. Borrowed.
    uint64_t memory;      ///< Bytes that this level needs.
    uint64_t gpu_memory;
} khora_level;

/// The argument of a lane's hooks, valid during the call.
typedef struct khora_lane_context {
    /// The agent's `lane_inputs`, under the lane's own slots. The lane removes its own by the end of `cleanup`; one
    /// left behind is reported and cleared.
    khora_slots* slots;
    const khora_engine_context* engine;
    const khora_level* level; ///< Never null: a lane without levels has one of full quality.
    int level_index;
    const float* counters; ///< The agent's work counters, `KHORA_MAX_COUNTERS` of them.
    khora_error* error;    ///< Describe a failure here: `return khora_fail(context->error, ...)`.
} khora_lane_context;

typedef khora_result khora_lane_function(void* state, khora_lane_context* context);

/// A lane. Only `name` and `execute` are required.
typedef struct khora_lane {
    const char* name; ///< Shown in logs, and used to pin it.
    void* state;      ///< Passed to every hook. Borrowed.

    /// Once, before anything else. Make here all that any level needs, so that switching costs nothing.
    khora_lane_function* on_initialize;

    /// Reads the world and the bus. It may run beside the `prepare` of other lanes, and cannot write to the deck.
    khora_lane_function* prepare;

    /// The work. It does not run if `prepare` failed.
    khora_lane_function* execute;

    /// Always runs last, also after an error.
    khora_lane_function* cleanup;

    /// Once, at the end, if `on_initialize` succeeded.
    void (*on_shutdown)(void* state);

    /// Ranks `context->level` among the agent's strategies, from 0 (free) to 1 (the dearest), until measurements take
    /// over. Keep it in proportion to time. Default: the level's `value` over the lane's largest, or else its quality.
    float (*estimate_cost)(const void* state, const khora_lane_context* context);

    float quality; ///< From 0 to 1. Default 1.
    const khora_level* levels;
    int level_count;

    /// A failed `execute` leaves nothing half done, so that another lane may take over in the same frame.
    bool fails_cleanly;

    /// `execute` runs in the background, over as many frames as it takes, and may return KHORA_PENDING to be called
    /// again. `prepare` runs in the frame that starts it and `cleanup` in the frame that finds it finished, so input
    /// and output pass through those two. `execute` sees only the lane's own slots, the pool, the allocator and the
    /// logger. With one thread it is called once a frame.
    bool runs_as_job;
} khora_lane;

// The rest is for hand-written agents, from within their own hooks. The stock agent does it all for you.

typedef struct khora_lane_instance khora_lane_instance;

typedef enum khora_lane_stage {
    KHORA_LANE_INITIALIZED,
    KHORA_LANE_PREPARING,
    KHORA_LANE_EXECUTING,
    KHORA_LANE_CLEANING,
} khora_lane_stage;

/// Copies and initialises a lane. The calling agent owns it until that agent is removed. Null, with the cause in
/// `context->error`, on failure.
KHORA_API khora_lane_instance* khora_add_lane(const khora_engine_context* context, const khora_lane* lane);

/// Where the lane is in its lifecycle. Between frames only a job is anything but initialised.
KHORA_API khora_lane_stage khora_lane_current_stage(const khora_lane_instance* lane);

/// The lane's `estimate_cost` at a level, or its default.
KHORA_API float khora_lane_estimate(const khora_engine_context* context, khora_lane_instance* lane, int level);

/// Runs `prepare`, `execute` and `cleanup`, and returns the first error, described in `context->error`. A job gives
/// KHORA_PENDING until the call that finds it finished.
KHORA_API khora_result khora_run_lane(const khora_engine_context* context, khora_lane_instance* lane, int level);

typedef struct khora_lane_run {
    khora_lane_instance* lane;
    int level;
    khora_result result; ///< Output.
} khora_lane_run;

/// Prepares different lanes in parallel, then executes and cleans up each in order. Returns the first error.
KHORA_API khora_result khora_run_lanes(const khora_engine_context* context, khora_lane_run* runs, int count);

KHORA_END_DECLARATIONS
