// The slot types that one runtime knows. Each gets an index, which every store uses.
#pragma once

#include "base/name.h"
#include "base/system.h"

#include <khora/slots.h>

#include <stdatomic.h>

typedef struct khora_bound_slot {
    uint32_t key;
    uint32_t size;
    uint32_t alignment;
    khora_name name;
} khora_bound_slot;

// It never moves or shrinks, so that finding a type takes no lock.
typedef struct khora_slot_table {
    atomic_int count;
    int capacity;
    uint32_t bucket_mask;
    atomic_int* buckets; // An index plus one, or zero.
    khora_bound_slot* types;
    khora_monitor lock;
} khora_slot_table;

// The table can be destroyed whether or not this succeeds.
bool khora_slot_table_init(khora_slot_table* table, const khora_allocator* allocator, int capacity);
void khora_slot_table_destroy(khora_slot_table* table, const khora_allocator* allocator);

// The index of the type with this name, whatever its layout, or -1.
int khora_slot_table_find(const khora_slot_table* table, khora_slot_type type);

// The type's index, which is made if need be, or -1 with an error.
int khora_slot_table_bind(khora_slot_table* table, khora_slot_type type, khora_error* error);

static inline bool khora_slot_layout_matches(const khora_bound_slot* bound, khora_slot_type type) {
    return bound->size == type.size && bound->alignment == type.alignment;
}
