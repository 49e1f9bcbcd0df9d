// The store, and assets made in code.
#include "fixture.h"

#include <string.h>

static const uint8_t red_pixel[4] = {255, 0, 0, 255};

static khora_asset make_image(fixture* test) {
    return khora_image_create(test->assets, &(khora_image){.width = 1, .height = 1, .pixels = red_pixel}, nullptr);
}

static void assets_hold_what_they_refer_to(void** state) {
    fixture* test = *state;
    khora_asset image = make_image(test);
    khora_asset material =
        khora_material_create(test->assets, &(khora_material){.textures = {{.image = image}}}, nullptr);
    khora_asset mesh = khora_mesh_from_shape(test->assets, &(khora_shape){.material = material}, nullptr);
    khora_asset_release(test->assets, image);
    khora_asset_release(test->assets, material);
    khora_asset_release(test->assets, khora_asset_retain(test->assets, mesh));
    assert_memory_equal(khora_image_get(test->assets, image)->pixels, red_pixel, 4);

    khora_asset_release(test->assets, mesh);
    assert_false(khora_asset_is_valid(test->assets, mesh));
    assert_false(khora_asset_is_valid(test->assets, material));
    assert_false(khora_asset_is_valid(test->assets, image));
}

static void stale_and_foreign_handles_name_nothing(void** state) {
    fixture* test = *state;
    khora_asset old = make_image(test);
    khora_asset_release(test->assets, old);
    khora_asset image = make_image(test);
    khora_asset material = khora_material_create(test->assets, &(khora_material){}, nullptr);
    assert_int_equal(image.index, old.index);
    assert_int_equal(image.index, material.index);
    khora_asset_release(test->assets, old);
    assert_non_null(khora_image_get(test->assets, image));
    assert_null(khora_image_get(test->assets, old));
    assert_null(khora_image_get(test->assets, material));
    assert_null(khora_image_get(test->assets, (khora_asset){}));
    assert_false(khora_asset_is_valid(test->assets, (khora_asset){0, UINT32_MAX}));
    assert_int_equal(khora_material_update(test->assets, image, &(khora_material){}, nullptr), KHORA_ERROR_MISUSE);
}

// Readers that look at different rates each end up with what the store has.
static void mirrors_follow_the_list_of_changes(void** state) {
    enum { SLOTS = 300, READERS = 3 };
    fixture* test = *state;
    khora_random random = {7};
    khora_asset held[SLOTS] = {};
    khora_asset_cursor cursors[READERS] = {};
    uint64_t mirrors[READERS][SLOTS] = {};
    for (int step = 1; step <= 5000; step++) {
        uint64_t version_before = khora_assets_version(test->assets);
        khora_asset* asset = &held[khora_random_below(&random, SLOTS)];
        if (!khora_asset_is_valid(test->assets, *asset)) {
            *asset = make_image(test);
        } else if (khora_random_below(&random, 2) == 0) {
            khora_image_update(test->assets, *asset, khora_image_get(test->assets, *asset), nullptr);
        } else {
            khora_asset_release(test->assets, *asset);
        }
        assert_true(khora_assets_version(test->assets) > version_before);
        int reader = step % 500 == 0 ? 2 : step % 20 == 0;
        int changes = 0;
        for (khora_asset_change change; khora_next_asset_change(test->assets, &cursors[reader], &change); changes++) {
            mirrors[reader][change.asset.index] = change.version;
        }
        assert_int_in_range(changes, 1, reader == 0 ? 2 : SLOTS);
        uint64_t truth[SLOTS] = {};
        for (int i = 0; i < SLOTS; i++) {
            truth[held[i].index] |= khora_asset_version(test->assets, held[i]);
        }
        assert_memory_equal(mirrors[reader], truth, sizeof truth);
    }
}

