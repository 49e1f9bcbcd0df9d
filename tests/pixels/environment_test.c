// Environment light against values that follow from geometry and from the conservation of energy.
#include "stage.h"

#include <khora/environment.h>

constexpr int PANORAMA_WIDTH = 128;
constexpr int PANORAMA_HEIGHT = 64;
constexpr int RADIUS = 40; // Of the ball, in pixels.

// Light that is `mean` on average, and whose red, green and blue rise by `slope` along x, y and z.
static void set_light(stage* set, float mean, float slope) {
    khora_vec3* pixels = test_malloc(sizeof(khora_vec3[PANORAMA_HEIGHT][PANORAMA_WIDTH]));
    for (int y = 0; y < PANORAMA_HEIGHT; y++) {
        for (int x = 0; x < PANORAMA_WIDTH; x++) {
            float longitude = (((float)x + 0.5f) / PANORAMA_WIDTH - 0.5f) * 2 * KHORA_PI;
            float polar = ((float)y + 0.5f) / PANORAMA_HEIGHT * KHORA_PI;
            khora_vec3 direction = {sinf(polar) * cosf(longitude), cosf(polar), sinf(polar) * sinf(longitude)};
            pixels[y * PANORAMA_WIDTH + x] = khora_vec3_add_scaled(khora_vec3_make(mean, mean, mean), direction, slope);
        }
    }
    khora_panorama panorama = {PANORAMA_WIDTH, PANORAMA_HEIGHT, pixels};
    khora_engine_set_environment(set->engine, khora_environment_from_panorama(&panorama, nullptr, nullptr));
    test_free(pixels);
}

// A ball seen along -Z, without perspective.
static void build_ball(stage* set, const khora_material* material) {
    const test_object ball = {KHORA_SHAPE_SPHERE, .color = {1, 1, 1}};
    khora_camera camera = {KHORA_ORTHOGRAPHIC, .half_height = 0.25f * PICTURE_HEIGHT / RADIUS};
    stage_build(set, &(test_scene){{0, 0, 3}, {0, 0, 0}, camera, &ball, .object_count = 1});
    stage_dress(set, 0, material);
}

// Its z is not a number outside the ball.
static khora_vec3 ball_normal(int x, int y) {
    float right = (float)(2 * x + 1 - PICTURE_WIDTH) / (2 * RADIUS);
    float up = (float)(PICTURE_HEIGHT - 2 * y - 1) / (2 * RADIUS);
    return khora_vec3_make(right, up, sqrtf(1 - right * right - up * up));
}

static void a_white_ball_vanishes_in_a_furnace(void** state) {
    set_light(*state, 0.5f, 0);
    const khora_material materials[] = {
        {.roughness = 1},
        {.roughness = 0.4f},
        {.roughness = 0.01f},
        {.metallic = 1, .roughness = 1},
        {.metallic = 1, .roughness = 0.7f},
        {.metallic = 1, .roughness = 0.01f},
        {.metallic = 0.5f, .roughness = 0.5f},
        {.roughness = 0.3f, .ior = 2.2f, .specular = 0.6f},
        {.roughness = 0.8f, .clearcoat = 1, .clearcoat_roughness = 0.2f},
        {.roughness = 0.8f, .sheen_color = {1, 1, 1}, .sheen_roughness = 0.5f},
    };
    for (int i = 0; i < KHORA_COUNT(materials); i++) {
        build_ball(*state, &materials[i]);
        const uint8_t* pixels = stage_draw(*state);
        for (int pixel = 0; pixel < PICTURE_WIDTH * PICTURE_HEIGHT; pixel++) {
            assert_pixel(pixels, pixel % PICTURE_WIDTH, pixel / PICTURE_WIDTH, khora_vec3_make(0.5f, 0.5f, 0.5f), 2);
        }
    }
}

// The integral of the specification's BRDF over the hemisphere, for a black dielectric.
static float black_albedo(double roughness, double n_dot_v) {
    const int steps = 160;
    double sum = 0;
    for (int ring = 0; ring < steps; ring++) {
        for (int spoke = 0; spoke < steps; spoke++) {
            double n_dot_l = (ring + 0.5) / steps;
            double sines = sqrt((1 - n_dot_l * n_dot_l) * (1 - n_dot_v * n_dot_v));
            double v_dot_h = sqrt((1 + n_dot_l * n_dot_v + sines * cos(KHORA_PI * (spoke + 0.5) / steps)) / 2);
            double n_dot_h = (n_dot_l + n_dot_v) / (2 * v_dot_h);
            sum += n_dot_l * reference_brdf(0, 0, roughness, n_dot_l, n_dot_v, n_dot_h, v_dot_h);
        }
    }
    return (float)(sum * 2 * KHORA_PI / steps / steps);
}

