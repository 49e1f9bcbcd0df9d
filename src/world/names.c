// Names, and finding entities by them.
#include "world/storage.h"

#include <string.h>

static khora_name* name_at(const khora_names* names, uint32_t index) {
    return index < names->capacity ? names->texts[index] : nullptr;
}

// The entity that has had the name for longest, or 0.
static uint32_t find_holder(const khora_names* names, const char* text, uint64_t hash) {
    uint32_t first = khora_map_get(&names->first_by_hash, hash);
    uint32_t index = first;
    while (index != 0 && strcmp(names->texts[index]->text, text) != 0) {
        index = khora_ring_after(names->namesakes, first, index);
    }
    return index;
}

void khora_forget_name(khora_world* world, uint32_t index) {
    khora_names* names = &world->names;
    khora_name* name = name_at(names, index);
    if (name == nullptr) {
        return;
    }
    uint32_t first = khora_map_get(&names->first_by_hash, name->hash);
    khora_map_put(&names->first_by_hash, name->hash, khora_ring_remove(names->namesakes, first, index));
    names->texts[index] = nullptr;
    if (--name->holders == 0) {
        names->text_bytes -= sizeof *name + strlen(name->text) + 1;
        khora_release(&world->allocator, name);
    }
}

// A new name has no holders yet. Null when out of memory.
static khora_name* find_or_make_name(khora_world* world, const char* text) {
    size_t length = strlen(text);
    uint64_t hash = khora_hash(0, text, length);
    uint32_t holder = find_holder(&world->names, text, hash);
    if (holder != 0) {
        return world->names.texts[holder];
    }
    khora_name* name = khora_allocate_uninitialized(&world->allocator, 1, sizeof *name + length + 1);
    if (name != nullptr) {
        *name = (khora_name){.hash = hash};
        memcpy(name->text, text, length + 1);
        world->names.text_bytes += sizeof *name + length + 1;
    }
    return name;
}

khora_result khora_set_name(khora_world* world, khora_entity entity, const char* name, khora_error* error) {
    if (!khora_is_living(world, entity)) {
        return khora_world_not_alive(error, entity);
    }
    if (name == nullptr || name[0] == '\0') {
        khora_forget_name(world, entity.index);
        return KHORA_OK;
    }
    khora_names* names = &world->names;
    const khora_allocator* allocator = &world->allocator;
    bool has_room = KHORA_RESERVE(allocator, names->namesakes, names->namesake_capacity, entity.index + 1) &&
                    KHORA_RESERVE(allocator, names->texts, names->capacity, entity.index + 1) &&
                    khora_map_reserve(&names->first_by_hash, allocator);
    khora_name* shared = has_room ? find_or_make_name(world, name) : nullptr;
    if (shared == nullptr) {
        return khora_world_out_of_memory(error);
    }
    if (shared != names->texts[entity.index]) {
        khora_forget_name(world, entity.index);
        names->texts[entity.index] = shared;
        shared->holders++;
        uint32_t first = khora_map_get(&names->first_by_hash, shared->hash);
        khora_map_put(&names->first_by_hash, shared->hash, khora_ring_append(names->namesakes, first, entity.index));
    }
    return KHORA_OK;
}

const char* khora_entity_name(const khora_world* world, khora_entity entity) {
    const khora_name* name = khora_is_living(world, entity) ? name_at(&world->names, entity.index) : nullptr;
    return name != nullptr ? name->text : "";
}

khora_entity khora_find_entity(const khora_world* world, const char* name) {
    return khora_id_at(world, find_holder(&world->names, name, khora_hash(0, name, strlen(name))));
}

// A name that only one entity has needs no search of the subtree.
khora_entity khora_find_descendant(const khora_world* world, khora_entity root, const char* name) {
    khora_entity holder = khora_find_entity(world, name);
    if (holder.index == 0 || !khora_is_living(world, root)) {
        return (khora_entity){};
    }
    const khora_name* wanted = world->names.texts[holder.index];
    if (wanted->holders == 1) {
        return khora_is_in_subtree(&world->hierarchy, root.index, holder.index) ? holder : (khora_entity){};
    }
    uint32_t index = root.index;
    while (index != 0 && name_at(&world->names, index) != wanted) {
        index = khora_walk_subtree(&world->hierarchy, root.index, index);
    }
    return khora_id_at(world, index);
}
