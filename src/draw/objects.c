// Following the world: making and freeing each entity's objects.
#include "draw/drawing.h"

void khora_note_change(khora_drawing* drawing, khora_box box) {
    if (khora_box_is_empty(box)) {
        return;
    }
    if (drawing->change_count < MAX_CHANGES) {
        drawing->changes[drawing->change_count++] = box;
    } else {
        drawing->changes[MAX_CHANGES - 1] = khora_box_union(drawing->changes[MAX_CHANGES - 1], box);
    }
}

static void free_objects(khora_drawing* drawing, entity_entry* entry) {
    object_table* objects = &drawing->objects;
    khora_box left = khora_box_empty();
    for (; entry->object_count > 0; entry->object_count--) {
        uint32_t slot = entry->first_object;
        object_link* link = &objects->links[slot];
        left = khora_box_union(left, object_bounds(objects, slot));
        set_object_bounds(objects, slot, khora_box_empty());
        khora_release_kind(&drawing->kinds, link->kind);
        entry->first_object = link->next;
        link->next = objects->first_free;
        objects->first_free = slot;
        objects->live_count--;
        objects->moved_while_measuring = true;
    }
    if (!(entry->flags & KIND_NO_SHADOW)) {
        khora_note_change(drawing, left);
    }
}

// Slots come a block at a time, and the lowest is used first.
static bool add_block(object_table* objects, const khora_allocator* allocator) {
    size_t count = objects->slot_count + BLOCK_SIZE;
    if (!KHORA_RESERVE(allocator, objects->blocks, objects->block_capacity, count / BLOCK_SIZE) ||
        !KHORA_RESERVE(allocator, objects->links, objects->link_capacity, count)) {
        return false;
    }
    for (size_t slot = count; slot-- > objects->slot_count;) {
        set_object_bounds(objects, slot, khora_box_empty());
        objects->links[slot].next = objects->first_free;
        objects->first_free = (uint32_t)slot;
    }
    objects->slot_count = count;
    return true;
}

static bool add_object(khora_drawing* drawing, entity_entry* entry, const kind_key* key) {
    object_table* objects = &drawing->objects;
    if (objects->first_free == NO_INDEX && !add_block(objects, &drawing->allocator)) {
        return false;
    }
    uint32_t kind = khora_acquire_kind(drawing, key);
    if (kind == NO_INDEX) {
        return false;
    }
    uint32_t slot = objects->first_free;
    objects->first_free = objects->links[slot].next;
    objects->links[slot] = (object_link){kind, entry->first_object};
    entry->first_object = slot;
    entry->object_count++;
    objects->live_count++;
    return true;
}

const khora_mat4* khora_drawn_matrix(const khora_world* world, khora_entity entity,
                                     const khora_deformation* deformation) {
    const khora_world_transform* space = deformation ? khora_world_transform_get(world, deformation->space) : nullptr;
    return &(space ? space : khora_world_transform_get(world, entity))->matrix;
}

uint8_t khora_shape_flags(const khora_mat4* matrix, const khora_deformation* deformation) {
    unsigned flags = khora_mat4_determinant3(*matrix) < 0 ? KIND_MIRRORED : 0;
    flags |= deformation && deformation->skinned ? KIND_SKINNED : 0;
    flags |= deformation && deformation->morphed ? KIND_MORPHED : 0;
    return (uint8_t)flags;
}

khora_result khora_remake_objects(khora_drawing* drawing, entity_entry* entry, khora_error* error) {
    free_objects(drawing, entry);
    const khora_renderable* renderable = khora_renderable_get(drawing->world, entry->entity);
    const khora_world_transform* transform = khora_world_transform_get(drawing->world, entry->entity);
    entry->stale = false;
    if (!renderable || !transform) {
        return KHORA_OK;
    }
    entry->mesh = renderable->mesh.index;
    const khora_deformation* deformation = khora_deformation_get(drawing->world, entry->entity);
    entry->flags = khora_shape_flags(khora_drawn_matrix(drawing->world, entry->entity, deformation), deformation);
    entry->flags |= renderable->casts_no_shadow ? KIND_NO_SHADOW : 0;
    const gpu_mesh* mesh = khora_find_mesh(&drawing->mirror, renderable->mesh);
    const khora_mesh* source = khora_mesh_get(drawing->mirror.assets, renderable->mesh);
    if (renderable->hidden || !mesh || !source || source->primitive_count != mesh->primitive_count) {
        return KHORA_OK;
    }
    for (int i = 0; i < mesh->primitive_count; i++) {
        kind_key key = {renderable->mesh, renderable->material, (uint32_t)i, entry->flags};
        if (key.material.generation == 0) {
            key.material = khora_primitive_material(&source->primitives[i], renderable->variant);
        }
        if (source->primitives[i].index_count > 0 && !add_object(drawing, entry, &key)) {
            entry->stale = true;
            return drawing_out_of_memory(error);
        }
    }
    return KHORA_OK;
}

static void enqueue(object_table* objects, uint32_t index, bool stale) {
    if (stale) {
        objects->entities[index].stale = true;
    }
    if (!objects->queued[index]) {
        objects->queued[index] = true;
        objects->queue[objects->queue_count++].entity = index;
    }
}

static void take_changes(khora_drawing* drawing) {
    const unsigned renderable_written = 1;
    object_table* objects = &drawing->objects;
    for (khora_change change; khora_watch_next(drawing->watch, &change);) {
        entity_entry* entry = &objects->entities[change.entity.index];
        if (change.kind == KHORA_REMOVED) {
            free_objects(drawing, entry);
            entry->entity = (khora_entity){};
        } else if (change.kind == KHORA_ADDED) {
            entry->entity = change.entity;
            enqueue(objects, change.entity.index, true);
        } else {
            enqueue(objects, change.entity.index, change.written & renderable_written);
        }
    }
}

// Objects of a mesh that has changed go at once, since their kinds point into it.
static void take_mesh_changes(khora_drawing* drawing) {
    object_table* objects = &drawing->objects;
    asset_mirror* mirror = &drawing->mirror;
    for (uint32_t i = 0; i < objects->entity_capacity; i++) {
        entity_entry* entry = &objects->entities[i];
        if (entry->entity.generation != 0 && entry->mesh < mirror->mesh_capacity &&
            mirror->meshes[entry->mesh].changed) {
            free_objects(drawing, entry);
            enqueue(objects, i, true);
        }
    }
    for (size_t i = 0; i < mirror->mesh_capacity; i++) {
        mirror->meshes[i].changed = false;
    }
    mirror->meshes_changed = false;
}

// The queue is emptied only once its entities have been sent, so after a failure the next frame carries on.
khora_result khora_follow_world(khora_drawing* drawing, khora_error* error) {
    object_table* objects = &drawing->objects;
    size_t limit = khora_entity_index_limit(drawing->world);
    if (!KHORA_RESERVE(&drawing->allocator, objects->entities, objects->entity_capacity, limit) ||
        !KHORA_RESERVE(&drawing->allocator, objects->queued, objects->queued_capacity, limit) ||
        !KHORA_RESERVE(&drawing->allocator, objects->queue, objects->queue_capacity, limit)) {
        return drawing_out_of_memory(error);
    }
    take_changes(drawing);
    if (drawing->mirror.meshes_changed) {
        take_mesh_changes(drawing);
    }
    return KHORA_OK;
}
