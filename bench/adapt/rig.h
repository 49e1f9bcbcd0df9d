// A simulated machine around a real runtime, on a manual clock. Its agents use only the public API, and the controller
// learns their costs only by timing them. The benchmark and GORNA's tests share it.
#pragma once

#include <khora/core.h>

constexpr int RIG_MAX_STRATEGIES = 40;
constexpr int RIG_GPU_QUEUE = 8;

enum { CPU, GPU, RESOURCES };

typedef struct rig_menu {
    int count;
    khora_strategy_option options[RIG_MAX_STRATEGIES];
    bool stalled;
    float sickness; // 1 less its health.
} rig_menu;

// Everything but `info` may be changed between frames.
typedef struct rig_agent {
    khora_agent_info info; // Only the name is needed.
    bool has_counter;
    rig_menu menu;
    float cost[RIG_MAX_STRATEGIES][RESOURCES]; // Milliseconds.
    float scale[RESOURCES];                    // Of `cost`.
    float extra[RESOURCES];
    float counter;
    const float* counters; // In its place, if `info` names some.

    // Set by the rig.
    struct rig* rig;
    khora_agent_id id;
    khora_budget budget;
    int ran; // The strategy of its latest run.
    float gpu_ms[RIG_GPU_QUEUE];
} rig_agent;

typedef enum rig_timestamps {
    RIG_BY_AGENT,
    RIG_TOTAL_ONLY,
    RIG_ABSENT,
    RIG_ZERO,
    RIG_PRESENT_INTERVAL,
} rig_timestamps;

typedef struct rig {
    rig_agent* agents;
    int agent_count;
    int gpu_delay; // Frames.
    rig_timestamps timestamps;
    float switch_ms;
    float host_ms; // Spent outside the agents.
    float host_gpu_ms;
    float refresh_ms; // Presenting waits for the GPU and then for a refresh; 0 never waits.

    // Set by the rig.
    khora_runtime* runtime;
    int64_t time;
    uint64_t frames;
    float ms[RESOURCES]; // Of the latest frame.
    float quality;
    int switches; // In all.
    float interval_ms;
    float gpu_totals[RIG_GPU_QUEUE];
} rig;

// Creates the runtime, with the rig's clock and no threads, and adds `agents`. Returns false on failure.
bool rig_start(rig* machine, khora_runtime_desc desc, khora_error* error);

// The two halves of `rig_start`, for what must come between them.
bool rig_create_runtime(rig* machine, khora_runtime_desc desc, khora_error* error);
bool rig_add_agents(rig* machine, khora_error* error);

void rig_frame(rig* machine);

// Appends a strategy, whose estimate is right.
void rig_offer(rig_agent* agent, const char* name, float quality, float cpu_ms, float gpu_ms);

// Normally distributed around 1.
float rig_noise(khora_random* random, float deviation);
