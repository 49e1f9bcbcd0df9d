// Vectors, rotations, matrices and bounds, as plain structs.
//
// The conventions are glTF's: right-handed, +Y up, cameras and lights face -Z, metres and radians. Every function is
// pure, cannot fail, and may be called from any thread. The inline ones are also exported, for bindings.
#pragma once

#include <khora/base.h>

#include <math.h>

#ifndef KHORA_INLINE
#define KHORA_INLINE KHORA_API inline
#endif

#define KHORA_PI 3.14159265358979323846f

KHORA_BEGIN_DECLARATIONS

typedef struct khora_vec2 {
    float x, y;
} khora_vec2;

typedef struct khora_vec3 {
    float x, y, z;
} khora_vec3;

typedef struct khora_vec4 {
    float x, y, z, w;
} khora_vec4;

/// A rotation, of unit length. No rotation is {0, 0, 0, 1}.
typedef struct khora_quat {
    float x, y, z, w;
} khora_quat;

/// Column-major, laid out as glTF's matrices and WGSL's mat4x4f. The translation is in `columns[3]`.
typedef struct khora_mat4 {
    khora_vec4 columns[4];
} khora_mat4;

/// An axis-aligned box. It is empty when `min` exceeds `max`.
typedef struct khora_box {
    khora_vec3 min, max;
} khora_box;

/// Six planes with unit normals: a point p is inside when dot(plane.xyz, p) + plane.w >= 0 for each.
typedef struct khora_frustum {
    khora_vec4 planes[6]; ///< Left, right, bottom, top, depth 0, depth 1. A plane at infinity is {0, 0, 0, 1}.
} khora_frustum;

// Numbers. Unlike fminf and fmaxf, the first two compile to one instruction; with a NaN they return `b`.

KHORA_INLINE float khora_min(float a, float b) {
    return a < b ? a : b;
}

KHORA_INLINE float khora_max(float a, float b) {
    return a > b ? a : b;
}

KHORA_INLINE float khora_clamp(float value, float low, float high) {
    return khora_min(khora_max(value, low), high);
}

KHORA_INLINE float khora_lerp(float a, float b, float t) {
    return a * (1 - t) + b * t;
}

KHORA_INLINE float khora_radians(float degrees) {
    return degrees * (KHORA_PI / 180);
}

// Vectors.

KHORA_INLINE khora_vec3 khora_vec3_make(float x, float y, float z) {
    khora_vec3 v = {x, y, z};
    return v;
}

KHORA_INLINE khora_vec3 khora_vec3_add(khora_vec3 a, khora_vec3 b) {
    return khora_vec3_make(a.x + b.x, a.y + b.y, a.z + b.z);
}

KHORA_INLINE khora_vec3 khora_vec3_subtract(khora_vec3 a, khora_vec3 b) {
    return khora_vec3_make(a.x - b.x, a.y - b.y, a.z - b.z);
}

KHORA_INLINE khora_vec3 khora_vec3_multiply(khora_vec3 a, khora_vec3 b) {
    return khora_vec3_make(a.x * b.x, a.y * b.y, a.z * b.z);
}

KHORA_INLINE khora_vec3 khora_vec3_scale(khora_vec3 v, float factor) {
    return khora_vec3_make(v.x * factor, v.y * factor, v.z * factor);
}

/// a + b * factor.
KHORA_INLINE khora_vec3 khora_vec3_add_scaled(khora_vec3 a, khora_vec3 b, float factor) {
    return khora_vec3_add(a, khora_vec3_scale(b, factor));
}

KHORA_INLINE khora_vec3 khora_vec3_lerp(khora_vec3 a, khora_vec3 b, float t) {
    return khora_vec3_add_scaled(khora_vec3_scale(a, 1 - t), b, t);
}

KHORA_INLINE khora_vec3 khora_vec3_min(khora_vec3 a, khora_vec3 b) {
    return khora_vec3_make(khora_min(a.x, b.x), khora_min(a.y, b.y), khora_min(a.z, b.z));
}

KHORA_INLINE khora_vec3 khora_vec3_max(khora_vec3 a, khora_vec3 b) {
    return khora_vec3_make(khora_max(a.x, b.x), khora_max(a.y, b.y), khora_max(a.z, b.z));
}

