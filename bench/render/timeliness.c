// Whether anything but a strategy's own work makes a frame late: a first use, a new material, or an edited shader.
// Each runs in a process of its own, with an empty shader cache.
#include "render.h"

#include <khora/gpu.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

constexpr int SETTLING_FRAMES = 20;
constexpr int STEADY_FRAMES = 5;

static khora_engine* open_live_engine(const char* shaders, khora_quality_mode quality) {
    khora_engine_desc desc = {.width = WIDTH / 2, .height = HEIGHT / 2, .headless = true, .shader_directory = shaders};
    desc.runtime.gorna.quality = quality;
    desc.runtime.gorna.adaptation = KHORA_ADAPT_MANUAL;
    khora_error error;
    khora_engine* engine = khora_engine_create(&desc, &error);
    bench_require(engine != nullptr, error.message);
    return engine;
}

static void pin(khora_engine* engine, const char* agent, const char* strategy) {
    khora_error error;
    bench_require(khora_pin(khora_engine_runtime(engine), agent, strategy, &error) == KHORA_OK, error.message);
}

// The sun creeps, so that every frame draws its shadows.
static double time_frame(khora_engine* engine, khora_entity sun) {
    khora_transform* pose = khora_transform_edit(khora_engine_world(engine), sun);
    khora_quat turn = khora_quat_from_axis_angle(khora_vec3_make(0, 1, 0), 1e-4f);
    pose->rotation = khora_quat_normalize(khora_quat_multiply(turn, pose->rotation));
    int64_t start = khora_now(nullptr);
    run_frame(engine);
    khora_gpu_wait(khora_engine_gpu(engine));
    return ms_since(start);
}

// From the cheapest up, as GORNA meets them.
static void time_first_uses(khora_engine* engine, khora_entity sun, const char* agent) {
    khora_runtime* runtime = khora_engine_runtime(engine);
    khora_agent_id id = khora_find_agent(runtime, agent);
    khora_strategy_report strategies[KHORA_MAX_STRATEGIES];
    int count = khora_read_strategies(runtime, id, strategies, KHORA_MAX_STRATEGIES);
    bool used[KHORA_MAX_STRATEGIES] = {};
    for (int turn = 0; turn < count; turn++) {
        int next = -1;
        for (int i = 0; i < count; i++) {
            next = !used[i] && (next < 0 || strategies[i].option.quality < strategies[next].option.quality) ? i : next;
        }
        used[next] = true;
        khora_read_strategies(runtime, id, strategies, count);
        khora_strategy_report before = strategies[next];
        pin(engine, agent, before.option.name);
        double first = time_frame(engine, sun);
        double steady[STEADY_FRAMES];
        for (int i = 0; i < STEADY_FRAMES; i++) {
            steady[i] = time_frame(engine, sun);
        }
        khora_read_strategies(runtime, id, strategies, count);
        printf("%s %g %g %g %g\n", before.option.name, first, bench_median(steady, STEADY_FRAMES),
               before.predicted_gpu_ms, strategies[next].predicted_gpu_ms);
    }
}

void print_first_uses(const char* room) {
    khora_engine* engine = open_live_engine(nullptr, KHORA_QUALITY_AUTO);
    pin(engine, "render", "SimpleUnlit@25-unlit");
    pin(engine, "shadow", "ShadowPass@13-large-casters");
    bench_require(khora_add_model(engine, room, khora_vec3_make(0, 0, 0)).generation != 0, room);
    khora_entity sun = khora_find_entity(khora_engine_world(engine), "Sun");
    for (int i = 0; i < SETTLING_FRAMES; i++) {
        time_frame(engine, sun);
    }
    time_first_uses(engine, sun, "render");
    pin(engine, "render", "ForwardPlus@50");
    time_first_uses(engine, sun, "shadow");
    khora_engine_destroy(engine);
}

static void note_frame(void* longest, const khora_span* span) {
    if (span->kind == KHORA_SPAN_FRAME) {
        *(double*)longest = fmax(*(double*)longest, (double)(span->end - span->start) / 1e6);
    }
}

