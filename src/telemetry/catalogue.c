#include "telemetry/catalogue.h"

#include <string.h>

static int* find_place(const khora_catalogue* catalogue, int owner, const char* name) {
    size_t mask = catalogue->table_size - 1;
    uint64_t hash = khora_hash((uint64_t)owner + 2, name, strlen(name));
    for (size_t place = (hash ^ hash >> 32) & mask;; place = (place + 1) & mask) {
        int number = catalogue->table[place] - 1;
        if (number < 0 ||
            (catalogue->entries[number].owner == owner && strcmp(catalogue->entries[number].name, name) == 0)) {
            return &catalogue->table[place];
        }
    }
}

static bool grow_table(khora_catalogue* catalogue) {
    size_t size = catalogue->table_size > 0 ? 2 * catalogue->table_size : 256;
    int* table = khora_allocate(nullptr, size, sizeof *table);
    if (table == nullptr) {
        return false;
    }
    khora_release(nullptr, catalogue->table);
    catalogue->table = table;
    catalogue->table_size = size;
    for (int i = 0; i < catalogue->count; i++) {
        *find_place(catalogue, catalogue->entries[i].owner, catalogue->entries[i].name) = i + 1;
    }
    return true;
}

int khora_catalogue_find(khora_catalogue* catalogue, int owner, const char* name) {
    if (2 * (size_t)catalogue->count >= catalogue->table_size && !grow_table(catalogue)) {
        return -1;
    }
    int* place = find_place(catalogue, owner, name);
    if (*place == 0 && catalogue->count < KHORA_MOST_NAMES &&
        KHORA_RESERVE(nullptr, catalogue->entries, catalogue->capacity, catalogue->count + 1)) {
        size_t size = strlen(name) + 1;
        char* copy = khora_allocate_uninitialized(nullptr, size, 1);
        if (copy != nullptr) {
            catalogue->entries[catalogue->count] = (khora_catalogue_entry){memcpy(copy, name, size), owner};
            *place = ++catalogue->count;
        }
    }
    return *place - 1;
}

void khora_catalogue_destroy(khora_catalogue* catalogue) {
    for (int i = 0; i < catalogue->count; i++) {
        khora_release(nullptr, catalogue->entries[i].name);
    }
    khora_release(nullptr, catalogue->entries);
    khora_release(nullptr, catalogue->table);
}
