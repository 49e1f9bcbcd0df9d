// Lavapipe compiles a pipeline at its first draw, which would hold up a frame for a good part of a second. So a second
// device draws with it first, in the background, and leaves the code in Mesa's disk cache for the real one to find.
#include "gpu/state.h"

#include <string.h>

#ifdef __linux__
#include <sys/resource.h>
#endif

enum { BUFFER_SIZE = 1 << 16, NICENESS = 10 };

// The second device, with something to bind for each kind of binding. It is all zeros, so nothing is ever covered.
typedef struct understudy {
    const khora_gpu* principal;
    khora_gpu* gpu;
    WGPUBuffer buffer;
    khora_gpu_texture textures[3];
    khora_binding bindings[KHORA_BIND_COMPARISON_SAMPLER + 1];
} understudy;

static bool make_props(understudy* stage) {
    const khora_gpu_texture_desc textures[] = {
        {WGPUTextureFormat_RGBA8Unorm, 1, 1},
        {WGPUTextureFormat_RGBA8Unorm, 1, 1, .cube = true},
        {KHORA_DEPTH_FORMAT, 1, 1},
    };
    const khora_binding_kind kinds[] = {KHORA_BIND_TEXTURE, KHORA_BIND_CUBE_TEXTURE, KHORA_BIND_DEPTH_TEXTURE};
    for (int i = 0; i < KHORA_COUNT(textures); i++) {
        if (khora_gpu_create_texture(stage->gpu, &textures[i], &stage->textures[i], nullptr) != KHORA_OK) {
            return false;
        }
        stage->bindings[kinds[i]].texture = stage->textures[i].view;
    }
    WGPUBufferUsage usage = WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage | WGPUBufferUsage_Vertex;
    stage->buffer = khora_gpu_create_buffer(stage->gpu, usage, BUFFER_SIZE, nullptr);
    stage->bindings[KHORA_BIND_UNIFORM].buffer = stage->buffer;
    stage->bindings[KHORA_BIND_DYNAMIC_UNIFORM].buffer = stage->buffer;
    stage->bindings[KHORA_BIND_STORAGE].buffer = stage->buffer;
    stage->bindings[KHORA_BIND_SAMPLER].sampler = khora_gpu_sampler(stage->gpu, &(WGPUSamplerDescriptor){});
    stage->bindings[KHORA_BIND_COMPARISON_SAMPLER].sampler =
        khora_gpu_sampler(stage->gpu, &(WGPUSamplerDescriptor){.compare = WGPUCompareFunction_Always});
    return stage->buffer != nullptr;
}

static void set_group(const understudy* stage, const khora_pipeline* pipeline, uint32_t index, khora_bind_group* group,
                      WGPURenderPassEncoder pass) {
    khora_binding bindings[KHORA_MAX_BINDINGS];
    const uint32_t offsets[KHORA_MAX_BINDINGS] = {};
    size_t offset_count = 0;
    for (int i = 0; i < KHORA_MAX_BINDINGS; i++) {
        bindings[i] = stage->bindings[pipeline->kinds[index][i]];
        offset_count += pipeline->kinds[index][i] == KHORA_BIND_DYNAMIC_UNIFORM;
    }
    khora_gpu_bind(stage->gpu, group, pipeline->desc.groups[index], bindings, KHORA_MAX_BINDINGS);
    wgpuRenderPassEncoderSetBindGroup(pass, index, group->handle, offset_count, offsets);
}

