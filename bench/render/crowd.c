// What a large, busy world costs the CPU: the game's own writes, transforms, extraction, culling and submission.
#include "render.h"

#include <khora/gpu.h>

constexpr int OBJECTS = 100000;
constexpr int MOVING_EVERY = 10;
constexpr int WARM_UP_FRAMES = 3;
constexpr int MAX_FRAMES = 1000;

typedef struct hopping {
    float phase;
} hopping;
KHORA_COMPONENT(hopping)

static void fill_world(khora_engine* engine) {
    const ground scene = {.side = 317, .lights = 4096, .range = 2.5f};
    khora_world* world = khora_engine_world(engine);
    khora_assets* assets = khora_engine_assets(engine);
    khora_asset matte =
        khora_material_create(assets, &(khora_material){.color = {0.7f, 0.7f, 0.7f}, .roughness = 0.8f}, nullptr);
    khora_renderable quad = {
        .mesh = khora_mesh_from_shape(assets, &(khora_shape){.kind = KHORA_SHAPE_PLANE, .material = matte}, nullptr)};
    for (int i = 0; i < OBJECTS; i++) {
        khora_transform transform = ground_quad(&scene, i);
        khora_entity entity = KHORA_ENTITY(world, khora_transform_value(&transform), khora_renderable_value(&quad));
        if (i % MOVING_EVERY == 0) {
            hopping_set(world, entity, &(hopping){(float)(i % 97) / 97});
        }
    }
    for (int i = 0; i < scene.lights; i++) {
        khora_vec3 position;
        khora_light light = ground_light(&scene, i, &position);
        khora_add_light(engine, &light, position);
    }
    khora_add_camera(engine, ground_eye, ground_target);
    bench_require(khora_entity_count(world) == (size_t)OBJECTS + (size_t)scene.lights + 1, "the world is not whole");
}

static void hop(khora_world* world, const khora_query* movers, float time) {
    for (khora_chunk chunk = khora_query_edit(world, movers); khora_chunk_next(&chunk);) {
        khora_transform* transforms = khora_transform_edit_column(&chunk);
        const hopping* hops = hopping_column(&chunk);
        for (size_t i = 0; i < chunk.count; i++) {
            float turns = hops[i].phase + time;
            float part = turns - (float)(int)turns;
            transforms[i].position.y = 2 * part * (1 - part);
        }
    }
}

double time_crowd(int frames, const char* picture_path) {
    bench_require(frames <= MAX_FRAMES, "too many frames");
    khora_engine* engine = open_engine(false, 0);
    fill_world(engine);
    khora_world* world = khora_engine_world(engine);
    khora_query* movers =
        khora_query_create(world, &(khora_filter){.with = {hopping_key(), khora_transform_key()}}, nullptr);
    double times[WARM_UP_FRAMES + MAX_FRAMES];
    for (int frame = 0; frame < WARM_UP_FRAMES + frames; frame++) {
        int64_t start = khora_now(nullptr);
        hop(world, movers, (float)frame / 60);
        times[frame] = (double)(khora_now(nullptr) - start) / 1e6;
        run_frame(engine);
        times[frame] += khora_read_gorna(khora_engine_runtime(engine)).cpu_ms; // All but its wait for the GPU.
        khora_gpu_wait(khora_engine_gpu(engine));
    }
    khora_error error;
    bench_require(khora_engine_screenshot(engine, picture_path, &error) == KHORA_OK, error.message);
    khora_engine_destroy(engine);
    return bench_median(times + WARM_UP_FRAMES, (size_t)frames);
}
