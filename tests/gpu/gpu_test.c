// The device by itself: shaders, reloading, submission, timers and faults.
#include "gpu/state.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILL(color)                                                                                                    \
    "#include \"gpu/screen.wgsl\"\n@fragment fn fragment() -> @location(0) vec4f {\n    return " color ";\n}\n"

static const khora_shader_file shaders[] = {
    {"test/tint.wgsl",
     "#if RED BOTH\nconst R = 1.0;\n#else\nconst R = 0.0;\n#endif\n"
     "#if !RED\n  #if BOTH\nconst G = 1.0;\n  #else\nconst G = 0.2;\n  #endif\n#else\nconst G = 0.0;\n#endif\n"},
    {"test/fill.wgsl", "#include \"test/tint.wgsl\"\n#include \"test/tint.wgsl\"\n" FILL("vec4f(R, G, 0.0, 1.0)")},
    {"test/blue.wgsl", FILL("vec4f(0.0, 0.0, 1.0, 1.0)")},
    {"test/misspelt.wgsl", FILL("vec4f(nothing)")},
    {"test/includes_misspelt.wgsl", "// One.\n// Two.\n#include \"test/misspelt.wgsl\"\n"},
    {"test/mistyped.wgsl", FILL("1u")},
    {"test/unclosed.wgsl", "\n#if A\n"},
    {"test/unknown.wgsl", "\n\n#define A\n"},
    {"test/missing.wgsl", "#include \"test/absent.wgsl\"\n"},
    {0},
};

typedef struct rig {
    test_log log;
    khora_gpu* gpu;
    khora_runtime* runtime;
    void (*record)(struct rig* rig, khora_engine_context* context);
    const khora_pipeline* pipelines[2];
    bool had_output;
    khora_result recorded;
} rig;

static khora_result record_frame(void* state, khora_engine_context* context) {
    rig* test = state;
    test->had_output = khora_output_target_get(khora_blackboard(context->frame)) != nullptr;
    if (test->had_output && test->record) {
        test->record(test, context);
    }
    return KHORA_OK;
}

// With no threads, background builds happen within the frame that starts them.
static void open_rig(rig* test, const char* directory) {
    khora_error error = {};
    khora_logger logger = test_log_hooks(&test->log);
    khora_gpu_desc desc = {.width = 5, .height = 3, .shader_directory = directory, .logger = logger};
    test->gpu = khora_gpu_create(&desc, &error);
    assert_string_equal(error.message, "");
    test->runtime = khora_runtime_create(&(khora_runtime_desc){.no_threads = true, .logger = logger}, nullptr);
    assert_int_equal(khora_gpu_attach(test->gpu, test->runtime, nullptr), KHORA_OK);
    assert_int_equal(khora_gpu_add_shaders(test->gpu, shaders, nullptr), KHORA_OK);
    khora_hook hook = {
        .point = KHORA_HOOK_BEFORE_PHASE, .phases = KHORA_PHASE_OUTPUT, .run = record_frame, .state = test};
    assert_int_equal(khora_add_hook(test->runtime, &hook, nullptr), KHORA_OK);
}

static void close_rig(rig* test) {
    khora_gpu_detach(test->gpu);
    khora_runtime_destroy(test->runtime);
    khora_gpu_destroy(test->gpu);
}

static khora_result run_frame(const rig* test, khora_error* error) {
    khora_runtime_begin_frame(test->runtime);
    khora_result result = khora_runtime_run(test->runtime, error);
    khora_runtime_end_frame(test->runtime);
    return result;
}

// The last pixel of a new frame, as 0xRRGGBB.
static uint32_t frame_color(const rig* test) {
    uint8_t pixels[70 * 9 * 4];
    const khora_gpu_info* info = khora_gpu_get_info(test->gpu);
    assert_int_equal(run_frame(test, nullptr), KHORA_OK);
    assert_int_equal(khora_gpu_read_pixels(test->gpu, pixels, sizeof pixels, nullptr), KHORA_OK);
    const uint8_t* last = pixels + (size_t)(info->width * info->height - 1) * 4;
    return (uint32_t)last[0] << 16 | (uint32_t)last[1] << 8 | last[2];
}

