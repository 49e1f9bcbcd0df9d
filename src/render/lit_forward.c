// LitForward: every pixel loops over every light in view. With few lights it is the cheapest way to the full picture.
#include "render/renderer.h"

static khora_result execute(void* state, khora_lane_context* context) {
    khora_renderer* renderer = state;
    return khora_draw_frame(renderer, context, renderer->lit, LIGHTS_LOOPED, khora_level_levers(context->level));
}

static float estimate_cost(const void*, const khora_lane_context* context) {
    return khora_estimate_render_cost(context, LIGHTS_LOOPED);
}

khora_lane khora_lit_forward_lane() {
    khora_lane lane = {.name = "LitForward", .execute = execute, .estimate_cost = estimate_cost};
    lane.levels = khora_render_levels(&lane.level_count);
    return lane;
}
