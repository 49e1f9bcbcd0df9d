// Where the pages stand, and the little that they have in common.
#include "inspector/inspector_state.h"

constexpr float MARGIN = 8;
constexpr float LEAST_BETWEEN_PANELS = 360;

khora_rect khora_cut_left(khora_rect* rect, float width) {
    khora_rect part = {rect->x, rect->y, width, rect->height};
    rect->x += width;
    rect->width = khora_max(rect->width - width, 1);
    return part;
}

khora_rect khora_cut_right(khora_rect* rect, float width) {
    rect->width = khora_max(rect->width - width, 1);
    return (khora_rect){rect->x + rect->width, rect->y, width, rect->height};
}

int khora_decimals(double value) {
    return (value < 99.95) + (value < 9.995);
}

khora_rgba khora_agent_color(const khora_inspector* inspector, const char* name) {
    static const khora_rgba colors[] = {0x8FA3C8FF, 0xF591C4FF, 0xFFA463FF, 0xA79BFFFF,
                                        0x5FB0FFFF, 0x5FD9A4FF, 0xE6D36AFF, 0x5FD4E0FF};
    return colors[khora_find_agent(inspector->runtime, name).index % KHORA_COUNT(colors)];
}

khora_rect khora_add_heading(khora_ui* ui, const char* title) {
    khora_rect rect = khora_ui_next(ui, 20);
    khora_ui_text(ui, rect, &(khora_text_style){.anchor = KHORA_LEFT, .bold = true}, "%s", title);
    khora_ui_fill(ui, (khora_rect){rect.x, rect.y + rect.height, rect.width, 1}, 0, COLOR_RULE);
    return rect;
}

void khora_draw_bar(khora_ui* ui, khora_rect track, float share, khora_rgba color) {
    track.width = share > 0 ? khora_max(track.width * khora_min(share, 1), 1) : 0;
    khora_ui_fill(ui, track, 1.5f, color);
}

void khora_begin_page(khora_inspector* inspector, khora_scroll* scroll) {
    inspector->view = khora_ui_remaining(inspector->ui);
    khora_ui_begin_scroll(inspector->ui, scroll, khora_max(inspector->view.height, 1));
}

void khora_begin_rows(khora_inspector* inspector, khora_scroll* scroll) {
    khora_theme* theme = khora_ui_theme(inspector->ui);
    float spacing = theme->spacing;
    theme->spacing = 0;
    khora_begin_page(inspector, scroll);
    theme->spacing = spacing;
}

bool khora_is_in_view(const khora_inspector* inspector, khora_rect rect) {
    return rect.y + rect.height > inspector->view.y && rect.y < inspector->view.y + inspector->view.height;
}

// What the user has changed, and may have forgotten.
static void draw_title(khora_inspector* inspector, khora_rect rect) {
    khora_ui* ui = inspector->ui;
    khora_sensors fed = khora_fed_sensors(inspector->runtime);
    khora_text_style title = {.size = 14, .anchor = KHORA_LEFT, .bold = true};
    khora_cut_left(&rect, khora_ui_text(ui, rect, &title, "Khora").width + 8);
    bool is_loaded = inspector->load.cpu_ms > 0 || inspector->load.gpu_ms > 0;
    khora_text_style style = small_text(COLOR_WARNING, KHORA_LEFT);
    khora_ui_text(ui, rect, &style, "%s%s%s", fed.heat > 0 ? "heat  " : "", fed.on_battery ? "battery  " : "",
                  is_loaded ? "load" : "");
}

static void draw_header(khora_inspector* inspector) {
    khora_ui* ui = inspector->ui;
    khora_runtime* runtime = inspector->runtime;
    bool is_paused = khora_is_paused(runtime);
    khora_ui_columns(ui, 4, (float[]){0, 66, 48, 24});
    draw_title(inspector, khora_ui_next(ui, 0));
    if (khora_ui_button(ui, is_paused ? "Resume" : "Pause")) {
        khora_set_paused(runtime, !is_paused);
    }
    if (khora_ui_button(ui, "Step")) {
        khora_set_paused(runtime, true);
        khora_single_step(runtime);
    }
    if (khora_ui_button(ui, "×")) {
        khora_inspector_close(inspector);
    }
}

