// Properties of the atlas's layout and of the cascades. What they draw is tested in tests/pixels.
#include "shadow/shadows.h"
#include "support/support.h"

#include <khora/shadow.h>

constexpr int SIZE = 2048;

static void assert_tiles_fit(int sun_tiles, int local_tiles, int size) {
    khora_atlas_layout layout = khora_lay_out_atlas(sun_tiles, local_tiles, size);
    assert_true(layout.width <= 8192 && layout.height <= 8192); // WebGPU's least limit.
    bool taken[128][128] = {};
    for (int i = 0; i < sun_tiles + local_tiles; i++) {
        khora_tile tile = khora_atlas_tile(&layout, i);
        assert_true(tile.size >= 64 && tile.x + tile.size <= layout.width && tile.y + tile.size <= layout.height);
        for (int y = tile.y; y < tile.y + tile.size; y += 64) {
            for (int x = tile.x; x < tile.x + tile.size; x += 64) {
                assert_false(taken[y / 64][x / 64]);
                taken[y / 64][x / 64] = true;
            }
        }
    }
}

static void tiles_never_overlap_up_to_the_limit_of_lights(void**) {
    khora_random random = {1};
    for (int i = 0; i < 300; i++) {
        int lights = 1 + khora_random_below(&random, KHORA_MAX_SHADOW_LIGHTS >> khora_random_below(&random, 10));
        int suns = khora_random_below(&random, lights + 1);
        assert_tiles_fit(4 * suns, 6 * (lights - suns), 256 << i % 5);
    }
    assert_tiles_fit(4 * KHORA_MAX_SHADOW_LIGHTS, 0, SIZE);
    assert_tiles_fit(0, 6 * KHORA_MAX_SHADOW_LIGHTS, SIZE);
    assert_int_equal(khora_lay_out_atlas(4, 12, SIZE).sun_size, SIZE);
}

static khora_vec3 random_vector(khora_random* random, float reach) {
    float x = khora_random_between(random, -reach, reach);
    float y = khora_random_between(random, -reach, reach);
    return khora_vec3_make(x, y, khora_random_between(random, -reach, reach));
}

static khora_scene scene_from(khora_vec3 eye, khora_vec3 forward, khora_camera camera, khora_box bounds) {
    khora_mat4 rotation = khora_mat4_look_at(khora_vec3_make(0, 0, 0), forward, khora_vec3_make(0, 1, 0));
    return (khora_scene){
        .view = {.eye = eye, .rotation = rotation, .projection = khora_camera_projection(camera, 1.7f)},
        .camera = khora_camera_resolve(camera),
        .bounds = bounds,
    };
}

static khora_vec3 project(const khora_view* view, khora_vec3 point) {
    khora_vec4 relative = khora_vec4_from(khora_vec3_subtract(point, view->eye), 1);
    khora_vec4 clip = khora_mat4_transform(khora_mat4_multiply(view->projection, view->rotation), relative);
    return khora_vec3_scale(khora_vec4_xyz(clip), 1 / clip.w);
}

static bool holds(const khora_view* view, khora_vec3 point, float limit) {
    khora_vec3 seen = project(view, point);
    return fabsf(seen.x) < limit && fabsf(seen.y) < limit && seen.z > 0 && seen.z < 1;
}

static void every_visible_point_is_in_a_cascade_and_the_cascades_then_rest(void**) {
    khora_random random = {2};
    int points_seen = 0;
    khora_cascade cascades[KHORA_MAX_CASCADES] = {};
    for (int round = 0; round < 2000; round++) {
        float scale = exp2f(khora_random_between(&random, -4, 10));
        khora_vec3 extent = khora_vec3_abs(random_vector(&random, scale));
        extent.y = round % 5 == 0 ? 0 : extent.y;
        khora_camera camera = {round % 4 == 0 ? KHORA_ORTHOGRAPHIC : KHORA_PERSPECTIVE,
                               khora_random_between(&random, 0.2f, 2), .half_height = scale / 4};
        khora_vec3 eye = random_vector(&random, scale);
        khora_scene scene =
            scene_from(eye, random_vector(&random, 1), camera, (khora_box){khora_vec3_scale(extent, -1), extent});
        khora_vec3 sun = round % 7 == 0 ? khora_vec3_make(0, -1, 0) : khora_vec3_normalize(random_vector(&random, 1));

        khora_slice slices[KHORA_MAX_CASCADES];
        khora_view views[KHORA_MAX_CASCADES];
        int count = khora_slice_view(&scene, 0, slices);
        for (int i = 0; i < count; i++) {
            cascades[i] = khora_fit_cascade(&cascades[i], sun, &slices[i], scene.bounds, SIZE);
            assert_true(khora_cascade_covers(&cascades[i], &slices[i], scene.bounds));
            khora_cascade again = khora_fit_cascade(&cascades[i], sun, &slices[i], scene.bounds, SIZE);
            assert_memory_equal(&again, &cascades[i], sizeof again);
            views[i] = khora_cascade_view(&cascades[i], SIZE);
        }
        for (int sample = 0; sample < 50; sample++) {
            khora_vec3 point = khora_vec3_multiply(random_vector(&random, 1), extent);
            bool covered = !holds(&scene.view, point, 1);
            points_seen += !covered;
            for (int i = 0; i < count; i++) {
                covered = covered || holds(&views[i], point, 0.98f);
                assert_true(project(&views[i], point).z < 1); // No caster is clipped on the side of the sun.
            }
            assert_true(covered);
        }
    }
    assert_true(points_seen > 5000);
}

