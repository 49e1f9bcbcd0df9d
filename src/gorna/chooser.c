// When to act on the knapsack's answer: drop at once, rise after a sustained fit, and back off after a failed rise.
#include "gorna/choice.h"

// In margins. Leaving more room to rise than to stay is what keeps noise from undoing a switch.
constexpr float RISE_HEADROOM = 0.16f;
constexpr float DROP_HEADROOM = 0.04f;

// Of the floors' time, when they do not fit: quality that costs less than this is free.
constexpr float RISE_TOLERANCE = 0.01f;
constexpr float STAY_TOLERANCE = 0.03f;

// In seconds.
constexpr double RISE_WAIT = 0.06;
constexpr double STABLE_RISE_WAIT = 2.0;
constexpr double CUT_SPACING = 0.75; // Jumps that come faster are the workload's nature, not cuts.
constexpr double FAILURE_WINDOW = 5.0;
constexpr double FAILURE_MEMORY = 10.0;
constexpr double FIRST_HOLD = 0.5;

constexpr float STEPS_MARGIN = 0.6f; // The share of the margin that dear steps must leave.
constexpr float LULL_MEMORY = 1000;  // Milliseconds.
constexpr float NEW_LOW = 0.97f;
constexpr float SAME_QUALITY = 0.004f;
constexpr float SEARCH_EVERY = 4; // Frames at 60 a second, while nothing better is in sight.

// The share of their margin that the other floors must lack for a last resort to be taken, and have for it to be left.
constexpr float RESORTING_MARGIN = 0.3f;
constexpr float LEAVING_MARGIN = 0.6f;

static bool is_stable(const khora_arbiter* arbiter) {
    return arbiter->settings[KHORA_SETTING_ADAPTATION] == (float)KHORA_ADAPT_STABLE;
}

static float load_of(const khora_arbiter* arbiter, int channel) {
    return arbiter->channels[channel].mean + khora_margin(arbiter, channel);
}

static void note_failure(khora_arbiter* arbiter) {
    const double holds[] = {FIRST_HOLD, 12, 45, 60};
    khora_policy* policy = &arbiter->policy;
    // A load that is passing through fails at another quality each time; one on the boundary, at the same.
    if (arbiter->now - policy->hold_until > FAILURE_MEMORY ||
        fabsf(policy->risen_from - policy->failed_at) > SAME_QUALITY) {
        policy->failures = 0;
    }
    policy->failed_at = policy->risen_from;
    policy->hold_until = arbiter->now + holds[policy->failures];
    policy->failures += policy->failures < KHORA_COUNT(holds) - 1;

    policy->last_rise = -1e9;
}

static void drop(khora_arbiter* arbiter, bool at_cut) {
    khora_policy* policy = &arbiter->policy;
    // After a surprise, the room that one agent frees is not spent on another.
    if (!at_cut && khora_is_unsettled(arbiter)) {
        khora_forbid_rises(arbiter);
    }
    khora_set_capacities(arbiter, at_cut ? 0 : DROP_HEADROOM, RISE_TOLERANCE);
    khora_knapsack_solve(&arbiter->knapsack);
    float change = khora_commit_picks(arbiter, KHORA_MOTIVE_DROP);
    if (change < 0 && !at_cut && !policy->leap && arbiter->now - policy->last_rise < FAILURE_WINDOW) {
        note_failure(arbiter);
    }
    policy->last_drop = change < 0 && !at_cut ? arbiter->now : policy->last_drop;
    policy->fits_since = -1;
    policy->relieved_since = -1;
    policy->load_at_drop = khora_most(load_of(arbiter, KHORA_CPU), load_of(arbiter, KHORA_GPU));
}

// A hold is for a load on the boundary. It ends early once the load is lighter than it was at any time during the
// failed rise, or has stayed far lighter than what ended it.
static bool is_held(khora_arbiter* arbiter) {
    khora_policy* policy = &arbiter->policy;
    if (arbiter->now >= policy->hold_until) {
        return false;
    }
    float load = khora_most(load_of(arbiter, KHORA_CPU), load_of(arbiter, KHORA_GPU));
    if (load > 0.8f * policy->load_at_drop) {
        policy->relieved_since = -1;
    } else if (policy->relieved_since < 0) {
        policy->relieved_since = arbiter->now;
    }
    bool relieved = policy->relieved_since >= 0 &&
                    arbiter->now - policy->relieved_since > 0.3 * policy->failures * policy->failures;
    if (relieved || policy->level < NEW_LOW * policy->lightest_level) {
        policy->hold_until = arbiter->now;
    }
    return true;
}

// A rise leaves more room while the load is growing or other programs press on the machine, and less while it falls.
static float rise_headroom(const khora_arbiter* arbiter) {
    float headroom = is_stable(arbiter) ? 4 * RISE_HEADROOM : RISE_HEADROOM;
    headroom += 0.3f * khora_most(arbiter->sensors.cpu_pressure, arbiter->sensors.gpu_pressure);
    const khora_channel* fuller = &arbiter->channels[load_of(arbiter, KHORA_GPU) > load_of(arbiter, KHORA_CPU)];
    float growth = (fuller->mean - fuller->trend) / arbiter->conditions.budget_ms;
    growth -= khora_within(growth, -0.004f, 0.01f);
    return headroom + khora_within(20 * growth, -RISE_HEADROOM, 0.5f);
}

