// Layers, events, casts and the overlay.
#include "scene.h"

#include "physics/simulation.h"

static void layers_let_bodies_pass(void** state) {
    scene* s = *state;
    add(s, (khora_vec3){0, -0.5f, 0}, box(20, 1, 20), (khora_body){KHORA_BODY_STATIC, .layers = 4, .ignores = 2});
    khora_entity rests = add(s, (khora_vec3){0, 1, 0}, ball(0.5f), (khora_body){.ignores = 8});
    khora_entity ignoring = add(s, (khora_vec3){2, 1, 0}, ball(0.5f), (khora_body){.ignores = 4});
    khora_entity ignored = add(s, (khora_vec3){4, 1, 0}, ball(0.5f), (khora_body){.layers = 2});
    run(s, 60);
    assert_true(position_of(s, rests).y > 0);
    assert_true(position_of(s, ignoring).y < -3);
    assert_true(position_of(s, ignored).y < -3);
}

static void a_contact_begins_once_and_outlasts_sleep(void** state) {
    scene* s = *state;
    khora_entity floor = add_floor(s);
    khora_entity crate = add(s, (khora_vec3){3, 1.5f, 0}, box(1, 1, 1), (khora_body){.reports_contacts = true});
    add(s, (khora_vec3){9, 1.5f, 0}, box(1, 1, 1), (khora_body){});
    run(s, 150);
    assert_false(khora_body_motion(s->physics, crate).awake);
    assert_int_equal(s->events[KHORA_CONTACT_BEGAN], 1);
    assert_int_equal(s->events[KHORA_CONTACT_ENDED], 0);
    assert_same_entity(s->latest.entity, crate);
    assert_same_entity(s->latest.other, floor);
    assert_near(s->latest.speed, sqrtf(2 * GRAVITY), 0.2);
    assert_near(s->latest.normal.y, -1, 1e-3);
    assert_near(s->latest.point.x, 3, 0.01);
    khora_entity_destroy(s->world, crate);
    add(s, (khora_vec3){3, 0.5f, 0}, box(1, 1, 1), (khora_body){.reports_contacts = true});
    run(s, 2);
    assert_int_equal(s->events[KHORA_CONTACT_ENDED], 1);
    assert_int_equal(s->events[KHORA_CONTACT_BEGAN], 2);
}

static void a_trigger_sees_what_passes_and_what_sleeps(void** state) {
    scene* s = *state;
    add_floor(s);
    khora_entity gate = add(s, (khora_vec3){0, 3, 0}, box(2, 1, 2), (khora_body){.kind = KHORA_BODY_TRIGGER});
    khora_entity stone = add(s, (khora_vec3){0, 5, 0}, ball(0.25f), (khora_body){});
    add(s, (khora_vec3){0.7f, 5, 0}, ball(0.2f), (khora_body){.kind = KHORA_BODY_COSMETIC});
    run(s, 150);
    assert_int_equal(s->events[KHORA_TRIGGER_ENTERED], 1);
    assert_int_equal(s->events[KHORA_TRIGGER_LEFT], 1);
    assert_same_entity(s->latest.entity, gate);
    assert_same_entity(s->latest.other, stone);
    assert_int_equal(khora_count_physics(s->physics).awake_bodies, 0);
    khora_transform_edit(s->world, gate)->position.y = 0;
    run(s, 30);
    assert_int_equal(s->events[KHORA_TRIGGER_ENTERED], 2);
    assert_int_equal(s->events[KHORA_TRIGGER_LEFT], 1);
    khora_transform_edit(s->world, gate)->position.y = 9;
    run(s, 2);
    assert_int_equal(s->events[KHORA_TRIGGER_LEFT], 2);
}

static void a_frame_has_the_events_of_all_its_steps(void** state) {
    scene* s = *state;
    add(s, (khora_vec3){0, 3, 0}, box(2, 1, 2), (khora_body){.kind = KHORA_BODY_TRIGGER});
    add(s, (khora_vec3){0, 5, 0}, ball(0.25f), (khora_body){});
    advance(s, 2.001);
    assert_int_equal(khora_frame_contacts(s->physics).count, 2);
    assert_int_equal(khora_step_contacts(s->physics).count, 0);
    advance(s, 0.001);
    assert_int_equal(khora_frame_contacts(s->physics).count, 0);
}

