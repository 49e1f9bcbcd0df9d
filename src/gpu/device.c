// Choosing an adapter, and opening and closing the device.
#include "gpu/state.h"

#include <stdio.h>

extern const khora_shader_file khora_gpu_shaders[];

static int rank_type(WGPUAdapter adapter) {
    WGPUAdapterInfo info = {.adapterType = WGPUAdapterType_Unknown};
    wgpuAdapterGetInfo(adapter, &info);
    WGPUAdapterType type = info.adapterType;
    wgpuAdapterInfoFreeMembers(info);
    switch (type) {
    case WGPUAdapterType_DiscreteGPU:
        return 4;
    case WGPUAdapterType_IntegratedGPU:
        return 3;
    case WGPUAdapterType_CPU:
        return 1;
    default:
        return 2;
    }
}

// Higher is better. Copying each frame is slower than any real GPU that need not, but far faster
// than drawing in software.
static int rank_adapter(WGPUAdapter adapter, WGPUSurface surface, bool window_is_optional) {
    int rank = rank_type(adapter);
    if (surface && !khora_can_present(adapter, surface)) {
        return window_is_optional ? 2 * rank - 1 : 1;
    }
    return rank == 1 ? 2 : 8 + rank;
}

static khora_result choose_adapter(khora_gpu* gpu, bool window_is_optional, khora_error* error) {
    size_t count = wgpuInstanceEnumerateAdapters(gpu->instance, nullptr, nullptr);
    WGPUAdapter* adapters = khora_allocate(&gpu->allocator, count + 1, sizeof(WGPUAdapter));
    if (!adapters) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory while listing GPUs");
    }
    wgpuInstanceEnumerateAdapters(gpu->instance, nullptr, adapters);
    int best = 0;
    for (size_t i = 0; i < count && adapters[i]; i++) {
        int rank = rank_adapter(adapters[i], gpu->output.surface, window_is_optional);
        WGPUAdapter spare = adapters[i];
        if (rank > best) {
            best = rank;
            spare = gpu->adapter;
            gpu->adapter = adapters[i];
        }
        if (spare) {
            wgpuAdapterRelease(spare);
        }
    }
    khora_release(&gpu->allocator, (void*)adapters);
    if (gpu->adapter) {
        return KHORA_OK;
    }
    return khora_fail(error, KHORA_ERROR_DEVICE,
                      "no GPU adapter was found: install a Vulkan driver, or Mesa's lavapipe to draw on the CPU");
}

static const char* backend_name(WGPUBackendType backend) {
    switch (backend) {
    case WGPUBackendType_Metal:
        return "Metal";
    case WGPUBackendType_D3D12:
        return "Direct3D 12";
    default:
        return "Vulkan";
    }
}

static void describe_adapter(khora_gpu* gpu) {
    WGPUAdapterInfo info = {.adapterType = WGPUAdapterType_Unknown};
    wgpuAdapterGetInfo(gpu->adapter, &info);
    bool software = info.adapterType == WGPUAdapterType_CPU;
    snprintf(gpu->info.adapter, sizeof gpu->info.adapter, "%.*s (%s%s)", (int)info.device.length, info.device.data,
             backend_name(info.backendType), software ? ", software" : "");
    gpu->info.kind = software ? KHORA_GPU_SOFTWARE : KHORA_GPU_HARDWARE;
    wgpuAdapterInfoFreeMembers(info);
    wgpuAdapterGetLimits(gpu->adapter, &gpu->info.limits);
    gpu->info.subgroups = wgpuAdapterHasFeature(gpu->adapter, (WGPUFeatureName)WGPUNativeFeature_Subgroup);
    gpu->timers.available = wgpuAdapterHasFeature(gpu->adapter, WGPUFeatureName_TimestampQuery);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message, void* state,
                      void* error) {
    khora_gpu* gpu = state;
    if (status == WGPURequestDeviceStatus_Success) {
        gpu->info.device = device;
    } else {
        khora_fail(error, KHORA_ERROR_DEVICE, "%s could not be opened: %.*s", gpu->info.adapter, (int)message.length,
                   message.data);
    }
}

