// The record that the GPU keeps for each object.

struct Object {
    rows: mat3x4f, // Of its world matrix: `vec4f(position, 1.0) * rows` is in the world.
    joints: u32,   // Where its joints start among the poses.
    weights: u32,  // And its morph weights.
    slot: u32,
}
