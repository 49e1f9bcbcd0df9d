// ForwardPlus: a pixel visits only the lights of its cluster. The picture is LitForward's, as are the pipelines.
#include "render/renderer.h"

static khora_result execute(void* state, khora_lane_context* context) {
    khora_renderer* renderer = state;
    return khora_draw_frame(renderer, context, renderer->lit, LIGHTS_CLUSTERED, khora_level_levers(context->level));
}

static float estimate_cost(const void*, const khora_lane_context* context) {
    return khora_estimate_render_cost(context, LIGHTS_CLUSTERED);
}

khora_lane khora_forward_plus_lane() {
    khora_lane lane = {.name = "ForwardPlus", .execute = execute, .estimate_cost = estimate_cost};
    lane.levels = khora_render_levels(&lane.level_count);
    return lane;
}
