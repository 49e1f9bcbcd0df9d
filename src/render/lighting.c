#include "render/lighting.h"

#include "environment/environment.h"

// `Lighting` in lighting.wgsl.
typedef struct lighting_uniforms {
    khora_vec4 irradiance[9];
    khora_vec3 key_direction;
    float key_softness;
    khora_vec3 key_color;
    float radiance_scale;
    khora_vec3 sun_direction;
    float sun_radius;
    khora_vec3 sun_disc;
    float stars;
    khora_vec3 background;
    float background_scale;
    khora_vec2 shadow_texel;
    float mirror_alpha;
    uint32_t shadow_count;
    uint32_t soft_shadows;
    uint32_t padding[3];
} lighting_uniforms;

struct khora_lighting {
    khora_gpu* gpu;
    const khora_allocator* allocator;
    WGPUBindGroupLayout layout;
    khora_bind_group group;
    lighting_uniforms uniforms;
    WGPUBuffer uniform_buffer;

    khora_gpu_texture cube;
    uint64_t cube_identity;
    WGPUSampler cube_sampler;

    khora_gpu_texture empty_atlas;
    khora_shadow_maps no_shadows; // What is bound when the shadow agent has put nothing.
};

static khora_result create_cube(khora_lighting* lighting, int size, int levels, khora_error* error) {
    khora_gpu_texture_desc desc = {
        .format = WGPUTextureFormat_RGB9E5Ufloat,
        .width = size,
        .height = size,
        .levels = levels,
        .cube = true,
        .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
    };
    return khora_gpu_create_texture(lighting->gpu, &desc, &lighting->cube, error);
}

static bool create_shared_objects(khora_lighting* lighting) {
    const khora_binding_kind kinds[] = {KHORA_BIND_UNIFORM, KHORA_BIND_CUBE_TEXTURE,  KHORA_BIND_SAMPLER,
                                        KHORA_BIND_STORAGE, KHORA_BIND_DEPTH_TEXTURE, KHORA_BIND_COMPARISON_SAMPLER};
    WGPUSamplerDescriptor trilinear = {
        .magFilter = WGPUFilterMode_Linear,
        .minFilter = WGPUFilterMode_Linear,
        .mipmapFilter = WGPUMipmapFilterMode_Linear,
    };
    lighting->layout = khora_gpu_layout(lighting->gpu, kinds, KHORA_COUNT(kinds));
    lighting->cube_sampler = khora_gpu_sampler(lighting->gpu, &trilinear);
    lighting->no_shadows.sampler =
        khora_gpu_sampler(lighting->gpu, &(WGPUSamplerDescriptor){.compare = WGPUCompareFunction_Always});
    return lighting->layout != nullptr && lighting->cube_sampler != nullptr && lighting->no_shadows.sampler != nullptr;
}

static bool create_resources(khora_lighting* lighting, khora_error* error) {
    khora_gpu_texture_desc atlas = {.format = KHORA_DEPTH_FORMAT, .width = 1, .height = 1};
    if (khora_gpu_create_texture(lighting->gpu, &atlas, &lighting->empty_atlas, error) != KHORA_OK ||
        create_cube(lighting, 1, 1, error) != KHORA_OK) {
        return false;
    }
    lighting->no_shadows.atlas = lighting->empty_atlas.view;
    lighting->no_shadows.lights =
        khora_gpu_create_buffer(lighting->gpu, WGPUBufferUsage_Storage, sizeof(khora_shadow_light), error);
    lighting->uniform_buffer =
        khora_gpu_create_buffer(lighting->gpu, WGPUBufferUsage_Uniform, sizeof(lighting_uniforms), error);
    return lighting->no_shadows.lights != nullptr && lighting->uniform_buffer != nullptr;
}

khora_lighting* khora_lighting_create(khora_gpu* gpu, const khora_allocator* allocator, khora_error* error) {
    khora_lighting* lighting = khora_allocate(allocator, 1, sizeof *lighting);
    if (lighting != nullptr) {
        *lighting = (khora_lighting){.gpu = gpu, .allocator = allocator};
    }
    if (lighting == nullptr || !create_shared_objects(lighting)) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for environment light");
    } else if (create_resources(lighting, error)) {
        return lighting;
    }
    khora_lighting_destroy(lighting);
    return nullptr;
}

