#include "assets/store.h"
#include "math/exact.h"

#include <string.h>

static void default_number(float* value, float otherwise) {
    *value = khora_or_default(*value, otherwise);
}

static khora_vec3 or_white(khora_vec3 color) {
    return khora_vec3_is_same(color, (khora_vec3){}) ? (khora_vec3){1, 1, 1} : color;
}

static khora_material with_defaults(const khora_material* given) {
    khora_material material = *given;
    material.name = material.name != nullptr ? material.name : "";
    if (material.literal) {
        return material;
    }
    material.literal = true;
    if (material.color.w == 0) {
        material.color = khora_vec4_from(or_white(khora_vec4_xyz(material.color)), 1);
    }
    material.specular_color = or_white(material.specular_color);
    material.attenuation_color = or_white(material.attenuation_color);
    default_number(&material.roughness, 0.5f);
    default_number(&material.emissive_strength, 1);
    default_number(&material.normal_scale, 1);
    default_number(&material.occlusion_strength, 1);
    default_number(&material.alpha_cutoff, 0.5f);
    default_number(&material.ior, 1.5f);
    default_number(&material.specular, 1);
    default_number(&material.clearcoat_normal_scale, 1);
    for (int role = 0; role < KHORA_TEXTURE_ROLE_COUNT; role++) {
        default_number(&material.textures[role].scale.x, 1);
        default_number(&material.textures[role].scale.y, 1);
    }
    return material;
}

khora_material khora_default_material() {
    return with_defaults(&(khora_material){});
}

static bool is_valid_sampler(khora_sampler sampler) {
    return (unsigned)sampler.magnify <= KHORA_FILTER_NEAREST && (unsigned)sampler.minify <= KHORA_FILTER_NEAREST &&
           (unsigned)sampler.mipmaps <= KHORA_MIPMAPS_NONE && (unsigned)sampler.wrap_u <= KHORA_WRAP_MIRROR &&
           (unsigned)sampler.wrap_v <= KHORA_WRAP_MIRROR;
}

static const char* find_fault(const khora_assets* assets, const khora_material* material) {
    for (int role = 0; role < KHORA_TEXTURE_ROLE_COUNT; role++) {
        const khora_texture* texture = &material->textures[role];
        if (!khora_store_accepts(assets, KHORA_ASSET_IMAGE, texture->image)) {
            return "a texture's handle names no image in this store";
        }
        if (texture->uv_set != 0 && texture->uv_set != 1) {
            return "a texture's UV set is neither 0 nor 1";
        }
        if (!is_valid_sampler(texture->sampler)) {
            return "a sampler has an unknown mode";
        }
    }
    return (unsigned)material->alpha_mode > KHORA_ALPHA_BLEND ? "its alpha mode is unknown" : nullptr;
}

static bool check_material(const khora_assets* assets, const khora_material* material, khora_error* error) {
    const char* fault = find_fault(assets, material);
    if (fault != nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "material \"%s\": %s", material->name, fault);
    }
    return fault == nullptr;
}

static khora_asset put_copy(khora_assets* assets, khora_asset_record* record, khora_material* material,
                            khora_error* error) {
    khora_storage* storage = khora_storage_create(&assets->settings.allocator, sizeof *material + 64);
    material->name = khora_storage_text(storage, material->name);
    void* copy = khora_storage_copy(storage, material, sizeof *material);
    return khora_store_put(assets, KHORA_ASSET_MATERIAL, record, copy, storage, error);
}

khora_asset khora_material_create(khora_assets* assets, const khora_material* material, khora_error* error) {
    khora_material filled = with_defaults(material);
    return check_material(assets, &filled, error) ? put_copy(assets, nullptr, &filled, error) : (khora_asset){};
}

khora_result khora_material_update(khora_assets* assets, khora_asset asset, const khora_material* material,
                                   khora_error* error) {
    khora_material filled = with_defaults(material);
    khora_asset_record* record = khora_store_require(assets, KHORA_ASSET_MATERIAL, asset, error);
    if (record == nullptr || !check_material(assets, &filled, error)) {
        return KHORA_ERROR_MISUSE;
    }
    khora_material* stored = record->data;
    if (strcmp(filled.name, stored->name) != 0) {
        return khora_put_result(put_copy(assets, record, &filled, error));
    }
    // The store trades the old images for the new while both can be seen; then the old place is written over.
    filled.name = stored->name;
    khora_store_fill(assets, record, &filled, record->storage);
    *stored = filled;
    record->data = stored;
    khora_store_announce(assets, record);
    return KHORA_OK;
}

const khora_material* khora_material_get(const khora_assets* assets, khora_asset asset) {
    const khora_asset_record* record = khora_store_find(assets, KHORA_ASSET_MATERIAL, asset);
    return record != nullptr ? record->data : nullptr;
}
