// Fits non-negative linear models to the anchors, by relative error. First one shape for the whole agent, so that
// what any strategy shows about the counters serves them all; then each strategy, as a small departure from it.
#include "gorna/costs.h"

#include <float.h>
#include <string.h>

constexpr float PRICE_ERROR = 0.005f;
constexpr float ANCHOR_ERROR = 0.015f; // However many samples it has.

// How far each share of the time is expected to be from its prior.
constexpr double SHAPE_SPREAD = 0.25;
constexpr double STRATEGY_SPREAD = 0.15;

// Normal equations, in features that are 1 at a reference workload, so that a weight is a share of the time.
typedef struct equations {
    int count;
    double unit[KHORA_MAX_FEATURES];
    double matrix[KHORA_MAX_FEATURES][KHORA_MAX_FEATURES];
    double right[KHORA_MAX_FEATURES];
} equations;

static void start_equations(equations* system, const khora_features* reference) {
    system->count = reference->count;
    for (int i = 0; i < system->count; i++) {
        system->unit[i] = reference->value[i] > 1e-12f ? 1.0 / reference->value[i] : 0;
        system->right[i] = 0;
        memset(system->matrix[i], 0, sizeof(double) * system->count);
    }
}

static void add_row(equations* system, const double* row, double target, double weight) {
    for (int i = 0; i < system->count; i++) {
        for (int j = 0; j <= i; j++) {
            system->matrix[i][j] += weight * row[i] * row[j];
        }
        system->right[i] += weight * row[i] * target;
    }
}

// Curvature is believed less readily than a slope or a constant, since it is what extrapolates badly.
static void add_prior(equations* system, int feature, double share, double spread) {
    spread *= feature == 0 || feature % 3 == 2 ? 1 : 0.5;
    system->matrix[feature][feature] += 1 / (spread * spread);
    system->right[feature] += share / (spread * spread);
}

// Cholesky's method, on the features that are listed.
static void solve_some(const equations* system, const int* listed, int count, double* answer) {
    double lower[KHORA_MAX_FEATURES][KHORA_MAX_FEATURES];
    for (int i = 0; i < count; i++) {
        answer[i] = system->right[listed[i]];
        for (int j = 0; j <= i; j++) {
            double sum = system->matrix[listed[i]][listed[j]];
            for (int k = 0; k < j; k++) {
                sum -= lower[i][k] * lower[j][k];
            }
            lower[i][j] = i == j ? sqrt(sum > 1e-9 ? sum : 1e-9) : sum / lower[j][j];
            answer[i] = i == j ? answer[i] / lower[i][i] : answer[i] - lower[i][j] * answer[j];
        }
    }
    for (int i = count - 1; i >= 0; i--) {
        for (int j = i + 1; j < count; j++) {
            answer[i] -= lower[j][i] * answer[j];
        }
        answer[i] /= lower[i][i];
    }
}

// Leaves out the most negative feature until none is.
static void solve(const equations* system, double scale, float* weights) {
    int listed[KHORA_MAX_FEATURES];
    double answer[KHORA_MAX_FEATURES];
    int count = 0;
    for (int i = 0; i < system->count; i++) {
        weights[i] = 0;
        if (system->unit[i] > 0) {
            listed[count++] = i;
        }
    }
    for (; count > 0; count--) {
        solve_some(system, listed, count, answer);
        int worst = 0;
        for (int i = 1; i < count; i++) {
            worst = answer[i] < answer[worst] ? i : worst;
        }
        if (answer[worst] >= 0) {
            break;
        }
        memmove(&listed[worst], &listed[worst + 1], sizeof(int) * (count - worst - 1));
    }
    for (int i = 0; i < count; i++) {
        weights[listed[i]] = khora_within((float)(answer[i] * system->unit[listed[i]] * scale), 0, 1e15f);
    }
}

