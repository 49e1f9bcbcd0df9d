// What the agent, its lane and its layers share.
#pragma once

#include "ui/layer.h"

#include <khora/draw.h>

typedef enum ui_pipeline {
    PIPELINE_SHAPES,
    PIPELINE_PLAIN,
    PIPELINE_OPAQUE,
    PIPELINE_IMAGE,
    PIPELINE_COUNT
} ui_pipeline;

struct khora_ui_agent {
    khora_allocator allocator;
    khora_gpu* gpu;
    khora_ui* lowest;
    bool is_being_added;
    bool has_quads; // In this frame.

    // All made when they are first needed.
    WGPUBindGroupLayout layout;
    WGPUBindGroupLayout image_layout;
    const khora_pipeline* pipelines[PIPELINE_COUNT];
    WGPUSampler samplers[2]; // Smooth, then pixelated.
    WGPUBuffer indices;
    khora_bind_group* image_groups; // Two for each index of an image, as the samplers are.
    size_t image_group_capacity;
    khora_asset_cursor asset_changes;
};

khora_lane khora_overlay_lane();

// Makes what the lane needs and cannot make while it runs. From `extract`.
khora_result khora_prepare_overlay(khora_ui_agent* agent, bool has_images, khora_error* error);

// A bind group would keep the texture of an image alive after that was freed or replaced.
void khora_drop_stale_images(khora_ui_agent* agent, const khora_assets* assets);

void khora_release_overlay(khora_ui_agent* agent);
void khora_release_gpu_copy(ui_gpu_copy* copy);
