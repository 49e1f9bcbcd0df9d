#include "frame/roster.h"

#include "frame/dependencies.h"
#include "frame/scheduler.h"

#include <math.h>
#include <string.h>

static khora_name_node** find_node(const khora_roster* roster, const char* name) {
    khora_name_node** link = &roster->buckets[khora_hash(0, name, strlen(name)) % roster->bucket_count];
    while (*link != nullptr && strcmp((*link)->name.text, name) != 0) {
        link = &(*link)->next;
    }
    return link;
}

static bool grow_buckets(khora_roster* roster, const khora_allocator* allocator) {
    khora_roster grown = {.bucket_count = 2 * roster->bucket_count + 31};
    grown.buckets = khora_allocate(allocator, grown.bucket_count, sizeof *grown.buckets);
    if (grown.buckets == nullptr) {
        return false;
    }
    for (size_t i = 0; i < roster->bucket_count; i++) {
        while (roster->buckets[i] != nullptr) {
            khora_name_node* node = roster->buckets[i];
            roster->buckets[i] = node->next;
            node->next = nullptr;
            *find_node(&grown, node->name.text) = node;
        }
    }
    khora_release(allocator, roster->buckets);
    roster->buckets = grown.buckets;
    roster->bucket_count = grown.bucket_count;
    return true;
}

static khora_name_node* node_for(khora_runtime* runtime, const char* text, khora_error* error) {
    khora_roster* roster = &runtime->roster;
    khora_name name;
    if (khora_name_set(&name, text, "a dependency", error) != KHORA_OK) {
        return nullptr;
    }
    if (roster->node_count < roster->bucket_count || grow_buckets(roster, &runtime->desc.allocator)) {
        khora_name_node** link = find_node(roster, text);
        if (*link != nullptr) {
            return *link;
        }
        *link = khora_allocate(&runtime->desc.allocator, 1, sizeof **link);
        if (*link != nullptr) {
            (*link)->name = name;
            roster->node_count++;
            return *link;
        }
    }
    khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    return nullptr;
}

static void release_if_unused(khora_runtime* runtime, khora_name_node* node) {
    if (node->agent == nullptr && node->dependants == nullptr) {
        *find_node(&runtime->roster, node->name.text) = node->next;
        runtime->roster.node_count--;
        khora_release(&runtime->desc.allocator, node);
    }
}

static khora_result link_agent(khora_runtime* runtime, khora_agent_entry* agent, const khora_dependency* dependencies,
                               khora_error* error) {
    khora_name_node* node = node_for(runtime, agent->name.text, error);
    if (node == nullptr) {
        return error->code;
    }
    if (node->agent != nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "there is already an agent of that name");
    }
    node->agent = agent;
    agent->node = node;
    for (int i = 0; i < agent->record.hooks.info.timing.dependency_count; i++) {
        if ((unsigned)dependencies[i].kind > KHORA_DEPENDENCY_PARALLEL) {
            return khora_fail(error, KHORA_ERROR_MISUSE, "a dependency's `kind` is not one of the named values");
        }
        khora_name_node* target = node_for(runtime, dependencies[i].agent, error);
        if (target == nullptr) {
            return error->code;
        }
        agent->edges[i] = (khora_edge){target, agent, dependencies[i].kind, target->dependants};
        target->dependants = &agent->edges[i];
    }
    return KHORA_OK;
}

// Also undoes a `link_agent` that failed half-way.
static void unlink_agent(khora_runtime* runtime, khora_agent_entry* agent) {
    for (int i = 0; i < agent->record.hooks.info.timing.dependency_count && agent->edges[i].target != nullptr; i++) {
        khora_edge** link = &agent->edges[i].target->dependants;
        while (*link != &agent->edges[i]) {
            link = &(*link)->next;
        }
        *link = agent->edges[i].next;
        release_if_unused(runtime, agent->edges[i].target);
    }
    if (agent->node != nullptr) {
        agent->node->agent = nullptr;
        release_if_unused(runtime, agent->node);
    }
}

static khora_result give_id(khora_runtime* runtime, khora_agent_entry* agent, khora_error* error) {
    khora_roster* roster = &runtime->roster;
    while (roster->first_free < roster->place_count && roster->places[roster->first_free].agent != nullptr) {
        roster->first_free++;
    }
    size_t index = roster->first_free;
    if (!KHORA_RESERVE(&runtime->desc.allocator, roster->places, roster->place_capacity, index + 1) ||
        !KHORA_RESERVE(&runtime->desc.allocator, roster->marks, roster->mark_capacity, index + 1)) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    roster->place_count += index == roster->place_count;
    roster->places[index].agent = agent;
    roster->marks[index] = (khora_agent_mark){};
    agent->record.id = (khora_agent_id){(uint32_t)index, ++roster->places[index].generation};
    agent->serial = ++roster->serial;
    agent->older = roster->newest;
    if (agent->older != nullptr) {
        agent->older->newer = agent;
    }
    roster->newest = agent;
    return KHORA_OK;
}

