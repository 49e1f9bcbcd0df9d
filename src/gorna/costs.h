// What the DCC learns about one agent on one resource: each strategy's time as a function of the work counters.
#pragma once

#include "gorna/ratios.h"

#include <khora/gorna.h>

// A constant, then each counter to the powers 1/2, 1 and 3/2.
constexpr int KHORA_MAX_FEATURES = 1 + 3 * KHORA_MAX_COUNTERS;
constexpr int KHORA_MAX_ANCHORS = 16;
constexpr int KHORA_ROUND_SAMPLES = 16;

// Added to every measurement, so that work that takes no time still has ratios.
constexpr float KHORA_LEAST_MS = 0.0001f;

typedef struct khora_counters {
    float value[KHORA_MAX_COUNTERS];
} khora_counters;

typedef struct khora_features {
    int count;
    float value[KHORA_MAX_FEATURES];
} khora_features;

void khora_make_features(khora_features* features, const khora_counters* counters, int counter_count);

// The largest `khora_change` in any counter, where `high` is the most that each has been.
float khora_counter_distance(const khora_counters* a, const khora_counters* b, const khora_counters* high, int count);

// The error of a price from counters that have moved further than the time that they are thought to cause: with
// several, it may not yet have shown which of them matter.
static inline float khora_hidden_error(float counter_distance, float time_distance) {
    return 0.08f * khora_most(counter_distance - time_distance - 0.25f, 0);
}

static inline float khora_weigh(const float* weights, const khora_features* features) {
    float sum = weights[0];
    for (int i = 1; i < features->count; i += 3) {
        sum += weights[i] * features->value[i] + weights[i + 1] * features->value[i + 1] +
               weights[i + 2] * features->value[i + 2];
    }
    return khora_most(sum, KHORA_LEAST_MS / 2);
}

// A strategy as its agent offers it.
typedef struct khora_offer {
    khora_strategy_option option;
    int lane;   // The first strategy whose name is the same up to the '@'.
    int twin;   // The next strategy of the same quality, in a ring.
    float hint; // `estimate`, made to rise with quality within the lane.
} khora_offer;

typedef struct khora_menu {
    khora_offer* offers;
    int count;
    int cheapest;          // By its hint.
    uint64_t last_resorts; // A bit for each.
    bool estimates_move;   // They follow the workload.
} khora_menu;

// Works out all that follows from the options.
void khora_menu_index(khora_menu* menu);

typedef struct khora_price {
    float variance; // Of its relative error.
    float hope;     // The lowest plausible multiple of it.
    float samples;  // 0 if it was scaled from other strategies.
    float weights[KHORA_MAX_FEATURES];
} khora_price;

typedef struct khora_price_list {
    khora_price* prices;
    bool known;          // Otherwise nothing has been measured or guessed.
    float distrust;      // Of the agent's estimates: 1 until guesses have been checked, and less if they were right.
    khora_counters made; // The variances are for these counters.
    khora_counters low;  // The range that has been seen.
    khora_counters high;
    float shape[KHORA_MAX_FEATURES]; // How the agent's strategies grow with the counters, on the whole.
} khora_price_list;

typedef struct khora_sample {
    int strategy;
    float ms;
    khora_counters counters;
    float counter_variance;
} khora_sample;

typedef struct khora_samples {
    int count;
    khora_sample items[KHORA_ROUND_SAMPLES];
} khora_samples;

// The mean of the samples near one workload. Fitting to these rather than to samples keeps a long steady stretch from
// erasing what was learnt elsewhere, and noise in the counters from flattening the slope.
typedef struct khora_anchor {
    khora_counters origin;
    khora_counters counters;
    float ms;
    float samples;
    uint32_t round; // Of its latest sample.
} khora_anchor;

typedef struct khora_evidence {
    int count;
    float scale; // Of the shape.
    khora_anchor anchors[KHORA_MAX_ANCHORS];
} khora_evidence;

typedef struct khora_cost_model {
    int counter_count;
    khora_evidence* evidence; // For each strategy.
    khora_counters peak;      // The most that each counter has been, measured or not.
    float dearest;            // Of the anchors, in milliseconds.
    uint32_t round;
    uint32_t fitted_round;
    bool stale;        // It must be fitted in the next round.
    bool takes_quotes; // The agent's `estimated_ms` is charged to this resource.

    // A round's input.
    khora_samples samples;
    khora_counters counters;
    float noise;    // The relative variance of one sample.
    float grain_ms; // Time that is too short to matter.

    // Its output.
    khora_price_list list;
    bool list_is_new;
} khora_cost_model;

// Counts `sample` as `weight` samples.
void khora_costs_remember(khora_cost_model* model, const khora_sample* sample, float weight);

// One round: takes the samples, and makes a new list if there is reason to.
void khora_costs_learn(khora_cost_model* model, const khora_menu* menu);

// Fits the list's shape and range, and the price of each strategy that has evidence.
void khora_costs_fit(khora_cost_model* model, int strategy_count);

// Prices the strategies that have none, from those that have, which is at least one if the list is known, and from the
// agent's estimates.
void khora_costs_guess(khora_cost_model* model, const khora_menu* menu);
