// Light from the environment. Directions are unit vectors in the world's axes, and roughness is glTF's.
#include "render/lighting.wgsl"

fn has_environment() -> bool {
    return lighting.radiance_scale > 0.0;
}

// The radiance of a white, perfectly diffuse surface.
fn environment_irradiance(n: vec3f) -> vec3f {
    let terms = lighting.irradiance;
    let smooth_part = terms[0].rgb + n.x * (terms[1].rgb + n.y * terms[4].rgb + n.z * terms[6].rgb) +
                      n.y * (terms[2].rgb + n.z * terms[5].rgb + n.y * terms[8].rgb) + n.z * terms[3].rgb +
                      (n.x * n.x - n.z * n.z) * terms[7].rgb;
    let cosine = dot(n, lighting.key_direction);
    let facing = 0.5 * (cosine + sqrt(mix(lighting.key_softness, 1.0, cosine * cosine)));
    return max(smooth_part, vec3f(0.0)) + lighting.key_color * facing;
}

// The mean radiance in the GGX lobe around `direction`, which may have any length.
fn environment_radiance(direction: vec3f, roughness: f32) -> vec3f {
    let level = log2(max(roughness * roughness / lighting.mirror_alpha, 1.0));
    return textureSampleLevel(environment_cube, environment_sampler, direction, level).rgb * lighting.radiance_scale;
}

// What glTF's specular BRDF reflects of even light is f0 * x + f90 * y. Least-squares fits to its numerical integral,
// with a mean error under 0.01.
fn environment_brdf(n_dot_v: f32, roughness: f32) -> vec2f {
    let x = clamp(n_dot_v, 0.01, 1.0);
    let a = roughness * roughness;
    let aa = a * a;
    let lost = x * aa * (0.2308 + 4.444 * a + 0.1336 * x) /
               (x * x * (x - 1.193 * a) + aa * (x * (8.397 - 1.196 * a - 1.687 * x) + 1.403 * a));
    let m = 1.0 - x;
    let grazing = m * (m * m * m * m * (1.012 * x + 1.648 * a) + 0.06533 * aa) /
                  (x + 1.967 * a + aa * (23.24 - 44.95 * x + 27.66 * a));
    let bias = clamp(grazing, 0.0, 1.0 - lost);
    return vec2f(1.0 - lost - bias, bias);
}

struct EnvironmentLight {
    diffuse: vec3f,
    specular: vec3f,
}

// Light that bounces between microfacets is added back, and what a dielectric reflects is taken from its diffuse part,
// so a white surface under even light is exactly as bright as the light.
fn environment_light(n: vec3f, v: vec3f, base_color: vec3f, metallic: f32, roughness: f32, dielectric_f0: vec3f,
                     specular_weight: f32) -> EnvironmentLight {
    let n_dot_v = dot(n, v);
    let brdf = environment_brdf(n_dot_v, roughness);
    let bounces = 1.0 / (brdf.x + brdf.y) - 1.0;
    let dielectric = specular_weight * (dielectric_f0 * brdf.x + brdf.y) * (1.0 + dielectric_f0 * bounces);
    let metal = (base_color * brdf.x + brdf.y) * (1.0 + base_color * bounces);

    // As roughness nears 1 the lobe turns to the normal and becomes the diffuse one, which needs no texture.
    let irradiance = environment_irradiance(n);
    let alpha = roughness * roughness;
    var radiance = irradiance;
    if (alpha < 0.99) {
        let lobe = environment_radiance(mix(2.0 * n_dot_v * n - v, n, alpha * alpha), roughness);
        radiance = mix(lobe, irradiance, saturate(2.0 * alpha - 1.0));
    }
    let entering = (1.0 - metallic) * (1.0 - max(dielectric.r, max(dielectric.g, dielectric.b)));
    return EnvironmentLight(base_color * irradiance * entering, radiance * mix(dielectric, metal, metallic));
}

// What a white sheen reflects of even light: a fit to the integral of glTF's Charlie lobe, with a mean error of 0.016.
fn sheen_albedo(n_dot_v: f32, roughness: f32) -> f32 {
    let x = saturate(n_dot_v);
    let a = roughness * roughness;
    let m = 1.0 - x;
    let cube = m * m * m;
    return saturate((a * (2.071 + 4.807 * m) + cube * (0.9898 + 0.3715 * cube * m * m)) /
                    (1.0 + 8.806 * x + a * (9.141 - 5.237 * x)));
}

// Multiply by the sheen's colour. Its lobe is so wide that diffuse light stands in for it.
fn environment_sheen(n: vec3f, v: vec3f, roughness: f32) -> vec3f {
    return environment_irradiance(n) * sheen_albedo(dot(n, v), roughness);
}

// At most one star in each cell of a grid, kept clear of the cell's walls.
fn starlight(direction: vec3f) -> vec3f {
    let cell = floor(direction * 70.0);
    var bits = bitcast<vec3u>(vec3i(cell)) * vec3u(0x9E3779B1u, 0x85EBCA77u, 0xC2B2AE3Du);
    bits = vec3u(bits.x ^ bits.y ^ bits.z);
    bits = (bits ^ (bits >> vec3u(15u))) * vec3u(0x2C1B3C6Du, 0x297A2D39u, 0x27D4EB2Fu);
    let place = vec3f(bits >> vec3u(24u)) / 256.0;
    let look = vec3f((bits >> vec3u(14u)) & vec3u(1023u)) / 1024.0;
    let apart = normalize(cell + 0.25 + 0.5 * place) - direction;
    let spot = saturate(1.0 - dot(apart, apart) * 3.0e5);
    let rank = saturate(look.x * 4.0 - 3.0);
    let tint = mix(vec3f(0.7, 0.8, 1.0), vec3f(1.0, 0.85, 0.7), look.y);
    return tint * (spot * spot * rank * rank * rank * rank * saturate(direction.y * 5.0));
}

// What is seen where nothing is drawn.
fn environment_background(direction: vec3f) -> vec3f {
    var color = lighting.background;
    if (lighting.background_scale > 0.0) {
        color = textureSampleLevel(environment_cube, environment_sampler, direction, 0.0).rgb * lighting.background_scale;
        let edge = saturate(10.0 - 10.0 * distance(direction, lighting.sun_direction) / lighting.sun_radius);
        color += lighting.sun_disc * (edge * saturate(direction.y * 200.0));
        if (lighting.stars > 0.0) {
            color += starlight(direction) * lighting.stars;
        }
    }
    return color;
}
