// The pipeline cache: when pipelines are built and rebuilt. A build is swapped in only while no lane is running.
#include "gpu/state.h"

#include <string.h>

static const int64_t look_interval = 200000000; // Nanoseconds between looks at the shader directory.

static khora_pipeline_desc with_defaults(khora_pipeline_desc desc) {
    const char* fragment = desc.color_format ? "fragment" : "";
    desc.defines = desc.defines ? desc.defines : "";
    desc.vertex_entry = desc.vertex_entry ? desc.vertex_entry : "vertex";
    desc.fragment_entry = desc.fragment_entry ? desc.fragment_entry : fragment;
    desc.compute_entry = desc.compute_entry ? desc.compute_entry : "";
    if (!desc.primitive.topology) {
        desc.primitive.topology = WGPUPrimitiveTopology_TriangleList;
    }
    return desc;
}

static uint64_t state_key(const khora_pipeline_desc* desc) {
    uint32_t state[] = {
        desc->primitive.topology, desc->primitive.frontFace, desc->primitive.cullMode,  desc->color_format, desc->blend,
        desc->depth_compare,      desc->depth_write,         (uint32_t)desc->depth_bias};
    uint64_t key = khora_hash(0, state, sizeof state);
    key = khora_hash(key, (const void*)desc->groups, sizeof desc->groups);
    key = khora_hash(key, desc->attributes, sizeof desc->attributes);
    return khora_hash(key, &desc->depth_slope_bias, sizeof desc->depth_slope_bias);
}

const khora_pipeline* khora_gpu_pipeline(khora_gpu* gpu, const khora_pipeline_desc* desc, khora_error* error) {
    if (!desc->shader) {
        khora_fail(error, KHORA_ERROR_MISUSE, "a pipeline needs a shader");
        return nullptr;
    }
    khora_pipeline_desc full = with_defaults(*desc);
    const char** strings[] = {&full.shader, &full.defines, &full.vertex_entry, &full.fragment_entry,
                              &full.compute_entry};
    uint64_t key = state_key(&full);
    size_t size = sizeof(khora_pipeline);
    for (int i = 0; i < KHORA_COUNT(strings); i++) {
        key = khora_hash(key, *strings[i], strlen(*strings[i]) + 1);
        size += strlen(*strings[i]) + 1;
    }
    for (const khora_pipeline* known = gpu->pipelines.newest; known; known = known->older) {
        if (known->key == key) {
            return known;
        }
    }

    khora_pipeline* pipeline = khora_allocate(&gpu->allocator, 1, size);
    if (!pipeline) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for a pipeline of %s", desc->shader);
        return nullptr;
    }
    char* text = (char*)(pipeline + 1);
    for (int i = 0; i < KHORA_COUNT(strings); i++) {
        size_t length = strlen(*strings[i]) + 1;
        *strings[i] = memcpy(text, *strings[i], length);
        text += length;
    }
    pipeline->desc = full;
    for (int i = 0; i < KHORA_MAX_BIND_GROUPS; i++) {
        khora_describe_layout(gpu, full.groups[i], pipeline->kinds[i]);
    }
    pipeline->key = key;
    pipeline->status = KHORA_PENDING;
    pipeline->older = gpu->pipelines.newest;
    gpu->pipelines.newest = pipeline;
    gpu->pipelines.waiting++;
    return pipeline;
}

static void swap_in(khora_pipeline* pipeline) {
    if (pipeline->fresh.render || pipeline->fresh.compute) {
        khora_release_build(&pipeline->current);
        pipeline->current = pipeline->fresh;
        pipeline->fresh = (pipeline_build){};
        pipeline->status = KHORA_OK;
    } else if (pipeline->status != KHORA_OK) {
        pipeline->status = pipeline->fault.code;
    }
}

// Swaps in what has been built. One slip in a shader fails all its variants, and is logged once. If `unusable` is
// given, it gets the fault of a pipeline that is left without any build, in place of the log.
static void collect_builds(khora_gpu* gpu, khora_error* unusable) {
    const char* logged = "";
    for (khora_pipeline* pipeline = gpu->pipelines.built; pipeline; pipeline = pipeline->next_built) {
        swap_in(pipeline);
        if (unusable && pipeline->status != KHORA_OK) {
            *unusable = pipeline->fault;
        } else if (pipeline->fault.code != KHORA_OK && strcmp(logged, pipeline->fault.message) != 0) {
            logged = pipeline->fault.message;
            khora_log(&gpu->logger, KHORA_LOG_ERROR, "%s", logged);
        }
    }
    gpu->pipelines.built = nullptr;
}

