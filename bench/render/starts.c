// Programs that start, draw one frame, say so, and then time some more.
#include "render.h"

#include <khora/gpu.h>

#include <string.h>

constexpr int TIMED_FRAMES = 5;

khora_asset make_noise_image(khora_engine* engine, int seed, uint32_t size, khora_color_space space) {
    size_t bytes = (size_t)4 * size * size;
    uint8_t* pixels = khora_allocate(nullptr, bytes, 1);
    bench_require(pixels != nullptr, "out of memory");
    khora_random random = {(uint64_t)seed + 1};
    for (size_t i = 0; i < bytes; i++) {
        pixels[i] = (uint8_t)(i % 4 >= 2 ? 255 : 96 + khora_random_below(&random, 64));
    }
    khora_asset image =
        khora_image_create(khora_engine_assets(engine), &(khora_image){"noise", size, size, pixels, space}, nullptr);
    khora_release(nullptr, pixels);
    return image;
}

// Each has an image of its own, and one of eight sets of features.
static void add_materials(khora_engine* engine, int count) {
    const ground grid = {.side = (int)ceilf(sqrtf((float)count))};
    khora_assets* assets = khora_engine_assets(engine);
    khora_asset mesh = khora_mesh_from_shape(assets, &(khora_shape){KHORA_SHAPE_SPHERE, .segments = 12}, nullptr);
    khora_asset bumps = make_noise_image(engine, 0, 64, KHORA_COLOR_LINEAR);
    khora_random random = {7};
    for (int i = 0; i < count; i++) {
        khora_material material = {.color = {khora_random_between(&random, 0.2f, 1), 1, 0.3f, 1},
                                   .roughness = khora_random_between(&random, 0.2f, 1),
                                   .clearcoat = (float)(i & 1),
                                   .double_sided = i & 2};
        material.textures[KHORA_TEXTURE_COLOR].image = make_noise_image(engine, i, 64, KHORA_COLOR_SRGB);
        material.textures[KHORA_TEXTURE_NORMAL].image = i & 4 ? bumps : (khora_asset){};
        khora_renderable ball = {.mesh = mesh, .material = khora_material_create(assets, &material, nullptr)};
        khora_transform place = ground_quad(&grid, i);
        KHORA_ENTITY(khora_engine_world(engine), khora_transform_value(&place), khora_renderable_value(&ball));
    }
    khora_add_camera(engine, ground_eye, ground_target);
}

// As many reach each pixel as in lights-256, and a quarter are spots.
static void add_lights(khora_engine* engine, int count) {
    const ground scene = {.lights = count, .range = 8 * sqrtf(256 / (float)count)};
    khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_PLANE, .size = {100, 1, 100}}, nullptr,
                    khora_vec3_make(0, 0, 0));
    for (int i = 0; i < count; i++) {
        khora_vec3 position;
        khora_light light = ground_light(&scene, i, &position);
        light.kind = i % 4 == 0 ? KHORA_LIGHT_SPOT : KHORA_LIGHT_POINT;
        light.intensity *= 256 / (float)count;
        position.y = scene.range / 4;
        khora_add_light(engine, &light, position);
    }
    khora_add_camera(engine, ground_eye, ground_target);
}

void print_start(const char* scene, int count, const char* picture) {
    khora_engine_desc desc = {.headless = true, .runtime.gorna.quality = KHORA_QUALITY_MAX};
    khora_error error;
    khora_engine* engine = khora_engine_create(&desc, &error);
    bench_require(engine != nullptr, error.message);
    if (strcmp(scene, "materials") == 0) {
        add_materials(engine, count);
    } else if (strcmp(scene, "lights") == 0) {
        add_lights(engine, count);
    } else {
        bench_require(khora_add_model(engine, scene, khora_vec3_make(0, 0, 0)).generation != 0, scene);
        khora_add_camera(engine, khora_vec3_make(1.2f, 1.2f, 2), khora_vec3_make(0, 0.75f, 0));
    }
    double times[1 + TIMED_FRAMES];
    for (int i = 0; i < KHORA_COUNT(times); i++) {
        int64_t start = khora_now(nullptr);
        run_frame(engine);
        khora_gpu_wait(khora_engine_gpu(engine));
        times[i] = ms_since(start);
        if (i == 0) {
            puts("drawn");
            fflush(stdout);
        }
    }
    printf("%g\n", bench_median(times + 1, TIMED_FRAMES));
    bench_require(khora_engine_screenshot(engine, picture, &error) == KHORA_OK, error.message);
    khora_engine_destroy(engine);
}
