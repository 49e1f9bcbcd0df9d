// One mipmap level from the one before. An sRGB image is averaged as light, since its format converts.
#include "gpu/screen.wgsl"

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    return textureSampleLevel(larger, bilinear, screen.uv, 0.0);
}
