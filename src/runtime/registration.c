#include "runtime/registration.h"

#include "frame/lane_instance.h"
#include "gorna/controller.h"

static bool is_changing(const khora_agent_entry* agent) {
    const khora_roster_change* change = agent->runtime->change;
    while (change != nullptr && change->agent != agent) {
        change = change->outer;
    }
    return change != nullptr;
}

static bool is_governed(const khora_agent_entry* agent) {
    return agent->record.hooks.negotiate != nullptr || agent->record.hooks.report_status != nullptr;
}

static void discard(khora_agent_entry* agent, bool is_initialized) {
    const khora_agent_info* info = &agent->record.hooks.info;
    khora_call call;
    khora_call_init_exclusive(&call, agent);
    call.context.deck = &agent->shard; // The `cleanup` of an unfinished job may write its output, which nobody reads.
    khora_destroy_lanes(&call.context, agent);
    if (is_initialized && info->on_shutdown != nullptr) {
        info->on_shutdown(info->state);
    }
    khora_withdraw_services(agent->runtime, agent->record.id);
    khora_roster_remove(agent->runtime, agent);
    khora_agent_entry_destroy(agent);
}

static khora_result initialize(khora_agent_entry* agent, khora_error* error) {
    const khora_agent_info* info = &agent->record.hooks.info;
    khora_call call;
    khora_call_init_exclusive(&call, agent);
    khora_result result = info->on_initialize != nullptr ? info->on_initialize(info->state, &call.context) : KHORA_OK;
    if (khora_call_leave(&call, agent, result) != KHORA_OK) {
        *error = call.error;
    } else if (!is_governed(agent) ||
               khora_controller_add_agent(agent->runtime->controller, &agent->record, error) == KHORA_OK) {
        return KHORA_OK;
    }
    discard(agent, !khora_is_failure(result));
    return error->code;
}

static khora_agent_entry* enrol(khora_runtime* runtime, const khora_agent* agent, khora_error* error) {
    khora_agent_entry* entry = khora_agent_entry_create(runtime, agent, error);
    if (entry == nullptr) {
        return nullptr;
    }
    if (khora_roster_add(runtime, entry, agent->info.timing.dependencies, error) != KHORA_OK) {
        khora_agent_entry_destroy(entry);
        return nullptr;
    }
    khora_roster_change change = {entry, runtime->change};
    runtime->change = &change;
    khora_result result = initialize(entry, error);
    runtime->change = change.outer;
    return result == KHORA_OK ? entry : nullptr;
}

khora_agent_id khora_add_agent(khora_runtime* runtime, const khora_agent* agent, khora_error* error) {
    if (khora_require_no_frame(runtime, __func__, error) != KHORA_OK) {
        return (khora_agent_id){};
    }
    khora_error cause = {};
    const khora_agent_entry* entry = enrol(runtime, agent, &cause);
    if (entry == nullptr) {
        khora_fail(error, cause.code, "cannot add agent %.200s: %s",
                   agent->info.name != nullptr ? agent->info.name : "without a name", cause.message);
        return (khora_agent_id){};
    }
    return entry->record.id;
}

khora_result khora_remove_agent(khora_runtime* runtime, khora_agent_id agent, khora_error* error) {
    khora_agent_entry* entry = khora_require_agent(runtime, agent, __func__, error);
    if (entry == nullptr || khora_require_no_frame(runtime, __func__, error) != KHORA_OK) {
        return KHORA_ERROR_MISUSE;
    }
    if (is_changing(entry)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "cannot remove agent %s while it is starting or shutting down",
                          entry->name.text);
    }
    khora_roster_change change = {entry, runtime->change};
    runtime->change = &change;
    if (is_governed(entry)) {
        khora_controller_remove_agent(runtime->controller, &entry->record);
    }
    discard(entry, true);
    runtime->change = change.outer;
    return KHORA_OK;
}

void khora_remove_all_agents(khora_runtime* runtime) {
    while (runtime->roster.newest != nullptr) {
        khora_remove_agent(runtime, runtime->roster.newest->record.id, nullptr);
    }
}
