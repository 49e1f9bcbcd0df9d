// Turns colliders into Jolt's shapes, which bodies of one shape share.
#include "physics/simulation.h"

#include <khora/assets.h>

#define SMALLEST_SIZE 1e-4f

enum { RING_POINTS = 24, CAP_RINGS = 5, FEW_PARTS = 8 };

static bool is_size(float value) {
    return value > 0 && value <= KHORA_LARGEST_LENGTH;
}

static khora_result check_round(khora_collider* collider, khora_error* error) {
    float top = collider->radius + collider->taper;
    bool is_valid = is_size(collider->radius);
    if (collider->kind == KHORA_COLLIDER_CAPSULE) {
        is_valid = is_valid && is_size(top) && (collider->height == 0 || is_size(collider->height));
    } else if (collider->kind == KHORA_COLLIDER_CYLINDER) {
        is_valid = collider->radius >= 0 && top >= 0 && is_size(collider->radius + top) && is_size(collider->height);
    }
    if (!is_valid) {
        return khora_fail(error, KHORA_ERROR_MISUSE,
                          "its collider has no valid size: radius %g, height %g and taper %g", collider->radius,
                          collider->height, collider->taper);
    }
    if (collider->height == 0 || collider->kind == KHORA_COLLIDER_SPHERE) {
        collider->radius = collider->kind == KHORA_COLLIDER_SPHERE ? collider->radius : fmaxf(collider->radius, top);
        collider->kind = KHORA_COLLIDER_SPHERE;
        collider->height = 0;
        collider->taper = 0;
    }
    return KHORA_OK;
}

static khora_result check_mesh(const khora_physics* physics, khora_entity entity, khora_part* part,
                               khora_error* error) {
    const khora_renderable* renderable = khora_renderable_get(physics->world, entity);
    if (part->collider.mesh.generation == 0 && renderable != NULL) {
        part->collider.mesh = renderable->mesh;
    }
    if (physics->assets == NULL || khora_mesh_get(physics->assets, part->collider.mesh) == NULL) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "its collider's mesh is not in the asset store");
    }
    part->mesh_version = khora_asset_version(physics->assets, part->collider.mesh);
    return KHORA_OK;
}

khora_result khora_check_collider(const khora_physics* physics, khora_entity entity, const khora_collider* collider,
                                  bool solid, khora_part* part, khora_error* error) {
    *part = (khora_part){.collider = *collider, .matrix = khora_mat4_identity()};
    part->matrix.columns[3] = khora_vec4_from(collider->offset, 1);
    part->collider.offset = (khora_vec3){0};
    part->collider.friction = collider->friction != 0 ? collider->friction : 0.5f;
    part->collider.friction = collider->frictionless ? 0 : part->collider.friction;
    if (!khora_is_within(collider->friction, 0, 1e6f) || !khora_is_within(collider->restitution, 0, 1)) {
        return khora_fail(
            error, KHORA_ERROR_MISUSE,
            "its collider's friction is %g and its restitution %g; they must be 0 or more, and from 0 to 1",
            collider->friction, collider->restitution);
    }
    khora_vec3 size = collider->size;
    switch (collider->kind) {
    case KHORA_COLLIDER_BOX:
        return is_size(size.x) && is_size(size.y) && is_size(size.z)
                   ? KHORA_OK
                   : khora_fail(error, KHORA_ERROR_MISUSE, "its collider has no valid size: a box of %g by %g by %g",
                                size.x, size.y, size.z);
    case KHORA_COLLIDER_SPHERE:
    case KHORA_COLLIDER_CAPSULE:
    case KHORA_COLLIDER_CYLINDER:
        return check_round(&part->collider, error);
    case KHORA_COLLIDER_CONVEX:
    case KHORA_COLLIDER_MESH:
        part->collider.kind = solid ? KHORA_COLLIDER_CONVEX : collider->kind;
        return check_mesh(physics, entity, part, error);
    }
    return khora_fail(error, KHORA_ERROR_MISUSE, "its collider's kind is %d, which is not a khora_collider_kind",
                      collider->kind);
}

static uint64_t hash_collider(uint64_t seed, const khora_part* part) {
    return khora_digest(seed ^ part->mesh_version, &part->collider, offsetof(khora_collider, frictionless));
}

uint64_t khora_hash_part(uint64_t seed, const khora_part* part) {
    return khora_digest(hash_collider(seed, part), &part->matrix, sizeof part->matrix);
}

static bool is_two_sided(const khora_assets* assets, const khora_primitive* primitive) {
    const khora_material* material = khora_material_get(assets, primitive->material);
    return material != NULL && material->double_sided;
}

