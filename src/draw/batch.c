// Choosing detail levels, and sorting a view's objects into batches. Ranges of objects are first sorted into runs
// in parallel, so that what is left for one thread grows with the number of draws, and not with that of objects.
#include "draw/list.h"
#include "draw/sort.h"

constexpr uint32_t LEFT_OUT = UINT32_MAX;
// In a key: the object is seen through, and has to be drawn in its own turn.
constexpr uint32_t SORTED_ALONE = 0x80000000U;

typedef struct batching {
    khora_draw_list* list;
    list_view* view;
    const uint32_t* visible;
    khora_detail detail;
    size_t run_count;
} batching;

typedef struct keyed_object {
    uint32_t key;
    float depth;
} keyed_object;

// A picture that allows more than two pixels of error is too coarse to show thin pieces, so they soon stop counting.
static bool is_close_enough(const detail_level* level, float pixels, float allowed) {
    return level->error * pixels < allowed && level->lost * pixels < allowed * khora_max(allowed / 2, 1);
}

static uint32_t choose_level(const detail_ladders* detail, bool outline, float pixels, float allowed) {
    int ladder = outline && detail->counts[LADDER_OUTLINE] > 0 ? LADDER_OUTLINE : LADDER_SHADED;
    int level = ladder * LADDER_RUNGS;
    int last = level + detail->counts[ladder] - 1;
    while (level < last && is_close_enough(&detail->levels[level + 1], pixels, allowed)) {
        level++;
    }
    return (uint32_t)level;
}

static float depth_of(const batching* work, uint32_t slot) {
    const view_measure* view = &work->view->measure;
    const bounds_block* block = &work->list->drawing->objects.blocks[slot / BLOCK_SIZE];
    size_t lane = slot % BLOCK_SIZE;
    khora_vec3 center = {block->center[0][lane], block->center[1][lane], block->center[2][lane]};
    return khora_vec3_dot(khora_vec3_subtract(center, view->eye), view->forward);
}

static float radius_in_pixels(const batching* work, uint32_t slot, float depth) {
    const view_measure* view = &work->view->measure;
    const bounds_block* block = &work->list->drawing->objects.blocks[slot / BLOCK_SIZE];
    size_t lane = slot % BLOCK_SIZE;
    float radius =
        khora_vec3_length((khora_vec3){block->extent[0][lane], block->extent[1][lane], block->extent[2][lane]});

    // The nearest part decides, though a mesh that surrounds the eye is not taken to touch it.
    float distance = view->parallel ? 1 : khora_max(depth - radius, radius / 4);
    return radius * view->pixels / distance;
}

static keyed_object key_object(const batching* work, uint32_t slot) {
    const khora_drawing* drawing = work->list->drawing;
    uint32_t index = drawing->objects.links[slot].kind;
    const object_kind* kind = &drawing->kinds.items[index];
    keyed_object keyed = {index * DETAIL_LEVELS | (kind->layer == KHORA_LAYER_OPAQUE ? 0 : SORTED_ALONE),
                          depth_of(work, slot)};
    if (work->detail.error <= 0 && work->detail.smallest <= 0) {
        return keyed;
    }
    float pixels = radius_in_pixels(work, slot, keyed.depth);
    bool outline = work->view->casters_only && kind->casts_outline;
    uint32_t level = choose_level(&kind_primitive(drawing, kind)->detail, outline, pixels, work->detail.error);
    keyed.key = pixels < work->detail.smallest ? LEFT_OUT : keyed.key + level;
    return keyed;
}

static const object_kind* kind_of(const khora_draw_list* list, uint32_t key) {
    return &list->drawing->kinds.items[(key & ~SORTED_ALONE) / DETAIL_LEVELS];
}

static uint32_t with_stray(const batching* work, uint32_t slot, uint32_t key, float depth) {
    uint32_t level = (key & ~SORTED_ALONE) % DETAIL_LEVELS;
    if (level == 0 || work->view->measure.parallel) {
        return slot;
    }
    const gpu_primitive* primitive = kind_primitive(work->list->drawing, kind_of(work->list, key));
    // The simplifier's error is a mean, and the worst is about twice that.
    float angle =
        2 * primitive->detail.levels[level].error * radius_in_pixels(work, slot, depth) / work->view->measure.pixels;
    const uint32_t most_steps = UINT32_MAX / (SLOT_MASK + 1);
    return slot + (uint32_t)khora_min(angle * STRAY_STEPS_PER_RADIAN + 0.9f, (float)most_steps) * (SLOT_MASK + 1);
}

