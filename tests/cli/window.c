// Real windows, on an X server of the test's own, with input from xdotool.
#include "program.h"

#include "inspector/reader.h"

#include <khora/khora.h>
#include <khora/telemetry.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct desktop {
    void* folder;
    pid_t server; // -1 without Xvfb or xdotool.
} desktop;

static int start_desktop(void** state) {
    desktop* screen = calloc(1, sizeof *screen);
    *state = screen;
    enter_folder(&screen->folder);
    screen->server = START("xdotool", "version");
    if (screen->server < 0) {
        return 0;
    }
    finish(screen->server);

    // The server picks a free display, and writes its number once it is ready.
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    char descriptor[16];
    snprintf(descriptor, sizeof descriptor, "%d", ends[1]);
    screen->server = START("Xvfb", "-fbdir", ".", "-displayfd", descriptor, "-screen", "0", "640x480x24", "-nolisten",
                           "tcp", "-noreset");
    close(ends[1]);
    char display[16] = ":";
    for (int i = 1; i < KHORA_COUNT(display) - 1 && read(ends[0], &display[i], 1) == 1; i++) {
        if (display[i] == '\n') {
            display[i] = '\0';
            break;
        }
    }
    close(ends[0]);
    return setenv("DISPLAY", display, 1);
}

static int stop_desktop(void** state) {
    desktop* screen = *state;
    if (screen->server > 0) {
        kill(screen->server, SIGTERM);
        finish(screen->server);
    }
    int result = leave_folder(&screen->folder);
    free(screen);
    return result;
}

static void require_desktop(const desktop* screen) {
    if (screen->server < 0) {
        print_message("this needs Xvfb and xdotool\n");
        skip();
    }
}

// Waits for the window with this title, gives it the keyboard, and does the rest to it.
#define OPERATE(title, ...) \
    assert_quiet_success(finish(START("xdotool", "search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync", __VA_ARGS__)))

static pid_t view_card() {
    return START("khora", "view", "card.gltf", "--size", "160x120", "--quality", "max", "--screenshot", "last.png");
}

static void dragging_orbits_to_the_back_and_escape_ends_the_run(void** state) {
    require_desktop(*state);
    pid_t viewer = view_card();
    // A drag as long as the window is high is half a turn.
    OPERATE("card.gltf", "mousemove", "--window", "%1", "10", "60", "mousemove_relative", "5", "0", "mousedown", "1",
            "mousemove_relative", "120", "0", "mouseup", "1", "key", "--window", "0", "Escape");
    outcome run = finish(viewer);
    assert_quiet_success(run);
    assert_contains(run.output, "frame time");
    picture seen = look_at("last.png");
    assert_true(seen.red == 0 && seen.green > 60 * 60);
}

static void the_picture_follows_the_window_and_the_wheel_zooms(void** state) {
    require_desktop(*state);
    pid_t viewer = view_card();
    OPERATE("card.gltf", "windowsize", "--sync", "201", "150", "mousemove", "--window", "%1", "50", "50", "click",
            "--window", "0", "--repeat", "12", "--delay", "1", "4", "key", "--window", "0", "Escape");
    assert_quiet_success(finish(viewer));
    picture seen = look_at("last.png");
    assert_true(seen.width == 201 && seen.height == 150);
    assert_int_equal(seen.red, 201 * 150);
}

static khora_engine* open_window(const char* title, test_allocator* allocator) {
    khora_engine_desc desc = {
        title, 64, 64, .no_sky = true, .runtime.gorna.quality = KHORA_QUALITY_MIN, .render.fixed_strategy = true};
    desc.runtime.allocator = test_allocator_hooks(allocator);
    khora_engine* engine = khora_engine_create(&desc, nullptr);
    assert_non_null(engine);
    return engine;
}

static void two_windows_in_one_process_each_get_their_own_input(void** state) {
    require_desktop(*state);
    test_allocator allocator = {};
    khora_engine* first = open_window("first", &allocator);
    khora_engine* second = open_window("second", &allocator);
    OPERATE("second", "key", "--window", "0", "b");

    // The first engine looks at the shared queue ahead of the second, and must leave the key there.
    uint32_t typed = 0;
    for (int frame = 0; frame < 10000 && typed == 0; frame++) {
        assert_int_equal(khora_engine_frame(first, nullptr), KHORA_OK);
        assert_false(khora_was_pressed(khora_engine_input(first), KHORA_KEY_B));
        assert_int_equal(khora_engine_frame(second, nullptr), KHORA_OK);
        const khora_input* input = khora_engine_input(second);
        for (int i = 0; i < input->event_count; i++) {
            typed = input->events[i].kind == KHORA_EVENT_TEXT ? input->events[i].number : typed;
        }
    }
    assert_int_equal(typed, 'b');
    khora_engine_destroy(first);
    assert_int_equal(khora_engine_frame(second, nullptr), KHORA_OK);
    khora_engine_destroy(second);
    assert_int_equal(allocator.live, 0);
}

static void a_window_grows_with_the_desktops_scale(void** state) {
    require_desktop(*state);
    setenv("SDL_VIDEO_X11_SCALING_FACTOR", "2", 1);
    pid_t viewer = view_card();
    unsetenv("SDL_VIDEO_X11_SCALING_FACTOR");
    OPERATE("card.gltf", "key", "--window", "0", "Escape");
    assert_quiet_success(finish(viewer));
    picture seen = look_at("last.png");
    assert_true(seen.width == 320 && seen.height == 240);
}

