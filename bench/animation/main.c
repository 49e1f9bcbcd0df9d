// A crowd of Foxes: what posing them costs the CPU, and what a whole frame of them costs with the GPU.
//
//     --case NAME   --foxes N (1,000)   --frames N (120)   --size WxH (1920x1080)   --screenshot PNG
#include "support/support.h"

#include <khora/draw.h>
#include <khora/khora.h>

#include <stdio.h>
#include <stdlib.h>

enum { WARM_UP_FRAMES = 10, MOST_FRAMES = 2000 };

typedef struct crowd {
    khora_world* world;
    khora_assets* assets;
    khora_runtime* runtime;
    khora_animation* animation;
} crowd;

typedef struct settings {
    char path[4096];
    int foxes;
    int frames;
} settings;

static void check(khora_result result, const khora_error* error) {
    bench_require(result == KHORA_OK, error->message);
}

// A square of Foxes, 1.5 m apart, each at its own point in one of the three clips.
static void add_foxes(const crowd* c, const settings* wanted, bool with_every_bone) {
    khora_error error = {};
    khora_spawn_desc spawn = {.model = khora_model_load(c->assets, wanted->path, nullptr, &error)};
    check(error.code, &error);
    const khora_model* model = khora_model_get(c->assets, spawn.model);
    int side = (int)ceil(sqrt(wanted->foxes));
    khora_random random = {1};
    for (int i = 0; i < wanted->foxes; i++) {
        int row = i / side;
        spawn.transform = (khora_transform){
            {1.5f * (float)(i % side) - 0.75f * (float)side, 0, -1.5f * (float)row},
            khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, khora_random_between(&random, -1, 1)),
            {0.01f, 0.01f, 0.01f},
        };
        khora_entity fox = khora_spawn_model(c->world, c->assets, &spawn, &error);
        for (int node = 0; with_every_bone && node < model->node_count; node++) {
            khora_expose_bone(c->animation, fox, model->nodes[node].name, &error);
        }
        khora_playback playback = {.clip_index = i % model->clip_count, .start = khora_random_between(&random, 0, 4)};
        khora_play_clip(c->animation, fox, &playback, &error);
        check(error.code, &error);
    }
}

static khora_transform viewpoint(const settings* wanted) {
    float width = 1.5f * sqrtf((float)wanted->foxes);
    return khora_transform_look_at((khora_vec3){0, 0.3f * width, 0.4f * width}, (khora_vec3){0, 0, -0.3f * width});
}

// What the engine does for the agent, less the drawing.
static khora_result stand_in_for_the_engine(void* state, khora_engine_context* context) {
    khora_transform eye = viewpoint(state);
    khora_view view = {
        .eye = eye.position,
        .rotation = khora_mat4_compose((khora_vec3){}, khora_quat_inverse(eye.rotation), eye.scale),
        .projection = khora_camera_projection((khora_camera){}, 16.0f / 9),
    };
    khora_update_transforms(context->world, context->pool);
    khora_scene_put(context->bus, &(khora_scene){.view = view});
    return KHORA_OK;
}

static crowd make_bare_crowd(settings* wanted, const char* strategy, bool with_every_bone) {
    khora_error error = {};
    crowd c = {.world = khora_world_create(nullptr, &error), .assets = khora_assets_create(nullptr, &error)};
    c.runtime = khora_runtime_create(&(khora_runtime_desc){.world = c.world}, &error);
    check(error.code, &error);
    c.animation = khora_add_animation_agent(c.runtime, c.assets, &error);
    khora_hook hook = {KHORA_HOOK_BEFORE_EXTRACT, .run = stand_in_for_the_engine, .state = wanted, .last = true};
    khora_add_hook(c.runtime, &hook, &error);
    khora_pin(c.runtime, "animation", strategy, &error);
    check(error.code, &error);
    add_foxes(&c, wanted, with_every_bone);
    return c;
}

static double time_bare_frame(const crowd* c) {
    khora_error error = {};
    khora_set_next_delta(c->runtime, 1.0 / 60, nullptr);
    int64_t start = khora_now(nullptr);
    khora_runtime_begin_frame(c->runtime);
    check(khora_runtime_run(c->runtime, &error), &error);
    khora_runtime_end_frame(c->runtime);
    return (double)(khora_now(nullptr) - start) * 1e-6;
}

static void require_same_poses(const crowd* ours, const crowd* peer) {
    size_t count = 0;
    size_t peer_count = 0;
    const khora_vec4* a = khora_animation_poses(ours->animation, &count);
    const khora_vec4* b = khora_animation_poses(peer->animation, &peer_count);
    bench_require(count == peer_count && count > 0, "both have as many joints");
    for (size_t i = 0; i < count; i++) {
        bench_require(a[i].x == b[i].x && a[i].w == b[i].w, "both have the same poses");
    }
}

