// Shadows against rays: every pixel more than one away from a true edge must be wholly lit or wholly dark, which rules
// out acne, leaks and shadows that float.
#include "stage.h"

#include <khora/shadow.h>

#include <string.h>

enum { FLOOR = 0, CRATE = 1, OBJECT_COUNT = 5 };

static const test_object yard[OBJECT_COUNT] = {
    [FLOOR] = {KHORA_SHAPE_PLANE, {.scale = {10, 1, 10}}, {0.8f, 0.8f, 0.8f}, .roughness = 0.6f},
    [CRATE] = {KHORA_SHAPE_BOX,
               {{-1.2f, 0.6f, 0.3f}, {0, 0.3f, 0, 0.954f}, {1, 1.2f, 1}},
               {0.8f, 0.6f, 0.4f},
               .roughness = 1},
    {KHORA_SHAPE_BOX,
     {{1.4f, 0.5f, 0.8f}, .scale = {-0.02f, 1, 1.5f}},
     {0.6f, 0.8f, 0.9f},
     .metallic = 1,
     .roughness = 0.5f},
    {KHORA_SHAPE_PLANE, {{0.4f, 1.6f, -1.5f}, .scale = {1.5f, 1, 1}}, {0.9f, 0.9f, 0.5f}, .roughness = 0.3f},
    {KHORA_SHAPE_PLANE, {{0, 1.2f, 2}, {1, 0, 0, 0}, {0.8f, 1, 0.8f}}, {1, 1, 1}, .roughness = 1}, // It faces down.
};

static const test_light sun = {{KHORA_LIGHT_DIRECTIONAL, {1, 1, 1}, .intensity = 2.5f}, .direction = {0.7f, -1, 0.4f}};
static const test_light lamp = {{KHORA_LIGHT_POINT, {1, 1, 1}, 8, .shadows = KHORA_SHADOWS_ON},
                                .position = {0.1f, 2.1f, 0.2f}};
static const test_light spot = {
    {KHORA_LIGHT_SPOT, {1, 1, 1}, 50, 20, .inner_cone = 0.4f, .outer_cone = 0.7f, .shadows = KHORA_SHADOWS_ON},
    {-3, 4, -1},
    {0.8f, -1, 0.3f}};

static test_scene scene_of(const test_object* objects, int object_count, const test_light* lights, int light_count) {
    return (test_scene){{1, 4, 5}, {0, 0, 0}, {.vertical_fov = 0.8f}, objects, object_count, lights, light_count};
}

static void assert_shadows_match(stage* set, const test_scene* scene) {
    stage_build(set, scene);
    assert_true(assert_matches(set, scene, (comparison){}) > 100);
}

static khora_shadow_report last_report(const stage* set) {
    const khora_shadow_report* report = khora_shadow_report_get(khora_runtime_context(set->runtime)->deck);
    assert_non_null(report);
    return *report;
}

static void shadows_of_every_kind_of_light_fall_where_rays_say(void** state) {
    test_light lights[] = {sun, lamp, spot, spot};
    lights[3].light.outer_cone = 1.5f;
    for (int i = 0; i < KHORA_COUNT(lights); i++) {
        test_scene scene = scene_of(yard, OBJECT_COUNT, &lights[i], 1);
        stage_pin(*state, "render", i % 2 == 0 ? "ForwardPlus" : "LitForward");
        stage_build(*state, &scene);
        // Far from a spot, the texels of its map are as large as pixels.
        comparison rules = {.margin = lights[i].light.kind == KHORA_LIGHT_SPOT ? 2 : 1};
        assert_true(assert_matches(*state, &scene, rules) > 100);
    }
}

static void shadows_of_many_lights_keep_apart(void** state) {
    test_light lights[] = {lamp, sun, lamp, spot, sun};
    lights[2].position = khora_vec3_make(-3, 3, 3);
    lights[2].light.shadows = KHORA_SHADOWS_DEFAULT;
    lights[4].direction = khora_vec3_make(0, -1, 0);
    for (int i = 0; i < KHORA_COUNT(lights); i++) {
        lights[i].light.intensity /= 4;
    }
    test_scene scene = scene_of(yard, OBJECT_COUNT, lights, KHORA_COUNT(lights));
    assert_shadows_match(*state, &scene);
}

