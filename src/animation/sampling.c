// The interpolation of keys, as in appendix C of the glTF specification.
#include "animation/rig.h"
#include "math/wide.h"

#include <khora/animation.h>

#include <string.h>

khora_key_span khora_find_keys(const khora_channel* channel, float time) {
    const float* times = channel->times;
    int key = 0;
    for (int count = channel->key_count; count > 1; count -= count / 2) {
        key += times[key + count / 2] <= time ? count / 2 : 0;
    }
    bool between = times[key] < time && key + 1 < channel->key_count;
    float fraction = between ? (time - times[key]) / (times[key + 1] - times[key]) : 0;
    return (khora_key_span){times, channel->key_count, key, fraction};
}

static void normalize_rotation(void* value) {
    khora_quat rotation;
    memcpy(&rotation, value, sizeof rotation);
    rotation = khora_quat_normalize(rotation);
    memcpy(value, &rotation, sizeof rotation);
}

static void write_element(void* value, size_t index, float element) {
    memcpy((char*)value + index * sizeof element, &element, sizeof element);
}

// In this form two equal keys give exactly their value, so that what holds still does not count as moving.
static inline void move_towards_next(const float* from, size_t width, float fraction, void* value) {
    for (size_t i = 0; i < width; i++) {
        write_element(value, i, from[i] + (from[width + i] - from[i]) * fraction);
    }
}

static void sample_linear(const khora_channel* channel, const khora_key_span* span, void* value) {
    const float* from = channel->values + span->key * (size_t)channel->width;
    if (channel->path == KHORA_CHANNEL_ROTATION) {
        khora_wide_slerp(value, from, from + 4, span->fraction);
    } else if (channel->width == 3) {
        move_towards_next(from, 3, span->fraction, value); // With a constant, it is unrolled.
    } else {
        move_towards_next(from, (size_t)channel->width, span->fraction, value);
    }
}

static void sample_cubic(const khora_channel* channel, const khora_key_span* span, void* value) {
    size_t width = (size_t)channel->width;
    const float* from = channel->values + (3 * (size_t)span->key + 1) * width;
    const float* leaving = from + width;
    const float* arriving = leaving + width;
    const float* to = arriving + width;
    float t = span->fraction;
    float duration = span->times[span->key + 1] - span->times[span->key];
    float of_to = t * t * (3 - 2 * t);
    float of_leaving = duration * t * (1 - t) * (1 - t);
    float of_arriving = duration * t * t * (t - 1);
    for (size_t i = 0; i < width; i++) {
        write_element(value, i,
                      from[i] + (to[i] - from[i]) * of_to + leaving[i] * of_leaving + arriving[i] * of_arriving);
    }
}

void khora_sample_span(const khora_channel* channel, const khora_key_span* span, void* value) {
    bool is_cubic = channel->interpolation == KHORA_INTERPOLATION_CUBIC;
    if (span->fraction == 0 || channel->interpolation == KHORA_INTERPOLATION_STEP) {
        size_t element = is_cubic ? 3 * (size_t)span->key + 1 : (size_t)span->key;
        memcpy(value, channel->values + element * channel->width, channel->width * sizeof(float));
    } else if (is_cubic) {
        sample_cubic(channel, span, value);
    } else {
        sample_linear(channel, span, value);
        return;
    }
    if (channel->path == KHORA_CHANNEL_ROTATION) {
        normalize_rotation(value);
    }
}

void khora_sample_channel(const khora_channel* channel, float time, float* value) {
    khora_key_span span = khora_find_keys(channel, time);
    khora_sample_span(channel, &span, value);
}
