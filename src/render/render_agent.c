// The render agent: set-up, extraction and its work counters. The stock agent does the rest.
#include "render/renderer.h"

#include <string.h>

extern const khora_shader_file khora_render_shaders[];

static const char* const counter_names[COUNTER_COUNT] = {"megapixels",      "covered",       "lights in view",
                                                         "lights in reach", "kilotriangles", "kilo-objects",
                                                         "kilodraws",       "refracted"};

static void shut_down(void* state) {
    khora_renderer* renderer = state;
    khora_gpu_release_group(&renderer->frame_group);
    khora_gpu_release_group(&renderer->empty_group);
    khora_gpu_release_buffer(renderer->frame_uniforms);
    khora_release_lines(&renderer->lines);
    khora_release_effects(&renderer->effects);
    khora_release_targets(&renderer->targets);
    khora_release_lights(&renderer->lights);
    khora_draw_list_destroy(renderer->list);
    khora_lighting_destroy(renderer->lighting);
    if (renderer->freed) {
        *renderer->freed = true;
    }
    khora_allocator allocator = renderer->allocator;
    khora_release(&allocator, renderer);
}

static const khora_technique* add_technique(khora_renderer* renderer, const char* shader, bool lit,
                                            khora_error* error) {
    const khora_gpu_info* gpu = khora_gpu_get_info(renderer->gpu);
    khora_technique_desc desc = {
        .shader = shader,
        .defines = gpu->kind == KHORA_GPU_SOFTWARE && gpu->subgroups ? "SHARED_CLUSTERS" : nullptr,
        .groups = {renderer->frame_layout, khora_lighting_layout(renderer->lighting)},
        .unlit = !lit,
    };
    const khora_technique* technique = khora_add_technique(renderer->drawing, &desc, error);
    if (technique && renderer->technique_count < KHORA_COUNT(renderer->techniques)) {
        renderer->techniques[renderer->technique_count++] = technique;
    }
    return technique;
}

static khora_result open_renderer(khora_renderer* renderer, khora_error* error) {
    khora_result result = khora_gpu_add_shaders(renderer->gpu, khora_render_shaders, error);
    if (result != KHORA_OK) {
        return result;
    }
    WGPUSamplerDescriptor smooth = {.magFilter = WGPUFilterMode_Linear, .minFilter = WGPUFilterMode_Linear};
    renderer->bilinear = khora_gpu_sampler(renderer->gpu, &smooth);
    smooth.mipmapFilter = WGPUMipmapFilterMode_Linear;
    renderer->trilinear = khora_gpu_sampler(renderer->gpu, &smooth);
    renderer->list = khora_draw_list_create(renderer->drawing, error);
    if (!renderer->bilinear || !renderer->trilinear || !renderer->list) {
        return renderer_out_of_memory(error);
    }
    renderer->lighting = khora_lighting_create(renderer->gpu, &renderer->allocator, error);
    result = renderer->lighting ? khora_open_scene_passes(renderer, error) : error->code;
    if (result == KHORA_OK) {
        result = khora_open_effects(renderer, error);
    }
    if (result == KHORA_OK) {
        result = khora_open_lines(renderer, error);
    }
    if (result != KHORA_OK) {
        return result;
    }
    renderer->depth = khora_add_technique(renderer->drawing, &(khora_technique_desc){}, error);
    renderer->lit = renderer->depth ? add_technique(renderer, "render/forward.wgsl", true, error) : nullptr;
    renderer->unlit = renderer->lit ? add_technique(renderer, "render/unlit.wgsl", false, error) : nullptr;
    return renderer->unlit ? KHORA_OK : error->code;
}

// They are left for the first frame, where they share the cores with the scene's own, which are few and slow.
static khora_result finish_pipelines(const khora_renderer* renderer, khora_error* error) {
    bool pending = khora_pipeline_status(renderer->background) == KHORA_PENDING;
    khora_result result = pending ? khora_gpu_build_pipelines(renderer->gpu, error) : KHORA_OK;
    for (int i = 0; i <= EFFECT_COUNT && result == KHORA_OK; i++) {
        result = khora_pipeline_status(i < EFFECT_COUNT ? renderer->effects.pipelines[i] : renderer->background);
        if (result != KHORA_OK) {
            khora_fail(error, result, "a pipeline of the renderer's own does not build");
        }
    }
    return result;
}

