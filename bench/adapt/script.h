// A script fixes what every strategy costs in every frame, so all controllers meet the same workload.
#pragma once

#include "rig.h"

constexpr int MOST_FRAMES = 300 * 60;
constexpr int MOST_AGENTS = 8;
#define MOST_STRATEGIES RIG_MAX_STRATEGIES

// Its strategies are in order of quality, the lowest first.
typedef struct subsystem {
    char name[KHORA_NAME_SIZE];
    float weight;
    bool steps; // It runs in fixed steps.
    int counter_count;
    int count;
    khora_strategy_option options[MOST_STRATEGIES];
    float quote[MOST_STRATEGIES][RESOURCES]; // The milliseconds that it claims, at a workload of 1.
} subsystem;

typedef struct cost_table {
    float ms[MOST_AGENTS][MOST_STRATEGIES][RESOURCES];
} cost_table;

typedef struct agent_moment {
    float scale[RESOURCES]; // Of the table.
    float extra_ms[RESOURCES];
    float workload; // The counters as one number.
    bool idle;
} agent_moment;

typedef struct moment {
    const cost_table* costs;
    float outside_ms[RESOURCES]; // Spent by no agent.
    bool cut;                    // The game announces one.
    agent_moment agents[MOST_AGENTS];
} moment;

typedef struct script {
    int frames;
    float budget_ms;
    float switch_ms;
    int gpu_delay;     // Frames.
    bool shares_cores; // The GPU is software, so its time counts as the CPU's.
    float first_quality;
    int agent_count;
    subsystem agents[MOST_AGENTS];
    moment moments[MOST_FRAMES];
    float counters[MOST_FRAMES][MOST_AGENTS][KHORA_MAX_COUNTERS];
} script;

typedef struct setting {
    uint8_t strategy[MOST_AGENTS];
} setting;

typedef struct frame_cost {
    float agents[MOST_AGENTS][RESOURCES];
    float total[RESOURCES];
} frame_cost;

typedef struct score {
    double quality;
    double missed;   // Percent.
    double switches; // For each minute.
} score;

// An agent with no work leaves on show what it last did, so its strategy counts from when it next has some. Until it
// first does, it has lost nothing.
typedef struct scoresheet {
    score sum;
    float lost[MOST_AGENTS]; // Quality.
    setting before;
    int frames;
} scoresheet;

// Returns the frame's quality.
float score_frame(scoresheet* sheet, const script* play, setting chosen, const agent_moment* agents, bool late);

// Moves the GPU's part of a time to the CPU, if they are one.
static inline void merge_resources(const script* play, float* ms) {
    if (play->shares_cores) {
        ms[CPU] += ms[GPU];
        ms[GPU] = 0;
    }
}

// Runs the sheet's next frame, and adds it to the score.
frame_cost play_frame(const script* play, setting chosen, scoresheet* sheet);

// GORNA, through the runtime. With `traced`, it prints its decisions and the frames that it misses.
score play_gorna(const script* play, float tolerated_misses, bool traced);
