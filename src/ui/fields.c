// The widgets that are typed in.
#include "ui/layer.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum typing_end { TYPING_GOES_ON, TYPING_ACCEPTED, TYPING_CANCELLED } typing_end;

static bool append(char* text, size_t size, uint32_t character) {
    static const unsigned char leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t count = 1 + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    size_t length = strlen(text);
    if (length + count >= size || character > 0x10FFFF || (character >= 0xD800 && character <= 0xDFFF)) {
        return false;
    }
    text[length + count] = '\0';
    for (size_t i = count - 1; i > 0; i--, character >>= 6) {
        text[length + i] = (char)(0x80 | (character & 0x3F));
    }
    text[length] = (char)(leads[count] | character);
    return true;
}

static bool erase_last(char* text) {
    size_t length = strlen(text);
    if (length == 0) {
        return false;
    }
    do {
        length--;
    } while (length > 0 && (text[length] & 0xC0) == 0x80);
    text[length] = '\0';
    return true;
}

static bool is_typing_in(const khora_ui* ui, khora_rect rect) {
    return ui->input.is_typing && same_rect(ui->input.field, rect);
}

static void start_typing(khora_ui* ui, khora_rect rect, bool replaces) {
    ui->input.field = rect;
    ui->input.is_typing = true;
    ui->input.replaces = replaces;
}

static typing_end take_typing(khora_ui* ui, khora_touch touch, char* text, size_t size, bool* changed) {
    ui_input* input = &ui->input;
    typing_end end = input->actions.went_down && !touch.held ? TYPING_ACCEPTED : TYPING_GOES_ON;
    for (int i = 0; i < input->actions.typed_count; i++) {
        uint32_t character = input->actions.typed[i];
        if (character == '\n' || character == '\x1B') {
            end = character == '\n' ? TYPING_ACCEPTED : TYPING_CANCELLED;
            break;
        }
        if (input->replaces) {
            input->replaces = false;
            text[0] = '\0';
        }
        *changed |= character == '\b' ? erase_last(text) : append(text, size, character);
    }
    input->actions.typed_count = 0;
    input->is_typing = end == TYPING_GOES_ON;
    ui->census.has_field = input->is_typing;
    return end;
}

// The end of the text stays in view.
static void draw_typing(khora_ui* ui, khora_rect rect, const char* text) {
    const khora_theme* theme = &ui->theme;
    khora_rect inside = khora_ui_inside(ui, rect);
    khora_vec2 size = khora_ui_text_size(ui, 0, nullptr, text);
    khora_rect place = khora_rect_place(inside, size.x > inside.width ? KHORA_RIGHT : KHORA_LEFT, size.x, size.y);
    khora_ui_draw_control(ui, rect, (khora_touch){.focused = true});
    khora_ui_begin_clip(ui, khora_rect_inset(rect, 2, 0));
    if (ui->input.replaces) {
        khora_ui_fill(ui, place, 2, khora_rgba_fade(theme->accent, 0.4f));
    }
    khora_ui_print(ui, (khora_rect){place.x, place.y}, nullptr, text);
    khora_ui_fill(ui, (khora_rect){place.x + place.width + 1, place.y, 1, place.height}, 0, theme->text);
    khora_ui_end_clip(ui);
}

bool khora_ui_text_field(khora_ui* ui, const char* hint, char* text, size_t size) {
    khora_rect rect = khora_ui_next(ui, 0);
    khora_touch touch = khora_ui_touch(ui, rect);
    bool changed = false;
    if (touch.clicked) {
        start_typing(ui, rect, false);
    }
    if (is_typing_in(ui, rect) && take_typing(ui, touch, text, size, &changed) == TYPING_GOES_ON) {
        draw_typing(ui, rect, text);
        return changed;
    }
    bool is_empty = text[0] == '\0';
    khora_ui_draw_control(ui, rect, touch);
    khora_text_style style = {.color = is_empty ? ui->theme.faint_text : 0, .anchor = KHORA_LEFT};
    khora_ui_print(ui, khora_ui_inside(ui, rect), &style, is_empty ? hint : text);
    return changed;
}

// Whether it is still being typed. What is not a finite number changes nothing.
static bool type_number(khora_ui* ui, khora_touch touch, double* value) {
    ui_input* input = &ui->input;
    bool changed = false;
    typing_end end = take_typing(ui, touch, input->draft, sizeof input->draft, &changed);
    char* rest = nullptr;
    double typed = strtod(input->draft, &rest);
    if (end == TYPING_ACCEPTED && !input->replaces && rest != input->draft && rest[strspn(rest, " ")] == '\0' &&
        isfinite(typed)) {
        *value = typed;
    }
    return end == TYPING_GOES_ON;
}

static void draw_number(khora_ui* ui, khora_rect rect, const char* label, double value, double step) {
    int decimals = (step < 1) + (step < 0.1) + (step < 0.01) + (step < 0.001);
    khora_rect inside = khora_ui_inside(ui, rect);
    khora_text_style style = {.anchor = label != nullptr ? KHORA_RIGHT : KHORA_CENTER};
    khora_rect shown = fabs(value) < 1e7
                           ? khora_ui_text(ui, inside, &style, "%.*f", decimals, fabs(value) < 5e-5 ? 0 : value)
                           : khora_ui_text(ui, inside, &style, "%.3g", value);
    inside.width = khora_max(inside.width - shown.width, 1);
    khora_ui_print(ui, inside, &(khora_text_style){.color = ui->theme.faint_text, .anchor = KHORA_LEFT}, label);
}

bool khora_ui_number(khora_ui* ui, const char* label, double* value, double step) {
    ui_input* input = &ui->input;
    khora_rect rect = khora_ui_next(ui, 0);
    khora_touch touch = khora_ui_touch(ui, rect);
    step = step > 0 ? step : 1;
    double before = *value;
    bool is_dragged = touch.held && input->travel > 3 * ui->scale;
    if (touch.clicked && !is_dragged && !is_typing_in(ui, rect)) {
        start_typing(ui, rect, true);
        snprintf(input->draft, sizeof input->draft, "%.7g", *value);
    }
    if (is_typing_in(ui, rect) && type_number(ui, touch, value)) {
        draw_typing(ui, rect, input->draft);
        return false;
    }
    double steps = (is_dragged ? touch.drag.x : 0) + (float)touch.nudge;
    if (steps != 0) {
        *value = fmin(fmax((isfinite(*value) ? *value : 0) + steps * step, -DBL_MAX), DBL_MAX);
    }
    khora_ui_draw_control(ui, rect, touch);
    draw_number(ui, rect, label, *value, step);
    return *value != before && !isnan(*value);
}
