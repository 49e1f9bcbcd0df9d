// The GPU's copy of the world: that it follows every change, and what is culled, batched and sent.
#include "canvas.h"
#include "draw/list.h"

#include <string.h>

constexpr int CELLS = 8;

// An entity that covers one cell of the picture, and what it ought to show there.
typedef struct cell {
    khora_entity entity;
    int mesh;
    int material;
    bool hidden;
} cell;

typedef struct board {
    canvas test;
    khora_random random;
    cell cells[CELLS * CELLS];
    khora_asset meshes[3];
    khora_asset materials[4];
    float reds[4];
} board;

static khora_vec3 cell_center(int index) {
    int row = index / CELLS;
    return (khora_vec3){((float)(index % CELLS) + 0.5f) * 2 / CELLS - 1, ((float)row + 0.5f) * 2 / CELLS - 1, 0};
}

static void change_an_entity(board* game) {
    khora_world* world = game->test.world;
    int index = khora_random_below(&game->random, CELLS * CELLS);
    int other = khora_random_below(&game->random, CELLS * CELLS);
    cell* one = &game->cells[index];
    int action = khora_random_below(&game->random, 4);
    if (one->entity.generation == 0) {
        *one = (cell){.mesh = other % 3, .material = other % 4};
        khora_transform transform = {cell_center(index), .scale = {0.1f, other % 2 ? 0.1f : -0.1f, 0.1f}};
        one->entity = place(&game->test, game->meshes[one->mesh], game->materials[one->material], transform);
    } else if (action == 0) {
        khora_entity_destroy(world, one->entity);
        *one = (cell){};
    } else if (action == 1) {
        one->hidden = other % 3 == 0;
        one->material = other % 4;
        *khora_renderable_edit(world, one->entity) =
            (khora_renderable){game->meshes[one->mesh], game->materials[one->material], .hidden = one->hidden};
    } else if (game->cells[other].entity.generation == 0) {
        khora_transform_edit(world, one->entity)->position = cell_center(other);
        khora_transform_edit(world, one->entity)->scale.x *= action == 2 ? -1 : 1;
        game->cells[other] = *one;
        *one = (cell){};
    }
}

static void change_an_asset(board* game) {
    khora_assets* assets = game->test.assets;
    int which = khora_random_below(&game->random, 12);
    khora_primitive primitives[] = {square(), square(), square()};
    if (which < 4) {
        game->reds[which] = khora_random_between(&game->random, 0.1f, 1);
        khora_material material = {.color = {game->reds[which], 0, 0, 1}, .unlit = true};
        material.alpha_mode = khora_random_below(&game->random, 2) ? KHORA_ALPHA_BLEND : KHORA_ALPHA_OPAQUE;
        assert_int_equal(khora_material_update(assets, game->materials[which], &material, nullptr), KHORA_OK);
    } else if (which < 7) {
        khora_mesh mesh = {.primitives = primitives, .primitive_count = 1 + khora_random_below(&game->random, 3)};
        assert_int_equal(khora_mesh_update(assets, game->meshes[which - 4], &mesh, nullptr), KHORA_OK);
    } else if (which == 7) {
        // The new mesh takes the old one's index, and must not be drawn in its place.
        khora_asset_release(assets, game->meshes[0]);
        game->meshes[0] = make_mesh(&game->test, square());
        for (int i = 0; i < CELLS * CELLS; i++) {
            game->cells[i].hidden |= game->cells[i].mesh == 0;
        }
    }
}

static void the_picture_follows_any_run_of_changes(void**) {
    board game = {.random = {11}};
    open_canvas(&game.test);
    for (int i = 0; i < 4; i++) {
        game.reds[i] = 0.2f * (float)(i + 1);
        game.materials[i] = make_unlit(&game.test, game.reds[i], 0, 0);
        game.meshes[i % 3] = make_mesh(&game.test, square());
    }
    for (int frame = 0; frame < 150; frame++) {
        for (int i = khora_random_below(&game.random, 40); i > 0; i--) {
            change_an_entity(&game);
        }
        change_an_asset(&game);
        paint(&game.test);
        for (int i = 0; i < CELLS * CELLS; i++) {
            const cell* one = &game.cells[i];
            double red = one->entity.generation != 0 && !one->hidden ? game.reds[one->material] : 0;
            assert_color(&game.test, cell_center(i).x, cell_center(i).y, red, 0, 0);
        }
    }
    close_canvas(&game.test);
}

