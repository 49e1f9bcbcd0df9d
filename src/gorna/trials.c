// A strategy whose price is a guess, or old, may be cheaper than it is thought to be, and would never run to show it.
// So when the hopeful prices promise something better, it is tried, with room made for its worst case. Where that is
// not possible, and only if the user tolerates many misses, it is tried for so few frames that a failure hardly shows.
#include "gorna/choice.h"

constexpr float RISKY_TOLERANCE = 0.01f; // Of misses.
constexpr int RISKY_FRAMES = 2;
constexpr int SAFE_FRAMES = 30;
constexpr int LONG_SHOT_SPACING = 300; // Frames.
constexpr double CALM_TIME = 10.0;     // Seconds after a drop in which none is taken.
constexpr double LEARNING_TIME = 0.3;  // Seconds from the end of a risky trial until its result is in the prices.
constexpr double TRIAL_SPACING = 20.0; // Seconds, once the first allowance is spent.
constexpr float SAFE_CHARGE = 1.0f;    // Of the first allowance.
constexpr float RISKY_CHARGE = 4.0f;
constexpr float LIKELY_FULLNESS = 0.8f;
constexpr float FAR_FULLNESS = 1.3f;
constexpr double FAR_SHOTS_AFTER = 60.0; // Seconds. Only estimates that are badly wrong leave anything to find there.
constexpr float LEAST_GAIN = 0.0005f;
constexpr float LEAST_SAVING = 0.005f;   // Of the budget.
constexpr float LEAST_SACRIFICE = 0.05f; // Quality that others may give up to make room, or so many times the gain:
constexpr float SACRIFICE_FOR_GAIN = 8;
constexpr float VAST_STEP = 2.5f;     // Times the running time.
constexpr float UNSURE = 0.1f;        // The error of a price.
constexpr float HIGH_PRESSURE = 0.5f; // A measurement would say more of other programs.
constexpr float LEAST_DOUBT = 0.06f;
constexpr float LEAST_STEP = 0.2f; // Of the running time, for which room is left.

// A load that has come and gone since the strategy ran may not have scaled all strategies alike.
static float doubt_from_load(const khora_arbiter* arbiter, const khora_member* member, int strategy, int resource) {
    const khora_resource* shared = &arbiter->resources[resource];
    khora_strategy_state* state = &member->pricing->strategies[strategy];
    float load = member->pricing->accounts[resource].load.value * (shared->lone ? shared->slowdown.value : 1);
    state->peak_load[resource] = khora_most(state->peak_load[resource], load);
    return 0.35f * khora_most(khora_change(state->peak_load[resource], load) - 0.15f, 0);
}

static bool is_priced_on(const khora_arbiter* arbiter, const khora_member* member, int resource) {
    return member->pricing->accounts[resource].list.known && (resource == KHORA_CPU || khora_gpu_is_timed(arbiter));
}

// The lowest plausible multiple of a strategy's predicted time.
static float find_hope(const khora_arbiter* arbiter, const khora_member* member, int strategy, int resource) {
    const khora_account* account = &member->pricing->accounts[resource];
    if (!is_priced_on(arbiter, member, resource)) {
        return 1;
    }
    const khora_price* price = &account->list.prices[strategy];
    float doubt = doubt_from_load(arbiter, member, strategy, resource);
    if (price->samples > 0) {
        // A few samples may have been unlucky.
        float age = (float)(arbiter->now - member->pricing->strategies[strategy].last_run);
        doubt += khora_least(age / 6, 1) * 2 * sqrtf(account->noise / price->samples);
    }
    return price->hope / (1 + doubt);
}

// Reprices a level of the running lane as a step from the running one, with room for the step to be twice as dear as
// expected, or less where the agent's estimates have proved right. It lasts for this frame.
static void price_as_step(const khora_arbiter* arbiter, const khora_member* member, int strategy, int resource) {
    const khora_price_list* list = &member->pricing->accounts[resource].list;
    const khora_offer* offers = member->menu.offers;
    const khora_strategy_state* running = &member->pricing->strategies[member->strategy];
    khora_strategy_state* state = &member->pricing->strategies[strategy];
    float from = running->mean[resource];
    if (!is_priced_on(arbiter, member, resource) || from <= 0) {
        return;
    }
    float estimated = from * (offers[strategy].hint / offers[member->strategy].hint - 1);
    float step = state->mean[resource] - from;
    if (list->prices[strategy].samples > 0) {
        if (doubt_from_load(arbiter, member, strategy, resource) == 0 &&
            list->prices[strategy].variance < khora_squared(UNSURE)) {
            return;
        }
        step = khora_least(step, estimated);
    }
    float room = list->distrust * khora_most(khora_most(step, estimated / 2), LEAST_STEP * from);
    // An estimate of a vast step is far more likely too high than too low.
    room = khora_within(VAST_STEP * from - step, 0, room);
    int channel = khora_channel_of(arbiter, resource);
    float scale = khora_most(khora_margin_scale(arbiter, channel, arbiter->channels[channel].deviation), 1);
    state->mean[resource] = from + step;
    state->variance[resource] =
        running->variance[resource] * khora_squared(1 + step / from) + khora_squared(room / scale);
}

