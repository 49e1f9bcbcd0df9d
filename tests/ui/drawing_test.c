// Shapes and images, against their geometry.
#include "ui/suites.h"

#include <khora/gpu.h>

#include <string.h>

static const khora_rgba white = 0xFFFFFFFF;
static const khora_rect whole = {0, 0, 320, 240};

static void nothing_drawn_costs_the_gpu_nothing(void** state) {
    test_screen* screen = *state;
    khora_agent_id agent = khora_find_agent(khora_engine_runtime(screen->engine), "ui");
    khora_strategy_report report;
    for (int frame = 0; frame < 3; frame++) {
        show(screen);
    }
    assert_int_equal(khora_read_strategies(khora_engine_runtime(screen->engine), agent, &report, 1), 1);
    assert_true(report.measured_gpu_ms == 0 && all_ink(screen) == 0);
}

static void a_rectangle_covers_its_pixels_for_one_frame(void** state) {
    test_screen* screen = *state;
    khora_ui_fill(screen->ui, (khora_rect){10, 20, 30, 40}, 0, 0x20FF60FF);
    khora_ui_fill(screen->ui, (khora_rect){30, 20, 10, 10}, 0, 0xFFFF0080);
    show(screen);
    assert_int_equal(pixel_at(screen, 10, 20), 0x20FF60);
    assert_int_equal(count_color(screen, whole, 0x20FF60), 30 * 40 - 100);
    assert_int_equal(count_color(screen, whole, 0x90FF30), 100);
    show(screen);
    assert_true(all_ink(screen) == 0);
}

static double rounded_area(double width, double height, double radius) {
    radius = fmax(fmin(radius, fmin(width, height) / 2), 0);
    return width * height - (4 - KHORA_PI) * radius * radius;
}

static void shapes_have_their_areas(void** state) {
    test_screen* screen = *state;
    khora_random random = {8};
    for (int i = 0; i < 20; i++) {
        khora_rect rect = {5, 5, (float)(20 + khora_random_below(&random, 280)),
                           (float)(20 + khora_random_below(&random, 200))};
        float radius = (float)khora_random_below(&random, 60);
        khora_ui_fill(screen->ui, rect, radius, white);
        show(screen);
        double area = rounded_area(rect.width, rect.height, radius);
        assert_double_equal(all_ink(screen), area, 3);

        khora_ui_outline(screen->ui, rect, radius, 3, white);
        show(screen);
        assert_double_equal(all_ink(screen), area - rounded_area(rect.width - 6, rect.height - 6, radius - 3), 4);

        khora_vec2 from = {khora_random_between(&random, 10, 310), khora_random_between(&random, 10, 230)};
        khora_vec2 to = {khora_random_between(&random, 10, 310), khora_random_between(&random, 10, 230)};
        khora_ui_line(screen->ui, from, to, 8, white);
        show(screen);
        area = 8 * hypotf(to.x - from.x, to.y - from.y) + KHORA_PI * 16;
        assert_double_equal(all_ink(screen), area, 0.01 * area);
    }
}

static void clips_nest(void** state) {
    test_screen* screen = *state;
    khora_ui_begin_clip(screen->ui, (khora_rect){0, 0, 100, 100});
    khora_ui_begin_clip(screen->ui, (khora_rect){50, 50, 100, 100});
    khora_ui_fill(screen->ui, (khora_rect){10, 10, 80, 80}, 40, white);
    khora_ui_end_clip(screen->ui);
    khora_ui_fill(screen->ui, (khora_rect){95, 0, 50, 10}, 0, white);
    khora_ui_end_clip(screen->ui);
    show(screen);
    assert_double_equal(all_ink(screen), KHORA_PI * 40 * 40 / 4 + 50, 2);
}

static void a_chart_fills_its_integral_and_keeps_a_lone_peak(void** state) {
    test_screen* screen = *state;
    static float values[10000];
    for (int i = 0; i < 101; i++) {
        values[i] = (float)i;
    }
    khora_ui_plot(screen->ui, (khora_rect){0, 0, 200, 100}, &(khora_plot){values, 101, .color = 0x100, .fill = white});
    memset(values, 0, sizeof values);
    values[7777] = 5;
    values[10] = NAN;
    khora_ui_plot(screen->ui, (khora_rect){0, 120, 200, 100},
                  &(khora_plot){values, KHORA_COUNT(values), .color = white});
    show(screen);
    assert_double_equal(ink_in(screen, (khora_rect){0, 0, 200, 100}), 200 * 100 / 2.0, 110);
    assert_true(ink_in(screen, (khora_rect){152, 120, 8, 4}) > 3 &&
                ink_in(screen, (khora_rect){0, 110, 150, 100}) == 0);
}

