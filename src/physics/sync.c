// Keeps the simulation in step with the world.
//
// Results depend on the slots that bodies get. Entity indices must not decide those, because effects and sounds take
// indices at a pace that depends on the frame rate. So changes are gathered first, and then bodies are removed in the
// order of their slots and added in the order of their poses.
#include "physics/simulation.h"

#include <khora/assets.h>

static bool any_exist(khora_chunk chunk) {
    return khora_chunk_next(&chunk);
}

static bool open_watch(khora_physics* physics, khora_watch** watch, const khora_watch_desc* desc, khora_error* error) {
    *watch = *watch != nullptr ? *watch : khora_watch_create(physics->world, desc, error);
    return *watch != nullptr;
}

// KHORA_PENDING while the world has no use for physics.
static khora_result get_ready(khora_physics* physics, khora_error* error) {
    const khora_world* world = physics->world;
    if (physics->meshes == nullptr) {
        if (!any_exist(khora_collider_each(world)) && !any_exist(khora_body_each(world)) &&
            !any_exist(khora_character_each(world))) {
            return KHORA_PENDING;
        }
        khora_watch_desc components = {
            .optional = {khora_collider_key(), khora_body_key(), khora_character_key(), khora_joint_key()}};
        khora_watch_desc transforms = {.filter.with = {khora_transform_key()}};
        khora_watch_desc meshes = {.filter.with = {khora_collider_key(), khora_renderable_key()}};
        if (!open_watch(physics, &physics->components, &components, error) ||
            !open_watch(physics, &physics->transforms, &transforms, error) ||
            !open_watch(physics, &physics->meshes, &meshes, error)) {
            return error->code;
        }
    }
    return KHORA_RESERVE(physics->allocator, physics->links, physics->link_capacity, khora_entity_index_limit(world))
               ? KHORA_OK
               : khora_physics_no_memory(error);
}

// The link may be left over from an earlier entity with that index, until `link_of` has been called.
static void mark(khora_physics* physics, khora_entity entity) {
    if (!khora_entity_is_alive(physics->world, entity)) {
        return;
    }
    khora_link* link = &physics->links[entity.index];
    if (link->is_dirty && link->generation == entity.generation) {
        return;
    }
    if (!KHORA_RESERVE(physics->allocator, physics->dirty, physics->dirty_capacity, physics->dirty_count + 1)) {
        khora_physics_report_no_memory(physics);
        return;
    }
    link->is_dirty = true;
    physics->dirty[physics->dirty_count++] = entity;
}

static void doom(khora_physics* physics, khora_link* link) {
    if (link->body != 0) {
        khora_space* space = link->is_debris ? &physics->debris : &physics->gameplay;
        khora_enlist(space, KHORA_LIST_DOOMED, &space->rigids[link->body - 1]);
        link->body = 0;
    }
}

static void forget(khora_physics* physics, khora_link* link) {
    khora_entity owner = link->owner;
    doom(physics, link);
    khora_drop_joint(physics, link);
    *link = (khora_link){};
    mark(physics, owner);
}

static void forget_dead(khora_physics* physics, khora_entity entity) {
    if (physics->links[entity.index].generation == entity.generation) {
        forget(physics, &physics->links[entity.index]);
    }
}

// Of a living entity.
static khora_link* link_of(khora_physics* physics, khora_entity entity) {
    khora_link* link = &physics->links[entity.index];
    if (link->generation != entity.generation) {
        forget(physics, link);
        link->generation = entity.generation;
    }
    return link;
}

// Marks the bodies that the entity has, is part of, or was part of.
static void touch(khora_physics* physics, khora_entity entity) {
    const khora_world* world = physics->world;
    khora_link* link = link_of(physics, entity);
    bool is_physical = khora_collider_has(world, entity) || khora_has_own_body(world, entity);
    mark(physics, link->owner);
    link->owner = is_physical ? khora_owner_of(world, entity) : (khora_entity){};
    for (khora_entity above = khora_parent(world, entity); is_physical && above.index != 0;
         above = khora_parent(world, above)) {
        link_of(physics, above)->is_ancestor = true;
    }
    mark(physics, link->owner);
    if (link->body != 0) {
        mark(physics, entity);
    }
}

