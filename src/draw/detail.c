// Simpler versions of meshes, made by a background job once a lane has asked for less than full detail.
#include "draw/mirror.h"

#include <string.h>

constexpr uint32_t FEWEST_INDICES = 3 * 24; // A level is not made from fewer.
constexpr size_t JOB_BYTES = 1 << 20;       // Copied for the job in one frame, or one primitive if that is more.

// A level aims at two fifths of the one before, and is not worth having if it keeps more than three. So a ladder takes
// at most two and a half times the mesh's indices, and a level needs room for the one that it is made from.
constexpr uint32_t INDEX_ROOM = 6;

static bool is_worthwhile(uint32_t index_count, uint32_t before) {
    return index_count > 0 && index_count <= before / 5 * 3;
}

static khora_triangles triangles_of(const detail_work* work, detail_level level) {
    return (khora_triangles){work->positions, nullptr, work->vertex_count, work->indices + level.first_index,
                             level.index_count};
}

static void keep_level(detail_work* work, int ladder, uint32_t index_count, float error, float lost) {
    int rung = work->detail.counts[ladder]++;
    work->detail.levels[ladder * LADDER_RUNGS + rung] = (detail_level){work->index_count, index_count, error, lost};
    work->index_count += index_count;
}

// Seams and hard edges are crossed only when nothing else is left.
static bool add_level(detail_work* work, int ladder) {
    int count = work->detail.counts[ladder];
    detail_level last = work->detail.levels[ladder * LADDER_RUNGS + count - 1];
    if (count == LADDER_RUNGS || last.index_count < FEWEST_INDICES) {
        return false;
    }
    khora_triangles source = triangles_of(work, last);
    uint32_t* indices = work->indices + work->index_count;
    uint32_t target = last.index_count / 5 * 2;
    uint32_t made = 0;
    float moved = 0;
    if (ladder == LADDER_SHADED) {
        khora_primitive seamed = {KHORA_TRIANGLES, source.vertex_count, source.index_count, source.indices,
                                  source.positions};
        made = khora_primitive_simplify(&seamed, target, indices, &moved);
        source.looks = work->looks;
    }
    if (!is_worthwhile(made, last.index_count)) {
        made = khora_simplify_across_seams(&source, target, indices, &moved);
    }
    if (!is_worthwhile(made, last.index_count)) {
        return false;
    }
    khora_triangles simpler = triangles_of(work, (detail_level){work->index_count, made});
    float lost = ladder == LADDER_SHADED ? khora_measure_lost_pieces(&simpler, work->pieces) : 0;
    keep_level(work, ladder, made, last.error + moved / work->radius, lost / work->radius);
    return true;
}

// One thread is enough, and leaves the others to the frame.
static void simplify(void* state, khora_pool*) {
    detail_maker* maker = state;
    for (detail_work* work = maker->work; work < maker->work + maker->work_count; work++) {
        khora_triangles whole = triangles_of(work, work->detail.levels[0]);
        khora_weld_triangles(&whole, work->indices + work->index_count);
        khora_find_pieces(&whole, work->indices + work->index_count, work->pieces);
        keep_level(work, LADDER_OUTLINE, whole.index_count, 0, 0);
        for (int ladder = 0; ladder < LADDER_COUNT; ladder++) {
            while (!atomic_load(&maker->cancelled) && add_level(work, ladder)) {
            }
        }
    }
}

static void keep_levels(const asset_mirror* mirror, const detail_work* work) {
    gpu_mesh* mesh = &mirror->meshes[work->mesh];
    if (mesh->state.version != work->version) {
        return;
    }
    gpu_primitive* primitive = &mesh->primitives[work->primitive];
    uint32_t first = work->detail.levels[0].index_count;
    size_t size = (size_t)(work->index_count - first) * sizeof(uint32_t);
    primitive->simpler_indices = khora_gpu_create_buffer(mirror->gpu, WGPUBufferUsage_Index, size, nullptr);
    if (!primitive->simpler_indices) {
        return;
    }
    khora_gpu_write(mirror->gpu, primitive->simpler_indices, 0, work->indices + first, size);
    primitive->detail = work->detail;
    for (int level = 1; level < DETAIL_LEVELS; level++) {
        primitive->detail.levels[level].first_index -= first;
    }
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

static void copy_looks(const khora_primitive* source, khora_vertex_look* looks) {
    for (uint32_t i = 0; i < source->vertex_count; i++) {
        looks[i] = (khora_vertex_look){
            .normal = source->normals ? source->normals[i] : (khora_vec3){},
            .uv = source->uvs[0] ? source->uvs[0][i] : (khora_vec2){},
            .color = source->colors ? khora_vec4_xyz(source->colors[i]) : (khora_vec3){},
        };
    }
}

// Returns the bytes copied. Without memory for the copy, the primitive just stays at full detail.
static size_t add_work(const asset_mirror* mirror, const gpu_mesh* mesh, int index) {
    detail_maker* maker = mirror->detail;
    const khora_primitive* source = &khora_mesh_get(mirror->assets, mesh->state.asset)->primitives[index];
    float radius = khora_vec3_length(khora_box_extent(source->bounds));
    if (source->topology != KHORA_TRIANGLES || source->index_count < FEWEST_INDICES || !(radius > 0) ||
        source->index_count > UINT32_MAX / INDEX_ROOM ||
        !KHORA_RESERVE(mirror->allocator, maker->work, maker->work_capacity, maker->work_count + 1)) {
        return 0;
    }
    size_t vertex_bytes = source->vertex_count * (sizeof(khora_vec3) + sizeof(khora_vertex_look) + sizeof(khora_piece));
    size_t index_bytes = source->index_count * sizeof(uint32_t);
    khora_vec3* positions = khora_allocate_uninitialized(mirror->allocator, vertex_bytes + INDEX_ROOM * index_bytes, 1);
    if (!positions) {
        return 0;
    }
    khora_vertex_look* looks = (khora_vertex_look*)(positions + source->vertex_count);
    khora_piece* pieces = (khora_piece*)(looks + source->vertex_count);
    detail_work* work = &maker->work[maker->work_count++];
    *work = (detail_work){
        .mesh = mesh->state.asset.index,
        .version = mesh->state.version,
        .primitive = index,
        .positions = positions,
        .looks = looks,
        .pieces = pieces,
        .vertex_count = source->vertex_count,
        .indices = (uint32_t*)(pieces + source->vertex_count),
        .index_count = source->index_count,
        .radius = radius,
        .detail = full_detail(source->index_count),
    };
    memcpy(positions, source->positions, source->vertex_count * sizeof *positions);
    copy_looks(source, looks);
    memcpy(work->indices, source->indices, index_bytes);
    return vertex_bytes + index_bytes;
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