static void rays_agree_with_geometry(void** state) {
    scene* s = *state;
    khora_entity globe = add(s, (khora_vec3){}, ball(2), (khora_body){.kind = KHORA_BODY_STATIC});
    khora_physics_sync(s->physics, nullptr);
    khora_random random = {7};
    for (int i = 0; i < 200; i++) {
        khora_vec3 from = {khora_random_between(&random, -3, 3), khora_random_between(&random, -3, 3), 10};
        khora_hit hit = khora_cast_ray(s->physics, from, (khora_vec3){from.x, from.y, -10}, nullptr);
        float depth_squared = 4 - from.x * from.x - from.y * from.y;
        assert_int_equal(hit.found, depth_squared > 0);
        if (hit.found) {
            assert_same_entity(hit.entity, globe);
            assert_near(hit.distance, 10 - sqrtf(depth_squared), 1e-3);
            assert_near(hit.normal.x, from.x / 2, 1e-3);
        }
    }
}

static void casts_obey_their_filters(void** state) {
    scene* s = *state;
    khora_vec3 top = {0, 10, 0};
    khora_vec3 bottom = {0, -10, 0};
    assert_false(khora_cast_ray(s->physics, top, bottom, nullptr).found);
    khora_entity floor = add_floor(s);
    khora_entity shelf = add(s, (khora_vec3){0, 2, 0}, box(1, 1, 1), (khora_body){KHORA_BODY_STATIC, .layers = 2});
    khora_entity zone = add(s, (khora_vec3){0, 4, 0}, box(1, 1, 1), (khora_body){.kind = KHORA_BODY_TRIGGER});
    add(s, (khora_vec3){0, 6, 0}, box(1, 1, 1), (khora_body){.kind = KHORA_BODY_COSMETIC});
    khora_physics_sync(s->physics, nullptr);
    assert_same_entity(khora_cast_ray(s->physics, top, bottom, nullptr).entity, shelf);
    assert_same_entity(khora_cast_ray(s->physics, top, bottom, &(khora_cast_filter){.ignores = 2}).entity, floor);
    assert_same_entity(khora_cast_ray(s->physics, top, bottom, &(khora_cast_filter){.except = shelf}).entity, floor);
    assert_same_entity(khora_cast_ray(s->physics, top, bottom, &(khora_cast_filter){.finds_triggers = true}).entity,
                       zone);

    khora_collider probe = ball(0.25f);
    khora_hit hit = khora_cast_shape(s->physics, &probe, (khora_quat){}, top, bottom, nullptr);
    assert_near(hit.distance, 10 - 2.75f, 1e-3);
    assert_near(hit.point.y, 2.5f, 1e-3);
    assert_near(hit.normal.y, 1, 1e-3);
    khora_entity found[1];
    probe = ball(1.1f);
    assert_int_equal(khora_overlap(s->physics, &probe, (khora_quat){}, (khora_vec3){0, 1, 0}, nullptr, found, 1), 2);
    assert_int_equal(khora_overlap(s->physics, &probe, (khora_quat){}, (khora_vec3){5, 1, 0}, nullptr, found, 1), 1);
    assert_same_entity(found[0], floor);
    assert_false(khora_cast_ray(s->physics, (khora_vec3){NAN, 0, 0}, bottom, nullptr).found);
    assert_int_equal(test_log_count(&s->log, "not finite"), 1);
}

static void the_overlay_outlines_shapes_and_contacts(void** state) {
    scene* s = *state;
    add_floor(s);
    add(s, (khora_vec3){0, 0.5f, 0}, box(1, 1, 1), (khora_body){});
    run(s, 2);
    assert_int_equal(s->physics->line_count, 0);
    khora_show_physics(s->physics, true);
    advance(s, 3.0 / 60);
    advance(s, 0.001);
    assert_int_equal(s->physics->line_count, 12 + 12 + 1);
    khora_enable_overlay(s->runtime, khora_find_agent(s->runtime, "physics"), "PhysicsDebug", false, nullptr);
    run(s, 1);
    assert_int_equal(s->physics->line_count, 0);
}

int run_contact_tests() {
    const struct CMUnitTest contacts[] = {
        SCENE_TEST(layers_let_bodies_pass),
        SCENE_TEST(a_contact_begins_once_and_outlasts_sleep),
        SCENE_TEST(a_trigger_sees_what_passes_and_what_sleeps),
        SCENE_TEST(a_frame_has_the_events_of_all_its_steps),
        SCENE_TEST(rays_agree_with_geometry),
        SCENE_TEST(casts_obey_their_filters),
        SCENE_TEST(the_overlay_outlines_shapes_and_contacts),
    };
    return cmocka_run_group_tests(contacts, nullptr, nullptr);
}
