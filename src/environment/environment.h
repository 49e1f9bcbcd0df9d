// An environment as the renderer uploads it, and the steps that make one.
#pragma once

#include "environment/cube.h"

#include <khora/environment.h>

// The level of `size` texels a side holds the GGX lobe whose alpha is this over `size`, so each lobe spans a few
// texels whatever its width. The largest level is a mirror, and the smallest has an alpha of 1.
constexpr int KHORA_LOBE_TEXELS = 4;

constexpr int KHORA_MAX_CUBE_SIZE = 1024;
constexpr int KHORA_MAX_CUBE_LEVELS = 9;

// Diffuse light as a function of the normal n, over pi.
typedef struct khora_irradiance {
    khora_vec3 terms[9]; // The factors of 1, x, y, z, xy, yz, zx, xx - zz and yy.

    // Nine terms cannot hold a sun without lighting the far side too, so the brightest light is kept apart. With
    // c = dot(n, key_direction) it gives key_color (c + sqrt(mix(key_softness, 1, c c))) / 2.
    khora_vec3 key_direction;
    float key_softness;
    khora_vec3 key_color;
} khora_irradiance;

struct khora_environment {
    khora_allocator allocator;
    uint64_t identity; // Equal only for equal contents, so that a copy on the GPU knows when it is stale.
    int size;          // Of the largest level.
    int level_count;
    uint32_t* levels[KHORA_MAX_CUBE_LEVELS]; // RGB9E5 cubes, in one allocation.
    float scale;                             // Radiance is a texel times this.
    khora_irradiance irradiance;
    khora_sky sky; // For its disc and stars; zeros for a panorama.
};

// The radiance of the texel of a cube of `size` at (x, y) on `face`.
typedef khora_vec3 khora_texel_function(const void* source, int size, int face, int x, int y);

// Samples a source into a cube of `size`, and filters it.
khora_environment* khora_environment_build(khora_texel_function* texel, const void* source, int size,
                                           const khora_environment_desc* desc, khora_error* error);

// Fills every level of `environment` from `cube`, which it uses up. False when out of memory.
bool khora_prefilter(khora_environment* environment, khora_cube* cube, khora_pool* pool);

khora_irradiance khora_irradiance_of(const khora_cube* cube);

// A panorama in either form.
typedef struct khora_panorama_source {
    uint32_t width;
    uint32_t height;
    const khora_vec3* pixels;
    const uint8_t* rgbe; // Radiance's four bytes a pixel, if `pixels` is null.
} khora_panorama_source;

// Refuses a size that is empty or past the limits.
khora_result khora_check_panorama_size(const char* name, uint64_t width, uint64_t height, khora_error* error);

khora_environment* khora_environment_from_source(const khora_panorama_source* source,
                                                 const khora_environment_desc* desc, khora_error* error);
