// Why a frame was late. docs/log.md describes the causes, and page/causes.js puts them in words.
#pragma once

#include "telemetry/log_reader.h"

enum { KHORA_ON_CPU, KHORA_ON_GPU, KHORA_PROCESSORS };

// One agent's part in a frame. Times are in milliseconds.
typedef struct khora_part {
    int strategy; // In the catalogue.
    double measured[KHORA_PROCESSORS];
    double predicted[KHORA_PROCESSORS];
    double runs;
    khora_hold hold;
    bool is_first_use; // Of its strategy, in this log.
    bool has_switched; // Since the frame before.
} khora_part;

// What it has learnt from the frames so far.
typedef struct khora_diagnostician {
    uint64_t frames;
    double usual_outside[KHORA_PROCESSORS]; // Time that no agent accounts for.
} khora_diagnostician;

typedef struct khora_diagnosis {
    const char* cause;     // Null for a frame that was on time.
    const char* processor; // "CPU", "GPU", or "" for both.
    const khora_part* culprit;
    double took; // By the culprit, or by whatever else the cause is about.
    double expected;
} khora_diagnosis;

// Takes every frame, in order.
khora_diagnosis khora_diagnose(khora_diagnostician* diagnostician, const khora_line_fields* frame,
                               const khora_part* parts, size_t count);
