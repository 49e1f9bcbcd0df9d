// One lap in which every agent runs its strategies in turn shows what each costs all along the tour. The rivals'
// ladders are built from that, and their margins and gains are tuned on it in simulation. GORNA is told none of it.
#pragma once

#include "tour.h"

enum { MOST_STRETCHES = 256, LADDERS = 10 };

typedef struct survey {
    venue place;
    script play;
    lap recorded;
    cost_table stretches[MOST_STRETCHES]; // Of the tour, a few seconds each.
    ladder ladders[LADDERS];
} survey;

// Drives the lap at `made->place`. With a `path`, it is read from that file if there is one, and otherwise kept there.
void make_survey(survey* made, const char* path);
