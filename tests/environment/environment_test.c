#include "support/support.h"

#include <khora/environment.h>

#include <stdio.h>
#include <string.h>

constexpr int WIDTH = 256;
constexpr int HEIGHT = 128;
constexpr double PI = 3.14159265358979323846;

typedef khora_vec3 radiance_function(khora_vec3 direction);

// From the convention in environment.h.
static khora_vec3 pixel_direction(int x, int y) {
    double longitude = ((x + 0.5) / WIDTH - 0.5) * 2 * PI;
    double polar = (y + 0.5) / HEIGHT * PI;
    return khora_vec3_make((float)(sin(polar) * cos(longitude)), (float)cos(polar),
                           (float)(sin(polar) * sin(longitude)));
}

static khora_environment* environment_of(radiance_function* radiance) {
    khora_vec3* pixels = khora_allocate(nullptr, (size_t)WIDTH * HEIGHT, sizeof *pixels);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        pixels[i] = radiance(pixel_direction(i % WIDTH, i / WIDTH));
    }
    khora_environment* environment =
        khora_environment_from_panorama(&(khora_panorama){WIDTH, HEIGHT, pixels}, nullptr, nullptr);
    khora_release(nullptr, pixels);
    assert_non_null(environment);
    return environment;
}

// The red light in a GGX lobe around `axis`, summed over every pixel. An alpha of 1 is the cosine lobe.
static float lobe_mean(radiance_function* radiance, khora_vec3 axis, double alpha) {
    double light = 0;
    double total = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        khora_vec3 direction = pixel_direction(i % WIDTH, i / WIDTH);
        double cosine = khora_vec3_dot(axis, direction);
        double half = khora_vec3_dot(axis, khora_vec3_normalize(khora_vec3_add(axis, direction)));
        double root = half * half * (alpha * alpha - 1) + 1;
        double weight = fmax(cosine, 0) / (root * root) * sqrt(1.0 - direction.y * direction.y);
        light += weight * radiance(direction).x;
        total += weight;
    }
    return (float)(light / total);
}

static khora_vec3 random_direction(khora_random* random) {
    float y = khora_random_between(random, -1, 1);
    float angle = khora_random_between(random, 0, 2 * KHORA_PI);
    return khora_vec3_make(sqrtf(1 - y * y) * cosf(angle), y, sqrtf(1 - y * y) * sinf(angle));
}

static void assert_color(khora_vec3 actual, khora_vec3 expected, float tolerance) {
    assert_float_equal(actual.x, expected.x, tolerance);
    assert_float_equal(actual.y, expected.y, tolerance);
    assert_float_equal(actual.z, expected.z, tolerance);
}

static khora_vec3 even_light(khora_vec3) {
    return khora_vec3_make(0.5f, 1, 2);
}

static khora_vec3 axis_colors(khora_vec3 direction) {
    return khora_vec3_add(direction, khora_vec3_make(1, 1, 1));
}

static khora_vec3 two_bands(khora_vec3 d) {
    return khora_vec3_make(3 + d.x * d.y - 2 * d.y * d.z + d.z * d.x + d.x * d.x - d.y * d.y + d.z, 0, 0);
}

static khora_vec3 small_sun(khora_vec3 direction) {
    bool in_sun = khora_vec3_dot(direction, khora_vec3_make(0.48f, 0.6f, 0.64f)) > 0.998f;
    return khora_vec3_make(in_sun ? 2000 : 0.2f, 0, 0);
}

static void even_light_stays_even_at_every_roughness(void**) {
    khora_environment* environment = environment_of(even_light);
    khora_random random = {1};
    for (int i = 0; i < 2000; i++) {
        khora_vec3 direction = random_direction(&random);
        float roughness = khora_random_between(&random, 0, 1);
        assert_color(khora_environment_radiance(environment, direction, roughness), even_light(direction), 0.005f);
        assert_color(khora_environment_irradiance(environment, direction), even_light(direction), 0.005f);
    }
    khora_environment_destroy(environment);
}

static void a_mirror_sees_the_panorama_the_right_way_round(void**) {
    khora_environment* environment = environment_of(axis_colors);
    khora_random random = {2};
    for (int i = 0; i < 2000; i++) {
        khora_vec3 direction = random_direction(&random);
        assert_color(khora_environment_radiance(environment, direction, 0), axis_colors(direction), 0.03f);
    }
    khora_environment_destroy(environment);
}

static void irradiance_is_the_cosine_weighted_mean(void**) {
    radiance_function* lights[] = {two_bands, small_sun};
    for (int light = 0; light < KHORA_COUNT(lights); light++) {
        khora_environment* environment = environment_of(lights[light]);
        khora_random random = {3};
        for (int i = 0; i < 20; i++) {
            khora_vec3 normal = random_direction(&random);
            float expected = lobe_mean(lights[light], normal, 1);
            assert_float_equal(khora_environment_irradiance(environment, normal).x, expected, 0.02f * expected + 0.04f);
        }
        khora_environment_destroy(environment);
    }
}

