// The BRDF of the glTF specification's Appendix B, with the layers of its material extensions.
#include "draw/surface.wgsl"
#include "render/environment.wgsl"

const PI = 3.14159265;

// A mirror would reflect a point of light as a point of no size and infinite brightness.
const SMOOTHEST_ALPHA = 0.002;

// A GGX lobe, with all that does not depend on the light worked out.
struct Lobe {
    alpha_squared: f32,
    n_dot_v: f32,
    view_root: f32,
}

// Each colour is a straight line in Schlick's (1 - v.h)^5: its value at 0, and its slope.
struct Layers {
    lobe: Lobe,
    facing_eye: f32,
    diffuse: vec3f,
    diffuse_slope: vec3f,
    specular: vec3f,
    specular_slope: vec3f,
#if CLEARCOAT
    coat_lobe: Lobe,
    coat: f32, // The share that the coat reflects.
#endif
#if TRANSMISSION
    transmitted_lobe: Lobe,
#endif
}

var<private> layers: Layers;

fn largest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn fifth_power(x: f32) -> f32 {
    let square = x * x;
    return square * square * x;
}

fn make_lobe(roughness: f32, n_dot_v: f32) -> Lobe {
    let alpha = max(roughness * roughness, SMOOTHEST_ALPHA);
    let alpha_squared = alpha * alpha;
    return Lobe(alpha_squared, abs(n_dot_v), sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha_squared)));
}

// Trowbridge-Reitz distribution times height-correlated Smith visibility, times pi.
fn microfacets(lobe: Lobe, n_dot_l: f32, n_dot_h_squared: f32) -> f32 {
    let rest = 1.0 - lobe.alpha_squared;
    let spread = max(1.0 - n_dot_h_squared * rest, lobe.alpha_squared);
    let masking = n_dot_l * lobe.view_root + lobe.n_dot_v * sqrt(lobe.alpha_squared + rest * n_dot_l * n_dot_l);
    return 0.5 * lobe.alpha_squared / (spread * spread * masking + 1e-30);
}

// How rough a surface looks in what is seen through it: not at all, at an index of refraction of 1.
fn transmitted_roughness(surface: Surface) -> f32 {
    return surface.roughness * sqrt(saturate(material.ior * 2.0 - 2.0));
}

// Call this once, ahead of `brdf`.
fn prepare_brdf(surface: Surface) {
    let n_dot_v = dot(surface.normal, surface.to_eye);
    let head_on = largest(surface.reflectance);
    let base = surface.color * ((1.0 - surface.metallic) / PI);
    layers.lobe = make_lobe(surface.roughness, n_dot_v);
    layers.facing_eye = n_dot_v;
    layers.diffuse = base * (1.0 - surface.specular * head_on);
    layers.diffuse_slope = base * (surface.specular * (head_on - 1.0));
    layers.specular = mix(surface.reflectance * surface.specular, surface.color, surface.metallic) / PI;
    layers.specular_slope = mix(surface.specular, 1.0, surface.metallic) / PI - layers.specular;
#if CLEARCOAT
    let coat_dot_v = dot(surface.clearcoat_normal, surface.to_eye);
    layers.coat_lobe = make_lobe(surface.clearcoat_roughness, coat_dot_v);
    layers.coat = surface.clearcoat * mix(0.04, 1.0, fifth_power(1.0 - min(abs(coat_dot_v), 1.0)));
#endif
#if TRANSMISSION
    layers.transmitted_lobe = make_lobe(transmitted_roughness(surface), n_dot_v);
#endif
}

#if SHEEN
// Estevez and Kulla's fit for the shadowing of fibres, with the constants that KHR_materials_sheen gives.
fn sheen_fit(x: f32, alpha: f32) -> f32 {
    let t = (1.0 - alpha) * (1.0 - alpha);
    let k = mix(vec4f(21.5473, 3.82987, 0.19823, -1.97760), vec4f(25.3245, 3.32435, 0.16801, -1.27393), t);
    return k.x / (1.0 + k.y * pow(max(x, 1e-6), k.z)) + k.w * x + mix(-4.32054, -4.85967, t);
}

