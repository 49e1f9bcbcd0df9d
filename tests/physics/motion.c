// Motion against formulas, and bodies as components.
#include "scene.h"

constexpr float SLOP = 0.011f;

static void free_fall_follows_the_formula(void** state) {
    scene* s = *state;
    khora_entity stone = add(s, (khora_vec3){0, 100, 0}, ball(0.5f), (khora_body){.velocity = {3, 0, 0}});
    khora_entity moon = add(s, (khora_vec3){9, 100, 9}, ball(0.5f), (khora_body){.mass = 50, .gravity_scale = 0.25f});
    run(s, 120);
    // A step moves at its final velocity, which adds g t dt / 2.
    assert_near(position_of(s, stone).y, 100 - GRAVITY * 2 * (2 + STEP) / 2, 1e-3);
    assert_near(position_of(s, stone).x, 6, 1e-3);
    assert_near(velocity_of(s, stone).y, -GRAVITY * 2, 1e-3);
    assert_near(velocity_of(s, moon).y, -GRAVITY / 2, 1e-3);
}

static void every_shape_rests_at_its_height_and_sleeps(void** state) {
    scene* s = *state;
    add_floor(s);
    khora_asset mesh = khora_mesh_from_shape(s->assets, &(khora_shape){.size = {1, 0.6f, 1}}, nullptr);
    const struct {
        khora_collider collider;
        khora_vec3 scale;
        float height;
    } cases[] = {
        {box(1, 0.5f, 1), {1, 1, 1}, 0.25f},
        {box(1, 0.5f, 1), {-2, 3, 2}, 0.75f},
        {ball(0.4f), {2, 2, 2}, 0.8f},
        {ball(1), {1, 0.3f, 1}, 0.3f},
        {{KHORA_COLLIDER_CAPSULE, .radius = 0.3f, .height = 1}, {1, 1, 1}, 0.8f},
        {{KHORA_COLLIDER_CYLINDER, .radius = 0.5f, .height = 0.8f}, {1, 1, 1}, 0.4f},
        {{KHORA_COLLIDER_CYLINDER, .radius = 0.5f, .height = 0.8f, .taper = -0.5f}, {1, 1, 1}, 0.4f},
        {{KHORA_COLLIDER_CONVEX, .mesh = mesh}, {1, 2, 1}, 0.6f},
        {{KHORA_COLLIDER_MESH, .mesh = mesh, .offset.y = 1}, {1, 1, 1}, -0.7f},
    };
    khora_entity bodies[KHORA_COUNT(cases)];
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        khora_vec3 start = {5 * (float)i, cases[i].height + 0.1f, 0};
        bodies[i] = add(s, start, cases[i].collider, (khora_body){.fixed_rotation = i == 4});
        khora_transform_edit(s->world, bodies[i])->scale = cases[i].scale;
    }
    run(s, 120);
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        assert_near(position_of(s, bodies[i]).y, cases[i].height, SLOP);
    }
    assert_int_equal(khora_count_physics(s->physics).awake_bodies, 0);
}

static void a_bounce_reaches_restitution_squared(void** state) {
    scene* s = *state;
    add_floor(s);
    khora_collider rubber = {KHORA_COLLIDER_SPHERE, .radius = 0.5f, .restitution = 0.8f};
    khora_entity entity = add(s, (khora_vec3){0, 5.5f, 0}, rubber, (khora_body){});
    run(s, 70);
    float top = 0;
    for (int i = 0; i < 60; i++) {
        run(s, 1);
        top = fmaxf(top, position_of(s, entity).y - 0.5f);
    }
    assert_near(top, 0.8f * 0.8f * 5, 0.15);
}

static void friction_stops_a_slide_where_coulomb_says(void** state) {
    scene* s = *state;
    add_floor(s);
    khora_collider rough = {.size = {1, 0.2f, 1}, .friction = 0.32f};
    khora_collider ice = {.size = {1, 0.2f, 1}, .frictionless = true};
    khora_entity stops = add(s, (khora_vec3){0, 0.1f, 0}, rough, (khora_body){.velocity = {6, 0, 0}});
    khora_entity glides = add(s, (khora_vec3){0, 0.1f, 5}, ice, (khora_body){.velocity = {6, 0, 0}});
    run(s, 120);
    assert_near(position_of(s, stops).x, 36 / (2 * sqrtf(0.32f * 0.5f) * GRAVITY), 0.1);
    assert_near(position_of(s, glides).x, 12, 0.01);
}

