#include "assets/geometry.h"

#include <meshoptimizer.h>

#include <float.h>
#include <string.h>

bool khora_are_finite(const void* floats, size_t count) {
    int faults = 0;
    for (size_t i = 0; i < count; i++) {
        faults |= !isfinite(((const float*)floats)[i]);
    }
    return faults == 0;
}

khora_box khora_points_bounds(const khora_vec3* points, size_t count) {
    khora_box bounds = khora_box_empty();
    for (size_t i = 0; i < count; i++) {
        bounds = khora_box_add_point(bounds, points[i]);
    }
    return bounds;
}

khora_box khora_morphed_bounds(khora_box bounds, khora_box offsets) {
    khora_box reach = khora_box_add_point(offsets, (khora_vec3){});
    return (khora_box){khora_vec3_add(bounds.min, reach.min), khora_vec3_add(bounds.max, reach.max)};
}

uint32_t khora_largest_index(const uint32_t* indices, size_t count) {
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = indices[i] > largest ? indices[i] : largest;
    }
    return largest;
}

void khora_count_up(uint32_t* indices, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        indices[i] = i;
    }
}

void khora_find_coincident(const khora_vec3* points, size_t count, uint32_t* firsts) {
    meshopt_generatePositionRemap(firsts, &points->x, count, sizeof *points);
}

uint32_t khora_joint_limit(const khora_joints* joints, size_t count) {
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        for (int slot = 0; slot < 4; slot++) {
            largest = joints[i].index[slot] > largest ? joints[i].index[slot] : largest;
        }
    }
    return largest + 1;
}

uint32_t khora_primitive_simplify(const khora_primitive* primitive, uint32_t target_count, uint32_t* indices,
                                  float* deviation) {
    float moved = 0;
    size_t count = primitive->index_count;
    if (primitive->topology != KHORA_TRIANGLES || target_count >= count) {
        memcpy(indices, primitive->indices, count * sizeof *indices);
    } else {
        count = meshopt_simplify(indices, primitive->indices, count, &primitive->positions->x, primitive->vertex_count,
                                 sizeof(khora_vec3), target_count, FLT_MAX, meshopt_SimplifyErrorAbsolute, &moved);
    }
    if (deviation != nullptr) {
        *deviation = moved;
    }
    return (uint32_t)count;
}
