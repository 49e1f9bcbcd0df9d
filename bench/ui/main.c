// What the inspector adds to a frame of 1280x720 at 60 a second, in a world of 100,000 entities and with a full stream.
//
// A time is the CPU time of the frame thread, which has no workers here, so it includes recording and submitting.
#include "support/support.h"

#include <khora/khora.h>

#include <stdio.h>
#include <time.h>

enum { ENTITIES = 100000, ROUNDS = 5, FRAMES = 18, PAGES = KHORA_PAGE_CONTROLS + 1 };

static const double limit_ms = 0.3;

static double thread_ms() {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static khora_engine* start_engine(bool no_inspector) {
    khora_engine_desc desc = {.headless = true,
                              .no_sky = true,
                              .no_inspector = no_inspector,
                              .runtime = {.target_fps = 60, .threads = 1, .gorna.quality = KHORA_QUALITY_MIN}};
    khora_error error;
    khora_engine* engine = khora_engine_create(&desc, &error);
    bench_require(engine != nullptr, error.message);
    khora_world* world = khora_engine_world(engine);
    khora_add_camera(engine, (khora_vec3){0, 0, 5}, (khora_vec3){});
    for (int i = 0; i < ENTITIES; i++) {
        khora_set_name(world, KHORA_ENTITY(world, khora_transform_value(nullptr)), "A crate in the warehouse", nullptr);
    }
    khora_entity lamp = khora_add_light(engine, &(khora_light){.intensity = 5}, (khora_vec3){0, 1, 0});
    khora_inspector_select(khora_engine_inspector(engine), lamp);

    // A pin's reason is short, so the stream is filled by a target that keeps changing.
    khora_runtime* runtime = khora_engine_runtime(engine);
    khora_gorna_desc lowest = khora_gorna_settings(runtime);
    khora_configure_gorna(runtime, &(khora_gorna_desc){.gpu = lowest.gpu}, nullptr);
    for (int frame = 0; frame < 60; frame++) {
        khora_set_target_fps(runtime, frame / 10 % 2 == 0 ? 30 : 5000, nullptr);
        bench_require(khora_engine_advance(engine, 0, &error) == KHORA_OK, error.message);
    }
    khora_set_target_fps(runtime, 60, nullptr);
    khora_configure_gorna(runtime, &lowest, nullptr);
    return engine;
}

typedef struct cost {
    double cpu_ms;
    double gpu_ms;
} cost;

static void offer(khora_engine* engine, khora_event event) {
    bench_require(khora_inspector_take_event(khora_engine_inspector(engine), &event), "it is not open");
}

static void point_at(khora_engine* engine, float y) {
    offer(engine, (khora_event){KHORA_EVENT_POINTER, .value = {khora_engine_size(engine).x - 12, y}});
}

// The mean of a few frames. With `drags`, the pointer moves over the inspector in each.
static cost time_frames(khora_engine* engine, int count, bool drags) {
    cost sum = {};
    for (int frame = 0; frame < count; frame++) {
        khora_runtime_pace(khora_engine_runtime(engine));
        double start = thread_ms();
        if (drags) {
            point_at(engine, 200 + (float)frame);
        }
        bench_require(khora_engine_frame(engine, nullptr) == KHORA_OK, "a frame failed");
        sum.cpu_ms += thread_ms() - start;
        sum.gpu_ms += khora_read_gorna(khora_engine_runtime(engine)).gpu_ms;
    }
    return (cost){sum.cpu_ms / count, sum.gpu_ms / count};
}

typedef struct rounds {
    double watched[PAGES][ROUNDS]; // These two are over and above the closed inspector.
    double dragged[PAGES][ROUNDS];
    double closed_gpu[ROUNDS];
    double open_gpu[ROUNDS];
} rounds;

static void run_round(khora_engine* engine, rounds* times, int round) {
    khora_inspector* inspector = khora_engine_inspector(engine);
    khora_inspector_close(inspector);
    time_frames(engine, 3, false);
    cost closed = time_frames(engine, 2 * FRAMES, false);
    times->closed_gpu[round] = closed.gpu_ms;
    for (int page = KHORA_PAGE_AGENTS; page < PAGES; page++) { // The stream stands beside each.
        khora_inspector_open(inspector, (khora_inspector_page)page);
        time_frames(engine, 6, false);
        cost watched = time_frames(engine, FRAMES, false);
        times->watched[page][round] = watched.cpu_ms - closed.cpu_ms;

        // On the panel's margin, where a drag changes nothing but has every frame laid out afresh.
        point_at(engine, 200);
        offer(engine, (khora_event){KHORA_EVENT_PRESS, KHORA_MOUSE_LEFT});
        times->dragged[page][round] = time_frames(engine, FRAMES, true).cpu_ms - closed.cpu_ms;
        offer(engine, (khora_event){KHORA_EVENT_RELEASE, KHORA_MOUSE_LEFT});
        times->open_gpu[round] = page == KHORA_PAGE_AGENTS ? watched.gpu_ms : times->open_gpu[round];
    }
}

static void measure_open(const bench_run* run) {
    static const char* const names[PAGES] = {"stream", "agents", "threads", "memory", "world", "controls"};
    khora_engine* engine = start_engine(false);
    rounds times;
    for (int round = 0; round < ROUNDS; round++) {
        run_round(engine, &times, round);
    }
    for (int page = KHORA_PAGE_AGENTS; page < PAGES; page++) {
        char name[32];
        bench_report(run, names[page], "ms", bench_median(times.watched[page], ROUNDS), limit_ms, "the limit");
        snprintf(name, sizeof name, "%s-dragged", names[page]);
        bench_report(run, name, "ms", bench_median(times.dragged[page], ROUNDS), limit_ms, "the limit");
    }
    bench_report(run, "gpu", "ms", bench_median(times.open_gpu, ROUNDS), bench_median(times.closed_gpu, ROUNDS),
                 "closed");
    khora_engine_destroy(engine);
}

// In one engine, since two differ by more than this does.
static void measure_closed(const bench_run* run) {
    khora_engine* engine = start_engine(true);
    double absent[2 * FRAMES];
    double closed[2 * FRAMES];
    for (int round = 0; round < KHORA_COUNT(closed); round++) {
        time_frames(engine, 1, false);
        absent[round] = time_frames(engine, 3, false).cpu_ms;
        khora_inspector* inspector = khora_inspector_create(khora_engine_runtime(engine), nullptr);
        bench_require(inspector != nullptr, "no inspector");
        time_frames(engine, 1, false);
        closed[round] = time_frames(engine, 3, false).cpu_ms;
        khora_inspector_destroy(inspector);
    }
    bench_report(run, "closed", "ms", bench_median(closed, KHORA_COUNT(closed)),
                 bench_median(absent, KHORA_COUNT(absent)), "no inspector");
    khora_engine_destroy(engine);
}

int main(int argc, char** argv) {
    bench_run run = {"ui", argc, argv};
    if (bench_wants(&run, "closed")) {
        measure_closed(&run);
    }
    if (bench_wants(&run, "open")) {
        measure_open(&run);
    }
    return 0;
}
