// Textures, alpha and the material extensions, against values worked out from glTF's formulas.
#include "canvas.h"

static const uint8_t corners[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 128, 128, 128, 255};
static const khora_sampler nearest = {KHORA_FILTER_NEAREST, KHORA_FILTER_NEAREST, KHORA_MIPMAPS_NONE, 0, 0};
static const double srgb_128 = 0.21586;

static void update(const canvas* test, khora_asset asset, khora_material material) {
    assert_int_equal(khora_material_update(test->assets, asset, &material, nullptr), KHORA_OK);
}

static void textures_follow_their_colour_space_transform_wrap_and_uv_set(void**) {
    canvas test = {};
    open_canvas(&test);
    khora_asset image = make_image(&test, 2, 2, corners, KHORA_COLOR_SRGB);
    khora_material material = {.unlit = true, .textures[KHORA_TEXTURE_COLOR] = {image, nearest}};
    khora_texture* texture = &material.textures[KHORA_TEXTURE_COLOR];
    khora_asset asset = make_material(&test, material);
    khora_primitive primitive = square();
    primitive.uvs[1] = (khora_vec2[]){{1, 0}, {1, 1}, {0, 1}, {0, 0}};
    primitive.colors = (khora_vec4[]){{1, 0.5f, 1, 1}, {1, 0.5f, 1, 1}, {1, 0.5f, 1, 1}, {1, 0.5f, 1, 1}};
    place(&test, make_mesh(&test, primitive), asset, (khora_transform){});
    paint(&test);
    assert_color(&test, -0.5f, 0.5f, 1, 0, 0);
    assert_color(&test, 0.5f, 0.5f, 0, 0.5, 0);
    assert_color(&test, 0.5f, -0.5f, srgb_128, srgb_128 / 2, srgb_128);

    khora_image_update(test.assets, image, &(khora_image){"", 2, 2, corners, KHORA_COLOR_LINEAR}, nullptr);
    paint(&test);
    assert_color(&test, 0.5f, -0.5f, 128 / 255.0, 64 / 255.0, 128 / 255.0);

    // (u, v) becomes (v, -u), so the top left reads (0.25, -0.25), which each wrap mode takes elsewhere.
    texture->rotation = KHORA_PI / 2;
    update(&test, asset, material);
    paint(&test);
    assert_color(&test, -0.5f, 0.5f, 0, 0, 1);
    texture->sampler.wrap_v = KHORA_WRAP_MIRROR;
    update(&test, asset, material);
    paint(&test);
    assert_color(&test, -0.5f, 0.5f, 1, 0, 0);
    assert_color(&test, 0.5f, 0.5f, 0, 0, 1);

    *texture = (khora_texture){image, nearest, .uv_set = 1, .offset = {0, 0.5f}, .scale = {1, 0.5f}};
    update(&test, asset, material);
    paint(&test);
    assert_color(&test, 0.5f, 0.5f, 0, 0, 1);
    close_canvas(&test);
}

// The CPU makes those of the small image, and the GPU those of the large one.
static void mipmaps_average_light_and_not_its_encoding(void**) {
    canvas test = {};
    open_canvas(&test);
    static uint8_t checks[256 * 512 * 4];
    for (int i = 0; i < KHORA_COUNT(checks); i++) {
        checks[i] = (i / 4 + i / 1024) % 2 ? 255 : 0;
    }
    for (int large = 0; large < 2; large++) {
        khora_texture texture = {.image = make_image(&test, 256, 256 << large, checks, KHORA_COLOR_SRGB)};
        add_square(&test, make_material(&test, (khora_material){.unlit = true, .textures = {texture}}),
                   (khora_vec3){(float)large - 0.5f}, 0.3f);
    }
    paint(&test);
    for (int large = 0; large < 2; large++) {
        assert_color(&test, (float)large - 0.5f, 0, 0.5, 0.5, 0.5);
        assert_color(&test, (float)large - 0.4f, -0.2f, 0.5, 0.5, 0.5);
    }
    close_canvas(&test);
}

