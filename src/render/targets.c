// The textures that a frame is drawn through. They change with the output's size, and never with the strategy.
#include "render/renderer.h"

static int shrunk(int size, int shift) {
    return ((size - 1) >> shift) + 1;
}

static void release_backdrop_levels(render_targets* targets) {
    for (int i = 0; i < targets->backdrop_level_count; i++) {
        wgpuTextureViewRelease(targets->backdrop_levels[i]);
    }
    targets->backdrop_level_count = 0;
}

static khora_result make_backdrop(render_targets* targets, const khora_gpu* gpu, int width, int height,
                                  khora_error* error) {
    khora_gpu_texture_desc desc = {.format = KHORA_COLOR_FORMAT, .width = width, .height = height, .levels = 1};
    while (desc.levels < BACKDROP_LEVELS && (width > height ? width : height) >> desc.levels > 0) {
        desc.levels++;
    }
    khora_result result = khora_gpu_create_texture(gpu, &desc, &targets->backdrop, error);
    if (result == KHORA_OK) {
        release_backdrop_levels(targets);
        for (int i = 0; i < desc.levels; i++) {
            targets->backdrop_levels[targets->backdrop_level_count++] = khora_gpu_view_level(&targets->backdrop, i, 0);
        }
    }
    return result;
}

static khora_result make_targets(render_targets* targets, const khora_gpu* gpu, khora_error* error) {
    const khora_gpu_info* info = khora_gpu_get_info(gpu);
    struct {
        khora_gpu_texture* texture;
        WGPUTextureFormat format;
        int shift;
    } wanted[6 + BLOOM_LEVELS] = {
        {&targets->color, KHORA_COLOR_FORMAT, 0},
        {&targets->depth, KHORA_DEPTH_FORMAT, 0},
        {&targets->toned[0], info->output_format, 0},
        {&targets->toned[1], info->output_format, 0},
        {&targets->occlusion[0], WGPUTextureFormat_RG16Float, 1},
        {&targets->occlusion[1], WGPUTextureFormat_RGBA8Unorm, 1},
    };
    for (int i = 0; i < BLOOM_LEVELS; i++) {
        wanted[6 + i].texture = &targets->bloom[i];
        wanted[6 + i].format = KHORA_COLOR_FORMAT;
        wanted[6 + i].shift = 2 + i;
    }
    khora_result result = KHORA_OK;
    for (int i = 0; i < KHORA_COUNT(wanted) && result == KHORA_OK; i++) {
        khora_gpu_texture_desc desc = {.format = wanted[i].format,
                                       .width = shrunk(info->width, wanted[i].shift),
                                       .height = shrunk(info->height, wanted[i].shift)};
        result = khora_gpu_create_texture(gpu, &desc, wanted[i].texture, error);
    }
    return result;
}

khora_result khora_fit_targets(render_targets* targets, const khora_gpu* gpu, bool refracts, bool* changed,
                               khora_error* error) {
    const khora_gpu_info* info = khora_gpu_get_info(gpu);
    khora_result result = KHORA_OK;
    if (targets->color.width != info->width || targets->color.height != info->height) {
        *changed = true;
        khora_release_targets(targets);
        result = make_targets(targets, gpu, error);
    }
    int width = refracts ? info->width : 1;
    int height = refracts ? info->height : 1;
    if (result == KHORA_OK && (targets->backdrop.width != width || targets->backdrop.height != height)) {
        *changed = true;
        result = make_backdrop(targets, gpu, width, height, error);
    }
    if (result != KHORA_OK) {
        khora_release_targets(targets);
    }
    return result;
}

void khora_release_targets(render_targets* targets) {
    release_backdrop_levels(targets);
    khora_gpu_release_texture(&targets->backdrop);
    khora_gpu_release_texture(&targets->color);
    khora_gpu_release_texture(&targets->depth);
    for (int i = 0; i < 2; i++) {
        khora_gpu_release_texture(&targets->toned[i]);
        khora_gpu_release_texture(&targets->occlusion[i]);
    }
    for (int i = 0; i < BLOOM_LEVELS; i++) {
        khora_gpu_release_texture(&targets->bloom[i]);
    }
}