typedef struct candidate {
    int group;
    int item;
    float merit;
} candidate;

// The frame with that strategy at its predicted time, over what would be kept. Beyond 1 it is a long shot.
static float predicted_fullness(const khora_arbiter* arbiter, const khora_member* member, int strategy) {
    const float* now = member->pricing->strategies[member->strategy].mean;
    const float* then = member->pricing->strategies[strategy].mean;
    float frame[KHORA_RESOURCES] = {arbiter->channels[KHORA_CPU].mean, arbiter->channels[KHORA_GPU].mean};
    for (int resource = 0; resource < KHORA_RESOURCES; resource++) {
        frame[khora_channel_of(arbiter, resource)] += then[resource] - now[resource];
    }
    float allowed = arbiter->conditions.budget_ms;
    float needed = 0;
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        float mean = arbiter->channels[channel].mean;
        float padding = khora_within(khora_margin(arbiter, channel) / khora_most(mean, 1e-9f), 0, 0.25f);
        allowed = khora_most(allowed, 1.02f * mean * (1 + padding));
        needed = khora_most(needed, frame[channel] * (1 + padding));
    }
    return needed / allowed;
}

// A long shot is taken one step at a time: at the cheapest estimate that would look better than what is running.
static bool is_next_step(const khora_member* member, int strategy) {
    const khora_offer* offers = member->menu.offers;
    for (int s = 0; s < member->menu.count; s++) {
        if (offers[s].option.quality > offers[member->strategy].option.quality && khora_allows(member->allowed, s) &&
            offers[s].hint < offers[strategy].hint &&
            member->pricing->accounts[KHORA_CPU].list.prices[s].samples == 0) {
            return false;
        }
    }
    return true;
}

// Returns the time that may be saved, or 0 if the strategy is not worth trying.
static float make_hopeful(const khora_arbiter* arbiter, const khora_member* member, khora_item* item) {
    const khora_strategy_state* state = &member->pricing->strategies[item->strategy];
    float hope[KHORA_RESOURCES];
    float doubt = 0;
    float time = 0;
    bool long_shot = predicted_fullness(arbiter, member, item->strategy) > 1;
    for (int resource = 0; resource < KHORA_RESOURCES; resource++) {
        hope[resource] = find_hope(arbiter, member, item->strategy, resource);
        // With no other agent to make room, a failure is sure to show.
        hope[resource] += long_shot && arbiter->resources[resource].lone ? 0.25f * (1 - hope[resource]) : 0;
        doubt += (1 - hope[resource]) * state->mean[resource];
        time += state->mean[resource];
    }
    bool unmeasured = member->pricing->accounts[KHORA_CPU].list.prices[item->strategy].samples == 0;
    bool is_better =
        khora_option_of(member, item->strategy)->quality > khora_option_of(member, member->strategy)->quality;
    // An agent with nothing to do would show nothing.
    bool is_pointless = khora_is_idle(member, &member->pricing->counters) || member->pricing->wakes ||
                        (!is_better && doubt < LEAST_SAVING * arbiter->conditions.budget_ms);
    if (item->strategy == member->strategy || arbiter->now < state->next_trial || is_pointless ||
        (!unmeasured && doubt < LEAST_DOUBT * time) || (long_shot && !is_next_step(member, item->strategy))) {
        return 0;
    }
    khora_cost_item(arbiter, member, item, hope, 0);
    return doubt + 1e-6f;
}

// Lanes that look the same may be tried unseen, and the cheaper leaves room for others.
static bool may_be_cheaper_twin(const khora_arbiter* arbiter, const khora_member* member, int strategy, float doubt) {
    const khora_strategy_option* running = khora_option_of(member, member->strategy);
    const khora_strategy_option* option = khora_option_of(member, strategy);
    const float* now = member->pricing->strategies[member->strategy].mean;
    const float* then = member->pricing->strategies[strategy].mean;
    float saving = 0.8f * (now[KHORA_CPU] + now[KHORA_GPU]) - (then[KHORA_CPU] + then[KHORA_GPU] - doubt);
    return option->quality == running->quality && saving > 0.02f * arbiter->conditions.budget_ms &&
           !(member->menu.estimates_move && option->estimate > 1.3f * running->estimate);
}

