// The widgets that are pressed and dragged.
#include "ui/layer.h"

static void draw_highlight(khora_ui* ui, khora_rect rect, khora_touch touch) {
    const khora_theme* theme = &ui->theme;
    if (touch.hovered || touch.held || touch.focused) {
        khora_ui_fill(ui, rect, theme->radius, khora_rgba_fade(theme->text, touch.held ? 0.15f : 0.07f));
    }
    if (touch.focused) {
        khora_ui_outline(ui, rect, theme->radius, theme->text_size / 10, theme->accent);
    }
}

void khora_ui_draw_control(khora_ui* ui, khora_rect rect, khora_touch touch) {
    khora_ui_fill(ui, rect, ui->theme.radius, ui->theme.control);
    draw_highlight(ui, rect, touch);
}

khora_rect khora_ui_inside(const khora_ui* ui, khora_rect rect) {
    return khora_rect_inset(rect, khora_min(ui->theme.text_size * 0.6f, rect.width / 8), 0);
}

void khora_ui_disable(khora_ui* ui, bool disabled) {
    ui->panel.is_disabled = disabled;
}

void khora_ui_label(khora_ui* ui, const khora_text_style* style, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char* text = khora_ui_format(ui, format, arguments);
    va_end(arguments);

    khora_text_style used = style != nullptr ? *style : (khora_text_style){};
    const ui_flow* flow = &ui->flows[top_flow(ui)];
    if (flow->column_count > 0 || flow->list_height > 0) {
        // Beside other widgets, or in a list, it is one row high and in the middle of that.
        used.anchor = (khora_anchor)(KHORA_LEFT + (unsigned)used.anchor % 3);
        khora_ui_print(ui, khora_ui_next(ui, 0), &used, text);
        return;
    }
    used.wrap = true;
    used.anchor = (khora_anchor)((unsigned)used.anchor % 3);
    khora_ui_next(ui, khora_ui_print(ui, khora_ui_remaining(ui), &used, text).height);
}

bool khora_ui_button(khora_ui* ui, const char* label) {
    khora_rect rect = khora_ui_next(ui, 0);
    khora_touch touch = khora_ui_touch(ui, rect);
    khora_ui_draw_control(ui, rect, touch);
    khora_ui_print(ui, khora_ui_inside(ui, rect), &(khora_text_style){.anchor = KHORA_CENTER}, label);
    return touch.clicked;
}

// Two strokes through three points, which are given as shares of a square.
static void draw_sign(khora_ui* ui, khora_rect square, const khora_vec2 shares[3], khora_rgba color) {
    khora_vec2 points[3];
    for (int i = 0; i < 3; i++) {
        points[i] = (khora_vec2){square.x + square.width * shares[i].x, square.y + square.height * shares[i].y};
    }
    khora_ui_line(ui, points[0], points[1], square.width / 8, color);
    khora_ui_line(ui, points[1], points[2], square.width / 8, color);
}

static khora_rect without_left(khora_rect rect, float width) {
    return (khora_rect){rect.x + width, rect.y, khora_max(rect.width - width, 1), rect.height};
}

bool khora_ui_checkbox(khora_ui* ui, const char* label, bool* value) {
    static const khora_vec2 tick[] = {{0.26f, 0.53f}, {0.43f, 0.69f}, {0.75f, 0.33f}};
    const khora_theme* theme = &ui->theme;
    khora_rect rect = khora_ui_next(ui, 0);
    khora_touch touch = khora_ui_touch(ui, rect);
    *value ^= touch.clicked;
    draw_highlight(ui, rect, touch);

    float side = roundf(theme->text_size * 0.6f) * 2;
    khora_rect row = without_left(rect, khora_max(rect.height - side, 0) / 2);
    khora_rect square = khora_rect_place(row, KHORA_LEFT, side, side);
    khora_ui_fill(ui, square, theme->radius * 0.6f, *value ? theme->accent : theme->control);
    if (*value) {
        draw_sign(ui, square, tick, theme->panel | 0xFF);
    } else {
        khora_ui_outline(ui, square, theme->radius * 0.6f, 1, khora_rgba_fade(theme->text, 0.25f));
    }
    khora_ui_print(ui, without_left(row, side * 1.5f), &(khora_text_style){.anchor = KHORA_LEFT}, label);
    return touch.clicked;
}

