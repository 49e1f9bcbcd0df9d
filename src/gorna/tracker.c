// The quick half of learning, on the frame thread. Each frame's errors are shared out, as by a Kalman filter, among
// the resource's slowdown, each agent's unseen load and the running strategy's misfit. The first two reprice the
// strategies that are not running; what is left is handed to the DCC as samples.
#include "gorna/arbiter.h"

#include <string.h>

constexpr float SURPRISE = 3.3f; // Deviations.
constexpr float SLOWDOWN_WANDER = 0.0007f;
constexpr float LOAD_WANDER = 0.0004f;
constexpr float NOISE_GAIN = 0.015f;
constexpr float WAKING_GAIN = 0.15f;
constexpr float TIMER_GRAIN = 0.002f; // Of the budget: work that is shorter says little.
constexpr float FIRST_SAMPLE_ERROR = 0.2f;
constexpr float STALL = 0.5f; // An error beyond it is no noise that a margin could cover.
constexpr int RECENT = 40;    // Samples.

typedef enum verdict { ORDINARY, HELD, CONFIRMED } verdict;

// A surprise is believed only when the next sample repeats it, and then at the milder of two that disagree.
static verdict pass_gate(khora_gate* gate, float* error, bool surprising, bool still_odd) {
    float held = gate->held;
    gate->held = 0;
    gate->since_held = held != 0 ? 0 : gate->since_held + (gate->since_held < 2 * RECENT);
    if (held * *error > 0 && still_odd) {
        *error = fabsf(*error) > fabsf(held) + 0.25f ? held : *error;
        gate->since_held = RECENT;
        return CONFIRMED;
    }
    if (surprising) {
        gate->held = *error;
        return HELD;
    }
    return ORDINARY;
}

// A lone surprise is no reason to widen the margin, but a run of them is what noise looks like on a busy machine.
static bool recurs(const khora_gate* gate) {
    return gate->since_held < RECENT;
}

static verdict judge(khora_gate* gate, float* error, float variance) {
    float squared = *error * *error;
    return pass_gate(gate, error, squared > SURPRISE * SURPRISE * variance, squared > 4 * variance);
}

void khora_track_overhead(khora_arbiter* arbiter, int resource, float ms) {
    khora_level_filter* filter = &arbiter->resources[resource].overhead;
    float budget_ms = arbiter->conditions.budget_ms;
    float grain = khora_squared(TIMER_GRAIN * budget_ms);
    filter->samples = khora_least(filter->samples + 1, 1 / (NOISE_GAIN * khora_haste(arbiter)));
    // The first frames of a program are not like the rest, and the very first says nothing.
    if (filter->samples <= 4) {
        filter->value = filter->samples == 2 ? ms : khora_least(filter->value, ms);
        filter->variance = khora_squared(0.05f * filter->value);
        return;
    }
    float error = (ms - filter->value) / budget_ms;
    float variance = filter->variance + grain;
    verdict found = judge(&filter->gate, &error, variance / khora_squared(budget_ms));
    error *= budget_ms;
    if (found == ORDINARY || (recurs(&filter->gate) && fabsf(error) < STALL * budget_ms)) {
        filter->variance += (khora_least(error * error, 12 * variance) - filter->variance) / filter->samples;
    }
    if (found != HELD) {
        filter->value =
            khora_most(filter->value + (found == CONFIRMED ? 1 : 0.08f * sqrtf(khora_haste(arbiter))) * error, 0);
    }
}

static float price_at(const khora_member* member, const khora_price_list* list, int strategy,
                      const khora_counters* counters) {
    khora_features features;
    khora_make_features(&features, counters, member->counter_count);
    return khora_weigh(list->prices[strategy].weights, &features);
}

void khora_adopt_prices(khora_member* member, int resource) {
    khora_cost_model* model = &member->pricing->models[resource];
    khora_account* account = &member->pricing->accounts[resource];
    if (!model->list_is_new) {
        return;
    }
    model->list_is_new = false;
    khora_price* prices = account->list.prices;
    memcpy(prices, model->list.prices, sizeof *prices * member->menu.count);
    account->list = model->list;
    account->list.prices = prices;
    // What the list has learnt is no longer misfit.
    if (account->strategy >= 0) {
        float price = price_at(member, &account->list, account->strategy, &account->counters);
        account->misfit.value *= account->price / price;
        account->price = price;
    }
}

static void nudge(khora_factor* factor, float gain, float error) {
    factor->value = khora_within(factor->value * khora_ratio(gain * error), 1e-6f, 1e6f);
    factor->variance *= 1 - gain;
}

