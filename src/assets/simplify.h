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

// One for each vertex. The vertices of a connected piece all name the one that holds its areas.
typedef struct khora_piece {
    uint32_t owner;
    float area;
    float area_left;
} khora_piece;

// `welded` is what `khora_weld_triangles` wrote for `whole`.
void khora_find_pieces(const khora_triangles* whole, const uint32_t* welded, khora_piece* pieces);

// A thin bar vanishes with no more deviation than its width, and is missed along all its length. This gives the half
// side of a square as large as the largest piece of which `simpler` has lost much, or 0.
float khora_measure_lost_pieces(const khora_triangles* simpler, khora_piece* pieces);
