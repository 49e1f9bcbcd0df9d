// From events to what a widget feels. Widgets see a frame's end result, so a frame takes events only as long as their
// order cannot matter; the rest wait for the next.
#include "ui/layer.h"

static khora_event* queued(ui_input* input, size_t index) {
    return &input->queue[(input->first + index) % MOST_EVENTS];
}

static void drop_event(ui_input* input) {
    input->first = (input->first + 1) % MOST_EVENTS;
    input->count--;
}

// A stick is four more buttons of the pad. It lets go later than it takes hold, so that it does not flutter.
static void feed_stick(khora_ui* ui, khora_vec2 lean) {
    bool is_level = fabsf(lean.x) > fabsf(lean.y);
    float amount = is_level ? lean.x : lean.y;
    khora_button sides[2][2] = {{KHORA_GAMEPAD_DOWN, KHORA_GAMEPAD_UP}, {KHORA_GAMEPAD_LEFT, KHORA_GAMEPAD_RIGHT}};
    if (fabsf(amount) < 0.35f) {
        ui->input.stick = KHORA_NO_BUTTON;
    } else if (fabsf(amount) > 0.6f && ui->input.stick == KHORA_NO_BUTTON) {
        ui->input.stick = sides[is_level][amount > 0];
    }
}

static void queue_event(ui_input* input, const khora_event* event) {
    if (input->count == MOST_EVENTS) {
        drop_event(input);
    }
    *queued(input, input->count++) = *event;
}

void khora_ui_feed(khora_ui* ui, const khora_event* event) {
    ui_input* input = &ui->input;
    bool is_button = event->kind == KHORA_EVENT_PRESS || event->kind == KHORA_EVENT_RELEASE;
    if (event->kind == KHORA_EVENT_LEFT_STICK && event->number == 0) {
        khora_button before = input->stick;
        feed_stick(ui, event->value);
        if (input->stick != before && input->stick != KHORA_NO_BUTTON) {
            queue_event(input, &(khora_event){.kind = KHORA_EVENT_PRESS, .button = input->stick});
            queue_event(input, &(khora_event){.kind = KHORA_EVENT_RELEASE, .button = input->stick});
        }
    } else if (event->kind == KHORA_EVENT_POINTER && input->count > 0 &&
               queued(input, input->count - 1)->kind == KHORA_EVENT_POINTER) {
        queued(input, input->count - 1)->value = event->value;
    } else if (is_button ? (unsigned)event->button < KHORA_BUTTON_COUNT
                         : event->kind == KHORA_EVENT_POINTER || event->kind == KHORA_EVENT_WHEEL ||
                               event->kind == KHORA_EVENT_TEXT) {
        queue_event(input, event);
    }
}

static bool contains(khora_rect rect, khora_vec2 point) {
    return point.x >= rect.x && point.x < rect.x + rect.width && point.y >= rect.y && point.y < rect.y + rect.height;
}

static int depth_at(const khora_ui* ui, const ui_census* census, khora_vec2 pixel) {
    int depth = -1;
    for (int i = 0; i < census->cover_count; i++) {
        if (contains(census->covers[i].rect, (khora_vec2){pixel.x / ui->scale, pixel.y / ui->scale})) {
            depth = census->covers[i].depth > depth ? census->covers[i].depth : depth;
        }
    }
    return depth;
}

// Any gamepad's button as the first one's.
static khora_button on_first_gamepad(khora_button button) {
    const int each = (KHORA_BUTTON_COUNT - KHORA_GAMEPAD_SOUTH) / KHORA_MAX_GAMEPADS;
    return button < KHORA_GAMEPAD_SOUTH ? button
                                        : (khora_button)(KHORA_GAMEPAD_SOUTH + (button - KHORA_GAMEPAD_SOUTH) % each);
}

// Returns whether the frame may take more.
static bool type(ui_input* input, uint32_t character) {
    ui_actions* actions = &input->actions;
    actions->typed[actions->typed_count++] = character;
    return character != '\n' && character != '\x1B' && actions->typed_count < KHORA_COUNT(actions->typed);
}

static bool press_in_field(ui_input* input, khora_button button) {
    switch (button) {
    case KHORA_KEY_BACKSPACE:
        return type(input, '\b');
    case KHORA_KEY_ENTER:
    case KHORA_KEY_TAB:
    case KHORA_GAMEPAD_SOUTH:
        return type(input, '\n');
    case KHORA_KEY_ESCAPE:
    case KHORA_GAMEPAD_EAST:
        return type(input, '\x1B');
    default:
        return true;
    }
}

