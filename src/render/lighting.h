// The bind group that gives lit shaders the environment and the shadows: group 4 of "render/lighting.wgsl".
#pragma once

#include <khora/draw.h>
#include <khora/render.h>

typedef struct khora_lighting khora_lighting;

// The caller owns the result; null on failure.
khora_lighting* khora_lighting_create(khora_gpu* gpu, const khora_allocator* allocator, khora_error* error);

void khora_lighting_destroy(khora_lighting* lighting);

WGPUBindGroupLayout khora_lighting_layout(const khora_lighting* lighting);

// From `extract`. Uploads the settings' environment if it has changed.
khora_result khora_lighting_update(khora_lighting* lighting, const khora_render_settings* settings, khora_error* error);

// From `execute`, once a frame. `shadows` may be null. Soft shadows take four samples of a map, and hard ones one.
WGPUBindGroup khora_lighting_bind(khora_lighting* lighting, const khora_shadow_maps* shadows, bool soft_shadows);
