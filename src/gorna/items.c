// Turns this frame's forecasts into a knapsack.
#include "gorna/choice.h"

#include <string.h>

// Of an agent's weight. A rise is not charged: what keeps it from being undone is the room that it must leave.
constexpr float SWITCH_CHARGE = 0.004f;

constexpr float FLICKER_CHARGES = 4.0f;
constexpr double FLICKER_TIME = 0.5; // Seconds.

// A switch takes its time in one frame only, and the margin will nearly always cover the rest.
constexpr float SWITCH_SHARE = 0.5f;

constexpr double PAUSE_TIME = 3; // Seconds without work, after which an agent is taken to have no more.

// The running strategy always has an item. This much time makes sure that it is given up.
constexpr float OUT_OF_THE_QUESTION = 1e12f;

// The variance from which an agent's items are counted. That of a strategy that has lain idle may be vast, and would
// hide every other agent's.
static float standing_variance(const khora_member* member, int resource) {
    return member->pricing->wakes ? 0 : member->pricing->strategies[member->strategy].variance[resource];
}

static void find_bases(const khora_arbiter* arbiter, khora_basis* bases) {
    float variance[KHORA_RESOURCES] = {khora_squared(arbiter->channels[KHORA_CPU].deviation),
                                       khora_squared(arbiter->channels[KHORA_GPU].deviation)};
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_member* member = arbiter->priced[i];
        for (int resource = 0; resource < KHORA_RESOURCES && member->pricing->wakes; resource++) {
            variance[khora_channel_of(arbiter, resource)] -=
                member->pricing->strategies[member->strategy].variance[resource];
        }
    }
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        float deviation = sqrtf(khora_most(variance[channel], 0));
        bases[channel] =
            (khora_basis){khora_margin_scale(arbiter, channel, deviation), deviation * deviation, deviation};
    }
}

// Exact when one agent switches, and never too little when several do.
static float added_margin(const khora_basis* of, float added_variance) {
    return of->scale * (sqrtf(khora_most(of->variance + added_variance, 0)) - of->deviation);
}

static inline void cost_item(const khora_arbiter* arbiter, const khora_member* member, khora_item* item,
                             const float* share, const khora_basis* bases) {
    const khora_strategy_state* state = &member->pricing->strategies[item->strategy];
    float cpu_variance = state->variance[KHORA_CPU] - standing_variance(member, KHORA_CPU);
    float gpu_variance = state->variance[KHORA_GPU] - standing_variance(member, KHORA_GPU);
    float gpu = state->mean[KHORA_GPU] * share[KHORA_GPU];
    item->wave_cost = state->mean[KHORA_CPU] * share[KHORA_CPU];
    if (khora_shares_cores(arbiter)) {
        item->cost[KHORA_CPU] = gpu + added_margin(&bases[KHORA_CPU], cpu_variance + gpu_variance);
        item->cost[KHORA_GPU] = 0;
    } else {
        item->cost[KHORA_CPU] = added_margin(&bases[KHORA_CPU], cpu_variance);
        item->cost[KHORA_GPU] = gpu + added_margin(&bases[KHORA_GPU], gpu_variance);
    }
    item->cost[KHORA_CPU] += item->strategy != member->strategy ? SWITCH_SHARE * arbiter->policy.switch_ms : 0;
}

void khora_cost_item(const khora_arbiter* arbiter, const khora_member* member, khora_item* item, const float* share,
                     float risk) {
    khora_basis bases[KHORA_RESOURCES] = {arbiter->bases[KHORA_CPU], arbiter->bases[KHORA_GPU]};
    bases[KHORA_CPU].scale *= risk;
    bases[KHORA_GPU].scale *= risk;
    cost_item(arbiter, member, item, share, bases);
}

static float pessimistic_time(const khora_strategy_state* state) {
    return state->mean[KHORA_CPU] + state->mean[KHORA_GPU] +
           sqrtf(state->variance[KHORA_CPU] + state->variance[KHORA_GPU]);
}