static void count_work(const khora_renderer* renderer, const khora_output_target* output, float* counters) {
    const khora_view_counts* counts = &renderer->counts;
    float pixels = (float)output->width * (float)output->height * 1e-6f;

    // Boxes scattered at random would leave this much uncovered. Hidden pixels are not lit.
    float covered = pixels * (1 - expf(-counts->coverage));
    counters[COUNTER_PIXELS] = pixels;
    counters[COUNTER_COVERED] = covered;
    counters[COUNTER_LIGHTS_IN_VIEW] = covered * (float)renderer->lights.count;
    counters[COUNTER_LIGHTS_IN_REACH] = covered * renderer->lights.coverage;
    counters[COUNTER_TRIANGLES] = (float)counts->triangles * 1e-3f;
    counters[COUNTER_OBJECTS] = (float)counts->objects * 1e-3f;
    counters[COUNTER_DRAWS] = (float)counts->kinds * 1e-3f;
    float panes = khora_clamp((float)renderer->panes_wanted, 1, KHORA_MAX_PANES);
    counters[COUNTER_REFRACTED] = counts->layer_objects[KHORA_LAYER_TRANSMISSIVE] > 0 ? panes * pixels : 0;
}

static khora_result fit_targets(khora_renderer* renderer, const khora_scene* scene, khora_error* error) {
    bool changed = false;
    khora_result result =
        khora_fit_targets(&renderer->targets, renderer->gpu, scene->has_transmission, &changed, error);
    if (result == KHORA_OK && changed) {
        khora_bind_effects(renderer);
    }
    renderer->needs_rehearsal |= !renderer->fixed_strategy && (changed || scene->kinds != renderer->kinds_rehearsed);
    renderer->kinds_rehearsed = scene->kinds;
    return result;
}

typedef struct looking {
    khora_renderer* renderer;
    const khora_scene* scene;
    khora_engine_context* context;
    khora_result lights;
    int view;
} looking;

// The first part finds the objects in view, and the second the lights.
static void look(void* state, size_t begin, size_t end) {
    looking* work = state;
    khora_renderer* renderer = work->renderer;
    khora_pool* pool = work->context->pool;
    if (begin == 0) {
        khora_draw_list_clear(renderer->list);
        work->view = khora_cull(renderer->list, &work->scene->view, pool, &renderer->counts);
    }
    if (end == 2) {
        work->lights = khora_gather_lights(&renderer->lights, renderer->gpu, work->scene, pool, work->context->error);
    }
}

