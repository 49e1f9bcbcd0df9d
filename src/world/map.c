#include "world/map.h"

// Where the key is, or else where it would go.
static size_t probe(const khora_map* map, uint64_t key) {
    size_t mask = map->capacity - 1;
    size_t place = khora_scramble(key) & mask;
    while (map->entries[place].value != 0 && map->entries[place].key != key) {
        place = (place + 1) & mask;
    }
    return place;
}

uint32_t khora_map_get(const khora_map* map, uint64_t key) {
    return map->count > 0 ? map->entries[probe(map, key)].value : 0;
}

bool khora_map_reserve(khora_map* map, const khora_allocator* allocator) {
    if (2 * (map->count + 1) <= map->capacity) {
        return true;
    }
    khora_map grown = {.capacity = map->capacity > 0 ? 2 * map->capacity : 16, .count = map->count};
    grown.entries = khora_allocate(allocator, grown.capacity, sizeof *grown.entries);
    if (grown.entries == nullptr) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].value != 0) {
            grown.entries[probe(&grown, map->entries[i].key)] = map->entries[i];
        }
    }
    khora_release(allocator, map->entries);
    *map = grown;
    return true;
}

// The entries that follow a gap may have probed past it, so each is placed again.
static void close_gap(khora_map* map, size_t gap) {
    size_t mask = map->capacity - 1;
    for (size_t place = (gap + 1) & mask; map->entries[place].value != 0; place = (place + 1) & mask) {
        khora_map_entry entry = map->entries[place];
        map->entries[place].value = 0;
        map->entries[probe(map, entry.key)] = entry;
    }
}

void khora_map_put(khora_map* map, uint64_t key, uint32_t value) {
    size_t place = probe(map, key);
    map->count -= map->entries[place].value != 0;
    map->count += value != 0;
    map->entries[place] = (khora_map_entry){key, value};
    if (value == 0) {
        close_gap(map, place);
    }
}

uint32_t khora_ring_append(khora_ring* rings, uint32_t first, uint32_t member) {
    if (first == 0) {
        rings[member] = (khora_ring){member, member};
        return member;
    }
    uint32_t last = rings[first].previous;
    rings[member] = (khora_ring){.next = first, .previous = last};
    rings[last].next = member;
    rings[first].previous = member;
    return first;
}

uint32_t khora_ring_remove(khora_ring* rings, uint32_t first, uint32_t member) {
    khora_ring ring = rings[member];
    if (ring.next == member) {
        return 0;
    }
    rings[ring.previous].next = ring.next;
    rings[ring.next].previous = ring.previous;
    return first == member ? ring.next : first;
}
