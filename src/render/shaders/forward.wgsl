// The shader of LitForward and ForwardPlus.
#if UNLIT
#include "render/unlit.wgsl"
#else
#include "render/brdf.wgsl"
#include "render/lights.wgsl"

fn reflected(surface: Surface, to_light: vec3f) -> vec3f {
    return brdf(surface, to_light);
}

// Occlusion is measured for diffuse light. A smooth surface that is seen head on looks past much of it.
fn specular_occlusion(occlusion: f32, n_dot_v: f32, roughness: f32) -> f32 {
    return mix(saturate(occlusion * (1.0 + n_dot_v) + 0.1 * n_dot_v), occlusion, roughness);
}

fn environment_reflected(surface: Surface, pixel: vec2f) -> vec3f {
#if BLEND TRANSMISSION
    let occlusion = surface.occlusion;
#else
    let occlusion = min(surface.occlusion, ambient_occlusion(pixel));
#endif
    var light = environment_light(surface.normal, surface.to_eye, surface.color, surface.metallic, surface.roughness,
                                  surface.reflectance, surface.specular);
#if TRANSMISSION
    light.diffuse *= 1.0 - surface.transmission;
#endif
    let n_dot_v = layers.lobe.n_dot_v;
    var color = light.diffuse * occlusion + light.specular * specular_occlusion(occlusion, n_dot_v, surface.roughness);
#if SHEEN
    color *= 1.0 - largest(surface.sheen_color) * sheen_albedo(n_dot_v, surface.sheen_roughness);
    color += surface.sheen_color * environment_sheen(surface.normal, surface.to_eye, surface.sheen_roughness) * occlusion;
#endif
#if CLEARCOAT
    let coat = environment_radiance(reflect(-surface.to_eye, surface.clearcoat_normal), surface.clearcoat_roughness);
    let open = specular_occlusion(occlusion, layers.coat_lobe.n_dot_v, surface.clearcoat_roughness);
    color = mix(color, coat * open, layers.coat);
#endif
    return color;
}

#if TRANSMISSION
// The opaque scene, where the refracted ray leaves the volume. It is already exposed.
fn seen_through(surface: Surface) -> vec3f {
    let ray = refract(-surface.to_eye, surface.normal, 1.0 / material.ior) * surface.thickness;
    let exit = view.view_projection * vec4f(surface.position + ray, 1.0);
    let uv = exit.xy / exit.w * vec2f(0.5, -0.5) + 0.5;
    let roughness = transmitted_roughness(surface);
    let level = log2(1.0 + roughness * roughness * frame.backdrop_height * 0.25);
    let fit = environment_brdf(layers.lobe.n_dot_v, surface.roughness);
    let turned_back = surface.specular * (largest(surface.reflectance) * fit.x + fit.y);
    var share = surface.transmission * (1.0 - surface.metallic) * (1.0 - turned_back);
#if CLEARCOAT
    share *= 1.0 - layers.coat;
#endif
    return textureSampleLevel(backdrop, trilinear, uv, level).rgb * surface.color * absorbed(surface) * share;
}
#endif

@fragment
fn fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let surface = surface_at(in, front);
    prepare_brdf(surface);
    var color = surface.emission;
#if CLEARCOAT
    color *= 1.0 - layers.coat;
#endif
    color += sum_lights(surface, in.pixel.xy);
    if (has_environment()) {
        color += environment_reflected(surface, in.pixel.xy);
    }
    color *= frame.exposure;
#if TRANSMISSION
    color += seen_through(surface);
#endif
    return finish(color, surface.alpha);
}
#endif
