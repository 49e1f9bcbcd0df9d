// What a list of events makes of the buttons, the pointer and the gamepads.
#include "platform/input_queue.h"

enum { DOWN = 1, PRESSED = 2, RELEASED = 4 };
enum { GAMEPAD_BUTTONS = (KHORA_BUTTON_COUNT - KHORA_GAMEPAD_SOUTH) / KHORA_MAX_GAMEPADS };

// A stick at rest reads up to about this.
static const float dead_zone = 0.2f;

khora_button khora_gamepad_button(int gamepad, khora_button button) {
    bool exists =
        gamepad >= 0 && gamepad < KHORA_MAX_GAMEPADS && button >= KHORA_GAMEPAD_SOUTH && button <= KHORA_GAMEPAD_RIGHT;
    return exists ? (khora_button)(button + gamepad * GAMEPAD_BUTTONS) : KHORA_NO_BUTTON;
}

static bool is_button(khora_button button) {
    return button > KHORA_NO_BUTTON && button < KHORA_BUTTON_COUNT;
}

bool khora_event_is_valid(const khora_event* event) {
    if (!isfinite(event->value.x) || !isfinite(event->value.y) || !isfinite(event->motion.x) ||
        !isfinite(event->motion.y) || event->step == UINT64_MAX) {
        return false;
    }
    switch (event->kind) {
    case KHORA_EVENT_PRESS:
    case KHORA_EVENT_RELEASE:
        return is_button(event->button);
    case KHORA_EVENT_LEFT_STICK:
    case KHORA_EVENT_RIGHT_STICK:
    case KHORA_EVENT_TRIGGERS:
    case KHORA_EVENT_CONNECT:
    case KHORA_EVENT_DISCONNECT:
        return event->number < KHORA_MAX_GAMEPADS;
    default:
        return (unsigned)event->kind < KHORA_EVENT_KIND_COUNT;
    }
}

static void set_button(khora_input* input, khora_button button, bool down) {
    uint8_t* flags = &input->buttons[button];
    if (down != ((*flags & DOWN) != 0)) {
        *flags = (uint8_t)((*flags ^ DOWN) | (down ? PRESSED : RELEASED));
    }
}

static khora_vec2 with_length(khora_vec2 direction, float length, float wanted) {
    float factor = wanted > 0 ? wanted / length : 0;
    return (khora_vec2){direction.x * factor, direction.y * factor};
}

// sqrtf, unlike hypotf, is rounded the same way everywhere, which a replay needs.
static float length_of(khora_vec2 v) {
    return sqrtf(v.x * v.x + v.y * v.y);
}

static khora_vec2 without_dead_zone(khora_vec2 stick) {
    float length = length_of(stick);
    return with_length(stick, length, khora_clamp((length - dead_zone) / (1 - dead_zone), 0, 1));
}

static void disconnect(khora_input* input, int gamepad) {
    input->gamepads[gamepad] = (khora_gamepad){};
    for (khora_button button = KHORA_GAMEPAD_SOUTH; button <= KHORA_GAMEPAD_RIGHT; button++) {
        set_button(input, khora_gamepad_button(gamepad, button), false);
    }
}

static void accumulate(khora_vec2* sum, khora_vec2 motion) {
    sum->x += motion.x;
    sum->y += motion.y;
}

static void apply(khora_input* input, const khora_event* event) {
    switch (event->kind) {
    case KHORA_EVENT_PRESS:
    case KHORA_EVENT_RELEASE:
        set_button(input, event->button, event->kind == KHORA_EVENT_PRESS);
        break;
    case KHORA_EVENT_POINTER:
        input->pointer = event->value;
        accumulate(&input->pointer_motion, event->motion);
        break;
    case KHORA_EVENT_WHEEL:
        accumulate(&input->wheel, event->motion);
        break;
    case KHORA_EVENT_LEFT_STICK:
        input->gamepads[event->number].left_stick = without_dead_zone(event->value);
        break;
    case KHORA_EVENT_RIGHT_STICK:
        input->gamepads[event->number].right_stick = without_dead_zone(event->value);
        break;
    case KHORA_EVENT_TRIGGERS:
        input->gamepads[event->number].triggers = event->value;
        break;
    case KHORA_EVENT_CONNECT:
        input->gamepads[event->number].connected = true;
        break;
    case KHORA_EVENT_DISCONNECT:
        disconnect(input, (int)event->number);
        break;
    case KHORA_EVENT_QUIT:
        input->quit = true;
        break;
    default:
        break;
    }
}

void khora_input_advance(khora_input* input, const khora_event* events, size_t count) {
    input->events = events;
    input->event_count = (int)count;
    input->pointer_motion = (khora_vec2){};
    input->wheel = (khora_vec2){};
    input->quit = false;
    for (int i = 0; i < KHORA_BUTTON_COUNT; i++) {
        input->buttons[i] &= DOWN;
    }
    for (size_t i = 0; i < count; i++) {
        apply(input, &events[i]);
    }
}

static bool has_flag(const khora_input* input, khora_button button, unsigned flag) {
    return is_button(button) && (input->buttons[button] & flag) != 0;
}

bool khora_is_down(const khora_input* input, khora_button button) {
    return has_flag(input, button, DOWN);
}

bool khora_was_pressed(const khora_input* input, khora_button button) {
    return has_flag(input, button, PRESSED);
}

bool khora_was_released(const khora_input* input, khora_button button) {
    return has_flag(input, button, RELEASED);
}

static float any_down(const khora_input* input, khora_button letter, khora_button arrow, khora_button pad) {
    return khora_is_down(input, letter) || khora_is_down(input, arrow) || khora_is_down(input, pad) ? 1 : 0;
}

khora_vec2 khora_movement(const khora_input* input) {
    khora_vec2 sum = input->gamepads[0].left_stick;
    sum.x += any_down(input, KHORA_KEY_D, KHORA_KEY_RIGHT, KHORA_GAMEPAD_RIGHT);
    sum.x -= any_down(input, KHORA_KEY_A, KHORA_KEY_LEFT, KHORA_GAMEPAD_LEFT);
    sum.y += any_down(input, KHORA_KEY_W, KHORA_KEY_UP, KHORA_GAMEPAD_UP);
    sum.y -= any_down(input, KHORA_KEY_S, KHORA_KEY_DOWN, KHORA_GAMEPAD_DOWN);
    float length = length_of(sum);
    return with_length(sum, length, khora_min(length, 1));
}