static bool has_cheaper_twin(const khora_arbiter* arbiter, const khora_member* member, int strategy) {
    const khora_offer* offers = member->menu.offers;
    const khora_strategy_state* states = member->pricing->strategies;
    for (int twin = offers[strategy].twin; twin != strategy; twin = offers[twin].twin) {
        float saving = 0.9f * pessimistic_time(&states[strategy]) - pessimistic_time(&states[twin]);
        if (khora_allows(member->allowed, twin) && saving > 0.002f * arbiter->conditions.budget_ms) {
            return true;
        }
    }
    return false;
}

// An agent stays as it is until something is known of what it costs.
static bool is_free_to_move(const khora_arbiter* arbiter, const khora_member* member) {
    const khora_pricing* pricing = member->pricing;
    const khora_price_list* cpu = &pricing->accounts[KHORA_CPU].list;
    bool quoted = cpu->known && pricing->strategies[0].last_run == 0 && arbiter->opened == 0;
    bool awaits_gpu =
        khora_gpu_is_timed(arbiter) && !pricing->accounts[KHORA_GPU].list.known && khora_may_use_gpu(member);
    return cpu->known && !pricing->resting && !pricing->unforeseen &&
           !(member->steps && arbiter->policy.steps_are_past) && (quoted || !awaits_gpu || arbiter->policy.overloaded);
}

// The highest hint to which an agent may switch.
static float dearest_allowed(const khora_arbiter* arbiter, const khora_member* member) {
    const khora_pricing* pricing = member->pricing;
    const khora_offer* offers = member->menu.offers;
    // Every strategy is free in a pause, but a rise would be undone when the work came back.
    if (arbiter->now - pricing->worked_at < PAUSE_TIME && khora_is_idle(member, &pricing->counters)) {
        return offers[member->strategy].hint;
    }
    // One guess is not built on another: while the price of its latest switch is awaited, it may only go down or back.
    bool on_gpu = khora_gpu_is_timed(arbiter) && khora_may_use_gpu(member);
    if (pricing->accounts[on_gpu ? KHORA_GPU : KHORA_CPU].list.prices[member->strategy].samples == 0 &&
        arbiter->opened > 0 &&
        (arbiter->now - pricing->switched_at) * 1000 < KHORA_HISTORY * arbiter->conditions.period_ms) {
        return khora_most(offers[member->strategy].hint, pricing->previous >= 0 ? offers[pricing->previous].hint : 0);
    }
    return INFINITY;
}

// The strategies to which an agent may switch in this frame.
static uint64_t find_open(const khora_arbiter* arbiter, const khora_member* member) {
    uint64_t open = is_free_to_move(arbiter, member) ? member->allowed : 0;
    float dearest = dearest_allowed(arbiter, member);
    for (int s = 0; s < member->menu.count && dearest < INFINITY; s++) {
        open &= ~((uint64_t)(member->menu.offers[s].hint > dearest) << s);
    }
    return open;
}

void khora_make_items(khora_arbiter* arbiter) {
    static const float whole[KHORA_RESOURCES] = {1, 1};
    khora_basis bases[KHORA_RESOURCES];
    find_bases(arbiter, bases);
    memcpy(arbiter->bases, bases, sizeof bases);
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        arbiter->floors.margin[channel] = bases[channel].scale * bases[channel].deviation;
    }
    float weights = 0;
    for (int i = 0; i < arbiter->priced_count; i++) {
        weights += arbiter->priced[i]->weight;
    }
    arbiter->knapsack.count = arbiter->priced_count;
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_member* member = arbiter->priced[i];
        khora_group* group = &arbiter->knapsack.groups[i];
        *group = (khora_group){.items = member->pricing->items, .wave = member->pricing->wave};
        uint64_t open = find_open(arbiter, member);
        bool shuns = !arbiter->policy.is_desperate && (open & ~member->menu.last_resorts) != 0;
        uint64_t shunned = shuns ? member->menu.last_resorts : 0;
        float running_quality = khora_option_of(member, member->strategy)->quality;
        float weight = member->weight / weights;
        bool just_switched =
            arbiter->now - member->pricing->switched_at < FLICKER_TIME && arbiter->policy.trial_ended != arbiter->now;
        for (int s = 0; s < member->menu.count; s++) {
            if (s == member->strategy) {
                group->pick = member->pricing->running_item = group->count;
            } else if (!khora_allows(open & ~shunned, s)) {
                continue;
            }
            const khora_offer* offer = &member->menu.offers[s];
            khora_item* item = &group->items[group->count++];
            float charges = (float)(s != member->strategy && offer->option.quality <= running_quality);
            // Undoing a switch at once would flicker.
            charges += just_switched && s == member->pricing->previous ? FLICKER_CHARGES : 0;
            charges += offer->twin != s && has_cheaper_twin(arbiter, member, s) ? 2.0f : 0.0f;
            item->strategy = s;
            item->value = weight * (offer->option.quality - SWITCH_CHARGE * charges);
            item->cost[KHORA_MEMORY] = (float)(int64_t)offer->option.memory;
            item->cost[KHORA_GPU_MEMORY] = (float)(int64_t)offer->option.gpu_memory;
            cost_item(arbiter, member, item, whole, bases);
            item->wave_cost += khora_allows(shunned, s) ? OUT_OF_THE_QUESTION : 0;
        }
    }
}

