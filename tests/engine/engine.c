// The engine as a whole, headless.
#include "support/support.h"

#include <khora/khora.h>

#include <stdlib.h>

enum { SIZE = 32 };

static khora_engine_desc small_engine() {
    return (khora_engine_desc){
        .headless = true,
        .width = SIZE,
        .height = SIZE,
        .no_sky = true,
        .runtime.gorna.quality = KHORA_QUALITY_MAX,
        .render = {.fixed_strategy = true, .settings.tone_mapping = KHORA_TONE_NONE},
    };
}

static khora_engine* create(khora_engine_desc desc) {
    khora_error error = {};
    khora_engine* engine = khora_engine_create(&desc, &error);
    assert_string_equal(error.message, "");
    assert_non_null(engine);
    return engine;
}

static khora_entity show_box(khora_engine* engine, khora_vec4 color) {
    khora_add_camera(engine, (khora_vec3){0, 0, 3}, (khora_vec3){});
    return khora_add_shape(engine, &(khora_shape){}, &(khora_material){.color = color, .unlit = true}, (khora_vec3){});
}

// As 0xRRGGBB.
static uint32_t center_of(khora_engine* engine) {
    const khora_image* picture = khora_engine_picture(engine, nullptr);
    assert_non_null(picture);
    const uint8_t* pixel = picture->pixels + (size_t)4 * (picture->height / 2 * picture->width + picture->width / 2);
    return (uint32_t)pixel[0] << 16 | (uint32_t)pixel[1] << 8 | pixel[2];
}

static void two_engines_draw_their_own_worlds(void**) {
    khora_engine* red = create(small_engine());
    khora_engine* green = create(small_engine());
    show_box(red, (khora_vec4){1, 0, 0, 1});
    show_box(green, (khora_vec4){0, 1, 0, 1});
    assert_int_equal(khora_engine_frame(red, nullptr), KHORA_OK);
    assert_int_equal(khora_engine_frame(green, nullptr), KHORA_OK);
    assert_int_equal(center_of(red), 0xFF0000);
    khora_engine_destroy(red);

    khora_engine_resize(green, 2 * SIZE + 1, SIZE);
    assert_int_equal(center_of(green), 0x00FF00);
    assert_int_equal(khora_engine_picture(green, nullptr)->width, 2 * SIZE + 1);
    khora_engine_destroy(green);
}

typedef struct game {
    khora_engine* engine;
    khora_entity box;
    khora_vec2 position;
    int jumps;
    khora_result nested;
} game;

static khora_result step_game(void* state, khora_engine_context* context) {
    game* played = state;
    const khora_input* input = khora_input_get(context->bus);
    played->position.x += khora_movement(input).x;
    played->position.y += khora_movement(khora_engine_input(played->engine)).y;
    played->jumps += khora_was_pressed(input, KHORA_KEY_SPACE);
    return KHORA_OK;
}

static void fixed_steps_get_the_same_input_at_any_frame_rate(void**) {
    const khora_event events[] = {
        {KHORA_EVENT_PRESS, KHORA_KEY_D, .step = 3},      {KHORA_EVENT_RELEASE, KHORA_KEY_D, .step = 10},
        {KHORA_EVENT_PRESS, KHORA_KEY_SPACE, .step = 11}, {KHORA_EVENT_RELEASE, KHORA_KEY_SPACE, .step = 11},
        {KHORA_EVENT_PRESS, KHORA_KEY_SPACE, .step = 12}, {KHORA_EVENT_PRESS, KHORA_KEY_W, .step = 13},
        {KHORA_EVENT_RELEASE, KHORA_KEY_W, .step = 15},
    };
    const int rates[] = {3, 144};
    for (int rate = 0; rate < KHORA_COUNT(rates); rate++) {
        game played = {create(small_engine())};
        khora_hook hook = {KHORA_HOOK_BEFORE_PHASE, KHORA_PHASE_FIXED_STEP, step_game, &played};
        assert_int_equal(khora_add_hook(khora_engine_runtime(played.engine), &hook, nullptr), KHORA_OK);
        for (int i = 0; i < KHORA_COUNT(events); i++) {
            assert_int_equal(khora_input_push(khora_engine_input_queue(played.engine), &events[i], nullptr), KHORA_OK);
        }
        for (int frame = 0; frame < rates[rate] / 3; frame++) {
            assert_int_equal(khora_engine_advance(played.engine, 1.0 / rates[rate], nullptr), KHORA_OK);
        }
        assert_double_equal(khora_engine_time(played.engine)->elapsed, 1.0 / 3, 1e-6);
        assert_true(played.position.x == 7 && played.position.y == 2);
        assert_int_equal(played.jumps, 2);
        khora_engine_destroy(played.engine);
    }
}

