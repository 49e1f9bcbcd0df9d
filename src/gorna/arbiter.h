// The arbiter is the part of GORNA that decides. It has no clock, thread or hook: it changes only through
// `khora_arbiter_apply`, so the same inputs always give the same decisions.
#pragma once

#include "gorna/costs.h"
#include "gorna/solver.h"

#include <khora/gorna.h>

constexpr int KHORA_HISTORY = 16; // Frames that may be waiting for their GPU time.
constexpr int KHORA_MAX_OBSERVERS = 8;
constexpr float KHORA_LARGEST_INPUT = 1e18f;
constexpr float KHORA_FAILING_HEALTH = 0.25f; // Below it, an agent is held at its lowest strategy.

// Each comment lists the input's values, none of which is negative. An agent is its position in `members`.
typedef enum khora_input_kind {
    KHORA_INPUT_SETTINGS, // KHORA_SETTING_*
    KHORA_INPUT_SENSORS,  // The fields of khora_sensors.
    KHORA_INPUT_AGENT,    // weight, counters, strategies, runs in fixed steps, other phases; text: its name
    KHORA_INPUT_COUNTER,  // agent, counter; text: its name
    KHORA_INPUT_MENU,     // agent, strategies
    KHORA_INPUT_OPTION,   // agent, strategy, then the fields of khora_strategy_option; text: its name
    KHORA_INPUT_OFFERED,  // agent: its options are complete
    KHORA_INPUT_STATUS,   // agent, health, stalled; text: the start of its message
    KHORA_INPUT_REMOVE,   // agent
    KHORA_INPUT_PIN,      // agent; text: the pin
    KHORA_INPUT_BOUND,    // agent, least quality, most quality
    KHORA_INPUT_WEIGHT,   // agent, weight
    KHORA_INPUT_CUT,      //
    KHORA_INPUT_SPAWN,    // agent, factor
    KHORA_INPUT_ANCHOR,   // agent, strategy, resource, ms, samples, counters
    KHORA_INPUT_ROUND,    // The samples so far go to the DCC.
    KHORA_INPUT_PRICES,   // Its prices come back.
    KHORA_INPUT_CHOOSE,   // interval, time of the planned steps, then for each priced agent: wave + 1 (0 at rest),
                          // counters
    KHORA_INPUT_MEASURE,  // busy, waited, then for each priced agent: runs, strategy, ms
    KHORA_INPUT_GPU,      // frames ago, total, then for each priced agent its ms, unless none were given
    KHORA_INPUT_KINDS,
} khora_input_kind;

enum {
    KHORA_SETTING_TARGET_MS,
    KHORA_SETTING_QUALITY,
    KHORA_SETTING_ADAPTATION,
    KHORA_SETTING_GPU,
    KHORA_SETTING_TOLERATED_MISSES,
    KHORA_SETTING_MEMORY,
    KHORA_SETTING_GPU_MEMORY,
    KHORA_SETTING_VSYNC_HZ,
    KHORA_SETTING_FIXED_RATE,
    KHORA_SETTING_MAX_STEPS,
    KHORA_SETTING_THREADS,
    KHORA_SETTING_FIRST_QUALITY,
    KHORA_SETTINGS,
};

// A slowly moving multiplier, and the variance of its relative error.
typedef struct khora_factor {
    float value;
    float variance;
} khora_factor;

// Tells one stretched frame from a lasting change.
typedef struct khora_gate {
    float held;     // The latest error, if it was too large to believe.
    int since_held; // Samples since the one before that.
} khora_gate;

// Separates a counter's jitter from its movement.
typedef struct khora_counter_filter {
    float raw;
    float step;  // The latest relative change of `raw`.
    float slope; // Relative, for each frame.
    float jitter;
    float variance;
    float drift; // Recent errors, to notice a small step.
    float age;
} khora_counter_filter;

// What the frame thread knows of one agent on one resource. A strategy's time is its price, times the resource's
// slowdown, times `load`, and for the strategy that was last measured, times `misfit`.
typedef struct khora_account {
    khora_price_list list;
    khora_factor load; // What the counters do not show. It holds for all strategies.
    float usual_load;
    khora_factor misfit;
    int streak;   // Samples of `strategy` in a row.
    int strategy; // Last measured, or -1.
    float price;
    khora_counters counters;
    float noise;          // The relative variance of one frame.
    float explained_load; // At the latest decision.
    bool has_woken;       // Its agent has, at some time.
    khora_gate gate;
    khora_samples samples;

    // Of the sample that is being taken.
    float error;
    float spread;
    bool surprising;
    bool believed;
} khora_account;

