// Materials, with their textures and samplers.
#include "assets/gltf_reader.h"

#include <float.h>
#include <string.h>

// The objects in which a material's fields are found.
typedef enum section {
    BASE,
    METALLIC,
    STRENGTH,
    IOR,
    SPECULAR,
    CLEARCOAT,
    SHEEN,
    TRANSMISSION,
    VOLUME,
    GLOSSY,
    UNLIT,
    SECTION_COUNT,
} section;

static const char* const extension_names[SECTION_COUNT] = {
    [STRENGTH] = "KHR_materials_emissive_strength",
    [IOR] = "KHR_materials_ior",
    [SPECULAR] = "KHR_materials_specular",
    [CLEARCOAT] = "KHR_materials_clearcoat",
    [SHEEN] = "KHR_materials_sheen",
    [TRANSMISSION] = "KHR_materials_transmission",
    [VOLUME] = "KHR_materials_volume",
    [GLOSSY] = "KHR_materials_pbrSpecularGlossiness",
    [UNLIT] = "KHR_materials_unlit",
};

typedef struct factor_field {
    const char* key;
    section section;
    float most; // And none is below 0.
    size_t offset;
    size_t size;
} factor_field;

#define FIELD(name) offsetof(khora_material, name), sizeof(((khora_material*)nullptr)->name)

static const factor_field factor_fields[] = {
    {"emissiveFactor", BASE, FLT_MAX, FIELD(emissive)},
    {"alphaCutoff", BASE, FLT_MAX, FIELD(alpha_cutoff)},
    {"baseColorFactor", METALLIC, 1, FIELD(color)},
    {"metallicFactor", METALLIC, 1, FIELD(metallic)},
    {"roughnessFactor", METALLIC, 1, FIELD(roughness)},
    {"emissiveStrength", STRENGTH, FLT_MAX, FIELD(emissive_strength)},
    {"ior", IOR, FLT_MAX, FIELD(ior)},
    {"specularFactor", SPECULAR, 1, FIELD(specular)},
    {"specularColorFactor", SPECULAR, FLT_MAX, FIELD(specular_color)},
    {"clearcoatFactor", CLEARCOAT, 1, FIELD(clearcoat)},
    {"clearcoatRoughnessFactor", CLEARCOAT, 1, FIELD(clearcoat_roughness)},
    {"sheenColorFactor", SHEEN, 1, FIELD(sheen_color)},
    {"sheenRoughnessFactor", SHEEN, 1, FIELD(sheen_roughness)},
    {"transmissionFactor", TRANSMISSION, 1, FIELD(transmission)},
    {"thicknessFactor", VOLUME, FLT_MAX, FIELD(thickness)},
    {"attenuationDistance", VOLUME, FLT_MAX, FIELD(attenuation_distance)},
    {"attenuationColor", VOLUME, 1, FIELD(attenuation_color)},
    {"diffuseFactor", GLOSSY, 1, FIELD(color)},
    {"specularFactor", GLOSSY, 1, FIELD(specular_color)},
};

typedef struct texture_field {
    const char* key;
    section section;
    khora_texture_role role;
    khora_color_space color_space;
} texture_field;

static const texture_field texture_fields[] = {
    {"baseColorTexture", METALLIC, KHORA_TEXTURE_COLOR, KHORA_COLOR_SRGB},
    {"metallicRoughnessTexture", METALLIC, KHORA_TEXTURE_METALLIC_ROUGHNESS, KHORA_COLOR_LINEAR},
    {"diffuseTexture", GLOSSY, KHORA_TEXTURE_COLOR, KHORA_COLOR_SRGB},
    {"specularGlossinessTexture", GLOSSY, KHORA_TEXTURE_SPECULAR_COLOR, KHORA_COLOR_SRGB},
    {"specularGlossinessTexture", GLOSSY, KHORA_TEXTURE_METALLIC_ROUGHNESS, KHORA_COLOR_LINEAR},
    {"normalTexture", BASE, KHORA_TEXTURE_NORMAL, KHORA_COLOR_LINEAR},
    {"occlusionTexture", BASE, KHORA_TEXTURE_OCCLUSION, KHORA_COLOR_LINEAR},
    {"emissiveTexture", BASE, KHORA_TEXTURE_EMISSIVE, KHORA_COLOR_SRGB},
    {"specularColorTexture", SPECULAR, KHORA_TEXTURE_SPECULAR_COLOR, KHORA_COLOR_SRGB},
    {"specularTexture", SPECULAR, KHORA_TEXTURE_SPECULAR, KHORA_COLOR_LINEAR},
    {"clearcoatTexture", CLEARCOAT, KHORA_TEXTURE_CLEARCOAT, KHORA_COLOR_LINEAR},
    {"clearcoatRoughnessTexture", CLEARCOAT, KHORA_TEXTURE_CLEARCOAT_ROUGHNESS, KHORA_COLOR_LINEAR},
    {"clearcoatNormalTexture", CLEARCOAT, KHORA_TEXTURE_CLEARCOAT_NORMAL, KHORA_COLOR_LINEAR},
    {"sheenColorTexture", SHEEN, KHORA_TEXTURE_SHEEN_COLOR, KHORA_COLOR_SRGB},
    {"sheenRoughnessTexture", SHEEN, KHORA_TEXTURE_SHEEN_ROUGHNESS, KHORA_COLOR_LINEAR},
    {"transmissionTexture", TRANSMISSION, KHORA_TEXTURE_TRANSMISSION, KHORA_COLOR_LINEAR},
    {"thicknessTexture", VOLUME, KHORA_TEXTURE_THICKNESS, KHORA_COLOR_LINEAR},
};