// Leaves the range's part of `order` sorted by key.
static void sort_range(const batching* work, size_t begin, size_t end) {
    khora_draw_list* list = work->list;
    uint32_t previous = 0;
    bool sorted = true;
    for (size_t i = begin; i < end; i++) {
        keyed_object keyed = key_object(work, work->visible[i]);
        list->order[i] = sort_item(keyed.key, (uint32_t)i);
        list->depths[i] = keyed.depth;
        sorted &= keyed.key >= previous;
        previous = keyed.key;
    }
    if (!sorted) {
        khora_sort_items(list->order + begin, list->spare + begin, end - begin);
    }
}

static void find_runs(void* state, size_t begin, size_t end) {
    const batching* work = state;
    khora_draw_list* list = work->list;
    sort_range(work, begin, end);
    uint32_t run_count = 0;
    for (size_t i = begin; i < end && list->order[i] >> 32 != LEFT_OUT;) {
        object_run run = {(uint32_t)(list->order[i] >> 32), (uint32_t)i, 0, INFINITY};
        do {
            uint32_t index = (uint32_t)list->order[i];
            list->grouped[i++] = with_stray(work, work->visible[index], run.key, list->depths[index]);
            run.nearest = khora_min(list->depths[index], run.nearest);
        } while (i < end && list->order[i] >> 32 == run.key && !(run.key & SORTED_ALONE));
        run.count = (uint32_t)i - run.first;
        list->runs[begin + run_count++] = run;
    }
    list->ranges[begin / LIST_GRAIN].count = run_count;
}

static void join_runs(batching* work) {
    khora_draw_list* list = work->list;
    for (size_t begin = 0; begin < work->view->visible_count; begin += LIST_GRAIN) {
        size_t count = list->ranges[begin / LIST_GRAIN].count;
        memmove(list->runs + work->run_count, list->runs + begin, count * sizeof *list->runs);
        work->run_count += count;
    }
}

// Leaves the keys in `order`, by variant and then from the front, and returns how many there are.
static size_t order_opaque_keys(const batching* work) {
    khora_draw_list* list = work->list;
    size_t key_count = 0;
    for (size_t i = 0; i < work->run_count; i++) {
        object_run run = list->runs[i];
        if (run.key & SORTED_ALONE) {
            continue;
        }
        key_tally* tally = &list->tallies[run.key];
        if (tally->count == 0) {
            tally->nearest = run.nearest;
            list->order[key_count++] = run.key;
        }
        tally->nearest = khora_min(run.nearest, tally->nearest);
        tally->count += run.count;
    }
    for (size_t i = 0; i < key_count; i++) {
        uint32_t key = (uint32_t)list->order[i];
        uint32_t rank = kind_of(list, key)->variant << 22 | float_key(list->tallies[key].nearest) >> 10;
        list->order[i] = sort_item(rank, key);
    }
    khora_sort_items(list->order, list->spare, key_count);
    return key_count;
}

// A counting sort, in which each tally's count becomes the place of its next object.
static void batch_opaque(const batching* work) {
    khora_draw_list* list = work->list;
    size_t key_count = order_opaque_keys(work);
    for (size_t i = 0; i < key_count; i++) {
        uint32_t key = (uint32_t)list->order[i];
        uint32_t count = list->tallies[key].count;
        list->batches[list->batch_count++] = (draw_batch){key, (uint32_t)list->batched_count, count};
        list->tallies[key].count = (uint32_t)list->batched_count;
        list->batched_count += count;
    }
    for (size_t i = 0; i < work->run_count; i++) {
        object_run run = list->runs[i];
        if (!(run.key & SORTED_ALONE)) {
            memcpy(list->batched + list->tallies[run.key].count, list->grouped + run.first,
                   run.count * sizeof(uint32_t));
            list->tallies[run.key].count += run.count;
        }
    }
    for (size_t i = 0; i < key_count; i++) {
        list->tallies[(uint32_t)list->order[i]].count = 0;
    }
}

