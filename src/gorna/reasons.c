// Every switch gets a reason in numbers: what changed, and what the frame would have cost.
#include "gorna/choice.h"

#include <stdio.h>

typedef struct cause {
    float ms; // How much of the change in the frame it explains.
    char text[128];
} cause;

typedef struct figure {
    char text[24];
} figure;

// Three digits, or all of them before the point: an exponent is hard to read.
static figure spell(float value) {
    figure spelt;
    snprintf(spelt.text, sizeof spelt.text, value >= 100 && value < 1e15f ? "%.0f" : "%.3g", value);
    return spelt;
}

static bool outweighs(cause* found, float ms) {
    bool does = ms > found->ms;
    found->ms = does ? ms : found->ms;
    return does;
}

static float channel_time(const khora_arbiter* arbiter, const khora_member* member, int strategy, int channel) {
    const float* mean = member->pricing->strategies[strategy].mean;
    return khora_shares_cores(arbiter) ? mean[KHORA_CPU] + mean[KHORA_GPU] : mean[channel];
}

static void blame_member(const khora_arbiter* arbiter, const khora_member* member, int resource, float sign,
                         cause* found) {
    const khora_pricing* pricing = member->pricing;
    const khora_account* account = &pricing->accounts[resource];
    float ms = pricing->strategies[member->strategy].mean[resource];
    khora_features now;
    khora_make_features(&now, &pricing->counters, member->counter_count);
    const float* weights = account->list.prices[member->strategy].weights;
    for (int c = 0; c < member->counter_count && arbiter->opened > 0; c++) {
        khora_counters before = pricing->counters;
        before.value[c] = pricing->explained.value[c];
        khora_features then;
        khora_make_features(&then, &before, member->counter_count);
        if (outweighs(found, sign * ms * (1 - khora_weigh(weights, &then) / khora_weigh(weights, &now)))) {
            snprintf(found->text, sizeof found->text, "%.36s %.36s %s -> %s", member->name, pricing->counter_names[c],
                     spell(before.value[c]).text, spell(pricing->counters.value[c]).text);
        }
    }
    float unseen = account->load.value / account->explained_load;
    if (outweighs(found, sign * ms * (1 - 1 / unseen))) {
        snprintf(found->text, sizeof found->text, "%s takes %.2f times as long on the %s", member->name, unseen,
                 resource == KHORA_CPU ? "CPU" : "GPU");
    }
}

// `sign` is 1 for what made the frame dearer, and -1 for what made it cheaper.
static void blame_resource(const khora_arbiter* arbiter, int resource, float sign, cause* found) {
    const khora_resource* state = &arbiter->resources[resource];
    const char* name = resource == KHORA_CPU ? "CPU" : "GPU";
    float ms = 0;
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_member* member = arbiter->priced[i];
        blame_member(arbiter, member, resource, sign, found);
        ms += member->pricing->strategies[member->strategy].mean[resource];
    }
    float slowdown = state->slowdown.value / state->explained_slowdown;
    if (outweighs(found, sign * ms * (1 - 1 / slowdown))) {
        snprintf(found->text, sizeof found->text, "all work takes %.2f times as long on the %s", slowdown, name);
    }
    if (outweighs(found, sign * (state->overhead.value - state->explained_overhead))) {
        snprintf(found->text, sizeof found->text, "%s time outside the agents %.3g -> %.3g ms", name,
                 state->explained_overhead, state->overhead.value);
    }
}

static cause find_cause(const khora_arbiter* arbiter, int channel, float sign) {
    const khora_conditions* conditions = &arbiter->conditions;
    cause found = {.ms = 0.003f * conditions->budget_ms};
    snprintf(found.text, sizeof found.text, "%s", sign > 0 ? "costs or their noise grew" : "costs are better known");
    for (int resource = 0; resource < KHORA_RESOURCES; resource++) {
        // What made room may be on the resource that is now the emptier.
        if (sign < 0 || khora_channel_of(arbiter, resource) == channel) {
            blame_resource(arbiter, resource, sign, &found);
        }
    }
    if (conditions->explained_budget > 0 &&
        outweighs(&found, sign * (conditions->explained_budget - conditions->budget_ms))) {
        snprintf(found.text, sizeof found.text, "budget %.3g -> %.3g ms", conditions->explained_budget,
                 conditions->budget_ms);
    }
    if (sign > 0 && channel == KHORA_GPU && !khora_gpu_is_timed(arbiter)) {
        snprintf(found.text, sizeof found.text, "late frames waited for the GPU or the display");
    }
    if (arbiter->policy.steps_are_past) {
        snprintf(found.text, sizeof found.text, "the fixed steps took %.3g ms", arbiter->steps_ms);
    }
    if (conditions->spiral) {
        snprintf(found.text, sizeof found.text, "death spiral");
    }
    return found;
}

typedef struct explanation {
    int channel;
    char cause[128];
    char verdict[128];
} explanation;

