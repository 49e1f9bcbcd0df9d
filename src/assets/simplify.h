// Simplifying that goes further than `khora_primitive_simplify`, which keeps every seam and hard edge. Any thread.
#pragma once

#include <khora/math.h>

// What a vertex looks like, apart from its place. Zero what a mesh lacks.
typedef struct khora_vertex_look {
    khora_vec3 normal;
    khora_vec2 uv;
    khora_vec3 color;
} khora_vertex_look;

typedef struct khora_triangles {
    const khora_vec3* positions;
    const khora_vertex_look* looks; // Null if only the shape matters.
    uint32_t vertex_count;
    const uint32_t* indices;
    uint32_t index_count;
} khora_triangles;

// Writes the same triangles, with one vertex for all that share a position.
void khora_weld_triangles(const khora_triangles* source, uint32_t* indices);

// As `khora_primitive_simplify`, but it crosses seams and drops small parts. A change of look adds to the deviation.
uint32_t khora_simplify_across_seams(const khora_triangles* source, uint32_t target_count, uint32_t* indices,
                                     float* deviation);
