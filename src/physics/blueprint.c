// Reads and checks the components that make up one body.
#include "physics/simulation.h"

#include <khora/assets.h>

bool khora_has_own_body(const khora_world* world, khora_entity entity) {
    return khora_body_has(world, entity) || khora_character_has(world, entity);
}

khora_entity khora_owner_of(const khora_world* world, khora_entity entity) {
    for (khora_entity above = entity; above.index != 0; above = khora_parent(world, above)) {
        if (khora_has_own_body(world, above)) {
            return above;
        }
    }
    return khora_collider_has(world, entity) ? entity : (khora_entity){};
}

khora_entity khora_skip_descendants(const khora_world* world, khora_entity root, khora_entity current) {
    for (; current.index != root.index; current = khora_parent(world, current)) {
        khora_entity sibling = khora_next_sibling(world, current);
        if (sibling.index != 0) {
            return sibling;
        }
    }
    return (khora_entity){};
}

typedef struct bounded_field {
    const char* name;
    float value;
    float low;
    float high;
} bounded_field;

static khora_result check_fields(const bounded_field* fields, int count, khora_error* error) {
    for (const bounded_field* field = fields; field < fields + count; field++) {
        if (!khora_is_within(field->value, field->low, field->high)) {
            return khora_fail(error, KHORA_ERROR_MISUSE, "its %s is %g, and must be from %g to %g", field->name,
                              field->value, field->low, field->high);
        }
    }
    return KHORA_OK;
}

static khora_result check_body(khora_body* body, khora_error* error) {
    if ((unsigned)body->kind > KHORA_BODY_COSMETIC) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "its body's kind is %d, which is not a khora_body_kind",
                          body->kind);
    }
    body->mass = khora_or_default(body->mass, 1);
    body->gravity_scale = body->weightless ? 0 : khora_or_default(body->gravity_scale, 1);
    body->layers = body->layers != 0 ? body->layers : 1;
    float least_inertia = khora_vec3_is_same(body->inertia, (khora_vec3){}) ? 0 : 1e-12f;
    const bounded_field fields[] = {
        {"mass", body->mass, 1e-6f, KHORA_LARGEST_AMOUNT},
        {"speed", khora_vec3_length(body->velocity), 0, KHORA_LARGEST_AMOUNT},
        {"angular speed", khora_vec3_length(body->angular_velocity), 0, KHORA_LARGEST_AMOUNT},
        {"damping", body->damping, 0, KHORA_LARGEST_AMOUNT},
        {"angular_damping", body->angular_damping, 0, KHORA_LARGEST_AMOUNT},
        {"gravity_scale", body->gravity_scale, -1e6f, 1e6f},
        {"distance to center_of_mass", khora_vec3_length(body->center_of_mass), 0, KHORA_LARGEST_LENGTH},
        {"inertia.x", body->inertia.x, least_inertia, KHORA_LARGEST_AMOUNT},
        {"inertia.y", body->inertia.y, least_inertia, KHORA_LARGEST_AMOUNT},
        {"inertia.z", body->inertia.z, least_inertia, KHORA_LARGEST_AMOUNT},
        {"inertia_rotation's length", sqrtf(khora_quat_dot(body->inertia_rotation, body->inertia_rotation)), 0, 1e6f},
    };
    body->inertia_rotation = khora_quat_normalize(body->inertia_rotation);
    return check_fields(fields, KHORA_COUNT(fields), error);
}

static khora_result check_character(khora_character* character, khora_error* error) {
    character->radius = khora_or_default(character->radius, 0.4f);
    character->height = khora_or_default(character->height, 1.8f);
    character->step_height = khora_or_default(character->step_height, 0.35f);
    character->max_slope = khora_or_default(character->max_slope, khora_radians(50));
    character->mass = khora_or_default(character->mass, 70);
    character->strength = khora_or_default(character->strength, 500);
    const bounded_field fields[] = {
        {"radius", character->radius, 1e-3f, 1e4f},         {"height", character->height, 2 * character->radius, 1e5f},
        {"step_height", character->step_height, 0, 1e5f},   {"max_slope", character->max_slope, 0, KHORA_PI / 2},
        {"mass", character->mass, 0, KHORA_LARGEST_AMOUNT}, {"strength", character->strength, 0, KHORA_LARGEST_AMOUNT},
    };
    return check_fields(fields, KHORA_COUNT(fields), error);
}