// Sets the account's `error` and `spread`; the latter is 0 if there is nothing to compare.
static void compare(const khora_arbiter* arbiter, khora_member* member, int resource, int slot, uint64_t number) {
    khora_account* account = &member->pricing->accounts[resource];
    const khora_member_frame* frame = &member->pricing->frames[slot];
    account->spread = 0;
    account->surprising = false;
    account->believed = true;
    if (frame->measured[resource] <= 0 || !account->list.known || number < member->first_trusted) {
        return;
    }
    float price = price_at(member, &account->list, frame->strategy, &frame->counters);
    float carry = frame->strategy == account->strategy ? khora_carry(account, price) : 0;
    float fresh = account->list.prices[frame->strategy].variance + khora_novelty(member, resource, &frame->counters);
    account->misfit.value = 1 + (account->misfit.value - 1) * carry;
    account->misfit.variance = account->misfit.variance * carry + fresh * (1 - carry);
    account->streak = frame->strategy == account->strategy ? account->streak + (account->streak < RECENT) : 0;
    account->strategy = frame->strategy;
    account->counters = frame->counters;
    account->price = price;
    account->load.variance +=
        LOAD_WANDER * LOAD_WANDER + 0.0002f * khora_squared(khora_haste(arbiter)) * account->noise;

    float predicted = price * account->misfit.value * account->load.value * arbiter->resources[resource].slowdown.value;
    float grain = TIMER_GRAIN * arbiter->conditions.budget_ms;
    float measured = frame->measured[resource];
    // Work that comes in lone frames differs from one to the next, and none says anything of the agent's load.
    if (frame->wakes && resource == KHORA_GPU) {
        float squared = khora_squared(khora_change(measured, predicted / account->misfit.value));
        account->noise += WAKING_GAIN * (khora_within(squared - fresh, 0.01f, 0.4f) - account->noise);
        return;
    }
    // It had no price to be wrong. Until the DCC has made one, this time stands in.
    if (frame->unforeseen) {
        account->misfit.value = khora_within(account->misfit.value * measured / predicted, 1e-6f, 1e6f);
        account->misfit.variance = khora_squared(FIRST_SAMPLE_ERROR);
        return;
    }
    if (frame->switched && resource == KHORA_CPU) {
        measured = khora_most(measured - arbiter->policy.switch_ms, measured / 2);
        grain *= 5;
    }
    account->error = khora_change(measured, predicted);
    account->spread = account->noise + frame->counter_variance + account->misfit.variance + account->load.variance +
                      khora_least(khora_squared(grain / khora_most(predicted, measured)), 100);
}

typedef struct consensus {
    float error;
    float weight;
    float heaviest;
    float agreeing; // The weight of the agents that are off the same way.
} consensus;

static consensus find_consensus(const khora_arbiter* arbiter, int resource) {
    consensus all = {};
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_account* account = &arbiter->priced[i]->pricing->accounts[resource];
        if (account->spread > 0) {
            all.error += account->error / account->spread;
            all.weight += 1 / account->spread;
            all.heaviest = khora_most(all.heaviest, 1 / account->spread);
        }
    }
    all.error /= khora_most(all.weight, 1e-9f);
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_account* account = &arbiter->priced[i]->pricing->accounts[resource];
        if (account->spread > 0 && account->error * all.error > 0.35f * all.error * all.error) {
            all.agreeing += 1 / account->spread;
        }
    }
    return all;
}

static void learn_noise(khora_account* account, float haste) {
    float excess = khora_least(khora_squared(account->error) / account->spread, 12 / sqrtf(haste)) - 1;
    account->noise *= 1 + NOISE_GAIN * haste * excess * (excess > 0 ? 1 : account->noise / account->spread);
    account->noise = khora_within(account->noise, khora_squared(0.005f), 0.5f);
}

// A lasting surprise of one agent's own: its price is wrong if that was in doubt, and otherwise its load has changed.
static void judge_agent(khora_account* account, float slowdown_variance, float haste) {
    // However doubtful the price, one dear frame may be only the first use of a strategy.
    float variance = account->spread + slowdown_variance;
    variance = account->error > 0 ? khora_least(variance, account->noise + khora_squared(0.1f)) : variance;
    verdict found = judge(&account->gate, &account->error, variance);
    if (found != ORDINARY && recurs(&account->gate) && fabsf(account->error) < STALL) {
        learn_noise(account, haste);
    }
    account->surprising = found != ORDINARY;
    account->believed = found != HELD;
    if (found == HELD) {
        account->spread = 0;
    } else if (found == CONFIRMED) {
        khora_factor* blamed = account->misfit.variance > khora_squared(0.06f) ? &account->misfit : &account->load;
        blamed->variance += 4 * khora_squared(account->error);
        account->spread += 4 * khora_squared(account->error);
    }
}

