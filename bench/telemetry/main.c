// What a log and a trace cost a frame, and how long a long log takes to read. A simulated machine runs agents with the
// engine's names and numbers of strategies.
//
//   --hours N    the length of the long log; default 1
//   --keep DIR   leaves run.jsonl and run.html there
#include "adapt/rig.h"
#include "support/support.h"

#include <khora/telemetry.h>

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { AGENTS = 7, FPS = 60, ROUNDS = 5 };

static const char LOG_PATH[] = "run.jsonl";
static const char PAGE_PATH[] = "run.html";

typedef enum recorder { NOTHING, LOG, TRACE } recorder;

typedef struct game {
    rig machine;
    rig_agent agents[AGENTS];
    khora_random random;
    khora_log_writer* log;
    khora_trace_writer* trace;
} game;

static void start_game(game* played, recorder recording, const char* path) {
    static const struct {
        const char* name;
        const char* lane;
        int levels;
        float ms[RESOURCES];
    } kinds[AGENTS] = {
        {"assets", "Upload", 3, {0.3f, 0.1f}},     {"animation", "Skinning", 4, {2, 0.4f}},
        {"physics", "StandardPhysics", 4, {3, 0}}, {"shadow", "ShadowPass", 6, {0.5f, 3}},
        {"render", "ForwardPlus", 20, {2, 14}},    {"audio", "SpatialMixing", 6, {1, 0}},
        {"ui", "Overlay", 1, {0.1f, 0.1f}},
    };
    *played = (game){.machine = {played->agents, AGENTS, .gpu_delay = 2}};
    for (int i = 0; i < AGENTS; i++) {
        played->agents[i] = (rig_agent){.info.name = kinds[i].name, .has_counter = true};
        for (int level = 1; level <= kinds[i].levels; level++) {
            char name[KHORA_NAME_SIZE];
            float share = (float)level / (float)kinds[i].levels;
            snprintf(name, sizeof name, "%s@level-%d", kinds[i].lane, level);
            rig_offer(&played->agents[i], name, sqrtf(share), share * kinds[i].ms[CPU], share * kinds[i].ms[GPU]);
        }
    }
    khora_runtime_desc desc = {.target_fps = FPS, .gorna.gpu = KHORA_GPU_HARDWARE};
    bench_require(rig_create_runtime(&played->machine, desc, nullptr), "a runtime");
    played->log = recording == LOG ? khora_log_writer_open(played->machine.runtime, path, nullptr) : nullptr;
    played->trace = recording == TRACE ? khora_trace_writer_open(played->machine.runtime, path, nullptr) : nullptr;
    bench_require(recording == NOTHING || played->log != nullptr || played->trace != nullptr, "a file to write");
    bench_require(rig_add_agents(&played->machine, nullptr), "the agents");
}

// Each load swells and falls at its own pace, with noise and a rare hitch.
static void play_frame(game* played) {
    for (int i = 0; i < AGENTS; i++) {
        rig_agent* agent = &played->agents[i];
        agent->counter = 1.2f + 0.7f * (float)sin((double)played->machine.frames / (500 + 170 * i));
        agent->scale[CPU] = agent->counter * rig_noise(&played->random, 0.05f);
        agent->scale[GPU] = agent->counter * rig_noise(&played->random, 0.03f);
    }
    played->machine.host_ms = khora_random_below(&played->random, 1000) == 0 ? 20 : 1;
    rig_frame(&played->machine);
}

static void end_game(game* played) {
    khora_runtime_destroy(played->machine.runtime);
    bench_require(khora_log_writer_close(played->log, nullptr) == KHORA_OK, "a whole log");
    bench_require(khora_trace_writer_close(played->trace, nullptr) == KHORA_OK, "a whole trace");
}

// Of every thread.
static double processor_seconds() {
    return (double)clock() / CLOCKS_PER_SEC;
}

// In real time, so that caches are as cold, and the writer wakes as often, as in a game.
static double microseconds_a_frame(recorder recording, int fps, const char* path) {
    static game played;
    start_game(&played, recording, path);
    double began = 0;
    for (int frame = -fps / 6; frame < fps; frame++) {
        began = frame == 0 ? processor_seconds() : began;
        play_frame(&played);
        khora_sleep_until(nullptr, khora_now(nullptr) + 1000000000 / fps);
    }
    double seconds = processor_seconds() - began;
    end_game(&played);
    return 1e6 * seconds / fps;
}

static void measure_recording(const bench_run* run, const char* name, recorder recording, int fps) {
    if (bench_wants(run, name)) {
        double costs[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            costs[round] =
                microseconds_a_frame(recording, fps, LOG_PATH) - microseconds_a_frame(NOTHING, fps, LOG_PATH);
        }
        bench_report(run, name, "us", bench_median(costs, ROUNDS), 1e4 / fps, "1% of a frame");
    }
}

static void write_long_log(const char* path, uint64_t frames) {
    static game played;
    start_game(&played, LOG, path);
    for (uint64_t frame = 1; frame <= frames; frame++) {
        play_frame(&played);
        if (frame % 4000 == 0) {
            khora_sleep_until(nullptr, khora_now(nullptr) + 20000000); // For the writer, on a machine with one core.
        }
    }
    end_game(&played);
}

static double seconds_to_parse(const char* path) {
    int64_t began = khora_now(nullptr);
    FILE* file = fopen(path, "rb");
    bench_require(file != nullptr, "the log");
    char* line = nullptr;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;) {
        json_t* record = json_loadb(line, (size_t)length, 0, nullptr);
        bench_require(record != nullptr, "valid JSON");
        json_decref(record);
    }
    free(line);
    fclose(file);
    return (double)(khora_now(nullptr) - began) * 1e-9;
}

static void measure_reading(const bench_run* run, const char* log, const char* page) {
    const char* const names[] = {"report", "replay"};
    uint64_t frames = (uint64_t)(strtod(bench_option(run, "--hours", "1"), nullptr) * (3600 * FPS));
    double parsing = 0;
    for (int i = 0; i < KHORA_COUNT(names); i++) {
        if (!bench_wants(run, names[i])) {
            continue;
        }
        if (parsing == 0) {
            write_long_log(log, frames);
            parsing = seconds_to_parse(log);
        }
        khora_log_summary summary;
        int64_t began = khora_now(nullptr);
        khora_result result =
            i == 0 ? khora_write_report(log, page, &summary, nullptr) : khora_replay_log(log, &summary, nullptr);
        double seconds = (double)(khora_now(nullptr) - began) * 1e-9;
        bench_require(result == KHORA_OK && summary.frames == frames, "every frame to be read");
        bench_report(run, names[i], "s", seconds, parsing, "jansson, only parsing");
    }
}

int main(int count, char** arguments) {
    bench_run run = {"telemetry", count, arguments};
    char scratch[] = "bench-telemetry-XXXXXX";
    const char* kept = bench_option(&run, "--keep", nullptr);
    const char* folder = kept != nullptr ? kept : mkdtemp(scratch);
    bench_require(folder != nullptr && chdir(folder) == 0, "a folder to write in");
    measure_recording(&run, "trace-60", TRACE, 60);
    measure_recording(&run, "log-60", LOG, 60);
    measure_recording(&run, "log-144", LOG, 144);
    measure_reading(&run, LOG_PATH, PAGE_PATH);
    if (kept == nullptr) {
        remove(LOG_PATH);
        remove(PAGE_PATH);
        return chdir("..") != 0 || rmdir(scratch) != 0;
    }
    return 0;
}