// Leaves a layer's runs in `order`, and returns how many there are.
static size_t order_from_the_back(const batching* work, khora_layer layer) {
    khora_draw_list* list = work->list;
    size_t count = 0;
    for (size_t i = 0; i < work->run_count; i++) {
        object_run run = list->runs[i];
        if ((run.key & SORTED_ALONE) && kind_of(list, run.key)->layer == layer) {
            list->order[count++] = sort_item(~float_key(run.nearest), (uint32_t)i);
        }
    }
    khora_sort_items(list->order, list->spare, count);
    return count;
}

// Neighbours in `order` that share a key still make one draw.
static void batch_in_order(khora_draw_list* list, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) {
        object_run run = list->runs[(uint32_t)list->order[i]];
        uint32_t key = run.key & ~SORTED_ALONE;
        if (i == begin || list->batches[list->batch_count - 1].key != key) {
            list->batches[list->batch_count++] = (draw_batch){key, (uint32_t)list->batched_count, 0};
        }
        list->batches[list->batch_count - 1].count++;
        list->batched[list->batched_count++] = list->grouped[run.first];
    }
}

static void batch_panes(const batching* work, int view) {
    khora_draw_list* list = work->list;
    int most = work->detail.panes > 0 && work->detail.panes < KHORA_MAX_PANES ? work->detail.panes : KHORA_MAX_PANES;
    size_t count = order_from_the_back(work, KHORA_LAYER_TRANSMISSIVE);
    int wanted = count > 0 ? khora_sort_into_panes(list, view, count, most) : 0;
    work->view->panes = (khora_pane_counts){wanted < most ? wanted : most, wanted};
    size_t end = 0;
    for (uint32_t pane = 0; pane <= KHORA_MAX_PANES; pane++) {
        size_t begin = end;
        while (end < count && list->order[end] >> 32 == pane) {
            end++;
        }
        work->view->pane_starts[pane] = list->batch_count;
        batch_in_order(list, begin, end);
    }
}

khora_result khora_batch(khora_draw_list* list, int view, khora_detail detail, khora_pool* pool, khora_error* error) {
    if (view < 0 || (size_t)view >= list->view_count) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "the draw list has no view %d", view);
    }
    batching work = {list, &list->views[view], list->visible + list->views[view].first_visible, detail, 0};

    // Room for the whole scene, so that turning the camera allocates nothing.
    size_t most = list->drawing->objects.slot_count + 1;
    if (most - 1 > SLOT_MASK) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "at most %u objects can be drawn", SLOT_MASK);
    }
    if (!RESERVE_IN(list, depths, most) || !RESERVE_IN(list, grouped, most) || !RESERVE_IN(list, runs, most) ||
        !RESERVE_IN(list, order, most) || !RESERVE_IN(list, spare, most) ||
        !RESERVE_IN(list, tallies, list->drawing->kinds.count * DETAIL_LEVELS) ||
        !RESERVE_IN(list, batches, list->batch_count + most) ||
        !RESERVE_IN(list, batched, list->batched_count + most)) {
        return drawing_out_of_memory(error);
    }
    if (detail.error > 0) {
        atomic_store(&list->drawing->mirror.detail->wanted, true);
    }
    khora_parallel_for(pool, work.view->visible_count, LIST_GRAIN, find_runs, &work);
    join_runs(&work);
    size_t* starts = work.view->layer_starts;
    starts[KHORA_LAYER_OPAQUE] = list->batch_count;
    batch_opaque(&work);
    starts[KHORA_LAYER_TRANSMISSIVE] = list->batch_count;
    batch_panes(&work, view);
    starts[KHORA_LAYER_BLENDED] = list->batch_count;
    batch_in_order(list, 0, order_from_the_back(&work, KHORA_LAYER_BLENDED));
    starts[KHORA_LAYER_COUNT] = list->batch_count;
    return KHORA_OK;
}
