#include "frame/dependencies.h"

#include "frame/scheduler.h"

static khora_result describe_cycle(const khora_agent_entry* start, const khora_agent_entry* last, khora_error* error) {
    khora_fail(error, KHORA_ERROR_MISUSE, "%s", start->name.text);
    for (const khora_agent_entry* agent = last; agent != nullptr; agent = agent->came_from) {
        khora_fail(error, KHORA_ERROR_MISUSE, "%s -> %s", agent->name.text, error->message);
    }
    return khora_fail(error, KHORA_ERROR_MISUSE, "its dependencies form a cycle: %s", error->message);
}

// Depth first and without recursion, since a chain may be thousands long.
static khora_result find_cycle(khora_roster* roster, khora_agent_entry* start, khora_error* error) {
    uint64_t visit = ++roster->serial;
    khora_agent_entry* agent = start;
    while (agent != nullptr) {
        if (agent->next_edge == agent->record.hooks.info.timing.dependency_count) {
            agent = agent->came_from;
            continue;
        }
        khora_agent_entry* next = khora_edge_predecessor(&agent->edges[agent->next_edge++]);
        if (next == start) {
            return describe_cycle(start, agent, error);
        }
        if (next != nullptr && next->visit != visit) {
            next->visit = visit;
            next->came_from = agent;
            next->next_edge = 0;
            agent = next;
        }
    }
    return KHORA_OK;
}

static khora_result check_phases(const khora_runtime* runtime, const khora_edge* edge, khora_error* error) {
    const khora_agent_entry* needed = edge->target->agent;
    if (edge->kind != KHORA_DEPENDENCY_HARD || needed == nullptr) {
        return KHORA_OK;
    }
    const khora_phase_list* phases = &runtime->phases;
    int early = khora_phase_list_first(phases, edge->owner->record.hooks.info.timing.phases);
    int late = khora_phase_list_first(phases, needed->record.hooks.info.timing.phases);
    if (late <= early) {
        return KHORA_OK;
    }
    return khora_fail(error, KHORA_ERROR_MISUSE, "%s runs in %s, so it cannot depend on %s, which first runs in %s",
                      edge->owner->name.text, khora_phase_name(runtime, phases->order[early]), needed->name.text,
                      khora_phase_name(runtime, phases->order[late]));
}

khora_result khora_check_dependencies(khora_runtime* runtime, khora_agent_entry* agent, khora_error* error) {
    // Only an agent that something depends on can close a cycle.
    khora_result result = agent->node->dependants != nullptr ? find_cycle(&runtime->roster, agent, error) : KHORA_OK;
    for (int i = 0; result == KHORA_OK && i < agent->record.hooks.info.timing.dependency_count; i++) {
        result = check_phases(runtime, &agent->edges[i], error);
    }
    for (const khora_edge* edge = agent->node->dependants; result == KHORA_OK && edge != nullptr; edge = edge->next) {
        result = check_phases(runtime, edge, error);
    }
    return result;
}
