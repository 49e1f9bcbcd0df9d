// Looks up the shadow agent's maps.
#include "render/lighting.wgsl"

const SHADOW_CASCADES = 0u; // Parallel maps, the finest first. The first that holds a point is used.
const SHADOW_CUBE = 2u;     // Six maps, along +X, -X, +Y, -Y, +Z and -Z. A kind of 1 is one map along a spot's axis.

// A place in the atlas, in texels, with its depth. A depth of 0 or less is outside the map.
alias ShadowPoint = vec3f;

// Lifts the point off its surface just far enough that no texel under the filter sees the surface in front of it. The
// lift is counted in texels, so it suits a scene of any scale, and unlike a depth bias it detaches no shadow.
fn shadow_lift(normal: vec3f, axis: vec3f) -> vec3f {
    let cosine = dot(normal, axis);
    let reach = select(1.3, 1.9, lighting.soft_shadows != 0u);
    return normal * (0.3 + reach * sqrt(saturate(1.0 - cosine * cosine)));
}

fn cascade_point(light: u32, position: vec3f, lift: vec3f) -> ShadowPoint {
    var point = ShadowPoint(0.0);
    for (var i = 0u; i < shadow_lights[light].map_count; i++) {
        let map = &shadow_lights[light].maps[i];
        let lifted = vec4f(position + lift * (*map).texel, 1.0);
        let offset = vec2f(dot((*map).x, lifted), -dot((*map).y, lifted)) * (*map).half_size;
        let depth = dot((*map).z, lifted);
        if (max(abs(offset.x), abs(offset.y)) < (*map).half_size - 1.5 && depth > 0.0) {
            point = ShadowPoint((*map).center + offset, depth + 1e-6);
            break;
        }
    }
    return point;
}

fn cube_face(from_light: vec3f) -> u32 {
    let size = abs(from_light);
    if (size.x >= max(size.y, size.z)) {
        return select(1u, 0u, from_light.x > 0.0);
    }
    return select(select(5u, 4u, from_light.z > 0.0), select(3u, 2u, from_light.y > 0.0), size.y >= size.z);
}

fn perspective_point(map: ShadowMap, position: vec3f, normal: vec3f) -> ShadowPoint {
    let texel = map.texel * dot(map.w, vec4f(position, 1.0));
    let lifted = vec4f(position + shadow_lift(normal, map.w.xyz) * texel, 1.0);
    let clip = vec3f(dot(map.x, lifted), -dot(map.y, lifted), dot(map.z, lifted)) / dot(map.w, lifted);
    let limit = vec2f(map.half_size - 1.5);
    return ShadowPoint(map.center + clamp(clip.xy * map.half_size, -limit, limit), clip.z * 1.00001);
}

fn shadow_tap(texels: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_atlas, shadow_sampler, texels * lighting.shadow_texel, depth);
}

// How much of a light reaches `position`, which is relative to the camera: from 0 to 1. `normal` is the surface's own,
// without any normal map. Any index is safe.
fn shadow_visibility(shadow_index: u32, position: vec3f, normal: vec3f, to_light: vec3f) -> f32 {
    if (shadow_index >= lighting.shadow_count) {
        return 1.0;
    }
    let light = &shadow_lights[shadow_index];
    var point: ShadowPoint;
    if ((*light).kind == SHADOW_CASCADES) {
        point = cascade_point(shadow_index, position, shadow_lift(normal, to_light));
    } else {
        let face = select(0u, cube_face(-to_light), (*light).kind == SHADOW_CUBE);
        point = perspective_point((*light).maps[face], position, normal);
    }
    var lit = 1.0;
    if (point.z > 0.0) {
        if (lighting.soft_shadows != 0u) {
            lit = 0.25 * (shadow_tap(point.xy + vec2f(-0.5, -0.5), point.z) +
                          shadow_tap(point.xy + vec2f(0.5, -0.5), point.z) +
                          shadow_tap(point.xy + vec2f(-0.5, 0.5), point.z) +
                          shadow_tap(point.xy + vec2f(0.5, 0.5), point.z));
        } else {
            lit = shadow_tap(point.xy, point.z);
        }
        lit = max(lit, saturate((length(position) - (*light).fade_start) * (*light).fade_rate));
    }
    return lit;
}
