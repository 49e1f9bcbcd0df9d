// Materials: their features, their uniforms and their bind groups.
#include "draw/mirror.h"

// As in material.wgsl.
typedef struct material_uniforms {
    khora_vec4 color;
    khora_vec3 emissive;
    float alpha_cutoff;
    khora_vec3 specular_color; // Times the reflectance that the index of refraction gives.
    float specular;
    khora_vec3 sheen_color;
    float sheen_roughness;
    khora_vec3 absorption; // Per metre, as a power of 2.
    float thickness;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    float transmission;
    float ior;
    float padding[3];
    khora_vec4 uv_rows[KHORA_TEXTURE_ROLE_COUNT][2]; // u or v from (u, v, 1), then the UV set.
} material_uniforms;

static bool is_transformed(const khora_texture* texture) {
    return texture->offset.x != 0 || texture->offset.y != 0 || texture->scale.x != 1 || texture->scale.y != 1 ||
           texture->rotation != 0;
}

static feature_set layer_features(const khora_material* material) {
    feature_set features = material->alpha_mode == KHORA_ALPHA_MASK ? FEATURE(MASK) : 0;
    features |= material->alpha_mode == KHORA_ALPHA_BLEND ? FEATURE(BLEND) : 0;
    features |= material->double_sided ? FEATURE(DOUBLE_SIDED) : 0;
    if (material->unlit) {
        return features | FEATURE(UNLIT);
    }
    features |= material->clearcoat > 0 ? FEATURE(CLEARCOAT) : 0;
    features |= khora_vec3_length(material->sheen_color) > 0 ? FEATURE(SHEEN) : 0;
    features |= material->transmission > 0 ? FEATURE(TRANSMISSION) : 0;
    features |= material->transmission > 0 && material->thickness > 0 ? FEATURE(VOLUME) : 0;
    return features;
}

static feature_set useful_textures(feature_set layers) {
    feature_set useless = 0;
    if (!(layers & FEATURE(CLEARCOAT))) {
        useless |= TEXTURE(CLEARCOAT) | TEXTURE(CLEARCOAT_ROUGHNESS) | TEXTURE(CLEARCOAT_NORMAL);
    }
    useless |= layers & FEATURE(SHEEN) ? 0 : TEXTURE(SHEEN_COLOR) | TEXTURE(SHEEN_ROUGHNESS);
    useless |= layers & FEATURE(TRANSMISSION) ? 0 : TEXTURE(TRANSMISSION);
    useless |= layers & FEATURE(VOLUME) ? 0 : TEXTURE(THICKNESS);
    return layers & FEATURE(UNLIT) ? TEXTURE(COLOR) : ALL_TEXTURES & ~useless;
}

static feature_set material_features(const khora_material* material) {
    feature_set features = layer_features(material);
    feature_set useful = useful_textures(features);
    for (int role = 0; role < KHORA_TEXTURE_ROLE_COUNT; role++) {
        const khora_texture* texture = &material->textures[role];
        if (texture->image.generation != 0 && ((useful >> role) & 1)) {
            features |= (feature_set)1 << role;
            features |= texture->uv_set == 1 ? FEATURE(UV1) | FEATURE(UV_TRANSFORM) : FEATURE(UV0);
            features |= is_transformed(texture) ? FEATURE(UV_TRANSFORM) : 0;
        }
    }
    return features;
}

static float absorption(float color, float distance) {
    return distance > 0 ? -log2f(khora_clamp(color, 1e-6f, 1)) / distance : 0;
}

static material_uniforms make_uniforms(const khora_material* material) {
    float reflectance = (material->ior - 1) / (material->ior + 1);
    float distance = material->attenuation_distance;
    khora_vec3 left = material->attenuation_color;
    material_uniforms uniforms = {
        .color = material->color,
        .emissive = khora_vec3_scale(material->emissive, material->unlit ? 0 : material->emissive_strength),
        .alpha_cutoff = material->alpha_cutoff,
        .specular_color = khora_vec3_scale(material->specular_color, reflectance * reflectance),
        .specular = material->specular,
        .sheen_color = material->sheen_color,
        .sheen_roughness = material->sheen_roughness,
        .absorption = {absorption(left.x, distance), absorption(left.y, distance), absorption(left.z, distance)},
        .thickness = material->thickness,
        .metallic = material->metallic,
        .roughness = material->roughness,
        .normal_scale = material->normal_scale,
        .occlusion_strength = material->occlusion_strength,
        .clearcoat = material->clearcoat,
        .clearcoat_roughness = material->clearcoat_roughness,
        .clearcoat_normal_scale = material->clearcoat_normal_scale,
        .transmission = material->transmission,
        .ior = material->ior >= 1 ? material->ior : 1e6f, // In glTF, 0 stands for infinity.
    };
    for (int role = 0; role < KHORA_TEXTURE_ROLE_COUNT; role++) {
        const khora_texture* texture = &material->textures[role];
        float cosine = cosf(texture->rotation);
        float sine = sinf(texture->rotation);
        khora_vec2 scale = texture->scale;
        float set = (float)texture->uv_set;
        uniforms.uv_rows[role][0] = (khora_vec4){scale.x * cosine, scale.y * sine, texture->offset.x, set};
        uniforms.uv_rows[role][1] = (khora_vec4){-scale.x * sine, scale.y * cosine, texture->offset.y, set};
    }
    return uniforms;
}

