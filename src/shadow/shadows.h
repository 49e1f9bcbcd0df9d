// The state that the shadow agent shares with its lane. Extraction plans which maps are out of date, whatever the
// level; the lane then draws as many of them as its level allows.
#pragma once

#include "shadow/atlas.h"
#include "shadow/views.h"

#include <khora/shadow.h>

// The work counters.
enum {
    KHORA_SHADOW_MAPS, // Those that are out of date, with what is in them.
    KHORA_SHADOW_CASTERS,
    KHORA_SHADOW_TRIANGLES,
    KHORA_SHADOW_TEXELS,
    KHORA_SHADOW_DUE_CASTERS, // The part of that which even the lowest rate draws in this frame.
    KHORA_SHADOW_DUE_TRIANGLES,
    KHORA_SHADOW_COUNTER_COUNT,
};

constexpr int KHORA_LONGEST_PERIOD = 4; // In frames: that of the lowest rate.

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
    bool thinned; // Small casters were left out.
    uint64_t drawn_serial;
} khora_map;

typedef struct khora_light_maps {
    khora_entity entity;
    khora_shadow_kind kind;
    int first; // Among the maps. A sun's are in order from the farthest.
    int count;
} khora_light_maps;

// A map that is being drawn again at a higher resolution, a patch in each frame.
typedef struct khora_sharpening {
    int map;
    uint64_t drawn_serial; // The map's; it is another once the map has been drawn afresh.
    int resolution;
    int row;                // The first that is still to be drawn.
    int pause;              // In frames, since GORNA had no room for the last patch.
    uint64_t resume_serial; // At which that pause ends.

    bool planned; // The rest is this frame's work.
    khora_patch patch;
    int culled_view;
    khora_view_counts counts;
} khora_sharpening;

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
    uint64_t* queue; // The maps that are out of date, as sort items, the most pressing first. As much again is spare.
    size_t queue_capacity;
    int queue_count;

    // Sharpening is planned a frame after the rise that calls for it, so that GORNA prices it like any other work.
    float last_scale; // That of the level in the frame before,
    bool thinning;    // and whether it left out small casters.
    khora_sharpening sharpening;

    // On the GPU. Nothing is made until a light casts a shadow.
    khora_gpu_texture atlas;
    WGPUBuffer light_buffer;
    WGPUSampler sampler;
    const khora_technique* technique;
    const khora_pipeline* clear;
} khora_shadows;

// Brings the plan up to date, and culls for the maps that are to be drawn.
khora_result khora_plan_shadows(khora_shadows* shadows, const khora_scene* scene, const khora_engine_context* context);

// turns.c. Queues the maps that have been culled.
void khora_queue_maps(khora_shadows* shadows);

// Writes out those that are drawn in this frame if they may wait `period` frames, and returns how many there are.
int khora_take_turns(const khora_shadows* shadows, int period, khora_map** chosen);

// Milliseconds on a small software GPU, though only the proportions matter.
float khora_guess_shadow_time(float casters, float triangles, float texels);

// sharpening.c. Planning is false when out of memory; the others are for a frame in which a patch is planned.
bool khora_plan_sharpening(khora_shadows* shadows, uint64_t serial, khora_pool* pool);
float khora_sharpening_texels(const khora_shadows* shadows);

// How many of the patch's rows a level of that scale has been priced for. With none, sharpening pauses.
int khora_sharpening_rows(khora_shadows* shadows, float scale);
void khora_advance_sharpening(khora_shadows* shadows, int rows);

khora_lane khora_shadow_pass_lane();
