// The built-in sky: a gradient with a glow around the sun, and a layer of soft clouds.
#include "environment/environment.h"

constexpr int SKY_SIZE = 128;

khora_sky khora_day_sky() {
    return (khora_sky){
        .zenith = {0.20f, 0.33f, 0.62f},
        .horizon = {0.62f, 0.66f, 0.72f},
        .ground = {0.20f, 0.18f, 0.16f},
        .sun_direction = {-0.45f, 0.70f, 0.55f},
        .sun_glow = {4.6f, 3.9f, 2.7f},
        .sun_disc = {40, 37, 32},
        .sun_radius = 0.015f,
        .cloud_cover = 0.45f,
        .cloud_color = {0.80f, 0.79f, 0.78f},
    };
}

khora_sky khora_night_sky() {
    return (khora_sky){
        .zenith = {0.004f, 0.007f, 0.022f},
        .horizon = {0.030f, 0.034f, 0.075f},
        .ground = {0.004f, 0.004f, 0.007f},
        .sun_direction = {0.40f, 0.35f, -0.85f},
        .sun_glow = {0.07f, 0.09f, 0.14f},
        .sun_disc = {2.6f, 2.7f, 3.0f},
        .sun_radius = 0.02f,
        .cloud_cover = 0.3f,
        .cloud_color = {0.022f, 0.026f, 0.045f},
        .stars = 1.5f,
    };
}

static float smoothstep(float low, float high, float value) {
    float t = khora_clamp((value - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

static float lattice_value(uint32_t x, uint32_t y) {
    uint32_t bits = x * 0x9E3779B1U ^ y * 0x85EBCA77U;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
    return (float)(bits >> 8) * 0x1p-24f;
}

// For positive coordinates.
static float value_noise(float x, float y) {
    uint32_t left = (uint32_t)x;
    uint32_t top = (uint32_t)y;
    float across = smoothstep(0, 1, x - (float)left);
    return khora_lerp(khora_lerp(lattice_value(left, top), lattice_value(left + 1, top), across),
                      khora_lerp(lattice_value(left, top + 1), lattice_value(left + 1, top + 1), across),
                      smoothstep(0, 1, y - (float)top));
}

// How much of the sky is hidden in an upward direction. The layer is a shallow dome that fades into the haze.
static float cloud_opacity(const khora_sky* sky, khora_vec3 direction) {
    float distance = 1.6f / (direction.y + 0.25f);
    float x = direction.x * distance;
    float y = direction.z * distance;
    float density = 0;
    float amplitude = 8.0f / 15;
    for (int octave = 0; octave < 4; octave++) {
        density += amplitude * value_noise(x + 256, y + 256);
        float turned = 1.6f * x + 1.2f * y; // Each octave is turned, to hide the lattice.
        y = 1.6f * y - 1.2f * x;
        x = turned;
        amplitude /= 2;
    }
    float edge = 0.75f - 0.65f * sky->cloud_cover;
    return smoothstep(edge, edge + 0.35f, density) * smoothstep(0.02f, 0.3f, direction.y);
}

static khora_vec3 sky_texel(const void* state, int size, int face, int x, int y) {
    const khora_sky* sky = state;
    khora_vec3 direction = khora_cube_direction(size, face, (float)x + 0.5f, (float)y + 0.5f);
    float haze = 1 / (1 + 3 * khora_max(direction.y, 0));
    khora_vec3 color = khora_vec3_lerp(sky->zenith, sky->horizon, (16 * haze * haze - 1) / 15);
    if (direction.y > 0 && sky->cloud_cover > 0) {
        color = khora_vec3_lerp(color, sky->cloud_color, cloud_opacity(sky, direction));
    }
    float nearness = 1 / (1 + 14 * (1 - khora_vec3_dot(direction, sky->sun_direction)));
    color = khora_vec3_add_scaled(color, sky->sun_glow, nearness * nearness);
    float depth = 1 / (1 + 60 * khora_min(direction.y, 0) * direction.y);
    return khora_vec3_lerp(sky->ground, color, depth);
}

khora_environment* khora_environment_from_sky(const khora_sky* sky, const khora_environment_desc* desc,
                                              khora_error* error) {
    khora_sky settings = sky != nullptr ? *sky : khora_day_sky();
    settings.sun_direction = khora_vec3_normalize(settings.sun_direction);
    khora_environment* environment = khora_environment_build(sky_texel, &settings, SKY_SIZE, desc, error);
    if (environment != nullptr) {
        environment->sky = settings;
    }
    return environment;
}
