// Morph targets and skins.
#include "draw/object.wgsl"

@group(0) @binding(3) var<storage, read> poses: array<vec4f>;

#if MORPHED
// The number of targets; for each, where its positions, normals and tangents start, or 0; then those arrays.
@group(2) @binding(0) var<storage, read> morphs: array<u32>;

// The weighted sum of the targets' offsets. `part` is 0 for positions, 1 for normals and 2 for tangents.
fn morph_offset(object: Object, vertex: u32, part: u32) -> vec3f {
    var sum = vec3f(0.0);
    for (var i = 0u; i < morphs[0]; i++) {
        let weight = poses[object.weights + i / 4u][i % 4u];
        let start = morphs[1u + 3u * i + part];
        if (weight != 0.0 && start != 0u) {
            let at = start + 3u * vertex;
            sum += weight * bitcast<vec3f>(vec3u(morphs[at], morphs[at + 1u], morphs[at + 2u]));
        }
    }
    return sum;
}
#endif

#if SKINNED
fn joint_rows(object: Object, joint: u32) -> mat3x4f {
    let at = object.joints + 3u * joint;
    return mat3x4f(poses[at], poses[at + 1u], poses[at + 2u]);
}

fn skin_rows(object: Object, joints: vec4u, weights: vec4f) -> mat3x4f {
    var rows = joint_rows(object, joints.x) * weights.x + joint_rows(object, joints.y) * weights.y;
    if (weights.z + weights.w > 0.0) {
        rows += joint_rows(object, joints.z) * weights.z + joint_rows(object, joints.w) * weights.w;
    }
    return rows;
}
#endif
