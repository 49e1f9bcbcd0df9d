// Creating and destroying entities, and reading, writing, adding and removing their components.
#include "world/storage.h"

#include <limits.h>
#include <string.h>

// Most components are a few words, for which a call to memmove costs more than the copy.
static inline bool is_few_words(size_t size) {
    return size >= 4 && size <= 16;
}

// Words are no wider than the caller's own recent stores are likely to be, so that the processor can forward those.
static inline void copy_few_words(char* to, const char* from, size_t size) {
    memmove(to, from, 4);
    memmove(to + size - 4, from + size - 4, 4);
    if (size > 8) {
        memmove(to + 4, from + 4, 4);
        if (size > 12) {
            memmove(to + 8, from + 8, 4);
        }
    }
}

static inline void copy_cell(char* to, const char* from, size_t size) {
    if (is_few_words(size)) {
        copy_few_words(to, from, size);
    } else {
        memmove(to, from, size);
    }
}

static inline void store_cell(const khora_column* column, uint32_t row, const void* data) {
    char* cell = column->data + row * column->size;
    if (data != nullptr) {
        copy_cell(cell, data, column->size);
    } else {
        memset(cell, 0, column->size);
    }
}

// Fills the gap with the table's last row.
static inline void remove_row(khora_world* world, khora_table* table, uint32_t row) {
    uint32_t last = --table->count;
    if (row == last) {
        return;
    }
    khora_entity moved = table->entities[last];
    table->entities[row] = moved;
    world->records[moved.index].row = row;
    const khora_column* end = table->columns + table->column_count;
    for (const khora_column* column = table->columns; column < end; column++) {
        copy_cell(column->data + row * column->size, column->data + last * column->size, column->size);
    }
}

// Makes room for a row. `*retired` may then be memory to release, once the values have been stored.
static bool reserve_row(khora_world* world, khora_table* table, void** retired) {
    if (table->count < table->capacity) {
        return true;
    }
    *retired = table->entities;
    return khora_grow_table(world, table);
}

static khora_result refuse_world_transform(khora_error* error) {
    return khora_fail(error, KHORA_ERROR_MISUSE, "khora_world_transform is derived: change khora_transform instead");
}

// Changes `*table` to the one that also has the component.
static khora_result extend_table(khora_world* world, uint32_t* table, const khora_component_type* type,
                                 khora_error* error) {
    khora_result result = khora_bind_component(world, type, error);
    if (result != KHORA_OK) {
        return result;
    }
    *table = khora_neighbour_table(world, *table, type->key);
    return *table != KHORA_NO_TABLE ? KHORA_OK : khora_world_out_of_memory(error);
}

static khora_result find_table(khora_world* world, const khora_component_value* values, int count, uint32_t* table,
                               khora_error* error) {
    khora_result result = KHORA_OK;
    *table = KHORA_BARE_TABLE;
    for (int i = 0; result == KHORA_OK && i < count; i++) {
        const khora_component_type* type = &values[i].type;
        if (type->key == khora_world_transform_key()) {
            result = refuse_world_transform(error);
        } else if (khora_table_has(&world->tables[*table], type->key)) {
            result = khora_fail(error, KHORA_ERROR_MISUSE, "component %s is given twice", type->name);
        } else {
            result = extend_table(world, table, type, error);
        }
    }
    return result;
}

static inline bool has_free_index(const khora_world* world) {
    return world->first_free != 0 || world->record_count < world->record_capacity;
}

// Makes an entity in the table's next row, whose cells have been stored. There must be room for both.
static inline khora_entity commit_row(khora_world* world, khora_table* table, uint32_t row) {
    khora_entity entity = {world->first_free, 1};
    if (entity.index != 0) {
        entity.generation = world->records[entity.index].generation;
        world->first_free = world->records[entity.index].row;
    } else {
        entity.index = world->record_count++;
    }
    world->records[entity.index] = (khora_entity_record){entity.generation, world->recipe.table, row};
    table->entities[row] = entity;
    table->count = row + 1;
    return entity;
}

static bool follows_recipe(const khora_recipe* recipe, const khora_component_value* values, int count) {
    bool same = count == recipe->count;
    for (int i = 0; same && i < count; i++) {
        same = values[i].type.key == recipe->columns[i].key;
    }
    return same;
}