// It passes over branches that have never had a body or a collider, and those that this sync has been through.
static void touch_family(khora_physics* physics, khora_entity root) {
    for (khora_entity entity = root; entity.index != 0;) {
        khora_link* link = link_of(physics, entity);
        bool is_new = link->family_sync != physics->syncs;
        link->family_sync = physics->syncs;
        if (is_new) {
            touch(physics, entity);
        }
        entity = is_new && link->is_ancestor ? khora_next_descendant(physics->world, root, entity)
                                             : khora_skip_descendants(physics->world, root, entity);
    }
}

static void take_component_changes(khora_physics* physics) {
    enum { JOINT_BIT = 1 << 7 };
    for (khora_change change; khora_watch_next(physics->components, &change);) {
        if (change.kind == KHORA_REMOVED) {
            forget_dead(physics, change.entity);
            continue;
        }
        if (change.kind == KHORA_ADDED || (change.written & JOINT_BIT) != 0) {
            khora_note_joint(physics, change.entity, link_of(physics, change.entity));
        }
        if (change.kind == KHORA_CHANGED) {
            touch_family(physics, change.entity);
        } else {
            touch(physics, change.entity);
        }
    }
}

static void take_moves(khora_physics* physics, khora_watch* watch) {
    for (khora_change change; khora_watch_next(watch, &change);) {
        const khora_link* link = &physics->links[change.entity.index];
        if (change.kind != KHORA_REMOVED && (link->owner.index != 0 || link->is_ancestor)) {
            touch_family(physics, change.entity);
        }
    }
}

// Physics does not watch its own writes, so what rides on a moving body is looked at in every step.
static bool follow_parent(void* state, khora_rigid* rigid) {
    if (rigid->nested && !khora_is_simulated(rigid->kind) && rigid->walker == nullptr) {
        mark(state, rigid->entity);
    }
    return rigid->nested;
}

static void take_mesh_changes(khora_physics* physics, const khora_space* space) {
    for (size_t slot = 0; slot < space->slot_limit; slot++) {
        const khora_rigid* rigid = &space->rigids[slot];
        if (rigid->has_mesh) {
            mark(physics, rigid->entity);
        }
    }
}

static bool has_solid_mesh_changed(khora_physics* physics) {
    bool changed = false;
    for (khora_asset_change change;
         physics->assets != nullptr && khora_next_asset_change(physics->assets, &physics->asset_changes, &change);) {
        if (change.kind == KHORA_ASSET_MESH && khora_map_get(&physics->shapes.meshes, change.asset.index) != 0) {
            changed = true;
        }
    }
    return changed;
}

static void gather_changes(khora_physics* physics) {
    physics->syncs = physics->syncs % UINT32_MAX + 1;
    take_component_changes(physics);
    take_moves(physics, physics->transforms);
    take_moves(physics, physics->meshes);
    khora_sweep(&physics->gameplay, KHORA_LIST_NESTED, follow_parent, physics);
    khora_sweep(&physics->debris, KHORA_LIST_NESTED, follow_parent, physics);
    if (has_solid_mesh_changed(physics)) {
        take_mesh_changes(physics, &physics->gameplay);
        take_mesh_changes(physics, &physics->debris);
    }
}

static bool wants_body(const khora_world* world, khora_entity entity) {
    return khora_entity_equals(khora_owner_of(world, entity), entity);
}

// Whether the body can be updated, or must make way for another.
static bool still_suits(const khora_world* world, khora_entity entity, const khora_rigid* rigid) {
    const khora_body* body = khora_body_get(world, entity);
    bool is_character = khora_character_has(world, entity);
    bool is_debris = !is_character && body != nullptr && body->kind == KHORA_BODY_COSMETIC;
    return is_character == (rigid->walker != nullptr) && is_debris == (rigid->kind == KHORA_BODY_COSMETIC);
}