static void pushes_obey_newton(void** state) {
    scene* s = *state;
    khora_body floating = {.mass = 4, .weightless = true};
    khora_entity struck = add(s, (khora_vec3){}, ball(0.5f), floating);
    khora_entity pushed = add(s, (khora_vec3){0, 10, 0}, ball(0.5f), floating);
    assert_int_equal(
        khora_apply_impulse_at(s->physics, struck, (khora_vec3){8, 0, 0}, (khora_vec3){0, 0.5f, 0}, nullptr), 0);
    float inertia = 0.4f * 4 * 0.25f;
    assert_near(velocity_of(s, struck).x, 2, 1e-5);
    assert_near(khora_body_motion(s->physics, struck).angular_velocity.z, -8 * 0.5f / inertia, 1e-3);
    for (int i = 0; i < 60; i++) {
        khora_apply_force(s->physics, pushed, (khora_vec3){0, 0, 12}, nullptr);
        khora_apply_torque(s->physics, pushed, (khora_vec3){0, 2, 0}, nullptr);
        run(s, 1);
    }
    run(s, 5);
    assert_near(velocity_of(s, pushed).z, 3, 1e-3);
    assert_near(khora_body_motion(s->physics, pushed).angular_velocity.y, 2 / inertia, 1e-3);

    khora_entity thrown = add(s, (khora_vec3){51, 0, 0}, ball(0.5f), floating);
    assert_int_equal(khora_explode(s->physics, (khora_vec3){50, 0, 0}, 4, 8, nullptr), KHORA_OK);
    assert_near(velocity_of(s, thrown).x, 6, 1e-5);
}

static void a_force_off_centre_turns_for_one_step(void** state) {
    scene* s = *state;
    khora_entity entity = add(s, (khora_vec3){7, 0, 0}, ball(0.5f), (khora_body){.mass = 4, .weightless = true});
    khora_vec3 top = {7, 0.5f, 0};
    assert_int_equal(khora_apply_force_at(s->physics, entity, (khora_vec3){120, 0, 0}, top, nullptr), KHORA_OK);
    run(s, 3);
    float inertia = 0.4f * 4 * 0.25f;
    assert_near(velocity_of(s, entity).x, 120 * STEP / 4, 1e-3);
    assert_near(khora_body_motion(s->physics, entity).angular_velocity.z, -120 * 0.5f * STEP / inertia, 1e-3);
}

static void a_bullet_stops_at_a_thin_wall_unless_discrete(void** state) {
    scene* s = *state;
    add(s, (khora_vec3){10, 0, 0}, box(0.02f, 20, 20), (khora_body){.kind = KHORA_BODY_STATIC});
    khora_entity swept = add(s, (khora_vec3){1, 0, 0}, ball(0.05f), (khora_body){.velocity = {300, 0, 0}});
    khora_entity blind = add(s, (khora_vec3){1, 0, 3}, ball(0.05f), (khora_body){.velocity.x = 300, .discrete = true});
    run(s, 10);
    assert_true(position_of(s, swept).x < 10);
    assert_true(position_of(s, blind).x > 10);
}

static void children_make_a_compound_that_follows_edits(void** state) {
    scene* s = *state;
    add_floor(s);
    khora_entity table = add(s, (khora_vec3){0, 1.05f, 0}, box(2, 0.2f, 2), (khora_body){});
    khora_transform below = {.position = {0, -0.5f, 0}};
    khora_collider post = {.size = {1, 1, 1}, .restitution = 0.01f};
    khora_entity leg = KHORA_ENTITY(s->world, khora_transform_value(&below), khora_collider_value(&post));
    khora_set_parent(s->world, leg, table, nullptr);
    run(s, 90);
    assert_near(position_of(s, table).y, 1, SLOP);
    assert_int_equal(khora_count_physics(s->physics).bodies, 2);
    khora_entity_destroy(s->world, leg);
    run(s, 90);
    assert_near(position_of(s, table).y, 0.1f, SLOP);
}

static void edits_keep_velocity_and_removal_wakes(void** state) {
    scene* s = *state;
    khora_entity floor = add_floor(s);
    khora_entity crate = add(s, (khora_vec3){0, 0.5f, 0}, box(1, 1, 1), (khora_body){});
    run(s, 60);
    assert_false(khora_body_motion(s->physics, crate).awake);
    khora_entity_destroy(s->world, floor);
    run(s, 30);
    khora_body_edit(s->world, crate)->mass = 9;
    khora_transform_edit(s->world, crate)->position = (khora_vec3){7, 100, 0};
    run(s, 30);
    assert_near(velocity_of(s, crate).y, -GRAVITY, 1e-3);
    assert_near(position_of(s, crate).x, 7, 1e-5);
    khora_body_edit(s->world, crate)->kind = KHORA_BODY_STATIC;
    float height = position_of(s, crate).y;
    run(s, 5);
    assert_near(position_of(s, crate).y, height, 0);
}

