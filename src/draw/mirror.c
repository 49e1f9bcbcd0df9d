// Following the store's changes, and taking streamed assets a piece at a time.
#include "draw/mirror.h"

static khora_result open_stand_ins(asset_mirror* mirror, khora_error* error) {
    khora_gpu_texture_desc white = {.format = WGPUTextureFormat_RGBA8Unorm,
                                    .width = 1,
                                    .height = 1,
                                    .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst};
    khora_result result = khora_gpu_create_texture(mirror->gpu, &white, &mirror->white, error);
    if (result != KHORA_OK) {
        return result;
    }
    uint32_t pixel = UINT32_MAX;
    wgpuQueueWriteTexture(khora_gpu_get_info(mirror->gpu)->queue,
                          &(WGPUTexelCopyTextureInfo){.texture = mirror->white.handle}, &pixel, sizeof pixel,
                          &(WGPUTexelCopyBufferLayout){0, sizeof pixel, 1}, &(WGPUExtent3D){1, 1, 1});

    WGPUBindGroupLayout layout = khora_gpu_layout(mirror->gpu, (khora_binding_kind[]){KHORA_BIND_STORAGE}, 1);
    WGPUBuffer empty = nullptr;
    result = layout ? khora_gpu_reserve_buffer(mirror->gpu, &empty, WGPUBufferUsage_Storage, 16, error)
                    : drawing_out_of_memory(error);
    if (result != KHORA_OK) {
        return result;
    }
    khora_gpu_bind(mirror->gpu, &mirror->no_morphs, layout, &(khora_binding){.buffer = empty}, 1);
    khora_gpu_release_buffer(empty);
    return khora_upload_material(mirror, &mirror->default_material, error);
}

khora_result khora_open_mirror(asset_mirror* mirror, khora_error* error) {
    mirror->staging = khora_allocate_uninitialized(mirror->allocator, STAGING_SIZE, 1);
    mirror->detail = khora_allocate(mirror->allocator, 1, sizeof *mirror->detail);
    khora_pipeline_desc desc = {
        .shader = "draw/mipmap.wgsl",
        .groups = {khora_gpu_layout(mirror->gpu, (khora_binding_kind[]){KHORA_BIND_TEXTURE, KHORA_BIND_SAMPLER}, 2)},
    };
    for (int srgb = 0; srgb < 2; srgb++) {
        desc.color_format = srgb ? WGPUTextureFormat_RGBA8UnormSrgb : WGPUTextureFormat_RGBA8Unorm;
        mirror->mipmap_pipelines[srgb] = khora_gpu_pipeline(mirror->gpu, &desc, error);
    }
    if (!mirror->staging || !mirror->detail || !desc.groups[0] || !mirror->mipmap_pipelines[0] ||
        !mirror->mipmap_pipelines[1]) {
        return drawing_out_of_memory(error);
    }
    khora_open_mipmaps(mirror);
    return open_stand_ins(mirror, error);
}

void khora_close_mirror(asset_mirror* mirror) {
    khora_stop_detail(mirror);
    for (size_t i = 0; i < mirror->image_capacity; i++) {
        khora_gpu_release_texture(&mirror->images[i].texture);
    }
    for (size_t i = 0; i < mirror->material_capacity; i++) {
        khora_release_material(&mirror->materials[i]);
    }
    for (size_t i = 0; i < mirror->mesh_capacity; i++) {
        khora_release_mesh(mirror, &mirror->meshes[i]);
    }
    khora_release_material(&mirror->default_material);
    khora_gpu_release_texture(&mirror->white);
    khora_gpu_release_group(&mirror->no_morphs);
    khora_release(mirror->allocator, mirror->images);
    khora_release(mirror->allocator, mirror->materials);
    khora_release(mirror->allocator, mirror->meshes);
    khora_release(mirror->allocator, mirror->staging);
    khora_release(mirror->allocator, mirror->detail);
}

static bool is_copy_of(const copy_state* state, khora_asset asset) {
    return state->whole && state->asset.generation == asset.generation;
}

const gpu_image* khora_find_image(const asset_mirror* mirror, khora_asset asset) {
    bool found = asset.index < mirror->image_capacity && is_copy_of(&mirror->images[asset.index].state, asset);
    return found ? &mirror->images[asset.index] : nullptr;
}

const gpu_material* khora_find_material(const asset_mirror* mirror, khora_asset asset) {
    bool found = asset.index < mirror->material_capacity && is_copy_of(&mirror->materials[asset.index].state, asset);
    return found ? &mirror->materials[asset.index] : &mirror->default_material;
}

const gpu_mesh* khora_find_mesh(const asset_mirror* mirror, khora_asset asset) {
    bool found = asset.index < mirror->mesh_capacity && is_copy_of(&mirror->meshes[asset.index].state, asset);
    return found ? &mirror->meshes[asset.index] : nullptr;
}

// Starts the copy afresh if it is of something else, and says whether it did.
static bool restart(copy_state* state, const khora_asset_change* change) {
    if (state->version == change->version) {
        return false;
    }
    *state = (copy_state){.asset = change->asset, .version = change->version};
    return true;
}

