// Cube maps in memory. Texels are in the GPU's order: the faces +X, -X, +Y, -Y, +Z, -Z, each from its top row.
#pragma once

#include <khora/math.h>

typedef struct khora_cube {
    int size; // Texels along a side: a power of two.
    khora_vec3* texels;
} khora_cube;

static inline size_t khora_cube_texel_count(int size) {
    return (size_t)6 * (size_t)size * (size_t)size;
}

static inline size_t khora_cube_index(int size, int face, int x, int y) {
    return ((size_t)face * (size_t)size + (size_t)y) * (size_t)size + (size_t)x;
}

static inline float khora_luminance(khora_vec3 color) {
    return khora_vec3_dot(color, khora_vec3_make(0.2126f, 0.7152f, 0.0722f));
}

// The unit vector through a point of a face, given in texels from its top left corner.
khora_vec3 khora_cube_direction(int size, int face, float x, float y);

// The unit vector through the centre of a texel.
khora_vec3 khora_cube_texel_direction(int size, size_t index);

// The solid angle of the texel whose centre is in that direction.
float khora_cube_solid_angle(int size, khora_vec3 direction);

// The index of the texel that `direction` points at.
size_t khora_cube_find(int size, khora_vec3 direction);

// Halves a cube in place.
void khora_cube_halve(khora_cube* cube);

// Colours from 0 to 65,408 as the GPU's RGB9E5: three 9-bit mantissas and a shared exponent.
uint32_t khora_pack_rgb9e5(khora_vec3 color);
khora_vec3 khora_unpack_rgb9e5(uint32_t packed);
