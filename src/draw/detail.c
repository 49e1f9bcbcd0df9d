// Simpler versions of meshes, made by a background job once a lane has asked for less than full detail.
#include "draw/mirror.h"

#include <string.h>

enum {
    FEWEST_TRIANGLES = 64,    // A level is not made from fewer.
    JOB_BYTES = 1 << 20,      // Copied for the job in one frame, or one primitive if that is more.
    LEVEL_SHARE_IN_FIFTHS = 3 // A level that keeps more than this of the one before is not worth having.
};

// A level is written after the others, and needs as much room there as the one that it is made from.
static size_t index_room(uint32_t index_count) {
    return (size_t)index_count * 3;
}

static bool add_level(detail_work* work) {
    const detail_level* last = &work->levels[work->level_count - 1];
    if (last->index_count < 3 * FEWEST_TRIANGLES) {
        return false;
    }
    khora_primitive source = {
        .vertex_count = work->vertex_count,
        .positions = work->positions,
        .index_count = last->index_count,
        .indices = work->indices + last->first_index,
    };
    detail_level next = {.first_index = last->first_index + last->index_count};
    float moved = 0;
    next.index_count =
        khora_primitive_simplify(&source, last->index_count / 5 * 2, work->indices + next.first_index, &moved);
    next.error = last->error + moved / work->radius;
    bool worthwhile = next.index_count > 0 && next.index_count <= last->index_count / 5 * LEVEL_SHARE_IN_FIFTHS;
    if (worthwhile) {
        work->levels[work->level_count++] = next;
    }
    return worthwhile && work->level_count < DETAIL_LEVELS;
}

static void simplify(void* state, khora_pool* pool) {
    (void)pool; // One thread is enough, and leaves the others to the frame.
    detail_maker* maker = state;
    for (size_t i = 0; i < maker->work_count; i++) {
        while (!atomic_load(&maker->cancelled) && add_level(&maker->work[i])) {
        }
    }
}

static void keep_levels(const asset_mirror* mirror, const detail_work* work) {
    gpu_mesh* mesh = &mirror->meshes[work->mesh];
    if (mesh->state.version != work->version || work->level_count == 1) {
        return;
    }
    gpu_primitive* primitive = &mesh->primitives[work->primitive];
    const detail_level* last = &work->levels[work->level_count - 1];
    uint32_t first = work->levels[1].first_index;
    size_t size = (size_t)(last->first_index + last->index_count - first) * sizeof(uint32_t);
    primitive->simpler_indices = khora_gpu_create_buffer(mirror->gpu, WGPUBufferUsage_Index, size, nullptr);
    if (!primitive->simpler_indices) {
        return;
    }
    khora_gpu_write(mirror->gpu, primitive->simpler_indices, 0, work->indices + first, size);
    for (int level = 1; level < work->level_count; level++) {
        primitive->levels[level] = work->levels[level];
        primitive->levels[level].first_index -= first;
    }
    primitive->level_count = work->level_count;
}

static void collect(const asset_mirror* mirror, bool keep) {
    detail_maker* maker = mirror->detail;
    for (size_t i = 0; i < maker->work_count; i++) {
        if (keep) {
            keep_levels(mirror, &maker->work[i]);
        }
        khora_release(mirror->allocator, maker->work[i].positions);
    }
    maker->work_count = 0;
}

// Returns the bytes copied. Without memory for the copy, the primitive just stays at full detail.
static size_t add_work(const asset_mirror* mirror, const gpu_mesh* mesh, int index) {
    detail_maker* maker = mirror->detail;
    const khora_primitive* source = &khora_mesh_get(mirror->assets, mesh->state.asset)->primitives[index];
    float radius = khora_vec3_length(khora_box_extent(source->bounds));
    if (source->topology != KHORA_TRIANGLES || source->index_count < 3 * FEWEST_TRIANGLES || !(radius > 0) ||
        source->index_count > UINT32_MAX / 3 ||
        !KHORA_RESERVE(mirror->allocator, maker->work, maker->work_capacity, maker->work_count + 1)) {
        return 0;
    }
    size_t floats = (size_t)source->vertex_count * 3;
    khora_vec3* positions =
        khora_allocate_uninitialized(mirror->allocator, floats + index_room(source->index_count), 4);
    if (!positions) {
        return 0;
    }
    detail_work* work = &maker->work[maker->work_count++];
    *work = (detail_work){
        .mesh = mesh->state.asset.index,
        .version = mesh->state.version,
        .primitive = index,
        .positions = positions,
        .vertex_count = source->vertex_count,
        .indices = (uint32_t*)(positions + source->vertex_count),
        .radius = radius,
        .levels = {{.index_count = source->index_count}},
        .level_count = 1,
    };
    memcpy(positions, source->positions, floats * 4);
    memcpy(work->indices, source->indices, (size_t)source->index_count * 4);
    return (floats + source->index_count) * 4;
}

static void gather_work(const asset_mirror* mirror) {
    detail_maker* maker = mirror->detail;
    for (size_t copied = 0; copied < JOB_BYTES && maker->next_mesh < mirror->mesh_capacity;) {
        gpu_mesh* mesh = &mirror->meshes[maker->next_mesh];
        bool current =
            mesh->state.whole && khora_asset_version(mirror->assets, mesh->state.asset) == mesh->state.version;
        if (current && mesh->next_to_simplify < mesh->primitive_count) {
            copied += add_work(mirror, mesh, mesh->next_to_simplify++);
        } else {
            maker->next_mesh++;
        }
    }
}

void khora_tend_detail(asset_mirror* mirror, khora_pool* pool, bool wait) {
    detail_maker* maker = mirror->detail;
    if (!atomic_load(&maker->wanted)) {
        return;
    }
    maker->job = maker->job ? maker->job : khora_job_create(pool, simplify, maker);
    while (maker->job && (wait || khora_job_is_done(maker->job))) {
        khora_job_wait(maker->job);
        collect(mirror, true);
        gather_work(mirror);
        if (maker->work_count == 0) {
            return;
        }
        khora_job_start(maker->job);
        if (!wait) {
            return;
        }
    }
}

void khora_stop_detail(asset_mirror* mirror) {
    detail_maker* maker = mirror->detail;
    if (maker) {
        atomic_store(&maker->cancelled, true);
        khora_job_destroy(maker->job);
        collect(mirror, false);
        khora_release(mirror->allocator, maker->work);
    }
}