static khora_result move_box_away(void* state, khora_engine_context* context) {
    game* played = state;
    khora_transform_edit(context->world, played->box)->position.x = 10;
    played->nested = khora_engine_frame(played->engine, nullptr);
    return KHORA_OK;
}

static void a_move_just_before_extraction_shows_in_that_frame(void**) {
    game played = {create(small_engine())};
    played.box = show_box(played.engine, (khora_vec4){0, 0, 1, 1});
    assert_int_equal(center_of(played.engine), 0x0000FF);
    khora_hook hook = {KHORA_HOOK_BEFORE_EXTRACT, .run = move_box_away, .state = &played};
    assert_int_equal(khora_add_hook(khora_engine_runtime(played.engine), &hook, nullptr), KHORA_OK);
    assert_int_equal(khora_engine_frame(played.engine, nullptr), KHORA_OK);
    assert_int_equal(center_of(played.engine), 0);
    assert_int_equal(played.nested, KHORA_ERROR_MISUSE);
    khora_engine_destroy(played.engine);
}

static void the_loop_ends_after_the_frame_that_quits(void**) {
    khora_engine_desc desc = small_engine();
    desc.runtime.target_fps = 1000;
    khora_engine* engine = create(desc);
    int frames = 0;
    khora_result result = KHORA_OK;
    while ((result = khora_engine_next_frame(engine, nullptr)) == KHORA_PENDING) {
        if (++frames == 3) {
            khora_input_push(khora_engine_input_queue(engine), &(khora_event){KHORA_EVENT_QUIT}, nullptr);
        }
    }
    assert_int_equal(result, KHORA_OK);
    assert_int_equal(frames, 4);

    // It can be started again, and left in the middle.
    assert_int_equal(khora_engine_next_frame(engine, nullptr), KHORA_PENDING);
    khora_engine_destroy(engine);
}

static void a_steady_frame_allocates_nothing(void**) {
    test_allocator allocator = {};
    khora_engine_desc desc = small_engine();
    desc.runtime.allocator = test_allocator_hooks(&allocator);
    desc.runtime.no_threads = true;
    khora_engine* engine = create(desc);
    khora_entity box = show_box(engine, (khora_vec4){1, 1, 1, 1});
    khora_add_light(engine, &(khora_light){KHORA_LIGHT_DIRECTIONAL, .intensity = 1}, (khora_vec3){1, 2, 3});
    long calls = 0;
    for (int frame = 0; frame < 24; frame++) {
        calls = frame == 12 ? allocator.calls : calls;
        khora_transform_edit(khora_engine_world(engine), box)->position.x = 0.01f * (float)frame;
        khora_input_push(khora_engine_input_queue(engine), &(khora_event){KHORA_EVENT_POINTER}, nullptr);
        assert_int_equal(khora_engine_advance(engine, 0.02, nullptr), KHORA_OK);
    }
    assert_int_equal(allocator.calls, calls);
    khora_engine_destroy(engine);
    assert_int_equal(allocator.live, 0);
}

static khora_result refuse(void*, khora_runtime* runtime, khora_error* error) {
    assert_int_equal(khora_find_agent(runtime, "render").generation, 0);
    return khora_fail(error, KHORA_ERROR_IO, "the host's own reason");
}

