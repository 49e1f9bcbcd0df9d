// Puts the demo together. A new attraction is a file of its own, a call in `build` and, if it moves, one in `update`.
#include "festival.h"

static const khora_vec3 to_moon = {0.86f, 0.4f, -0.3f};

khora_vec3 khora_demo_around(float angle, float radius, float y) {
    return (khora_vec3){radius * sinf(angle), y, radius * cosf(angle)};
}

khora_vec3 khora_demo_reflect(khora_vec3 position) {
    return (khora_vec3){position.x, 2 * WATER_LEVEL - position.y, position.z};
}

static khora_entity place(khora_demo* demo, const khora_demo_prop* prop, float upright) {
    float size = prop->size > 0 ? prop->size : 1;
    khora_transform transform = {
        prop->position, khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, prop->heading), {size, size * upright, size}};
    khora_component_value values[3] = {khora_transform_value(&transform)};
    int count = 1;
    if (prop->renderable.mesh.generation != 0) {
        values[count++] = khora_renderable_value(&prop->renderable);
    }
    if (prop->light.intensity > 0) {
        values[count++] = khora_light_value(&prop->light);
    }
    return khora_entity_create(demo->world, values, count, &demo->error);
}

khora_entity khora_demo_place(khora_demo* demo, const khora_demo_prop* prop) {
    return place(demo, prop, 1);
}

khora_entity khora_demo_place_reflection(khora_demo* demo, const khora_demo_prop* prop) {
    khora_demo_prop image = *prop;
    image.position = khora_demo_reflect(prop->position);
    image.renderable.casts_no_shadow = true;
    return place(demo, &image, -1);
}

static void make_night(khora_demo* demo, khora_engine* engine) {
    khora_sky sky = khora_night_sky();
    sky.sun_direction = to_moon;
    sky.sun_radius = 0.028f;
    sky.zenith = (khora_vec3){0.006f, 0.012f, 0.05f};
    sky.horizon = (khora_vec3){0.05f, 0.045f, 0.13f};
    sky.ground = (khora_vec3){0.016f, 0.022f, 0.07f}; // Seen through the lake, it stands for the sky's reflection.
    khora_environment_desc making = {khora_runtime_context(khora_engine_runtime(engine))->pool, demo->allocator};
    khora_engine_set_environment(engine, khora_environment_from_sky(&sky, &making, &demo->error));

    khora_light moon = {KHORA_LIGHT_DIRECTIONAL, {0.5f, 0.65f, 1}, .intensity = 0.6f};
    khora_transform aimed = khora_transform_look_at(to_moon, (khora_vec3){});
    const khora_component_value values[] = {khora_transform_value(&aimed), khora_light_value(&moon)};
    khora_entity_create(demo->world, values, KHORA_COUNT(values), &demo->error);
}

static void build(khora_demo* demo, khora_engine* engine) {
    khora_camera lens = {.vertical_fov = khora_radians(58), .near_plane = 0.2f};
    const khora_component_value values[] = {khora_transform_value(nullptr), khora_camera_value(&lens)};
    demo->camera = khora_entity_create(demo->world, values, KHORA_COUNT(values), &demo->error);
    khora_set_active_camera(demo->world, demo->camera);

    make_night(demo, engine);
    khora_demo_mix_palette(demo);
    khora_demo_build_town(demo);
    khora_demo_add_sounds(demo, khora_engine_audio(engine));
    khora_demo_gather_crowd(demo, khora_engine_animation(engine));
    khora_demo_light_glows(demo);
    khora_demo_raise_tower(demo, engine);
}

static khora_result update(void* state, khora_engine_context* context) {
    khora_demo* demo = state;
    khora_demo_move_glows(demo, context->time->elapsed);
    khora_demo_move_crowd(demo, context->time->elapsed);
    if (khora_demo_follow_tour(demo, context->time->elapsed) &&
        khora_entity_equals(khora_active_camera(demo->world), demo->camera)) {
        khora_announce_cut(context->runtime);
    }
    return KHORA_OK;
}

void khora_demo_describe_engine(khora_engine_desc* desc) {
    desc->no_sky = true;
    desc->shadow.distance = 130;
    desc->render.settings.bloom = 0.16f;
    desc->render.settings.exposure = desc->render.settings.tone_mapping == KHORA_TONE_NONE ? 1 : 1.25f;
}

khora_demo* khora_demo_create(khora_engine* engine, khora_error* error) {
    khora_runtime* runtime = khora_engine_runtime(engine);
    const khora_allocator* allocator = khora_runtime_context(runtime)->allocator;
    khora_demo* demo = khora_allocate(allocator, 1, sizeof *demo);
    if (demo == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the demo");
        return nullptr;
    }
    demo->allocator = *allocator;
    demo->world = khora_engine_world(engine);
    demo->assets = khora_engine_assets(engine);
    build(demo, engine);
    if (demo->error.code == KHORA_OK) {
        khora_add_hook(runtime, &(khora_hook){KHORA_HOOK_UPDATE, .run = update, .state = demo}, &demo->error);
    }
    if (demo->error.code != KHORA_OK) {
        khora_fail(error, demo->error.code, "%s", demo->error.message);
        khora_demo_destroy(demo);
        return nullptr;
    }
    return demo;
}

void khora_demo_destroy(khora_demo* demo) {
    if (demo != nullptr) {
        khora_allocator allocator = demo->allocator;
        khora_release(&allocator, demo);
    }
}
