// Where things land: sides, mirrors, points and lines, skins, morphs and distance from the origin.
#include "canvas.h"

#include <string.h>

static void back_faces_are_drawn_only_if_double_sided_and_mirrors_keep_their_front(void**) {
    canvas test = {};
    open_canvas(&test);
    khora_asset mesh = make_mesh(&test, square());
    khora_asset single = make_unlit(&test, 1, 0, 0);
    khora_asset both = make_material(&test, (khora_material){.color = {0, 1, 0}, .unlit = true, .double_sided = true});
    khora_quat turned = khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, KHORA_PI);
    place(&test, mesh, single, (khora_transform){{-0.5f, 0.5f, 0}, turned, {0.3f, 0.3f, 0.3f}});
    place(&test, mesh, both, (khora_transform){{0.5f, 0.5f, 0}, turned, {0.3f, 0.3f, 0.3f}});
    khora_entity flipping = place(&test, mesh, single, (khora_transform){{0, -0.5f, 0}, .scale = {0.3f, 0.3f, 0.3f}});
    for (int frame = 0; frame < 3; frame++) {
        paint(&test);
        assert_color(&test, -0.5f, 0.5f, 0, 0, 0);
        assert_color(&test, 0.5f, 0.5f, 0, 1, 0);
        assert_color(&test, 0, -0.5f, 1, 0, 0);
        khora_transform_edit(test.world, flipping)->scale.x *= -1;
    }
    close_canvas(&test);
}

static khora_result add_debug_line(void* state, khora_engine_context* context) {
    const bool* wanted = state;
    khora_line lines[] = {{{-1, -0.51f, 0}, {1, -0.51f, 0}, 0x0080FFFF}};
    return khora_draw_lines(context, lines, *wanted ? 1 : 0);
}

static void points_and_lines_are_drawn_and_debug_lines_last_one_frame(void**) {
    canvas test = {};
    open_canvas(&test);
    khora_vec3 ends[] = {{-0.8f, 0.51f, 0}, {0.8f, 0.51f, 0}};
    khora_vec3 point = {0.01f, 0.01f, 0};
    khora_asset lit = make_material(&test, (khora_material){.color = {0.5f, 0, 0}, .emissive = {0, 0.25f, 0}});
    place(&test, make_mesh(&test, (khora_primitive){KHORA_LINES, 2, .positions = ends}), lit, (khora_transform){});
    place(&test, make_mesh(&test, (khora_primitive){KHORA_POINTS, 1, .positions = &point}), lit, (khora_transform){});
    add_square(&test, make_unlit(&test, 1, 1, 1), (khora_vec3){0.5f, -0.5f, 1}, 0.2f);
    bool wanted = true;
    khora_add_hook(test.runtime, &(khora_hook){KHORA_HOOK_UPDATE, 0, add_debug_line, &wanted, false}, nullptr);
    paint(&test);

    // Without normals they are not lit: glTF asks for base colour plus emission.
    assert_color(&test, 0.3f, 0.51f, 0.5, 0.25, 0);
    assert_color(&test, 0.01f, 0.01f, 0.5, 0.25, 0);
    assert_color(&test, 0.3f, 0.01f, 0, 0, 0);
    assert_memory_equal(pixel_at(&test, -0.5f, -0.51f), "\x00\x80\xFF", 3);
    assert_color(&test, 0.5f, -0.51f, 1, 1, 1);
    wanted = false;
    paint(&test);
    assert_color(&test, -0.5f, -0.51f, 0, 0, 0);
    close_canvas(&test);
}

