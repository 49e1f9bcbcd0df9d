// The shapes of meshes, which take long enough to build that those of a level are built side by side.
#include "assets/geometry.h"
#include "physics/simulation.h"

#include <khora/assets.h>

static bool is_two_sided(const khora_assets* assets, const khora_primitive* primitive) {
    const khora_material* material = khora_material_get(assets, primitive->material);
    return material != nullptr && material->double_sided;
}

// A mesh's primitives as one.
typedef struct surface {
    khora_vec3* points; // With room for a second copy, for the back.
    uint32_t* firsts;   // For each point: the first that is in the same place.
    uint32_t* indices;
    size_t point_count;
    size_t index_count;
    bool has_back;
} surface;

static size_t count_sides(const khora_assets* assets, const khora_primitive* primitive, khora_collider_kind kind) {
    bool has_faces = kind == KHORA_COLLIDER_MESH && primitive->topology == KHORA_TRIANGLES;
    return has_faces ? 1 + is_two_sided(assets, primitive) : 0;
}

static surface measure(const khora_assets* assets, const khora_mesh* mesh, khora_collider_kind kind) {
    surface whole = {};
    for (int i = 0; i < mesh->primitive_count; i++) {
        size_t sides = count_sides(assets, &mesh->primitives[i], kind);
        whole.point_count += mesh->primitives[i].vertex_count;
        whole.index_count += sides * mesh->primitives[i].index_count;
        whole.has_back |= sides == 2;
    }
    return whole;
}

static void gather_points(const khora_mesh* mesh, khora_vec3* points) {
    for (int i = 0; i < mesh->primitive_count; i++) {
        memcpy(points, mesh->primitives[i].positions, mesh->primitives[i].vertex_count * sizeof *points);
        points += mesh->primitives[i].vertex_count;
    }
}

// What slides over an edge catches on it, unless exactly two triangles share it by index. So vertices that were split
// for shading are joined again, and the back has vertices of its own.
static void gather_triangles(const khora_assets* assets, const khora_mesh* mesh, const surface* whole) {
    khora_find_coincident(whole->points, whole->point_count, whole->firsts);
    const uint32_t* firsts = whole->firsts;
    uint32_t* next = whole->indices;
    for (int i = 0; i < mesh->primitive_count; i++) {
        const khora_primitive* primitive = &mesh->primitives[i];
        size_t sides = count_sides(assets, primitive, KHORA_COLLIDER_MESH);
        for (size_t corner = 0; sides > 0 && corner < primitive->index_count; corner++) {
            *next++ = firsts[primitive->indices[corner]];
        }
        // Read backwards, a list of triangles faces the other way.
        for (size_t corner = primitive->index_count; sides == 2 && corner > 0; corner--) {
            *next++ = (uint32_t)whole->point_count + firsts[primitive->indices[corner - 1]];
        }
        firsts += primitive->vertex_count;
    }
    if (whole->has_back) {
        gather_points(mesh, whole->points + whole->point_count);
    }
}

khora_jolt_shape* khora_shape_from_mesh(const khora_physics* physics, const khora_collider* collider,
                                        khora_error* error) {
    const khora_mesh* mesh = khora_mesh_get(physics->assets, collider->mesh);
    surface whole = measure(physics->assets, mesh, collider->kind);
    khora_jolt_shape_desc desc = {collider->kind, .friction = collider->friction, .restitution = collider->restitution,
                                  .point_count = whole.point_count * (whole.has_back ? 2 : 1),
                                  .index_count = whole.index_count};
    desc.points = whole.points =
        khora_allocate_uninitialized(physics->allocator, desc.point_count, sizeof *whole.points);
    desc.indices = whole.indices =
        khora_allocate_uninitialized(physics->allocator, whole.index_count + whole.point_count, sizeof *whole.indices);
    khora_jolt_shape* shape = nullptr;
    if (whole.points != nullptr && whole.indices != nullptr) {
        whole.firsts = whole.indices + whole.index_count;
        gather_points(mesh, whole.points);
        if (whole.index_count > 0) {
            gather_triangles(physics->assets, mesh, &whole);
        }
        shape = khora_jolt_shape_create(&desc, error);
    } else {
        khora_physics_no_memory(error);
    }
    khora_release(physics->allocator, whole.points);
    khora_release(physics->allocator, whole.indices);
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
