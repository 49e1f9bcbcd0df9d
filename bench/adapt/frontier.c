#include "frontier.h"

#include <math.h>
#include <stdlib.h>

const contender contenders[CURVES] = {
    [OURS] = {.name = "GORNA"},
    [PI] = {"PI", play_pi, true, {0.25f, 0.5f, 1, 2}},
    [LADDER] = {"Ladder", play_ladder, true, {0.15f, 0.3f, 0.6f, 1}},
    [HISTORY] = {"History and panic", play_history, true, {0.25f, 1, 3, 6}},
    [GOVERNOR] = {"Governor", play_governor, false, {0.3f, 1}},
    [FIXED] = {"Best fixed", play_fixed, false, {1, 1.8f, 3}},
    [ORACLE] = {.name = "Oracle", .play = play_oracle},
};

static const float margins[] = {-0.2f, -0.1f, -0.04f, 0,     0.03f, 0.05f, 0.07f, 0.09f, 0.11f,
                                0.14f, 0.18f, 0.21f,  0.24f, 0.28f, 0.32f, 0.38f, 0.45f};

void add_share(score* mean, score one, double share) {
    mean->quality += one.quality * share;
    mean->missed += one.missed * share;
    mean->switches += one.switches * share;
}

void sweep(const contender* who, const script* play, const ladder* ladders, int ladder_count, double share,
           curve* line) {
    line->count = 0;
    for (int l = 0; l < (who->walks_a_ladder ? ladder_count : 1); l++) {
        for (const float* gain = who->gains; *gain > 0; gain++) {
            for (int m = 0; m < KHORA_COUNT(margins); m++) {
                entry* next = &line->points[line->count++];
                next->tuned = (tuning){margins[m], *gain, &ladders[l]};
                add_share(&next->result, simulate(who->play, play, next->tuned), share);
            }
        }
    }
}

static int by_quality(const void* left, const void* right) {
    double a = ((const entry*)left)->result.quality;
    double b = ((const entry*)right)->result.quality;
    return (a > b) - (a < b);
}

void keep_frontier(curve* line) {
    qsort(line->points, line->count, sizeof *line->points, by_quality);
    int kept = 0;
    for (int i = 0; i < line->count; i++) {
        while (kept > 0 && line->points[kept - 1].result.missed >= line->points[i].result.missed) {
            kept--;
        }
        line->points[kept++] = line->points[i];
    }
    line->count = kept;
}

// Cost climbs ever faster with quality, so a straight line would overstate it; the line is drawn through its logarithm.
double cost_between(score below, score above, double quality) {
    double along = fmin(fmax((quality - below.quality) / (above.quality - below.quality), 0), 1);
    return pow(below.missed + COST_FLOOR, 1 - along) * pow(above.missed + COST_FLOOR, along);
}

// The lowest between any two tunings on either side.
double cost_at(const curve* line, double quality) {
    double least = line->points[line->count - 1].result.missed + COST_FLOOR;
    for (int high = 0; high < line->count; high++) {
        score above = line->points[high].result;
        least = above.quality >= quality ? fmin(least, above.missed + COST_FLOOR) : least;
        for (int low = 0; above.quality >= quality && line->points[low].result.quality < quality; low++) {
            least = fmin(least, cost_between(line->points[low].result, above, quality));
        }
    }
    return least;
}
