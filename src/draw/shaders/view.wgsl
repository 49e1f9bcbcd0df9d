// The view that is being drawn. Positions in shaders are in the world's axes, relative to the eye.

struct View {
    view_projection: mat4x4f,
    rotation: mat4x4f,
    projection: mat4x4f,
    eye: vec3f,
    parallel: f32, // 1 for a parallel projection, and 0 for perspective.
    forward: vec3f,
    slot_mask: u32,   // The bits of a batched object that are its slot.
    stray_scale: f32, // From its other bits to the angle by which its simpler mesh may stray.
}

@group(0) @binding(0) var<uniform> view: View;
