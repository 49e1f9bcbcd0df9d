// What the UI's files share. A layer is a list of quads, and the little that its widgets remember.
#pragma once

#include "ui/lines.h"

#include <khora/gpu.h>
#include <khora/ui.h>

#include <stdarg.h>

// Quads.

// Whole pixels; the right and the bottom are outside.
typedef struct ui_box {
    int16_t left, top, right, bottom;
} ui_box;

// Everything is clamped to this, so that any two places can be added.
enum { FARTHEST_PIXEL = 16000 };

// Each names the meaning of `ui_quad.shape`. These and the layout of a quad stand in quads.wgsl too.
typedef enum quad_kind {
    QUAD_GLYPH,   // The atlas's texel at the corner.
    QUAD_ROUNDED, // The centre, and half the size.
    QUAD_LINE,    // The two ends.
    QUAD_PLAIN,   // Nothing. For large areas: its pipeline does no work for a pixel.
    QUAD_IMAGE,   // The coordinates at the corner, and their step for a pixel.
    QUAD_OPAQUE,  // As QUAD_PLAIN, and does not even blend.
} quad_kind;

enum { QUAD_KIND_MASK = 7, QUAD_RADIUS_SHIFT = 3, QUAD_BORDER_SHIFT = 18 };

typedef struct ui_quad {
    ui_box box; // Already clipped.
    khora_rgba color;
    uint32_t style; // The kind, then the radius and the border in quarters of a pixel.
    float shape[4]; // Places are relative to the box's top left corner.
} ui_quad;

// One for each QUAD_IMAGE, in order.
typedef struct ui_picture {
    khora_asset image;
    bool pixelated;
} ui_picture;

// Input.

enum { MOST_EVENTS = 1024, MOST_COVERS = 64, MOST_PANELS = 32, MOST_COLUMNS = 8, DEEPEST = 16 };

typedef struct ui_cover {
    khora_rect rect;
    int depth;
} ui_cover;

// What a frame showed, which tells the next where its input goes.
typedef struct ui_census {
    ui_cover covers[MOST_COVERS];
    int cover_count;
    int depth; // Grows as each panel begins and ends.
    float panel_heights[MOST_PANELS];
    int panel_count;
    int menu;       // The last panel that is one, counted from 1.
    int focusables; // In it.
    bool has_field; // The one that is being typed in.
} ui_census;

// What the user did in one frame.
typedef struct ui_actions {
    bool went_down;
    bool went_up;
    bool activated;
    bool focus_moved;
    int nudge;
    khora_vec2 motion; // In pixels.
    float wheel;
    uint32_t typed[32]; // Characters, with '\b', '\n' and '\x1B' for their keys.
    int typed_count;
    bool pressed[KHORA_BUTTON_COUNT];
} ui_actions;

typedef struct ui_input {
    khora_event queue[MOST_EVENTS];
    size_t first;
    size_t count;
    bool settling; // What was just done may change the layout, so the next frame takes no event.
    bool down[KHORA_BUTTON_COUNT];
    khora_button stick; // The direction in which it leans.
    khora_vec2 pointer; // In pixels.
    bool has_pointer;   // It has been seen.
    int pointer_depth;  // Of the topmost thing under it, or -1.
    ui_actions actions;

    // A widget is known by its place.
    khora_rect held;
    bool is_holding;
    float travel; // Of the pointer since it went down, in pixels.
    khora_rect field;
    bool is_typing;
    bool replaces; // The next character replaces the whole draft.
    char draft[40];

    uint64_t menu_title; // A hash.
    int focus;
} ui_input;

// Layout.

// A panel, or a scroll area in it.
typedef struct ui_flow {
    khora_rect area; // With a height of 0 it grows.
    double top;      // Of its contents, which may be far above the area.
    double used;
    float spacing;
    float row_height; // Of the row of columns so far.
    float column_x;
    float column_widths[MOST_COLUMNS];
    int column;
    int column_count;
    khora_rect view; // A scroll area with its bar.
    double list_height;
    double reveal; // How far to scroll to bring the focus into view.
} ui_flow;

typedef struct ui_open_panel {
    khora_panel desc;
    khora_rect rect;
    size_t first_quad;
    int first_cover;
    bool takes_keys;
    bool is_disabled;
} ui_open_panel;

// The layer.

