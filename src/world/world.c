// A world's lifetime, its component types and its supply of entity indices.
#include "world/storage.h"

#include <stdio.h>
#include <string.h>

constexpr uint32_t MAX_ENTITIES = 1U << 31;

khora_result khora_world_out_of_memory(khora_error* error) {
    return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "the world ran out of memory");
}

khora_result khora_world_not_alive(khora_error* error, khora_entity entity) {
    return khora_fail(error, KHORA_ERROR_MISUSE, "entity %u (generation %u) is not alive", (unsigned)entity.index,
                      (unsigned)entity.generation);
}

khora_component_type khora_describe_component(const char* name, uint32_t size, uint32_t alignment) {
    uint64_t key = KHORA_HASH_SEED;
    size_t length = strlen(name);
    for (size_t i = 0; i < KHORA_NAME_SIZE; i++) {
        key = KHORA_HASH_MIX(key, i < length ? (unsigned char)name[i] : 0);
    }
    return (khora_component_type){name, size, alignment, KHORA_HASH_FINISH(key, size, alignment)};
}

khora_component_record* khora_find_component(const khora_world* world, khora_component_key key) {
    uint32_t found = khora_map_get(&world->component_by_key, key);
    return found != 0 ? world->components[found - 1] : nullptr;
}

static khora_result check_type(const khora_world* world, const khora_component_type* type, khora_error* error) {
    if (type->name == nullptr || khora_describe_component(type->name, type->size, type->alignment).key != type->key) {
        return khora_fail(error, KHORA_ERROR_MISUSE,
                          "a component type must come from KHORA_COMPONENT or khora_describe_component");
    }
    if (strlen(type->name) >= KHORA_NAME_SIZE) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "the name of component %s is longer than %d bytes", type->name,
                          KHORA_NAME_SIZE - 1);
    }
    if (type->alignment == 0 || 64 % type->alignment != 0 || type->size % type->alignment != 0) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "the alignment of component %s must divide both 64 and its size",
                          type->name);
    }
    for (size_t i = 0; i < world->component_count; i++) {
        if (strcmp(world->components[i]->name, type->name) == 0) {
            return khora_fail(error, KHORA_ERROR_MISUSE, "component %s is already bound with another size or alignment",
                              type->name);
        }
    }
    return KHORA_OK;
}

static khora_result add_component(khora_world* world, const khora_component_type* type, khora_error* error) {
    if (khora_find_component(world, type->key) != nullptr) {
        return KHORA_OK;
    }
    khora_result result = check_type(world, type, error);
    if (result != KHORA_OK) {
        return result;
    }
    const khora_allocator* allocator = &world->allocator;
    bool has_room =
        KHORA_RESERVE(allocator, world->components, world->component_capacity, world->component_count + 1) &&
        khora_map_reserve(&world->component_by_key, allocator);
    khora_component_record* component = has_room ? khora_allocate(allocator, 1, sizeof *component) : nullptr;
    if (component == nullptr) {
        return khora_world_out_of_memory(error);
    }
    snprintf(component->name, sizeof component->name, "%s", type->name);
    component->key = type->key;
    component->size = type->size;
    component->alignment = type->alignment;
    khora_subscribe_component(world, component);
    world->components[world->component_count++] = component;
    khora_map_put(&world->component_by_key, type->key, (uint32_t)world->component_count);
    return KHORA_OK;
}

// A world that never holds a transform pays nothing for them.
static khora_result prepare_transforms(khora_world* world, khora_error* error) {
    khora_watch_desc moved = {.filter.with = {khora_transform_key()}};
    if (world->watches[KHORA_TRANSFORM_WATCH] == nullptr &&
        khora_add_watch(world, &moved, KHORA_TRANSFORM_WATCH) == nullptr) {
        return khora_world_out_of_memory(error);
    }
    khora_component_type companion = khora_world_transform_component();
    return add_component(world, &companion, error);
}

khora_result khora_bind_component(khora_world* world, const khora_component_type* type, khora_error* error) {
    khora_result result = type->key == khora_transform_key() ? prepare_transforms(world, error) : KHORA_OK;
    return result == KHORA_OK ? add_component(world, type, error) : result;
}

// Copying a large array is a hitch, so it is done half as often; pages that are never touched take no memory.
uint32_t khora_next_capacity(uint32_t capacity) {
    return capacity >= 1U << 14 && capacity < 1U << 24 ? 4 * capacity : 2 * capacity;
}

