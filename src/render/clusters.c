// Clusters, kept as one bit mask for each column, row and slice of the view, in place of a list for each cell. A
// cell's lights are the bits that its three masks share. So no cell can overflow, and the cost of building them grows
// with the sum of the grid's sides, not with their product. Lights are sorted by depth, which keeps a slice's bits
// within a few words.
#include "draw/sort.h"
#include "render/lights.h"

// As in lights.wgsl.
enum { TILE_SIZE = 8, SLICES = 128 };

static uint32_t tiles(int pixels) {
    return (uint32_t)(pixels + TILE_SIZE - 1) / TILE_SIZE;
}

// Each run of masks has one to spare at its end.
size_t khora_cluster_words(size_t light_count, int width, int height) {
    size_t mask_count = (size_t)tiles(width) + 1 + tiles(height) + 1 + 2 * (size_t)(SLICES + 1);
    return mask_count * ((light_count + 31) / 32) + 2 * (size_t)SLICES;
}

static void sort_by_depth(light_list* list, uint32_t count) {
    light_layout* layout = &list->layout;
    float farthest = -INFINITY;
    layout->nearest = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const light_extent* extent = &list->extents[i];
        list->order[i] = sort_item(float_key(extent->low[2] + extent->high[2]), i);
        layout->nearest = khora_min(extent->low[2], layout->nearest);
        farthest = khora_max(extent->high[2], farthest);
    }
    layout->inverse_depth_span = 1 / khora_max(farthest - layout->nearest, 1e-30f);
    khora_sort_items(list->order, list->order + count, count);
}

// Slices are thinner near the eye.
static uint32_t slice_at(const light_layout* layout, float depth) {
    return (uint32_t)khora_min(sqrtf((depth - layout->nearest) * layout->inverse_depth_span) * SLICES, SLICES - 1);
}

static uint32_t tile_at(float share, int pixels) {
    return (uint32_t)khora_min(share * (float)pixels, (float)pixels - 1) / TILE_SIZE;
}

// A light's bit is flipped where its run starts and after it ends; `spread` then fills in the run.
static void mark_run(uint32_t* masks, uint32_t word_count, uint32_t light, uint32_t first, uint32_t last) {
    masks[first * word_count + light / 32] ^= 1U << (light % 32);
    masks[(last + 1) * word_count + light / 32] ^= 1U << (light % 32);
}

// Every run ends within its own masks, so one sweep serves all four sets.
static void spread(uint32_t* masks, uint32_t word_count, uint32_t end) {
    for (uint32_t start = word_count; start < end; start += word_count) {
        uint32_t* restrict mask = masks + start;
        const uint32_t* restrict before = mask - word_count;
        for (uint32_t i = 0; i < word_count; i++) {
            mask[i] ^= before[i];
        }
    }
}

// For each slice: the first word with a light that has not ended, and the word after the last with one that has begun.
static void find_spans(const light_layout* layout, uint32_t* masks) {
    uint32_t first = 0;
    uint32_t end = layout->word_count;
    for (uint32_t slice = 0; slice < SLICES; slice++) {
        uint32_t from_back = SLICES - 1 - slice;
        while (first < layout->word_count && !masks[layout->unended_start + slice * layout->word_count + first]) {
            first++;
        }
        while (end > 0 && !masks[layout->begun_start + from_back * layout->word_count + end - 1]) {
            end--;
        }
        masks[layout->spans_start + 2 * slice] = first;
        masks[layout->spans_start + 2 * from_back + 1] = end;
    }
}

// A slice has two masks, of the lights that have begun by it and of those that have not ended before it, so that a
// shader can take several slices together.
void khora_send_clusters(light_list* list, const khora_gpu* gpu, int width, int height) {
    uint32_t count = list->count - list->unlimited_count;
    if (count == 0) {
        khora_send_lights(list, gpu);
        return;
    }
    light_layout* layout = &list->layout;
    uint32_t words = (count + 31) / 32;
    layout->looped_count = list->unlimited_count;
    layout->word_count = words;
    layout->rows_start = (tiles(width) + 1) * words;
    layout->begun_start = layout->rows_start + (tiles(height) + 1) * words;
    layout->unended_start = layout->begun_start + (SLICES + 1) * words;
    layout->spans_start = layout->unended_start + (SLICES + 1) * words;
    sort_by_depth(list, count);

    uint32_t* masks = memset(list->masks, 0, layout->spans_start * sizeof *masks);
    memcpy(list->sorted, list->lights, list->unlimited_count * sizeof *list->lights);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)list->order[i];
        const light_extent* extent = &list->extents[index];
        list->sorted[list->unlimited_count + i] = list->lights[list->unlimited_count + index];
        mark_run(masks, words, i, tile_at(extent->low[0], width), tile_at(extent->high[0], width));
        mark_run(masks + layout->rows_start, words, i, tile_at(extent->low[1], height),
                 tile_at(extent->high[1], height));
        mark_run(masks + layout->begun_start, words, i, slice_at(layout, extent->low[2]), SLICES - 1);
        mark_run(masks + layout->unended_start, words, i, 0, slice_at(layout, extent->high[2]));
    }
    spread(masks, words, layout->spans_start);
    find_spans(layout, masks);
    khora_gpu_write(gpu, list->light_buffer, 0, list->sorted, list->count * sizeof *list->sorted);
    khora_gpu_write(gpu, list->mask_buffer, 0, masks, khora_cluster_words(count, width, height) * sizeof *masks);
}
