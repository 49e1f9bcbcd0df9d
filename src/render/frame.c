// One frame, as every lane draws it: depth, occlusion, opaque objects, background, what is seen through, and effects.
#include "render/renderer.h"

// As in frame.wgsl.
typedef struct frame_uniforms {
    khora_mat4 view_projection;
    khora_vec4 right; // The view's axes, as long as half the picture at a distance of 1.
    khora_vec4 up;
    khora_vec3 forward;
    float exposure;
    khora_vec3 eye;
    float backdrop_height;
    khora_vec2 occlusion_texel; // In pixels of the picture; 0 without occlusion.
    khora_vec2 occlusion_limit; // Negative in a rehearsal, which reads the occlusion and ignores it.
    light_layout lights;
} frame_uniforms;

// A frame while it is being recorded.
typedef struct recording {
    khora_renderer* renderer;
    const khora_lane_context* context;
    light_method method;
    frame_plan plan;
    khora_result objects_sent;
    khora_gpu_commands* commands;
    WGPUBindGroup lighting;
    uint32_t line_count;
} recording;

khora_result khora_open_scene_passes(khora_renderer* renderer, khora_error* error) {
    khora_binding_kind kinds[] = {KHORA_BIND_UNIFORM, KHORA_BIND_STORAGE, KHORA_BIND_STORAGE, KHORA_BIND_TEXTURE,
                                  KHORA_BIND_SAMPLER, KHORA_BIND_TEXTURE, KHORA_BIND_SAMPLER};
    renderer->frame_layout = khora_gpu_layout(renderer->gpu, kinds, KHORA_COUNT(kinds));
    WGPUBindGroupLayout empty = khora_gpu_layout(renderer->gpu, nullptr, 0);
    if (!renderer->frame_layout || !empty) {
        return renderer_out_of_memory(error);
    }
    khora_gpu_bind(renderer->gpu, &renderer->empty_group, empty, nullptr, 0);
    khora_pipeline_desc background = {
        .shader = "render/background.wgsl",
        .groups = {empty, empty, empty, renderer->frame_layout, khora_lighting_layout(renderer->lighting)},
        .color_format = KHORA_COLOR_FORMAT,
        .depth_compare = WGPUCompareFunction_GreaterEqual,
    };
    renderer->background = khora_gpu_pipeline(renderer->gpu, &background, error);
    if (!renderer->background) {
        return renderer_out_of_memory(error);
    }
    return khora_gpu_reserve_buffer(renderer->gpu, &renderer->frame_uniforms, WGPUBufferUsage_Uniform,
                                    sizeof(frame_uniforms), error);
}

static int scaled_size(int size, float scale) {
    return (int)khora_max(roundf((float)size * scale), 1);
}

static void plan_frame(frame_plan* plan, const khora_render_settings* settings, float scale, bool lit) {
    khora_render_levers* levers = &plan->levers;
    bool plain = settings->tone_mapping == KHORA_TONE_NONE;
    scale = scale > 0 && scale < 1 ? scale : 1;
    float row_scale = khora_min(scale * sqrtf(khora_max(levers->pixel_aspect, 1)), 1);
    plan->width = scaled_size(plan->output.width, scale * scale / row_scale);
    plan->height = scaled_size(plan->output.height, row_scale);
    plan->exposure = settings->exposure > 0 ? settings->exposure : 1;
    levers->no_bloom |= plain || settings->no_bloom;
    levers->no_antialiasing |= settings->no_antialiasing;
    levers->no_depth_pass |= !lit;

    // Occlusion dims only the environment's light.
    if (plain || levers->no_occlusion || levers->no_depth_pass || settings->no_ambient_occlusion ||
        !settings->environment) {
        levers->occlusion_samples = 0;
    } else if (levers->occlusion_samples <= 0) {
        levers->occlusion_samples = OCCLUSION_SAMPLES;
    }
}

static khora_vec4 view_axis(const khora_view* view, int axis, float length) {
    khora_vec4 row = khora_mat4_transpose(view->rotation).columns[axis];
    return khora_vec4_scale(row, length);
}

static void send_frame(khora_renderer* renderer, const frame_plan* plan) {
    const khora_view* view = &plan->scene->view;
    const render_targets* targets = &renderer->targets;

    // A parallel projection has one direction; its background is that of an ordinary lens.
    float spread = plan->scene->camera.projection == KHORA_ORTHOGRAPHIC ? view->projection.columns[1].y / 2 : 1;
    frame_uniforms uniforms = {
        .view_projection = khora_mat4_multiply(view->projection, view->rotation),
        .right = view_axis(view, 0, spread / view->projection.columns[0].x),
        .up = view_axis(view, 1, spread / view->projection.columns[1].y),
        .forward = khora_vec4_xyz(view_axis(view, 2, -1)),
        .exposure = plan->exposure,
        .eye = view->eye,
        .backdrop_height = (float)targets->backdrop.height,
        .lights = renderer->lights.layout,
    };
    bool occluded = plan->levers.occlusion_samples > 0;
    if (occluded || renderer->needs_rehearsal) {
        uniforms.occlusion_texel =
            (khora_vec2){0.5f / (float)targets->occlusion[1].width, 0.5f / (float)targets->occlusion[1].height};
        uniforms.occlusion_limit =
            occluded ? (khora_vec2){(float)plan->width - 1, (float)plan->height - 1} : (khora_vec2){-1, -1};
    }
    khora_gpu_write(renderer->gpu, renderer->frame_uniforms, 0, &uniforms, sizeof uniforms);
    khora_binding bindings[] = {
        {.buffer = renderer->frame_uniforms},     {.buffer = renderer->lights.light_buffer},
        {.buffer = renderer->lights.mask_buffer}, {.texture = targets->occlusion[1].view},
        {.sampler = renderer->bilinear},          {.texture = targets->backdrop.view},
        {.sampler = renderer->trilinear},
    };
    khora_gpu_bind(renderer->gpu, &renderer->frame_group, renderer->frame_layout, bindings, KHORA_COUNT(bindings));
    khora_send_effect_uniforms(renderer, plan);
}