// One of the file's textures.
typedef struct file_texture {
    int image;
    khora_sampler sampler;
    khora_json json;
    bool warned;
} file_texture;

typedef struct material_reader {
    khora_gltf* gltf;
    file_texture* textures;
    int texture_count;
    khora_json sections[SECTION_COUNT];
    float glossiness;
} material_reader;

static khora_wrap read_wrap(khora_gltf* gltf, khora_json json, const char* key) {
    enum { CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };
    uint64_t mode = khora_gltf_size(gltf, json, key, 0);
    if (mode == CLAMP_TO_EDGE) {
        return KHORA_WRAP_CLAMP;
    }
    return mode == MIRRORED_REPEAT ? KHORA_WRAP_MIRROR : KHORA_WRAP_REPEAT;
}

static khora_sampler read_sampler(khora_gltf* gltf, khora_json json) {
    // In the mipmapped modes, the first word is the filter within a level.
    enum { NEAREST = 9728, LINEAR = 9729, NEAREST_NEAREST = 9984, LINEAR_NEAREST = 9985, NEAREST_LINEAR = 9986 };
    khora_sampler sampler = {.wrap_u = read_wrap(gltf, json, "wrapS"), .wrap_v = read_wrap(gltf, json, "wrapT")};
    if (khora_gltf_size(gltf, json, "magFilter", 0) == NEAREST) {
        sampler.magnify = KHORA_FILTER_NEAREST;
    }
    uint64_t minify = khora_gltf_size(gltf, json, "minFilter", 0);
    if (minify == NEAREST || minify == NEAREST_NEAREST || minify == NEAREST_LINEAR) {
        sampler.minify = KHORA_FILTER_NEAREST;
    }
    if (minify == NEAREST || minify == LINEAR) {
        sampler.mipmaps = KHORA_MIPMAPS_NONE;
    } else if (minify == NEAREST_NEAREST || minify == LINEAR_NEAREST) {
        sampler.mipmaps = KHORA_MIPMAPS_NEAREST;
    }
    return sampler;
}

static void read_file_textures(material_reader* reader) {
    khora_gltf* gltf = reader->gltf;
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "samplers");
    int sampler_count = list.count;
    khora_sampler* samplers = khora_gltf_scratch(gltf, list.count, sizeof *samplers);
    for (int i = 0; khora_gltf_at(gltf, "samplers", i, list.count); i++) {
        samplers[i] = read_sampler(gltf, list.items[i]);
    }
    list = khora_gltf_objects(gltf, gltf->root, "textures");
    file_texture* textures = khora_gltf_scratch(gltf, list.count, sizeof *textures);
    for (int i = 0; khora_gltf_at(gltf, "textures", i, list.count); i++) {
        khora_json webp = khora_gltf_extension(gltf, list.items[i], "EXT_texture_webp");
        int sampler = khora_gltf_index(gltf, list.items[i], "sampler", sampler_count);
        textures[i].image =
            khora_gltf_index(gltf, webp.document != nullptr ? webp : list.items[i], "source", gltf->image_count);
        textures[i].json = list.items[i];
        textures[i].warned = false;
        textures[i].sampler = sampler >= 0 ? samplers[sampler] : (khora_sampler){};
    }
    reader->textures = textures;
    reader->texture_count = list.count;
}

static void read_factor(material_reader* reader, const factor_field* field, khora_material* material) {
    float numbers[4];
    int count = (int)(field->size / sizeof(float));
    if (khora_gltf_numbers(reader->gltf, reader->sections[field->section], field->key, numbers, count)) {
        for (int i = 0; i < count; i++) {
            numbers[i] = khora_clamp(numbers[i], 0, field->most);
        }
        memcpy((char*)material + field->offset, numbers, field->size);
    }
}

