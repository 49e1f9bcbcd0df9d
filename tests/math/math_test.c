#include "support/support.h"

#include <khora/scene.h>

#include <string.h>

enum { TRIALS = 2000 };

static khora_vec3 random_vector(khora_random* random, float reach) {
    khora_vec3 v;
    v.x = khora_random_between(random, -reach, reach);
    v.y = khora_random_between(random, -reach, reach);
    v.z = khora_random_between(random, -reach, reach);
    return v;
}

static khora_quat random_rotation(khora_random* random) {
    khora_vec3 axis = random_vector(random, 1);
    return khora_quat_from_axis_angle(axis, khora_random_between(random, -7, 7));
}

static void assert_near(khora_vec3 a, khora_vec3 b, float tolerance) {
    if (!(khora_vec3_distance(a, b) <= tolerance)) {
        fail_msg("(%g %g %g) is not (%g %g %g)", a.x, a.y, a.z, b.x, b.y, b.z);
    }
}

static void assert_matrix_near(khora_mat4 a, khora_mat4 b, float tolerance) {
    for (int i = 0; i < 4; i++) {
        assert_near(khora_vec4_xyz(a.columns[i]), khora_vec4_xyz(b.columns[i]), tolerance);
        assert_true(fabsf(a.columns[i].w - b.columns[i].w) <= tolerance);
    }
}

static khora_vec3 project(khora_mat4 m, khora_vec3 point) {
    khora_vec4 clip = khora_mat4_transform(m, khora_vec4_from(point, 1));
    return khora_vec3_scale(khora_vec4_xyz(clip), 1 / clip.w);
}

static void rotations_follow_rodrigues(void**) {
    khora_random random = {1};
    for (int i = 0; i < TRIALS; i++) {
        khora_vec3 axis = khora_vec3_normalize(random_vector(&random, 1));
        khora_vec3 v = random_vector(&random, 1);
        float angle = khora_random_between(&random, -7, 7);
        khora_vec3 expected =
            khora_vec3_add_scaled(khora_vec3_scale(v, cosf(angle)), khora_vec3_cross(axis, v), sinf(angle));
        expected = khora_vec3_add_scaled(expected, axis, khora_vec3_dot(axis, v) * (1 - cosf(angle)));
        khora_quat q = khora_quat_from_axis_angle(khora_vec3_scale(axis, 3), angle);
        assert_near(khora_quat_rotate(q, v), expected, 1e-5f);

        khora_quat second = random_rotation(&random);
        assert_near(khora_quat_rotate(khora_quat_multiply(second, q), v), khora_quat_rotate(second, expected), 1e-5f);

        khora_vec3 position = random_vector(&random, 5);
        khora_vec3 scale = random_vector(&random, 2);
        expected = khora_vec3_add(khora_quat_rotate(q, khora_vec3_multiply(v, scale)), position);
        assert_near(khora_mat4_transform_point(khora_mat4_compose(position, q, scale), v), expected, 1e-5f);
    }
    khora_quat quarter = khora_quat_from_axis_angle((khora_vec3){0, 0, 1}, khora_radians(90));
    assert_near(khora_quat_rotate(quarter, (khora_vec3){1, 0, 0}), (khora_vec3){0, 1, 0}, 1e-6f);
}

static void slerp_is_steady_and_short(void**) {
    khora_random random = {2};
    for (int i = 0; i < TRIALS; i++) {
        khora_quat from = random_rotation(&random);
        khora_vec3 axis = random_vector(&random, 1);
        float angle = khora_random_between(&random, 0, i % 2 == 0 ? 3.1f : 0.05f);
        float t = khora_random_between(&random, 0, 1);
        float extra_turn = i % 3 == 0 ? 2 * KHORA_PI : 0;
        khora_quat to = khora_quat_multiply(khora_quat_from_axis_angle(axis, angle + extra_turn), from);
        khora_quat expected = khora_quat_multiply(khora_quat_from_axis_angle(axis, angle * t), from);
        khora_vec3 v = random_vector(&random, 1);
        assert_near(khora_quat_rotate(khora_quat_slerp(from, to, t), v), khora_quat_rotate(expected, v), 1e-5f);
    }
}

