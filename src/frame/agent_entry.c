#include "frame/agent_entry.h"

#include "frame/scheduler.h"

#include <math.h>
#include <string.h>

static bool is_list(const void* items, int count) {
    return count == 0 || (count > 0 && items != nullptr);
}

static const char* find_mistake(const khora_runtime* runtime, const khora_agent* agent) {
    const khora_agent_info* info = &agent->info;
    const khora_timing* timing = &info->timing;
    if (agent->execute == nullptr) {
        return "it has no `execute`";
    }
    if (!is_list(timing->dependencies, timing->dependency_count) ||
        !is_list((const void*)timing->modes, timing->mode_count) ||
        !is_list(info->deck_writes, info->deck_write_count) ||
        !is_list((const void*)info->counters, info->counter_count)) {
        return "a list is missing, or its count is negative";
    }
    if (info->counter_count > KHORA_MAX_COUNTERS) {
        return "it has more than KHORA_MAX_COUNTERS counters";
    }
    if ((timing->phases & ~runtime->phases.all) != 0) {
        return "it names a phase that does not exist";
    }
    if ((unsigned)timing->importance > KHORA_OPTIONAL || (unsigned)info->access > KHORA_ACCESS_ISOLATED) {
        return "its `importance` or `access` is not one of the named values";
    }
    if (!isfinite(timing->priority) || !isfinite(info->weight) || info->weight < 0) {
        return "its `priority` must be finite, and its `weight` finite and not negative";
    }
    if (agent->publish == nullptr && agent->published_size > 0) {
        return "it has a `published_size` but no `publish`";
    }
    return nullptr;
}

static khora_result copy_names(khora_name* names, const char* const* texts, int count, const char* owner,
                               khora_error* error) {
    khora_result result = KHORA_OK;
    for (int i = 0; i < count && result == KHORA_OK; i++) {
        result = khora_name_set(&names[i], texts[i], owner, error);
    }
    return result;
}

static khora_result copy_lists(khora_agent_entry* entry, const khora_agent_info* info, khora_error* error) {
    const khora_allocator* allocator = &entry->runtime->desc.allocator;
    entry->written_slots = khora_allocate(allocator, (size_t)info->deck_write_count, sizeof *entry->written_slots);
    entry->edges = khora_allocate(allocator, (size_t)info->timing.dependency_count, sizeof *entry->edges);
    entry->modes = khora_allocate(allocator, (size_t)info->timing.mode_count, sizeof *entry->modes);
    if (entry->written_slots == nullptr || entry->edges == nullptr || entry->modes == nullptr) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    for (int i = 0; i < info->deck_write_count; i++) {
        entry->written_slots[i] = khora_slot_table_bind(&entry->runtime->slot_table, info->deck_writes[i], error);
        if (entry->written_slots[i] < 0) {
            return error->code;
        }
    }
    if (copy_names(entry->modes, info->timing.modes, info->timing.mode_count, "a mode", error) != KHORA_OK ||
        copy_names(entry->counter_names, info->counters, info->counter_count, "a counter", error) != KHORA_OK ||
        copy_names(&entry->state_type, &info->state_type, info->state_type != nullptr, "a type", error) != KHORA_OK) {
        return error->code;
    }
    return KHORA_OK;
}

// Points the record at our copies, and at nothing of the caller's.
static void fill_record(khora_agent_entry* entry, const khora_agent* agent) {
    entry->record = (khora_agent_record){.hooks = *agent, .measured_frame = UINT64_MAX};
    khora_agent_info* info = &entry->record.hooks.info;
    for (int i = 0; i < KHORA_MAX_COUNTERS; i++) {
        entry->counters[i] = entry->counter_names[i].text;
    }
    info->name = entry->name.text;
    info->state_type = entry->state_type.text;
    info->counters = entry->counters;
    info->deck_writes = nullptr;
    info->timing.dependencies = nullptr;
    info->timing.modes = nullptr;
    info->timing.phases = info->timing.phases != 0 ? info->timing.phases : KHORA_PHASE_OUTPUT;
    info->weight = info->weight > 0 ? info->weight : 1;
}

khora_agent_entry* khora_agent_entry_create(khora_runtime* runtime, const khora_agent* agent, khora_error* error) {
    khora_name name;
    if (khora_name_set(&name, agent->info.name, "an agent", error) != KHORA_OK) {
        return nullptr;
    }
    const char* mistake = find_mistake(runtime, agent);
    if (mistake != nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "%s", mistake);
        return nullptr;
    }
    khora_agent_entry* entry = khora_allocate(&runtime->desc.allocator, 1, sizeof *entry);
    if (entry == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
        return nullptr;
    }
    entry->runtime = runtime;
    entry->name = name;
    entry->user_state = agent->info.state;
    entry->has_choices = agent->negotiate != nullptr;
    const khora_agent_id* id = &entry->record.id;
    entry->shard = (khora_slots){.runtime = runtime, .parent = &runtime->deck, .kind = KHORA_STORE_SHARD, .writer = id};
    entry->lane_inputs = (khora_slots){.runtime = runtime, .kind = KHORA_STORE_FRAME, .writer = id};
    fill_record(entry, agent);
    if (copy_lists(entry, &agent->info, error) != KHORA_OK) {
        khora_agent_entry_destroy(entry);
        return nullptr;
    }
    return entry;
}

void khora_agent_entry_destroy(khora_agent_entry* agent) {
    const khora_allocator* allocator = &agent->runtime->desc.allocator;
    khora_store_destroy(&agent->shard);
    khora_store_destroy(&agent->lane_inputs);
    khora_release(allocator, agent->written_slots);
    khora_release(allocator, agent->edges);
    khora_release(allocator, agent->modes);
    khora_release(allocator, agent);
}

bool khora_agent_runs_in_mode(const khora_agent_entry* agent, const char* mode) {
    int count = agent->record.hooks.info.timing.mode_count;
    for (int i = 0; i < count; i++) {
        if (strcmp(agent->modes[i].text, mode) == 0) {
            return true;
        }
    }
    return count == 0;
}

khora_agent_entry* khora_edge_predecessor(const khora_edge* edge) {
    return edge->kind != KHORA_DEPENDENCY_PARALLEL ? edge->target->agent : nullptr;
}

void khora_agent_publish(khora_agent_record* agent, void* published) {
    if (agent->hooks.publish != nullptr) {
        khora_agent_entry* entry = (khora_agent_entry*)agent;
        khora_call call;
        khora_call_init(&call, entry->runtime);
        khora_call_enter(&call, entry);
        call.context.lane_inputs = nullptr;
        agent->hooks.publish(agent->hooks.info.state, &call.context, published);
    }
}