// The bodies of a stack get nearby slots, and the hash settles ties.
static khora_ranked rank_by_pose(const khora_world* world, khora_entity entity, size_t value) {
    khora_mat4 matrix = khora_compute_world_matrix(world, entity);
    uint32_t bits[3];
    memcpy(bits, &matrix.columns[3], sizeof bits);
    uint64_t hash = khora_digest(0, &matrix, sizeof matrix);
    const khora_body* body = khora_body_get(world, entity);
    const khora_collider* collider = khora_collider_get(world, entity);
    hash = body != nullptr ? khora_digest(hash, body, offsetof(khora_body, has_center_of_mass)) : hash;
    hash = collider != nullptr ? khora_digest(hash, collider, offsetof(khora_collider, mesh)) : hash;
    uint64_t place = (uint64_t)(bits[2] >> 11) << 42 | (uint64_t)(bits[0] >> 11) << 21 | bits[1] >> 11;
    return (khora_ranked){place, hash, (uint32_t)value};
}

static void update_body(khora_physics* physics, khora_entity entity, khora_rigid* rigid) {
    khora_error cause;
    khora_blueprint blueprint;
    if (khora_draft(physics, entity, &blueprint, &cause) == KHORA_OK &&
        khora_update_rigid(physics, rigid, &blueprint, &cause) == KHORA_OK) {
        return;
    }
    khora_physics_report(physics, entity, &cause);
}

static khora_result add_body(khora_physics* physics, khora_entity entity, khora_error* cause) {
    khora_blueprint blueprint;
    khora_result result = khora_draft(physics, entity, &blueprint, cause);
    result = result == KHORA_OK ? khora_add_rigid(physics, &blueprint, cause) : result;
    if (result != KHORA_OK) {
        khora_suspect_shapes(&physics->shapes);
    }
    return result;
}

// Leaves on the dirty list those that need a new body.
static void update_bodies(khora_physics* physics) {
    size_t kept = 0;
    for (size_t i = 0; i < physics->dirty_count; i++) {
        khora_entity entity = physics->dirty[i];
        if (!khora_entity_is_alive(physics->world, entity)) {
            forget_dead(physics, entity);
            continue;
        }
        khora_link* link = link_of(physics, entity);
        khora_rigid* rigid = khora_find_rigid(physics, entity);
        bool wanted = wants_body(physics->world, entity);
        link->is_dirty = false;
        if (wanted && rigid != nullptr && still_suits(physics->world, entity, rigid)) {
            update_body(physics, entity, rigid);
            continue;
        }
        doom(physics, link);
        if (wanted) {
            physics->dirty[kept++] = entity;
        }
    }
    physics->dirty_count = kept;
}

static void remove_doomed(khora_physics* physics, khora_space* space) {
    khora_slot_list* doomed = &space->lists[KHORA_LIST_DOOMED];
    for (size_t i = 0; i < doomed->count; i++) {
        physics->ranked[i] = (khora_ranked){.major = doomed->slots[i]};
    }
    khora_sort_ranked(physics->ranked, doomed->count);
    for (size_t i = doomed->count; i-- > 0;) {
        khora_rigid* rigid = &space->rigids[physics->ranked[i].major];
        khora_remove_rigid(physics, space, rigid);
        rigid->lists &= (uint8_t)~(1U << KHORA_LIST_DOOMED);
    }
    doomed->count = 0;
}

