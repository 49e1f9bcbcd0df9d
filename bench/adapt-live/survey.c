#include "survey.h"

#include "support/support.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

constexpr int SAMPLES_IN_A_STRETCH = 5; // Of each strategy.
constexpr float LEAST_WORKLOAD = 0.1f;  // Of the greatest, for a frame to say how strategies compare.
#define FILE_TAG "khora adapt-live survey 1"

static void take_turns(contest* run, tuning) {
    while (run->frame < run->play->frames) {
        setting chosen = {};
        for (int a = 0; a < run->play->agent_count; a++) {
            int count = run->play->agents[a].count;
            chosen.strategy[a] = (uint8_t)(count - 1 - run->frame % count);
        }
        advance(run, chosen);
    }
}

// Each frame's time over the mean of its strategy.
static void find_relative_times(const survey* made, int agent, double* relative) {
    double sums[MOST_STRATEGIES] = {};
    int counts[MOST_STRATEGIES] = {};
    for (int f = 0; f < made->play.frames; f++) {
        const recorded_agent* own = &made->recorded.frames[f].agents[agent];
        relative[f] = own->ms[CPU] + own->ms[GPU] + 1e-9;
        sums[own->strategy] += relative[f];
        counts[own->strategy]++;
    }
    for (int f = 0; f < made->play.frames; f++) {
        int strategy = made->recorded.frames[f].agents[agent].strategy;
        relative[f] *= counts[strategy] / sums[strategy];
    }
}

// An agent's workload is the rising line through whichever counter best explains its time, and is 1 on average.
static void find_workloads(survey* made, int agent, double* scratch) {
    script* play = &made->play;
    find_relative_times(made, agent, scratch);
    double best = 0;
    for (int f = 0; f < play->frames; f++) {
        play->moments[f].agents[agent].workload = 1;
    }
    for (int c = 0; c < KHORA_MAX_COUNTERS; c++) {
        double mean = 0;
        double squares = 0;
        double products = 0;
        for (int f = 0; f < play->frames; f++) {
            mean += play->counters[f][agent][c] / (double)play->frames;
        }
        for (int f = 0; f < play->frames; f++) {
            double apart = play->counters[f][agent][c] - mean;
            squares += apart * apart;
            products += apart * (scratch[f] - 1);
        }
        double slope = squares > 1e-6 * mean * mean * play->frames ? products / squares : 0;
        for (int f = 0; f < play->frames && slope > 0 && slope * products > best; f++) {
            play->moments[f].agents[agent].workload = (float)fmax(1 + slope * (play->counters[f][agent][c] - mean), 0);
        }
        best = slope > 0 ? fmax(best, slope * products) : best;
    }
}

// The median time of each strategy at a workload of 1. Fails, and changes nothing, if one has too few samples.
static bool compare_strategies(const survey* made, int agent, int first, int end, int fewest, double* scratch,
                               float (*ms)[RESOURCES]) {
    const script* play = &made->play;
    float most = 0;
    for (int f = 0; f < play->frames; f++) {
        most = fmaxf(most, play->moments[f].agents[agent].workload);
    }
    float found[MOST_STRATEGIES][RESOURCES] = {};
    for (int s = 0; s < play->agents[agent].count; s++) {
        for (int r = 0; r < RESOURCES; r++) {
            int count = 0;
            for (int f = first; f < end; f++) {
                const recorded_agent* own = &made->recorded.frames[f].agents[agent];
                float workload = play->moments[f].agents[agent].workload;
                if (own->strategy == s && workload >= LEAST_WORKLOAD * most) {
                    scratch[count++] = own->ms[r] / workload;
                }
            }
            if (count < fewest) {
                return false;
            }
            found[s][r] = (float)bench_median(scratch, count);
        }
    }
    memcpy(ms, found, sizeof found);
    return true;
}

// The strategy that ran costs just what it did, hitches included, and the others in proportion.
static void write_moment(survey* made, int number, const cost_table* costs) {
    const recorded_frame* frame = &made->recorded.frames[number];
    moment* now = &made->play.moments[number];
    now->costs = costs;
    now->cut = frame->cut;
    for (int r = 0; r < RESOURCES; r++) {
        now->outside_ms[r] = frame->total[r];
        for (int a = 0; a < made->play.agent_count; a++) {
            const recorded_agent* own = &frame->agents[a];
            float usual = costs->ms[a][own->strategy][r];
            now->agents[a].scale[r] = usual > 0 ? own->ms[r] / usual : 0;
            now->agents[a].extra_ms[r] = usual > 0 ? 0 : own->ms[r];
            now->agents[a].idle = own->idle;
            now->outside_ms[r] = fmaxf(now->outside_ms[r] - own->ms[r], 0);
        }
    }
}