static void morphs_then_joints_move_each_instance_by_its_own_pose(void**) {
    canvas test = {};
    open_canvas(&test);
    khora_vec3 right[4] = {{8, 0, 0}, {8, 0, 0}, {8, 0, 0}, {8, 0, 0}};
    khora_vec3 up[4] = {{0, 8, 0}, {0, 8, 0}, {0, 8, 0}, {0, 8, 0}};
    khora_joints joints[4] = {{{0, 0, 1}}, {{0, 0, 1}}, {{0, 0, 1}}, {{0, 0, 1}}};
    khora_vec4 weights[4] = {{0.5f, 0, 0.5f}, {0.5f, 0, 0.5f}, {0.5f, 0, 0.5f}, {0.5f, 0, 0.5f}};
    khora_primitive primitive = square();
    primitive.targets = (khora_morph_target[]){{.positions = right}, {.positions = up, .normals = up}};
    primitive.joints = joints;
    primitive.weights = weights;
    khora_asset mesh = make_mesh(&test, primitive);
    khora_asset white = make_unlit(&test, 1, 1, 1);

    // Two sets of morph weights, then two joints that shrink by ten; the second also moves down by 1.
    const khora_vec4 poses[] = {{0.5f, 0},       {-0.5f, 1},      {0.1f, 0, 0, 0},  {0, 0.1f, 0, 0},
                                {0, 0, 0.1f, 0}, {0.1f, 0, 0, 0}, {0, 0.1f, 0, -1}, {0, 0, 0.1f, 0}};
    assert_int_equal(khora_set_poses(test.drawing, poses, KHORA_COUNT(poses), nullptr), KHORA_OK);
    for (uint32_t i = 0; i < 2; i++) {
        khora_deformation bend = {2, i, true, true, {{-1, -1, -1}, {1, 1, 1}}, {0}};
        khora_deformation_set(test.world, place(&test, mesh, white, (khora_transform){}), &bend);
    }
    paint(&test);
    assert_color(&test, 0.4f, -0.5f, 1, 1, 1);
    assert_color(&test, -0.4f, 0.3f, 1, 1, 1);
    assert_color(&test, 0.55f, -0.5f, 0, 0, 0);
    assert_color(&test, 0, 0, 0, 0, 0);
    close_canvas(&test);
}

// The offset and the positions are powers of two, so the world holds both scenes exactly.
static void a_millimetre_model_far_from_the_origin_looks_as_it_does_there(void**) {
    uint8_t at_origin[CANVAS_BYTES];
    for (int far = 0; far < 2; far++) {
        canvas test = {};
        open_canvas(&test);
        const float unit = far ? 1.0f / 1024 : 1;
        khora_vec3 origin = khora_vec3_scale((khora_vec3){2048, -1024, 1024}, (float)far);
        khora_asset ball = khora_mesh_from_shape(test.assets, &(khora_shape){.kind = KHORA_SHAPE_SPHERE}, nullptr);
        place(&test, ball, make_material(&test, (khora_material){}),
              (khora_transform){.position = origin, .scale = {unit, unit, unit}});
        khora_light lamp = {.intensity = 6 * unit * unit, .range = 8 * unit};
        khora_add_light(test.engine, &lamp, khora_vec3_add_scaled(origin, (khora_vec3){1, 1, 2}, unit));
        khora_transform_edit(test.world, test.camera)->position = khora_vec3_add(origin, (khora_vec3){0, 0, 2 * unit});
        *khora_camera_edit(test.world, test.camera) = (khora_camera){.near_plane = unit / 8};
        paint(&test);
        assert_true(pixel_at(&test, 0, 0)[0] > 100);
        assert_true(!far || difference(&test, at_origin) < 0.02);
        memcpy(at_origin, test.pixels, sizeof at_origin);
        close_canvas(&test);
    }
}

int run_geometry_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(back_faces_are_drawn_only_if_double_sided_and_mirrors_keep_their_front),
        cmocka_unit_test(points_and_lines_are_drawn_and_debug_lines_last_one_frame),
        cmocka_unit_test(morphs_then_joints_move_each_instance_by_its_own_pose),
        cmocka_unit_test(a_millimetre_model_far_from_the_origin_looks_as_it_does_there),
    };
    return cmocka_run_group_tests_name("geometry", tests, nullptr, nullptr);
}