typedef struct khora_strategy_state {
    float mean[KHORA_RESOURCES]; // This frame's prediction.
    float variance[KHORA_RESOURCES];
    float measured[KHORA_RESOURCES];
    float peak_load[KHORA_RESOURCES]; // Since it last ran.
    double last_run;
    double next_trial;
    float trial_wait;
} khora_strategy_state;

typedef struct khora_member_frame {
    int strategy;
    bool switched;
    khora_hold hold;
    bool unforeseen;
    bool wakes;
    float runs;
    khora_counters counters;
    float counter_variance;
    float predicted[KHORA_RESOURCES];
    float measured[KHORA_RESOURCES];
} khora_member_frame;

// Only an agent with counters or a choice has this. The time of the others is part of the frame's overhead.
typedef struct khora_pricing {
    khora_counters counters;
    khora_counters worked; // The latest that were not all zero.
    double worked_at;
    float counter_variance;
    khora_counter_filter filters[KHORA_MAX_COUNTERS];
    int wave;
    bool resting;
    bool idles_free; // When its counters were last all zero, it took no GPU time.
    bool wakes;      // It has work, and had none in the frame before.
    bool unforeseen; // It has cost next to nothing so far, and now has work of a kind that it never had.
    bool switched;   // Since it last ran.
    float runs;      // Planned for each frame.
    khora_strategy_state* strategies;
    khora_item* items;
    khora_account accounts[KHORA_RESOURCES];
    khora_member_frame frames[KHORA_HISTORY];
    khora_counters explained; // The counters at the latest decision.
    char counter_names[KHORA_MAX_COUNTERS][KHORA_NAME_SIZE];
    int previous; // The strategy before the latest switch.
    double switched_at;
    int running_item;
    int floor_item;
    uint64_t hopeful; // The items that are worth a trial.
    int before_trial;
    khora_cost_model models[KHORA_RESOURCES]; // The DCC's during a round.
} khora_pricing;

typedef struct khora_member {
    khora_pricing* pricing;
    khora_menu menu;
    int strategy;
    uint64_t allowed;
    int counter_count;
    bool steps;
    int other_phases;
    float weight;
    float min_quality;
    float max_quality;
    float health;
    bool stalled;
    bool offered;
    int index;
    uint64_t first_frame;
    uint64_t first_trusted; // Earlier frames teach nothing about it.
    struct khora_member* next_in_round;
    void* owner;
    char name[KHORA_NAME_SIZE];
    char pin[KHORA_NAME_SIZE];
} khora_member;

typedef struct khora_level_filter {
    float value;
    float variance;
    float samples;
    khora_gate gate;
} khora_level_filter;

typedef struct khora_resource {
    khora_factor slowdown;
    khora_gate gate;
    khora_level_filter overhead; // Time that belongs to no priced agent.
    bool lone;                   // One agent takes nearly all of it.
    float explained_slowdown;
    float explained_overhead;
} khora_resource;

// What is held against the budget: the CPU and the GPU, or with a software GPU their sum and nothing.
typedef struct khora_channel {
    float mean;
    float deviation; // As the prices have it.
    float spread;    // The mean square of the real error, in those deviations.
    float tail;      // Spreads beyond which lie the tolerated share of errors.
    int since_beyond;
    float usual_deviation; // A slow average, in frames with no surprise.
    float normal;          // What `tail` would be if errors were normal.
    float lull;            // Milliseconds by which work that comes and goes is below its recent peak.
    float trend;           // A slow average of `mean`, free of our own switches.
    float floor;           // `mean` with the cheapest strategies.
    float floor_margin;
} khora_channel;

typedef struct khora_pending_frame {
    uint64_t number;
    double t;
    float interval;
    float quality;
    float target;
    float period;
    float floor;
    float mean[KHORA_RESOURCES]; // By channel.
    float deviation[KHORA_RESOURCES];
    float measured[KHORA_RESOURCES]; // By resource.
    float planned_cpu;               // As it would have been with the planned number of fixed steps.
    bool doubtful;                   // It says little about the margin.
} khora_pending_frame;

typedef struct khora_gpu_watch {
    bool seen;    // A time has been reported.
    bool doubted; // The times only follow the display.
    bool proven;  // They have been seen not to.
    int streak;   // Of times that speak against `doubted`.
    int shorter;  // Times in a row that were well under their interval.
    int silence;  // Frames since a time was used.
    float latest;

    // Without GPU times: milliseconds for each unit of the strategies' estimates, learnt from waits.
    float hidden;
    double hidden_until;
    float hidden_wait;
    float window_sum;
    float window_most;
    int window_frames;
    float display_ms; // A refresh period that nobody told us of.

    // A GPU that lowers its clock when it has less to do.
    float peak_work;
    float peak_gauge;
    float gauge;
    float least_gauge;
    double clock_doubted_until;
    float full_speed_gauge; // 0 unless the clock is thought to be down.
    int late;
} khora_gpu_watch;

