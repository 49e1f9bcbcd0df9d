// A render lane of your own, with its own WGSL. `toon FILE.png` saves one frame in place of opening a window.
#include <khora/draw.h>
#include <khora/khora.h>

// Made from shaders/ by khora_embed_shaders in CMakeLists.txt.
extern const khora_shader_file khora_toon_shaders[];

typedef struct toon {
    const khora_technique* technique;
} toon;

static khora_result initialize(void* state, khora_lane_context* context) {
    toon* lane = state;
    khora_gpu* gpu = khora_gpu_service_get(context->engine->services)->gpu;
    khora_result result = khora_gpu_add_shaders(gpu, khora_toon_shaders, context->error);
    if (result != KHORA_OK) {
        return result;
    }
    lane->technique = khora_add_lit_technique(context, "toon/toon.wgsl");
    return lane->technique != nullptr ? KHORA_OK : context->error->code;
}

static khora_result execute(void* state, khora_lane_context* context) {
    const toon* lane = state;
    return khora_render_frame(context, lane->technique);
}

static void add_scene(khora_engine* engine) {
    khora_add_camera(engine, (khora_vec3){0, 1.8f, 3}, (khora_vec3){0, 0.4f, 0});
    khora_add_light(engine, &(khora_light){KHORA_LIGHT_DIRECTIONAL, .intensity = 2.5f}, (khora_vec3){4, 6, 3});
    khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_CYLINDER, .radius = 2, .height = 0.1f},
                    &(khora_material){.color = {0.3f, 0.6f, 0.2f}}, (khora_vec3){0, -0.05f, 0});
    khora_add_shape(engine, &(khora_shape){.kind = KHORA_SHAPE_SPHERE}, &(khora_material){.color = {0.8f, 0.1f, 0.1f}},
                    (khora_vec3){-0.7f, 0.5f, 0});
    khora_add_shape(engine, &(khora_shape){.kind = KHORA_SHAPE_TORUS}, &(khora_material){.color = {0.9f, 0.6f, 0.1f}},
                    (khora_vec3){0.7f, 0.2f, 0.3f});
}

static khora_result run(khora_engine* engine, const char* picture, khora_error* error) {
    // The pin leaves the level free, so the engine still holds its frame rate.
    khora_result result = khora_pin(khora_engine_runtime(engine), "render", "Toon", error);
    if (result == KHORA_OK && picture != nullptr) {
        result = khora_engine_frame(engine, error);
        return result == KHORA_OK ? khora_engine_screenshot(engine, picture, error) : result;
    }
    while (result == KHORA_OK && khora_engine_next_frame(engine, error) == KHORA_PENDING) {
    }
    return error->code;
}

int main(int count, char** arguments) {
    const char* picture = count > 1 ? arguments[1] : nullptr;
    toon state = {};
    khora_lane lane = {.name = "Toon", .state = &state, .on_initialize = initialize, .execute = execute};
    lane.levels = khora_render_levels(&lane.level_count);
    khora_engine_desc desc = {
        .title = "Toon",
        .headless = picture != nullptr,
        .runtime.gorna.quality = picture != nullptr ? KHORA_QUALITY_MAX : KHORA_QUALITY_AUTO,
        .render = {.lanes = &lane, .lane_count = 1, .fixed_strategy = picture != nullptr},
    };
    khora_error error = {};
    khora_engine* engine = khora_engine_create(&desc, &error);
    if (engine != nullptr) {
        add_scene(engine);
        run(engine, picture, &error);
        khora_engine_destroy(engine);
    }
    if (error.code != KHORA_OK) {
        khora_log(nullptr, KHORA_LOG_ERROR, "%s", error.message);
    }
    return error.code != KHORA_OK;
}
