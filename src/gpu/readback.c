// Reading back a frame that went to memory.
#include "gpu/state.h"

#include <string.h>

typedef struct readback {
    khora_gpu* gpu;
    WGPUBuffer buffer;
    size_t row;   // Bytes in a row of the picture,
    size_t pitch; // and in one of the buffer.
    size_t rows;
    WGPUCommandBuffer commands;
    uint8_t* pixels;
    bool mapped;
} readback;

static khora_result record_copy(readback* work, khora_error* error) {
    const khora_gpu_texture* memory = &work->gpu->output.memory;
    khora_gpu_commands list = {.gpu = work->gpu,
                               .encoder = wgpuDeviceCreateCommandEncoder(work->gpu->info.device, nullptr)};
    wgpuCommandEncoderCopyTextureToBuffer(
        list.encoder, &(WGPUTexelCopyTextureInfo){.texture = memory->handle},
        &(WGPUTexelCopyBufferInfo){{0, (uint32_t)work->pitch, (uint32_t)work->rows}, work->buffer},
        &(WGPUExtent3D){(uint32_t)memory->width, (uint32_t)memory->height, 1});
    khora_result result = khora_gpu_end(&list, error);
    work->commands = list.finished;
    return result;
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView, void* mapped, void*) {
    *(bool*)mapped = status == WGPUMapAsyncStatus_Success;
}

static void fetch(void* state) {
    readback* work = state;
    WGPUBufferMapCallbackInfo callback = {
        .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_mapped, .userdata1 = &work->mapped};
    khora_submit(work->gpu, 1, &work->commands);
    wgpuBufferMapAsync(work->buffer, WGPUMapMode_Read, 0, work->pitch * work->rows, callback);
    wgpuDevicePoll(work->gpu->info.device, true, nullptr);
    if (work->mapped) {
        const uint8_t* source = wgpuBufferGetConstMappedRange(work->buffer, 0, work->pitch * work->rows);
        for (size_t y = 0; y < work->rows; y++) {
            memcpy(work->pixels + y * work->row, source + y * work->pitch, work->row);
        }
        wgpuBufferUnmap(work->buffer);
    }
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
    readback work = {.gpu = gpu, .row = row, .pitch = (row + 255) / 256 * 256, .rows = rows, .pixels = pixels};
    khora_result result =
        khora_gpu_reserve_buffer(gpu, &work.buffer, WGPUBufferUsage_MapRead, work.pitch * rows, error);
    if (result != KHORA_OK) {
        return result;
    }
    result = record_copy(&work, error);
    if (result == KHORA_OK) {
        result = khora_call_guarded(gpu, fetch, &work, error);
        wgpuCommandBufferRelease(work.commands);
    }
    khora_gpu_release_buffer(work.buffer);
    if (result != KHORA_OK) {
        return result;
    }
    if (!work.mapped) {
        return khora_fail(error, KHORA_ERROR_DEVICE, "the GPU could not read the picture back");
    }
    khora_deliver_times(gpu);
    if (gpu->info.output_format == WGPUTextureFormat_BGRA8Unorm) {
        swap_red_and_blue(pixels, row * rows);
    }
    return KHORA_OK;
}