// Adds a primitive to the counts in `desc`, and to the arrays unless they are NULL.
static void gather_primitive(const khora_assets* assets, const khora_primitive* primitive, khora_jolt_shape_desc* desc,
                             khora_vec3* points, uint32_t* indices) {
    bool has_faces = desc->kind == KHORA_COLLIDER_MESH;
    if (has_faces && primitive->topology != KHORA_TRIANGLES) {
        return;
    }
    size_t count = has_faces ? primitive->index_count : 0;
    size_t sides = is_two_sided(assets, primitive) ? 2 : 1;
    for (size_t i = 0; points != NULL && i < primitive->vertex_count; i++) {
        points[desc->point_count + i] = primitive->positions[i];
    }
    // Read backwards, a list of triangles faces the other way.
    for (size_t i = 0; indices != NULL && i < count * sides; i++) {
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

static khora_jolt_shape* make_from_mesh(const khora_physics* physics, const khora_mesh* mesh,
                                        khora_jolt_shape_desc desc, khora_error* error) {
    gather_mesh(physics->assets, mesh, &desc, NULL, NULL);
    khora_vec3* points = khora_allocate_uninitialized(physics->allocator, desc.point_count + 1, sizeof *points);
    uint32_t* indices = khora_allocate_uninitialized(physics->allocator, desc.index_count + 1, sizeof *indices);
    khora_jolt_shape* shape = NULL;
    if (points != NULL && indices != NULL) {
        gather_mesh(physics->assets, mesh, &desc, points, indices);
        shape = khora_jolt_shape_create(&desc, error);
    } else {
        khora_physics_no_memory(error);
    }
    khora_release(physics->allocator, points);
    khora_release(physics->allocator, indices);
    return shape;
}

// Jolt cannot stretch a round shape, but it can stretch the hull of points on one.
static khora_jolt_shape* make_round_hull(const khora_collider* collider, khora_jolt_shape_desc desc,
                                         khora_error* error) {
    khora_vec3 points[2 * CAP_RINGS * RING_POINTS];
    int rings = collider->kind == KHORA_COLLIDER_CYLINDER ? 1 : CAP_RINGS;
    for (int side = -1; side <= 1; side += 2) {
        float radius = collider->radius + (side > 0 ? collider->taper : 0);
        for (int i = 0; i < rings * RING_POINTS; i++) {
            int ring = i / RING_POINTS;
            float latitude = (float)ring * KHORA_PI / 2 / (float)(CAP_RINGS - 1);
            float longitude = (float)i * 2 * KHORA_PI / (float)RING_POINTS;
            float reach = radius * cosf(latitude);
            float y = (float)side * (collider->height / 2 + radius * sinf(latitude));
            points[desc.point_count++] = (khora_vec3){reach * cosf(longitude), y, reach * sinf(longitude)};
        }
    }
    desc.kind = KHORA_COLLIDER_CONVEX;
    desc.points = points;
    return khora_jolt_shape_create(&desc, error);
}

static bool is_near(float a, float b) {
    return fabsf(a - b) <= 1e-3f * a;
}

// Builds the scale into a simple shape's sizes, if the shape allows.
static bool absorb_scale(const khora_collider* collider, khora_vec3 scale, khora_vec3* half_size) {
    khora_vec3 size = khora_vec3_abs(scale);
    khora_vec3 round = {collider->radius, collider->height / 2, collider->radius + collider->taper};
    switch (collider->kind) {
    case KHORA_COLLIDER_BOX:
        *half_size = khora_vec3_multiply(collider->size, khora_vec3_scale(size, 0.5f));
        return true;
    case KHORA_COLLIDER_CONVEX:
    case KHORA_COLLIDER_MESH:
        return false;
    default:
        *half_size = khora_vec3_multiply(round, (khora_vec3){size.x, size.y, size.x});
        return is_near(size.x, size.z) && (collider->kind == KHORA_COLLIDER_CYLINDER || is_near(size.x, size.y));
    }
}

static khora_vec3 size_of(const khora_physics* physics, const khora_part* part) {
    const khora_collider* collider = &part->collider;
    if (part->mesh_version != 0) {
        return khora_vec3_scale(khora_box_extent(khora_mesh_get(physics->assets, collider->mesh)->bounds), 2);
    }
    float width = 2 * fmaxf(collider->radius, collider->radius + collider->taper);
    float height = collider->height + (collider->kind == KHORA_COLLIDER_CYLINDER ? 0 : width);
    return collider->kind == KHORA_COLLIDER_BOX ? collider->size : (khora_vec3){width, height, width};
}

static khora_result check_placement(const khora_physics* physics, const khora_part* part, const khora_jolt_part* placed,
                                    khora_error* error) {
    khora_vec3 scale = khora_vec3_abs(placed->scale);
    khora_vec3 size = khora_vec3_multiply(size_of(physics, part), scale);
    // A mesh may be flat.
    float measure = part->mesh_version != 0 ? khora_vec3_length(size) : fminf(size.x, fminf(size.y, size.z));
    if (!khora_vec3_is_within(size, KHORA_LARGEST_LENGTH) || measure < SMALLEST_SIZE ||
        fminf(scale.x, fminf(scale.y, scale.z)) < 1e-6f) {
        return khora_fail(error, KHORA_ERROR_MISUSE,
                          "once scaled, its collider is %g by %g by %g; sizes must be from %g to %g", size.x, size.y,
                          size.z, SMALLEST_SIZE, KHORA_LARGEST_LENGTH);
    }
    if (!khora_vec3_is_within(placed->pose.position, KHORA_LARGEST_LENGTH) ||
        !isfinite(khora_quat_dot(placed->pose.rotation, placed->pose.rotation))) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "its collider's offset or transform is not finite");
    }
    return KHORA_OK;
}

