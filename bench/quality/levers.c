// A lane whose levels each pull one lever, and leave the rest at full quality.
#include "quality.h"

#define LEVER(level, scale, ...) {.name = (level), .quality = 1, .value = (scale), .settings = &(const khora_render_levers){__VA_ARGS__}}

static const khora_level levels[] = {
    LEVER("none", 1, 0),
    LEVER("mesh-error-0.5", 1, .mesh_error = 0.5f),
    LEVER("mesh-error-2", 1, .mesh_error = 2),
    LEVER("mesh-error-8", 1, .mesh_error = 8),
    LEVER("smallest-1", 1, .smallest_object = 1),
    LEVER("smallest-4", 1, .smallest_object = 4),
    LEVER("occlusion-4", 1, .occlusion_samples = 4),
    LEVER("no-occlusion", 1, .no_occlusion = true),
    LEVER("hard-shadows", 1, .hard_shadows = true),
    LEVER("no-bloom", 1, .no_bloom = true),
    LEVER("no-antialiasing", 1, .no_antialiasing = true),
    LEVER("scale-85", 0.85f, 0),
    LEVER("scale-71", 0.71f, 0),
    LEVER("scale-71-soft", 0.71f, .soft_upscaling = true),
    LEVER("scale-71-aspect-2", 0.71f, .pixel_aspect = 2),
    LEVER("scale-50", 0.5f, 0),
};

static khora_result execute(void*, khora_lane_context* context) {
    return khora_render_frame_with(context, nullptr, context->level->settings);
}

khora_lane lever_lane() {
    return (khora_lane){"Lever", .execute = execute, .quality = 0.5f, .levels = levels,
                        .level_count = KHORA_COUNT(levels)};
}
