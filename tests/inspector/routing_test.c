// Opening and closing, and whose input is whose.
#include "inspector/user.h"

static const khora_vec2 outside = {10, 300};
static const khora_vec2 inside = {300, 400};

static bool offer(test_user* user, khora_event_kind kind, khora_button button) {
    return khora_inspector_take_event(user->inspector, &(khora_event){kind, button});
}

static uint64_t hash_picture(test_user* user) {
    run_frames(user, 1);
    const khora_image* picture = khora_engine_picture(user->engine, nullptr);
    return khora_hash(0, picture->pixels, (size_t)4 * picture->width * picture->height);
}

static void f1_opens_it_and_closing_leaves_no_trace(void** state) {
    test_user* user = *state;
    uint64_t bare = hash_picture(user);
    assert_false(point_at(user, inside) || tap(user, KHORA_MOUSE_LEFT));
    assert_true(tap(user, KHORA_KEY_F1));
    assert_int_not_equal(hash_picture(user), bare);
    assert_true(khora_inspector_is_open(user->inspector) && shows(user, "GORNA stream"));

    // A key that is held repeats.
    assert_true(offer(user, KHORA_EVENT_PRESS, KHORA_KEY_F1) && tap(user, KHORA_KEY_F1));
    assert_int_equal(hash_picture(user), bare);
    assert_false(point_at(user, inside) || tap(user, KHORA_MOUSE_LEFT));
}

static void it_takes_only_what_is_meant_for_it(void** state) {
    test_user* user = *state;
    open_page(user, KHORA_PAGE_STREAM);
    assert_false(point_at(user, outside) || tap(user, KHORA_MOUSE_LEFT) || offer(user, KHORA_EVENT_WHEEL, 0));
    assert_true(point_at(user, inside) && tap(user, KHORA_MOUSE_RIGHT) && offer(user, KHORA_EVENT_WHEEL, 0));
    assert_false(tap(user, KHORA_KEY_W) || type(user, "w") || tap(user, KHORA_GAMEPAD_SOUTH));
    assert_false(offer(user, KHORA_EVENT_QUIT, 0));
}

static void a_drag_stays_with_whoever_it_began_with(void** state) {
    test_user* user = *state;
    open_page(user, KHORA_PAGE_STREAM);
    assert_false(point_at(user, outside) || offer(user, KHORA_EVENT_PRESS, KHORA_MOUSE_LEFT));
    assert_false(point_at(user, inside) || offer(user, KHORA_EVENT_RELEASE, KHORA_MOUSE_LEFT));
    assert_true(offer(user, KHORA_EVENT_PRESS, KHORA_MOUSE_LEFT) && point_at(user, outside));
    khora_inspector_close(user->inspector);
    assert_true(offer(user, KHORA_EVENT_RELEASE, KHORA_MOUSE_LEFT));
}

static void typing_never_reaches_the_game_however_fast_it_comes(void** state) {
    test_user* user = *state;
    KHORA_ENTITY(user->world, khora_transform_value(nullptr));
    open_page(user, KHORA_PAGE_WORLD);
    assert_false(offer(user, KHORA_EVENT_PRESS, KHORA_KEY_W));
    assert_true(point_at(user, place_of(user, "Find by name")) && tap(user, KHORA_MOUSE_LEFT));
    for (int frame = 0; frame < 6; frame++) {
        assert_true(tap(user, KHORA_KEY_Q) && type(user, "q"));
        run_frames(user, 1);
    }
    assert_true(shows(user, "qqqqqq") && shows(user, "0 found"));
    assert_false(offer(user, KHORA_EVENT_RELEASE, KHORA_KEY_W));
    assert_true(tap(user, KHORA_KEY_ESCAPE));
    run_frames(user, 1);
    assert_false(tap(user, KHORA_KEY_ESCAPE));
}

static void every_page_survives_any_window(void** state) {
    test_user* user = *state;
    const int sizes[][2] = {{1, 1}, {17, 17}, {40, 900}, {1200, 30}, {320, 180}};
    khora_inspector_select(user->inspector, khora_add_camera(user->engine, (khora_vec3){0, 0, 1}, (khora_vec3){}));
    for (int i = 0; i < KHORA_COUNT(sizes); i++) {
        khora_engine_resize(user->engine, sizes[i][0], sizes[i][1]);
        for (khora_inspector_page page = 0; page <= KHORA_PAGE_CONTROLS; page++) {
            open_page(user, page);
        }
    }
    assert_true(shows(user, "Controls"));
    assert_int_equal(test_log_count(&user->log, "ui:"), 0);
}

static void a_steady_frame_allocates_nothing(void** state) {
    test_user* user = *state;
    // The other pages show real measurements, so a new glyph may make the atlas grow at any time.
    const khora_inspector_page pages[] = {KHORA_PAGE_WORLD, KHORA_PAGE_CONTROLS};
    khora_entity moving = KHORA_ENTITY(user->world, khora_transform_value(nullptr));
    khora_inspector_select(user->inspector, moving);
    for (int i = 0; i < KHORA_COUNT(pages); i++) {
        open_page(user, pages[i]);
        run_frames(user, 6);
        long calls = user->allocator.calls;
        for (int frame = 0; frame < 12; frame++) {
            khora_transform_edit(user->world, moving)->position.x += 0.37f;
            run_frames(user, 1);
        }
        assert_int_equal(user->allocator.calls, calls);
    }
}

int run_routing_tests() {
    const struct CMUnitTest tests[] = {
        USER_TEST(f1_opens_it_and_closing_leaves_no_trace),
        USER_TEST(it_takes_only_what_is_meant_for_it),
        USER_TEST(a_drag_stays_with_whoever_it_began_with),
        USER_TEST(typing_never_reaches_the_game_however_fast_it_comes),
        USER_TEST(every_page_survives_any_window),
        USER_TEST(a_steady_frame_allocates_nothing),
    };
    return cmocka_run_group_tests_name("routing", tests, nullptr, nullptr);
}