static float anchor_weight(const khora_cost_model* model, const khora_anchor* anchor) {
    // The error of an idle agent's few microseconds would outweigh that of its working milliseconds.
    float slight = khora_squared(khora_least(0.02f * model->dearest, model->grain_ms) / anchor->ms);
    return 1 / (khora_squared(ANCHOR_ERROR) + 2 * model->noise / anchor->samples + khora_least(slight * slight, 1e6f));
}

static float predict(const khora_cost_model* model, const float* weights, const khora_anchor* anchor) {
    khora_features features;
    khora_make_features(&features, &anchor->counters, model->counter_count);
    return khora_weigh(weights, &features);
}

// The row whose product with the shares is the anchor's predicted time over its measured one.
static void make_row(const khora_cost_model* model, const equations* system, const khora_anchor* anchor, float scale,
                     double* row) {
    khora_features features;
    khora_make_features(&features, &anchor->counters, model->counter_count);
    for (int i = 0; i < system->count; i++) {
        row[i] = features.value[i] * system->unit[i] * scale / anchor->ms;
    }
}

// Returns the weight of the evidence.
static float fit_scale(const khora_cost_model* model, khora_evidence* evidence) {
    float sum = 0;
    float weights = 0;
    for (int i = 0; i < evidence->count; i++) {
        const khora_anchor* anchor = &evidence->anchors[i];
        float weight = anchor_weight(model, anchor);
        sum += weight * anchor->ms / predict(model, model->list.shape, anchor);
        weights += weight;
    }
    evidence->scale = weights > 0 ? sum / weights : 0;
    return weights;
}

// A strategy's scale is free, so only the differences between its anchors speak of the shape.
static void add_differences(const khora_cost_model* model, equations* system, khora_evidence* evidence) {
    double rows[KHORA_MAX_ANCHORS][KHORA_MAX_FEATURES] = {};
    double mean[KHORA_MAX_FEATURES] = {};
    float weights = fit_scale(model, evidence);
    for (int i = 0; i < evidence->count; i++) {
        make_row(model, system, &evidence->anchors[i], evidence->scale, rows[i]);
        double share = anchor_weight(model, &evidence->anchors[i]) / weights;
        for (int j = 0; j < system->count; j++) {
            mean[j] += share * rows[i][j];
        }
    }
    for (int i = 0; i < evidence->count; i++) {
        for (int j = 0; j < system->count; j++) {
            rows[i][j] -= mean[j];
        }
        add_row(system, rows[i], 0, anchor_weight(model, &evidence->anchors[i]));
    }
}

// Until the counters have varied, time is taken to be almost in proportion to them, in shares that are equal
// when each is at its peak.
static void fit_shape(khora_cost_model* model, int strategy_count, const khora_features* reference) {
    equations system;
    start_equations(&system, reference);
    double whole[KHORA_MAX_FEATURES];
    double fullness[KHORA_MAX_FEATURES] = {};
    double in_use = 0;
    for (int i = 0; i < system.count; i++) {
        whole[i] = system.unit[i] > 0;
        if (i % 3 == 2 && system.unit[i] > 0) {
            fullness[i] = reference->value[i] / khora_most(model->peak.value[i / 3], model->list.high.value[i / 3]);
            in_use += fullness[i];
        }
    }
    for (int i = 0; i < system.count; i++) {
        double share = fullness[i] > 0 ? 0.95 * fullness[i] / in_use : 0;
        add_prior(&system, i, i == 0 ? 0.05 : share, SHAPE_SPREAD);
    }
    add_row(&system, whole, 1, 1e7);
    // The scales need a shape in the same units to start from.
    if (fabsf(khora_weigh(model->list.shape, reference) - 1) > 0.5f) {
        solve(&system, 1, model->list.shape);
    }
    for (int s = 0; s < strategy_count; s++) {
        if (model->evidence[s].count > 1) {
            add_differences(model, &system, &model->evidence[s]);
        }
    }
    solve(&system, 1, model->list.shape);
}

