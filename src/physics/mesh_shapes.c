// The shapes of meshes, which take long enough to build that those of a level are built side by side.
#include "physics/simulation.h"

#include <khora/assets.h>

static bool is_two_sided(const khora_assets* assets, const khora_primitive* primitive) {
    const khora_material* material = khora_material_get(assets, primitive->material);
    return material != nullptr && material->double_sided;
}

// Adds a primitive to the counts in `desc`, and to the arrays unless they are null.
static void gather_primitive(const khora_assets* assets, const khora_primitive* primitive, khora_jolt_shape_desc* desc,
                             khora_vec3* points, uint32_t* indices) {
    bool has_faces = desc->kind == KHORA_COLLIDER_MESH;
    if (has_faces && primitive->topology != KHORA_TRIANGLES) {
        return;
    }
    size_t count = has_faces ? primitive->index_count : 0;
    size_t sides = is_two_sided(assets, primitive) ? 2 : 1;
    for (size_t i = 0; points != nullptr && i < primitive->vertex_count; i++) {
        points[desc->point_count + i] = primitive->positions[i];
    }
    // Read backwards, a list of triangles faces the other way.
    for (size_t i = 0; indices != nullptr && i < count * sides; i++) {
        indices[desc->index_count + i] =
            (uint32_t)desc->point_count + primitive->indices[i < count ? i : 2 * count - 1 - i];
    }
    desc->point_count += primitive->vertex_count;
    desc->index_count += count * sides;
}

static void gather_mesh(const khora_assets* assets, const khora_mesh* mesh, khora_jolt_shape_desc* desc,
                        khora_vec3* points, uint32_t* indices) {
    desc->point_count = 0;
    desc->index_count = 0;
    desc->points = points;
    desc->indices = indices;
    for (int i = 0; i < mesh->primitive_count; i++) {
        gather_primitive(assets, &mesh->primitives[i], desc, points, indices);
    }
}

khora_jolt_shape* khora_shape_from_mesh(const khora_physics* physics, const khora_collider* collider,
                                        khora_error* error) {
    const khora_mesh* mesh = khora_mesh_get(physics->assets, collider->mesh);
    khora_jolt_shape_desc desc = {collider->kind, .friction = collider->friction, .restitution = collider->restitution};
    gather_mesh(physics->assets, mesh, &desc, nullptr, nullptr);
    khora_vec3* points = khora_allocate_uninitialized(physics->allocator, desc.point_count + 1, sizeof *points);
    uint32_t* indices = khora_allocate_uninitialized(physics->allocator, desc.index_count + 1, sizeof *indices);
    khora_jolt_shape* shape = nullptr;
    if (points != nullptr && indices != nullptr) {
        gather_mesh(physics->assets, mesh, &desc, points, indices);
        shape = khora_jolt_shape_create(&desc, error);
    } else {
        khora_physics_no_memory(error);
    }
    khora_release(physics->allocator, points);
    khora_release(physics->allocator, indices);
    return shape;
}

const khora_jolt_shape* khora_mesh_shape(const khora_shape_cache* cache, const khora_part* part) {
    return khora_find_shape(cache, khora_hash_collider(0, part));
}

typedef struct mesh_order {
    khora_part part;
    khora_jolt_shape* shape;
} mesh_order;

typedef struct mesh_batch {
    khora_physics* physics;
    mesh_order* orders;
    size_t count;
    size_t capacity;
    khora_map ordered; // Their keys.
} mesh_batch;

static void order_part(mesh_batch* batch, const khora_part* part) {
    const khora_physics* physics = batch->physics;
    uint64_t key = khora_hash_collider(0, part);
    if (part->mesh_version != 0 && khora_find_shape(&physics->shapes, key) == nullptr &&
        khora_map_get(&batch->ordered, key) == 0 && khora_map_reserve(&batch->ordered, physics->allocator) &&
        KHORA_RESERVE(physics->allocator, batch->orders, batch->capacity, batch->count + 1)) {
        khora_map_put(&batch->ordered, key, 1);
        batch->orders[batch->count++].part = *part;
    }
}

static bool may_have_mesh(const khora_world* world, khora_entity entity) {
    const khora_collider* collider = khora_collider_get(world, entity);
    return collider == nullptr || collider->kind == KHORA_COLLIDER_CONVEX || collider->kind == KHORA_COLLIDER_MESH;
}

static void build_orders(void* state, size_t begin, size_t end) {
    const mesh_batch* batch = state;
    khora_jolt_account* earlier = khora_jolt_charge(&batch->physics->account);
    for (size_t i = begin; i < end; i++) {
        batch->orders[i].shape = khora_shape_from_mesh(batch->physics, &batch->orders[i].part.collider, nullptr);
    }
    khora_jolt_charge(earlier);
}

void khora_prepare_mesh_shapes(khora_physics* physics, const khora_entity* entities, size_t count) {
    if (count == 0 || khora_pool_threads(physics->pool) == 1 || khora_start_jolt(nullptr) != KHORA_OK) {
        return;
    }
    mesh_batch batch = {physics};
    for (size_t i = 0; i < count; i++) {
        khora_blueprint blueprint;
        khora_error ignored;
        if (may_have_mesh(physics->world, entities[i]) &&
            khora_draft(physics, entities[i], &blueprint, &ignored) == KHORA_OK) {
            for (size_t part = 0; part < blueprint.part_count; part++) {
                order_part(&batch, &blueprint.parts[part]);
            }
        }
    }
    khora_parallel_for(physics->pool, batch.count, 1, build_orders, &batch);
    for (const mesh_order* order = batch.orders; order != nullptr && order < batch.orders + batch.count; order++) {
        if (order->shape != nullptr) {
            khora_keep_shape(&physics->shapes, physics->allocator, khora_hash_collider(0, &order->part), &order->part,
                             order->shape);
        }
    }
    khora_release(physics->allocator, batch.orders);
    khora_release(physics->allocator, batch.ordered.entries);
}