KHORA_OUT_OF_LINE static khora_entity create_any(khora_world* world, const khora_component_value* values, int count,
                                                 khora_error* error) {
    khora_recipe* recipe = &world->recipe;
    uint32_t table_index = recipe->table;
    if ((!follows_recipe(recipe, values, count) && find_table(world, values, count, &table_index, error) != KHORA_OK) ||
        (!has_free_index(world) && khora_grow_records(world, error) != KHORA_OK)) {
        return (khora_entity){};
    }
    khora_table* table = &world->tables[table_index];
    void* retired = nullptr;
    if (!reserve_row(world, table, &retired)) {
        khora_world_out_of_memory(error);
        return (khora_entity){};
    }
    uint32_t row = table->count;
    recipe->table = table_index;
    recipe->count = count <= KHORA_RECIPE_SIZE ? count : INT_MIN;
    recipe->quick_rows = table->watches == 0 ? table->capacity : 0;
    for (int i = 0; i < count; i++) {
        const khora_column* column = khora_table_slot(table, values[i].type.key);
        recipe->columns[i % KHORA_RECIPE_SIZE] = *column;
        recipe->quick_rows = is_few_words(column->size) ? recipe->quick_rows : 0;
        store_cell(column, row, values[i].data);
    }
    if (retired != nullptr) {
        khora_release(&world->allocator, retired);
    }
    khora_entity entity = commit_row(world, table, row);
    khora_notify(world, table->watches, nullptr, entity.index);
    if (table->has_transform) {
        khora_finish_transform(table, row, true);
    }
    return entity;
}

// Small, unwatched components in the same order as last time need no call at all.
khora_entity khora_entity_create(khora_world* world, const khora_component_value* values, int count,
                                 khora_error* error) {
    const khora_recipe* recipe = &world->recipe;
    khora_table* table = &world->tables[recipe->table];
    uint32_t row = table->count;
    if (count != recipe->count || row >= recipe->quick_rows || !has_free_index(world)) {
        return create_any(world, values, count, error);
    }
    // The row is not in use yet, so it does no harm to find out half-way that the recipe is another.
    for (int i = 0; i < count; i++) {
        const khora_column* column = &recipe->columns[i];
        if (values[i].type.key != column->key || values[i].data == nullptr) {
            return create_any(world, values, count, error);
        }
        char* cell = column->data + row * column->size;
        copy_few_words(cell, values[i].data, column->size);
    }
    return commit_row(world, table, row);
}

static inline void erase(khora_world* world, uint32_t index) {
    if (index < world->names.capacity) {
        khora_forget_name(world, index);
    }
    khora_entity_record* record = &world->records[index];
    khora_table* table = &world->tables[record->table];
    uint32_t row = record->row;
    if (table->watches != 0) {
        khora_notify(world, table->watches, nullptr, index);
    }
    record->table = KHORA_NO_TABLE;

    // An index whose generations have run out is never used again.
    if (++record->generation != 0) {
        record->row = world->first_free;
        world->first_free = index;
    }
    remove_row(world, table, row);
}

void khora_erase_entity(khora_world* world, uint32_t index) {
    erase(world, index);
}

void khora_entity_destroy(khora_world* world, khora_entity entity) {
    if (!khora_is_living(world, entity)) {
        return;
    }
    if (entity.index < world->hierarchy.capacity) {
        khora_leave_hierarchy(world, entity.index);
    }
    erase(world, entity.index);
}

bool khora_entity_is_alive(const khora_world* world, khora_entity entity) {
    return khora_is_living(world, entity);
}

bool khora_entity_equals(khora_entity a, khora_entity b) {
    return a.index == b.index && a.generation == b.generation;
}

int khora_component_count(const khora_world* world, khora_entity entity) {
    return khora_is_current(world, entity) ? (int)world->tables[world->records[entity.index].table].column_count : 0;
}

khora_component_value khora_component_at(const khora_world* world, khora_entity entity, int index) {
    if (index < 0 || index >= khora_component_count(world, entity)) {
        return (khora_component_value){};
    }
    const khora_entity_record* record = &world->records[entity.index];
    const khora_column* column = &world->tables[record->table].columns[index];
    const khora_component_record* component = column->component;
    return (khora_component_value){
        .type = {component->name, component->size, component->alignment, component->key},
        .data = khora_cell(column, record->row),
    };
}

