// The GPU's part in a runtime's frame: find the output, submit, keep pace, present.
#include "gpu/state.h"

static khora_result start_frame(void* state, khora_engine_context* context) {
    khora_gpu* gpu = state;
    khora_result result = khora_check_device(gpu, context->error);
    if (result != KHORA_OK) {
        return result;
    }
    khora_tend_pipelines(gpu);
    int64_t start = khora_now(NULL);
    result = khora_acquire_output(gpu, context->error);
    if (gpu->output.acquired.handle) {
        khora_report_wait(context->runtime, khora_now(NULL) - start);
    }
    if (gpu->output.view) {
        khora_output_target target = {gpu->output.view, gpu->info.width, gpu->info.height};
        khora_output_target_put(khora_blackboard(context->frame), &target);
    }
    return result;
}

// A real GPU works on one frame while the next is recorded.
static void pace_hardware(khora_gpu* gpu, WGPUSubmissionIndex previous) {
    int64_t start = khora_now(NULL);
    khora_present_output(gpu);
    int64_t presented = khora_now(NULL);
    wgpuDevicePoll(gpu->info.device, previous != 0, previous != 0 ? &previous : NULL);

    // Without timestamps, the wait is the only sign that the GPU is behind, so it counts as work.
    khora_report_wait(gpu->runtime, (gpu->timers.available ? khora_now(NULL) : presented) - start);
}

// A software GPU needs the same cores as the next frame, so that gains little by starting early, and each would spoil
// the other's measurements. Presenting is then a copy, which is work.
static void pace_software(khora_gpu* gpu, int64_t submitted) {
    wgpuDevicePoll(gpu->info.device, true, NULL);
    khora_note_completion(gpu);
    if (gpu->timers.available) {
        khora_report_wait(gpu->runtime, khora_now(NULL) - submitted);
    }
    khora_present_output(gpu);
}

static khora_result finish_frame(void* state, khora_engine_context* context) {
    khora_gpu* gpu = state;
    WGPUSubmissionIndex previous = gpu->last_submission;
    int64_t start = khora_now(NULL);
    khora_result result = khora_submit_lists(gpu, context->time->frame, context->error);
    if (result != KHORA_OK) {
        return result;
    }
    if (gpu->info.kind == KHORA_GPU_SOFTWARE) {
        pace_software(gpu, start);
    } else {
        pace_hardware(gpu, previous);
    }
    khora_deliver_times(gpu);
    return khora_check_device(gpu, context->error);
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
    khora_remove_hook(gpu->runtime, &start, NULL);
    khora_remove_hook(gpu->runtime, &finish, NULL);
    khora_gpu_service_remove(khora_runtime_context(gpu->runtime)->services);
    gpu->pipelines.job = NULL;
    gpu->runtime = NULL;
    gpu->pool = NULL;
}

void khora_gpu_wait(khora_gpu* gpu) {
    if (!atomic_load(&gpu->faults->lost)) {
        wgpuDevicePoll(gpu->info.device, true, NULL);
        khora_deliver_times(gpu);
    }
}
