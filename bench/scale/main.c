// Every feature at a usual size and at ten times that: the time and the peak memory of each step.
//
//     --case NAME   --rounds N (3)   --threads N (all cores)   --cpu-time (for a busy machine)
#include "scale.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ROUNDS = 15 };

// A process of its own gives each trial a heap that no earlier one has warmed or fragmented.
static trial run_trial(const bench_run* run, const scale_case* story, int count) {
    trial* shared = mmap(nullptr, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    bench_require(shared != MAP_FAILED, "memory for a trial");
    *shared = (trial){.count = count,
                      .threads = (int)strtol(bench_option(run, "--threads", "0"), nullptr, 10),
                      .counts_cpu_time = bench_flag(run, "--cpu-time")};
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        story->run(shared);
        _exit(0);
    }
    int status = -1;
    bench_require(child > 0 && waitpid(child, &status, 0) == child && status == 0, story->name);
    trial result = *shared;
    munmap(shared, sizeof *shared);
    return result;
}

static step_cost median_of(const trial* trials, int rounds, int step) {
    double ms[MOST_ROUNDS];
    double megabytes[MOST_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        ms[round] = trials[round].steps[step].ms;
        megabytes[round] = trials[round].steps[step].megabytes;
    }
    return (step_cost){.ms = bench_median(ms, (size_t)rounds), .megabytes = bench_median(megabytes, (size_t)rounds)};
}

// In JSON, ours is a tenth of the large size's cost, and the peer is the usual size's.
static void report_step(const bench_run* run, const char* story, const char* step, step_cost usual, step_cost large) {
    if (!bench_flag(run, "--json")) {
        printf("  %-20s %10.3f %10.3f %7.1fx %9.1f %9.1f\n", step, usual.ms, large.ms, large.ms / usual.ms,
               usual.megabytes, large.megabytes);
        return;
    }
    char label[128];
    snprintf(label, sizeof label, "%s/%s", story, step);
    bench_report(run, label, "ms", large.ms / 10, usual.ms, "a tenth of the input");
    if (usual.megabytes >= 1) {
        snprintf(label, sizeof label, "%s/%s/memory", story, step);
        bench_report(run, label, "MB", large.megabytes / 10, usual.megabytes, "a tenth of the input");
    }
}

static void run_case(const bench_run* run, const scale_case* story, int rounds) {
    trial usual[MOST_ROUNDS];
    trial large[MOST_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        usual[round] = run_trial(run, story, story->usual);
        large[round] = run_trial(run, story, 10 * story->usual);
    }
    if (!bench_flag(run, "--json")) {
        printf("%s: %d %s\n", story->name, story->usual, story->items);
    }
    for (int step = 0; step < usual[0].step_count; step++) {
        report_step(run, story->name, usual[0].steps[step].name, median_of(usual, rounds, step),
                    median_of(large, rounds, step));
    }
}

int main(int argument_count, char** arguments) {
    static const scale_case* const lists[] = {loading_cases, hierarchy_cases, crowd_cases,  body_cases,
                                              level_cases,   voice_cases,     command_cases};
    bench_run run = {"scale", argument_count, arguments};
    long rounds = strtol(bench_option(&run, "--rounds", "3"), nullptr, 10);
    if (rounds < 1 || rounds > MOST_ROUNDS) {
        fprintf(stderr, "--rounds is from 1 to %d\n", MOST_ROUNDS);
        return 2;
    }
    if (!bench_flag(&run, "--json")) {
        printf("  %-20s %10s %10s %8s %9s %9s\n", "", "usual ms", "10x ms", "growth", "usual MB", "10x MB");
    }
    for (int list = 0; list < KHORA_COUNT(lists); list++) {
        for (const scale_case* story = lists[list]; story->name != nullptr; story++) {
            if (bench_wants(&run, story->name)) {
                run_case(&run, story, (int)rounds);
            }
        }
    }
    return 0;
}