// With -fbdir the server keeps its screen in an XWD file, which ends with the pixels: blue, green, red and a spare
// byte.
static int count_on_screen(const uint8_t colour[3]) {
    FILE* file = fopen("Xvfb_screen0", "rb");
    assert_non_null(file);
    assert_int_equal(fseek(file, -4L * 640 * 480, SEEK_END), 0);
    int count = 0;
    for (uint8_t pixel[4]; fread(pixel, sizeof pixel, 1, file) == 1;) {
        // Frames are dithered.
        count += abs(pixel[2] - colour[0]) <= 2 && abs(pixel[1] - colour[1]) <= 2 && abs(pixel[0] - colour[2]) <= 2;
    }
    fclose(file);
    return count;
}

static void frames_reach_a_window_that_the_gpu_cannot_draw_to(void** state) {
    require_desktop(*state);
    khora_engine_desc desc = {"copied",
                              64,
                              48,
                              .copy_to_window = true,
                              .no_sky = true,
                              .runtime.gorna.quality = KHORA_QUALITY_MIN,
                              .render.fixed_strategy = true,
                              .render.settings.background = {0.8f, 0.3f, 0.1f}};
    khora_engine* engine = khora_engine_create(&desc, nullptr);
    assert_non_null(engine);
    khora_add_camera(engine, (khora_vec3){0, 0, 1}, (khora_vec3){0, 0, 0});
    const khora_image* drawn = khora_engine_picture(engine, nullptr);
    assert_true(drawn->pixels[0] > drawn->pixels[1] && drawn->pixels[1] > drawn->pixels[2]);
    int shown = 0;
    for (int frame = 0; frame < 1000 && shown != 64 * 48; frame++) {
        assert_int_equal(khora_engine_frame(engine, nullptr), KHORA_OK);
        shown = count_on_screen(drawn->pixels);
    }
    assert_int_equal(shown, 64 * 48);
    khora_engine_destroy(engine);
}

// Runs frames until the inspector shows the text, and checks that the game hears of no key or click meanwhile.
static khora_vec2 wait_for(khora_engine* engine, const char* text) {
    khora_vec2 place = {};
    for (int frame = 0; !find_text(khora_engine_inspector(engine), text, &place); frame++) {
        if (frame == 2000) {
            fail_msg("the inspector never showed \"%s\"", text);
        }
        assert_int_equal(khora_engine_frame(engine, nullptr), KHORA_OK);
        const khora_input* input = khora_engine_input(engine);
        for (int i = 0; i < input->event_count; i++) {
            assert_true(input->events[i].kind > KHORA_EVENT_TEXT);
        }
    }
    return place;
}

static void click_on(khora_engine* engine, const char* text) {
    khora_vec2 place = wait_for(engine, text);
    char x[16];
    char y[16];
    snprintf(x, sizeof x, "%.0f", place.x);
    snprintf(y, sizeof y, "%.0f", place.y);
    OPERATE("inspected", "mousemove", "--window", "%1", x, y, "click", "--window", "0", "1");
}

static khora_result open_log(void* state, khora_runtime* runtime, khora_error* error) {
    khora_log_writer** log = state;
    *log = khora_log_writer_open(runtime, "pinned.jsonl", error);
    return *log != nullptr ? KHORA_OK : KHORA_ERROR_IO;
}

static bool has_text(const json_t* record, const char* key, const char* text) {
    return strstr(json_string_value(json_object_get(record, key)), text) != nullptr;
}

static void a_strategy_pinned_with_the_mouse_is_in_the_log(void** state) {
    require_desktop(*state);
    khora_log_writer* log = nullptr;
    khora_engine_desc desc = {
        "inspected",  400, 480, .no_sky = true, .runtime.gorna.quality = KHORA_QUALITY_MIN, .before_agents = open_log,
        .state = &log};
    khora_engine* engine = khora_engine_create(&desc, nullptr);
    assert_non_null(engine);
    OPERATE("inspected", "key", "--window", "0", "F1");
    click_on(engine, "Agents");
    wait_for(engine, "click to pin");
    click_on(engine, "@50");
    wait_for(engine, "click to let go");
    click_on(engine, "World");
    click_on(engine, "Find by name");
    OPERATE("inspected", "type", "--window", "0", "wasd");
    wait_for(engine, "wasd");
    khora_engine_destroy(engine);
    assert_int_equal(khora_log_writer_close(log, nullptr), KHORA_OK);

    json_t* decisions = read_log("pinned.jsonl", "decision");
    int pins = 0;
    for (size_t i = 0; i < json_array_size(decisions); i++) {
        const json_t* decision = json_array_get(decisions, i);
        pins += has_text(decision, "agent", "render") && has_text(decision, "to", "@50") &&
                has_text(decision, "reason", "pinned");
    }
    assert_int_equal(pins, 1);
    json_decref(decisions);
    assert_int_equal(khora_replay_log("pinned.jsonl", nullptr, nullptr), KHORA_OK);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dragging_orbits_to_the_back_and_escape_ends_the_run),
        cmocka_unit_test(the_picture_follows_the_window_and_the_wheel_zooms),
        cmocka_unit_test(two_windows_in_one_process_each_get_their_own_input),
        cmocka_unit_test(a_window_grows_with_the_desktops_scale),
        cmocka_unit_test(frames_reach_a_window_that_the_gpu_cannot_draw_to),
        cmocka_unit_test(a_strategy_pinned_with_the_mouse_is_in_the_log),
    };
    return cmocka_run_group_tests(tests, start_desktop, stop_desktop);
}