// The longest frame of a game's own loop, until some frames after the middle of the picture has become this channel.
static double watch_frames(khora_engine* engine, int channel, double* waited_ms) {
    int64_t start = khora_now(nullptr);
    double longest = 0;
    khora_tracer tracer = {note_frame, &longest};
    khora_add_tracer(khora_engine_runtime(engine), tracer, nullptr);
    bool arrived = false;
    for (int after = 0; after < SETTLING_FRAMES; after += arrived) {
        khora_error error;
        bench_require(khora_engine_next_frame(engine, &error) == KHORA_PENDING, error.message);
        static uint8_t pixels[WIDTH * HEIGHT];
        const uint8_t* middle = pixels + (size_t)4 * (HEIGHT / 4 * (WIDTH / 2) + WIDTH / 4);
        if (!arrived && khora_gpu_read_pixels(khora_engine_gpu(engine), pixels, sizeof pixels, nullptr) == KHORA_OK) {
            arrived =
                middle[channel] > middle[(channel + 1) % 3] + 40 && middle[channel] > middle[(channel + 2) % 3] + 40;
            *waited_ms = ms_since(start);
        }
        bench_require(ms_since(start) < 60000, "the change never showed");
    }
    khora_remove_tracer(khora_engine_runtime(engine), tracer);
    return longest;
}

static void save_blue_shader(const char* folder) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/render", folder);
    mkdir(path, 0777);
    snprintf(path, sizeof path, "%s/render/shaders", folder);
    mkdir(path, 0777);
    snprintf(path, sizeof path, "%s/render/shaders/forward.wgsl", folder);
    FILE* file = fopen(path, "w");
    bench_require(file != nullptr, path);
    fputs("#include \"render/brdf.wgsl\"\n#include \"render/lights.wgsl\"\n"
          "fn reflected(surface: Surface, to_light: vec3f) -> vec3f { return brdf(surface, to_light); }\n"
          "@fragment fn fragment(in: Fragment) -> @location(0) vec4f {\n"
          "    let surface = surface_at(in, true);\n    prepare_brdf(surface);\n"
          "    return finish(sum_lights(surface, in.pixel.xy) * 0.1 + vec3f(0.0, 0.0, 1.0), 1.0);\n}\n",
          file);
    bench_require(fclose(file) == 0, path);
}

void print_arrivals(const char* folder) {
    khora_engine* engine = open_live_engine(folder, KHORA_QUALITY_MAX);
    pin(engine, "render", "ForwardPlus@100");
    khora_add_camera(engine, khora_vec3_make(0, 0, 4), khora_vec3_make(0, 0, 0));
    khora_add_light(engine, &(khora_light){KHORA_LIGHT_DIRECTIONAL, .intensity = 2}, khora_vec3_make(1, 2, 3));
    khora_material material = {.color = {0.8f, 0, 0, 1}, .roughness = 0.5f};
    material.textures[KHORA_TEXTURE_COLOR].image = make_noise_image(engine, 1, 64, KHORA_COLOR_SRGB);
    khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_SPHERE}, &material, khora_vec3_make(0, 0, 0));
    double waited = 0;
    watch_frames(engine, 0, &waited);
    double steady = watch_frames(engine, 0, &waited);

    material.color = (khora_vec4){0, 0.8f, 0, 1};
    material.clearcoat = 0.5f;
    material.textures[KHORA_TEXTURE_OCCLUSION] = material.textures[KHORA_TEXTURE_COLOR];
    khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_SPHERE, .radius = 0.2f}, &material, khora_vec3_make(0, 0, 1));
    double longest = watch_frames(engine, 1, &waited);
    printf("new-material %g %g %g 0\n", longest, steady, waited);

    save_blue_shader(folder);
    longest = watch_frames(engine, 2, &waited);
    printf("edited-shader %g %g %g 0\n", longest, steady, waited);
    khora_engine_destroy(engine);
}