khora_result khora_grow_records(khora_world* world, khora_error* error) {
    if (world->record_capacity == MAX_ENTITIES) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "a world holds fewer than %u entities", MAX_ENTITIES);
    }
    uint32_t capacity = world->record_capacity > 0 ? khora_next_capacity(world->record_capacity) : KHORA_WATCH_BLOCK;
    for (int i = 0; i < KHORA_COUNT(world->watches); i++) {
        if (world->watches[i] != nullptr && !khora_grow_watch(world->watches[i], capacity)) {
            return khora_world_out_of_memory(error);
        }
    }
    khora_entity_record* records = khora_allocate_uninitialized(&world->allocator, capacity, sizeof *records);
    if (records == nullptr) {
        return khora_world_out_of_memory(error);
    }
    if (world->records != nullptr) {
        memcpy(records, world->records, world->record_count * sizeof *records);
    }
    khora_release(&world->allocator, world->records);
    world->records = records;
    world->record_capacity = capacity;
    return KHORA_OK;
}

khora_world* khora_world_create(const khora_world_desc* desc, khora_error* error) {
    khora_allocator allocator = desc != nullptr ? desc->allocator : (khora_allocator){};
    khora_world* world = khora_allocate(&allocator, 1, sizeof *world);
    if (world != nullptr) {
        world->allocator = allocator;
        world->recipe.table = KHORA_BARE_TABLE;
    }
    if (world == nullptr || khora_grow_records(world, nullptr) != KHORA_OK || !khora_add_first_tables(world)) {
        khora_world_destroy(world);
        khora_world_out_of_memory(error);
        return nullptr;
    }
    world->records[world->record_count++] = (khora_entity_record){};
    return world;
}

void khora_world_destroy(khora_world* world) {
    if (world == nullptr) {
        return;
    }
    khora_allocator allocator = world->allocator;
    while (world->query_count > 0) {
        khora_query_destroy(world->queries[world->query_count - 1]);
    }
    for (int i = 0; i < KHORA_COUNT(world->watches); i++) {
        khora_watch_destroy(world->watches[i]);
    }
    for (size_t i = 0; i < world->table_count; i++) {
        khora_release(&allocator, world->tables[i].entities);
        khora_release(&allocator, world->tables[i].slots);
    }
    for (size_t i = 0; i < world->component_count; i++) {
        khora_release(&allocator, world->components[i]->holders.tables);
        khora_release(&allocator, world->components[i]);
    }
    for (size_t i = 0; i < world->names.capacity; i++) {
        khora_name* name = world->names.texts[i];
        khora_release(&allocator, name != nullptr && --name->holders == 0 ? name : nullptr);
    }
    void* blocks[] = {
        world->records,
        world->tables,
        world->table_by_signature.entries,
        world->components,
        world->component_by_key.entries,
        world->queries,
        world->hierarchy.nodes,
        world->hierarchy.siblings,
        world->names.texts,
        world->names.namesakes,
        world->names.first_by_hash.entries,
        world,
    };
    for (int i = 0; i < KHORA_COUNT(blocks); i++) {
        khora_release(&allocator, blocks[i]);
    }
}

size_t khora_entity_count(const khora_world* world) {
    size_t count = 0;
    for (size_t i = 0; i < world->table_count; i++) {
        count += world->tables[i].count;
    }
    return count;
}

size_t khora_entity_index_limit(const khora_world* world) {
    return world->record_count;
}

khora_entity khora_entity_at(const khora_world* world, size_t index) {
    bool living = index < world->record_count && world->records[index].table != KHORA_NO_TABLE;
    return khora_id_at(world, living ? (uint32_t)index : 0);
}

size_t khora_world_memory(const khora_world* world) {
    const khora_hierarchy* hierarchy = &world->hierarchy;
    const khora_names* names = &world->names;
    size_t bytes = world->record_capacity * sizeof *world->records + hierarchy->capacity * sizeof *hierarchy->nodes +
                   (hierarchy->sibling_capacity + names->namesake_capacity) * sizeof(khora_ring) +
                   names->capacity * sizeof *names->texts + names->first_by_hash.capacity * sizeof(khora_map_entry) +
                   names->text_bytes;
    for (size_t i = 0; i < world->table_count; i++) {
        const khora_table* table = &world->tables[i];
        bytes += table->capacity * sizeof *table->entities;
        for (uint32_t column = 0; column < table->column_count; column++) {
            bytes += table->capacity * table->columns[column].size;
        }
    }
    for (int i = 0; i < KHORA_COUNT(world->watches); i++) {
        const khora_watch* watch = world->watches[i];
        bytes += watch != nullptr ? watch->capacity * (sizeof *watch->known + sizeof *watch->marks) : 0;
    }
    return bytes;
}
