// Deep and wide hierarchies, and names.
#include "scale.h"

#include <stdio.h>

enum { REPEATS = 10, FEW = 100 };

// `colliders` of the entities, evenly spread, are solid.
static khora_entity* build_tree(const stage* s, int count, int children, int colliders) {
    khora_entity* entities = make_entity_list(count);
    for (int i = 0; i < count; i++) {
        entities[i] = KHORA_ENTITY(s->world, khora_transform_value(&(khora_transform){.position.x = 0.01f}));
        if (i > 0) {
            require_ok(khora_set_parent(s->world, entities[i], entities[(i - 1) / children], nullptr));
        }
        if (colliders > 0 && i % (count / colliders) == 0) {
            require_ok(khora_collider_set(s->world, entities[i], &(khora_collider){.size = {0.1f, 1, 1}}));
        }
    }
    run_frames(s, 1);
    return entities;
}

static void exercise_tree(trial* t, int children, int colliders) {
    stage s = open_stage(t);
    begin_step(t);
    khora_entity* entities = build_tree(&s, t->count, children, colliders);
    end_step(t, "build", 1);
    for (int frame = 0; frame < REPEATS; frame++) {
        khora_transform_edit(s.world, entities[0])->position.y += 1;
        run_frames(&s, 1);
    }
    end_step(t, "move the root", REPEATS);
    khora_mat4 last = khora_world_transform_get(s.world, entities[t->count - 1])->matrix;
    bench_require(khora_mat4_position(last).y == (float)REPEATS, "the last entity follows the root");
    for (int frame = 0; frame < REPEATS; frame++) {
        for (int i = 0; i < t->count; i++) {
            khora_transform_edit(s.world, entities[i])->position.z += 1e-3f;
        }
        run_frames(&s, 1);
    }
    end_step(t, "move each", REPEATS);

    // An earlier entity is never below a later one, so none of these forms a cycle.
    for (int i = 0; i < FEW; i++) {
        int child = 1 + khora_random_below(&s.random, t->count - 1);
        require_ok(khora_set_parent(s.world, entities[child], entities[khora_random_below(&s.random, child)], nullptr));
    }
    run_frames(&s, 1);
    end_step(t, "reparent 100", 1);
    khora_entity_destroy(s.world, entities[0]);
    run_frames(&s, 1);
    end_step(t, "destroy", 1);
    bench_require(khora_entity_count(s.world) == 0, "nothing is left");
}

static void run_deep(trial* t) {
    exercise_tree(t, 1, 0);
}

static void run_wide(trial* t) {
    exercise_tree(t, t->count, 0);
}

static void run_solid_tree(trial* t) {
    exercise_tree(t, 3, t->count / 20);
}

static void run_names(trial* t) {
    stage s = open_stage(t);
    khora_entity* entities = build_tree(&s, t->count, 6, 0);
    char (*names)[24] = khora_allocate(nullptr, (size_t)t->count, sizeof *names);
    bench_require(names != nullptr, "memory for names");
    for (int i = 0; i < t->count; i++) {
        snprintf(names[i], sizeof names[i], "Street lamp.%06d", i);
    }
    begin_step(t);
    for (int i = 0; i < t->count; i++) {
        require_ok(khora_set_name(s.world, entities[i], names[i], nullptr));
    }
    end_step(t, "name each", 1);
    for (int i = 0; i < t->count; i++) {
        bench_require(khora_entity_equals(khora_find_entity(s.world, names[i]), entities[i]), "the name is found");
    }
    end_step(t, "find each", 1);
    for (int i = 0; i < FEW; i++) {
        int wanted = khora_random_below(&s.random, t->count);
        bench_require(khora_entity_equals(khora_find_descendant(s.world, entities[0], names[wanted]), entities[wanted]),
                      "the descendant is found");
    }
    end_step(t, "find 100 below root", 1);
    khora_release(nullptr, names);
}

const scale_case hierarchy_cases[] = {
    {"deep", 20000, "entities in a chain", run_deep},
    {"wide", 20000, "children of one entity", run_wide},
    {"solid-tree", 20000, "entities in a tree, a twentieth of them solid", run_solid_tree},
    {"names", 20000, "named entities", run_names},
    {0},
};
