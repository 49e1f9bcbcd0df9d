// Keeps the evidence, and judges how far each fitted price can be trusted at the present workload.
#include "gorna/costs.h"

#include <float.h>

constexpr float ANCHOR_RADIUS = 0.12f;
constexpr float ANCHOR_MEMORY = 128.0f; // Samples.
constexpr float YOUNG_SAMPLES = 8.0f;
constexpr int REFIT_ROUNDS = 10;

// The error of a price for each unit of `khora_change` between the workload and the nearest that was measured by the
// strategy itself, by its lane, and by any of the agent's strategies.
constexpr float STRATEGY_REACH = 0.01f;
constexpr float LANE_REACH = 0.4f;
constexpr float AGENT_REACH = 0.12f;
constexpr float SIBLING_REACH = 0.04f;
constexpr float OUT_OF_SIGHT = 1.3f;
constexpr float ABSURD = 30; // Times the step that the estimates give.

void khora_make_features(khora_features* features, const khora_counters* counters, int counter_count) {
    *features = (khora_features){.count = 1 + 3 * counter_count, .value = {1}};
    for (int i = 0; i < counter_count; i++) {
        float root = sqrtf(counters->value[i]);
        features->value[1 + 3 * i] = root;
        features->value[2 + 3 * i] = counters->value[i];
        features->value[3 + 3 * i] = counters->value[i] * root;
    }
}

float khora_counter_distance(const khora_counters* a, const khora_counters* b, const khora_counters* high, int count) {
    float farthest = 0;
    for (int i = 0; i < count; i++) {
        // Next to a thousand, one is as good as none.
        float slack = 0.01f * high->value[i];
        farthest = khora_most(farthest, fabsf(khora_change(a->value[i] + slack, b->value[i] + slack)));
    }
    return farthest;
}

static float distance(const khora_cost_model* model, const khora_counters* a, const khora_counters* b) {
    return khora_counter_distance(a, b, &model->list.high, model->counter_count);
}

static khora_anchor* find_anchor(khora_cost_model* model, const khora_sample* sample) {
    khora_evidence* evidence = &model->evidence[sample->strategy];
    khora_anchor* nearest = nullptr;
    khora_anchor* oldest = &evidence->anchors[0];
    // Anchors that only the counters' noise set apart would show a slope of zero.
    float least = ANCHOR_RADIUS + 3 * sqrtf(sample->counter_variance);
    for (int i = 0; i < evidence->count; i++) {
        khora_anchor* anchor = &evidence->anchors[i];
        float apart = distance(model, &anchor->origin, &sample->counters);
        if (apart < least) {
            least = apart;
            nearest = anchor;
        }
        oldest = anchor->round < oldest->round ? anchor : oldest;
    }
    if (nearest == nullptr) {
        nearest = evidence->count < KHORA_MAX_ANCHORS ? &evidence->anchors[evidence->count++] : oldest;
        *nearest = (khora_anchor){.origin = sample->counters, .ms = sample->ms};
    }
    return nearest;
}

void khora_costs_remember(khora_cost_model* model, const khora_sample* sample, float weight) {
    khora_anchor* anchor = find_anchor(model, sample);
    float surprise = fabsf(khora_change(sample->ms, anchor->ms));
    bool revisited = model->round - anchor->round > REFIT_ROUNDS;
    if (revisited && surprise > 2 * ANCHOR_RADIUS + 3 * sqrtf(model->noise)) {
        anchor->samples = khora_least(anchor->samples, 0.5f);
    }
    model->stale |= anchor->samples < YOUNG_SAMPLES;
    anchor->samples = khora_least(anchor->samples + weight, ANCHOR_MEMORY);
    anchor->round = model->round;
    float gain = weight / anchor->samples;
    anchor->ms += gain * (sample->ms - anchor->ms);
    for (int i = 0; i < model->counter_count; i++) {
        anchor->counters.value[i] += gain * (sample->counters.value[i] - anchor->counters.value[i]);
    }
}

// From the present workload to a strategy's nearest anchor: in the counters, and in the time that the shape gives.
typedef struct gap {
    float counters;
    float time;
} gap;

static gap nearer(gap a, gap b) {
    return (gap){khora_least(a.counters, b.counters), khora_least(a.time, b.time)};
}

static gap find_gap(const khora_cost_model* model, const khora_evidence* evidence, float present) {
    gap nearest = {FLT_MAX, FLT_MAX};
    for (int i = 0; i < evidence->count; i++) {
        const khora_counters* counters = &evidence->anchors[i].counters;
        khora_features features;
        khora_make_features(&features, counters, model->counter_count);
        float time = fabsf(khora_change(present, khora_weigh(model->list.shape, &features)));
        nearest = nearer(nearest, (gap){distance(model, counters, &model->counters), time});
    }
    return nearest;
}