// A stretch ends at a cut, and those between two cuts are of one length.
static int end_of_stretch(const survey* made, int first) {
    int length = made->play.frames / (MOST_STRETCHES / 4) + 1;
    for (int a = 0; a < made->play.agent_count; a++) {
        int needed = SAMPLES_IN_A_STRETCH * made->play.agents[a].count;
        length = needed > length ? needed : length;
    }
    int end = first + 1;
    while (end < made->play.frames && !made->recorded.frames[end].cut) {
        end++;
    }
    return end - first < 2 * length ? end : first + (end - first) / ((end - first) / length);
}

static void write_costs(survey* made, double* scratch) {
    script* play = &made->play;
    cost_table whole = {};
    for (int a = 0; a < play->agent_count; a++) {
        subsystem* agent = &play->agents[a];
        agent->counter_count = 1;
        for (int f = 0; f < play->frames; f++) {
            for (int c = 0; c < KHORA_MAX_COUNTERS; c++) {
                play->counters[f][a][c] = made->recorded.frames[f].agents[a].counters[c];
                agent->counter_count += c == agent->counter_count && play->counters[f][a][c] > 0;
            }
        }
        find_workloads(made, a, scratch);
        bench_require(compare_strategies(made, a, 0, play->frames, 1, scratch, whole.ms[a]),
                      "the survey must run every strategy with work to do");
        memcpy(agent->quote, whole.ms[a], sizeof agent->quote);
        for (int s = 0; s < agent->count; s++) {
            merge_resources(play, agent->quote[s]);
        }
    }
    cost_table* costs = made->stretches;
    for (int frame = 0; frame < play->frames; costs++) {
        bench_require(costs < made->stretches + MOST_STRETCHES, "the tour has more than MOST_STRETCHES");
        int end = end_of_stretch(made, frame);
        *costs = whole;
        for (int a = 0; a < play->agent_count; a++) {
            compare_strategies(made, a, frame, end, 2, scratch, costs->ms[a]);
        }
        for (; frame < end; frame++) {
            write_moment(made, frame, costs);
        }
    }
}

// By its median cost, an agent that is idle for most of the tour is free and is never turned down; by its mean, it is
// turned down early. The ladders range over both.
static void build_ladders(survey* made, double* scratch) {
    static const float shares_of_mean[LADDERS / 2] = {0.02f, 0.1f, 0.3f, 1, 3};
    const script* play = &made->play;
    cost_table tables[LADDERS / 2] = {};
    for (int a = 0; a < play->agent_count; a++) {
        for (int s = 0; s < play->agents[a].count; s++) {
            for (int r = 0; r < RESOURCES; r++) {
                double mean = 0;
                for (int f = 0; f < play->frames; f++) {
                    scratch[f] = play->moments[f].costs->ms[a][s][r] * play->moments[f].agents[a].scale[r];
                    mean += scratch[f] / play->frames;
                }
                double median = bench_median(scratch, play->frames);
                for (int i = 0; i < LADDERS / 2; i++) {
                    tables[i].ms[a][s][r] = (float)(median + shares_of_mean[i] * fmax(mean - median, 0));
                }
            }
        }
    }
    for (int i = 0; i < LADDERS / 2; i++) {
        build_optimal_ladder(&made->ladders[i], play, &tables[i]);
        build_stepwise_ladder(&made->ladders[LADDERS / 2 + i], play, &tables[i]);
    }
}

static bool transfer(FILE* file, void* data, size_t size, bool writing) {
    return (writing ? fwrite(data, size, 1, file) : fread(data, size, 1, file)) == 1;
}

// The file is this build's memory as it lies, for going over one survey again.
static void transfer_survey(survey* made, FILE* file, bool writing) {
    char tag[64] = {};
    char found[sizeof tag];
    snprintf(tag, sizeof tag, "%s, %zu bytes", FILE_TAG, sizeof *made);
    memcpy(found, tag, sizeof tag);
    script* play = &made->play;
    bool done = file != nullptr && transfer(file, found, sizeof found, writing) &&
                memcmp(found, tag, sizeof tag) == 0 && transfer(file, &made->place, sizeof made->place, writing) &&
                transfer(file, play, offsetof(script, moments), writing) && play->frames <= MOST_FRAMES &&
                transfer(file, made->recorded.frames, sizeof(recorded_frame) * play->frames, writing);
    bench_require(done && fclose(file) == 0, writing ? "the file of --survey could not be written"
                                                     : "the file of --survey is damaged or from another version");
}

void make_survey(survey* made, const char* path) {
    FILE* kept = path != nullptr ? fopen(path, "rb") : nullptr;
    if (kept != nullptr) {
        transfer_survey(made, kept, false);
    } else {
        inspect_engine(&made->place, &made->play);
        drive_rival(&made->place, &made->play, take_turns, (tuning){}, &made->recorded);
    }
    if (kept == nullptr && path != nullptr) {
        transfer_survey(made, fopen(path, "wb"), true);
    }
    double* scratch = khora_allocate(nullptr, made->play.frames, sizeof *scratch);
    bench_require(scratch != nullptr, "memory");
    write_costs(made, scratch);
    build_ladders(made, scratch);
    khora_release(nullptr, scratch);
}