static void a_colour_is_enough_for_a_material(void** state) {
    fixture* test = *state;
    khora_asset asset = khora_material_create(test->assets, &(khora_material){.color = {1, 0, 0}}, nullptr);
    khora_material material = *khora_material_get(test->assets, asset);
    ASSERT_FLOATS(&material.color, 1, 0, 0, 1);
    ASSERT_FLOATS(&material.metallic, 0, 0.5f);
    ASSERT_FLOATS(&material.ior, 1.5f, 1, 1, 1, 1);
    ASSERT_FLOATS(&material.textures[KHORA_TEXTURE_NORMAL].scale, 1, 1);

    khora_asset image = make_image(test);
    material.roughness = 0;
    material.textures[KHORA_TEXTURE_COLOR].image = image;
    long calls = test->allocator.calls;
    uint64_t version = khora_asset_version(test->assets, asset);
    assert_int_equal(khora_material_update(test->assets, asset, &material, nullptr), KHORA_OK);
    assert_int_equal(test->allocator.calls, calls);
    assert_true(khora_asset_version(test->assets, asset) > version);
    ASSERT_FLOATS(&khora_material_get(test->assets, asset)->roughness, 0);

    khora_asset_release(test->assets, image);
    assert_true(khora_asset_is_valid(test->assets, image));
    assert_int_equal(khora_material_update(test->assets, asset, &(khora_material){.name = "plain"}, nullptr), KHORA_OK);
    assert_string_equal(khora_material_get(test->assets, asset)->name, "plain");
    assert_false(khora_asset_is_valid(test->assets, image));
}

static void a_mesh_is_copied_and_completed(void** state) {
    fixture* test = *state;
    khora_vec3 positions[3];
    memcpy(positions, triangle, sizeof positions);
    khora_primitive primitive = {
        .vertex_count = 3,
        .positions = positions,
        .joints = (khora_joints[3]){{{0, 6}}},
        .weights = (khora_vec4[]){{1}, {1}, {1}},
        .targets = &(khora_morph_target){.positions = (khora_vec3[3]){{-2, 0, 3}}},
    };
    khora_mesh desc = {.primitives = &primitive, .primitive_count = 1, .target_count = 1};
    const khora_mesh* mesh = khora_mesh_get(test->assets, khora_mesh_create(test->assets, &desc, nullptr));
    positions[1].x = 9;
    assert_floats(mesh->primitives->positions, triangle, 9);
    assert_memory_equal(mesh->primitives->indices, ((uint32_t[]){0, 1, 2}), 12);
    assert_int_equal(mesh->primitives->joint_limit, 7);
    ASSERT_FLOATS(&mesh->bounds, -2, 0, 0, 1, 1, 3);
    ASSERT_FLOATS(mesh->weights, 0);
}

static void bad_meshes_are_refused(void** state) {
    fixture* test = *state;
    const khora_vec3* corners = (const khora_vec3*)triangle;
    const struct {
        khora_primitive primitive;
        const char* cause;
    } cases[] = {
        {{.vertex_count = 3}, "needs positions"},
        {{.vertex_count = 2, .positions = corners}, "whole triangles"},
        {{.vertex_count = 3, .positions = corners, .index_count = 3, .indices = (uint32_t[]){0, 1, 3}},
         "past the last"},
        {{.vertex_count = 3, .positions = (khora_vec3[3]){{NAN}}}, "not finite"},
        {{.vertex_count = 3, .positions = corners, .joints = (khora_joints[3]){{{0}}}}, "come together"},
        {{.vertex_count = 3, .positions = corners, .material = make_image(test)}, "no material"},
    };
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        khora_mesh mesh = {.primitives = &cases[i].primitive, .primitive_count = 1};
        assert_int_equal(khora_mesh_create(test->assets, &mesh, &test->error).generation, 0);
        assert_int_equal(test->error.code, KHORA_ERROR_MISUSE);
        assert_contains(test->error.message, cases[i].cause);
    }
    assert_int_equal(khora_mesh_from_shape(test->assets, &(khora_shape){.radius = -1}, nullptr).generation, 0);
}