static void an_image_keeps_its_colours(void** state) {
    test_screen* screen = *state;
    khora_assets* assets = khora_engine_assets(screen->engine);
    const uint8_t pixels[] = {200, 100, 50, 255, 10, 20, 250, 255, 255, 255, 255, 128, 90, 90, 90, 255};
    khora_asset image = khora_image_create(assets, &(khora_image){.width = 2, .height = 2, .pixels = pixels}, nullptr);
    khora_asset data =
        khora_image_create(assets, &(khora_image){nullptr, 1, 1, pixels + 12, KHORA_COLOR_LINEAR}, nullptr);
    khora_ui_image(screen->ui, (khora_rect){0, 0, 40, 40}, image, &(khora_image_style){.pixelated = true});
    khora_ui_image(screen->ui, (khora_rect){100, 0, 10, 10}, data, &(khora_image_style){.tint = 0xFF0000FF});
    khora_ui_begin_clip(screen->ui, (khora_rect){55, 0, 100, 100});
    khora_ui_image(screen->ui, (khora_rect){50, 0, 10, 10}, image,
                   &(khora_image_style){.part = {1, 0, 1, 1}, .pixelated = true});
    khora_ui_end_clip(screen->ui);
    show(screen);
    assert_int_equal(count_color(screen, (khora_rect){0, 0, 20, 20}, 0xC86432), 400);
    assert_int_equal(count_color(screen, whole, 0x0A14FA), 400 + 50);
    assert_int_equal(count_color(screen, whole, 0x808080), 400);
    assert_int_equal(count_color(screen, whole, 0x5A0000), 100);

    khora_ui_image(screen->ui, whole, image, nullptr);
    khora_asset_release(assets, image);
    khora_asset_release(assets, data);
    show(screen);
    assert_true(all_ink(screen) == 0);
}

static void a_freed_image_leaves_nothing_on_the_gpu(void** state) {
    test_screen* screen = *state;
    khora_assets* assets = khora_engine_assets(screen->engine);
    const uint8_t pixel[] = {200, 100, 50, 255};
    size_t objects[2];
    for (int round = 0; round < KHORA_COUNT(objects); round++) {
        khora_asset images[20];
        int count = round == 0 ? 1 : KHORA_COUNT(images);
        for (int i = 0; i < count; i++) {
            images[i] = khora_image_create(assets, &(khora_image){nullptr, 1, 1, pixel}, nullptr);
            khora_ui_image(screen->ui, (khora_rect){(float)i, 0, 1, 1}, images[i], nullptr);
        }
        show(screen);
        assert_int_equal(count_color(screen, whole, 0xC86432), count);
        for (int i = 0; i < count; i++) {
            khora_asset_release(assets, images[i]);
        }
        show(screen);
        show(screen);
        objects[round] = khora_gpu_count(khora_engine_gpu(screen->engine)).objects;
    }
    assert_int_equal(objects[1], objects[0]);
}

static void draw_card(khora_ui* ui) {
    khora_ui_fill(ui, (khora_rect){0, 0, 120, 60}, 0, 0x102030FF);
    khora_ui_text(ui, (khora_rect){4, 4}, &(khora_text_style){.size = 11}, "Fine print, %d%%", 100);
    khora_ui_line(ui, (khora_vec2){4, 30}, (khora_vec2){110, 55}, 1, white);
}

static void it_is_the_same_at_every_render_scale(void** state) {
    test_screen* screen = *state;
    khora_runtime* runtime = khora_engine_runtime(screen->engine);
    khora_world* world = khora_engine_world(screen->engine);
    khora_entity camera = khora_add_camera(screen->engine, (khora_vec3){1, 1, 2}, (khora_vec3){});
    khora_entity box =
        khora_add_shape(screen->engine, &(khora_shape){}, &(khora_material){.unlit = true}, (khora_vec3){});
    khora_strategy_report strategies[KHORA_MAX_STRATEGIES];
    int count = khora_read_strategies(runtime, khora_find_agent(runtime, "render"), strategies, KHORA_MAX_STRATEGIES);
    uint64_t card = 0;
    uint64_t scene = 0;
    int scenes = 0;
    for (int i = 0; i < count; i++) {
        assert_int_equal(khora_pin(runtime, "render", strategies[i].option.name, nullptr), KHORA_OK);
        draw_card(screen->ui);
        show(screen);
        card = i == 0 ? hash_of(screen, (khora_rect){0, 0, 120, 60}) : card;
        assert_int_equal(hash_of(screen, (khora_rect){0, 0, 120, 60}), card);
        scenes += hash_of(screen, whole) != scene;
        scene = hash_of(screen, whole);
    }
    assert_true(scenes > 8);
    khora_pin(runtime, "render", nullptr, nullptr);
    khora_entity_destroy(world, box);
    khora_entity_destroy(world, camera);
}

