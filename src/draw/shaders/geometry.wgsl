// The vertex shader of every technique.
#include "draw/deform.wgsl"
#include "draw/thin.wgsl"
#include "draw/view.wgsl"

@group(0) @binding(1) var<storage, read> objects: array<Object>;
@group(0) @binding(2) var<storage, read> batched: array<u32>;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
#if NORMALS
    @location(1) normal: vec3f,
#endif
#if TANGENTS
    @location(2) tangent: vec4f,
#endif
#if UV0
    @location(3) uv0: vec2f,
#endif
#if UV1
    @location(4) uv1: vec2f,
#endif
#if COLORS
    @location(5) color: vec4f,
#endif
#if SKINNED
    @location(6) joints: vec4u,
    @location(7) weights: vec4f,
#endif
}

struct Fragment {
    @builtin(position) @invariant pixel: vec4f,
#if LIT
    @location(0) position: vec3f,
#endif
#if NORMALS
    @location(1) normal: vec3f,
#endif
#if TANGENTS
    @location(2) tangent: vec4f,
#endif
#if UV0
    @location(3) uv0: vec2f,
#endif
#if UV1
    @location(4) uv1: vec2f,
#endif
#if COLORS
    @location(5) color: vec4f,
#endif
#if VOLUME
    @location(6) @interpolate(flat) scale: f32,
#endif
}

fn transform_direction(rows: mat3x4f, direction: vec3f) -> vec3f {
    return vec3f(dot(rows[0].xyz, direction), dot(rows[1].xyz, direction), dot(rows[2].xyz, direction));
}

fn handedness(rows: mat3x4f) -> f32 {
    return select(1.0, -1.0, dot(rows[0].xyz, cross(rows[1].xyz, rows[2].xyz)) < 0.0);
}

// By the cofactors, which keep a normal upright under any scale. Its length is left as it comes.
fn transform_normal(rows: mat3x4f, normal: vec3f) -> vec3f {
    let x = rows[0].xyz;
    let y = rows[1].xyz;
    let z = rows[2].xyz;
    return vec3f(dot(cross(y, z), normal), dot(cross(z, x), normal), dot(cross(x, y), normal)) * handedness(rows);
}

// Unlike normalize, this survives zero.
fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

@vertex
fn vertex(in: Vertex) -> Fragment {
    let entry = batched[in.instance];
    let object = objects[entry & view.slot_mask];
    var out: Fragment;
    var position = in.position;
#if MORPHED
    position += morph_offset(object, in.index, 0u);
#endif
#if SKINNED
    let skin = skin_rows(object, in.joints, in.weights);
    position = vec4f(position, 1.0) * skin;
#endif

    // The two large numbers cancel before the small one is added.
    let origin = vec3f(object.rows[0].w, object.rows[1].w, object.rows[2].w) - view.eye;
    position = transform_direction(object.rows, position) + origin;
    out.pixel = view.view_projection * vec4f(position, 1.0);
#if LINES POINTS
    out.pixel = bring_forward(out.pixel);
#endif
#if LIT
    out.position = position;
#endif

#if NORMALS
    var normal = in.normal;
#if MORPHED
    normal += morph_offset(object, in.index, 1u);
#endif
#if SKINNED
    normal = unit(transform_normal(skin, normal));
#endif
    out.normal = unit(transform_normal(object.rows, normal));
#if LIT
    // A simpler mesh lies partly inside the full one, which would shadow it, so it is lit from where that may be.
    out.position += out.normal * (f32(entry & ~view.slot_mask) * view.stray_scale * length(position));
#endif
#endif

#if TANGENTS
    var tangent = in.tangent.xyz;
#if MORPHED
    tangent += morph_offset(object, in.index, 2u);
#endif
#if SKINNED
    tangent = transform_direction(skin, tangent);
#endif
    out.tangent = vec4f(unit(transform_direction(object.rows, tangent)), in.tangent.w * handedness(object.rows));
#endif

#if UV0
    out.uv0 = in.uv0;
#endif
#if UV1
    out.uv1 = in.uv1;
#endif
#if COLORS
    out.color = in.color;
#endif
#if VOLUME
    out.scale = length(transform_direction(object.rows, vec3f(0.57735)));
#endif
    return out;
}
