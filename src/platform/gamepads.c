#include "platform/gamepads.h"

// The place of the gamepad with this id; with 0, the first free place. -1 if there is none.
static int find(const khora_gamepads* gamepads, SDL_JoystickID id) {
    for (int i = 0; i < KHORA_MAX_GAMEPADS; i++) {
        if ((gamepads->open[i] != nullptr ? SDL_GetGamepadID(gamepads->open[i]) : 0) == id) {
            return i;
        }
    }
    return -1;
}

static bool connect_gamepad(khora_gamepads* gamepads, SDL_JoystickID id, khora_event* to) {
    int place = find(gamepads, 0);
    if (place < 0) {
        return false;
    }
    gamepads->open[place] = SDL_OpenGamepad(id);
    SDL_zeroa(gamepads->axes[place]);
    *to = (khora_event){.kind = KHORA_EVENT_CONNECT, .number = (uint32_t)place};
    return gamepads->open[place] != nullptr;
}

// SDL's axes come in pairs: the left stick, the right stick and the triggers.
static bool move_axis(float* axes, const SDL_GamepadAxisEvent* from, khora_event* to) {
    if (from->axis >= SDL_GAMEPAD_AXIS_COUNT) {
        return false;
    }
    bool points_down = from->axis == SDL_GAMEPAD_AXIS_LEFTY || from->axis == SDL_GAMEPAD_AXIS_RIGHTY;
    float value = khora_max((float)from->value / SDL_JOYSTICK_AXIS_MAX, -1);
    axes[from->axis] = points_down ? -value : value;
    size_t pair = from->axis / 2U;
    to->kind = (khora_event_kind)(KHORA_EVENT_LEFT_STICK + pair);
    to->value = (khora_vec2){axes[2 * pair], axes[2 * pair + 1]};
    return true;
}

bool khora_gamepads_translate(khora_gamepads* gamepads, const SDL_Event* from, khora_event* to) {
    // Every gamepad event starts as a device event does.
    int place = find(gamepads, from->gdevice.which);
    if (place < 0) {
        return from->type == SDL_EVENT_GAMEPAD_ADDED && connect_gamepad(gamepads, from->gdevice.which, to);
    }
    *to = (khora_event){.number = (uint32_t)place};
    switch (from->type) {
    case SDL_EVENT_GAMEPAD_REMOVED:
        SDL_CloseGamepad(gamepads->open[place]);
        gamepads->open[place] = nullptr;
        to->kind = KHORA_EVENT_DISCONNECT;
        return true;
    case SDL_EVENT_GAMEPAD_BUTTON_DOWN:
    case SDL_EVENT_GAMEPAD_BUTTON_UP:
        to->kind = from->gbutton.down ? KHORA_EVENT_PRESS : KHORA_EVENT_RELEASE;
        to->button = khora_gamepad_button(place, (khora_button)(KHORA_GAMEPAD_SOUTH + from->gbutton.button));
        return to->button != KHORA_NO_BUTTON;
    case SDL_EVENT_GAMEPAD_AXIS_MOTION:
        return move_axis(gamepads->axes[place], &from->gaxis, to);
    default:
        return false;
    }
}

void khora_gamepads_close(khora_gamepads* gamepads) {
    for (int i = 0; i < KHORA_MAX_GAMEPADS; i++) {
        if (gamepads->open[i] != nullptr) {
            SDL_CloseGamepad(gamepads->open[i]);
        }
    }
}
