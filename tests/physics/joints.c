#include "scene.h"

static khora_entity hang(scene* s, khora_vec3 position, khora_joint joint) {
    khora_entity entity = add(s, position, ball(0.05f), (khora_body){.never_sleeps = true});
    khora_joint_set(s->world, entity, &joint);
    return entity;
}

// The time of three whole swings through `middle`, divided by three.
static float period_of(scene* s, khora_entity entity, khora_vec3 along, float middle) {
    float crossings[4] = {};
    float before = 0;
    for (int step = 0, count = 0; step < 900 && count < 4; step++) {
        run(s, 1);
        float now = khora_vec3_dot(position_of(s, entity), along) - middle;
        if (before > 0 && now <= 0) {
            crossings[count++] = ((float)step + before / (before - now)) * STEP;
        }
        before = now;
    }
    return (crossings[3] - crossings[0]) / 3;
}

static void a_pendulum_has_the_textbook_period(void** state) {
    scene* s = *state;
    const float length = 2;
    const float angle = 0.1f;
    khora_vec3 bob = {length * sinf(angle), -length * cosf(angle), 0};
    khora_vec3 pivot = khora_vec3_scale(bob, -1);
    const khora_joint joints[] = {{KHORA_JOINT_HINGE, .anchor = pivot, .axis = {0, 0, 1}},
                                  {KHORA_JOINT_BALL, .anchor = pivot},
                                  {.kind = KHORA_JOINT_DISTANCE}};
    for (int i = 0; i < KHORA_COUNT(joints); i++) {
        khora_entity entity = hang(s, bob, joints[i]);
        float expected = 2 * KHORA_PI * sqrtf(length / GRAVITY) * (1 + angle * angle / 16);
        assert_near(period_of(s, entity, (khora_vec3){1, 0, 0}, 0), expected, 0.002f * expected);
        assert_near(khora_vec3_length(position_of(s, entity)), length, 1e-3);
        khora_entity_destroy(s->world, entity);
    }
}

static void a_spring_sags_by_hookes_law(void** state) {
    scene* s = *state;
    khora_entity weight =
        hang(s, (khora_vec3){0, -1, 0}, (khora_joint){KHORA_JOINT_DISTANCE, .range = {.stiffness = 50, .damping = 8}});
    run(s, 240);
    assert_near(position_of(s, weight).y, -1 - GRAVITY / 50, 1e-3);
}

static void a_slider_keeps_its_line_and_its_zero(void** state) {
    scene* s = *state;
    khora_entity bead =
        hang(s, (khora_vec3){}, (khora_joint){KHORA_JOINT_SLIDER, .axis = {3, 4, 0}, .range = {true, -1, 2, 0, 0}});
    run(s, 90);
    assert_near(position_of(s, bead).x, -0.6f, 0.01);
    assert_near(position_of(s, bead).y, -0.8f, 0.01);
    khora_joint_edit(s->world, bead)->motor_speed = 2;
    khora_joint_edit(s->world, bead)->motor_force = 100;
    khora_body_edit(s->world, bead)->mass = 2;
    run(s, 30);
    assert_near(velocity_of(s, bead).y, 1.6f, 1e-3);
    run(s, 90);
    assert_near(position_of(s, bead).y, 1.6f, 0.01);
}

static void a_hinge_motor_turns_to_its_limit(void** state) {
    scene* s = *state;
    khora_joint hinge = {KHORA_JOINT_HINGE, .anchor = {-1, 0, 0}, .range = {true, 0, 1, 0, 0}, .motor_speed = 1,
                         .motor_force = 50};
    khora_entity door = hang(s, (khora_vec3){1, 0, 0}, hinge);
    khora_collider_set(s->world, door, &(khora_collider){.size = {2, 2, 0.1f}});
    run(s, 120);
    assert_near(position_of(s, door).x, cosf(1), 0.02);
    assert_near(position_of(s, door).z, -sinf(1), 0.02);
}

static void a_weld_holds_until_a_body_goes(void** state) {
    scene* s = *state;
    khora_entity wall = add(s, (khora_vec3){}, box(1, 1, 1), (khora_body){.kind = KHORA_BODY_STATIC});
    khora_entity shelf = add(s, (khora_vec3){0.5f, 0, 0}, box(1, 1, 1), (khora_body){.reports_contacts = true});
    KHORA_ENTITY(s->world, khora_joint_value(&(khora_joint){.body = shelf, .other = wall}));
    run(s, 60);
    assert_near(khora_vec3_distance(position_of(s, shelf), (khora_vec3){0.5f, 0, 0}), 0, 1e-3);
    assert_int_equal(s->events[KHORA_CONTACT_BEGAN], 0);
    assert_int_equal(khora_count_physics(s->physics).joints, 1);
    khora_entity_destroy(s->world, wall);
    run(s, 60);
    assert_near(velocity_of(s, shelf).y, -GRAVITY, 1e-3);
    assert_int_equal(khora_count_physics(s->physics).joints, 0);
}

int run_joint_tests() {
    const struct CMUnitTest joints[] = {
        SCENE_TEST(a_pendulum_has_the_textbook_period),   SCENE_TEST(a_spring_sags_by_hookes_law),
        SCENE_TEST(a_slider_keeps_its_line_and_its_zero), SCENE_TEST(a_hinge_motor_turns_to_its_limit),
        SCENE_TEST(a_weld_holds_until_a_body_goes),
    };
    return cmocka_run_group_tests(joints, nullptr, nullptr);
}
