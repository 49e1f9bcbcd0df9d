// A draw list: views, the objects that each sees, and their batches.
#pragma once

#include "draw/drawing.h"

enum { LIST_GRAIN = 2048 };

// A batched object is its slot, under the angle by which its simpler mesh may stray. Shaders are told both numbers.
constexpr uint32_t SLOT_MASK = 0x3FFFFFFU;
constexpr float STRAY_STEPS_PER_RADIAN = 2048.0f;

// As in view.wgsl. Its size is the alignment that a dynamic offset needs.
typedef struct view_uniforms {
    khora_mat4 view_projection;
    khora_mat4 rotation;
    khora_mat4 projection;
    khora_vec3 eye;
    float parallel;
    khora_vec3 forward;
    uint32_t slot_mask;
    float stray_scale;
    float padding[7];
} view_uniforms;

// The length of one unit on the screen, at a place relative to the eye.
typedef struct view_measure {
    khora_vec3 eye;
    khora_vec3 forward;
    float pixels; // At a distance of 1, or anywhere in a parallel projection.
    bool parallel;
} view_measure;

typedef struct list_view {
    view_measure measure;
    size_t first_visible;
    size_t visible_count;
    bool casters_only;
    size_t layer_starts[KHORA_LAYER_COUNT + 1]; // Among the batches, as are the next.
    size_t pane_starts[KHORA_MAX_PANES + 1];
    khora_pane_counts panes;
} list_view;

// A batch's key is its kind times DETAIL_LEVELS, plus its level.
typedef struct draw_batch {
    uint32_t key;
    uint32_t first;
    uint32_t count;
} draw_batch;

// Objects of one range that share a key. One that is seen through is a run by itself.
typedef struct object_run {
    uint32_t key;
    uint32_t first; // In `grouped`.
    uint32_t count;
    float nearest;
} object_run;

// What is known of one key while a view is batched. It is zero in between.
typedef struct key_tally {
    uint32_t count;
    float nearest;
} key_tally;

typedef struct kind_mark {
    atomic_bool seen;
} kind_mark;

// What one range of a parallel loop found: objects when culling, and runs when batching.
typedef struct culled_range {
    uint32_t count;
    khora_view_counts counts;
} culled_range;

#define LIST_ARRAY(type, name)                                                                                         \
    type* name;                                                                                                        \
    size_t name##_capacity

#define RESERVE_IN(list, name, count) KHORA_RESERVE(&(list)->allocator, (list)->name, (list)->name##_capacity, count)

struct khora_draw_list {
    const khora_drawing* drawing;
    khora_allocator allocator;
    size_t view_count;
    size_t visible_count;
    size_t batch_count;
    size_t batched_count;
    LIST_ARRAY(list_view, views);
    LIST_ARRAY(view_uniforms, uniforms);
    LIST_ARRAY(uint32_t, visible); // Objects, by view.
    LIST_ARRAY(draw_batch, batches);
    LIST_ARRAY(uint32_t, batched); // Objects, by batch, with their strays: what shaders index by instance.

    // Room to work in.
    LIST_ARRAY(culled_range, ranges);
    LIST_ARRAY(kind_mark, kinds_seen);
    LIST_ARRAY(float, depths);
    LIST_ARRAY(uint32_t, grouped);
    LIST_ARRAY(object_run, runs);
    LIST_ARRAY(key_tally, tallies);
    LIST_ARRAY(uint64_t, order);
    LIST_ARRAY(uint64_t, spare);

    WGPUBuffer uniform_buffer;
    WGPUBuffer batched_buffer;
    khora_bind_group group;
};

// Takes `count` transmissive runs in `order`, from the back, and sorts them by pane, which becomes their rank. Returns
// how many panes they would need.
int khora_sort_into_panes(khora_draw_list* list, int view, size_t count, int most);
