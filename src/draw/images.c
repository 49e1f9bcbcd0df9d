// Images: sent by rows.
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

void khora_send_rows(const asset_mirror* mirror, const gpu_image* image, int level, uint32_t top, uint32_t width,
                     uint32_t rows, const uint8_t* pixels) {
    WGPUTexelCopyTextureInfo target = {.texture = image->texture.handle, .mipLevel = (uint32_t)level, .origin.y = top};
    wgpuQueueWriteTexture(khora_gpu_get_info(mirror->gpu)->queue, &target, pixels, (size_t)4 * width * rows,
                          &(WGPUTexelCopyBufferLayout){0, 4 * width, rows}, &(WGPUExtent3D){width, rows, 1});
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
        khora_send_rows(mirror, image, 0, (uint32_t)(image->state.sent / row), source->width, (uint32_t)(size / row),
                        source->pixels + image->state.sent);
        image->state.sent += size;
        *budget -= size < *budget ? size : *budget;
    } while (*budget > 0 && image->state.sent < total);

    image->state.whole = image->state.sent == total;
    image->needs_mipmaps = image->state.whole && !khora_send_small_mipmaps(mirror, image, source);
    mirror->images_changed |= image->state.whole;
    return image->state.whole ? KHORA_OK : KHORA_PENDING;
}
