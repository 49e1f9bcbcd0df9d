#include "environment/cube.h"

#include <string.h>

// For each face: where its centre points, then its rightward and downward axes.
static const khora_vec3 face_axes[6][3] = {
    {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}}, {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
    {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}}, {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
};

static float largest_component(khora_vec3 v) {
    return khora_max(v.x, khora_max(v.y, v.z));
}

khora_vec3 khora_cube_direction(int size, int face, float x, float y) {
    float step = 2 / (float)size;
    khora_vec3 point = khora_vec3_add_scaled(face_axes[face][0], face_axes[face][1], x * step - 1);
    return khora_vec3_normalize(khora_vec3_add_scaled(point, face_axes[face][2], y * step - 1));
}

khora_vec3 khora_cube_texel_direction(int size, size_t index) {
    int row = (int)index / size;
    return khora_cube_direction(size, row / size, (float)((int)index % size) + 0.5f, (float)(row % size) + 0.5f);
}

float khora_cube_solid_angle(int size, khora_vec3 direction) {
    float cosine = largest_component(khora_vec3_abs(direction));
    return 4 * cosine * cosine * cosine / ((float)size * (float)size);
}

static int texel_along(int size, float coordinate) {
    return (int)khora_clamp((coordinate + 1) / 2 * (float)size, 0, (float)size - 1);
}

size_t khora_cube_find(int size, khora_vec3 direction) {
    int face = 0;
    for (int i = 1; i < 6; i++) {
        if (khora_vec3_dot(direction, face_axes[i][0]) > khora_vec3_dot(direction, face_axes[face][0])) {
            face = i;
        }
    }
    khora_vec3 point = khora_vec3_scale(direction, 1 / khora_vec3_dot(direction, face_axes[face][0]));
    return khora_cube_index(size, face, texel_along(size, khora_vec3_dot(point, face_axes[face][1])),
                            texel_along(size, khora_vec3_dot(point, face_axes[face][2])));
}

void khora_cube_halve(khora_cube* cube) {
    size_t size = (size_t)cube->size;
    khora_vec3* out = cube->texels;
    for (size_t row = 0; row < 6 * size; row += 2) {
        for (size_t x = 0; x < size; x += 2) {
            const khora_vec3* in = cube->texels + row * size + x;
            khora_vec3 sum = khora_vec3_add(khora_vec3_add(in[0], in[1]), khora_vec3_add(in[size], in[size + 1]));
            *out++ = khora_vec3_scale(sum, 0.25f);
        }
    }
    cube->size /= 2;
}

static float power_of_two(int exponent) {
    uint32_t bits = (uint32_t)(exponent + 127) << 23;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t mantissa(float value) {
    return (uint32_t)khora_clamp(value + 0.5f, 0, 511);
}

uint32_t khora_pack_rgb9e5(khora_vec3 color) {
    // The small factor moves a value that would round up to 512 into the next exponent.
    float largest = khora_clamp(largest_component(color) * 1.001f, 0x1p-16f, 65408);
    uint32_t bits;
    memcpy(&bits, &largest, sizeof bits);
    int exponent = (int)(bits >> 23) - 127 + 16;
    color = khora_vec3_scale(color, power_of_two(24 - exponent));
    return mantissa(color.x) | mantissa(color.y) << 9 | mantissa(color.z) << 18 | (uint32_t)exponent << 27;
}

khora_vec3 khora_unpack_rgb9e5(uint32_t packed) {
    khora_vec3 color = {(float)(packed & 511), (float)(packed >> 9 & 511), (float)(packed >> 18 & 511)};
    return khora_vec3_scale(color, power_of_two((int)(packed >> 27) - 24));
}
