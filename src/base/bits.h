#pragma once

#include <stdint.h>

// The index of the lowest set bit. There must be one.
static inline int khora_lowest_bit(uint64_t bits) {
    return __builtin_ctzll(bits);
}

static inline bool khora_is_power_of_two(uint64_t number) {
    return number != 0 && (number & (number - 1)) == 0;
}