void khora_lighting_destroy(khora_lighting* lighting) {
    if (lighting == nullptr) {
        return;
    }
    khora_gpu_release_group(&lighting->group);
    khora_gpu_release_texture(&lighting->cube);
    khora_gpu_release_texture(&lighting->empty_atlas);
    khora_gpu_release_buffer(lighting->no_shadows.lights);
    khora_gpu_release_buffer(lighting->uniform_buffer);
    khora_release(lighting->allocator, lighting);
}

WGPUBindGroupLayout khora_lighting_layout(const khora_lighting* lighting) {
    return lighting->layout;
}

static khora_result upload_cube(khora_lighting* lighting, const khora_environment* environment, khora_error* error) {
    if (lighting->cube.width != environment->size) {
        khora_result result = create_cube(lighting, environment->size, environment->level_count, error);
        if (result != KHORA_OK) {
            return result;
        }
    }
    for (int level = 0; level < environment->level_count; level++) {
        uint32_t size = (uint32_t)environment->size >> level;
        WGPUTexelCopyTextureInfo target = {.texture = lighting->cube.handle, .mipLevel = (uint32_t)level};
        WGPUTexelCopyBufferLayout layout = {.bytesPerRow = 4 * size, .rowsPerImage = size};
        wgpuQueueWriteTexture(khora_gpu_get_info(lighting->gpu)->queue, &target, environment->levels[level],
                              4 * khora_cube_texel_count((int)size), &layout, &(WGPUExtent3D){size, size, 6});
    }
    lighting->cube_identity = environment->identity;
    return KHORA_OK;
}

static void describe_environment(lighting_uniforms* uniforms, const khora_render_settings* settings) {
    const khora_environment* environment = settings->environment;
    const khora_irradiance* irradiance = &environment->irradiance;
    float intensity = settings->environment_intensity > 0 ? settings->environment_intensity : 1;
    for (int i = 0; i < KHORA_COUNT(irradiance->terms); i++) {
        uniforms->irradiance[i] = khora_vec4_from(khora_vec3_scale(irradiance->terms[i], intensity), 0);
    }
    uniforms->key_direction = irradiance->key_direction;
    uniforms->key_softness = irradiance->key_softness;
    uniforms->key_color = khora_vec3_scale(irradiance->key_color, intensity);
    uniforms->radiance_scale = environment->scale * intensity;
    uniforms->mirror_alpha = (float)KHORA_LOBE_TEXELS / (float)environment->size;
    float seen = settings->backdrop_intensity > 0 ? settings->backdrop_intensity : intensity;
    uniforms->sun_direction = environment->sky.sun_direction;
    uniforms->sun_radius = khora_max(environment->sky.sun_radius, 1e-9f);
    uniforms->sun_disc = khora_vec3_scale(environment->sky.sun_disc, seen);
    uniforms->stars = environment->sky.stars * seen;
    uniforms->background_scale = settings->hide_environment ? 0 : environment->scale * seen;
}

khora_result khora_lighting_update(khora_lighting* lighting, const khora_render_settings* settings,
                                   khora_error* error) {
    lighting->uniforms = (lighting_uniforms){.background = settings->background, .mirror_alpha = 1};
    if (settings->environment == nullptr) {
        return KHORA_OK;
    }
    describe_environment(&lighting->uniforms, settings);
    if (lighting->cube_identity == settings->environment->identity) {
        return KHORA_OK;
    }
    return upload_cube(lighting, settings->environment, error);
}

WGPUBindGroup khora_lighting_bind(khora_lighting* lighting, const khora_shadow_maps* shadows, bool soft_shadows) {
    if (shadows != nullptr) {
        lighting->uniforms.shadow_texel = (khora_vec2){1 / (float)shadows->width, 1 / (float)shadows->height};
    } else {
        shadows = &lighting->no_shadows;
    }
    lighting->uniforms.shadow_count = (uint32_t)shadows->light_count;
    lighting->uniforms.soft_shadows = soft_shadows;
    khora_gpu_write(lighting->gpu, lighting->uniform_buffer, 0, &lighting->uniforms, sizeof lighting->uniforms);
    const khora_binding bindings[] = {
        {.buffer = lighting->uniform_buffer}, {.texture = lighting->cube.view}, {.sampler = lighting->cube_sampler},
        {.buffer = shadows->lights},          {.texture = shadows->atlas},      {.sampler = shadows->sampler},
    };
    return khora_gpu_bind(lighting->gpu, &lighting->group, lighting->layout, bindings, KHORA_COUNT(bindings));
}
