// Prices the list with the fresh counters, and says how much room to leave for error.
#include "gorna/arbiter.h"

constexpr float NOVELTY_REACH = 0.12f;
constexpr float LEAST_SPREAD = 0.5f;
constexpr float LARGEST_MARGIN = 0.5f;    // Of the budget.
constexpr float NEGLIGIBLE = 0.05f;       // Likewise.
constexpr float MODEST_MARGIN = 0.05f;    // Likewise, for each deviation that the tolerated misses ask for.
constexpr float WIDE_MARGIN_SHARE = 0.5f; // Of what noise asks for beyond that.
constexpr float FIRST_WAKING_ERROR = 0.4f;
constexpr float LARGEST_FLOOR_ERROR = 0.25f; // It must run anyway, so the others should not pay for every doubt.

static float time_distance(const khora_member* member, const khora_price_list* list, const khora_counters* a,
                           const khora_counters* b) {
    khora_features here;
    khora_features there;
    khora_make_features(&here, a, member->counter_count);
    khora_make_features(&there, b, member->counter_count);
    return fabsf(khora_change(khora_weigh(list->shape, &here), khora_weigh(list->shape, &there)));
}

// The variance to add for a workload beyond any that the list has seen, or far from the one that it was made for.
float khora_novelty(const khora_member* member, int resource, const khora_counters* counters) {
    const khora_price_list* list = &member->pricing->accounts[resource].list;
    khora_counters seen = *counters;
    bool is_new = false;
    bool has_moved = false;
    for (int c = 0; c < member->counter_count; c++) {
        float made = list->made.value[c];
        seen.value[c] = khora_within(counters->value[c], khora_least(list->low.value[c], made),
                                     khora_most(list->high.value[c], made));
        is_new |= fabsf(counters->value[c] - seen.value[c]) > 0.05f * seen.value[c];
        has_moved |= fabsf(counters->value[c] - made) > 0.2f * made;
    }
    float variance = is_new ? khora_squared(NOVELTY_REACH * time_distance(member, list, counters, &seen)) : 0;
    if (has_moved && member->counter_count > 1) {
        float moved = khora_counter_distance(counters, &list->made, &list->high, member->counter_count);
        variance += khora_squared(khora_hidden_error(moved, time_distance(member, list, counters, &list->made)));
    }
    return variance;
}

static void forecast_timed(const khora_member* member, int resource, const khora_features* features, float scale) {
    const khora_pricing* pricing = member->pricing;
    const khora_account* account = &pricing->accounts[resource];
    const khora_price* prices = account->list.prices;
    scale *= account->load.value;
    float variance = account->noise + account->load.variance + pricing->counter_variance;
    float novelty = khora_novelty(member, resource, &pricing->counters);
    khora_factor running = {.value = 1};
    float for_each_hint = 0;
    float guessed = 1;
    float measured = 1;
    if (account->strategy >= 0) {
        const khora_price* price = &prices[account->strategy];
        float listed = khora_weigh(price->weights, features);
        float carry = pricing->wakes && resource == KHORA_GPU ? 0 : khora_carry(account, listed);
        running.value = 1 + (account->misfit.value - 1) * carry;
        running.variance = account->misfit.variance * carry + (price->variance + novelty) * (1 - carry);
        // If a strategy that we know runs dear at this workload, its siblings will too. If one that we guessed does, so
        // will the other guesses, and if by far, then the whole list is out of date.
        for_each_hint = listed * running.value / member->menu.offers[account->strategy].hint;
        guessed = khora_most(running.value, 1);
        measured = price->samples >= 8 || guessed > 3 ? guessed : 1;
    }
    for (int s = 0; s < member->menu.count; s++) {
        bool is_running = s == account->strategy;
        float price = khora_weigh(prices[s].weights, features);
        float mean = price * (is_running ? running.value : measured);
        if (!is_running && prices[s].samples == 0) {
            // The list may have caught up already, so a guess is raised no further than its estimate warrants.
            mean = khora_within(for_each_hint * member->menu.offers[s].hint, price, price * guessed);
        }
        mean = khora_least(mean * scale, 1e9f);
        pricing->strategies[s].mean[resource] = mean;
        float doubt = variance + (is_running ? running.variance : prices[s].variance + novelty);
        if (s == member->menu.cheapest) {
            doubt = khora_least(doubt, khora_squared(LARGEST_FLOOR_ERROR));
        }
        pricing->strategies[s].variance[resource] = mean * mean * doubt;
    }
}

