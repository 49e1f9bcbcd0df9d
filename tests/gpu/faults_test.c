// The whole engine on a driver that fails. With --window it needs a display; --sweep [FUNCTION] fails calls in turn.
#include "engine/engine_state.h"
#include "faulty_driver.h"
#include "support/support.h"

#include <khora/engine.h>
#include <khora/gpu.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct fault {
    const char* function;
    int result;
    int passed;
} fault;

typedef struct rig {
    test_allocator allocator;
    test_log log;
    khora_engine* engine;
    khora_error error;
} rig;

// A red box fills the picture. False if the engine could not be made.
static bool open_rig(rig* test, bool window) {
    khora_engine_desc desc = {
        .width = 32,
        .height = 32,
        .headless = !window,
        .no_vsync = true,
        .no_sky = true,
        .runtime = {.allocator = test_allocator_hooks(&test->allocator),
                    .logger = test_log_hooks(&test->log),
                    .gorna.quality = KHORA_QUALITY_MAX},
        .audio.output = KHORA_AUDIO_SILENT,
        .render = {.settings = {.tone_mapping = KHORA_TONE_NONE, .no_antialiasing = true}, .fixed_strategy = true},
    };
    test->engine = khora_engine_create(&desc, &test->error);
    if (test->engine) {
        khora_add_camera(test->engine, (khora_vec3){0, 0, 0.8f}, (khora_vec3){});
        khora_add_shape(test->engine, &(khora_shape){}, &(khora_material){.color = {1, 0, 0, 1}, .unlit = true},
                        (khora_vec3){});
    }
    return test->engine != nullptr;
}

static void close_rig(rig* test) {
    khora_engine_destroy(test->engine);
    plan_driver_fault(nullptr, 0, 0, 0);
    assert_int_equal(test->allocator.live, 0);
}

static khora_result run_frames(rig* test, int count) {
    khora_result result = KHORA_OK;
    for (int i = 0; i < count && result == KHORA_OK; i++) {
        result = khora_engine_frame(test->engine, &test->error);
    }
    return result;
}

static bool shows_the_box(rig* test) {
    const khora_image* picture = khora_engine_picture(test->engine, &test->error);
    const uint8_t* middle =
        picture ? picture->pixels + (size_t)4 * picture->width * (picture->height / 2) + 64 : nullptr;
    return middle && middle[0] == 255 && middle[1] == 0;
}

// Objects that are released are really freed, which they would not be on a thread where wgpu has panicked.
static void assert_a_new_engine_works(bool window) {
    rig test = {};
    assert_true(open_rig(&test, window));
    assert_int_equal(run_frames(&test, 2), KHORA_OK);
    khora_gpu* gpu = khora_engine_gpu(test.engine);
    size_t objects = khora_gpu_count(gpu).objects;
    WGPUBuffer buffer = khora_gpu_create_buffer(gpu, WGPUBufferUsage_Uniform, 16, nullptr);
    assert_int_equal(khora_gpu_count(gpu).objects, objects + 1);
    khora_gpu_release_buffer(buffer);
    assert_int_equal(khora_gpu_count(gpu).objects, objects);
    assert_true(shows_the_box(&test));
    close_rig(&test);
}

static void assert_each_loses_the_device(const fault* faults, int count, bool window) {
    for (int i = 0; i < count; i++) {
        rig test = {};
        assert_true(open_rig(&test, window));
        assert_int_equal(run_frames(&test, 2), KHORA_OK);
        plan_driver_fault(faults[i].function, faults[i].passed, 1, faults[i].result);
        for (int attempt = 0; attempt < 2; attempt++) {
            assert_int_equal(run_frames(&test, 3), KHORA_ERROR_DEVICE);
            assert_contains(test.error.message, "llvmpipe");
            assert_contains(test.error.message, faults[i].result == DRIVER_DEVICE_LOST ? "was lost" : "memory");
        }
        assert_true(driver_fault_happened());
        assert_null(khora_engine_picture(test.engine, nullptr));
        close_rig(&test);
    }
    assert_a_new_engine_works(window);
}

