// Meshes: the store's arrays as they are, one after another in one buffer, with morph targets apart.
#include "draw/mirror.h"

#include <string.h>

// Walks over all the bytes of a mesh in a fixed order, and sends those that are due. Small arrays share a write.
typedef struct sender {
    const asset_mirror* mirror;
    uint64_t position; // In the walk.
    uint64_t begin;    // The part of the walk to send.
    uint64_t end;
    WGPUBuffer buffer; // Where the bytes go; null while the walk only measures.
    uint64_t offset;
    uint64_t staged_offset;
    size_t staged;
} sender;

static void flush(sender* walk) {
    if (walk->staged > 0) {
        khora_gpu_write(walk->mirror->gpu, walk->buffer, walk->staged_offset, walk->mirror->staging, walk->staged);
        walk->staged = 0;
    }
}

// Returns the array's offset in the buffer.
static uint64_t send(sender* walk, const void* data, uint64_t size) {
    uint64_t from = walk->begin > walk->position ? walk->begin - walk->position : 0;
    uint64_t to = walk->end > walk->position ? walk->end - walk->position : 0;
    to = to < size ? to : size;
    while (from < to) {
        size_t room = STAGING_SIZE - walk->staged;
        size_t part = to - from < room ? (size_t)(to - from) : room;
        walk->staged_offset = walk->staged ? walk->staged_offset : walk->offset + from;
        memcpy(walk->mirror->staging + walk->staged, (const uint8_t*)data + from, part);
        walk->staged += part;
        from += part;
        if (walk->staged == STAGING_SIZE) {
            flush(walk);
        }
    }
    walk->position += size;
    walk->offset += size;
    return walk->offset - size;
}

static void aim(sender* walk, WGPUBuffer buffer) {
    flush(walk);
    walk->buffer = buffer;
    walk->offset = 0;
}

static const void* stream_data(const khora_primitive* primitive, int stream) {
    const void* arrays[STREAM_COUNT] = {primitive->positions, primitive->normals, primitive->tangents,
                                        primitive->uvs[0],    primitive->uvs[1],  primitive->colors,
                                        primitive->joints,    primitive->weights};
    return arrays[stream];
}

// Exporters often give a run of primitives the same vertices, and different indices.
static void send_geometry(sender* walk, const khora_mesh* source, gpu_mesh* mesh) {
    const uint64_t strides[STREAM_COUNT] = {12, 12, 16, 8, 8, 16, 8, 16};
    aim(walk, mesh->buffer);
    for (int i = 0; i < source->primitive_count; i++) {
        const khora_primitive* primitive = &source->primitives[i];
        bool may_share = i > 0 && primitive[-1].vertex_count >= primitive->vertex_count;
        for (int stream = 0; stream < STREAM_COUNT; stream++) {
            const void* data = stream_data(primitive, stream);
            if (may_share && data == stream_data(&primitive[-1], stream)) {
                mesh->primitives[i].streams[stream] = mesh->primitives[i - 1].streams[stream];
            } else if (data) {
                mesh->primitives[i].streams[stream] = send(walk, data, strides[stream] * primitive->vertex_count);
            }
        }
        mesh->primitives[i].indices = send(walk, primitive->indices, (uint64_t)primitive->index_count * 4);
    }
}

// As deform.wgsl reads them: the number of targets, for each where its three arrays start or 0, then the arrays.
static void send_morphs(sender* walk, const khora_primitive* primitive, int target_count, WGPUBuffer buffer) {
    aim(walk, buffer);
    uint32_t count = (uint32_t)target_count;
    send(walk, &count, sizeof count);
    for (int arrays = 0; arrays < 2; arrays++) {
        uint32_t next = 1 + 3 * count;
        for (uint32_t i = 0; i < 3 * count; i++) {
            const khora_morph_target* target = &primitive->targets[i / 3];
            const khora_vec3* data = (const khora_vec3*[]){target->positions, target->normals, target->tangents}[i % 3];
            uint32_t start = data ? next : 0;
            next += data ? 3 * primitive->vertex_count : 0;
            if (!arrays) {
                send(walk, &start, sizeof start);
            } else if (data) {
                send(walk, data, (uint64_t)primitive->vertex_count * sizeof *data);
            }
        }
    }
}

static feature_set primitive_features(const khora_primitive* primitive, int target_count) {
    feature_set features = primitive->normals ? FEATURE(NORMALS) : 0;
    features |= primitive->normals && primitive->tangents ? FEATURE(TANGENTS) : 0;
    features |= primitive->uvs[0] ? FEATURE(UV0) : 0;
    features |= primitive->uvs[1] ? FEATURE(UV1) : 0;
    features |= primitive->colors ? FEATURE(COLORS) : 0;
    features |= primitive->joints ? FEATURE(SKINNED) : 0;
    features |= target_count > 0 && primitive->targets ? FEATURE(MORPHED) : 0;
    features |= primitive->topology == KHORA_LINES ? FEATURE(LINES) : 0;
    return features | (primitive->topology == KHORA_POINTS ? FEATURE(POINTS) : 0);
}

