// How well one strategy's time on one processor was predicted, in constant memory.
#pragma once

#include <khora/base.h>

typedef struct khora_accuracy {
    uint64_t frames;
    double measured; // Sums, in milliseconds.
    double predicted;
    double absolute_error;
    uint32_t* ratios; // A histogram of measured over predicted.
} khora_accuracy;

// Passes over a frame that lacks either time. False when out of memory.
bool khora_accuracy_add(khora_accuracy* accuracy, double measured, double predicted);

// The ratio that this share of the frames stayed under, to within 1%, from a tenth to ten.
double khora_accuracy_percentile(const khora_accuracy* accuracy, double share);

void khora_accuracy_destroy(khora_accuracy* accuracy);
