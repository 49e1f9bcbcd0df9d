// The program without a window.
#include "program.h"
#include "telemetry/trace_check.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_refused(outcome result, int status, const char* naming) {
    assert_contains(result.errors, naming);
    assert_ptr_equal(strchr(result.errors, '\n'), result.errors + strlen(result.errors) - 1);
    assert_string_equal(result.output, "");
    assert_int_equal(result.status, status);
}

static long size_of_file(const char* path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_size;
}

static void help_and_version_go_to_standard_output(void**) {
    assert_string_equal(KHORA("--version").output, "khora " KHORA_VERSION "\n");
    assert_contains(KHORA("--help").output, "render FILE -o PNG");
    outcome help = KHORA("view", "--help");
    assert_quiet_success(help);
    assert_contains(help.output, "--target-fps N");
    assert_int_equal(finish(START("khora")).status, 2);
}

static void bad_usage_is_status_2(void**) {
    assert_refused(KHORA("paint"), 2, "'paint'");
    assert_refused(KHORA("view"), 2, "name the file");
    assert_refused(KHORA("demo", "card.gltf"), 2, "'card.gltf'");
    assert_refused(KHORA("render", "card.gltf"), 2, "-o");
    assert_refused(KHORA("report", "card.gltf"), 2, "-o");
    assert_refused(KHORA("info", "card.gltf", "--frames", "1"), 2, "'--frames'");
    assert_refused(KHORA("demo", "--log", "--headless"), 2, "--log needs a path");
    assert_refused(KHORA("demo", "--headless=no"), 2, "takes no value");
    const char* const values[][2] = {
        {"--size", "640"},     {"--size", "0x10"},        {"--size", "10x99999"}, {"--frames", "0"},
        {"--frames", "1.5"},   {"--seconds", "-1"},       {"--threads", "257"},   {"--target-fps", "nan"},
        {"--quality", "best"}, {"--quality", "auto|max"}, {"--pin", "render"},    {"--time", "1e9"},
    };
    for (int i = 0; i < KHORA_COUNT(values); i++) {
        assert_refused(KHORA("demo", values[i][0], values[i][1]), 2, values[i][1]);
    }
    assert_refused(KHORA("render", "card.gltf", "-o", "a.png", "--pin", "render=Best"), 2, "ForwardPlus");
}

static void bad_files_are_status_1_with_one_message(void**) {
    test_write_text("broken.gltf", "{\"asset\":");
    assert_refused(KHORA("info", "absent.glb"), 1, "absent.glb");
    assert_refused(KHORA("info", "broken.gltf", "--json"), 1, "broken.gltf");
    assert_refused(KHORA("view", "broken.gltf"), 1, "broken.gltf");
    assert_refused(KHORA("render", "card.gltf", "-o", "a.png", "--env", "absent.hdr"), 1, "absent.hdr");
    assert_refused(KHORA("render", "cameras.gltf", "-o", "a.png", "--camera", "2"), 1, "no camera 2");
    assert_refused(KHORA("render", "card.gltf", "-o", "a.png", "--shaders", "absent"), 1, "absent: cannot read");
    assert_refused(KHORA("replay", "broken.gltf"), 1, "broken.gltf");
    assert_refused(KHORA("report", "broken.gltf", "-o", "a.png"), 1, "broken.gltf: line 1");
    assert_int_not_equal(access("a.png", F_OK), 0);
}