static khora_vec3 random_point(khora_random* random, float reach) {
    return (khora_vec3){khora_random_between(random, -reach, reach), khora_random_between(random, -reach, reach),
                        khora_random_between(random, -reach, reach)};
}

// Counts the boxes in view, as they are and grown or shrunk a little for rounding.
static size_t count_in_view(const canvas* test, const khora_frustum* frustum, float size) {
    size_t count = 0;
    for (khora_chunk chunk = khora_renderable_each(test->world); khora_chunk_next(&chunk);) {
        for (size_t i = 0; i < chunk.count; i++) {
            khora_box box = {{-size, -size, -size}, {size, size, size}};
            count += khora_frustum_touches_box(
                frustum, khora_box_transform(box, khora_world_transform_column(&chunk)[i].matrix));
        }
    }
    return count;
}

static void culling_agrees_with_testing_each_box_and_instances_share_a_draw(void**) {
    canvas test = {};
    open_canvas(&test);
    khora_random random = {3};
    khora_asset box = khora_mesh_from_shape(test.assets, &(khora_shape){}, nullptr);
    khora_asset materials[] = {make_unlit(&test, 1, 0, 0), make_unlit(&test, 0, 1, 0), make_unlit(&test, 0, 0, 1)};
    for (int i = 0; i < 9000; i++) {
        khora_quat turn = khora_quat_from_axis_angle(random_point(&random, 1), (float)i);
        place(&test, box, materials[i % 3], (khora_transform){random_point(&random, 50), turn, {1, 2, 3}});
    }
    paint(&test);
    khora_pool* pool = khora_runtime_context(test.runtime)->pool;
    khora_draw_list* list = khora_draw_list_create(test.drawing, nullptr);
    for (int i = 0; i < 12; i++) {
        khora_view view = {.eye = random_point(&random, 30), .height = 100};
        view.rotation = khora_mat4_look_at((khora_vec3){}, khora_vec3_scale(view.eye, -1), (khora_vec3){0, 1, 0});
        view.projection = khora_camera_projection(
            (khora_camera){.projection = i % 2 ? KHORA_ORTHOGRAPHIC : KHORA_PERSPECTIVE, .half_height = 20}, 1.5f);
        khora_frustum frustum = khora_frustum_from_matrix(
            khora_mat4_multiply(view.projection, khora_mat4_look_at(view.eye, (khora_vec3){}, (khora_vec3){0, 1, 0})));
        khora_view_counts counts;
        assert_int_equal(khora_cull(list, &view, pool, &counts), i);
        assert_uint_in_range(counts.objects, count_in_view(&test, &frustum, 0.499f),
                             count_in_view(&test, &frustum, 0.501f));
        assert_true(counts.objects > 100 && counts.triangles == 12 * counts.objects && counts.kinds == 3);

        size_t batched = list->batched_count;
        assert_int_equal(khora_batch(list, i, (khora_detail){}, pool, nullptr), KHORA_OK);
        assert_int_equal(list->batch_count, 3 * (i + 1));
        assert_int_equal(list->batched_count - batched, counts.objects);
    }
    khora_draw_list_destroy(list);
    close_canvas(&test);
}

static void only_what_moved_is_sent_and_reported(void**) {
    canvas test = {};
    open_canvas(&test);
    khora_asset mesh = make_mesh(&test, square());
    khora_asset white = make_unlit(&test, 1, 1, 1);
    khora_entity last = {};
    for (int i = 0; i < 1000; i++) {
        last = place(&test, mesh, white, (khora_transform){.position = {(float)i, 0, 0}});
    }
    paint(&test);
    khora_transform_edit(test.world, last)->position = (khora_vec3){990, 3, 0};
    paint(&test);
    const khora_scene* scene = khora_scene_get(khora_runtime_context(test.runtime)->bus);
    assert_int_equal(test.drawing->objects.records[0].slot, 1);
    assert_int_equal(scene->change_count, 1);
    assert_true(scene->changes[0].min.x == 989 && scene->changes[0].max.x == 1000 && scene->changes[0].max.y == 4);
    assert_true(scene->bounds.max.x == 999 && scene->bounds.max.y == 4);
    paint(&test);
    assert_int_equal(khora_scene_get(khora_runtime_context(test.runtime)->bus)->change_count, 0);
    close_canvas(&test);
}

