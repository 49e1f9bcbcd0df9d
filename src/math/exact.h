// Exact comparisons, and zero as the default.
#pragma once

#include <khora/math.h>

static inline float khora_or_default(float value, float otherwise) {
    return value != 0 ? value : otherwise;
}

static inline bool khora_vec3_is_same(khora_vec3 a, khora_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline bool khora_quat_is_same(khora_quat a, khora_quat b) {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}
