// The ShadowPass lane: draws the maps that are out of date, and puts the atlas on the blackboard.
#include "shadow/shadows.h"

constexpr float MESH_ERROR = 0.3f;    // In texels: within the lift that every receiver gets.
constexpr float FADING_SHARE = 0.15f; // Of the distance at which a sun's shadows end.

// What a level gives up. Its value is the share of a map's full size that it uses.
typedef struct shadow_levers {
    int period;     // A map that can wait is drawn once in this many frames.
    float error;    // How far a simpler caster may stray, in texels.
    float smallest; // Casters of a smaller radius, in texels, are left out.
} shadow_levers;

static const shadow_levers every_frame = {1, MESH_ERROR};
static const shadow_levers half_rate = {2, MESH_ERROR};
static const shadow_levers quarter_rate = {KHORA_LONGEST_PERIOD, 2 * MESH_ERROR};
static const shadow_levers large_casters = {KHORA_LONGEST_PERIOD, 4 * MESH_ERROR, 4};

// This frame's work.
typedef struct chosen_maps {
    khora_map** maps;
    int count;
    float scale; // The share of their full size at which they are drawn.
    shadow_levers levers;
    int sharpened_rows;
} chosen_maps;

static void choose_maps(khora_shadows* shadows, const khora_level* level, chosen_maps* chosen) {
    const shadow_levers* levers = level->settings;
    chosen->count = khora_take_turns(shadows, levers->period, chosen->maps);
    chosen->scale = shadows->starts_sharp ? 1 : level->value;
    chosen->levers = shadows->starts_sharp ? every_frame : *levers;
    chosen->sharpened_rows = shadows->sharpening.planned ? khora_sharpening_rows(shadows, level->value) : 0;
    shadows->last_scale = level->value;
    shadows->thinning = levers->smallest > 0;
}

// A view's pixels are the texels of a map at its full size.
static khora_result batch_casters(khora_shadows* shadows, const khora_lane_context* context,
                                  const chosen_maps* chosen) {
    khora_pool* pool = context->engine->pool;
    khora_result result = KHORA_OK;
    for (int i = 0; i < chosen->count && result == KHORA_OK; i++) {
        const khora_map* map = chosen->maps[i];
        // A still picture at full size need not wait for simpler meshes to be made.
        bool exact = chosen->scale == 1 && map->state == KHORA_MAP_UNUSABLE;
        khora_detail detail = {exact ? 0 : chosen->levers.error / chosen->scale,
                               chosen->levers.smallest / chosen->scale};
        result = khora_batch(shadows->list, map->culled_view, detail, pool, context->error);
    }
    if (chosen->sharpened_rows > 0 && result == KHORA_OK) {
        const khora_sharpening* job = &shadows->sharpening;
        khora_detail detail = {MESH_ERROR * (float)shadows->maps[job->map].tile.size / (float)job->resolution};
        result = khora_batch(shadows->list, job->culled_view, detail, pool, context->error);
    }
    return result == KHORA_OK ? khora_draw_list_upload(shadows->list, context->error) : result;
}

// Confines drawing to the first `rows` of a patch of a tile, and clears them if there is a pipeline for that.
static void begin_patch(khora_tile tile, khora_patch patch, int rows, const khora_pipeline* clear,
                        WGPURenderPassEncoder pass) {
    uint32_t x = (uint32_t)(tile.x + patch.x);
    uint32_t y = (uint32_t)(tile.y + patch.y);
    wgpuRenderPassEncoderSetViewport(pass, (float)x, (float)y, (float)patch.width, (float)patch.height, 0, 1);
    wgpuRenderPassEncoderSetScissorRect(pass, x, y, (uint32_t)patch.width, (uint32_t)rows);
    khora_draw_screen(pass, clear, nullptr);
}

// Clearing the whole atlas is several times quicker, texel for texel, than drawing over one map.
static bool may_clear_atlas(const khora_shadows* shadows, const chosen_maps* chosen) {
    float drawn = 0;
    int in_use = 0;
    for (const khora_map* map = shadows->maps; map < shadows->maps + shadows->map_count; map++) {
        float side = (float)khora_shadow_resolution(map->tile.size, chosen->scale);
        drawn += map->visible ? side * side : 0;
        in_use += map->visible || map->state != KHORA_MAP_UNUSABLE;
    }
    return chosen->count == in_use && 3 * drawn > (float)shadows->atlas.width * (float)shadows->atlas.height;
}

