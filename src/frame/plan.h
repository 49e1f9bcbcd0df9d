// What measured costs say about a wave: whether to share it among threads, how, and which optional agents fit.
#pragma once

#include "frame/schedule.h"

// Nanoseconds of saving that repay waking one worker: a system call, and its first work on cold caches.
constexpr float KHORA_WAKE_COST = 25000.0f;

float khora_median_of_three(float a, float b, float c);

// Adds a measurement, in nanoseconds.
void khora_step_note_cost(khora_step* step, float cost);

// Remakes one wave's plan.
void khora_plan_wave(khora_schedule* schedule, khora_wave* wave, int threads);

// Remakes what each wave knows of those after it.
void khora_plan_totals(khora_schedule* schedule, int threads);

// How many sleeping workers repay their waking, between this wave and the end of the frame.
int khora_plan_wake_ups(const khora_wave* wave);

// The time of work that totals `sum`, with `longest` as its longest piece.
float khora_plan_span(float sum, float longest, int threads);

// Whether an optional step runs, given what it would add to its wave and the time that is spare.
bool khora_plan_admits(khora_step* step, float extra, float spare);
