// Choosing detail levels, and sorting a view's objects into batches.
#include "draw/list.h"
#include "draw/sort.h"

enum { BATCH_GRAIN = 4096 };

#define LEFT_OUT UINT32_MAX
#define SORTED_ALONE 0x80000000U // In a key: the object is seen through, and has to be drawn in its own turn.

typedef struct batching {
    khora_draw_list* list;
    list_view* view;
    const uint32_t* visible;
    khora_detail detail;
} batching;

static uint32_t choose_level(const gpu_primitive* primitive, float radius_in_pixels, float allowed) {
    int level = 0;
    while (level + 1 < primitive->level_count && primitive->levels[level + 1].error * radius_in_pixels < allowed) {
        level++;
    }
    return (uint32_t)level;
}

static keyed_object key_object(const batching* work, uint32_t slot) {
    const khora_drawing* drawing = work->list->drawing;
    const view_measure* view = &work->view->measure;
    const bounds_block* block = &drawing->objects.blocks[slot / BLOCK_SIZE];
    size_t lane = slot % BLOCK_SIZE;
    khora_vec3 center = {block->center[0][lane], block->center[1][lane], block->center[2][lane]};
    uint32_t index = drawing->objects.links[slot].kind;
    const object_kind* kind = &drawing->kinds.items[index];
    keyed_object keyed = {index * DETAIL_LEVELS | (kind->layer == KHORA_LAYER_OPAQUE ? 0 : SORTED_ALONE),
                          khora_vec3_dot(khora_vec3_subtract(center, view->eye), view->forward)};
    if (work->detail.error <= 0 && work->detail.smallest <= 0) {
        return keyed;
    }
    float radius =
        khora_vec3_length((khora_vec3){block->extent[0][lane], block->extent[1][lane], block->extent[2][lane]});

    // The nearest part decides, though a mesh that surrounds the eye is not taken to touch it.
    float distance = view->parallel ? 1 : khora_max(keyed.depth - radius, radius / 4);
    float pixels = radius * view->pixels / distance;
    keyed.key = pixels < work->detail.smallest
                    ? LEFT_OUT
                    : keyed.key + choose_level(kind_primitive(drawing, kind), pixels, work->detail.error);
    return keyed;
}

static void key_range(void* state, size_t begin, size_t end) {
    const batching* work = state;
    for (size_t i = begin; i < end; i++) {
        work->list->keyed[i] = key_object(work, work->visible[i]);
    }
}

static const object_kind* kind_of(const khora_draw_list* list, uint32_t key) {
    return &list->drawing->kinds.items[(key & ~SORTED_ALONE) / DETAIL_LEVELS];
}

// Leaves the keys in `order`, by variant and then from the front, and returns how many there are.
static size_t order_opaque_keys(const batching* work) {
    khora_draw_list* list = work->list;
    size_t key_count = 0;
    for (size_t i = 0; i < work->view->visible_count; i++) {
        keyed_object keyed = list->keyed[i];
        if (keyed.key & SORTED_ALONE) {
            continue;
        }
        key_tally* tally = &list->tallies[keyed.key];
        if (tally->count++ == 0) {
            tally->nearest = keyed.depth;
            list->order[key_count++] = keyed.key;
        } else if (keyed.depth < tally->nearest) {
            tally->nearest = keyed.depth;
        }
    }
    for (size_t i = 0; i < key_count; i++) {
        uint32_t key = (uint32_t)list->order[i];
        uint32_t rank = kind_of(list, key)->variant << 22 | float_key(list->tallies[key].nearest) >> 10;
        list->order[i] = sort_item(rank, key);
    }
    khora_sort_items(list->order, list->spare, key_count);
    return key_count;
}

// A counting sort, in which each tally's count becomes the place of its next object. Says whether any object is left.
static bool batch_opaque(const batching* work) {
    khora_draw_list* list = work->list;
    size_t key_count = order_opaque_keys(work);
    size_t first = list->batched_count;
    for (size_t i = 0; i < key_count; i++) {
        uint32_t key = (uint32_t)list->order[i];
        uint32_t count = list->tallies[key].count;
        list->batches[list->batch_count++] = (draw_batch){key, (uint32_t)list->batched_count, count};
        list->tallies[key].count = (uint32_t)list->batched_count;
        list->batched_count += count;
    }
    for (size_t i = 0; i < work->view->visible_count; i++) {
        uint32_t key = list->keyed[i].key;
        if (!(key & SORTED_ALONE)) {
            list->batched[list->tallies[key].count++] = work->visible[i];
        }
    }
    for (size_t i = 0; i < key_count; i++) {
        list->tallies[(uint32_t)list->order[i]].count = 0;
    }
    return list->batched_count - first < work->view->visible_count;
}

// Neighbours in depth that share a key still make one draw.
static void batch_from_the_back(const batching* work, khora_layer layer) {
    khora_draw_list* list = work->list;
    size_t count = 0;
    for (size_t i = 0; i < work->view->visible_count; i++) {
        keyed_object keyed = list->keyed[i];
        if ((keyed.key & SORTED_ALONE) && keyed.key != LEFT_OUT && kind_of(list, keyed.key)->layer == layer) {
            list->order[count++] = sort_item(~float_key(keyed.depth), (uint32_t)i);
        }
    }
    khora_sort_items(list->order, list->spare, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)list->order[i];
        uint32_t key = list->keyed[index].key & ~SORTED_ALONE;
        if (i == 0 || list->batches[list->batch_count - 1].key != key) {
            list->batches[list->batch_count++] = (draw_batch){key, (uint32_t)list->batched_count, 0};
        }
        list->batches[list->batch_count - 1].count++;
        list->batched[list->batched_count++] = work->visible[index];
    }
}

khora_result khora_batch(khora_draw_list* list, int view, khora_detail detail, khora_pool* pool, khora_error* error) {
    if (view < 0 || (size_t)view >= list->view_count) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "the draw list has no view %d", view);
    }
    batching work = {list, &list->views[view], list->visible + list->views[view].first_visible, detail};
    size_t count = work.view->visible_count;

    // Room for the whole scene, so that turning the camera allocates nothing.
    size_t most = list->drawing->objects.slot_count + 1;
    if (!RESERVE_IN(list, keyed, most) || !RESERVE_IN(list, order, most) || !RESERVE_IN(list, spare, most) ||
        !RESERVE_IN(list, tallies, list->drawing->kinds.count * DETAIL_LEVELS) ||
        !RESERVE_IN(list, batches, list->batch_count + most) ||
        !RESERVE_IN(list, batched, list->batched_count + most)) {
        return drawing_out_of_memory(error);
    }
    if (detail.error > 0) {
        atomic_store(&list->drawing->mirror.detail->wanted, true);
    }
    khora_parallel_for(pool, count, BATCH_GRAIN, key_range, &work);
    size_t* starts = work.view->layer_starts;
    starts[KHORA_LAYER_OPAQUE] = list->batch_count;
    bool more = batch_opaque(&work);
    for (int layer = KHORA_LAYER_TRANSMISSIVE; layer < KHORA_LAYER_COUNT; layer++) {
        starts[layer] = list->batch_count;
        if (more) {
            batch_from_the_back(&work, (khora_layer)layer);
        }
    }
    starts[KHORA_LAYER_COUNT] = list->batch_count;
    return KHORA_OK;
}