static khora_result create_morphs(const asset_mirror* mirror, const khora_primitive* source, int target_count,
                                  gpu_primitive* primitive, khora_error* error) {
    sender measure = {.mirror = mirror};
    send_morphs(&measure, source, target_count, nullptr);
    khora_result result =
        khora_gpu_reserve_buffer(mirror->gpu, &primitive->morphs, WGPUBufferUsage_Storage, measure.offset, error);
    if (result == KHORA_OK) {
        WGPUBindGroupEntry entry = {.buffer = primitive->morphs, .size = WGPU_WHOLE_SIZE};
        WGPUBindGroupDescriptor desc = {.layout = mirror->no_morphs.layout, .entryCount = 1, .entries = &entry};
        primitive->morph_group = wgpuDeviceCreateBindGroup(khora_gpu_get_info(mirror->gpu)->device, &desc);
    }
    return result;
}

static khora_result create_mesh(const asset_mirror* mirror, const khora_mesh* source, gpu_mesh* mesh,
                                khora_error* error) {
    mesh->primitives = khora_allocate(mirror->allocator, (size_t)source->primitive_count + 1, sizeof *mesh->primitives);
    if (!mesh->primitives) {
        return drawing_out_of_memory(error);
    }
    mesh->primitive_count = source->primitive_count;
    sender measure = {.mirror = mirror};
    send_geometry(&measure, source, mesh);
    khora_result result = khora_gpu_reserve_buffer(
        mirror->gpu, &mesh->buffer, WGPUBufferUsage_Vertex | WGPUBufferUsage_Index, measure.offset + 4, error);
    for (int i = 0; i < source->primitive_count && result == KHORA_OK; i++) {
        const khora_primitive* from = &source->primitives[i];
        gpu_primitive* primitive = &mesh->primitives[i];
        primitive->features = primitive_features(from, source->target_count);
        primitive->bounds = from->bounds;
        primitive->triangles = from->index_count / 3;
        primitive->detail = full_detail(from->index_count);
        if (primitive->features & FEATURE(MORPHED)) {
            result = create_morphs(mirror, from, source->target_count, primitive, error);
        }
    }
    return result;
}

khora_result khora_upload_mesh(asset_mirror* mirror, gpu_mesh* mesh, size_t* budget, khora_error* error) {
    const khora_mesh* source = khora_mesh_get(mirror->assets, mesh->state.asset);
    khora_error fault = {};
    if (!mesh->primitives && create_mesh(mirror, source, mesh, &fault) != KHORA_OK) {
        khora_release_mesh(mirror, mesh);
        return khora_fail(error, fault.code, "mesh \"%s\": %s", source->name, fault.message);
    }

    // A buffer costs about as much to make as this many bytes do to send.
    const size_t overhead = 32 << 10;
    uint64_t allowed = *budget < SIZE_MAX / 2 ? (*budget / 4 + 1) * 4 : UINT64_MAX / 2;
    sender walk = {.mirror = mirror, .begin = mesh->state.sent, .end = mesh->state.sent + allowed};
    send_geometry(&walk, source, mesh);
    for (int i = 0; i < mesh->primitive_count; i++) {
        if (mesh->primitives[i].morphs) {
            send_morphs(&walk, &source->primitives[i], source->target_count, mesh->primitives[i].morphs);
        }
    }
    flush(&walk);
    mesh->state.whole = walk.position <= walk.end;
    mesh->state.sent = mesh->state.whole ? walk.position : walk.end;
    uint64_t spent = mesh->state.sent - walk.begin + overhead;
    *budget -= spent < *budget ? (size_t)spent : *budget;
    if (mesh->state.asset.index < mirror->detail->next_mesh) {
        mirror->detail->next_mesh = mesh->state.asset.index;
    }
    return mesh->state.whole ? KHORA_OK : KHORA_PENDING;
}

void khora_release_mesh(const asset_mirror* mirror, gpu_mesh* mesh) {
    for (int i = 0; i < mesh->primitive_count; i++) {
        gpu_primitive* primitive = &mesh->primitives[i];
        if (primitive->morph_group) {
            wgpuBindGroupRelease(primitive->morph_group);
        }
        khora_gpu_release_buffer(primitive->morphs);
        khora_gpu_release_buffer(primitive->simpler_indices);
    }
    khora_gpu_release_buffer(mesh->buffer);
    khora_release(mirror->allocator, mesh->primitives);
    *mesh = (gpu_mesh){.state = mesh->state, .changed = mesh->changed};
}
