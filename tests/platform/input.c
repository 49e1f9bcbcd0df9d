// The input queue, its state and its files.
#include "support/support.h"

#include <khora/input.h>

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STEPS = 240 };
static const char recording[] = "test-input.recording";

static int make_queue(void** state) {
    *state = khora_input_queue_create(nullptr, nullptr);
    return *state == nullptr;
}

static int free_queue(void** state) {
    khora_input_queue_destroy(*state);
    remove(recording);
    return 0;
}

static void push(khora_input_queue* queue, khora_event event) {
    assert_int_equal(khora_input_push(queue, &event, nullptr), KHORA_OK);
}

static void a_tap_inside_one_frame_is_seen_once(void** state) {
    push(*state, (khora_event){.kind = KHORA_EVENT_PRESS, .button = KHORA_KEY_SPACE});
    push(*state, (khora_event){.kind = KHORA_EVENT_RELEASE, .button = KHORA_KEY_SPACE});
    const khora_input* input = khora_input_begin_frame(*state, 0);
    assert_true(khora_was_pressed(input, KHORA_KEY_SPACE) && khora_was_released(input, KHORA_KEY_SPACE));
    assert_false(khora_is_down(input, KHORA_KEY_SPACE));
    assert_false(khora_was_pressed(khora_input_begin_frame(*state, 0), KHORA_KEY_SPACE));

    // Two frames have passed with no step; the first step still gets the tap, and the second does not.
    khora_input_begin_frame(*state, 2);
    assert_true(khora_was_pressed(khora_input_begin_step(*state, 0), KHORA_KEY_SPACE));
    assert_false(khora_was_pressed(khora_input_begin_step(*state, 1), KHORA_KEY_SPACE));
}

static void a_repeat_is_an_event_but_no_press(void** state) {
    push(*state, (khora_event){.kind = KHORA_EVENT_PRESS, .button = KHORA_KEY_A});
    khora_input_begin_frame(*state, 0);
    push(*state, (khora_event){.kind = KHORA_EVENT_PRESS, .button = KHORA_KEY_A});
    const khora_input* input = khora_input_begin_frame(*state, 0);
    assert_int_equal(input->event_count, 1);
    assert_true(khora_is_down(input, KHORA_KEY_A));
    assert_false(khora_was_pressed(input, KHORA_KEY_A));
}

static void an_event_for_a_past_step_goes_to_the_next(void** state) {
    khora_input_begin_frame(*state, 10);
    push(*state, (khora_event){.kind = KHORA_EVENT_WHEEL, .motion = {0, 4}, .step = 12});
    push(*state, (khora_event){.kind = KHORA_EVENT_WHEEL, .motion = {0, 1}, .step = 3});
    assert_true(khora_input_begin_frame(*state, 13)->wheel.y == 5);
    assert_true(khora_input_begin_step(*state, 10)->wheel.y == 1);
    assert_true(khora_input_begin_step(*state, 11)->wheel.y == 0);
    assert_true(khora_input_begin_step(*state, 12)->wheel.y == 4);
}

static void sticks_rest_at_zero_and_movement_is_never_too_fast(void** state) {
    push(*state, (khora_event){.kind = KHORA_EVENT_LEFT_STICK, .value = {0.1f, -0.1f}});
    khora_vec2 movement = khora_movement(khora_input_begin_frame(*state, 0));
    assert_true(movement.x == 0 && movement.y == 0);

    push(*state, (khora_event){.kind = KHORA_EVENT_PRESS, .button = KHORA_KEY_W});
    push(*state, (khora_event){.kind = KHORA_EVENT_PRESS, .button = KHORA_KEY_LEFT});
    movement = khora_movement(khora_input_begin_frame(*state, 0));
    assert_float_equal(movement.x, -sqrtf(0.5f), 1e-6f);
    assert_float_equal(movement.y, sqrtf(0.5f), 1e-6f);
}