static void warn_if_sourceless(material_reader* reader, int index) {
    file_texture* texture = &reader->textures[index];
    if (texture->image < 0 && !texture->warned) {
        const char* name = khora_gltf_name(reader->gltf, texture->json);
        khora_gltf_warn(reader->gltf, "textures[%d]%s%.200s%s has no \"source\"; a placeholder is shown", index,
                        name[0] != '\0' ? " (" : "", name, name[0] != '\0' ? ")" : "");
        texture->warned = true;
    }
}

static void read_texture(material_reader* reader, const texture_field* field, khora_material* material) {
    khora_gltf* gltf = reader->gltf;
    khora_json json = khora_gltf_object(gltf, reader->sections[field->section], field->key);
    int index = json.document != nullptr ? khora_gltf_required_index(gltf, json, "index", reader->texture_count) : -1;
    if (index < 0) {
        return;
    }
    warn_if_sourceless(reader, index);
    bool from_gloss = field->section == GLOSSY && field->role == KHORA_TEXTURE_METALLIC_ROUGHNESS;
    khora_gltf_derived use = {reader->textures[index].image, field->color_space, from_gloss ? reader->glossiness : -1};
    khora_texture* texture = &material->textures[field->role];
    texture->image = khora_part(khora_gltf_use_image(gltf, use));
    texture->sampler = reader->textures[index].sampler;

    khora_json transform = khora_gltf_extension(gltf, json, "KHR_texture_transform");
    uint64_t set = khora_gltf_size(gltf, transform, "texCoord", khora_gltf_size(gltf, json, "texCoord", 0));
    texture->uv_set = set < INT32_MAX ? (int)set : INT32_MAX;
    texture->rotation = khora_gltf_number(gltf, transform, "rotation", 0);
    khora_gltf_numbers(gltf, transform, "offset", &texture->offset, 2);
    khora_gltf_numbers(gltf, transform, "scale", &texture->scale, 2);
}

static float read_texture_factor(material_reader* reader, section where, const char* texture, const char* key) {
    return khora_gltf_number(reader->gltf, khora_gltf_object(reader->gltf, reader->sections[where], texture), key, 1);
}

// A primitive has two UV sets, so a higher one that a material asks for takes the place of one that it does not.
static khora_gltf_uv_sets choose_uv_sets(khora_gltf* gltf, khora_material* material) {
    khora_gltf_uv_sets sets = {.source = {0, 1}};
    bool* taken = sets.taken;
    for (int role = 0; role < KHORA_TEXTURE_ROLE_COUNT; role++) {
        const khora_texture* texture = &material->textures[role];
        if (texture->image.generation != 0 && texture->uv_set < 2) {
            taken[texture->uv_set] = true;
        }
    }
    for (int role = 0; role < KHORA_TEXTURE_ROLE_COUNT; role++) {
        int wanted = material->textures[role].uv_set;
        int slot = sets.source[0] == wanted || (sets.source[1] != wanted && taken[1]) ? 0 : 1;
        if (sets.source[slot] != wanted && taken[slot] && wanted >= 2) {
            khora_gltf_warn(gltf, "it uses more than two UV sets, so set %d stands in for set %d", sets.source[slot],
                            wanted);
        } else if (wanted >= 2) {
            sets.source[slot] = wanted;
            taken[slot] = true;
        }
        material->textures[role].uv_set = wanted >= 2 ? slot : wanted;
    }
    return sets;
}

static bool clashes(const khora_gltf_uv_sets* held, int place, const khora_gltf_uv_sets* wanted, int slot) {
    return held->taken[place] && wanted->taken[slot] && held->source[place] != wanted->source[slot];
}

static void swap_uv_sets(khora_gltf_uv_sets* sets, khora_material* material) {
    const khora_gltf_uv_sets before = *sets;
    for (int slot = 0; slot < 2; slot++) {
        sets->taken[slot] = before.taken[1 - slot];
        sets->source[slot] = sets->taken[slot] ? before.source[1 - slot] : slot;
    }
    for (int role = 0; role < KHORA_TEXTURE_ROLE_COUNT; role++) {
        khora_texture* texture = &material->textures[role];
        texture->uv_set = texture->image.generation != 0 ? 1 - texture->uv_set : 0;
    }
}

