#include "audio/limiter.h"

#include <string.h>

constexpr float CEILING = 0.98f;
constexpr float RELEASE_DECIBELS_A_SECOND = 30.0f;
constexpr float HOLD_SECONDS = 0.03f;

void khora_limiter_init(khora_limiter* limiter, int sample_rate) {
    float stretch_seconds = (float)KHORA_AUDIO_DELAY / (float)sample_rate;
    *limiter = (khora_limiter){.gain = 1,
                               .release = powf(10, RELEASE_DECIBELS_A_SECOND * stretch_seconds / 20),
                               .hold = (int)ceilf(HOLD_SECONDS / stretch_seconds),
                               .delayed_room = 1};
}

static float find_room(const float* left, const float* right) {
    float peak = CEILING;
    for (int i = 0; i < KHORA_AUDIO_DELAY; i++) {
        peak = khora_max(khora_max(fabsf(left[i]), fabsf(right[i])), peak);
    }
    return CEILING / peak;
}

// The gain is low enough at both ends of the delayed stretch, and so all along the line between them.
static void limit_stretch(khora_limiter* limiter, const float* left, const float* right, float* output) {
    float next_room = find_room(left, right);
    float room = khora_min(limiter->delayed_room, next_room);
    limiter->held = room < limiter->gain * limiter->release ? 0 : limiter->held + (limiter->held < limiter->hold);
    bool releases = limiter->held == limiter->hold || limiter->gain * limiter->release > 1;
    float gain = khora_min(room, releases ? limiter->gain * limiter->release : limiter->gain);

    float slope = (gain - limiter->gain) / KHORA_AUDIO_DELAY;
    for (ptrdiff_t i = 0; i < KHORA_AUDIO_DELAY; i++) {
        float now = gain - slope * (float)(KHORA_AUDIO_DELAY - 1 - (int)i);
        output[2 * i] = limiter->delayed[0][i] * now;
        output[2 * i + 1] = limiter->delayed[1][i] * now;
    }
    limiter->gain = gain;
    limiter->delayed_room = next_room;
    memcpy(limiter->delayed[0], left, sizeof limiter->delayed[0]);
    memcpy(limiter->delayed[1], right, sizeof limiter->delayed[1]);
}

void khora_limiter_run(khora_limiter* limiter, const float* left, const float* right, float* output) {
    for (ptrdiff_t frame = 0; frame < KHORA_AUDIO_BLOCK; frame += KHORA_AUDIO_DELAY) {
        limit_stretch(limiter, left + frame, right + frame, output + 2 * frame);
    }
}