static void blending_goes_from_the_back_and_a_mask_cuts(void**) {
    canvas test = {};
    open_canvas(&test);
    khora_material glass = {.color = {1, 0, 0, 0.5f}, .unlit = true, .alpha_mode = KHORA_ALPHA_BLEND};
    khora_entity red = add_square(&test, make_material(&test, glass), (khora_vec3){0, 0, 2}, 1);
    glass.color = (khora_vec4){0, 1, 0, 0.25f};
    add_square(&test, make_material(&test, glass), (khora_vec3){0, 0, 1}, 1);
    add_square(&test, make_material(&test, (khora_material){.color = {0, 0, 1, 0.1f}, .unlit = true}), (khora_vec3){},
               1);
    khora_material mask = {.color = {1, 1, 1, 0.49f}, .unlit = true, .alpha_mode = KHORA_ALPHA_MASK};
    add_square(&test, make_material(&test, mask), (khora_vec3){0, 0, 3}, 0.2f);
    mask.alpha_cutoff = 0.48f;
    add_square(&test, make_material(&test, mask), (khora_vec3){0.5f, 0, 3}, 0.2f);
    paint(&test);
    assert_color(&test, 0, 0, 0.5, 0.125, 0.375);
    assert_color(&test, 0.5f, 0, 1, 1, 1);
    khora_transform_edit(test.world, red)->position.z = 0.5f;
    paint(&test);
    assert_color(&test, 0, 0, 0.375, 0.25, 0.375);
    close_canvas(&test);
}

// With pi lux, a matte surface's radiance is its colour times the cosine.
static void add_sun(const canvas* test, khora_vec3 from) {
    khora_light sun = {KHORA_LIGHT_DIRECTIONAL, .intensity = KHORA_PI, .shadows = KHORA_SHADOWS_OFF};
    khora_add_light(test->engine, &sun, from);
}

static khora_material matte(float grey) {
    khora_material material = khora_default_material();
    material.color = (khora_vec4){grey, grey, grey, 1};
    material.roughness = 1;
    material.specular = 0;
    return material;
}

static void a_normal_map_bends_the_same_way_with_and_without_tangents(void**) {
    canvas test = {};
    open_canvas(&test);
    khora_vec3 to_sun = khora_vec3_normalize((khora_vec3){1, 2, 2});
    add_sun(&test, to_sun);
    const uint8_t texel[] = {170, 204, 221, 255};
    khora_vec3 bent = khora_vec3_normalize((khora_vec3){170 / 127.5f - 1, 204 / 127.5f - 1, 221 / 127.5f - 1});
    khora_material material = matte(0.8f);
    material.textures[KHORA_TEXTURE_NORMAL] =
        (khora_texture){make_image(&test, 1, 1, texel, KHORA_COLOR_LINEAR), .scale = {1, 1}};
    khora_asset asset = make_material(&test, material);
    khora_primitive primitive = square();
    for (int tangents = 0; tangents < 2; tangents++) {
        khora_asset mesh = make_mesh(&test, primitive);
        float y = tangents ? -0.5f : 0.5f;
        place(&test, mesh, asset, (khora_transform){{-0.5f, y, 0}, .scale = {0.4f, 0.4f, 0.4f}});
        place(&test, mesh, asset, (khora_transform){{0.5f, y, 0}, .scale = {-0.4f, 0.4f, 0.4f}});
        static const khora_vec4 along_x[] = {{1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}};
        primitive.tangents = along_x;
    }
    paint(&test);
    double plain = 0.8 * khora_vec3_dot(bent, to_sun);
    double mirrored = 0.8 * khora_vec3_dot((khora_vec3){-bent.x, bent.y, bent.z}, to_sun);
    for (int row = -1; row <= 1; row += 2) {
        assert_color(&test, -0.5f, 0.5f * (float)row, plain, plain, plain);
        assert_color(&test, 0.5f, 0.5f * (float)row, mirrored, mirrored, mirrored);
    }
    close_canvas(&test);
}

// Seen and lit head on, a lobe of roughness r reflects F0 / (4 r^4) of pi lux.
static void ior_specular_clearcoat_and_emissive_strength_give_their_head_on_values(void**) {
    canvas test = {};
    open_canvas(&test);
    add_sun(&test, (khora_vec3){0, 0, 1});
    khora_material dense = matte(0.5f);
    dense.ior = 3;
    dense.specular = 0.8f;
    dense.specular_color = (khora_vec3){1, 0.5f, 0};
    add_square(&test, make_material(&test, dense), (khora_vec3){-0.5f, 0, 0}, 0.4f);
    khora_material coated = matte(0.25f);
    coated.clearcoat = 0.5f;
    coated.clearcoat_roughness = 0.5f;
    coated.emissive = (khora_vec3){0, 0, 0.1f};
    coated.emissive_strength = 4;
    add_square(&test, make_material(&test, coated), (khora_vec3){0.5f, 0, 0}, 0.4f);
    paint(&test);
    double diffuse = 0.5 * (1 - 0.8 * 0.25);
    assert_color(&test, -0.5f, 0, diffuse + 0.8 * 0.25 / 4, diffuse + 0.8 * 0.125 / 4, diffuse);
    double coat = 0.02 / (4 * 0.0625);
    assert_color(&test, 0.5f, 0, 0.98 * 0.25 + coat, 0.98 * 0.25 + coat, 0.98 * 0.65 + coat);
    close_canvas(&test);
}