static khora_result extract(void* state, khora_engine_context* context, float* counters) {
    khora_renderer* renderer = state;
    const khora_scene* scene = khora_extract_scene(context);
    const khora_output_target* output = khora_output_target_get(khora_blackboard(context->frame));
    if (!scene) {
        return context->error->code;
    }
    if (!output) {
        memset(counters, 0, COUNTER_COUNT * sizeof *counters);
        return KHORA_OK;
    }
    khora_result result = finish_pipelines(renderer, context->error);
    if (result == KHORA_OK) {
        result = fit_targets(renderer, scene, context->error);
    }
    if (result == KHORA_OK) {
        result = khora_lighting_update(renderer->lighting, &renderer->settings, context->error);
    }
    if (result != KHORA_OK) {
        return result;
    }
    looking work = {.renderer = renderer, .scene = scene, .context = context};
    khora_parallel_for(context->pool, 2, scene->light_count < LIGHTS_WORTH_A_THREAD ? 2 : 1, look, &work);
    if (work.view < 0) {
        return khora_fail(context->error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory while culling");
    }
    count_work(renderer, output, counters);
    return work.lights;
}

// Lanes are initialised while the agent is being added, and find it through this service.
typedef struct khora_renderer_service {
    khora_renderer* renderer;
} khora_renderer_service;
KHORA_SLOT(khora_renderer_service)

static khora_renderer* find_renderer(const khora_lane_context* context) {
    const khora_engine_context* engine = context->engine;
    const khora_renderer_service* service = khora_renderer_service_get(engine->services);
    khora_renderer* renderer =
        service ? service->renderer : KHORA_AGENT_STATE(engine->runtime, engine->agent, khora_renderer);
    if (!renderer) {
        khora_fail(context->error, KHORA_ERROR_MISUSE, "this is only for a lane of the render agent");
    }
    return renderer;
}

static khora_agent_id add_agent(khora_runtime* runtime, khora_renderer* renderer, const khora_render_desc* desc,
                                khora_error* error) {
    khora_lane lanes[KHORA_MAX_STRATEGIES] = {khora_forward_plus_lane(), khora_lit_forward_lane(),
                                              khora_simple_unlit_lane()};
    int count = 3;
    for (int i = 0; i < desc->lane_count && count < KHORA_COUNT(lanes); i++) {
        lanes[count++] = desc->lanes[i];
    }
    khora_stock_agent agent = {
        .info =
            {
                .name = "render",
                .state = renderer,
                .state_type = "khora_renderer",
                .timing = {.importance = KHORA_CRITICAL,
                           .dependencies = &(khora_dependency){"shadow", KHORA_DEPENDENCY_SOFT},
                           .dependency_count = 1},
                .access = KHORA_ACCESS_READS_WORLD,
                .counters = counter_names,
                .counter_count = COUNTER_COUNT,
                .weight = 4,
                .extract = extract,
                .on_shutdown = shut_down,
            },
        .lanes = lanes,
        .lane_count = count,
    };
    return khora_add_stock_agent(runtime, &agent, error);
}

khora_agent_id khora_add_render_agent(khora_runtime* runtime, const khora_render_desc* desc, khora_error* error) {
    khora_render_desc given = desc ? *desc : (khora_render_desc){};
    khora_error ignored;
    error = error ? error : &ignored;
    khora_engine_context* context = khora_runtime_context(runtime);
    const khora_gpu_service* gpu = khora_gpu_service_get(context->services);
    const khora_drawing_service* drawing = khora_drawing_service_get(context->services);
    if (!gpu || !drawing || khora_edit_render_settings(runtime)) {
        khora_fail(error, KHORA_ERROR_MISUSE,
                   "the render agent needs an attached GPU and a drawing, and is added once");
        return (khora_agent_id){};
    }
    khora_renderer* renderer = khora_allocate(context->allocator, 1, sizeof *renderer);
    if (!renderer) {
        renderer_out_of_memory(error);
        return (khora_agent_id){};
    }
    bool freed = false;
    renderer->settings = given.settings;
    renderer->fixed_strategy = given.fixed_strategy;
    renderer->allocator = *context->allocator;
    renderer->lights.allocator = &renderer->allocator;
    renderer->gpu = gpu->gpu;
    renderer->drawing = drawing->drawing;
    renderer->freed = &freed;
    khora_agent_id agent = {};
    if (!khora_renderer_service_put(context->services, &(khora_renderer_service){renderer})) {
        renderer_out_of_memory(error);
    } else if (open_renderer(renderer, error) == KHORA_OK) {
        agent = add_agent(runtime, renderer, &given, error);
    }
    khora_renderer_service_remove(context->services);
    if (!freed) {
        renderer->freed = nullptr;
        if (agent.generation == 0) {
            shut_down(renderer);
        }
    }
    return agent;
}

khora_render_settings* khora_edit_render_settings(khora_runtime* runtime) {
    khora_renderer* renderer = KHORA_AGENT_STATE(runtime, khora_find_agent(runtime, "render"), khora_renderer);
    return renderer ? &renderer->settings : nullptr;
}

khora_result khora_render_frame(khora_lane_context* context, const khora_technique* technique) {
    return khora_render_frame_with(context, technique, khora_level_levers(context->level));
}

khora_result khora_render_frame_with(khora_lane_context* context, const khora_technique* technique,
                                     const khora_render_levers* levers) {
    khora_renderer* renderer = find_renderer(context);
    if (!renderer) {
        return KHORA_ERROR_MISUSE;
    }
    return khora_draw_frame(renderer, context, technique ? technique : renderer->lit, LIGHTS_CLUSTERED, levers);
}

const khora_technique* khora_add_lit_technique(khora_lane_context* context, const char* shader) {
    khora_renderer* renderer = find_renderer(context);
    return renderer ? add_technique(renderer, shader, true, context->error) : nullptr;
}