static WGPURenderPassEncoder begin_scene_pass(const recording* frame, khora_pass_desc desc) {
    const khora_renderer* renderer = frame->renderer;
    khora_vec3 background = khora_vec3_scale(renderer->settings.background, frame->plan.exposure);
    desc.color = renderer->targets.color.view;
    desc.depth = renderer->targets.depth.view;
    desc.clear_color = (WGPUColor){background.x, background.y, background.z, 1};
    WGPURenderPassEncoder pass = khora_gpu_pass(frame->commands, &desc);
    wgpuRenderPassEncoderSetBindGroup(pass, 3, renderer->frame_group.handle, 0, nullptr);
    wgpuRenderPassEncoderSetBindGroup(pass, 4, frame->lighting, 0, nullptr);
    return pass;
}

static void draw_background(const khora_renderer* renderer, WGPURenderPassEncoder pass) {
    wgpuRenderPassEncoderSetBindGroup(pass, 1, renderer->empty_group.handle, 0, nullptr);
    wgpuRenderPassEncoderSetBindGroup(pass, 2, renderer->empty_group.handle, 0, nullptr);
    khora_draw_screen(pass, renderer->background, renderer->empty_group.handle);
}

// A driver may leave work for a pipeline's first draw or a texture's first use. That is got over with here, when the
// scene or the window changes, and not at a switch of strategy. The frame then draws over all of it.
static void rehearse(const recording* frame) {
    const khora_renderer* renderer = frame->renderer;
    khora_pass_desc thumbnail = {
        .name = "rehearsal",
        .depth = renderer->targets.depth.view,
        .width = scaled_size(frame->plan.output.width, 1.0f / 32),
        .height = scaled_size(frame->plan.output.height, 1.0f / 32),
    };
    khora_draw_samples(renderer->list, 0, renderer->depth, khora_gpu_pass(frame->commands, &thumbnail));
    WGPURenderPassEncoder pass = begin_scene_pass(frame, thumbnail);
    for (int i = 0; i < renderer->technique_count; i++) {
        khora_draw_samples(renderer->list, 0, renderer->techniques[i], pass);
    }

    // Lavapipe also compiles each way of reading a texture when a pixel first needs it.
    if (frame->method == LIGHTS_NONE && khora_gpu_get_info(renderer->gpu)->kind == KHORA_GPU_SOFTWARE) {
        khora_draw(renderer->list, 0, KHORA_LAYER_OPAQUE, renderer->lit, pass);
    }
    draw_background(renderer, pass);
    khora_record_lines(renderer, 1, pass);
    khora_rehearse_effects(renderer, frame->commands);
}

// Depth goes first when occlusion needs it, or when hidden pixels would cost more than a second go at the triangles.
static bool wants_depth_first(const recording* frame) {
    const khora_view_counts* counts = &frame->renderer->counts;
    const float pixels_per_triangle = 4;
    float hidden = (khora_min(counts->coverage, 6) - 1.5f) / 4 * (float)frame->plan.width * (float)frame->plan.height;
    bool pays = !frame->plan.levers.no_depth_pass && hidden > pixels_per_triangle * (float)counts->triangles;
    return frame->plan.levers.occlusion_samples > 0 || pays;
}

static void draw_scene(const recording* frame) {
    const khora_renderer* renderer = frame->renderer;
    const frame_plan* plan = &frame->plan;
    khora_pass_desc desc = {.name = "depth", .width = plan->width, .height = plan->height};
    if (wants_depth_first(frame)) {
        desc.depth = renderer->targets.depth.view;
        khora_draw(renderer->list, 0, KHORA_LAYER_OPAQUE, renderer->depth, khora_gpu_pass(frame->commands, &desc));
        desc.keep_depth = true;
    }
    if (plan->levers.occlusion_samples > 0) {
        khora_draw_occlusion(renderer, plan, frame->commands);
    }
    desc.name = "scene";
    WGPURenderPassEncoder pass = begin_scene_pass(frame, desc);
    khora_draw(renderer->list, 0, KHORA_LAYER_OPAQUE, plan->technique, pass);
    if (renderer->settings.environment && !renderer->settings.hide_environment) {
        draw_background(renderer, pass);
    }
    desc.name = "transmission";
    desc.keep_color = true;
    desc.keep_depth = true;
    for (int pane = 0; pane < khora_count_panes(renderer->list, 0).used; pane++) {
        if (plan->technique != renderer->unlit) {
            khora_draw_backdrop(renderer, frame->commands);
            pass = begin_scene_pass(frame, desc);
        }
        khora_draw_pane(renderer->list, 0, pane, plan->technique, pass);
    }
    khora_draw(renderer->list, 0, KHORA_LAYER_BLENDED, plan->technique, pass);
    khora_record_lines(renderer, frame->line_count, pass);
}

