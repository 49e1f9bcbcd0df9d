// The mixer's inner loops, each over one block. kernels.inc is their one source, compiled for each instruction set.
#pragma once

#include <khora/audio.h>

// Places in a sound, and steps through it, are frames with 32 bits of fraction.
constexpr uint64_t KHORA_ONE_FRAME = UINT64_C(1) << 32;

enum {
    KHORA_LONGEST_STEP = 64, // In frames.
    KHORA_OVERREAD = 24,     // Samples that a resampler may load past its last place.
    KHORA_FILTER_REACH = 96, // The most samples on either side of a filter's middle.
    KHORA_FILTER_BATCH = 32, // It rounds its count up to a multiple of this, or of less.
    KHORA_ROWS_AT_ONCE = 4,
};

// A block of one channel of one voice, with its gains to the left and right ears at the block's start and end.
typedef struct khora_mix_row {
    const float* samples;
    float from[2];
    float to[2];
} khora_mix_row;

typedef struct khora_kernels {
    // Reads from `source[-1]` on.
    void (*resample)(const float* source, uint32_t fraction, uint64_t step, khora_resampler resampler, float* output);

    // Replaces each of `count` samples with the weighted sum of it and those after it.
    void (*filter)(float* samples, size_t count, const float* weights, int weight_count);

    // Adds KHORA_ROWS_AT_ONCE rows to the two ears.
    void (*mix)(const khora_mix_row* rows, float* left, float* right);
} khora_kernels;

khora_kernels khora_baseline_kernels();
khora_kernels khora_avx2_kernels();