static void a_dense_screen_has_more_pixels_in_a_point(void** state) {
    test_screen* screen = *state;
    khora_ui* ui = khora_ui_create(khora_engine_runtime(screen->engine), nullptr);
    khora_ui_text(screen->ui, (khora_rect){20, 20}, &(khora_text_style){.size = 24}, "Sharp");
    show(screen);
    uint64_t large = hash_of(screen, whole);
    khora_ui_begin_frame(ui, 2);
    assert_true(khora_ui_screen(ui, 0).width == 160);
    khora_ui_text(ui, (khora_rect){10, 10}, &(khora_text_style){.size = 12}, "Sharp");
    show(screen);
    assert_int_equal(hash_of(screen, whole), large);

    khora_ui_repeat_frame(ui);
    khora_ui_fill(ui, whole, 0, white);
    show(screen);
    assert_int_equal(hash_of(screen, whole), large);
    khora_ui_destroy(ui);
}

static void wild_numbers_are_harmless(void** state) {
    test_screen* screen = *state;
    const float numbers[] = {NAN, INFINITY, -INFINITY, 1e30f, -1e30f, 0, -1, 1e-30f, 40000, 100};
    khora_random random = {3};
    khora_ui_begin_clip(screen->ui, (khora_rect){0, 0, 16, 16});
    for (int i = 0; i < 2000; i++) {
        float n[6];
        for (int j = 0; j < KHORA_COUNT(n); j++) {
            n[j] = numbers[khora_random_below(&random, KHORA_COUNT(numbers))];
        }
        khora_rect rect = {n[0], n[1], n[2], n[3]};
        khora_ui_outline(screen->ui, rect, n[4], n[5], khora_rgba_fade(white, n[0]));
        khora_ui_fill(screen->ui, rect, n[4], white);
        khora_ui_line(screen->ui, (khora_vec2){n[0], n[1]}, (khora_vec2){n[2], n[3]}, n[4], white);
        khora_ui_plot(screen->ui, rect, &(khora_plot){n, KHORA_COUNT(n), n[4], n[5], .fill = white});
        khora_ui_text(screen->ui, rect, &(khora_text_style){n[4], .anchor = (khora_anchor)i, .wrap = i % 2}, "a b\nc");
    }
    khora_ui_end_clip(screen->ui);
    show(screen);
    assert_true(all_ink(screen) > 0 && all_ink(screen) == ink_in(screen, (khora_rect){0, 0, 16, 16}));
}

static void a_steady_frame_allocates_nothing(void** state) {
    test_screen* screen = *state;
    long calls = 0;
    for (int frame = 0; frame < 20; frame++) {
        calls = frame == 10 ? screen->allocator.calls : calls;
        draw_card(screen->ui);
        show(screen);
    }
    assert_int_equal(screen->allocator.calls, calls);
}

int run_drawing_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_drawn_costs_the_gpu_nothing),
        cmocka_unit_test(a_rectangle_covers_its_pixels_for_one_frame),
        cmocka_unit_test(shapes_have_their_areas),
        cmocka_unit_test(clips_nest),
        cmocka_unit_test(a_chart_fills_its_integral_and_keeps_a_lone_peak),
        cmocka_unit_test(an_image_keeps_its_colours),
        cmocka_unit_test(a_dense_screen_has_more_pixels_in_a_point),
        cmocka_unit_test(wild_numbers_are_harmless),
        cmocka_unit_test(a_steady_frame_allocates_nothing),
        cmocka_unit_test(a_freed_image_leaves_nothing_on_the_gpu),
        cmocka_unit_test(it_is_the_same_at_every_render_scale),
    };
    return cmocka_run_group_tests_name("drawing", tests, open_screen, close_screen);
}
