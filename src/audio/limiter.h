// The limiter, which turns the mix down ahead of a peak so that it never clips.
#pragma once

#include <khora/audio.h>

typedef struct khora_limiter {
    float gain;
    float release; // The gain's growth for each stretch of KHORA_AUDIO_DELAY frames.
    int hold;      // Stretches for which it waits first, so that it does not follow the waves of a low note.
    int held;
    float delayed_room; // The greatest gain that the delayed stretch can take.
    float delayed[2][KHORA_AUDIO_DELAY];
} khora_limiter;

void khora_limiter_init(khora_limiter* limiter, int sample_rate);

// Takes a block, and writes an interleaved one that is KHORA_AUDIO_DELAY frames behind it.
void khora_limiter_run(khora_limiter* limiter, const float* left, const float* right, float* output);