// A lane's levels cost more as they rise, but not absurdly. Where two prices say otherwise, one with far less to go on
// is not believed.
static void drop_contradicted(khora_cost_model* model, const khora_menu* menu, const gap* own,
                              const khora_features* features) {
    khora_price* prices = model->list.prices;
    float support[KHORA_MAX_STRATEGIES];
    float ms[KHORA_MAX_STRATEGIES];
    for (int s = 0; s < menu->count; s++) {
        support[s] =
            prices[s].samples > 0 ? prices[s].samples / (1 + khora_squared(own[s].counters / ANCHOR_RADIUS)) : 0;
        ms[s] = khora_weigh(prices[s].weights, features);
    }
    for (int s = 0; s < menu->count; s++) {
        for (int other = 0; other < menu->count && prices[s].samples > 0; other++) {
            float rise = khora_change(menu->offers[other].hint, menu->offers[s].hint);
            bool is_reversed =
                support[s] < YOUNG_SAMPLES && rise * khora_change(ms[other], ms[s]) < -0.02f * fabsf(rise);
            bool is_absurd = rise < 0 && ms[s] * menu->offers[other].hint > ABSURD * ms[other] * menu->offers[s].hint;
            if (menu->offers[other].lane == menu->offers[s].lane && support[other] > 2 * support[s] &&
                (is_reversed || is_absurd)) {
                prices[s].samples = 0;
            }
        }
    }
}

static void add_reach(khora_cost_model* model, const khora_menu* menu) {
    khora_features features;
    khora_make_features(&features, &model->counters, model->counter_count);
    float present = khora_weigh(model->list.shape, &features);
    gap own[KHORA_MAX_STRATEGIES];
    gap lanes[KHORA_MAX_STRATEGIES];
    gap agent = {FLT_MAX, FLT_MAX};
    for (int s = 0; s < menu->count; s++) {
        int lane = menu->offers[s].lane;
        own[s] = find_gap(model, &model->evidence[s], present);
        lanes[lane] = lane == s ? own[s] : nearer(lanes[lane], own[s]);
        agent = nearer(agent, own[s]);
    }
    float hidden = model->counter_count > 1 ? khora_hidden_error(agent.counters, agent.time) : 0;
    for (int s = 0; s < menu->count; s++) {
        khora_price* price = &model->list.prices[s];
        if (price->samples == 0) {
            continue;
        }
        float behind = khora_most(lanes[menu->offers[s].lane].counters - agent.counters - ANCHOR_RADIUS, 0);
        price->variance += khora_squared(STRATEGY_REACH * own[s].time) + khora_squared(LANE_REACH * behind) +
                           khora_squared(AGENT_REACH * agent.time) + khora_squared(hidden);
        price->hope = 1 / (1 + sqrtf(price->variance) + 4 * behind * behind);
        float farther = model->counter_count > 1 ? own[s].counters - agent.counters : 0;
        price->variance += khora_squared(SIBLING_REACH * khora_most(farther - ANCHOR_RADIUS, 0));
        // With little to do, all strategies take the same time, which says nothing of how they differ with much. The
        // agent's own account of this workload is then the better guide, but a guess needs one price to start from.
        bool is_out_of_sight = (menu->estimates_move && behind > 0.5f) || own[s].time - agent.time > OUT_OF_SIGHT ||
                               farther > (price->samples < YOUNG_SAMPLES ? 0.8f : 1.5f);
        price->samples = is_out_of_sight && own[s].counters > agent.counters ? 0 : price->samples;
    }
    drop_contradicted(model, menu, own, &features);
}

void khora_costs_learn(khora_cost_model* model, const khora_menu* menu) {
    model->round++;
    for (int i = 0; i < model->counter_count; i++) {
        model->peak.value[i] = khora_most(model->peak.value[i], model->counters.value[i]);
    }
    for (int i = 0; i < model->samples.count; i++) {
        khora_costs_remember(model, &model->samples.items[i], 1);
    }
    bool due = model->samples.count > 0 && model->round - model->fitted_round >= REFIT_ROUNDS;
    model->samples.count = 0;
    if (!model->stale && !due && distance(model, &model->counters, &model->list.made) < ANCHOR_RADIUS) {
        return;
    }
    model->stale = false;
    model->fitted_round = model->round;
    model->list.made = model->counters;
    khora_costs_fit(model, menu->count);
    add_reach(model, menu);
    khora_costs_guess(model, menu);
    model->list_is_new = true;
}
