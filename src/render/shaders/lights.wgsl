// Sums the lights that reach a pixel, shadows included. The shader that includes this defines
//
//     fn reflected(surface: Surface, to_light: vec3f) -> vec3f
//
// which gives the radiance that leaves for the eye under one lux from that direction.
#include "draw/surface.wgsl"
#include "render/frame.wgsl"
#include "render/shadows.wgsl"

struct Light {
    position: vec3f, // Relative to the eye; for a directional light, the way to it.
    inverse_range_squared: f32,
    color: vec3f,
    shadow_index: u32,
    cone_axis: vec3f,
    cone_offset: f32,
}

@group(3) @binding(1) var<storage, read> lights: array<Light>;
@group(3) @binding(2) var<storage, read> masks: array<u32>; // As clusters.c lays them out.

const TILE_SIZE = 8u;
const SLICES = 128.0;
const NO_SHADOW = 0xFFFFFFFFu;

// Light from behind matters only to a surface that lets it through.
fn is_lit_from(surface: Surface, direction: vec3f) -> bool {
#if TRANSMISSION
    return true;
#else
#if CLEARCOAT
    return dot(surface.normal, direction) > 0.0 || dot(surface.clearcoat_normal, direction) > 0.0;
#else
    return dot(surface.normal, direction) > 0.0;
#endif
#endif
}

fn directional_light(surface: Surface, index: u32) -> vec3f {
    let to_light = lights[index].position;
    if (!is_lit_from(surface, to_light)) {
        return vec3f(0.0);
    }
    let visible = shadow_visibility(lights[index].shadow_index, surface.position, surface.smooth_normal, to_light);
    if (visible == 0.0) {
        return vec3f(0.0);
    }
    return reflected(surface, to_light) * lights[index].color * visible;
}

// The falloff and the cone are those of KHR_lights_punctual.
fn add_local_light(sum: ptr<function, vec3f>, surface: Surface, index: u32) {
    let apart = lights[index].position - surface.position;
    let distance_squared = dot(apart, apart);
    let reach = distance_squared * lights[index].inverse_range_squared;
    if ((reach < 1.0) & is_lit_from(surface, apart)) {
        let inverse_distance = inverseSqrt(distance_squared);
        let to_light = apart * inverse_distance;
        let cone = saturate(dot(lights[index].cone_axis, to_light) + lights[index].cone_offset);
        var strength = (1.0 - reach * reach) * (cone * inverse_distance) * (cone * inverse_distance);
        if (lights[index].shadow_index != NO_SHADOW) {
            strength *= shadow_visibility(lights[index].shadow_index, surface.position, surface.smooth_normal, to_light);
        }
        *sum += reflected(surface, to_light) * (lights[index].color * strength);
    }
}

fn add_clustered_lights(sum: ptr<function, vec3f>, surface: Surface, pixel: vec2f) {
    let grid = frame.lights;
    let depth = (dot(surface.position, frame.forward) - grid.nearest) * grid.inverse_depth_span;
    let slice = u32(min(sqrt(max(depth, 0.0)) * SLICES, SLICES - 1.0));
#if SHARED_CLUSTERS
    // A software GPU shades a small block of one tile in each vector. When the block agrees on its cluster, each light
    // is loaded once, and not once for each pixel.
    let tile = subgroupBroadcastFirst(vec2u(pixel) / TILE_SIZE);
    let front = subgroupMin(slice);
    let back = subgroupMax(slice);
#else
    let tile = vec2u(pixel) / TILE_SIZE;
    let front = slice;
    let back = slice;
#endif
    let column = tile.x * grid.word_count;
    let row = grid.rows_start + tile.y * grid.word_count;
    let begun = grid.begun_start + back * grid.word_count;
    let unended = grid.unended_start + front * grid.word_count;
    let end = masks[grid.spans_start + 2u * back + 1u];
    for (var word = masks[grid.spans_start + 2u * front]; word < end; word++) {
        var bits = masks[column + word] & masks[row + word] & masks[begun + word] & masks[unended + word];
        for (; bits != 0u; bits &= bits - 1u) {
            add_local_light(sum, surface, grid.looped_count + 32u * word + firstTrailingBit(bits));
        }
    }
}

fn sum_lights(surface: Surface, pixel: vec2f) -> vec3f {
    var sum = vec3f(0.0);
    for (var i = 0u; i < frame.lights.directional_count; i++) {
        sum += directional_light(surface, i);
    }
    for (var i = frame.lights.directional_count; i < frame.lights.looped_count; i++) {
        add_local_light(&sum, surface, i);
    }
    if (frame.lights.word_count > 0u) {
        add_clustered_lights(&sum, surface, pixel);
    }
    return sum;
}