const void* khora_component_get(const khora_world* world, khora_entity entity, khora_component_key key) {
    if (!khora_is_current(world, entity)) {
        return nullptr;
    }
    const khora_entity_record* record = &world->records[entity.index];
    return khora_cell(khora_table_slot(&world->tables[record->table], key), record->row);
}

void* khora_component_edit(khora_world* world, khora_entity entity, khora_component_key key) {
    if (!khora_is_current(world, entity)) {
        return nullptr;
    }
    const khora_entity_record* record = &world->records[entity.index];
    const khora_table* table = &world->tables[record->table];
    const khora_column* column = khora_table_slot(table, key);
    if (column->key != 0) {
        khora_notify_write(world, table, column, entity.index);
    }
    return khora_cell(column, record->row);
}

// Tells the watches that an entity enters or leaves, and those that stay which of their components came or went.
static void notify_move(const khora_world* world, const khora_table* from, const khora_table* to, uint32_t index) {
    khora_notify(world, from->watches ^ to->watches, nullptr, index);
    const khora_table* larger = from->column_count > to->column_count ? from : to;
    const khora_table* smaller = larger == from ? to : from;
    for (uint32_t i = 0; i < larger->column_count; i++) {
        if (!khora_table_has(smaller, larger->columns[i].key)) {
            khora_notify_write(world, larger, &larger->columns[i], index);
        }
    }
}

// Moves an entity to a table that has one component fewer, or `added` as one more.
static khora_result move_entity(khora_world* world, khora_entity entity, uint32_t destination,
                                const khora_component_value* added, khora_error* error) {
    khora_entity_record* record = &world->records[entity.index];
    khora_table* from = &world->tables[record->table];
    khora_table* to = &world->tables[destination];
    void* retired = nullptr;
    if (destination == KHORA_NO_TABLE || !reserve_row(world, to, &retired)) {
        return khora_world_out_of_memory(error);
    }
    uint32_t row = to->count++;
    to->entities[row] = entity;
    for (uint32_t i = 0; i < to->column_count; i++) {
        const khora_column* column = &to->columns[i];
        bool is_added = added != nullptr && column->key == added->type.key;
        store_cell(column, row, is_added ? added->data : khora_cell(khora_table_slot(from, column->key), record->row));
    }
    if (retired != nullptr) {
        khora_release(&world->allocator, retired);
    }
    remove_row(world, from, record->row);
    record->table = destination;
    record->row = row;
    if ((from->watches | to->watches) != 0) {
        notify_move(world, from, to, entity.index);
    }
    if (to->has_transform && !from->has_transform) {
        khora_finish_transform(to, row, true);
    }
    return KHORA_OK;
}

khora_result khora_component_set(khora_world* world, khora_entity entity, const khora_component_value* value,
                                 khora_error* error) {
    if (!khora_is_living(world, entity)) {
        return khora_world_not_alive(error, entity);
    }
    if (value->type.key == khora_world_transform_key()) {
        return refuse_world_transform(error);
    }
    khora_entity_record record = world->records[entity.index];
    const khora_table* table = &world->tables[record.table];
    const khora_column* column = khora_table_slot(table, value->type.key);
    if (column->key == 0) {
        khora_result result = extend_table(world, &record.table, &value->type, error);
        return result == KHORA_OK ? move_entity(world, entity, record.table, value, error) : result;
    }
    store_cell(column, record.row, value->data);
    if (column->key == khora_transform_key()) {
        khora_finish_transform(table, record.row, false);
    }
    khora_notify_write(world, table, column, entity.index);
    return KHORA_OK;
}

khora_result khora_component_remove(khora_world* world, khora_entity entity, khora_component_key key,
                                    khora_error* error) {
    if (khora_component_get(world, entity, key) == nullptr) {
        return KHORA_OK;
    }
    if (key == khora_world_transform_key()) {
        return refuse_world_transform(error);
    }
    uint32_t destination = khora_neighbour_table(world, world->records[entity.index].table, key);
    return move_entity(world, entity, destination, nullptr, error);
}