KHORA_INLINE khora_vec3 khora_vec3_abs(khora_vec3 v) {
    return khora_vec3_make(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

KHORA_INLINE float khora_vec3_dot(khora_vec3 a, khora_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

KHORA_INLINE khora_vec3 khora_vec3_cross(khora_vec3 a, khora_vec3 b) {
    return khora_vec3_make(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

KHORA_INLINE float khora_vec3_length(khora_vec3 v) {
    return sqrtf(khora_vec3_dot(v, v));
}

KHORA_INLINE float khora_vec3_distance(khora_vec3 a, khora_vec3 b) {
    return khora_vec3_length(khora_vec3_subtract(a, b));
}

/// Zero stays zero.
KHORA_INLINE khora_vec3 khora_vec3_normalize(khora_vec3 v) {
    const float length = khora_vec3_length(v);
    return khora_vec3_scale(v, length > 0 ? 1 / length : 0);
}

KHORA_INLINE khora_vec4 khora_vec4_make(float x, float y, float z, float w) {
    khora_vec4 v = {x, y, z, w};
    return v;
}

KHORA_INLINE khora_vec4 khora_vec4_from(khora_vec3 v, float w) {
    return khora_vec4_make(v.x, v.y, v.z, w);
}

KHORA_INLINE khora_vec3 khora_vec4_xyz(khora_vec4 v) {
    return khora_vec3_make(v.x, v.y, v.z);
}

KHORA_INLINE khora_vec4 khora_vec4_scale(khora_vec4 v, float factor) {
    return khora_vec4_make(v.x * factor, v.y * factor, v.z * factor, v.w * factor);
}

/// a + b * factor.
KHORA_INLINE khora_vec4 khora_vec4_add_scaled(khora_vec4 a, khora_vec4 b, float factor) {
    return khora_vec4_make(a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor, a.w + b.w * factor);
}

// Rotations.

KHORA_INLINE khora_quat khora_quat_make(float x, float y, float z, float w) {
    khora_quat q = {x, y, z, w};
    return q;
}

KHORA_INLINE khora_quat khora_quat_identity() {
    return khora_quat_make(0, 0, 0, 1);
}

KHORA_INLINE float khora_quat_dot(khora_quat a, khora_quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

/// Zero becomes the identity.
KHORA_INLINE khora_quat khora_quat_normalize(khora_quat q) {
    const float length = sqrtf(khora_quat_dot(q, q));
    return length > 0 ? khora_quat_make(q.x / length, q.y / length, q.z / length, q.w / length) : khora_quat_identity();
}

KHORA_INLINE khora_quat khora_quat_inverse(khora_quat q) {
    return khora_quat_make(-q.x, -q.y, -q.z, q.w);
}

/// Rotates by `b`, then by `a`.
KHORA_INLINE khora_quat khora_quat_multiply(khora_quat a, khora_quat b) {
    return khora_quat_make(a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                           a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                           a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z);
}

KHORA_INLINE khora_vec3 khora_quat_rotate(khora_quat q, khora_vec3 v) {
    const khora_vec3 axis = {q.x, q.y, q.z};
    const khora_vec3 twice = khora_vec3_scale(khora_vec3_cross(axis, v), 2);
    return khora_vec3_add(khora_vec3_add_scaled(v, twice, q.w), khora_vec3_cross(axis, twice));
}

/// Counter-clockwise, seen from the tip of `axis`, which may have any length.
KHORA_API khora_quat khora_quat_from_axis_angle(khora_vec3 axis, float angle);

/// Turns -Z to `forward`, keeping +Y as near to `up` as it can. The two may be parallel.
KHORA_API khora_quat khora_quat_look(khora_vec3 forward, khora_vec3 up);

/// Interpolates at a steady speed, the short way round.
KHORA_API khora_quat khora_quat_slerp(khora_quat a, khora_quat b, float t);

// Matrices.

KHORA_INLINE khora_mat4 khora_mat4_identity() {
    khora_mat4 m = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    return m;
}

KHORA_INLINE khora_vec4 khora_mat4_transform(khora_mat4 m, khora_vec4 v) {
    khora_vec4 sum = khora_vec4_scale(m.columns[0], v.x);
    sum = khora_vec4_add_scaled(sum, m.columns[1], v.y);
    sum = khora_vec4_add_scaled(sum, m.columns[2], v.z);
    return khora_vec4_add_scaled(sum, m.columns[3], v.w);
}

/// With translation, and with no division by w.
KHORA_INLINE khora_vec3 khora_mat4_transform_point(khora_mat4 m, khora_vec3 point) {
    return khora_vec4_xyz(khora_mat4_transform(m, khora_vec4_from(point, 1)));
}

/// Without translation.
KHORA_INLINE khora_vec3 khora_mat4_transform_direction(khora_mat4 m, khora_vec3 direction) {
    return khora_vec4_xyz(khora_mat4_transform(m, khora_vec4_from(direction, 0)));
}

/// Applies `b`, then `a`.
KHORA_INLINE khora_mat4 khora_mat4_multiply(khora_mat4 a, khora_mat4 b) {
    khora_mat4 m = {{khora_mat4_transform(a, b.columns[0]), khora_mat4_transform(a, b.columns[1]),
                     khora_mat4_transform(a, b.columns[2]), khora_mat4_transform(a, b.columns[3])}};
    return m;
}

/// Scales, then rotates, then translates.
KHORA_INLINE khora_mat4 khora_mat4_compose(khora_vec3 position, khora_quat q, khora_vec3 scale) {
    const float x = q.x + q.x;
    const float y = q.y + q.y;
    const float z = q.z + q.z;
    const khora_vec4 right = {1 - q.y * y - q.z * z, q.x * y + q.w * z, q.x * z - q.w * y, 0};
    const khora_vec4 up = {q.x * y - q.w * z, 1 - q.x * x - q.z * z, q.y * z + q.w * x, 0};
    const khora_vec4 back = {q.x * z + q.w * y, q.y * z - q.w * x, 1 - q.x * x - q.y * y, 0};
    khora_mat4 m = {{khora_vec4_scale(right, scale.x), khora_vec4_scale(up, scale.y), khora_vec4_scale(back, scale.z),
                     khora_vec4_from(position, 1)}};
    return m;
}

KHORA_INLINE khora_vec3 khora_mat4_position(khora_mat4 m) {
    return khora_vec4_xyz(m.columns[3]);
}

/// The unit vector to which -Z is turned: where a camera or a light points.
KHORA_INLINE khora_vec3 khora_mat4_forward(khora_mat4 m) {
    return khora_vec3_normalize(khora_vec3_scale(khora_vec4_xyz(m.columns[2]), -1));
}

/// The determinant of the upper 3x3. It is negative for a mirror, which reverses the winding of triangles.
KHORA_INLINE float khora_mat4_determinant3(khora_mat4 m) {
    return khora_vec3_dot(khora_vec4_xyz(m.columns[0]),
                          khora_vec3_cross(khora_vec4_xyz(m.columns[1]), khora_vec4_xyz(m.columns[2])));
}

/// The length of the longest of the three axes.
KHORA_API float khora_mat4_largest_scale(khora_mat4 m);

/// Undoes `khora_mat4_compose`. A mirror comes back as a negative `scale->x`; shear is lost.
KHORA_API void khora_mat4_decompose(khora_mat4 m, khora_vec3* position, khora_quat* rotation, khora_vec3* scale);

KHORA_API khora_mat4 khora_mat4_transpose(khora_mat4 m);

/// The inverse of any matrix, or all zeros if it has none.
KHORA_API khora_mat4 khora_mat4_inverse(khora_mat4 m);

/// A view matrix: from the world to the space of a camera at `eye`.
KHORA_API khora_mat4 khora_mat4_look_at(khora_vec3 eye, khora_vec3 target, khora_vec3 up);

/// A projection that takes the distance `depth_0` to depth 0 and `depth_1` to depth 1, WebGPU's range. Either may be
/// INFINITY. Pass (near, far) for ordinary depth, and (far, near) for the more precise reversed depth.
KHORA_API khora_mat4 khora_mat4_perspective(float vertical_fov, float aspect, float depth_0, float depth_1);

/// The same for a box, whose distances are finite.
KHORA_API khora_mat4 khora_mat4_orthographic(float left, float right, float bottom, float top, float depth_0,
                                             float depth_1);

// Bounds.

KHORA_INLINE khora_box khora_box_empty() {
    khora_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return box;
}

KHORA_INLINE bool khora_box_is_empty(khora_box box) {
    return box.min.x > box.max.x || box.min.y > box.max.y || box.min.z > box.max.z;
}

KHORA_INLINE khora_box khora_box_union(khora_box a, khora_box b) {
    khora_box box = {khora_vec3_min(b.min, a.min), khora_vec3_max(b.max, a.max)};
    return box;
}

KHORA_INLINE khora_box khora_box_add_point(khora_box box, khora_vec3 point) {
    const khora_box other = {point, point};
    return khora_box_union(box, other);
}

KHORA_INLINE khora_vec3 khora_box_center(khora_box box) {
    return khora_vec3_lerp(box.min, box.max, 0.5f);
}

/// Half the size along each axis.
KHORA_INLINE khora_vec3 khora_box_extent(khora_box box) {
    return khora_vec3_scale(khora_vec3_subtract(box.max, box.min), 0.5f);
}

/// The smallest box around a transformed one. Empty stays empty.
KHORA_INLINE khora_box khora_box_transform(khora_box box, khora_mat4 m) {
    if (khora_box_is_empty(box)) {
        return box;
    }
    const khora_vec3 center = khora_mat4_transform_point(m, khora_box_center(box));
    const khora_vec3 extent = khora_box_extent(box);
    khora_vec3 reach = khora_vec3_scale(khora_vec3_abs(khora_vec4_xyz(m.columns[0])), extent.x);
    reach = khora_vec3_add_scaled(reach, khora_vec3_abs(khora_vec4_xyz(m.columns[1])), extent.y);
    reach = khora_vec3_add_scaled(reach, khora_vec3_abs(khora_vec4_xyz(m.columns[2])), extent.z);
    khora_box result = {khora_vec3_subtract(center, reach), khora_vec3_add(center, reach)};
    return result;
}

/// The planes of a projection, or of a projection times a view.
KHORA_API khora_frustum khora_frustum_from_matrix(khora_mat4 view_projection);

/// False only if the sphere is wholly outside.
KHORA_API bool khora_frustum_touches_sphere(const khora_frustum* frustum, khora_vec3 center, float radius);

/// False only if the box is empty or wholly outside.
KHORA_API bool khora_frustum_touches_box(const khora_frustum* frustum, khora_box box);

KHORA_END_DECLARATIONS
