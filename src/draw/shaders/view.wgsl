// The view that is being drawn. Positions in shaders are in the world's axes, relative to the eye.

struct View {
    view_projection: mat4x4f,
    rotation: mat4x4f,
    projection: mat4x4f,
    eye: vec3f,
    parallel: f32, // 1 for a parallel projection, and 0 for perspective.
    forward: vec3f,
}

@group(0) @binding(0) var<uniform> view: View;