static WGPUSampler find_sampler(khora_gpu* gpu, khora_sampler sampler) {
    const WGPUAddressMode wraps[] = {WGPUAddressMode_Repeat, WGPUAddressMode_ClampToEdge, WGPUAddressMode_MirrorRepeat};
    bool smooth = sampler.magnify == KHORA_FILTER_LINEAR && sampler.minify == KHORA_FILTER_LINEAR &&
                  sampler.mipmaps == KHORA_MIPMAPS_LINEAR;
    WGPUSamplerDescriptor desc = {
        .addressModeU = wraps[sampler.wrap_u],
        .addressModeV = wraps[sampler.wrap_v],
        .magFilter = sampler.magnify == KHORA_FILTER_LINEAR ? WGPUFilterMode_Linear : WGPUFilterMode_Nearest,
        .minFilter = sampler.minify == KHORA_FILTER_LINEAR ? WGPUFilterMode_Linear : WGPUFilterMode_Nearest,
        .mipmapFilter =
            sampler.mipmaps == KHORA_MIPMAPS_LINEAR ? WGPUMipmapFilterMode_Linear : WGPUMipmapFilterMode_Nearest,

        // Above 0, so that minification keeps its own filter, but too low to reach the next level.
        .lodMaxClamp = sampler.mipmaps == KHORA_MIPMAPS_NONE ? 0.25f : 0,

        // Anisotropic filtering is nearly free in hardware, and multiplies the cost of a texture in software.
        .maxAnisotropy = smooth && khora_gpu_get_info(gpu)->kind == KHORA_GPU_HARDWARE ? 8 : 1,
    };
    return khora_gpu_sampler(gpu, &desc);
}

khora_result khora_bind_material(asset_mirror* mirror, gpu_material* material, khora_error* error) {
    enum { COUNT = 1 + 2 * KHORA_TEXTURE_ROLE_COUNT };
    const khora_material* source = khora_material_get(mirror->assets, material->state.asset);
    khora_binding_kind kinds[COUNT] = {KHORA_BIND_UNIFORM};
    khora_binding bindings[COUNT] = {{.buffer = material->uniforms}};
    bool enough_memory = true;
    for (int role = 0; role < KHORA_TEXTURE_ROLE_COUNT; role++) {
        if ((material->features >> role) & 1) {
            if (!source) {
                return KHORA_OK; // It was freed while it streamed in.
            }
            const gpu_image* image = khora_find_image(mirror, source->textures[role].image);
            kinds[1 + 2 * role] = KHORA_BIND_TEXTURE;
            kinds[2 + 2 * role] = KHORA_BIND_SAMPLER;
            bindings[1 + 2 * role].texture = image ? image->texture.view : mirror->white.view;
            bindings[2 + 2 * role].sampler = find_sampler(mirror->gpu, source->textures[role].sampler);
            enough_memory &= bindings[2 + 2 * role].sampler != nullptr;
        }
    }
    WGPUBindGroupLayout layout = khora_gpu_layout(mirror->gpu, kinds, COUNT);
    if (!layout || !enough_memory) {
        return drawing_out_of_memory(error);
    }
    khora_gpu_bind(mirror->gpu, &material->group, layout, bindings, COUNT);
    return KHORA_OK;
}

khora_result khora_upload_material(asset_mirror* mirror, gpu_material* material, khora_error* error) {
    const khora_material* stored = khora_material_get(mirror->assets, material->state.asset);
    khora_material source = stored ? *stored : khora_default_material();
    material_uniforms uniforms = make_uniforms(&source);
    khora_result result =
        khora_gpu_reserve_buffer(mirror->gpu, &material->uniforms, WGPUBufferUsage_Uniform, sizeof uniforms, error);
    if (result != KHORA_OK) {
        return result;
    }
    khora_gpu_write(mirror->gpu, material->uniforms, 0, &uniforms, sizeof uniforms);
    material->features = material_features(&source);
    result = khora_bind_material(mirror, material, error);
    material->state.whole = result == KHORA_OK;
    return result;
}

void khora_release_material(gpu_material* material) {
    khora_gpu_release_group(&material->group);
    khora_gpu_release_buffer(material->uniforms);
    material->uniforms = nullptr;
}
