// Moving a decoded model into the store. Nothing is copied: the records take a hold on the decoder's storage.
#include "assets/loads.h"

khora_model_parts khora_parts_of(const khora_model* model, int kind) {
    if (model == nullptr) {
        return (khora_model_parts){};
    }
    if (kind == KHORA_ASSET_IMAGE) {
        return (khora_model_parts){model->images, model->image_count};
    }
    if (kind == KHORA_ASSET_MATERIAL) {
        return (khora_model_parts){model->materials, model->material_count};
    }
    return (khora_model_parts){model->meshes, model->mesh_count};
}

static void resolve(khora_asset* reference, const khora_asset* handles) {
    if (reference->generation != 0) {
        *reference = handles[reference->index];
    }
}

static void resolve_references(khora_decoded_model* decoded) {
    for (int i = 0; i < decoded->model->material_count; i++) {
        for (int role = 0; role < KHORA_TEXTURE_ROLE_COUNT; role++) {
            resolve(&decoded->materials[i].textures[role].image, decoded->handles[KHORA_ASSET_IMAGE]);
        }
    }
    for (size_t i = 0; i < decoded->primitive_count; i++) {
        resolve(&decoded->primitives[i].material, decoded->handles[KHORA_ASSET_MATERIAL]);
    }
    for (size_t i = 0; i < decoded->variant_count; i++) {
        resolve(&decoded->variants[i].material, decoded->handles[KHORA_ASSET_MATERIAL]);
    }
}

static void* part_data(const khora_decoded_model* decoded, int kind, int index) {
    if (kind == KHORA_ASSET_IMAGE) {
        return &decoded->images[index];
    }
    return kind == KHORA_ASSET_MATERIAL ? (void*)&decoded->materials[index] : (void*)&decoded->meshes[index];
}

khora_result khora_commit_model(khora_assets* assets, khora_asset_record* record, khora_decoded_model* decoded,
                                khora_error* error) {
    int counts[KHORA_ASSET_MODEL];
    for (int kind = 0; kind < KHORA_ASSET_MODEL; kind++) {
        counts[kind] = khora_parts_of(decoded->model, kind).count;
        if (!khora_store_make_room(assets, (khora_asset_kind)kind, (size_t)counts[kind])) {
            return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory", decoded->model->path);
        }
    }
    for (int kind = 0; kind < KHORA_ASSET_MODEL; kind++) {
        khora_model_parts old = khora_parts_of(record->data, kind);
        for (int i = 0; i < counts[kind]; i++) {
            bool kept = i < old.count && khora_asset_is_valid(assets, old.handles[i]);
            decoded->handles[kind][i] = kept ? khora_asset_retain(assets, old.handles[i])
                                             : khora_store_add(assets, (khora_asset_kind)kind)->handle;
        }
    }
    resolve_references(decoded);
    khora_store_fill(assets, record, decoded->model, decoded->storage);
    for (int kind = 0; kind < KHORA_ASSET_MODEL; kind++) {
        for (int i = 0; i < counts[kind]; i++) {
            khora_asset handle = decoded->handles[kind][i];
            khora_asset_record* part = khora_store_find(assets, (khora_asset_kind)kind, handle);
            khora_store_fill(assets, part, part_data(decoded, kind, i), decoded->storage);
            khora_asset_release(assets, handle); // The model holds it now.
        }
    }
    return KHORA_OK;
}
