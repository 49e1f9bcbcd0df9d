#include <khora/math.h>

#include <string.h>

float khora_mat4_largest_scale(khora_mat4 m) {
    float largest = 0;
    for (int i = 0; i < 3; i++) {
        khora_vec3 axis = khora_vec4_xyz(m.columns[i]);
        largest = khora_max(khora_vec3_dot(axis, axis), largest);
    }
    return sqrtf(largest);
}

khora_mat4 khora_mat4_transpose(khora_mat4 m) {
    const khora_vec4* c = m.columns;
    return (khora_mat4){{
        {c[0].x, c[1].x, c[2].x, c[3].x},
        {c[0].y, c[1].y, c[2].y, c[3].y},
        {c[0].z, c[1].z, c[2].z, c[3].z},
        {c[0].w, c[1].w, c[2].w, c[3].w},
    }};
}

// In double precision, so that a scene far from the origin, or at a tiny scale, keeps its digits.
static double cofactor(const float* elements, int column, int row) {
    static const int others[4][3] = {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}};
    double m[3][3];
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            m[i][j] = elements[others[column][i] * 4 + others[row][j]];
        }
    }
    double minor = m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
                   m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
                   m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
    return (column + row) % 2 == 0 ? minor : -minor;
}

khora_mat4 khora_mat4_inverse(khora_mat4 m) {
    float elements[16];
    memcpy(elements, &m, sizeof m);
    double determinant = 0;
    for (int row = 0; row < 4; row++) {
        determinant += elements[row] * cofactor(elements, 0, row);
    }
    if (determinant == 0) {
        return (khora_mat4){};
    }
    float inverse[16];
    for (int i = 0; i < 16; i++) {
        inverse[i] = (float)(cofactor(elements, i % 4, i / 4) / determinant);
    }
    memcpy(&m, inverse, sizeof m);
    return m;
}

khora_mat4 khora_mat4_look_at(khora_vec3 eye, khora_vec3 target, khora_vec3 up) {
    khora_quat to_view = khora_quat_inverse(khora_quat_look(khora_vec3_subtract(target, eye), up));
    return khora_mat4_compose(khora_quat_rotate(to_view, khora_vec3_scale(eye, -1)), to_view, (khora_vec3){1, 1, 1});
}

khora_mat4 khora_mat4_perspective(float vertical_fov, float aspect, float depth_0, float depth_1) {
    // Depth is linear in 1 / distance, a form in which an infinite plane needs no case of its own.
    float focal = 1 / tanf(vertical_fov / 2);
    double slope = 1 / (1.0 / depth_1 - 1.0 / depth_0);
    return (khora_mat4){{
        {focal / aspect, 0, 0, 0},
        {0, focal, 0, 0},
        {0, 0, (float)(slope / depth_0), -1},
        {0, 0, (float)slope, 0},
    }};
}

khora_mat4 khora_mat4_orthographic(float left, float right, float bottom, float top, float depth_0, float depth_1) {
    float width = right - left;
    float height = top - bottom;
    float depth = depth_1 - depth_0;
    return (khora_mat4){{
        {2 / width, 0, 0, 0},
        {0, 2 / height, 0, 0},
        {0, 0, -1 / depth, 0},
        {-(right + left) / width, -(top + bottom) / height, -depth_0 / depth, 1},
    }};
}
