// Debug lines.
#include "draw/thin.wgsl"
#include "render/frame.wgsl"

struct Line {
    ends: array<f32, 6>,
    color: u32,
}

@group(0) @binding(0) var<storage, read> lines: array<Line>;

struct End {
    @builtin(position) pixel: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> End {
    let line = &lines[index / 2u];
    let at = index % 2u * 3u;
    let position = vec3f(line.ends[at], line.ends[at + 1u], line.ends[at + 2u]) - frame.eye;
    let pixel = bring_forward(frame.view_projection * vec4f(position, 1.0));
    let encoded = unpack4x8unorm(line.color).abg;
    return End(pixel, select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045)));
}

@fragment
fn fragment(end: End) -> @location(0) vec4f {
    return vec4f(end.color, 1.0);
}
