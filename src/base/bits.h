#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>
#endif

// The index of the lowest set bit. There must be one.
static inline int khora_lowest_bit(uint64_t bits) {
#ifdef _MSC_VER
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
#else
    return __builtin_ctzll(bits);
#endif
}

static inline bool khora_is_power_of_two(uint64_t number) {
    return number != 0 && (number & (number - 1)) == 0;
}
