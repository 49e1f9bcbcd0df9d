// Finding the objects that a view sees.
#include "draw/list.h"

#include <string.h>

typedef struct culling {
    khora_draw_list* list;
    khora_frustum frustum; // Relative to the eye.
    view_measure measure;
    float screen_area; // In the squared units of `measure.pixels`.
    bool casters_only;
    uint32_t* found; // Each range writes from its own first slot.
} culling;

// How far each box reaches into the frustum; negative is outside. Compilers turn each inner loop into vector code.
static void test_block(const bounds_block* restrict block, const culling* restrict work, float* restrict reach) {
    khora_vec3 eye = work->measure.eye;
    float x[BLOCK_SIZE];
    float y[BLOCK_SIZE];
    float z[BLOCK_SIZE];
    for (int i = 0; i < BLOCK_SIZE; i++) {
        x[i] = block->center[0][i] - eye.x;
        y[i] = block->center[1][i] - eye.y;
        z[i] = block->center[2][i] - eye.z;
        reach[i] = block->extent[0][i];
    }
    for (int side = 0; side < 6; side++) {
        khora_vec4 plane = work->frustum.planes[side];
        khora_vec3 size = khora_vec3_abs(khora_vec4_xyz(plane));
#pragma GCC unroll 1
        for (int i = 0; i < BLOCK_SIZE; i++) {
            float distance = plane.x * x[i] + plane.y * y[i] + plane.z * z[i] + plane.w;
            float radius = size.x * block->extent[0][i] + size.y * block->extent[1][i] + size.z * block->extent[2][i];
            reach[i] = khora_min(distance + radius, reach[i]);
        }
    }
}

// The share of the screen that each box covers, at most.
static void cover_block(const bounds_block* restrict block, const culling* restrict work, float* restrict cover) {
    view_measure view = work->measure;
    float scale = 4 * view.pixels * view.pixels / work->screen_area;
    float perspective = view.parallel ? 0 : 1;
    khora_vec3 fixed = khora_vec3_scale(view.forward, 1 - perspective);
#pragma GCC unroll 1
    for (int i = 0; i < BLOCK_SIZE; i++) {
        float x = (block->center[0][i] - view.eye.x) * perspective + fixed.x;
        float y = (block->center[1][i] - view.eye.y) * perspective + fixed.y;
        float z = (block->center[2][i] - view.eye.z) * perspective + fixed.z;
        float depth = fabsf(x * view.forward.x + y * view.forward.y + z * view.forward.z);
        float faces = block->extent[1][i] * block->extent[2][i] * fabsf(x) +
                      block->extent[0][i] * block->extent[2][i] * fabsf(y) +
                      block->extent[0][i] * block->extent[1][i] * fabsf(z);
        cover[i] = khora_min(scale * faces / (depth * depth * depth), 1);
    }
}

static void keep_block(const culling* work, size_t first, const float* reach, uint32_t* found, culled_range* range) {
    const khora_drawing* drawing = work->list->drawing;
    uint32_t inside[BLOCK_SIZE];
    uint32_t inside_count = 0;
    for (uint32_t i = 0; i < BLOCK_SIZE; i++) {
        inside[inside_count] = i;
        inside_count += reach[i] >= 0;
    }
    if (inside_count == 0) {
        return;
    }
    float cover[BLOCK_SIZE];
    cover_block(&drawing->objects.blocks[first / BLOCK_SIZE], work, cover);
    for (uint32_t i = 0; i < inside_count; i++) {
        uint32_t slot = (uint32_t)first + inside[i];
        uint32_t index = drawing->objects.links[slot].kind;
        const object_kind* kind = &drawing->kinds.items[index];
        if (work->casters_only ? kind->casts : kind->drawable) {
            found[range->count++] = slot;
            range->counts.triangles += kind->triangles;
            range->counts.layer_objects[kind->layer]++;
            range->counts.coverage += cover[inside[i]];
            atomic_bool* seen = &work->list->kinds_seen[index].seen;
            if (!atomic_load_explicit(seen, memory_order_relaxed)) {
                range->counts.kinds += !atomic_exchange_explicit(seen, true, memory_order_relaxed);
            }
        }
    }
}

