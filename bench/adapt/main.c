// GORNA against other engines' controllers, on simulated workloads: missed frames at equal mean quality.
//
//   --seed N    the first seed; GORNA was tuned on those below 100
//   --seeds N   how many
//   --chart SVG
//   --trace N   print GORNA's decisions and missed frames for that seed of one --case
#include "chart.h"
#include "choice_time.h"
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>

static const scenario scenarios[] = {
    {.name = "steady"},
    {.name = "drift", .drifts = true},
    {.name = "cuts", .cuts = true},
    {.name = "slowdown", .slows = true},
    {.name = "mixed", .cuts = true, .slows = true, .hitches = true},
    {.name = "cuts-biased", .cuts = true, .biased = true},
    {.name = "cuts-no-counters", .cuts = true, .blind = true},
    {.name = "bursts", .bursts = true},
    {.name = "collapses", .topples = true},
};

static const float tolerances[] = {1e-5f, 0.01f, 0.05f, 0.2f};

typedef struct arena {
    simulation simulated;
    ladder ladders[2];
    panel panels[KHORA_COUNT(scenarios)];
} arena;

// The fixed settings lie far apart, and only neighbours say anything of what is between them.
static double fixed_cost_at(const curve* line, double quality) {
    int high = 1;
    while (high < line->count - 1 && line->points[high].result.quality < quality) {
        high++;
    }
    return cost_between(line->points[high - 1].result, line->points[high].result, quality);
}

// Every tuning is one point, the mean over the seeds.
static void play_seed(arena* field, panel* results, double share, bool for_chart) {
    const script* play = &field->simulated.play;
    build_optimal_ladder(&field->ladders[0], play, &field->simulated.costs);
    build_stepwise_ladder(&field->ladders[1], play, &field->simulated.costs);
    add_share(&results->ours, play_gorna(play, 0, false), share);
    for (int i = 0; i < KHORA_COUNT(tolerances) && for_chart; i++) {
        add_share(&results->curves[OURS].points[i + 1].result, play_gorna(play, tolerances[i], false), share);
    }
    for (int c = FIRST_RIVAL; c < RIVALS_END + for_chart; c++) {
        sweep(&contenders[c], play, field->ladders, KHORA_COUNT(field->ladders), share, &results->curves[c]);
    }
    if (for_chart) {
        add_share(&results->curves[ORACLE].points[0].result, simulate(play_oracle, play, (tuning){}), share);
    }
}

static void report(const bench_run* run, panel* results, bool in_words) {
    results->curves[OURS].points[0].result = results->ours;
    results->curves[OURS].count = 1 + KHORA_COUNT(tolerances);
    results->curves[ORACLE].count = 1;
    int best = FIRST_RIVAL;
    double quality = results->ours.quality;
    for (int c = 0; c < CURVES; c++) {
        keep_frontier(&results->curves[c]);
        if (c > FIRST_RIVAL && c < RIVALS_END &&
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
        for (int c = FIRST_RIVAL; c < RIVALS_END; c++) {
            printf(" %s %.3g,", contenders[c].name, cost_at(&results->curves[c], quality));
        }
        printf(" %s %.3g,", contenders[FIXED].name, fixed_cost_at(&results->curves[FIXED], quality));
        const score* oracle = &results->curves[ORACLE].points[0].result;
        printf(" Oracle %.3g at %.4f\n", oracle->missed + COST_FLOOR, oracle->quality);
    }
}

int main(int argument_count, char** arguments) {
    bench_run run = {"adapt", argument_count, arguments};
    uint64_t first_seed = strtoull(bench_option(&run, "--seed", "101"), nullptr, 10);
    int seeds = (int)strtol(bench_option(&run, "--seeds", "16"), nullptr, 10);
    const char* traced = bench_option(&run, "--trace", nullptr);
    const char* chart = bench_option(&run, "--chart", bench_flag(&run, "--json") ? nullptr : DEFAULT_CHART);
    arena* field = khora_allocate(nullptr, 1, sizeof *field);
    bench_require(field != nullptr && seeds > 0, "--seeds must be positive");
    int panels = 0;
    for (int s = 0; s < KHORA_COUNT(scenarios); s++) {
        if (!bench_wants(&run, scenarios[s].name)) {
            continue;
        }
        if (traced != nullptr) {
            write_script(&field->simulated, &scenarios[s], strtoull(traced, nullptr, 10));
            play_gorna(&field->simulated.play, 0, true);
            continue;
        }
        panel* results = &field->panels[panels++];
        results->name = scenarios[s].name;
        for (int seed = 0; seed < seeds; seed++) {
            write_script(&field->simulated, &scenarios[s], first_seed + seed);
            play_seed(field, results, 1.0 / seeds, chart != nullptr);
        }
        report(&run, results, !bench_flag(&run, "--json"));
    }
    time_choices(&run);
    if (chart != nullptr && panels > 0) {
        bench_require(draw_chart(chart, field->panels, panels), "the chart could not be written");
        fprintf(stderr, "chart: %s\n", chart);
    }
    khora_release(nullptr, field);
    return 0;
}
