// Change detection. A change marks one byte for each watch that cares; what it amounts to is worked out when the watch
// is read, by comparing the entity with what was last reported.
#include "world/storage.h"

#include <string.h>

static int lowest_bit(uint64_t bits) {
#ifdef __GNUC__
    return __builtin_ctzll(bits);
#else
    int bit = 0;
    while ((bits >> bit & 1) == 0) {
        bit++;
    }
    return bit;
#endif
}

void khora_notify(const khora_world* world, uint64_t watches, const khora_component_record* component, uint32_t index) {
    for (; watches != 0; watches &= watches - 1) {
        int number = lowest_bit(watches);
        khora_watch* watch = world->watches[number];
        watch->marks[index] |= component != nullptr ? component->watch_bits[number] : watch->every_bit;

        // Read first, so that threads do not take the cache line from one another.
        atomic_uchar* summary = &watch->summary[index / KHORA_WATCH_BLOCK];
        if (atomic_load_explicit(summary, memory_order_relaxed) == 0) {
            atomic_store_explicit(summary, 1, memory_order_relaxed);
        }
    }
}

// The bits of `written` that stand for `key`, or for any component if that is 0.
static uint8_t written_bits(const khora_watch_desc* desc, khora_component_key key) {
    const khora_component_key* lists[] = {desc->filter.with, desc->optional};
    unsigned bits = 0;
    for (int list = 0; list < KHORA_COUNT(lists); list++) {
        for (int i = 0; i < 4 && lists[list][i] != 0; i++) {
            bits |= (unsigned)(key == 0 || key == lists[list][i]) << (4 * list + i);
        }
    }
    return (uint8_t)bits;
}

void khora_subscribe_component(const khora_world* world, khora_component_record* component) {
    component->watches = 0;
    for (int i = 0; i < KHORA_COUNT(world->watches); i++) {
        component->watch_bits[i] =
            world->watches[i] != nullptr ? written_bits(&world->watches[i]->desc, component->key) : 0;
        component->watches |= (uint64_t)(component->watch_bits[i] != 0) << i;
    }
}

void khora_subscribe_table(const khora_world* world, khora_table* table) {
    table->watches = 0;
    for (int i = 0; i < KHORA_COUNT(world->watches); i++) {
        bool passes = world->watches[i] != nullptr && khora_filter_passes(&world->watches[i]->desc.filter, table);
        table->watches |= (uint64_t)passes << i;
    }
}

static void subscribe_all(khora_world* world) {
    world->recipe.quick_rows = 0;
    for (size_t i = 0; i < world->component_count; i++) {
        khora_subscribe_component(world, world->components[i]);
    }
    for (size_t i = KHORA_BARE_TABLE; i < world->table_count; i++) {
        khora_subscribe_table(world, &world->tables[i]);
    }
}

bool khora_grow_watch(khora_watch* watch, size_t capacity) {
    if (capacity <= watch->capacity) {
        return true;
    }
    size_t block_size = KHORA_WATCH_BLOCK * (sizeof *watch->known + sizeof *watch->marks) + sizeof *watch->summary;
    uint32_t* known = khora_allocate(&watch->world->allocator, capacity / KHORA_WATCH_BLOCK, block_size);
    if (known == nullptr) {
        return false;
    }
    uint8_t* marks = (uint8_t*)(known + capacity);
    if (watch->capacity > 0) {
        memcpy(known, watch->known, watch->capacity * sizeof *known);
        memcpy(marks, watch->marks, watch->capacity);
        memcpy(marks + capacity, watch->marks + watch->capacity, watch->capacity / KHORA_WATCH_BLOCK);
    }
    khora_release(&watch->world->allocator, watch->known);
    watch->known = known;
    watch->marks = marks;
    watch->summary = (atomic_uchar*)(marks + capacity);
    watch->capacity = capacity;
    return true;
}

khora_watch* khora_add_watch(khora_world* world, const khora_watch_desc* desc, int number) {
    khora_watch* watch = khora_allocate(&world->allocator, 1, sizeof *watch);
    if (watch == nullptr) {
        return nullptr;
    }
    // A watch with no `with` has no use for bit 0, which then gives entering and leaving something to mark.
    *watch = (khora_watch){.world = world, .desc = *desc, .number = number, .every_bit = written_bits(desc, 0) | 1};
    if (!khora_grow_watch(watch, world->record_capacity)) {
        khora_release(&world->allocator, watch);
        return nullptr;
    }
    world->watches[number] = watch;
    subscribe_all(world);
    for (uint32_t i = 1; i < world->record_count; i++) {
        khora_notify(world, world->tables[world->records[i].table].watches & (1ULL << number), nullptr, i);
    }
    return watch;
}

