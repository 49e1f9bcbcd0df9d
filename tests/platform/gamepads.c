// Gamepads, through SDL's virtual ones.
#include "support/support.h"

#include "platform/gamepads.h"

static SDL_Joystick* plug_in() {
    SDL_VirtualJoystickDesc desc;
    SDL_INIT_INTERFACE(&desc);
    desc.type = SDL_JOYSTICK_TYPE_GAMEPAD;
    desc.naxes = SDL_GAMEPAD_AXIS_COUNT;
    desc.nbuttons = SDL_GAMEPAD_BUTTON_COUNT;
    SDL_Joystick* joystick = SDL_OpenJoystick(SDL_AttachVirtualJoystick(&desc));
    assert_non_null(joystick);
    return joystick;
}

static const khora_input* next_frame(khora_gamepads* gamepads, khora_input_queue* queue) {
    for (SDL_Event from; SDL_PollEvent(&from);) {
        khora_event event;
        if (khora_gamepads_translate(gamepads, &from, &event)) {
            assert_int_equal(khora_input_push(queue, &event, nullptr), KHORA_OK);
        }
    }
    return khora_input_begin_frame(queue, 0);
}

static void gamepads_keep_their_numbers_and_their_sticks_point_up(void**) {
    assert_true(SDL_Init(SDL_INIT_GAMEPAD));
    if (SDL_HasJoystick()) {
        SDL_Quit();
        print_message("skipped: a real gamepad would take the first number\n");
        skip();
    }
    khora_gamepads gamepads = {};
    khora_input_queue* queue = khora_input_queue_create(nullptr, nullptr);
    SDL_Joystick* first = plug_in();
    SDL_Joystick* second = plug_in();
    const khora_input* input = next_frame(&gamepads, queue);
    assert_true(input->gamepads[0].connected && input->gamepads[1].connected && !input->gamepads[2].connected);

    SDL_SetJoystickVirtualAxis(first, SDL_GAMEPAD_AXIS_LEFTY, SDL_JOYSTICK_AXIS_MIN);
    SDL_SetJoystickVirtualAxis(second, SDL_GAMEPAD_AXIS_RIGHT_TRIGGER, SDL_JOYSTICK_AXIS_MAX);
    SDL_SetJoystickVirtualButton(first, SDL_GAMEPAD_BUTTON_START, true);
    input = next_frame(&gamepads, queue);
    assert_float_equal(khora_movement(input).y, 1, 1e-6f);
    assert_float_equal(input->gamepads[1].triggers.y, 1, 1e-3f);
    assert_true(khora_was_pressed(input, KHORA_GAMEPAD_START));

    SDL_DetachVirtualJoystick(SDL_GetJoystickID(first));
    SDL_SetJoystickVirtualButton(second, SDL_GAMEPAD_BUTTON_DPAD_RIGHT, true);
    input = next_frame(&gamepads, queue);
    assert_false(input->gamepads[0].connected || khora_is_down(input, KHORA_GAMEPAD_START));
    assert_true(khora_is_down(input, khora_gamepad_button(1, KHORA_GAMEPAD_RIGHT)));

    khora_gamepads_close(&gamepads);
    khora_input_queue_destroy(queue);
    SDL_Quit();
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(gamepads_keep_their_numbers_and_their_sticks_point_up)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