static void cull_range(void* state, size_t begin, size_t end) {
    const culling* work = state;
    const bounds_block* blocks = work->list->drawing->objects.blocks;
    culled_range range = {};
    for (size_t first = begin; first < end; first += BLOCK_SIZE) {
        float reach[BLOCK_SIZE];
        test_block(&blocks[first / BLOCK_SIZE], work, reach);
        keep_block(work, first, reach, work->found + begin, &range);
    }
    work->list->ranges[begin / LIST_GRAIN] = range;
}

static khora_view_counts join_ranges(const culling* work, size_t slot_count) {
    khora_view_counts total = {};
    for (size_t begin = 0; begin < slot_count; begin += LIST_GRAIN) {
        const culled_range* range = &work->list->ranges[begin / LIST_GRAIN];
        memmove(work->found + total.objects, work->found + begin, range->count * sizeof *work->found);
        total.objects += range->count;
        total.triangles += range->counts.triangles;
        total.kinds += range->counts.kinds;
        total.coverage += range->counts.coverage;
        for (int layer = 0; layer < KHORA_LAYER_COUNT; layer++) {
            total.layer_objects[layer] += range->counts.layer_objects[layer];
        }
    }
    return total;
}

static view_uniforms describe_view(const khora_view* view) {
    const khora_vec4* axes = view->rotation.columns;
    return (view_uniforms){
        .view_projection = khora_mat4_multiply(view->projection, view->rotation),
        .rotation = view->rotation,
        .projection = view->projection,
        .eye = view->eye,
        .parallel = view->projection.columns[2].w == 0 ? 1 : 0,
        .forward = {-axes[0].z, -axes[1].z, -axes[2].z},
        .slot_mask = SLOT_MASK,
        .stray_scale = 1 / (STRAY_STEPS_PER_RADIAN * (float)(SLOT_MASK + 1)),
    };
}

int khora_cull(khora_draw_list* list, const khora_view* view, khora_pool* pool, khora_view_counts* counts) {
    size_t slot_count = list->drawing->objects.slot_count;
    size_t kind_count = list->drawing->kinds.count;
    if (!RESERVE_IN(list, views, list->view_count + 1) || !RESERVE_IN(list, uniforms, list->view_count + 1) ||
        !RESERVE_IN(list, visible, list->visible_count + slot_count + 1) ||
        !RESERVE_IN(list, ranges, slot_count / LIST_GRAIN + 1) || !RESERVE_IN(list, kinds_seen, kind_count + 1)) {
        return -1;
    }
    for (size_t i = 0; i < kind_count; i++) {
        atomic_store_explicit(&list->kinds_seen[i].seen, false, memory_order_relaxed);
    }
    view_uniforms uniforms = describe_view(view);
    float height = view->height > 0 ? (float)view->height : 1;
    float zoom = fabsf(view->projection.columns[1].y);
    culling work = {
        .list = list,
        .frustum = khora_frustum_from_matrix(uniforms.view_projection),
        .measure = {view->eye, uniforms.forward, zoom * height / 2, uniforms.parallel != 0},
        .screen_area = height * height * zoom / fabsf(view->projection.columns[0].x),
        .casters_only = view->casters_only,
        .found = list->visible + list->visible_count,
    };
    khora_parallel_for(pool, slot_count, LIST_GRAIN, cull_range, &work);
    khora_view_counts total = join_ranges(&work, slot_count);
    if (counts) {
        *counts = total;
    }
    list->uniforms[list->view_count] = uniforms;
    list->views[list->view_count] = (list_view){work.measure, list->visible_count, total.objects, view->casters_only};
    list->visible_count += total.objects;
    return (int)list->view_count++;
}
