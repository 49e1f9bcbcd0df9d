// The table of kinds: counted, and found by hashing.
#include "draw/drawing.h"

#include <string.h>

static uint32_t* bucket_of(const kind_table* kinds, const kind_key* key) {
    uint64_t mixed = ((uint64_t)key->mesh.index << 32 | key->material.index) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ ((uint64_t)key->primitive << 4 | key->flags)) * 0x9E3779B97F4A7C15U;
    return &kinds->buckets[(mixed >> 32) & (kinds->bucket_count - 1)];
}

static void link_kind(kind_table* kinds, uint32_t index) {
    uint32_t* bucket = bucket_of(kinds, &kinds->items[index].key);
    kinds->items[index].next = *bucket;
    *bucket = index;
}

static bool make_room(kind_table* kinds, const khora_allocator* allocator) {
    if (kinds->first_free != NO_INDEX) {
        return true;
    }
    if (!KHORA_RESERVE(allocator, kinds->items, kinds->capacity, kinds->count + 1)) {
        return false;
    }
    if (kinds->count >= kinds->bucket_count) {
        size_t count = kinds->bucket_count ? kinds->bucket_count * 2 : 64;
        uint32_t* buckets = khora_allocate_uninitialized(allocator, count, sizeof *buckets);
        if (!buckets) {
            return false;
        }
        khora_release(allocator, kinds->buckets);
        kinds->buckets = memset(buckets, 0xFF, count * sizeof *buckets);
        kinds->bucket_count = count;
        for (uint32_t i = 0; i < kinds->count; i++) {
            link_kind(kinds, i);
        }
    }
    kinds->first_free = (uint32_t)kinds->count++;
    kinds->items[kinds->first_free].next = NO_INDEX;
    return true;
}

uint32_t khora_acquire_kind(khora_drawing* drawing, const kind_key* key) {
    kind_table* kinds = &drawing->kinds;
    uint32_t index = kinds->buckets ? *bucket_of(kinds, key) : NO_INDEX;
    while (index != NO_INDEX && memcmp(&kinds->items[index].key, key, sizeof *key) != 0) {
        index = kinds->items[index].next;
    }
    if (index == NO_INDEX) {
        if (!make_room(kinds, &drawing->allocator)) {
            return NO_INDEX;
        }
        index = kinds->first_free;
        kinds->first_free = kinds->items[index].next;
        kinds->items[index] = (object_kind){.key = *key, .variant = NO_INDEX};
        link_kind(kinds, index);
        kinds->unresolved = true;
    }
    kinds->items[index].users++;
    return index;
}

void khora_release_kind(kind_table* kinds, uint32_t index) {
    object_kind* kind = &kinds->items[index];
    if (--kind->users > 0) {
        return;
    }
    uint32_t* link = bucket_of(kinds, &kind->key);
    while (*link != index) {
        link = &kinds->items[*link].next;
    }
    *link = kind->next;
    *kind = (object_kind){.next = kinds->first_free};
    kinds->first_free = index;
}

// A shader is given only what both the mesh has and the material uses.
static feature_set combine_features(feature_set mesh, feature_set material, uint32_t flags) {
    const feature_set uvs = FEATURE(UV0) | FEATURE(UV1);
    feature_set features = ((mesh | material) & ~uvs) | (mesh & material & uvs);
    if (!(flags & KIND_SKINNED)) {
        features &= ~FEATURE(SKINNED);
    }
    if (!(flags & KIND_MORPHED)) {
        features &= ~FEATURE(MORPHED);
    }
    bool triangles = !(features & (FEATURE(LINES) | FEATURE(POINTS)));
    if (triangles && (flags & KIND_MIRRORED)) {
        features |= FEATURE(MIRRORED);
    }
    if (!triangles && !(features & (FEATURE(NORMALS) | FEATURE(UNLIT)))) {
        features |= FEATURE(UNLIT) | FEATURE(FACELESS);
    }
    if (features & FEATURE(UNLIT)) {
        features &= ~(FEATURE(NORMALS) | FEATURE(CLEARCOAT) | FEATURE(SHEEN) | FEATURE(TRANSMISSION) | FEATURE(VOLUME));
    }
    if (!(features & FEATURE(NORMALS)) || !(features & (TEXTURE(NORMAL) | TEXTURE(CLEARCOAT_NORMAL)))) {
        features &= ~FEATURE(TANGENTS);
    }
    return features;
}

