#include "telemetry/accuracy.h"

#include <math.h>

constexpr double BUCKET_WIDTH = 0.02; // In the logarithm of the ratio.

enum { MIDDLE = 115, BUCKETS = 2 * MIDDLE + 1 };

bool khora_accuracy_add(khora_accuracy* accuracy, double measured, double predicted) {
    if (measured <= 0 || predicted <= 0) {
        return true;
    }
    accuracy->ratios =
        accuracy->ratios != nullptr ? accuracy->ratios : khora_allocate(nullptr, BUCKETS, sizeof(uint32_t));
    if (accuracy->ratios == nullptr) {
        return false;
    }
    double bucket = log(measured / predicted) / BUCKET_WIDTH + (double)MIDDLE + 0.5;
    accuracy->ratios[(int)fmin(fmax(bucket, 0), (double)BUCKETS - 1)]++;
    accuracy->frames++;
    accuracy->measured += measured;
    accuracy->predicted += predicted;
    accuracy->absolute_error += fabs(measured - predicted);
    return true;
}

double khora_accuracy_percentile(const khora_accuracy* accuracy, double share) {
    int bucket = 0;
    for (double seen = accuracy->ratios[0]; seen < share * (double)accuracy->frames && bucket < BUCKETS - 1;) {
        seen += accuracy->ratios[++bucket];
    }
    return exp((bucket - MIDDLE) * BUCKET_WIDTH);
}

void khora_accuracy_destroy(khora_accuracy* accuracy) {
    khora_release(nullptr, accuracy->ratios);
}
