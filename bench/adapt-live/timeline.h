// The chart: frame time and quality along the tour, beside missed frames against quality.
#pragma once

#include "adapt/chart.h"
#include "survey.h"

bool draw_timeline(const char* path, const survey* known, const panel* results, const lap* ours, const lap* theirs,
                   int rival);
