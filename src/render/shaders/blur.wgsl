// Blurs: the pyramids of bloom and of the backdrop, and the smoothing of ambient occlusion.
#include "render/effect.wgsl"

// One very bright pixel would flicker as a large blot.
fn tame(color: vec3f) -> vec3f {
    return color * (64.0 / max(max(color.r, color.g), max(color.b, 64.0)));
}

// From the scene to a quarter of the output's size.
@fragment
fn start_bloom(screen: Screen) -> @location(0) vec4f {
    let center = screen.uv * effect.size;
    let step = effect.size * effect.texel;
    let sum = tame(sample_at(center - step).rgb) + tame(sample_at(center + step).rgb) +
              tame(sample_at(center + vec2f(step.x, -step.y)).rgb) + tame(sample_at(center - vec2f(step.x, -step.y)).rgb);
    return vec4f(sum * 0.25, 1.0);
}

// The mean of four samples on the diagonals, `spread` texels out along each axis.
fn four_corners(uv: vec2f, spread: f32) -> vec3f {
    let step = spread / vec2f(textureDimensions(source));
    let other = vec2f(step.x, -step.y);
    return 0.25 * (textureSampleLevel(source, bilinear, uv - step, 0.0).rgb +
                   textureSampleLevel(source, bilinear, uv + step, 0.0).rgb +
                   textureSampleLevel(source, bilinear, uv - other, 0.0).rgb +
                   textureSampleLevel(source, bilinear, uv + other, 0.0).rgb);
}

@fragment
fn shrink(screen: Screen) -> @location(0) vec4f {
    return vec4f(four_corners(screen.uv, 0.9), 1.0);
}

// Blended over the next larger level, so the weights of all levels add up to 1.
@fragment
fn grow(screen: Screen) -> @location(0) vec4f {
    return vec4f(four_corners(screen.uv, 0.6), 1.0) * 0.7;
}

fn occlusion_at(pixel: vec2f) -> vec2f {
    return textureSampleLevel(source, bilinear, min(pixel, ceil(effect.size * 0.5) - 0.5) * effect.half_texel, 0.0).rg;
}

// A sample's weighted value, and its weight, which falls where it lies at another distance.
fn weigh_occlusion(pixel: vec2f, distance: f32) -> vec2f {
    let sample = occlusion_at(pixel);
    return vec2f(sample.x, 1.0) * saturate(1.0 - 10.0 * abs(sample.y - distance));
}

// Four samples, each of four pixels, cover one block of the pattern.
@fragment
fn smooth_occlusion(screen: Screen) -> @location(0) vec4f {
    let center = textureLoad(source, whole_pixel(screen.pixel.xy), 0).rg;
    let corner = screen.pixel.xy + 0.5;
    let sum = vec2f(center.x, 1.0) * 0.01 + weigh_occlusion(corner + vec2f(-1.0, -1.0), center.y) +
              weigh_occlusion(corner + vec2f(1.0, -1.0), center.y) +
              weigh_occlusion(corner + vec2f(-1.0, 1.0), center.y) + weigh_occlusion(corner + vec2f(1.0, 1.0), center.y);
    return vec4f(sum.x / sum.y);
}
