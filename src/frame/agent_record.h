// A registered agent, as the scheduler shares it with GORNA. Frame thread only.
#pragma once

#include <khora/agent.h>

typedef struct khora_agent_record {
    khora_agent hooks; // With its defaults filled in. Of its lists, only `counters` is kept here.
    khora_agent_id id;
    float counters[KHORA_MAX_COUNTERS];

    // Set by GORNA.
    void* control;
    int strategy; // The budget's.

    // Set by the scheduler. They are about the current frame only if `measured_frame` says so: an agent that was
    // skipped is not measured, and one too short to time cheaply is measured on a sample of frames.
    uint64_t measured_frame;
    int64_t cpu_time;  // Nanoseconds in `execute`, over all its runs.
    float thread_load; // As the agent last reported it.
    int runs;
    int ran_strategy; // Differs from `strategy` after a fallback, and for fixed steps, which precede the choice.
    bool failed;

    int wave;     // That of its first run. Agents with the same wave share the pool's threads.
    bool resting; // It does not run in this engine mode.
} khora_agent_record;

// Calls the agent's `publish` hook, if it has one, to fill `hooks.published_size` bytes.
void khora_agent_publish(khora_agent_record* agent, void* published);
