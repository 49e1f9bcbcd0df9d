#include "frame/slot_table.h"

#include "base/bits.h"

#include <string.h>

uint32_t khora_slot_key(const char* name) {
    size_t length = strlen(name);
    uint32_t key = (uint32_t)length + 1;
    for (size_t eighth = 0; eighth < 8; eighth++) {
        key = (key ^ (unsigned char)name[length * eighth / 8]) * KHORA_SLOT_PRIME;
    }
    return key;
}

bool khora_slot_table_init(khora_slot_table* table, const khora_allocator* allocator, int capacity) {
    uint32_t bucket_count = 2;
    while (bucket_count < 2 * (uint32_t)capacity) {
        bucket_count *= 2;
    }
    khora_monitor_init(&table->lock);
    table->capacity = capacity;
    table->bucket_mask = bucket_count - 1;
    table->buckets = khora_allocate(allocator, bucket_count, sizeof *table->buckets);
    table->types = khora_allocate(allocator, (size_t)capacity, sizeof *table->types);
    return table->buckets != nullptr && table->types != nullptr;
}

void khora_slot_table_destroy(khora_slot_table* table, const khora_allocator* allocator) {
    khora_release(allocator, table->buckets);
    khora_release(allocator, table->types);
    khora_monitor_destroy(&table->lock);
}

// Leaves `*bucket` at the type, or else at the free bucket where it belongs.
static int search(const khora_slot_table* table, khora_slot_type type, uint32_t* bucket) {
    for (uint32_t probe = type.key ^ type.key >> 16;; probe++) {
        *bucket = probe & table->bucket_mask;
        int index = atomic_load_explicit(&table->buckets[*bucket], memory_order_acquire) - 1;
        if (index < 0 ||
            (table->types[index].key == type.key && strcmp(table->types[index].name.text, type.name) == 0)) {
            return index;
        }
    }
}

int khora_slot_table_find(const khora_slot_table* table, khora_slot_type type) {
    uint32_t bucket = 0;
    return type.name != nullptr ? search(table, type, &bucket) : -1;
}

static int add(khora_slot_table* table, khora_slot_type type, khora_error* error) {
    khora_bound_slot bound = {.key = type.key, .size = type.size, .alignment = type.alignment};
    if (khora_name_set(&bound.name, type.name, "a slot type", error) != KHORA_OK) {
        return -1;
    }
    if (type.key != khora_slot_key(type.name) || !khora_is_power_of_two(type.alignment) ||
        type.alignment > KHORA_CACHE_LINE) {
        khora_fail(error, KHORA_ERROR_MISUSE, "slot %s needs its khora_slot_key and an alignment of at most %d",
                   type.name, KHORA_CACHE_LINE);
        return -1;
    }
    uint32_t bucket = 0;
    khora_monitor_lock(&table->lock);
    int index = search(table, type, &bucket);
    if (index < 0 && table->count < table->capacity) {
        index = table->count++;
        table->types[index] = bound;
        atomic_store_explicit(&table->buckets[bucket], index + 1, memory_order_release);
    }
    khora_monitor_unlock(&table->lock);
    if (index < 0) {
        khora_fail(error, KHORA_ERROR_LIMIT, "no room for slot %s among %d types; raise `max_slot_types`", type.name,
                   table->capacity);
    }
    return index;
}

int khora_slot_table_bind(khora_slot_table* table, khora_slot_type type, khora_error* error) {
    int index = khora_slot_table_find(table, type);
    index = index >= 0 ? index : add(table, type, error);
    if (index >= 0 && !khora_slot_layout_matches(&table->types[index], type)) {
        const khora_bound_slot* bound = &table->types[index];
        khora_fail(error, KHORA_ERROR_MISUSE, "slot %s is declared twice: as %u bytes aligned to %u, and as %u to %u",
                   type.name, bound->size, bound->alignment, type.size, type.alignment);
        return -1;
    }
    return index;
}
