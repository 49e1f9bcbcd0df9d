#include "stage.h"

#include <string.h>

static void note_counters(void* state, const khora_record* record) {
    stage* set = state;
    if (record->type == KHORA_RECORD_INPUT && strcmp(record->as.input.kind, "choose") == 0) {
        set->largest_counter = 0;
        for (int i = 2; i < record->as.input.value_count; i++) {
            set->largest_counter = khora_max(set->largest_counter, record->as.input.values[i]);
        }
    }
}

static khora_result watch_gorna(void* state, khora_runtime* runtime, khora_error* error) {
    return khora_add_observer(runtime, (khora_observer){note_counters, state}, error);
}

int stage_open(void** state) {
    stage* set = khora_allocate(nullptr, 1, sizeof *set);
    *state = set;
    khora_engine_desc desc = {
        .width = PICTURE_WIDTH,
        .height = PICTURE_HEIGHT,
        .headless = true,
        .no_sky = true,
        .runtime = {.gorna.quality = KHORA_QUALITY_MAX,
                    .allocator = test_allocator_hooks(&set->memory),
                    .logger = test_log_hooks(&set->log)},
        .render.fixed_strategy = true,
        .before_agents = watch_gorna,
        .state = set,
    };
    khora_error error = {};
    set->engine = khora_engine_create(&desc, &error);
    if (set->engine == nullptr) {
        print_error("%s\n", error.message);
        return -1;
    }
    set->runtime = khora_engine_runtime(set->engine);
    set->world = khora_engine_world(set->engine);
    set->assets = khora_engine_assets(set->engine);
    for (int kind = 0; kind < KHORA_COUNT(set->shapes); kind++) {
        khora_shape shape = {.kind = (khora_shape_kind)kind, .segments = kind == KHORA_SHAPE_SPHERE ? 128 : 1};
        set->shapes[kind] = khora_mesh_from_shape(set->assets, &shape, nullptr);
    }
    const uint8_t mask[] = {255, 255, 255, 255, 255, 255, 255, 0};
    set->half_mask = khora_image_create(set->assets, &(khora_image){.width = 2, .height = 1, .pixels = mask}, nullptr);
    return 0;
}

int stage_close(void** state) {
    stage* set = *state;
    khora_engine_destroy(set->engine);
    long leaked = set->memory.live;
    khora_release(nullptr, set);
    return leaked == 0 ? 0 : -1;
}

static void clear_world(stage* set) {
    khora_entity_destroy(set->world, set->root);
    while (set->material_count > 0) {
        khora_asset_release(set->assets, set->materials[--set->material_count]);
    }
}

int stage_reset(void** state) {
    stage* set = *state;
    clear_world(set);
    set->scale = 1;
    set->offset = khora_vec3_make(0, 0, 0);
    set->log.count = 0;
    khora_engine_set_environment(set->engine, nullptr);
    *khora_edit_render_settings(set->runtime) =
        (khora_render_settings){.tone_mapping = KHORA_TONE_NONE, .no_antialiasing = true};
    stage_pin(set, "render", "ForwardPlus");
    stage_pin(set, "shadow", nullptr);
    return 0;
}

void stage_pin(stage* set, const char* agent, const char* strategy) {
    khora_error error = {};
    if (khora_pin(set->runtime, agent, strategy, &error) != KHORA_OK) {
        fail_msg("%s", error.message);
    }
}

static khora_entity add_entity(stage* set, khora_transform transform, khora_component_value component) {
    khora_entity entity = KHORA_ENTITY(set->world, khora_transform_value(&transform), component);
    assert_int_equal(khora_set_parent(set->world, entity, set->root, nullptr), KHORA_OK);
    return entity;
}

static khora_asset add_material(stage* set, const khora_material* material) {
    assert_true(set->material_count < KHORA_COUNT(set->materials));
    set->materials[set->material_count] = khora_material_create(set->assets, material, nullptr);
    return set->materials[set->material_count++];
}

static khora_entity add_object(stage* set, const test_object* object) {
    khora_material material = {
        .color = khora_vec4_from(object->color, 1),
        .metallic = object->metallic,
        .roughness = object->roughness,
        .double_sided = object->double_sided,
    };
    if (object->half_masked) {
        material.alpha_mode = KHORA_ALPHA_MASK;
        material.textures[KHORA_TEXTURE_COLOR] = (khora_texture){
            .image = set->half_mask, .sampler = {.mipmaps = KHORA_MIPMAPS_NONE, .wrap_u = KHORA_WRAP_CLAMP}};
    }
    khora_renderable renderable = {
        .mesh = set->shapes[object->shape],
        .material = add_material(set, &material),
        .casts_no_shadow = object->casts_no_shadow,
    };
    return add_entity(set, object->transform, khora_renderable_value(&renderable));
}

