#include "draw/sort.h"

static void insertion_sort(uint64_t* items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1] >> 32 > item >> 32; place--) {
            items[place] = items[place - 1];
        }
        items[place] = item;
    }
}

static void sort_by_byte(const uint64_t* from, uint64_t* to, size_t count, int shift) {
    uint32_t starts[257] = {};
    for (size_t i = 0; i < count; i++) {
        starts[((from[i] >> shift) & 255) + 1]++;
    }
    for (int byte = 1; byte < 256; byte++) {
        starts[byte] += starts[byte - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[starts[(from[i] >> shift) & 255]++] = from[i];
    }
}

void khora_sort_items(uint64_t* items, uint64_t* spare, size_t count) {
    if (count <= 48) {
        insertion_sort(items, count);
        return;
    }
    for (int shift = 32; shift < 64; shift += 16) {
        sort_by_byte(items, spare, count, shift);
        sort_by_byte(spare, items, count, shift + 8);
    }
}
