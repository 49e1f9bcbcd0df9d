// Bodies that move: loose, jointed, walking, and from files.
#include "scale.h"

enum { REPEATS = 20 };

static stage open_ground(const trial* t) {
    stage s = open_stage(t);
    KHORA_ENTITY(s.world, khora_collider_value(&(khora_collider){.size = {2000, 1, 2000}, .offset.y = -0.5f}));
    run_frames(&s, 1);
    return s;
}

// Boxes and cylinders, each of its own size.
static khora_entity add_crate(stage* s, khora_vec3 position, khora_body body) {
    float size = khora_random_between(&s->random, 0.6f, 1);
    khora_collider box = {.size = {size, 1, size}};
    khora_collider barrel = {KHORA_COLLIDER_CYLINDER, .radius = size / 2, .height = 1};
    return KHORA_ENTITY(s->world, khora_transform_value(&(khora_transform){.position = position}),
                        khora_collider_value(khora_random_below(&s->random, 4) > 0 ? &box : &barrel),
                        khora_body_value(&body));
}

static void let_settle(const stage* s) {
    for (int frame = 0;; frame++) {
        khora_physics_counts counts = khora_count_physics(s->physics);
        if (counts.awake_bodies + counts.awake_debris + counts.held_debris == 0) {
            return;
        }
        bench_require(frame < 3600, "the bodies fall asleep");
        run_frames(s, 1);
    }
}

// In each frame one ball is thrown, high above the rest, and the last is destroyed.
static void time_shooting(trial* t, const stage* s) {
    khora_entity ball = {};
    begin_step(t);
    for (int frame = 0; frame < REPEATS; frame++) {
        khora_entity_destroy(s->world, ball);
        ball = KHORA_ENTITY(s->world, khora_transform_value(&(khora_transform){.position.y = 100}),
                            khora_collider_value(&(khora_collider){KHORA_COLLIDER_SPHERE, .radius = 0.1f}),
                            khora_body_value(nullptr));
        require_ok(khora_apply_impulse(s->physics, ball, (khora_vec3){10, 0, 0}, nullptr));
        run_frames(s, 1);
    }
    end_step(t, "frame with a shot", REPEATS);
    khora_entity_destroy(s->world, ball);
}

static void destroy_all(trial* t, const stage* s, const khora_entity* entities) {
    begin_step(t);
    for (int i = 0; i < t->count; i++) {
        khora_entity_destroy(s->world, entities[i]);
    }
    run_frames(s, 1);
    end_step(t, "destroy", 1);
    khora_physics_counts left = khora_count_physics(s->physics);
    bench_require(left.bodies == 1 && left.debris == 0 && left.joints == 0, "only the ground is left");
}

static void exercise_crates(trial* t, khora_body body) {
    stage s = open_ground(t);
    khora_entity* crates = make_entity_list(t->count);
    begin_step(t);
    for (int i = 0; i < t->count; i++) {
        crates[i] = add_crate(&s, place_in_square(i, t->count, 1.5f, 0.5f), body);
    }
    require_ok(khora_physics_sync(s.physics, nullptr));
    end_step(t, "spawn", 1);
    time_frames(t, &s, "first frame", 1);
    int events = khora_frame_contacts(s.physics).count;
    bench_require(events == (body.reports_contacts ? t->count : 0), "each reports the ground, if it is to");
    time_frames(t, &s, "awake frame", 10);
    let_settle(&s);
    time_frames(t, &s, "asleep frame", REPEATS);
    time_shooting(t, &s);
    for (int i = 0; i < REPEATS; i++) {
        require_ok(khora_explode(s.physics, place_in_square(i, t->count, 1.5f, 0), 2, 0.1f, nullptr));
    }
    end_step(t, "small explosion", REPEATS);
    destroy_all(t, &s, crates);
}

static void run_bodies(trial* t) {
    exercise_crates(t, (khora_body){});
}

static void run_contacts(trial* t) {
    exercise_crates(t, (khora_body){.reports_contacts = true});
}

static void run_debris(trial* t) {
    exercise_crates(t, (khora_body){KHORA_BODY_COSMETIC});
}

