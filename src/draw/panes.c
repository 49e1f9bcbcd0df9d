// Sorting transmissive objects into panes. Each pane shows what was drawn before it, so an object goes one pane nearer
// than anything that it covers. What it covers is kept on a coarse grid over the screen.
#include "draw/list.h"
#include "draw/sort.h"

constexpr int GRID_SIZE = 64;

typedef struct cell_range {
    int low[2];
    int high[2]; // The last cell, not the one after it.
} cell_range;

static int cell_at(float place) {
    return (int)khora_clamp((place + 1) * (GRID_SIZE / 2.0f), 0, GRID_SIZE - 1);
}

static cell_range cells_covered(const view_uniforms* view, khora_box box) {
    khora_vec2 low = {INFINITY, INFINITY};
    khora_vec2 high = {-INFINITY, -INFINITY};
    for (int i = 0; i < 8; i++) {
        khora_vec3 corner = {(i & 1) ? box.max.x : box.min.x, (i & 2) ? box.max.y : box.min.y,
                             (i & 4) ? box.max.z : box.min.z};
        khora_vec4 clip =
            khora_mat4_transform(view->view_projection, khora_vec4_from(khora_vec3_subtract(corner, view->eye), 1));
        if (!(clip.w > 0)) {
            return (cell_range){{0, 0}, {GRID_SIZE - 1, GRID_SIZE - 1}};
        }
        low = (khora_vec2){khora_min(clip.x / clip.w, low.x), khora_min(clip.y / clip.w, low.y)};
        high = (khora_vec2){khora_max(clip.x / clip.w, high.x), khora_max(clip.y / clip.w, high.y)};
    }
    return (cell_range){{cell_at(low.x), cell_at(low.y)}, {cell_at(high.x), cell_at(high.y)}};
}

// Returns how many objects deep the cells now are.
static uint8_t cover(uint8_t depths[GRID_SIZE][GRID_SIZE], cell_range cells) {
    uint8_t depth = 0;
    for (int y = cells.low[1]; y <= cells.high[1]; y++) {
        for (int x = cells.low[0]; x <= cells.high[0]; x++) {
            depth = depths[y][x] > depth ? depths[y][x] : depth;
        }
    }
    depth = depth < UINT8_MAX ? depth + 1 : depth;
    for (int y = cells.low[1]; y <= cells.high[1]; y++) {
        memset(&depths[y][cells.low[0]], depth, (size_t)cells.high[0] - (size_t)cells.low[0] + 1);
    }
    return depth;
}

int khora_sort_into_panes(khora_draw_list* list, int view, size_t count, int most) {
    uint8_t depths[GRID_SIZE][GRID_SIZE] = {};
    int deepest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t run = (uint32_t)list->order[i];
        khora_box box = object_bounds(&list->drawing->objects, list->grouped[list->runs[run].first] & SLOT_MASK);
        uint8_t depth = cover(depths, cells_covered(&list->uniforms[view], box));
        list->order[i] = sort_item(depth, run);
        deepest = depth > deepest ? depth : deepest;
    }

    // With too few panes, the farthest share one.
    int shared = deepest > most ? deepest - most + 1 : 1;
    for (size_t i = 0; i < count; i++) {
        int depth = (int)(list->order[i] >> 32);
        list->order[i] = sort_item((uint32_t)(depth > shared ? depth - shared : 0), (uint32_t)list->order[i]);
    }
    khora_sort_items(list->order, list->spare, count);
    return deepest;
}
