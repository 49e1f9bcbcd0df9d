// Drives a world and a naive model of it with the same random operations, some of which run out of memory, and compares
// everything that can be observed.
#include "support/support.h"

#include <khora/scene.h>

#include <stdio.h>
#include <string.h>

enum { ENTITIES = 150, KINDS = 8, TRANSFORM = KINDS - 1, NAMES = 40, LARGEST = 128, NONE = -1 };

typedef struct model_entity {
    khora_entity id; // Kept after death, to test stale ids.
    bool alive;
    bool has[KINDS];
    unsigned char data[KINDS][LARGEST];
    int parent;
    int name;
    long named_at;
    unsigned written; // By kind, since the watch was last read.
    bool crossed;     // It entered or left the watch's filter in that time.
} model_entity;

typedef struct fixture {
    khora_random random;
    test_allocator memory;
    khora_world* world;
    khora_component_type types[KINDS];
    khora_query* query; // With kinds 1 and 2, and without 0.
    khora_watch* watch; // The same, and optionally 3.
    uint32_t reported[ENTITIES + 1];
    model_entity entities[ENTITIES];
    long step;
    int refusals;
} fixture;

static bool matches(const model_entity* entity) {
    return entity->alive && entity->has[1] && entity->has[2] && !entity->has[0];
}

static void note_kind(model_entity* entity, int kind, bool has) {
    bool matched = matches(entity);
    entity->written |= (unsigned)(has || entity->has[kind]) << kind;
    entity->has[kind] = has;
    entity->crossed |= matched != matches(entity);
}

// Whether the call worked. It must, unless it was given a dead entity or was refused memory.
static bool worked(fixture* f, khora_result result, bool valid) {
    bool starved = f->memory.fail_at != 0 && f->memory.calls >= f->memory.fail_at;
    khora_result expected = starved ? KHORA_ERROR_OUT_OF_MEMORY : KHORA_OK;
    assert_int_equal(result, valid ? expected : KHORA_ERROR_MISUSE);
    f->refusals += starved;
    return result == KHORA_OK;
}

static void invent(fixture* f, int kind, unsigned char* data) {
    for (int i = 0; i < LARGEST; i++) {
        data[i] = (unsigned char)khora_random_bits(&f->random);
    }
    if (kind == TRANSFORM) {
        float a = khora_random_between(&f->random, -1, 1);
        khora_transform transform = {
            {a, 1, -a}, khora_quat_from_axis_angle((khora_vec3){1, a, 2}, 3 * a), {1, 1 + a / 4, 1}};
        memcpy(data, &transform, sizeof transform);
    }
}

static void create(fixture* f, model_entity* entity) {
    model_entity made = {.alive = true, .parent = NONE, .crossed = true};
    khora_component_value values[KINDS];
    int count = 0;
    const int favourites[] = {0x86, 0x06, 0x62};
    int kinds = khora_random_below(&f->random, 3) != 0 ? favourites[f->step / 200 % 3]
                                                       : khora_random_below(&f->random, 1 << KINDS);
    for (int kind = 0; kind < KINDS; kind++) {
        made.has[kind] = (kinds >> kind & 1) != 0;
        if (made.has[kind]) {
            invent(f, kind, made.data[kind]);
            values[count++] = (khora_component_value){f->types[kind], made.data[kind]};
        }
    }
    khora_error error = {};
    made.id = khora_entity_create(f->world, values, count, &error);
    if (worked(f, error.code, true)) {
        assert_false(khora_entity_is_alive(f->world, entity->id));
        *entity = made;
    }
}

static bool descends(const fixture* f, int entity, int ancestor) {
    while (entity != NONE && entity != ancestor) {
        entity = f->entities[entity].parent;
    }
    return entity != NONE;
}

static void destroy(fixture* f, int chosen) {
    khora_entity_destroy(f->world, f->entities[chosen].id);
    for (int i = 0; i < ENTITIES; i++) {
        f->entities[i].alive &= !descends(f, i, chosen);
    }
    for (int i = 0; i < ENTITIES; i++) {
        f->entities[i].parent = f->entities[i].alive ? f->entities[i].parent : NONE;
    }
}