static void a_failed_start_says_why_and_leaks_nothing(void**) {
    test_allocator allocator = {};
    khora_error error;
    khora_engine_desc desc = small_engine();
    desc.runtime.allocator = test_allocator_hooks(&allocator);
    desc.before_agents = refuse;
    assert_null(khora_engine_create(&desc, &error));
    assert_int_equal(error.code, KHORA_ERROR_IO);
    assert_string_equal(error.message, "the host's own reason");

    // Each try opens the GPU, so this samples the allocations rather than failing each.
    for (long failing = 1, calls = allocator.calls; failing <= calls; failing += calls / 6 + 1) {
        allocator.fail_at = allocator.calls + failing;
        assert_null(khora_engine_create(&desc, &error));
        assert_int_equal(error.code, KHORA_ERROR_OUT_OF_MEMORY);
    }
    assert_int_equal(allocator.live, 0);

    unsetenv("DISPLAY");
    setenv("SDL_VIDEO_DRIVER", "x11,dummy", 1);
    assert_false(khora_has_display());
    assert_null(khora_engine_create(nullptr, &error));
    assert_contains(error.message, "no display");
}

static void a_shortcut_logs_its_failure(void**) {
    test_log log = {};
    khora_engine_desc desc = small_engine();
    desc.runtime.logger = test_log_hooks(&log);
    khora_engine* engine = create(desc);
    assert_int_equal(khora_add_model(engine, "absent.glb", (khora_vec3){}).generation, 0);
    assert_int_equal(test_log_count(&log, "absent.glb"), 1);
    khora_engine_destroy(engine);
}

// A ball is convex, so wherever it faces the sun, casting shadows changes nothing.
static void a_simpler_mesh_is_not_shadowed_by_its_full_self(void**) {
    enum { SIDE = 160 };
    static uint8_t reds[2][SIDE * SIDE];
    for (int i = 0; i < 2; i++) {
        khora_engine* engine = create((khora_engine_desc){.headless = true,
                                                          .width = SIDE,
                                                          .height = SIDE,
                                                          .no_sky = true,
                                                          .runtime.gorna.quality = KHORA_QUALITY_MAX});
        khora_light sun = {KHORA_LIGHT_DIRECTIONAL, .intensity = 3,
                           .shadows = i == 0 ? KHORA_SHADOWS_ON : KHORA_SHADOWS_OFF};
        khora_add_camera(engine, (khora_vec3){0, 0, 2}, (khora_vec3){0, 0, 0});
        khora_add_light(engine, &sun, (khora_vec3){1, 1, 3});
        khora_add_shape(engine, &(khora_shape){.kind = KHORA_SHAPE_SPHERE}, nullptr, (khora_vec3){0, 0, 0});
        assert_int_equal(khora_pin(khora_engine_runtime(engine), "render", "ForwardPlus@50", nullptr), KHORA_OK);
        // The first frame asks for the simpler meshes.
        assert_int_equal(khora_engine_frame(engine, nullptr), KHORA_OK);
        assert_int_equal(khora_engine_frame(engine, nullptr), KHORA_OK);
        const khora_image* picture = khora_engine_picture(engine, nullptr);
        for (size_t pixel = 0; pixel < sizeof reds[i]; pixel++) {
            reds[i][pixel] = picture->pixels[4 * pixel];
        }
        khora_engine_destroy(engine);
    }
    for (int y = SIDE / 2 - 20; y < SIDE / 2 + 20; y++) {
        for (int x = SIDE / 2 - 20; x < SIDE / 2 + 20; x++) {
            assert_true(reds[1][y * SIDE + x] > 100);
            assert_int_in_range(reds[0][y * SIDE + x] - reds[1][y * SIDE + x], -3, 3);
        }
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_engines_draw_their_own_worlds),
        cmocka_unit_test(fixed_steps_get_the_same_input_at_any_frame_rate),
        cmocka_unit_test(a_move_just_before_extraction_shows_in_that_frame),
        cmocka_unit_test(the_loop_ends_after_the_frame_that_quits),
        cmocka_unit_test(a_steady_frame_allocates_nothing),
        cmocka_unit_test(a_simpler_mesh_is_not_shadowed_by_its_full_self),
        cmocka_unit_test(a_shortcut_logs_its_failure),
        cmocka_unit_test(a_failed_start_says_why_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
