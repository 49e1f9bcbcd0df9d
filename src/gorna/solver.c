// Exchange rates between value and each resource (Lagrange multipliers) give a good answer in a few passes, and a
// bound with which a depth-first search then proves or improves it.
#include "gorna/solver.h"

#include "gorna/ratios.h"

#include <float.h>
#include <string.h>

enum { SEARCHED_GROUPS = 16, SEARCH_EFFORT = 400 };
constexpr float EXACT_COMBINATIONS = 300000.0f;

static khora_usage total(const khora_knapsack* knapsack, bool of_trial) {
    khora_usage usage = {};
    khora_path path = {};
    for (int g = 0; g < knapsack->count; g++) {
        const khora_group* group = &knapsack->groups[g];
        const khora_item* item = &group->items[of_trial ? group->trial : group->pick];
        for (int d = 0; d < KHORA_DIMENSIONS; d++) {
            usage.cost[d] += item->cost[d];
        }
        usage.value += item->value;
        khora_path_add(&path, knapsack->threads, group->wave, item->wave_cost);
    }
    usage.cost[KHORA_CPU] += khora_path_length(&path, knapsack->threads);
    return usage;
}

khora_usage khora_knapsack_usage(const khora_knapsack* knapsack) {
    return total(knapsack, false);
}

bool khora_knapsack_fits(const khora_knapsack* knapsack, const khora_usage* usage) {
    bool fits = true;
    for (int d = 0; d < KHORA_DIMENSIONS; d++) {
        fits &= usage->cost[d] <= knapsack->capacity[d];
    }
    return fits;
}

typedef struct step {
    float cost[KHORA_DIMENSIONS];
    khora_path path;
    float value;
    float regret;
    int next;
} step;

typedef struct search {
    khora_knapsack* knapsack;
    float best;                                         // The value of the picks.
    float rate[KHORA_DIMENSIONS];                       // Value given for one unit.
    float bound;                                        // No answer is worth more than this, less its items' regrets.
    float least[SEARCHED_GROUPS + 1][KHORA_DIMENSIONS]; // Of the groups from here on.
    float most_value[SEARCHED_GROUPS + 1];
} search;

static void keep_trial(search* state, float value) {
    state->best = value;
    for (int g = 0; g < state->knapsack->count; g++) {
        state->knapsack->groups[g].pick = state->knapsack->groups[g].trial;
    }
}

// The least share of its wave cost that a group can add to the path.
static void set_overlaps(khora_knapsack* knapsack) {
    for (int first = 0, end = 0; first < knapsack->count; first = end) {
        while (end < knapsack->count && knapsack->groups[end].wave == knapsack->groups[first].wave) {
            end++;
        }
        float overlap = 1 / (float)(end - first < knapsack->threads ? end - first : knapsack->threads);
        for (int g = first; g < end; g++) {
            knapsack->groups[g].overlap = overlap;
        }
    }
}

static float charge(const khora_item* item, const float* rate, float wave_rate) {
    float sum =
        wave_rate * item->wave_cost + rate[KHORA_CPU] * item->cost[KHORA_CPU] + rate[KHORA_GPU] * item->cost[KHORA_GPU];
    // Memory seldom binds.
    if (rate[KHORA_MEMORY] + rate[KHORA_GPU_MEMORY] > 0) {
        sum += rate[KHORA_MEMORY] * item->cost[KHORA_MEMORY] + rate[KHORA_GPU_MEMORY] * item->cost[KHORA_GPU_MEMORY];
    }
    return sum;
}

static float profit(const khora_item* item, const float* rate, float wave_rate) {
    return item->value - charge(item, rate, wave_rate);
}

int khora_most_profitable(const khora_group* group, float worth, const float* rate, float wave_rate) {
    float best = -FLT_MAX;
    int found = 0;
    for (int i = 0; i < group->count; i++) {
        float gain = worth * group->items[i].value - charge(&group->items[i], rate, wave_rate);
        // Without a branch, since which item wins cannot be predicted.
        found += (i - found) & -(int)(gain > best);
        best = khora_most(gain, best);
    }
    return found;
}

