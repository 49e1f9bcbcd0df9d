// Re-implementations of other engines' controllers, and two references that know the true costs.
#pragma once

#include "script.h"

constexpr int MOST_RUNGS = 512;
constexpr int KEPT_FRAMES = 32;

// Settings from the cheapest to the best, for a controller with one knob.
typedef struct ladder {
    int count;
    setting rungs[MOST_RUNGS];
    float load[MOST_RUNGS]; // In budgets.
} ladder;

// Both ladders are built from true costs. Here each rung changes one agent, for the most quality for its cost.
void build_stepwise_ladder(ladder* steps, const script* play, const cost_table* costs);

// Each rung is the best setting of its cost, whatever it changes.
void build_optimal_ladder(ladder* steps, const script* play, const cost_table* costs);

int find_rung(const ladder* steps, float load);

typedef struct offer {
    float value;
    float cost[RESOURCES];
} offer;

typedef struct menus {
    offer offers[MOST_AGENTS][MOST_STRATEGIES];
} menus;

// The setting of the most value that fits, or the floors.
setting best_setting(const script* play, const menus* all, float capacity);

// What a rival drives: a script or the real engine. A frame's times are kept at its number modulo KEPT_FRAMES.
typedef struct contest {
    const script* play;

    // Runs `frame`, and brings `costs` and `newest` up to date.
    void (*run_frame)(struct contest* run, setting chosen);
    void* state;

    int frame;
    setting running;
    int newest[RESOURCES]; // The latest frame whose time is known, or -1.
    frame_cost costs[KEPT_FRAMES];
    float loads[KEPT_FRAMES];
} contest;

void advance(contest* run, setting chosen);

typedef struct tuning {
    float margin; // A share of the budget.
    float gain;   // 1 is as published.
    const ladder* steps;
} tuning;

// Runs every frame of the contest.
typedef void controller(contest* run, tuning tuned);

controller play_pi;
controller play_ladder;
controller play_history;
controller play_governor;
controller play_fixed;  // One setting throughout.
controller play_oracle; // Knows each frame's costs beforehand, noise included.

score simulate(controller* rival, const script* play, tuning tuned);