// Checks that each face agrees with its vertices' normals and tangents, and returns the volume that they enclose.
static float check_faces(const khora_primitive* shape) {
    double volume = 0;
    for (const uint32_t* face = shape->indices; face < shape->indices + shape->index_count; face += 3) {
        khora_vec3 first = khora_vec3_subtract(shape->positions[face[1]], shape->positions[face[0]]);
        khora_vec3 second = khora_vec3_subtract(shape->positions[face[2]], shape->positions[face[0]]);
        khora_vec3 normal = khora_vec3_cross(first, second);
        assert_true(khora_vec3_dot(khora_vec3_normalize(normal), shape->normals[face[0]]) > 0.99f);
        volume += khora_vec3_dot(shape->positions[face[0]], normal) / 6;

        // The bitangent points up the image, towards lower v.
        khora_vec3 up = khora_vec3_cross(shape->normals[face[0]], khora_vec4_xyz(shape->tangents[face[0]]));
        float descent = shape->uvs[0][face[1]].y - shape->uvs[0][face[0]].y;
        assert_true(descent > 0 && khora_vec3_dot(up, first) < 0);
    }
    return (float)volume;
}

static void shapes_have_their_volumes_and_face_outwards(void** state) {
    fixture* test = *state;
    const struct {
        khora_shape shape;
        float volume;
        khora_vec3 extent;
    } cases[] = {
        {{.size = {1, 2, 3}, .segments = 2}, 6, {0.5f, 1, 1.5f}},
        {{KHORA_SHAPE_PLANE, .size = {4, 0, 2}}, 0, {2, 0, 1}},
        {{KHORA_SHAPE_SPHERE, .radius = 2, .segments = 128}, 32 * KHORA_PI / 3, {2, 2, 2}},
        {{KHORA_SHAPE_CYLINDER, .radius = 1, .height = 3, .segments = 128}, 3 * KHORA_PI, {1, 1.5f, 1}},
        {{KHORA_SHAPE_CAPSULE, .radius = 1, .height = 2, .segments = 128}, 10 * KHORA_PI / 3, {1, 2, 1}},
        {{KHORA_SHAPE_TORUS, .radius = 3, .segments = 128}, 6 * KHORA_PI * KHORA_PI, {4, 1, 4}},
    };
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        const khora_mesh* mesh =
            khora_mesh_get(test->assets, khora_mesh_from_shape(test->assets, &cases[i].shape, nullptr));
        assert_true(fabsf(check_faces(mesh->primitives) - cases[i].volume) <= 0.005f * cases[i].volume);
        khora_vec3 extent = cases[i].extent;
        ASSERT_FLOATS(&mesh->bounds, -extent.x, -extent.y, -extent.z, extent.x, extent.y, extent.z);
    }
}

static void a_flat_grid_simplifies_without_moving(void** state) {
    fixture* test = *state;
    khora_asset grid = khora_mesh_from_shape(test->assets, &(khora_shape){KHORA_SHAPE_PLANE, .segments = 8}, nullptr);
    uint32_t indices[8 * 8 * 6];
    float deviation = 1;
    assert_int_in_range(
        khora_primitive_simplify(khora_mesh_get(test->assets, grid)->primitives, 48, indices, &deviation), 6, 48);
    assert_true(deviation < 1e-3f);
}

int run_store_tests() {
    const struct CMUnitTest tests[] = {
        ASSET_TEST(assets_hold_what_they_refer_to),
        ASSET_TEST(stale_and_foreign_handles_name_nothing),
        ASSET_TEST(mirrors_follow_the_list_of_changes),
        ASSET_TEST(a_colour_is_enough_for_a_material),
        ASSET_TEST(a_mesh_is_copied_and_completed),
        ASSET_TEST(bad_meshes_are_refused),
        ASSET_TEST(shapes_have_their_volumes_and_face_outwards),
        ASSET_TEST(a_flat_grid_simplifies_without_moving),
    };
    return cmocka_run_group_tests_name("store", tests, nullptr, nullptr);
}
