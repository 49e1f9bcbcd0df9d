#include "inspector/user.h"

#include <stdlib.h>

int sit_down(void** state) {
    test_user* user = calloc(1, sizeof *user);
    *state = user;
    khora_engine_desc desc = {
        .width = WINDOW_WIDTH,
        .height = WINDOW_HEIGHT,
        .headless = true,
        .no_sky = true,
        .render.fixed_strategy = true,
        .runtime = {.target_fps = 20,
                    .no_threads = true,
                    .gorna.quality = KHORA_QUALITY_MIN,
                    .allocator = test_allocator_hooks(&user->allocator),
                    .logger = test_log_hooks(&user->log),
                    .clock = khora_manual_clock(&user->time)},
    };
    user->engine = khora_engine_create(&desc, nullptr);
    assert_non_null(user->engine);
    user->runtime = khora_engine_runtime(user->engine);
    user->world = khora_engine_world(user->engine);
    user->inspector = khora_engine_inspector(user->engine);
    return 0;
}

int leave(void** state) {
    test_user* user = *state;
    khora_engine_destroy(user->engine);
    long leaked = user->allocator.live;
    free(user);
    return leaked != 0;
}

void run_frames(test_user* user, int count) {
    for (int frame = 0; frame < count; frame++) {
        user->time += 100'000'000;
        assert_int_equal(khora_engine_frame(user->engine, nullptr), KHORA_OK);
    }
}

bool point_at(test_user* user, khora_vec2 pixel) {
    return khora_inspector_take_event(user->inspector, &(khora_event){KHORA_EVENT_POINTER, .value = pixel});
}

bool tap(test_user* user, khora_button button) {
    bool taken = khora_inspector_take_event(user->inspector, &(khora_event){KHORA_EVENT_PRESS, button});
    assert_true(khora_inspector_take_event(user->inspector, &(khora_event){KHORA_EVENT_RELEASE, button}) == taken);
    return taken;
}

bool type(test_user* user, const char* text) {
    bool taken = true;
    for (; *text != '\0'; text++) {
        khora_event event = {KHORA_EVENT_TEXT, .number = (unsigned char)*text};
        taken &= khora_inspector_take_event(user->inspector, &event);
    }
    return taken;
}

void open_page(test_user* user, khora_inspector_page page) {
    khora_inspector_open(user->inspector, page);
    run_frames(user, 2);
}

void click_at(test_user* user, khora_vec2 pixel) {
    assert_true(point_at(user, pixel) && tap(user, KHORA_MOUSE_LEFT));
    run_frames(user, 3);
}

void click(test_user* user, const char* label) {
    click_at(user, place_of(user, label));
}

void replace_number(test_user* user, const char* shown, const char* typed) {
    click(user, shown);
    assert_true(type(user, typed) && tap(user, KHORA_KEY_ENTER));
    run_frames(user, 2);
}

khora_vec2 place_of(const test_user* user, const char* text) {
    khora_vec2 place = {};
    if (!find_text(user->inspector, text, &place)) {
        fail_msg("the inspector does not show \"%s\"", text);
    }
    return place;
}

bool shows(const test_user* user, const char* text) {
    return find_text(user->inspector, text, nullptr);
}