void khora_forbid_rises(khora_arbiter* arbiter) {
    for (int g = 0; g < arbiter->priced_count; g++) {
        const khora_member* member = arbiter->priced[g];
        const khora_group* group = &arbiter->knapsack.groups[g];
        const khora_offer* offers = member->menu.offers;
        for (int i = 0; i < group->count; i++) {
            const khora_offer* offer = &offers[group->items[i].strategy];
            bool rises = offer->lane == offers[member->strategy].lane && offer->hint > offers[member->strategy].hint;
            group->items[i].wave_cost += rises && i != member->pricing->floor_item ? OUT_OF_THE_QUESTION : 0;
        }
    }
}

void khora_pick_running(khora_arbiter* arbiter) {
    for (int i = 0; i < arbiter->priced_count; i++) {
        arbiter->knapsack.groups[i].pick = arbiter->priced[i]->pricing->running_item;
    }
}

bool khora_picks_fit(const khora_arbiter* arbiter) {
    khora_usage usage = khora_knapsack_usage(&arbiter->knapsack);
    return khora_knapsack_fits(&arbiter->knapsack, &usage);
}

static khora_usage pick_cheapest(khora_knapsack* knapsack, const float* rate) {
    for (int g = 0; g < knapsack->count; g++) {
        knapsack->groups[g].pick = khora_most_profitable(&knapsack->groups[g], 0, rate, rate[KHORA_CPU]);
    }
    return khora_knapsack_usage(knapsack);
}

static float excess(const khora_knapsack* knapsack, const khora_usage* usage, int dimension) {
    return usage->cost[dimension] - knapsack->capacity[dimension];
}

// Picks the cheapest strategies, counting most whatever they still overdraw. Memory cannot be late, so it comes first.
static khora_usage pick_floors(khora_knapsack* knapsack) {
    float rate[KHORA_DIMENSIONS] = {1, 1, 0, 0};
    khora_usage usage = pick_cheapest(knapsack, rate);
    for (int pass = 0; pass < 2 && !khora_knapsack_fits(knapsack, &usage); pass++) {
        for (int d = KHORA_MEMORY; d < KHORA_DIMENSIONS; d++) {
            rate[d] = excess(knapsack, &usage, d) > 0 ? 1e9f / usage.cost[d] : rate[d];
        }
        int fuller = excess(knapsack, &usage, KHORA_GPU) >= excess(knapsack, &usage, KHORA_CPU);
        float before = excess(knapsack, &usage, fuller);
        rate[fuller] *= 8;
        usage = pick_cheapest(knapsack, rate);
        // A little saved on one resource is not worth a worse overdraft on the other.
        if (excess(knapsack, &usage, !fuller) > khora_most(before, 0)) {
            rate[fuller] /= 8;
            usage = pick_cheapest(knapsack, rate);
        }
    }
    return usage;
}

// The memory of agents that have no choice.
static void find_fixed_memory(const khora_arbiter* arbiter, float* fixed) {
    bool limited = arbiter->settings[KHORA_SETTING_MEMORY] > 0 || arbiter->settings[KHORA_SETTING_GPU_MEMORY] > 0;
    for (int i = 0; i < arbiter->member_count && limited; i++) {
        const khora_member* member = arbiter->members[i];
        if (member->pricing == nullptr && member->menu.count > 0) {
            fixed[KHORA_MEMORY] += (float)khora_option_of(member, 0)->memory;
            fixed[KHORA_GPU_MEMORY] += (float)khora_option_of(member, 0)->gpu_memory;
        }
    }
}

