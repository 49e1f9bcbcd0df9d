// Sums the lights that reach a pixel, shadows included. The shader that includes this defines
//
//     fn reflected(surface: Surface, to_light: vec3f) -> vec3f
//
// which gives the radiance that leaves for the eye under one lux from that direction.
#include "draw/surface.wgsl"
#include "gpu/numbers.wgsl"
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

// The falloff and the cone are those of KHR_lights_punctual. A directional light is one that is always a metre away.
// `plain` is a constant, for a point light with no shadow.
fn add_light(sum: ptr<function, vec3f>, surface: Surface, index: u32, plain: bool) {
    let apart = lights[index].position - surface.position * f32(plain | (index >= frame.directional_count));
    let distance_squared = dot(apart, apart);
    let reach = distance_squared * lights[index].inverse_range_squared;
    if ((reach < 1.0) & is_lit_from(surface, apart)) {
        let inverse_distance = inverseSqrt(distance_squared);
        let to_light = apart * inverse_distance;
        var strength = (1.0 - reach * reach) * inverse_distance * inverse_distance;
        if (!plain) {
            let cone = saturate(dot(lights[index].cone_axis, to_light) + lights[index].cone_offset);
            strength *= cone * cone;
            let shadow = lights[index].shadow_index;
            if ((shadow != NO_SHADOW) & (cone > 0.0)) {
                strength *= shadow_visibility(shadow, surface.position, surface.smooth_normal, to_light);
            }
        }
        if (plain | (strength > 0.0)) {
            *sum += reflected(surface, to_light) * (lights[index].color * strength);
        }
    }
}

// Where the four masks of a cluster start, and the span of their words that can have lights.
struct Cluster {
    starts: vec4u,
    first_word: u32,
    end_word: u32,
}

fn find_cluster(grid: Grid, position: vec3f, pixel: vec2f) -> Cluster {
    let depth = (dot(position, frame.forward) - grid.nearest) * grid.inverse_depth_span;
    let slice = whole(min(sqrt(max(depth, 0.0)) * SLICES, SLICES - 1.0));
    var cell = vec4u(vec2u(whole_pixel(pixel)) / TILE_SIZE, slice, slice);
#if SHARED_CLUSTERS
    // A software GPU shades a small block of one tile in each vector. When the block agrees on its cluster, each light
    // is loaded once, and not once for each pixel.
    cell = vec4u(subgroupBroadcastFirst(cell.xy), subgroupMax(slice), subgroupMin(slice));
#endif
    let starts = vec4u(grid.columns_start, grid.rows_start, grid.begun_start, grid.unended_start);
    let spans = grid.spans_start + 2u * cell.wz;
    return Cluster(starts + cell * grid.word_count, masks[spans.x], masks[spans.y + 1u]);
}

fn cluster_word(cluster: Cluster, word: u32) -> u32 {
    let at = cluster.starts + word;
    return masks[at.x] & masks[at.y] & masks[at.z] & masks[at.w];
}

// The lights that every pixel takes, and then the cluster's spots and shadow casters. They share a loop because each
// copy of the shadow code is slow to compile.
fn add_other_lights(sum: ptr<function, vec3f>, surface: Surface, pixel: vec2f) {
    var cluster: Cluster;
    if (frame.other_grid.word_count > 0u) {
        cluster = find_cluster(frame.other_grid, surface.position, pixel);
    }
    let looped = frame.looped_count;
    let end = looped + 32u * (max(cluster.end_word, cluster.first_word) - cluster.first_word);
    if (end == 0u) {
        return;
    }
    var next = 0u;
    loop {
        let clustered = next >= looped;
        let bit = next - looped + 32u * cluster.first_word;
        var skipped = 0u;
        if (clustered) {
            skipped = min(countTrailingZeros(cluster_word(cluster, bit / 32u) >> (bit % 32u)), 32u - bit % 32u);
        }
        let found = !clustered | (bit % 32u + skipped < 32u);
        if (found) {
            add_light(sum, surface, select(next, frame.other_grid.first_light + bit + skipped, clustered), false);
        }
        next += skipped + u32(found);
        continuing {
            break if next >= end;
        }
    }
}

// The place of the lowest bit in two words, or 64 if there is none.
fn lowest_bit(bits: vec2u) -> u32 {
    return select(32u + countTrailingZeros(bits.y), countTrailingZeros(bits.x), bits.x != 0u);
}

// Adds the light of the lowest bit, if there is one, and returns the other bits.
fn add_next_light(sum: ptr<function, vec3f>, surface: Surface, first: u32, bits: vec2u) -> vec2u {
    if ((bits.x | bits.y) != 0u) {
        add_light(sum, surface, first + lowest_bit(bits), true);
    }
    return bits & (bits - vec2u(1u, u32(bits.x == 0u)));
}

// On a software GPU one turn of a loop costs as much as two lights. So there is one loop, which looks at two words and
// takes four lights at a time.
fn add_plain_lights(sum: ptr<function, vec3f>, surface: Surface, pixel: vec2f) {
    let cluster = find_cluster(frame.plain_grid, surface.position, pixel);
    if (cluster.first_word >= cluster.end_word) {
        return;
    }
    var next = 32u * cluster.first_word;
    loop {
        let word = next / 32u;
        let first = frame.plain_grid.first_light + 32u * word;
        var bits = vec2u(cluster_word(cluster, word) & (0xFFFFFFFFu << (next % 32u)),
                         select(0u, cluster_word(cluster, word + 1u), word + 1u < cluster.end_word));
        bits = add_next_light(sum, surface, first, bits);
        bits = add_next_light(sum, surface, first, bits);
        bits = add_next_light(sum, surface, first, bits);
        bits = add_next_light(sum, surface, first, bits);
        next = 32u * word + lowest_bit(bits);
        continuing {
            break if next >= 32u * cluster.end_word;
        }
    }
}

fn sum_lights(surface: Surface, pixel: vec2f) -> vec3f {
    var sum = vec3f(0.0);
    add_other_lights(&sum, surface, pixel);
    if (frame.plain_grid.word_count > 0u) {
        add_plain_lights(&sum, surface, pixel);
    }
    return sum;
}