// Each group tries its most profitable item. Returns the bound that these rates prove.
static float try_rates(khora_knapsack* knapsack, const float* rates) {
    float rate[KHORA_DIMENSIONS];
    float bound = 0;
    for (int d = 0; d < KHORA_DIMENSIONS; d++) {
        rate[d] = rates[d];
        bound += rate[d] * knapsack->capacity[d];
    }
    for (int g = 0; g < knapsack->count; g++) {
        khora_group* group = &knapsack->groups[g];
        float wave_rate = rate[KHORA_CPU] * group->overlap;
        group->trial = khora_most_profitable(group, 1, rate, wave_rate);
        bound += profit(&group->items[group->trial], rate, wave_rate);
    }
    return bound;
}

typedef struct haggle {
    float stride;
    int direction;
    int streak;
} haggle;

// A bisection that finds its own bracket.
static float move_rate(haggle* state, float exchange, int direction) {
    state->streak = direction == state->direction ? state->streak + 1 : 0;
    if (direction == -state->direction) {
        state->stride = sqrtf(state->stride);
    } else if (state->streak >= 2 || (state->streak == 1 && state->stride >= 1.3f)) {
        state->stride = khora_least(state->stride * state->stride, 8);
    }
    state->direction = direction;
    return khora_within(direction > 0 ? exchange * state->stride : exchange / state->stride, 1e-3f, 1e3f);
}

// A resource is free until it has been overdrawn.
static void move_rates(khora_knapsack* knapsack, const khora_usage* usage, bool may_fall, haggle* haggles,
                       float* rate) {
    for (int d = 0; d < KHORA_DIMENSIONS; d++) {
        bool over = usage->cost[d] > knapsack->capacity[d];
        if (rate[d] == 0 && over) {
            haggles[d] = (haggle){.stride = 1.3f};
            knapsack->exchange[d] = knapsack->exchange[d] > 0 ? knapsack->exchange[d] : 0.25f;
        } else if (rate[d] > 0 && (over || may_fall)) {
            knapsack->exchange[d] = move_rate(&haggles[d], knapsack->exchange[d], over ? 1 : -1);
        } else {
            continue;
        }
        rate[d] = knapsack->exchange[d] / khora_most(fabsf(knapsack->capacity[d]), 1e-6f);
    }
}

static void find_rates(search* state, int passes, int rescue_passes) {
    khora_knapsack* knapsack = state->knapsack;
    haggle haggles[KHORA_DIMENSIONS] = {};
    float rate[KHORA_DIMENSIONS] = {};
    state->bound = FLT_MAX;
    bool found = false;
    for (int pass = 0; pass < passes || (!found && pass < passes + rescue_passes); pass++) {
        float bound = try_rates(knapsack, rate);
        if (bound < state->bound) {
            state->bound = bound;
            memcpy(state->rate, rate, sizeof rate);
        }
        khora_usage usage = total(knapsack, true);
        bool fits = khora_knapsack_fits(knapsack, &usage);
        if (fits && usage.value > state->best) {
            keep_trial(state, usage.value);
        }
        if (fits && pass == 0) {
            return;
        }
        found |= fits;
        move_rates(knapsack, &usage, pass + 1 < passes, haggles, rate);
    }
}

// Spends what the rates left over. A longer wave cost is counted in full, so the result is sure to fit.
static void fill_up(search* state) {
    khora_knapsack* knapsack = state->knapsack;
    khora_usage usage = total(knapsack, false);
    for (int g = 0; g < knapsack->count; g++) {
        khora_group* group = &knapsack->groups[g];
        for (int i = 0; i < group->count; i++) {
            const khora_item* held = &group->items[group->pick];
            const khora_item* item = &group->items[i];
            if (item->value <= held->value) {
                continue;
            }
            khora_usage changed = {.value = usage.value + item->value - held->value};
            for (int d = 0; d < KHORA_DIMENSIONS; d++) {
                changed.cost[d] = usage.cost[d] + (item->cost[d] - held->cost[d]);
            }
            changed.cost[KHORA_CPU] += khora_most(item->wave_cost - held->wave_cost, 0);
            if (khora_knapsack_fits(knapsack, &changed)) {
                usage = changed;
                group->pick = i;
            }
        }
    }
    state->best = usage.value;
}