typedef struct khora_policy {
    bool cut;  // In this frame.
    bool leap; // A counter leapt in this frame, whether or not it often does.
    bool cut_announced;
    bool rules_changed;
    bool cut_was_spaced; // The latest was.
    double last_cut;
    double last_rise;
    double last_drop;
    double fits_since; // A better choice has; negative when none does.
    double hold_until; // After a failed rise.

    int failures;
    float risen_from; // The quality before the latest run of rises.
    float failed_at;
    float load_at_drop;
    float level;          // Follows the load, but not our own switches.
    float lightest_level; // Since the rise began.
    double relieved_since;
    float switch_ms;
    float switch_samples;
    bool overloaded;     // The running strategies do not fit.
    bool steps_are_past; // Agents in fixed steps are priced at what they took, and stay as they are.
    bool is_desperate;   // Last resorts may be taken.
    bool unreachable;    // Nor do the cheapest.

    khora_member* tried; // The agent that is trying a strategy.
    int trial_strategy;
    int trial_frames;
    bool trial_is_safe;
    float trial_samples;
    float trials; // That may still be made.
    double next_trial;
    double trial_ended;
    uint64_t next_long_shot; // A frame.
} khora_policy;

// The margin of a channel, from which each item's addition to it is counted.
typedef struct khora_basis {
    float scale;
    float variance;
    float deviation;
} khora_basis;

// The cheapest strategies.
typedef struct khora_floors {
    khora_usage usage;
    khora_usage running;           // What it is compared with.
    float margin[KHORA_RESOURCES]; // From which the items' own are counted.
    float fixed[KHORA_RESOURCES];  // Overhead and margin, which the knapsack leaves out.
    float ms;                      // Their frame, with its margin.
} khora_floors;

typedef struct khora_conditions {
    float target_ms;
    float base_ms; // The target in whole refreshes.
    float period_ms;
    float budget_ms;
    float share;      // Of the period, for heat and battery.
    float multiple;   // Of `base_ms`, when the floors do not fit.
    float longest_ms; // Of recent frames, fading.
    double rate_doubted_since;
    bool spiral;
    int spiral_streak;
    bool told_share;
    bool told_memory;
    bool told_unreachable;
    float explained_budget;
} khora_conditions;

typedef struct khora_arbiter {
    int observer_count;
    int priced_count;
    int member_count;
    bool budgets_changed; // For the controller, which clears it. No decision may depend on it.

    uint64_t frame; // For records.
    double now;     // Seconds since the first frame.
    khora_conditions conditions;
    float settings[KHORA_SETTINGS];
    khora_sensors sensors;

    khora_member** members;
    khora_member** priced; // In order of wave.
    size_t member_capacity;
    size_t priced_capacity;
    size_t group_capacity;
    khora_knapsack knapsack; // A group for each of `priced`.
    khora_member* round;     // With the DCC.
    bool round_is_out;
    bool round_is_learnt;

    khora_resource resources[KHORA_RESOURCES];
    khora_channel channels[KHORA_RESOURCES];
    khora_gpu_watch gpu;
    khora_policy policy;
    khora_basis bases[KHORA_RESOURCES];
    khora_floors floors;
    float steps_ms;      // This frame's fixed steps, which ran before the choice.
    float step_hooks_ms; // The usual part of that which is no priced agent's.
    int planned_steps;
    float quality;
    float cpu_ms;

    khora_pending_frame frames[KHORA_HISTORY];
    uint64_t opened; // Counts of frames.
    uint64_t measured;
    uint64_t closed;
    khora_frame_agent* frame_agents;
    size_t frame_agent_capacity;

    khora_observer observers[KHORA_MAX_OBSERVERS];
    bool receives_inputs[KHORA_MAX_OBSERVERS];
    khora_allocator allocator;
} khora_arbiter;

// inputs.c
void khora_arbiter_init(khora_arbiter* arbiter, const khora_allocator* allocator);
void khora_arbiter_destroy(khora_arbiter* arbiter);
khora_result khora_arbiter_apply(khora_arbiter* arbiter, khora_input_kind kind, const char* text, const float* values,
                                 int count);
khora_input_kind khora_input_named(const char* name); // KHORA_INPUT_KINDS if there is none.

// The DCC's work between KHORA_INPUT_ROUND and KHORA_INPUT_PRICES. It touches nothing that the frame thread does.
void khora_arbiter_learn(khora_member* round);

