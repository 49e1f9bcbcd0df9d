// Sorting by depth, without allocating.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// An item that sorts by `rank` and carries `value`.
static inline uint64_t sort_item(uint32_t rank, uint32_t value) {
    return (uint64_t)rank << 32 | value;
}

// A key that rises with `value`.
static inline uint32_t float_key(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

// A stable sort by rising rank. `spare` has as much room as `items`.
void khora_sort_items(uint64_t* items, uint64_t* spare, size_t count);
