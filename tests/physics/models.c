// Meshes as colliders, and the physics in glTF files.
#include "scene.h"

#include <string.h>

static khora_entity spawn(scene* s, khora_asset model) {
    assert_int_not_equal(model.generation, 0);
    return khora_spawn_model(s->world, s->assets, &(khora_spawn_desc){.model = model}, nullptr);
}

static khora_entity spawn_sample(scene* s, const char* name) {
    char path[1024];
    test_data_path(path, sizeof path, name);
    return spawn(s, khora_model_load(s->assets, path, nullptr, nullptr));
}

static khora_vec3 position_named(const scene* s, const char* name) {
    khora_entity entity = khora_find_entity(s->world, name);
    assert_int_not_equal(entity.index, 0);
    return position_of(s, entity);
}

static void a_drawn_mesh_becomes_solid_and_follows_its_asset(void** state) {
    scene* s = *state;
    khora_asset ring =
        khora_mesh_from_shape(s->assets, &(khora_shape){KHORA_SHAPE_TORUS, .radius = 2, .tube_radius = 0.5f}, nullptr);
    khora_asset plane = khora_mesh_from_shape(s->assets, &(khora_shape){KHORA_SHAPE_PLANE, .size = {9, 1, 9}}, nullptr);
    khora_entity level = KHORA_ENTITY(s->world, khora_transform_value(&(khora_transform){.scale = {-1, 2, 1}}),
                                      khora_renderable_value(&(khora_renderable){.mesh = ring}));
    assert_int_equal(khora_add_mesh_colliders(s->physics, level, nullptr), KHORA_OK);
    khora_entity through = add(s, (khora_vec3){0, 2, 0}, ball(0.5f), (khora_body){});
    khora_entity on = add(s, (khora_vec3){2, 2, 0}, box(0.5f, 0.5f, 0.5f), (khora_body){.fixed_rotation = true});
    run(s, 90);
    assert_true(position_of(s, through).y < -3);
    assert_near(position_of(s, on).y, 1.25f, 0.03);
    assert_int_equal(khora_mesh_update(s->assets, ring, khora_mesh_get(s->assets, plane), nullptr), KHORA_OK);
    run(s, 90);
    assert_near(position_of(s, on).y, 0.25f, 0.02);
}

static void sample_shapes_have_their_sizes(void** state) {
    scene* s = *state;
    const struct {
        const char* path;
        float top;
    } samples[] = {{"physics/shape/box_collider.gltf", 0.5f},  {"physics/shape/sphere_collider.gltf", 0.5f},
                   {"physics/shape/capsule_collider.gltf", 1}, {"physics/shape/cylinder_collider.gltf", 1},
                   {"physics/shape/convex_hull.gltf", 0},      {"physics/shape/concave_trimesh.gltf", 0},
                   {"physics/body/dynamic_box.gltf", 1}};
    for (int i = 0; i < KHORA_COUNT(samples); i++) {
        khora_entity root = spawn_sample(s, samples[i].path);
        assert_int_equal(khora_physics_sync(s->physics, nullptr), KHORA_OK);
        khora_box drawn = khora_model_bounds(s->assets, khora_model_root_get(s->world, root)->model, 0);
        khora_collider lid = box(9, 1, 9);
        khora_hit hit =
            khora_cast_shape(s->physics, &lid, (khora_quat){}, (khora_vec3){0, 9, 0}, (khora_vec3){0, -9, 0}, nullptr);
        assert_true(hit.found);
        assert_near(hit.point.y, samples[i].top > 0 ? samples[i].top : drawn.max.y, 0.03);
        khora_entity_destroy(s->world, root);
    }
}

