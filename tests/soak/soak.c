#include "files.h"

#include <khora/gpu.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ACTIONS_A_FRAME = 2, QUIET_FRAMES = 8, MOST_SETTLING_FRAMES = 1000 };

void soak_require(bool condition, const char* format, ...) {
    if (!condition) {
        va_list arguments;
        va_start(arguments, format);
        fputs("soak: ", stderr);
        vfprintf(stderr, format, arguments);
        fputs("\n", stderr);
        va_end(arguments);
        _Exit(1); // Another engine may still be running.
    }
}

// Every fault that an action plants names itself or its shader. A model may be read while it is being rewritten.
static void take_message(void* context, khora_log_level level, const char* message) {
    soak* run = context;
    bool is_planted = strstr(message, "injected") || strstr(message, ".wgsl") || strstr(message, "/model-");
    bool is_complaint = level == KHORA_LOG_ERROR && !is_planted;
    run->complaints += is_complaint;
    if (is_complaint || run->desc.is_verbose) {
        printf("  %s\n", message);
    }
}

static khora_result attach_telemetry(void* state, khora_runtime* runtime, khora_error* error) {
    soak* run = state;
    run->log = khora_log_writer_open(runtime, soak_path_of(run, "log.jsonl").text, error);
    run->trace = run->log != nullptr ? khora_trace_writer_open(runtime, "/dev/null", error) : nullptr;
    return run->trace != nullptr ? KHORA_OK : error->code;
}

static void set_stage(khora_engine* engine) {
    khora_add_camera(engine, (khora_vec3){0, 5, 11}, (khora_vec3){0, 1, 0});
    khora_add_light(engine, &(khora_light){KHORA_LIGHT_DIRECTIONAL, .intensity = 2}, (khora_vec3){3, 8, 4});
    khora_entity floor = khora_add_shape(engine, &(khora_shape){.size = {14, 1, 14}}, nullptr, (khora_vec3){0, -1, 0});
    khora_collider_set(khora_engine_world(engine), floor, &(khora_collider){.size = {14, 1, 14}});
}

soak* soak_create(const soak_desc* desc) {
    soak* run = khora_allocate(nullptr, 1, sizeof *run);
    soak_require(run != nullptr, "out of memory");
    run->desc = *desc;
    soak_create_files(run);
    khora_lane failing = soak_failing_render_lane(run);
    khora_engine_desc engine = {
        .width = SOAK_WIDTH,
        .height = SOAK_HEIGHT,
        .headless = true,
        .shader_directory = run->folder,
        .runtime = {desc->fps, .allocator = soak_meter_hooks(&run->meter), .logger = {take_message, run}},
        .render = {.lanes = &failing, .lane_count = 1},
        .before_agents = attach_telemetry,
        .state = run,
    };
    khora_error error;
    run->engine = khora_engine_create(&engine, &error);
    soak_require(run->engine != nullptr, "%s", error.message);
    soak_add_failing_agent(run);
    set_stage(run->engine);
    return run;
}

static void act(soak* run) {
    const soak_action* const lists[] = {soak_population_actions, soak_steering_actions, soak_fault_actions};
    const soak_action* chosen = lists[0];
    int weights = 0;
    for (int i = 0; i < KHORA_COUNT(lists); i++) {
        for (const soak_action* action = lists[i]; action->name != nullptr; action++) {
            weights += action->weight;
            chosen = soak_below(run, weights) < action->weight ? action : chosen;
        }
    }
    if (run->desc.is_verbose) {
        printf("frame %llu: %s\n", (unsigned long long)khora_engine_time(run->engine)->frame, chosen->name);
    }
    // With numbers of its own, so that what it finds does not change which actions follow.
    khora_random next = {khora_random_bits(&run->random)};
    chosen->act(run);
    run->random = next;
    run->actions++;
}

static void play_frame(soak* run) {
    khora_error error = {};
    khora_result result = run->desc.fps > 0 ? khora_engine_next_frame(run->engine, &error)
                                            : khora_engine_advance(run->engine, 0.05, &error);
    soak_require(result == KHORA_OK || result == KHORA_PENDING, "a frame failed: %s", error.message);
    soak_require(khora_gpu_count(khora_engine_gpu(run->engine)).faults == 0, "WebGPU found a call invalid");
    soak_require(run->complaints == 0, "the engine logged an error that no action asked for");
}

// Voices fade, loads are called off and shaders are rebuilt in the background, so this waits for stillness.
static soak_level settle(soak* run) {
    khora_gpu* gpu = khora_engine_gpu(run->engine);
    long last = 0;
    for (int frame = 0, quiet = 0; quiet < QUIET_FRAMES; frame++) {
        soak_require(frame < MOST_SETTLING_FRAMES, "an empty world does not come to rest");
        play_frame(run);
        khora_error error;
        soak_require(khora_engine_frame(run->engine, &error) == KHORA_OK, "a frame failed: %s", error.message);
        khora_gpu_wait(gpu);
        long held = run->meter.allocations + (long)khora_gpu_count(gpu).objects;
        quiet = held == last && khora_read_audio(khora_engine_audio(run->engine)).voices == 0 ? quiet + 1 : 0;
        last = held;
    }
    return soak_read_level(&run->meter, khora_gpu_count(gpu).objects);
}

soak_level soak_play_episode(soak* run, int episode) {
    run->random.state = khora_hash(run->desc.seed, &episode, sizeof episode);
    for (int frame = 0; frame < run->desc.episode_frames; frame++) {
        for (int i = 0; i < ACTIONS_A_FRAME; i++) {
            act(run);
        }
        soak_draw_interface(run);
        play_frame(run);
    }
    soak_clear_population(run);
    soak_clear_steering(run);
    soak_clear_faults(run);
    return settle(run);
}

void soak_destroy(soak* run) {
    khora_engine_destroy(run->engine);
    khora_error error = {};
    soak_path log = soak_path_of(run, "log.jsonl");
    soak_require(khora_trace_writer_close(run->trace, &error) == KHORA_OK &&
                     khora_log_writer_close(run->log, &error) == KHORA_OK &&
                     khora_replay_log(log.text, nullptr, &error) == KHORA_OK &&
                     khora_write_report(log.text, "/dev/null", nullptr, &error) == KHORA_OK,
                 "%s", error.message);
    soak_require(run->complaints == 0, "the engine logged an error that no action asked for");
    soak_require(run->meter.allocations == 0, "%ld allocations outlived the engine", (long)run->meter.allocations);
    soak_destroy_files(run);
    khora_release(nullptr, run);
}
