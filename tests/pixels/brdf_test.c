// Lit pixels against the glTF specification, in both lit lanes.
#include "stage.h"

constexpr int MIDDLE_X = PICTURE_WIDTH / 2;
constexpr int MIDDLE_Y = PICTURE_HEIGHT / 2;

static const test_light one_of_each[] = {
    {{KHORA_LIGHT_DIRECTIONAL, {1, 0.9f, 0.8f}, 1.5f, .shadows = KHORA_SHADOWS_OFF}, .direction = {0.3f, -0.6f, 1}},
    {{KHORA_LIGHT_POINT, {0.6f, 1, 0.8f}, .intensity = 4}, .position = {1, 1.5f, 1}},
    {{KHORA_LIGHT_POINT, {1, 1, 1}, 3, .range = 2.5f}, .position = {-0.5f, 1.2f, 0.5f}},
    {{KHORA_LIGHT_SPOT, {0.8f, 0.9f, 1}, 20, 9, .inner_cone = 0.25f, .outer_cone = 0.6f}, {-2, 3, 0}, {0.6f, -1, 0.2f}},
};

static test_scene scene_of(const test_object* objects, int object_count, const test_light* lights, int light_count) {
    return (test_scene){{0, 3, 4}, {0, 0, 0}, {.vertical_fov = 0.9f}, objects, object_count, lights, light_count};
}

static void assert_both_lanes_match(stage* set, const test_scene* scene, comparison rules) {
    stage_build(set, scene);
    stage_pin(set, "render", "LitForward");
    assert_matches(set, scene, rules);
    stage_pin(set, "render", "ForwardPlus");
    assert_matches(set, scene, rules);
}

static void every_material_under_every_light_follows_the_brdf(void** state) {
    const float roughnesses[] = {1, 0.6f, 0.2f};
    const float metallics[] = {0, 0.5f, 1};
    test_object tiles[9];
    for (int turn = 0; turn < 3; turn++) {
        // Each turn moves every material to another row and column, so that each meets the highlights.
        for (int i = 0; i < KHORA_COUNT(tiles); i++) {
            int row = i / 3;
            tiles[i] = (test_object){
                KHORA_SHAPE_PLANE,
                {.position = {(float)(i % 3 - 1) * 1.7f, 0, (float)(row - 1) * 1.7f}, .scale = {1.7f, 1, 1.7f}},
                {0.9f, 0.6f, 0.3f},
                metallics[(i + turn) % 3],
                .roughness = roughnesses[(row + turn) % 3],
            };
        }
        for (int light = 0; light < KHORA_COUNT(one_of_each); light++) {
            test_scene scene = scene_of(tiles, KHORA_COUNT(tiles), &one_of_each[light], 1);
            assert_both_lanes_match(*state, &scene, (comparison){});
        }
    }
}

static void a_sphere_follows_the_brdf_out_to_its_rim(void** state) {
    for (int metallic = 0; metallic <= 1; metallic++) {
        test_object sphere = {
            KHORA_SHAPE_SPHERE, {.scale = {3, 2.2f, 3}}, {0.3f, 0.7f, 0.9f}, (float)metallic, .roughness = 0.45f};
        test_scene scene = scene_of(&sphere, 1, one_of_each, KHORA_COUNT(one_of_each));
        assert_both_lanes_match(*state, &scene, (comparison){.tolerance = 3}); // The mesh is not quite round.
    }
}

static void mirrored_and_stretched_meshes_face_the_right_way(void** state) {
    khora_quat turned = khora_quat_from_axis_angle(khora_vec3_make(1, 2, 0.5f), 0.7f);
    const test_object objects[] = {
        {KHORA_SHAPE_BOX, {{-1.6f, 0, 0}, turned, {-1, 0.6f, 1.4f}}, {0.8f, 0.8f, 0.2f}, .roughness = 0.4f},
        {KHORA_SHAPE_BOX,
         {{1.6f, 0, 0}, turned, {-1, -1.2f, 0.8f}},
         {0.8f, 0.5f, 0.7f},
         .metallic = 1,
         .roughness = 0.6f},
        {KHORA_SHAPE_BOX, {{0, 0, -1}, turned, {-1, -1, -1}}, {0.3f, 0.8f, 0.7f}, .roughness = 1},
        {KHORA_SHAPE_PLANE, {{0, -1, 0}, .scale = {-6, 1, 6}}, {0.5f, 0.5f, 0.5f}, .roughness = 0.8f},
    };
    test_scene scene = scene_of(objects, KHORA_COUNT(objects), one_of_each, KHORA_COUNT(one_of_each));
    assert_both_lanes_match(*state, &scene, (comparison){});
}

