#include "frame/sharing.h"

#include "frame/plan.h"

#include <math.h>

// Nanoseconds a frame. Above this, a run of bad luck is no reason to stop sharing.
constexpr float MARGINAL_GAIN = 500000.0f;
constexpr float SMOOTHING = 0.125f;

enum { REST_FRAMES = 240 };

// Frames come at a steady rate, so the workers can set an alarm for the next one.
static void announce_next_frame(khora_sharing* sharing, khora_workers* workers, int helpers) {
    int64_t now = khora_system_now();
    float* periods = sharing->periods;
    periods[2] = periods[1];
    periods[1] = periods[0];
    periods[0] = (float)(now - sharing->last_shared);
    sharing->last_shared = now;
    int64_t period = (int64_t)khora_median_of_three(periods[0], periods[1], periods[2]);
    khora_workers_expect(workers, now + period, period, helpers);
}

int khora_sharing_begin_wave(khora_sharing* sharing, khora_workers* workers, const khora_wave* wave) {
    sharing->was_asked = true;
    if (sharing->frames_to_rest > 0 && !sharing->has_shared && wave->gain + wave->later_gain < MARGINAL_GAIN) {
        return -1;
    }
    // Workers that are awake cost nothing to use.
    int wake_ups = khora_plan_wake_ups(wave);
    if (wake_ups == 0 && khora_workers_in_frame(workers) == 0) {
        return -1;
    }
    if (!sharing->has_shared) {
        sharing->has_shared = true;
        announce_next_frame(sharing, workers, wake_ups);
    }
    return wake_ups;
}

void khora_sharing_end_wave(khora_sharing* sharing, const khora_wave* wave, int64_t time) {
    sharing->promised += wave->gain;
    sharing->saved += wave->sum - (float)time;
}

// On a machine whose cores are busy, or slow to wake, sharing small work loses time whatever the plan says.
void khora_sharing_end_frame(khora_sharing* sharing) {
    sharing->frames_to_rest -= sharing->frames_to_rest > 0;
    if (sharing->has_shared) {
        float saving = fminf(fmaxf(sharing->saved / sharing->promised, -1), 1);
        sharing->shortfall += SMOOTHING * (1 - saving - sharing->shortfall);
        if (sharing->shortfall > 1) {
            sharing->shortfall = 0;
            sharing->frames_to_rest = REST_FRAMES;
        }
    }
    sharing->was_asked = false;
    sharing->has_shared = false;
    sharing->promised = 0;
    sharing->saved = 0;
}