static bool reserve_entry(const khora_allocator* allocator, khora_shape_cache* cache) {
    return KHORA_RESERVE(allocator, cache->shapes, cache->capacity, cache->count + 1) &&
           khora_map_reserve(&cache->indices, allocator);
}

// With a cache, that holds the part's shape; without one, the caller does.
static bool place_part(const khora_physics* physics, khora_shape_cache* cache, const khora_part* part, khora_vec3 scale,
                       khora_jolt_part* placed, khora_error* error) {
    khora_mat4 scaling = khora_mat4_compose((khora_vec3){0}, khora_quat_identity(), scale);
    khora_mat4_decompose(khora_mat4_multiply(scaling, part->matrix), &placed->pose.position, &placed->pose.rotation,
                         &placed->scale);
    if (check_placement(physics, part, placed, error) != KHORA_OK) {
        return false;
    }
    const khora_collider* collider = &part->collider;
    khora_jolt_shape_desc desc = {collider->kind, .friction = collider->friction, .restitution = collider->restitution};
    bool is_simple = absorb_scale(collider, placed->scale, &desc.half_size);
    placed->scale = is_simple ? (khora_vec3){1, 1, 1} : placed->scale;
    uint64_t key = hash_collider(0, part);
    key = is_simple ? khora_digest(key, &desc.half_size, sizeof desc.half_size) : key;
    uint32_t known = cache != NULL ? khora_map_get(&cache->indices, key) : 0;
    if (known != 0) {
        placed->shape = cache->shapes[known - 1].shape;
        return true;
    }
    if (cache != NULL && !reserve_entry(physics->allocator, cache)) {
        khora_physics_no_memory(error);
        return false;
    }
    khora_jolt_shape* shape = NULL;
    if (part->mesh_version != 0) {
        shape = make_from_mesh(physics, khora_mesh_get(physics->assets, collider->mesh), desc, error);
    } else {
        shape = is_simple ? khora_jolt_shape_create(&desc, error) : make_round_hull(collider, desc, error);
    }
    if (shape != NULL && cache != NULL) {
        cache->shapes[cache->count++] = (khora_cached_shape){key, shape};
        khora_map_put(&cache->indices, key, (uint32_t)cache->count);
    }
    placed->shape = shape;
    return shape != NULL;
}

const khora_jolt_shape* khora_build_shape(const khora_physics* physics, khora_shape_cache* cache,
                                          const khora_part* parts, size_t count, khora_vec3 scale,
                                          const khora_vec3* center_of_mass, khora_error* error) {
    if (khora_check_processor(error) != KHORA_OK || khora_jolt_start(error) != KHORA_OK) {
        return NULL;
    }
    khora_jolt_part few[FEW_PARTS] = {0};
    khora_jolt_part* placed = count <= FEW_PARTS ? few : khora_allocate(physics->allocator, count, sizeof *placed);
    if (placed == NULL) {
        khora_physics_no_memory(error);
        return NULL;
    }
    size_t done = 0;
    while (done < count && place_part(physics, cache, &parts[done], scale, &placed[done], error)) {
        done++;
    }
    const khora_jolt_shape* shape = done == count ? khora_jolt_compound(placed, count, center_of_mass, error) : NULL;
    for (size_t i = 0; cache == NULL && i < done; i++) {
        khora_jolt_shape_release(placed[i].shape);
    }
    khora_release(physics->allocator, placed != few ? placed : NULL);
    return shape;
}

const khora_jolt_shape* khora_mesh_shape(const khora_shape_cache* cache, const khora_part* part) {
    uint32_t known = khora_map_get(&cache->indices, hash_collider(0, part));
    return known != 0 ? cache->shapes[known - 1].shape : NULL;
}

void khora_trim_shapes(khora_shape_cache* cache) {
    for (size_t i = cache->count; i-- > 0;) {
        khora_cached_shape unused = cache->shapes[i];
        if (!khora_jolt_shape_is_shared(unused.shape)) {
            cache->shapes[i] = cache->shapes[--cache->count];
            khora_map_put(&cache->indices, cache->shapes[i].key, (uint32_t)i + 1);
            khora_map_put(&cache->indices, unused.key, 0);
            khora_jolt_shape_release(unused.shape);
        }
    }
}