static void a_back_face_is_lit_as_a_front_only_if_it_is_double_sided(void** state) {
    khora_quat over = {1, 0, 0, 0};
    const test_object objects[] = {
        {KHORA_SHAPE_PLANE,
         {{-1.5f, 0, 0}, over, {1.4f, 1, 3}},
         {0.8f, 0.8f, 0.2f},
         .roughness = 0.5f,
         .double_sided = true},
        {KHORA_SHAPE_PLANE, {{0, 0, 0}, over, {1.4f, 1, 3}}, {0.8f, 0.8f, 0.2f}, .roughness = 0.5f},
        {KHORA_SHAPE_PLANE,
         {{1.5f, 0, 0}, .scale = {1.4f, -1, 3}},
         {0.2f, 0.8f, 0.8f},
         .roughness = 0.5f,
         .double_sided = true},
    };
    test_scene scene = scene_of(objects, KHORA_COUNT(objects), one_of_each, KHORA_COUNT(one_of_each));
    assert_both_lanes_match(*state, &scene, (comparison){});
}

static void the_picture_is_the_same_at_any_scale_and_place(void** state) {
    stage* set = *state;
    const test_object floor = {KHORA_SHAPE_PLANE, {.scale = {8, 1, 8}}, {0.7f, 0.7f, 0.7f}, .roughness = 0.4f};
    test_scene scene = scene_of(&floor, 1, one_of_each, KHORA_COUNT(one_of_each));
    const float scales[] = {0.001f, 1000, 1};
    for (int i = 0; i < KHORA_COUNT(scales); i++) {
        set->scale = scales[i];
        set->offset = khora_vec3_scale(khora_vec3_make(4096, -512, 2048), scales[i] == 1 ? 1 : 0);
        assert_both_lanes_match(set, &scene, (comparison){});
    }
}

// A wall that fills the picture, seen square on.
static void build_wall(stage* set, const test_light* light) {
    const test_object wall = {KHORA_SHAPE_BOX, {{0, 0, -0.5f}, .scale = {4, 4, 1}}, {1, 1, 1}, .roughness = 1};
    khora_camera camera = {KHORA_ORTHOGRAPHIC, .half_height = 0.01f};
    stage_build(set, &(test_scene){{0, 0, 1}, {0, 0, 0}, camera, &wall, 1, light, light != nullptr});
}

static khora_vec3 grey(float value) {
    return khora_vec3_make(value, value, value);
}

// Square on, a white matte wall gives (0.96 + 0.04 / 4) / pi of the light that reaches it.
static void light_falls_off_with_the_square_of_distance_and_ends_at_its_range(void** state) {
    const struct {
        float distance;
        float range;
        float lux;
    } cases[] = {{1, 0, 2}, {2, 0, 0.5f}, {8, 0, 0.03125f}, {2, 4, 0.46875f}, {2, 2, 0}, {3, 2, 0}};
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        build_wall(*state,
                   &(test_light){{.intensity = 2, .range = cases[i].range}, .position = {0, 0, cases[i].distance}});
        assert_pixel(stage_draw(*state), MIDDLE_X, MIDDLE_Y, grey(cases[i].lux * 0.97f / KHORA_PI), 1);
    }
}

