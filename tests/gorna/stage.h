// What GORNA's tests share: a rig with a few agents, and a count of what happens on it.
#pragma once

#include "rig.h"
#include "support/support.h"

constexpr float PERIOD_MS = 1000.0f / 60;

typedef struct stage {
    rig machine;
    rig_agent agents[4];
    float load[4][RESOURCES]; // Multiplies the costs; a counter shows it only if `counter` is set too.
    float noise;
    khora_random random;
    khora_decision_record decision; // The latest.
    char notices[4096];
    uint64_t frame_records;
} stage;

// Adds an agent with levels "Lane@0" to "Lane@5", whose costs rise by a third at each step to the ones given.
rig_agent* stage_add(stage* set, const char* name, float cpu_ms, float gpu_ms);

// The same with 40 levels, each 2% dearer than the one below, so that the frame shows the margin.
rig_agent* stage_add_fine(stage* set, const char* name, float cpu_ms);

rig_agent* stage_add_empty(stage* set, const char* name);

void stage_start(stage* set, khora_runtime_desc desc);
void stage_end(stage* set);

// Sets an agent's load on both resources, and its counter.
void stage_load(stage* set, int agent, float load);

typedef struct outcome {
    int missed;
    int switches;
    float quality; // The mean.
    float longest_ms;
} outcome;

outcome stage_run(stage* set, int frames);

void check_between(double value, double low, double high, const char* what, int line);
#define assert_between(value, low, high) check_between(value, low, high, #value, __LINE__)

int run_adaptation_tests();
int run_controls_tests();
int run_gpu_tests();
int run_pacing_tests();
int run_sensors_tests();
int run_solver_tests();
