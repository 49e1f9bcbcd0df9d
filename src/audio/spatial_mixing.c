// The SpatialMixing lane. Its part of a frame is to hand the mix a score; the samples are made on the device's clock.
#include "audio/audio_state.h"

#define LEVEL(level_name, level_quality, voices, resampler)                                                            \
    {.name = (level_name), .quality = (level_quality), .settings = &(const khora_audio_quality){voices, resampler}}

static const khora_level levels[] = {
    LEVEL("16-linear", 0.50f, 16, KHORA_RESAMPLE_LINEAR), LEVEL("32-linear", 0.65f, 32, KHORA_RESAMPLE_LINEAR),
    LEVEL("32-cubic", 0.80f, 32, KHORA_RESAMPLE_CUBIC),   LEVEL("64-cubic", 0.90f, 64, KHORA_RESAMPLE_CUBIC),
    LEVEL("256-cubic", 0.97f, 256, KHORA_RESAMPLE_CUBIC), LEVEL("all-cubic", 1.00f, 0, KHORA_RESAMPLE_CUBIC),
};

static khora_result execute(void* state, khora_lane_context* context) {
    khora_audio* audio = state;
    khora_set_audio_quality(audio, *(const khora_audio_quality*)context->level->settings);
    khora_result result = khora_audio_commit(audio, context->engine->time->real_delta, context->error);
    khora_report_thread_load(context->engine, khora_read_audio(audio).load);
    return result;
}

// In units of one voice mixed with the cubic resampler. Every voice, real or not, has to be placed and kept moving.
static float estimate_cost(const void*, const khora_lane_context* context) {
    const khora_audio_quality* quality = context->level->settings;
    float audible = context->counters[KHORA_COUNTER_AUDIBLE_VOICES];
    float real = quality->real_voices > 0 ? khora_min((float)quality->real_voices, audible) : audible;
    float fixed = 8 + 0.15f * context->counters[KHORA_COUNTER_VOICES];
    return (fixed + real * (quality->resampler == KHORA_RESAMPLE_CUBIC ? 1 : 0.6f)) / (fixed + audible);
}

khora_lane khora_spatial_mixing_lane() {
    return (khora_lane){.name = "SpatialMixing",
                        .execute = execute,
                        .estimate_cost = estimate_cost,
                        .levels = levels,
                        .level_count = KHORA_COUNT(levels)};
}
