// What meshes from code and meshes from files both need worked out.
#pragma once

#include <khora/mesh.h>

bool khora_are_finite(const void* floats, size_t count);

khora_box khora_points_bounds(const khora_vec3* points, size_t count);

// Grows `bounds` by what a morph target, whose offsets lie within `offsets`, can add.
khora_box khora_morphed_bounds(khora_box bounds, khora_box offsets);

// 0 if there are none.
uint32_t khora_largest_index(const uint32_t* indices, size_t count);

// Writes 0, 1, 2 and so on.
void khora_count_up(uint32_t* indices, uint32_t count);

// Writes, for each point, the index of the first that is in the same place.
void khora_find_coincident(const khora_vec3* points, size_t count, uint32_t* firsts);

// One more than the largest joint index.
uint32_t khora_joint_limit(const khora_joints* joints, size_t count);

// The indices in one triangle, line or point.
static inline uint32_t khora_corner_count(khora_topology topology) {
    return 3 - (uint32_t)topology;
}