static void record_maps(const khora_shadows* shadows, const chosen_maps* chosen, khora_gpu_commands* commands) {
    bool clears_atlas = may_clear_atlas(shadows, chosen);
    WGPURenderPassEncoder pass = khora_gpu_pass(
        commands, &(khora_pass_desc){.name = "shadows", .depth = shadows->atlas.view, .keep_depth = !clears_atlas});
    if (clears_atlas) {
        begin_patch((khora_tile){}, (khora_patch){0, 0, 1, 1}, 1, shadows->clear,
                    pass); // So that it is compiled by now.
    }
    for (int i = 0; i < chosen->count; i++) {
        const khora_map* map = chosen->maps[i];
        int side = khora_shadow_resolution(map->tile.size, chosen->scale);
        begin_patch(map->tile, (khora_patch){0, 0, side, side}, side, clears_atlas ? nullptr : shadows->clear, pass);
        khora_draw(shadows->list, map->culled_view, KHORA_LAYER_OPAQUE, shadows->technique, pass);
    }
    if (chosen->sharpened_rows > 0) {
        const khora_sharpening* job = &shadows->sharpening;
        begin_patch(shadows->maps[job->map].tile, job->patch, chosen->sharpened_rows, shadows->clear, pass);
        khora_draw(shadows->list, job->culled_view, KHORA_LAYER_OPAQUE, shadows->technique, pass);
    }
}

static void note_drawn(khora_shadows* shadows, const chosen_maps* chosen) {
    for (int i = 0; i < chosen->count; i++) {
        khora_map* map = chosen->maps[i];
        map->state = KHORA_MAP_FRESH;
        map->drawn_view = map->view;
        map->drawn_cascade = map->cascade;
        map->drawn_serial = shadows->serial;
        map->thinned = chosen->levers.smallest > 0;
        map->resolution = khora_shadow_resolution(map->tile.size, chosen->scale);
    }
    if (chosen->sharpened_rows > 0) {
        khora_advance_sharpening(shadows, chosen->sharpened_rows);
    }
}

static khora_result draw_maps(khora_shadows* shadows, const khora_lane_context* context, const chosen_maps* chosen) {
    khora_result result = batch_casters(shadows, context, chosen);
    if (result != KHORA_OK) {
        return result;
    }
    khora_gpu_commands* commands =
        khora_gpu_begin(shadows->gpu, context->engine->agent, KHORA_GPU_SHADOWS, context->error);
    if (commands == nullptr) {
        return context->error->code;
    }
    record_maps(shadows, chosen, commands);
    result = khora_gpu_end(commands, context->error);
    if (result == KHORA_OK) {
        note_drawn(shadows, chosen);
    }
    return result;
}

static khora_shadow_map describe_map(const khora_map* map, khora_vec3 eye) {
    if (map->state == KHORA_MAP_UNUSABLE) {
        return (khora_shadow_map){.rows[3].w = 1}; // Gives a depth of 0, which no caster hides.
    }
    const khora_view* view = &map->drawn_view;
    khora_mat4 matrix = khora_mat4_multiply(view->projection, view->rotation);
    matrix.columns[3] = khora_mat4_transform(matrix, khora_vec4_from(khora_vec3_subtract(eye, view->eye), 1));
    matrix = khora_mat4_transpose(matrix);
    float half_size = (float)map->resolution / 2;
    return (khora_shadow_map){
        .rows = {matrix.columns[0], matrix.columns[1], matrix.columns[2], matrix.columns[3]},
        .center = {(float)map->tile.x + half_size, (float)map->tile.y + half_size},
        .half_size = half_size,
        .texel = 1 / (view->projection.columns[0].x * half_size),
    };
}

static void describe_light(const khora_shadows* shadows, const khora_light_maps* owner, khora_shadow_light* light) {
    bool sun = owner->kind == KHORA_SHADOW_CASCADES;
    *light = (khora_shadow_light){.kind = owner->kind, .map_count = (uint32_t)owner->count};
    if (sun && shadows->desc.distance > 0) {
        light->fade_start = (1 - FADING_SHARE) * shadows->desc.distance;
        light->fade_rate = 1 / (FADING_SHARE * shadows->desc.distance);
    }
    for (int i = 0; i < owner->count; i++) {
        light->maps[sun ? owner->count - 1 - i : i] = describe_map(&shadows->maps[owner->first + i], shadows->eye);
    }
}

