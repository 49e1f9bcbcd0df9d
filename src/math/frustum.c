#include <khora/math.h>

static khora_vec4 normalize_plane(khora_vec4 plane) {
    float length = khora_vec3_length(khora_vec4_xyz(plane));
    return length > 0 ? khora_vec4_scale(plane, 1 / length) : (khora_vec4){0, 0, 0, 1};
}

khora_frustum khora_frustum_from_matrix(khora_mat4 view_projection) {
    khora_mat4 transposed = khora_mat4_transpose(view_projection);
    const khora_vec4* rows = transposed.columns;
    return (khora_frustum){{
        normalize_plane(khora_vec4_add_scaled(rows[3], rows[0], 1)),
        normalize_plane(khora_vec4_add_scaled(rows[3], rows[0], -1)),
        normalize_plane(khora_vec4_add_scaled(rows[3], rows[1], 1)),
        normalize_plane(khora_vec4_add_scaled(rows[3], rows[1], -1)),
        normalize_plane(rows[2]),
        normalize_plane(khora_vec4_add_scaled(rows[3], rows[2], -1)),
    }};
}

// Tests a box with rounded corners, of which a box and a sphere are the two extremes.
static bool touches(const khora_frustum* frustum, khora_vec3 center, khora_vec3 extent, float radius) {
    for (int i = 0; i < KHORA_COUNT(frustum->planes); i++) {
        khora_vec3 normal = khora_vec4_xyz(frustum->planes[i]);
        float reach = radius + khora_vec3_dot(khora_vec3_abs(normal), extent);
        if (khora_vec3_dot(normal, center) + frustum->planes[i].w < -reach) {
            return false;
        }
    }
    return true;
}

bool khora_frustum_touches_sphere(const khora_frustum* frustum, khora_vec3 center, float radius) {
    return touches(frustum, center, (khora_vec3){}, radius);
}

bool khora_frustum_touches_box(const khora_frustum* frustum, khora_box box) {
    return !khora_box_is_empty(box) && touches(frustum, khora_box_center(box), khora_box_extent(box), 0);
}