// Adds to `sum`, and widens `low` and `high`.
static void survey(const khora_evidence* evidence, int counter_count, khora_counters* sum, khora_price_list* list) {
    for (int a = 0; a < evidence->count; a++) {
        for (int i = 0; i < counter_count; i++) {
            float value = evidence->anchors[a].counters.value[i];
            sum->value[i] += value;
            list->low.value[i] = khora_least(list->low.value[i], value);
            list->high.value[i] = khora_most(list->high.value[i], value);
        }
    }
}

static void mean_features(khora_features* features, khora_counters sum, int anchors, int counter_count) {
    for (int i = 0; i < counter_count; i++) {
        sum.value[i] /= (float)anchors;
    }
    khora_make_features(features, &sum, counter_count);
}

static void fit_strategy(khora_cost_model* model, int strategy, const khora_features* reference) {
    khora_evidence* evidence = &model->evidence[strategy];
    khora_price* price = &model->list.prices[strategy];
    float weights = fit_scale(model, evidence);
    equations system;
    start_equations(&system, reference);
    for (int i = 0; i < system.count; i++) {
        add_prior(&system, i, (double)model->list.shape[i] * reference->value[i], STRATEGY_SPREAD);
    }
    for (int i = 0; i < evidence->count; i++) {
        double row[KHORA_MAX_FEATURES];
        make_row(model, &system, &evidence->anchors[i], evidence->scale, row);
        add_row(&system, row, 1, anchor_weight(model, &evidence->anchors[i]));
    }
    solve(&system, evidence->scale, price->weights);
    float misfit = 0;
    for (int i = 0; i < evidence->count; i++) {
        const khora_anchor* anchor = &evidence->anchors[i];
        float error = khora_change(anchor->ms, predict(model, price->weights, anchor));
        misfit += anchor_weight(model, anchor) * error * error - 1;
        price->samples += anchor->samples;
    }
    price->variance = model->noise / price->samples + khora_squared(PRICE_ERROR) + khora_most(misfit, 0) / weights;
}

// If the strategies differ by no more than noise, they get one price: none may seem to save what it does not.
static void level_if_flat(khora_cost_model* model, int strategy_count) {
    khora_price* prices = model->list.prices;
    int surest = 0;
    for (int s = 1; s < strategy_count; s++) {
        surest = prices[s].samples > prices[surest].samples ? s : surest;
    }
    for (int s = 0; s < strategy_count; s++) {
        float allowed = 0.02f + 2 * sqrtf(prices[s].variance + prices[surest].variance);
        for (int i = 0; i < model->evidence[s].count; i++) {
            const khora_anchor* anchor = &model->evidence[s].anchors[i];
            float apart =
                khora_change(predict(model, prices[s].weights, anchor), predict(model, prices[surest].weights, anchor));
            if (fabsf(apart) > khora_least(allowed, 0.12f)) {
                return;
            }
        }
    }
    for (int s = 0; s < strategy_count; s++) {
        if (prices[s].samples > 0 && s != surest) {
            memcpy(prices[s].weights, prices[surest].weights, sizeof prices[s].weights);
        }
    }
}

void khora_costs_fit(khora_cost_model* model, int strategy_count) {
    khora_price_list* list = &model->list;
    khora_counters sum = {};
    int anchors = 0;
    list->high = sum;
    model->dearest = 0;
    for (int i = 0; i < model->counter_count; i++) {
        list->low.value[i] = FLT_MAX;
    }
    for (int s = 0; s < strategy_count; s++) {
        list->prices[s] = (khora_price){.hope = 1};
        survey(&model->evidence[s], model->counter_count, &sum, list);
        anchors += model->evidence[s].count;
        for (int i = 0; i < model->evidence[s].count; i++) {
            model->dearest = khora_most(model->dearest, model->evidence[s].anchors[i].ms);
        }
    }
    list->known = anchors > 0;
    if (!list->known) {
        return;
    }
    khora_features reference;
    mean_features(&reference, sum, anchors, model->counter_count);
    fit_shape(model, strategy_count, &reference);
    for (int s = 0; s < strategy_count; s++) {
        if (model->evidence[s].count > 0) {
            fit_strategy(model, s, &reference);
        }
    }
    level_if_flat(model, strategy_count);
}
