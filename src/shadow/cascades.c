// Stable cascades for a sun.
#include "shadow/views.h"

constexpr int FIRST_SPLIT = 30;     // In near planes, which are the only hint of the scale at which a camera works.
constexpr int MIN_SPLIT_RATIO = 3;  // Each slice reaches at least this many times as far as the next.
constexpr int MAX_SPLIT_RATIO = 10; // And at most this many.
constexpr float SLACK = 1.1f;       // Room for the camera to move before a cascade has to follow.
constexpr float SHRINK_AT = 1.6f;   // A cascade is kept until it is this many times too wide.

// Half the width and height of the camera's picture at a depth.
static khora_vec2 half_picture(const khora_scene* scene, float depth) {
    float spread = scene->camera.projection == KHORA_PERSPECTIVE ? depth : 1;
    return (khora_vec2){spread / scene->view.projection.columns[0].x, spread / scene->view.projection.columns[1].y};
}

static float half_diagonal(const khora_scene* scene, float depth) {
    khora_vec2 half = half_picture(scene, depth);
    return hypotf(half.x, half.y);
}

static khora_slice make_slice(const khora_scene* scene, float start, float end) {
    khora_mat4 to_world = khora_mat4_transpose(scene->view.rotation);
    to_world.columns[3] = khora_vec4_from(scene->view.eye, 1);
    khora_slice slice = {};
    for (int i = 0; i < 8; i++) {
        float depth = (i & 4) ? end : start;
        khora_vec2 half = half_picture(scene, depth);
        khora_vec3 corner = {(i & 1) ? half.x : -half.x, (i & 2) ? half.y : -half.y, -depth};
        slice.corners[i] = khora_mat4_transform_point(to_world, corner);
    }
    // The point of the axis that is as far from the near corners as from the far ones, unless it is past the slice.
    float near_half = half_diagonal(scene, start);
    float far_half = half_diagonal(scene, end);
    float shift = (far_half - near_half) * (far_half + near_half) / (end - start);
    float middle = khora_min((start + end + shift) / 2, end);
    slice.center = khora_mat4_transform_point(to_world, khora_vec3_make(0, 0, -middle));
    slice.radius = hypotf(end - middle, far_half);
    slice.whole_scene = khora_vec3_length(khora_box_extent(scene->bounds)) < 2 * slice.radius;
    return slice;
}

int khora_slice_view(const khora_scene* scene, float distance, khora_slice slices[KHORA_MAX_CASCADES]) {
    if (khora_box_is_empty(scene->bounds)) {
        return 0;
    }
    // Distances to the scene, unlike depths, stay the same while the camera turns.
    khora_vec3 apart = khora_vec3_abs(khora_vec3_subtract(scene->view.eye, khora_box_center(scene->bounds)));
    khora_vec3 extent = khora_box_extent(scene->bounds);
    float farthest = khora_vec3_length(khora_vec3_add(apart, extent));
    float nearest = khora_vec3_length(khora_vec3_max(khora_vec3_subtract(apart, extent), khora_vec3_make(0, 0, 0)));

    bool perspective = scene->camera.projection == KHORA_PERSPECTIVE;
    float start = perspective ? nearest / hypotf(1, half_diagonal(scene, 1)) : -farthest;
    start = khora_max(start, scene->camera.near_plane);
    float end = khora_min(khora_min(farthest, scene->camera.far_plane), distance > 0 ? distance : INFINITY);
    float first_split = perspective ? khora_max(FIRST_SPLIT * scene->camera.near_plane, 1.5f * start) : INFINITY;
    float ratio = khora_clamp(cbrtf(end / first_split / 2), MIN_SPLIT_RATIO, MAX_SPLIT_RATIO);

    int count = 0;
    for (int cut = 1; end > start; cut++) {
        float split = cut < KHORA_MAX_CASCADES && end / ratio > first_split ? end / ratio : start;
        slices[count] = make_slice(scene, split, end);
        count += count == 0 || !slices[count].whole_scene; // One cascade of the whole scene serves every such slice.
        end = split;
    }
    return count;
}

static khora_mat4 sun_rotation(khora_vec3 direction) {
    return khora_mat4_look_at(khora_vec3_make(0, 0, 0), direction, khora_vec3_make(0, 1, 0));
}

