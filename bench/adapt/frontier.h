// Tunes each rival, and compares controllers at equal mean quality.
#pragma once

#include "rivals.h"

constexpr int MOST_POINTS = 1024;

// Added to the percentage of missed frames, so that two near-perfect controllers tie.
constexpr double COST_FLOOR = 0.1;

enum { OURS, PI, LADDER, HISTORY, GOVERNOR, FIXED, ORACLE, CURVES };
enum { FIRST_RIVAL = PI, RIVALS_END = FIXED };

typedef struct contender {
    const char* name;
    controller* play;
    bool walks_a_ladder;
    float gains[5]; // Up to the first zero.
} contender;

extern const contender contenders[CURVES];

typedef struct entry {
    score result;
    tuning tuned;
} entry;

// Sorted by quality, once it is a frontier.
typedef struct curve {
    int count;
    entry points[MOST_POINTS];
} curve;

void add_share(score* mean, score one, double share);

// Simulates every margin, gain and ladder, and adds `share` of each score to a point of its own.
void sweep(const contender* who, const script* play, const ladder* ladders, int ladder_count, double share,
           curve* line);

// Keeps the points that no other beats on both counts.
void keep_frontier(curve* line);

// A frontier's cost at that quality. One that never reaches it keeps the cost of its best.
double cost_at(const curve* line, double quality);

// The cost on the way from one score to another of higher quality.
double cost_between(score below, score above, double quality);