static khora_result resolve_kind(khora_drawing* drawing, object_kind* kind, khora_error* error) {
    const gpu_primitive* primitive = kind_primitive(drawing, kind);
    const gpu_material* material = khora_find_material(&drawing->mirror, kind->key.material);
    feature_set features = combine_features(primitive->features, material->features, kind->key.flags);
    kind->drawable = false;
    kind->variant = khora_find_variant(drawing, features, material->group.layout, error);
    if (kind->variant == NO_INDEX) {
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    kind->triangles = primitive->triangles;
    kind->layer = features & FEATURE(BLEND) ? KHORA_LAYER_BLENDED : KHORA_LAYER_OPAQUE;
    kind->layer = features & FEATURE(TRANSMISSION) ? KHORA_LAYER_TRANSMISSIVE : kind->layer;
    drawing->scene.has_transmission |= kind->layer == KHORA_LAYER_TRANSMISSIVE;
    return KHORA_OK;
}

static void update_readiness(khora_drawing* drawing, object_kind* kind) {
    const shader_variant* variant = &drawing->variants[kind->variant];
    kind->drawable = variant->ready;
    kind->casts = variant->ready && kind->layer == KHORA_LAYER_OPAQUE && !(kind->key.flags & KIND_NO_SHADOW) &&
                  !(variant->features & (FEATURE(LINES) | FEATURE(POINTS)));
    kind->casts_outline = !(variant->features & (FEATURE(MASK) | FEATURE(SKINNED) | FEATURE(MORPHED)));
}

static khora_result find_variants(khora_drawing* drawing, bool* reshaped, khora_error* error) {
    kind_table* kinds = &drawing->kinds;
    for (size_t i = 0; i < kinds->count; i++) {
        object_kind* kind = &kinds->items[i];
        uint32_t before = kind->variant;
        if (kind->users > 0 && (before == NO_INDEX || drawing->mirror.features_changed)) {
            khora_result result = resolve_kind(drawing, kind, error);
            if (result != KHORA_OK) {
                return result;
            }
            *reshaped |= before != NO_INDEX && before != kind->variant;
        }
    }
    return KHORA_OK;
}

khora_result khora_resolve_kinds(khora_drawing* drawing, khora_error* error) {
    kind_table* kinds = &drawing->kinds;
    bool unresolved = kinds->unresolved || drawing->mirror.features_changed;
    bool reshaped = drawing->mirror.masks_changed;
    khora_result result = unresolved ? find_variants(drawing, &reshaped, error) : KHORA_OK;
    if (result != KHORA_OK) {
        return result;
    }
    khora_error fault;
    if (!drawing->streaming && khora_gpu_build_pipelines(drawing->gpu, &fault) != KHORA_OK) {
        khora_log(&drawing->logger, KHORA_LOG_ERROR, "%s", fault.message);
    }
    bool readied = khora_check_variants(drawing);
    for (size_t i = 0; i < kinds->count && (unresolved || readied); i++) {
        if (kinds->items[i].users > 0) {
            update_readiness(drawing, &kinds->items[i]);
        }
    }
    drawing->scene.kinds += readied;
    if (reshaped || readied) {
        khora_note_change(drawing, drawing->scene.bounds);
    }
    kinds->unresolved = false;
    drawing->mirror.features_changed = false;
    drawing->mirror.masks_changed = false;
    return KHORA_OK;
}
