// Work counters may jitter without the work doing so. Each is filtered by as much as it has been seen to jitter, so an
// exact counter passes unchanged, and a jump always passes at once.
#include "gorna/arbiter.h"

constexpr float LARGEST_COUNTER = 1e12f;
constexpr float FIRST_JITTER = 0.04f;
constexpr float MOST_JITTER = 0.08f;
constexpr float JUMP = 4.5f;        // Deviations.
constexpr float CUT_CHANGE = 0.25f; // A jump this large is taken for a new view.
constexpr float STEP = 3.2f;        // Variances of one reading, in the average of the last few.
constexpr float WANDER = 0.001f;    // Of the real workload in one frame.
constexpr float SLOPE_GAIN = 0.0003f;

static float expected(const khora_counter_filter* filter, float value) {
    return value * (1 + filter->slope);
}

static bool jumps(const khora_counter_filter* filter, float value, float raw, float least) {
    float error = khora_change(raw, expected(filter, value));
    return error * error > JUMP * JUMP * (filter->variance + filter->jitter) && fabsf(error) > least;
}

static void restart(khora_counter_filter* filter, float* value, float raw) {
    *value = raw;
    filter->variance = filter->jitter;
    filter->slope = 0;
    filter->drift = 0;
}

// Jitter turns each step against the one before, which steady movement and lone jumps do not.
static void learn_jitter(khora_counter_filter* filter, float raw) {
    float step = filter->age > 0 ? khora_within(khora_change(raw, filter->raw), -3 * MOST_JITTER, 3 * MOST_JITTER) : 0;
    filter->jitter = filter->age > 0 ? filter->jitter : FIRST_JITTER * FIRST_JITTER;
    filter->age = khora_within(filter->age + 1, 8, 400);
    filter->jitter += (-step * filter->step - filter->jitter) / filter->age;
    filter->jitter = khora_within(filter->jitter, 0, MOST_JITTER * MOST_JITTER);
    filter->step = step;
    filter->raw = raw;
}

static void filter_counter(khora_counter_filter* filter, float* value, float raw, bool cut) {
    learn_jitter(filter, raw);
    if (filter->jitter < khora_squared(0.003f) || cut || jumps(filter, *value, raw, 0)) {
        restart(filter, value, raw);
        return;
    }
    float prediction = expected(filter, *value);
    float error = (raw - prediction) / khora_most(prediction, 1e-20f);
    filter->variance += WANDER * WANDER;
    filter->drift += 0.3f * (error - filter->drift);
    if (filter->drift * filter->drift > STEP * filter->jitter) {
        filter->variance += filter->drift * filter->drift;
        filter->drift = 0;
    }
    float gain = filter->variance / (filter->variance + filter->jitter);
    *value = khora_within(prediction * (1 + gain * error), 0, LARGEST_COUNTER);
    filter->variance *= 1 - gain;
    filter->slope = khora_within(filter->slope + SLOPE_GAIN * error, -0.01f, 0.01f);
}

// A counter that has seldom jumped, and now does by much.
static bool shows_cut(const khora_arbiter* arbiter, const float* values) {
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_member* member = arbiter->priced[i];
        const khora_pricing* pricing = member->pricing;
        for (int c = 0; c < member->counter_count; c++) {
            const khora_counter_filter* filter = &pricing->filters[c];
            if (jumps(filter, pricing->counters.value[c], values[1 + c], CUT_CHANGE) &&
                fabsf(filter->step) < 3 * MOST_JITTER) {
                return true;
            }
        }
        values += 1 + member->counter_count;
    }
    return false;
}

bool khora_filter_counters(khora_arbiter* arbiter, const float* values, bool announced) {
    bool cut = announced || shows_cut(arbiter, values);
    arbiter->policy.leap = cut;
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_member* member = arbiter->priced[i];
        khora_pricing* pricing = member->pricing;
        pricing->resting = values[0] == 0;
        pricing->wave = (int)khora_least(values[0], 1e9f);
        pricing->counter_variance = 0;
        bool was_idle = khora_is_idle(member, &pricing->counters) && arbiter->opened > member->first_frame;
        for (int c = 0; c < member->counter_count; c++) {
            khora_counter_filter* filter = &pricing->filters[c];
            filter_counter(filter, &pricing->counters.value[c], khora_least(values[1 + c], LARGEST_COUNTER), cut);
            arbiter->policy.leap |= fabsf(filter->step) >= 3 * MOST_JITTER;
            pricing->counter_variance += filter->variance / (float)member->counter_count;
        }
        bool works = !khora_is_idle(member, &pricing->counters);
        pricing->wakes = was_idle && works;
        if (works) {
            pricing->worked = pricing->counters;
            pricing->worked_at = arbiter->opened > member->first_frame ? arbiter->now : pricing->worked_at;
        }
        values += 1 + member->counter_count;
    }
    return cut;
}

bool khora_is_idle(const khora_member* member, const khora_counters* counters) {
    bool idle = member->counter_count > 0;
    for (int c = 0; c < member->counter_count; c++) {
        idle &= counters->value[c] == 0;
    }
    return idle;
}