static void outputs_are_checked_first_and_never_replace_the_input(void**) {
    assert_refused(KHORA("demo", "--headless", "--screenshot", "absent/a.png"), 1, "absent/a.png: cannot write");
    assert_refused(KHORA("demo", "--headless", "--log", "."), 1, "directory");
    assert_refused(KHORA("demo", "--headless", "--log", "both", "--screenshot", "./both"), 1, "other output");
    assert_refused(KHORA("render", "card.gltf", "-o", "./card.gltf"), 1, "also the input");
    assert_refused(KHORA("report", "card.gltf", "-o", "./card.gltf"), 1, "also the input");
    assert_refused(KHORA("demo", "--headless", "--log", "both", "--trace", "both"), 1, "other output");

    test_write_text("earlier.jsonl", "{\"type\":\"header\"}\n{\"type\":\"frame\"}\n");
    assert_refused(KHORA("view", "absent.glb", "--headless", "--log", "earlier.jsonl"), 1, "absent.glb");
    json_t* frames = read_log("earlier.jsonl", "frame");
    assert_int_equal(json_array_size(frames), 1);
    json_decref(frames);

    test_write_text("earlier.wav", "sound");
    assert_refused(KHORA("demo", "--headless", "--pin", "audio=Best", "--audio-out", "earlier.wav"), 2, "Best");
    assert_int_equal(size_of_file("earlier.wav"), strlen("sound"));
    assert_refused(KHORA("demo", "--headless", "--pin", "audio=Best", "--log", "earlier.wav"), 2, "Best");
    assert_int_equal(size_of_file("earlier.wav"), strlen("sound"));
    assert_quiet_success(
        KHORA("view", "card.gltf", "--headless", "--size", "8x8", "--frames", "1", "--log", "earlier.wav"));
    assert_quiet_success(KHORA("replay", "earlier.wav"));
}

static void without_an_adapter_only_info_works(void**) {
    setenv("VK_DRIVER_FILES", "absent.json", 1);
    outcome render = KHORA("render", "card.gltf", "-o", "a.png");
    outcome info = KHORA("info", "--json", "card.gltf");
    unsetenv("VK_DRIVER_FILES");
    assert_refused(render, 1, "adapter");

    assert_quiet_success(info);
    json_t* counts = json_loads(info.output, 0, nullptr);
    const struct {
        const char* name;
        int count;
    } expected[] = {{"nodes", 4},     {"meshes", 2}, {"primitives", 2}, {"triangles", 4},
                    {"materials", 2}, {"images", 0}, {"animations", 0}, {"skins", 0}};
    for (int i = 0; i < KHORA_COUNT(expected); i++) {
        assert_true(json_is_integer(json_object_get(counts, expected[i].name)));
        assert_int_equal(json_integer_value(json_object_get(counts, expected[i].name)), expected[i].count);
    }
    json_decref(counts);
}

static void render_frames_a_scene_or_uses_its_cameras(void**) {
    assert_quiet_success(KHORA("render", "card.gltf", "-o", "framed.png", "--size=40x80"));
    picture framed = look_at("framed.png");
    assert_true(framed.width == 40 && framed.height == 80);
    assert_int_in_range(framed.red, 25 * 25, 40 * 40);
    assert_int_equal(framed.coloured_edge, 0);
    assert_true(framed.bright > 2 * framed.red); // The sky.

    assert_quiet_success(KHORA("render", "cameras.gltf", "-o", "first.png", "--size", "64x64", "--env", "none"));
    assert_true(look_at("first.png").red > 0 && look_at("first.png").green == 0);

    // The card is half as wide as this camera's view.
    assert_quiet_success(KHORA("render", "cameras.gltf", "-o", "second.png", "--size", "64x64", "--camera", "1",
                               "--env", "none", "--tonemap", "none"));
    assert_int_in_range(look_at("second.png").green, 30 * 30, 32 * 32);
    assert_int_in_range(look_at("second.png").bright, 32 * 32, 34 * 34);
}

