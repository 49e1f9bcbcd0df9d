// GORNA against other engines' controllers, on simulated workloads: missed frames at equal mean quality.
//
//   --seed N    the first seed; GORNA was tuned on those below 100
//   --seeds N   how many
//   --chart SVG
//   --trace N   print GORNA's decisions and missed frames for that seed of one --case
#include "chart.h"
#include "choice_time.h"
#include "rivals.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const scenario scenarios[] = {
    {.name = "steady"},
    {.name = "drift", .drifts = true},
    {.name = "cuts", .cuts = true},
    {.name = "slowdown", .slows = true},
    {.name = "mixed", .cuts = true, .slows = true, .hitches = true},
    {.name = "cuts-biased", .cuts = true, .biased = true},
    {.name = "cuts-no-counters", .cuts = true, .blind = true},
};

static const float margins[] = {-0.2f, -0.1f, -0.04f, 0,     0.03f, 0.05f, 0.07f,
                                0.09f, 0.11f, 0.14f,  0.18f, 0.24f, 0.32f, 0.45f};
static const float tolerances[] = {1e-5f, 0.01f, 0.05f, 0.2f};

typedef struct contender {
    const char* name;
    controller* play;
    int ladders;
    float gains[5]; // Up to the first zero.
} contender;

static const contender contenders[CURVES] = {
    [OURS] = {.name = "GORNA"},
    {"PI", play_pi, 2, {0.25f, 0.5f, 1, 2}},
    {"Ladder", play_ladder, 2, {0.15f, 0.3f, 0.6f, 1}},
    {"History and panic", play_history, 2, {0.25f, 1, 3, 6}},
    {"Governor", play_governor, 1, {0.3f, 1}},
    [FIXED] = {"Best fixed", play_fixed, 1, {1, 1.8f, 3}},
    [ORACLE] = {.name = "Oracle", .play = play_oracle},
};

typedef struct arena {
    script play;
    ladder ladders[2];
    panel panels[KHORA_COUNT(scenarios)];
} arena;

static void add_share(score* mean, score one, int seeds) {
    mean->quality += one.quality / seeds;
    mean->missed += one.missed / seeds;
    mean->switches += one.switches / seeds;
}

// Every tuning is one point, the mean over the seeds.
static void sweep(const contender* who, const arena* field, curve* points, int seeds) {
    points->count = 0;
    for (int l = 0; l < who->ladders; l++) {
        for (const float* gain = who->gains; *gain > 0; gain++) {
            for (int m = 0; m < KHORA_COUNT(margins); m++) {
                score one = who->play(&field->play, (tuning){margins[m], *gain, &field->ladders[l]});
                add_share(&points->points[points->count++], one, seeds);
            }
        }
    }
}

static int by_quality(const void* left, const void* right) {
    double a = ((const score*)left)->quality;
    double b = ((const score*)right)->quality;
    return (a > b) - (a < b);
}

// Keeps the points that no other beats on both counts.
static void keep_frontier(curve* line) {
    qsort(line->points, line->count, sizeof *line->points, by_quality);
    int kept = 0;
    for (int i = 0; i < line->count; i++) {
        while (kept > 0 && line->points[kept - 1].missed >= line->points[i].missed) {
            kept--;
        }
        line->points[kept++] = line->points[i];
    }
    line->count = kept;
}

// The lowest cost between any two tunings on either side. Cost climbs ever faster with quality, so a straight line
// would overstate it; the line is drawn through its logarithm. A rival that never reaches the quality keeps the cost
// of its best.
static double cost_at(const curve* line, double quality) {
    double least = line->points[line->count - 1].missed + COST_FLOOR;
    for (int high = 0; high < line->count; high++) {
        const score* above = &line->points[high];
        least = above->quality >= quality ? fmin(least, above->missed + COST_FLOOR) : least;
        for (int low = 0; above->quality >= quality && line->points[low].quality < quality; low++) {
            const score* below = &line->points[low];
            double along = (quality - below->quality) / (above->quality - below->quality);
            least = fmin(least, pow(below->missed + COST_FLOOR, 1 - along) * pow(above->missed + COST_FLOOR, along));
        }
    }
    return least;
}

// The fixed settings lie far apart, and only neighbours say anything of what is between them.
static double fixed_cost_at(const curve* line, double quality) {
    int high = 1;
    while (high < line->count - 1 && line->points[high].quality < quality) {
        high++;
    }
    return cost_at(&(curve){.count = 2, .points = {line->points[high - 1], line->points[high]}}, quality);
}