static void rough_reflections_of_a_small_sun_follow_the_ggx_lobe(void**) {
    khora_environment* environment = environment_of(small_sun);
    for (int size = 8; size <= 32; size *= 2) {
        double alpha = 4.0 / size;
        for (int texel = 0; texel < size; texel += size / 8) {
            // Through the centres of texels on the +Z face, along the row nearest to the sun.
            float step = 2 / (float)size;
            khora_vec3 axis = khora_vec3_normalize(khora_vec3_make(((float)texel + 0.5f) * step - 1, 1 - step / 2, 1));
            float expected = lobe_mean(small_sun, axis, alpha);
            assert_float_equal(khora_environment_radiance(environment, axis, (float)sqrt(alpha)).x, expected,
                               0.05f * expected);
        }
    }
    khora_environment_destroy(environment);
}

static khora_vec3 broken_light(khora_vec3 direction) {
    return khora_vec3_make(direction.x > 0 ? NAN : INFINITY, -1, 1);
}

static void values_that_are_not_light_count_as_black(void**) {
    khora_environment* environment = environment_of(broken_light);
    assert_color(khora_environment_radiance(environment, khora_vec3_make(1, 0, 0), 0.5f), khora_vec3_make(0, 0, 1),
                 0.01f);
    assert_color(khora_environment_irradiance(environment, khora_vec3_make(0, 1, 0)), khora_vec3_make(0, 0, 1), 0.01f);
    khora_environment_destroy(environment);
}

static void a_sky_shows_its_colors(void**) {
    khora_sky sky = {.zenith = {0, 0, 1}, .horizon = {0, 1, 0}, .ground = {1, 0, 0}};
    khora_environment* environment = khora_environment_from_sky(&sky, nullptr, nullptr);
    assert_color(khora_environment_radiance(environment, khora_vec3_make(0, 1, 0), 0), sky.zenith, 0.05f);
    assert_color(khora_environment_radiance(environment, khora_vec3_make(1, 0, 0), 0), sky.horizon, 0.06f);
    assert_color(khora_environment_radiance(environment, khora_vec3_make(0, -1, 0), 0), sky.ground, 0.05f);
    khora_environment_destroy(environment);
}

// A 16x2 picture whose top row is (1, 0.5, 0.25) on its left half and black on its right, over a row of 4.
#define ENCODED_TOP "\x02\x02\x00\x10\x88\x80\x88\x00\x88\x40\x88\x00\x88\x20\x88\x00\x88\x81\x88\x00"
#define MIRRORED_TOP "\x02\x02\x00\x10\x88\x00\x88\x80\x88\x00\x88\x40\x88\x00\x88\x20\x88\x00\x88\x81"
#define ENCODED_BOTTOM "\x02\x02\x00\x10\x90\x80\x90\x80\x02\x80\x80\x8e\x80\x90\x83"
#define FOUR(text) text text text text
#define FLAT_BOTTOM FOUR(FOUR("\x80\x80\x80\x83"))
#define HEADER "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"
#define BYTES(literal) literal, sizeof(literal) - 1

static void every_layout_of_a_file_gives_the_same_light(void**) {
    const struct {
        const char* bytes;
        size_t size;
    } files[] = {
        {BYTES(HEADER "-Y 2 +X 16\n" ENCODED_TOP ENCODED_BOTTOM)},
        {BYTES(HEADER "-Y 2 +X 16\n" ENCODED_TOP FLAT_BOTTOM)},
        {BYTES(HEADER "+Y 2 -X 16\n" ENCODED_BOTTOM MIRRORED_TOP)},
        {BYTES(
            "#?RGBE\r\n# " FOUR(FOUR("a comment")) "\r\nEXPOSURE=2\r\n\r\n-Y  2 +X  16\r\n" ENCODED_TOP FLAT_BOTTOM)},
    };
    for (int i = 0; i < KHORA_COUNT(files); i++) {
        khora_environment* light = khora_environment_decode("a.hdr", files[i].bytes, files[i].size, nullptr, nullptr);
        assert_non_null(light);
        assert_color(khora_environment_radiance(light, khora_vec3_make(0, 2, -1), 0), khora_vec3_make(1, 0.5f, 0.25f),
                     0.01f);
        assert_color(khora_environment_radiance(light, khora_vec3_make(0, 2, 1), 0), khora_vec3_make(0, 0, 0), 0.01f);
        assert_color(khora_environment_radiance(light, khora_vec3_make(1, -2, 0), 0), khora_vec3_make(4, 4, 4), 0.01f);
        khora_environment_destroy(light);
    }
}

