// SimpleUnlit: base colour and emission, with no light at all. The last resort.
#include "render/renderer.h"

static khora_result execute(void* state, khora_lane_context* context) {
    khora_renderer* renderer = state;
    return khora_draw_frame(renderer, context, renderer->unlit, LIGHTS_NONE, khora_level_levers(context->level));
}

static float estimate_cost(const void*, const khora_lane_context* context) {
    return khora_estimate_render_cost(context, LIGHTS_NONE);
}

khora_lane khora_simple_unlit_lane() {
    khora_lane lane = {.name = "SimpleUnlit", .execute = execute, .estimate_cost = estimate_cost};
    lane.levels = khora_unlit_levels(&lane.level_count);
    return lane;
}