static void move_focus(khora_ui* ui, bool back) {
    int count = ui->last.focusables > 0 ? ui->last.focusables : 1;
    ui->input.focus = (ui->input.focus + (back ? count - 1 : 1)) % count;
    ui->input.actions.focus_moved = true;
}

static int nudge_of(khora_button button) {
    return (button == KHORA_KEY_RIGHT || button == KHORA_GAMEPAD_RIGHT) -
           (button == KHORA_KEY_LEFT || button == KHORA_GAMEPAD_LEFT);
}

static bool press_in_menu(khora_ui* ui, khora_button button, bool repeats) {
    ui_input* input = &ui->input;
    switch (button) {
    case KHORA_KEY_UP:
    case KHORA_GAMEPAD_UP:
    case KHORA_KEY_DOWN:
    case KHORA_GAMEPAD_DOWN:
        move_focus(ui, button == KHORA_KEY_UP || button == KHORA_GAMEPAD_UP);
        return true;
    case KHORA_KEY_TAB:
        move_focus(ui, input->down[KHORA_KEY_LEFT_SHIFT] || input->down[KHORA_KEY_RIGHT_SHIFT]);
        return true;
    case KHORA_KEY_ENTER:
    case KHORA_KEY_SPACE:
    case KHORA_GAMEPAD_SOUTH:
        input->actions.activated = !repeats;
        input->settling = !repeats;
        return repeats;
    default:
        input->actions.nudge += nudge_of(button);
        input->settling = !repeats && nudge_of(button) == 0; // The game may close the menu on any other key.
        return !input->settling;
    }
}

static bool press(khora_ui* ui, khora_button given) {
    ui_input* input = &ui->input;
    khora_button button = on_first_gamepad(given);
    bool repeats = input->down[given];
    input->down[given] = true;
    if (button != KHORA_MOUSE_LEFT && input->is_typing) {
        return press_in_field(input, button);
    }
    input->actions.pressed[given] |= !repeats;
    if (button == KHORA_MOUSE_LEFT) {
        input->actions.went_down = ui->last.cover_count > 0;
        input->travel = 0;
        return !input->actions.went_down;
    }
    if (ui->last.menu != 0) {
        return press_in_menu(ui, button, repeats);
    }
    input->settling = !repeats && (button == KHORA_KEY_ESCAPE || button == KHORA_GAMEPAD_START);
    return !input->settling;
}

static void move_pointer(ui_input* input, khora_vec2 to) {
    khora_vec2 motion = {to.x - input->pointer.x, to.y - input->pointer.y};
    input->actions.motion = (khora_vec2){input->actions.motion.x + motion.x, input->actions.motion.y + motion.y};
    input->travel += fabsf(motion.x) + fabsf(motion.y);
    input->pointer = to;
    input->has_pointer = true;
}

static bool apply(khora_ui* ui, const khora_event* event) {
    ui_input* input = &ui->input;
    switch (event->kind) {
    case KHORA_EVENT_PRESS:
        return press(ui, event->button);
    case KHORA_EVENT_RELEASE:
        input->down[event->button] = false;
        input->actions.went_up = event->button == KHORA_MOUSE_LEFT && input->is_holding;
        input->settling = input->actions.went_up;
        return !input->settling;
    case KHORA_EVENT_POINTER:
        move_pointer(input, event->value);
        return true;
    case KHORA_EVENT_WHEEL:
        input->actions.wheel += event->motion.y;
        return true;
    default:
        return !input->is_typing || event->number < ' ' || event->number == 0x7F || type(input, event->number);
    }
}

// Whether the widgets must first act on what the frame has already taken.
static bool must_wait(const khora_ui* ui, const khora_event* event) {
    const ui_actions* actions = &ui->input.actions;
    if (ui->last.cover_count == 0) {
        return false;
    }
    bool is_press = event->kind == KHORA_EVENT_PRESS;
    if (event->kind == KHORA_EVENT_POINTER || (is_press && event->button == KHORA_MOUSE_LEFT)) {
        return actions->nudge != 0 || actions->wheel != 0 || actions->focus_moved;
    }
    if (!is_press || ui->last.menu == 0) {
        return false;
    }
    // A new focus may scroll. Only a key's repeats go on, lest they pile up in slow frames.
    int nudge = nudge_of(on_first_gamepad(event->button));
    return (actions->focus_moved && !ui->input.down[event->button]) ||
           (actions->nudge != 0 && actions->nudge * nudge <= 0);
}

