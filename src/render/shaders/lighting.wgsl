// The bind group of environment light and shadows. Its layout is in lighting.c.

struct Lighting {
    irradiance: array<vec4f, 9>,
    key_direction: vec3f,
    key_softness: f32,
    key_color: vec3f,
    radiance_scale: f32, // 0 without an environment.
    sun_direction: vec3f,
    sun_radius: f32,
    sun_disc: vec3f,
    stars: f32,
    background: vec3f,
    background_scale: f32, // 0 where `background` stands in for the environment.
    shadow_texel: vec2f,   // One over the atlas size.
    mirror_alpha: f32,     // The GGX alpha of level 0; each level doubles it.
    shadow_count: u32,
    soft_shadows: u32,
}

// From a position relative to the camera to the map's clip space, by rows.
struct ShadowMap {
    x: vec4f,
    y: vec4f,
    z: vec4f,
    w: vec4f,
    center: vec2f, // In the atlas, in texels.
    half_size: f32,
    texel: f32, // A texel's width in the world where w is 1.
}

struct ShadowLight {
    kind: u32,
    map_count: u32,
    fade_start: f32, // The shadow fades from this distance from the camera on, by `fade_rate` a metre.
    fade_rate: f32,
    maps: array<ShadowMap, 6>,
}

@group(4) @binding(0) var<uniform> lighting: Lighting;
@group(4) @binding(1) var environment_cube: texture_cube<f32>;
@group(4) @binding(2) var environment_sampler: sampler;
@group(4) @binding(3) var<storage, read> shadow_lights: array<ShadowLight>;
@group(4) @binding(4) var shadow_atlas: texture_depth_2d;
@group(4) @binding(5) var shadow_sampler: sampler_comparison;
