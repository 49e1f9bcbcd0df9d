#include "scene.h"

static const khora_body scenery = {.kind = KHORA_BODY_STATIC};

static khora_entity add_walker(scene* s, khora_vec3 position, khora_vec3 velocity) {
    khora_entity entity = KHORA_ENTITY(s->world, khora_transform_value(&(khora_transform){.position = position}),
                                       khora_character_value(&(khora_character){.reports_contacts = true}));
    assert_int_equal(khora_character_walk(s->physics, entity, velocity, nullptr), KHORA_OK);
    return entity;
}

static void it_climbs_steps_and_slides_along_walls(void** state) {
    scene* s = *state;
    add_floor(s);
    khora_entity step = add(s, (khora_vec3){12, 0.15f, 0}, box(20, 0.3f, 40), scenery);
    khora_entity wall = add(s, (khora_vec3){6.5f, 2, 0}, box(1, 4, 40), scenery);
    khora_entity walker = add_walker(s, (khora_vec3){}, (khora_vec3){3, 0, 1});
    run(s, 20);
    assert_near(velocity_of(s, walker).x, 3, 1e-3);
    run(s, 160);
    assert_near(position_of(s, walker).x, 6 - 0.4f, 0.03);
    assert_near(position_of(s, walker).y, 0.3f, 0.02);
    assert_near(position_of(s, walker).z, 3, 0.15);
    assert_same_entity(khora_character_ground(s->physics, walker).entity, step);
    assert_same_entity(s->latest.other, wall);
}

static void a_jump_peaks_by_the_formula_or_at_the_ceiling(void** state) {
    scene* s = *state;
    add_floor(s);
    add(s, (khora_vec3){5, 2.5f, 0}, box(2, 1, 2), scenery);
    khora_entity outside = add_walker(s, (khora_vec3){}, (khora_vec3){});
    khora_entity inside = add_walker(s, (khora_vec3){5, 0, 0}, (khora_vec3){});
    run(s, 10);
    khora_character_jump(s->physics, outside, 5, nullptr);
    khora_character_jump(s->physics, inside, 5, nullptr);
    run(s, 30);
    assert_near(position_of(s, outside).y, 25 / (2 * GRAVITY), 0.06);
    assert_false(khora_character_ground(s->physics, outside).found);
    assert_true(khora_character_ground(s->physics, inside).found);
    run(s, 40);
    assert_true(khora_character_ground(s->physics, outside).found);
}

static void it_stands_on_gentle_slopes_only(void** state) {
    scene* s = *state;
    khora_entity walkers[2];
    for (int i = 0; i < 2; i++) {
        khora_entity slope = add(s, (khora_vec3){0, 0, 10 * (float)i}, box(40, 0.2f, 4), scenery);
        khora_transform_edit(s->world, slope)->rotation =
            khora_quat_from_axis_angle((khora_vec3){0, 0, 1}, i == 0 ? 0.5f : 1.1f);
        walkers[i] = add_walker(s, (khora_vec3){0, 1, 10 * (float)i}, (khora_vec3){});
    }
    run(s, 120);
    assert_near(position_of(s, walkers[0]).x, 0, 0.05);
    assert_true(position_of(s, walkers[1]).x < -2);
}

static void it_pushes_collects_and_rides(void** state) {
    scene* s = *state;
    add_floor(s);
    khora_entity crate = add(s, (khora_vec3){3, 0.5f, 0}, box(1, 1, 1), (khora_body){.mass = 10});
    add(s, (khora_vec3){1.5f, 1, 0}, ball(0.2f), (khora_body){.kind = KHORA_BODY_TRIGGER});
    add(s, (khora_vec3){0, 3, 9}, box(4, 1, 4), (khora_body){KHORA_BODY_KINEMATIC, .velocity = {2, 0.5f, 0}});
    add_walker(s, (khora_vec3){}, (khora_vec3){2, 0, 0});
    khora_entity rider = add_walker(s, (khora_vec3){0, 3.5f, 9}, (khora_vec3){});
    run(s, 180);
    assert_true(position_of(s, crate).x > 5);
    assert_int_equal(s->events[KHORA_TRIGGER_ENTERED], 1);
    assert_int_equal(s->events[KHORA_TRIGGER_LEFT], 1);
    assert_near(position_of(s, rider).x, 6, 0.1);
    assert_near(position_of(s, rider).y, 5, 0.05);
    khora_transform_edit(s->world, rider)->position = (khora_vec3){-20, 0, 0};
    run(s, 10);
    assert_near(position_of(s, rider).x, -20, 1e-3);
}

int run_character_tests() {
    const struct CMUnitTest characters[] = {
        SCENE_TEST(it_climbs_steps_and_slides_along_walls),
        SCENE_TEST(a_jump_peaks_by_the_formula_or_at_the_ceiling),
        SCENE_TEST(it_stands_on_gentle_slopes_only),
        SCENE_TEST(it_pushes_collects_and_rides),
    };
    return cmocka_run_group_tests(characters, nullptr, nullptr);
}
