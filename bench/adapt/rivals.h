// Re-implementations of other engines' controllers, and two references that know the true costs.
#pragma once

#include "scenario.h"

#define MOST_RUNGS 512

// Settings from the cheapest to the best, for a controller with one knob. It is built from the true costs.
typedef struct ladder {
    int count;
    setting rungs[MOST_RUNGS];
    float load[MOST_RUNGS]; // In budgets, at load 1.
} ladder;

// Each rung changes one agent, for the most quality for its cost.
void build_stepwise_ladder(ladder* steps, const script* play);

// Each rung is the best setting of its cost, whatever it changes.
void build_optimal_ladder(ladder* steps, const script* play);

int find_rung(const ladder* steps, float load);

typedef struct offer {
    float value;
    float cost[RESOURCES];
} offer;

typedef struct menus {
    offer offers[AGENTS][MOST_STRATEGIES];
} menus;

// The setting of the most value that fits, or the floors.
setting best_setting(const script* play, const menus* all, const float* capacity);

typedef struct tuning {
    float margin; // A share of the budget.
    float gain;   // 1 is as published.
    const ladder* steps;
} tuning;

typedef score controller(const script* play, tuning tuned);

controller play_pi;
controller play_ladder;
controller play_history;
controller play_governor;
controller play_fixed;  // One setting throughout.
controller play_oracle; // Knows each frame's costs beforehand, noise included.
