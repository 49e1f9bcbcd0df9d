// Where frames go: a window's surface, or a texture in memory.
#include "gpu/state.h"

enum { MOST_SURFACE_FAILURES = 3 };

static void create_surface(void* state) {
    khora_gpu* gpu = state;
    const khora_native_window* window = &gpu->output.window;
    WGPUSurfaceSourceXlibWindow x11 = {{.sType = WGPUSType_SurfaceSourceXlibWindow}, window->display, window->id};
    WGPUSurfaceSourceWaylandSurface wayland = {
        {.sType = WGPUSType_SurfaceSourceWaylandSurface}, window->display, window->handle};
    WGPUSurfaceSourceWindowsHWND win32 = {
        {.sType = WGPUSType_SurfaceSourceWindowsHWND}, window->display, window->handle};
    WGPUSurfaceSourceMetalLayer metal = {{.sType = WGPUSType_SurfaceSourceMetalLayer}, window->handle};
    const WGPUChainedStruct* sources[] = {
        [KHORA_WINDOW_X11] = &x11.chain,
        [KHORA_WINDOW_WAYLAND] = &wayland.chain,
        [KHORA_WINDOW_WIN32] = &win32.chain,
        [KHORA_WINDOW_METAL] = &metal.chain,
    };
    WGPUSurfaceDescriptor desc = {.nextInChain = sources[window->system]};
    gpu->output.surface = wgpuInstanceCreateSurface(gpu->instance, &desc);
}

void khora_open_surface(khora_gpu* gpu) {
    khora_guard(&gpu->guard, create_surface, gpu);
}

static void release_acquired(void* state) {
    khora_gpu* gpu = state;
    khora_gpu_texture acquired = gpu->output.acquired;
    gpu->output.acquired = (khora_gpu_texture){};
    if (khora_check_device(gpu, nullptr) == KHORA_OK) {
        khora_gpu_release_texture(&acquired);
    } else if (!atomic_load(&gpu->faults->wedged)) {
        // A lost device cannot take it back, and the surface cannot be freed while it is whole.
        wgpuTextureViewRelease(acquired.view);
        wgpuTextureDestroy(acquired.handle);
    }
}

// A texture that was not presented has to be handed back, which can fail.
static void discard_acquired(khora_gpu* gpu) {
    if (gpu->output.acquired.handle) {
        khora_guard(&gpu->guard, release_acquired, gpu);
    }
}

static void release_surface(void* surface) {
    wgpuSurfaceRelease(surface);
}

void khora_release_surface(khora_gpu* gpu) {
    gpu_output* output = &gpu->output;
    discard_acquired(gpu);
    if (output->surface && !atomic_load(&gpu->faults->wedged)) {
        khora_guard(&gpu->guard, release_surface, output->surface);
    }
    output->surface = nullptr;
    output->configured.width = 0;
}

khora_result khora_choose_output_format(khora_gpu* gpu, bool vsync, khora_error* error) {
    gpu_output* output = &gpu->output;
    if (!output->surface) {
        gpu->info.output_format = WGPUTextureFormat_RGBA8Unorm;
        return KHORA_OK;
    }
    WGPUSurfaceCapabilities offered = {};
    wgpuSurfaceGetCapabilities(output->surface, gpu->adapter, &offered);
    for (size_t i = 0; i < offered.formatCount && !gpu->info.output_format; i++) {
        if (offered.formats[i] == WGPUTextureFormat_BGRA8Unorm || offered.formats[i] == WGPUTextureFormat_RGBA8Unorm) {
            gpu->info.output_format = offered.formats[i];
        }
    }
    output->present_mode = WGPUPresentMode_Fifo;
    for (size_t i = 0; i < offered.presentModeCount && !vsync; i++) {
        WGPUPresentMode mode = offered.presentModes[i];
        bool better = mode == WGPUPresentMode_Immediate && output->present_mode == WGPUPresentMode_Fifo;
        if (better || mode == WGPUPresentMode_Mailbox) {
            output->present_mode = mode;
        }
    }
    wgpuSurfaceCapabilitiesFreeMembers(offered);
    if (!gpu->info.output_format) {
        return khora_fail(error, KHORA_ERROR_DEVICE, "the window offers no format with 8 bits a channel");
    }
    return KHORA_OK;
}

void khora_gpu_resize(khora_gpu* gpu, int width, int height) {
    bool visible = width > 0 && height > 0;
    gpu->info.width = visible ? width : 0;
    gpu->info.height = visible ? height : 0;
}