static void forecast_untimed(const khora_member* member, int resource, float scale) {
    for (int s = 0; s < member->menu.count; s++) {
        member->pricing->strategies[s].mean[resource] = scale * member->menu.offers[s].hint;
        member->pricing->strategies[s].variance[resource] = 0;
    }
}

// A counter that has always been zero has no price. That matters little beside work that has one.
static bool meets_new_work(const khora_arbiter* arbiter, const khora_member* member, bool uses_gpu) {
    const khora_pricing* pricing = member->pricing;
    const khora_account* accounts = pricing->accounts;
    bool is_new = uses_gpu && pricing->idles_free && !accounts[KHORA_GPU].list.known;
    for (int c = 0; c < member->counter_count; c++) {
        is_new |= pricing->counters.value[c] > 0 && accounts[KHORA_CPU].list.high.value[c] == 0;
    }
    const float* mean = pricing->strategies[member->strategy].mean;
    return is_new && !pricing->resting && accounts[KHORA_CPU].strategy >= 0 &&
           mean[KHORA_CPU] + mean[KHORA_GPU] < NEGLIGIBLE * arbiter->conditions.budget_ms;
}

void khora_forecast(khora_arbiter* arbiter) {
    const khora_gpu_watch* gpu = &arbiter->gpu;
    bool gpu_is_timed = khora_gpu_is_timed(arbiter);
    float gpu_slowdown = arbiter->resources[KHORA_GPU].slowdown.value;
    if (gpu->full_speed_gauge > 0) {
        gpu_slowdown *= khora_least(gpu->full_speed_gauge / gpu->gauge, 1);
    }
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_member* member = arbiter->priced[i];
        khora_pricing* pricing = member->pricing;
        pricing->runs = khora_most((float)(member->other_phases + member->steps * arbiter->planned_steps), 1);
        khora_features features;
        khora_make_features(&features, &pricing->counters, member->counter_count);
        if (pricing->accounts[KHORA_CPU].list.known && !pricing->resting) {
            forecast_timed(member, KHORA_CPU, &features, pricing->runs * arbiter->resources[KHORA_CPU].slowdown.value);
        } else {
            forecast_untimed(member, KHORA_CPU, 0);
        }
        bool is_free = !khora_may_use_gpu(member);
        khora_account* account = &pricing->accounts[KHORA_GPU];
        if (pricing->wakes && !account->has_woken) {
            account->has_woken = true;
            account->noise = khora_squared(FIRST_WAKING_ERROR);
        }
        if (pricing->accounts[KHORA_GPU].list.known && !is_free && gpu_is_timed) {
            forecast_timed(member, KHORA_GPU, &features, gpu_slowdown);
        } else {
            forecast_untimed(member, KHORA_GPU, is_free || gpu_is_timed ? 0 : gpu->hidden);
        }
        pricing->unforeseen = meets_new_work(arbiter, member, gpu_is_timed && !is_free);
    }
}

void khora_forecast_frame(khora_arbiter* arbiter) {
    float mean[KHORA_RESOURCES] = {};
    float variance[KHORA_RESOURCES] = {};
    khora_path path = {};
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_pricing* pricing = arbiter->priced[i]->pricing;
        const khora_strategy_state* strategy = &pricing->strategies[arbiter->priced[i]->strategy];
        khora_path_add(&path, arbiter->knapsack.threads, pricing->wave, strategy->mean[KHORA_CPU]);
        mean[KHORA_GPU] += strategy->mean[KHORA_GPU];
        variance[KHORA_CPU] += strategy->variance[KHORA_CPU];
        variance[KHORA_GPU] += strategy->variance[KHORA_GPU];
    }
    mean[KHORA_CPU] = khora_path_length(&path, arbiter->knapsack.threads);
    for (int resource = 0; resource < (khora_gpu_is_timed(arbiter) ? KHORA_RESOURCES : 1); resource++) {
        const khora_resource* state = &arbiter->resources[resource];
        variance[resource] += state->overhead.variance + khora_squared(mean[resource]) * state->slowdown.variance;
        mean[resource] += state->overhead.value;
    }
    if (khora_shares_cores(arbiter)) {
        mean[KHORA_CPU] += mean[KHORA_GPU];
        variance[KHORA_CPU] += variance[KHORA_GPU];
        mean[KHORA_GPU] = variance[KHORA_GPU] = 0;
    }
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        arbiter->channels[channel].mean = mean[channel];
        arbiter->channels[channel].deviation = sqrtf(variance[channel]);
    }
}