typedef struct opening {
    khora_gpu* gpu;
    khora_error* error;
} opening;

static void request_device(void* state) {
    khora_gpu* gpu = ((opening*)state)->gpu;
    WGPUFeatureName features[2];
    WGPUDeviceDescriptor desc = {.requiredFeatures = features, .requiredLimits = &gpu->info.limits};
    if (gpu->timers.available) {
        features[desc.requiredFeatureCount++] = WGPUFeatureName_TimestampQuery;
    }
    if (gpu->info.subgroups) {
        features[desc.requiredFeatureCount++] = (WGPUFeatureName)WGPUNativeFeature_Subgroup;
    }
    khora_route_faults(gpu->faults, &desc);

    // wgpu answers before this call returns.
    WGPURequestDeviceCallbackInfo callback = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                              .callback = on_device,
                                              .userdata1 = gpu,
                                              .userdata2 = ((opening*)state)->error};
    wgpuAdapterRequestDevice(gpu->adapter, &desc, callback);
}

static khora_result open_device(khora_gpu* gpu, khora_error* error) {
    if (!khora_guard(&gpu->guard, request_device, &(opening){gpu, error})) {
        return khora_fail(error, KHORA_ERROR_DEVICE, "%s could not be opened; it may be out of memory",
                          gpu->info.adapter);
    }
    if (!gpu->info.device) {
        return KHORA_ERROR_DEVICE;
    }
    gpu->info.queue = wgpuDeviceGetQueue(gpu->info.device);
    khora_result result = khora_gpu_reserve_buffer(gpu, &gpu->scrap, WGPUBufferUsage_CopyDst, 16, error);
    return result == KHORA_OK ? khora_call_guarded(gpu, khora_start_writes, gpu, error) : result;
}

static khora_result open_gpu(khora_gpu* gpu, const khora_gpu_desc* desc, khora_error* error) {
    gpu->faults = khora_allocate(&gpu->allocator, 1, sizeof *gpu->faults);
    if (!gpu->faults || !khora_open_shaders(&gpu->shaders, &gpu->allocator, desc->shader_directory)) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory while opening the GPU");
    }
    gpu->faults->logger = &gpu->logger;

    WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                 .backends = WGPUInstanceBackend_Primary};
    gpu->instance = wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
    gpu->output.window = desc->window;

    // Without a driver, wgpu would complain of the surface, and not of the cause.
    if (desc->window.system != KHORA_HEADLESS && wgpuInstanceEnumerateAdapters(gpu->instance, nullptr, nullptr) > 0) {
        khora_open_surface(gpu);
    }
    khora_result result = choose_adapter(gpu, desc->window_is_optional, error);
    if (result != KHORA_OK) {
        return result;
    }
    gpu->info.draws_to_window = gpu->output.surface && khora_can_present(gpu->adapter, gpu->output.surface);
    if (desc->window.system != KHORA_HEADLESS && !gpu->info.draws_to_window && !desc->window_is_optional) {
        return khora_fail(error, KHORA_ERROR_DEVICE, "no GPU adapter can draw to this window");
    }
    if (!gpu->info.draws_to_window) {
        khora_release_surface(gpu);
    }
    describe_adapter(gpu);
    result = open_device(gpu, error);
    if (result == KHORA_OK) {
        result = khora_choose_output_format(gpu, !desc->no_vsync, error);
    }
    if (result == KHORA_OK) {
        result = khora_create_timers(gpu, error);
    }
    return result == KHORA_OK ? khora_gpu_add_shaders(gpu, khora_gpu_shaders, error) : result;
}

