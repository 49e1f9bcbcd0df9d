// Times one frame of a task graph, in turns with the peers. Options: --case NAME, --threads N, --json.
// `--case scaling` compares N threads with one instead, over many sizes of work.
#include "workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

constexpr int64_t MICROSECOND = 1000;
constexpr int64_t FRAME_PAUSE = 16000 * MICROSECOND;

enum { ROUNDS = 5, WARM_UP = 4, SAMPLES = 12, MOST_ENTRANTS = 4 };

typedef struct entrant {
    const contender* contender;
    workload work;
    task* tasks;
    void* graph;
    int64_t frames;
    int sample_count;
    double samples[ROUNDS * SAMPLES];
    double processor_time; // Nanoseconds, in the sampled frames and the pauses before them.
    double wall_time;
    double microseconds; // The median frame.
} entrant;

static int task_count(const workload* work) {
    return work->layers * work->width;
}

// Back to back, frames are too short to time singly, so a sample is the mean over about 2 ms of them.
static double take_sample(entrant* self, frame_function* frame) {
    int64_t guess = task_count(&self->work) * (self->work.duration + 30);
    int64_t frames = self->work.pause > 0 ? 1 : 1 + 2000 * MICROSECOND / guess;
    if (self->work.pause > 0) {
        khora_sleep_until(nullptr, khora_now(nullptr) + self->work.pause);
    }
    int64_t began = khora_now(nullptr);
    for (int64_t i = 0; i < frames; i++) {
        frame(self->graph);
    }
    double time = (double)(khora_now(nullptr) - began) / (double)frames;
    self->frames += frames;
    return time / MICROSECOND;
}

static void check_order(entrant* self, bool checks) {
    for (int i = 0; i < task_count(&self->work); i++) {
        bench_require(self->tasks[i].runs == self->frames, "a task did not run once a frame");
        bench_require(!self->tasks[i].misordered, "a task ran before its dependencies");
        self->tasks[i].checks_order = checks;
    }
}

static void take_turn(void* state, frame_function* frame, void*) {
    entrant* self = state;
    check_order(self, true);
    for (int i = 0; i < WARM_UP; i++) {
        take_sample(self, frame);
    }
    check_order(self, false);
    clock_t processor_before = clock();
    int64_t wall_before = khora_now(nullptr);
    for (int i = 0; i < SAMPLES; i++) {
        self->samples[self->sample_count++] = take_sample(self, frame);
    }
    self->processor_time += (double)(clock() - processor_before) * 1e9 / CLOCKS_PER_SEC;
    self->wall_time += (double)(khora_now(nullptr) - wall_before);
    check_order(self, false);
}

static void race(entrant* entrants, int count) {
    for (int i = 0; i < count; i++) {
        entrants[i].tasks = make_tasks(&entrants[i].work);
        entrants[i].graph = entrants[i].contender->create(&entrants[i].work, entrants[i].tasks);
    }
    for (int turn = 0; turn < ROUNDS * count; turn++) {
        entrant* self = &entrants[turn % count];
        khora_sleep_until(nullptr, khora_now(nullptr) + FRAME_PAUSE); // Lets the last entrant's workers fall asleep.
        self->contender->drive(self->graph, take_turn, self);
    }
    for (int i = 0; i < count; i++) {
        entrants[i].microseconds = bench_median(entrants[i].samples, (size_t)entrants[i].sample_count);
        entrants[i].contender->destroy(entrants[i].graph);
        khora_release(nullptr, entrants[i].tasks);
    }
}

// The share of one core that went on anything but the tasks' bodies.
static double idle_percent(const entrant* self) {
    double bodies = (double)self->sample_count * task_count(&self->work) * (double)self->work.duration;
    return 100 * (self->processor_time - bodies) / self->wall_time;
}

static void compare_with_peers(const bench_run* run, const char* name, const contender* ours, workload work) {
    if (!bench_wants(run, name)) {
        return;
    }
    entrant entrants[MOST_ENTRANTS] = {{.contender = ours, .work = work},
                                       {.contender = &taskflow_contender, .work = work},
                                       {.contender = &taskflow_corun_contender, .work = work},
                                       {.contender = &tbb_contender, .work = work}};
    race(entrants, MOST_ENTRANTS);
    const entrant* best = &entrants[1];
    for (int i = 2; i < MOST_ENTRANTS; i++) {
        best = entrants[i].microseconds < best->microseconds ? &entrants[i] : best;
    }
    bench_report(run, name, "us", entrants[0].microseconds, best->microseconds, best->contender->name);
    if (strcmp(name, "cold-2us") == 0) {
        bench_report(run, "cold-2us-idle-cpu", "% of a core", idle_percent(&entrants[0]), idle_percent(best),
                     best->contender->name);
    }
}

static void compare_with_one_thread(const bench_run* run, workload work) {
    entrant entrants[2] = {{.contender = &khora_contender, .work = work},
                           {.contender = &khora_contender, .work = work}};
    entrants[1].work.threads = 1;
    race(entrants, 2);
    char name[64];
    snprintf(name, sizeof name, "%s-%dx%d-%gus", work.pause > 0 ? "cold" : "hot", work.layers, work.width,
             (double)work.duration / MICROSECOND);
    bench_report(run, name, "us", entrants[0].microseconds, entrants[1].microseconds, "Khora, one thread");
}

static void measure_scaling(const bench_run* run, int threads) {
    const int64_t durations[] = {0, 200, 700, 2 * MICROSECOND, 10 * MICROSECOND, 50 * MICROSECOND};
    for (int64_t pause = 0; pause <= FRAME_PAUSE; pause += FRAME_PAUSE) {
        for (int width = 8; width <= 64; width *= 8) {
            for (int i = 0; i < KHORA_COUNT(durations); i++) {
                compare_with_one_thread(run, (workload){8, width, durations[i], pause, threads});
            }
        }
    }
}

int main(int argument_count, char** arguments) {
    bench_run run = {"scheduler", argument_count, arguments};
    int threads = (int)strtol(bench_option(&run, "--threads", "2"), nullptr, 10);
    bench_require(threads > 0, "--threads needs a positive number");
    if (strcmp(bench_option(&run, "--case", ""), "scaling") == 0) {
        measure_scaling(&run, threads);
    }
    compare_with_peers(&run, "hot-empty", &khora_contender, (workload){8, 8, 0, 0, threads});
    compare_with_peers(&run, "cold-empty", &khora_contender, (workload){8, 8, 0, FRAME_PAUSE, threads});
    compare_with_peers(&run, "cold-2us", &khora_contender, (workload){8, 8, 2 * MICROSECOND, FRAME_PAUSE, threads});
    compare_with_peers(&run, "cold-50us", &khora_contender, (workload){8, 8, 50 * MICROSECOND, FRAME_PAUSE, threads});
    compare_with_peers(&run, "agents-6000", &khora_contender, (workload){75, 80, 0, 0, threads});
    compare_with_peers(&run, "agents-6000-deep", &khora_contender, (workload){750, 8, 0, 0, threads});
    compare_with_peers(&run, "hot-empty-stock", &khora_stock_contender, (workload){8, 8, 0, 0, threads});
    return 0;
}
