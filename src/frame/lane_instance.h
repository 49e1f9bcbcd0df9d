// A lane that belongs to an agent: a checked copy of its description, and its place in its lifecycle.
#pragma once

#include "frame/call.h"
#include "frame/tracing.h"

// What a lane that runs as a job takes with it, since the frame that started it ends.
typedef struct khora_lane_job {
    khora_job* job;
    khora_engine_context engine;
    khora_time time;
    float counters[KHORA_MAX_COUNTERS];
    khora_result result;
    atomic_bool cancelled;
} khora_lane_job;

struct khora_lane_instance {
    khora_lane lane; // With its defaults filled in; it has at least one level.
    khora_agent_entry* agent;
    const atomic_bool* traced; // The dispatcher's.
    khora_agent_id agent_id;
    khora_lane_stage stage;
    int level;        // Of the latest run.
    bool has_effects; // Whether that run did work that a second lane would repeat.
    bool has_levels;  // Of its own, rather than the one that every lane gets.
    khora_slots slots;
    khora_lane_instance* next;
    int64_t prepare_time; // Nanoseconds, measured when it runs beside others.
    uint64_t leaks;
    float largest_value;
    khora_level* levels;
    khora_name* level_names;
    khora_name name;
    khora_lane_job background;
    khora_error error; // For `prepare` and a job, which run beside other hooks.
};

static inline khora_lane_context khora_lane_context_for(khora_lane_instance* lane, int level,
                                                        const khora_engine_context* engine, const float* counters) {
    return (khora_lane_context){
        .slots = &lane->slots,
        .engine = engine,
        .level = &lane->lane.levels[level],
        .level_index = level,
        .counters = counters,
        .error = engine->error,
    };
}

// Adds the lane's and the hook's name to what the hook said.
void khora_lane_describe_failure(const khora_lane_instance* lane, const char* hook_name, khora_result result,
                                 khora_error* error);

// Calls one of the lane's hooks, if it has it, at its current level. A failure is described in `engine->error`.
static inline khora_result khora_lane_call(khora_lane_instance* lane, khora_lane_function* hook, const char* hook_name,
                                           const khora_engine_context* engine, const float* counters) {
    if (hook == nullptr) {
        return KHORA_OK;
    }
    khora_lane_context context = khora_lane_context_for(lane, lane->level, engine, counters);
    engine->error->code = KHORA_OK;
    int64_t began = khora_span_begin(lane->traced);
    khora_result result = hook(lane->lane.state, &context);
    khora_span_end(engine->pool, began, KHORA_SPAN_LANE, lane->name.text, hook_name, 0);
    if (khora_is_failure(result)) {
        khora_lane_describe_failure(lane, hook_name, result, engine->error);
    }
    return result;
}

// Reports and removes the slots that the lane has left behind.
void khora_lane_sweep_slots(khora_lane_instance* lane);

// The two halves of `khora_run_lanes`. If the first succeeds, every run must be given to the second.
khora_result khora_prepare_lanes(const khora_engine_context* context, khora_lane_run* runs, int count);
khora_result khora_finish_lane(const khora_engine_context* context, khora_lane_run* run);

// The function of the lane's job.
void khora_lane_run_job(void* state, khora_pool* pool);

// Stops the lane's job, if one is under way, and cleans up after it.
void khora_lane_abandon_job(const khora_engine_context* context, khora_lane_instance* lane);

// Shuts down and frees an agent's lanes, the newest first.
void khora_destroy_lanes(const khora_engine_context* context, khora_agent_entry* agent);