static void draw_stream_page(khora_inspector* inspector) {
    khora_draw_chart(inspector, khora_ui_screen(inspector->ui, MARGIN).height < 500);
    khora_draw_stream(inspector);
}

static void draw_pages(khora_inspector* inspector, khora_inspector_page first) {
    static const char* const names[PAGE_COUNT] = {"Stream", "Agents", "Threads", "Memory", "World", "Controls"};
    static void (*const pages[PAGE_COUNT])(khora_inspector*) = {
        draw_stream_page,       khora_draw_agents_page, khora_draw_threads_page,
        khora_draw_memory_page, khora_draw_world_page,  khora_draw_controls_page,
    };
    int tab = inspector->page > first ? (int)(inspector->page - first) : 0;
    if (khora_ui_tabs(inspector->ui, names + first, PAGE_COUNT - (int)first, &tab)) {
        inspector->page = (khora_inspector_page)(first + tab);
    }
    pages[first + tab](inspector);
}

// It grows with a large window, in steps that keep thin lines whole, and shrinks to fit a narrow one.
static void choose_scale(const khora_inspector* inspector) {
    khora_ui_set_scale(inspector->ui, 1);
    khora_rect pixels = khora_ui_screen(inspector->ui, 0);
    float roomy = floorf(khora_min(pixels.height / 800, pixels.width / 1280) * 4) / 4;
    float fitting = khora_max(pixels.width / (PANEL_WIDTH + 2 * MARGIN), 0.5f);
    khora_ui_set_scale(inspector->ui, khora_min(khora_max(khora_max(inspector->density, 1), roomy), fitting));
}

// A page whose length does not change gives back the room that it does not need.
static float wanted_height(const khora_inspector* inspector) {
    const khora_theme* theme = khora_ui_theme(inspector->ui);
    float content = (float)inspector->scrolls[inspector->page].content;
    bool is_fixed = inspector->page == KHORA_PAGE_MEMORY || inspector->page == KHORA_PAGE_CONTROLS;
    return is_fixed && content > 0 ? content + 2 * (theme->padding + theme->row_height + theme->spacing) + 1 : INFINITY;
}

void khora_draw_inspector(khora_inspector* inspector) {
    khora_ui* ui = inspector->ui;
    choose_scale(inspector);
    khora_rect screen = khora_ui_screen(ui, MARGIN);
    if (screen.width < 1 || screen.height < 1) {
        return;
    }
    if (inspector->page == KHORA_PAGE_WORLD) {
        khora_draw_selection(inspector);
    }
    khora_panel panel = {.area = screen, .width = PANEL_WIDTH, .height = screen.height};
    bool is_wide = screen.width >= 2 * PANEL_WIDTH + LEAST_BETWEEN_PANELS;
    if (is_wide) {
        // A short stream leaves the picture under it in view.
        float bottom = inspector->stream.top + khora_measure_stream(inspector) + khora_ui_theme(ui)->padding;
        panel.height = inspector->stream.top > 0 ? khora_min(bottom - screen.y, screen.height) : screen.height;
        khora_ui_begin_panel(ui, &panel);
        draw_stream_page(inspector);
        khora_ui_end_panel(ui);
    }
    panel.anchor = KHORA_TOP_RIGHT;
    panel.height = khora_min(wanted_height(inspector), screen.height);
    khora_ui_begin_panel(ui, &panel);
    draw_header(inspector);
    draw_pages(inspector, is_wide ? KHORA_PAGE_AGENTS : KHORA_PAGE_STREAM);
    khora_ui_end_panel(ui);
}
