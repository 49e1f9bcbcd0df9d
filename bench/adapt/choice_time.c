// The choice lies between the last `extract` and the first phase, so an agent and a hook can time it from outside.
// The load cuts often, so that many frames have to solve the knapsack afresh.
#include "choice_time.h"

#include "rig.h"

#include <math.h>
#include <stdio.h>

enum { WARM_FRAMES = 3000, TIMED_FRAMES = 3000, CUT_EVERY = 60 };

typedef struct stopwatch {
    int64_t began;
    double microseconds;
} stopwatch;

static khora_result start(void* state, khora_engine_context*, float* counters) {
    counters[0] = 0;
    ((stopwatch*)state)->began = khora_now(nullptr);
    return KHORA_OK;
}

static khora_result stop(void* state, khora_engine_context*) {
    stopwatch* watch = state;
    watch->microseconds = (double)(khora_now(nullptr) - watch->began) / 1000;
    return KHORA_OK;
}

static khora_result rest(void*, khora_engine_context*) {
    return KHORA_OK;
}

typedef struct named_agents {
    rig_agent agents[100];
    char names[100][16];
    double all[TIMED_FRAMES];
    double at_cuts[TIMED_FRAMES / CUT_EVERY];
} named_agents;

static void draw_agents(named_agents* set, const int* sizes, int size_count, int count, khora_random* random) {
    for (int a = 0; a < count; a++) {
        snprintf(set->names[a], sizeof set->names[a], "agent %d", a);
        set->agents[a] = (rig_agent){.info.name = set->names[a], .has_counter = true};
        float cpu = khora_random_between(random, 2, 30) / (float)count;
        float gpu = khora_random_between(random, 2, 30) / (float)count;
        int size = sizes[a % size_count];
        for (int s = 0; s < size; s++) {
            char name[KHORA_NAME_SIZE];
            snprintf(name, sizeof name, "Lane@%d", s);
            float share = powf(6, (float)(s + 1) / (float)size - 1);
            rig_offer(&set->agents[a], name, sqrtf((float)(s + 1) / (float)size), cpu * share, gpu * share);
        }
    }
}

static void time_menu(const bench_run* run, const char* name, const int* sizes, int size_count, int count,
                      double limit) {
    if (!bench_wants(run, name)) {
        return;
    }
    khora_random random = {7};
    named_agents* set = khora_allocate(nullptr, 1, sizeof *set);
    bench_require(set != nullptr, "memory");
    draw_agents(set, sizes, size_count, count, &random);
    rig machine = {.agents = set->agents, .agent_count = count, .gpu_delay = 3};
    stopwatch watch = {};
    khora_agent starter = {
        .info = {.name = "stopwatch", .state = &watch, .timing.phases = KHORA_PHASE_FINALIZE, .extract = start},
        .execute = rest,
    };
    khora_hook stopper = {.point = KHORA_HOOK_BEFORE_PHASE, .phases = KHORA_PHASE_INIT, .run = stop, .state = &watch};
    khora_error error;
    bench_require(rig_start(&machine, (khora_runtime_desc){.gorna.gpu = KHORA_GPU_HARDWARE}, &error) &&
                      khora_add_agent(machine.runtime, &starter, &error).generation != 0 &&
                      khora_add_hook(machine.runtime, &stopper, &error) == KHORA_OK,
                  error.message);
    for (int frame = -WARM_FRAMES; frame < TIMED_FRAMES; frame++) {
        for (int a = 0; a < count; a++) {
            rig_agent* agent = &set->agents[a];
            agent->counter = frame % CUT_EVERY == 0 ? khora_random_between(&random, 0.5f, 3) : agent->counter;
            agent->scale[CPU] = agent->counter * rig_noise(&random, 0.04f);
            agent->scale[GPU] = agent->counter * rig_noise(&random, 0.04f);
        }
        rig_frame(&machine);
        if (frame >= 0) {
            set->all[frame] = watch.microseconds;
            set->at_cuts[frame / CUT_EVERY] += frame % CUT_EVERY == 0 ? watch.microseconds : 0;
        }
    }
    bench_require(machine.switches > TIMED_FRAMES / CUT_EVERY, "the timed choices must switch strategies");
    // Medians of short stretches, so that the mean leaves out the times at which the process was not running.
    double stretches[TIMED_FRAMES / CUT_EVERY] = {};
    for (int frame = 0; frame < TIMED_FRAMES; frame++) {
        stretches[frame / CUT_EVERY] += set->all[frame] / (double)CUT_EVERY;
    }
    double mean = bench_median(stretches, KHORA_COUNT(stretches));
    char at_cut[64];
    snprintf(at_cut, sizeof at_cut, "%s-at-cut", name);
    bench_report(run, name, "us", mean, limit, "the limit");
    bench_report(run, at_cut, "us", bench_median(set->at_cuts, KHORA_COUNT(set->at_cuts)), limit, "the limit");
    khora_runtime_destroy(machine.runtime);
    khora_release(nullptr, set);
}

void time_choices(const bench_run* run) {
    // As many strategies as the built-in agents have.
    static const int built_in[] = {36, 8, 6, 5, 4, 3};
    static const int eight[] = {8};
    time_menu(run, "choice-built-in", built_in, KHORA_COUNT(built_in), KHORA_COUNT(built_in), 5);
    time_menu(run, "choice-100-agents", eight, 1, 100, 50);
}
