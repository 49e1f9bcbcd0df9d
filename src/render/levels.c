// The ladder of levels, and a first guess at what each costs.
//
// A level's value is its render scale, and its name starts with that in percent. `./dev bench quality` measures the
// quality numbers.
#include "render/renderer.h"

// Each set of levers gives up a little more than the one before.
#define PLAIN .no_occlusion = true, .hard_shadows = true
#define COARSE PLAIN, .soft_upscaling = true, .glass_panes = 1
static const khora_render_levers levers[] = {
    {0},
    {.mesh_error = 0.5f, .smallest_object = 0.5f},
    {.mesh_error = 1, .smallest_object = 1, .occlusion_samples = 4},
    {.mesh_error = 1, .smallest_object = 1, PLAIN},
    {.mesh_error = 2, .smallest_object = 1.5f, COARSE},
    {.mesh_error = 4, .smallest_object = 2.5f, COARSE},
    {.mesh_error = 8, .smallest_object = 4, COARSE, .no_antialiasing = true},
    {.mesh_error = 12, .smallest_object = 6, COARSE, .no_antialiasing = true, .no_bloom = true},
    {.mesh_error = 0.5f, .smallest_object = 3, .no_depth_pass = true},
    {.mesh_error = 0.5f, .smallest_object = 8, .no_depth_pass = true},
    {.mesh_error = 0.5f, .smallest_object = 20, .no_depth_pass = true},
};

static const khora_level lit_levels[] = {
    {.name = "100", .quality = 1.000f, .value = 1.0f, .settings = &levers[0]},
    {.name = "100-detail", .quality = 0.942f, .value = 1.0f, .settings = &levers[1]},
    {.name = "100-occlusion", .quality = 0.878f, .value = 1.0f, .settings = &levers[2]},
    {.name = "100-plain", .quality = 0.824f, .value = 1.0f, .settings = &levers[3]},
    {.name = "85", .quality = 0.687f, .value = 0.85f, .settings = &levers[3]},
    {.name = "78", .quality = 0.668f, .value = 0.78f, .settings = &levers[3]},
    {.name = "71", .quality = 0.644f, .value = 0.71f, .settings = &levers[3]},
    {.name = "65", .quality = 0.596f, .value = 0.65f, .settings = &levers[4]},
    {.name = "59", .quality = 0.570f, .value = 0.59f, .settings = &levers[4]},
    {.name = "54", .quality = 0.544f, .value = 0.54f, .settings = &levers[4]},
    {.name = "50", .quality = 0.480f, .value = 0.50f, .settings = &levers[5]},
    {.name = "44", .quality = 0.453f, .value = 0.44f, .settings = &levers[5]},
    {.name = "38", .quality = 0.416f, .value = 0.38f, .settings = &levers[5]},
    {.name = "33", .quality = 0.358f, .value = 0.33f, .settings = &levers[6]},
    {.name = "25", .quality = 0.273f, .value = 0.25f, .settings = &levers[7]},
};

static const khora_level unlit_levels[] = {
    {.name = "50-unlit", .quality = 0.090f, .value = 0.5f, .settings = &levers[7]},
    {.name = "25-unlit", .quality = 0.032f, .value = 0.25f, .settings = &levers[7]},
};

static const khora_level sparse_levels[] = {
    {.name = "100-from-3", .quality = 0.800f, .value = 1, .settings = &levers[8]},
    {.name = "100-from-8", .quality = 0.700f, .value = 1, .settings = &levers[9]},
    {.name = "100-from-20", .quality = 0.600f, .value = 1, .settings = &levers[10]},
};

const khora_level* khora_sparse_levels(int* count) {
    *count = KHORA_COUNT(sparse_levels);
    return sparse_levels;
}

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
    float lighting = 0;
    if (method != LIGHTS_NONE) {
        float tested = counters[method == LIGHTS_LOOPED ? COUNTER_LIGHTS_IN_VIEW : COUNTER_LIGHTS_IN_REACH];
        lighting = (!chosen.hard_shadows ? 45.0f : 38.0f) * counters[COUNTER_COVERED] + tested +
                   2 * counters[COUNTER_LIGHTS_IN_REACH];
    }
    float scaled =
        10 + (!chosen.no_antialiasing ? 15.0f : 0) + (!chosen.no_bloom ? 2.0f : 0) + 1.3f * (float)chosen.occlusion_samples;
    float upscaling = !chosen.soft_upscaling ? 16.0f : 6.0f;
    float whole = (level->value < 1 ? upscaling : 0) + (!chosen.no_bloom ? 3.0f : 0);
    float geometry = 0.18f * counters[COUNTER_TRIANGLES] / (1 + chosen.mesh_error / 20) + counters[COUNTER_OBJECTS] +
                     5 * counters[COUNTER_DRAWS];
    return (scaled * area + whole) * khora_max(counters[COUNTER_PIXELS], 0.01f) + lighting * area + geometry +
           15 * counters[COUNTER_REFRACTED];
}

float khora_estimate_render_cost(const khora_lane_context* context, light_method method) {
    float dearest = guess_time(&lit_levels[0], context->counters, LIGHTS_LOOPED);
    return khora_min(guess_time(context->level, context->counters, method) / dearest, 1);
}
