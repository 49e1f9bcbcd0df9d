// The state that the shadow agent shares with its lane. Extraction plans which maps are out of date, whatever the
// level; the lane then draws as many of them as its level allows.
#pragma once

#include "shadow/atlas.h"
#include "shadow/views.h"

#include <khora/shadow.h>

enum { KHORA_SHADOW_MAPS, KHORA_SHADOW_CASTERS, KHORA_SHADOW_TRIANGLES, KHORA_SHADOW_TEXELS }; // Work counters.

typedef enum khora_map_state {
    KHORA_MAP_UNUSABLE, // It has to be drawn before it is seen.
    KHORA_MAP_STALE,    // It is a little behind, and can wait.
    KHORA_MAP_FRESH,
} khora_map_state;

typedef struct khora_map {
    khora_tile tile;
    khora_map_state state;
    bool visible;

    // What it should show.
    khora_view view;
    khora_cascade cascade;
    int culled_view; // In the draw list, or -1.
    khora_view_counts counts;

    // What it does show.
    khora_view drawn_view;
    khora_cascade drawn_cascade;
    int resolution;
    uint64_t drawn_serial;
} khora_map;

typedef struct khora_light_maps {
    khora_entity entity;
    khora_shadow_kind kind;
    int first; // Among the maps. A sun's are in order from the farthest.
    int count;
} khora_light_maps;

typedef struct khora_shadows {
    khora_shadow_desc desc;
    const khora_allocator* allocator;
    khora_gpu* gpu;
    khora_drawing* drawing;
    bool added;

    // The plan.
    bool starts_sharp; // This frame draws at full size, whatever the level.
    bool planned;      // For this frame. It is not when there is nothing to shadow.
    uint64_t serial;
    khora_vec3 eye;
    int cascade_room; // Tiles for each sun: the most that the camera has needed.
    bool warned;
    khora_light_maps* lights;
    int light_count;
    size_t light_capacity;
    khora_map* maps; // One for each tile of the atlas.
    int map_count;
    size_t map_capacity;
    khora_draw_list* list;

    // Sharpening is planned a frame after the rise that calls for it, so that GORNA prices it like any other work.
    float last_scale;      // That of the level in the frame before.
    khora_map* to_sharpen; // In this frame, or null.
    int sharpening_pause;  // In frames, after GORNA last had no room for it.
    uint64_t sharpen_from; // The serial at which that pause ends.

    // On the GPU. Nothing is made until a light casts a shadow.
    khora_gpu_texture atlas;
    WGPUBuffer light_buffer;
    WGPUSampler sampler;
    const khora_technique* technique;
    const khora_pipeline* clear;
} khora_shadows;

// Brings the plan up to date, and culls for the maps that are to be drawn.
khora_result khora_plan_shadows(khora_shadows* shadows, const khora_scene* scene, const khora_engine_context* context);

khora_lane khora_shadow_pass_lane();
