// Whether a wave that is planned for several threads gets them, given the workers' state and how sharing has gone.
#pragma once

#include "frame/pool.h"
#include "frame/schedule.h"

// Times are in nanoseconds.
typedef struct khora_sharing {
    bool was_asked; // In this frame, as are the next three.
    bool has_shared;
    float promised;
    float saved;
    float shortfall; // The usual share of the promised saving that does not come. Above 1, time is lost.
    int frames_to_rest;
    int64_t last_shared; // On the system clock: when a frame last began sharing, and the intervals before that.
    float periods[3];
} khora_sharing;

// How many workers to have awake for the wave, or -1 to run it on the frame thread.
int khora_sharing_begin_wave(khora_sharing* sharing, khora_workers* workers, const khora_wave* wave);

// Takes the time that a shared wave took.
void khora_sharing_end_wave(khora_sharing* sharing, const khora_wave* wave, int64_t time);

void khora_sharing_end_frame(khora_sharing* sharing);
