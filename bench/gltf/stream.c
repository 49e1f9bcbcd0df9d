#include "stream.h"

#include <khora/engine.h>

#include <stdlib.h>
#include <string.h>

// Frames are counted for a while after the model is ready, since its first draws may need new pipelines.
enum { WARM_UP_SECONDS = 2, SECONDS_AFTER = 1 };

typedef struct tally {
    int frames;
    int missed;
    double worst_ms;
    double worst_agent_ms; // The assets agent's own.
} tally;

static void count_frame(void* state, const khora_record* record) {
    tally* counted = state;
    if (record->type != KHORA_RECORD_FRAME) {
        return;
    }
    const khora_frame_record* frame = &record->as.frame;
    counted->frames++;
    counted->missed += frame->ms > frame->target_ms;
    counted->worst_ms = fmax(counted->worst_ms, frame->ms);
    for (int i = 0; i < frame->agent_count; i++) {
        if (strcmp(frame->agents[i].name, "assets") == 0) {
            counted->worst_agent_ms = fmax(counted->worst_agent_ms, frame->agents[i].cpu_ms);
        }
    }
}

static void run_frames(khora_engine* engine, int count) {
    for (int i = 0; i < count; i++) {
        khora_error error = {.message = "the engine goes on"};
        bench_require(khora_engine_next_frame(engine, &error) == KHORA_PENDING, error.message);
    }
}

static void build_scene(khora_engine* engine) {
    khora_add_camera(engine, (khora_vec3){0.5f, 0.6f, 1.1f}, (khora_vec3){0, 0.3f, 0});
    khora_add_light(engine, &(khora_light){KHORA_LIGHT_DIRECTIONAL, .intensity = 3}, (khora_vec3){2, 4, 3});
    khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_PLANE, .size = {20, 0, 20}}, nullptr, (khora_vec3){});
    khora_random random = {1};
    for (int i = 0; i < 100; i++) {
        khora_vec3 place = {khora_random_between(&random, -5, 3), 0.1f, 0};
        place.z = khora_random_between(&random, -8, -1);
        khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_SPHERE, .radius = 0.1f, .segments = 16}, nullptr, place);
    }
}

// Returns the milliseconds from the request until the model was ready.
static double stream_in(khora_engine* engine, const char* path) {
    khora_assets* assets = khora_engine_assets(engine);
    int64_t start = khora_now(nullptr);
    khora_asset model = khora_model_request(assets, path, nullptr);
    khora_spawn_model(khora_engine_world(engine), assets, &(khora_spawn_desc){.model = model}, nullptr);
    while (khora_model_status(assets, model).state < KHORA_LOAD_READY) {
        run_frames(engine, 1);
    }
    bench_require(khora_model_get(assets, model) != nullptr, "the model loads");
    return (double)(khora_now(nullptr) - start) * 1e-6;
}

void run_stream(const bench_run* run) {
    char path[1024];
    if (!bench_data_path(path, sizeof path, "gltf/FlightHelmet/glTF/FlightHelmet.gltf")) {
        return;
    }
    int fps = (int)strtol(bench_option(run, "--fps", "60"), nullptr, 10);
    int height = (int)strtol(bench_option(run, "--height", "1080"), nullptr, 10);
    khora_engine_desc desc = {.headless = true, .width = height * 16 / 9, .height = height, .runtime.target_fps = fps};
    khora_error error = {};
    khora_engine* engine = khora_engine_create(&desc, &error);
    bench_require(engine != nullptr, error.message);
    tally counted = {};
    khora_observer observer = {count_frame, &counted};
    bench_require(khora_add_observer(khora_engine_runtime(engine), observer, &error) == KHORA_OK, error.message);
    build_scene(engine);
    run_frames(engine, WARM_UP_SECONDS * fps);

    counted = (tally){};
    double ready_ms = stream_in(engine, path);
    run_frames(engine, SECONDS_AFTER * fps);
    tally loading = counted;
    counted = (tally){};
    run_frames(engine, loading.frames);
    bench_require(loading.frames > 0 && counted.frames > 0, "frames are counted");

    bench_report(run, "stream-missed", "frames", loading.missed, counted.missed, "as many frames afterwards");
    bench_report(run, "stream-worst-frame", "ms", loading.worst_ms, 1000.0 / fps, "the target");
    bench_report(run, "stream-worst-agent", "ms", loading.worst_agent_ms, 1000.0 / fps, "the target");
    bench_report(run, "stream-until-ready", "ms", ready_ms, 1000.0 / fps, "one frame");
    const char* picture = bench_option(run, "--picture", nullptr);
    bench_require(picture == nullptr || khora_engine_screenshot(engine, picture, &error) == KHORA_OK, error.message);
    khora_engine_destroy(engine);
}
