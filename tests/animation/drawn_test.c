// A model that the GPU bends must look like a still mesh with the same vertices, and cast the same shadow.
#include "stage.h"

#include <khora/khora.h>

#include <stdlib.h>
#include <string.h>

enum { SIZE = 96, PIXELS = SIZE * SIZE, PUPPET_VERTICES = 6 };

typedef struct picture {
    uint8_t pixels[PIXELS][4];
} picture;

static void draw(khora_engine* engine, double seconds, picture* result) {
    assert_int_equal(khora_engine_advance(engine, seconds, nullptr), KHORA_OK);
    const khora_image* image = khora_engine_picture(engine, nullptr);
    assert_non_null(image);
    memcpy(result->pixels, image->pixels, sizeof result->pixels);
}

static int count_differences(const picture* a, const picture* b) {
    int count = 0;
    for (int i = 0; i < PIXELS; i++) {
        count += abs(a->pixels[i][1] - b->pixels[i][1]) > 12;
    }
    return count;
}

static void compare_with_still(khora_engine* engine, const stage* s, khora_asset material, int clip) {
    khora_entity root = khora_spawn_model(s->world, s->assets, &(khora_spawn_desc){.model = s->puppet}, nullptr);
    khora_renderable_edit(s->world, khora_find_descendant(s->world, root, "body"))->material = material;
    khora_renderable_edit(s->world, khora_find_descendant(s->world, root, "face"))->material = material;
    khora_play_clip(s->animation, root, &(khora_playback){.clip_index = clip}, nullptr);
    picture before;
    picture bent;
    draw(engine, 0, &before);
    draw(engine, 0.375, &bent);

    khora_vec3 positions[PUPPET_VERTICES];
    reference expected = reference_at(s, s->puppet, clip, 0.375f);
    assert_true(stage_bake(s, root, &expected, positions) < 1e-4f);
    khora_entity_destroy(s->world, root);
    khora_primitive triangles = {.vertex_count = PUPPET_VERTICES, .positions = positions, .material = material};
    khora_renderable mesh = {
        .mesh = khora_mesh_create(s->assets, &(khora_mesh){.primitives = &triangles, .primitive_count = 1}, nullptr)};
    khora_entity copy = KHORA_ENTITY(s->world, khora_transform_value(nullptr), khora_renderable_value(&mesh));
    picture still;
    picture unshadowed;
    draw(engine, 0, &still);
    khora_renderable_edit(s->world, copy)->casts_no_shadow = true;
    draw(engine, 0, &unshadowed);
    khora_entity_destroy(s->world, copy);

    assert_int_in_range(count_differences(&bent, &still), 0, 20);
    assert_int_in_range(count_differences(&bent, &before), 150, PIXELS);
    assert_int_in_range(count_differences(&bent, &unshadowed), 100, PIXELS);
}

// With one side drawn, so that a mesh which is turned inside out shows.
static void the_node_of_a_skin_is_ignored(khora_engine* engine, const stage* s) {
    khora_entity root = khora_spawn_model(s->world, s->assets, &(khora_spawn_desc){.model = s->puppet}, nullptr);
    khora_entity body = khora_find_descendant(s->world, root, "body");
    picture plain;
    picture changed;
    draw(engine, 0, &plain);
    const khora_vec3 scales[] = {{-1, 1, 1}, {1, 0, 1}, khora_literal_scale((khora_vec3){})};
    for (int i = 0; i < KHORA_COUNT(scales); i++) {
        khora_transform_edit(s->world, body)->scale = scales[i];
        draw(engine, 0, &changed);
        assert_int_in_range(count_differences(&plain, &changed), 0, 2);
    }
    khora_transform_edit(s->world, root)->position.y = 100;
    draw(engine, 0, &changed);
    khora_entity_destroy(s->world, root);
    picture empty;
    draw(engine, 0, &empty);
    assert_int_in_range(count_differences(&empty, &changed), 0, 2);
    assert_int_in_range(count_differences(&empty, &plain), 50, PIXELS);
}

static void skins_and_morphs_are_drawn_with_their_shadows(void**) {
    khora_engine_desc desc = {.headless = true, .width = SIZE, .height = SIZE, .no_sky = true};
    desc.runtime.gorna.quality = KHORA_QUALITY_MAX;
    desc.render.fixed_strategy = true;
    desc.render.settings.tone_mapping = KHORA_TONE_NONE;
    khora_error error;
    khora_engine* engine = khora_engine_create(&desc, &error);
    if (engine == nullptr) {
        fail_msg("%s", error.message);
    }
    stage s = {.world = khora_engine_world(engine),
               .assets = khora_engine_assets(engine),
               .animation = khora_engine_animation(engine)};
    s.puppet = load_puppet(s.assets);
    khora_add_camera(engine, (khora_vec3){9, 6, 8}, (khora_vec3){0, -1, 1});
    khora_add_light(engine, &(khora_light){KHORA_LIGHT_DIRECTIONAL, .intensity = 2}, (khora_vec3){-1, 3, 1});
    khora_material matte = {.color = {0.8f, 0.8f, 0.8f}, .roughness = 1, .double_sided = true};
    khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_PLANE, .size = {30, 1, 30}}, &matte, (khora_vec3){0, -4, 0});
    matte = (khora_material){.color = {0.8f, 0.2f, 0.2f}, .roughness = 1, .double_sided = true};
    khora_asset material = khora_material_create(s.assets, &matte, nullptr);
    compare_with_still(engine, &s, material, WAVE);
    compare_with_still(engine, &s, material, BOW);
    the_node_of_a_skin_is_ignored(engine, &s);
    khora_engine_destroy(engine);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(skins_and_morphs_are_drawn_with_their_shadows)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
