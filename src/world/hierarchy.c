// Parents and children. Nothing here recurses, so depth costs no stack.
#include "world/storage.h"

static void detach(khora_hierarchy* hierarchy, uint32_t index) {
    khora_node* node = &hierarchy->nodes[index];
    if (node->parent != 0) {
        khora_node* parent = &hierarchy->nodes[node->parent];
        parent->first_child = khora_ring_remove(hierarchy->siblings, parent->first_child, index);
        node->parent = 0;
    }
}

void khora_leave_hierarchy(khora_world* world, uint32_t index) {
    khora_hierarchy* hierarchy = &world->hierarchy;
    uint32_t current = index;
    while (hierarchy->nodes[index].first_child != 0) {
        while (hierarchy->nodes[current].first_child != 0) {
            current = hierarchy->nodes[current].first_child;
        }
        uint32_t leaf = current;
        current = hierarchy->nodes[leaf].parent;
        detach(hierarchy, leaf);
        khora_erase_entity(world, leaf);
    }
    detach(hierarchy, index);
}

// Climbing from `index` takes no more steps to reach `root` than the subtree has members. Counting those alongside
// keeps it cheap to build a long chain from either end.
bool khora_is_in_subtree(const khora_hierarchy* hierarchy, uint32_t root, uint32_t index) {
    for (uint32_t member = root; member != 0 && index != 0; member = khora_walk_subtree(hierarchy, root, member)) {
        if (index == root) {
            return true;
        }
        index = khora_node_at(hierarchy, index).parent;
    }
    return false;
}

// Gives both entities a transform, or neither.
static khora_result require_transforms(khora_world* world, khora_entity child, khora_entity parent,
                                       khora_error* error) {
    khora_component_value identity = khora_transform_value(nullptr);
    bool child_lacks = !khora_transform_has(world, child);
    khora_result result = child_lacks ? khora_component_set(world, child, &identity, error) : KHORA_OK;
    if (result == KHORA_OK && !khora_transform_has(world, parent)) {
        result = khora_component_set(world, parent, &identity, error);
        if (result != KHORA_OK && child_lacks) {
            khora_transform_remove(world, child); // Cannot fail: the row that it left is still free.
        }
    }
    return result;
}

static khora_result prepare_link(khora_world* world, khora_entity child, khora_entity parent, khora_error* error) {
    khora_hierarchy* hierarchy = &world->hierarchy;
    if (!khora_is_living(world, parent)) {
        return khora_world_not_alive(error, parent);
    }
    if (khora_is_in_subtree(hierarchy, child.index, parent.index)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "making entity %u a child of entity %u would form a cycle",
                          (unsigned)child.index, (unsigned)parent.index);
    }
    if (!KHORA_RESERVE(&world->allocator, hierarchy->siblings, hierarchy->sibling_capacity, world->record_count) ||
        !KHORA_RESERVE(&world->allocator, hierarchy->nodes, hierarchy->capacity, world->record_count)) {
        return khora_world_out_of_memory(error);
    }
    return require_transforms(world, child, parent, error);
}

khora_result khora_set_parent(khora_world* world, khora_entity child, khora_entity parent, khora_error* error) {
    khora_hierarchy* hierarchy = &world->hierarchy;
    if (!khora_is_living(world, child)) {
        return khora_world_not_alive(error, child);
    }
    khora_result result = parent.index != 0 ? prepare_link(world, child, parent, error) : KHORA_OK;
    if (result != KHORA_OK || child.index >= hierarchy->capacity) {
        return result;
    }
    detach(hierarchy, child.index);
    if (parent.index != 0) {
        khora_node* node = &hierarchy->nodes[parent.index];
        node->first_child = khora_ring_append(hierarchy->siblings, node->first_child, child.index);
        hierarchy->nodes[child.index].parent = parent.index;
    }
    khora_transform_edit(world, child); // The same transform now means another place.
    return KHORA_OK;
}

// A dead entity counts as index 0, which has no relatives.
static uint32_t living_index(const khora_world* world, khora_entity entity) {
    return khora_is_living(world, entity) ? entity.index : 0;
}

khora_entity khora_parent(const khora_world* world, khora_entity entity) {
    return khora_id_at(world, khora_node_at(&world->hierarchy, living_index(world, entity)).parent);
}

khora_entity khora_first_child(const khora_world* world, khora_entity entity) {
    return khora_id_at(world, khora_node_at(&world->hierarchy, living_index(world, entity)).first_child);
}

khora_entity khora_next_sibling(const khora_world* world, khora_entity entity) {
    return khora_id_at(world, khora_sibling_after(&world->hierarchy, living_index(world, entity)));
}

khora_entity khora_next_root(const khora_world* world, khora_entity after) {
    for (uint64_t index = (uint64_t)after.index + 1; index < world->record_count; index++) {
        if (khora_node_at(&world->hierarchy, (uint32_t)index).parent == 0 &&
            world->records[index].table != KHORA_NO_TABLE) {
            return khora_id_at(world, (uint32_t)index);
        }
    }
    return (khora_entity){};
}

khora_entity khora_next_descendant(const khora_world* world, khora_entity root, khora_entity current) {
    return khora_id_at(world, khora_walk_subtree(&world->hierarchy, root.index, living_index(world, current)));
}