static candidate find_candidate(khora_arbiter* arbiter) {
    khora_knapsack* knapsack = &arbiter->knapsack;
    candidate found = {.group = -1};
    bool any = false;
    for (int g = 0; g < knapsack->count; g++) {
        const khora_member* member = arbiter->priced[g];
        member->pricing->hopeful = 0;
        for (int i = 0; i < knapsack->groups[g].count; i++) {
            khora_item* item = &knapsack->groups[g].items[i];
            float doubt = make_hopeful(arbiter, member, item);
            member->pricing->hopeful |= (uint64_t)(doubt > 0) << i;
            if (doubt > 0 && may_be_cheaper_twin(arbiter, member, item->strategy, doubt)) {
                found = (candidate){g, i, 0};
            }
        }
        any |= member->pricing->hopeful != 0;
    }
    khora_pick_running(arbiter);
    float running = khora_knapsack_usage(knapsack).value;
    if (any) {
        khora_knapsack_solve(knapsack);
    }
    if (khora_knapsack_usage(knapsack).value < running + LEAST_GAIN) {
        return found;
    }
    for (int g = 0; g < knapsack->count; g++) {
        const khora_group* group = &knapsack->groups[g];
        const khora_pricing* pricing = arbiter->priced[g]->pricing;
        float merit = 1 + group->items[group->pick].value - group->items[pricing->running_item].value;
        if (khora_allows(pricing->hopeful, group->pick) && merit > found.merit) {
            found = (candidate){g, group->pick, merit};
        }
    }
    return found;
}

// Leaves the group only that item, and picks the best for the others. Returns whether all then fits.
static bool make_room(khora_arbiter* arbiter, candidate chosen) {
    khora_make_items(arbiter);
    khora_group* group = &arbiter->knapsack.groups[chosen.group];
    group->items[0] = group->items[chosen.item];
    group->count = 1;
    arbiter->priced[chosen.group]->pricing->running_item = group->pick = 0;
    khora_channel channels[KHORA_RESOURCES] = {arbiter->channels[KHORA_CPU], arbiter->channels[KHORA_GPU]};
    float allowed = 0;
    for (int c = 0; c < KHORA_RESOURCES; c++) {
        allowed = khora_most(allowed, 1.01f * (channels[c].floor + channels[c].floor_margin));
    }
    bool fits = khora_find_floors(arbiter) <= khora_most(allowed, arbiter->conditions.budget_ms);
    arbiter->channels[KHORA_CPU] = channels[KHORA_CPU];
    arbiter->channels[KHORA_GPU] = channels[KHORA_GPU];
    if (fits) {
        khora_set_capacities(arbiter, 0, 0);
        khora_knapsack_solve(&arbiter->knapsack);
        float sacrifice = khora_most(LEAST_SACRIFICE, SACRIFICE_FOR_GAIN * (chosen.merit - 1));
        fits = khora_knapsack_usage(&arbiter->knapsack).value > arbiter->quality - sacrifice;
    }
    if (!fits) {
        khora_pick_running(arbiter);
    }
    return fits;
}

static bool fits_memory(const khora_arbiter* arbiter) {
    khora_usage usage = khora_knapsack_usage(&arbiter->knapsack);
    return usage.cost[KHORA_MEMORY] <= khora_memory_capacity(arbiter, KHORA_MEMORY) &&
           usage.cost[KHORA_GPU_MEMORY] <= khora_memory_capacity(arbiter, KHORA_GPU_MEMORY);
}

static float samples_of(const khora_arbiter* arbiter, const khora_member* member, int strategy) {
    const khora_account* accounts = member->pricing->accounts;
    return accounts[khora_gpu_is_timed(arbiter) ? KHORA_GPU : KHORA_CPU].list.prices[strategy].samples;
}