static void prepare_search(search* state) {
    const khora_knapsack* knapsack = state->knapsack;
    memset(state->least[knapsack->count], 0, sizeof state->least[0]);
    state->most_value[knapsack->count] = 0;
    for (int g = knapsack->count - 1; g >= 0; g--) {
        const khora_group* group = &knapsack->groups[g];
        float least[KHORA_DIMENSIONS] = {FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX};
        float most_value = -FLT_MAX;
        float most_profit = -FLT_MAX;
        for (int i = 0; i < group->count; i++) {
            khora_item* item = &group->items[i];
            item->regret = profit(item, state->rate, state->rate[KHORA_CPU] * group->overlap);
            most_profit = khora_most(most_profit, item->regret);
            most_value = khora_most(most_value, item->value);
            for (int d = 0; d < KHORA_DIMENSIONS; d++) {
                least[d] = khora_least(least[d], item->cost[d]);
            }
        }
        for (int i = 0; i < group->count; i++) {
            group->items[i].regret = most_profit - group->items[i].regret;
        }
        for (int d = 0; d < KHORA_DIMENSIONS; d++) {
            state->least[g][d] = state->least[g + 1][d] + least[d];
        }
        state->most_value[g] = state->most_value[g + 1] + most_value;
    }
}

// Adds an item to a partial answer, unless that cannot lead to a better one.
static bool extend(const search* state, int depth, const khora_item* item, const step* from, step* to) {
    const khora_knapsack* knapsack = state->knapsack;
    float regret = from->regret + item->regret;
    float value = from->value + item->value;
    if (state->bound - regret <= state->best || value + state->most_value[depth + 1] <= state->best) {
        return false;
    }
    *to = (step){.path = from->path, .value = value, .regret = regret};
    khora_path_add(&to->path, knapsack->threads, knapsack->groups[depth].wave, item->wave_cost);
    khora_usage least = {};
    for (int d = 0; d < KHORA_DIMENSIONS; d++) {
        to->cost[d] = from->cost[d] + item->cost[d];
        least.cost[d] = to->cost[d] + state->least[depth + 1][d];
    }
    least.cost[KHORA_CPU] += khora_path_length(&to->path, knapsack->threads);
    return khora_knapsack_fits(knapsack, &least);
}

static void search_deeply(search* state, int effort) {
    khora_knapsack* knapsack = state->knapsack;
    prepare_search(state);
    step steps[SEARCHED_GROUPS + 1];
    steps[0] = (step){};
    for (int depth = 0; depth >= 0 && effort > 0;) {
        khora_group* group = &knapsack->groups[depth];
        if (steps[depth].next == group->count) {
            depth--;
            continue;
        }
        group->trial = steps[depth].next++;
        if (!extend(state, depth, &group->items[group->trial], &steps[depth], &steps[depth + 1])) {
            continue;
        }
        effort--;
        if (depth + 1 == knapsack->count) {
            keep_trial(state, steps[depth + 1].value);
        } else {
            depth++;
        }
    }
}

void khora_knapsack_solve(khora_knapsack* knapsack) {
    search state;
    state.knapsack = knapsack;
    state.best = total(knapsack, false).value;
    set_overlaps(knapsack);
    bool searched = knapsack->count > 0 && knapsack->count <= SEARCHED_GROUPS;
    find_rates(&state, searched ? 4 : 10, searched ? 0 : 8);
    if (state.best >= state.bound) {
        return;
    }
    fill_up(&state);
    if (searched) {
        float combinations = 1;
        for (int g = 0; g < knapsack->count; g++) {
            combinations *= (float)knapsack->groups[g].count;
        }
        search_deeply(&state, combinations <= EXACT_COMBINATIONS ? INT32_MAX : SEARCH_EFFORT);
    }
}