void khora_gpu_capture_next_frame(khora_gpu* gpu) {
    gpu->output.capture = true;
}

bool khora_can_present(WGPUAdapter adapter, WGPUSurface surface) {
    WGPUSurfaceCapabilities offered = {};
    wgpuSurfaceGetCapabilities(surface, adapter, &offered);
    size_t formats = offered.formatCount;
    wgpuSurfaceCapabilitiesFreeMembers(offered);
    return formats > 0;
}

typedef struct acquisition {
    khora_gpu* gpu;
    WGPUSurfaceTexture next;
} acquisition;

static void acquire_texture(void* state) {
    acquisition* work = state;
    const khora_gpu_info* info = &work->gpu->info;
    gpu_output* output = &work->gpu->output;
    if ((int)output->configured.width != info->width || (int)output->configured.height != info->height) {
        if (!khora_can_present(work->gpu->adapter, output->surface)) {
            return;
        }
        output->configured = (WGPUSurfaceConfiguration){
            .device = info->device,
            .format = info->output_format,
            .usage = WGPUTextureUsage_RenderAttachment,
            .width = (uint32_t)info->width,
            .height = (uint32_t)info->height,
            .presentMode = output->present_mode,
        };
        wgpuSurfaceConfigure(output->surface, &output->configured);
    }
    wgpuSurfaceGetCurrentTexture(output->surface, &work->next);
}

// A surface that is out of date or lost costs one frame, in which nothing is drawn.
static khora_result acquire_window(khora_gpu* gpu, khora_error* error) {
    gpu_output* output = &gpu->output;
    if (!output->surface) {
        khora_open_surface(gpu);
    }
    acquisition work = {gpu, {.status = WGPUSurfaceGetCurrentTextureStatus_Lost}};
    if (output->surface && !khora_guard(&gpu->guard, acquire_texture, &work)) {
        khora_probe_for_loss(gpu);
    }
    WGPUSurfaceGetCurrentTextureStatus status = work.next.status;
    if (status == WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal ||
        status == WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal) {
        WGPUTexture texture = work.next.texture;
        output->view = wgpuTextureCreateView(texture, nullptr);
        output->acquired = (khora_gpu_texture){texture, output->view, gpu->info.width, gpu->info.height};
        output->failures = 0;
    } else if (status == WGPUSurfaceGetCurrentTextureStatus_Outdated) {
        output->configured.width = 0;
    } else if (status != WGPUSurfaceGetCurrentTextureStatus_Timeout) {
        khora_release_surface(gpu);
        output->failures++;
    }
    khora_result result = khora_check_device(gpu, error);
    if (result == KHORA_OK && output->failures >= MOST_SURFACE_FAILURES) {
        return khora_fail(error, KHORA_ERROR_DEVICE, "the window can no longer be drawn to");
    }
    return result;
}

static khora_result acquire_memory(khora_gpu* gpu, khora_error* error) {
    khora_gpu_texture* memory = &gpu->output.memory;
    if (memory->width != gpu->info.width || memory->height != gpu->info.height) {
        khora_gpu_texture_desc desc = {
            .format = gpu->info.output_format,
            .width = gpu->info.width,
            .height = gpu->info.height,
            .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
        };
        khora_result result = khora_gpu_create_texture(gpu, &desc, memory, error);
        if (result != KHORA_OK) {
            return result;
        }
    }
    gpu->output.view = memory->view;
    return KHORA_OK;
}

khora_result khora_acquire_output(khora_gpu* gpu, khora_error* error) {
    gpu_output* output = &gpu->output;

    // A frame that failed half way may still hold the window's texture, and lists that draw to it.
    khora_drop_output_lists(gpu);
    discard_acquired(gpu);
    output->view = nullptr;
    if (gpu->info.width == 0) {
        return KHORA_OK;
    }
    int limit = (int)gpu->info.limits.maxTextureDimension2D;
    if (gpu->info.width > limit || gpu->info.height > limit) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "a picture of %dx%d is past this GPU's limit of %d pixels a side",
                          gpu->info.width, gpu->info.height, limit);
    }
    bool to_window = gpu->info.draws_to_window && !output->capture;
    output->capture = false;
    return to_window ? acquire_window(gpu, error) : acquire_memory(gpu, error);
}

void khora_present_output(khora_gpu* gpu) {
    gpu_output* output = &gpu->output;
    output->view = nullptr;
    if (output->acquired.handle) {
        if (wgpuSurfacePresent(output->surface) != WGPUStatus_Success) {
            atomic_store(&gpu->faults->lost, true);
        }
        release_acquired(gpu);
    }
}
