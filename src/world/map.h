// Two small containers of indices, in which 0 means none.
#pragma once

#include <khora/base.h>

typedef struct khora_map_entry {
    uint64_t key;
    uint32_t value;
} khora_map_entry;

// From 64-bit keys to indices, by linear probing.
typedef struct khora_map {
    khora_map_entry* entries;
    size_t capacity; // A power of two.
    size_t count;
} khora_map;

// Spreads a key's bits, so that neither sums of keys nor their low bits follow a pattern.
static inline uint64_t khora_scramble(uint64_t key) {
    key = (key ^ (key >> 32)) * 0x9E3779B97F4A7C15ULL;
    key = (key ^ (key >> 29)) * 0xBF58476D1CE4E5B9ULL;
    return key ^ (key >> 32);
}

uint32_t khora_map_get(const khora_map* map, uint64_t key);

// Makes room for one more key.
bool khora_map_reserve(khora_map* map, const khora_allocator* allocator);

// A new key needs room. The value 0 removes the key.
void khora_map_put(khora_map* map, uint64_t key, uint32_t value);

// One member's place in a circular list. The list itself is just the index of its first member.
typedef struct khora_ring {
    uint32_t next;
    uint32_t previous;
} khora_ring;

// Both return the list's first member afterwards.
uint32_t khora_ring_append(khora_ring* rings, uint32_t first, uint32_t member);
uint32_t khora_ring_remove(khora_ring* rings, uint32_t first, uint32_t member);

static inline uint32_t khora_ring_after(const khora_ring* rings, uint32_t first, uint32_t member) {
    return rings[member].next != first ? rings[member].next : 0;
}
