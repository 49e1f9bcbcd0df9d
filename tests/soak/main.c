// Looks for crashes, invalid GPU calls and leaks. With no options it makes one short run of fixed length.
//
//   --seconds S    one engine, in real time
//   --pair S       two at once, on two threads
//   --lifetimes N  creates an engine, draws a frame and destroys it, that many times
//   --seed N       default 1
//   --verbose      prints every action and message
#include "soak.h"

#include <getopt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { FPS = 15, EPISODE_FRAMES = 120, BAD_USAGE = 2 };

typedef struct trial {
    soak_desc desc;
    double seconds;
    int measures; // How many of them are this engine's alone.
} trial;

static void require_no_growth(soak_level before, soak_level after, int measures) {
    soak_print_level("  before", before);
    soak_print_level("  after ", after);
    const char* grown = soak_find_growth(before, after, measures);
    soak_require(grown == nullptr, "the number of %s has grown", grown);
}

static soak_level play(soak* run, int episode) {
    soak_level level = soak_play_episode(run, episode);
    if (run->desc.is_verbose) {
        soak_print_level("at rest", level);
    }
    return level;
}

// Caches and pools rightly grow to the most that was ever asked of them. So new episodes fill a third of the time,
// and are played again, for what timing kept out of the caches. A third round asks for nothing new, and must end no
// higher.
static void* run_trial(void* argument) {
    const trial* wanted = argument;
    soak* run = soak_create(&wanted->desc);
    int64_t start = khora_now(nullptr);
    soak_level before = {};
    int episodes = 0;
    do {
        before = soak_higher_level(before, play(run, episodes++));
    } while ((double)(khora_now(nullptr) - start) < 1e9 * wanted->seconds / 3);
    for (int i = 0; i < episodes; i++) {
        before = soak_higher_level(before, play(run, i));
    }
    soak_level after = {};
    for (int i = 0; i < episodes || (double)(khora_now(nullptr) - start) < 1e9 * wanted->seconds; i++) {
        after = play(run, i % episodes);
    }
    printf("seed %llu on %s: %.0f s, %llu frames, %llu actions, %d lane failures, %zu sample models\n",
           (unsigned long long)run->desc.seed, khora_engine_adapter(run->engine),
           (double)(khora_now(nullptr) - start) * 1e-9, (unsigned long long)khora_engine_time(run->engine)->frame,
           (unsigned long long)run->actions, (int)run->failures_made, run->samples.gl_pathc);
    require_no_growth(before, after, wanted->measures);
    soak_destroy(run);
    return nullptr;
}

static void run_pair(soak_desc desc, double seconds) {
    trial trials[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        desc.seed++;
        trials[i] = (trial){desc, seconds, SOAK_RESIDENT_BYTES};
        soak_require(pthread_create(&threads[i], nullptr, run_trial, &trials[i]) == 0, "cannot start a thread");
    }
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], nullptr);
    }
}

static void live_once(soak_meter* meter) {
    khora_engine_desc desc = {
        .width = 16, .height = 16, .headless = true, .no_sky = true, .runtime.allocator = soak_meter_hooks(meter)};
    khora_error error;
    khora_engine* engine = khora_engine_create(&desc, &error);
    soak_require(engine != nullptr && khora_engine_frame(engine, &error) == KHORA_OK, "%s", error.message);
    khora_engine_destroy(engine);
    soak_require(meter->allocations == 0, "%ld allocations outlived the engine", (long)meter->allocations);
}

// The first few load libraries, which stay.
static void run_lifetimes(long count) {
    soak_meter meter = {};
    soak_level before = {};
    for (long i = 0; i < count; i++) {
        live_once(&meter);
        before = i <= count / 10 ? soak_higher_level(before, soak_read_level(&meter, 0)) : before;
    }
    printf("%ld engines, one after another\n", count);
    require_no_growth(before, soak_read_level(&meter, 0), SOAK_MEASURES);
}

// A leak shows in every repeat of an episode, whereas a cache that timing left unfilled grows once. It ends by planting
// a leak, to show that one would be seen.
static void run_briefly(soak_desc desc) {
    desc = (soak_desc){desc.seed, .episode_frames = 40, .is_verbose = desc.is_verbose};
    soak* run = soak_create(&desc);
    soak_level before = play(run, 0);
    soak_level after = play(run, 0);
    for (int i = 0; i < 4 && soak_find_growth(before, after, SOAK_RESIDENT_BYTES) != nullptr; i++) {
        before = soak_higher_level(before, after);
        after = play(run, 0);
    }
    require_no_growth(before, after, SOAK_RESIDENT_BYTES);
    for (int i = 0; i < 20; i++) {
        khora_mesh_from_shape(khora_engine_assets(run->engine), &(khora_shape){}, nullptr);
    }
    run->desc.episode_frames = 0;
    soak_require(soak_find_growth(before, play(run, 0), SOAK_RESIDENT_BYTES), "a planted leak went unseen");
    soak_destroy(run);
}

int main(int count, char** arguments) {
    enum { SECONDS, PAIR, LIFETIMES, SEED, VERBOSE, OPTIONS };
    static const struct option options[OPTIONS + 1] = {
        {"seconds", required_argument, .val = SECONDS},     {"pair", required_argument, .val = PAIR},
        {"lifetimes", required_argument, .val = LIFETIMES}, {"seed", required_argument, .val = SEED},
        {"verbose", no_argument, .val = VERBOSE},
    };
    long values[OPTIONS] = {[SEED] = 1};
    for (int option; (option = getopt_long(count, arguments, "", options, nullptr)) != -1;) {
        if (option >= OPTIONS) {
            return BAD_USAGE;
        }
        values[option] = option == VERBOSE ? 1 : strtol(optarg, nullptr, 10);
    }
    setvbuf(stdout, nullptr, _IOLBF, 0);
    soak_desc desc = {(uint64_t)values[SEED], EPISODE_FRAMES, FPS, true, values[VERBOSE] != 0};
    if (values[SECONDS] > 0) {
        run_trial(&(trial){desc, (double)values[SECONDS], SOAK_MEASURES});
    }
    if (values[PAIR] > 0) {
        run_pair(desc, (double)values[PAIR]);
    }
    if (values[LIFETIMES] > 0) {
        run_lifetimes(values[LIFETIMES]);
    }
    if (values[SECONDS] <= 0 && values[PAIR] <= 0 && values[LIFETIMES] <= 0) {
        run_briefly(desc);
    }
    return 0;
}