static void a_body_that_lives_between_two_steps_leaves_nothing(void** state) {
    scene* s = *state;
    khora_entity fleeting = add(s, (khora_vec3){}, ball(1), (khora_body){});
    khora_apply_impulse(s->physics, fleeting, (khora_vec3){1, 0, 0}, nullptr);
    khora_entity_destroy(s->world, fleeting);
    run(s, 1);
    assert_int_equal(khora_count_physics(s->physics).bodies, 0);
}

static void a_kinematic_body_carries_its_load(void** state) {
    scene* s = *state;
    khora_entity lift = add(s, (khora_vec3){}, box(4, 1, 4), (khora_body){.kind = KHORA_BODY_KINEMATIC});
    khora_entity load = add(s, (khora_vec3){0, 1, 0}, box(1, 1, 1), (khora_body){});
    khora_entity drifter =
        add(s, (khora_vec3){0, 0, 20}, ball(1), (khora_body){KHORA_BODY_KINEMATIC, .velocity.x = 0.01f});
    run(s, 60);
    for (int i = 1; i <= 60; i++) {
        khora_transform_edit(s->world, lift)->position.y = (float)i * STEP;
        run(s, 1);
    }
    assert_near(velocity_of(s, load).y, 1, 0.01);
    run(s, 60);
    assert_near(position_of(s, lift).y, 60 * STEP, 0);
    assert_near(position_of(s, load).y, 2, SLOP);
    assert_near(position_of(s, drifter).x, 0.03f, 1e-5);
}

static void bodies_under_parents_move_in_the_world(void** state) {
    scene* s = *state;
    khora_transform turned = {{5, 50, 0}, khora_quat_from_axis_angle((khora_vec3){1, 0, 1}, 1), {-2, 2, 2}};
    khora_entity group = KHORA_ENTITY(s->world, khora_transform_value(&turned));
    khora_entity falls = add(s, (khora_vec3){}, ball(0.1f), (khora_body){});
    khora_entity floats = add(s, (khora_vec3){3, 0, 0}, ball(0.1f), (khora_body){.weightless = true});
    khora_set_parent(s->world, falls, group, nullptr);
    khora_set_parent(s->world, floats, falls, nullptr);
    khora_vec3 start = position_of(s, floats);
    run(s, 60);
    assert_near(position_of(s, falls).y, 50 - GRAVITY * (1 + STEP) / 2, 1e-3);
    assert_near(khora_vec3_distance(position_of(s, floats), start), 0, 1e-3);
    assert_near(fabsf(khora_transform_get(s->world, falls)->rotation.w), 1, 1e-5);
    khora_transform_edit(s->world, group)->position.x += 10;
    run(s, 1);
    assert_near(position_of(s, falls).x, 15, 1e-3);
    assert_near(position_of(s, floats).x, start.x + 10, 1e-3);
}

static void pictures_are_interpolated_and_gameplay_is_not(void** state) {
    scene* s = *state;
    khora_entity entity = add(s, (khora_vec3){}, ball(1), (khora_body){.velocity.x = 60, .weightless = true});
    khora_entity child = KHORA_ENTITY(s->world, khora_transform_value(&(khora_transform){.position = {0, 2, 0}}));
    khora_set_parent(s->world, child, entity, nullptr);
    run(s, 3);
    for (int quarter = 1; quarter < 4; quarter++) {
        advance(s, 0.25 / 60);
        assert_near(khora_transform_get(s->world, entity)->position.x, 3, 1e-5);
        assert_near(khora_world_transform_get(s->world, child)->matrix.columns[3].x, 2 + 0.25f * (float)quarter, 1e-4);
    }
    khora_transform_edit(s->world, entity)->position.x = -40;
    advance(s, 0.1 / 60);
    assert_near(khora_world_transform_get(s->world, child)->matrix.columns[3].x, -40, 0);
    run(s, 1);
    assert_near(position_of(s, entity).x, -39, 1e-4);
}

int run_motion_tests() {
    const struct CMUnitTest motion[] = {
        SCENE_TEST(free_fall_follows_the_formula),
        SCENE_TEST(every_shape_rests_at_its_height_and_sleeps),
        SCENE_TEST(a_bounce_reaches_restitution_squared),
        SCENE_TEST(friction_stops_a_slide_where_coulomb_says),
        SCENE_TEST(pushes_obey_newton),
        SCENE_TEST(a_force_off_centre_turns_for_one_step),
        SCENE_TEST(a_bullet_stops_at_a_thin_wall_unless_discrete),
        SCENE_TEST(children_make_a_compound_that_follows_edits),
        SCENE_TEST(edits_keep_velocity_and_removal_wakes),
        SCENE_TEST(a_body_that_lives_between_two_steps_leaves_nothing),
        SCENE_TEST(a_kinematic_body_carries_its_load),
        SCENE_TEST(bodies_under_parents_move_in_the_world),
        SCENE_TEST(pictures_are_interpolated_and_gameplay_is_not),
    };
    return cmocka_run_group_tests(motion, nullptr, nullptr);
}
