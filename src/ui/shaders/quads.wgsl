// Glyphs, rounded rectangles and lines; with PLAIN, flat colour; with IMAGE, an image. See `ui_quad`.
#include "gpu/numbers.wgsl"

const GLYPH = 0u;
const LINE = 2u;

struct Quad {
    corners: vec2i, // Each is two 16-bit numbers.
    color: u32,
    style: u32,
    shape: vec4f,
}

@group(0) @binding(0) var<storage> quads: array<Quad>;
@group(0) @binding(1) var atlas: texture_2d<f32>;
#if IMAGE
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;
#endif

struct Corner {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
#if !PLAIN
    @location(1) @interpolate(flat) shape: vec4f,
    @location(2) @interpolate(flat) style: vec3f, // The kind, the radius and the border.
#endif
}

fn place_of(packed: i32) -> vec2f {
    return vec2f(vec2i(packed << 16u, packed) >> vec2u(16u));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let quad = quads[index >> 2u];
    let origin = place_of(quad.corners.x);
    let place = select(origin, place_of(quad.corners.y), vec2((index & 1u) != 0u, (index & 2u) != 0u));
    let color = unpack4x8unorm(quad.color).wzyx;
    var corner: Corner;
    corner.pixel = vec4f(place * quads[0].shape.xy + vec2f(-1.0, 1.0), 0.0, 1.0);
    corner.color = vec4f(color.rgb * color.a, color.a);
#if !PLAIN
    let kind = quad.style & 7u;
    corner.style = vec3f(f32(kind), f32((quad.style >> 3u) & 0x7FFFu) / 4.0, f32(quad.style >> 18u) / 4.0);
#if IMAGE
    corner.shape = vec4f(quad.shape.xy - origin * quad.shape.zw, quad.shape.zw);
#else
    corner.shape = quad.shape + vec4f(select(origin, -origin, kind == GLYPH), select(vec2f(), origin, kind == LINE));
#endif
#endif
    return corner;
}

#if PLAIN
@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return corner.color;
}
#else
#if IMAGE
// The radius is 1 if sampling has decoded the image from sRGB.
@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let texel = textureSample(image, image_sampler, corner.shape.xy + corner.pixel.xy * corner.shape.zw);
    let encoded = select(1.055 * pow(texel.rgb, vec3f(1.0 / 2.4)) - 0.055, texel.rgb * 12.92, texel.rgb <= vec3f(0.0031308));
    return vec4f(select(texel.rgb, encoded, corner.style.y > 0.0), 1.0) * texel.a * corner.color;
}
#else
// From the edge, in pixels; negative inside.
fn distance_to_shape(corner: Corner) -> f32 {
    let offset = corner.pixel.xy - corner.shape.xy;
    let radius = corner.style.y;
    if corner.style.x == f32(LINE) {
        let along = corner.shape.zw - corner.shape.xy;
        return length(offset - along * saturate(dot(offset, along) / max(dot(along, along), 1e-6))) - radius;
    }
    let beyond = abs(offset) - corner.shape.zw + radius;
    return length(max(beyond, vec2f())) + min(max(beyond.x, beyond.y), 0.0) - radius;
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    if corner.style.x == f32(GLYPH) {
        return corner.color * textureLoad(atlas, whole_pixel(corner.pixel.xy + corner.shape.xy), 0).r;
    }
    let distance = distance_to_shape(corner);
    let border = corner.style.z;
    return corner.color * (saturate(0.5 - distance) - select(0.0, saturate(0.5 - distance - border), border > 0.0));
}
#endif
#endif