// Returns whether the picks may be tried now, and sets when they may be again.
static bool book_trial(khora_arbiter* arbiter, const khora_member* member, int strategy) {
    khora_policy* policy = &arbiter->policy;
    khora_strategy_state* state = &member->pricing->strategies[strategy];
    // The running lane offers the same quality, so there is no hurry.
    const khora_offer* offers = member->menu.offers;
    int lane = offers[member->strategy].lane;
    bool is_twin = offers[strategy].twin != strategy &&
                   (offers[strategy].option.quality == offers[member->strategy].option.quality ||
                    (offers[strategy].lane != lane && offers[offers[strategy].twin].lane == lane));
    float fullness = predicted_fullness(arbiter, member, strategy);
    if (!policy->trial_is_safe && arbiter->settings[KHORA_SETTING_TOLERATED_MISSES] < RISKY_TOLERANCE) {
        state->next_trial = arbiter->now + 1;
        return false;
    }
    bool likely_late = !policy->trial_is_safe && (is_twin || fullness > 1);
    // One that is likely to stay runs on, since going back meanwhile would flicker.
    policy->trial_is_safe |= !is_twin && fullness < LIKELY_FULLNESS;
    bool too_soon = arbiter->opened < policy->next_long_shot || arbiter->now - policy->last_drop < CALM_TIME ||
                    (is_twin && arbiter->opened < LONG_SHOT_SPACING) ||
                    (!is_twin && fullness > FAR_FULLNESS && arbiter->now < FAR_SHOTS_AFTER);
    if (likely_late && too_soon) {
        state->next_trial = arbiter->now + 1;
        return false;
    }
    state->trial_wait = khora_within(3 * state->trial_wait, 5, 300);
    state->next_trial = arbiter->now + state->trial_wait;
    if (!fits_memory(arbiter)) {
        return false;
    }
    policy->next_long_shot = likely_late ? arbiter->opened + LONG_SHOT_SPACING : policy->next_long_shot;
    return true;
}

bool khora_start_trial(khora_arbiter* arbiter) {
    khora_policy* policy = &arbiter->policy;
    if (arbiter->now < policy->next_trial || arbiter->conditions.spiral || khora_is_unsettled(arbiter) ||
        khora_most(arbiter->sensors.cpu_pressure, arbiter->sensors.gpu_pressure) > HIGH_PRESSURE) {
        return false;
    }
    policy->next_trial = arbiter->now + 0.1;
    candidate chosen = find_candidate(arbiter);
    if (chosen.group < 0) {
        return false;
    }
    khora_member* member = arbiter->priced[chosen.group];
    int strategy = arbiter->knapsack.groups[chosen.group].items[chosen.item].strategy;
    policy->trial_is_safe = make_room(arbiter, chosen);
    const khora_offer* offers = member->menu.offers;
    if (!policy->trial_is_safe && offers[strategy].lane == offers[member->strategy].lane) {
        price_as_step(arbiter, member, strategy, KHORA_CPU);
        price_as_step(arbiter, member, strategy, KHORA_GPU);
        policy->trial_is_safe = make_room(arbiter, chosen);
    }
    if (!book_trial(arbiter, member, strategy)) {
        return false;
    }
    for (int i = 0; i < arbiter->priced_count; i++) {
        arbiter->priced[i]->pricing->before_trial = arbiter->priced[i]->strategy;
    }
    policy->tried = member;
    policy->trial_strategy = strategy;
    policy->trial_frames = policy->trial_is_safe ? SAFE_FRAMES : RISKY_FRAMES;
    policy->trial_samples = samples_of(arbiter, member, strategy);
    policy->trials -= policy->trial_is_safe ? SAFE_CHARGE : RISKY_CHARGE;
    khora_commit_picks(arbiter, KHORA_MOTIVE_TRIAL);
    return true;
}

static void go_back(khora_arbiter* arbiter) {
    khora_make_items(arbiter);
    for (int g = 0; g < arbiter->priced_count; g++) {
        khora_group* group = &arbiter->knapsack.groups[g];
        for (int i = 0; i < group->count; i++) {
            group->pick = group->items[i].strategy == arbiter->priced[g]->pricing->before_trial ? i : group->pick;
        }
    }
    khora_commit_picks(arbiter, KHORA_MOTIVE_TRIAL_OVER);
}

bool khora_continue_trial(khora_arbiter* arbiter) {
    khora_policy* policy = &arbiter->policy;
    bool learnt = samples_of(arbiter, policy->tried, policy->trial_strategy) > policy->trial_samples + 2;
    bool too_dear = false;
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        const khora_channel* state = &arbiter->channels[channel];
        float room = khora_most(2 * state->usual_deviation, 0.05f * arbiter->conditions.budget_ms);
        too_dear |= state->mean > khora_most(arbiter->conditions.budget_ms - room, 1.03f * state->floor);
    }
    bool spoilt =
        policy->cut || policy->tried->strategy != policy->trial_strategy || (policy->trial_is_safe && too_dear);
    if (--policy->trial_frames > 0 && !learnt && !spoilt) {
        return true;
    }
    policy->tried = nullptr;
    policy->next_trial = arbiter->now + (policy->trial_is_safe ? 0 : LEARNING_TIME);
    if (policy->trials <= 0) {
        policy->next_trial += TRIAL_SPACING;
        policy->trials = 0;
    }
    if (policy->trial_is_safe || spoilt) {
        policy->trial_ended = arbiter->now;
        return false;
    }
    go_back(arbiter);
    return true;
}
