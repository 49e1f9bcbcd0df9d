#include "canvas.h"

#include <stdlib.h>

void open_canvas(canvas* test) {
    khora_engine_desc desc = test->desc;
    desc.width = CANVAS_SIZE;
    desc.height = CANVAS_SIZE;
    desc.headless = true;
    desc.no_sky = true;
    desc.runtime.logger = test_log_hooks(&test->log);
    desc.runtime.gorna.quality = KHORA_QUALITY_MAX;
    desc.render.settings = (khora_render_settings){.tone_mapping = KHORA_TONE_NONE, .no_antialiasing = true};
    desc.render.fixed_strategy = !test->switches;
    khora_error error = {};
    test->engine = khora_engine_create(&desc, &error);
    assert_string_equal(error.message, "");
    test->runtime = khora_engine_runtime(test->engine);
    test->world = khora_engine_world(test->engine);
    test->assets = khora_engine_assets(test->engine);
    test->drawing = khora_drawing_service_get(khora_runtime_context(test->runtime)->services)->drawing;
    test->settings = khora_edit_render_settings(test->runtime);
    test->camera = KHORA_ENTITY(test->world, khora_transform_value(&(khora_transform){.position = {0, 0, 5}}),
                                khora_camera_value(&(khora_camera){.projection = KHORA_ORTHOGRAPHIC, .far_plane = 10}));
}

void close_canvas(canvas* test) {
    khora_engine_destroy(test->engine);
    for (int i = 0; i < test->log.count && i < KHORA_COUNT(test->log.lines) && !test->expects_errors; i++) {
        assert_contains(test->log.lines[i], "drawing on");
    }
}

void paint(canvas* test) {
    khora_error error = {};
    khora_engine_advance(test->engine, 0.01, &error);
    khora_gpu_read_pixels(khora_engine_gpu(test->engine), test->pixels, sizeof test->pixels, &error);
    assert_string_equal(error.message, "");
}

const uint8_t* pixel_at(const canvas* test, float x, float y) {
    size_t column = (size_t)((x + 1) / 2 * CANVAS_SIZE);
    size_t row = (size_t)((1 - y) / 2 * CANVAS_SIZE);
    return test->pixels + 4 * (row * CANVAS_SIZE + column);
}

double encode(double light) {
    light = fmin(light, 1);
    return 255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055);
}

bool has_color(const canvas* test, float x, float y, const double* color) {
    const uint8_t* pixel = pixel_at(test, x, y);
    for (int i = 0; i < 3; i++) {
        if (fabs(pixel[i] - encode(color[i])) > 1.5) {
            print_error("(%d, %d, %d) is not (%.1f, %.1f, %.1f)\n", pixel[0], pixel[1], pixel[2], encode(color[0]),
                        encode(color[1]), encode(color[2]));
            return false;
        }
    }
    return true;
}

double difference(const canvas* test, const uint8_t* other) {
    double sum = 0;
    for (int i = 0; i < CANVAS_BYTES; i++) {
        sum += abs(test->pixels[i] - other[i]);
    }
    return sum / (3 * CANVAS_SIZE * CANVAS_SIZE);
}

static khora_asset checked(khora_asset asset, const khora_error* error) {
    assert_string_equal(error->message, "");
    return asset;
}

khora_asset make_material(const canvas* test, khora_material material) {
    khora_error error = {};
    return checked(khora_material_create(test->assets, &material, &error), &error);
}

khora_asset make_unlit(const canvas* test, float red, float green, float blue) {
    return make_material(test, (khora_material){.color = {red, green, blue, 1}, .unlit = true});
}

khora_asset make_image(const canvas* test, uint32_t width, uint32_t height, const uint8_t* pixels,
                       khora_color_space space) {
    khora_error error = {};
    return checked(khora_image_create(test->assets, &(khora_image){"image", width, height, pixels, space}, &error),
                   &error);
}

khora_primitive square() {
    static const khora_vec3 positions[] = {{-1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {1, 1, 0}};
    static const khora_vec3 normals[] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    static const khora_vec2 uvs[] = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    return (khora_primitive){.vertex_count = 4,
                             .index_count = 6,
                             .indices = indices,
                             .positions = positions,
                             .normals = normals,
                             .uvs = {uvs, uvs}};
}

khora_asset make_mesh(const canvas* test, khora_primitive primitive) {
    khora_error error = {};
    khora_mesh mesh = {.primitives = &primitive, .primitive_count = 1, .target_count = primitive.targets ? 2 : 0};
    return checked(khora_mesh_create(test->assets, &mesh, &error), &error);
}

khora_entity place(const canvas* test, khora_asset mesh, khora_asset material, khora_transform transform) {
    return KHORA_ENTITY(test->world, khora_transform_value(&transform),
                        khora_renderable_value(&(khora_renderable){.mesh = mesh, .material = material}));
}

khora_entity add_square(const canvas* test, khora_asset material, khora_vec3 position, float size) {
    return place(test, make_mesh(test, square()), material,
                 (khora_transform){.position = position, .scale = {size, size, size}});
}

void pin(const canvas* test, const char* strategy) {
    khora_error error = {};
    khora_pin(test->runtime, "render", strategy, &error);
    assert_string_equal(error.message, "");
}