static void shadows_suit_any_scale_and_place(void** state) {
    stage* set = *state;
    const test_light lights[] = {sun, spot};
    const float scales[] = {0.001f, 1000, 1};
    for (int i = 0; i < KHORA_COUNT(scales); i++) {
        set->scale = scales[i];
        set->offset = khora_vec3_scale(khora_vec3_make(4096, -512, 2048), scales[i] == 1 ? 1 : 0);
        test_scene scene = scene_of(yard, OBJECT_COUNT, lights, KHORA_COUNT(lights));
        assert_shadows_match(set, &scene);
    }
}

static void shadows_suit_a_low_sun_and_an_orthographic_camera(void** state) {
    test_light low = {{KHORA_LIGHT_DIRECTIONAL, {1, 1, 1}, .intensity = 3}, .direction = {-1, -0.12f, 0.2f}};
    test_scene scene = scene_of(yard, OBJECT_COUNT, &low, 1);
    assert_shadows_match(*state, &scene);
    scene.lights = &sun;
    scene.camera = (khora_camera){KHORA_ORTHOGRAPHIC, .half_height = 2.5f};
    assert_shadows_match(*state, &scene);
}

static void shadows_stay_sharp_nearby_and_reach_the_horizon(void** state) {
    test_object field[OBJECT_COUNT + 3] = {
        [OBJECT_COUNT] = {KHORA_SHAPE_BOX, {{-9, 6, -20}, .scale = {6, 12, 6}}, {0.7f, 0.7f, 0.7f}, .roughness = 1},
        {KHORA_SHAPE_BOX, {{60, 50, -300}, .scale = {120, 100, 10}}, {0.7f, 0.7f, 0.7f}, .roughness = 1},
        {KHORA_SHAPE_BOX, {{20, 130, -260}, .scale = {70, 5, 90}}, {0.7f, 0.7f, 0.7f}, .roughness = 1},
    };
    for (int i = 0; i < OBJECT_COUNT; i++) {
        field[i] = yard[i];
    }
    field[FLOOR].transform.scale = khora_vec3_make(1000, 1, 1000);
    test_light behind = {{KHORA_LIGHT_DIRECTIONAL, {1, 1, 1}, .intensity = 2.5f}, .direction = {0.7f, -1, -0.4f}};
    test_scene scene = {{1, 2, 6}, {0, 1.2f, 0}, {.vertical_fov = 1}, field, KHORA_COUNT(field), &behind, 1};
    assert_shadows_match(*state, &scene);
    assert_int_in_range(last_report(*state).maps, 3, 4);
}

static void shadows_let_no_sun_into_a_closed_room(void** state) {
    const test_object room[] = {
        {KHORA_SHAPE_BOX,
         {{0, 1.5f, 0}, .scale = {6, 3, 6}},
         {1, 1, 1},
         .roughness = 1}, // Seen from inside it is not there.
        {KHORA_SHAPE_PLANE, {.scale = {12, 1, 12}}, {0.8f, 0.8f, 0.8f}, .roughness = 1},
        {KHORA_SHAPE_SPHERE, {.position = {0, 0.5f, 0}}, {0.8f, 0.8f, 0.8f}, .roughness = 0.4f},
    };
    test_scene scene = {{0, 2.5f, 2.8f}, {0, 0, -1}, {.vertical_fov = 1.2f}, room, KHORA_COUNT(room), &sun, 1};
    assert_shadows_match(*state, &scene);
}

static void shadows_follow_alpha_masks_and_the_casters_choice(void** state) {
    const test_object objects[] = {
        yard[FLOOR],
        {KHORA_SHAPE_PLANE, {{-1.5f, 1, 0}, .scale = {2.5f, 1, 2}}, {1, 1, 1}, .roughness = 1, .half_masked = true},
        {KHORA_SHAPE_BOX, {.position = {1, 0.5f, 0}}, {0.8f, 0.6f, 0.4f}, .roughness = 1, .casts_no_shadow = true},
    };
    test_scene scene = scene_of(objects, KHORA_COUNT(objects), &sun, 1);
    assert_shadows_match(*state, &scene);
}

