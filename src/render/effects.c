// The passes that cover the screen: ambient occlusion, the backdrop, bloom, tone mapping, anti-aliasing and upscaling.
#include "render/renderer.h"

// As in effect.wgsl.
typedef struct effect_uniforms {
    khora_vec2 size;  // In use, in pixels.
    khora_vec2 texel; // One over the full size.
    khora_vec4 depth_terms;
    khora_vec2 inverse_zoom;
    khora_vec2 half_texel; // One over the size of a half-size target.
    float occlusion_radius;
    uint32_t occlusion_samples;
    float bloom;
    uint32_t neutral;
    uint32_t keeps_luma;
    float padding[3];
} effect_uniforms;

static const struct {
    const char* name;
    const char* shader;
    const char* entry;
    WGPUTextureFormat format; // Zero is the output's.
    khora_blend blend;
} effect_kinds[EFFECT_COUNT] = {
    [EFFECT_OCCLUSION] = {"occlusion", "render/occlusion.wgsl", "measure", WGPUTextureFormat_RG16Float, 0},
    [EFFECT_SMOOTH_OCCLUSION] = {"smooth occlusion", "render/blur.wgsl", "smooth_occlusion",
                                 WGPUTextureFormat_RGBA8Unorm, 0},
    [EFFECT_COPY_SCENE] = {"backdrop", "render/upscale.wgsl", "stretch", KHORA_COLOR_FORMAT, 0},
    [EFFECT_START_BLOOM] = {"bloom", "render/blur.wgsl", "start_bloom", KHORA_COLOR_FORMAT, 0},
    [EFFECT_SHRINK] = {"shrink", "render/blur.wgsl", "shrink", KHORA_COLOR_FORMAT, 0},
    [EFFECT_GROW] = {"grow", "render/blur.wgsl", "grow", KHORA_COLOR_FORMAT, KHORA_BLEND_PREMULTIPLIED},
    [EFFECT_TONE] = {"tone mapping", "render/tone.wgsl", "fragment", 0, 0},
    [EFFECT_ANTIALIAS] = {"anti-aliasing", "render/antialias.wgsl", "fragment", 0, 0},
    [EFFECT_UPSCALE] = {"upscale", "render/upscale.wgsl", "stretch", 0, 0},
    [EFFECT_SHARP_UPSCALE] = {"sharp upscale", "render/upscale.wgsl", "sharp", 0, 0},
};

khora_result khora_open_effects(khora_renderer* renderer, khora_error* error) {
    effect_chain* effects = &renderer->effects;
    khora_binding_kind kinds[] = {KHORA_BIND_UNIFORM, KHORA_BIND_SAMPLER, KHORA_BIND_TEXTURE, KHORA_BIND_TEXTURE};
    effects->layout = khora_gpu_layout(renderer->gpu, kinds, 4);
    kinds[2] = KHORA_BIND_DEPTH_TEXTURE;
    effects->depth_layout = khora_gpu_layout(renderer->gpu, kinds, 3);
    bool made = effects->layout && effects->depth_layout;
    for (int i = 0; i < EFFECT_COUNT && made; i++) {
        WGPUTextureFormat format = effect_kinds[i].format;
        khora_pipeline_desc desc = {
            .shader = effect_kinds[i].shader,
            .defines = i == EFFECT_OCCLUSION ? "FROM_DEPTH" : nullptr,
            .fragment_entry = effect_kinds[i].entry,
            .groups = {i == EFFECT_OCCLUSION ? effects->depth_layout : effects->layout},
            .color_format = format ? format : khora_gpu_get_info(renderer->gpu)->output_format,
            .blend = effect_kinds[i].blend,
        };
        effects->pipelines[i] = khora_gpu_pipeline(renderer->gpu, &desc, error);
        made = effects->pipelines[i] != nullptr;
    }
    if (!made) {
        return renderer_out_of_memory(error);
    }
    return khora_gpu_reserve_buffer(renderer->gpu, &effects->uniforms, WGPUBufferUsage_Uniform, sizeof(effect_uniforms),
                                    error);
}

