// How a world is stored. Entities with the same components share a table, which has one column for each; a record
// says where each entity is. The hierarchy and the names lie beside the tables, so that they never move an entity.
#pragma once

#include "world/map.h"

#include <khora/scene.h>

#include <stdatomic.h>

#ifdef __GNUC__
#define KHORA_RARELY(condition) __builtin_expect(condition, 0)
#define KHORA_OUT_OF_LINE __attribute__((noinline))
#define KHORA_PREFETCH(address) __builtin_prefetch(address)
#else
#define KHORA_RARELY(condition) (condition)
#define KHORA_OUT_OF_LINE
#define KHORA_PREFETCH(address) (void)(address)
#endif

enum {
    KHORA_NO_TABLE,   // Where dead entities are. It has no columns, so a look-up needs no test for it.
    KHORA_BARE_TABLE, // Entities with no components.
};

enum {
    KHORA_TRANSFORM_WATCH = KHORA_MAX_WATCHES, // The world's own, which follows `khora_transform`.
    KHORA_WATCH_BLOCK = 64,                    // Entities under one of a watch's summary bytes.
    KHORA_RECIPE_SIZE = 8,
};

struct khora_query {
    khora_world* world;
    khora_filter filter;
    uint32_t* tables;
    size_t table_count;
    size_t table_capacity;
};

typedef struct khora_component_record {
    char name[KHORA_NAME_SIZE];
    khora_component_key key;
    uint32_t size;
    uint32_t alignment;
    uint64_t watches;                          // One bit for each watch that follows it.
    uint8_t watch_bits[KHORA_MAX_WATCHES + 1]; // Its bit in each watch's `written`.
    khora_query holders;                       // The tables that have it.
} khora_component_record;

typedef struct khora_column {
    khora_component_key key;
    char* data;
    size_t size;
    khora_component_record* component;
} khora_column;

typedef struct khora_table {
    khora_column* slots; // Copies of the columns, hashed by key, so that a look-up is one probe.
    uint32_t slot_mask;
    uint32_t column_count;
    khora_column* columns;  // Shares its allocation with `slots`.
    khora_entity* entities; // The start of one allocation that holds every column's data too.
    uint32_t count;
    uint32_t capacity;
    uint64_t watches;   // One bit for each watch whose filter it passes.
    uint64_t signature; // The exclusive or of its scrambled keys.
    bool has_transform;
} khora_table;

typedef struct khora_entity_record {
    uint32_t generation;
    uint32_t table;
    uint32_t row; // For a dead entity, the next free index.
} khora_entity_record;

// A place in a pass over a watch's marks.
typedef struct khora_scan {
    size_t next_block;
    size_t end_block;
    uint64_t marked; // What is left of the block before `next_block`.
} khora_scan;

// Parallel edits write different `marks`, but may share a byte of `summary`.
struct khora_watch {
    khora_world* world;
    khora_watch_desc desc;
    int number;
    uint8_t every_bit;
    uint32_t* known;       // By index: the generation last reported as matching, or 0. Heads the allocation.
    uint8_t* marks;        // By index: what was written. Entering or leaving the filter writes everything.
    atomic_uchar* summary; // By block: 1 if anything in it may be marked.
    size_t capacity;       // A whole number of blocks.
    khora_scan scan;
};

typedef struct khora_node {
    uint32_t parent;
    uint32_t first_child;
    uint64_t verdict; // Scratch for `khora_update_transforms`.
} khora_node;

typedef struct khora_hierarchy {
    khora_node* nodes; // By index. Entities past the capacity have neither parent nor child.
    size_t capacity;
    khora_ring* siblings;
    size_t sibling_capacity;
    uint64_t updates;
} khora_hierarchy;

// Entities of one name share its text, as the copies of a model do.
typedef struct khora_name {
    uint64_t hash;
    uint32_t holders;
    char text[];
} khora_name;

typedef struct khora_names {
    khora_name** texts; // By index.
    size_t capacity;
    khora_ring* namesakes; // Entities whose names hash alike, oldest first.
    size_t namesake_capacity;
    khora_map first_by_hash;
    size_t text_bytes;
} khora_names;

// The last list of components given to `khora_entity_create`, which is usually the next one too.
typedef struct khora_recipe {
    int count;
    uint32_t table;
    uint32_t quick_rows; // Rows below this can be filled from `columns` alone. Zeroed when they or the watches change.
    khora_column columns[KHORA_RECIPE_SIZE];
} khora_recipe;

struct khora_world {
    khora_entity_record* records;
    uint32_t record_count;
    uint32_t record_capacity;
    uint32_t first_free;

    khora_table* tables;
    size_t table_count;
    size_t table_capacity;
    khora_map table_by_signature;
    khora_recipe recipe;

    khora_component_record** components;
    size_t component_count;
    size_t component_capacity;
    khora_map component_by_key; // To its position plus 1.

    khora_query** queries;
    size_t query_count;
    size_t query_capacity;
    khora_watch* watches[KHORA_MAX_WATCHES + 1];

