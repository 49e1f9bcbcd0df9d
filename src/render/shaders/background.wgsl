// The environment, wherever no opaque object was drawn.
#include "gpu/screen.wgsl"
#include "render/environment.wgsl"
#include "render/frame.wgsl"

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let place = screen.uv * 2.0 - 1.0;
    let direction = normalize(frame.forward + frame.right * place.x - frame.up * place.y);
    return vec4f(min(environment_background(direction) * frame.exposure, vec3f(60000.0)), 1.0);
}