// Copies from another entity where it can, so that the source lies inside the world.
static void set(fixture* f, model_entity* entity, const model_entity* other, int kind) {
    unsigned char data[LARGEST];
    invent(f, kind, data);
    khora_component_value value = {f->types[kind], khora_component_get(f->world, other->id, f->types[kind].key)};
    if (value.data != nullptr) {
        memcpy(data, value.data, value.type.size);
    } else {
        value.data = data;
    }
    if (worked(f, khora_component_set(f->world, entity->id, &value, nullptr), entity->alive)) {
        memcpy(entity->data[kind], data, LARGEST);
        note_kind(entity, kind, true);
    }
}

static void edit(fixture* f, model_entity* entity, int kind) {
    void* cell = khora_component_edit(f->world, entity->id, f->types[kind].key);
    assert_int_equal(cell != nullptr, entity->alive && entity->has[kind]);
    if (cell != nullptr) {
        invent(f, kind, entity->data[kind]);
        memcpy(cell, entity->data[kind], f->types[kind].size);
        note_kind(entity, kind, true);
    }
}

static void require_transform(model_entity* entity) {
    if (!entity->has[TRANSFORM]) {
        memcpy(entity->data[TRANSFORM], &(khora_transform){.rotation.w = 1, .scale = {1, 1, 1}},
               sizeof(khora_transform));
        entity->has[TRANSFORM] = true;
    }
}

static void reparent(fixture* f, int child, int parent) {
    model_entity* entity = &f->entities[child];
    khora_entity id = parent != NONE ? f->entities[parent].id : (khora_entity){};
    parent = id.index != 0 ? parent : NONE;
    bool valid = entity->alive && (parent == NONE || (f->entities[parent].alive && !descends(f, parent, child)));
    if (worked(f, khora_set_parent(f->world, entity->id, id, nullptr), valid)) {
        entity->parent = parent;
        if (parent != NONE) {
            require_transform(entity);
            require_transform(&f->entities[parent]);
        }
    }
}

// Name 0 is no name.
static const char* spell(char text[24], int name) {
    snprintf(text, 24, "name %d", name);
    return name != 0 ? text : "";
}

static void rename_entity(fixture* f, model_entity* entity) {
    char text[24];
    int name = khora_random_below(&f->random, NAMES);
    if (worked(f, khora_set_name(f->world, entity->id, spell(text, name), nullptr), entity->alive) &&
        name != entity->name) {
        entity->name = name;
        entity->named_at = f->step;
    }
}

static void operate(fixture* f) {
    int chosen = khora_random_below(&f->random, ENTITIES);
    int other = khora_random_below(&f->random, ENTITIES);
    int kind = khora_random_below(&f->random, KINDS);
    int action = khora_random_below(&f->random, 16);
    model_entity* entity = &f->entities[chosen];
    if (!entity->alive && khora_random_below(&f->random, 4) != 0) {
        create(f, entity);
    } else if (action == 0) {
        destroy(f, chosen);
    } else if (action < 4) {
        set(f, entity, &f->entities[other], kind);
    } else if (action < 7) {
        if (worked(f, khora_component_remove(f->world, entity->id, f->types[kind].key, nullptr), true)) {
            note_kind(entity, kind, false);
        }
    } else if (action < 11) {
        edit(f, entity, action < 9 ? TRANSFORM : kind);
    } else if (action < 14) {
        reparent(f, chosen, kind == 0 ? NONE : other);
    } else {
        rename_entity(f, entity);
    }
}

static khora_vec3 model_position(const fixture* f, int index, khora_vec3 point) {
    for (; index != NONE && f->entities[index].has[TRANSFORM]; index = f->entities[index].parent) {
        khora_transform t;
        memcpy(&t, f->entities[index].data[TRANSFORM], sizeof t);
        point = khora_vec3_add(khora_quat_rotate(t.rotation, khora_vec3_multiply(point, t.scale)), t.position);
    }
    return point;
}

