// The inside of `khora_slots`: values by slot index, over an optional parent.
#pragma once

#include <khora/frame.h>

#include <stdatomic.h>

typedef enum khora_store_kind {
    KHORA_STORE_VIEW,       // Holds nothing, and refuses every write.
    KHORA_STORE_FRAME,      // Values live in the frame's arena.
    KHORA_STORE_SHARD,      // As above, and takes only the slots that its agent declared.
    KHORA_STORE_BLACKBOARD, // As above, but every put makes a new copy, so that a reader never sees half of one.
    KHORA_STORE_LASTING,    // Values have memory of their own, which is kept when they are removed.
} khora_store_kind;

typedef struct khora_cell {
    _Atomic(void*) value;
    void* memory;            // For a lasting store.
    khora_agent_id provider; // For a service that an agent put while it started.
} khora_cell;

struct khora_slots {
    khora_runtime* runtime;
    const khora_slots* parent;
    khora_cell* cells; // Made at the first write, since most stores never get one.
    atomic_int filled;
    khora_store_kind kind;
    const char* description;      // For messages, as in "the deck".
    const khora_agent_id* writer; // The agent that answers for a refused write, or null.
};

static inline khora_slots khora_store_view(const khora_slots* store, const char* description,
                                           const khora_agent_id* writer) {
    return (khora_slots){.runtime = store->runtime, .parent = store, .description = description, .writer = writer};
}

// Needed ahead of time only by a store that several threads write, or that is merged into.
bool khora_store_reserve(khora_slots* store);
void khora_store_destroy(khora_slots* store);

// Removes every value, and hands them to `heir` if there is one. That must be a frame store, as must `store` then.
void khora_store_empty(khora_slots* store, khora_slots* heir);

static inline bool khora_store_is_empty(const khora_slots* store) {
    return atomic_load_explicit(&store->filled, memory_order_relaxed) == 0;
}

static inline void khora_store_clear(khora_slots* store) {
    if (!khora_store_is_empty(store)) {
        khora_store_empty(store, nullptr);
    }
}

// Removes the services that the agent provided, since they may point into its state.
void khora_withdraw_services(khora_runtime* runtime, khora_agent_id agent);

// Lists the names of the slots that the store itself holds.
void khora_store_describe(const khora_slots* store, char* text, size_t size);