bool khora_ui_slider(khora_ui* ui, const char* label, float* value, float low, float high) {
    const khora_theme* theme = &ui->theme;
    khora_rect rect = khora_ui_next(ui, 0);
    khora_touch touch = khora_ui_touch(ui, rect);
    float range = high - low;
    float before = *value;
    if (range > 0 && touch.held) {
        *value = khora_clamp(low + range * (touch.pointer.x - rect.x) / rect.width, low, high);
    } else if (range > 0 && touch.nudge != 0) {
        *value = khora_clamp(low + range * (roundf((*value - low) / range * 20) + (float)touch.nudge) / 20, low, high);
    }
    float share = range > 0 && *value > low ? khora_min((*value - low) / range, 1) : 0;
    khora_ui_fill(ui, rect, theme->radius, theme->control);
    khora_ui_begin_clip(ui, (khora_rect){rect.x, rect.y, rect.width * share, rect.height});
    khora_ui_fill(ui, rect, theme->radius, khora_rgba_fade(theme->accent, 0.38f));
    khora_ui_end_clip(ui);
    draw_highlight(ui, rect, touch);

    khora_rect inside = khora_ui_inside(ui, rect);
    int decimals = (range < 50) + (range < 5);
    inside.width -=
        khora_ui_text(ui, inside, &(khora_text_style){.anchor = KHORA_RIGHT}, "%.*f", decimals, *value).width;
    khora_ui_print(ui, without_left(inside, 0), &(khora_text_style){.anchor = KHORA_LEFT}, label);
    return (touch.held || touch.nudge != 0) && *value != before;
}

bool khora_ui_tabs(khora_ui* ui, const char* const* labels, int count, int* selected) {
    const khora_theme* theme = &ui->theme;
    khora_rect rect = khora_ui_next(ui, 0);
    khora_touch touch = khora_ui_touch(ui, rect);
    if (count <= 0) {
        return false;
    }
    int before = *selected;
    if (touch.nudge != 0 || (touch.clicked && !touch.held)) {
        *selected = ((*selected + (touch.nudge != 0 ? touch.nudge : 1)) % count + count) % count;
    }
    khora_ui_draw_control(ui, rect, (khora_touch){.focused = touch.focused});

    // Each is as wide as its label, and they share what is left.
    khora_rect cell = khora_rect_inset(rect, 2, 2);
    float spare = cell.width;
    for (int i = 0; i < count; i++) {
        spare -= khora_ui_text_size(ui, 0, nullptr, labels[i]).x;
    }
    for (int i = 0; i < count; i++) {
        cell.width = khora_max(khora_ui_text_size(ui, 0, nullptr, labels[i]).x + spare / (float)count, 1);
        bool is_under = touch.hovered && khora_ui_hovers(ui, (khora_rect){cell.x, rect.y, cell.width, rect.height});
        *selected = is_under && touch.clicked && touch.held ? i : *selected;
        bool is_shown = i == *selected;
        if (is_shown || is_under) {
            khora_ui_fill(ui, cell, theme->radius - 1,
                          is_shown ? khora_rgba_fade(theme->accent, 0.3f) : khora_rgba_fade(theme->text, 0.07f));
        }
        khora_text_style style = {.color = is_shown ? theme->text : theme->faint_text, .anchor = KHORA_CENTER};
        khora_ui_print(ui, cell, &style, labels[i]);
        cell.x += cell.width;
    }
    return *selected != before;
}

bool khora_ui_tree_row(khora_ui* ui, const khora_tree_row* row) {
    static const khora_vec2 arrows[2][3] = {{{0.4f, 0.25f}, {0.65f, 0.5f}, {0.4f, 0.75f}},
                                            {{0.25f, 0.4f}, {0.5f, 0.65f}, {0.75f, 0.4f}}};
    const khora_theme* theme = &ui->theme;
    khora_rect rect = khora_ui_next(ui, 0);
    khora_touch touch = khora_ui_touch(ui, rect);
    khora_rect rest = without_left(rect, khora_clamp((float)row->depth * theme->text_size, 0, rect.width / 2));
    khora_rect handle = {rest.x, rest.y, theme->text_size * 1.5f, rest.height};
    bool flips = row->open != nullptr && touch.clicked && touch.held && khora_ui_hovers(ui, handle);
    if (row->selected) {
        khora_ui_fill(ui, rect, theme->radius, khora_rgba_fade(theme->accent, 0.26f));
    }
    draw_highlight(ui, rect, touch);
    if (row->open != nullptr) {
        *row->open = touch.nudge != 0 ? touch.nudge > 0 : *row->open != flips;
        khora_rect square = khora_rect_place(handle, KHORA_CENTER, theme->text_size, theme->text_size);
        draw_sign(ui, square, arrows[*row->open], theme->faint_text);
    }
    rest = without_left(rest, handle.width);
    rest.width = khora_max(rest.width - theme->text_size / 2, 1);
    khora_rect label = khora_ui_print(ui, rest, &(khora_text_style){.anchor = KHORA_LEFT}, row->label);
    khora_text_style faint = {.color = theme->faint_text, .anchor = KHORA_RIGHT};
    khora_ui_print(ui, without_left(rest, label.width + theme->text_size), &faint, row->detail);
    return touch.clicked && !flips;
}
