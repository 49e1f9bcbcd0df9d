// The GPU's part in a runtime's frame: find the output, submit, keep pace, present.
#include "gpu/state.h"

static khora_result start_frame(void* state, khora_engine_context* context) {
    khora_gpu* gpu = state;
    khora_result result = khora_check_device(gpu, context->error);
    if (result != KHORA_OK) {
        return result;
    }
    // The first frame builds what it needs on every core, and would only have to wait for the background's one.
    if (gpu->last_submission != 0) {
        khora_tend_pipelines(gpu);
    }
    int64_t start = khora_now(nullptr);
    result = khora_acquire_output(gpu, context->error);
    if (gpu->output.acquired.handle) {
        khora_report_wait(context->runtime, khora_now(nullptr) - start);
    }
    if (gpu->output.view) {
        khora_output_target target = {gpu->output.view, gpu->info.width, gpu->info.height};
        khora_output_target_put(khora_blackboard(context->frame), &target);
    }
    return result;
}

// The first write after a submission starts a command buffer, and wgpu aborts if there is no memory for that.
void khora_start_writes(void* state) {
    const khora_gpu* gpu = state;
    khora_gpu_write(gpu, gpu->scrap, 0, &(uint32_t){0}, sizeof(uint32_t));
}

WGPUSubmissionIndex khora_submit(khora_gpu* gpu, size_t count, const WGPUCommandBuffer* buffers) {
    WGPUSubmissionIndex index = wgpuQueueSubmitForIndex(gpu->info.queue, count, buffers);
    khora_start_writes(gpu);
    return index;
}

// A frame on its way to the GPU.
typedef struct submission {
    khora_gpu* gpu;
    uint64_t frame;
    WGPUCommandBuffer buffers[MAX_LISTS + 1];
    size_t count;
    int64_t waited; // Time that was not the CPU's work.
} submission;

// A real GPU works on one frame while the next is recorded.
static int64_t pace_hardware(khora_gpu* gpu, WGPUSubmissionIndex previous) {
    int64_t start = khora_now(nullptr);
    khora_present_output(gpu);
    int64_t presented = khora_now(nullptr);
    wgpuDevicePoll(gpu->info.device, previous != 0, previous != 0 ? &previous : nullptr);

    // Without timestamps, the wait is the only sign that the GPU is behind, so it counts as work.
    return (gpu->timers.available ? khora_now(nullptr) : presented) - start;
}

// A software GPU needs the same cores as the next frame, so that gains little by starting early, and each would spoil
// the other's measurements. Presenting is then a copy, which is work.
static int64_t pace_software(khora_gpu* gpu, int64_t submitted) {
    wgpuDevicePoll(gpu->info.device, true, nullptr);
    khora_note_completion(gpu);
    int64_t waited = gpu->timers.available ? khora_now(nullptr) - submitted : 0;
    khora_present_output(gpu);
    return waited;
}

static void submit(void* state) {
    submission* work = state;
    khora_gpu* gpu = work->gpu;
    WGPUSubmissionIndex previous = gpu->last_submission;
    int64_t start = khora_now(nullptr);
    gpu->last_submission = khora_submit(gpu, work->count, work->buffers);
    khora_request_times(gpu, work->frame, start);
    khora_drop_lists(gpu);
    work->waited = gpu->info.kind == KHORA_GPU_SOFTWARE ? pace_software(gpu, start) : pace_hardware(gpu, previous);
}

static khora_result finish_frame(void* state, khora_engine_context* context) {
    khora_gpu* gpu = state;
    submission work = {.gpu = gpu, .frame = context->time->frame};
    khora_result result = khora_close_lists(gpu, work.buffers, &work.count, context->error);
    if (result == KHORA_OK) {
        result = khora_call_guarded(gpu, submit, &work, context->error);
    }
    if (result != KHORA_OK) {
        khora_drop_lists(gpu);
        return result;
    }
    khora_report_wait(gpu->runtime, work.waited);
    khora_deliver_times(gpu);
    return KHORA_OK;
}

static khora_hook start_hook(khora_gpu* gpu) {
    return (khora_hook){.point = KHORA_HOOK_BEFORE_EXTRACT, .run = start_frame, .state = gpu, .last = true};
}

static khora_hook finish_hook(khora_gpu* gpu) {
    return (khora_hook){.point = KHORA_HOOK_DRAIN, .run = finish_frame, .state = gpu, .last = true};
}

khora_result khora_gpu_attach(khora_gpu* gpu, khora_runtime* runtime, khora_error* error) {
    if (gpu->runtime) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "the GPU is already attached to a runtime");
    }
    khora_engine_context* context = khora_runtime_context(runtime);
    gpu->runtime = runtime;
    gpu->pool = context->pool;
    khora_hook start = start_hook(gpu);
    khora_hook finish = finish_hook(gpu);
    khora_result result = khora_add_hook(runtime, &start, error);
    if (result == KHORA_OK) {
        result = khora_add_hook(runtime, &finish, error);
    }
    if (result == KHORA_OK && !khora_gpu_service_put(context->services, &(khora_gpu_service){gpu})) {
        result = khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory while attaching the GPU");
    }
    if (result != KHORA_OK) {
        khora_gpu_detach(gpu);
    }
    return result;
}

void khora_gpu_detach(khora_gpu* gpu) {
    if (!gpu || !gpu->runtime) {
        return;
    }
    khora_gpu_wait(gpu);
    khora_drop_lists(gpu);
    khora_finish_background_builds(gpu);
    khora_job_destroy(gpu->pipelines.job);
    khora_hook start = start_hook(gpu);
    khora_hook finish = finish_hook(gpu);
    khora_remove_hook(gpu->runtime, &start, nullptr);
    khora_remove_hook(gpu->runtime, &finish, nullptr);
    khora_gpu_service_remove(khora_runtime_context(gpu->runtime)->services);
    gpu->pipelines.job = nullptr;
    gpu->runtime = nullptr;
    gpu->pool = nullptr;
}

static void wait_until_idle(void* device) {
    wgpuDevicePoll(device, true, nullptr);
}

void khora_gpu_wait(khora_gpu* gpu) {
    if (khora_call_guarded(gpu, wait_until_idle, gpu->info.device, nullptr) == KHORA_OK) {
        khora_deliver_times(gpu);
    }
}
