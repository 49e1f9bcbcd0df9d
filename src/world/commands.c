// Deferred changes. Recording is a short copy under a spin lock; the order is settled when they are applied.
#include "world/storage.h"

#include <string.h>

typedef enum command_kind { CREATE, DESTROY, SET, REMOVE } command_kind;

typedef struct command {
    uint64_t order;
    command_kind kind;
    khora_entity entity; // For CREATE, the parent.
    size_t first_value;
    int value_count;
} command;

struct khora_commands {
    atomic_bool locked;
    bool out_of_memory;
    command* list;
    size_t count;
    size_t capacity;
    command* spare; // The other half of the merge sort.
    size_t spare_capacity;
    khora_component_value* values; // Their names and data are still the caller's until `point_at_copies`.
    size_t value_count;
    size_t value_capacity;
    char* bytes; // Each value's name and data, in the order of `values`.
    size_t byte_count;
    size_t byte_capacity;
    khora_allocator allocator;
};

khora_commands* khora_commands_create(const khora_allocator* allocator, khora_error* error) {
    khora_commands* commands = khora_allocate(allocator, 1, sizeof *commands);
    if (commands == nullptr) {
        khora_world_out_of_memory(error);
    } else if (allocator != nullptr) {
        commands->allocator = *allocator;
    }
    return commands;
}

void khora_commands_destroy(khora_commands* commands) {
    if (commands != nullptr) {
        khora_allocator allocator = commands->allocator;
        khora_release(&allocator, commands->list);
        khora_release(&allocator, commands->spare);
        khora_release(&allocator, commands->values);
        khora_release(&allocator, commands->bytes);
        khora_release(&allocator, commands);
    }
}

static bool append_bytes(khora_commands* commands, const void* bytes, size_t size) {
    if (!KHORA_RESERVE(&commands->allocator, commands->bytes, commands->byte_capacity, commands->byte_count + size)) {
        return false;
    }
    memcpy(commands->bytes + commands->byte_count, bytes, size);
    commands->byte_count += size;
    return true;
}

static bool append_value(khora_commands* commands, const khora_component_value* value) {
    if (!KHORA_RESERVE(&commands->allocator, commands->values, commands->value_capacity, commands->value_count + 1)) {
        return false;
    }
    commands->values[commands->value_count++] = *value;
    const char* name = value->type.name != nullptr ? value->type.name : "";
    return append_bytes(commands, name, strlen(name) + 1) &&
           (value->data == nullptr || append_bytes(commands, value->data, value->type.size));
}

static void record(khora_commands* commands, command entry, const khora_component_value* values) {
    while (atomic_exchange_explicit(&commands->locked, true, memory_order_acquire)) {
        while (atomic_load_explicit(&commands->locked, memory_order_relaxed)) {
        }
    }
    entry.first_value = commands->value_count;
    bool stored = KHORA_RESERVE(&commands->allocator, commands->list, commands->capacity, commands->count + 1) &&
                  KHORA_RESERVE(&commands->allocator, commands->spare, commands->spare_capacity, commands->count + 1);
    for (int i = 0; stored && i < entry.value_count; i++) {
        stored = append_value(commands, &values[i]);
    }
    if (stored) {
        commands->list[commands->count++] = entry;
    }
    commands->out_of_memory |= !stored;
    atomic_store_explicit(&commands->locked, false, memory_order_release);
}

void khora_defer_create(khora_commands* commands, uint64_t order, khora_entity parent,
                        const khora_component_value* values, int count) {
    record(commands, (command){.order = order, .kind = CREATE, .entity = parent, .value_count = count}, values);
}

void khora_defer_destroy(khora_commands* commands, uint64_t order, khora_entity entity) {
    record(commands, (command){.order = order, .kind = DESTROY, .entity = entity}, nullptr);
}

void khora_defer_set(khora_commands* commands, uint64_t order, khora_entity entity, khora_component_value value) {
    record(commands, (command){.order = order, .kind = SET, .entity = entity, .value_count = 1}, &value);
}

void khora_defer_remove(khora_commands* commands, uint64_t order, khora_entity entity, khora_component_key key) {
    khora_component_value value = {.type.key = key};
    record(commands, (command){.order = order, .kind = REMOVE, .entity = entity, .value_count = 1}, &value);
}

static void point_at_copies(khora_commands* commands) {
    const char* next = commands->bytes;
    for (size_t i = 0; i < commands->value_count; i++) {
        khora_component_value* value = &commands->values[i];
        value->type.name = next;
        next += strlen(next) + 1;
        if (value->data != nullptr) {
            value->data = next;
            next += value->type.size;
        }
    }
}

static void merge(const command* from, command* to, size_t begin, size_t middle, size_t end) {
    size_t left = begin;
    size_t right = middle;
    for (size_t i = begin; i < end; i++) {
        bool take_left = left < middle && (right == end || from[left].order <= from[right].order);
        to[i] = from[take_left ? left++ : right++];
    }
}

// A merge sort, because it must be stable and may not allocate, and qsort promises neither.
static const command* sort_commands(khora_commands* commands) {
    command* from = commands->list;
    command* to = commands->spare;
    size_t count = commands->count;
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t begin = 0; begin < count; begin += 2 * width) {
            size_t middle = begin + width < count ? begin + width : count;
            merge(from, to, begin, middle, middle + width < count ? middle + width : count);
        }
        command* merged = to;
        to = from;
        from = merged;
    }
    return from;
}

static khora_result create_under(khora_world* world, khora_entity parent, const khora_component_value* values,
                                 int count, khora_error* error) {
    khora_entity entity = khora_entity_create(world, values, count, error);
    if (entity.index == 0) {
        return error->code;
    }
    khora_result result = parent.index != 0 ? khora_set_parent(world, entity, parent, error) : KHORA_OK;
    if (result != KHORA_OK) {
        khora_entity_destroy(world, entity);
    }
    return result;
}

static khora_result apply(const khora_commands* commands, const command* entry, khora_world* world,
                          khora_error* error) {
    bool needs_entity = entry->kind != CREATE || entry->entity.index != 0;
    if (needs_entity && !khora_is_living(world, entry->entity)) {
        return KHORA_OK;
    }
    switch (entry->kind) {
    case CREATE:
        return create_under(world, entry->entity,
                            entry->value_count > 0 ? &commands->values[entry->first_value] : nullptr,
                            entry->value_count, error);
    case SET:
        return khora_component_set(world, entry->entity, &commands->values[entry->first_value], error);
    case REMOVE:
        return khora_component_remove(world, entry->entity, commands->values[entry->first_value].type.key, error);
    case DESTROY:
        khora_entity_destroy(world, entry->entity);
    }
    return KHORA_OK;
}

khora_result khora_commands_apply(khora_commands* commands, khora_world* world, khora_error* error) {
    khora_result result = KHORA_OK;
    if (commands->out_of_memory) {
        result = khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "ran out of memory while recording deferred changes");
    } else {
        point_at_copies(commands);
        const command* sorted = sort_commands(commands);
        khora_error failure = {};
        for (size_t i = 0; i < commands->count; i++) {
            if (apply(commands, &sorted[i], world, &failure) != KHORA_OK && result == KHORA_OK) {
                result = khora_fail(error, failure.code, "%s", failure.message);
            }
        }
    }
    commands->count = 0;
    commands->value_count = 0;
    commands->byte_count = 0;
    commands->out_of_memory = false;
    return result;
}