static void sheen_shows_at_a_grazing_light_and_not_head_on(void**) {
    canvas test = {};
    open_canvas(&test);
    add_sun(&test, (khora_vec3){0, 0, 1});
    khora_material velvet = matte(0);
    velvet.sheen_color = (khora_vec3){1, 0, 0};
    velvet.sheen_roughness = 0.5f;
    khora_shape ball = {.kind = KHORA_SHAPE_SPHERE, .radius = 1};
    place(&test, khora_mesh_from_shape(test.assets, &ball, nullptr), make_material(&test, velvet), (khora_transform){});
    paint(&test);
    assert_color(&test, 0, 0, 0, 0, 0);
    assert_true(pixel_at(&test, 0.9f, 0)[0] > 100 && pixel_at(&test, 0.9f, 0)[1] == 0);
    close_canvas(&test);
}

static void a_volume_shows_what_is_behind_it_by_beers_law(void**) {
    canvas test = {};
    open_canvas(&test);
    add_square(&test, make_unlit(&test, 0.8f, 0.8f, 0.8f), (khora_vec3){0, 0, -1}, 1);
    khora_material glass = matte(1);
    glass.color.z = 0.5f;
    glass.roughness = 0;
    glass.transmission = 1;
    glass.thickness = 2;
    glass.attenuation_distance = 0.5f;
    glass.attenuation_color = (khora_vec3){1, 0.5f, 1};
    add_square(&test, make_material(&test, glass), (khora_vec3){}, 0.5f);
    paint(&test);

    // Scaled by a half, it is a metre thick: two attenuation distances.
    assert_color(&test, 0, 0, 0.8, 0.8 * 0.25, 0.8 * 0.5);
    close_canvas(&test);
}

static void glass_is_seen_through_glass(void**) {
    canvas test = {};
    open_canvas(&test);
    add_square(&test, make_unlit(&test, 0.8f, 0.8f, 0.8f), (khora_vec3){0, 0, -1}, 1);
    const khora_vec4 tints[] = {{1, 0.5f, 1, 1}, {0.25f, 1, 1, 1}, {1, 1, 0.75f, 1}};
    for (int i = 0; i < KHORA_COUNT(tints); i++) {
        khora_material glass = matte(1);
        glass.color = tints[i];
        glass.roughness = 0;
        glass.transmission = 1;
        add_square(&test, make_material(&test, glass), (khora_vec3){0, 0, (float)i}, 0.75f - 0.25f * (float)i);
    }
    paint(&test);
    assert_color(&test, 0.6f, 0, 0.8, 0.4, 0.8);
    assert_color(&test, 0.4f, 0, 0.2, 0.4, 0.8);
    assert_color(&test, 0, 0, 0.2, 0.4, 0.6);

    // With one pane, each shows only the wall.
    pin(&test, "ForwardPlus@50");
    paint(&test);
    assert_color(&test, 0, 0, 0.8, 0.8, 0.6);
    close_canvas(&test);
}

int run_materials_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(textures_follow_their_colour_space_transform_wrap_and_uv_set),
        cmocka_unit_test(mipmaps_average_light_and_not_its_encoding),
        cmocka_unit_test(blending_goes_from_the_back_and_a_mask_cuts),
        cmocka_unit_test(a_normal_map_bends_the_same_way_with_and_without_tangents),
        cmocka_unit_test(ior_specular_clearcoat_and_emissive_strength_give_their_head_on_values),
        cmocka_unit_test(sheen_shows_at_a_grazing_light_and_not_head_on),
        cmocka_unit_test(a_volume_shows_what_is_behind_it_by_beers_law),
        cmocka_unit_test(glass_is_seen_through_glass),
    };
    return cmocka_run_group_tests_name("materials", tests, nullptr, nullptr);
}
