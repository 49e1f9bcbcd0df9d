// Panels, columns and scroll areas: where each widget goes.
#include "ui/layer.h"

#include <string.h>

// Outside any panel, widgets run down the screen.
static ui_flow* current_flow(khora_ui* ui) {
    if (ui->flow_count == 0) {
        khora_ui_complain(ui, "a widget must be in a panel");
        ui->flows[0] = (ui_flow){};
    }
    return &ui->flows[top_flow(ui)];
}

static ui_flow* begin_flow(khora_ui* ui, khora_rect area) {
    if (++ui->flow_count > DEEPEST) {
        khora_ui_complain(ui, "scroll areas nest at most 15 deep");
    }
    ui_flow* flow = current_flow(ui);
    *flow = (ui_flow){.area = area, .top = area.y, .spacing = ui->theme.spacing};
    return flow;
}

static void end_row(ui_flow* flow) {
    if (flow->column > 0) {
        flow->used += flow->row_height + flow->spacing;
    }
    flow->column = 0;
    flow->column_count = 0;
    flow->column_x = 0;
    flow->row_height = 0;
}

// Returns the height of its contents.
static double end_flow(khora_ui* ui) {
    ui_flow* flow = current_flow(ui);
    end_row(flow);
    ui->flow_count -= ui->flow_count > 0;
    return fmax(flow->used - flow->spacing, flow->list_height);
}

void khora_ui_columns(khora_ui* ui, int count, const float* widths) {
    ui_flow* flow = current_flow(ui);
    end_row(flow);
    if (count > MOST_COLUMNS) {
        khora_ui_complain(ui, "a row has at most 8 columns");
    }
    flow->column_count = count < MOST_COLUMNS ? count : MOST_COLUMNS;
    float left = flow->area.width + ui->theme.spacing;
    float sharers = 0;
    for (int i = 0; i < flow->column_count; i++) {
        flow->column_widths[i] = widths != nullptr && widths[i] > 0 ? widths[i] : 0;
        left -= flow->column_widths[i] + ui->theme.spacing;
        sharers += flow->column_widths[i] == 0 ? 1 : 0;
    }
    for (int i = 0; i < flow->column_count; i++) {
        flow->column_widths[i] = flow->column_widths[i] > 0 ? flow->column_widths[i] : khora_max(left / sharers, 1);
    }
}

khora_rect khora_ui_remaining(const khora_ui* ui) {
    const ui_flow* flow = &ui->flows[top_flow(ui)];
    float top = (float)(flow->top + flow->used);
    return (khora_rect){flow->area.x + flow->column_x, top,
                        flow->column_count > 0 ? flow->column_widths[flow->column] : flow->area.width,
                        khora_max(flow->area.y + flow->area.height - top, 0)};
}

khora_rect khora_ui_next(khora_ui* ui, float height) {
    ui_flow* flow = current_flow(ui);
    khora_rect rect = khora_ui_remaining(ui);
    rect.height = height > 0 ? height : ui->theme.row_height;
    flow->row_height = khora_max(flow->row_height, rect.height);
    flow->column_x += rect.width + ui->theme.spacing;
    if (++flow->column >= flow->column_count) {
        end_row(flow);
    }
    return rect;
}

static float padding_of(const khora_ui* ui, const khora_panel* panel) {
    return panel->bare ? 0 : ui->theme.padding;
}

// On whole pixels, so that moving it changes nothing else.
static khora_rect place_panel(const khora_ui* ui, const khora_panel* panel, float height) {
    khora_rect rect = khora_rect_place(panel->area, panel->anchor, panel->width, height);
    rect.x = (float)nearest_pixel(rect.x * ui->scale) / ui->scale;
    rect.y = (float)nearest_pixel(khora_max(rect.y, khora_min(panel->area.y, 0)) * ui->scale) / ui->scale;
    return rect;
}

static void draw_background(khora_ui* ui, const khora_panel* panel, khora_rect rect) {
    if (!panel->bare) {
        khora_ui_fill(ui, rect, ui->theme.radius * 1.6f, panel->color != 0 ? panel->color : ui->theme.panel);
        khora_ui_outline(ui, rect, ui->theme.radius * 1.6f, 1, khora_rgba_fade(ui->theme.text, 0.1f));
    }
}

