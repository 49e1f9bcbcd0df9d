// No light is dropped: ForwardPlus, which culls lights, gives the picture of LitForward, which does not.
#include "stage.h"

#include <stdlib.h>
#include <string.h>

constexpr size_t PICTURE_BYTES = (size_t)4 * PICTURE_WIDTH * PICTURE_HEIGHT;

// A floor that runs from behind the camera to far away, and things at many depths.
static const test_object room[] = {
    {KHORA_SHAPE_PLANE, {.scale = {60, 1, 60}}, {0.8f, 0.8f, 0.8f}, .roughness = 0.7f},
    {KHORA_SHAPE_BOX, {{-2, 1, 0}, .scale = {1, 2, 1}}, {0.9f, 0.7f, 0.4f}, .metallic = 1, .roughness = 0.5f},
    {KHORA_SHAPE_BOX, {{0.6f, 1.4f, 5.2f}, .scale = {0.3f, 0.3f, 0.3f}}, {0.4f, 0.8f, 0.9f}, .roughness = 1},
    {KHORA_SHAPE_BOX, {{4, 3, -12}, .scale = {8, 6, 1}}, {0.9f, 0.9f, 0.9f}, .roughness = 0.4f},
};

static const khora_camera perspective = {.vertical_fov = 1.1f};

static test_light* allocate_lights(int count) {
    return test_calloc((size_t)count + 1, sizeof(test_light));
}

static khora_vec3 random_vector(khora_random* random, khora_vec3 low, khora_vec3 high) {
    float x = khora_random_between(random, low.x, high.x);
    float y = khora_random_between(random, low.y, high.y);
    return khora_vec3_make(x, y, khora_random_between(random, low.z, high.z));
}

// Point and spot lights on every side of the camera, from tiny to wider than the view.
static test_light* scatter_lights(int count, uint64_t seed) {
    khora_random random = {seed};
    test_light* lights = allocate_lights(count);
    for (int i = 0; i < count; i++) {
        test_light* source = &lights[i];
        source->light.kind = i % 3 == 2 ? KHORA_LIGHT_SPOT : KHORA_LIGHT_POINT;
        source->light.color = random_vector(&random, khora_vec3_make(0.3f, 0.3f, 0.3f), khora_vec3_make(1, 1, 1));
        source->light.range = i == 0 ? 30 : exp2f(khora_random_between(&random, -1, i < 300 ? 4 : 1.5f));
        source->light.intensity = 40 / sqrtf((float)count);
        source->light.outer_cone = khora_random_between(&random, 0.3f, 1.57f);
        source->position = random_vector(&random, khora_vec3_make(-12, 0.5f, -16), khora_vec3_make(12, 4, 12));
        source->direction = random_vector(&random, khora_vec3_make(-1, -1, -1), khora_vec3_make(1, 0.5f, 1));
    }
    return lights;
}

// Frees the lights.
static void assert_lanes_agree(stage* set, khora_camera camera, test_light* lights, int light_count) {
    test_scene scene = {{0, 2, 6}, {0, 0.5f, 0}, camera, room, KHORA_COUNT(room), lights, light_count};
    if (camera.projection == KHORA_ORTHOGRAPHIC) {
        scene.eye = khora_vec3_make(6, 20, 24);
    }
    stage_build(set, &scene);
    stage_pin(set, "render", "LitForward");
    uint8_t* unculled = test_malloc(PICTURE_BYTES);
    memcpy(unculled, stage_draw(set), PICTURE_BYTES);
    stage_pin(set, "render", "ForwardPlus");
    const uint8_t* culled = stage_draw(set);
    for (size_t i = 0; i < PICTURE_BYTES; i++) {
        if (abs(culled[i] - unculled[i]) > 1) {
            fail_msg("with %d lights, pixel (%zu, %zu) is %d in ForwardPlus and %d in LitForward", light_count,
                     i / 4 % PICTURE_WIDTH, i / 4 / PICTURE_WIDTH, culled[i], unculled[i]);
        }
    }
    // Both might have dropped the same ones.
    assert_matches(set, &scene, (comparison){});
    test_free(unculled);
    test_free(lights);
}