// The peer is the usual design, in which each bone is an entity that is animated in every frame.
static void compare_posing(const bench_run* run, const char* name, settings* wanted, const char* strategy) {
    if (!bench_wants(run, name)) {
        return;
    }
    const char* exact = "Skinning@every-frame";
    crowd crowds[] = {make_bare_crowd(wanted, strategy, false), make_bare_crowd(wanted, exact, true)};
    double times[2][MOST_FRAMES];
    for (int frame = 0; frame < wanted->frames; frame++) {
        times[0][frame] = time_bare_frame(&crowds[0]);
        times[1][frame] = time_bare_frame(&crowds[1]);
    }
    khora_pin(crowds[0].runtime, "animation", exact, nullptr);
    time_bare_frame(&crowds[0]);
    time_bare_frame(&crowds[1]);
    require_same_poses(&crowds[0], &crowds[1]);
    bench_report(run, name, "ms", bench_median(times[0], wanted->frames), bench_median(times[1], wanted->frames),
                 "ours with every bone exposed");
    for (int i = 0; i < KHORA_COUNT(crowds); i++) {
        khora_runtime_destroy(crowds[i].runtime);
        khora_assets_destroy(crowds[i].assets);
        khora_world_destroy(crowds[i].world);
    }
}

// At full quality, with the sun's shadows. Each frame waits for the GPU, so CPU and GPU time add up.
static void time_whole_frames(const bench_run* run, const settings* wanted) {
    khora_engine_desc desc = {
        .headless = true, .runtime.gorna.quality = KHORA_QUALITY_MAX, .render.fixed_strategy = true};
    char* rest = nullptr;
    desc.width = (int)strtol(bench_option(run, "--size", "1920x1080"), &rest, 10);
    desc.height = *rest == 'x' ? (int)strtol(rest + 1, nullptr, 10) : 0;
    khora_error error = {};
    khora_engine* engine = khora_engine_create(&desc, &error);
    bench_require(engine != nullptr, error.message);
    crowd c = {khora_engine_world(engine), khora_engine_assets(engine), nullptr, khora_engine_animation(engine)};
    add_foxes(&c, wanted, false);
    khora_transform eye = viewpoint(wanted);
    khora_transform_set(c.world, khora_add_camera(engine, eye.position, (khora_vec3){}), &eye);
    khora_add_light(engine, &(khora_light){KHORA_LIGHT_DIRECTIONAL, .intensity = 3}, (khora_vec3){2, 3, 1});
    khora_material grass = {.color = {0.12f, 0.2f, 0.07f}, .roughness = 1};
    khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_PLANE, .size = {400, 1, 400}}, &grass, (khora_vec3){});

    // A software GPU would take minutes over them all.
    int frames = khora_gpu_get_info(khora_engine_gpu(engine))->kind == KHORA_GPU_SOFTWARE ? 5 : wanted->frames;
    double times[MOST_FRAMES];
    for (int frame = -WARM_UP_FRAMES; frame < frames; frame++) {
        int64_t start = khora_now(nullptr);
        check(khora_engine_advance(engine, 1.0 / 60, &error), &error);
        khora_gpu_wait(khora_engine_gpu(engine));
        times[frame < 0 ? 0 : frame] = (double)(khora_now(nullptr) - start) * 1e-6;
    }
    const khora_runtime* runtime = khora_engine_runtime(engine);
    bench_require(khora_agent_outcome(runtime, khora_find_agent(runtime, "render")) == KHORA_OUTCOME_COMPLETED,
                  "it was drawn");
    bench_report(run, "frame", "ms", bench_median(times, frames), 1000.0 / 60, "60 frames a second");
    bench_report(run, "frame-worst", "ms", times[frames - 1], 1000.0 / 60, "60 frames a second");
    const char* screenshot = bench_option(run, "--screenshot", nullptr);
    if (screenshot != nullptr) {
        check(khora_engine_screenshot(engine, screenshot, &error), &error);
    }
    khora_engine_destroy(engine);
}

int main(int argument_count, char** arguments) {
    bench_run run = {"animation", argument_count, arguments};
    settings wanted = {
        .foxes = (int)strtol(bench_option(&run, "--foxes", "1000"), nullptr, 10),
        .frames = (int)strtol(bench_option(&run, "--frames", "120"), nullptr, 10),
    };
    bench_require(wanted.foxes > 0 && wanted.frames > 0 && wanted.frames <= MOST_FRAMES,
                  "--foxes is positive, and --frames from 1 to 2000");
    if (!bench_data_path(wanted.path, sizeof wanted.path, "gltf/Fox/glTF-Binary/Fox.glb")) {
        return 0;
    }
    compare_posing(&run, "pose", &wanted, "Skinning@every-frame");
    compare_posing(&run, "pose-medium", &wanted, "Skinning@medium");
    compare_posing(&run, "pose-coarse", &wanted, "Skinning@coarse");
    if (bench_wants(&run, "frame")) {
        time_whole_frames(&run, &wanted);
    }
    return 0;
}