static void begin_menu(khora_ui* ui, const char* title) {
    ui_input* input = &ui->input;
    ui->census.menu = ui->census.panel_count;
    ui->census.focusables = 0;
    ui->panel.takes_keys = ui->census.menu >= ui->last.menu;
    uint64_t hash = khora_hash(0, title, strlen(title)) | 1;
    if (ui->panel.takes_keys && hash != input->menu_title) {
        input->menu_title = hash;
        input->focus = 0;
        input->actions.activated = false;
        input->actions.nudge = 0;
    }
}

void khora_ui_begin_panel(khora_ui* ui, const khora_panel* panel) {
    if (ui->is_in_panel) {
        khora_ui_complain(ui, "panels do not nest");
        khora_ui_end_panel(ui);
    }
    khora_ui_accepts_quads(ui);
    khora_panel desc = panel != nullptr ? *panel : (khora_panel){};
    desc.area = desc.area.width > 0 ? desc.area : khora_ui_screen(ui, ui->theme.padding);
    desc.width = desc.width > 0 ? desc.width : khora_min(20 * ui->theme.text_size, desc.area.width);

    // One that fits its contents starts where it last ended up.
    float last_height = ui->last.panel_heights[ui->census.panel_count++ % MOST_PANELS];
    khora_rect rect = place_panel(ui, &desc, desc.height > 0 ? desc.height : last_height);
    ui->panel = (ui_open_panel){desc, rect, ui->quad_count, ui->census.cover_count};
    ui->panel.desc.title = nullptr;
    ui->is_in_panel = true;
    ui->census.depth++;
    if (desc.menu) {
        begin_menu(ui, desc.title != nullptr ? desc.title : "");
    }
    khora_rect inside = khora_rect_inset(rect, padding_of(ui, &desc), padding_of(ui, &desc));
    if (desc.height > 0) {
        draw_background(ui, &desc, rect);
        khora_ui_begin_clip(ui, rect);
    } else {
        inside.height = 0;
    }
    begin_flow(ui, inside);
    if (desc.title != nullptr) {
        khora_text_style style = {.size = ui->theme.text_size * 1.375f, .anchor = KHORA_TOP, .bold = true};
        khora_ui_print(ui, khora_ui_next(ui, style.size * 1.6f), &style, desc.title);
    }
}

static int16_t moved_down(int16_t place, float pixels) {
    return nearest_pixel((float)place + pixels);
}

// Now that its height is known: moves its contents to where they belong, and slips the background under them.
static khora_rect fit_panel(khora_ui* ui, float height) {
    const ui_open_panel* panel = &ui->panel;
    khora_rect rect = place_panel(ui, &panel->desc, height);
    float shift = rect.y - panel->rect.y;
    size_t end = ui->quad_count;
    for (size_t i = panel->first_quad; i < end && shift != 0; i++) {
        ui_box* box = &ui->quads[i].box;
        box->top = moved_down(box->top, shift * ui->scale);
        box->bottom = moved_down(box->bottom, shift * ui->scale);
    }
    for (int i = panel->first_cover; i < ui->census.cover_count; i++) {
        ui->census.covers[i].rect.y += shift;
    }
    draw_background(ui, &panel->desc, rect);
    ui_quad background[8];
    size_t count = ui->quad_count - end;
    if (count > 0) {
        ui_quad* first = &ui->quads[panel->first_quad];
        memcpy(background, &ui->quads[end], count * sizeof *first);
        memmove(first + count, first, (end - panel->first_quad) * sizeof *first);
        memcpy(first, background, count * sizeof *first);
    }
    return rect;
}

khora_rect khora_ui_end_panel(khora_ui* ui) {
    if (!ui->is_in_panel) {
        khora_ui_complain(ui, "a panel was ended and not begun");
        return (khora_rect){};
    }
    ui->panel.is_disabled = false;
    const khora_panel* desc = &ui->panel.desc;
    float height = (float)end_flow(ui) + 2 * padding_of(ui, desc);
    khora_rect rect = ui->panel.rect;
    if (desc->height > 0) {
        khora_ui_end_clip(ui);
    } else {
        rect = fit_panel(ui, height);
    }
    if (!desc->bare) {
        khora_ui_add_cover(ui, rect);
    }
    if (ui->panel.takes_keys && ui->input.focus >= ui->census.focusables) {
        ui->input.focus = 0;
    }
    ui->census.panel_heights[(ui->census.panel_count - 1) % MOST_PANELS] = rect.height;
    ui->census.depth++;
    ui->is_in_panel = false;
    ui->panel.takes_keys = false;
    return rect;
}

