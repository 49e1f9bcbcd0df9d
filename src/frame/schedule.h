// The schedule: every run of an agent, grouped into waves. It is built when the agents change.
#pragma once

#include "frame/phases.h"
#include "frame/roster.h"

// One run of one agent, with all that calling it needs in one cache line.
typedef struct khora_step {
    khora_result (*execute)(void* state, khora_engine_context* context);
    void* state;
    khora_agent_entry* agent;
    const void* world_view;
    khora_agent_id id;
    float cost;       // Nanoseconds: the median of the samples, so that one stretched frame changes nothing.
    float samples[3]; // Negative until the first.
    uint16_t skips;   // In a row, for lack of time.
    uint16_t patience;
    bool always_timed;
    bool timed;
    bool optional;
} khora_step;

// Steps that one thread takes together, since a claim costs more than a tiny agent does.
typedef struct khora_step_chunk {
    _Atomic uintptr_t thread; // Who is running it, for as long as it has steps that have not started.
    struct khora_cursor* cursor;
    int first; // Positions in `longest_first`.
    int end;
} khora_step_chunk;

typedef struct khora_wave {
    int first; // Positions in `steps`, and in the arrays beside it.
    int count;
    khora_phase phase;
    bool exclusive;
    bool writes_deck;
    bool has_optional;

    // The plan, remade as costs are measured. Times are in nanoseconds.
    bool has_timed;
    int chunk_count;
    int helpers; // None if sharing the wave does not pay.
    float gain;  // What sharing saves.
    float sum;
    float required_sum;
    float required_longest;
    float later_gain;     // Of the waves after this one.
    float later_shared;   // Their work, where they are shared.
    float later_required; // Their time without optional agents.
} khora_wave;

typedef struct khora_schedule {
    bool is_current;
    bool starts_troubled; // Some agent is blocked from the start.
    int step_count;
    int wave_count;
    int extractor_count;
    khora_step* steps;
    khora_wave* waves;
    khora_step_chunk* chunks;
    int* longest_first;
    khora_agent_mark* first_marks; // How the roster's marks start each frame.
    khora_agent_entry** extractors;
    int phase_waves[KHORA_MAX_PHASES + 1]; // The first wave of each phase, in order.
} khora_schedule;

// On failure the schedule is empty and not current.
khora_result khora_schedule_build(khora_runtime* runtime, khora_error* error);
void khora_schedule_destroy(khora_schedule* schedule, const khora_allocator* allocator);

// Blocks the agents that the mode leaves out, and those whose hard dependency is not registered.
void khora_schedule_apply_mode(khora_runtime* runtime);
