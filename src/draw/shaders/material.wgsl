// A material's factors and textures, and the parts of it that need no light.
#include "draw/geometry.wgsl"

struct Material {
    color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    specular_color: vec3f, // Times the reflectance that the index of refraction gives.
    specular: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    absorption: vec3f, // Per metre, as a power of 2.
    thickness: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    transmission: f32,
    ior: f32,
    uv_rows: array<mat2x4f, 14>, // By role: u and v from (u, v, 1), and then the UV set.
}

@group(1) @binding(0) var<uniform> material: Material;
#if COLOR_MAP
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
#endif
#if METALLIC_ROUGHNESS_MAP
@group(1) @binding(3) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(4) var metallic_roughness_sampler: sampler;
#endif
#if NORMAL_MAP
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
#endif
#if OCCLUSION_MAP
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
#endif
#if EMISSIVE_MAP
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;
#endif
#if SPECULAR_MAP
@group(1) @binding(11) var specular_map: texture_2d<f32>;
@group(1) @binding(12) var specular_sampler: sampler;
#endif
#if SPECULAR_COLOR_MAP
@group(1) @binding(13) var specular_color_map: texture_2d<f32>;
@group(1) @binding(14) var specular_color_sampler: sampler;
#endif
#if CLEARCOAT_MAP
@group(1) @binding(15) var clearcoat_map: texture_2d<f32>;
@group(1) @binding(16) var clearcoat_sampler: sampler;
#endif
#if CLEARCOAT_ROUGHNESS_MAP
@group(1) @binding(17) var clearcoat_roughness_map: texture_2d<f32>;
@group(1) @binding(18) var clearcoat_roughness_sampler: sampler;
#endif
#if CLEARCOAT_NORMAL_MAP
@group(1) @binding(19) var clearcoat_normal_map: texture_2d<f32>;
@group(1) @binding(20) var clearcoat_normal_sampler: sampler;
#endif
#if SHEEN_COLOR_MAP
@group(1) @binding(21) var sheen_color_map: texture_2d<f32>;
@group(1) @binding(22) var sheen_color_sampler: sampler;
#endif
#if SHEEN_ROUGHNESS_MAP
@group(1) @binding(23) var sheen_roughness_map: texture_2d<f32>;
@group(1) @binding(24) var sheen_roughness_sampler: sampler;
#endif
#if TRANSMISSION_MAP
@group(1) @binding(25) var transmission_map: texture_2d<f32>;
@group(1) @binding(26) var transmission_sampler: sampler;
#endif
#if THICKNESS_MAP
@group(1) @binding(27) var thickness_map: texture_2d<f32>;
@group(1) @binding(28) var thickness_sampler: sampler;
#endif

// `role` is a khora_texture_role.
fn texture_uv(in: Fragment, role: u32) -> vec2f {
    var uv = vec2f(0.0);
#if UV0
    uv = in.uv0;
#endif
#if UV_TRANSFORM
    let rows = material.uv_rows[role];
#if UV1
    uv = select(uv, in.uv1, rows[0].w > 0.5);
#endif
    uv = vec2f(dot(rows[0].xy, uv) + rows[0].z, dot(rows[1].xy, uv) + rows[1].z);
#endif
    return uv;
}

fn read_map(map: texture_2d<f32>, filtering: sampler, in: Fragment, role: u32) -> vec4f {
    return textureSample(map, filtering, texture_uv(in, role));
}

// Linear, with straight alpha.
fn base_color(in: Fragment) -> vec4f {
    var color = material.color;
#if COLOR_MAP
    color *= read_map(color_map, color_sampler, in, 0u);
#endif
#if COLORS
    color *= in.color;
#endif
    return color;
}

fn emission(in: Fragment) -> vec3f {
#if EMISSIVE_MAP
    return material.emissive * read_map(emissive_map, emissive_sampler, in, 4u).rgb;
#else
    return material.emissive;
#endif
}

// What a fragment shader returns: it applies the alpha mode, and keeps within the range of the target's half floats.
fn finish(color: vec3f, alpha: f32) -> vec4f {
#if MASK
    if (alpha < material.alpha_cutoff) {
        discard;
    }
#endif
    let limited = clamp(color, vec3f(0.0), vec3f(60000.0));
#if BLEND
    return vec4f(limited, 1.0) * saturate(alpha);
#else
    return vec4f(limited, 1.0);
#endif
}