typedef struct ui_gpu_copy {
    WGPUBuffer quads;
    khora_gpu_texture atlas;
    khora_bind_group group;
    int width; // Of the output that the quads were sent for, or 0 if they have changed.
    int height;
} ui_gpu_copy;

typedef struct khora_ui_agent khora_ui_agent;

struct khora_ui {
    khora_allocator allocator;
    khora_logger logger;
    const khora_gpu* gpu;
    const khora_assets* assets;
    khora_ui_agent* agent; // Null once that has been removed.
    khora_ui* above;

    khora_theme theme;
    float chosen_scale;
    float density;
    float scale;

    ui_quad* quads; // The first is not drawn: it tells the shader the output's size.
    size_t quad_count;
    size_t quad_capacity;
    ui_picture* pictures;
    size_t picture_count;
    size_t picture_capacity;
    float pixels; // That the quads cover.
    bool has_begun;
    bool was_shown;
    bool is_repeating;
    bool has_complained;

    char* text; // The latest to be formatted.
    size_t text_capacity;
    ui_fonts fonts;
    ui_gpu_copy copy;

    ui_box clips[DEEPEST + 1];
    unsigned clip_count;
    ui_flow flows[DEEPEST + 1]; // The first is the screen.
    unsigned flow_count;
    ui_open_panel panel;
    bool is_in_panel;

    ui_census census;
    ui_census last;
    ui_input input;
    ui_lines lines;
};

// layer.c

// Logs the first of a layer's faults.
void khora_ui_complain(khora_ui* ui, const char* fault);

// Gets ready for a quad, which may be the first since the list was shown. False if it would be ignored.
bool khora_ui_accepts_quads(khora_ui* ui);

// The agent is about to show the list.
void khora_ui_finish_frame(khora_ui* ui);

// shapes.c

// Clips and adds a line's glyphs, whose baseline starts at this pixel.
void khora_ui_add_glyphs(khora_ui* ui, const placed_glyph* glyphs, size_t count, int x, int y, khora_rgba color);

ui_box khora_ui_box(const khora_ui* ui, khora_rect rect);

// From 0 to 1, across and down.
static inline khora_vec2 anchor_shares(khora_anchor anchor) {
    unsigned place = (unsigned)anchor % 9;
    unsigned row = place / 3;
    return (khora_vec2){(float)(place % 3) / 2, (float)row / 2};
}

// Not a number goes out of sight.
static inline int16_t nearest_pixel(float place) {
    const float limit = FARTHEST_PIXEL;
    float inside = place > -limit ? khora_min(place, limit) : -limit;
    return (int16_t)((int)(inside + limit + 0.5f) - FARTHEST_PIXEL);
}

static inline ui_box current_clip(const khora_ui* ui) {
    return ui->clips[ui->clip_count < DEEPEST ? ui->clip_count : DEEPEST];
}

// text.c

// The formatted text, which lasts until the next call.
[[gnu::format(printf, 2, 0)]] const char* khora_ui_format(khora_ui* ui, const char* format, va_list arguments);

// `khora_ui_text` for text as it is.
khora_rect khora_ui_print(khora_ui* ui, khora_rect area, const khora_text_style* style, const char* text);
khora_vec2 khora_ui_text_size(khora_ui* ui, float width, const khora_text_style* style, const char* text);

// events.c

// Takes a frame's worth of events from the queue.
void khora_ui_take_events(khora_ui* ui);

// `khora_ui_touch` for a part that cannot have the focus.
khora_touch khora_ui_sense(khora_ui* ui, khora_rect rect);
bool khora_ui_hovers(const khora_ui* ui, khora_rect rect);
void khora_ui_add_cover(khora_ui* ui, khora_rect rect);

static inline bool same_rect(khora_rect a, khora_rect b) {
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

// layout.c

static inline unsigned top_flow(const khora_ui* ui) {
    return ui->flow_count < DEEPEST ? ui->flow_count : DEEPEST;
}

// Has the open scroll area, if any, move until this is in view.
void khora_ui_reveal(khora_ui* ui, khora_rect rect);

// widgets.c

// The background of a control.
void khora_ui_draw_control(khora_ui* ui, khora_rect rect, khora_touch touch);

// The part of a control in which its text stands.
khora_rect khora_ui_inside(const khora_ui* ui, khora_rect rect);
