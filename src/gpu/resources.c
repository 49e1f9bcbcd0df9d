// Buffers and textures.
#include "gpu/state.h"

static uint64_t buffer_limit(const khora_gpu* gpu, WGPUBufferUsage usage) {
    const WGPULimits* limits = &gpu->info.limits;
    bool storage = (usage & WGPUBufferUsage_Storage) && limits->maxStorageBufferBindingSize < limits->maxBufferSize;
    return (storage ? limits->maxStorageBufferBindingSize : limits->maxBufferSize) / 16 * 16;
}

static khora_result create_buffer(const khora_gpu* gpu, WGPUBufferUsage usage, uint64_t size, WGPUBuffer* buffer,
                                  khora_error* error) {
    if (size > buffer_limit(gpu, usage)) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "a buffer of %llu bytes is past this GPU's limit of %llu",
                          (unsigned long long)size, (unsigned long long)buffer_limit(gpu, usage));
    }
    fault_trap trap;
    khora_set_trap(gpu, &trap);
    WGPUBufferDescriptor desc = {.usage = usage | WGPUBufferUsage_CopyDst, .size = size ? (size + 15) / 16 * 16 : 16};
    WGPUBuffer created = wgpuDeviceCreateBuffer(gpu->info.device, &desc);
    khora_result result = khora_check_trap(gpu, &trap, "make a buffer", error);
    if (result != KHORA_OK) {
        wgpuBufferRelease(created);
        return result;
    }
    khora_gpu_release_buffer(*buffer);
    *buffer = created;
    return KHORA_OK;
}

WGPUBuffer khora_gpu_create_buffer(const khora_gpu* gpu, WGPUBufferUsage usage, uint64_t size, khora_error* error) {
    WGPUBuffer buffer = nullptr;
    create_buffer(gpu, usage, size, &buffer, error);
    return buffer;
}

khora_result khora_gpu_reserve_buffer(const khora_gpu* gpu, WGPUBuffer* buffer, WGPUBufferUsage usage, uint64_t size,
                                      khora_error* error) {
    uint64_t held = *buffer ? wgpuBufferGetSize(*buffer) : 0;
    if (*buffer && held >= size) {
        return KHORA_OK;
    }
    bool doubles = size < held * 2 && held * 2 <= buffer_limit(gpu, usage);
    return create_buffer(gpu, usage, doubles ? held * 2 : size, buffer, error);
}

void khora_gpu_write(const khora_gpu* gpu, WGPUBuffer buffer, uint64_t offset, const void* data, size_t size) {
    if (size > 0 && !atomic_load(&gpu->faults->lost)) {
        wgpuQueueWriteBuffer(gpu->info.queue, buffer, offset, data, size);
    }
}

void khora_gpu_release_buffer(WGPUBuffer buffer) {
    if (buffer) {
        wgpuBufferRelease(buffer);
    }
}

khora_result khora_gpu_create_texture(const khora_gpu* gpu, const khora_gpu_texture_desc* desc,
                                      khora_gpu_texture* texture, khora_error* error) {
    int limit = (int)gpu->info.limits.maxTextureDimension2D;
    if (desc->width > limit || desc->height > limit) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "a texture of %dx%d is past this GPU's limit of %d pixels a side",
                          desc->width, desc->height, limit);
    }
    WGPUTextureDescriptor full = {
        .usage = desc->usage ? desc->usage : WGPUTextureUsage_TextureBinding | WGPUTextureUsage_RenderAttachment,
        .dimension = WGPUTextureDimension_2D,
        .size = {(uint32_t)desc->width, (uint32_t)desc->height, desc->cube ? 6 : 1},
        .format = desc->format,
        .mipLevelCount = desc->levels > 0 ? (uint32_t)desc->levels : 1,
        .sampleCount = 1,
    };
    WGPUTextureViewDescriptor whole = {
        .dimension = desc->cube ? WGPUTextureViewDimension_Cube : WGPUTextureViewDimension_2D,
        .mipLevelCount = full.mipLevelCount,
        .arrayLayerCount = full.size.depthOrArrayLayers,
    };
    fault_trap trap;
    khora_set_trap(gpu, &trap);
    khora_gpu_texture created = {wgpuDeviceCreateTexture(gpu->info.device, &full), nullptr, desc->width, desc->height};
    created.view = wgpuTextureCreateView(created.handle, &whole);
    khora_result result = khora_check_trap(gpu, &trap, "make a texture", error);
    if (result != KHORA_OK) {
        khora_gpu_release_texture(&created);
        return result;
    }
    khora_gpu_release_texture(texture);
    *texture = created;
    return KHORA_OK;
}

void khora_gpu_release_texture(khora_gpu_texture* texture) {
    if (texture->handle) {
        wgpuTextureViewRelease(texture->view);
        wgpuTextureRelease(texture->handle);
    }
    *texture = (khora_gpu_texture){};
}

WGPUTextureView khora_gpu_view_level(const khora_gpu_texture* texture, int level, int layer) {
    WGPUTextureViewDescriptor desc = {
        .dimension = WGPUTextureViewDimension_2D,
        .baseMipLevel = (uint32_t)level,
        .mipLevelCount = 1,
        .baseArrayLayer = (uint32_t)layer,
        .arrayLayerCount = 1,
    };
    return wgpuTextureCreateView(texture->handle, &desc);
}
