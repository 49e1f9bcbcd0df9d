// The views of spot and point lights, and of part of a map.
#include "shadow/views.h"

constexpr float WIDEST_CONE = 1.0f; // Radians from the axis. One map of a wider spot would be too coarse in its middle.
constexpr int MIN_RESOLUTION = 64;
constexpr int BORDER_TEXELS = 4; // Around what is lit, for the filter and the lift off the surface.

int khora_shadow_resolution(int size, float scale) {
    int resolution = (int)((float)size * khora_max(scale, 1.0f / KHORA_SHADOW_STEPS));
    return resolution > MIN_RESOLUTION ? resolution : MIN_RESOLUTION;
}

khora_shadow_kind khora_shadow_kind_of(const khora_light* light) {
    if (light->kind == KHORA_LIGHT_DIRECTIONAL) {
        return KHORA_SHADOW_CASCADES;
    }
    return light->kind == KHORA_LIGHT_SPOT && light->outer_cone < WIDEST_CONE ? KHORA_SHADOW_CONE : KHORA_SHADOW_CUBE;
}

// How far the light has to be followed. Without a range it is a power of two, so that it seldom changes.
static float reach_of(const khora_scene_light* light, khora_box scene) {
    khora_vec3 apart = khora_vec3_abs(khora_vec3_subtract(light->position, khora_box_center(scene)));
    float farthest = khora_vec3_length(khora_vec3_add(apart, khora_box_extent(scene)));
    float rounded = ldexpf(2, ilogbf(khora_max(farthest, 1e-9f)));
    return light->light.range > 0 ? khora_min(light->light.range, rounded) : rounded;
}

khora_view khora_local_view(const khora_scene_light* light, int face, khora_box scene, int size) {
    static const khora_vec3 axes[6] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    bool cone = khora_shadow_kind_of(&light->light) == KHORA_SHADOW_CONE;
    float half_texels = (float)khora_shadow_resolution(size, 0) / 2;
    float spread = (cone ? tanf(light->light.outer_cone) : 1) * half_texels / (half_texels - BORDER_TEXELS);
    float reach = reach_of(light, scene);
    return (khora_view){
        .eye = light->position,
        .rotation = khora_mat4_look_at(khora_vec3_make(0, 0, 0), cone ? light->direction : axes[face], axes[2]),
        // Reversed floating-point depth is as precise with a very near plane as with any other.
        .projection = khora_mat4_perspective(2 * atanf(spread), 1, reach, 1e-5f * reach),
        .height = size,
        .casters_only = true,
    };
}

khora_box khora_local_view_bounds(const khora_view* view, const khora_scene_light* light, khora_box scene) {
    khora_mat4 to_world = khora_mat4_transpose(view->rotation);
    to_world.columns[3] = khora_vec4_from(view->eye, 1);
    float reach = reach_of(light, scene);
    float side = reach * khora_min(1 / view->projection.columns[0].x, 1);
    khora_box box = khora_box_transform((khora_box){{-side, -side, -reach}, {side, side, 0}}, to_world);
    return (khora_box){khora_vec3_max(box.min, scene.min), khora_vec3_min(box.max, scene.max)};
}

khora_view khora_patch_view(const khora_view* view, khora_patch patch, int resolution) {
    float width = (float)patch.width;
    float height = (float)patch.height;
    khora_mat4 crop = khora_mat4_identity();
    crop.columns[0].x = (float)resolution / width;
    crop.columns[1].y = (float)resolution / height;
    crop.columns[3].x = (float)(resolution - 2 * patch.x - patch.width) / width;
    crop.columns[3].y = (float)(2 * patch.y + patch.height - resolution) / height;
    khora_view cropped = *view;
    cropped.projection = khora_mat4_multiply(crop, view->projection);
    cropped.height = view->height * patch.height / resolution;
    return cropped;
}
