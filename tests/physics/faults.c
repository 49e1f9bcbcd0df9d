// Bad input, full tables and memory.
#include "scene.h"

static void bad_components_are_named_and_can_be_mended(void** state) {
    scene* s = *state;
    add_floor(s);
    const struct {
        khora_vec3 position;
        khora_collider collider;
        khora_body body;
        const char* text;
    } cases[] = {
        {{0, NAN, 0}, ball(1), {0}, "position is (0, nan, 0)"},
        {{0, 0, 0}, box(1, 0, 1), {0}, "a box of 1 by 0 by 1"},
        {{0, 0, 0}, ball(0), {0}, "radius 0"},
        {{0, 0, 0}, ball(INFINITY), {0}, "radius inf"},
        {{0, 0, 0}, box(1, 1e-6f, 1), {0}, "once scaled"},
        {{0, 0, 0}, {.kind = KHORA_COLLIDER_MESH}, {0}, "mesh is not in the asset store"},
        {{0, 0, 0}, {.size = {1, 1, 1}, .offset.x = NAN}, {0}, "collider"},
        {{0, 0, 0}, {.size = {1, 1, 1}, .restitution = 2}, {0}, "restitution 2"},
        {{0, 0, 0}, ball(1), {.mass = -1}, "mass is -1"},
        {{0, 0, 0}, ball(1), {.velocity.z = NAN}, "speed is"},
    };
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        khora_entity entity = add(s, cases[i].position, cases[i].collider, cases[i].body);
        khora_set_name(s->world, entity, "culprit", nullptr);
        run(s, 2);
        expect_problem(s, KHORA_ERROR_MISUSE, cases[i].text);
        assert_int_equal(test_log_count(&s->log, "\"culprit\""), i + 1);
        khora_transform_set(s->world, entity, &(khora_transform){.position = {0, 5, 0}});
        khora_collider_set(s->world, entity, &(khora_collider){.size = {1, 1, 1}});
        khora_body_set(s->world, entity, &(khora_body){});
        run(s, 2);
        assert_true(position_of(s, entity).y < 5);
        khora_entity_destroy(s->world, entity);
    }
    KHORA_ENTITY(s->world, khora_transform_value(nullptr), khora_body_value(nullptr));
    expect_problem(s, KHORA_ERROR_MISUSE, "no khora_collider");
}

static void a_bad_edit_or_call_changes_nothing(void** state) {
    scene* s = *state;
    khora_entity floor = add_floor(s);
    khora_entity crate = add(s, (khora_vec3){0, 0.5f, 0}, box(1, 1, 1), (khora_body){});
    run(s, 2);
    khora_error error;
    assert_int_equal(khora_apply_impulse(s->physics, crate, (khora_vec3){NAN, 0, 0}, &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "not finite");
    assert_int_equal(khora_apply_force(s->physics, floor, (khora_vec3){1, 0, 0}, &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "not a dynamic");
    assert_int_equal(khora_character_jump(s->physics, crate, 1, nullptr), KHORA_ERROR_MISUSE);
    assert_int_equal(khora_set_velocity(s->physics, (khora_entity){99, 1}, (khora_vec3){}, (khora_vec3){}, nullptr),
                     KHORA_ERROR_MISUSE);
    assert_int_equal(khora_set_gravity(s->physics, (khora_vec3){0, INFINITY, 0}, nullptr), KHORA_ERROR_MISUSE);
    khora_collider_edit(s->world, floor)->size.y = 0;
    khora_transform_edit(s->world, crate)->rotation.x = NAN;
    run(s, 10);
    expect_problem(s, KHORA_ERROR_MISUSE, "no valid size");
    assert_near(position_of(s, crate).y, 0.5f, 0.011);
    khora_joint_set(s->world, crate, &(khora_joint){KHORA_JOINT_HINGE, .range = {true, 1, -1, 0, 0}});
    expect_problem(s, KHORA_ERROR_MISUSE, "range of its joint");
}

static void full_tables_say_how_to_raise_them(void**) {
    scene s;
    open_scene(&s, 1, &(khora_physics_desc){.max_bodies = 40, .max_debris = 1, .max_contacts = 16});
    add_floor(&s);
    for (int i = 0; i < 40; i++) {
        add(&s, (khora_vec3){2 * (float)i, 0.5f, 0}, box(1, 1, 1), (khora_body){});
    }
    expect_problem(&s, KHORA_ERROR_LIMIT, "raise max_bodies");
    for (int i = 0; i < 2; i++) {
        add(&s, (khora_vec3){2 * (float)i, 9, 0}, ball(0.5f), (khora_body){.kind = KHORA_BODY_COSMETIC});
    }
    expect_problem(&s, KHORA_ERROR_LIMIT, "raise max_debris");
    run(&s, 1);
    expect_problem(&s, KHORA_ERROR_LIMIT, "raise max_contacts");
    close_scene(&s);
}

static void memory_is_taken_only_when_needed(void** state) {
    scene* s = *state;
    run(s, 5);
    assert_int_equal(khora_count_physics(s->physics).memory, 0);
    add_floor(s);
    for (int i = 0; i < 40; i++) {
        khora_body body = {i % 2 == 0 ? KHORA_BODY_DYNAMIC : KHORA_BODY_COSMETIC, .never_sleeps = true,
                           .reports_contacts = true};
        add(s, (khora_vec3){2 * (float)i, 0.5f, 0}, box(1, 1, 1), body);
    }
    run(s, 30);
    assert_true(khora_count_physics(s->physics).memory > 0);
    long calls = s->memory.calls;
    run(s, 30);
    assert_int_equal(s->memory.calls, calls);
    assert_int_equal(khora_count_physics(s->physics).awake_debris, 20);
}

static void any_allocation_may_be_refused(void**) {
    for (long refused = 1, reached = 1; reached >= refused; refused++) {
        scene s;
        open_scene(&s, 1, &(khora_physics_desc){8, 8, 16});
        khora_entity floor = add_floor(&s);
        khora_entity crate = add(&s, (khora_vec3){0, 0.5f, 0}, box(1, 1, 1), (khora_body){.reports_contacts = true});
        khora_joint_set(s.world, crate, &(khora_joint){KHORA_JOINT_BALL, .other = floor, .collides = true});
        add(&s, (khora_vec3){3, 1, 0}, ball(0.5f), (khora_body){.kind = KHORA_BODY_COSMETIC});
        advance(&s, 0);
        long start = s.memory.calls;
        s.memory.fail_at = start + refused;
        run(&s, 2);
        reached = s.memory.calls - start;
        s.memory.fail_at = 0;
        khora_result result = khora_physics_sync(s.physics, nullptr);
        assert_true(result == KHORA_OK ? khora_count_physics(s.physics).joints == 1
                                       : result == KHORA_ERROR_OUT_OF_MEMORY);
        close_scene(&s);
    }
}

int run_fault_tests() {
    const struct CMUnitTest faults[] = {
        SCENE_TEST(bad_components_are_named_and_can_be_mended), SCENE_TEST(a_bad_edit_or_call_changes_nothing),
        cmocka_unit_test(full_tables_say_how_to_raise_them),    SCENE_TEST(memory_is_taken_only_when_needed),
        cmocka_unit_test(any_allocation_may_be_refused),
    };
    return cmocka_run_group_tests(faults, nullptr, nullptr);
}