static khora_result send_objects(const recording* frame) {
    const khora_renderer* renderer = frame->renderer;
    const khora_lane_context* context = frame->context;

    // Simpler meshes are made once they are first asked for, and other strategies will want them.
    const khora_render_levers* levers = &frame->plan.levers;
    khora_detail detail = {levers->mesh_error, levers->smallest_object, levers->glass_panes};
    detail.error = renderer->needs_rehearsal ? khora_max(detail.error, 1e-6f) : detail.error;
    khora_result result = khora_batch(renderer->list, 0, detail, context->engine->pool, context->error);
    return result == KHORA_OK ? khora_draw_list_upload(renderer->list, context->error) : result;
}

// The first part is the lights, and the second the objects.
static void send_part(void* state, size_t begin, size_t end) {
    recording* frame = state;
    khora_renderer* renderer = frame->renderer;
    if (begin == 0 && frame->method == LIGHTS_CLUSTERED) {
        khora_send_clusters(&renderer->lights, renderer->gpu, frame->plan.width, frame->plan.height);
    } else if (begin == 0 && (frame->method == LIGHTS_LOOPED || renderer->needs_rehearsal)) {
        khora_send_lights(&renderer->lights, renderer->gpu);
    }
    if (end == 2) {
        frame->objects_sent = send_objects(frame);
    }
}

static khora_result send_data(recording* frame) {
    khora_renderer* renderer = frame->renderer;
    const khora_engine_context* engine = frame->context->engine;
    khora_parallel_for(engine->pool, 2, renderer->lights.count < LIGHTS_WORTH_A_THREAD ? 2 : 1, send_part, frame);
    if (frame->objects_sent != KHORA_OK) {
        return frame->objects_sent;
    }
    renderer->panes_wanted = khora_count_panes(renderer->list, 0).wanted;
    send_frame(renderer, &frame->plan);
    const khora_shadow_maps* shadows = khora_shadow_maps_get(khora_blackboard(engine->frame));
    bool soft_shadows = !frame->plan.levers.hard_shadows || renderer->needs_rehearsal;
    frame->lighting = khora_lighting_bind(renderer->lighting, shadows, soft_shadows);
    return khora_send_lines(renderer, engine, &frame->line_count, frame->context->error);
}

static void finish_picture(const recording* frame) {
    khora_finish_picture(frame->renderer, &frame->plan, frame->commands);
}

static khora_result record(recording* frame, khora_agent_id agent, khora_gpu_stage stage,
                           void (*passes)(const recording* frame), khora_error* error) {
    frame->commands = khora_gpu_begin(frame->renderer->gpu, agent, stage, error);
    if (!frame->commands) {
        return KHORA_ERROR_DEVICE;
    }
    passes(frame);
    return khora_gpu_end(frame->commands, error);
}

khora_result khora_draw_frame(khora_renderer* renderer, khora_lane_context* context, const khora_technique* technique,
                              light_method method, const khora_render_levers* levers) {
    const khora_engine_context* engine = context->engine;
    khora_slots* blackboard = khora_blackboard(engine->frame);
    const khora_output_target* output = khora_output_target_get(blackboard);
    if (!output) {
        return KHORA_OK;
    }
    recording frame = {renderer, context, method, .plan = {khora_scene_get(engine->bus), technique, *output}};
    frame.plan.levers = *levers;
    plan_frame(&frame.plan, &renderer->settings, context->level->value, method != LIGHTS_NONE);
    khora_result result = khora_technique_status(technique, context->error);
    if (result == KHORA_OK) {
        result = send_data(&frame);
    }
    if (result == KHORA_OK && renderer->needs_rehearsal) {
        renderer->needs_rehearsal = false;
        result = record(&frame, (khora_agent_id){}, KHORA_GPU_SCENE, rehearse, context->error);
    }
    if (result == KHORA_OK) {
        result = record(&frame, engine->agent, KHORA_GPU_SCENE, draw_scene, context->error);
    }
    if (result != KHORA_OK) {
        return result;
    }
    int width = frame.plan.width;
    int height = frame.plan.height;
    khora_color_target_put(blackboard, &(khora_color_target){renderer->targets.color.view, width, height});
    khora_depth_target_put(blackboard, &(khora_depth_target){renderer->targets.depth.view, width, height});
    return record(&frame, engine->agent, KHORA_GPU_POST, finish_picture, context->error);
}