khora_gpu* khora_gpu_create(const khora_gpu_desc* desc, khora_error* error) {
    khora_gpu_desc given = desc ? *desc : (khora_gpu_desc){};
    khora_gpu* gpu = khora_allocate(&given.allocator, 1, sizeof *gpu);
    if (!gpu) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory while opening the GPU");
        return nullptr;
    }
    gpu->allocator = given.allocator;
    gpu->logger = given.logger;
    khora_open_guard(&gpu->guard);
    khora_gpu_resize(gpu, given.width > 0 ? given.width : 1280, given.height > 0 ? given.height : 720);
    if (open_gpu(gpu, &given, error) != KHORA_OK) {
        khora_gpu_destroy(gpu);
        return nullptr;
    }
    khora_log(&gpu->logger, KHORA_LOG_INFO, "drawing on %s", gpu->info.adapter);
    return gpu;
}

// wgpu waits for a device as it releases it, which fails if the driver has lost it.
static void release_device(void* state) {
    const khora_gpu_info* info = state;
    wgpuQueueRelease(info->queue);
    wgpuDeviceRelease(info->device);
}

// wgpu may have aborted with a lock held just after it noted the loss, and then the release never ends. Its thread
// keeps this record, which is therefore not from the host's allocator.
static void release_lost_device(const khora_gpu_info* info) {
    struct {
        gpu_guard guard;
        khora_gpu_info info;
    }* work = khora_allocate(nullptr, 1, sizeof *work);
    if (!work) {
        return;
    }
    work->info = *info;
    khora_open_guard(&work->guard);
    work->guard.patience = 3;
    khora_guard(&work->guard, release_device, &work->info);
    khora_close_guard(&work->guard);
    if (!work->guard.stuck) {
        khora_release(nullptr, work);
    }
}

void khora_gpu_destroy(khora_gpu* gpu) {
    if (!gpu) {
        return;
    }
    if (gpu->info.device) {
        khora_gpu_wait(gpu);
    }
    khora_drop_lists(gpu);
    khora_release_pipelines(gpu);
    khora_release_shared_bindings(gpu);
    khora_release_timers(&gpu->timers);
    khora_release_surface(gpu);
    khora_gpu_release_texture(&gpu->output.memory);
    khora_gpu_release_buffer(gpu->scrap);
    khora_close_shaders(&gpu->shaders);
    if (gpu->info.device && !atomic_load(&gpu->faults->wedged)) {
        if (atomic_load(&gpu->faults->lost)) {
            release_lost_device(&gpu->info);
        } else {
            khora_guard(&gpu->guard, release_device, &gpu->info);
        }
    }
    khora_close_guard(&gpu->guard);
    if (gpu->adapter) {
        wgpuAdapterRelease(gpu->adapter);
    }
    if (gpu->instance) {
        wgpuInstanceRelease(gpu->instance);
    }
    khora_allocator allocator = gpu->allocator;
    khora_release(&allocator, gpu->faults);
    khora_release(&allocator, gpu);
}

const khora_gpu_info* khora_gpu_get_info(const khora_gpu* gpu) {
    return &gpu->info;
}

khora_gpu_counts khora_gpu_count(const khora_gpu* gpu) {
    WGPUGlobalReport report = {};
    wgpuGenerateReport(gpu->instance, &report);
    const WGPUHubReport* hub = &report.hub;
    const WGPURegistryReport types[] = {
        report.surfaces, hub->pipelineLayouts, hub->shaderModules,   hub->bindGroupLayouts, hub->bindGroups,
        hub->querySets,  hub->commandBuffers,  hub->renderPipelines, hub->computePipelines, hub->renderBundles,
        hub->buffers,    hub->textures,        hub->textureViews,    hub->samplers};
    khora_gpu_counts counts = {.faults = atomic_load(&gpu->faults->invalid_calls)};
    for (int i = 0; i < KHORA_COUNT(types); i++) {
        counts.objects += types[i].numKeptFromUser;
    }
    return counts;
}
