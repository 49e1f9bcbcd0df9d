// The shader of SimpleUnlit, and of unlit materials. A base colour is not radiance, so exposure leaves it alone.
#include "draw/material.wgsl"
#include "render/frame.wgsl"
#if FACELESS
#include "render/environment.wgsl"
#endif

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let base = base_color(in);
    var light = vec3f(1.0);
#if FACELESS
    // In a scene with lamps of its own, the edges that CAD tools export would glow. They are dimmed to its ambient light.
    if (has_environment() & (frame.scene_light_count > 0u)) {
        light = min(environment_irradiance(-frame.forward) * frame.exposure, light);
    }
#endif
    let color = finish(base.rgb * light + emission(in) * frame.exposure, base.a);
#if TRANSMISSION
    return color * (1.0 - 0.75 * material.transmission);
#else
    return color;
#endif
}