static void colors_are_linear_and_color_textures_are_srgb(void** state) {
    stage* set = *state;
    const uint8_t texel[] = {188, 137, 10, 255};
    const khora_vec3 decoded = {0.50289f, 0.25016f, 0.00304f}; // By the sRGB curve.
    khora_asset image =
        khora_image_create(set->assets, &(khora_image){.width = 1, .height = 1, .pixels = texel}, nullptr);
    build_wall(set, &(test_light){{KHORA_LIGHT_DIRECTIONAL, .intensity = KHORA_PI}, .direction = {0, 0, -1}});

    khora_material material = {.color = {0.5f, 0.2f, 0.001f, 1}, .unlit = true};
    stage_dress(set, 0, &material);
    assert_pixel(stage_draw(set), MIDDLE_X, MIDDLE_Y, khora_vec4_xyz(material.color), 0.7);

    material = (khora_material){.color = {0.5f, 1, 1, 1}, .roughness = 1, .textures[KHORA_TEXTURE_COLOR].image = image};
    stage_dress(set, 0, &material);
    khora_vec3 albedo = khora_vec3_multiply(decoded, khora_vec4_xyz(material.color));
    assert_pixel(stage_draw(set), MIDDLE_X, MIDDLE_Y, khora_vec3_add_scaled(grey(0.01f), albedo, 0.96f), 1);

    build_wall(set, nullptr);
    material = (khora_material){.emissive = grey(0.5f), .emissive_strength = 3};
    material.textures[KHORA_TEXTURE_EMISSIVE].image = image;
    stage_dress(set, 0, &material);
    assert_pixel(stage_draw(set), MIDDLE_X, MIDDLE_Y, khora_vec3_scale(decoded, 1.5f), 1);
    khora_edit_render_settings(set->runtime)->exposure = 0.25f;
    assert_pixel(stage_draw(set), MIDDLE_X, MIDDLE_Y, khora_vec3_scale(decoded, 0.375f), 1);
    khora_asset_release(set->assets, image);
}

// Khronos PBR Neutral, from the equations of its specification.
static khora_vec3 neutral(khora_vec3 color) {
    float least = khora_min(color.x, khora_min(color.y, color.z));
    color = khora_vec3_subtract(color, grey(least <= 0.08f ? least - least * least / 0.16f : 0.04f));
    float peak = khora_max(color.x, khora_max(color.y, color.z));
    if (peak <= 0.76f) {
        return color;
    }
    float new_peak = 1 - 0.24f * 0.24f / (peak + 1 - 2 * 0.76f);
    float kept = 1 / (0.15f * (peak - new_peak) + 1);
    return khora_vec3_lerp(grey(new_peak), khora_vec3_scale(color, new_peak / peak), kept);
}

static void tone_mapping_is_khronos_pbr_neutral(void** state) {
    stage* set = *state;
    *khora_edit_render_settings(set->runtime) = (khora_render_settings){.no_bloom = true};
    build_wall(set, nullptr);
    const khora_vec3 colors[] = {{0.03f, 0.05f, 0.2f}, {0.5f, 0.3f, 0.1f}, {1, 0.9f, 0.1f}, {0.5f, 12, 2}};
    for (int i = 0; i < KHORA_COUNT(colors); i++) {
        stage_dress(set, 0, &(khora_material){.emissive = colors[i]});
        assert_pixel(stage_draw(set), MIDDLE_X, MIDDLE_Y, neutral(colors[i]), 1.5);
    }
}

const struct CMUnitTest brdf_tests[] = {
    STAGE_TEST(every_material_under_every_light_follows_the_brdf),
    STAGE_TEST(a_sphere_follows_the_brdf_out_to_its_rim),
    STAGE_TEST(mirrored_and_stretched_meshes_face_the_right_way),
    STAGE_TEST(a_back_face_is_lit_as_a_front_only_if_it_is_double_sided),
    STAGE_TEST(the_picture_is_the_same_at_any_scale_and_place),
    STAGE_TEST(light_falls_off_with_the_square_of_distance_and_ends_at_its_range),
    STAGE_TEST(colors_are_linear_and_color_textures_are_srgb),
    STAGE_TEST(tone_mapping_is_khronos_pbr_neutral),
    {0},
};
