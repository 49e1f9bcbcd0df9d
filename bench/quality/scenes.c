// Three scenes that between them show every lever: a room, a detailed model, and a yard at dusk in which things move.
#include "quality.h"

#include <khora/environment.h>

typedef struct circling {
    khora_vec3 center;
    float radius;
    float phase;
} circling;
KHORA_COMPONENT(circling)

static void add_circling(khora_engine* engine, khora_entity entity, khora_vec3 center, float radius, float phase) {
    circling_set(khora_engine_world(engine), entity, &(circling){center, radius, phase});
}

// Small things, which are what the lower levels leave out.
static void scatter_pebbles(khora_engine* engine, khora_random* random) {
    khora_assets* assets = khora_engine_assets(engine);
    khora_asset pale = khora_material_create(assets, &(khora_material){.color = {0.9f, 0.8f, 0.6f}}, nullptr);
    khora_renderable pebble = {.mesh = khora_mesh_from_shape(assets, &(khora_shape){.material = pale}, nullptr)};
    for (int i = 0; i < 1500; i++) {
        float size = khora_random_between(random, 0.03f, 0.2f);
        float x = khora_random_between(random, -25, 20);
        khora_transform place = {{x, size / 2, khora_random_between(random, -30, 8)}, .scale = {size, size, size}};
        KHORA_ENTITY(khora_engine_world(engine), khora_transform_value(&place), khora_renderable_value(&pebble));
    }
}

static void build_yard(khora_engine* engine) {
    khora_sky dusk = khora_night_sky();
    khora_engine_set_environment(engine, khora_environment_from_sky(&dusk, nullptr, nullptr));
    khora_add_camera(engine, khora_vec3_make(3, 3.5f, 11), khora_vec3_make(0, 0.5f, 0));
    khora_add_light(engine, &(khora_light){KHORA_LIGHT_DIRECTIONAL, {1, 0.8f, 0.6f}, .intensity = 2},
                    khora_vec3_make(-5, 4, 2));
    khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_PLANE, .size = {80, 1, 80}},
                    &(khora_material){.color = {0.5f, 0.5f, 0.5f}, .roughness = 0.6f}, khora_vec3_make(0, 0, 0));
    const khora_shape shapes[] = {
        {KHORA_SHAPE_SPHERE, .segments = 96},
        {KHORA_SHAPE_BOX, .size = {0.5f, 3, 0.5f}},
        {KHORA_SHAPE_TORUS, .segments = 96},
        {KHORA_SHAPE_CAPSULE, .radius = 0.3f, .segments = 48},
    };
    khora_random random = {1};
    for (int i = 0; i < 80; i++) {
        float values[7];
        for (int value = 0; value < KHORA_COUNT(values); value++) {
            values[value] = khora_random_between(&random, 0.1f, 1);
        }
        khora_vec3 color = {values[0], values[1], values[2]};
        khora_vec3 position = {28 * values[3] - 16, 0.5f, 28 * values[4] - 21};
        khora_material material = {
            .color = khora_vec4_from(color, 1), .metallic = i % 3 == 0 ? 1.0f : 0.0f, .roughness = values[5]};
        khora_entity entity = khora_add_shape(engine, &shapes[i % KHORA_COUNT(shapes)], &material, position);
        if (i % 2 == 0) {
            add_circling(engine, entity, position, 1, 7 * values[6]);
        }
        if (i % 5 == 1) {
            position.y = 1.9f;
            khora_material glow = {.emissive = color, .emissive_strength = 30};
            khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_SPHERE, .radius = 0.1f}, &glow, position);
            position.y = 2.6f;
            khora_light lamp = {.color = color, .intensity = 12, .range = 7};
            lamp.shadows = position.z > 0 ? KHORA_SHADOWS_ON : KHORA_SHADOWS_OFF;
            khora_add_light(engine, &lamp, position);
        }
    }
    scatter_pebbles(engine, &random);
}

static bool add_file(khora_engine* engine, const char* relative) {
    char path[2048];
    if (!bench_data_path(path, sizeof path, relative)) {
        return false;
    }
    bench_require(khora_add_model(engine, path, khora_vec3_make(0, 0, 0)).generation != 0, path);
    return true;
}

static bool build_model(khora_engine* engine) {
    khora_add_camera(engine, khora_vec3_make(0.45f, 0.55f, 0.7f), khora_vec3_make(0, 0.35f, 0));
    khora_add_light(engine, &(khora_light){KHORA_LIGHT_DIRECTIONAL, .intensity = 3}, khora_vec3_make(-1, 3, 4));
    khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_PLANE, .size = {4, 1, 4}},
                    &(khora_material){.color = {0.3f, 0.3f, 0.3f}}, khora_vec3_make(0, 0, 0));
    return add_file(engine, "gltf/FlightHelmet/glTF/FlightHelmet.gltf");
}

static bool build_room(khora_engine* engine) {
    khora_render_settings* settings = khora_edit_render_settings(khora_engine_runtime(engine));
    settings->environment_intensity = 0.15f; // As `khora view` shows it.
    settings->backdrop_intensity = 1;
    return add_file(engine, "interiors/HotelRoom/Lit.gltf");
}

bool build_scene(khora_engine* engine, int scene) {
    if (scene == 0) {
        build_yard(engine);
        return true;
    }
    return scene == 1 ? build_model(engine) : build_room(engine);
}

void pose_scene(khora_engine* engine, int frame) {
    khora_world* world = khora_engine_world(engine);
    for (khora_chunk chunk = circling_each(world); khora_chunk_next(&chunk);) {
        for (size_t i = 0; i < chunk.count; i++) {
            circling path = circling_column(&chunk)[i];
            float angle = path.phase + 1.5f * (float)frame / 60; // At a walking pace.
            khora_transform_edit(world, chunk.entities[i])->position =
                khora_vec3_add_scaled(path.center, khora_vec3_make(cosf(angle), 0, sinf(angle)), path.radius);
        }
    }
}
