// Samplers, bind group layouts and bind groups.
#include "gpu/state.h"

#include <string.h>

static uint64_t sampler_key(const WGPUSamplerDescriptor* desc) {
    uint32_t modes[] = {desc->addressModeU, desc->addressModeV, desc->addressModeW, desc->magFilter,
                        desc->minFilter,    desc->mipmapFilter, desc->compare,      desc->maxAnisotropy};
    float levels[] = {desc->lodMinClamp, desc->lodMaxClamp};
    return khora_hash(khora_hash(0, modes, sizeof modes), levels, sizeof levels);
}

WGPUSampler khora_gpu_sampler(khora_gpu* gpu, const WGPUSamplerDescriptor* desc) {
    WGPUSamplerDescriptor full = *desc;
    full.lodMaxClamp = desc->lodMaxClamp > 0 ? desc->lodMaxClamp : 32;
    full.maxAnisotropy = desc->maxAnisotropy > 0 ? desc->maxAnisotropy : 1;
    uint64_t key = sampler_key(&full);
    for (size_t i = 0; i < gpu->sampler_count; i++) {
        if (gpu->samplers[i].key == key) {
            return gpu->samplers[i].handle;
        }
    }
    if (!KHORA_RESERVE(&gpu->allocator, gpu->samplers, gpu->sampler_capacity, gpu->sampler_count + 1)) {
        return nullptr;
    }
    WGPUSampler sampler = wgpuDeviceCreateSampler(gpu->info.device, &full);
    gpu->samplers[gpu->sampler_count++] = (cached_sampler){key, sampler};
    return sampler;
}

static WGPUBindGroupLayoutEntry layout_entry(khora_binding_kind kind, int binding) {
    WGPUBindGroupLayoutEntry entry = {
        .binding = (uint32_t)binding,
        .visibility = WGPUShaderStage_Vertex | WGPUShaderStage_Fragment | WGPUShaderStage_Compute,
    };
    switch (kind) {
    case KHORA_BIND_NOTHING:
        break;
    case KHORA_BIND_UNIFORM:
    case KHORA_BIND_DYNAMIC_UNIFORM:
        entry.buffer.type = WGPUBufferBindingType_Uniform;
        entry.buffer.hasDynamicOffset = kind == KHORA_BIND_DYNAMIC_UNIFORM;
        break;
    case KHORA_BIND_STORAGE:
        entry.buffer.type = WGPUBufferBindingType_ReadOnlyStorage;
        break;
    case KHORA_BIND_WRITABLE_STORAGE:
        entry.buffer.type = WGPUBufferBindingType_Storage;
        entry.visibility = WGPUShaderStage_Compute;
        break;
    case KHORA_BIND_TEXTURE:
    case KHORA_BIND_CUBE_TEXTURE:
    case KHORA_BIND_DEPTH_TEXTURE:
        entry.texture.sampleType =
            kind == KHORA_BIND_DEPTH_TEXTURE ? WGPUTextureSampleType_Depth : WGPUTextureSampleType_Float;
        entry.texture.viewDimension =
            kind == KHORA_BIND_CUBE_TEXTURE ? WGPUTextureViewDimension_Cube : WGPUTextureViewDimension_2D;
        break;
    case KHORA_BIND_SAMPLER:
        entry.sampler.type = WGPUSamplerBindingType_Filtering;
        break;
    case KHORA_BIND_COMPARISON_SAMPLER:
        entry.sampler.type = WGPUSamplerBindingType_Comparison;
        break;
    }
    return entry;
}

WGPUBindGroupLayout khora_gpu_layout(khora_gpu* gpu, const khora_binding_kind* kinds, int count) {
    cached_layout layout = {};
    WGPUBindGroupLayoutEntry entries[KHORA_MAX_BINDINGS];
    WGPUBindGroupLayoutDescriptor desc = {.entries = entries};
    for (int i = 0; i < count && i < KHORA_MAX_BINDINGS; i++) {
        layout.kinds[i] = kinds[i];
        if (kinds[i] != KHORA_BIND_NOTHING) {
            entries[desc.entryCount++] = layout_entry(kinds[i], i);
        }
    }
    for (size_t i = 0; i < gpu->layout_count; i++) {
        if (memcmp(gpu->layouts[i].kinds, layout.kinds, sizeof layout.kinds) == 0) {
            return gpu->layouts[i].handle;
        }
    }
    if (!KHORA_RESERVE(&gpu->allocator, gpu->layouts, gpu->layout_capacity, gpu->layout_count + 1)) {
        return nullptr;
    }
    layout.handle = wgpuDeviceCreateBindGroupLayout(gpu->info.device, &desc);
    gpu->layouts[gpu->layout_count++] = layout;
    return layout.handle;
}