// Returns false if the whole frame is in doubt.
static bool judge_frame(khora_arbiter* arbiter, int resource) {
    khora_resource* state = &arbiter->resources[resource];
    consensus all = find_consensus(arbiter, resource);
    if (all.weight == 0) {
        return true;
    }
    state->lone = all.heaviest > 0.85f * all.weight;
    state->slowdown.variance += SLOWDOWN_WANDER * SLOWDOWN_WANDER + 0.002f / khora_most(all.weight, 1);
    bool shared = !state->lone && all.agreeing > 0.8f * all.weight;
    float error = shared ? all.error : 0;
    verdict found = judge(&state->gate, &error, state->slowdown.variance + 1 / all.weight);
    if (found == CONFIRMED) {
        state->slowdown.variance += 4 * error * error;
    }
    for (int i = 0; i < arbiter->priced_count; i++) {
        khora_account* account = &arbiter->priced[i]->pricing->accounts[resource];
        if (account->spread == 0) {
            continue;
        }
        if (found == CONFIRMED) {
            account->gate.held = 0;
            account->surprising = true;
            account->believed = false;
            // A hitch on top of the change is no part of it.
            account->error = khora_within(account->error, error - 0.25f, error + 0.25f);
        } else {
            judge_agent(account, state->slowdown.variance, khora_haste(arbiter));
        }
    }
    return found != HELD;
}

// A strategy that proves cheap as soon as it runs may show that a burst of load has ended. Anything beyond that is its
// own price being wrong, and must not make the others look cheap.
static void share_own_error(khora_account* account, float error, float haste) {
    float least = khora_least(account->load.value, account->usual_load);
    nudge(&account->load, account->load.variance / account->spread, error);
    nudge(&account->misfit, account->misfit.variance / account->spread, error);
    if (account->streak < 4 && account->surprising && account->load.value < least) {
        account->misfit.value *= account->load.value / least;
        account->load.value = least;
    }
    account->usual_load += 0.002f * haste * (account->load.value - account->usual_load);
}

static void keep_sample(khora_pricing* pricing, int resource, const khora_member_frame* frame, float slowdown) {
    khora_account* account = &pricing->accounts[resource];
    // A strategy's first frame pays for the switch, but work that comes in lone frames may never have a second.
    bool is_fair = !frame->switched || frame->unforeseen || (frame->wakes && resource == KHORA_GPU);
    if (is_fair && account->believed && account->samples.count < KHORA_ROUND_SAMPLES) {
        float ms = khora_within(frame->measured[resource] / (slowdown * account->load.value), 1e-9f, 1e9f);
        account->samples.items[account->samples.count++] =
            (khora_sample){frame->strategy, ms, frame->counters, frame->counter_variance};
    }
}

void khora_track(khora_arbiter* arbiter, int resource, uint64_t number) {
    int slot = (int)(number % KHORA_HISTORY);
    for (int i = 0; i < arbiter->priced_count; i++) {
        compare(arbiter, arbiter->priced[i], resource, slot, number);
    }
    if (!judge_frame(arbiter, resource)) {
        arbiter->frames[slot].doubtful = true;
        return;
    }
    khora_factor* slowdown = &arbiter->resources[resource].slowdown;
    consensus all = find_consensus(arbiter, resource);
    float gain = slowdown->variance * all.weight / (1 + slowdown->variance * all.weight);
    nudge(slowdown, gain, all.error);
    for (int i = 0; i < arbiter->priced_count; i++) {
        khora_member* member = arbiter->priced[i];
        khora_account* account = &member->pricing->accounts[resource];
        const khora_member_frame* frame = &member->pricing->frames[slot];
        if (frame->measured[resource] <= 0 || number < member->first_trusted) {
            continue;
        }
        if (account->spread > 0) {
            float own = account->error - gain * all.error;
            share_own_error(account, own, khora_haste(arbiter));
            if (!account->surprising) {
                learn_noise(account, khora_haste(arbiter));
            }
        }
        arbiter->frames[slot].doubtful |= account->surprising || frame->wakes;
        keep_sample(member->pricing, resource, frame, slowdown->value);
    }
}
