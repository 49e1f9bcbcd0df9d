// Missed frames against quality, as an SVG with a panel for each scenario.
#pragma once

#include "scenario.h"

#define MOST_POINTS 256

// Sorted by quality, once it is a frontier.
typedef struct curve {
    const char* name;
    int count;
    score points[MOST_POINTS];
} curve;

enum { OURS, PI, LADDER, HISTORY, GOVERNOR, FIXED, ORACLE, CURVES };
enum { FIRST_RIVAL = PI };

typedef struct panel {
    const char* name;
    score ours; // With the default settings.
    curve curves[CURVES];
} panel;

// Added to the percentage of missed frames, so that two near-perfect controllers tie.
#define COST_FLOOR 0.1

bool draw_chart(const char* path, const panel* panels, int count);