static khora_result read_settings(const khora_world* world, khora_blueprint* blueprint, khora_error* error) {
    const khora_character* character = khora_character_get(world, blueprint->entity);
    const khora_body* body = khora_body_get(world, blueprint->entity);
    blueprint->settings = body != nullptr ? *body : (khora_body){.kind = KHORA_BODY_STATIC};
    if (character != nullptr) {
        blueprint->is_character = true;
        blueprint->character = *character;
        blueprint->settings = (khora_body){.kind = KHORA_BODY_KINEMATIC,
                                           .layers = character->layers,
                                           .ignores = character->ignores,
                                           .never_sleeps = true,
                                           .reports_contacts = character->reports_contacts};
        if (check_character(&blueprint->character, error) != KHORA_OK) {
            return error->code;
        }
    }
    return check_body(&blueprint->settings, error);
}

static khora_result read_ancestors(const khora_world* world, khora_blueprint* blueprint, khora_error* error) {
    for (khora_entity above = blueprint->parent; above.index != 0; above = khora_parent(world, above)) {
        const khora_body* body = khora_body_get(world, above);
        khora_body_kind kind = body != nullptr ? body->kind : KHORA_BODY_STATIC;
        kind = khora_character_has(world, above) ? KHORA_BODY_KINEMATIC : kind;
        if (kind == KHORA_BODY_COSMETIC && blueprint->settings.kind != KHORA_BODY_COSMETIC) {
            return khora_fail(error, KHORA_ERROR_MISUSE, "a gameplay body cannot be below a cosmetic one");
        }
        blueprint->rides_kinematic |= !blueprint->nested && kind == KHORA_BODY_KINEMATIC;
        blueprint->nested |= kind != KHORA_BODY_STATIC && kind != KHORA_BODY_TRIGGER;
        blueprint->depth++;
    }
    return KHORA_OK;
}

static khora_mat4 matrix_of(const khora_transform* transform) {
    return khora_mat4_compose(transform->position, khora_quat_normalize(transform->rotation), transform->scale);
}

static khora_result read_pose(const khora_world* world, khora_blueprint* blueprint, khora_error* error) {
    const khora_transform* transform = khora_transform_get(world, blueprint->entity);
    khora_body_kind kind = blueprint->settings.kind;
    if (transform == nullptr && kind != KHORA_BODY_STATIC && kind != KHORA_BODY_TRIGGER) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "a body that moves needs a khora_transform");
    }
    khora_transform local = transform != nullptr ? *transform : (khora_transform){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    blueprint->local = local;
    blueprint->pose = (khora_pose){local.position, khora_quat_normalize(local.rotation)};
    blueprint->scale = local.scale;
    if (blueprint->parent.index != 0) {
        khora_mat4 above = khora_compute_world_matrix(world, blueprint->parent);
        blueprint->parent_hash = khora_digest(0, &above, sizeof above);
        khora_mat4_decompose(khora_mat4_multiply(above, matrix_of(&local)), &blueprint->pose.position,
                             &blueprint->pose.rotation, &blueprint->scale);
    }
    khora_vec3 at = blueprint->pose.position;
    if (!khora_vec3_is_within(at, KHORA_LARGEST_LENGTH)) {
        return khora_fail(error, KHORA_ERROR_MISUSE,
                          "its position is (%g, %g, %g), and must be within %g of the origin", at.x, at.y, at.z,
                          KHORA_LARGEST_LENGTH);
    }
    if (!isfinite(khora_quat_dot(local.rotation, local.rotation)) ||
        !isfinite(khora_quat_dot(blueprint->pose.rotation, blueprint->pose.rotation))) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "its rotation or its scale is not finite");
    }
    khora_vec3 size = khora_vec3_abs(blueprint->scale);
    const bounded_field scales[] = {{"scale along x", size.x, 1e-6f, 1e6f},
                                    {"scale along y", size.y, 1e-6f, 1e6f},
                                    {"scale along z", size.z, 1e-6f, 1e6f}};
    if (blueprint->is_character) {
        blueprint->pose.rotation = khora_quat_identity();
        blueprint->scale = (khora_vec3){1, 1, 1};
    }
    return check_fields(scales, KHORA_COUNT(scales), error);
}

// From local transforms alone, so that it does not change as the body moves.
static khora_mat4 matrix_within(const khora_world* world, khora_entity body, khora_entity entity) {
    khora_mat4 matrix = khora_mat4_identity();
    for (; entity.index != body.index; entity = khora_parent(world, entity)) {
        const khora_transform* transform = khora_transform_get(world, entity);
        matrix = transform != nullptr ? khora_mat4_multiply(matrix_of(transform), matrix) : matrix;
    }
    return matrix;
}

