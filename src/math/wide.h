// Four floats in one register, for inner loops that compilers do not vectorise from the structs of math.h.
#pragma once

#include <khora/math.h>

#include <string.h>

typedef float khora_wide [[gnu::vector_size(16)]];
typedef int32_t khora_wide_mask [[gnu::vector_size(16)]];

static inline khora_wide khora_wide_load(const void* floats) {
    khora_wide wide;
    memcpy(&wide, floats, sizeof wide);
    return wide;
}

static inline void khora_wide_store(void* floats, khora_wide wide) {
    memcpy(floats, &wide, sizeof wide);
}

static inline khora_wide khora_wide_choose(khora_wide_mask mask, khora_wide where_set, khora_wide elsewhere) {
    return (khora_wide)(((khora_wide_mask)where_set & mask) | ((khora_wide_mask)elsewhere & ~mask));
}

static inline khora_wide khora_wide_abs(khora_wide wide) {
    return (khora_wide)((khora_wide_mask)wide & INT32_MAX);
}

static inline float khora_wide_dot(khora_wide a, khora_wide b) {
    khora_wide products = a * b;
    khora_wide pairs = products + __builtin_shufflevector(products, products, 2, 3, 0, 1);
    return pairs[0] + pairs[1];
}

static inline void khora_wide_transpose(khora_wide m[4]) {
    khora_wide low_01 = __builtin_shufflevector(m[0], m[1], 0, 4, 1, 5);
    khora_wide low_23 = __builtin_shufflevector(m[2], m[3], 0, 4, 1, 5);
    khora_wide high_01 = __builtin_shufflevector(m[0], m[1], 2, 6, 3, 7);
    khora_wide high_23 = __builtin_shufflevector(m[2], m[3], 2, 6, 3, 7);
    m[0] = __builtin_shufflevector(low_01, low_23, 0, 1, 4, 5);
    m[1] = __builtin_shufflevector(low_01, low_23, 2, 3, 6, 7);
    m[2] = __builtin_shufflevector(high_01, high_23, 0, 1, 4, 5);
    m[3] = __builtin_shufflevector(high_01, high_23, 2, 3, 6, 7);
}

// sin(t angle) / sin(angle), as a series in cos(angle) - 1. For a cosine above 0.9 it is exact to a float's last digit.
static inline khora_wide khora_sine_ratios(khora_wide t, float cosine) {
    float x = cosine - 1;
    khora_wide first = (t * t - 1) * (1.0f / 3) * x;
    khora_wide second = (t * t - 4) * (1.0f / 10) * x;
    khora_wide third = (t * t - 9) * (1.0f / 21) * x;
    khora_wide fourth = (t * t - 16) * (1.0f / 36) * x;
    return t * (1 + first) + t * first * second * (1 + third + third * fourth);
}

// `khora_quat_slerp`, on rotations in memory. `result` may be either of them.
static inline void khora_wide_slerp(void* result, const void* first, const void* second, float t) {
    khora_wide a = khora_wide_load(first);
    khora_wide b = khora_wide_load(second);
    float cosine = khora_wide_dot(a, b);
    khora_wide shares = {1 - t, t};
    if (fabsf(cosine) > 0.9f) {
        // Neighbouring keys of an animation nearly always come this way.
        shares = khora_sine_ratios(shares, fabsf(cosine));
    } else {
        float angle = acosf(fabsf(cosine));
        shares = (khora_wide){sinf(shares[0] * angle), sinf(shares[1] * angle)};
    }
    khora_wide q = a * shares[0] + b * (cosine < 0 ? -shares[1] : shares[1]);
    if (!(fabsf(khora_wide_dot(q, q) - 1) < 1e-6f)) {
        khora_quat unit = khora_quat_normalize((khora_quat){q[0], q[1], q[2], q[3]});
        q = (khora_wide){unit.x, unit.y, unit.z, unit.w};
    }
    khora_wide_store(result, q);
}