static void note_floors(khora_arbiter* arbiter, const float* overhead) {
    float mean[KHORA_RESOURCES] = {overhead[KHORA_CPU], overhead[KHORA_GPU]};
    khora_path path = {};
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_group* group = &arbiter->knapsack.groups[i];
        const khora_strategy_state* state =
            &arbiter->priced[i]->pricing->strategies[group->items[group->pick].strategy];
        arbiter->priced[i]->pricing->floor_item = group->pick;
        khora_path_add(&path, arbiter->knapsack.threads, group->wave, state->mean[KHORA_CPU]);
        mean[khora_channel_of(arbiter, KHORA_GPU)] += state->mean[KHORA_GPU];
    }
    arbiter->channels[KHORA_CPU].floor = mean[KHORA_CPU] + khora_path_length(&path, arbiter->knapsack.threads);
    arbiter->channels[KHORA_GPU].floor = mean[KHORA_GPU];
}

float khora_find_floors(khora_arbiter* arbiter) {
    khora_knapsack* knapsack = &arbiter->knapsack;
    float budget = arbiter->conditions.spiral ? 0 : arbiter->conditions.budget_ms;
    float overhead[KHORA_RESOURCES] = {arbiter->resources[KHORA_CPU].overhead.value};
    if (khora_gpu_is_timed(arbiter)) {
        overhead[khora_channel_of(arbiter, KHORA_GPU)] += arbiter->resources[KHORA_GPU].overhead.value;
    }
    float fixed[KHORA_DIMENSIONS] = {};
    find_fixed_memory(arbiter, fixed);
    for (int d = KHORA_MEMORY; d < KHORA_DIMENSIONS; d++) {
        knapsack->capacity[d] = khora_memory_capacity(arbiter, d) - fixed[d];
    }
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        fixed[channel] = overhead[channel] + arbiter->floors.margin[channel];
        knapsack->capacity[channel] = budget - fixed[channel];
    }
    khora_floors* floors = &arbiter->floors;
    floors->running = khora_knapsack_usage(knapsack);
    floors->usage = pick_floors(knapsack);
    note_floors(arbiter, overhead);
    floors->ms = 0;
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        khora_channel* state = &arbiter->channels[channel];
        floors->fixed[channel] = fixed[channel];
        state->floor_margin = khora_most(floors->usage.cost[channel] + fixed[channel] - state->floor, 0);
        floors->ms = khora_most(floors->ms, floors->usage.cost[channel] + fixed[channel]);
    }
    for (int d = KHORA_MEMORY; d < KHORA_DIMENSIONS; d++) {
        knapsack->capacity[d] = khora_most(knapsack->capacity[d], floors->usage.cost[d]);
    }
    return floors->ms;
}

void khora_set_capacities(khora_arbiter* arbiter, float headroom, float tolerance) {
    const khora_floors* floors = &arbiter->floors;
    float budget = arbiter->conditions.spiral ? 0 : arbiter->conditions.budget_ms;
    // The frame will be as long as the slowest resource makes it, so the other may take as long. Until that has lasted
    // long enough to lower the rate, it only keeps what it has.
    float frame = khora_most(budget, floors->ms * (1 + tolerance));
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        float room = headroom * khora_most(floors->margin[channel], 0.05f * budget);
        float least = floors->usage.cost[channel] + khora_most(tolerance * floors->ms, 1e-6f);
        float capacity = frame - floors->fixed[channel] - room;
        if (arbiter->conditions.multiple == 1) {
            capacity = khora_least(capacity, khora_most(capacity + budget - frame, floors->running.cost[channel]));
        }
        arbiter->knapsack.capacity[channel] = khora_most(capacity, least);
    }
    for (int i = 0; i < arbiter->priced_count; i++) {
        arbiter->knapsack.groups[i].pick = arbiter->priced[i]->pricing->floor_item;
    }
}