static void the_demo_logs_each_frame_and_sums_up(void**) {
    outcome run =
        KHORA("demo", "--headless", "--size", "128x72", "--frames", "4", "--quality", "max", "--target-fps", "12.5",
              "--pin", "shadow=ShadowPass", "--log", "demo.jsonl", "--screenshot", "demo.png", "--trace", "demo.trace");
    assert_quiet_success(run);
    assert_contains(run.output, "adapter ");
    assert_contains(run.output, "frames      4 in");
    assert_contains(run.output, "ForwardPlus");
    assert_int_in_range(look_at("demo.png").bright, 128 * 72 / 20, 128 * 72 * 49 / 50);

    json_t* frames = read_log("demo.jsonl", "frame");
    assert_int_equal(json_array_size(frames), 4);
    const json_t* last = json_array_get(frames, 3);
    assert_double_equal(json_number_value(json_object_get(last, "target_ms")), 80, 1e-3);
    assert_contains(json_string_value(json_object_get(json_object_get(last, "strategies"), "render")), "ForwardPlus");
    json_decref(frames);
    assert_contains(KHORA("report", "demo.jsonl", "-o", "demo.html").output, "4 frames");

    json_t* events = test_read_trace("demo.trace");
    assert_int_equal(test_count_events(events, "cat", "frame"), 4);
    assert_true(test_count_events(events, "name", "ForwardPlus") >= 4 && test_count_events(events, "cat", "gpu") >= 4);
    json_decref(events);
}

static void the_lowest_quality_logs_the_same_strategies_throughout(void**) {
    assert_quiet_success(KHORA("view", "card.gltf", "--headless", "--size", "64x64", "--frames", "4", "--quality",
                               "min", "--log", "lowest.jsonl"));
    json_t* frames = read_log("lowest.jsonl", "frame");
    assert_int_equal(json_array_size(frames), 4);
    const json_t* first = json_object_get(json_array_get(frames, 0), "strategies");
    for (size_t i = 1; i < json_array_size(frames); i++) {
        assert_true(json_equal(json_object_get(json_array_get(frames, i), "strategies"), first));
    }
    json_decref(frames);
}

static void learnt_costs_are_kept_where_no_cache_folder_was(void** state) {
    char folder[4096];
    snprintf(folder, sizeof folder, "%s/new-cache", (const char*)*state);
    setenv("XDG_CACHE_HOME", folder, 1);
    outcome run = KHORA("view", "card.gltf", "--headless", "--size", "8x8", "--frames", "1");
    setenv("XDG_CACHE_HOME", *state, 1);
    assert_quiet_success(run);
    assert_true(size_of_file("new-cache/khora/view.costs") > 0);
}

static double start_of_frame(const json_t* frames, size_t index) {
    return json_number_value(json_object_get(json_array_get(frames, index), "t"));
}

enum { RATE = 48000, FRAME_BYTES = 4, HEADER_BYTES = 44 };

// Checks the header, and leaves the file at its samples.
static FILE* open_recording(const char* path) {
    FILE* file = fopen(path, "rb");
    assert_non_null(file);
    uint32_t header[HEADER_BYTES / 4];
    assert_int_equal(fread(header, sizeof header, 1, file), 1);
    assert_memory_equal(&header[0], "RIFF", 4);
    assert_int_equal(header[1], size_of_file(path) - 8);
    assert_memory_equal(&header[2], "WAVEfmt ", 8);
    const uint32_t format[] = {16, 1 | 2U << 16, RATE, RATE * FRAME_BYTES, FRAME_BYTES | 16U << 16};
    assert_memory_equal(&header[4], format, sizeof format);
    assert_memory_equal(&header[9], "data", 4);
    assert_int_equal(header[10], size_of_file(path) - HEADER_BYTES);
    return file;
}

