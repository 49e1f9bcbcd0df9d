// The lights that the camera sees, and the clusters that tell a pixel which of them can reach it.
#pragma once

#include <khora/draw.h>

// As in lights.wgsl.
typedef struct gpu_light {
    khora_vec3 position; // Relative to the eye; for a directional light, the way to it.
    float inverse_range_squared;
    khora_vec3 color; // Times intensity.
    uint32_t shadow_index;
    khora_vec3 cone_axis; // The cone's factor is dot(cone_axis, to_light) + cone_offset.
    float cone_offset;
} gpu_light;

// The part of the view that a light can reach: across and down from 0 to 1, and in depth.
typedef struct light_extent {
    float low[3];
    float high[3];
} light_extent;

// As in frame.wgsl. Its masks have a bit for each of its lights; the starts are in words.
typedef struct cluster_grid {
    uint32_t first_light;
    uint32_t word_count; // In one mask; 0 if the grid is not in use.
    uint32_t columns_start;
    uint32_t rows_start;
    uint32_t begun_start;
    uint32_t unended_start;
    uint32_t spans_start;
    float nearest;
    float inverse_depth_span;
    float padding[3];
} cluster_grid;

// As in frame.wgsl. Lights come in this order: directional, of unlimited range, and the rest.
typedef struct light_layout {
    // Point lights without shadows, which have a faster loop, and then all others.
    cluster_grid grids[2];
    uint32_t directional_count;
    uint32_t looped_count; // Every pixel loops over these.
    uint32_t scene_light_count;
    float padding;
} light_layout;

typedef struct light_list {
    const khora_allocator* allocator;
    light_layout layout;
    uint32_t count;
    uint32_t unlimited_count; // Directional ones included.
    float coverage;           // The mean number of extents over a pixel.
    gpu_light* lights;
    size_t light_capacity;
    light_extent* extents; // Of the lights from `unlimited_count` on.
    size_t extent_capacity;

    gpu_light* sorted;
    size_t sorted_capacity;
    uint64_t* order; // With as much again to spare.
    size_t order_capacity;
    uint32_t* masks;
    size_t mask_capacity;

    WGPUBuffer light_buffer;
    WGPUBuffer mask_buffer;
} light_list;

// From `extract`. It also makes all the room that either way of sending them needs, at any render scale.
khora_result khora_gather_lights(light_list* list, const khora_gpu* gpu, const khora_scene* scene, khora_pool* pool,
                                 khora_error* error);

// Sends the lights for every pixel to loop over.
void khora_send_lights(light_list* list, const khora_gpu* gpu);

// Sends them in clusters, for a picture of this size.
void khora_send_clusters(light_list* list, const khora_gpu* gpu, int width, int height);

// The words that the clusters of that many lights need.
size_t khora_cluster_words(size_t light_count, int width, int height);

void khora_release_lights(light_list* list);