void khora_ui_take_events(khora_ui* ui) {
    ui_input* input = &ui->input;
    input->is_holding &= input->down[KHORA_MOUSE_LEFT];
    input->is_typing &= ui->last.has_field;
    input->menu_title = ui->last.menu != 0 ? input->menu_title : 0;
    input->actions = (ui_actions){};
    bool takes_more = !input->settling;
    input->settling = false;
    while (takes_more && input->count > 0 && !must_wait(ui, queued(input, 0))) {
        takes_more = apply(ui, queued(input, 0));
        drop_event(input);
    }
    input->pointer_depth = input->has_pointer ? depth_at(ui, &ui->last, input->pointer) : -1;
}

static khora_rect clipped(const khora_ui* ui, khora_rect rect) {
    ui_box clip = current_clip(ui);
    float left = khora_max(rect.x, (float)clip.left / ui->scale);
    float top = khora_max(rect.y, (float)clip.top / ui->scale);
    return (khora_rect){left, top, khora_min(rect.x + rect.width, (float)clip.right / ui->scale) - left,
                        khora_min(rect.y + rect.height, (float)clip.bottom / ui->scale) - top};
}

void khora_ui_add_cover(khora_ui* ui, khora_rect rect) {
    ui_census* census = &ui->census;
    rect = clipped(ui, rect);
    if (census->cover_count < MOST_COVERS) {
        census->covers[census->cover_count++] = (ui_cover){rect, census->depth};
        return;
    }
    khora_rect* last = &census->covers[MOST_COVERS - 1].rect;
    float left = khora_min(last->x, rect.x);
    float top = khora_min(last->y, rect.y);
    *last = (khora_rect){left, top, khora_max(last->x + last->width, rect.x + rect.width) - left,
                         khora_max(last->y + last->height, rect.y + rect.height) - top};
}

static khora_vec2 in_points(const khora_ui* ui, khora_vec2 pixels) {
    return (khora_vec2){pixels.x / ui->scale, pixels.y / ui->scale};
}

bool khora_ui_hovers(const khora_ui* ui, khora_rect rect) {
    const ui_input* input = &ui->input;
    return input->has_pointer && input->pointer_depth <= ui->census.depth &&
           contains(clipped(ui, rect), in_points(ui, input->pointer));
}

khora_touch khora_ui_sense(khora_ui* ui, khora_rect rect) {
    ui_input* input = &ui->input;
    if (!ui->is_in_panel || ui->panel.desc.bare) {
        khora_ui_add_cover(ui, rect);
    }
    if (ui->panel.is_disabled) {
        return (khora_touch){.pointer = in_points(ui, input->pointer)};
    }
    bool is_over = khora_ui_hovers(ui, rect);
    if (is_over && input->actions.went_down) {
        input->held = rect;
        input->is_holding = true;
    }
    khora_touch touch = {.held = input->is_holding && same_rect(input->held, rect),
                         .pointer = in_points(ui, input->pointer)};
    touch.hovered = is_over && (touch.held || !input->down[KHORA_MOUSE_LEFT]);
    if (touch.held && !input->actions.went_down) {
        touch.drag = in_points(ui, input->actions.motion);
    }
    if (touch.held && input->actions.went_up) {
        touch.clicked = is_over;
        input->is_holding = false;
    }
    return touch;
}

khora_touch khora_ui_touch(khora_ui* ui, khora_rect rect) {
    ui_input* input = &ui->input;
    khora_touch touch = khora_ui_sense(ui, rect);
    if (!ui->panel.takes_keys || ui->panel.is_disabled) {
        return touch;
    }
    int place = ui->census.focusables++;
    if (touch.held && input->actions.went_down) {
        input->focus = place;
    }
    touch.focused = input->focus == place;
    if (touch.focused) {
        touch.clicked |= input->actions.activated;
        touch.nudge = input->actions.nudge;
        input->actions.activated = false;
    }
    if (touch.focused && input->actions.focus_moved) {
        khora_ui_reveal(ui, rect);
    }
    return touch;
}

static const ui_census* latest_census(const khora_ui* ui) {
    return ui->was_shown ? &ui->census : &ui->last;
}

bool khora_ui_covers(const khora_ui* ui, khora_vec2 pixel) {
    return depth_at(ui, latest_census(ui), pixel) >= 0;
}

bool khora_ui_has_pointer(const khora_ui* ui) {
    return ui->input.is_holding || (ui->input.has_pointer && khora_ui_covers(ui, ui->input.pointer));
}

bool khora_ui_has_keyboard(const khora_ui* ui) {
    return ui->input.is_typing || latest_census(ui)->menu != 0;
}

bool khora_ui_was_pressed(const khora_ui* ui, khora_button button) {
    return (unsigned)button < KHORA_BUTTON_COUNT && ui->input.actions.pressed[button];
}
