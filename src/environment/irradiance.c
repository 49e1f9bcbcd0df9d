// Diffuse light from spherical harmonics of three bands, after Ramamoorthi and Hanrahan, with the key light apart.
#include "environment/environment.h"

// The key light is whatever exceeds this many times the mean, within 37 degrees of the brightest texel.
constexpr int KEY_CONTRAST = 3;
constexpr float KEY_COSINE = 0.8f;

static void polynomial_terms(khora_vec3 n, float terms[9]) {
    terms[0] = 1;
    terms[1] = n.x;
    terms[2] = n.y;
    terms[3] = n.z;
    terms[4] = n.x * n.y;
    terms[5] = n.y * n.z;
    terms[6] = n.z * n.x;
    terms[7] = n.x * n.x - n.z * n.z;
    terms[8] = n.y * n.y;
}

// Through three bands, light from l gives (1/4 + c/2 + 5/16 P2(c)) / pi, where c is dot(n, l). These are the factors
// of that expression for each term of n, from the sums of the light's own terms.
static void convolve(const khora_vec3 sums[9], khora_vec3 terms[9]) {
    static const float factors[8] = {1.0f / 4,   1.0f / 2,   1.0f / 2,   1.0f / 2,
                                     15.0f / 16, 15.0f / 16, 15.0f / 16, 15.0f / 64};
    for (int i = 0; i < 8; i++) {
        terms[i] = khora_vec3_scale(sums[i], factors[i] / KHORA_PI);
    }
    khora_vec3 zonal = khora_vec3_subtract(khora_vec3_scale(sums[8], 3), sums[0]);
    terms[8] = khora_vec3_scale(zonal, 15.0f / 64 / KHORA_PI);
    terms[0] = khora_vec3_add_scaled(terms[0], terms[8], -1.0f / 3);
}

khora_irradiance khora_irradiance_of(const khora_cube* cube) {
    size_t count = khora_cube_texel_count(cube->size);
    size_t brightest = 0;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += khora_luminance(cube->texels[i]);
        brightest = khora_luminance(cube->texels[i]) > khora_luminance(cube->texels[brightest]) ? i : brightest;
    }
    khora_vec3 towards_key = khora_cube_texel_direction(cube->size, brightest);
    float threshold = (float)(total / (double)count) * KEY_CONTRAST;

    khora_vec3 key_energy = {0, 0, 0};
    khora_vec3 key_pull = {0, 0, 0};
    khora_vec3 sums[9] = {};
    for (size_t i = 0; i < count; i++) {
        khora_vec3 direction = khora_cube_texel_direction(cube->size, i);
        khora_vec3 energy = khora_vec3_scale(cube->texels[i], khora_cube_solid_angle(cube->size, direction));
        float luminance = khora_luminance(cube->texels[i]);
        if (luminance > threshold && khora_vec3_dot(direction, towards_key) > KEY_COSINE) {
            khora_vec3 excess = khora_vec3_scale(energy, 1 - threshold / luminance);
            key_energy = khora_vec3_add(key_energy, excess);
            key_pull = khora_vec3_add_scaled(key_pull, direction, khora_luminance(excess));
            energy = khora_vec3_subtract(energy, excess);
        }
        float terms[9];
        polynomial_terms(direction, terms);
        for (int term = 0; term < 9; term++) {
            sums[term] = khora_vec3_add_scaled(sums[term], energy, terms[term]);
        }
    }
    khora_irradiance irradiance = {
        .key_direction = khora_vec3_scale(key_pull, 1 / khora_max(khora_luminance(key_energy), 1e-30f)),
        .key_color = khora_vec3_scale(key_energy, 1 / KHORA_PI),
    };
    // The mean direction is shorter the wider the light. 0.35 fits a round one where it crosses the horizon.
    float spread = 1 - khora_vec3_dot(irradiance.key_direction, irradiance.key_direction);
    irradiance.key_softness = 0.35f * khora_max(spread, 0);
    convolve(sums, irradiance.terms);
    return irradiance;
}

khora_vec3 khora_environment_irradiance(const khora_environment* environment, khora_vec3 normal) {
    const khora_irradiance* irradiance = &environment->irradiance;
    float terms[9];
    polynomial_terms(normal, terms);
    khora_vec3 sum = {0, 0, 0};
    for (int i = 0; i < 9; i++) {
        sum = khora_vec3_add_scaled(sum, irradiance->terms[i], terms[i]);
    }
    float cosine = khora_vec3_dot(normal, irradiance->key_direction);
    float facing = (cosine + sqrtf(khora_lerp(irradiance->key_softness, 1, cosine * cosine))) / 2;
    return khora_vec3_add_scaled(khora_vec3_max(sum, khora_vec3_make(0, 0, 0)), irradiance->key_color, facing);
}
