// Mipmaps, each level sampled from the one before in linear light. The GPU draws them, but a pass has a cost of its own
// in time and memory, so those of a small image are made on the CPU.
#include "draw/mirror.h"

typedef struct picture {
    const uint8_t* pixels;
    uint32_t width;
    uint32_t height;
} picture;

// The two texels on either side of a place along one axis.
typedef struct texel_pair {
    uint32_t index[2];
    float second_share;
} texel_pair;

void khora_open_mipmaps(asset_mirror* mirror) {
    for (int i = 0; i < KHORA_COUNT(mirror->light_of); i++) {
        float value = (float)i / 255;
        mirror->light_of[i] = value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
    }
}

static uint8_t nearest_code(const float* light_of, float light) {
    int code = 0;
    for (int step = 128; step > 0; step /= 2) {
        code += light_of[code + step - 1] + light_of[code + step] < 2 * light ? step : 0;
    }
    return (uint8_t)code;
}

static texel_pair pair_at(uint32_t texel, uint32_t size, uint32_t larger_size) {
    float place = ((float)texel + 0.5f) * (float)larger_size / (float)size - 0.5f;
    uint32_t first = (uint32_t)place;
    return (texel_pair){{first, first + 1 < larger_size ? first + 1 : first}, place - (float)first};
}

// Without `light_of`, the colours are linear, as alpha always is.
static void sample(picture larger, texel_pair across, texel_pair down, const float* light_of, uint8_t* out) {
    for (size_t channel = 0; channel < 4; channel++) {
        bool encoded = light_of && channel < 3;
        float values[4];
        for (int i = 0; i < 4; i++) {
            uint8_t code =
                larger.pixels[4 * ((size_t)down.index[i / 2] * larger.width + across.index[i % 2]) + channel];
            values[i] = encoded ? light_of[code] : (float)code;
        }
        float mean = khora_lerp(khora_lerp(values[0], values[1], across.second_share),
                                khora_lerp(values[2], values[3], across.second_share), down.second_share);
        out[channel] = encoded ? nearest_code(light_of, mean) : (uint8_t)lrintf(mean);
    }
}

static picture halve(picture larger, const float* light_of, uint8_t* pixels) {
    picture smaller = {pixels, larger.width > 1 ? larger.width / 2 : 1, larger.height > 1 ? larger.height / 2 : 1};
    for (uint32_t y = 0; y < smaller.height; y++) {
        texel_pair down = pair_at(y, smaller.height, larger.height);
        for (uint32_t x = 0; x < smaller.width; x++, pixels += 4) {
            sample(larger, pair_at(x, smaller.width, larger.width), down, light_of, pixels);
        }
    }
    return smaller;
}

bool khora_send_small_mipmaps(const asset_mirror* mirror, const gpu_image* image, const khora_image* source) {
    // All the levels together are smaller than the image.
    if ((size_t)4 * source->width * source->height > STAGING_SIZE) {
        return false;
    }
    picture level = {source->pixels, source->width, source->height};
    uint8_t* room = mirror->staging;
    for (int i = 1; i < image->levels; i++) {
        level = halve(level, image->srgb ? mirror->light_of : nullptr, room);
        khora_send_rows(mirror, image, i, 0, level.width, level.height, level.pixels);
        room += (size_t)4 * level.width * level.height;
    }
    return true;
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
