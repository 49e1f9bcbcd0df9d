// Cel shading: each light is on, half on or off, and edges that turn away from the eye are inked.
#include "render/lights.wgsl"

fn reflected(surface: Surface, to_light: vec3f) -> vec3f {
    let band = ceil(saturate(dot(surface.normal, to_light)) * 2.0) / 2.0;
    let glint = step(0.98, dot(surface.normal, normalize(to_light + surface.to_eye)));
    return (surface.color * band + glint) / 3.14159265;
}

@fragment
fn fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let surface = surface_at(in, front);
    let light = sum_lights(surface, in.pixel.xy) + 0.2 * surface.color + surface.emission;
    let ink = step(0.25, dot(surface.normal, surface.to_eye));
    return finish(light * ink * frame.exposure, surface.alpha);
}
