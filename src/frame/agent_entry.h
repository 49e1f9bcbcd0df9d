// One registered agent: a checked copy of its description, and what the scheduler keeps for it.
#pragma once

#include "base/name.h"
#include "frame/agent_record.h"
#include "frame/store.h"

typedef struct khora_agent_entry khora_agent_entry;
typedef struct khora_name_node khora_name_node;

// One dependency. The edges to a name are chained from its node, which finds an agent's dependants.
typedef struct khora_edge {
    khora_name_node* target;
    khora_agent_entry* owner;
    khora_dependency_kind kind;
    struct khora_edge* next;
} khora_edge;

struct khora_agent_entry {
    khora_agent_record record;
    khora_runtime* runtime;
    void* user_state; // Differs from the hooks' state in a stock agent.
    khora_slots shard;
    khora_slots lane_inputs;
    khora_lane_instance* lanes; // The newest first.
    int* written_slots;         // The index of each of `deck_writes`.
    khora_edge* edges;          // One for each dependency.
    khora_name_node* node;
    khora_agent_entry* older;
    khora_agent_entry* newer;
    uint64_t serial;  // Its place in the order of registration.
    bool has_choices; // Its time may change with any budget, so it is timed in every frame.
    uint64_t failures;
    _Atomic uint64_t refusals;

    // Scratch for walks over the dependency graph.
    uint64_t visit;
    khora_agent_entry* came_from;
    int next_edge;
    int rank;
    int blockers;
    int wave;

    khora_name name;
    khora_name state_type;
    khora_name counter_names[KHORA_MAX_COUNTERS];
    const char* counters[KHORA_MAX_COUNTERS];
    khora_name* modes;
};

// Checks and copies the description, but for its dependencies, which the roster links.
khora_agent_entry* khora_agent_entry_create(khora_runtime* runtime, const khora_agent* agent, khora_error* error);
void khora_agent_entry_destroy(khora_agent_entry* agent);

bool khora_agent_runs_in_mode(const khora_agent_entry* agent, const char* mode);

// The agent that an edge orders before its owner, if it is registered.
khora_agent_entry* khora_edge_predecessor(const khora_edge* edge);
