// Images, textures and materials. Threads, lifetimes and errors are as in asset_store.h.
#pragma once

#include <khora/asset_store.h>
#include <khora/math.h>

KHORA_BEGIN_DECLARATIONS

typedef enum khora_color_space {
    KHORA_COLOR_SRGB,   ///< Colours. Alpha is linear all the same.
    KHORA_COLOR_LINEAR, ///< Data: normals, roughness, occlusion.
} khora_color_space;

/// Four bytes a pixel (red, green, blue, straight alpha), the top row first, with no gaps.
typedef struct khora_image {
    const char* name; ///< In the store, names are never null.
    uint32_t width;
    uint32_t height;
    const uint8_t* pixels;
    khora_color_space color_space;
} khora_image;

/// Copies an image into the store. The caller holds the result; zero on failure.
KHORA_API khora_asset khora_image_create(khora_assets* assets, const khora_image* image, khora_error* error);

/// Reads a PNG, JPEG or WebP file, and ignores any colour profile in it. The caller holds the result; zero on failure.
KHORA_API khora_asset khora_image_load(khora_assets* assets, const char* path, khora_color_space color_space,
                                       khora_error* error);

/// Replaces an image with a copy of `image`, of any size.
KHORA_API khora_result khora_image_update(khora_assets* assets, khora_asset asset, const khora_image* image,
                                          khora_error* error);

/// The image, or null if the handle does not name one.
KHORA_API const khora_image* khora_image_get(const khora_assets* assets, khora_asset asset);

/// Writes a PNG file. A file already at `path` is replaced only by a whole one. Any thread.
KHORA_API khora_result khora_image_save(const khora_image* image, const char* path, khora_error* error);

typedef enum khora_texture_filter { KHORA_FILTER_LINEAR, KHORA_FILTER_NEAREST } khora_texture_filter;
typedef enum khora_mipmaps { KHORA_MIPMAPS_LINEAR, KHORA_MIPMAPS_NEAREST, KHORA_MIPMAPS_NONE } khora_mipmaps;
typedef enum khora_wrap { KHORA_WRAP_REPEAT, KHORA_WRAP_CLAMP, KHORA_WRAP_MIRROR } khora_wrap;

typedef struct khora_sampler {
    khora_texture_filter magnify;
    khora_texture_filter minify;
    khora_mipmaps mipmaps;
    khora_wrap wrap_u;
    khora_wrap wrap_v;
} khora_sampler;

/// An image as a material uses it. Coordinates are scaled, then rotated, then offset.
typedef struct khora_texture {
    khora_asset image; ///< Zero is no texture.
    khora_sampler sampler;
    int uv_set; ///< 0 or 1.
    khora_vec2 offset;
    khora_vec2 scale; ///< Default (1, 1).
    float rotation;   ///< In radians: (u, v) becomes (u cos + v sin, v cos - u sin).
} khora_texture;

/// What a texture is for, and the channels that it uses. Each multiplies the material's factor.
typedef enum khora_texture_role {
    KHORA_TEXTURE_COLOR,               ///< sRGB, with alpha.
    KHORA_TEXTURE_METALLIC_ROUGHNESS,  ///< Roughness in green, metallic in blue.
    KHORA_TEXTURE_NORMAL,              ///< In tangent space.
    KHORA_TEXTURE_OCCLUSION,           ///< Red.
    KHORA_TEXTURE_EMISSIVE,            ///< sRGB.
    KHORA_TEXTURE_SPECULAR,            ///< Alpha.
    KHORA_TEXTURE_SPECULAR_COLOR,      ///< sRGB.
    KHORA_TEXTURE_CLEARCOAT,           ///< Red.
    KHORA_TEXTURE_CLEARCOAT_ROUGHNESS, ///< Green.
    KHORA_TEXTURE_CLEARCOAT_NORMAL,    ///< In tangent space.
    KHORA_TEXTURE_SHEEN_COLOR,         ///< sRGB.
    KHORA_TEXTURE_SHEEN_ROUGHNESS,     ///< Alpha.
    KHORA_TEXTURE_TRANSMISSION,        ///< Red.
    KHORA_TEXTURE_THICKNESS,           ///< Green.
    KHORA_TEXTURE_ROLE_COUNT,
} khora_texture_role;

typedef enum khora_alpha_mode { KHORA_ALPHA_OPAQUE, KHORA_ALPHA_MASK, KHORA_ALPHA_BLEND } khora_alpha_mode;

/// glTF's metallic-roughness material, with its extensions. Colours are linear. `{.color = {1, 0, 0}}` is red plastic.
typedef struct khora_material {
    const char* name;

    /// Every zero below means zero, not the default. Materials in the store are literal: their defaults are filled in.
    bool literal;

    khora_vec4 color; ///< Default white. An alpha of 0 means 1, so black is {0, 0, 0, 1}.
    float metallic;
    float roughness; ///< Default 0.5.
    khora_vec3 emissive;
    float emissive_strength;  ///< Multiplies `emissive`. Default 1.
    float normal_scale;       ///< Default 1.
    float occlusion_strength; ///< Default 1.

    khora_alpha_mode alpha_mode;
    float alpha_cutoff; ///< Default 0.5.
    bool double_sided;
    bool unlit;

    float ior;                 ///< Index of refraction. Default 1.5.
    float specular;            ///< Default 1.
    khora_vec3 specular_color; ///< Default white.

    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale; ///< Default 1.

    khora_vec3 sheen_color;
    float sheen_roughness;

    float transmission;
    float thickness;              ///< In the mesh's units; 0 is a thin wall.
    float attenuation_distance;   ///< In metres; 0 means that nothing is absorbed, in a literal material too.
    khora_vec3 attenuation_color; ///< What is left of white after that distance. Default white.

    khora_texture textures[KHORA_TEXTURE_ROLE_COUNT];
} khora_material;

/// Copies a material into the store; it holds its images. The caller holds the result; zero on failure.
KHORA_API khora_asset khora_material_create(khora_assets* assets, const khora_material* material, khora_error* error);

/// Replaces a material with a copy of `material`. It allocates nothing unless the name changes.
KHORA_API khora_result khora_material_update(khora_assets* assets, khora_asset asset, const khora_material* material,
                                             khora_error* error);

/// The material, or null if the handle does not name one.
KHORA_API const khora_material* khora_material_get(const khora_assets* assets, khora_asset asset);

/// What to draw with where there is no material: white plastic, literal. Any thread.
KHORA_API khora_material khora_default_material();

KHORA_END_DECLARATIONS