static void decomposing_undoes_composing_even_when_mirrored_or_flat(void**) {
    khora_random random = {3};
    for (int i = 0; i < TRIALS; i++) {
        khora_vec3 kept = {(float)(i & 1), (float)(i >> 1 & 1), (float)(i >> 2 & 1)};
        khora_vec3 scale = khora_vec3_multiply(random_vector(&random, 3), kept);
        khora_vec3 position = random_vector(&random, 9);
        khora_mat4 m = khora_mat4_compose(position, random_rotation(&random), scale);
        khora_vec3 sizes = khora_vec3_abs(scale);
        assert_float_equal(khora_mat4_largest_scale(m), fmaxf(sizes.x, fmaxf(sizes.y, sizes.z)), 1e-5f);
        assert_float_equal(khora_mat4_determinant3(m), scale.x * scale.y * scale.z, 1e-4f);
        khora_quat rotation;
        khora_mat4_decompose(m, &position, &rotation, &scale);
        assert_float_equal(khora_quat_dot(rotation, rotation), 1, 1e-5f);
        assert_matrix_near(khora_mat4_compose(position, rotation, scale), m, 1e-5f);
    }
}

static void inverses_cancel(void**) {
    khora_random random = {4};
    for (int i = 0; i < TRIALS; i++) {
        float elements[16];
        for (int j = 0; j < 16; j++) {
            elements[j] = khora_random_between(&random, -1, 1) + (j % 5 == 0 ? 5.0f : 0);
        }
        khora_mat4 m;
        memcpy(&m, elements, sizeof m);
        assert_matrix_near(khora_mat4_multiply(m, khora_mat4_inverse(m)), khora_mat4_identity(), 1e-5f);
    }
    khora_mat4 flat = khora_mat4_compose((khora_vec3){1, 2, 3}, khora_quat_identity(), (khora_vec3){1, 0, 1});
    assert_matrix_near(khora_mat4_inverse(flat), (khora_mat4){}, 0);
}

static void views_look_down_negative_z(void**) {
    khora_random random = {5};
    khora_vec3 up = {0, 1, 0};
    for (int i = 0; i < TRIALS; i++) {
        khora_vec3 eye = random_vector(&random, 9);
        khora_vec3 offset = i % 10 == 0 ? khora_vec3_scale(up, (float)(i % 20) - 5) : random_vector(&random, 9);
        khora_vec3 target = khora_vec3_add(eye, offset);
        khora_mat4 view = khora_mat4_look_at(eye, target, up);
        assert_near(project(view, target), (khora_vec3){0, 0, -khora_vec3_length(offset)}, 1e-4f);
        khora_vec3 seen_up = khora_mat4_transform_direction(view, up);
        assert_true(fabsf(seen_up.x) < 1e-5f && seen_up.y > -1e-5f);

        khora_transform camera = khora_transform_look_at(eye, target);
        assert_matrix_near(khora_camera_view(khora_mat4_compose(eye, camera.rotation, (khora_vec3){2, 3, 4})), view,
                           1e-4f);
    }
}

static void projections_reach_the_corners_of_clip_space(void**) {
    khora_mat4 ordinary = khora_mat4_perspective(KHORA_PI / 2, 2, 1, 10);
    assert_near(project(ordinary, (khora_vec3){2, 1, -1}), (khora_vec3){1, 1, 0}, 1e-6f);
    assert_near(project(ordinary, (khora_vec3){-20, 10, -10}), (khora_vec3){-1, 1, 1}, 1e-6f);
    assert_near(project(khora_mat4_perspective(1, 1, 2, INFINITY), (khora_vec3){0, 0, -8}), (khora_vec3){0, 0, 0.75f},
                1e-6f);

    khora_mat4 standard = khora_camera_projection((khora_camera){}, 1);
    assert_near(project(standard, (khora_vec3){0, 1, -sqrtf(3)}), (khora_vec3){0, 1, 0.1f / sqrtf(3)}, 1e-6f);
    khora_camera box = {.projection = KHORA_ORTHOGRAPHIC, .half_height = 3, .near_plane = 1, .far_plane = 5};
    assert_near(project(khora_camera_projection(box, 2), (khora_vec3){6, -3, -1}), (khora_vec3){1, -1, 1}, 1e-6f);
    assert_near(project(khora_mat4_orthographic(1, 2, 3, 5, 1, 5), (khora_vec3){1, 5, -5}), (khora_vec3){-1, 1, 1},
                1e-6f);
}

