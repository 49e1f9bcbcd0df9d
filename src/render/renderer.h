// The render agent's state, which its lanes share.
#pragma once

#include "render/lighting.h"
#include "render/lights.h"

// The agent's work counters. None depends on the strategy.
enum {
    COUNTER_PIXELS,          // Of the output, in millions, as are the next three.
    COUNTER_COVERED,         // Covered by objects.
    COUNTER_LIGHTS_IN_VIEW,  // Covered pixels times lights.
    COUNTER_LIGHTS_IN_REACH, // Covered pixels times the lights whose extents hold them.
    COUNTER_TRIANGLES,       // In thousands, as are the next two.
    COUNTER_OBJECTS,
    COUNTER_DRAWS,
    COUNTER_REFRACTED, // The pixels again, for each pane of transmissive objects.
    COUNTER_COUNT,
};

constexpr int OCCLUSION_SAMPLES = 12;
constexpr int BLOOM_LEVELS = 5;
constexpr int BACKDROP_LEVELS = 8;
constexpr int LIGHTS_WORTH_A_THREAD = 500;

// All are made for the full size, and a lower render scale uses their top left corner.
typedef struct render_targets {
    khora_gpu_texture color;
    khora_gpu_texture depth;
    khora_gpu_texture toned[2];
    khora_gpu_texture occlusion[2]; // At half size: noisy, then smoothed.

    // These two are always used whole, so that their blur does not change with the scale.
    khora_gpu_texture bloom[BLOOM_LEVELS];
    khora_gpu_texture backdrop; // What transmissive objects show. One pixel until there is one.
    WGPUTextureView backdrop_levels[BACKDROP_LEVELS];
    int backdrop_level_count;
} render_targets;

typedef enum effect_kind {
    EFFECT_OCCLUSION,
    EFFECT_SMOOTH_OCCLUSION,
    EFFECT_COPY_SCENE,
    EFFECT_START_BLOOM,
    EFFECT_SHRINK,
    EFFECT_GROW,
    EFFECT_TONE,
    EFFECT_ANTIALIAS,
    EFFECT_UPSCALE,
    EFFECT_SHARP_UPSCALE,
    EFFECT_COUNT,
} effect_kind;

// What an effect can read. Each has its own bind group, so none is made at a switch of strategy.
enum {
    SOURCE_SCENE = 0,
    SOURCE_SCENE_AND_BLOOM = 1,
    SOURCE_DEPTH = 2,
    SOURCE_OCCLUSION = 3,
    SOURCE_TONED = 4,
    SOURCE_BLOOM = SOURCE_TONED + 2,
    SOURCE_BACKDROP = SOURCE_BLOOM + BLOOM_LEVELS,
    SOURCE_COUNT = SOURCE_BACKDROP + BACKDROP_LEVELS,
};

typedef struct effect_chain {
    WGPUBindGroupLayout layout;
    WGPUBindGroupLayout depth_layout;
    const khora_pipeline* pipelines[EFFECT_COUNT];
    WGPUBuffer uniforms;
    khora_bind_group groups[SOURCE_COUNT];
} effect_chain;

typedef struct line_drawer {
    WGPUBindGroupLayout layout;
    const khora_pipeline* pipeline;
    WGPUBuffer buffer;
    khora_bind_group group;
} line_drawer;

typedef struct khora_renderer {
    khora_render_settings settings;
    bool fixed_strategy;
    khora_allocator allocator;
    bool* freed; // While the agent is being added, a failure may or may not shut it down; this says which.
    khora_gpu* gpu;
    khora_drawing* drawing;
    khora_lighting* lighting;
    WGPUSampler bilinear;
    WGPUSampler trilinear;

    const khora_technique* depth;
    const khora_technique* lit;
    const khora_technique* unlit;
    const khora_technique* techniques[16]; // Of every lane, for rehearsals.
    int technique_count;

    khora_draw_list* list;
    khora_view_counts counts;
    int panes_wanted; // In the frame before.
    light_list lights;
    render_targets targets;
    effect_chain effects;
    line_drawer lines;

    WGPUBindGroupLayout frame_layout;
    WGPUBuffer frame_uniforms;
    khora_bind_group frame_group;
    khora_bind_group empty_group;
    const khora_pipeline* background;

    bool needs_rehearsal;
    uint64_t kinds_rehearsed;
} khora_renderer;

// One frame at one strategy, after the settings have had their say.
typedef struct frame_plan {
    const khora_scene* scene;
    const khora_technique* technique;
    khora_output_target output;
    int width;
    int height;
    khora_render_levers levers; // With its defaults filled in, and no samples if there is no occlusion.
    float exposure;
} frame_plan;

typedef enum light_method { LIGHTS_NONE, LIGHTS_LOOPED, LIGHTS_CLUSTERED } light_method;

// The lanes.
khora_lane khora_simple_unlit_lane();
khora_lane khora_lit_forward_lane();
khora_lane khora_forward_plus_lane();

// levels.c
const khora_level* khora_unlit_levels(int* count);
const khora_render_levers* khora_level_levers(const khora_level* level);
float khora_estimate_render_cost(const khora_lane_context* context, light_method method);

// frame.c
khora_result khora_open_scene_passes(khora_renderer* renderer, khora_error* error);
khora_result khora_draw_frame(khora_renderer* renderer, khora_lane_context* context, const khora_technique* technique,
                              light_method method, const khora_render_levers* levers);

// targets.c. Fitting says through `changed` whether anything was made.
khora_result khora_fit_targets(render_targets* targets, const khora_gpu* gpu, bool refracts, bool* changed,
                               khora_error* error);
void khora_release_targets(render_targets* targets);

// effects.c
khora_result khora_open_effects(khora_renderer* renderer, khora_error* error);
void khora_bind_effects(khora_renderer* renderer);
void khora_release_effects(effect_chain* effects);
void khora_send_effect_uniforms(const khora_renderer* renderer, const frame_plan* plan);
void khora_draw_occlusion(const khora_renderer* renderer, const frame_plan* plan, khora_gpu_commands* commands);
void khora_draw_backdrop(const khora_renderer* renderer, khora_gpu_commands* commands);
void khora_finish_picture(const khora_renderer* renderer, const frame_plan* plan, khora_gpu_commands* commands);
void khora_rehearse_effects(const khora_renderer* renderer, khora_gpu_commands* commands);

// lines.c. Sending gives the number of lines.
khora_result khora_open_lines(khora_renderer* renderer, khora_error* error);
khora_result khora_send_lines(khora_renderer* renderer, const khora_engine_context* context, uint32_t* count,
                              khora_error* error);
void khora_record_lines(const khora_renderer* renderer, uint32_t count, WGPURenderPassEncoder pass);
void khora_release_lines(line_drawer* lines);

static inline khora_result renderer_out_of_memory(khora_error* error) {
    khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory while setting up the renderer");
    return KHORA_ERROR_OUT_OF_MEMORY;
}
