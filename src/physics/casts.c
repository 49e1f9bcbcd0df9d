// Rays, swept shapes and overlaps.
#include "physics/simulation.h"

typedef struct search {
    const khora_physics* physics;
    khora_cast_filter filter;
    const khora_jolt_shape* shape;
    khora_entity* entities;
    int capacity;
    int count;
} search;

static bool accepts(const void* context, uint32_t slot) {
    const search* state = context;
    const khora_rigid* rigid = &state->physics->gameplay.rigids[slot];
    return (rigid->layers & state->filter.ignores) == 0 && !khora_entity_equals(rigid->entity, state->filter.except) &&
           khora_entity_is_alive(state->physics->world, rigid->entity);
}

static khora_result check_input(search* state, const khora_collider* collider, khora_pose start, khora_vec3 to,
                                khora_error* error) {
    khora_vec3 from = start.position;
    if (!khora_vec3_is_within(from, KHORA_LARGEST_LENGTH) || !khora_vec3_is_within(to, KHORA_LARGEST_AMOUNT) ||
        !isfinite(khora_quat_dot(start.rotation, start.rotation))) {
        return khora_fail(error, KHORA_ERROR_MISUSE,
                          "its rotation or its way from (%g, %g, %g) to (%g, %g, %g) is not finite", from.x, from.y,
                          from.z, to.x, to.y, to.z);
    }
    if (collider == nullptr) {
        return KHORA_OK;
    }
    khora_part part;
    khora_result result = khora_check_collider(state->physics, (khora_entity){}, collider, true, &part, error);
    if (result == KHORA_OK) {
        state->shape = khora_build_shape(state->physics, nullptr, &part, 1, (khora_vec3){1, 1, 1}, nullptr, error);
        result = state->shape != nullptr ? KHORA_OK : error->code;
    }
    return result;
}

// False if there is nothing to search. Otherwise the caller releases the state's shape.
static bool begin(search* state, const khora_collider* collider, khora_pose start, khora_vec3 to,
                  const khora_cast_filter* filter, khora_jolt_query* query) {
    if (state->physics->gameplay.jolt == nullptr) {
        return false;
    }
    khora_error cause;
    if (check_input(state, collider, start, to, &cause) != KHORA_OK) {
        khora_log(state->physics->logger, KHORA_LOG_ERROR, "physics: a cast finds nothing, because %s", cause.message);
        return false;
    }
    state->filter = filter != nullptr ? *filter : (khora_cast_filter){};
    *query = (khora_jolt_query){.shape = state->shape,
                                .start = {start.position, khora_quat_normalize(start.rotation)},
                                .travel = khora_vec3_subtract(to, start.position),
                                .finds_triggers = state->filter.finds_triggers,
                                .context = state,
                                .accepts = accepts};
    return true;
}

khora_hit khora_cast_shape(const khora_physics* physics, const khora_collider* shape, khora_quat rotation,
                           khora_vec3 from, khora_vec3 to, const khora_cast_filter* filter) {
    search state = {.physics = physics};
    khora_jolt_query query;
    khora_jolt_hit found;
    khora_hit hit = {};
    if (!begin(&state, shape, (khora_pose){from, rotation}, to, filter, &query)) {
        return hit;
    }
    if (khora_jolt_cast(physics->gameplay.jolt, &query, &found)) {
        // A ray also hits the back of a triangle.
        bool is_behind = shape == nullptr && khora_vec3_dot(found.normal, query.travel) > 0;
        hit = (khora_hit){true, physics->gameplay.rigids[found.slot].entity, found.point,
                          khora_vec3_scale(found.normal, is_behind ? -1 : 1),
                          found.fraction * khora_vec3_length(query.travel)};
    }
    khora_jolt_shape_release(state.shape);
    return hit;
}

khora_hit khora_cast_ray(const khora_physics* physics, khora_vec3 from, khora_vec3 to,
                         const khora_cast_filter* filter) {
    return khora_cast_shape(physics, nullptr, khora_quat_identity(), from, to, filter);
}

static void take_overlap(void* context, uint32_t slot) {
    search* state = context;
    if (state->count < state->capacity) {
        state->entities[state->count] = state->physics->gameplay.rigids[slot].entity;
    }
    state->count++;
}

int khora_overlap(const khora_physics* physics, const khora_collider* shape, khora_quat rotation, khora_vec3 position,
                  const khora_cast_filter* filter, khora_entity* entities, int capacity) {
    search state = {.physics = physics, .entities = entities, .capacity = capacity};
    khora_jolt_query query;
    if (shape != nullptr && begin(&state, shape, (khora_pose){position, rotation}, position, filter, &query)) {
        khora_jolt_overlap(physics->gameplay.jolt, &query, take_overlap, &state);
        khora_jolt_shape_release(state.shape);
    }
    return state.count;
}