static void bad_files_are_refused_by_name_and_cause(void**) {
    const struct {
        const char* bytes;
        size_t size;
        khora_result code;
        const char* cause;
    } files[] = {
        {nullptr, 0, KHORA_ERROR_FORMAT, "not a Radiance"},
        {BYTES("\x89PNG\r\n"), KHORA_ERROR_FORMAT, "not a Radiance"},
        {BYTES("#?RADIANCE\nGAMMA=1"), KHORA_ERROR_FORMAT, "inside its header"},
        {BYTES("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n"), KHORA_ERROR_UNSUPPORTED, "xyze"},
        {BYTES(HEADER "-Y -2 +X 16\n"), KHORA_ERROR_FORMAT, "expected a size"},
        {BYTES(HEADER "-Y 0 +X 16\n"), KHORA_ERROR_FORMAT, "no pixels"},
        {BYTES(HEADER "-Y 2 +X 4294967312\n"), KHORA_ERROR_LIMIT, "32768x16384"},
        {BYTES(HEADER "-Y 8192 +X 16384\n" ENCODED_TOP), KHORA_ERROR_FORMAT, "cut short"},
        {BYTES(HEADER "-Y 2 +X 16\n" ENCODED_TOP "\x02\x02\x00\x10\x91\x80\x90\x80\x90\x80\x90\x83"),
         KHORA_ERROR_FORMAT, "row 2 of 2"},
    };
    for (int i = 0; i < KHORA_COUNT(files); i++) {
        khora_error error = {};
        assert_null(khora_environment_decode("bad.hdr", files[i].bytes, files[i].size, nullptr, &error));
        assert_int_equal(error.code, files[i].code);
        assert_contains(error.message, "bad.hdr");
        assert_contains(error.message, files[i].cause);
    }
    const char whole[] = HEADER "-Y 2 +X 16\n" ENCODED_TOP ENCODED_BOTTOM;
    for (size_t size = 0; size < sizeof whole - 1; size++) {
        assert_null(khora_environment_decode("cut.hdr", whole, size, nullptr, nullptr));
    }
    khora_error error = {};
    assert_null(khora_environment_load("missing.hdr", nullptr, &error));
    assert_int_equal(error.code, KHORA_ERROR_IO);
    assert_contains(error.message, "missing.hdr");
}

static void running_out_of_memory_leaks_nothing(void**) {
    for (long fail_at = 1;; fail_at++) {
        test_allocator memory = {.fail_at = fail_at};
        khora_environment_desc desc = {.allocator = test_allocator_hooks(&memory)};
        khora_error error = {};
        khora_environment* environment =
            khora_environment_decode("a.hdr", BYTES(HEADER "-Y 1 +X 16\n" ENCODED_TOP), &desc, &error);
        bool made = environment != nullptr;
        khora_environment_destroy(environment);
        assert_int_equal(memory.live, 0);
        if (made) {
            assert_true(fail_at > 1);
            return;
        }
        assert_int_equal(error.code, KHORA_ERROR_OUT_OF_MEMORY);
    }
}

static void a_real_outdoor_file_is_lit_from_above(void**) {
    char path[1024];
    test_data_path(path, sizeof path, "env/spiaggia_di_mondello_1k.hdr");
    khora_environment* environment = khora_environment_load(path, nullptr, nullptr);
    assert_non_null(environment);
    khora_vec3 up = khora_vec3_make(0, 1, 0);
    float diffuse = khora_environment_irradiance(environment, up).y;
    assert_true(diffuse > 1.5f * khora_environment_irradiance(environment, khora_vec3_make(0, -1, 0)).y);
    // The roughest lobe is the cosine lobe, reached by another route, at a texel 20 degrees from the zenith.
    khora_vec3 texel = khora_vec3_normalize(khora_vec3_make(0.25f, 1, 0.25f));
    assert_color(khora_environment_radiance(environment, texel, 1), khora_environment_irradiance(environment, texel),
                 0.03f * diffuse);
    khora_environment_destroy(environment);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(even_light_stays_even_at_every_roughness),
        cmocka_unit_test(a_mirror_sees_the_panorama_the_right_way_round),
        cmocka_unit_test(irradiance_is_the_cosine_weighted_mean),
        cmocka_unit_test(rough_reflections_of_a_small_sun_follow_the_ggx_lobe),
        cmocka_unit_test(values_that_are_not_light_count_as_black),
        cmocka_unit_test(a_sky_shows_its_colors),
        cmocka_unit_test(every_layout_of_a_file_gives_the_same_light),
        cmocka_unit_test(bad_files_are_refused_by_name_and_cause),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
        cmocka_unit_test(a_real_outdoor_file_is_lit_from_above),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
