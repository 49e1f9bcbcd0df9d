// Whose an event is. Whoever gets a press gets its repeats and its release, so no button sticks on either side.
#include "inspector/inspector_state.h"

static bool is_mouse(khora_button button) {
    return button >= KHORA_MOUSE_LEFT && button <= KHORA_MOUSE_FORWARD;
}

static bool holds_mouse(const bool* buttons) {
    return buttons[KHORA_MOUSE_LEFT] || buttons[KHORA_MOUSE_MIDDLE] || buttons[KHORA_MOUSE_RIGHT];
}

static bool is_showing(const khora_inspector* inspector) {
    return inspector->is_open && inspector->ui != nullptr;
}

static bool has_pointer(const khora_inspector* inspector) {
    const input_routing* routing = &inspector->routing;
    return is_showing(inspector) && !holds_mouse(routing->is_the_games) &&
           (holds_mouse(routing->is_ours) || khora_ui_covers(inspector->ui, routing->pointer));
}

static bool has_keyboard(const khora_inspector* inspector) {
    return is_showing(inspector) && (inspector->routing.busy_frames > 0 || khora_ui_has_keyboard(inspector->ui));
}

static bool take_press(khora_inspector* inspector, khora_button button) {
    input_routing* routing = &inspector->routing;
    if (routing->is_ours[button] || routing->is_the_games[button]) {
        return routing->is_ours[button];
    }
    bool takes = is_mouse(button) ? has_pointer(inspector) : button < KHORA_MOUSE_LEFT && has_keyboard(inspector);
    if (button == KHORA_KEY_F1 && inspector->is_open) {
        khora_inspector_close(inspector);
    } else if (button == KHORA_KEY_F1) {
        khora_inspector_open(inspector, inspector->page);
    }
    routing->is_ours[button] = takes || button == KHORA_KEY_F1;
    routing->is_the_games[button] = !routing->is_ours[button];
    return routing->is_ours[button];
}

static bool decide(khora_inspector* inspector, const khora_event* event) {
    input_routing* routing = &inspector->routing;
    switch (event->kind) {
    case KHORA_EVENT_PRESS:
        return take_press(inspector, event->button);
    case KHORA_EVENT_RELEASE: {
        bool was_ours = routing->is_ours[event->button];
        routing->is_ours[event->button] = false;
        routing->is_the_games[event->button] = false;
        return was_ours;
    }
    case KHORA_EVENT_POINTER:
        routing->pointer = event->value;
        return has_pointer(inspector);
    case KHORA_EVENT_WHEEL:
        return has_pointer(inspector);
    case KHORA_EVENT_TEXT:
        return has_keyboard(inspector);
    default:
        return false;
    }
}

bool khora_inspector_take_event(khora_inspector* inspector, const khora_event* event) {
    if (inspector == nullptr || (unsigned)event->button >= KHORA_BUTTON_COUNT) {
        return false;
    }
    bool takes = decide(inspector, event);

    // It also follows the pointer outside its panels, where a click ends typing.
    bool follows = is_showing(inspector) && (event->kind == KHORA_EVENT_POINTER || event->button == KHORA_MOUSE_LEFT);
    bool lets_go = event->kind == KHORA_EVENT_RELEASE && event->button == KHORA_MOUSE_LEFT;
    if (inspector->ui != nullptr && (takes || follows || lets_go) && event->button != KHORA_KEY_F1) {
        khora_ui_feed(inspector->ui, event);
    }
    if (takes && event->button == KHORA_MOUSE_LEFT && inspector->routing.busy_frames < 30) {
        inspector->routing.busy_frames += lets_go ? 2 : 1;
    }
    if (takes && event->kind == KHORA_EVENT_POINTER) {
        inspector->lively_frames += inspector->lively_frames == 0; // Moves that follow each other are merged.
    } else if (takes) {
        khora_wake_inspector(inspector);
    }
    return takes;
}
