// A draw list: views, the objects that each sees, and their batches.
#pragma once

#include "draw/drawing.h"

// As in view.wgsl. Its size is the alignment that a dynamic offset needs.
typedef struct view_uniforms {
    khora_mat4 view_projection;
    khora_mat4 rotation;
    khora_mat4 projection;
    khora_vec3 eye;
    float parallel;
    khora_vec3 forward;
    float padding[9];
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
    size_t layer_starts[KHORA_LAYER_COUNT + 1]; // Among the batches.
} list_view;

// A batch's key is its kind times DETAIL_LEVELS, plus its level.
typedef struct draw_batch {
    uint32_t key;
    uint32_t first;
    uint32_t count;
} draw_batch;

typedef struct keyed_object {
    uint32_t key;
    float depth;
} keyed_object;

// What is known of one key while a view is batched. It is zero in between.
typedef struct key_tally {
    uint32_t count;
    float nearest;
} key_tally;

typedef struct kind_mark {
    atomic_bool seen;
} kind_mark;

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
    LIST_ARRAY(uint32_t, batched); // Objects, by batch: what shaders index by instance.

    // Room to work in.
    LIST_ARRAY(culled_range, ranges);
    LIST_ARRAY(kind_mark, kinds_seen);
    LIST_ARRAY(keyed_object, keyed);
    LIST_ARRAY(key_tally, tallies);
    LIST_ARRAY(uint64_t, order);
    LIST_ARRAY(uint64_t, spare);

    WGPUBuffer uniform_buffer;
    WGPUBuffer batched_buffer;
    khora_bind_group group;
};
