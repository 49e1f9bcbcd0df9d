// The ladder of levels, and a first guess at what each costs.
//
// A level's value is its render scale, the root of the share of pixels drawn, and its name starts with that in percent.
// `./dev bench quality` measures the quality numbers.
#include "render/renderer.h"

// Each set of levers gives up a little more than the one before. In software the sharp upscaler costs as much as a
// tenth more scale, and gains far less.
#define PLAIN .no_occlusion = true, .hard_shadows = true
#define SCALED PLAIN, .soft_upscaling = true
#define COARSE SCALED, .glass_panes = 1
enum { FULL, DETAIL, OCCLUSION, FLAT, JAGGED, NARROW, MEDIUM, SMALL, ROUGH, BARE, LEAST };
static const khora_render_levers levers[] = {
    [FULL] = {},
    [DETAIL] = {.mesh_error = 0.25f, .smallest_object = 0.5f},
    [OCCLUSION] = {.mesh_error = 0.5f, .smallest_object = 1, .occlusion_samples = 4},
    [FLAT] = {.mesh_error = 0.5f, .smallest_object = 1, PLAIN},
    [JAGGED] = {.mesh_error = 1, .smallest_object = 1, PLAIN, .no_antialiasing = true},
    [NARROW] = {.pixel_aspect = 2, .mesh_error = 1, .smallest_object = 1, SCALED},
    [MEDIUM] = {.pixel_aspect = 1.5f, .mesh_error = 2, .smallest_object = 1.5f, COARSE},
    [SMALL] = {.mesh_error = 4, .smallest_object = 2.5f, COARSE},
    [ROUGH] = {.mesh_error = 8, .smallest_object = 4, COARSE, .no_antialiasing = true},
    [BARE] = {.mesh_error = 12, .smallest_object = 6, COARSE, .no_antialiasing = true, .no_bloom = true},
    [LEAST] = {.mesh_error = 24, .smallest_object = 9, COARSE, .no_antialiasing = true, .no_bloom = true},
};

static const khora_level lit_levels[] = {
    {.name = "100", .quality = 1.000f, .value = 1.0f, .settings = &levers[FULL]},
    {.name = "100-detail", .quality = 0.984f, .value = 1.0f, .settings = &levers[DETAIL]},
    {.name = "100-occlusion", .quality = 0.917f, .value = 1.0f, .settings = &levers[OCCLUSION]},
    {.name = "100-plain", .quality = 0.852f, .value = 1.0f, .settings = &levers[FLAT]},
    {.name = "100-jagged", .quality = 0.765f, .value = 1.0f, .settings = &levers[JAGGED]},
    {.name = "88", .quality = 0.706f, .value = 0.88f, .settings = &levers[NARROW]},
    {.name = "79", .quality = 0.681f, .value = 0.79f, .settings = &levers[NARROW]},
    {.name = "71", .quality = 0.649f, .value = 0.71f, .settings = &levers[NARROW]},
    {.name = "65", .quality = 0.595f, .value = 0.65f, .settings = &levers[MEDIUM]},
    {.name = "59", .quality = 0.568f, .value = 0.59f, .settings = &levers[MEDIUM]},
    {.name = "54", .quality = 0.542f, .value = 0.54f, .settings = &levers[MEDIUM]},
    {.name = "50", .quality = 0.467f, .value = 0.50f, .settings = &levers[SMALL]},
    {.name = "44", .quality = 0.440f, .value = 0.44f, .settings = &levers[SMALL]},
    {.name = "38", .quality = 0.401f, .value = 0.38f, .settings = &levers[SMALL]},
    {.name = "33", .quality = 0.348f, .value = 0.33f, .settings = &levers[ROUGH]},
    {.name = "25", .quality = 0.256f, .value = 0.25f, .settings = &levers[BARE]},
    {.name = "18", .quality = 0.177f, .value = 0.18f, .settings = &levers[LEAST]},
};

static const khora_level unlit_levels[] = {
    {.name = "50-unlit", .quality = 0.057f, .value = 0.5f, .settings = &levers[BARE]},
    {.name = "25-unlit", .quality = 0.001f, .value = 0.25f, .settings = &levers[LEAST]},
};

const khora_level* khora_render_levels(int* count) {
    *count = KHORA_COUNT(lit_levels);
    return lit_levels;
}

const khora_level* khora_unlit_levels(int* count) {
    *count = KHORA_COUNT(unlit_levels);
    return unlit_levels;
}

// A user's level may have settings of any type.
const khora_render_levers* khora_level_levers(const khora_level* level) {
    for (int i = 0; i < KHORA_COUNT(levers); i++) {
        if (level->settings == &levers[i]) {
            return &levers[i];
        }
    }
    return &levers[0];
}

// In milliseconds on a small software GPU, though only the proportions matter.
static float guess_time(const khora_level* level, const float* counters, light_method method) {
    khora_render_levers chosen = *khora_level_levers(level);
    float area = level->value * level->value;
    float samples = chosen.occlusion_samples > 0 ? (float)chosen.occlusion_samples : OCCLUSION_SAMPLES;
    float lighting = 0;
    if (method != LIGHTS_NONE) {
        float tested = counters[method == LIGHTS_LOOPED ? COUNTER_LIGHTS_IN_VIEW : COUNTER_LIGHTS_IN_REACH];
        lighting = (chosen.hard_shadows ? 38.0f : 45.0f) * counters[COUNTER_COVERED] + tested +
                   2 * counters[COUNTER_LIGHTS_IN_REACH];
    }
    float occlusion = chosen.no_occlusion || chosen.no_depth_pass ? 0 : 6 + 0.8f * samples;
    float scaled = 10 + (chosen.no_antialiasing ? 0 : 15.0f) + (chosen.no_bloom ? 0 : 2.0f) + occlusion;
    float whole = (level->value < 1 ? 5.0f : 0) + (chosen.no_bloom ? 0 : 3.0f);
    float triangles = 0.3f * counters[COUNTER_TRIANGLES] * (0.4f + 0.6f / (1 + chosen.mesh_error / 2));
    float objects = (counters[COUNTER_OBJECTS] + 5 * counters[COUNTER_DRAWS]) / (1 + chosen.smallest_object / 8);
    float panes = chosen.glass_panes > 0 ? khora_min(counters[COUNTER_REFRACTED], counters[COUNTER_PIXELS])
                                         : counters[COUNTER_REFRACTED];
    return (scaled * area + whole) * khora_max(counters[COUNTER_PIXELS], 0.01f) + lighting * area + triangles +
           objects + (method != LIGHTS_NONE ? 15 * panes : 0);
}

// GORNA takes a lane's levels to grow dearer with their quality. Where little is drawn, upscaling costs more than it
// saves, and the levels that do without it are then priced as high as those below them.
float khora_estimate_render_cost(const khora_lane_context* context, light_method method) {
    float guess = guess_time(context->level, context->counters, method);
    int index = context->level_index;
    bool lit_level = index < KHORA_COUNT(lit_levels) && context->level->settings == lit_levels[index].settings;
    for (int lower = index + 1; lit_level && lower < KHORA_COUNT(lit_levels); lower++) {
        float steps = (float)(lower - index);
        guess = khora_max(guess_time(&lit_levels[lower], context->counters, method) * (1 + steps / 100), guess);
    }
    return khora_min(guess / guess_time(&lit_levels[0], context->counters, LIGHTS_LOOPED), 1);
}