fn sheen_shadowing(cosine: f32, alpha: f32) -> f32 {
    let near = sheen_fit(min(cosine, 1.0 - cosine), alpha);
    return exp(select(2.0 * sheen_fit(0.5, alpha) - near, near, cosine < 0.5));
}

fn add_sheen(base: vec3f, surface: Surface, n_dot_l: f32, n_dot_h_squared: f32) -> vec3f {
    let alpha = max(surface.sheen_roughness * surface.sheen_roughness, 0.005);
    let n_dot_v = layers.lobe.n_dot_v;
    let fibres = (2.0 + 1.0 / alpha) * pow(max(1.0 - n_dot_h_squared, 1e-6), 0.5 / alpha) / (2.0 * PI);
    let shadowing = 1.0 + sheen_shadowing(n_dot_v, alpha) + sheen_shadowing(n_dot_l, alpha);
    let visibility = saturate(1.0 / (shadowing * 4.0 * n_dot_v * n_dot_l + 1e-6));
    let taken = max(sheen_albedo(n_dot_v, surface.sheen_roughness), sheen_albedo(n_dot_l, surface.sheen_roughness));
    return surface.sheen_color * (fibres * visibility) + base * (1.0 - largest(surface.sheen_color) * taken);
}
#endif

#if TRANSMISSION
fn absorbed(surface: Surface) -> vec3f {
    return exp2(-material.absorption * surface.thickness);
}

// Light from behind is mirrored to the front, and scattered as a reflection would be.
fn transmitted(surface: Surface, to_light: vec3f, behind: f32) -> vec3f {
    let half = unit(to_light + 2.0 * behind * surface.normal + surface.to_eye);
    let n_dot_h = dot(surface.normal, half);
    let tint = layers.diffuse + layers.diffuse_slope * fifth_power(saturate(1.0 - dot(half, surface.to_eye)));
    let lobe = microfacets(layers.transmitted_lobe, behind, n_dot_h * n_dot_h);
    return tint * absorbed(surface) * (lobe * behind * surface.transmission);
}
#endif

// The BRDF times the cosine of the light. The half vector is never made: its length is enough.
fn brdf(surface: Surface, to_light: vec3f) -> vec3f {
    let facing = dot(surface.normal, to_light);
#if CLEARCOAT TRANSMISSION
    let n_dot_l = max(facing, 0.0);
#else
    let n_dot_l = facing;
#endif
    let half = to_light + surface.to_eye;
    let half_squared = dot(half, half) + 1e-12;
    let n_dot_half = max(facing + layers.facing_eye, 0.0);
    let n_dot_h_squared = n_dot_half * n_dot_half / half_squared;
    let schlick = fifth_power(1.0 - 0.5 * sqrt(half_squared));

    var color = layers.diffuse + layers.diffuse_slope * schlick;
#if TRANSMISSION
    color *= 1.0 - surface.transmission;
#endif
    color += (layers.specular + layers.specular_slope * schlick) * microfacets(layers.lobe, n_dot_l, n_dot_h_squared);
#if SHEEN
    color = add_sheen(color, surface, n_dot_l, n_dot_h_squared);
#endif
    color *= n_dot_l;
#if TRANSMISSION
    if (facing < 0.0) {
        color = transmitted(surface, to_light, -facing);
    }
#endif
#if CLEARCOAT
    let coat_dot_l = max(dot(surface.clearcoat_normal, to_light), 0.0);
    let coat_dot_half = max(dot(surface.clearcoat_normal, half), 0.0);
    let coat = microfacets(layers.coat_lobe, coat_dot_l, coat_dot_half * coat_dot_half / half_squared);
    color = mix(color, vec3f(coat * coat_dot_l / PI), layers.coat);
#endif
    return color;
}
