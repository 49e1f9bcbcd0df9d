// What every effect is given. Most sources are in use only in their top left corner.
#include "gpu/numbers.wgsl"
#include "gpu/screen.wgsl"

struct Effect {
    size: vec2f,        // In use, in pixels.
    texel: vec2f,       // One over the full size.
    depth_terms: vec4f, // The projection's z and w rows, in its z and w columns.
    inverse_zoom: vec2f,
    half_texel: vec2f,     // One over the size of a half-size target.
    occlusion_radius: f32, // As a share of the picture's height.
    occlusion_samples: u32,
    bloom: f32,
    neutral: u32,
    keeps_luma: u32, // In alpha, for anti-aliasing.
}

@group(0) @binding(0) var<uniform> effect: Effect;
@group(0) @binding(1) var bilinear: sampler;
#if FROM_DEPTH
@group(0) @binding(2) var source: texture_depth_2d;
#else
@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(3) var second_source: texture_2d<f32>;

// A filtered sample at a place in pixels, kept within the part that is in use.
fn sample_at(pixel: vec2f) -> vec4f {
    return textureSampleLevel(source, bilinear, min(pixel, effect.size - 0.5) * effect.texel, 0.0);
}
#endif