// The triangles drawn of the scene's one object, in a view of this height.
static uint32_t triangles_drawn(const canvas* test, khora_draw_list* list, int height, khora_detail detail) {
    khora_view view = khora_scene_get(khora_runtime_context(test->runtime)->bus)->view;
    view.height = height;
    khora_draw_list_clear(list);
    assert_int_equal(khora_batch(list, khora_cull(list, &view, nullptr, nullptr), detail, nullptr, nullptr), KHORA_OK);
    if (list->batch_count == 0) {
        return 0;
    }
    uint32_t key = list->batches[0].key;
    const gpu_primitive* primitive = kind_primitive(test->drawing, &test->drawing->kinds.items[key / DETAIL_LEVELS]);
    return primitive->detail.levels[key % DETAIL_LEVELS].index_count / 3;
}

static void a_mesh_loses_detail_as_it_shrinks_and_keeps_its_outline(void**) {
    canvas test = {};
    open_canvas(&test);
    khora_shape ball = {.kind = KHORA_SHAPE_SPHERE, .radius = 0.9f, .segments = 96};
    place(&test, khora_mesh_from_shape(test.assets, &ball, nullptr), make_unlit(&test, 1, 1, 1), (khora_transform){});
    paint(&test);
    uint8_t full[CANVAS_BYTES];
    memcpy(full, test.pixels, sizeof full);
    pin(&test, "ForwardPlus@100-occlusion");
    paint(&test);
    paint(&test);

    // An outline that moved by a whole pixel would change 180 pixels of the 4,096.
    assert_true(difference(&test, full) > 0 && difference(&test, full) < 255.0 * 180 / 4096);
    khora_draw_list* list = khora_draw_list_create(test.drawing, nullptr);
    uint32_t all = triangles_drawn(&test, list, 64, (khora_detail){});
    assert_int_equal(triangles_drawn(&test, list, 100000, (khora_detail){1, 0}), all);
    assert_uint_in_range(triangles_drawn(&test, list, 64, (khora_detail){1, 0}), 20, all / 4);
    assert_int_equal(triangles_drawn(&test, list, 2, (khora_detail){1, 2}), 0);
    khora_draw_list_destroy(list);
    close_canvas(&test);
}

// No two triangles of a faceted ball share a vertex, so every edge is a seam.
static void a_faceted_mesh_loses_detail_too(void**) {
    canvas test = {};
    open_canvas(&test);
    khora_asset smooth =
        khora_mesh_from_shape(test.assets, &(khora_shape){KHORA_SHAPE_SPHERE, .segments = 32}, nullptr);
    const khora_primitive* ball = khora_mesh_get(test.assets, smooth)->primitives;
    static khora_vec3 corners[4096];
    static khora_vec3 normals[4096];
    uint32_t count = ball->index_count;
    assert_true(count <= KHORA_COUNT(corners));
    for (uint32_t i = 0; i < count; i++) {
        corners[i] = ball->positions[ball->indices[i]];
        normals[i] = ball->normals[ball->indices[i - i % 3]];
    }
    khora_asset faceted =
        make_mesh(&test, (khora_primitive){.vertex_count = count, .positions = corners, .normals = normals});
    place(&test, faceted, make_unlit(&test, 1, 1, 1), (khora_transform){});
    paint(&test);
    uint8_t full[CANVAS_BYTES];
    memcpy(full, test.pixels, sizeof full);
    pin(&test, "ForwardPlus@100-occlusion");
    paint(&test);
    paint(&test);
    assert_true(difference(&test, full) < 255.0 * 100 / 4096); // Its outline is 100 pixels long.
    khora_draw_list* list = khora_draw_list_create(test.drawing, nullptr);
    assert_uint_in_range(triangles_drawn(&test, list, 16, (khora_detail){2}), 4, count / 3 / 2);
    khora_draw_list_destroy(list);
    close_canvas(&test);
}