static khora_entity add_light(stage* set, const test_light* source) {
    khora_light light = source->light;
    light.range *= set->scale;
    light.intensity *= light.kind == KHORA_LIGHT_DIRECTIONAL ? 1 : set->scale * set->scale;
    khora_transform transform = {.position = source->position};
    if (light.kind != KHORA_LIGHT_POINT) {
        transform.rotation = khora_quat_look(source->direction, khora_vec3_make(0, 1, 0));
    }
    return add_entity(set, transform, khora_light_value(&light));
}

void stage_build(stage* set, const test_scene* scene) {
    clear_world(set);
    khora_transform root = {.position = set->offset, .scale = {set->scale, set->scale, set->scale}};
    set->root = KHORA_ENTITY(set->world, khora_transform_value(&root));
    khora_camera camera = khora_camera_resolve(scene->camera);
    camera.half_height *= set->scale;
    camera.near_plane *= set->scale;
    camera.far_plane *= set->scale;
    set->camera = add_entity(set, khora_transform_look_at(scene->eye, scene->target), khora_camera_value(&camera));
    for (int i = scene->object_count - 1; i >= 0; i--) {
        set->objects[i % KHORA_COUNT(set->objects)] = add_object(set, &scene->objects[i]);
    }
    for (int i = scene->light_count - 1; i >= 0; i--) {
        set->lights[i % KHORA_COUNT(set->lights)] = add_light(set, &scene->lights[i]);
    }
}

void stage_dress(stage* set, int object, const khora_material* material) {
    khora_renderable_edit(set->world, set->objects[object])->material = add_material(set, material);
}

const uint8_t* stage_draw(stage* set) {
    khora_error error = {};
    const khora_image* picture =
        khora_engine_frame(set->engine, &error) == KHORA_OK ? khora_engine_picture(set->engine, &error) : nullptr;
    if (picture == nullptr) {
        fail_msg("%s", error.message);
        return nullptr;
    }
    // An agent that fails is only logged, and another lane may have drawn in its place.
    if (test_log_count(&set->log, "fail") > 0) {
        fail_msg("%s", set->log.lines[0]);
    }
    return picture->pixels;
}

static double pixel_error(const uint8_t* pixel, khora_vec3 radiance) {
    return fmax(fabs(pixel[0] - reference_srgb(radiance.x)),
                fmax(fabs(pixel[1] - reference_srgb(radiance.y)), fabs(pixel[2] - reference_srgb(radiance.z))));
}

void assert_pixel(const uint8_t* pixels, int x, int y, khora_vec3 radiance, double tolerance) {
    const uint8_t* pixel = pixels + 4 * (size_t)(y * PICTURE_WIDTH + x);
    if (!(pixel_error(pixel, radiance) <= tolerance)) {
        khora_image_save(&(khora_image){.width = PICTURE_WIDTH, .height = PICTURE_HEIGHT, .pixels = pixels},
                         "failed.png", nullptr);
        fail_msg("pixel (%d, %d) is %d %d %d, and should be %.1f %.1f %.1f", x, y, pixel[0], pixel[1], pixel[2],
                 reference_srgb(radiance.x), reference_srgb(radiance.y), reference_srgb(radiance.z));
    }
}

static bool is_clear_of_edges(const reference_pixel* pixel, int margin) {
    for (int y = -margin; y <= margin; y++) {
        for (int x = -margin; x <= margin; x++) {
            if (pixel[y * PICTURE_WIDTH + x].region != pixel->region) {
                return false;
            }
        }
    }
    return true;
}

int assert_matches(stage* set, const test_scene* scene, comparison rules) {
    int margin = rules.margin > 0 ? rules.margin : 1;
    reference_pixel* expected = test_malloc(sizeof(reference_pixel[PICTURE_HEIGHT][PICTURE_WIDTH]));
    for (int i = 0; i < PICTURE_WIDTH * PICTURE_HEIGHT; i++) {
        expected[i] = reference_trace(scene, i % PICTURE_WIDTH, i / PICTURE_WIDTH);
    }
    const uint8_t* pixels = stage_draw(set);
    int telling = 0; // Neither black nor white, where errors would hide.
    int shadowed = 0;
    for (int y = margin; y < PICTURE_HEIGHT - margin; y++) {
        for (int x = margin; x < PICTURE_WIDTH - margin; x++) {
            const reference_pixel* pixel = &expected[y * PICTURE_WIDTH + x];
            if (is_clear_of_edges(pixel, margin)) {
                assert_pixel(pixels, x, y, pixel->radiance, rules.tolerance > 0 ? rules.tolerance : 1.5);
                telling += pixel->radiance.y > 0.005f && pixel->radiance.y < 1;
                shadowed += pixel->shadowed;
            }
        }
    }
    test_free(expected);
    assert_true(scene->light_count == 0 || telling > 400);
    return shadowed;
}
