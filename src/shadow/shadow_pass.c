// The ShadowPass lane: draws the maps that are out of date, and puts the atlas on the blackboard.
#include "shadow/shadows.h"

constexpr float MESH_ERROR = 0.3f; // How far a simpler caster may stray, in texels: within the lift that receivers get.
constexpr float FADING_SHARE = 0.15f; // Of the distance at which a sun's shadows end.

// In frames, between attempts to sharpen a map.
constexpr int FIRST_PAUSE = 30;
constexpr int LONGEST_PAUSE = 3000;

typedef struct chosen_maps {
    khora_map** maps;
    int count;
    int visible;
    float scale; // The share of their full size at which they are drawn.
} chosen_maps;

// A level's value is the share of a map's full size that it uses. A map that can wait is drawn once in this many
// frames.
static int period_of(const khora_level* level) {
    return *(const int*)level->settings;
}

// Moves the `wanted` maps that have waited longest to the front.
static void oldest_first(khora_map** maps, int count, int wanted) {
    for (int i = 0; i < wanted && wanted < count; i++) {
        for (int other = i + 1; other < count; other++) {
            if (maps[other]->drawn_serial < maps[i]->drawn_serial) {
                khora_map* older = maps[other];
                maps[other] = maps[i];
                maps[i] = older;
            }
        }
    }
}

static int add_maps_in_state(khora_shadows* shadows, khora_map_state state, chosen_maps* chosen) {
    int before = chosen->count;
    for (int i = 0; i < shadows->map_count; i++) {
        if (shadows->maps[i].visible && shadows->maps[i].state == state) {
            chosen->maps[chosen->count++] = &shadows->maps[i];
        }
    }
    return chosen->count - before;
}

// If GORNA lowered the level when it saw the work, then it had no room, and is asked less and less often. A map that
// would come out the same is still drawn, since GORNA learns its prices from the work that was counted.
static void choose_sharpening(khora_shadows* shadows, chosen_maps* chosen) {
    khora_map* map = shadows->to_sharpen;
    if (khora_shadow_resolution(map->tile.size, chosen->scale) >= map->resolution) {
        chosen->maps[chosen->count++] = map;
    }
    if (chosen->scale >= shadows->last_scale) {
        shadows->sharpening_pause = 0;
    } else if (shadows->sharpening_pause < LONGEST_PAUSE) {
        shadows->sharpening_pause = 2 * shadows->sharpening_pause + FIRST_PAUSE;
    }
    shadows->sharpen_from = shadows->serial + (uint64_t)shadows->sharpening_pause;
}

// Takes the maps that cannot wait, and an even share of those that can, so that no frame gets them all at once.
static void choose_maps(khora_shadows* shadows, const khora_level* level, chosen_maps* chosen) {
    int period = period_of(level);
    chosen->scale = shadows->starts_sharp ? 1 : level->value;
    int urgent = add_maps_in_state(shadows, KHORA_MAP_UNUSABLE, chosen);
    int stale = add_maps_in_state(shadows, KHORA_MAP_STALE, chosen);
    int share = (stale + period - 1) / period;
    oldest_first(chosen->maps + urgent, stale, share);
    chosen->count = urgent + share;
    for (int i = 0; i < shadows->map_count; i++) {
        chosen->visible += shadows->maps[i].visible;
    }
    if (shadows->to_sharpen != nullptr) {
        choose_sharpening(shadows, chosen);
    }
    shadows->last_scale = level->value;
}

static khora_result batch_casters(khora_shadows* shadows, const khora_lane_context* context,
                                  const chosen_maps* chosen) {
    float scale = chosen->scale;
    for (int i = 0; i < chosen->count; i++) {
        khora_map* map = chosen->maps[i];
        // A still picture at full size need not wait for simpler meshes to be made. A view's pixels are full-size ones.
        khora_detail detail = {.error = scale < 1 || map->state == KHORA_MAP_STALE ? MESH_ERROR / scale : 0};
        khora_result result =
            khora_batch(shadows->list, map->culled_view, detail, context->engine->pool, context->error);
        if (result != KHORA_OK) {
            return result;
        }
    }
    return khora_draw_list_upload(shadows->list, context->error);
}

static void draw_map(const khora_shadows* shadows, const khora_map* map, int resolution, WGPURenderPassEncoder pass) {
    uint32_t x = (uint32_t)map->tile.x;
    uint32_t y = (uint32_t)map->tile.y;
    wgpuRenderPassEncoderSetViewport(pass, (float)x, (float)y, (float)resolution, (float)resolution, 0, 1);
    wgpuRenderPassEncoderSetScissorRect(pass, x, y, (uint32_t)resolution, (uint32_t)resolution);
    if (khora_use_pipeline(pass, shadows->clear)) {
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    }
    khora_draw(shadows->list, map->culled_view, KHORA_LAYER_OPAQUE, shadows->technique, pass);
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
    WGPURenderPassEncoder pass = khora_gpu_pass(
        commands, &(khora_pass_desc){.name = "shadows", .depth = shadows->atlas.view, .keep_depth = true});
    for (int i = 0; i < chosen->count; i++) {
        const khora_map* map = chosen->maps[i];
        draw_map(shadows, map, khora_shadow_resolution(map->tile.size, chosen->scale), pass);
    }
    result = khora_gpu_end(commands, context->error);
    for (int i = 0; i < chosen->count && result == KHORA_OK; i++) {
        khora_map* map = chosen->maps[i];
        map->state = KHORA_MAP_FRESH;
        map->drawn_view = map->view;
        map->drawn_cascade = map->cascade;
        map->drawn_serial = shadows->serial;
        map->resolution = khora_shadow_resolution(map->tile.size, chosen->scale);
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

    khora_shadow_report report = {.maps = chosen->visible, .maps_drawn = chosen->count};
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
    khora_result result = chosen.count > 0 ? draw_maps(shadows, context, &chosen) : KHORA_OK;
    if (result == KHORA_OK) {
        publish(shadows, context->engine, &chosen, lights);
    }
    return result;
}

// About a third of the time goes on triangles, whatever the size, and the rest on texels.
static float estimate_cost(const void*, const khora_lane_context* context) {
    return (0.3f + 0.7f * context->level->value * context->level->value) / (float)period_of(context->level);
}

khora_lane khora_shadow_pass_lane() {
    static const int every_frame = 1;
    static const int half_rate = 2;
    static const int quarter_rate = 4;
    // `./dev bench quality --write` measures the quality numbers.
    static const khora_level levels[] = {
        {.name = "full", .quality = 1.000f, .value = 1, .settings = &every_frame},
        {.name = "75", .quality = 0.936f, .value = 0.75f, .settings = &every_frame},
        {.name = "50", .quality = 0.887f, .value = 0.5f, .settings = &every_frame},
        {.name = "38", .quality = 0.848f, .value = 0.375f, .settings = &every_frame},
        {.name = "38-half-rate", .quality = 0.843f, .value = 0.375f, .settings = &half_rate},
        {.name = "25-half-rate", .quality = 0.799f, .value = 0.25f, .settings = &half_rate},
        {.name = "25-quarter-rate", .quality = 0.785f, .value = 0.25f, .settings = &quarter_rate},
        {.name = "13-quarter-rate", .quality = 0.723f, .value = 0.125f, .settings = &quarter_rate},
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