static int upload_in_pieces(const canvas* test, khora_asset_kind kind, khora_asset asset, size_t piece) {
    const khora_asset_uploader* uploader = khora_asset_uploader_get(khora_runtime_context(test->runtime)->services);
    int calls = 0;
    for (khora_result result = KHORA_PENDING; result != KHORA_OK; calls++) {
        size_t budget = piece;
        result = uploader->upload(uploader->state, kind, asset, &budget, nullptr);
        assert_true(result == KHORA_OK || (result == KHORA_PENDING && budget == 0));
    }
    return calls;
}

static khora_result start_streaming(void* drawing, khora_engine_context*) {
    khora_set_streaming(drawing, true);
    return KHORA_OK;
}

static void assets_sent_in_pieces_and_pipelines_built_in_the_background_give_the_same_picture(void**) {
    uint8_t at_once[CANVAS_BYTES];
    uint8_t noise[32 * 32 * 4];
    khora_random random = {5};
    for (int i = 0; i < KHORA_COUNT(noise); i++) {
        noise[i] = (uint8_t)khora_random_bits(&random);
    }
    for (int streams = 0; streams < 2; streams++) {
        canvas test = {.desc.runtime.no_threads = true};
        open_canvas(&test);
        khora_asset image = make_image(&test, 32, 32, noise, KHORA_COLOR_SRGB);
        khora_asset material = make_material(&test, (khora_material){.unlit = true, .textures = {{.image = image}}});
        khora_asset mesh = khora_mesh_from_shape(test.assets, &(khora_shape){.kind = KHORA_SHAPE_TORUS}, nullptr);
        place(&test, mesh, material, (khora_transform){});
        if (streams) {
            khora_add_hook(test.runtime, &(khora_hook){.run = start_streaming, .state = test.drawing}, nullptr);
            assert_uint_in_range(upload_in_pieces(&test, KHORA_ASSET_IMAGE, image, 300), 8, 14);
            assert_true(upload_in_pieces(&test, KHORA_ASSET_MESH, mesh, 1001) > 20);
            paint(&test);
            assert_color(&test, 0, 0, 0, 0, 0);
            paint(&test);
        }
        paint(&test);
        assert_true(streams ? difference(&test, at_once) == 0 : pixel_at(&test, 0, 0)[0] > 0);
        memcpy(at_once, test.pixels, sizeof at_once);
        close_canvas(&test);
    }
}

static void the_frame_after_a_failed_allocation_is_whole(void**) {
    test_allocator allocator = {};
    canvas test = {.desc.runtime = {.no_threads = true, .allocator = test_allocator_hooks(&allocator)},
                   .expects_errors = true};
    open_canvas(&test);
    khora_asset mesh = make_mesh(&test, square());
    khora_asset white = make_unlit(&test, 1, 1, 1);
    place(&test, mesh, white, (khora_transform){.position = {9, 0, 0}});
    paint(&test);

    // Each round doubles the scene, so that every array has to grow, and fails another of those allocations.
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 16 << round; i++) {
            place(&test, mesh, white, (khora_transform){.position = {9, 0, 0}});
        }
        float red = 0.1f * (float)(round + 1);
        place(&test, mesh, make_unlit(&test, red, 0, 0), (khora_transform){.position = {0, 0, red}});
        allocator.fail_at = allocator.calls + round + 1;
        khora_engine_advance(test.engine, 0.01, nullptr);
        allocator.fail_at = 0;
        paint(&test);
        assert_color(&test, 0, 0, red, 0, 0);
    }
    close_canvas(&test);
    assert_int_equal(allocator.live, 0);
}

int run_scene_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_picture_follows_any_run_of_changes),
        cmocka_unit_test(culling_agrees_with_testing_each_box_and_instances_share_a_draw),
        cmocka_unit_test(only_what_moved_is_sent_and_reported),
        cmocka_unit_test(a_mesh_loses_detail_as_it_shrinks_and_keeps_its_outline),
        cmocka_unit_test(a_faceted_mesh_loses_detail_too),
        cmocka_unit_test(assets_sent_in_pieces_and_pipelines_built_in_the_background_give_the_same_picture),
        cmocka_unit_test(the_frame_after_a_failed_allocation_is_whole),
    };
    return cmocka_run_group_tests_name("scene", tests, nullptr, nullptr);
}