static void a_lost_device_is_an_error_and_a_new_engine_works(void**) {
    const fault faults[] = {
        {"vkQueueSubmit", DRIVER_DEVICE_LOST},
        {"vkQueueSubmit", DRIVER_OUT_OF_MEMORY},
        {"vkWaitSemaphores", DRIVER_DEVICE_LOST},
        {"vkCreateBuffer", DRIVER_OUT_OF_MEMORY},
    };
    assert_each_loses_the_device(faults, KHORA_COUNT(faults), false);
}

static void a_loss_while_reading_back_is_an_error(void**) {
    rig test = {};
    assert_true(open_rig(&test, false));
    assert_int_equal(run_frames(&test, 1), KHORA_OK);
    plan_driver_fault("vkWaitSemaphores", 0, 1, DRIVER_DEVICE_LOST);
    assert_false(shows_the_box(&test));
    assert_contains(test.error.message, "was lost");
    close_rig(&test);
}

static void targets_that_did_not_fit_are_made_in_a_later_frame(void**) {
    rig test = {};
    assert_true(open_rig(&test, false));
    assert_int_equal(run_frames(&test, 1), KHORA_OK);
    khora_engine_resize(test.engine, 48, 48);
    plan_driver_fault("vkCreateImage", 2, 1, DRIVER_OUT_OF_MEMORY);
    assert_int_equal(run_frames(&test, 3), KHORA_OK);
    assert_int_equal(test_log_count(&test.log, "its memory is exhausted"), 1);
    assert_true(shows_the_box(&test));
    close_rig(&test);
}

static void leave_with_7(int) {
    _exit(7);
}

// The status of a process that aborts while it has a GPU.
static int status_after_abort(void (*handler)(int)) {
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){});
        signal(SIGABRT, handler);
        khora_gpu_wait(khora_gpu_create(nullptr, nullptr));
        abort();
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void the_programs_own_abort_still_ends_it(void**) {
    int plain = status_after_abort(SIG_DFL);
    assert_true(WIFSIGNALED(plain) && WTERMSIG(plain) == SIGABRT);
    int handled = status_after_abort(leave_with_7);
    assert_true(WIFEXITED(handled) && WEXITSTATUS(handled) == 7);

    signal(SIGABRT, leave_with_7);
    khora_gpu_destroy(khora_gpu_create(nullptr, nullptr));
    assert_true(signal(SIGABRT, SIG_DFL) == leave_with_7);
}

static void a_device_lost_at_the_window_is_an_error(void**) {
    const fault faults[] = {
        {"vkAcquireNextImageKHR", DRIVER_DEVICE_LOST},
        {"vkQueueSubmit", DRIVER_DEVICE_LOST},
        {"vkQueuePresentKHR", DRIVER_DEVICE_LOST},
    };
    assert_each_loses_the_device(faults, KHORA_COUNT(faults), true);
}

// Whether the next frame, which must not fail, makes the call.
static bool meets(rig* test, fault planned) {
    plan_driver_fault(planned.function, 0, 1, planned.result);
    assert_int_equal(run_frames(test, 1), KHORA_OK);
    return driver_fault_happened();
}

static bool presents(rig* test) {
    return meets(test, (fault){"vkQueuePresentKHR"});
}

static void a_surface_that_is_lost_or_out_of_date_is_made_again(void**) {
    const fault faults[] = {
        {"vkAcquireNextImageKHR", DRIVER_SURFACE_LOST},
        {"vkQueuePresentKHR", DRIVER_OUT_OF_DATE},
        {"vkQueuePresentKHR", DRIVER_SURFACE_LOST},
        {"vkAcquireNextImageKHR", DRIVER_OUT_OF_DATE},
    };
    rig test = {};
    assert_true(open_rig(&test, true));
    for (int i = 0; i < KHORA_COUNT(faults); i++) {
        assert_true(presents(&test));
        assert_true(meets(&test, faults[i]));
    }
    assert_true(meets(&test, (fault){"vkCreateSwapchainKHR", DRIVER_SURFACE_LOST}));
    assert_true(presents(&test));

    khora_gpu* gpu = khora_engine_gpu(test.engine);
    khora_gpu_resize(gpu, 0, 0);
    assert_false(presents(&test));
    khora_gpu_resize(gpu, 32, 32);
    assert_true(presents(&test));

    plan_driver_fault("vkAcquireNextImageKHR", 0, 100, DRIVER_SURFACE_LOST);
    assert_int_equal(run_frames(&test, 10), KHORA_ERROR_DEVICE);
    assert_contains(test.error.message, "the window can no longer be drawn to");
    close_rig(&test);
}

