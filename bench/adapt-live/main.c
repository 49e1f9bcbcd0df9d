// GORNA against other engines' controllers, on the real engine and the demo's tour: missed frames at equal mean
// quality. Each lap takes about three quarters of a minute, and there are seven.
//
//   --size WxH     default: 640x360 on a software GPU, and otherwise 3840x2160
//   --fps N        default: the engine's
//   --rematches N  further laps for whichever rival is then best; default 1
//   --laps N       of GORNA, spread among the rematches; default 1
//   --chart SVG
//   --log FILE     of GORNA's first lap
//   --survey FILE  keeps the survey, or takes it from there
//   --alone        no rival runs live
//   --simulated    nor does GORNA; with --trace, its decisions are printed
#include "support/support.h"
#include "timeline.h"

#include <math.h>
#include <stdlib.h>

constexpr double AIM_PAST = 0.004; // So that a rival's laps come to lie on both sides of our quality.

typedef struct standing {
    curve simulated;
    curve live;
    score foretold[MOST_POINTS]; // For each of `live`.
    lap nearest;                 // To our quality.
} standing;

typedef struct match {
    survey known;
    panel results;
    int our_laps;
    lap ours; // The first.
    lap latest;
    standing rivals[RIVALS_END];
} match;

static void tell(const char* name, const char* where, score result) {
    fprintf(stderr, "%-18s %-10s quality %.4f, %.2f%% missed, %.0f switches a minute\n", name, where, result.quality,
            result.missed, result.switches);
}

static void run_ours(match* game, const char* log) {
    lap* recorded = game->our_laps++ == 0 ? &game->ours : &game->latest;
    drive_gorna(&game->known.place, &game->known.play, log, recorded);
    add_share(&game->results.ours, game->results.ours, -1.0 / game->our_laps);
    add_share(&game->results.ours, recorded->result, 1.0 / game->our_laps);
    tell(contenders[OURS].name, "live", recorded->result);
}

// The tuning that misses least, of those that look at least as good as `quality`, or failing that the best-looking.
static entry tuning_for(const curve* frontier, double quality) {
    int found = 0;
    while (found < frontier->count - 1 && frontier->points[found].result.quality < quality) {
        found++;
    }
    return frontier->points[found];
}

// The first lap aims just under our quality. Later ones allow for how wrong the simulation was, and aim at the side on
// which the latest did not fall.
static entry choose_tuning(const standing* rival, double quality) {
    if (rival->live.count == 0) {
        return tuning_for(&rival->simulated, quality - AIM_PAST);
    }
    double bias = 0;
    for (int i = 0; i < rival->live.count; i++) {
        bias += (rival->live.points[i].result.quality - rival->foretold[i].quality) / rival->live.count;
    }
    bool was_above = rival->live.points[rival->live.count - 1].result.quality > quality;
    return tuning_for(&rival->simulated, quality - bias + (was_above ? -2 * AIM_PAST : AIM_PAST / 2));
}

static void run_rival(match* game, int who) {
    standing* rival = &game->rivals[who];
    double quality = game->results.ours.quality;
    entry chosen = choose_tuning(rival, quality);
    drive_rival(&game->known.place, &game->known.play, contenders[who].play, chosen.tuned, &game->latest);
    score result = game->latest.result;
    rival->foretold[rival->live.count] = chosen.result;
    rival->live.points[rival->live.count++] = (entry){result, chosen.tuned};
    if (fabs(result.quality - quality) < fabs(rival->nearest.result.quality - quality)) {
        rival->nearest = game->latest;
    }
    tell(contenders[who].name, "live", result);
    fprintf(stderr, "    margin %g, gain %g, ladder %d; simulated: quality %.4f, %.2f%% missed\n", chosen.tuned.margin,
            chosen.tuned.gain, (int)(chosen.tuned.steps - game->known.ladders), chosen.result.quality,
            chosen.result.missed);
}

// Between laps on both sides of our quality, the cost is interpolated. If all fell on one side, the simulation says how
// much the difference in quality is worth, and the lap that then costs least counts.
static double live_cost(match* game, int who) {
    const standing* rival = &game->rivals[who];
    curve* line = &game->results.curves[who];
    *line = rival->live;
    keep_frontier(line);
    double quality = game->results.ours.quality;
    if (line->points[0].result.quality <= quality && line->points[line->count - 1].result.quality >= quality) {
        return cost_at(line, quality);
    }
    double cost = INFINITY;
    for (int i = 0; i < rival->live.count; i++) {
        score lapped = rival->live.points[i].result;
        double foretold = rival->foretold[i].quality;
        double worth =
            cost_at(&rival->simulated, foretold + quality - lapped.quality) / cost_at(&rival->simulated, foretold);
        cost = fmin(cost, fmax((lapped.missed + COST_FLOOR) * worth, COST_FLOOR));
    }
    return cost;
}