void khora_describe_layout(const khora_gpu* gpu, WGPUBindGroupLayout layout, khora_binding_kind* kinds) {
    for (size_t i = 0; i < gpu->layout_count; i++) {
        if (gpu->layouts[i].handle == layout) {
            memcpy(kinds, gpu->layouts[i].kinds, sizeof gpu->layouts[i].kinds);
        }
    }
}

void khora_release_shared_bindings(khora_gpu* gpu) {
    for (size_t i = 0; i < gpu->layout_count; i++) {
        wgpuBindGroupLayoutRelease(gpu->layouts[i].handle);
    }
    for (size_t i = 0; i < gpu->sampler_count; i++) {
        wgpuSamplerRelease(gpu->samplers[i].handle);
    }
    khora_release(&gpu->allocator, gpu->layouts);
    khora_release(&gpu->allocator, gpu->samplers);
}

static bool holds(const khora_bind_group* group, WGPUBindGroupLayout layout, const khora_binding* bindings, int count) {
    bool same = group->handle && group->layout == layout && group->count == count;
    for (int i = 0; i < count && same; i++) {
        const khora_binding* held = &group->bindings[i];
        same = held->buffer == bindings[i].buffer && held->size == bindings[i].size &&
               held->texture == bindings[i].texture && held->sampler == bindings[i].sampler;
    }
    return same;
}

// A group keeps its handles alive, so that a new object can never be mistaken for one at the same address.
static void retain_binding(const khora_binding* binding) {
    if (binding->buffer) {
        wgpuBufferAddRef(binding->buffer);
    } else if (binding->texture) {
        wgpuTextureViewAddRef(binding->texture);
    } else if (binding->sampler) {
        wgpuSamplerAddRef(binding->sampler);
    }
}

static void release_binding(const khora_binding* binding) {
    if (binding->buffer) {
        wgpuBufferRelease(binding->buffer);
    } else if (binding->texture) {
        wgpuTextureViewRelease(binding->texture);
    } else if (binding->sampler) {
        wgpuSamplerRelease(binding->sampler);
    }
}

WGPUBindGroup khora_gpu_bind(const khora_gpu* gpu, khora_bind_group* group, WGPUBindGroupLayout layout,
                             const khora_binding* bindings, int count) {
    count = count < KHORA_MAX_BINDINGS ? count : KHORA_MAX_BINDINGS;
    if (holds(group, layout, bindings, count)) {
        return group->handle;
    }
    khora_bind_group fresh = {.layout = layout, .count = count};
    WGPUBindGroupEntry entries[KHORA_MAX_BINDINGS];
    WGPUBindGroupDescriptor desc = {.layout = layout, .entries = entries};
    for (int i = 0; i < count; i++) {
        const khora_binding* binding = &bindings[i];
        fresh.bindings[i] = *binding;
        retain_binding(binding);
        if (binding->buffer || binding->texture || binding->sampler) {
            entries[desc.entryCount++] = (WGPUBindGroupEntry){
                .binding = (uint32_t)i,
                .buffer = binding->buffer,
                .size = binding->size ? binding->size : WGPU_WHOLE_SIZE,
                .sampler = binding->sampler,
                .textureView = binding->texture,
            };
        }
    }
    fresh.handle = wgpuDeviceCreateBindGroup(gpu->info.device, &desc);
    khora_gpu_release_group(group);
    *group = fresh;
    return group->handle;
}

void khora_gpu_release_group(khora_bind_group* group) {
    if (group->handle) {
        wgpuBindGroupRelease(group->handle);
    }
    for (int i = 0; i < group->count; i++) {
        release_binding(&group->bindings[i]);
    }
    *group = (khora_bind_group){};
}