static void add_bodies(khora_physics* physics) {
    size_t debris = 0;
    for (size_t i = 0; i < physics->dirty_count; i++) {
        const khora_body* body = khora_body_get(physics->world, physics->dirty[i]);
        debris += body != nullptr && body->kind == KHORA_BODY_COSMETIC;
        physics->ranked[i] = rank_by_pose(physics->world, physics->dirty[i], i);
    }
    khora_sort_ranked(physics->ranked, physics->dirty_count);
    khora_prepare_mesh_shapes(physics, physics->dirty, physics->dirty_count);
    khora_space_expect(physics, &physics->debris, debris);
    khora_space_expect(physics, &physics->gameplay, physics->dirty_count - debris);
    for (size_t i = 0; i < physics->dirty_count; i++) {
        khora_entity entity = physics->dirty[physics->ranked[i].value];
        khora_error cause;
        if (khora_find_rigid(physics, entity) == nullptr && add_body(physics, entity, &cause) != KHORA_OK) {
            khora_physics_report(physics, entity, &cause);
        }
    }
    physics->dirty_count = 0;
}

static void apply_changes(khora_physics* physics) {
    size_t most = physics->dirty_count + physics->gameplay.lists[KHORA_LIST_DOOMED].count +
                  physics->debris.lists[KHORA_LIST_DOOMED].count;
    if (!KHORA_RESERVE(physics->allocator, physics->ranked, physics->ranked_capacity, most)) {
        khora_physics_report_no_memory(physics);
        return;
    }
    update_bodies(physics);
    remove_doomed(physics, &physics->gameplay);
    remove_doomed(physics, &physics->debris);
    add_bodies(physics);
}

void khora_take_changes(khora_physics* physics) {
    khora_import_physics(physics);
    khora_error cause;
    khora_result result = get_ready(physics, &cause);
    if (result != KHORA_OK) {
        if (result != KHORA_PENDING) {
            khora_physics_report(physics, (khora_entity){}, &cause);
        }
        return;
    }
    gather_changes(physics);
    khora_jolt_charge(&physics->account);
    apply_changes(physics);
    khora_space_insert_fresh(&physics->gameplay);
    khora_space_insert_fresh(&physics->debris);
    if (physics->ties_changed) {
        khora_sync_joints(physics);
    }
    khora_trim_shapes(&physics->shapes);
    khora_jolt_charge(nullptr);
}

khora_rigid* khora_find_rigid(const khora_physics* physics, khora_entity entity) {
    const khora_link* link = entity.index < physics->link_capacity ? &physics->links[entity.index] : nullptr;
    if (link == nullptr || link->generation != entity.generation || link->body == 0) {
        return nullptr;
    }
    return &(link->is_debris ? &physics->debris : &physics->gameplay)->rigids[link->body - 1];
}

// Only this body is made: a whole sync, at a moment that depends on the frame rate, would change how others are sorted.
khora_rigid* khora_require_rigid(khora_physics* physics, khora_entity entity, khora_error* error) {
    if (!khora_entity_is_alive(physics->world, entity)) {
        khora_fail(error, KHORA_ERROR_MISUSE, "it is not alive");
        return nullptr;
    }
    khora_rigid* rigid = khora_find_rigid(physics, entity);
    if (rigid == nullptr) {
        khora_import_physics(physics);
    }
    if (!wants_body(physics->world, entity)) {
        khora_fail(error, KHORA_ERROR_MISUSE, "it has no khora_body or khora_character");
        return nullptr;
    }
    if (rigid == nullptr && get_ready(physics, error) != KHORA_OK) {
        return nullptr;
    }
    khora_link* link = link_of(physics, entity);
    khora_jolt_charge(&physics->account);
    if (rigid != nullptr && still_suits(physics->world, entity, rigid)) {
        // The game may just have made it dynamic, or moved it.
        const khora_body* body = khora_body_get(physics->world, entity);
        const khora_transform* transform = khora_transform_get(physics->world, entity);
        if (rigid->walker == nullptr && body != nullptr && transform != nullptr &&
            (body->kind != rigid->kind || !khora_vec3_is_same(transform->position, rigid->written.position))) {
            update_body(physics, entity, rigid);
        }
    } else {
        doom(physics, link);
        add_body(physics, entity, error);
        // No watch would tell of an entity that is destroyed again before the next sync.
        mark(physics, entity);
    }
    khora_jolt_charge(nullptr);
    return khora_find_rigid(physics, entity);
}
