#include "frame/plan.h"

// Nanoseconds.
constexpr float WORTH_TIMING = 10000.0f;    // Below this, two clock readings in every frame would show.
constexpr float SMALLEST_CHUNK = 1500.0f;   // A claim moves a cache line between cores.
constexpr float SMALLEST_SHARE = 3000.0f;   // For each thread in a wave.
constexpr float SHARING_OVERHEAD = 1500.0f; // Of opening a wave to other threads, and waiting for the last.

enum { FIRST_PATIENCE = 120, MOST_PATIENCE = 1920 }; // Frames.

static float larger(float a, float b) {
    return a > b ? a : b;
}

static float smaller(float a, float b) {
    return a < b ? a : b;
}

float khora_median_of_three(float a, float b, float c) {
    return larger(smaller(a, b), smaller(larger(a, b), c));
}

void khora_step_note_cost(khora_step* step, float cost) {
    float* samples = step->samples;
    bool is_first = samples[0] < 0;
    samples[2] = is_first ? cost : samples[1];
    samples[1] = is_first ? cost : samples[0];
    samples[0] = cost;
    step->cost = khora_median_of_three(samples[0], samples[1], samples[2]);
    // A jump is followed up in the next frame rather than at the next sample.
    step->timed = step->always_timed || larger(step->cost, cost) > WORTH_TIMING;
}

float khora_plan_span(float sum, float longest, int threads) {
    return larger(longest, sum / (float)threads);
}

// Shell sort: it needs no memory, and the order is mostly right already.
static void sort_longest_first(int* order, int count, const khora_step* steps) {
    int gap = 1;
    while (gap < count / 3) {
        gap = 3 * gap + 1;
    }
    for (; gap > 0; gap /= 3) {
        for (int i = gap; i < count; i++) {
            int moved = order[i];
            int hole = i;
            for (; hole >= gap && steps[order[hole - gap]].cost < steps[moved].cost; hole -= gap) {
                order[hole] = order[hole - gap];
            }
            order[hole] = moved;
        }
    }
}

// A wave ends with its longest step, so that one starts first.
static void divide_into_chunks(khora_schedule* schedule, khora_wave* wave, float chunk_cost) {
    sort_longest_first(&schedule->longest_first[wave->first], wave->count, schedule->steps);
    wave->chunk_count = 0;
    int end = wave->first + wave->count;
    for (int position = wave->first; position < end;) {
        khora_step_chunk* chunk = &schedule->chunks[wave->first + wave->chunk_count++];
        chunk->first = position;
        float cost = 0;
        while (position < end && cost < chunk_cost) {
            cost += schedule->steps[schedule->longest_first[position++]].cost;
        }
        chunk->end = position;
    }
}

void khora_plan_wave(khora_schedule* schedule, khora_wave* wave, int threads) {
    float sum = 0;
    float longest = 0;
    wave->required_sum = 0;
    wave->required_longest = 0;
    wave->has_timed = false;
    for (int i = wave->first; i < wave->first + wave->count; i++) {
        const khora_step* step = &schedule->steps[i];
        sum += step->cost;
        longest = larger(longest, step->cost);
        wave->has_timed |= step->timed;
        if (!step->optional) {
            wave->required_sum += step->cost;
            wave->required_longest = larger(wave->required_longest, step->cost);
        }
    }
    // More threads than this would only wait for the longest step.
    float useful = smaller(sum / SMALLEST_SHARE, sum / larger(longest, 1) + 0.99f);
    int sharers = (int)smaller(useful, (float)(threads < wave->count ? threads : wave->count));
    wave->gain = sharers > 1 ? larger(sum - khora_plan_span(sum, longest, sharers) - SHARING_OVERHEAD, 0) : 0;
    wave->sum = sum;
    wave->helpers = 0;
    if (wave->gain > 0) {
        divide_into_chunks(schedule, wave, larger(SMALLEST_CHUNK, sum / (float)(32 * sharers)));
        wave->helpers = (sharers < wave->chunk_count ? sharers : wave->chunk_count) - 1;
    }
}

void khora_plan_totals(khora_schedule* schedule, int threads) {
    float gain = 0;
    float shared = 0;
    float required = 0;
    for (int number = schedule->wave_count - 1; number >= 0; number--) {
        khora_wave* wave = &schedule->waves[number];
        wave->later_gain = gain;
        wave->later_shared = shared;
        wave->later_required = required;
        gain += wave->gain;
        shared += wave->helpers > 0 ? wave->sum : 0;
        required += khora_plan_span(wave->required_sum, wave->required_longest, threads);
    }
}

// With k - 1 helpers already, one more saves 1 / k - 1 / (k + 1) of the work.
int khora_plan_wake_ups(const khora_wave* wave) {
    float work = wave->sum + wave->later_shared;
    float gain = wave->gain + wave->later_gain;
    int count = 0;
    for (int k = 1; k <= wave->helpers && smaller(work / (float)(k * (k + 1)), gain / (float)k) > KHORA_WAKE_COST;
         k++) {
        count = k;
    }
    return count;
}

// A skipped agent is not measured, so it could stay out for ever on an old cost. It is tried again, ever more rarely.
bool khora_plan_admits(khora_step* step, float extra, float spare) {
    if (extra <= spare) {
        step->skips = 0;
        step->patience = 0;
        return true;
    }
    int patience = step->patience > 0 ? step->patience : FIRST_PATIENCE;
    step->skips = (uint16_t)(step->skips < patience ? step->skips + 1 : patience);
    if (step->skips < patience || spare <= 0) {
        return false;
    }
    step->skips = 0;
    step->patience = (uint16_t)(patience < MOST_PATIENCE ? 2 * patience : patience);
    step->samples[0] = -1;
    return true;
}