static float bar_width(const khora_ui* ui) {
    return roundf(ui->theme.text_size * 0.75f);
}

static void keep_in_range(khora_scroll* scroll, float height) {
    scroll->offset = fmax(fmin(scroll->offset, scroll->content - height), 0);
}

void khora_ui_begin_scroll(khora_ui* ui, khora_scroll* scroll, float height) {
    float remaining = khora_ui_remaining(ui).height;
    float fallback = remaining > 0 ? remaining : 8 * ui->theme.row_height;
    khora_rect view = khora_ui_next(ui, height > 0 ? height : fallback);
    keep_in_range(scroll, view.height);
    khora_rect area = view;
    area.width -= scroll->content > view.height ? bar_width(ui) : 0;
    ui_flow* flow = begin_flow(ui, area);
    flow->view = view;
    flow->top = view.y - round(scroll->offset * ui->scale) / ui->scale;
    khora_ui_begin_clip(ui, view);
}

khora_row_range khora_ui_begin_list(khora_ui* ui, khora_scroll* scroll, float height, size_t count) {
    double row = fmax(ui->theme.row_height, 1);
    scroll->content = (double)count * row;
    khora_ui_begin_scroll(ui, scroll, height);
    ui_flow* flow = current_flow(ui);
    khora_row_range rows = {(size_t)(scroll->offset / row), (size_t)((scroll->offset + flow->view.height) / row) + 1};
    rows.end = rows.end < count ? rows.end : count;
    flow->spacing = 0;
    flow->used = (double)rows.first * row;
    flow->list_height = scroll->content;
    return rows;
}

void khora_ui_reveal(khora_ui* ui, khora_rect rect) {
    ui_flow* flow = current_flow(ui);
    flow->reveal = fmin(rect.y - flow->view.y, 0) + fmax(rect.y + rect.height - flow->view.y - flow->view.height, 0);
}

static void run_bar(khora_ui* ui, khora_scroll* scroll, khora_rect view) {
    khora_rect track = khora_rect_place(view, KHORA_RIGHT, bar_width(ui), view.height);
    double range = scroll->content - view.height;
    float length = khora_max(view.height * (float)(view.height / scroll->content), khora_min(24, view.height / 2));
    float travel = view.height - length;
    khora_touch touch = khora_ui_sense(ui, track);
    float grip = touch.pointer.y - track.y - (float)(scroll->offset / range) * travel;
    if (touch.held && ui->input.actions.went_down && (grip < 0 || grip > length)) {
        scroll->offset = (touch.pointer.y - track.y - length / 2) / travel * range;
    }
    scroll->offset += touch.drag.y / travel * range;
    keep_in_range(scroll, view.height);
    float thickness = roundf(track.width * 0.45f);
    khora_rect thumb = {track.x + track.width - thickness, track.y + (float)(scroll->offset / range) * travel,
                        thickness, length};
    khora_ui_fill(ui, thumb, thickness, khora_rgba_fade(ui->theme.text, touch.hovered || touch.held ? 0.5f : 0.22f));
}

void khora_ui_end_scroll(khora_ui* ui, khora_scroll* scroll) {
    if (ui->flow_count <= (ui->is_in_panel ? 1U : 0U)) {
        khora_ui_complain(ui, "a scroll area was ended and not begun");
        return;
    }
    khora_rect view = current_flow(ui)->view;
    scroll->offset += current_flow(ui)->reveal;
    scroll->content = end_flow(ui);
    khora_ui_end_clip(ui);
    if (scroll->content > view.height) {
        // At the end, so that the innermost area has the wheel.
        if (khora_ui_hovers(ui, view)) {
            scroll->offset -= ui->input.actions.wheel * 3 * ui->theme.row_height;
            ui->input.actions.wheel = 0;
        }
        run_bar(ui, scroll, view);
    }
    keep_in_range(scroll, view.height);
}