static void draw_nothing(const understudy* stage, const khora_pipeline* pipeline, const khora_pass_desc* desc) {
    khora_gpu_commands* commands = khora_gpu_begin(stage->gpu, (khora_agent_id){}, KHORA_GPU_SCENE, nullptr);
    if (!commands) {
        return;
    }
    WGPURenderPassEncoder pass = khora_gpu_pass(commands, desc);
    wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, 0, 0);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline->fresh.render);
    khora_bind_group groups[KHORA_MAX_BIND_GROUPS] = {};
    for (uint32_t i = 0; i < KHORA_MAX_BIND_GROUPS && pipeline->desc.groups[i]; i++) {
        set_group(stage, pipeline, i, &groups[i], pass);
    }
    for (uint32_t slot = 0; slot < KHORA_MAX_ATTRIBUTES; slot++) {
        wgpuRenderPassEncoderSetVertexBuffer(pass, slot, stage->buffer, 0, WGPU_WHOLE_SIZE);
    }
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    if (khora_gpu_end(commands, nullptr) == KHORA_OK) {
        khora_submit(stage->gpu, 1, &commands->finished);
        wgpuDevicePoll(stage->gpu->info.device, true, nullptr);
    }
    khora_drop_lists(stage->gpu);
    for (int i = 0; i < KHORA_MAX_BIND_GROUPS; i++) {
        khora_gpu_release_group(&groups[i]);
    }
}

// Whatever fails here is merely not warmed.
static void warm(const understudy* stage, const khora_pipeline* original) {
    khora_pipeline copy = {.desc = original->desc};
    for (int i = 0; i < KHORA_MAX_BIND_GROUPS && copy.desc.groups[i]; i++) {
        memcpy(copy.kinds[i], original->kinds[i], sizeof copy.kinds[i]);
        copy.desc.groups[i] = khora_gpu_layout(stage->gpu, copy.kinds[i], KHORA_MAX_BINDINGS);
    }
    khora_build_pipeline(stage->gpu, &stage->principal->shaders, &copy);
    const WGPUTextureFormat formats[] = {copy.desc.color_format, copy.desc.depth_compare ? KHORA_DEPTH_FORMAT : 0};
    khora_gpu_texture targets[2] = {};
    for (int i = 0; i < 2; i++) {
        if (formats[i]) {
            khora_gpu_create_texture(stage->gpu, &(khora_gpu_texture_desc){formats[i], 1, 1}, &targets[i], nullptr);
        }
    }
    if (copy.fresh.render) {
        draw_nothing(stage, &copy, &(khora_pass_desc){.color = targets[0].view, .depth = targets[1].view});
    }
    khora_gpu_release_texture(&targets[0]);
    khora_gpu_release_texture(&targets[1]);
    khora_release_build(&copy.fresh);
}

static void keep_quiet(void*, khora_log_level, const char*) {
}

static void warm_built(void* state) {
    const khora_gpu* gpu = state;
#ifdef __linux__
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS); // This thread's, which the driver's inherit.
#endif
    khora_gpu_desc desc = {.allocator = gpu->allocator, .logger = {keep_quiet}};
    understudy stage = {.principal = gpu, .gpu = khora_gpu_create(&desc, nullptr)};
    if (stage.gpu && stage.gpu->info.kind == KHORA_GPU_SOFTWARE && make_props(&stage)) {
        for (const khora_pipeline* pipeline = gpu->pipelines.built; pipeline && !atomic_load(&gpu->pipelines.awaited);
             pipeline = pipeline->next_built) {
            if (pipeline->fresh.render) {
                warm(&stage, pipeline);
            }
        }
    }
    for (int i = 0; i < KHORA_COUNT(stage.textures); i++) {
        khora_gpu_release_texture(&stage.textures[i]);
    }
    khora_gpu_release_buffer(stage.buffer);
    khora_gpu_destroy(stage.gpu); // Mesa then finishes writing its cache.
}

void khora_warm_builds(khora_gpu* gpu) {
    bool any = false;
    for (const khora_pipeline* pipeline = gpu->pipelines.built; pipeline; pipeline = pipeline->next_built) {
        any |= pipeline->fresh.render != nullptr;
    }
    if (any && gpu->info.kind == KHORA_GPU_SOFTWARE && !atomic_load(&gpu->pipelines.awaited)) {
        gpu_guard thread;
        khora_open_guard(&thread);
        khora_guard(&thread, warm_built, gpu);
        khora_close_guard(&thread);
    }
}
