#include "frame/store.h"

#include "base/bits.h"
#include "frame/scheduler.h"

#include <stdio.h>
#include <string.h>

static void* own_value(const khora_slots* store, int index) {
    return store->cells != nullptr ? atomic_load_explicit(&store->cells[index].value, memory_order_acquire) : nullptr;
}

static const void* visible_value(const khora_slots* store, int index) {
    const void* value = nullptr;
    for (; store != nullptr && value == nullptr; store = store->parent) {
        value = own_value(store, index);
    }
    return value;
}

static void set_value(khora_slots* store, int index, void* value) {
    const void* old = atomic_exchange(&store->cells[index].value, value);
    if ((old == nullptr) != (value == nullptr)) {
        atomic_fetch_add(&store->filled, value != nullptr ? 1 : -1);
    }
}

static khora_agent_entry* writer_of(const khora_slots* store) {
    return store->writer != nullptr ? khora_roster_get(&store->runtime->roster, *store->writer) : nullptr;
}

// A mistake repeats every frame, so it is logged ever more rarely.
static void* refuse(const khora_slots* store, const char* reason) {
    khora_runtime* runtime = store->runtime;
    khora_agent_entry* agent = writer_of(store);
    if (agent != nullptr) {
        khora_roster_raise(&runtime->roster, agent->record.id, KHORA_FLAG_REFUSED);
    }
    if (khora_is_power_of_two(++*(agent != nullptr ? &agent->refusals : &runtime->refusals))) {
        khora_log(&runtime->desc.logger, KHORA_LOG_ERROR, "%s%s%s: %s", agent != nullptr ? "agent " : "",
                  agent != nullptr ? agent->name.text : "", agent != nullptr ? "" : store->description, reason);
    }
    return nullptr;
}

static bool is_declared(const khora_agent_entry* agent, int index) {
    for (int i = 0; agent != nullptr && i < agent->record.hooks.info.deck_write_count; i++) {
        if (agent->written_slots[i] == index) {
            return true;
        }
    }
    return false;
}

// The slot's index, or -1 once the refusal is logged.
static int admit(const khora_slots* store, khora_slot_type type) {
    khora_error error;
    int index = khora_slot_table_bind(&store->runtime->slot_table, type, &error);
    if (index >= 0 && store->kind == KHORA_STORE_VIEW) {
        khora_fail(&error, KHORA_ERROR_MISUSE, "cannot write %s: %s", type.name, store->description);
    } else if (index >= 0 && store->kind == KHORA_STORE_SHARD && !is_declared(writer_of(store), index)) {
        khora_fail(&error, KHORA_ERROR_MISUSE, "cannot write %s to the deck: it is not in `deck_writes`", type.name);
    } else if (index >= 0) {
        return index;
    }
    refuse(store, error.message);
    return -1;
}

static void* memory_for(khora_slots* store, int index, size_t size) {
    if (!khora_store_reserve(store)) {
        return nullptr;
    }
    khora_cell* cell = &store->cells[index];
    if (store->kind == KHORA_STORE_LASTING) {
        cell->memory =
            cell->memory != nullptr ? cell->memory : khora_allocate(&store->runtime->desc.allocator, 1, size);
        return cell->memory;
    }
    void* value = store->kind != KHORA_STORE_BLACKBOARD ? own_value(store, index) : nullptr;
    return value != nullptr ? value : khora_arena_allocate(&store->runtime->frame.arena, size);
}

// A null `value` writes zeros.
static void* write_value(khora_slots* store, int index, size_t size, const void* value) {
    void* memory = memory_for(store, index, size);
    if (memory == nullptr) {
        return refuse(store, "out of memory for a slot");
    }
    if (value != nullptr) {
        memmove(memory, value, size);
    } else {
        memset(memory, 0, size);
    }
    set_value(store, index, memory);
    const khora_runtime* runtime = store->runtime;
    if (store == &runtime->services) {
        store->cells[index].provider =
            runtime->change != nullptr ? runtime->change->agent->record.id : (khora_agent_id){};
    }
    if (store->kind == KHORA_STORE_FRAME && store->writer != nullptr) {
        khora_roster_raise(&runtime->roster, *store->writer, KHORA_FLAG_HOLDS_INPUTS);
    }
    return memory;
}

const void* khora_slots_get(const khora_slots* slots, khora_slot_type type) {
    int index = slots != nullptr ? khora_slot_table_find(&slots->runtime->slot_table, type) : -1;
    if (index >= 0 && !khora_slot_layout_matches(&slots->runtime->slot_table.types[index], type)) {
        index = admit(slots, type); // Reports the clash.
    }
    return index >= 0 ? visible_value(slots, index) : nullptr;
}

void* khora_slots_put(khora_slots* slots, khora_slot_type type, const void* value) {
    int index = slots != nullptr ? admit(slots, type) : -1;
    return index >= 0 ? write_value(slots, index, type.size, value) : nullptr;
}

void* khora_slots_edit(khora_slots* slots, khora_slot_type type) {
    int index = slots != nullptr ? admit(slots, type) : -1;
    if (index < 0) {
        return nullptr;
    }
    void* value = own_value(slots, index);
    return value != nullptr ? value : write_value(slots, index, type.size, visible_value(slots->parent, index));
}

void khora_slots_remove(khora_slots* slots, khora_slot_type type) {
    int index = slots != nullptr ? admit(slots, type) : -1;
    if (index >= 0 && slots->cells != nullptr) {
        set_value(slots, index, nullptr);
    }
}

bool khora_store_reserve(khora_slots* store) {
    if (store->cells == nullptr) {
        const khora_runtime* runtime = store->runtime;
        store->cells =
            khora_allocate(&runtime->desc.allocator, (size_t)runtime->slot_table.capacity, sizeof *store->cells);
    }
    return store->cells != nullptr;
}

void khora_store_destroy(khora_slots* store) {
    if (store->cells == nullptr) {
        return;
    }
    const khora_runtime* runtime = store->runtime;
    for (int index = 0; index < runtime->slot_table.capacity; index++) {
        khora_release(&runtime->desc.allocator, store->cells[index].memory);
    }
    khora_release(&runtime->desc.allocator, store->cells);
}

void khora_store_empty(khora_slots* store, khora_slots* heir) {
    for (int index = 0; !khora_store_is_empty(store); index++) {
        void* value = own_value(store, index);
        if (value == nullptr) {
            continue;
        }
        set_value(store, index, nullptr);
        if (heir != nullptr) {
            set_value(heir, index, value);
        }
    }
}

void khora_withdraw_services(khora_runtime* runtime, khora_agent_id agent) {
    khora_slots* services = &runtime->services;
    for (int index = 0; services->cells != nullptr && index < runtime->slot_table.count; index++) {
        khora_agent_id provider = services->cells[index].provider;
        if (provider.index == agent.index && provider.generation == agent.generation) {
            set_value(services, index, nullptr);
        }
    }
}

void khora_store_describe(const khora_slots* store, char* text, size_t size) {
    const khora_slot_table* table = &store->runtime->slot_table;
    text[0] = '\0';
    for (int index = 0; index < table->count; index++) {
        if (own_value(store, index) != nullptr) {
            size_t used = strlen(text);
            snprintf(text + used, size - used, "%s%s", used > 0 ? ", " : "", table->types[index].name.text);
        }
    }
}
