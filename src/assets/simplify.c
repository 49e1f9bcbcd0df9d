#include "assets/simplify.h"

#include <meshoptimizer.h>

#include <float.h>

void khora_weld_triangles(const khora_triangles* source, uint32_t* indices) {
    meshopt_generateShadowIndexBuffer(indices, source->indices, source->index_count, source->positions,
                                      source->vertex_count, sizeof(khora_vec3), sizeof(khora_vec3));
}

uint32_t khora_simplify_across_seams(const khora_triangles* source, uint32_t target_count, uint32_t* indices,
                                     float* deviation) {
    const float weights[] = {0.5f, 0.5f, 0.5f, 2, 2, 1, 1, 1};
    static_assert(sizeof weights == sizeof(khora_vertex_look));
    const float* looks = source->looks != nullptr ? &source->looks->normal.x : nullptr;
    return (uint32_t)meshopt_simplifyWithAttributes(
        indices, source->indices, source->index_count, &source->positions->x, source->vertex_count, sizeof(khora_vec3),
        looks, sizeof weights, weights, looks != nullptr ? KHORA_COUNT(weights) : 0, nullptr, target_count, FLT_MAX,
        meshopt_SimplifyErrorAbsolute | meshopt_SimplifyPermissive | meshopt_SimplifyPrune, deviation);
}
