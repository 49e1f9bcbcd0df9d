// Depth alone. Only an alpha mask needs the fragment shader.
#include "draw/geometry.wgsl"

#if MASK
#include "draw/material.wgsl"

@fragment
fn fragment(in: Fragment) {
    finish(vec3f(0.0), base_color(in).a);
}
#endif
