#include "base/arena.h"

enum { FIRST_BLOCK_SIZE = 16 * 1024 };

struct khora_arena_block {
    khora_arena_block* next;
    size_t size;
    alignas(KHORA_CACHE_LINE) char bytes[];
};

void khora_arena_init(khora_arena* arena, const khora_allocator* allocator) {
    *arena = (khora_arena){.allocator = allocator};
    khora_monitor_init(&arena->lock);
}

void khora_arena_destroy(khora_arena* arena) {
    while (arena->first != nullptr) {
        khora_arena_block* block = arena->first;
        arena->first = block->next;
        khora_release(arena->allocator, block);
    }
    khora_monitor_destroy(&arena->lock);
}

// Blocks at least double, so a frame whose requests come in a new order soon fits in the last one alone.
static bool move_to_next_block(khora_arena* arena, size_t size) {
    khora_arena_block** link = arena->current != nullptr ? &arena->current->next : &arena->first;
    if (*link == nullptr) {
        size_t doubled = arena->current != nullptr ? 2 * arena->current->size : FIRST_BLOCK_SIZE;
        size_t block_size = size > doubled ? size : doubled;
        khora_arena_block* block = khora_allocate_uninitialized(arena->allocator, sizeof *block + block_size, 1);
        if (block == nullptr) {
            return false;
        }
        block->next = nullptr;
        block->size = block_size;
        *link = block;
    }
    arena->current = *link;
    arena->used = 0;
    return true;
}

void* khora_arena_allocate(khora_arena* arena, size_t size) {
    if (size > PTRDIFF_MAX) {
        return nullptr;
    }
    size = (size + KHORA_CACHE_LINE - 1) / KHORA_CACHE_LINE * KHORA_CACHE_LINE;
    void* memory = nullptr;
    khora_monitor_lock(&arena->lock);
    do {
        if (arena->current != nullptr && size <= arena->current->size - arena->used) {
            memory = arena->current->bytes + arena->used;
            arena->used += size;
        }
    } while (memory == nullptr && move_to_next_block(arena, size));
    khora_monitor_unlock(&arena->lock);
    return memory;
}
