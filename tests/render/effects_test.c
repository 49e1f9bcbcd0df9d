// Tone mapping, bloom, ambient occlusion, anti-aliasing and upscaling.
#include "canvas.h"

#include <khora/environment.h>

#include <string.h>

// As the Khronos PBR Neutral specification writes it.
static void neutral(double color[3]) {
    double darkest = fmin(color[0], fmin(color[1], color[2]));
    double offset = darkest <= 0.08 ? darkest - darkest * darkest / 0.16 : 0.04;
    double peak = fmax(color[0], fmax(color[1], color[2])) - offset;
    double new_peak = 1 - pow(1 - 0.76, 2) / (peak + 1 - 2 * 0.76);
    double kept = 1 / (0.15 * (peak - new_peak) + 1);
    for (int i = 0; i < 3; i++) {
        color[i] -= offset;
        color[i] = peak <= 0.76 ? color[i] : color[i] * new_peak / peak * kept + new_peak * (1 - kept);
    }
}

static void tone_mapping_and_exposure_match_their_formulas(void**) {
    canvas test = {};
    open_canvas(&test);
    test.settings->no_bloom = true;
    khora_random random = {7};
    for (int i = 0; i < 60; i++) {
        khora_vec3 light = {khora_random_between(&random, 0, 1), khora_random_between(&random, 0, 1),
                            khora_random_between(&random, 0, 1)};
        float exposure = exp2f(khora_random_between(&random, -8, 5));
        test.settings->background = light;
        test.settings->exposure = exposure;
        test.settings->tone_mapping = i % 2 ? KHORA_TONE_NEUTRAL : KHORA_TONE_NONE;
        paint(&test);
        double color[] = {light.x * exposure, light.y * exposure, light.z * exposure};
        if (i % 2) {
            neutral(color);
        }
        assert_true(has_color(&test, 0.3f, 0.6f, color));
        assert_int_equal(pixel_at(&test, 0.3f, 0.6f)[3], 255);
    }
    close_canvas(&test);
}

static void bloom_spreads_bright_light_and_leaves_even_light_alone(void**) {
    canvas test = {};
    open_canvas(&test);
    test.settings->tone_mapping = KHORA_TONE_NEUTRAL;
    test.settings->background = (khora_vec3){0.34f, 0.34f, 0.34f};
    paint(&test);
    assert_color(&test, 0, 0, 0.3, 0.3, 0.3);
    assert_color(&test, -0.99f, 0.99f, 0.3, 0.3, 0.3);

    add_square(&test, make_unlit(&test, 50, 50, 50), (khora_vec3){}, 0.1f);
    paint(&test);
    assert_true(pixel_at(&test, 0.2f, 0)[0] > pixel_at(&test, 0.5f, 0)[0] + 5);
    test.settings->no_bloom = true;
    paint(&test);
    assert_color(&test, 0.2f, 0, 0.3, 0.3, 0.3);
    close_canvas(&test);
}

static void occlusion_darkens_a_corner_and_not_an_open_floor(void**) {
    canvas test = {};
    open_canvas(&test);
    khora_vec3 grey[2] = {{0.5f, 0.5f, 0.5f}, {0.5f, 0.5f, 0.5f}};
    khora_engine_set_environment(test.engine,
                                 khora_environment_from_panorama(&(khora_panorama){2, 1, grey}, nullptr, nullptr));
    test.settings->tone_mapping = KHORA_TONE_NEUTRAL;
    test.settings->occlusion_radius = 0.15f;

    // A groove along x = 0, whose walls meet at a right angle.
    khora_asset mesh = make_mesh(&test, square());
    khora_asset chalk = make_material(&test, (khora_material){.roughness = 1});
    for (int side = -1; side <= 1; side += 2) {
        khora_quat tilt = khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, (float)side * KHORA_PI / 4);
        place(&test, mesh, chalk, (khora_transform){.rotation = tilt, .scale = {2, 2, 2}});
    }
    for (int parallel = 1; parallel >= 0; parallel--) {
        paint(&test);
        assert_color(&test, 0.8f, 0, 0.46, 0.46, 0.46);
        assert_true(pixel_at(&test, 0.02f, 0)[0] < encode(0.46) - 10);
        *khora_camera_edit(test.world, test.camera) = (khora_camera){.vertical_fov = 0.4f};
    }
    test.settings->no_ambient_occlusion = true;
    paint(&test);
    assert_color(&test, 0.02f, 0, 0.46, 0.46, 0.46);
    close_canvas(&test);
}

static const float slope = 0.15f;

// White under the line y = slope x.
static void add_slope(const canvas* test) {
    khora_vec3 corners[] = {{-2, -2 * slope, 0}, {0, -9, 0}, {2, 2 * slope, 0}};
    place(test, make_mesh(test, (khora_primitive){.vertex_count = 3, .positions = corners}), make_unlit(test, 1, 1, 1),
          (khora_transform){});
}

