// The registered agents: by id, by name, and as a graph of dependencies.
#pragma once

#include "frame/agent_entry.h"

// A name that an agent has or depends on.
struct khora_name_node {
    khora_agent_entry* agent;
    khora_edge* dependants;
    khora_name_node* next; // In its bucket.
    khora_name name;
};

enum {
    KHORA_FLAG_BLOCKED = 1,      // It does not run again in this frame.
    KHORA_FLAG_REFUSED = 2,      // A store refused one of its writes.
    KHORA_FLAG_HOLDS_INPUTS = 4, // Its `lane_inputs` need emptying.
};

// All that a frame touches of a quiet agent, kept dense so that the entry itself stays out of the cache.
typedef struct khora_agent_mark {
    atomic_uchar outcome;
    atomic_uchar flags;
} khora_agent_mark;

typedef struct khora_roster_place {
    khora_agent_entry* agent;
    uint32_t generation;
} khora_roster_place;

typedef struct khora_roster {
    khora_agent_mark* marks; // By the index of an id, as `places` are.
    khora_roster_place* places;
    size_t place_count;
    size_t place_capacity;
    size_t mark_capacity;
    size_t first_free; // No place before it is free.
    khora_agent_entry* newest;
    khora_name_node** buckets;
    size_t bucket_count;
    size_t node_count;
    uint64_t serial; // Counts registrations and graph walks.
} khora_roster;

// Gives the agent its id and links its dependencies, unless that would duplicate a name or make an impossible order.
khora_result khora_roster_add(khora_runtime* runtime, khora_agent_entry* agent, const khora_dependency* dependencies,
                              khora_error* error);
void khora_roster_remove(khora_runtime* runtime, khora_agent_entry* agent);

// Once it is empty.
void khora_roster_destroy(khora_roster* roster, const khora_allocator* allocator);

static inline khora_agent_entry* khora_roster_get(const khora_roster* roster, khora_agent_id id) {
    bool matches = id.index < roster->place_count && roster->places[id.index].generation == id.generation;
    return matches ? roster->places[id.index].agent : nullptr;
}

static inline void khora_roster_raise(const khora_roster* roster, khora_agent_id id, unsigned char flags) {
    atomic_fetch_or(&roster->marks[id.index].flags, flags);
}

// The agent, or null with an error that names the public function.
khora_agent_entry* khora_require_agent(const khora_runtime* runtime, khora_agent_id id, const char* function,
                                       khora_error* error);
