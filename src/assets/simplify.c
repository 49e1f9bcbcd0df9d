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

static uint32_t owner_of(khora_piece* pieces, uint32_t vertex) {
    while (pieces[vertex].owner != vertex) {
        vertex = pieces[vertex].owner = pieces[pieces[vertex].owner].owner;
    }
    return vertex;
}

static void join(khora_piece* pieces, uint32_t a, uint32_t b) {
    uint32_t owner = owner_of(pieces, a);
    pieces[owner_of(pieces, b)].owner = owner;
}

static void sum_areas_left(const khora_triangles* mesh, khora_piece* pieces) {
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        pieces[i].area_left = 0;
    }
    for (uint32_t i = 0; i + 2 < mesh->index_count; i += 3) {
        const uint32_t* corners = mesh->indices + i;
        khora_vec3 first = mesh->positions[corners[0]];
        khora_vec3 normal = khora_vec3_cross(khora_vec3_subtract(mesh->positions[corners[1]], first),
                                             khora_vec3_subtract(mesh->positions[corners[2]], first));
        pieces[pieces[corners[0]].owner].area_left += khora_vec3_length(normal) / 2;
    }
}

void khora_find_pieces(const khora_triangles* whole, const uint32_t* welded, khora_piece* pieces) {
    for (uint32_t i = 0; i < whole->vertex_count; i++) {
        pieces[i].owner = i;
    }
    for (uint32_t i = 0; i < whole->index_count; i++) {
        join(pieces, welded[i - i % 3], welded[i]);
        join(pieces, welded[i], whole->indices[i]);
    }
    for (uint32_t i = 0; i < whole->vertex_count; i++) {
        pieces[i].owner = owner_of(pieces, i);
    }
    sum_areas_left(whole, pieces);
    for (uint32_t i = 0; i < whole->vertex_count; i++) {
        pieces[i].area = pieces[i].area_left;
    }
}

float khora_measure_lost_pieces(const khora_triangles* simpler, khora_piece* pieces) {
    const float least_kept = 0.55f; // A rectangle may keep one of its two triangles.
    sum_areas_left(simpler, pieces);
    float largest = 0;
    for (const khora_piece* piece = pieces; piece < pieces + simpler->vertex_count; piece++) {
        if (piece->area_left < least_kept * piece->area) {
            largest = khora_max(piece->area, largest);
        }
    }
    return sqrtf(largest) / 2;
}
