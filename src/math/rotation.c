#include "math/wide.h"

khora_quat khora_quat_from_axis_angle(khora_vec3 axis, float angle) {
    khora_vec3 v = khora_vec3_scale(khora_vec3_normalize(axis), sinf(angle / 2));
    return khora_quat_normalize((khora_quat){v.x, v.y, v.z, cosf(angle / 2)});
}

// Each candidate is the rotation times four of one of its own components. The largest loses the fewest digits.
static khora_quat from_axes(khora_vec3 x, khora_vec3 y, khora_vec3 z) {
    const khora_quat candidates[] = {
        {1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
        {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
        {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
        {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z},
    };
    khora_quat best = candidates[0];
    for (int i = 1; i < KHORA_COUNT(candidates); i++) {
        if (khora_quat_dot(candidates[i], candidates[i]) > khora_quat_dot(best, best)) {
            best = candidates[i];
        }
    }
    return khora_quat_normalize(best);
}

// A unit vector at right angles to `a` and `b`, which have unit length or, for `a`, none.
static khora_vec3 perpendicular(khora_vec3 a, khora_vec3 b) {
    khora_vec3 normal = khora_vec3_cross(a, b);
    if (khora_vec3_length(normal) < 1e-5f) {
        normal = khora_vec3_cross(fabsf(b.z) < 0.9f ? (khora_vec3){0, 0, -1} : (khora_vec3){0, 1, 0}, b);
    }
    return khora_vec3_normalize(normal);
}

khora_quat khora_quat_look(khora_vec3 forward, khora_vec3 up) {
    if (khora_vec3_length(forward) == 0) {
        return khora_quat_identity();
    }
    khora_vec3 back = khora_vec3_normalize(khora_vec3_scale(forward, -1));
    khora_vec3 right = perpendicular(khora_vec3_normalize(up), back);
    return from_axes(right, khora_vec3_cross(back, right), back);
}

khora_quat khora_quat_slerp(khora_quat a, khora_quat b, float t) {
    khora_wide_slerp(&a, &a, &b, t);
    return a;
}

void khora_mat4_decompose(khora_mat4 m, khora_vec3* position, khora_quat* rotation, khora_vec3* scale) {
    khora_vec3 axes[3];
    float lengths[3];
    int longest = 0;
    for (int i = 0; i < 3; i++) {
        lengths[i] = khora_vec3_length(khora_vec4_xyz(m.columns[i]));
        axes[i] = khora_vec3_normalize(khora_vec4_xyz(m.columns[i]));
        longest = lengths[i] > lengths[longest] ? i : longest;
    }
    if (khora_vec3_dot(axes[0], khora_vec3_cross(axes[1], axes[2])) < 0) {
        lengths[0] = -lengths[0];
        axes[0] = khora_vec3_scale(axes[0], -1);
    }
    *position = khora_mat4_position(m);
    *scale = (khora_vec3){lengths[0], lengths[1], lengths[2]};
    if (lengths[longest] == 0) {
        *rotation = khora_quat_identity();
        return;
    }

    // A flattened axis has no direction, so it is rebuilt from the others.
    int next = (longest + 1) % 3;
    int last = (longest + 2) % 3;
    if (lengths[next] == 0 || lengths[last] != 0) {
        axes[next] = perpendicular(axes[last], axes[longest]);
    }
    axes[last] = khora_vec3_cross(axes[longest], axes[next]);
    *rotation = from_axes(axes[0], axes[1], axes[2]);
}
