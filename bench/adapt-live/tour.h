// One lap of the demo's tour on a fresh engine. Game time advances by one period a frame, however long that took, so
// every controller draws the same frames.
#pragma once

#include "adapt/rivals.h"

typedef struct venue {
    int width; // Zero is the default for the kind of GPU, as is a zero rate.
    int height;
    double fps;
    char adapter[128];
} venue;

typedef struct recorded_agent {
    float ms[RESOURCES];
    float counters[KHORA_MAX_COUNTERS];
    int strategy;
    bool idle;
} recorded_agent;

typedef struct recorded_frame {
    float ms;
    float total[RESOURCES];
    float quality;
    bool cut;
    recorded_agent agents[MOST_AGENTS];
} recorded_frame;

typedef struct lap {
    score result;
    recorded_frame frames[MOST_FRAMES];
} lap;

// Completes the venue, and fills in all of the script but its costs. Of strategies that look the same, it lists the one
// with the lowest estimate.
void inspect_engine(venue* place, script* play);

// GORNA, with its defaults and no cached costs. `log` may be null.
void drive_gorna(const venue* place, const script* play, const char* log, lap* recorded);

// Another controller, which pins every agent before each frame.
void drive_rival(const venue* place, const script* play, controller* rival, tuning tuned, lap* recorded);
