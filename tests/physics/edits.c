// Whatever is done to a world, the simulation has the bodies that its components describe.
#include "scene.h"

#include <string.h>

enum { ACTORS = 24, EDITS = 1500, SEEDS = 8 };

static khora_vec3 random_vector(khora_random* random, float reach) {
    khora_vec3 v = {};
    v.x = khora_random_between(random, -reach, reach);
    v.y = khora_random_between(random, 0, reach);
    v.z = khora_random_between(random, -reach, reach);
    return v;
}

static void edit_component(scene* s, khora_random* random, khora_entity entity, khora_entity other) {
    khora_vec3 vector = random_vector(random, 2);
    switch (khora_random_below(random, 8)) {
    case 0:
    case 1:
        khora_body_set(s->world, entity,
                       &(khora_body){(khora_body_kind)khora_random_below(random, 5), .velocity = vector,
                                     .reports_contacts = true});
        break;
    case 2:
        khora_collider_set(
            s->world, entity,
            &(khora_collider){(khora_collider_kind)khora_random_below(random, 4), {1, 0.5f, 1}, 0.4f, .height = 1});
        break;
    case 3:
        khora_joint_set(
            s->world, entity,
            &(khora_joint){(khora_joint_kind)khora_random_below(random, 6), .other = other, .anchor = vector});
        break;
    case 4:
        khora_character_set(s->world, entity, &(khora_character){.height = 1 + vector.y, .reports_contacts = true});
        break;
    case 5:
        khora_character_remove(s->world, entity);
        khora_joint_remove(s->world, other);
        break;
    case 6:
        khora_body_remove(s->world, entity);
        break;
    default:
        khora_collider_remove(s->world, entity);
    }
}

static void edit_at_random(scene* s, khora_random* random, khora_entity* actors) {
    khora_entity* entity = &actors[khora_random_below(random, ACTORS)];
    khora_entity other = actors[khora_random_below(random, ACTORS)];
    khora_vec3 vector = random_vector(random, 4);
    switch (khora_entity_is_alive(s->world, *entity) ? khora_random_below(random, 10) : -1) {
    case -1:
        *entity = add(s, vector, ball(0.5f), (khora_body){.kind = (khora_body_kind)khora_random_below(random, 5)});
        break;
    case 0:
        khora_entity_destroy(s->world, *entity);
        break;
    case 1:
        khora_set_parent(s->world, *entity, vector.x > 0 ? other : (khora_entity){}, nullptr);
        break;
    case 2:
        khora_transform_edit(s->world, *entity)->position = vector;
        break;
    case 3:
        khora_set_velocity(s->physics, *entity, vector, vector, nullptr);
        khora_character_walk(s->physics, other, vector, nullptr);
        break;
    case 4:
        advance(s, vector.y / 100);
        break;
    default:
        edit_component(s, random, *entity, other);
    }
}

// Leaves each actor with components that are valid, and returns how many bodies they ask for.
static int mend(scene* s, const khora_entity* actors) {
    int count = 0;
    for (int i = 0; i < ACTORS; i++) {
        khora_set_parent(s->world, actors[i], (khora_entity){}, nullptr);
        if (khora_body_has(s->world, actors[i]) && !khora_collider_has(s->world, actors[i])) {
            khora_body_remove(s->world, actors[i]);
        }
        count += khora_collider_has(s->world, actors[i]) || khora_character_has(s->world, actors[i]);
    }
    return count;
}

static void random_edits_leave_the_right_bodies(void**) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        scene s;
        open_scene(&s, 1, &(khora_physics_desc){64, 64, 1024});
        add_floor(&s);
        khora_random random = {seed};
        khora_entity actors[ACTORS] = {};
        for (int i = 0; i < EDITS; i++) {
            edit_at_random(&s, &random, actors);
        }
        int expected = 1 + mend(&s, actors);
        run(&s, 1);
        khora_physics_counts counts = khora_count_physics(s.physics);
        assert_int_equal(counts.bodies + counts.debris, expected);
        for (int i = 0; i < ACTORS; i++) {
            assert_true(isfinite(khora_vec3_length(position_of(&s, actors[i]))));
            khora_entity_destroy(s.world, actors[i]);
        }
        khora_physics_sync(s.physics, nullptr);
        counts = khora_count_physics(s.physics);
        assert_int_equal(counts.bodies + counts.debris + counts.joints, 1);
        close_scene(&s);
    }
}

static bool is_flag_of_range(size_t offset) {
    size_t axes = offsetof(khora_joint, linear);
    return offset == offsetof(khora_joint, range) ||
           (offset >= axes && (offset - axes) % sizeof(khora_joint_range) == 0);
}

// As an inspector may: any number in any field. Flags come last in each component, and are left alone.
static void spoil_a_field(scene* s, khora_random* random, khora_entity entity) {
    static const float absurd[] = {NAN, INFINITY, 0, 1e-30f, 2e-6f, 1e-3f, 1, 3, 9e3f, 9e5f, 9e6f, 9e11f, 1e30f};
    const struct {
        khora_component_key key;
        size_t size;
    } types[] = {{khora_transform_key(), sizeof(khora_transform)},
                 {khora_collider_key(), offsetof(khora_collider, frictionless)},
                 {khora_body_key(), offsetof(khora_body, has_center_of_mass)},
                 {khora_character_key(), offsetof(khora_character, reports_contacts)},
                 {khora_joint_key(), offsetof(khora_joint, collides)}};
    int type = khora_random_below(random, KHORA_COUNT(types));
    size_t offset = sizeof(float) * (size_t)khora_random_below(random, (int)(types[type].size / sizeof(float)));
    float value = absurd[khora_random_below(random, KHORA_COUNT(absurd))];
    value *= khora_random_below(random, 4) == 0 ? -1 : 1;
    char* component = khora_component_edit(s->world, entity, types[type].key);
    if (component != nullptr && types[type].key == khora_joint_key() && is_flag_of_range(offset)) {
        component[offset] = true;
    } else if (component != nullptr) {
        memcpy(component + offset, &value, sizeof value);
    }
}

static void absurd_numbers_spoil_only_their_own_bodies(void**) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        scene s;
        open_scene(&s, 1, &(khora_physics_desc){64, 64, 1024});
        khora_show_physics(s.physics, seed % 2 == 0);
        add_floor(&s);
        khora_random random = {seed};
        khora_entity actors[ACTORS] = {};
        for (int i = 0; i < EDITS; i++) {
            edit_at_random(&s, &random, actors);
            spoil_a_field(&s, &random, actors[khora_random_below(&random, ACTORS)]);
        }
        for (int i = 0; i < ACTORS; i++) {
            khora_entity_destroy(s.world, actors[i]);
        }
        khora_entity crate = add(&s, (khora_vec3){0, 0.6f, 0}, box(1, 1, 1), (khora_body){});
        run(&s, 30);
        assert_near(position_of(&s, crate).y, 0.5f, 0.011);
        assert_int_equal(khora_physics_sync(s.physics, nullptr), KHORA_ERROR_MISUSE);
        close_scene(&s);
    }
}

int run_edit_tests() {
    const struct CMUnitTest edits[] = {cmocka_unit_test(random_edits_leave_the_right_bodies),
                                       cmocka_unit_test(absurd_numbers_spoil_only_their_own_bodies)};
    return cmocka_run_group_tests(edits, nullptr, nullptr);
}
