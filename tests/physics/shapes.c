// Shapes that bodies share, and those that are made from meshes.
#include "scene.h"

enum { TILES = 40 };

static khora_asset make_cube(scene* s, float size) {
    return khora_mesh_from_shape(s->assets, &(khora_shape){.size = {size, size, size}}, nullptr);
}

// Tile i stands at x = 10 i, and its top is at y = 1 + i / 20.
static void lay_tiles(scene* s, khora_entity* tiles) {
    for (int i = 0; i < TILES; i++) {
        khora_collider collider = {KHORA_COLLIDER_MESH, .mesh = make_cube(s, 2 + 0.1f * (float)i)};
        tiles[i] = add(s, (khora_vec3){10 * (float)i, 0, 0}, collider, (khora_body){KHORA_BODY_STATIC});
    }
    assert_int_equal(khora_physics_sync(s->physics, nullptr), KHORA_OK);
}

static float height_at(const scene* s, float x) {
    khora_hit hit = khora_cast_ray(s->physics, (khora_vec3){x, 50, 0.1f}, (khora_vec3){x, -50, 0.1f}, nullptr);
    return hit.found ? hit.point.y : -INFINITY;
}

static void meshes_built_side_by_side_go_to_their_own_bodies(void**) {
    scene s;
    open_scene(&s, 3, nullptr);
    khora_entity tiles[TILES];
    lay_tiles(&s, tiles);
    for (int i = 0; i < TILES; i++) {
        assert_near(height_at(&s, 10 * (float)i), 1 + 0.05f * (float)i, 1e-3);
    }
    close_scene(&s);
}

static void a_collider_follows_its_mesh(void** state) {
    scene* s = *state;
    khora_entity tiles[TILES];
    lay_tiles(s, tiles);
    khora_asset mesh = khora_collider_get(s->world, tiles[3])->mesh;
    assert_int_equal(khora_mesh_update(s->assets, mesh, khora_mesh_get(s->assets, make_cube(s, 7)), nullptr), KHORA_OK);
    run(s, 1);
    assert_near(height_at(s, 30), 3.5f, 1e-3);
    assert_near(height_at(s, 40), 1.2f, 1e-3);
}

static void shapes_that_no_body_uses_are_freed(void** state) {
    scene* s = *state;
    khora_entity tiles[TILES];
    lay_tiles(s, tiles);
    khora_entity crate = add(s, (khora_vec3){0, 9, 0}, box(1, 1, 1), (khora_body){.weightless = true});
    uint64_t settled = 0;
    for (int i = 0; i < 300; i++) {
        khora_collider_edit(s->world, crate)->size.x = 1 + 0.01f * (float)i;
        run(s, 1);
        settled = i == 10 ? khora_count_physics(s->physics).memory : settled;
    }
    assert_int_equal(khora_count_physics(s->physics).memory, settled);
    for (int i = 1; i < TILES; i++) {
        khora_entity_destroy(s->world, tiles[i]);
    }
    run(s, 2);
    assert_true(khora_count_physics(s->physics).memory < settled);
    assert_near(height_at(s, 0), 9.5f, 1e-3);
}

// A strip of floor along x, in which no two triangles share a vertex.
static khora_asset make_loose_floor(scene* s, bool double_sided) {
    static const khora_vec3 corners[] = {{0, 0, -2}, {0, 0, 2}, {1, 0, 2}, {0, 0, -2}, {1, 0, 2}, {1, 0, -2}};
    khora_vec3 positions[6 * TILES];
    for (int i = 0; i < KHORA_COUNT(positions); i++) {
        int tile = i / 6;
        positions[i] = khora_vec3_add(corners[i % 6], (khora_vec3){(float)tile, 0, 0});
    }
    khora_primitive floor = {.vertex_count = KHORA_COUNT(positions), .positions = positions};
    floor.material = khora_material_create(s->assets, &(khora_material){.double_sided = double_sided}, nullptr);
    return khora_mesh_create(s->assets, &(khora_mesh){.primitives = &floor, .primitive_count = 1}, nullptr);
}

static void nothing_catches_on_the_seams_of_a_flat_mesh(void** state) {
    scene* s = *state;
    for (int side = 0; side < 2; side++) {
        float z = 10 * (float)side;
        khora_collider floor = {KHORA_COLLIDER_MESH, .mesh = make_loose_floor(s, side == 1), .frictionless = true};
        add(s, (khora_vec3){0, 0, z}, floor, (khora_body){KHORA_BODY_STATIC});
        khora_entity crate = add(s, (khora_vec3){1, 0.5f, z}, box(1, 1, 1), (khora_body){.velocity.x = 7});
        for (int step = 0; step < 200; step++) {
            run(s, 1);
            assert_near(velocity_of(s, crate).x, 7, 0.05);
            assert_near(position_of(s, crate).y, 0.5f, 0.011);
        }
        khora_hit from_below = khora_cast_ray(s->physics, (khora_vec3){3.3f, -1, z}, (khora_vec3){3.3f, 1, z}, nullptr);
        assert_near(from_below.distance, 1, 1e-3);
    }
}

int run_shape_tests() {
    const struct CMUnitTest shapes[] = {
        cmocka_unit_test(meshes_built_side_by_side_go_to_their_own_bodies),
        SCENE_TEST(nothing_catches_on_the_seams_of_a_flat_mesh),
        SCENE_TEST(a_collider_follows_its_mesh),
        SCENE_TEST(shapes_that_no_body_uses_are_freed),
    };
    return cmocka_run_group_tests(shapes, nullptr, nullptr);
}