static bool finds_better(khora_arbiter* arbiter, float headroom) {
    khora_knapsack* knapsack = &arbiter->knapsack;
    khora_set_capacities(arbiter, headroom, RISE_TOLERANCE);
    // The headroom is for what changes, and the lull for work that will be back. A resource that is already fuller than
    // that may stay so.
    khora_pick_running(arbiter);
    khora_usage running = khora_knapsack_usage(knapsack);
    for (int d = 0; d < KHORA_DIMENSIONS; d++) {
        float lull = d < KHORA_RESOURCES ? arbiter->channels[d].lull : 0;
        knapsack->capacity[d] = khora_most(knapsack->capacity[d] - lull, running.cost[d]);
    }
    khora_knapsack_solve(knapsack);
    return khora_knapsack_usage(knapsack).value > running.value + 1e-6f;
}

static void consider_rising(khora_arbiter* arbiter, bool at_cut) {
    khora_policy* policy = &arbiter->policy;
    bool at_once = at_cut || arbiter->opened == 0 || policy->trial_ended == arbiter->now;
    if (!at_once && is_held(arbiter)) {
        policy->fits_since = -1;
        return;
    }
    if (!finds_better(arbiter, at_cut ? 0 : rise_headroom(arbiter))) {
        policy->fits_since = -1;
        if (!is_stable(arbiter) && !at_once) {
            khora_start_trial(arbiter);
        }
        return;
    }
    policy->fits_since = policy->fits_since < 0 ? arbiter->now : policy->fits_since;
    double wait = is_stable(arbiter) && arbiter->now > 5 ? STABLE_RISE_WAIT : RISE_WAIT;
    if (at_once || arbiter->now - policy->fits_since >= wait) {
        if (khora_commit_picks(arbiter, KHORA_MOTIVE_RISE) > 0 && !at_cut) {
            bool climbing = arbiter->now - policy->last_rise < FAILURE_WINDOW;
            policy->risen_from = climbing ? policy->risen_from : arbiter->quality;
            policy->lightest_level = policy->level;
            policy->last_rise = arbiter->now;
        }
        policy->fits_since = -1;
    }
}

static void note_reach(khora_arbiter* arbiter) {
    khora_conditions* conditions = &arbiter->conditions;
    bool gpu = arbiter->channels[KHORA_GPU].floor > arbiter->channels[KHORA_CPU].floor;
    float floor = arbiter->channels[gpu ? KHORA_GPU : KHORA_CPU].floor;
    if (floor < 0.8f * conditions->target_ms) {
        conditions->told_unreachable = false;
    } else if (floor > conditions->target_ms && !conditions->told_unreachable && arbiter->opened > KHORA_HISTORY) {
        conditions->told_unreachable = true;
        khora_notice(arbiter, "unreachable",
                     "the target of %.3g ms is out of reach: the cheapest strategies take %.3g ms on the %s, so only "
                     "quality that costs nothing more is kept",
                     conditions->target_ms, floor, gpu ? "GPU" : "CPU");
    }
}

static bool take_cut(khora_arbiter* arbiter) {
    khora_policy* policy = &arbiter->policy;
    if (!policy->cut) {
        return false;
    }
    // Lone work ends as it began: what it cost the others is given back at once, unless it keeps coming.
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_pricing* pricing = arbiter->priced[i]->pricing;
        if (pricing->frames[(arbiter->opened + KHORA_HISTORY - 1) % KHORA_HISTORY].wakes &&
            khora_is_idle(arbiter->priced[i], &pricing->counters)) {
            return policy->cut_was_spaced;
        }
    }
    bool spaced = policy->cut_was_spaced = arbiter->now - policy->last_cut > CUT_SPACING;
    policy->last_cut = arbiter->now;
    if (spaced) {
        policy->hold_until = 0;
        policy->failures = 0;
        policy->last_rise = -1e9;
    }
    return spaced;
}

static void follow_load(khora_arbiter* arbiter, bool at_cut) {
    khora_policy* policy = &arbiter->policy;
    const khora_pending_frame* before = &arbiter->frames[(arbiter->opened + KHORA_HISTORY - 1) % KHORA_HISTORY];
    int fuller = before->mean[KHORA_GPU] > before->mean[KHORA_CPU];
    policy->level *= before->mean[fuller] > 0 ? arbiter->channels[fuller].mean / before->mean[fuller] : 1;
    policy->level = khora_within(policy->level, 1e-12f, 1e12f);
    for (int c = 0; c < KHORA_RESOURCES; c++) {
        khora_channel* state = &arbiter->channels[c];
        state->lull *= khora_most(1 - before->period / LULL_MEMORY, 0);
        if (policy->leap) {
            state->lull = at_cut ? 0 : khora_most(state->lull + before->mean[c] - state->mean, 0);
        }
    }
    if (arbiter->now - policy->last_rise < FAILURE_WINDOW) {
        policy->lightest_level = khora_least(policy->lightest_level, policy->level);
    }
}

