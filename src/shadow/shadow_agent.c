#include "shadow/shadows.h"

constexpr int DEFAULT_SIZE = 2048;

static void release_shadows(void* state) {
    khora_shadows* shadows = state;
    khora_draw_list_destroy(shadows->list);
    khora_gpu_release_texture(&shadows->atlas);
    khora_gpu_release_buffer(shadows->light_buffer);
    khora_release(shadows->allocator, shadows->lights);
    khora_release(shadows->allocator, shadows->maps);
    khora_release(shadows->allocator, shadows->queue);
    khora_release(shadows->allocator, shadows);
}

static khora_result make_pipelines(khora_shadows* shadows, khora_error* error) {
    WGPUSamplerDescriptor sampler = {
        .magFilter = WGPUFilterMode_Linear,
        .minFilter = WGPUFilterMode_Linear,
        .compare = WGPUCompareFunction_GreaterEqual,
    };
    khora_pipeline_desc clear = {
        .shader = "gpu/screen.wgsl", // It lies on the far plane, so it clears one map and leaves the rest.
        .depth_compare = WGPUCompareFunction_Always,
        .depth_write = true,
    };
    shadows->sampler = khora_gpu_sampler(shadows->gpu, &sampler);
    shadows->clear = khora_gpu_pipeline(shadows->gpu, &clear, error);
    if (shadows->sampler == nullptr || shadows->clear == nullptr) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the shadow pipelines");
    }
    // A wall that faces away from the light blocks it all the same.
    shadows->technique = khora_add_technique(shadows->drawing, &(khora_technique_desc){.both_sides = true}, error);
    return shadows->technique != nullptr ? khora_gpu_build_pipelines(shadows->gpu, error) : error->code;
}

// GORNA starts low, and the first frame with shadows is slow anyway, since it compiles their pipelines. Drawing it at
// full size saves a still scene the late frames that sharpening its maps would take.
static bool may_start_sharp(const khora_engine_context* context) {
    khora_strategy_report best = {};
    khora_read_strategies(context->runtime, context->agent, &best, 1);
    return best.allowed;
}

static void count_drawn(const khora_view_counts* counts, float texels, float* counters) {
    counters[KHORA_SHADOW_MAPS] += 1;
    counters[KHORA_SHADOW_CASTERS] += (float)counts->objects;
    counters[KHORA_SHADOW_TRIANGLES] += (float)counts->triangles;
    counters[KHORA_SHADOW_TEXELS] += texels;
}

static void count_due(const khora_view_counts* counts, float* counters) {
    counters[KHORA_SHADOW_DUE_CASTERS] += (float)counts->objects;
    counters[KHORA_SHADOW_DUE_TRIANGLES] += (float)counts->triangles;
}

