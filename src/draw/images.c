// Images: sent by rows, with their mipmaps drawn on the GPU.
#include "draw/mirror.h"

static int level_count(uint32_t width, uint32_t height) {
    int levels = 1;
    for (uint32_t size = width > height ? width : height; size > 1; size /= 2) {
        levels++;
    }
    return levels;
}

// An image that is updated in place, such as a video, keeps its texture.
static khora_result prepare_texture(const asset_mirror* mirror, gpu_image* image, const khora_image* source,
                                    khora_error* error) {
    bool srgb = source->color_space == KHORA_COLOR_SRGB;
    if (image->texture.width == (int)source->width && image->texture.height == (int)source->height &&
        image->srgb == srgb) {
        return KHORA_OK;
    }
    khora_gpu_texture_desc desc = {
        .format = srgb ? WGPUTextureFormat_RGBA8UnormSrgb : WGPUTextureFormat_RGBA8Unorm,
        .width = (int)source->width,
        .height = (int)source->height,
        .levels = level_count(source->width, source->height),
        .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopyDst,
    };
    khora_error fault;
    if (khora_gpu_create_texture(mirror->gpu, &desc, &image->texture, &fault) != KHORA_OK) {
        return khora_fail(error, fault.code, "image \"%s\": %s", source->name, fault.message);
    }
    image->srgb = srgb;
    image->levels = desc.levels;
    return KHORA_OK;
}

khora_result khora_upload_image(asset_mirror* mirror, gpu_image* image, size_t* budget, khora_error* error) {
    const khora_image* source = khora_image_get(mirror->assets, image->state.asset);
    khora_result result = prepare_texture(mirror, image, source, error);
    if (result != KHORA_OK) {
        return result;
    }

    // Each write has a staging buffer of its own, which a huge image must not make huge.
    const size_t largest_write = (size_t)16 << 20;
    size_t row = (size_t)source->width * 4;
    size_t total = row * source->height;
    do {
        size_t wanted = *budget < largest_write ? *budget : largest_write;
        size_t left = total - image->state.sent;
        size_t size = wanted < left ? (wanted / row + 1) * row : left;
        WGPUTexelCopyTextureInfo target = {.texture = image->texture.handle,
                                           .origin.y = (uint32_t)(image->state.sent / row)};
        wgpuQueueWriteTexture(khora_gpu_get_info(mirror->gpu)->queue, &target, source->pixels + image->state.sent, size,
                              &(WGPUTexelCopyBufferLayout){0, (uint32_t)row, (uint32_t)(size / row)},
                              &(WGPUExtent3D){source->width, (uint32_t)(size / row), 1});
        image->state.sent += size;
        *budget -= size < *budget ? size : *budget;
    } while (*budget > 0 && image->state.sent < total);

    image->state.whole = image->state.sent == total;
    image->needs_mipmaps = image->state.whole;
    mirror->images_changed |= image->state.whole;
    return image->state.whole ? KHORA_OK : KHORA_PENDING;
}

static void draw_mipmaps(const asset_mirror* mirror, const gpu_image* image, WGPUBindGroupLayout layout,
                         WGPUSampler sampler, khora_gpu_commands* commands) {
    khora_bind_group group = {};
    WGPUTextureView larger = khora_gpu_view_level(&image->texture, 0, 0);
    for (int level = 1; level < image->levels; level++) {
        WGPUTextureView smaller = khora_gpu_view_level(&image->texture, level, 0);
        khora_gpu_bind(mirror->gpu, &group, layout, (khora_binding[]){{.texture = larger}, {.sampler = sampler}}, 2);
        WGPURenderPassEncoder pass = khora_gpu_pass(commands, &(khora_pass_desc){.name = "mipmap", .color = smaller});
        khora_draw_screen(pass, mirror->mipmap_pipelines[image->srgb], group.handle);
        khora_gpu_encoder(commands);
        wgpuTextureViewRelease(larger);
        larger = smaller;
    }
    wgpuTextureViewRelease(larger);
    khora_gpu_release_group(&group);
}

khora_result khora_make_mipmaps(asset_mirror* mirror, khora_error* error) {
    WGPUBindGroupLayout layout =
        khora_gpu_layout(mirror->gpu, (khora_binding_kind[]){KHORA_BIND_TEXTURE, KHORA_BIND_SAMPLER}, 2);
    WGPUSampler sampler = khora_gpu_sampler(
        mirror->gpu, &(WGPUSamplerDescriptor){.magFilter = WGPUFilterMode_Linear, .minFilter = WGPUFilterMode_Linear});
    if (!sampler) {
        return drawing_out_of_memory(error);
    }
    khora_gpu_commands* commands = khora_gpu_begin(mirror->gpu, (khora_agent_id){}, KHORA_GPU_UPLOAD, error);
    if (!commands) {
        return KHORA_ERROR_DEVICE;
    }
    for (size_t i = 0; i < mirror->image_capacity; i++) {
        if (mirror->images[i].needs_mipmaps) {
            draw_mipmaps(mirror, &mirror->images[i], layout, sampler, commands);
            mirror->images[i].needs_mipmaps = false;
        }
    }
    return khora_gpu_end(commands, error);
}
