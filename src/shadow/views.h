// Where shadow maps look. This is geometry alone: it needs no GPU and keeps no state.
#pragma once

#include <khora/draw.h>

constexpr int KHORA_MAX_CASCADES = 4;

// Every level's resolution is a multiple of a map's full size over this, so a cascade that moves by whole texels of
// that coarsest size does so at every level.
constexpr int KHORA_SHADOW_STEPS = 8;

// A part of the camera's frustum that one cascade has to cover.
typedef struct khora_slice {
    khora_vec3 corners[8];
    khora_vec3 center; // Of the sphere around them, whose size does not change as the camera turns.
    float radius;
    bool whole_scene; // The scene is hardly larger, so the cascade covers all of it and need never follow the camera.
} khora_slice;

// A box in the space of a sun, which shines along -Z there. It is square in X and Y.
typedef struct khora_cascade {
    khora_vec3 direction;
    khora_box box;
} khora_cascade;

// Cuts what the camera sees of the scene, up to `distance` unless that is 0, into slices, the farthest first. Returns
// how many.
int khora_slice_view(const khora_scene* scene, float distance, khora_slice slices[KHORA_MAX_CASCADES]);

// Whether the cascade holds all that the slice sees of the scene, and all that can cast a shadow on that.
bool khora_cascade_covers(const khora_cascade* cascade, const khora_slice* slice, khora_box scene);

// The cascade for a slice: `previous`, which may be zeroed, for as long as that will do, and otherwise one on the same
// grid of texels if it can be, so that shadows do not crawl. `size` is the map's full size in texels.
khora_cascade khora_fit_cascade(const khora_cascade* previous, khora_vec3 direction, const khora_slice* slice,
                                khora_box scene, int size);

khora_view khora_cascade_view(const khora_cascade* cascade, int size);

khora_shadow_kind khora_shadow_kind_of(const khora_light* light);

// The view of one map of a spot or point light.
khora_view khora_local_view(const khora_scene_light* light, int face, khora_box scene, int size);

// A box around all that such a view can light.
khora_box khora_local_view_bounds(const khora_view* view, const khora_scene_light* light, khora_box scene);

// A rectangle of a map, in texels from its top left corner.
typedef struct khora_patch {
    int x;
    int y;
    int width;
    int height;
} khora_patch;

// The view that sees just that patch of a map of `resolution` texels.
khora_view khora_patch_view(const khora_view* view, khora_patch patch, int resolution);

// The texels along a map of that full size at a level's scale.
int khora_shadow_resolution(int size, float scale);