static khora_result count_work(const khora_shadows* shadows, const khora_engine_context* context, float* counters) {
    khora_map** due = khora_frame_allocate(context->frame, (size_t)shadows->map_count * sizeof(khora_map*));
    if (due == nullptr) {
        return khora_fail(context->error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for this frame's shadows");
    }
    for (const khora_map* map = shadows->maps; map < shadows->maps + shadows->map_count; map++) {
        if (map->culled_view >= 0) {
            count_drawn(&map->counts, (float)map->tile.size * (float)map->tile.size, counters);
        }
    }
    for (int i = khora_take_turns(shadows, KHORA_LONGEST_PERIOD, due); i-- > 0;) {
        count_due(&due[i]->counts, counters);
    }
    if (shadows->sharpening.planned) {
        count_drawn(&shadows->sharpening.counts, khora_sharpening_texels(shadows), counters);
        count_due(&shadows->sharpening.counts, counters);
    }
    return KHORA_OK;
}

static khora_result extract(void* state, khora_engine_context* context, float* counters) {
    khora_shadows* shadows = state;
    shadows->planned = false;
    for (int i = 0; i < KHORA_SHADOW_COUNTER_COUNT; i++) {
        counters[i] = 0;
    }
    const khora_scene* scene = khora_extract_scene(context);
    if (scene == nullptr) {
        return context->error->code;
    }
    if (scene->shadow_count == 0 || khora_box_is_empty(scene->bounds) ||
        khora_output_target_get(khora_blackboard(context->frame)) == nullptr) {
        return KHORA_OK;
    }
    if (scene->shadow_count > KHORA_MAX_SHADOW_LIGHTS && !shadows->warned) {
        shadows->warned = true;
        khora_log(context->logger, KHORA_LOG_WARNING, "%d lights ask for shadows, but only the first %d get them",
                  scene->shadow_count, KHORA_MAX_SHADOW_LIGHTS);
    }
    shadows->starts_sharp = shadows->technique == nullptr && may_start_sharp(context);
    khora_result result = shadows->technique == nullptr ? make_pipelines(shadows, context->error) : KHORA_OK;
    if (result == KHORA_OK) {
        result = khora_plan_shadows(shadows, scene, context);
    }
    if (result == KHORA_OK) {
        result = count_work(shadows, context, counters);
    }
    shadows->planned = result == KHORA_OK;
    return result;
}

static khora_shadows* create_shadows(const khora_engine_context* context, khora_shadow_desc desc, khora_error* error) {
    const khora_gpu_service* gpu = khora_gpu_service_get(context->services);
    const khora_drawing_service* drawing = khora_drawing_service_get(context->services);
    if (gpu == nullptr || drawing == nullptr) {
        khora_fail(error, KHORA_ERROR_MISSING_SERVICE, "the shadow agent needs a khora_drawing_service");
        return nullptr;
    }
    khora_shadows* shadows = khora_allocate(context->allocator, 1, sizeof *shadows);
    if (shadows == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the shadow agent");
        return nullptr;
    }
    *shadows = (khora_shadows){
        .desc = desc,
        .allocator = context->allocator,
        .gpu = gpu->gpu,
        .drawing = drawing->drawing,
        .cascade_room = 1,
        .list = khora_draw_list_create(drawing->drawing, error),
    };
    if (shadows->list == nullptr) {
        release_shadows(shadows);
        return nullptr;
    }
    return shadows;
}

// The agent takes over its state only once nothing else can fail, so a failed add leaves it with the caller.
static void shut_down(void* state) {
    const khora_shadows* shadows = state;
    if (shadows->added) {
        release_shadows(state);
    }
}

khora_agent_id khora_add_shadow_agent(khora_runtime* runtime, const khora_shadow_desc* desc, khora_error* error) {
    khora_shadow_desc settings = desc != nullptr ? *desc : (khora_shadow_desc){};
    settings.size = settings.size != 0 ? settings.size : DEFAULT_SIZE;
    if (settings.size < 256 || settings.size > 4096 || (settings.size & (settings.size - 1)) != 0) {
        khora_fail(error, KHORA_ERROR_MISUSE, "a shadow size of %d is not a power of two from 256 to 4096",
                   settings.size);
        return (khora_agent_id){};
    }
    khora_shadows* shadows = create_shadows(khora_runtime_context(runtime), settings, error);
    if (shadows == nullptr) {
        return (khora_agent_id){};
    }
    static const char* const counters[] = {"maps", "casters", "triangles", "texels", "due casters", "due triangles"};
    const khora_slot_type report = khora_shadow_report_slot();
    const khora_lane lane = khora_shadow_pass_lane();
    khora_stock_agent agent = {
        .info = {.name = "shadow",
                 .state = shadows,
                 .access = KHORA_ACCESS_READS_WORLD,
                 .deck_writes = &report,
                 .deck_write_count = 1,
                 .counters = counters,
                 .counter_count = KHORA_COUNT(counters),
                 .extract = extract,
                 .on_shutdown = shut_down},
        .lanes = &lane,
        .lane_count = 1,
    };
    khora_agent_id id = khora_add_stock_agent(runtime, &agent, error);
    shadows->added = id.generation != 0;
    if (!shadows->added) {
        release_shadows(shadows);
    }
    return id;
}
