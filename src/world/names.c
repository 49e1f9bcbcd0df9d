#include "world/storage.h"

#include <string.h>

static uint64_t hash_name(const char* name) {
    return khora_hash(0, name, strlen(name));
}

void khora_forget_name(khora_world* world, uint32_t index) {
    khora_names* names = &world->names;
    if (index >= names->capacity || names->texts[index] == NULL) {
        return;
    }
    uint64_t hash = hash_name(names->texts[index]);
    uint32_t first = khora_map_get(&names->first_by_hash, hash);
    khora_map_put(&names->first_by_hash, hash, khora_ring_remove(names->namesakes, first, index));
    names->text_bytes -= strlen(names->texts[index]) + 1;
    khora_release(&world->allocator, names->texts[index]);
    names->texts[index] = NULL;
}

khora_result khora_set_name(khora_world* world, khora_entity entity, const char* name, khora_error* error) {
    if (!khora_is_living(world, entity)) {
        return khora_world_not_alive(error, entity);
    }
    if (name == NULL || name[0] == '\0') {
        khora_forget_name(world, entity.index);
        return KHORA_OK;
    }
    if (strcmp(name, khora_entity_name(world, entity)) == 0) {
        return KHORA_OK;
    }
    khora_names* names = &world->names;
    const khora_allocator* allocator = &world->allocator;
    size_t size = strlen(name) + 1;
    bool has_room = KHORA_RESERVE(allocator, names->namesakes, names->namesake_capacity, entity.index + 1) &&
                    KHORA_RESERVE(allocator, names->texts, names->capacity, entity.index + 1) &&
                    khora_map_reserve(&names->first_by_hash, allocator);
    char* text = has_room ? khora_allocate_uninitialized(allocator, size, 1) : NULL;
    if (text == NULL) {
        return khora_world_out_of_memory(error);
    }
    memcpy(text, name, size);
    khora_forget_name(world, entity.index);
    names->texts[entity.index] = text;
    names->text_bytes += size;
    uint64_t hash = hash_name(text);
    uint32_t first = khora_map_get(&names->first_by_hash, hash);
    khora_map_put(&names->first_by_hash, hash, khora_ring_append(names->namesakes, first, entity.index));
    return KHORA_OK;
}

const char* khora_entity_name(const khora_world* world, khora_entity entity) {
    bool may_have_one = khora_is_living(world, entity) && entity.index < world->names.capacity;
    return may_have_one && world->names.texts[entity.index] != NULL ? world->names.texts[entity.index] : "";
}

khora_entity khora_find_entity(const khora_world* world, const char* name) {
    const khora_names* names = &world->names;
    uint32_t first = khora_map_get(&names->first_by_hash, hash_name(name));
    uint32_t index = first;
    while (index != 0 && strcmp(names->texts[index], name) != 0) {
        index = khora_ring_after(names->namesakes, first, index);
    }
    return khora_id_at(world, index);
}

khora_entity khora_find_descendant(const khora_world* world, khora_entity root, const char* name) {
    khora_entity entity = khora_is_living(world, root) && name[0] != '\0' ? root : (khora_entity){0};
    while (entity.index != 0 && strcmp(khora_entity_name(world, entity), name) != 0) {
        entity = khora_next_descendant(world, root, entity);
    }
    return entity;
}