static const khora_pipeline* request(const rig* test, const char* shader, const char* defines) {
    khora_pipeline_desc desc = {
        .shader = shader, .defines = defines, .color_format = khora_gpu_get_info(test->gpu)->output_format};
    return khora_gpu_pipeline(test->gpu, &desc, nullptr);
}

static void fill(rig* test, khora_engine_context* context, int pipeline, khora_gpu_stage stage, const char* name) {
    khora_gpu_commands* commands = khora_gpu_begin(test->gpu, (khora_agent_id){}, stage, nullptr);
    khora_pass_desc pass = {.name = name, .color = khora_output_target_get(khora_blackboard(context->frame))->view};
    khora_draw_screen(khora_gpu_pass(commands, &pass), test->pipelines[pipeline], nullptr);
    test->recorded = khora_gpu_end(commands, nullptr);
}

static void fill_with_first(rig* test, khora_engine_context* context) {
    fill(test, context, 0, KHORA_GPU_SCENE, "fill");
}

static void shaders_are_specialised_and_cached(void**) {
    rig test = {.record = fill_with_first};
    open_rig(&test, nullptr);
    const char* defines[] = {"", "RED", "OTHER BOTH", "REDDER"};
    const uint32_t colors[] = {0x003300, 0xFF0000, 0xFFFF00, 0x003300};
    for (int i = 0; i < KHORA_COUNT(defines); i++) {
        test.pipelines[0] = request(&test, "test/fill.wgsl", defines[i]);
        assert_int_equal(khora_pipeline_status(test.pipelines[0]), KHORA_PENDING);
        assert_int_equal(khora_gpu_build_pipelines(test.gpu, nullptr), KHORA_OK);
        assert_int_equal(frame_color(&test), colors[i]);
        assert_ptr_equal(request(&test, "test/fill.wgsl", defines[i]), test.pipelines[0]);
    }
    close_rig(&test);
}

static void a_shader_error_names_its_file_and_line(void**) {
    const char* cases[][3] = {
        {"test/includes_misspelt.wgsl", "test/misspelt.wgsl:3:18: ", "nothing"},
        {"test/mistyped.wgsl", "test/mistyped.wgsl:", "return"},
        {"test/unclosed.wgsl", "test/unclosed.wgsl:2: ", "#endif"},
        {"test/unknown.wgsl", "test/unknown.wgsl:3: ", "unknown"},
        {"test/missing.wgsl", "test/missing.wgsl:1: ", "no such shader"},
        {"test/absent.wgsl", "test/absent.wgsl", "khora_gpu_add_shaders"},
    };
    rig test = {.record = fill_with_first};
    open_rig(&test, nullptr);
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        khora_error error = {};
        test.pipelines[0] = request(&test, cases[i][0], nullptr);
        assert_int_not_equal(khora_gpu_build_pipelines(test.gpu, &error), KHORA_OK);
        assert_contains(error.message, cases[i][1]);
        assert_contains(error.message, cases[i][2]);
        assert_int_equal(khora_pipeline_status(test.pipelines[0]), error.code);
        assert_int_equal(frame_color(&test), 0);
    }
    close_rig(&test);
}

