// Switching strategy, and a user's own lanes.
#include "canvas.h"
#include "gpu/state.h"

#include <stdio.h>

static void no_switch_allocates_or_builds_anything(void**) {
    test_allocator allocator = {};
    canvas test = {.desc.runtime = {.no_threads = true, .allocator = test_allocator_hooks(&allocator)},
                   .switches = true};
    open_canvas(&test);
    test.settings->tone_mapping = KHORA_TONE_NEUTRAL;
    test.settings->no_antialiasing = false;
    khora_add_shape(test.engine, &(khora_shape){.kind = KHORA_SHAPE_SPHERE}, nullptr, (khora_vec3){});
    khora_add_light(test.engine, &(khora_light){.intensity = 5, .range = 4}, (khora_vec3){0, 0, 2});
    pin(&test, "SimpleUnlit");
    for (int i = 0; i < 4; i++) {
        paint(&test);
    }
    const khora_gpu* gpu = khora_engine_gpu(test.engine);
    const khora_pipeline* newest = gpu->pipelines.newest;
    long calls = allocator.calls;
    int count = 0;
    const khora_level* levels = khora_render_levels(&count);
    for (int i = 0; i < 2 * count; i++) {
        char strategy[KHORA_NAME_SIZE];
        snprintf(strategy, sizeof strategy, "%s@%s", i % 2 ? "LitForward" : "ForwardPlus", levels[i / 2].name);
        pin(&test, strategy);
        paint(&test);
        assert_uint_in_range(pixel_at(&test, 0, 0)[0], 100, 255);
    }
    assert_int_equal(allocator.calls, calls);
    assert_ptr_equal(gpu->pipelines.newest, newest);
    close_canvas(&test);
}

// Each is a pixel high, so that its loss is within this level's mesh error.
static void long_thin_bars_outlast_a_middle_level(void**) {
    constexpr int BARS = 15;
    const khora_primitive unit = square();
    khora_vec3 positions[BARS * 6];
    for (int i = 0; i < KHORA_COUNT(positions); i++) {
        khora_vec3 corner = unit.positions[unit.indices[i % 6]];
        int bar = i / 6 - BARS / 2;
        positions[i] = (khora_vec3){0.75f * corner.x, (corner.y + 1 + 8 * (float)bar) / CANVAS_SIZE};
    }
    canvas test = {};
    open_canvas(&test);
    khora_asset mesh = make_mesh(&test, (khora_primitive){.vertex_count = BARS * 6, .positions = positions});
    place(&test, mesh, make_unlit(&test, 1, 1, 1), (khora_transform){});
    pin(&test, "ForwardPlus@65");
    paint(&test);
    paint(&test);
    int sum = 0;
    for (int i = 0; i < CANVAS_BYTES; i += 4) {
        sum += test.pixels[i];
    }
    // This level draws four rows in five, and may miss the bars in the others.
    assert_int_in_range(sum / 255, BARS * 48 * 3 / 4, BARS * 48 * 3 / 2);
    close_canvas(&test);
}

static const khora_shader_file shaders[] = {
    {"test/lux.wgsl", "#include \"render/lights.wgsl\"\n"
                      "fn reflected(surface: Surface, to_light: vec3f) -> vec3f { return vec3f(0.0, 1.0, 0.0); }\n"
                      "@fragment fn fragment(in: Fragment) -> @location(0) vec4f {\n"
                      "    return finish(sum_lights(surface_at(in, true), in.pixel.xy), 1.0);\n}\n"},
    {"test/broken.wgsl", "#include \"render/lights.wgsl\"\n\nfn oops(\n"},
    {0},
};

typedef struct own_lane {
    const char* shader;
    const khora_technique* technique;
} own_lane;

static khora_result initialize(void* state, khora_lane_context* context) {
    own_lane* lane = state;
    khora_gpu_add_shaders(khora_gpu_service_get(context->engine->services)->gpu, shaders, nullptr);
    lane->technique = khora_add_lit_technique(context, lane->shader);
    return lane->technique ? KHORA_OK : context->error->code;
}

static khora_result execute(void* state, khora_lane_context* context) {
    const own_lane* lane = state;
    return khora_render_frame(context, lane->technique);
}

static void a_users_lane_shades_with_its_own_wgsl_and_a_broken_one_is_named(void**) {
    own_lane states[] = {{"test/lux.wgsl", nullptr}, {"test/broken.wgsl", nullptr}};
    khora_lane lanes[] = {
        {"Lux", &states[0], initialize, .execute = execute, .quality = 0.5f,
         .levels = &(khora_level){.value = 0.5f, .settings = "its own"}, .level_count = 1},
        {"Broken", &states[1], initialize, .execute = execute, .quality = 0.5f},
    };
    canvas test = {.desc.render = {.lanes = lanes, .lane_count = 2}, .expects_errors = true};
    open_canvas(&test);
    add_square(&test, make_material(&test, (khora_material){}), (khora_vec3){}, 1);
    khora_add_light(test.engine, &(khora_light){.intensity = 8, .range = 1000}, (khora_vec3){0, 0, 4});
    pin(&test, "Lux");
    paint(&test);
    assert_color(&test, 0, 0, 0, 0.5, 0);
    assert_int_equal(test_log_count(&test.log, "test/broken.wgsl:3"), 1);

    pin(&test, "Broken");
    paint(&test);
    assert_int_equal(test_log_count(&test.log, "the shader test/broken.wgsl does not build"), 1);
    close_canvas(&test);
}

int run_lanes_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_switch_allocates_or_builds_anything),
        cmocka_unit_test(long_thin_bars_outlast_a_middle_level),
        cmocka_unit_test(a_users_lane_shades_with_its_own_wgsl_and_a_broken_one_is_named),
    };
    return cmocka_run_group_tests_name("lanes", tests, nullptr, nullptr);
}