khora_result khora_roster_add(khora_runtime* runtime, khora_agent_entry* agent, const khora_dependency* dependencies,
                              khora_error* error) {
    if (link_agent(runtime, agent, dependencies, error) != KHORA_OK ||
        khora_check_dependencies(runtime, agent, error) != KHORA_OK || give_id(runtime, agent, error) != KHORA_OK) {
        unlink_agent(runtime, agent);
        return error->code;
    }
    runtime->schedule.is_current = false;
    return KHORA_OK;
}

void khora_roster_remove(khora_runtime* runtime, khora_agent_entry* agent) {
    khora_roster* roster = &runtime->roster;
    size_t index = agent->record.id.index;
    unlink_agent(runtime, agent);
    *(agent->newer != nullptr ? &agent->newer->older : &roster->newest) = agent->older;
    if (agent->older != nullptr) {
        agent->older->newer = agent->newer;
    }
    roster->places[index].agent = nullptr;
    roster->first_free = index < roster->first_free ? index : roster->first_free;
    runtime->schedule.is_current = false;
}

void khora_roster_destroy(khora_roster* roster, const khora_allocator* allocator) {
    khora_release(allocator, roster->marks);
    khora_release(allocator, roster->places);
    khora_release(allocator, roster->buckets);
}

khora_agent_entry* khora_require_agent(const khora_runtime* runtime, khora_agent_id id, const char* function,
                                       khora_error* error) {
    khora_agent_entry* agent = khora_roster_get(&runtime->roster, id);
    if (agent == nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "%s needs an agent, but the id is zero or its agent was removed",
                   function);
    }
    return agent;
}

khora_agent_id khora_find_agent(const khora_runtime* runtime, const char* name) {
    const khora_roster* roster = &runtime->roster;
    const khora_name_node* node = name != nullptr && roster->bucket_count > 0 ? *find_node(roster, name) : nullptr;
    return node != nullptr && node->agent != nullptr ? node->agent->record.id : (khora_agent_id){};
}

const char* khora_agent_name(const khora_runtime* runtime, khora_agent_id agent) {
    const khora_agent_entry* entry = khora_roster_get(&runtime->roster, agent);
    return entry != nullptr ? entry->name.text : nullptr;
}

void* khora_agent_state(const khora_runtime* runtime, khora_agent_id agent, const char* type) {
    const khora_agent_entry* entry = khora_roster_get(&runtime->roster, agent);
    return entry != nullptr && type != nullptr && strcmp(entry->state_type.text, type) == 0 ? entry->user_state
                                                                                            : nullptr;
}

khora_outcome khora_agent_outcome(const khora_runtime* runtime, khora_agent_id agent) {
    const khora_roster* roster = &runtime->roster;
    return khora_roster_get(roster, agent) != nullptr ? (khora_outcome)roster->marks[agent.index].outcome
                                                      : KHORA_OUTCOME_NONE;
}

khora_result khora_set_counter(khora_runtime* runtime, khora_agent_id agent, int counter, float value,
                               khora_error* error) {
    khora_agent_entry* entry = khora_require_agent(runtime, agent, __func__, error);
    if (entry == nullptr) {
        return KHORA_ERROR_MISUSE;
    }
    int count = entry->record.hooks.info.counter_count;
    if (counter < 0 || counter >= count || !isfinite(value) || value < 0) {
        return khora_fail(error, KHORA_ERROR_MISUSE,
                          "cannot set counter %d to %g: agent %s has %d, and each is finite and not negative", counter,
                          (double)value, entry->name.text, count);
    }
    entry->record.counters[counter] = value;
    return KHORA_OK;
}

void khora_report_strategy(const khora_engine_context* context, int strategy) {
    khora_agent_entry* entry = khora_roster_get(&context->runtime->roster, context->agent);
    if (entry != nullptr && strategy >= 0 && strategy < KHORA_MAX_STRATEGIES) {
        entry->record.ran_strategy = strategy;
    }
}

void khora_report_thread_load(const khora_engine_context* context, float share) {
    khora_agent_entry* entry = khora_roster_get(&context->runtime->roster, context->agent);
    if (entry != nullptr && share >= 0 && share <= KHORA_MAX_THREADS) {
        entry->record.thread_load = share;
    }
}