static void a_frustum_agrees_with_clipping(void**) {
    khora_random random = {6};
    int inside_count = 0;
    for (int i = 0; i < TRIALS; i++) {
        khora_mat4 view = khora_mat4_look_at(random_vector(&random, 3), (khora_vec3){}, (khora_vec3){0, 1, 0});
        khora_mat4 m = khora_mat4_multiply(khora_mat4_perspective(1.5f, 1.3f, i % 2 == 0 ? INFINITY : 5, 1), view);
        khora_frustum frustum = khora_frustum_from_matrix(m);
        khora_vec3 point = random_vector(&random, 4);
        khora_vec4 clip = khora_mat4_transform(m, khora_vec4_from(point, 1));
        bool inside = fabsf(clip.x) <= clip.w && fabsf(clip.y) <= clip.w && clip.z >= 0 && clip.z <= clip.w;
        assert_int_equal(khora_frustum_touches_sphere(&frustum, point, 0), inside);

        khora_vec3 other = random_vector(&random, 40);
        khora_box box = khora_box_add_point(khora_box_add_point(khora_box_empty(), point), other);
        assert_true(!inside || khora_frustum_touches_box(&frustum, box));
        assert_true(!inside || khora_frustum_touches_sphere(&frustum, other, khora_vec3_distance(point, other)));
        assert_int_equal(khora_frustum_touches_box(&frustum, (khora_box){point, point}), inside);
        assert_false(khora_frustum_touches_box(&frustum, khora_box_empty()));
        inside_count += inside;
    }
    assert_int_in_range(inside_count, TRIALS / 20, TRIALS / 2);
}

static void a_transformed_box_just_holds_its_corners(void**) {
    khora_random random = {7};
    for (int i = 0; i < TRIALS; i++) {
        khora_vec3 ends[2];
        ends[0] = random_vector(&random, 3);
        ends[1] = random_vector(&random, 3);
        khora_mat4 m = khora_mat4_compose(ends[1], random_rotation(&random), ends[0]);
        khora_box expected = khora_box_empty();
        for (int corner = 0; corner < 8; corner++) {
            khora_vec3 point = {ends[corner & 1].x, ends[corner >> 1 & 1].y, ends[corner >> 2].z};
            expected = khora_box_add_point(expected, khora_mat4_transform_point(m, point));
        }
        khora_box box =
            khora_box_transform((khora_box){khora_vec3_min(ends[0], ends[1]), khora_vec3_max(ends[0], ends[1])}, m);
        assert_near(box.min, expected.min, 1e-4f);
        assert_near(box.max, expected.max, 1e-4f);
    }
    assert_true(khora_box_is_empty(khora_box_transform(khora_box_empty(), khora_mat4_identity())));
}

static void inline_functions_are_exported(void**) {
    float (*volatile length)(khora_vec3) = khora_vec3_length;
    assert_float_equal(length((khora_vec3){2, 3, 6}), 7, 0);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rotations_follow_rodrigues),
        cmocka_unit_test(slerp_is_steady_and_short),
        cmocka_unit_test(decomposing_undoes_composing_even_when_mirrored_or_flat),
        cmocka_unit_test(inverses_cancel),
        cmocka_unit_test(views_look_down_negative_z),
        cmocka_unit_test(projections_reach_the_corners_of_clip_space),
        cmocka_unit_test(a_frustum_agrees_with_clipping),
        cmocka_unit_test(a_transformed_box_just_holds_its_corners),
        cmocka_unit_test(inline_functions_are_exported),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
