// The simulated workloads.
#pragma once

#include "script.h"

typedef struct scenario {
    const char* name;
    bool drifts;
    bool cuts;
    bool slows;
    bool hitches;
    bool biased;  // The counters' error lasts from one cut to the next, rather than for a frame.
    bool blind;   // There are no counters.
    bool bursts;  // One agent works only in lone frames, as shadow maps do.
    bool topples; // One runs in fixed steps, and is idle between collapses, in which its cost leaps unseen.
} scenario;

typedef struct simulation {
    script play;
    cost_table costs;          // At load 1.
    float powers[MOST_AGENTS]; // Of its load, to which an agent's cost grows.
} simulation;

void write_script(simulation* made, const scenario* kind, uint64_t seed);
