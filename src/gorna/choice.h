// What the parts of the per-frame choice share. The knapsack has a group for each of the arbiter's `priced` agents.
#pragma once

#include "gorna/arbiter.h"

typedef enum khora_motive {
    KHORA_MOTIVE_DROP,
    KHORA_MOTIVE_RISE,
    KHORA_MOTIVE_TRIAL,
    KHORA_MOTIVE_TRIAL_OVER,
} khora_motive;

// Whether one of the last few frames was far dearer than predicted.
static inline bool khora_is_unsettled(const khora_arbiter* arbiter) {
    constexpr int SETTLING_FRAMES = 8;
    return arbiter->opened > KHORA_HISTORY && (arbiter->channels[KHORA_CPU].since_beyond < SETTLING_FRAMES ||
                                               arbiter->channels[KHORA_GPU].since_beyond < SETTLING_FRAMES);
}

// items.c. An item costs its mean time plus what it adds to the margin, so that the margin is part of the knapsack.

// Makes the items, and picks the running strategies.
void khora_make_items(khora_arbiter* arbiter);

// Finds the cheapest items, and returns the frame that they make, with its margin.
float khora_find_floors(khora_arbiter* arbiter);

// Sets the capacities to what the budget leaves, less `headroom` margins, and picks the floors. Where even those do not
// fit, the capacities grow to `tolerance` more than they take.
void khora_set_capacities(khora_arbiter* arbiter, float headroom, float tolerance);

// Puts out of reach the items that look better and take longer than the running ones, and are not floors.
void khora_forbid_rises(khora_arbiter* arbiter);

void khora_pick_running(khora_arbiter* arbiter);
bool khora_picks_fit(const khora_arbiter* arbiter);

// Sets an item's costs, for `share` of the strategy's predicted time and `risk` of its usual addition to the margin.
void khora_cost_item(const khora_arbiter* arbiter, const khora_member* member, khora_item* item, const float* share,
                     float risk);

// reasons.c. Switches to the picks, and says why. Returns the change in weighted quality.
float khora_commit_picks(khora_arbiter* arbiter, khora_motive motive);

// trials.c. Both return whether a trial decided this frame.
bool khora_continue_trial(khora_arbiter* arbiter);
bool khora_start_trial(khora_arbiter* arbiter);