static int best_rival(match* game) {
    int best = FIRST_RIVAL;
    for (int who = FIRST_RIVAL; who < RIVALS_END; who++) {
        best = live_cost(game, who) < live_cost(game, best) ? who : best;
    }
    return best;
}

static void tune_rivals(match* game) {
    for (int who = FIRST_RIVAL; who < RIVALS_END; who++) {
        sweep(&contenders[who], &game->known.play, game->known.ladders, LADDERS, 1, &game->rivals[who].simulated);
        keep_frontier(&game->rivals[who].simulated);
    }
}

static void tell_costs(match* game, score ours, bool live) {
    fprintf(stderr, "    at quality %.4f, GORNA costs %.3g; %s:", ours.quality, ours.missed + COST_FLOOR,
            live ? "live" : "simulated");
    for (int who = FIRST_RIVAL; who < RIVALS_END; who++) {
        fprintf(stderr, " %s %.3g%c", contenders[who].name,
                live ? live_cost(game, who) : cost_at(&game->rivals[who].simulated, ours.quality),
                who + 1 < RIVALS_END ? ',' : '\n');
    }
}

static int count_option(const bench_run* run, const char* option) {
    long count = strtol(bench_option(run, option, "1"), nullptr, 10);
    bench_require(count >= 0 && count <= 100, "--rematches and --laps must be from 0 to 100");
    return (int)count;
}

static void race(const bench_run* run, match* game) {
    for (int who = FIRST_RIVAL; who < RIVALS_END; who++) {
        run_rival(game, who);
    }
    int rematches = count_option(run, "--rematches");
    int laps = count_option(run, "--laps");
    for (int round = 0; round < rematches || game->our_laps < laps; round++) {
        if (game->our_laps < laps) {
            run_ours(game, nullptr);
        }
        if (round < rematches) {
            run_rival(game, best_rival(game));
        }
    }
    int best = best_rival(game);
    char peer[64];
    snprintf(peer, sizeof peer, "%s, re-implemented", contenders[best].name);
    bench_report(run, "demo-tour", "% missed + 0.1", game->results.ours.missed + COST_FLOOR, live_cost(game, best),
                 peer);
    tell_costs(game, game->results.ours, true);
    const char* chart = bench_option(run, "--chart", DEFAULT_CHART);
    game->results.name = "Frames missed against mean quality";
    bench_require(draw_timeline(chart, &game->known, &game->results, &game->ours, &game->rivals[best].nearest, best),
                  "the chart could not be written");
    fprintf(stderr, "chart: %s\n", chart);
}

static venue read_venue(const bench_run* run) {
    char* rest = nullptr;
    const char* size = bench_option(run, "--size", "0x0");
    venue place = {.width = (int)strtol(size, &rest, 10), .fps = strtod(bench_option(run, "--fps", "0"), nullptr)};
    bench_require(*rest == 'x', "--size must be WIDTHxHEIGHT");
    place.height = (int)strtol(rest + 1, nullptr, 10);
    return place;
}

int main(int argument_count, char** arguments) {
    bench_run run = {"adapt-live", argument_count, arguments};
    if (!bench_wants(&run, "demo-tour")) {
        return 0;
    }
    match* game = khora_allocate(nullptr, 1, sizeof *game);
    bench_require(game != nullptr, "memory");
    survey* known = &game->known;
    known->place = read_venue(&run);
    make_survey(known, bench_option(&run, "--survey", nullptr));
    fprintf(stderr, "%s, %dx%d, %g frames a second\n", known->place.adapter, known->place.width, known->place.height,
            known->place.fps);
    tune_rivals(game);
    score simulated = play_gorna(&known->play, 0, bench_flag(&run, "--trace"));
    tell(contenders[OURS].name, "simulated", simulated);
    tell_costs(game, simulated, false);
    if (!bench_flag(&run, "--simulated")) {
        run_ours(game, bench_option(&run, "--log", nullptr));
        tell_costs(game, game->results.ours, false);
    }
    if (!bench_flag(&run, "--simulated") && !bench_flag(&run, "--alone")) {
        race(&run, game);
    }
    khora_release(nullptr, game);
    return 0;
}
