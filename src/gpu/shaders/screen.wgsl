// One triangle that covers the viewport, at the far plane.

struct Screen {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f, // From (0, 0) at the top left of the viewport to (1, 1).
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Screen {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Screen(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}