// The mean error in the height of the edge, as each column's brightness gives it, in pixels.
static double edge_error(const canvas* test) {
    double error = 0;
    for (int x = 0; x < CANVAS_SIZE; x++) {
        double height = 0;
        for (int y = 0; y < CANVAS_SIZE; y++) {
            height += test->pixels[4 * (size_t)(y * CANVAS_SIZE + x)] / 255.0;
        }
        error += fabs(height - CANVAS_SIZE / 2.0 - slope * (x + 0.5 - CANVAS_SIZE / 2.0));
    }
    return error / CANVAS_SIZE;
}

static void antialiasing_straightens_an_edge(void**) {
    canvas test = {};
    open_canvas(&test);
    add_slope(&test);
    paint(&test);
    assert_double_equal(edge_error(&test), 0.25, 0.03);
    test.settings->no_antialiasing = false;
    paint(&test);
    assert_true(edge_error(&test) < 0.1);
    assert_color(&test, 0, -0.2f, 1, 1, 1);
    assert_color(&test, 0, 0.2f, 0, 0, 0);
    close_canvas(&test);
}

// Each level follows a red frame at full size, which would show at the borders if it read past its own pixels.
static void every_level_fills_the_picture_and_keeps_edges_in_place(void**) {
    canvas test = {};
    open_canvas(&test);
    add_slope(&test);
    khora_entity red = add_square(&test, make_unlit(&test, 1, 0, 0), (khora_vec3){0, 0, 1}, 1);
    test.settings->no_antialiasing = false;
    int count = 0;
    const khora_level* levels = khora_render_levels(&count);
    for (int i = 0; i < count; i++) {
        pin(&test, "ForwardPlus@100");
        khora_renderable_edit(test.world, red)->hidden = false;
        paint(&test);
        char strategy[KHORA_NAME_SIZE] = "ForwardPlus@";
        strncat(strategy, levels[i].name, sizeof strategy - strlen(strategy) - 1);
        pin(&test, strategy);
        khora_renderable_edit(test.world, red)->hidden = true;
        paint(&test);
        assert_color(&test, 0.99f, 0.99f, 0, 0, 0);
        assert_color(&test, 0.99f, -0.99f, 1, 1, 1);
        assert_true(edge_error(&test) < 0.3 / levels[i].value);
    }
    close_canvas(&test);
}

static khora_result draw_with_levers(void*, khora_lane_context* context) {
    return khora_render_frame_with(context, nullptr, context->level->settings);
}

// How many pixels' worth of each column is neither black nor white.
static double edge_blur(canvas* test, const char* strategy) {
    pin(test, strategy);
    paint(test);
    double blur = 0;
    for (size_t i = 0; i < CANVAS_BYTES; i += 4) {
        blur += fmin(test->pixels[i], 255 - test->pixels[i]) / 255;
    }
    return blur / CANVAS_SIZE;
}

static void the_sharp_upscaler_and_kept_rows_blur_a_level_edge_less(void**) {
    const khora_render_levers levers[] = {{.soft_upscaling = true}, {}, {.pixel_aspect = 16, .soft_upscaling = true}};
    const khora_level levels[] = {
        {"soft", 1, 0.25f, &levers[0]}, {"sharp", 1, 0.25f, &levers[1]}, {"rows", 1, 0.25f, &levers[2]}};
    khora_lane lane = {"Own", .execute = draw_with_levers, .quality = 0.5f, .levels = levels, .level_count = 3};
    canvas test = {.desc.render = {.lanes = &lane, .lane_count = 1}};
    open_canvas(&test);
    add_square(&test, make_unlit(&test, 1, 1, 1), (khora_vec3){0, -1, 0}, 1);

    // A ramp over four pixels has eighths of 1, 3, 3 and 1. Catmull-Rom's cubic gives 0.084 and 0.345 for those.
    assert_double_equal(edge_blur(&test, "Own@soft"), 1, 0.02);
    assert_double_equal(edge_blur(&test, "Own@sharp"), 2 * (0.084 + 0.345), 0.02);
    assert_double_equal(edge_blur(&test, "Own@rows"), 0, 0.02);
    close_canvas(&test);
}

int run_effects_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tone_mapping_and_exposure_match_their_formulas),
        cmocka_unit_test(bloom_spreads_bright_light_and_leaves_even_light_alone),
        cmocka_unit_test(occlusion_darkens_a_corner_and_not_an_open_floor),
        cmocka_unit_test(antialiasing_straightens_an_edge),
        cmocka_unit_test(every_level_fills_the_picture_and_keeps_edges_in_place),
        cmocka_unit_test(the_sharp_upscaler_and_kept_rows_blur_a_level_edge_less),
    };
    return cmocka_run_group_tests_name("effects", tests, nullptr, nullptr);
}