static void build_range(void* state, size_t begin, size_t end) {
    const khora_gpu* gpu = state;
    khora_pipeline* pipeline = gpu->pipelines.built;
    for (size_t i = 0; i < end; i++, pipeline = pipeline->next_built) {
        if (i >= begin) {
            khora_build_pipeline(gpu, &gpu->shaders, pipeline);
        }
    }
}

// The newest go first, since a scene's take longer than the effects that were asked for before them.
static void build_stale(khora_gpu* gpu, khora_pipeline* newest, shader_set changed, khora_pool* pool) {
    size_t count = 0;
    khora_pipeline** link = &gpu->pipelines.built;
    for (khora_pipeline* pipeline = newest; pipeline; pipeline = pipeline->older) {
        if (!pipeline->attempted || khora_shader_sets_meet(&pipeline->files, &changed)) {
            *link = pipeline;
            link = &pipeline->next_built;
            count++;
        }
    }
    *link = nullptr;
    khora_parallel_for(pool, count, 1, build_range, gpu);
}

static void build_in_background(void* state, khora_pool* pool) {
    khora_gpu* gpu = state;

    // One thread is enough, and leaves the others to the frame.
    build_stale(gpu, gpu->pipelines.job_start, khora_reread_shaders(&gpu->shaders), nullptr);
    if (khora_pool_threads(pool) > 1) {
        khora_warm_builds(gpu);
    }
}

void khora_finish_background_builds(khora_gpu* gpu) {
    if (gpu->pipelines.job) {
        atomic_store(&gpu->pipelines.awaited, true);
        khora_job_wait(gpu->pipelines.job);
        atomic_store(&gpu->pipelines.awaited, false);
        collect_builds(gpu, nullptr);
    }
}

void khora_tend_pipelines(khora_gpu* gpu) {
    pipeline_cache* cache = &gpu->pipelines;
    if (cache->job && !khora_job_is_done(cache->job)) {
        return;
    }
    collect_builds(gpu, nullptr);
    if (cache->waiting == 0 && (!gpu->shaders.directory || khora_now(nullptr) < cache->next_look)) {
        return;
    }
    cache->job = cache->job ? cache->job : khora_job_create(gpu->pool, build_in_background, gpu);
    if (cache->job) {
        cache->waiting = 0;
        cache->next_look = khora_now(nullptr) + look_interval;
        cache->job_start = cache->newest;
        khora_job_start(cache->job);
    }
}

khora_result khora_gpu_build_pipelines(khora_gpu* gpu, khora_error* error) {
    khora_finish_background_builds(gpu);
    if (gpu->pipelines.waiting == 0) {
        return KHORA_OK;
    }
    gpu->pipelines.waiting = 0;
    build_stale(gpu, gpu->pipelines.newest, (shader_set){}, gpu->pool);
    khora_error fault = {};
    collect_builds(gpu, &fault);
    return fault.code == KHORA_OK ? KHORA_OK : khora_fail(error, fault.code, "%s", fault.message);
}

khora_result khora_gpu_add_shaders(khora_gpu* gpu, const khora_shader_file* files, khora_error* error) {
    khora_finish_background_builds(gpu);
    return khora_add_shader_files(&gpu->shaders, files, error);
}

void khora_release_pipelines(khora_gpu* gpu) {
    while (gpu->pipelines.newest) {
        khora_pipeline* pipeline = gpu->pipelines.newest;
        gpu->pipelines.newest = pipeline->older;
        khora_release_build(&pipeline->current);
        khora_release(&gpu->allocator, pipeline);
    }
}

khora_result khora_pipeline_status(const khora_pipeline* pipeline) {
    return pipeline->status;
}

bool khora_use_pipeline(WGPURenderPassEncoder pass, const khora_pipeline* pipeline) {
    if (!pipeline || !pipeline->current.render) {
        return false;
    }
    wgpuRenderPassEncoderSetPipeline(pass, pipeline->current.render);
    return true;
}

bool khora_use_compute_pipeline(WGPUComputePassEncoder pass, const khora_pipeline* pipeline) {
    if (!pipeline || !pipeline->current.compute) {
        return false;
    }
    wgpuComputePassEncoderSetPipeline(pass, pipeline->current.compute);
    return true;
}