static void check_family(const fixture* f, int index) {
    const model_entity* entity = &f->entities[index];
    khora_entity parent = entity->parent != NONE ? f->entities[entity->parent].id : (khora_entity){};
    assert_true(khora_entity_equals(khora_parent(f->world, entity->id), parent));
    int family = 0;
    for (int i = 0; i < ENTITIES; i++) {
        family += descends(f, i, index);
    }
    for (khora_entity e = entity->id; e.index != 0; e = khora_next_descendant(f->world, entity->id, e)) {
        family--;
    }
    assert_int_equal(family, 0);

    const khora_world_transform* placed = khora_world_transform_get(f->world, entity->id);
    assert_int_equal(placed != nullptr, entity->has[TRANSFORM]);
    khora_vec3 probe = {1, 2, 3};
    khora_vec3 expected = model_position(f, index, probe);
    khora_mat4 now = khora_compute_world_matrix(f->world, entity->id);
    assert_true(khora_vec3_distance(khora_mat4_transform_point(now, probe), expected) < 1e-3f);
    assert_true(placed == nullptr ||
                khora_vec3_distance(khora_mat4_transform_point(placed->matrix, probe), expected) < 1e-3f);
}

static void check_entity(const fixture* f, const model_entity* entity) {
    char text[24];
    assert_int_equal(khora_entity_is_alive(f->world, entity->id), entity->alive);
    assert_string_equal(khora_entity_name(f->world, entity->id), spell(text, entity->alive ? entity->name : 0));
    for (int kind = 0; kind < KINDS; kind++) {
        const void* cell = khora_component_get(f->world, entity->id, f->types[kind].key);
        assert_int_equal(cell != nullptr, entity->alive && entity->has[kind]);
        if (cell != nullptr) {
            assert_int_equal((uintptr_t)cell % f->types[kind].alignment, 0);
            assert_memory_equal(cell, entity->data[kind], f->types[kind].size);
        }
    }
}

static void check_name_below(const fixture* f, int name, int root) {
    char text[24];
    khora_entity found = khora_find_descendant(f->world, f->entities[root].id, spell(text, name));
    bool exists = false;
    bool is_one_of_them = false;
    for (int i = 0; i < ENTITIES; i++) {
        bool fits = f->entities[i].alive && f->entities[i].name == name && descends(f, i, root);
        exists |= fits;
        is_one_of_them |= fits && khora_entity_equals(found, f->entities[i].id);
    }
    assert_true(exists ? is_one_of_them : found.index == 0);
}

static void check_names(const fixture* f) {
    for (int name = 1; name < NAMES; name++) {
        const model_entity* oldest = nullptr;
        for (const model_entity* e = f->entities; e < f->entities + ENTITIES; e++) {
            oldest = e->alive && e->name == name && (oldest == nullptr || e->named_at < oldest->named_at) ? e : oldest;
        }
        char text[24];
        assert_int_equal(khora_find_entity(f->world, spell(text, name)).index,
                         oldest != nullptr ? oldest->id.index : 0);
        check_name_below(f, name, oldest != nullptr && oldest->parent != NONE ? oldest->parent : name);
    }
}

static void check_query(const fixture* f) {
    int visits[ENTITIES + 1] = {};
    for (khora_chunk chunk = khora_query_read(f->world, f->query); khora_chunk_next(&chunk);) {
        const char* column = khora_chunk_column(&chunk, f->types[2].key);
        for (size_t i = 0; i < chunk.count; i++) {
            assert_ptr_equal(column + i * f->types[2].size,
                             khora_component_get(f->world, chunk.entities[i], f->types[2].key));
            visits[chunk.entities[i].index]++;
        }
    }
    size_t count = 0;
    for (const model_entity* e = f->entities; e < f->entities + ENTITIES; e++) {
        assert_true(!e->alive || visits[e->id.index] == matches(e));
        count += matches(e);
    }
    assert_int_equal(khora_query_count(f->world, f->query), count);
}