// X11 counts a window in pixels, so on a dense screen the picture keeps its size and only the interface grows.
static void a_dense_screen_gets_every_pixel(void**) {
    rig test = {};
    assert_true(open_rig(&test, true));
    assert_true(presents(&test));
    assert_float_equal(test.engine->window_state.density, 2, 0);
    assert_true(shows_the_box(&test));
    const khora_image* picture = khora_engine_picture(test.engine, nullptr);
    assert_int_equal(picture->width, test.engine->window_state.width);
    assert_int_equal(picture->height, test.engine->window_state.height);
    close_rig(&test);
}

// From before the engine exists to its picture: either that is right, or there is an error. False once no call failed.
static bool survive(fault planned, bool window) {
    rig test = {};
    plan_driver_fault(planned.function, planned.passed, 1, planned.result);
    bool whole = open_rig(&test, window) && run_frames(&test, 3) == KHORA_OK && shows_the_box(&test);
    assert_true(whole || test.error.message[0] || test.log.count > 1);
    khora_engine_destroy(test.engine);
    test.engine = nullptr;
    bool happened = driver_fault_happened();
    assert_true(whole || happened);
    close_rig(&test);
    return happened;
}

static const char* const fallible[] = {
    "vkQueueSubmit",        "vkWaitSemaphores",       "vkGetSemaphoreCounterValue", "vkAllocateMemory",
    "vkCreateBuffer",       "vkCreateImage",          "vkCreateImageView",          "vkCreateQueryPool",
    "vkEndCommandBuffer",   "vkCreateDescriptorPool", "vkCreateFramebuffer",        "vkCreateGraphicsPipelines",
    "vkBeginCommandBuffer", "vkAcquireNextImageKHR",  "vkQueuePresentKHR",          "vkCreateSwapchainKHR"};

static void memory_may_run_out_in_any_call(void**) {
    khora_random random = {5};
    int happened = 0;
    for (int i = 0; i < 13; i++) {
        happened += survive((fault){fallible[i], DRIVER_OUT_OF_MEMORY, khora_random_below(&random, 3)}, false);
    }
    assert_true(happened >= 9);
}

static void every_call_may_fail(void** state) {
    const char* only = *state;
    for (int i = 0; i < KHORA_COUNT(fallible); i++) {
        if (only && strcmp(only, fallible[i]) != 0) {
            continue;
        }
        fault planned = {fallible[i], DRIVER_OUT_OF_MEMORY};
        for (; survive(planned, khora_has_display()); planned.passed += 1 + planned.passed / 8) {
        }
        print_message("%s: %d calls\n", planned.function, planned.passed);
    }
}

int main(int count, char** arguments) {
    setenv("VK_DRIVER_FILES", FAULTY_DRIVER_MANIFEST, 1);
    setenv("SDL_VIDEO_X11_SCALING_FACTOR", "2", 1); // SDL reads the environment only once.
    const struct CMUnitTest headless[] = {
        cmocka_unit_test(the_programs_own_abort_still_ends_it), // It forks, so it goes before any thread is made.
        cmocka_unit_test(a_lost_device_is_an_error_and_a_new_engine_works),
        cmocka_unit_test(a_loss_while_reading_back_is_an_error),
        cmocka_unit_test(targets_that_did_not_fit_are_made_in_a_later_frame),
        cmocka_unit_test(memory_may_run_out_in_any_call),
    };
    const struct CMUnitTest window[] = {
        cmocka_unit_test(a_device_lost_at_the_window_is_an_error),
        cmocka_unit_test(a_surface_that_is_lost_or_out_of_date_is_made_again),
        cmocka_unit_test(a_dense_screen_gets_every_pixel),
    };
    const struct CMUnitTest sweep[] = {
        cmocka_unit_test_prestate(every_call_may_fail, count > 2 ? arguments[2] : nullptr)};
    if (count == 1) {
        return cmocka_run_group_tests(headless, nullptr, nullptr);
    }
    return strcmp(arguments[1], "--window") == 0 ? cmocka_run_group_tests(window, nullptr, nullptr)
                                                 : cmocka_run_group_tests(sweep, nullptr, nullptr);
}
