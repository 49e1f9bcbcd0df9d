// Levels made solid with mesh colliders, and casts through them.
#include "scale.h"

enum { CASTS = 1000, REPEATS = 20 };

static khora_vec3 point_above(stage* s, khora_box bounds) {
    return (khora_vec3){khora_random_between(&s->random, bounds.min.x, bounds.max.x), bounds.max.y + 1,
                        khora_random_between(&s->random, bounds.min.z, bounds.max.z)};
}

static void time_casts(trial* t, stage* s, khora_box bounds, const char* name, const khora_collider* shape) {
    int hits = 0;
    begin_step(t);
    for (int i = 0; i < CASTS; i++) {
        khora_vec3 from = point_above(s, bounds);
        khora_vec3 to = {from.x, bounds.min.y - 1, from.z};
        hits += shape != nullptr ? khora_cast_shape(s->physics, shape, khora_quat_identity(), from, to, nullptr).found
                                 : khora_cast_ray(s->physics, from, to, nullptr).found;
    }
    end_step(t, name, 1);
    bench_require(hits > 0, "some casts hit");
}

static void exercise_level(trial* t, stage* s, khora_entity root, khora_box bounds) {
    begin_step(t);
    require_ok(khora_add_mesh_colliders(s->physics, root, nullptr));
    run_frames(s, 1);
    end_step(t, "make solid", 1);
    time_casts(t, s, bounds, "1000 rays", nullptr);
    time_casts(t, s, bounds, "1000 sphere casts", &(khora_collider){KHORA_COLLIDER_SPHERE, .radius = 0.2f});

    khora_material glow = {};
    khora_asset material = khora_material_create(s->assets, &glow, nullptr);
    begin_step(t);
    for (int frame = 0; frame < REPEATS; frame++) {
        glow.emissive.x = (float)frame;
        require_ok(khora_material_update(s->assets, material, &glow, nullptr));
        run_frames(s, 1);
    }
    end_step(t, "frame, one material", REPEATS);
    khora_entity_destroy(s->world, root);
    run_frames(s, 1);
    end_step(t, "destroy", 1);
    bench_require(khora_count_physics(s->physics).bodies == 0, "nothing is left");
}

static void exercise_model(trial* t, scene_size size) {
    stage s = open_stage(t);
    khora_asset model = load_generated(&s, size);
    exercise_level(t, &s, spawn_at(&s, model, (khora_vec3){}), khora_model_bounds(s.assets, model, 0));
}

static void run_level(trial* t) {
    exercise_model(t, (scene_size){.nodes = t->count, .meshes = t->count / 4, .grid = 12, .children = t->count});
}

static void run_terrain(trial* t) {
    stage s = open_stage(t);
    khora_shape plane = {KHORA_SHAPE_PLANE, .size = {500, 1, 500}, .segments = (int)sqrt(t->count / 2.0)};
    khora_renderable drawn = {.mesh = khora_mesh_from_shape(s.assets, &plane, nullptr)};
    khora_entity root = KHORA_ENTITY(s.world, khora_transform_value(nullptr), khora_renderable_value(&drawn));
    exercise_level(t, &s, root, khora_mesh_get(s.assets, drawn.mesh)->bounds);
}

static void run_rooms(trial* t) {
    char path[2048];
    if (!bench_data_path(path, sizeof path, "interiors/HotelRoom/glTF-Binary/HotelRoom.glb")) {
        return;
    }
    stage s = open_stage(t);
    khora_spawn_desc room = {.model = load_model(&s, path),
                             .parent = KHORA_ENTITY(s.world, khora_transform_value(nullptr))};
    khora_box bounds = khora_model_bounds(s.assets, room.model, 0);
    float width = bounds.max.x - bounds.min.x;
    for (int i = 0; i < t->count; i++) {
        room.transform.position.x = (float)i * width;
        bench_require(khora_spawn_model(s.world, s.assets, &room, nullptr).index != 0, "the room spawns");
    }
    bounds.max.x += room.transform.position.x;
    exercise_level(t, &s, room.parent, bounds);
}

const scale_case level_cases[] = {
    {"level", 1000, "solid pieces, four to a mesh of 242 triangles", run_level},
    {"terrain", 50000, "solid triangles in one mesh", run_terrain},
    {"rooms", 1, "copy of a furnished room, made solid", run_rooms},
    {0},
};
