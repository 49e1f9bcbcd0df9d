#include "assets/geometry.h"
#include "assets/store.h"

static bool has_valid_materials(const khora_assets* assets, const khora_primitive* primitive) {
    bool valid = khora_store_accepts(assets, KHORA_ASSET_MATERIAL, primitive->material);
    for (int i = 0; i < primitive->variant_count; i++) {
        valid &= khora_store_accepts(assets, KHORA_ASSET_MATERIAL, primitive->variants[i].material);
    }
    return valid;
}

static uint32_t count_indices(const khora_primitive* primitive) {
    return primitive->indices != nullptr ? primitive->index_count : primitive->vertex_count;
}

static const char* find_fault(const khora_assets* assets, const khora_mesh* mesh, const khora_primitive* primitive) {
    uint32_t index_count = count_indices(primitive);
    if (primitive->positions == nullptr || primitive->vertex_count == 0 || index_count == 0) {
        return "it needs positions, a vertex count, and a count with any indices";
    }
    if ((unsigned)primitive->topology > KHORA_POINTS || index_count % khora_corner_count(primitive->topology) != 0) {
        return "its indices do not make whole triangles, lines or points";
    }
    if (primitive->indices != nullptr &&
        khora_largest_index(primitive->indices, index_count) >= primitive->vertex_count) {
        return "an index is past the last vertex";
    }
    if (!khora_are_finite(primitive->positions, 3 * (size_t)primitive->vertex_count)) {
        return "a position is not finite";
    }
    if ((primitive->joints == nullptr) != (primitive->weights == nullptr)) {
        return "joints and weights come together";
    }
    if (mesh->target_count > 0 && primitive->targets == nullptr) {
        return "it lacks the mesh's morph targets";
    }
    if (primitive->variant_count < 0 || (primitive->variant_count > 0 && primitive->variants == nullptr)) {
        return "its variants do not match their count";
    }
    return has_valid_materials(assets, primitive) ? nullptr : "a handle names no material in this store";
}

static bool check_mesh(const khora_assets* assets, const khora_mesh* mesh, khora_error* error) {
    const char* name = mesh->name != nullptr ? mesh->name : "";
    if (mesh->primitives == nullptr || mesh->primitive_count < 1 || mesh->target_count < 0) {
        khora_fail(error, KHORA_ERROR_MISUSE, "mesh \"%s\" needs primitives, and no negative count", name);
        return false;
    }
    for (int i = 0; i < mesh->primitive_count; i++) {
        const char* fault = find_fault(assets, mesh, &mesh->primitives[i]);
        if (fault != nullptr) {
            khora_fail(error, KHORA_ERROR_MISUSE, "mesh \"%s\", primitive %d: %s", name, i, fault);
            return false;
        }
    }
    return true;
}

#define COPY_ARRAY(storage, array, count) ((array) = khora_storage_copy(storage, array, (size_t)(count) * sizeof *(array)))

static void copy_targets(khora_storage* storage, khora_primitive* primitive, int count) {
    khora_morph_target* targets =
        count > 0 ? khora_storage_copy(storage, primitive->targets, (size_t)count * sizeof *targets) : nullptr;
    primitive->targets = targets;
    for (int i = 0; targets != nullptr && i < count; i++) {
        if (targets[i].positions != nullptr) {
            khora_box offsets = khora_points_bounds(targets[i].positions, primitive->vertex_count);
            primitive->bounds = khora_morphed_bounds(primitive->bounds, offsets);
        }
        COPY_ARRAY(storage, targets[i].positions, primitive->vertex_count);
        COPY_ARRAY(storage, targets[i].normals, primitive->vertex_count);
        COPY_ARRAY(storage, targets[i].tangents, primitive->vertex_count);
    }
}