static void shadows_are_drawn_again_only_when_something_changes(void** state) {
    stage* set = *state;
    test_object objects[OBJECT_COUNT];
    for (int i = 0; i < OBJECT_COUNT; i++) {
        objects[i] = yard[i];
    }
    test_light lights[] = {sun, lamp};
    test_scene scene = scene_of(objects, OBJECT_COUNT, lights, KHORA_COUNT(lights));
    stage_build(set, &scene);
    for (int frame = 0; frame < 20; frame++) {
        stage_draw(set); // The scene's bounds are still shrinking from the test before.
    }
    assert_true(last_report(set).maps > 2);
    assert_int_equal(last_report(set).maps_drawn, 0);

    scene.eye.x += 0.2f;
    *khora_transform_edit(set->world, set->camera) = khora_transform_look_at(scene.eye, scene.target);
    assert_matches(set, &scene, (comparison){});
    assert_int_equal(last_report(set).maps_drawn, 0);

    objects[CRATE].transform.position.z += 0.7f;
    khora_transform_set(set->world, set->objects[CRATE], &objects[CRATE].transform);
    assert_matches(set, &scene, (comparison){});
    assert_int_in_range(last_report(set).maps_drawn, 2, last_report(set).maps - 1);

    lights[1].position.x += 0.5f;
    khora_transform_edit(set->world, set->lights[1])->position = lights[1].position;
    assert_matches(set, &scene, (comparison){});

    objects[CRATE].casts_no_shadow = true;
    khora_renderable_edit(set->world, set->objects[CRATE])->casts_no_shadow = true;
    assert_matches(set, &scene, (comparison){});

    khora_entity_destroy(set->world, set->objects[--scene.object_count]);
    khora_entity_destroy(set->world, set->lights[0]);
    scene.lights = &lights[1];
    scene.light_count = 1;
    assert_matches(set, &scene, (comparison){});
}

static void shadows_are_right_at_every_level_and_switching_allocates_nothing(void** state) {
    stage* set = *state;
    test_object objects[] = {yard[FLOOR], yard[CRATE]};
    const test_light lights[] = {sun, lamp};
    test_scene scene = scene_of(objects, KHORA_COUNT(objects), lights, KHORA_COUNT(lights));
    assert_shadows_match(set, &scene);
    khora_strategy_report strategies[KHORA_MAX_STRATEGIES];
    int count =
        khora_read_strategies(set->runtime, khora_find_agent(set->runtime, "shadow"), strategies, KHORA_MAX_STRATEGIES);
    assert_true(count > 3);
    // An engine with a fixed strategy, as here, makes simpler meshes only once a lane has asked for them.
    stage_pin(set, "render", "ForwardPlus@50");
    stage_draw(set);
    stage_pin(set, "render", "ForwardPlus");
    stage_draw(set);
    long allocations = set->memory.calls;
    int drawn[KHORA_MAX_STRATEGIES] = {};
    for (int i = 0; i < count; i++) {
        stage_pin(set, "shadow", strategies[i].option.name);
        objects[CRATE].transform.position.x += 0.2f;
        khora_transform_set(set->world, set->objects[CRATE], &objects[CRATE].transform);
        stage_draw(set);
        drawn[i] = last_report(set).maps_drawn;
        for (int frame = 0; frame < 6; frame++) {
            stage_draw(set); // At the lower rates the maps take turns.
        }
        assert_true(assert_matches(set, &scene, (comparison){.margin = 4}) > 20);
    }
    assert_true(drawn[count - 1] < drawn[0]);
    assert_int_equal(set->memory.calls, allocations);
}

// Draws frames at a level until no map is coarse, and returns how many each took. The texels of a map dwarf
// every other counter of so small a picture, and only a map's last patch may count more than a band of them.
static int frames_to_sharpen(stage* set, const test_scene* scene, const char* strategy) {
    stage_pin(set, "shadow", strategy);
    int frames = 0;
    int whole = 0;
    do {
        assert_true(assert_matches(set, scene, (comparison){.margin = 4}) > 20);
        assert_int_equal(last_report(set).maps_drawn, 0);
        whole += set->largest_counter > 2048 * 256;
    } while (++frames < 60 && last_report(set).maps_coarse > 0);
    assert_int_equal(whole, last_report(set).maps);
    return frames / whole;
}

