// The simulated workloads. A script fixes every frame in advance, so all controllers meet the same one.
#pragma once

#include "rig.h"

#define BUDGET_MS (1000.0f / 60)
#define FRAMES (300 * 60)
#define AGENTS 5
#define MOST_STRATEGIES 8
#define GPU_DELAY 3
#define SWITCH_MS 0.2f

typedef struct scenario {
    const char* name;
    bool drifts;
    bool cuts;
    bool slows;
    bool hitches;
    bool biased; // The counters' error lasts from one cut to the next, rather than for a frame.
    bool blind;  // There are no counters.
} scenario;

typedef struct subsystem {
    int count;
    float quality[MOST_STRATEGIES];
    float cost[MOST_STRATEGIES][RESOURCES];  // At load 1.
    float quote[MOST_STRATEGIES][RESOURCES]; // What it claims.
    float power;
} subsystem;

typedef struct moment {
    float scale[AGENTS][RESOURCES];
    float counter[AGENTS];
    float hitch_ms;
    int hitch_agent;
    int hitch_resource;
} moment;

typedef struct script {
    const scenario* scenario;
    subsystem agents[AGENTS];
    moment moments[FRAMES];
} script;

void write_script(script* play, const scenario* kind, uint64_t seed);

typedef struct setting {
    int8_t strategy[AGENTS];
} setting;

typedef struct frame_cost {
    float agents[AGENTS][RESOURCES];
    float total[RESOURCES];
} frame_cost;

typedef struct score {
    double quality;
    double missed;   // Percent.
    double switches; // For each minute.
} score;

// Runs a frame, after one with `before`, and adds it to the score.
frame_cost play_frame(const script* play, int frame, setting before, setting chosen, score* tally);

// GORNA, through the runtime. `observer` is optional.
score play_gorna(const script* play, float tolerated_misses, const khora_observer* observer);
