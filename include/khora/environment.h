// Environment light: the sky or a panorama, which lights the scene from far away and fills the background.
//
// An environment never changes once it is made, and making one needs no GPU. Show one by putting it in the
// `khora_render_settings`. Any thread may call these functions. Colours are linear radiance, in glTF's light units.
//
// Errors: KHORA_ERROR_FORMAT for a damaged file or an empty panorama, KHORA_ERROR_UNSUPPORTED for a kind of file that
// is not read, and KHORA_ERROR_LIMIT for one that is too large.
#pragma once

#include <khora/math.h>
#include <khora/pool.h>

KHORA_BEGIN_DECLARATIONS

#define KHORA_MAX_PANORAMA_WIDTH 32768
#define KHORA_MAX_PANORAMA_HEIGHT 16384

typedef struct khora_environment khora_environment;

/// The built-in sky. Here zero means zero, so start from `khora_day_sky` or `khora_night_sky`.
typedef struct khora_sky {
    khora_vec3 zenith;
    khora_vec3 horizon;
    khora_vec3 ground;

    khora_vec3 sun_direction; ///< Towards the sun or moon; any length.
    khora_vec3 sun_glow;      ///< The bright patch of sky around it, which lights the scene softly.
    khora_vec3 sun_disc;      ///< Seen in the background only. For sunlight with shadows, add a directional light.
    float sun_radius;         ///< Of the disc, in radians.

    float cloud_cover; ///< From 0 to 1.
    khora_vec3 cloud_color;
    float stars; ///< The radiance of the brightest; seen in the background only.
} khora_sky;

/// A fair day, whose light is close to white.
KHORA_API khora_sky khora_day_sky();

/// Stars and a moon, and just enough light to see shapes by.
KHORA_API khora_sky khora_night_sky();

/// An equirectangular picture: the top row looks along +Y, the centre along +X, and +Z is a quarter to its right.
typedef struct khora_panorama {
    uint32_t width;
    uint32_t height;
    const khora_vec3* pixels; ///< The top row first. Negative and non-finite values count as 0.
} khora_panorama;

typedef struct khora_environment_desc {
    khora_pool* pool; ///< Shares the filtering. Optional, and borrowed for the call.
    khora_allocator allocator;
} khora_environment_desc;

// Each of these four returns an environment that the caller owns, or null on failure. `desc` may be null.

/// A null `sky` is `khora_day_sky`.
KHORA_API khora_environment* khora_environment_from_sky(const khora_sky* sky, const khora_environment_desc* desc,
                                                        khora_error* error);

KHORA_API khora_environment* khora_environment_from_panorama(const khora_panorama* panorama,
                                                             const khora_environment_desc* desc, khora_error* error);

/// Reads a panorama from a Radiance .hdr file. As in other viewers, an EXPOSURE line is ignored.
KHORA_API khora_environment* khora_environment_load(const char* path, const khora_environment_desc* desc,
                                                    khora_error* error);

/// As `khora_environment_load`, from bytes that are borrowed for the call. `name` stands for them in messages.
KHORA_API khora_environment* khora_environment_decode(const char* name, const void* bytes, size_t size,
                                                      const khora_environment_desc* desc, khora_error* error);

/// Frees an environment that no settings still point to.
KHORA_API void khora_environment_destroy(khora_environment* environment);

/// What a surface of that roughness reflects from around `direction`, at the nearest stored texel and roughness.
KHORA_API khora_vec3 khora_environment_radiance(const khora_environment* environment, khora_vec3 direction,
                                                float roughness);

/// The radiance of a white, perfectly diffuse surface with that unit normal: the irradiance over pi.
KHORA_API khora_vec3 khora_environment_irradiance(const khora_environment* environment, khora_vec3 normal);

KHORA_END_DECLARATIONS
