// From exposed radiance to sRGB: bloom, tone mapping and encoding.
#include "render/effect.wgsl"

// Khronos PBR Neutral: colours under 0.76 keep their value, less the 0.04 that a dielectric reflects, and brighter ones
// are compressed and fade to white.
fn neutral(radiance: vec3f) -> vec3f {
    let darkest = min(min(radiance.r, radiance.g), min(radiance.b, 0.08));
    let color = radiance - (darkest - 6.25 * darkest * darkest);
    let peak = max(max(color.r, color.g), max(color.b, 0.76));
    let new_peak = 1.0 - 0.24 * 0.24 / (peak - 0.52);
    return mix(vec3f(new_peak), color * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
}

// The power is a least-squares fit in the fourth root, within 0.02 of a level in 255.
fn encode_srgb(light: vec3f) -> vec3f {
    let x = saturate(light);
    let t = sqrt(sqrt(x));
    let power = -0.0647736 + t * (0.1969155 + t * (1.1218895 + t * (-0.3360441 + t * 0.0820889)));
    return select(power, 12.92 * x, x <= vec3f(0.0031308));
}

// Less than half a level either way: enough to break up bands, and too little to move a colour that is exact.
fn dither(pixel: vec2f) -> f32 {
    return (fract(dot(pixel, vec2f(0.7548777, 0.5698403))) - 0.5) * (0.9 / 255.0);
}

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    var color = textureLoad(source, whole_pixel(screen.pixel.xy), 0).rgb;
    if (effect.bloom > 0.0) {
        color = mix(color, textureSampleLevel(second_source, bilinear, screen.uv, 0.0).rgb, effect.bloom);
    }
    let mapped = effect.neutral != 0u;
    let encoded = encode_srgb(select(color, neutral(color), mapped)) + dither(screen.pixel.xy) * f32(mapped);
    return vec4f(encoded, select(1.0, dot(encoded, vec3f(0.3, 0.55, 0.15)), effect.keeps_luma != 0u));
}