// Replaying the changes must give the matching set, and name exactly what was written.
static void check_watch(fixture* f) {
    unsigned written[ENTITIES + 1] = {};
    for (khora_change change; khora_watch_next(f->watch, &change);) {
        uint32_t index = change.entity.index;
        assert_int_equal(f->reported[index], change.kind == KHORA_ADDED ? 0 : change.entity.generation);
        assert_int_equal(written[index], 0);
        f->reported[index] = change.kind == KHORA_REMOVED ? 0 : change.entity.generation;
        written[index] = change.written;
    }
    uint32_t expected[ENTITIES + 1] = {};
    for (model_entity* e = f->entities; e < f->entities + ENTITIES; e++) {
        if (matches(e)) {
            expected[e->id.index] = e->id.generation;
            assert_int_equal(written[e->id.index], e->crossed ? 0x13 : (e->written >> 1 & 3) | (e->written & 8) << 1);
        }
        e->written = 0;
        e->crossed = false;
    }
    assert_memory_equal(f->reported, expected, sizeof expected);
}

static void check(fixture* f) {
    long calls = f->memory.calls;
    khora_update_transforms(f->world, nullptr);
    size_t alive = 0;
    for (int i = 0; i < ENTITIES; i++) {
        check_entity(f, &f->entities[i]);
        if (f->entities[i].alive) {
            check_family(f, i);
            alive++;
        }
    }
    assert_int_equal(khora_entity_count(f->world), alive);
    check_names(f);
    if (f->query != nullptr && f->watch != nullptr) {
        check_query(f);
        check_watch(f);
    }
    assert_int_equal(f->memory.calls, calls);
}

static void observe(fixture* f) {
    khora_filter filter = {.with = {f->types[1].key, f->types[2].key}, .without = {f->types[0].key}};
    khora_error error = {};
    if (f->query == nullptr) {
        f->query = khora_query_create(f->world, &filter, &error);
    } else {
        f->watch = khora_watch_create(f->world, &(khora_watch_desc){filter, {f->types[3].key}}, &error);
    }
    worked(f, error.code, true);
    for (int i = 0; i < ENTITIES; i++) {
        f->entities[i].crossed = true;
    }
}

static void run_history(fixture* f, long first_observation) {
    f->types[0] = khora_describe_component("tag", 0, 1);
    f->types[1] = khora_describe_component("odd", 7, 1);
    f->types[2] = khora_describe_component("three words", 12, 4);
    f->types[3] = khora_describe_component("wide", LARGEST, 64);
    f->types[4] = khora_describe_component("byte", 1, 1);
    f->types[5] = khora_describe_component("four words", 16, 16);
    f->types[6] = khora_describe_component("nine", 9, 1);
    f->types[TRANSFORM] = khora_transform_component();
    for (int i = 0; i < ENTITIES; i++) {
        f->entities[i].parent = NONE;
    }
    while (f->world == nullptr) {
        f->memory.fail_at = f->memory.calls + 1 + khora_random_below(&f->random, 12);
        assert_int_equal(f->memory.live, 0);
        f->world = khora_world_create(&(khora_world_desc){test_allocator_hooks(&f->memory)}, nullptr);
    }
    for (f->step = 0; f->step < 3000; f->step++) {
        bool starve = khora_random_below(&f->random, 3) == 0;
        f->memory.fail_at = starve ? f->memory.calls + 1 + khora_random_below(&f->random, 6) : 0;
        if (f->step >= first_observation && f->watch == nullptr) {
            observe(f);
        } else {
            operate(f);
        }
        if (khora_random_below(&f->random, 60) == 0) {
            check(f);
        }
    }
    khora_world_destroy(f->world);
    assert_int_equal(f->memory.live, 0);
}

static void the_world_follows_the_model(void**) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        fixture* f = test_calloc(1, sizeof *f);
        f->random.state = seed;
        run_history(f, seed % 2 == 0 ? 0 : 500);
        assert_true(f->refusals > 20);
        test_free(f);
    }
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_world_follows_the_model)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