khora_watch* khora_watch_create(khora_world* world, const khora_watch_desc* desc, khora_error* error) {
    for (int number = 0; number < KHORA_MAX_WATCHES; number++) {
        if (world->watches[number] == nullptr) {
            khora_watch* watch = khora_add_watch(world, desc, number);
            if (watch == nullptr) {
                khora_world_out_of_memory(error);
            }
            return watch;
        }
    }
    khora_fail(error, KHORA_ERROR_LIMIT, "a world has at most %d watches (KHORA_MAX_WATCHES)", KHORA_MAX_WATCHES);
    return nullptr;
}

void khora_watch_destroy(khora_watch* watch) {
    if (watch == nullptr) {
        return;
    }
    khora_world* world = watch->world;
    world->watches[watch->number] = nullptr;
    subscribe_all(world);
    khora_release(&world->allocator, watch->known);
    khora_release(&world->allocator, watch);
}

// Bit i says whether byte i of the eight is not zero.
static uint64_t nonzero_bytes(const uint8_t* bytes) {
    uint64_t word = (uint64_t)bytes[0] | (uint64_t)bytes[1] << 8 | (uint64_t)bytes[2] << 16 | (uint64_t)bytes[3] << 24 |
                    (uint64_t)bytes[4] << 32 | (uint64_t)bytes[5] << 40 | (uint64_t)bytes[6] << 48 |
                    (uint64_t)bytes[7] << 56;
    const uint64_t low = 0x7F7F7F7F7F7F7F7FULL;
    uint64_t tops = (((word & low) + low) | word) & ~low;
    return (tops >> 7) * 0x0102040810204080ULL >> 56;
}

static uint64_t marked_in_block(const khora_watch* watch, size_t block) {
    uint64_t marked = 0;
    for (size_t i = 0; i < KHORA_WATCH_BLOCK; i += 8) {
        marked |= nonzero_bytes(watch->marks + block * KHORA_WATCH_BLOCK + i) << i;
    }
    return marked;
}

uint32_t khora_scan_next(const khora_watch* watch, khora_scan* scan, bool consume) {
    while (scan->marked == 0) {
        const uint8_t* summary = watch->marks + watch->capacity;
        const uint8_t* found = memchr(summary + scan->next_block, 1, scan->end_block - scan->next_block);
        if (found == nullptr) {
            return 0;
        }
        size_t block = (size_t)(found - summary);
        if (consume) {
            atomic_store_explicit(&watch->summary[block], 0, memory_order_relaxed);
        }
        scan->marked = marked_in_block(watch, block);
        scan->next_block = block + 1;
    }
    size_t index = (scan->next_block - 1) * KHORA_WATCH_BLOCK + lowest_bit(scan->marked);
    scan->marked &= scan->marked - 1;
    return (uint32_t)index;
}

// The entity's generation if it matches, and otherwise 0.
static uint32_t matching_generation(const khora_watch* watch, uint32_t index) {
    const khora_entity_record* record = &watch->world->records[index];
    return (watch->world->tables[record->table].watches >> watch->number & 1) != 0 ? record->generation : 0;
}

bool khora_watch_next(khora_watch* watch, khora_change* change) {
    watch->scan.end_block = watch->capacity / KHORA_WATCH_BLOCK;
    for (uint32_t index = 0; (index = khora_scan_next(watch, &watch->scan, true)) != 0;) {
        uint32_t known = watch->known[index];
        uint32_t current = matching_generation(watch, index);
        if (known != 0 && known != current) {
            // The mark stays and is read again, in case a new entity has the index.
            watch->known[index] = 0;
            watch->scan.marked |= 1ULL << (index % KHORA_WATCH_BLOCK);
            *change = (khora_change){.entity = {index, known}, .kind = KHORA_REMOVED};
            return true;
        }
        uint8_t written = watch->marks[index];
        watch->marks[index] = 0;
        if (current != 0 && written != 0) {
            watch->known[index] = current;
            *change = (khora_change){{index, current}, known == 0 ? KHORA_ADDED : KHORA_CHANGED, written};
            return true;
        }
    }
    watch->scan = (khora_scan){};
    return false;
}

void khora_watch_ignore(khora_watch* watch, khora_entity entity) {
    if (khora_is_living(watch->world, entity) && watch->known[entity.index] == entity.generation &&
        matching_generation(watch, entity.index) != 0) {
        watch->marks[entity.index] = 0;
    }
}
