// Arithmetic on ratios. A log must replay exactly with any C library, so nothing here calls `log`, `exp` or `pow`.
#pragma once

#include <math.h>

static inline float khora_least(float a, float b) {
    return a < b ? a : b;
}

static inline float khora_most(float a, float b) {
    return a > b ? a : b;
}

// Not-a-number becomes `low`.
static inline float khora_within(float value, float low, float high) {
    return khora_least(khora_most(value, low), high);
}

static inline float khora_squared(float value) {
    return value * value;
}

// Close to log(a / b) for ratios under 2, and never beyond 2 either way, which tames outliers. Neither is negative.
static inline float khora_change(float a, float b) {
    return a == b ? 0 : 2 * (a - b) / (a + b);
}

// The ratio of which `change` is the `khora_change`.
static inline float khora_ratio(float change) {
    change = khora_within(change, -1.98f, 1.98f);
    return (2 + change) / (2 - change);
}
