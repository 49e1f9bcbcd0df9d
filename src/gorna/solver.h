// The knapsack: one item from each group, of the highest total value that fits every capacity.
#pragma once

#include <khora/base.h>

enum { KHORA_CPU, KHORA_GPU, KHORA_MEMORY, KHORA_GPU_MEMORY, KHORA_DIMENSIONS };
enum { KHORA_RESOURCES = 2 }; // The dimensions that are time.

typedef struct khora_item {
    float cost[KHORA_DIMENSIONS];
    float wave_cost; // CPU time that overlaps with that of the wave's other groups.
    float value;
    float regret; // The solver's own.
    int strategy;
} khora_item;

// Its picks are indices into `items`.
typedef struct khora_group {
    khora_item* items;
    int count;
    int wave; // The groups of a wave are adjacent.
    int pick;

    // The solver's own.
    int trial;
    float overlap;
} khora_group;

typedef struct khora_knapsack {
    khora_group* groups;
    int count;
    int threads;
    float capacity[KHORA_DIMENSIONS];
    float exchange[KHORA_DIMENSIONS]; // Value given for a whole capacity. Kept from one solution to start the next.
} khora_knapsack;

// CPU time along the critical path: a wave takes as long as its longest member, or as its share of the threads.
typedef struct khora_path {
    float closed;
    float sum;
    float longest;
    int wave;
} khora_path;

static inline float khora_path_length(const khora_path* path, int threads) {
    float shared = path->sum > path->longest ? path->sum / (float)threads : 0;
    return path->closed + (shared > path->longest ? shared : path->longest);
}

static inline void khora_path_add(khora_path* path, int threads, int wave, float ms) {
    if (wave != path->wave) {
        *path = (khora_path){.closed = khora_path_length(path, threads), .wave = wave};
    }
    path->sum += ms;
    path->longest = ms > path->longest ? ms : path->longest;
}

typedef struct khora_usage {
    float cost[KHORA_DIMENSIONS];
    float value;
} khora_usage;

// What the picks add up to.
khora_usage khora_knapsack_usage(const khora_knapsack* knapsack);

bool khora_knapsack_fits(const khora_knapsack* knapsack, const khora_usage* usage);

// The item whose value, times `worth`, most exceeds its costs at these rates.
int khora_most_profitable(const khora_group* group, float worth, const float* rate, float wave_rate);

// Improves the picks, which must fit. Small menus are solved exactly, and large ones within a fixed effort.
void khora_knapsack_solve(khora_knapsack* knapsack);
