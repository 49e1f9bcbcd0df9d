// Where frames go: a window's surface, or a texture in memory.
#include "gpu/state.h"

#include <string.h>

WGPUSurface khora_create_surface(WGPUInstance instance, const khora_native_window* window) {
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
    return wgpuInstanceCreateSurface(instance, &(WGPUSurfaceDescriptor){.nextInChain = sources[window->system]});
}

khora_result khora_choose_output_format(khora_gpu* gpu, bool vsync, khora_error* error) {
    gpu_output* output = &gpu->output;
    if (!output->surface) {
        gpu->info.output_format = WGPUTextureFormat_RGBA8Unorm;
        return KHORA_OK;
    }
    WGPUSurfaceCapabilities offered = {0};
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

// wgpu aborts on configuring a surface whose window has gone, so that is asked first.
static khora_result configure_surface(khora_gpu* gpu, khora_error* error) {
    gpu_output* output = &gpu->output;
    WGPUSurfaceCapabilities offered = {0};
    wgpuSurfaceGetCapabilities(output->surface, gpu->adapter, &offered);
    bool usable = offered.formatCount > 0;
    wgpuSurfaceCapabilitiesFreeMembers(offered);
    if (!usable) {
        return khora_fail(error, KHORA_ERROR_DEVICE, "the window can no longer be drawn to");
    }
    output->configured = (WGPUSurfaceConfiguration){
        .device = gpu->info.device,
        .format = gpu->info.output_format,
        .usage = WGPUTextureUsage_RenderAttachment,
        .width = (uint32_t)gpu->info.width,
        .height = (uint32_t)gpu->info.height,
        .presentMode = output->present_mode,
    };
    wgpuSurfaceConfigure(output->surface, &output->configured);
    return KHORA_OK;
}

// A surface that is out of date or lost costs one frame, in which nothing is drawn.
static khora_result acquire_window(khora_gpu* gpu, khora_error* error) {
    gpu_output* output = &gpu->output;
    if ((int)output->configured.width != gpu->info.width || (int)output->configured.height != gpu->info.height) {
        khora_result result = configure_surface(gpu, error);
        if (result != KHORA_OK) {
            return result;
        }
    }
    WGPUSurfaceTexture next = {.status = WGPUSurfaceGetCurrentTextureStatus_Error};
    wgpuSurfaceGetCurrentTexture(output->surface, &next);
    if (next.status == WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal ||
        next.status == WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal) {
        output->acquired = (khora_gpu_texture){next.texture, wgpuTextureCreateView(next.texture, NULL), gpu->info.width,
                                               gpu->info.height};
        output->view = output->acquired.view;
        return KHORA_OK;
    }
    if (next.status == WGPUSurfaceGetCurrentTextureStatus_Lost) {
        wgpuSurfaceRelease(output->surface);
        output->surface = khora_create_surface(gpu->instance, &output->window);
    } else if (next.status == WGPUSurfaceGetCurrentTextureStatus_DeviceLost) {
        atomic_store(&gpu->faults->lost, true);
    } else if (next.status == WGPUSurfaceGetCurrentTextureStatus_OutOfMemory) {
        atomic_store(&gpu->faults->exhausted, true);
    }
    if (next.status != WGPUSurfaceGetCurrentTextureStatus_Timeout) {
        output->configured.width = 0;
    }
    return khora_check_device(gpu, error);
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
    khora_gpu_release_texture(&output->acquired);
    output->view = NULL;
    if (gpu->info.width == 0) {
        return KHORA_OK;
    }
    int limit = (int)gpu->info.limits.maxTextureDimension2D;
    if (gpu->info.width > limit || gpu->info.height > limit) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "a picture of %dx%d is past this GPU's limit of %d pixels a side",
                          gpu->info.width, gpu->info.height, limit);
    }
    bool to_window = output->surface && !output->capture;
    output->capture = false;
    return to_window ? acquire_window(gpu, error) : acquire_memory(gpu, error);
}

void khora_present_output(khora_gpu* gpu) {
    gpu_output* output = &gpu->output;
    if (output->acquired.handle) {
        wgpuSurfacePresent(output->surface);
        khora_gpu_release_texture(&output->acquired);
    }
    output->view = NULL;
}

void khora_release_output(gpu_output* output) {
    khora_gpu_release_texture(&output->acquired);
    khora_gpu_release_texture(&output->memory);
    if (output->surface) {
        wgpuSurfaceRelease(output->surface);
    }
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void* mapped, void* unused) {
    (void)message;
    (void)unused;
    *(bool*)mapped = status == WGPUMapAsyncStatus_Success;
}

static khora_result copy_to_buffer(khora_gpu* gpu, WGPUBuffer buffer, size_t pitch, khora_error* error) {
    const khora_gpu_texture* memory = &gpu->output.memory;
    fault_trap trap;
    khora_set_trap(gpu, &trap);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->info.device, NULL);
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = memory->handle},
        &(WGPUTexelCopyBufferInfo){{0, (uint32_t)pitch, (uint32_t)memory->height}, buffer},
        &(WGPUExtent3D){(uint32_t)memory->width, (uint32_t)memory->height, 1});
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    khora_result result = khora_check_trap(gpu, &trap, "read the picture back", error);
    bool mapped = false;
    if (result == KHORA_OK) {
        wgpuQueueSubmit(gpu->info.queue, 1, &commands);
        wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, pitch * (size_t)memory->height,
                           (WGPUBufferMapCallbackInfo){
                               .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_mapped, .userdata1 = &mapped});
        khora_gpu_wait(gpu);
    }
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    if (result == KHORA_OK && !mapped) {
        return khora_fail(error, KHORA_ERROR_DEVICE, "the GPU could not read the picture back");
    }
    return result;
}

static void swap_red_and_blue(uint8_t* pixels, size_t size) {
    for (size_t i = 0; i < size; i += 4) {
        uint8_t blue = pixels[i];
        pixels[i] = pixels[i + 2];
        pixels[i + 2] = blue;
    }
}

khora_result khora_gpu_read_pixels(khora_gpu* gpu, uint8_t* pixels, size_t size, khora_error* error) {
    const khora_gpu_texture* memory = &gpu->output.memory;
    size_t row = (size_t)memory->width * 4;
    size_t rows = (size_t)memory->height;
    if (!memory->handle) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "no frame has been drawn to memory");
    }
    if (size < row * rows) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "the picture needs %zu bytes, not %zu", row * rows, size);
    }
    size_t pitch = (row + 255) / 256 * 256;
    WGPUBuffer buffer = NULL;
    khora_result result = khora_gpu_reserve_buffer(gpu, &buffer, WGPUBufferUsage_MapRead, pitch * rows, error);
    if (result == KHORA_OK) {
        result = copy_to_buffer(gpu, buffer, pitch, error);
    }
    if (result == KHORA_OK) {
        const uint8_t* source = wgpuBufferGetConstMappedRange(buffer, 0, pitch * rows);
        for (size_t y = 0; y < rows; y++) {
            memcpy(pixels + y * row, source + y * pitch, row);
        }
        wgpuBufferUnmap(buffer);
        if (gpu->info.output_format == WGPUTextureFormat_BGRA8Unorm) {
            swap_red_and_blue(pixels, row * rows);
        }
    }
    khora_gpu_release_buffer(buffer);
    return result;
}
