// Memory that is handed out piece by piece from any thread, and taken back all at once.
#pragma once

#include "base/system.h"

typedef struct khora_arena_block khora_arena_block;

typedef struct khora_arena {
    khora_arena_block* current;
    size_t used; // Of the current block.
    khora_arena_block* first;
    const khora_allocator* allocator;
    khora_monitor lock;
} khora_arena;

void khora_arena_init(khora_arena* arena, const khora_allocator* allocator);
void khora_arena_destroy(khora_arena* arena);

// Uninitialised, and aligned to a cache line. Null when out of memory.
void* khora_arena_allocate(khora_arena* arena, size_t size);

// Keeps the blocks for reuse. No other thread may be using the arena.
static inline void khora_arena_reset(khora_arena* arena) {
    arena->current = arena->first;
    arena->used = 0;
}