static void save(const char* path, const char* text) {
    FILE* file = fopen(path, "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

// One frame rebuilds, and the next swaps the result in.
static uint32_t color_after_saving(const rig* test, const char* path, const char* text) {
    save(path, text);
    test->gpu->pipelines.next_look = 0;
    assert_int_equal(run_frame(test, nullptr), KHORA_OK);
    return frame_color(test);
}

static void an_edit_rebuilds_only_what_uses_it_and_an_error_keeps_the_last_good(void**) {
    char paths[4][64] = {"shaders-XXXXXX"};
    assert_non_null(mkdtemp(paths[0]));
    const char* parts[] = {"test", "test/shaders", "test/shaders/tint.wgsl"};
    for (int i = 1; i < 4; i++) {
        snprintf(paths[i], sizeof paths[i], "%.20s/%s", paths[0], parts[i - 1]);
        assert_true(i == 3 || mkdir(paths[i], 0700) == 0);
    }
    save(paths[3], "broken from the start\n");
    rig test = {.record = fill_with_first};
    open_rig(&test, paths[0]);
    test.pipelines[0] = request(&test, "test/fill.wgsl", nullptr);
    test.pipelines[1] = request(&test, "test/blue.wgsl", nullptr);
    assert_int_equal(khora_gpu_build_pipelines(test.gpu, nullptr), KHORA_OK);
    assert_int_equal(frame_color(&test), 0x003300);
    assert_int_equal(test_log_count(&test.log, "/test/shaders/tint.wgsl:1:1: "), 1);
    WGPURenderPipeline untouched = test.pipelines[1]->current.render;

    assert_int_equal(
        color_after_saving(&test, paths[3], "\xEF\xBB\xBF#if A\r\n#endif\r\nconst R = 0.4;\r\nconst G = 1.0;"),
        0x66FF00);
    assert_int_equal(color_after_saving(&test, paths[3], "const R = 1.0;\nconst G = ;\n"), 0x66FF00);
    assert_int_equal(test_log_count(&test.log, "/test/shaders/tint.wgsl:2:11: expected"), 1);
    assert_int_equal(color_after_saving(&test, paths[3], ""), 0x66FF00);
    assert_int_equal(color_after_saving(&test, paths[3], "const R = 1.0;\nconst G = 0.0;\n"), 0xFF0000);
    assert_ptr_equal(test.pipelines[1]->current.render, untouched);
    close_rig(&test);
    for (int i = 3; i >= 0; i--) {
        assert_int_equal(remove(paths[i]), 0);
    }
}

static void record_backwards(rig* test, khora_engine_context* context) {
    fill(test, context, 1, KHORA_GPU_INTERFACE, "late");
    fill(test, context, 0, KHORA_GPU_SCENE, "early");
}

typedef struct passes_seen {
    uint64_t count;
    int64_t last_start;
} passes_seen;

static void check_pass(void* state, const khora_span* span) {
    passes_seen* seen = state;
    if (span->kind == KHORA_SPAN_GPU) {
        assert_int_equal(span->number, seen->count / 2);
        assert_string_equal(span->name, seen->count++ % 2 ? "late" : "early");
        assert_true(span->end >= span->start && span->start >= seen->last_start);
        seen->last_start = span->start;
    }
}

static void lists_run_by_stage_and_every_frame_is_timed(void**) {
    rig test = {.record = record_backwards};
    open_rig(&test, nullptr);
    test.pipelines[0] = request(&test, "test/fill.wgsl", "RED");
    test.pipelines[1] = request(&test, "test/blue.wgsl", nullptr);
    passes_seen seen = {};
    khora_add_tracer(test.runtime, (khora_tracer){check_pass, &seen}, nullptr);
    for (int i = 0; i < 7; i++) {
        assert_int_equal(run_frame(&test, nullptr), KHORA_OK);
    }
    assert_int_equal(frame_color(&test), 0x0000FF);
    assert_int_equal(seen.count, 2 * 8);
    close_rig(&test);
}

static void record_a_fault(rig* test, khora_engine_context* context) {
    fill_with_first(test, context);
    khora_gpu_commands* commands = khora_gpu_begin(test->gpu, (khora_agent_id){}, KHORA_GPU_POST, nullptr);
    khora_pass_desc pass = {.color = khora_output_target_get(khora_blackboard(context->frame))->view};
    wgpuRenderPassEncoderDraw(khora_gpu_pass(commands, &pass), 3, 1, 0, 0);
    khora_error error = {};
    test->recorded = khora_gpu_end(commands, &error);
    assert_contains(error.message, "pipeline");

    // And a list that is never ended.
    khora_gpu_pass(khora_gpu_begin(test->gpu, (khora_agent_id){}, KHORA_GPU_POST, nullptr), &pass);
}

static void a_faulty_list_is_dropped_and_the_rest_is_drawn(void**) {
    rig test = {.record = record_a_fault};
    open_rig(&test, nullptr);
    test.pipelines[0] = request(&test, "test/blue.wgsl", nullptr);
    assert_int_equal(khora_gpu_build_pipelines(test.gpu, nullptr), KHORA_OK);
    assert_int_equal(frame_color(&test), 0x0000FF);
    assert_int_equal(test.recorded, KHORA_ERROR_DEVICE);
    close_rig(&test);
}

static khora_result refuse(void*, khora_engine_context* context) {
    return khora_fail(context->error, KHORA_ERROR_FAILED, "refused");
}

static void record_late(rig* test, khora_engine_context* context) {
    fill(test, context, 1, KHORA_GPU_INTERFACE, "late");
}

static void a_frame_that_failed_does_not_draw_into_the_next(void**) {
    rig test = {.record = record_late};
    open_rig(&test, nullptr);
    test.pipelines[0] = request(&test, "test/fill.wgsl", "RED");
    test.pipelines[1] = request(&test, "test/blue.wgsl", nullptr);
    assert_int_equal(khora_gpu_build_pipelines(test.gpu, nullptr), KHORA_OK);
    khora_hook hook = {.point = KHORA_HOOK_AFTER_PHASE, .phases = KHORA_PHASE_OUTPUT, .run = refuse};
    khora_add_hook(test.runtime, &hook, nullptr);
    assert_int_equal(run_frame(&test, nullptr), KHORA_ERROR_FAILED);
    khora_remove_hook(test.runtime, &hook, nullptr);
    test.record = fill_with_first;
    assert_int_equal(frame_color(&test), 0xFF0000);
    close_rig(&test);
}

static void the_output_follows_resizing_and_minimising(void**) {
    rig test = {.record = fill_with_first};
    open_rig(&test, nullptr);
    test.pipelines[0] = request(&test, "test/blue.wgsl", nullptr);
    khora_gpu_resize(test.gpu, 0, 0);
    assert_int_equal(run_frame(&test, nullptr), KHORA_OK);
    assert_false(test.had_output);

    khora_error error = {};
    khora_gpu_resize(test.gpu, 1 << 20, 1);
    assert_int_equal(run_frame(&test, &error), KHORA_ERROR_LIMIT);
    assert_contains(error.message, "pixels a side");

    khora_gpu_resize(test.gpu, 70, 9);
    assert_int_equal(frame_color(&test), 0x0000FF);
    uint8_t few[16];
    assert_int_equal(khora_gpu_read_pixels(test.gpu, few, sizeof few, nullptr), KHORA_ERROR_MISUSE);
    close_rig(&test);
}

static void a_refused_resource_is_an_error_and_changes_nothing(void**) {
    rig test = {};
    open_rig(&test, nullptr);
    khora_error error = {};
    WGPUBuffer buffer = khora_gpu_create_buffer(test.gpu, WGPUBufferUsage_Storage, 64, nullptr);
    WGPUBuffer before = buffer;
    assert_int_equal(khora_gpu_reserve_buffer(test.gpu, &buffer, WGPUBufferUsage_Storage, UINT64_MAX, &error),
                     KHORA_ERROR_LIMIT);
    assert_ptr_equal(buffer, before);
    khora_gpu_release_buffer(buffer);

    khora_gpu_texture texture = {};
    khora_gpu_texture_desc desc = {.format = WGPUTextureFormat_RGBA8Unorm, .width = 4, .height = 4, .levels = 9};
    assert_int_equal(khora_gpu_create_texture(test.gpu, &desc, &texture, &error), KHORA_ERROR_DEVICE);
    assert_contains(error.message, "could not make a texture");
    assert_null(texture.handle);
    assert_int_equal(run_frame(&test, nullptr), KHORA_OK);
    close_rig(&test);
}

static void opening_survives_every_failed_allocation(void**) {
    khora_gpu* gpu = nullptr;
    for (long fail_at = 1; !gpu; fail_at++) {
        test_allocator allocator = {.fail_at = fail_at};
        khora_error error = {};
        gpu = khora_gpu_create(&(khora_gpu_desc){.allocator = test_allocator_hooks(&allocator)}, &error);
        assert_int_equal(error.code, gpu ? KHORA_OK : KHORA_ERROR_OUT_OF_MEMORY);
        khora_gpu_destroy(gpu);
        assert_int_equal(allocator.live, 0);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shaders_are_specialised_and_cached),
        cmocka_unit_test(a_shader_error_names_its_file_and_line),
        cmocka_unit_test(an_edit_rebuilds_only_what_uses_it_and_an_error_keeps_the_last_good),
        cmocka_unit_test(lists_run_by_stage_and_every_frame_is_timed),
        cmocka_unit_test(a_faulty_list_is_dropped_and_the_rest_is_drawn),
        cmocka_unit_test(a_frame_that_failed_does_not_draw_into_the_next),
        cmocka_unit_test(the_output_follows_resizing_and_minimising),
        cmocka_unit_test(a_refused_resource_is_an_error_and_changes_nothing),
        cmocka_unit_test(opening_survives_every_failed_allocation),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