// Work that has no price is first done in the cheapest way, as at the start.
static void meet_new_work(khora_arbiter* arbiter) {
    for (int i = 0; i < arbiter->priced_count; i++) {
        khora_member* member = arbiter->priced[i];
        if (member->pricing->unforeseen && member->strategy != khora_member_lowest(member)) {
            khora_member_switch(arbiter, member, khora_member_lowest(member),
                                "it has work of a kind that has 0 measurements");
            khora_forecast_frame(arbiter);
        }
    }
}

// A last resort is worse than a frame that is only likely to be on time.
static void make_items_and_floors(khora_arbiter* arbiter) {
    khora_policy* policy = &arbiter->policy;
    float budget = arbiter->conditions.spiral ? 0 : arbiter->conditions.budget_ms;
    bool in_use = false;
    bool offered = false;
    for (int i = 0; i < arbiter->priced_count; i++) {
        in_use |= khora_allows(arbiter->priced[i]->menu.last_resorts, arbiter->priced[i]->strategy);
        offered |= arbiter->priced[i]->menu.last_resorts != 0;
    }
    policy->is_desperate = false;
    khora_make_items(arbiter);
    policy->unreachable = khora_find_floors(arbiter) > arbiter->conditions.budget_ms;
    for (int c = 0; c < KHORA_RESOURCES && offered; c++) {
        const khora_channel* state = &arbiter->channels[c];
        policy->is_desperate |=
            state->floor + (in_use ? LEAVING_MARGIN : RESORTING_MARGIN) * state->floor_margin > budget;
    }
    if (policy->is_desperate) {
        khora_make_items(arbiter);
        policy->unreachable = khora_find_floors(arbiter) > arbiter->conditions.budget_ms;
    }
}

void khora_choose(khora_arbiter* arbiter) {
    khora_policy* policy = &arbiter->policy;
    bool at_cut = take_cut(arbiter);
    follow_load(arbiter, at_cut);
    meet_new_work(arbiter);
    policy->overloaded = arbiter->conditions.spiral;
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        khora_channel* state = &arbiter->channels[channel];
        state->trend += (at_cut ? 1 : 0.03f) * (state->mean - state->trend);
        policy->overloaded |= load_of(arbiter, channel) > arbiter->conditions.budget_ms;
    }
    uint64_t search_every = (uint64_t)(SEARCH_EVERY / khora_haste(arbiter) + 0.5f);
    bool due = arbiter->opened % search_every == 0 || policy->fits_since >= 0 || arbiter->now < 3;
    if (!due && !policy->overloaded && !policy->cut && policy->tried == nullptr && !policy->rules_changed) {
        return;
    }
    policy->rules_changed = false;
    if (policy->tried != nullptr && khora_continue_trial(arbiter)) {
        return;
    }
    make_items_and_floors(arbiter);
    khora_set_capacities(arbiter, 0, STAY_TOLERANCE);
    note_reach(arbiter);
    khora_pick_running(arbiter);
    if (khora_picks_fit(arbiter)) {
        consider_rising(arbiter, at_cut);
    } else {
        drop(arbiter, at_cut || policy->trial_ended == arbiter->now);
    }
}

// The choice has priced agents in fixed steps for the next frame's steps. This frame's have run, so if they took
// longer, the other agents make up for it, provided that they can.
void khora_pay_for_steps(khora_arbiter* arbiter) {
    float budget = arbiter->conditions.budget_ms;
    float excess = arbiter->steps_ms - arbiter->step_hooks_ms;
    khora_strategy_state* blamed = nullptr;
    for (int i = 0; i < arbiter->priced_count && excess > 0; i++) {
        const khora_member* member = arbiter->priced[i];
        if (member->steps) {
            blamed = &member->pricing->strategies[member->strategy];
            excess -= blamed->mean[KHORA_CPU];
        }
    }
    const khora_channel* cpu = &arbiter->channels[KHORA_CPU];
    if (blamed == nullptr || excess <= 0 || cpu->floor + excess > budget ||
        cpu->mean + excess + STEPS_MARGIN * khora_margin(arbiter, KHORA_CPU) <= budget) {
        return;
    }
    arbiter->policy.steps_are_past = true;
    blamed->mean[KHORA_CPU] += excess;
    blamed->variance[KHORA_CPU] = 0;
    khora_forecast_frame(arbiter);
    khora_channel channels[KHORA_RESOURCES] = {arbiter->channels[KHORA_CPU], arbiter->channels[KHORA_GPU]};
    make_items_and_floors(arbiter);
    // The rate follows the floors of a usual frame.
    arbiter->channels[KHORA_CPU] = channels[KHORA_CPU];
    arbiter->channels[KHORA_GPU] = channels[KHORA_GPU];
    khora_forbid_rises(arbiter);
    khora_set_capacities(arbiter, 0, RISE_TOLERANCE);
    khora_knapsack_solve(&arbiter->knapsack);
    khora_commit_picks(arbiter, KHORA_MOTIVE_DROP);
}
