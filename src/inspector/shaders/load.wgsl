// Work that does nothing, and that no compiler can leave out.

@group(0) @binding(0) var<storage, read_write> sink: array<f32>;

@compute @workgroup_size(64)
fn burn(@builtin(global_invocation_id) id: vec3u) {
    var x = f32(id.x + id.y) + sink[0];
    for (var i = 0; i < 256; i++) {
        x = fract(x * 1.618 + 0.1);
    }
    if x < 0.0 {
        sink[1] = x;
    }
}
