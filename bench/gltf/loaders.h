// The two loaders, each from a file's name to vertices and pixels in memory.
#pragma once

#include <khora/pool.h>

// The sums do not depend on order, which the two loaders choose differently.
typedef struct load_result {
    double ms; // Neither checking nor freeing is timed.
    uint64_t drawn_meshes;
    uint64_t triangles;
    uint64_t corner_sum; // Of the hashes of every triangle's positions.
    uint64_t pixel_sum;  // Of the hashes of every image.
} load_result;

load_result load_with_khora(const char* path, khora_pool* pool);

// Assimp with no post-processing, then libpng for each image that a material names, on `pool`.
load_result load_with_assimp(const char* path, khora_pool* pool);