// Round towers of bricks, 50 courses high, blown up from inside. The story ends when the rubble sleeps.
static void run_collapse(trial* t) {
    enum { AROUND = 20, IN_A_TOWER = 50 * AROUND };
    stage s = open_ground(t);
    require_ok(khora_pin(s.runtime, "physics", "StandardPhysics@low", nullptr));
    for (int i = 0; i < t->count; i++) {
        int course = i % IN_A_TOWER / AROUND;
        float angle = ((float)(i % AROUND) + 0.5f * (float)(course % 2)) * 2 * KHORA_PI / (float)AROUND;
        khora_vec3 middle = place_in_square(i / IN_A_TOWER, t->count / IN_A_TOWER, 20, 0.17f * ((float)course + 0.5f));
        khora_transform place = {khora_vec3_add_scaled(middle, (khora_vec3){sinf(angle), 0, cosf(angle)}, 1.5f),
                                 khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, angle)};
        KHORA_ENTITY(s.world, khora_transform_value(&place),
                     khora_collider_value(&(khora_collider){.size = {0.42f, 0.17f, 0.3f}}),
                     khora_body_value(&(khora_body){KHORA_BODY_COSMETIC, .starts_asleep = true}));
    }
    for (int i = 0; i < t->count / IN_A_TOWER; i++) {
        require_ok(khora_explode(s.physics, place_in_square(i, t->count / IN_A_TOWER, 20, 1), 3, 6, nullptr));
    }
    time_frames(t, &s, "falling frame", 30);
    let_settle(&s);
    end_step(t, "until asleep", 1);
}

// Chains of five, lying on the ground.
static void run_joints(trial* t) {
    stage s = open_ground(t);
    khora_entity* links = make_entity_list(t->count);
    begin_step(t);
    for (int i = 0; i < t->count; i++) {
        khora_vec3 place = place_in_square(i / 5, t->count / 5, 7, 0.5f);
        place.x += 1.2f * (float)(i % 5);
        links[i] = add_crate(&s, place, (khora_body){});
        if (i % 5 > 0) {
            khora_joint joint = {i % 2 == 0 ? KHORA_JOINT_HINGE : KHORA_JOINT_BALL, .other = links[i - 1],
                                 .anchor.x = -0.6f};
            require_ok(khora_joint_set(s.world, links[i], &joint));
        }
    }
    require_ok(khora_physics_sync(s.physics, nullptr));
    end_step(t, "spawn", 1);
    bench_require(khora_count_physics(s.physics).joints == t->count / 5 * 4, "every joint holds");
    time_frames(t, &s, "awake frame", 10);
    let_settle(&s);
    time_frames(t, &s, "asleep frame", REPEATS);
    time_shooting(t, &s);
    destroy_all(t, &s, links);
}

static void run_characters(trial* t) {
    stage s = open_ground(t);
    khora_entity* walkers = make_entity_list(t->count);
    for (int i = 0; i < t->count; i++) {
        khora_vec3 place = place_in_square(i, t->count, 3, 0.5f);
        add_crate(&s, khora_vec3_add(place, (khora_vec3){1.5f, 0, 0}), (khora_body){KHORA_BODY_STATIC});
    }
    run_frames(&s, 1);
    begin_step(t);
    for (int i = 0; i < t->count; i++) {
        khora_transform place = {.position = place_in_square(i, t->count, 3, 0)};
        walkers[i] = KHORA_ENTITY(s.world, khora_transform_value(&place), khora_character_value(nullptr));
    }
    run_frames(&s, 1);
    end_step(t, "spawn", 1);
    time_frames(t, &s, "standing frame", REPEATS);
    for (int frame = 0; frame < 2 * REPEATS; frame++) {
        for (int i = 0; i < t->count; i++) {
            require_ok(khora_character_walk(s.physics, walkers[i], (khora_vec3){3, 0, (float)(i % 3)}, nullptr));
        }
        run_frames(&s, 1);
    }
    end_step(t, "walking frame", 2 * REPEATS);
    bench_require(khora_character_ground(s.physics, walkers[0]).found, "the first stands on something");
}

static void run_physics_files(trial* t) {
    char path[2048];
    if (!bench_data_path(path, sizeof path, "physics/joint/hanging_rope.gltf")) {
        return;
    }
    stage s = open_stage(t);
    khora_asset model = load_model(&s, path);
    begin_step(t);
    for (int i = 0; i < t->count; i++) {
        spawn_at(&s, model, place_in_square(i, t->count, 10, 0));
    }
    require_ok(khora_physics_sync(s.physics, nullptr));
    end_step(t, "spawn", 1);
    bench_require(khora_count_physics(s.physics).joints >= t->count, "the ropes have joints");
    time_frames(t, &s, "frame", 10);
}

const scale_case body_cases[] = {
    {"bodies", 2000, "crates and barrels, each of its own size", run_bodies},
    {"contacts", 2000, "of the same, which report their contacts", run_contacts},
    {"debris", 2000, "of the same, as debris", run_debris},
    {"collapse", 1000, "bricks of debris, at the level `low`", run_collapse},
    {"joints", 1000, "bodies in chains of five", run_joints},
    {"characters", 100, "characters among as many crates", run_characters},
    {"physics-files", 100, "copies of a rope from a glTF file", run_physics_files},
    {0},
};