// The bounds on its length come from this run's own clock, so they hold however slow the machine is.
static void the_demo_is_recorded_for_the_whole_run_and_heard_at_once(void**) {
    test_write_text("demo.wav", "a longer recording");
    assert_int_equal(truncate("demo.wav", 1 << 28), 0);
    int64_t began = khora_now(nullptr);
    assert_quiet_success(KHORA("demo", "--headless", "--size", "64x36", "--frames", "5", "--quality", "min",
                               "--target-fps", "10", "--log", "heard.jsonl", "--audio-out", "demo.wav"));
    double lifetime = (double)(khora_now(nullptr) - began) * 1e-9;

    FILE* file = open_recording("demo.wav");
    static int16_t first_second[2 * RATE];
    size_t count = fread(first_second, sizeof *first_second, KHORA_COUNT(first_second), file);
    fclose(file);

    // It starts within the first frame, and may run on for the last frame's tenth of a second.
    double seconds = (double)(size_of_file("demo.wav") - HEADER_BYTES) / (RATE * FRAME_BYTES);
    json_t* frames = read_log("heard.jsonl", "frame");
    assert_int_equal(json_array_size(frames), 5);
    assert_true(seconds >= start_of_frame(frames, 4) - start_of_frame(frames, 1));
    assert_true(seconds <= lifetime + 0.1);
    json_decref(frames);

    // Each ear has more than -40 dB.
    double power[2] = {};
    for (size_t i = 0; i < count; i++) {
        power[i % 2] += 2 * pow(first_second[i] / 32768.0, 2) / (double)count;
    }
    assert_true(power[0] > 1e-4 && power[1] > 1e-4);
}

static void with_no_display_it_says_so_and_saves_a_new_screenshot(void**) {
    test_write_text("khora.png", "the user's own");
    outcome run = KHORA("view", "card.gltf", "--size", "64x64", "--seconds", "0.1", "--quality", "min");
    assert_int_equal(run.status, 0);
    assert_contains(run.errors, "no display");
    assert_contains(run.errors, "khora-2.png");
    assert_true(look_at("khora-2.png").red > 0);
}

static void interrupt_with(int signal) {
    remove("cut.jsonl");
    pid_t process = START("khora", "view", "card.gltf", "--headless", "--size", "64x64", "--log", "cut.jsonl",
                          "--trace", "cut.trace", "--audio-out", "cut.wav");
    // The log has no text before the first frame, and by then the signals are caught.
    struct stat log;
    for (int tries = 0; tries < 12000 && (stat("cut.jsonl", &log) != 0 || log.st_size == 0); tries++) {
        usleep(10000);
    }
    assert_int_equal(kill(process, signal), 0);
    outcome run = finish(process);
    assert_quiet_success(run);
    long count = strtol(strstr(run.output, "frames ") + strlen("frames "), nullptr, 10);
    assert_true(count > 0);
    json_t* frames = read_log("cut.jsonl", "frame");
    json_t* events = test_read_trace("cut.trace");
    assert_int_equal(json_array_size(frames), count);
    assert_int_equal(test_count_events(events, "cat", "frame"), count);
    json_decref(frames);
    json_decref(events);
    fclose(open_recording("cut.wav"));

    outcome replay = KHORA("replay", "cut.jsonl");
    assert_quiet_success(replay);
    assert_null(strstr(replay.output, "cut short"));
}

static void an_interruption_leaves_whole_files(void**) {
    interrupt_with(SIGINT);
    interrupt_with(SIGTERM);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_go_to_standard_output),
        cmocka_unit_test(bad_usage_is_status_2),
        cmocka_unit_test(bad_files_are_status_1_with_one_message),
        cmocka_unit_test(outputs_are_checked_first_and_never_replace_the_input),
        cmocka_unit_test(without_an_adapter_only_info_works),
        cmocka_unit_test(render_frames_a_scene_or_uses_its_cameras),
        cmocka_unit_test(the_demo_logs_each_frame_and_sums_up),
        cmocka_unit_test(the_lowest_quality_logs_the_same_strategies_throughout),
        cmocka_unit_test(learnt_costs_are_kept_where_no_cache_folder_was),
        cmocka_unit_test(the_demo_is_recorded_for_the_whole_run_and_heard_at_once),
        cmocka_unit_test(with_no_display_it_says_so_and_saves_a_new_screenshot),
        cmocka_unit_test(an_interruption_leaves_whole_files),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