static khora_result follow_image(asset_mirror* mirror, const khora_asset_change* change, size_t* budget,
                                 khora_error* error) {
    if (!KHORA_RESERVE(mirror->allocator, mirror->images, mirror->image_capacity, change->asset.index + 1)) {
        return drawing_out_of_memory(error);
    }
    gpu_image* image = &mirror->images[change->asset.index];
    if (restart(&image->state, change) && change->version == 0) {
        khora_gpu_release_texture(&image->texture);
        image->needs_mipmaps = false;
    }
    return image->state.whole || change->version == 0 ? KHORA_OK : khora_upload_image(mirror, image, budget, error);
}

static khora_result follow_material(asset_mirror* mirror, const khora_asset_change* change, khora_error* error) {
    if (!KHORA_RESERVE(mirror->allocator, mirror->materials, mirror->material_capacity, change->asset.index + 1)) {
        return drawing_out_of_memory(error);
    }
    gpu_material* material = &mirror->materials[change->asset.index];
    bool updated = is_copy_of(&material->state, change->asset);
    feature_set before = material->features;
    if (!restart(&material->state, change) && material->state.whole) {
        return KHORA_OK;
    }
    khora_result result = KHORA_OK;
    if (change->version == 0) {
        khora_release_material(material);
    } else {
        result = khora_upload_material(mirror, material, error);
    }
    mirror->features_changed |= !updated || !material->state.whole || material->features != before;
    mirror->masks_changed |= updated && (material->features & FEATURE(MASK));
    return result;
}

static khora_result follow_mesh(asset_mirror* mirror, const khora_asset_change* change, size_t* budget,
                                khora_error* error) {
    if (!KHORA_RESERVE(mirror->allocator, mirror->meshes, mirror->mesh_capacity, change->asset.index + 1)) {
        return drawing_out_of_memory(error);
    }
    gpu_mesh* mesh = &mirror->meshes[change->asset.index];
    if (restart(&mesh->state, change)) {
        khora_release_mesh(mirror, mesh);
    } else if (mesh->state.whole) {
        return KHORA_OK;
    }
    mesh->changed = true;
    mirror->meshes_changed = true;
    return change->version == 0 ? KHORA_OK : khora_upload_mesh(mirror, mesh, budget, error);
}

static khora_result follow(asset_mirror* mirror, const khora_asset_change* change, size_t* budget, khora_error* error) {
    switch (change->kind) {
    case KHORA_ASSET_IMAGE:
        return follow_image(mirror, change, budget, error);
    case KHORA_ASSET_MATERIAL:
        *budget -= *budget < 1024 ? *budget : 1024;
        return follow_material(mirror, change, error);
    case KHORA_ASSET_MESH:
        return follow_mesh(mirror, change, budget, error);
    default:
        return KHORA_OK;
    }
}

khora_result khora_upload_asset(void* state, khora_asset_kind kind, khora_asset asset, size_t* budget,
                                khora_error* error) {
    asset_mirror* mirror = state;
    khora_asset_change change = {asset, kind, khora_asset_version(mirror->assets, asset)};
    return follow(mirror, &change, budget, error);
}

static khora_result rebind_materials(asset_mirror* mirror, khora_error* error) {
    khora_result result = KHORA_OK;
    for (size_t i = 0; i < mirror->material_capacity && result == KHORA_OK; i++) {
        gpu_material* material = &mirror->materials[i];
        if (material->state.whole && (material->features & ALL_TEXTURES)) {
            result = khora_bind_material(mirror, material, error);
        }
    }
    return result;
}

// Memory may run short for a moment, so that fails the frame and the next tries again. An asset that still cannot be
// copied is logged and left out, so that the rest of the scene is drawn.
static khora_result follow_changes(asset_mirror* mirror, khora_error* error) {
    khora_asset_cursor next = mirror->cursor;
    for (khora_asset_change change; khora_next_asset_change(mirror->assets, &next, &change);) {
        size_t budget = SIZE_MAX;
        khora_error fault;
        khora_result result = follow(mirror, &change, &budget, &fault);
        mirror->retrying = result == KHORA_ERROR_OUT_OF_MEMORY && !mirror->retrying;
        if (mirror->retrying) {
            return khora_fail(error, result, "%s", fault.message);
        }
        if (result != KHORA_OK) {
            khora_log(mirror->logger, KHORA_LOG_ERROR, "%s", fault.message);
        }
        mirror->cursor = next;
    }
    mirror->cursor = next;
    return KHORA_OK;
}

khora_result khora_update_mirror(asset_mirror* mirror, khora_error* error) {
    khora_result result = follow_changes(mirror, error);
    if (result != KHORA_OK || !mirror->images_changed) {
        return result;
    }
    result = khora_make_mipmaps(mirror, error);
    if (result == KHORA_OK) {
        result = rebind_materials(mirror, error);
    }
    mirror->images_changed = result != KHORA_OK;
    return result;
}
