// Everything that a material says about one pixel. Directions are unit vectors, on the side that is seen.
#include "draw/material.wgsl"

struct Surface {
    position: vec3f, // Relative to the eye.
    to_eye: vec3f,
    normal: vec3f,
    smooth_normal: vec3f, // Without the normal map.
    color: vec3f,
    alpha: f32,
    emission: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    reflectance: vec3f, // Of the dielectric, seen head on.
    specular: f32,
#if CLEARCOAT
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
#endif
#if SHEEN
    sheen_color: vec3f,
    sheen_roughness: f32,
#endif
#if TRANSMISSION
    transmission: f32,
    thickness: f32, // In metres.
#endif
}

// Applies a normal map's texel to `normal`, which is that of the front face. Without tangents, the frame is taken from
// how the texture's coordinates change across the pixel.
fn bend_normal(in: Fragment, normal: vec3f, uv: vec2f, texel: vec3f, scale: f32) -> vec3f {
#if TANGENTS
    let tangent = unit(in.tangent.xyz);
    let bitangent = cross(normal, tangent) * in.tangent.w;
#else
    let across = dpdx(uv);
    let down = dpdy(uv);
    let turn = sign(across.x * down.y - across.y * down.x);
    let along_u = unit((dpdx(in.position) * down.y - dpdy(in.position) * across.y) * turn);
    let along_v = unit((dpdy(in.position) * across.x - dpdx(in.position) * down.x) * turn);
    let tangent = unit(along_u - normal * dot(normal, along_u));
    let side = cross(normal, tangent);
    let bitangent = side * -sign(dot(side, along_v)); // Green is up the image, and v runs down it.
#endif
    let bent = texel * 2.0 - 1.0;
    return unit((tangent * bent.x + bitangent * bent.y) * scale + normal * bent.z);
}

// `side` is 1 for a front face and -1 for a back face.
fn add_normals(surface: ptr<function, Surface>, in: Fragment, side: f32) {
#if NORMALS
    let front = unit(in.normal);
#else
    let flat = unit(cross(unit(dpdy(in.position)), unit(dpdx(in.position))));
    let front = select(-flat, flat, dot(flat, surface.to_eye) * side >= 0.0);
#endif
    surface.smooth_normal = front * side;
    surface.normal = surface.smooth_normal;
#if NORMAL_MAP
    let uv = texture_uv(in, 2u);
    let texel = textureSample(normal_map, normal_sampler, uv).rgb;
    surface.normal = bend_normal(in, front, uv, texel, material.normal_scale) * side;
#endif
#if CLEARCOAT
    surface.clearcoat_normal = surface.smooth_normal;
#if CLEARCOAT_NORMAL_MAP
    let coat_uv = texture_uv(in, 9u);
    let coat_texel = textureSample(clearcoat_normal_map, clearcoat_normal_sampler, coat_uv).rgb;
    surface.clearcoat_normal = bend_normal(in, front, coat_uv, coat_texel, material.clearcoat_normal_scale) * side;
#endif
#endif
}

fn add_base_layer(surface: ptr<function, Surface>, in: Fragment) {
    surface.metallic = material.metallic;
    surface.roughness = material.roughness;
#if METALLIC_ROUGHNESS_MAP
    let texel = read_map(metallic_roughness_map, metallic_roughness_sampler, in, 1u);
    surface.metallic *= texel.b;
    surface.roughness *= texel.g;
#endif
    surface.occlusion = 1.0;
#if OCCLUSION_MAP
    let open = read_map(occlusion_map, occlusion_sampler, in, 3u).r;
    surface.occlusion = mix(1.0, open, material.occlusion_strength);
#endif
    surface.specular = material.specular;
#if SPECULAR_MAP
    surface.specular *= read_map(specular_map, specular_sampler, in, 5u).a;
#endif
    var reflectance = material.specular_color;
#if SPECULAR_COLOR_MAP
    reflectance *= read_map(specular_color_map, specular_color_sampler, in, 6u).rgb;
#endif
    surface.reflectance = min(reflectance, vec3f(1.0));
}

fn add_extra_layers(surface: ptr<function, Surface>, in: Fragment) {
#if CLEARCOAT
    surface.clearcoat = material.clearcoat;
    surface.clearcoat_roughness = material.clearcoat_roughness;
#if CLEARCOAT_MAP
    surface.clearcoat *= read_map(clearcoat_map, clearcoat_sampler, in, 7u).r;
#endif
#if CLEARCOAT_ROUGHNESS_MAP
    surface.clearcoat_roughness *= read_map(clearcoat_roughness_map, clearcoat_roughness_sampler, in, 8u).g;
#endif
#endif

#if SHEEN
    surface.sheen_color = material.sheen_color;
    surface.sheen_roughness = material.sheen_roughness;
#if SHEEN_COLOR_MAP
    surface.sheen_color *= read_map(sheen_color_map, sheen_color_sampler, in, 10u).rgb;
#endif
#if SHEEN_ROUGHNESS_MAP
    surface.sheen_roughness *= read_map(sheen_roughness_map, sheen_roughness_sampler, in, 11u).a;
#endif
#endif

#if TRANSMISSION
    surface.transmission = material.transmission;
#if TRANSMISSION_MAP
    surface.transmission *= read_map(transmission_map, transmission_sampler, in, 12u).r;
#endif
#if VOLUME
    surface.thickness = material.thickness * in.scale;
#if THICKNESS_MAP
    surface.thickness *= read_map(thickness_map, thickness_sampler, in, 13u).g;
#endif
#endif
#endif
}

// `front` is the fragment's @builtin(front_facing).
fn surface_at(in: Fragment, front: bool) -> Surface {
    var surface: Surface;
    let color = base_color(in);
    surface.position = in.position;
    surface.to_eye = -unit(select(in.position, view.forward, view.parallel > 0.0));
    surface.color = color.rgb;
    surface.alpha = color.a;
    surface.emission = emission(in);
#if DOUBLE_SIDED
    add_normals(&surface, in, select(-1.0, 1.0, front));
#else
    add_normals(&surface, in, 1.0);
#endif
    add_base_layer(&surface, in);
    add_extra_layers(&surface, in);
    return surface;
}