// In the sun's space: what the slice sees of the scene, drawn out to the scene's edge on the side of the sun.
static khora_box needed_box(khora_mat4 rotation, const khora_slice* slice, khora_box scene) {
    khora_box all = khora_box_transform(scene, rotation);
    if (slice->whole_scene) {
        return all;
    }
    khora_box seen = khora_box_empty();
    for (int i = 0; i < 8; i++) {
        seen = khora_box_add_point(seen, khora_mat4_transform_point(rotation, slice->corners[i]));
    }
    seen.max.z = INFINITY;
    return (khora_box){khora_vec3_max(seen.min, all.min), khora_vec3_min(seen.max, all.max)};
}

bool khora_cascade_covers(const khora_cascade* cascade, const khora_slice* slice, khora_box scene) {
    float width = cascade->box.max.x - cascade->box.min.x;
    if (width <= 0) {
        return false;
    }
    khora_box needed = needed_box(sun_rotation(cascade->direction), slice, scene);
    if (khora_box_is_empty(needed)) {
        return needed.max.z <= cascade->box.max.z; // Points of other slices may still fall in it.
    }
    khora_vec3 border = {0.02f * width, 0.02f * width, 0}; // The filter reads past the point that it shades.
    khora_box spare = {khora_vec3_subtract(khora_vec3_subtract(needed.min, cascade->box.min), border),
                       khora_vec3_subtract(khora_vec3_subtract(cascade->box.max, needed.max), border)};
    khora_vec3 least = khora_vec3_min(spare.min, spare.max);
    return least.x >= 0 && least.y >= 0 && least.z >= 0;
}

// Where to start a span of `width` that is centred on `wanted`, but wastes nothing beyond `low` and `high`.
static float place_span(float wanted, float width, float low, float high, float step) {
    float play = khora_max(high - low - width / SLACK, 0) / 2;
    float middle = khora_clamp(wanted, (low + high) / 2 - play, (low + high) / 2 + play);
    return roundf((middle - width / 2) / step) * step;
}

khora_cascade khora_fit_cascade(const khora_cascade* previous, khora_vec3 direction, const khora_slice* slice,
                                khora_box scene, int size) {
    khora_mat4 rotation = sun_rotation(direction);
    khora_box all = khora_box_transform(scene, rotation);
    float wanted = khora_max(all.max.x - all.min.x, all.max.y - all.min.y);
    wanted = khora_max(slice->whole_scene ? wanted : khora_min(wanted, 2 * slice->radius), 1e-3f * slice->radius);

    float width = previous->box.max.x - previous->box.min.x;
    bool not_too_wide = width < SHRINK_AT * wanted;
    if (not_too_wide && khora_vec3_distance(previous->direction, direction) == 0 &&
        khora_cascade_covers(previous, slice, scene)) {
        return *previous;
    }
    // Widths come from a ladder with four rungs to an octave, so a cascade that only moves keeps its texels.
    float rung = roundf(4 * log2f(width));
    float least_rung = ceilf(4 * log2f(SLACK * wanted));
    width = exp2f((not_too_wide ? khora_max(rung, least_rung) : least_rung) / 4);

    float step = width / (float)khora_shadow_resolution(size, 0);
    khora_vec3 center = khora_mat4_transform_point(rotation, slice->center);
    float bottom = slice->whole_scene ? all.min.z : khora_clamp(center.z - slice->radius, all.min.z, all.max.z);
    khora_vec3 corner = {place_span(center.x, width, all.min.x, all.max.x, step),
                         place_span(center.y, width, all.min.y, all.max.y, step), bottom - width / 8};
    return (khora_cascade){direction, {corner, {corner.x + width, corner.y + width, all.max.z + width / 8}}};
}

khora_view khora_cascade_view(const khora_cascade* cascade, int size) {
    khora_mat4 rotation = sun_rotation(cascade->direction);
    float half = (cascade->box.max.x - cascade->box.min.x) / 2;
    float depth = cascade->box.max.z - cascade->box.min.z;
    // The eye is at the far end, which is the one near the receivers.
    khora_vec3 eye = khora_vec3_add(cascade->box.min, khora_vec3_make(half, half, 0));
    return (khora_view){
        .eye = khora_mat4_transform_direction(khora_mat4_transpose(rotation), eye),
        .rotation = rotation,
        .projection = khora_mat4_orthographic(-half, half, -half, half, 0, -depth),
        .height = size,
        .casters_only = true,
    };
}
