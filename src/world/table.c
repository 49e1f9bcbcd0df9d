// Making, finding and growing tables.
#include "world/storage.h"

#include <string.h>

static bool allocate_columns(khora_world* world, khora_table* table, uint32_t most) {
    uint32_t slot_count = 1;
    while (slot_count < 4 * most) {
        slot_count *= 2;
    }
    table->slots = khora_allocate(&world->allocator, slot_count + most, sizeof *table->slots);
    if (table->slots == nullptr) {
        return false;
    }
    table->slot_mask = slot_count - 1;
    table->columns = table->slots + slot_count;
    return true;
}

static void add_column(khora_table* table, khora_component_record* component) {
    khora_column column = {.key = component->key, .size = component->size, .component = component};
    table->columns[table->column_count++] = column;
    *khora_table_slot(table, column.key) = column;
    table->signature ^= khora_scramble(column.key);
    table->has_transform |= column.key == khora_transform_key();
}

// Lists the table in a query, or only makes room for that.
static bool enlist(khora_world* world, khora_query* query, bool commit) {
    if (commit) {
        query->tables[query->table_count++] = (uint32_t)world->table_count;
        return true;
    }
    return KHORA_RESERVE(&world->allocator, query->tables, query->table_capacity, query->table_count + 1);
}

static bool enlist_everywhere(khora_world* world, const khora_table* table, bool commit) {
    bool done = true;
    for (uint32_t i = 0; done && i < table->column_count; i++) {
        done = enlist(world, &table->columns[i].component->holders, commit);
    }
    for (size_t i = 0; done && i < world->query_count; i++) {
        done = !khora_filter_passes(&world->queries[i]->filter, table) || enlist(world, world->queries[i], commit);
    }
    return done;
}

// Takes over the table's memory, also on failure.
static bool register_table(khora_world* world, khora_table* table) {
    if (!KHORA_RESERVE(&world->allocator, world->tables, world->table_capacity, world->table_count + 1) ||
        !khora_map_reserve(&world->table_by_signature, &world->allocator) || !enlist_everywhere(world, table, false)) {
        khora_release(&world->allocator, table->slots);
        return false;
    }
    enlist_everywhere(world, table, true);
    khora_subscribe_table(world, table);
    khora_map_put(&world->table_by_signature, table->signature, (uint32_t)world->table_count);
    world->tables[world->table_count++] = *table;
    return true;
}

bool khora_add_first_tables(khora_world* world) {
    for (int i = KHORA_NO_TABLE; i <= KHORA_BARE_TABLE; i++) {
        khora_table table = {};
        if (!allocate_columns(world, &table, 0) || !register_table(world, &table)) {
            return false;
        }
    }
    return true;
}

// Makes the table that has `keys` if `source` lacks them, and lacks them if it has them.
static bool add_neighbour(khora_world* world, const khora_table* source, const khora_component_key keys[2]) {
    khora_table table = {};
    if (!allocate_columns(world, &table, source->column_count + 2)) {
        return false;
    }
    for (uint32_t i = 0; i < source->column_count; i++) {
        if (source->columns[i].key != keys[0] && source->columns[i].key != keys[1]) {
            add_column(&table, source->columns[i].component);
        }
    }
    for (int i = 0; i < 2; i++) {
        if (keys[i] != 0 && !khora_table_has(source, keys[i])) {
            add_column(&table, khora_find_component(world, keys[i]));
        }
    }
    return register_table(world, &table);
}

uint32_t khora_neighbour_table(khora_world* world, uint32_t table, khora_component_key key) {
    const khora_table* source = &world->tables[table];
    uint64_t signature = source->signature ^ khora_scramble(key);
    khora_component_key keys[2] = {key, 0};
    if (key == khora_transform_key()) {
        keys[1] = khora_world_transform_key();
        signature ^= khora_scramble(keys[1]);
    }
    uint32_t found = khora_map_get(&world->table_by_signature, signature);
    if (found == KHORA_NO_TABLE && add_neighbour(world, source, keys)) {
        found = (uint32_t)world->table_count - 1;
    }
    return found;
}

// Whole cache lines. The odd one keeps columns of power-of-two sizes from competing for the same sets of the cache.
static uint64_t column_lines(uint64_t size, uint64_t capacity) {
    return (size * capacity + 63) / 64 + 1;
}

bool khora_grow_table(khora_world* world, khora_table* table) {
    uint32_t capacity = table->capacity > 0 ? khora_next_capacity(table->capacity) : 4;
    uint64_t lines = column_lines(sizeof(khora_entity), capacity);
    for (uint32_t i = 0; i < table->column_count; i++) {
        lines += column_lines(table->columns[i].size, capacity);
    }
    char* block = lines <= SIZE_MAX / 64 ? khora_allocate_uninitialized(&world->allocator, (size_t)lines, 64) : nullptr;
    if (block == nullptr) {
        return false;
    }
    if (table->count > 0) {
        memcpy(block, table->entities, table->count * sizeof(khora_entity));
    }
    table->entities = (khora_entity*)block;
    table->capacity = capacity;
    world->recipe.quick_rows = 0;
    block += 64 * column_lines(sizeof(khora_entity), capacity);
    for (uint32_t i = 0; i < table->column_count; i++) {
        khora_column* column = &table->columns[i];
        if (table->count > 0) {
            memcpy(block, column->data, table->count * column->size);
        }
        column->data = block;
        khora_table_slot(table, column->key)->data = block;
        block += 64 * column_lines(column->size, capacity);
    }
    return true;
}
