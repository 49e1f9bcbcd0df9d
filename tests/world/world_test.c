#include "support/support.h"

#include "world/storage.h"

typedef struct counter {
    uint32_t value;
} counter;
KHORA_COMPONENT(counter)
KHORA_TAG(odd)

static int set_up(void** state) {
    *state = khora_world_create(nullptr, nullptr);
    return *state == nullptr;
}

static int tear_down(void** state) {
    khora_world_destroy(*state);
    return 0;
}

static khora_entity place(khora_world* world, float x, khora_entity parent) {
    khora_entity entity = KHORA_ENTITY(world, khora_transform_value(&(khora_transform){.position.x = x}));
    assert_int_equal(khora_set_parent(world, entity, parent, nullptr), KHORA_OK);
    return entity;
}

static float world_x(const khora_world* world, khora_entity entity) {
    return khora_mat4_position(khora_world_transform_get(world, entity)->matrix).x;
}

static int drain(khora_watch* watch) {
    int count = 0;
    for (khora_change change; khora_watch_next(watch, &change);) {
        count++;
    }
    return count;
}

static void assert_refused(khora_world* world, khora_component_value value, khora_result code, const char* words) {
    khora_error error;
    assert_int_equal(
        khora_entity_create(world, (khora_component_value[]){counter_value(nullptr), value}, 2, &error).index, 0);
    assert_int_equal(error.code, code);
    assert_contains(error.message, words);
}