    khora_hierarchy hierarchy;
    khora_names names;
    khora_entity active_camera;
    khora_allocator allocator;
};

// world.c

khora_result khora_world_out_of_memory(khora_error* error);
khora_result khora_world_not_alive(khora_error* error, khora_entity entity);
khora_component_record* khora_find_component(const khora_world* world, khora_component_key key);
khora_result khora_bind_component(khora_world* world, const khora_component_type* type, khora_error* error);

// The capacity after `capacity`, both powers of two.
uint32_t khora_next_capacity(uint32_t capacity);

khora_result khora_grow_records(khora_world* world, khora_error* error);

// table.c

bool khora_add_first_tables(khora_world* world);

// The table that differs from `table` in one bound component, or KHORA_NO_TABLE when out of memory. It may move the
// array of tables.
uint32_t khora_neighbour_table(khora_world* world, uint32_t table, khora_component_key key);

// The caller releases the old `table->entities`, since a value that it is about to store may lie in there.
bool khora_grow_table(khora_world* world, khora_table* table);

// query.c

bool khora_filter_passes(const khora_filter* filter, const khora_table* table);

// watch.c

khora_watch* khora_add_watch(khora_world* world, const khora_watch_desc* desc, int number);
bool khora_grow_watch(khora_watch* watch, size_t capacity);
void khora_subscribe_component(const khora_world* world, khora_component_record* component);
void khora_subscribe_table(const khora_world* world, khora_table* table);

// Tells each of `watches` that an entity's component was written, or, with no component, that it entered or left.
void khora_notify(const khora_world* world, uint64_t watches, const khora_component_record* component, uint32_t index);

// The next marked index, or 0. With `consume` the summary is cleared on the way, and the caller clears each mark.
uint32_t khora_scan_next(const khora_watch* watch, khora_scan* scan, bool consume);

// hierarchy.c

// Destroys all of the entity's descendants, and takes it from its parent.
void khora_leave_hierarchy(khora_world* world, uint32_t index);

// Whether `index` is `root` or below it.
bool khora_is_in_subtree(const khora_hierarchy* hierarchy, uint32_t root, uint32_t index);

// names.c

void khora_forget_name(khora_world* world, uint32_t index);

// transform.c

// Fills in the defaults of a transform that has just been stored, and gives a new one its first world transform.
void khora_finish_transform(const khora_table* table, uint32_t row, bool is_new);

// entity.c

// Destroys one living entity that has no place in the hierarchy.
void khora_erase_entity(khora_world* world, uint32_t index);

// Look-ups on the hot paths.

static inline bool khora_is_current(const khora_world* world, khora_entity entity) {
    return !KHORA_RARELY(entity.index >= world->record_count) &&
           !KHORA_RARELY(world->records[entity.index].generation != entity.generation);
}

static inline bool khora_is_living(const khora_world* world, khora_entity entity) {
    return khora_is_current(world, entity) && world->records[entity.index].table != KHORA_NO_TABLE;
}

// Index 0 gives the zero entity.
static inline khora_entity khora_id_at(const khora_world* world, uint32_t index) {
    return (khora_entity){index, world->records[index].generation};
}

// The slot that holds the key, or else the empty one where it would go.
static inline khora_column* khora_table_slot(const khora_table* table, khora_component_key key) {
    uint32_t place = (uint32_t)(key >> 32);
    khora_column* slot = &table->slots[place & table->slot_mask];
    while (KHORA_RARELY(slot->key != key) && slot->key != 0) {
        slot = &table->slots[++place & table->slot_mask];
    }
    return slot;
}

static inline bool khora_table_has(const khora_table* table, khora_component_key key) {
    return khora_table_slot(table, key)->key != 0;
}

// Null for an empty slot.
static inline void* khora_cell(const khora_column* column, size_t row) {
    return column->data != nullptr ? column->data + row * column->size : nullptr;
}

static inline void khora_notify_write(const khora_world* world, const khora_table* table, const khora_column* column,
                                      uint32_t index) {
    uint64_t watches = table->watches & column->component->watches;
    if (watches != 0) {
        khora_notify(world, watches, column->component, index);
    }
}

static inline khora_node khora_node_at(const khora_hierarchy* hierarchy, uint32_t index) {
    return index < hierarchy->capacity ? hierarchy->nodes[index] : (khora_node){};
}

static inline uint32_t khora_sibling_after(const khora_hierarchy* hierarchy, uint32_t index) {
    uint32_t parent = khora_node_at(hierarchy, index).parent;
    return parent != 0 ? khora_ring_after(hierarchy->siblings, hierarchy->nodes[parent].first_child, index) : 0;
}

// The index after `index` in a walk of the subtree of `root`, or 0.
static inline uint32_t khora_walk_subtree(const khora_hierarchy* hierarchy, uint32_t root, uint32_t index) {
    uint32_t next = khora_node_at(hierarchy, index).first_child;
    for (; next == 0 && index != root && index != 0; index = khora_node_at(hierarchy, index).parent) {
        next = khora_sibling_after(hierarchy, index);
    }
    return next;
}