static void unplugging_lets_go_of_that_gamepad_alone(void** state) {
    khora_button second = khora_gamepad_button(1, KHORA_GAMEPAD_SOUTH);
    push(*state, (khora_event){.kind = KHORA_EVENT_PRESS, .button = KHORA_GAMEPAD_SOUTH});
    push(*state, (khora_event){.kind = KHORA_EVENT_PRESS, .button = second});
    push(*state, (khora_event){.kind = KHORA_EVENT_RIGHT_STICK, .number = 1, .value = {1, 0}});
    assert_true(khora_input_begin_frame(*state, 0)->gamepads[1].right_stick.x == 1);
    push(*state, (khora_event){.kind = KHORA_EVENT_DISCONNECT, .number = 1});
    const khora_input* input = khora_input_begin_frame(*state, 0);
    assert_true(khora_is_down(input, KHORA_GAMEPAD_SOUTH) && khora_was_released(input, second));
    assert_true(input->gamepads[1].right_stick.x == 0);
}

static void invalid_events_are_refused(void** state) {
    const khora_event events[] = {
        {.kind = KHORA_EVENT_KIND_COUNT},
        {.kind = KHORA_EVENT_PRESS, .button = KHORA_BUTTON_COUNT},
        {.kind = KHORA_EVENT_TRIGGERS, .number = KHORA_MAX_GAMEPADS},
        {.kind = KHORA_EVENT_POINTER, .motion = {NAN, 0}},
    };
    for (int i = 0; i < KHORA_COUNT(events); i++) {
        assert_int_equal(khora_input_push(*state, &events[i], nullptr), KHORA_ERROR_MISUSE);
    }
    assert_int_equal(khora_input_begin_frame(*state, 0)->event_count, 0);
}

static khora_event random_event(khora_random* random, uint64_t step) {
    khora_vec2 value = {khora_random_between(random, -1, 1), khora_random_between(random, -1, 1)};
    return (khora_event){.kind = (khora_event_kind)khora_random_below(random, KHORA_EVENT_KIND_COUNT),
                         .button = (khora_button)(KHORA_KEY_A + khora_random_below(random, 4)),
                         .number = (uint32_t)khora_random_below(random, KHORA_MAX_GAMEPADS),
                         .value = value,
                         .motion = {value.y, value.x},
                         .step = step};
}

// Runs 60 steps a second at a frame rate, and hashes what each step saw. With `user`, events arrive meanwhile.
static uint64_t hash_of_steps(khora_input_queue* queue, uint64_t fps, khora_random* user) {
    uint64_t hash = 0;
    for (uint64_t frame = 0, step = 0; step < STEPS; frame++) {
        uint64_t next_step = frame * 60 / fps;
        for (int i = 0; user != nullptr && i < 5; i++) {
            push(queue, random_event(user, next_step - (next_step > 0 ? (uint64_t)khora_random_below(user, 2) : 0)));
        }
        assert_non_null(khora_input_begin_frame(queue, next_step));
        for (; step < next_step && step < STEPS; step++) {
            const khora_input* input = khora_input_begin_step(queue, step);
            const float numbers[] = {input->pointer.x, input->pointer_motion.x, input->wheel.y,
                                     input->gamepads[2].left_stick.x, (float)input->event_count};
            hash = khora_hash(khora_hash(hash, numbers, sizeof numbers), input->buttons, sizeof input->buttons);
        }
    }
    return hash;
}

static uint64_t record_a_game(khora_input_queue* queue, uint64_t fps, uint64_t seed) {
    khora_input_start_recording(queue);
    uint64_t hash = hash_of_steps(queue, fps, &(khora_random){seed});
    assert_int_equal(khora_input_save(queue, recording, nullptr), KHORA_OK);
    return hash;
}

static void a_recording_gives_the_same_steps_at_any_frame_rate(void**) {
    const uint64_t rates[] = {7, 30, 60, 144};
    uint64_t previous = 0;
    for (int recorded = 0; recorded < KHORA_COUNT(rates); recorded++) {
        khora_input_queue* live = khora_input_queue_create(nullptr, nullptr);
        uint64_t expected = record_a_game(live, rates[recorded], (uint64_t)recorded);
        khora_input_queue_destroy(live);
        assert_true(expected != previous);
        previous = expected;
        for (int played = 0; played < KHORA_COUNT(rates); played++) {
            khora_input_queue* queue = khora_input_queue_create(nullptr, nullptr);
            assert_int_equal(khora_input_play(queue, recording, nullptr), KHORA_OK);
            assert_true(khora_input_is_playing(queue));
            assert_true(hash_of_steps(queue, rates[played], nullptr) == expected);
            khora_input_begin_frame(queue, (uint64_t)2 * STEPS);
            assert_false(khora_input_is_playing(queue));
            khora_input_queue_destroy(queue);
        }
    }
}