static void play_seed(arena* field, panel* results, int seeds, bool for_chart) {
    build_optimal_ladder(&field->ladders[0], &field->play);
    build_stepwise_ladder(&field->ladders[1], &field->play);
    add_share(&results->ours, play_gorna(&field->play, 0, NULL), seeds);
    for (int i = 0; i < KHORA_COUNT(tolerances) && for_chart; i++) {
        add_share(&results->curves[OURS].points[i + 1], play_gorna(&field->play, tolerances[i], NULL), seeds);
    }
    for (int c = FIRST_RIVAL; c <= (for_chart ? FIXED : FIXED - 1); c++) {
        sweep(&contenders[c], field, &results->curves[c], seeds);
    }
    if (for_chart) {
        add_share(&results->curves[ORACLE].points[0], play_oracle(&field->play, (tuning){0}), seeds);
    }
}

static void report(const bench_run* run, panel* results, bool in_words) {
    results->curves[OURS].points[0] = results->ours;
    results->curves[OURS].count = 1 + KHORA_COUNT(tolerances);
    results->curves[ORACLE].count = 1;
    int best = FIRST_RIVAL;
    double quality = results->ours.quality;
    for (int c = 0; c < CURVES; c++) {
        results->curves[c].name = contenders[c].name;
        keep_frontier(&results->curves[c]);
        if (c > FIRST_RIVAL && c < FIXED &&
            cost_at(&results->curves[c], quality) < cost_at(&results->curves[best], quality)) {
            best = c;
        }
    }
    char peer[64];
    snprintf(peer, sizeof peer, "%s, re-implemented", contenders[best].name);
    bench_report(run, results->name, "% missed + 0.1", results->ours.missed + COST_FLOOR,
                 cost_at(&results->curves[best], quality), peer);
    if (in_words) {
        printf("    at quality %.4f, with %.0f switches a minute:", quality, results->ours.switches);
        for (int c = FIRST_RIVAL; c < FIXED; c++) {
            printf(" %s %.3g,", contenders[c].name, cost_at(&results->curves[c], quality));
        }
        printf(" %s %.3g,", contenders[FIXED].name, fixed_cost_at(&results->curves[FIXED], quality));
        const score* oracle = &results->curves[ORACLE].points[0];
        printf(" Oracle %.3g at %.4f\n", oracle->missed + COST_FLOOR, oracle->quality);
    }
}

static void trace(void* state, const khora_record* record) {
    (void)state;
    unsigned long long number = record->frame;
    const khora_frame_record* frame = &record->as.frame;
    if (record->type == KHORA_RECORD_DECISION) {
        printf("%llu %s: %s\n", number, record->as.decision.agent, record->as.decision.reason);
    } else if (record->type == KHORA_RECORD_NOTICE) {
        printf("%llu %s\n", number, record->as.notice.message);
    } else if (record->type == KHORA_RECORD_FRAME && frame->ms > frame->target_ms) {
        printf("%llu MISSED: CPU %.1f, GPU %.1f, predicted %.1f\n", number, frame->cpu_ms, frame->gpu_ms,
               frame->predicted_ms);
    }
}

int main(int argument_count, char** arguments) {
    bench_run run = {"adapt", argument_count, arguments};
    uint64_t first_seed = strtoull(bench_option(&run, "--seed", "101"), NULL, 10);
    int seeds = (int)strtol(bench_option(&run, "--seeds", "16"), NULL, 10);
    const char* traced = bench_option(&run, "--trace", NULL);
    const char* chart = bench_option(&run, "--chart", bench_flag(&run, "--json") ? NULL : DEFAULT_CHART);
    arena* field = khora_allocate(NULL, 1, sizeof *field);
    bench_require(field != NULL && seeds > 0, "--seeds must be positive");
    int panels = 0;
    for (int s = 0; s < KHORA_COUNT(scenarios); s++) {
        if (!bench_wants(&run, scenarios[s].name)) {
            continue;
        }
        if (traced != NULL) {
            write_script(&field->play, &scenarios[s], strtoull(traced, NULL, 10));
            play_gorna(&field->play, 0, &(khora_observer){.receive = trace});
            continue;
        }
        panel* results = &field->panels[panels++];
        results->name = scenarios[s].name;
        for (int seed = 0; seed < seeds; seed++) {
            write_script(&field->play, &scenarios[s], first_seed + seed);
            play_seed(field, results, seeds, chart != NULL);
        }
        report(&run, results, !bench_flag(&run, "--json"));
    }
    time_choices(&run);
    if (chart != NULL && panels > 0) {
        bench_require(draw_chart(chart, field->panels, panels), "the chart could not be written");
        fprintf(stderr, "chart: %s\n", chart);
    }
    khora_release(NULL, field);
    return 0;
}
