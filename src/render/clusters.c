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

// Each run of masks has one to spare at its end, and each of the two grids may have a word that is not full.
size_t khora_cluster_words(size_t light_count, int width, int height) {
    size_t mask_count = (size_t)tiles(width) + 1 + tiles(height) + 1 + 2 * (size_t)(SLICES + 1);
    return mask_count * (light_count / 32 + 2) + 4 * (size_t)SLICES;
}

static bool is_plain(const gpu_light* light) {
    return light->shadow_index == UINT32_MAX && khora_vec3_dot(light->cone_axis, light->cone_axis) == 0;
}

// Leaves the grid's lights in `order`, from the front, and returns how many there are.
static uint32_t sort_by_depth(light_list* list, cluster_grid* grid, bool plain) {
    uint32_t count = 0;
    float farthest = -INFINITY;
    grid->nearest = INFINITY;
    for (uint32_t i = 0; i < list->count - list->unlimited_count; i++) {
        const light_extent* extent = &list->extents[i];
        if (is_plain(&list->lights[list->unlimited_count + i]) == plain) {
            list->order[count++] = sort_item(float_key(extent->low[2] + extent->high[2]), i);
            grid->nearest = khora_min(extent->low[2], grid->nearest);
            farthest = khora_max(extent->high[2], farthest);
        }
    }
    grid->inverse_depth_span = 1 / khora_max(farthest - grid->nearest, 1e-30f);
    khora_sort_items(list->order, list->order + count, count);
    return count;
}

// Slices are thinner near the eye.
static uint32_t slice_at(const cluster_grid* grid, float depth) {
    return (uint32_t)khora_min(sqrtf((depth - grid->nearest) * grid->inverse_depth_span) * (float)SLICES,
                               (float)SLICES - 1);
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
static void find_spans(const cluster_grid* grid, uint32_t* masks) {
    uint32_t first = 0;
    uint32_t end = grid->word_count;
    for (uint32_t slice = 0; slice < SLICES; slice++) {
        uint32_t from_back = SLICES - 1 - slice;
        while (first < grid->word_count && !masks[grid->unended_start + slice * grid->word_count + first]) {
            first++;
        }
        while (end > 0 && !masks[grid->begun_start + from_back * grid->word_count + end - 1]) {
            end--;
        }
        masks[grid->spans_start + 2 * slice] = first;
        masks[grid->spans_start + 2 * from_back + 1] = end;
    }
}

// A slice has two masks, of the lights that have begun by it and of those that have not ended before it, so that a
// shader can take several slices together. Returns the word after the grid's last.
static uint32_t fill_grid(light_list* list, cluster_grid* grid, uint32_t count, int width, int height) {
    uint32_t words = (count + 31) / 32;
    grid->word_count = words;
    if (count == 0) {
        return grid->columns_start;
    }
    grid->rows_start = grid->columns_start + (tiles(width) + 1) * words;
    grid->begun_start = grid->rows_start + (tiles(height) + 1) * words;
    grid->unended_start = grid->begun_start + (SLICES + 1) * words;
    grid->spans_start = grid->unended_start + (SLICES + 1) * words;
    uint32_t* masks = list->masks;
    memset(masks + grid->columns_start, 0, (grid->spans_start - grid->columns_start) * sizeof *masks);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)list->order[i];
        const light_extent* extent = &list->extents[index];
        list->sorted[grid->first_light + i] = list->lights[list->unlimited_count + index];
        mark_run(masks + grid->columns_start, words, i, tile_at(extent->low[0], width),
                 tile_at(extent->high[0], width));
        mark_run(masks + grid->rows_start, words, i, tile_at(extent->low[1], height), tile_at(extent->high[1], height));
        mark_run(masks + grid->begun_start, words, i, slice_at(grid, extent->low[2]), SLICES - 1);
        mark_run(masks + grid->unended_start, words, i, 0, slice_at(grid, extent->high[2]));
    }
    spread(masks + grid->columns_start, words, grid->spans_start - grid->columns_start);
    find_spans(grid, masks);
    return grid->spans_start + 2 * SLICES;
}

void khora_send_clusters(light_list* list, const khora_gpu* gpu, int width, int height) {
    list->layout.looped_count = list->unlimited_count;
    memcpy(list->sorted, list->lights, list->unlimited_count * sizeof *list->lights);
    uint32_t next_light = list->unlimited_count;
    uint32_t next_word = 0;
    for (int i = 0; i < 2; i++) {
        cluster_grid* grid = &list->layout.grids[i];
        *grid = (cluster_grid){.first_light = next_light, .columns_start = next_word};
        uint32_t count = sort_by_depth(list, grid, i == 0);
        next_word = fill_grid(list, grid, count, width, height);
        next_light += count;
    }
    khora_gpu_write(gpu, list->light_buffer, 0, list->sorted, list->count * sizeof *list->sorted);
    khora_gpu_write(gpu, list->mask_buffer, 0, list->masks, next_word * sizeof *list->masks);
}
