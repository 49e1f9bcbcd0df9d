// Ambient occlusion from depth, at half size. Its radius is a share of the picture, so it suits a scene of any scale.
#include "render/effect.wgsl"

fn depth_at(pixel: vec2f) -> f32 {
    return textureLoad(source, whole_pixel(clamp(pixel, vec2f(0.0), effect.size - 1.0)), 0);
}

// In the view's space, with y down; then the projection's w.
fn position_at(pixel: vec2f, depth: f32) -> vec4f {
    let terms = effect.depth_terms;
    let z = (terms.z - depth * terms.w) / (max(depth, 1e-12) * terms.y - terms.x);
    let w = terms.y * z + terms.w;
    return vec4f(((pixel + 0.5) * (2.0 / effect.size) - 1.0) * effect.inverse_zoom * w, z, w);
}

// A step along the surface, to whichever neighbour is not across an edge.
fn surface_step(pixel: vec2f, depth: f32, position: vec3f, step: vec2f) -> vec3f {
    let ahead = depth_at(pixel + step);
    let behind = depth_at(pixel - step);
    let inside = all(pixel + step < effect.size);
    let forwards = inside & ((abs(ahead - depth) < abs(behind - depth)) | any(pixel < step));
    let side = select(-1.0, 1.0, forwards);
    return (position_at(pixel + step * side, select(behind, ahead, forwards)).xyz - position) * side;
}

// Returns how open the surface is, and the logarithm of its distance.
@fragment
fn measure(screen: Screen) -> @location(0) vec4f {
    let cell = whole_pixel(screen.pixel.xy);
    let pixel = vec2f(cell * 2);
    let depth = depth_at(pixel);
    if (depth == 0.0) {
        return vec4f(1.0, 100.0, 0.0, 0.0);
    }
    let center = position_at(pixel, depth);
    let across = normalize(surface_step(pixel, depth, center.xyz, vec2f(1.0, 0.0)));
    let down = normalize(surface_step(pixel, depth, center.xyz, vec2f(0.0, 1.0)));
    let normal = normalize(cross(across, down));
    let reach = 3.0 * effect.occlusion_radius * effect.inverse_zoom.y * center.w;

    // Each pixel of a 4 by 4 block turns the same spiral differently, and the blur then joins the sixteen.
    let rank = f32((cell.x & 3) * 4 + (cell.y & 3));
    var direction = vec2f(cos(rank * 0.3927), sin(rank * 0.3927));
    let golden_turn = mat2x2f(-0.7374, 0.6755, -0.6755, -0.7374);
    let share = 1.0 / f32(effect.occlusion_samples);
    var along = fract(rank * 0.4375 + 0.03) * share;
    var hidden = 0.0;
    for (var i = 0u; i < effect.occlusion_samples; i++) {
        let offset = direction * (1.5 + along * (0.3 + 0.7 * along) * effect.occlusion_radius * effect.size.y);
        let other = clamp(floor(pixel + 0.5 + offset), vec2f(0.0), effect.size - 1.0);
        let apart = (position_at(other, textureLoad(source, whole_pixel(other), 0)).xyz - center.xyz) / reach;
        let distance_squared = dot(apart, apart) + 1e-12;
        let rise = dot(normal, apart) * inverseSqrt(distance_squared);
        hidden += saturate(rise - 0.1) * saturate(1.0 - distance_squared);
        direction = golden_turn * direction;
        along += share;
    }
    return vec4f(1.0 - 2.2 * hidden * share, log2(abs(center.z) + 1e-9), 0.0, 0.0);
}