static void sample_bodies_move_as_their_files_say(void** state) {
    scene* s = *state;
    khora_entity root = spawn_sample(s, "physics/body/dynamic_with_velocity.gltf");
    run(s, 60);
    assert_near(position_named(s, "DynamicWithVelocity").z, 3, 1e-3);
    khora_entity_destroy(s->world, root);
    root = spawn_sample(s, "physics/body/compound_trigger.gltf");
    run(s, 1);
    assert_int_equal(khora_count_physics(s->physics).bodies, 2);
    add(s, (khora_vec3){0, 5, 0}, ball(0.1f), (khora_body){});
    run(s, 90);
    assert_int_equal(s->events[KHORA_TRIGGER_ENTERED], 1);
    assert_same_entity(s->latest.entity, khora_find_entity(s->world, "CompoundTriggerL"));
    khora_entity_destroy(s->world, root);
    spawn_sample(s, "physics/body/two_boxes.gltf");
    run(s, 1);
    assert_int_equal(khora_count_physics(s->physics).bodies, 3);
}

static void sample_joints_hold(void** state) {
    scene* s = *state;
    const char* const samples[][3] = {{"physics/joint/hanging_rope.gltf", "PinJoint1", "CeilingJointAttachment"},
                                      {"physics/joint/pendulum_balls.gltf", "HingeJoint1", "Ball1JointAttachment"},
                                      {"physics/joint/simple_joint.gltf", "PinJoint", "BodyBJointAttachment"}};
    for (int i = 0; i < KHORA_COUNT(samples); i++) {
        khora_entity root = spawn_sample(s, samples[i][0]);
        run(s, 120);
        assert_int_equal(khora_count_physics(s->physics).joints, i < 2 ? 3 : 1);
        assert_near(khora_vec3_distance(position_named(s, samples[i][1]), position_named(s, samples[i][2])), 0, 0.01);
        khora_entity_destroy(s->world, root);
    }
}

static void a_fault_in_a_file_costs_only_its_node(void** state) {
    scene* s = *state;
    const char* text =
        "{\"asset\":{\"version\":\"2.0\"},\"extensions\":{\"OMI_physics_shape\":{\"shapes\":[{\"type\":\"sphere\"}]},"
        "\"OMI_physics_body\":{\"physicsMaterials\":[{\"restitution\":0.5}],"
        "\"collisionFilters\":[{\"collisionSystems\":[\"a\"],\"notCollideWithSystems\":[\"a\"]}]}},\"nodes\":["
        "{\"name\":\"bad\",\"extensions\":{\"OMI_physics_body\":{\"collider\":{\"shape\":7}}}},"
        "{\"name\":\"good\",\"extensions\":{\"OMI_physics_body\":{\"motion\":{\"type\":\"dynamic\",\"mass\":3},"
        "\"collider\":{\"shape\":0,\"physicsMaterial\":0,\"collisionFilter\":0},\"trigger\":{\"shape\":0}}}}]}";
    spawn(s, khora_model_load_bytes(s->assets, "toy.gltf", text, strlen(text), nullptr, nullptr));
    expect_problem(s, KHORA_ERROR_FORMAT, "toy.gltf: node 0 \"bad\": its physics is not valid: \"shape\"");
    khora_entity good = khora_find_entity(s->world, "good");
    assert_near(khora_body_get(s->world, good)->mass, 3, 0);
    assert_near(khora_collider_get(s->world, good)->restitution, 0.5f, 0);
    assert_int_equal(khora_body_get(s->world, good)->ignores, khora_body_get(s->world, good)->layers);
    assert_int_equal(khora_count_physics(s->physics).bodies, 2);
}

int run_model_tests() {
    const struct CMUnitTest models[] = {
        SCENE_TEST(a_drawn_mesh_becomes_solid_and_follows_its_asset),
        SCENE_TEST(sample_shapes_have_their_sizes),
        SCENE_TEST(sample_bodies_move_as_their_files_say),
        SCENE_TEST(sample_joints_hold),
        SCENE_TEST(a_fault_in_a_file_costs_only_its_node),
    };
    return cmocka_run_group_tests(models, nullptr, nullptr);
}