static void copy_indices(khora_storage* storage, khora_primitive* primitive) {
    primitive->index_count = count_indices(primitive);
    if (primitive->indices != nullptr) {
        COPY_ARRAY(storage, primitive->indices, primitive->index_count);
        return;
    }
    uint32_t* indices = khora_storage_allocate(storage, primitive->index_count * sizeof *indices);
    if (indices != nullptr) {
        khora_count_up(indices, primitive->index_count);
    }
    primitive->indices = indices;
}

static void copy_arrays(khora_storage* storage, khora_primitive* primitive, int target_count) {
    uint32_t count = primitive->vertex_count;
    primitive->bounds = khora_points_bounds(primitive->positions, count);
    primitive->joint_limit = primitive->joints != nullptr ? khora_joint_limit(primitive->joints, count) : 0;
    copy_indices(storage, primitive);
    copy_targets(storage, primitive, target_count);
    COPY_ARRAY(storage, primitive->positions, count);
    COPY_ARRAY(storage, primitive->normals, count);
    COPY_ARRAY(storage, primitive->tangents, count);
    COPY_ARRAY(storage, primitive->uvs[0], count);
    COPY_ARRAY(storage, primitive->uvs[1], count);
    COPY_ARRAY(storage, primitive->colors, count);
    COPY_ARRAY(storage, primitive->joints, count);
    COPY_ARRAY(storage, primitive->weights, count);
    COPY_ARRAY(storage, primitive->variants, primitive->variant_count);
}

static khora_asset put_copy(khora_assets* assets, khora_asset_record* record, const khora_mesh* mesh,
                            khora_error* error) {
    khora_storage* storage = khora_storage_create(&assets->settings.allocator, 512);
    khora_primitive* primitives =
        khora_storage_copy(storage, mesh->primitives, (size_t)mesh->primitive_count * sizeof *primitives);
    float* weights = khora_storage_allocate(storage, (size_t)mesh->target_count * sizeof *weights);
    khora_mesh copy = *mesh;
    copy.name = khora_storage_text(storage, mesh->name);
    copy.primitives = primitives;
    copy.weights = mesh->target_count > 0 ? weights : nullptr;
    copy.bounds = khora_box_empty();
    for (int i = 0; weights != nullptr && i < mesh->target_count; i++) {
        weights[i] = mesh->weights != nullptr ? mesh->weights[i] : 0;
    }
    for (int i = 0; primitives != nullptr && i < mesh->primitive_count; i++) {
        copy_arrays(storage, &primitives[i], mesh->target_count);
        copy.bounds = khora_box_union(copy.bounds, primitives[i].bounds);
    }
    void* stored = khora_storage_copy(storage, &copy, sizeof copy);
    return khora_store_put(assets, KHORA_ASSET_MESH, record, stored, storage, error);
}

khora_asset khora_mesh_create(khora_assets* assets, const khora_mesh* mesh, khora_error* error) {
    return check_mesh(assets, mesh, error) ? put_copy(assets, nullptr, mesh, error) : (khora_asset){};
}

khora_result khora_mesh_update(khora_assets* assets, khora_asset asset, const khora_mesh* mesh, khora_error* error) {
    khora_asset_record* record = khora_store_require(assets, KHORA_ASSET_MESH, asset, error);
    if (record == nullptr || !check_mesh(assets, mesh, error)) {
        return KHORA_ERROR_MISUSE;
    }
    return khora_put_result(put_copy(assets, record, mesh, error));
}

const khora_mesh* khora_mesh_get(const khora_assets* assets, khora_asset asset) {
    const khora_asset_record* record = khora_store_find(assets, KHORA_ASSET_MESH, asset);
    return record != nullptr ? record->data : nullptr;
}

khora_asset khora_primitive_material(const khora_primitive* primitive, int variant) {
    for (int i = 0; variant > 0 && i < primitive->variant_count; i++) {
        if (primitive->variants[i].variant == variant) {
            return primitive->variants[i].material;
        }
    }
    return primitive->material;
}