// members.c
khora_result khora_member_add(khora_arbiter* arbiter, const char* name, const float* values);
khora_result khora_member_resize(khora_arbiter* arbiter, khora_member* member, int count);
void khora_member_remove(khora_arbiter* arbiter, khora_member* member);
uint64_t khora_member_pinned(const khora_member* member, const char* pin);
uint64_t khora_member_bounded(const khora_member* member, float min_quality, float max_quality);
int khora_member_lowest(const khora_member* member);
void khora_member_switch(khora_arbiter* arbiter, khora_member* member, int strategy, const char* reason);

// Works out which strategies are allowed, and leaves one that is not.
void khora_member_constrain(khora_arbiter* arbiter, khora_member* member);

// counters.c. Takes the values of KHORA_INPUT_CHOOSE from the first agent on, and says whether they jumped.
bool khora_filter_counters(khora_arbiter* arbiter, const float* values, bool announced);

// Whether the agent has counters, and they show no work.
bool khora_is_idle(const khora_member* member, const khora_counters* counters);

// tracker.c. Learns from the `measured` times of a frame's agents, where they are positive.
void khora_track(khora_arbiter* arbiter, int resource, uint64_t number);
void khora_track_overhead(khora_arbiter* arbiter, int resource, float ms);
void khora_adopt_prices(khora_member* member, int resource);

// forecast.c
void khora_forecast(khora_arbiter* arbiter);       // Every strategy, for the fresh counters.
void khora_forecast_frame(khora_arbiter* arbiter); // The channels, for the chosen strategies.
float khora_novelty(const khora_member* member, int resource, const khora_counters* counters);
float khora_margin(const khora_arbiter* arbiter, int channel);
float khora_margin_scale(const khora_arbiter* arbiter, int channel, float deviation); // Deviations in a margin.
float khora_normal_quantile(float beyond);
void khora_learn_margin(khora_arbiter* arbiter, int which, const khora_pending_frame* frame, float ms);

// chooser.c
void khora_choose(khora_arbiter* arbiter);
void khora_pay_for_steps(khora_arbiter* arbiter);

// frames.c
void khora_open_frame(khora_arbiter* arbiter, const float* values);
void khora_measure_frame(khora_arbiter* arbiter, const float* values);
void khora_take_gpu_times(khora_arbiter* arbiter, const float* values, int count);
void khora_close_frames(khora_arbiter* arbiter, uint64_t end);

// gpu_watch.c
bool khora_gpu_is_timed(const khora_arbiter* arbiter); // Times are coming, or are still expected.
bool khora_may_use_gpu(const khora_member* member);    // In this frame, as far as is known.
bool khora_gpu_time_is_trusted(khora_arbiter* arbiter, const khora_pending_frame* frame, float ms);
void khora_gpu_watch_clock(khora_arbiter* arbiter, int slot, float ms);
void khora_gpu_watch_waits(khora_arbiter* arbiter, float busy, float waited);

// heuristics.c
void khora_update_budget(khora_arbiter* arbiter);
void khora_apply_heuristics(khora_arbiter* arbiter, float seconds);
void khora_watch_for_spiral(khora_arbiter* arbiter, const khora_pending_frame* frame, float ms);
float khora_memory_capacity(const khora_arbiter* arbiter, int dimension);

// records.c
void khora_emit(const khora_arbiter* arbiter, const khora_record* record);
void khora_notice(const khora_arbiter* arbiter, const char* topic, const char* format, ...) KHORA_PRINTF(3);
void khora_emit_frame(khora_arbiter* arbiter, uint64_t number, float ms);

static inline bool khora_is_adaptive(const khora_arbiter* arbiter) {
    return arbiter->settings[KHORA_SETTING_QUALITY] == (float)KHORA_QUALITY_AUTO &&
           arbiter->settings[KHORA_SETTING_ADAPTATION] != (float)KHORA_ADAPT_MANUAL;
}

// Noise comes and goes in seconds, so at a low rate each frame must count for more.
static inline float khora_haste(const khora_arbiter* arbiter) {
    return khora_within(arbiter->conditions.period_ms / 17, 1, 5);
}

static inline bool khora_shares_cores(const khora_arbiter* arbiter) {
    return arbiter->settings[KHORA_SETTING_GPU] == (float)KHORA_GPU_SOFTWARE;
}

static inline int khora_channel_of(const khora_arbiter* arbiter, int resource) {
    return khora_shares_cores(arbiter) ? KHORA_CPU : resource;
}

static inline const khora_strategy_option* khora_option_of(const khora_member* member, int strategy) {
    return &member->menu.offers[strategy].option;
}

static inline bool khora_allows(uint64_t strategies, int strategy) {
    return (strategies >> strategy & 1) != 0;
}

// How much of what the last measurement showed still holds at a workload of another price.
static inline float khora_carry(const khora_account* account, float price) {
    return khora_most(1 - 2 * fabsf(khora_change(price, account->price)), 0);
}
