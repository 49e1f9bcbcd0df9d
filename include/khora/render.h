// The render agent, which draws the world from the active camera.
//
// Unless stated otherwise, these functions are for the frame thread, between frames or in a runtime hook. Their
// errors are those of draw.h and gpu.h, such as KHORA_ERROR_DEVICE.
#pragma once

#include <khora/math.h>
#include <khora/runtime.h>

KHORA_BEGIN_DECLARATIONS

struct khora_environment;
struct khora_technique;

typedef enum khora_tone_mapping {
    KHORA_TONE_NEUTRAL, ///< Khronos PBR Neutral.
    KHORA_TONE_NONE,    ///< Radiance times exposure, clipped and sRGB-encoded, with no bloom or ambient occlusion.
} khora_tone_mapping;

/// How the picture looks. An effect that is allowed here is still a lever, which cheaper strategies turn down.
typedef struct khora_render_settings {
    float exposure; ///< Multiplies radiance. Default 1.
    khora_tone_mapping tone_mapping;

    /// Lights the scene and stands behind it. Borrowed until it is replaced. Default: none.
    const struct khora_environment* environment;
    float environment_intensity; ///< Default 1.
    float backdrop_intensity;    ///< Of the environment where it is seen directly. Default: `environment_intensity`.
    bool hide_environment;       ///< Shows `background` in its place; it still lights the scene.
    khora_vec3 background;       ///< Linear radiance. Default: black.

    float bloom;            ///< The share of light that is scattered. Default 0.04.
    float occlusion_radius; ///< As a share of the picture's height. Default 0.08.
    bool no_bloom;
    bool no_ambient_occlusion;
    bool no_antialiasing;
} khora_render_settings;

typedef struct khora_render_desc {
    khora_render_settings settings;
    const khora_lane* lanes; ///< Your own, to stand beside the stock lanes.
    int lane_count;

    /// The strategy will not change, as for a still picture, so the others need not be made ready ahead of their use.
    bool fixed_strategy;
} khora_render_desc;

/// Adds the agent "render" to a runtime that has a `khora_drawing_service`. `desc` may be null. Zero on failure.
KHORA_API khora_agent_id khora_add_render_agent(khora_runtime* runtime, const khora_render_desc* desc,
                                                khora_error* error);

/// The agent's settings, to read and to change, or null if there is no render agent. The agent owns them.
KHORA_API khora_render_settings* khora_edit_render_settings(khora_runtime* runtime);

/// For a lane of your own: the stock lanes' levels, from the best down. They last for ever. Any thread.
KHORA_API const khora_level* khora_render_levels(int* count);

/// For the `execute` of a lane of your own: draws the whole frame, with background, effects and tone mapping, and
/// shades its objects with `technique`. A level that is not one of `khora_render_levels` gives its value as the scale.
KHORA_API khora_result khora_render_frame(khora_lane_context* context, const struct khora_technique* technique);

/// What a strategy gives up, apart from its render scale. Zero is full quality.
typedef struct khora_render_levers {
    /// How many times wider than tall the scaled pixels may be, for the same number of them. Rows are kept ahead of
    /// columns since the ground, which is seen at a slant, has its finest detail from row to row. Default 1.
    float pixel_aspect;

    float mesh_error;      ///< How far a simpler mesh may stray, in pixels of the output.
    float smallest_object; ///< Objects of a smaller radius, in those pixels, are not drawn.
    int glass_panes;       ///< How many transmissive objects may be seen through one another. Default 4.
    int occlusion_samples; ///< Default 12.
    bool no_occlusion;
    bool no_depth_pass; ///< Draws each object once, however much is hidden. It rules out occlusion.
    bool hard_shadows;
    bool no_bloom;
    bool no_antialiasing;
    bool soft_upscaling; ///< Bilinear in place of Catmull-Rom. A real GPU ignores it.
} khora_render_levers;

/// As `khora_render_frame`, for a ladder of your own. The level's value is the scale. With a null `technique`, objects
/// are shaded as by ForwardPlus.
KHORA_API khora_result khora_render_frame_with(khora_lane_context* context, const struct khora_technique* technique,
                                               const khora_render_levers* levers);

/// For such a lane's `on_initialize`: a technique whose shader may include "render/lights.wgsl" to loop over the lights
/// that reach a pixel. The drawing owns it; null on failure, with the cause in `context->error`.
KHORA_API const struct khora_technique* khora_add_lit_technique(khora_lane_context* context, const char* shader);

KHORA_END_DECLARATIONS
