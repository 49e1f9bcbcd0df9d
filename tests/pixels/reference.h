// A small ray tracer that says what each pixel should be. It follows the glTF 2.0 specification's Appendix B and
// KHR_lights_punctual as they are written, and shares no shading code with the engine.
#pragma once

#include <khora/material.h>
#include <khora/mesh.h>
#include <khora/scene.h>

constexpr int PICTURE_WIDTH = 128;
constexpr int PICTURE_HEIGHT = 96;

// A plane, box or sphere of size 1, before its transform. Zeros are defaults, as in the engine.
typedef struct test_object {
    khora_shape_kind shape;
    khora_transform transform;
    khora_vec3 color;
    float metallic;
    float roughness;
    bool double_sided;
    bool half_masked; // An alpha mask takes away the half of a plane where x is positive.
    bool casts_no_shadow;
} test_object;

typedef struct test_light {
    khora_light light; // With its colour and cones filled in.
    khora_vec3 position;
    khora_vec3 direction;
} test_light;

typedef struct test_scene {
    khora_vec3 eye;
    khora_vec3 target;
    khora_camera camera; // With its field of view or height filled in.
    const test_object* objects;
    int object_count;
    const test_light* lights;
    int light_count;
} test_scene;

typedef struct reference_pixel {
    khora_vec3 radiance;
    uint64_t region; // Differs across any edge of an object or a shadow. 0 is the background.
    bool shadowed;   // From any light that the surface faces.
} reference_pixel;

// The unit vector from the camera through the centre of a pixel.
khora_vec3 reference_ray(const test_scene* scene, int x, int y, khora_vec3* origin);

reference_pixel reference_trace(const test_scene* scene, int x, int y);

// One channel of the BRDF, from the cosines between the normal, the light, the view and their half vector.
double reference_brdf(double color, double metallic, double roughness, double n_dot_l, double n_dot_v, double n_dot_h,
                      double v_dot_h);

// From 0 to 255, not rounded.
double reference_srgb(double linear);