static void add_uv_sets(khora_gltf* gltf, khora_gltf_uv_sets* held, uint32_t material) {
    khora_gltf_uv_sets* wanted = &gltf->uv_sets[material];
    bool fits = !clashes(held, 0, wanted, 0) && !clashes(held, 1, wanted, 1);
    bool fits_swapped = !clashes(held, 0, wanted, 1) && !clashes(held, 1, wanted, 0);
    if (!fits && fits_swapped && !wanted->settled) {
        swap_uv_sets(wanted, &gltf->out.materials[material]);
    }
    wanted->settled = true;
    for (int slot = 0; slot < 2; slot++) {
        if (clashes(held, slot, wanted, slot)) {
            khora_gltf_warn(gltf, "its variants need too many UV sets, so set %d stands in for set %d in materials[%u]",
                            held->source[slot], wanted->source[slot], material);
        } else if (wanted->taken[slot]) {
            held->source[slot] = wanted->source[slot];
            held->taken[slot] = true;
        }
    }
}

khora_gltf_uv_sets khora_gltf_uv_sets_of(khora_gltf* gltf, const khora_primitive* primitive) {
    khora_gltf_uv_sets held = {.source = {0, 1}};
    add_uv_sets(gltf, &held, primitive->material.index);
    for (int i = 0; i < primitive->variant_count && khora_gltf_going(gltf); i++) {
        add_uv_sets(gltf, &held, primitive->variants[i].material.index);
    }
    return held;
}

static void find_sections(material_reader* reader, khora_json json) {
    khora_json extensions = khora_gltf_object(reader->gltf, json, "extensions");
    reader->sections[BASE] = json;
    reader->sections[METALLIC] = khora_gltf_object(reader->gltf, json, "pbrMetallicRoughness");
    for (int i = METALLIC + 1; i < SECTION_COUNT; i++) {
        reader->sections[i] = khora_gltf_object(reader->gltf, extensions, extension_names[i]);
    }
    if (reader->sections[GLOSSY].document != nullptr) {
        reader->sections[METALLIC] = reader->sections[SPECULAR] = reader->sections[IOR] = (khora_json){};
    }
    reader->glossiness =
        khora_clamp(khora_gltf_number(reader->gltf, reader->sections[GLOSSY], "glossinessFactor", 1), 0, 1);
}

// Specular-glossiness is a dielectric whose reflectance head on is given directly, not as a multiple of 4%.
static void convert_glossy(const material_reader* reader, khora_material* material) {
    bool textured = material->textures[KHORA_TEXTURE_METALLIC_ROUGHNESS].image.generation != 0;
    material->metallic = 0;
    material->roughness = textured ? 1 : 1 - reader->glossiness;
    material->specular_color = khora_vec3_scale(material->specular_color, 1 / 0.04f);
}

static void read_material(material_reader* reader, khora_json json, khora_material* material) {
    static const char* const alpha_modes[] = {"OPAQUE", "MASK", "BLEND", nullptr};
    khora_gltf* gltf = reader->gltf;
    find_sections(reader, json);
    *material = khora_default_material();
    material->metallic = 1;
    material->roughness = 1;
    material->name = khora_gltf_name(gltf, json);
    material->alpha_mode = (khora_alpha_mode)khora_gltf_choice(gltf, json, "alphaMode", alpha_modes, 0);
    material->double_sided = khora_gltf_flag(gltf, json, "doubleSided");
    material->unlit = reader->sections[UNLIT].document != nullptr;
    material->normal_scale = read_texture_factor(reader, BASE, "normalTexture", "scale");
    material->occlusion_strength = khora_clamp(read_texture_factor(reader, BASE, "occlusionTexture", "strength"), 0, 1);
    material->clearcoat_normal_scale = read_texture_factor(reader, CLEARCOAT, "clearcoatNormalTexture", "scale");
    for (int i = 0; i < KHORA_COUNT(factor_fields); i++) {
        read_factor(reader, &factor_fields[i], material);
    }
    for (int i = 0; i < KHORA_COUNT(texture_fields); i++) {
        read_texture(reader, &texture_fields[i], material);
    }
    if (reader->sections[GLOSSY].document != nullptr) {
        convert_glossy(reader, material);
    }
}

void khora_gltf_read_materials(khora_gltf* gltf) {
    material_reader reader = {.gltf = gltf};
    read_file_textures(&reader);
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "materials");

    // The one after the last is glTF's default, which joins the model if a primitive needs it.
    int count = list.count + 1;
    gltf->out.materials = khora_gltf_allocate(gltf, gltf->out.storage, count, sizeof *gltf->out.materials);
    gltf->uv_sets = khora_gltf_scratch(gltf, count, sizeof *gltf->uv_sets);
    for (int i = 0; khora_gltf_at(gltf, "materials", i, count); i++) {
        read_material(&reader, i < list.count ? list.items[i] : (khora_json){}, &gltf->out.materials[i]);
        gltf->uv_sets[i] = choose_uv_sets(gltf, &gltf->out.materials[i]);
    }
    gltf->model->material_count = list.count;
    gltf->model->counts.materials = (uint64_t)list.count;
}
