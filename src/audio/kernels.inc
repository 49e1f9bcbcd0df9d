// The mixer's inner loops, in the compiler's vector extensions. The including file defines LANES.
#include "audio/kernels.h"

#include <string.h>

#define INLINE [[gnu::always_inline]] static inline

typedef float floats [[gnu::vector_size(4 * LANES)]];
typedef int32_t integers [[gnu::vector_size(4 * LANES)]];

// Within one vector, places have fewer bits of fraction, so that the longest step fits.
enum { FRACTION_BITS = 22, DROPPED_BITS = 32 - FRACTION_BITS };

// How far apart the samples under one vector of output can lie.
typedef enum reach { ONE_VECTOR, TWO_VECTORS, ANYWHERE } reach;

INLINE floats load(const float* source) {
    floats vector;
    memcpy(&vector, source, sizeof vector);
    return vector;
}

INLINE void store(float* destination, floats vector) {
    memcpy(destination, &vector, sizeof vector);
}

INLINE floats permute(floats vector, integers indices) {
#ifdef __clang__
    floats result;
    for (int lane = 0; lane < LANES; lane++) {
        result[lane] = vector[indices[lane] & (LANES - 1)];
    }
    return result;
#else
    return __builtin_shuffle(vector, indices);
#endif
}

// `source[indices]`. Loading whole vectors and permuting them is several times faster than gathering.
INLINE floats pick(const float* source, integers indices, reach span) {
    if (span == ONE_VECTOR) {
        return permute(load(source), indices);
    }
    if (span == TWO_VECTORS) {
        integers is_far = indices >= LANES;
        integers near = (integers)permute(load(source), indices);
        integers far = (integers)permute(load(source + LANES), indices);
        return (floats)((near & ~is_far) | (far & is_far));
    }
    floats result = {};
    for (int lane = 0; lane < LANES; lane++) {
        result[lane] = source[indices[lane]];
    }
    return result;
}

// The cubic is the Catmull-Rom spline from b to c.
INLINE floats interpolate(const float* source, integers indices, floats t, reach span, bool cubic) {
    floats b = pick(source, indices, span);
    floats c = pick(source + 1, indices, span);
    floats rise = c - b;
    if (!cubic) {
        return b + t * rise;
    }
    floats bend_b = rise - (b - pick(source - 1, indices, span));
    floats bend_c = (pick(source + 2, indices, span) - c) - rise;
    return b + t * (rise + (0.5f * t - 0.5f) * (bend_b + t * (bend_c - bend_b)));
}

INLINE void resample_block(const float* source, uint64_t place, uint64_t step, float* output, reach span, bool cubic) {
    integers offsets = {};
    for (int lane = 0; lane < LANES; lane++) {
        offsets[lane] = (int32_t)(((uint64_t)lane * step) >> DROPPED_BITS);
    }
    for (int frame = 0; frame < KHORA_AUDIO_BLOCK; frame += LANES) {
        integers places = offsets + (int32_t)((uint32_t)place >> DROPPED_BITS);
        floats t = __builtin_convertvector(places & ((1 << FRACTION_BITS) - 1), floats) / (float)(1 << FRACTION_BITS);
        store(output + frame, interpolate(source + (place >> 32), places >> FRACTION_BITS, t, span, cubic));
        place += LANES * step;
    }
}

INLINE void resample_with(const float* source, uint64_t place, uint64_t step, float* output, bool cubic) {
    if (step <= KHORA_ONE_FRAME) {
        resample_block(source, place, step, output, ONE_VECTOR, cubic);
    } else if (step <= 2 * KHORA_ONE_FRAME) {
        resample_block(source, place, step, output, TWO_VECTORS, cubic);
    } else {
        resample_block(source, place, step, output, ANYWHERE, cubic);
    }
}

static void resample(const float* source, uint32_t fraction, uint64_t step, khora_resampler resampler, float* output) {
    if (resampler == KHORA_RESAMPLE_CUBIC) {
        resample_with(source, fraction, step, output, true);
    } else {
        resample_with(source, fraction, step, output, false);
    }
}

// Four sums at once hide the latency of each.
static void filter(float* samples, size_t count, const float* weights, int weight_count) {
    for (float* batch = samples; batch < samples + count; batch += (ptrdiff_t)4 * LANES) {
        floats sums[4] = {};
        for (int tap = 0; tap < weight_count; tap++) {
            for (ptrdiff_t i = 0; i < 4; i++) {
                sums[i] += weights[tap] * load(batch + tap + i * LANES);
            }
        }
        memcpy(batch, sums, sizeof sums);
    }
}

// Several rows share each load and store of the output.
static void mix(const khora_mix_row* rows, float* left, float* right) {
    floats shares = {};
    for (int lane = 0; lane < LANES; lane++) {
        shares[lane] = (float)(lane + 1) / KHORA_AUDIO_BLOCK;
    }
    const float* samples[KHORA_ROWS_AT_ONCE];
    floats gains[KHORA_ROWS_AT_ONCE][2];
    floats slopes[KHORA_ROWS_AT_ONCE][2];
    for (int row = 0; row < KHORA_ROWS_AT_ONCE; row++) {
        samples[row] = rows[row].samples;
        for (int ear = 0; ear < 2; ear++) {
            float change = rows[row].to[ear] - rows[row].from[ear];
            gains[row][ear] = rows[row].from[ear] + change * shares;
            slopes[row][ear] = change * ((float)LANES / KHORA_AUDIO_BLOCK) - (floats){};
        }
    }
    for (int frame = 0; frame < KHORA_AUDIO_BLOCK; frame += LANES) {
        floats left_sum = load(left + frame);
        floats right_sum = load(right + frame);
#pragma GCC unroll 4
        for (int row = 0; row < KHORA_ROWS_AT_ONCE; row++) {
            floats sample = load(samples[row] + frame);
            left_sum += sample * gains[row][0];
            right_sum += sample * gains[row][1];
            gains[row][0] += slopes[row][0];
            gains[row][1] += slopes[row][1];
        }
        store(left + frame, left_sum);
        store(right + frame, right_sum);
    }
}
