// The shader of SimpleUnlit, and of unlit materials. A base colour is not radiance, so exposure leaves it alone.
#include "draw/material.wgsl"
#include "render/frame.wgsl"

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let base = base_color(in);
    let color = finish(base.rgb + emission(in) * frame.exposure, base.a);
#if TRANSMISSION
    return color * (1.0 - 0.75 * material.transmission);
#else
    return color;
#endif
}
