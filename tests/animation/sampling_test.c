// Random channels against appendix C of the glTF specification, written out in double precision.
#include "stage.h"

enum { MOST_KEYS = 9, MOST_WIDTH = 6 };

static void normalize(double* value) {
    double length = sqrt(value[0] * value[0] + value[1] * value[1] + value[2] * value[2] + value[3] * value[3]);
    for (int i = 0; i < 4; i++) {
        value[i] /= length;
    }
}

static double key_value(const khora_channel* channel, int key, int part, int i) {
    int element = channel->interpolation == KHORA_INTERPOLATION_CUBIC ? 3 * key + part : key;
    return channel->values[element * channel->width + i];
}

static double interpolate(const khora_channel* channel, int k, double time, int i) {
    double duration = (double)channel->times[k + 1] - channel->times[k];
    double t = (time - channel->times[k]) / duration;
    double from = key_value(channel, k, 1, i);
    double to = key_value(channel, k + 1, 1, i);
    if (channel->interpolation == KHORA_INTERPOLATION_CUBIC) {
        return (2 * pow(t, 3) - 3 * pow(t, 2) + 1) * from +
               duration * (pow(t, 3) - 2 * pow(t, 2) + t) * key_value(channel, k, 2, i) +
               (-2 * pow(t, 3) + 3 * pow(t, 2)) * to +
               duration * (pow(t, 3) - pow(t, 2)) * key_value(channel, k + 1, 0, i);
    }
    if (channel->path != KHORA_CHANNEL_ROTATION) {
        return (1 - t) * from + t * to;
    }
    double dot = 0;
    for (int j = 0; j < 4; j++) {
        dot += key_value(channel, k, 1, j) * key_value(channel, k + 1, 1, j);
    }
    double angle = acos(fmin(fabs(dot), 1 - 1e-12));
    return sin(angle * (1 - t)) / sin(angle) * from + copysign(1, dot) * sin(angle * t) / sin(angle) * to;
}

static void specified_value(const khora_channel* channel, float time, double* value) {
    int k = 0;
    while (k + 1 < channel->key_count && channel->times[k + 1] <= time) {
        k++;
    }
    bool holds =
        time <= channel->times[k] || k + 1 == channel->key_count || channel->interpolation == KHORA_INTERPOLATION_STEP;
    for (int i = 0; i < channel->width; i++) {
        value[i] = holds ? key_value(channel, k, 1, i) : interpolate(channel, k, time, i);
    }
    if (channel->path == KHORA_CHANNEL_ROTATION) {
        normalize(value);
    }
}

// Some keys share a time, and rotations lie anywhere from very close together to opposite.
static void invent_keys(khora_random* random, const khora_channel* channel, float* times, float* values) {
    float time = khora_random_between(random, 0, 1);
    for (int key = 0; key < MOST_KEYS; key++) {
        time += khora_random_below(random, 8) == 0 ? 0 : khora_random_between(random, 0.01f, 1);
        times[key] = time;
    }
    float spread = powf(10, khora_random_between(random, -3, 1));
    for (int element = 0; element < 3 * MOST_KEYS; element++) {
        double value[MOST_WIDTH];
        for (int i = 0; i < MOST_WIDTH; i++) {
            value[i] = 1 + khora_random_between(random, -spread, spread);
        }
        bool is_rotation = channel->path == KHORA_CHANNEL_ROTATION;
        if (is_rotation) {
            normalize(value);
        }
        bool flips =
            is_rotation && channel->interpolation != KHORA_INTERPOLATION_CUBIC && khora_random_below(random, 3) == 0;
        for (int i = 0; i < channel->width; i++) {
            values[element * channel->width + i] = (float)(flips ? -value[i] : value[i]);
        }
    }
}

void samples_follow_the_specification(void**) {
    khora_random random = {1};
    const int widths[] = {3, 4, 3, MOST_WIDTH};
    for (int trial = 0; trial < 6000; trial++) {
        float times[MOST_KEYS];
        float values[3 * MOST_KEYS * MOST_WIDTH];
        khora_channel channel = {
            .path = (khora_channel_path)(trial % 4),
            .interpolation = (khora_interpolation)(trial % 3),
            .key_count = 1 + khora_random_below(&random, MOST_KEYS),
            .width = widths[trial % 4],
            .times = times,
            .values = values,
        };
        invent_keys(&random, &channel, times, values);
        for (int sample = 0; sample < 2 * MOST_KEYS; sample++) {
            float time = sample < MOST_KEYS ? times[sample] : khora_random_between(&random, -0.5f, 6);
            float found[MOST_WIDTH];
            double expected[MOST_WIDTH];
            khora_sample_channel(&channel, time, found);
            specified_value(&channel, time, expected);
            for (int i = 0; i < channel.width; i++) {
                assert_true(fabs(found[i] - expected[i]) < (channel.path == KHORA_CHANNEL_ROTATION ? 2e-6 : 1e-5));
            }
        }
    }
}