static khora_result add_part(khora_physics* physics, khora_blueprint* blueprint, khora_entity entity,
                             const khora_collider* collider, khora_error* error) {
    if (!KHORA_RESERVE(physics->allocator, physics->parts, physics->part_capacity, blueprint->part_count + 1)) {
        return khora_physics_no_memory(error);
    }
    khora_body_kind kind = blueprint->settings.kind;
    bool solid = kind != KHORA_BODY_STATIC && kind != KHORA_BODY_KINEMATIC;
    khora_part* part = &physics->parts[blueprint->part_count];
    khora_result result = khora_check_collider(physics, entity, collider, solid, part, error);
    if (result == KHORA_OK && entity.index != blueprint->entity.index) {
        part->matrix = khora_mat4_multiply(matrix_within(physics->world, blueprint->entity, entity), part->matrix);
    } else if (entity.index != blueprint->entity.index) {
        khora_fail(error, result, "in its part %u \"%.100s\", %s", entity.index,
                   khora_entity_name(physics->world, entity), error->message);
    }
    blueprint->parts = physics->parts;
    blueprint->part_count++;
    return result;
}

static khora_result read_parts(khora_physics* physics, khora_blueprint* blueprint, khora_error* error) {
    const khora_world* world = physics->world;
    khora_entity root = blueprint->entity;
    if (blueprint->is_character) {
        const khora_character* character = &blueprint->character;
        khora_collider capsule = {KHORA_COLLIDER_CAPSULE, .radius = character->radius,
                                  .height = character->height - 2 * character->radius,
                                  .offset = {0, character->height / 2, 0}};
        return add_part(physics, blueprint, root, &capsule, error);
    }
    bool has_family = khora_body_has(world, root);
    for (khora_entity entity = root; entity.index != 0;) {
        if (entity.index != root.index && khora_has_own_body(world, entity)) {
            entity = khora_skip_descendants(world, root, entity);
            continue;
        }
        const khora_collider* collider = khora_collider_get(world, entity);
        if (collider != nullptr && add_part(physics, blueprint, entity, collider, error) != KHORA_OK) {
            return error->code;
        }
        entity = has_family ? khora_next_descendant(world, root, entity) : (khora_entity){};
    }
    if (blueprint->part_count == 0 && khora_is_simulated(blueprint->settings.kind)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "its body has no khora_collider, and would fall through all else");
    }
    return KHORA_OK;
}

khora_result khora_draft(khora_physics* physics, khora_entity entity, khora_blueprint* blueprint, khora_error* error) {
    const khora_world* world = physics->world;
    *blueprint = (khora_blueprint){.entity = entity, .parent = khora_parent(world, entity)};
    khora_result result = read_settings(world, blueprint, error);
    result = result == KHORA_OK ? read_ancestors(world, blueprint, error) : result;
    result = result == KHORA_OK ? read_pose(world, blueprint, error) : result;
    result = result == KHORA_OK ? read_parts(physics, blueprint, error) : result;
    if (result != KHORA_OK) {
        return result;
    }
    // Each hash stops short of its struct's padding.
    uint64_t hash = khora_digest(0, &blueprint->settings, offsetof(khora_body, reports_contacts) + sizeof(bool));
    hash = khora_digest(hash, &blueprint->character, offsetof(khora_character, layers));
    for (size_t i = 0; i < blueprint->part_count; i++) {
        hash = khora_hash_part(hash, &blueprint->parts[i]);
    }
    blueprint->signature = hash;
    return KHORA_OK;
}

static bool has_collider_within(const khora_world* world, khora_entity root) {
    khora_entity entity = root;
    while (entity.index != 0 && !khora_collider_has(world, entity)) {
        entity = khora_next_descendant(world, root, entity);
    }
    return entity.index != 0;
}

static bool draws_triangles(const khora_physics* physics, khora_entity entity) {
    const khora_renderable* renderable = khora_renderable_get(physics->world, entity);
    const khora_mesh* mesh = renderable != nullptr && physics->assets != nullptr
                                 ? khora_mesh_get(physics->assets, renderable->mesh)
                                 : nullptr;
    for (int i = 0; mesh != nullptr && i < mesh->primitive_count; i++) {
        if (mesh->primitives[i].topology == KHORA_TRIANGLES) {
            return true;
        }
    }
    return false;
}

khora_result khora_add_mesh_colliders(khora_physics* physics, khora_entity root, khora_error* error) {
    khora_import_physics(physics);
    khora_world* world = physics->world;
    khora_component_value collider = khora_collider_value(&(khora_collider){.kind = KHORA_COLLIDER_MESH});
    khora_result result = KHORA_OK;
    for (khora_entity entity = root; entity.index != 0 && result == KHORA_OK;) {
        if (khora_collider_has(world, entity) || khora_character_has(world, entity) ||
            (khora_body_has(world, entity) && has_collider_within(world, entity))) {
            entity = khora_skip_descendants(world, root, entity);
            continue;
        }
        result = draws_triangles(physics, entity) ? khora_component_set(world, entity, &collider, error) : KHORA_OK;
        entity = khora_next_descendant(world, root, entity);
    }
    return result;
}
