// Turns colliders into Jolt's shapes, which bodies of one shape share.
#include "physics/simulation.h"

#include <khora/assets.h>

constexpr float SMALLEST_SIZE = 1e-4f;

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
    if (part->collider.mesh.generation == 0 && renderable != nullptr) {
        part->collider.mesh = renderable->mesh;
    }
    if (physics->assets == nullptr || khora_mesh_get(physics->assets, part->collider.mesh) == nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "its collider's mesh is not in the asset store");
    }
    part->mesh_version = khora_asset_version(physics->assets, part->collider.mesh);
    return KHORA_OK;
}

khora_result khora_check_collider(const khora_physics* physics, khora_entity entity, const khora_collider* collider,
                                  bool solid, khora_part* part, khora_error* error) {
    *part = (khora_part){.collider = *collider, .matrix = khora_mat4_identity()};
    part->matrix.columns[3] = khora_vec4_from(collider->offset, 1);
    part->collider.offset = (khora_vec3){};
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

uint64_t khora_hash_collider(uint64_t seed, const khora_part* part) {
    return khora_digest(seed ^ part->mesh_version, &part->collider, offsetof(khora_collider, frictionless));
}

uint64_t khora_hash_part(uint64_t seed, const khora_part* part) {
    return khora_digest(khora_hash_collider(seed, part), &part->matrix, sizeof part->matrix);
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

static bool is_unturned(const khora_mat4* matrix) {
    return khora_vec3_is_same(khora_vec4_xyz(matrix->columns[0]), (khora_vec3){1, 0, 0}) &&
           khora_vec3_is_same(khora_vec4_xyz(matrix->columns[1]), (khora_vec3){0, 1, 0}) &&
           khora_vec3_is_same(khora_vec4_xyz(matrix->columns[2]), (khora_vec3){0, 0, 1});
}

static void place_in_body(const khora_part* part, khora_vec3 scale, khora_jolt_part* placed) {
    if (is_unturned(&part->matrix) && scale.x > 0 && scale.y > 0 && scale.z > 0) {
        placed->pose =
            (khora_pose){khora_vec3_multiply(khora_mat4_position(part->matrix), scale), khora_quat_identity()};
        placed->scale = scale;
        return;
    }
    khora_mat4 scaling = khora_mat4_compose((khora_vec3){}, khora_quat_identity(), scale);
    khora_mat4_decompose(khora_mat4_multiply(scaling, part->matrix), &placed->pose.position, &placed->pose.rotation,
                         &placed->scale);
}

// With a cache, that holds the part's shape; without one, the caller does.
static bool place_part(const khora_physics* physics, khora_shape_cache* cache, const khora_part* part, khora_vec3 scale,
                       khora_jolt_part* placed, khora_error* error) {
    place_in_body(part, scale, placed);
    if (check_placement(physics, part, placed, error) != KHORA_OK) {
        return false;
    }
    const khora_collider* collider = &part->collider;
    khora_jolt_shape_desc desc = {collider->kind, .friction = collider->friction, .restitution = collider->restitution};
    bool is_simple = absorb_scale(collider, placed->scale, &desc.half_size);
    placed->scale = is_simple ? (khora_vec3){1, 1, 1} : placed->scale;
    uint64_t key = khora_hash_collider(0, part);
    key = is_simple ? khora_digest(key, &desc.half_size, sizeof desc.half_size) : key;
    placed->shape = cache != nullptr ? khora_find_shape(cache, key) : nullptr;
    if (placed->shape != nullptr) {
        return true;
    }
    khora_jolt_shape* shape = nullptr;
    if (part->mesh_version != 0) {
        shape = khora_shape_from_mesh(physics, collider, error);
    } else {
        shape = is_simple ? khora_jolt_shape_create(&desc, error) : make_round_hull(collider, desc, error);
    }
    if (shape != nullptr && cache != nullptr && !khora_keep_shape(cache, physics->allocator, key, part, shape)) {
        khora_physics_no_memory(error);
        return false;
    }
    placed->shape = shape;
    return shape != nullptr;
}

khora_result khora_start_jolt(khora_error* error) {
    khora_result result = khora_check_processor(error);
    return result == KHORA_OK ? khora_jolt_start(error) : result;
}

const khora_jolt_shape* khora_build_shape(const khora_physics* physics, khora_shape_cache* cache,
                                          const khora_part* parts, size_t count, khora_vec3 scale,
                                          const khora_vec3* center_of_mass, khora_error* error) {
    if (khora_start_jolt(error) != KHORA_OK) {
        return nullptr;
    }
    khora_jolt_part few[FEW_PARTS] = {};
    khora_jolt_part* placed = count <= FEW_PARTS ? few : khora_allocate(physics->allocator, count, sizeof *placed);
    if (placed == nullptr) {
        khora_physics_no_memory(error);
        return nullptr;
    }
    size_t done = 0;
    while (done < count && place_part(physics, cache, &parts[done], scale, &placed[done], error)) {
        done++;
    }
    const khora_jolt_shape* shape = done == count ? khora_jolt_compound(placed, count, center_of_mass, error) : nullptr;
    for (size_t i = 0; cache == nullptr && i < done; i++) {
        khora_jolt_shape_release(placed[i].shape);
    }
    khora_release(physics->allocator, placed != few ? placed : nullptr);
    return shape;
}