static void overwrite(long place, int byte) {
    FILE* file = fopen(recording, "r+b");
    assert_non_null(file);
    assert_int_equal(fseek(file, place, SEEK_SET), 0);
    fputc(byte, file);
    assert_int_equal(fclose(file), 0);
}

static void assert_refused(const char* cause) {
    khora_error error;
    khora_input_queue* queue = khora_input_queue_create(nullptr, nullptr);
    assert_int_not_equal(khora_input_play(queue, recording, &error), KHORA_OK);
    assert_contains(error.message, recording);
    assert_contains(error.message, cause);
    assert_int_equal(khora_input_begin_frame(queue, STEPS)->event_count, 0);
    khora_input_queue_destroy(queue);
}

static void a_bad_recording_is_refused_with_its_name(void** state) {
    assert_refused("No such file");
    record_a_game(*state, 60, 1);
    assert_int_equal(truncate(recording, 24 + 36 * 3 + 5), 0);
    assert_refused("ends after 3");
    overwrite(24 + 36 + 8, 99);
    assert_refused("event 2 is damaged");
    overwrite(12, 2);
    assert_refused("version is 2");
    overwrite(0, '{');
    assert_refused("not a recording");

    khora_error error;
    assert_int_equal(khora_input_save(*state, "no-such-folder/input", &error), KHORA_ERROR_IO);
    assert_contains(error.message, "no-such-folder/input");
}

static void saving_follows_a_link_and_keeps_the_permissions(void** state) {
    const char link[] = "test-input.link";
    khora_input_start_recording(*state);
    assert_int_equal(khora_input_save(*state, recording, nullptr), KHORA_OK);
    remove(link);
    assert_true(chmod(recording, 0600) == 0 && symlink(recording, link) == 0);
    push(*state, (khora_event){.kind = KHORA_EVENT_QUIT});
    khora_input_begin_frame(*state, 0);
    assert_int_equal(khora_input_save(*state, link, nullptr), KHORA_OK);
    assert_int_equal(remove(link), 0);

    struct stat status;
    assert_int_equal(stat(recording, &status), 0);
    assert_int_equal(status.st_size, 24 + 36);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void play_allocates_nothing_and_leaks_nothing(void**) {
    test_allocator allocator = {};
    khora_allocator hooks = test_allocator_hooks(&allocator);
    for (long failing = 1; failing <= 3; failing++) {
        allocator.fail_at = allocator.calls + failing;
        assert_null(khora_input_queue_create(&hooks, nullptr));
        assert_int_equal(allocator.live, 0);
    }
    allocator.fail_at = 0;
    khora_input_queue* queue = khora_input_queue_create(&hooks, nullptr);
    long calls = allocator.calls;
    hash_of_steps(queue, 144, &(khora_random){1});
    assert_int_equal(allocator.calls, calls);
    khora_input_queue_destroy(queue);
    assert_int_equal(allocator.live, 0);
}

#define QUEUE_TEST(function) cmocka_unit_test_setup_teardown(function, make_queue, free_queue)

int main() {
    const struct CMUnitTest tests[] = {
        QUEUE_TEST(a_tap_inside_one_frame_is_seen_once),
        QUEUE_TEST(a_repeat_is_an_event_but_no_press),
        QUEUE_TEST(an_event_for_a_past_step_goes_to_the_next),
        QUEUE_TEST(sticks_rest_at_zero_and_movement_is_never_too_fast),
        QUEUE_TEST(unplugging_lets_go_of_that_gamepad_alone),
        QUEUE_TEST(invalid_events_are_refused),
        QUEUE_TEST(a_recording_gives_the_same_steps_at_any_frame_rate),
        QUEUE_TEST(a_bad_recording_is_refused_with_its_name),
        QUEUE_TEST(saving_follows_a_link_and_keeps_the_permissions),
        QUEUE_TEST(play_allocates_nothing_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