static bool explain_memory(const khora_arbiter* arbiter, explanation* why) {
    for (int d = KHORA_MEMORY; d < KHORA_DIMENSIONS; d++) {
        float bytes = 0;
        for (int i = 0; i < arbiter->priced_count; i++) {
            const khora_strategy_option* option = khora_option_of(arbiter->priced[i], arbiter->priced[i]->strategy);
            bytes += (float)(d == KHORA_MEMORY ? option->memory : option->gpu_memory);
        }
        if (bytes > arbiter->knapsack.capacity[d]) {
            snprintf(why->cause, sizeof why->cause, "%smemory would be %.4g MB of %.4g",
                     d == KHORA_MEMORY ? "" : "GPU ", bytes / 1e6f, arbiter->knapsack.capacity[d] / 1e6f);
            return true;
        }
    }
    return false;
}

static explanation explain(const khora_arbiter* arbiter, khora_motive motive) {
    float cpu = arbiter->channels[KHORA_CPU].mean + khora_margin(arbiter, KHORA_CPU);
    float gpu = arbiter->channels[KHORA_GPU].mean + khora_margin(arbiter, KHORA_GPU);
    explanation why = {.channel = gpu > cpu ? KHORA_GPU : KHORA_CPU};
    if (motive != KHORA_MOTIVE_DROP || !explain_memory(arbiter, &why)) {
        cause found = find_cause(arbiter, why.channel, motive == KHORA_MOTIVE_DROP ? 1.0f : -1.0f);
        snprintf(why.cause, sizeof why.cause, "%s", found.text);
    }
    if (motive == KHORA_MOTIVE_TRIAL) {
        snprintf(why.cause, sizeof why.cause, "measuring %.50s %.50s", arbiter->policy.tried->name,
                 khora_option_of(arbiter->policy.tried, arbiter->policy.trial_strategy)->name);
    } else if (motive == KHORA_MOTIVE_TRIAL_OVER || arbiter->policy.trial_ended == arbiter->now) {
        snprintf(why.cause, sizeof why.cause, "a measurement has ended");
    }
    const char* resource = why.channel == KHORA_GPU ? "GPU " : "CPU ";
    snprintf(why.verdict, sizeof why.verdict, "the %sframe %s ms + %s of margin, of %.3g%s",
             khora_shares_cores(arbiter) ? "" : resource, spell(arbiter->channels[why.channel].mean).text,
             spell(roundf(10 * khora_margin(arbiter, why.channel)) / 10).text, arbiter->conditions.budget_ms,
             arbiter->policy.unreachable ? ", which is out of reach" : "");
    return why;
}

static void remember_explained(khora_arbiter* arbiter) {
    for (int resource = 0; resource < KHORA_RESOURCES; resource++) {
        khora_resource* state = &arbiter->resources[resource];
        state->explained_slowdown = state->slowdown.value;
        state->explained_overhead = state->overhead.value;
        for (int i = 0; i < arbiter->priced_count; i++) {
            khora_pricing* pricing = arbiter->priced[i]->pricing;
            pricing->explained = pricing->counters;
            pricing->accounts[resource].explained_load = pricing->accounts[resource].load.value;
        }
    }
    arbiter->conditions.explained_budget = arbiter->conditions.budget_ms;
}

float khora_commit_picks(khora_arbiter* arbiter, khora_motive motive) {
    explanation why = arbiter->observer_count > 0 ? explain(arbiter, motive) : (explanation){};
    float change = 0;
    for (int i = 0; i < arbiter->priced_count; i++) {
        khora_member* member = arbiter->priced[i];
        const khora_group* group = &arbiter->knapsack.groups[i];
        int strategy = group->items[group->pick].strategy;
        const khora_strategy_option* from = khora_option_of(member, member->strategy);
        const khora_strategy_option* to = khora_option_of(member, strategy);
        char reason[2 * KHORA_REASON_SIZE];
        reason[0] = '\0';
        if (from != to && arbiter->observer_count > 0) {
            figure before = spell(channel_time(arbiter, member, member->strategy, why.channel));
            figure after = spell(channel_time(arbiter, member, strategy, why.channel));
            if (motive == KHORA_MOTIVE_DROP && to->quality > from->quality) {
                snprintf(reason, sizeof reason, "%s: others gave way, which leaves room; %s takes %s ms, and %s %s ms",
                         why.cause, to->name, after.text, from->name, before.text);
            } else {
                snprintf(reason, sizeof reason, "%s: %s would take %s ms and %s; %s takes %s ms", why.cause, from->name,
                         before.text, why.verdict, to->name, after.text);
            }
        }
        change += member->weight * (to->quality - from->quality);
        khora_member_switch(arbiter, member, strategy, reason);
    }
    float before[KHORA_RESOURCES] = {arbiter->channels[KHORA_CPU].mean, arbiter->channels[KHORA_GPU].mean};
    khora_forecast_frame(arbiter);
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        arbiter->channels[channel].trend += arbiter->channels[channel].mean - before[channel];
    }
    remember_explained(arbiter);
    return change;
}