float khora_margin_scale(const khora_arbiter* arbiter, int channel, float deviation) {
    const khora_channel* state = &arbiter->channels[channel];
    float budget = khora_most(arbiter->conditions.budget_ms, state->floor);
    float scale = state->tail * sqrtf(state->spread);
    // On a very noisy machine no margin would keep every frame on time, and a wide one costs more than it saves.
    float usual = scale * state->usual_deviation;
    float modest = MODEST_MARGIN * state->normal * budget;
    scale *= usual > modest ? (modest + WIDE_MARGIN_SHARE * (usual - modest)) / usual : 1;
    return scale * deviation > LARGEST_MARGIN * budget ? LARGEST_MARGIN * budget / deviation : scale;
}

float khora_margin(const khora_arbiter* arbiter, int channel) {
    float deviation = arbiter->channels[channel].deviation;
    return khora_margin_scale(arbiter, channel, deviation) * deviation;
}

// The number of deviations beyond which lies that share of a normal distribution.
float khora_normal_quantile(float beyond) {
    static const float shares[] = {0.5f, 0.2f, 0.1f, 0.05f, 0.02f, 0.01f, 5e-3f, 2e-3f, 1e-3f, 3e-4f, 1e-4f, 1e-5f};
    static const float deviations[] = {0, 0.84f, 1.28f, 1.64f, 2.05f, 2.33f, 2.58f, 2.88f, 3.09f, 3.43f, 3.72f, 4.26f};
    int i = 1;
    while (i < KHORA_COUNT(shares) - 1 && shares[i] > beyond) {
        i++;
    }
    float along = khora_within(khora_change(shares[i - 1], beyond) / khora_change(shares[i - 1], shares[i]), 0, 1);
    return deviations[i - 1] + along * (deviations[i] - deviations[i - 1]);
}

// A running quantile of the frame's error, which is given in deviations. Far quantiles are too slow to learn directly,
// so the error's spread is learnt quickly and only the weight of its tail slowly.
void khora_learn_margin(khora_arbiter* arbiter, int which, const khora_pending_frame* frame, float ms) {
    khora_channel* channel = &arbiter->channels[which];
    float error = (ms - frame->mean[which]) / frame->deviation[which];
    float tolerated = arbiter->settings[KHORA_SETTING_TOLERATED_MISSES];
    float haste = khora_haste(arbiter);
    float normal = channel->normal;
    bool beyond = error > channel->tail * sqrtf(channel->spread);
    // Errors in a row are a change of load, and one alone is a hitch: no margin is meant for either, and none would
    // cover a stall. Stutter is.
    bool is_stall = ms - frame->mean[which] > LARGEST_MARGIN * arbiter->conditions.budget_ms;
    bool stutter = beyond && !is_stall && channel->since_beyond > 3 && channel->since_beyond < 120;
    channel->since_beyond = beyond ? 0 : channel->since_beyond;
    channel->tail += stutter ? 0.08f : -0.08f * khora_most(tolerated, 0.004f * haste * haste);
    channel->tail = khora_within(channel->tail, normal, 1.5f * normal + 0.5f);
    if (!frame->doubtful && !is_stall) {
        float squared = khora_least(error * error, 12 * channel->spread);
        channel->spread += 0.004f * haste * (squared - channel->spread);
        channel->spread = khora_within(channel->spread, LEAST_SPREAD, 9);
        channel->usual_deviation += 0.03f * haste * (frame->deviation[which] - channel->usual_deviation);
    }
}
