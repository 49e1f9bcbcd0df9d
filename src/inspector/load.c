// Added load: real work, so that GORNA finds it out as it would any other.
#include "inspector/inspector_state.h"

#include <khora/gpu.h>

#include <string.h>

extern const khora_shader_file khora_inspector_shaders[];

static const char pass_name[] = "added load";

constexpr int KEPT_FRAMES = 16;
constexpr float GROUPS_ACROSS = 256;

// The amount of work is found by timing it, since GPUs differ a thousandfold.
struct gpu_load {
    const khora_pipeline* pipeline;
    WGPUBuffer sink;
    khora_bind_group group;
    bool is_traced;
    float groups[KEPT_FRAMES];  // By frame.
    float groups_a_millisecond; // 0 until a pass has been timed.
};

// Passes are reported on the frame thread.
static void receive(void* state, const khora_span* span) {
    gpu_load* load = state;
    if (span->kind == KHORA_SPAN_GPU && span->end > span->start && strcmp(span->name, pass_name) == 0) {
        float rate = load->groups[span->number % KEPT_FRAMES] / ((float)(span->end - span->start) * 1e-6f);
        float known = load->groups_a_millisecond;
        load->groups_a_millisecond = known > 0 ? khora_lerp(known, khora_min(rate, 4 * known), 0.25f) : rate;
    }
}

static khora_result prepare(khora_inspector* inspector, khora_gpu* gpu, khora_error* error) {
    gpu_load* load = inspector->load.gpu;
    if (load == nullptr) {
        load = inspector->load.gpu = khora_allocate(&inspector->allocator, 1, sizeof *load);
    }
    WGPUBindGroupLayout layout = khora_gpu_layout(gpu, (khora_binding_kind[]){KHORA_BIND_WRITABLE_STORAGE}, 1);
    if (load == nullptr || layout == nullptr) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    if (khora_gpu_add_shaders(gpu, khora_inspector_shaders, error) != KHORA_OK ||
        khora_gpu_reserve_buffer(gpu, &load->sink, WGPUBufferUsage_Storage, 16, error) != KHORA_OK) {
        return error->code;
    }
    khora_gpu_bind(gpu, &load->group, layout, &(khora_binding){.buffer = load->sink}, 1);
    khora_pipeline_desc desc = {.shader = "inspector/load.wgsl", .compute_entry = "burn", .groups = {layout}};
    load->pipeline = khora_gpu_pipeline(gpu, &desc, error);
    load->is_traced = load->pipeline != nullptr &&
                      khora_add_tracer(inspector->runtime, (khora_tracer){receive, load}, error) == KHORA_OK;
    return load->is_traced ? KHORA_OK : error->code;
}

static khora_result burn_gpu(gpu_load* load, khora_gpu* gpu, float ms, uint64_t frame, khora_error* error) {
    if (khora_pipeline_status(load->pipeline) != KHORA_OK) {
        return KHORA_OK;
    }
    float wanted = khora_clamp(ms * load->groups_a_millisecond, 16, GROUPS_ACROSS * 65535);
    float down = ceilf(wanted / GROUPS_ACROSS);
    float across = roundf(wanted / down);
    load->groups[frame % KEPT_FRAMES] = across * down;
    khora_gpu_commands* commands = khora_gpu_begin(gpu, (khora_agent_id){}, KHORA_GPU_POST, error);
    if (commands == nullptr) {
        return error->code;
    }
    WGPUComputePassEncoder pass = khora_gpu_compute_pass(commands, pass_name);
    if (khora_use_compute_pipeline(pass, load->pipeline)) {
        wgpuComputePassEncoderSetBindGroup(pass, 0, load->group.handle, 0, nullptr);
        wgpuComputePassEncoderDispatchWorkgroups(pass, (uint32_t)across, (uint32_t)down, 1);
    }
    return khora_gpu_end(commands, error);
}

static void stop_timing(khora_inspector* inspector) {
    gpu_load* load = inspector->load.gpu;
    if (load != nullptr && load->is_traced) {
        khora_remove_tracer(inspector->runtime, (khora_tracer){receive, load});
        load->is_traced = false;
    }
}

static void load_gpu(khora_inspector* inspector, const khora_engine_context* context) {
    added_load* load = &inspector->load;
    khora_gpu* gpu = khora_gpu_service_get(context->services)->gpu;
    khora_error error = {};
    bool is_ready = (load->gpu != nullptr && load->gpu->is_traced) || prepare(inspector, gpu, &error) == KHORA_OK;
    if (!is_ready || burn_gpu(load->gpu, gpu, load->gpu_ms, context->time->frame, &error) != KHORA_OK) {
        khora_log(context->logger, KHORA_LOG_WARNING, "cannot add load to the GPU: %s", error.message);
        load->gpu_ms = 0;
    }
}

void khora_run_load(khora_inspector* inspector, khora_engine_context* context) {
    if (inspector->load.gpu_ms > 0) {
        load_gpu(inspector, context);
    } else {
        stop_timing(inspector);
    }
    if (inspector->load.cpu_ms > 0) {
        int64_t end = khora_now(nullptr) + (int64_t)(inspector->load.cpu_ms * 1e6f);
        while (khora_now(nullptr) < end) {
        }
    }
}

void khora_release_load(khora_inspector* inspector) {
    gpu_load* load = inspector->load.gpu;
    if (load != nullptr) {
        stop_timing(inspector);
        khora_gpu_release_group(&load->group);
        khora_gpu_release_buffer(load->sink);
        khora_release(&inspector->allocator, load);
    }
}