static void misuse_is_named(void** state) {
    khora_world* world = *state;
    const char* long_name = "a name that goes on and on and on and on and on and on and on and on";
    assert_refused(world, counter_value(nullptr), KHORA_ERROR_MISUSE, "counter is given twice");
    assert_refused(world, khora_world_transform_value(nullptr), KHORA_ERROR_MISUSE, "is derived");
    assert_refused(world, (khora_component_value){}, KHORA_ERROR_MISUSE, "must come from KHORA_COMPONENT");
    assert_refused(world, (khora_component_value){.type = khora_describe_component("counter", 8, 4)},
                   KHORA_ERROR_MISUSE, "counter is already bound");
    assert_refused(world, (khora_component_value){.type = khora_describe_component("page", 128, 128)},
                   KHORA_ERROR_MISUSE, "alignment of component page");
    assert_refused(world, (khora_component_value){.type = khora_describe_component(long_name, 4, 4)}, KHORA_ERROR_LIMIT,
                   "longer than 63");
    assert_int_equal(khora_entity_count(world), 0);

    khora_error error;
    khora_entity entity = place(world, 0, (khora_entity){});
    assert_int_equal(khora_set_parent(world, entity, place(world, 0, entity), &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "cycle");
    assert_int_equal(khora_world_transform_remove(world, entity), KHORA_ERROR_MISUSE);
    assert_int_equal(khora_set_name(world, (khora_entity){99, 1}, "ghost", &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "entity 99 (generation 1) is not alive");

    for (int i = 0; i < KHORA_MAX_WATCHES; i++) {
        assert_int_equal(drain(khora_watch_create(world, &(khora_watch_desc){}, nullptr)), 2);
    }
    assert_null(khora_watch_create(world, &(khora_watch_desc){}, &error));
    assert_contains(error.message, "KHORA_MAX_WATCHES");
}

static void bindings_get_the_same_key_as_the_macro(void**) {
    assert_int_equal(khora_describe_component("counter", 4, 4).key, counter_key());
    assert_int_equal(khora_describe_component("odd", 0, 1).key, odd_key());
}

static void listed_components_make_a_copy(void** state) {
    khora_world* world = *state;
    khora_entity original = KHORA_ENTITY(world, counter_value(&(counter){7}), odd_value());
    khora_component_value values[] = {khora_component_at(world, original, 0), khora_component_at(world, original, 1)};
    assert_string_equal(values[0].type.name, "counter");
    assert_int_equal(values[1].type.size, 0);
    assert_null(khora_component_at(world, original, 2).type.name);
    assert_null(khora_component_at(world, original, -1).type.name);

    khora_world* other = khora_world_create(nullptr, nullptr);
    khora_entity copy = khora_entity_create(other, values, KHORA_COUNT(values), nullptr);
    assert_int_equal(counter_get(other, copy)->value, 7);
    assert_true(odd_has(other, copy));
    khora_world_destroy(other);

    khora_entity_destroy(world, original);
    assert_null(khora_component_at(world, original, 0).type.name);
}

static void roots_are_the_living_without_a_parent(void** state) {
    khora_world* world = *state;
    khora_entity none = {};
    khora_entity first = place(world, 0, none);
    place(world, 0, first);
    khora_entity dead = place(world, 0, none);
    khora_entity bare = KHORA_ENTITY(world, odd_value());
    khora_entity_destroy(world, dead);
    assert_true(khora_entity_equals(khora_next_root(world, none), first));
    assert_true(khora_entity_equals(khora_next_root(world, first), bare));
    assert_true(khora_entity_equals(khora_next_root(world, dead), bare));
    assert_true(khora_entity_equals(khora_next_root(world, bare), none));
    assert_true(khora_entity_equals(khora_entity_at(world, bare.index), bare));
    assert_true(khora_entity_equals(khora_entity_at(world, dead.index), none));
    assert_true(khora_entity_equals(khora_entity_at(world, SIZE_MAX), none));
}

static void memory_covers_what_is_stored(void** state) {
    khora_world* world = *state;
    size_t needed = 1000 * (sizeof(khora_transform) + sizeof(khora_world_transform));
    for (int i = 0; i < 1000; i++) {
        place(world, 0, (khora_entity){});
    }
    assert_uint_in_range(khora_world_memory(world), needed, 2 * needed);
}

static void a_worn_out_index_is_retired(void** state) {
    khora_world* world = *state;
    khora_entity first = KHORA_ENTITY(world, odd_value());
    world->records[first.index].generation = UINT32_MAX;
    khora_entity_destroy(world, (khora_entity){first.index, UINT32_MAX});
    assert_int_not_equal(KHORA_ENTITY(world, odd_value()).index, first.index);
    assert_false(khora_entity_is_alive(world, (khora_entity){first.index, 0}));
}

static void zeroed_transforms_are_the_identity_unless_meant(void** state) {
    khora_world* world = *state;
    khora_entity entity = place(world, 2, (khora_entity){});
    khora_entity child = place(world, 3, entity);
    khora_update_transforms(world, nullptr);
    assert_float_equal(world_x(world, child), 5, 0);

    khora_transform_set(world, entity,
                        &(khora_transform){.position.x = 1, .scale = khora_literal_scale((khora_vec3){})});
    khora_update_transforms(world, nullptr);
    assert_float_equal(world_x(world, child), 1, 0);

    khora_transform_set(world, entity, &(khora_transform){});
    assert_float_equal(khora_transform_get(world, entity)->rotation.w, 1, 0);
    assert_float_equal(khora_transform_get(world, entity)->scale.y, 1, 0);
    khora_transform_edit(world, entity)->scale = (khora_vec3){};
    khora_update_transforms(world, nullptr);
    assert_float_equal(world_x(world, child), 0, 0);
}

static void only_what_moved_is_updated(void** state) {
    khora_world* world = *state;
    khora_pool* pool = khora_pool_create(&(khora_pool_desc){.threads = 3}, nullptr);
    khora_watch* watch =
        khora_watch_create(world, &(khora_watch_desc){.filter.with = {khora_world_transform_key()}}, nullptr);
    khora_entity roots[3000];
    khora_entity leaves[KHORA_COUNT(roots)];
    for (int i = 0; i < KHORA_COUNT(roots); i++) {
        roots[i] = place(world, (float)i, (khora_entity){});
    }
    for (int i = 0; i < KHORA_COUNT(roots); i++) {
        leaves[i] = place(world, 1, place(world, 1, roots[i]));
    }
    khora_update_transforms(world, pool);
    assert_int_equal(drain(watch), 9000);
    khora_update_transforms(world, pool);
    assert_int_equal(drain(watch), 0);

    for (int i = 0; i < KHORA_COUNT(roots); i += 2) {
        khora_transform_edit(world, leaves[i])->position.x = 10;
        if (i % 4 == 0) {
            khora_transform_edit(world, roots[i])->position.x = 0;
        }
    }
    khora_update_transforms(world, pool);
    khora_watch_ignore(watch, leaves[0]);
    assert_int_equal(drain(watch), 750 * 3 + 750 - 1);
    for (int i = 0; i < KHORA_COUNT(roots); i++) {
        assert_float_equal(world_x(world, leaves[i]), (i % 4 == 0 ? 0 : i) + (i % 2 == 0 ? 11 : 2), 0);
    }
    khora_pool_destroy(pool);
}

static void a_chain_may_be_very_deep(void** state) {
    khora_world* world = *state;
    khora_entity top = place(world, 1, (khora_entity){});
    khora_entity bottom = top;
    for (int i = 0; i < 100000; i++) {
        bottom = place(world, 1, bottom);
        khora_entity above = place(world, 1, (khora_entity){});
        assert_int_equal(khora_set_parent(world, top, above, nullptr), KHORA_OK);
        top = above;
    }
    khora_update_transforms(world, nullptr);
    assert_float_equal(world_x(world, bottom), 200001, 0);
    assert_int_equal(khora_set_parent(world, top, bottom, nullptr), KHORA_ERROR_MISUSE);
    khora_set_name(world, bottom, "tip", nullptr);
    assert_true(khora_entity_equals(khora_find_descendant(world, top, "tip"), bottom));
    khora_entity_destroy(world, top);
    assert_int_equal(khora_entity_count(world), 0);
    assert_int_equal(khora_find_entity(world, "tip").index, 0);
}

static void children_keep_their_order(void** state) {
    khora_world* world = *state;
    khora_entity parent = place(world, 0, (khora_entity){});
    khora_entity first = place(world, 0, parent);
    khora_entity second = place(world, 0, parent);
    khora_entity third = place(world, 0, parent);
    khora_set_parent(world, first, parent, nullptr);
    assert_int_equal(khora_first_child(world, parent).index, second.index);
    assert_int_equal(khora_next_sibling(world, second).index, third.index);
    assert_int_equal(khora_next_sibling(world, third).index, first.index);
    assert_int_equal(khora_next_sibling(world, first).index, 0);
}

static void the_active_camera_falls_back_to_the_first(void** state) {
    khora_world* world = *state;
    assert_int_equal(khora_active_camera(world).index, 0);
    khora_entity first = KHORA_ENTITY(world, khora_camera_value(nullptr));
    khora_entity second = KHORA_ENTITY(world, khora_camera_value(nullptr));
    odd_add(world, first);
    assert_int_equal(khora_active_camera(world).index, first.index);
    khora_set_active_camera(world, second);
    assert_int_equal(khora_active_camera(world).index, second.index);
    khora_entity_destroy(world, second);
    assert_int_equal(khora_active_camera(world).index, first.index);
}

static void only_directional_lights_cast_by_default(void**) {
    khora_light sun = khora_light_resolve((khora_light){.kind = KHORA_LIGHT_DIRECTIONAL});
    assert_int_equal(sun.shadows, KHORA_SHADOWS_ON);
    assert_float_equal(sun.color.y, 1, 0);
    assert_int_equal(khora_light_resolve((khora_light){.kind = KHORA_LIGHT_SPOT}).shadows, KHORA_SHADOWS_OFF);
}

static void count_and_defer(void* state, const khora_chunk* chunk) {
    counter* counters = counter_edit_column(chunk);
    for (size_t i = 0; i < chunk->count; i++) {
        uint32_t value = ++counters[i].value;
        if (value % 4 == 0) {
            khora_defer_destroy(state, chunk->first, chunk->entities[i]);
            khora_defer_set(state, chunk->first, chunk->entities[i], odd_value());
        } else if (value % 4 == 1) {
            khora_component_value child = counter_value(&(counter){value * 7});
            khora_defer_create(state, chunk->first, chunk->entities[i], &child, 1);
        } else {
            khora_defer_remove(state, chunk->first, chunk->entities[i], odd_key());
        }
    }
}

static uint64_t hash_after_parallel_changes(int threads) {
    khora_world* world = khora_world_create(nullptr, nullptr);
    khora_pool* pool = khora_pool_create(&(khora_pool_desc){.threads = threads}, nullptr);
    khora_commands* commands = khora_commands_create(nullptr, nullptr);
    khora_filter filter = {.with = {counter_key()}};
    khora_query* query = khora_query_create(world, &filter, nullptr);
    khora_watch* watch = khora_watch_create(world, &(khora_watch_desc){.filter = filter}, nullptr);
    for (uint32_t i = 0; i < 8000; i++) {
        khora_entity entity = KHORA_ENTITY(world, counter_value(&(counter){i}));
        if (i % 3 == 0) {
            odd_add(world, entity);
        }
    }
    drain(watch);
    khora_chunks_parallel(khora_query_edit(world, query), pool, 37, count_and_defer, commands);
    assert_int_equal(drain(watch), 8000);
    assert_int_equal(khora_commands_apply(commands, world, nullptr), KHORA_OK);
    assert_int_equal(drain(watch), 4000);

    uint64_t hash = 0;
    uint64_t sum = 0;
    for (khora_chunk chunk = counter_each(world); khora_chunk_next(&chunk);) {
        assert_null(counter_edit_column(&chunk));
        hash = khora_hash(hash, chunk.entities, chunk.count * sizeof(khora_entity));
        hash = khora_hash(hash, counter_column(&chunk), chunk.count * sizeof(counter));
        for (size_t i = 0; i < chunk.count; i++) {
            sum += counter_column(&chunk)[i].value;
        }
    }
    assert_int_equal(sum, 8000 * 8001 / 2 - 2000 * 4002 + 7 * 2000 * 3999);
    khora_commands_destroy(commands);
    khora_pool_destroy(pool);
    khora_world_destroy(world);
    return hash;
}

static void deferred_changes_do_not_depend_on_threads(void**) {
    assert_int_equal(hash_after_parallel_changes(1), hash_after_parallel_changes(4));
}

static void commands_apply_in_order_or_not_at_all(void** state) {
    khora_world* world = *state;
    khora_entity entity = KHORA_ENTITY(world, counter_value(nullptr));
    khora_result result = KHORA_ERROR_OUT_OF_MEMORY;
    for (long refused = 1; result != KHORA_OK; refused++) {
        test_allocator memory = {.fail_at = refused};
        khora_allocator allocator = test_allocator_hooks(&memory);
        khora_commands* commands = khora_commands_create(&allocator, nullptr);
        if (commands != nullptr) {
            khora_defer_set(commands, 9, entity, counter_value(&(counter){1}));
            khora_defer_set(commands, 9, entity, counter_value(&(counter){2}));
            khora_defer_remove(commands, 3, entity, counter_key());
            result = khora_commands_apply(commands, world, nullptr);
        }
        assert_int_equal(result, memory.calls >= refused ? KHORA_ERROR_OUT_OF_MEMORY : KHORA_OK);
        assert_int_equal(counter_get(world, entity)->value, result == KHORA_OK ? 2 : 0);
        khora_commands_destroy(commands);
        assert_int_equal(memory.live, 0);
    }
}

#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main() {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(misuse_is_named),
        WORLD_TEST(bindings_get_the_same_key_as_the_macro),
        WORLD_TEST(listed_components_make_a_copy),
        WORLD_TEST(roots_are_the_living_without_a_parent),
        WORLD_TEST(memory_covers_what_is_stored),
        WORLD_TEST(a_worn_out_index_is_retired),
        WORLD_TEST(zeroed_transforms_are_the_identity_unless_meant),
        WORLD_TEST(only_what_moved_is_updated),
        WORLD_TEST(a_chain_may_be_very_deep),
        WORLD_TEST(children_keep_their_order),
        WORLD_TEST(the_active_camera_falls_back_to_the_first),
        WORLD_TEST(only_directional_lights_cast_by_default),
        WORLD_TEST(deferred_changes_do_not_depend_on_threads),
        WORLD_TEST(commands_apply_in_order_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