static void a_walking_camera_seldom_moves_a_cascade_and_only_by_whole_texels(void**) {
    const khora_box bounds = {{-300, 0, -300}, {300, 20, 300}};
    const khora_vec3 sun = khora_vec3_normalize(khora_vec3_make(0.3f, -1, 0.5f));
    khora_cascade cascades[KHORA_MAX_CASCADES] = {};
    int moves = 0;
    for (int frame = 0; frame < 600; frame++) {
        float angle = 0.01f * (float)frame;
        khora_scene scene = scene_from(khora_vec3_make(0.02f * (float)frame, 1.7f, 3),
                                       khora_vec3_make(sinf(angle), -0.1f, cosf(angle)), (khora_camera){}, bounds);
        khora_slice slices[KHORA_MAX_CASCADES];
        assert_int_equal(khora_slice_view(&scene, 0, slices), KHORA_MAX_CASCADES);
        for (int i = 0; i < KHORA_MAX_CASCADES; i++) {
            khora_view before = khora_cascade_view(&cascades[i], SIZE);
            cascades[i] = khora_fit_cascade(&cascades[i], sun, &slices[i], bounds, SIZE);
            khora_view after = khora_cascade_view(&cascades[i], SIZE);
            if (frame > 0 && khora_vec3_distance(before.eye, after.eye) > 0) {
                moves++;
                khora_vec3 shift =
                    khora_vec3_subtract(project(&after, scene.view.eye), project(&before, scene.view.eye));
                khora_vec3 texels = khora_vec3_scale(shift, (float)khora_shadow_resolution(SIZE, 0) / 2);
                assert_float_equal(texels.x, roundf(texels.x), 0.002f);
                assert_float_equal(texels.y, roundf(texels.y), 0.002f);
            }
        }
    }
    assert_int_in_range(moves, 3, 60);
}

// Maps that are always behind, of very uneven work.
static void no_turn_draws_more_than_its_share_and_no_map_waits_long(void**) {
    khora_random random = {3};
    for (int round = 0; round < 200; round++) {
        khora_map maps[24] = {};
        uint64_t queue[2 * KHORA_COUNT(maps)];
        khora_shadows shadows = {.maps = maps, .map_count = 1 + khora_random_below(&random, 24), .queue = queue};
        size_t total = 0;
        size_t heaviest = 0;
        for (int i = 0; i < shadows.map_count; i++) {
            maps[i] = (khora_map){.state = KHORA_MAP_STALE, .counts.triangles = 100 << khora_random_below(&random, 6)};
            total += maps[i].counts.triangles;
            heaviest = maps[i].counts.triangles > heaviest ? maps[i].counts.triangles : heaviest;
        }
        for (shadows.serial = 1; shadows.serial < 40; shadows.serial++) {
            khora_map* chosen[KHORA_COUNT(maps)];
            khora_queue_maps(&shadows);
            assert_int_equal(khora_take_turns(&shadows, 1, chosen), shadows.map_count);
            size_t drawn = 0;
            for (int i = khora_take_turns(&shadows, 4, chosen); i-- > 0;) {
                drawn += chosen[i]->counts.triangles;
                chosen[i]->drawn_serial = shadows.serial;
            }
            double fair = fmax((double)total / 4, (double)heaviest);
            assert_true(drawn > 0 && (double)drawn < 1.06 * fair);
            for (int i = 0; i < shadows.map_count; i++) {
                assert_true(shadows.serial - maps[i].drawn_serial < 8);
            }
        }
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_never_overlap_up_to_the_limit_of_lights),
        cmocka_unit_test(every_visible_point_is_in_a_cascade_and_the_cascades_then_rest),
        cmocka_unit_test(a_walking_camera_seldom_moves_a_cascade_and_only_by_whole_texels),
        cmocka_unit_test(no_turn_draws_more_than_its_share_and_no_map_waits_long),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