static void a_coarse_map_is_sharpened_in_bands_to_just_what_one_frame_would_draw(void** state) {
    stage* set = *state;
    test_scene scene = scene_of(yard, OBJECT_COUNT, &sun, 1);
    stage_build(set, &scene);
    for (int frame = 0; frame < 20; frame++) {
        stage_draw(set); // The scene's bounds are still shrinking from the test before.
    }
    stage_build(set, &scene);
    static uint8_t sharp[4 * PICTURE_WIDTH * PICTURE_HEIGHT];
    memcpy(sharp, stage_draw(set), sizeof sharp);

    stage_pin(set, "shadow", "ShadowPass@13-quarter-rate");
    stage_build(set, &scene);
    assert_memory_not_equal(stage_draw(set), sharp, sizeof sharp);
    assert_int_in_range(frames_to_sharpen(set, &scene, "ShadowPass@full"), 8, 12);
    const uint8_t* pixels = stage_draw(set);
    for (size_t i = 0; i < sizeof sharp; i++) {
        assert_int_in_range(pixels[i] - sharp[i], -2, 2);
    }
}

// A level that falls as the work appears says that there is no room for it.
static void sharpening_goes_on_at_a_lower_level_but_its_last_patch_waits_for_room(void** state) {
    stage* set = *state;
    test_scene scene = scene_of(yard, OBJECT_COUNT, &spot, 1);
    stage_pin(set, "shadow", "ShadowPass@75");
    stage_build(set, &scene);
    stage_draw(set);
    stage_pin(set, "shadow", "ShadowPass@full");
    stage_draw(set);
    stage_pin(set, "shadow", "ShadowPass@50");
    for (int frame = 0; frame < 25; frame++) {
        stage_draw(set);
    }
    assert_int_in_range(frames_to_sharpen(set, &scene, "ShadowPass@full"), 10, 30);
}

static void small_casters_are_left_out_only_at_the_lowest_level(void** state) {
    stage* set = *state;
    test_object objects[] = {yard[FLOOR], yard[CRATE]};
    objects[FLOOR].transform.scale = khora_vec3_make(100, 1, 100);
    test_scene scene = scene_of(objects, KHORA_COUNT(objects), &spot, 1);
    objects[CRATE].transform = (khora_transform){{-1.6f, 2.2f, -0.5f}, .scale = {0.1f, 0.1f, 0.1f}};
    stage_pin(set, "shadow", "ShadowPass@13-large-casters");
    stage_build(set, &scene);
    static uint8_t without[4 * PICTURE_WIDTH * PICTURE_HEIGHT];
    memcpy(without, stage_draw(set), sizeof without);
    stage_pin(set, "shadow", "ShadowPass@13-quarter-rate");
    stage_draw(set);
    const uint8_t* with = stage_draw(set);
    assert_int_equal(last_report(set).maps_drawn, 1);
    int darkened = 0;
    for (size_t i = 0; i < sizeof without; i += 4) {
        assert_true(with[i] <= without[i]);
        darkened += with[i] < without[i] - 20;
    }
    assert_true(darkened > 0);
}

const struct CMUnitTest shadow_tests[] = {
    STAGE_TEST(shadows_of_every_kind_of_light_fall_where_rays_say),
    STAGE_TEST(shadows_of_many_lights_keep_apart),
    STAGE_TEST(shadows_suit_any_scale_and_place),
    STAGE_TEST(shadows_suit_a_low_sun_and_an_orthographic_camera),
    STAGE_TEST(shadows_stay_sharp_nearby_and_reach_the_horizon),
    STAGE_TEST(shadows_let_no_sun_into_a_closed_room),
    STAGE_TEST(shadows_follow_alpha_masks_and_the_casters_choice),
    STAGE_TEST(shadows_are_drawn_again_only_when_something_changes),
    STAGE_TEST(shadows_are_right_at_every_level_and_switching_allocates_nothing),
    STAGE_TEST(a_coarse_map_is_sharpened_in_bands_to_just_what_one_frame_would_draw),
    STAGE_TEST(sharpening_goes_on_at_a_lower_level_but_its_last_patch_waits_for_room),
    STAGE_TEST(small_casters_are_left_out_only_at_the_lowest_level),
    {0},
};