static void lanes_agree_on_any_number_of_lights(void** state) {
    const int counts[] = {0, 1, 31, 32, 33, 257, 4100};
    for (int i = 0; i < KHORA_COUNT(counts); i++) {
        assert_lanes_agree(*state, perspective, scatter_lights(counts[i], 7), counts[i]);
    }
}

static void lanes_agree_for_any_camera(void** state) {
    const khora_camera cameras[] = {
        {KHORA_ORTHOGRAPHIC, .half_height = 9},
        {KHORA_ORTHOGRAPHIC, .half_height = 2, .near_plane = 5, .far_plane = 100},
        {.vertical_fov = 2.6f, .near_plane = 0.001f},
        {.vertical_fov = 0.05f, .near_plane = 0.5f, .far_plane = 80},
    };
    for (int i = 0; i < KHORA_COUNT(cameras); i++) {
        assert_lanes_agree(*state, cameras[i], scatter_lights(200, (uint64_t)i), 200);
    }
}

// Each is far too dim to see, so only their sum can be right.
static void lanes_agree_on_a_thousand_lights_in_one_spot(void** state) {
    test_light* lights = allocate_lights(1100);
    for (int i = 0; i < 1100; i++) {
        lights[i] = (test_light){{KHORA_LIGHT_POINT, {1, 1, 1}, 0.002f, .range = 2.2f}, .position = {0.3f, 1, 2}};
    }
    assert_lanes_agree(*state, perspective, lights, 1100);
}

static void lanes_agree_on_lights_of_unlimited_range(void** state) {
    test_light* lights = scatter_lights(90, 3);
    for (int i = 0; i < 90; i++) {
        lights[i].light.range = i % 4 == 0 ? lights[i].light.range : 0;
        lights[i].light.intensity = 0.5f;
    }
    lights[1] = (test_light){{KHORA_LIGHT_POINT, {1, 1, 1}, .intensity = 4e5f}, .position = {300, 900, 400}};
    for (int i = 80; i < 90; i++) {
        lights[i].light = (khora_light){KHORA_LIGHT_DIRECTIONAL, {1, 1, 1}, 0.1f, .shadows = KHORA_SHADOWS_OFF};
    }
    assert_lanes_agree(*state, perspective, lights, 90);
}

static void lanes_agree_on_lights_behind_beside_and_at_the_camera(void** state) {
    const test_light edge_cases[] = {
        {{KHORA_LIGHT_POINT, {1, 1, 1}, 40, .range = 10}, .position = {0, 2, 9}},
        {{KHORA_LIGHT_POINT, {1, 1, 1}, 8, .range = 6}, .position = {0, 2, 6}},
        {{KHORA_LIGHT_POINT, {1, 1, 1}, 60, .range = 8}, .position = {6, 2, 6}},
        {{KHORA_LIGHT_SPOT, {1, 1, 1}, 900, 40, .inner_cone = 0.1f, .outer_cone = 0.3f}, {0, 6, 20}, {0, -0.3f, -1}},
    };
    for (int i = 0; i < KHORA_COUNT(edge_cases); i++) {
        test_light* lights = allocate_lights(1);
        lights[0] = edge_cases[i];
        assert_lanes_agree(*state, perspective, lights, 1);
    }
}

const struct CMUnitTest lanes_tests[] = {
    STAGE_TEST(lanes_agree_on_any_number_of_lights),
    STAGE_TEST(lanes_agree_for_any_camera),
    STAGE_TEST(lanes_agree_on_a_thousand_lights_in_one_spot),
    STAGE_TEST(lanes_agree_on_lights_of_unlimited_range),
    STAGE_TEST(lanes_agree_on_lights_behind_beside_and_at_the_camera),
    {0},
};