static void a_black_ball_in_a_furnace_reflects_the_integral_of_the_brdf(void** state) {
    set_light(*state, 1, 0);
    const float roughnesses[] = {0.3f, 0.5f, 0.75f, 1};
    for (int i = 0; i < KHORA_COUNT(roughnesses); i++) {
        build_ball(*state, &(khora_material){.color = {1e-6f, 1e-6f, 1e-6f, 1}, .roughness = roughnesses[i]});
        const uint8_t* pixels = stage_draw(*state);
        for (int x = PICTURE_WIDTH / 2 + 2; x < PICTURE_WIDTH / 2 + RADIUS - 1; x += 6) {
            float albedo = black_albedo(roughnesses[i], ball_normal(x, PICTURE_HEIGHT / 2).z);
            assert_pixel(pixels, x, PICTURE_HEIGHT / 2, khora_vec3_make(albedo, albedo, albedo), 5);
        }
    }
}

// Under such light a mirror shows the reflected ray, and a diffuse surface two thirds of the slope along its normal.
static void a_ball_is_lit_from_the_right_directions(void** state) {
    const khora_vec3 mean = {0.5f, 0.5f, 0.5f};
    set_light(*state, 0.5f, 0.3f);
    for (int mirror = 0; mirror <= 1; mirror++) {
        build_ball(*state, &(khora_material){.metallic = (float)mirror, .roughness = mirror ? 0.01f : 1});
        const uint8_t* pixels = stage_draw(*state);
        for (int pixel = 0; pixel < PICTURE_WIDTH * PICTURE_HEIGHT; pixel++) {
            khora_vec3 normal = ball_normal(pixel % PICTURE_WIDTH, pixel / PICTURE_WIDTH);
            khora_vec3 reflected = khora_vec3_add_scaled(khora_vec3_make(0, 0, -1), normal, 2 * normal.z);
            khora_vec3 expected = khora_vec3_add_scaled(mean, mirror ? reflected : normal, mirror ? 0.3f : 0.2f);
            if (normal.z > 0.25f) {
                assert_pixel(pixels, pixel % PICTURE_WIDTH, pixel / PICTURE_WIDTH, expected, 2);
            }
        }
    }
}

static void the_background_shows_the_environment_unless_it_is_hidden_or_absent(void** state) {
    stage* set = *state;
    set_light(set, 0.25f, 0.15f);
    khora_render_settings* settings = khora_edit_render_settings(set->runtime);
    settings->environment_intensity = 2;
    test_scene scene = {{5, 1, 2}, {4, 1.5f, 3}, .camera = {.vertical_fov = 1.6f}};
    stage_build(set, &scene);
    const uint8_t* pixels = stage_draw(set);
    for (int pixel = 0; pixel < PICTURE_WIDTH * PICTURE_HEIGHT; pixel++) {
        khora_vec3 origin;
        khora_vec3 ray = reference_ray(&scene, pixel % PICTURE_WIDTH, pixel / PICTURE_WIDTH, &origin);
        assert_pixel(pixels, pixel % PICTURE_WIDTH, pixel / PICTURE_WIDTH,
                     khora_vec3_add_scaled(khora_vec3_make(0.5f, 0.5f, 0.5f), ray, 0.3f), 1.5);
    }

    settings->backdrop_intensity = 0.001f;
    assert_pixel(stage_draw(set), 0, 0, khora_vec3_make(0, 0, 0), 1.5);

    build_ball(set, &(khora_material){.roughness = 1});
    settings->hide_environment = true;
    settings->background = khora_vec3_make(0.1f, 0.2f, 0.3f);
    pixels = stage_draw(set);
    assert_pixel(pixels, 0, 0, settings->background, 1);
    assert_pixel(pixels, PICTURE_WIDTH / 2, PICTURE_HEIGHT / 2, khora_vec3_make(0.5f, 0.5f, 0.7f), 2);

    khora_engine_set_environment(set->engine, nullptr);
    assert_pixel(stage_draw(set), PICTURE_WIDTH / 2, PICTURE_HEIGHT / 2, khora_vec3_make(0, 0, 0), 0);
}

const struct CMUnitTest environment_tests[] = {
    STAGE_TEST(a_white_ball_vanishes_in_a_furnace),
    STAGE_TEST(a_black_ball_in_a_furnace_reflects_the_integral_of_the_brdf),
    STAGE_TEST(a_ball_is_lit_from_the_right_directions),
    STAGE_TEST(the_background_shows_the_environment_unless_it_is_hidden_or_absent),
    {0},
};
