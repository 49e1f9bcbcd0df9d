// Group 3: what the render agent tells its shaders about the frame.

struct Grid {
    first_light: u32,
    word_count: u32,
    columns_start: u32,
    rows_start: u32,
    begun_start: u32,
    unended_start: u32,
    spans_start: u32,
    nearest: f32,
    @size(16) inverse_depth_span: f32,
}

struct Frame {
    view_projection: mat4x4f,
    right: vec3f, // The view's axes, as long as half the picture at a distance of 1.
    up: vec3f,
    forward: vec3f,
    exposure: f32, // A shader multiplies its radiance by this.
    eye: vec3f,
    backdrop_height: f32,
    occlusion_texel: vec2f,
    occlusion_limit: vec2f,
    plain_grid: Grid, // Of point lights without shadows.
    other_grid: Grid,
    directional_count: u32,
    looped_count: u32,
    scene_light_count: u32,
}

@group(3) @binding(0) var<uniform> frame: Frame;
@group(3) @binding(3) var screen_occlusion: texture_2d<f32>;
@group(3) @binding(4) var bilinear: sampler;
@group(3) @binding(5) var backdrop: texture_2d<f32>; // The opaque scene, exposed, and more blurred at each level.
@group(3) @binding(6) var trilinear: sampler;

// How much of the environment an opaque surface at this pixel sees, from 0 to 1.
fn ambient_occlusion(pixel: vec2f) -> f32 {
    if (frame.occlusion_texel.x == 0.0) {
        return 1.0;
    }
    let uv = min(pixel, frame.occlusion_limit) * frame.occlusion_texel;
    return select(textureSampleLevel(screen_occlusion, bilinear, uv, 0.0).r, 1.0, frame.occlusion_limit.x < 0.0);
}