static void publish(const khora_shadows* shadows, const khora_engine_context* engine, const chosen_maps* chosen,
                    khora_shadow_light* lights) {
    for (int i = 0; i < shadows->light_count; i++) {
        describe_light(shadows, &shadows->lights[i], &lights[i]);
    }
    khora_gpu_write(shadows->gpu, shadows->light_buffer, 0, lights, (size_t)shadows->light_count * sizeof *lights);
    khora_shadow_maps maps = {
        .atlas = shadows->atlas.view,
        .width = shadows->atlas.width,
        .height = shadows->atlas.height,
        .sampler = shadows->sampler,
        .lights = shadows->light_buffer,
        .light_count = shadows->light_count,
    };
    khora_shadow_maps_put(khora_blackboard(engine->frame), &maps);

    khora_shadow_report report = {.maps_drawn = chosen->count};
    for (const khora_map* map = shadows->maps; map < shadows->maps + shadows->map_count; map++) {
        report.maps += map->visible;
        report.maps_coarse += map->visible && map->resolution < khora_shadow_resolution(map->tile.size, chosen->scale);
    }
    for (int i = 0; i < chosen->count; i++) {
        report.triangles += chosen->maps[i]->counts.triangles;
    }
    khora_shadow_report_put(engine->deck, &report);
}

static khora_result execute(void* state, khora_lane_context* context) {
    khora_shadows* shadows = state;
    if (!shadows->planned) {
        return KHORA_OK;
    }
    khora_frame_context* frame = context->engine->frame;
    chosen_maps chosen = {.maps = khora_frame_allocate(frame, (size_t)shadows->map_count * sizeof(khora_map*))};
    khora_shadow_light* lights = khora_frame_allocate(frame, (size_t)shadows->light_count * sizeof *lights);
    if (chosen.maps == nullptr || lights == nullptr) {
        return khora_fail(context->error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for this frame's shadows");
    }
    choose_maps(shadows, context->level, &chosen);
    if (shadows->starts_sharp) {
        khora_report_strategy(context->engine, 0); // The time is that of the best level.
    }
    khora_result result =
        chosen.count > 0 || chosen.sharpened_rows > 0 ? draw_maps(shadows, context, &chosen) : KHORA_OK;
    if (result == KHORA_OK) {
        publish(shadows, context->engine, &chosen, lights);
    }
    return result;
}

// With no work to go by, it prices a typical map. A lower level always comes out a little cheaper, as GORNA expects.
static float estimate_cost(const void*, const khora_lane_context* context) {
    const shadow_levers* levers = context->level->settings;
    const float* counters = context->counters;
    float geometry =
        khora_guess_shadow_time(counters[KHORA_SHADOW_CASTERS], counters[KHORA_SHADOW_TRIANGLES], 0) + 0.3f;
    float due = khora_guess_shadow_time(counters[KHORA_SHADOW_DUE_CASTERS], counters[KHORA_SHADOW_DUE_TRIANGLES], 0);
    float filling = khora_guess_shadow_time(0, 0, counters[KHORA_SHADOW_TEXELS]) + 0.7f;
    float rate = 1 / (float)levers->period;
    float drawn = khora_lerp(khora_max(rate, due / geometry), rate, 0.02f);
    float scale = context->level->value;
    float kept = (0.5f + 0.5f * scale) / (1 + levers->smallest / 2); // Of the geometry, after simplifying.
    return drawn * (kept * geometry + scale * scale * filling) / (geometry + filling);
}

khora_lane khora_shadow_pass_lane() {
    // `./dev bench quality --write` measures the quality numbers.
    static const khora_level levels[] = {
        {.name = "full", .quality = 1.000f, .value = 1, .settings = &every_frame},
        {.name = "75", .quality = 0.923f, .value = 0.75f, .settings = &every_frame},
        {.name = "50", .quality = 0.867f, .value = 0.5f, .settings = &every_frame},
        {.name = "38", .quality = 0.824f, .value = 0.375f, .settings = &every_frame},
        {.name = "38-half-rate", .quality = 0.821f, .value = 0.375f, .settings = &half_rate},
        {.name = "25-quarter-rate", .quality = 0.771f, .value = 0.25f, .settings = &quarter_rate},
        {.name = "13-quarter-rate", .quality = 0.694f, .value = 0.125f, .settings = &quarter_rate},
        {.name = "13-large-casters", .quality = 0.689f, .value = 0.125f, .settings = &large_casters},
    };
    return (khora_lane){
        .name = "ShadowPass",
        .execute = execute,
        .estimate_cost = estimate_cost,
        .levels = levels,
        .level_count = KHORA_COUNT(levels),
        .fails_cleanly = true,
    };
}