// Without a `second` texture, the first stands in for it.
static void bind_source(const khora_renderer* renderer, khora_bind_group* group, WGPUTextureView first,
                        WGPUTextureView second) {
    const effect_chain* effects = &renderer->effects;
    khora_binding bindings[] = {{.buffer = effects->uniforms},
                                {.sampler = renderer->bilinear},
                                {.texture = first},
                                {.texture = second ? second : first}};
    bool depth = first == renderer->targets.depth.view;
    khora_gpu_bind(renderer->gpu, group, depth ? effects->depth_layout : effects->layout, bindings, depth ? 3 : 4);
}

void khora_bind_effects(khora_renderer* renderer) {
    const render_targets* targets = &renderer->targets;
    khora_bind_group* groups = renderer->effects.groups;
    bind_source(renderer, &groups[SOURCE_SCENE], targets->color.view, nullptr);
    bind_source(renderer, &groups[SOURCE_SCENE_AND_BLOOM], targets->color.view, targets->bloom[0].view);
    bind_source(renderer, &groups[SOURCE_DEPTH], targets->depth.view, nullptr);
    bind_source(renderer, &groups[SOURCE_OCCLUSION], targets->occlusion[0].view, nullptr);
    for (int i = 0; i < 2; i++) {
        bind_source(renderer, &groups[SOURCE_TONED + i], targets->toned[i].view, nullptr);
    }
    for (int i = 0; i < BLOOM_LEVELS; i++) {
        bind_source(renderer, &groups[SOURCE_BLOOM + i], targets->bloom[i].view, nullptr);
    }
    for (int i = 0; i < targets->backdrop_level_count; i++) {
        bind_source(renderer, &groups[SOURCE_BACKDROP + i], targets->backdrop_levels[i], nullptr);
    }
    for (int i = targets->backdrop_level_count; i < BACKDROP_LEVELS; i++) {
        khora_gpu_release_group(&groups[SOURCE_BACKDROP + i]); // It would keep a larger backdrop alive.
    }
}

void khora_release_effects(effect_chain* effects) {
    for (int i = 0; i < SOURCE_COUNT; i++) {
        khora_gpu_release_group(&effects->groups[i]);
    }
    khora_gpu_release_buffer(effects->uniforms);
}

void khora_send_effect_uniforms(const khora_renderer* renderer, const frame_plan* plan) {
    const khora_render_settings* settings = &renderer->settings;
    const khora_vec4* projection = plan->scene->view.projection.columns;
    const khora_gpu_texture* half = &renderer->targets.occlusion[0];
    float bloom = settings->bloom > 0 ? khora_min(settings->bloom, 1) : 0.04f;
    effect_uniforms uniforms = {
        .size = {(float)plan->width, (float)plan->height},
        .texel = {1 / (float)plan->output.width, 1 / (float)plan->output.height},
        .depth_terms = {projection[2].z, projection[2].w, projection[3].z, projection[3].w},
        .inverse_zoom = {1 / projection[0].x, 1 / projection[1].y},
        .half_texel = {1 / (float)half->width, 1 / (float)half->height},
        .occlusion_radius = settings->occlusion_radius > 0 ? settings->occlusion_radius : 0.08f,
        .occlusion_samples = (uint32_t)plan->levers.occlusion_samples,
        .bloom = plan->levers.no_bloom ? 0 : bloom,
        .neutral = settings->tone_mapping == KHORA_TONE_NEUTRAL,
        .keeps_luma = !plan->levers.no_antialiasing,
    };
    khora_gpu_write(renderer->gpu, renderer->effects.uniforms, 0, &uniforms, sizeof uniforms);
}

// Draws to the top left corner of `target`, or with a width of 0 to all of it.
static void run_effect(const khora_renderer* renderer, khora_gpu_commands* commands, effect_kind effect, int source,
                       WGPUTextureView target, int width, int height) {
    // Hardware clears for nothing and may have to load; software loads for nothing and has to clear.
    bool software = khora_gpu_get_info(renderer->gpu)->kind == KHORA_GPU_SOFTWARE;
    khora_pass_desc desc = {
        .name = effect_kinds[effect].name,
        .color = target,
        .keep_color = software || effect_kinds[effect].blend,
        .width = width,
        .height = height,
    };
    const effect_chain* effects = &renderer->effects;
    khora_draw_screen(khora_gpu_pass(commands, &desc), effects->pipelines[effect], effects->groups[source].handle);
}

void khora_draw_occlusion(const khora_renderer* renderer, const frame_plan* plan, khora_gpu_commands* commands) {
    const khora_gpu_texture* targets = renderer->targets.occlusion;
    int width = (plan->width + 1) / 2;
    int height = (plan->height + 1) / 2;
    run_effect(renderer, commands, EFFECT_OCCLUSION, SOURCE_DEPTH, targets[0].view, width, height);
    run_effect(renderer, commands, EFFECT_SMOOTH_OCCLUSION, SOURCE_OCCLUSION, targets[1].view, width, height);
}

void khora_draw_backdrop(const khora_renderer* renderer, khora_gpu_commands* commands) {
    const render_targets* targets = &renderer->targets;
    run_effect(renderer, commands, EFFECT_COPY_SCENE, SOURCE_SCENE, targets->backdrop_levels[0], 0, 0);
    for (int i = 1; i < targets->backdrop_level_count; i++) {
        run_effect(renderer, commands, EFFECT_SHRINK, SOURCE_BACKDROP + i - 1, targets->backdrop_levels[i], 0, 0);
    }
}

static void draw_bloom(const khora_renderer* renderer, khora_gpu_commands* commands) {
    const khora_gpu_texture* levels = renderer->targets.bloom;
    run_effect(renderer, commands, EFFECT_START_BLOOM, SOURCE_SCENE, levels[0].view, 0, 0);
    for (int i = 1; i < BLOOM_LEVELS; i++) {
        run_effect(renderer, commands, EFFECT_SHRINK, SOURCE_BLOOM + i - 1, levels[i].view, 0, 0);
    }
    for (int i = BLOOM_LEVELS - 1; i > 0; i--) {
        run_effect(renderer, commands, EFFECT_GROW, SOURCE_BLOOM + i, levels[i - 1].view, 0, 0);
    }
}

// Whichever pass comes last draws straight to the output.
void khora_finish_picture(const khora_renderer* renderer, const frame_plan* plan, khora_gpu_commands* commands) {
    const khora_gpu_texture* toned = renderer->targets.toned;
    bool scaled = plan->width != plan->output.width || plan->height != plan->output.height;
    bool antialiasing = !plan->levers.no_antialiasing;
    if (!plan->levers.no_bloom) {
        draw_bloom(renderer, commands);
    }
    run_effect(renderer, commands, EFFECT_TONE, SOURCE_SCENE_AND_BLOOM,
               scaled || antialiasing ? toned[0].view : plan->output.view, plan->width, plan->height);
    if (antialiasing) {
        run_effect(renderer, commands, EFFECT_ANTIALIAS, SOURCE_TONED, scaled ? toned[1].view : plan->output.view,
                   plan->width, plan->height);
    }
    if (scaled) {
        // In hardware the sharp filter costs too little to be worth giving up.
        bool sharp = !plan->levers.soft_upscaling || khora_gpu_get_info(renderer->gpu)->kind == KHORA_GPU_HARDWARE;
        run_effect(renderer, commands, sharp ? EFFECT_SHARP_UPSCALE : EFFECT_UPSCALE, SOURCE_TONED + antialiasing,
                   plan->output.view, 0, 0);
    }
}

// Every pipeline draws and every target is touched, with one pixel where the size is free.
void khora_rehearse_effects(const khora_renderer* renderer, khora_gpu_commands* commands) {
    const khora_gpu_texture* toned = renderer->targets.toned;
    khora_draw_occlusion(renderer, &(frame_plan){.width = 1, .height = 1}, commands);
    if (renderer->targets.backdrop_level_count > 1) {
        khora_draw_backdrop(renderer, commands);
    }
    draw_bloom(renderer, commands);
    run_effect(renderer, commands, EFFECT_TONE, SOURCE_SCENE_AND_BLOOM, toned[0].view, 1, 1);
    run_effect(renderer, commands, EFFECT_ANTIALIAS, SOURCE_TONED, toned[1].view, 1, 1);
    run_effect(renderer, commands, EFFECT_UPSCALE, SOURCE_TONED + 1, toned[0].view, 1, 1);
    run_effect(renderer, commands, EFFECT_SHARP_UPSCALE, SOURCE_TONED + 1, toned[0].view, 1, 1);
}
