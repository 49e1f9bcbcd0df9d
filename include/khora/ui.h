// Text, shapes, images and immediate-mode widgets, drawn over the picture at its full resolution.
//
//     khora_ui* ui = khora_engine_ui(engine);
//     khora_ui_text(ui, khora_ui_screen(ui, 16), &(khora_text_style){.size = 24}, "Score %d", score);
//
//     khora_ui_begin_panel(ui, &(khora_panel){.title = "Paused", .anchor = KHORA_CENTER, .menu = true});
//     if (khora_ui_button(ui, "Resume")) { ... }
//     khora_ui_slider(ui, "Volume", &volume, 0, 1);
//     khora_ui_end_panel(ui);
//
// What is drawn appears in one frame: the open one, or else the next. So draw in every frame, and not in fixed steps.
// Lengths are in points from the top left; a point is a pixel, or more on a dense screen. Text is UTF-8.
//
// Everything here is for the frame thread while no phase is running: between frames, or in a runtime hook. No pointer
// is kept after a call, and a style may be null. Drawing returns no errors: a lack of memory, or a begin without its
// end, is logged once.
#pragma once

#include <khora/asset_store.h>
#include <khora/input.h>
#include <khora/runtime.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_ui khora_ui;

// Places and colours.

typedef struct khora_rect {
    float x, y, width, height;
} khora_rect;

typedef enum khora_anchor {
    KHORA_TOP_LEFT,
    KHORA_TOP,
    KHORA_TOP_RIGHT,
    KHORA_LEFT,
    KHORA_CENTER,
    KHORA_RIGHT,
    KHORA_BOTTOM_LEFT,
    KHORA_BOTTOM,
    KHORA_BOTTOM_RIGHT,
} khora_anchor;

/// 0xRRGGBBAA, in sRGB. Zero is the default colour.
typedef uint32_t khora_rgba;

/// The same colour with its alpha multiplied by `opacity`. Never zero. Any thread.
KHORA_API khora_rgba khora_rgba_fade(khora_rgba color, float opacity);

/// The rectangle with `x` taken from its left and right, and `y` from its top and bottom. Any thread.
KHORA_API khora_rect khora_rect_inset(khora_rect rect, float x, float y);

/// A rectangle of this size at an anchor of `within`. Any thread.
KHORA_API khora_rect khora_rect_place(khora_rect within, khora_anchor anchor, float width, float height);

/// The whole picture, less a margin.
KHORA_API khora_rect khora_ui_screen(const khora_ui* ui, float margin);

/// Sets the pixels in a point. Zero, the default, follows the screen; `height / 720` makes a HUD grow with the window.
KHORA_API void khora_ui_set_scale(khora_ui* ui, float scale);

/// The pixels in a point.
KHORA_API float khora_ui_scale(const khora_ui* ui);

// Text.

/// A font of one `khora_ui`, which lasts as long as that. Zero is the theme's.
typedef struct khora_font {
    uint32_t index;
} khora_font;

/// Opens a TrueType or OpenType file. A character that it lacks comes from the built-in font, and failing that is drawn
/// as U+FFFD, as is malformed UTF-8. Zero on failure: KHORA_ERROR_FORMAT for a file that is no such font, and
/// KHORA_ERROR_LIMIT past 4,095 fonts.
KHORA_API khora_font khora_ui_load_font(khora_ui* ui, const char* path, khora_error* error);

typedef struct khora_text_style {
    float size; ///< Default: the theme's, as is `color`. At most 512 pixels are drawn.
    khora_rgba color;
    khora_anchor anchor; ///< Where in its area it stands. It also aligns the lines.
    khora_font font;
    bool bold;
    bool shadow; ///< Keeps it legible over any picture.
    bool wrap;   ///< Breaks a line that is wider than the area. Default: it ends in an ellipsis.
} khora_text_style;

/// Draws text, which may have line breaks, and returns its bounds. An area of no width is a point to anchor it at.
KHORA_API khora_rect khora_ui_text(khora_ui* ui, khora_rect area, const khora_text_style* style, const char* format,
                                   ...) KHORA_PRINTF(4);

/// The size that the text would have in an area of this width, or with 0 in any.
KHORA_API khora_vec2 khora_ui_measure(khora_ui* ui, float width, const khora_text_style* style, const char* format, ...)
    KHORA_PRINTF(4);

// Shapes and images.

/// Fills a rectangle whose corners have this radius. A large one makes a pill or a disc.
KHORA_API void khora_ui_fill(khora_ui* ui, khora_rect rect, float radius, khora_rgba color);

/// Draws a border inside the same shape.
KHORA_API void khora_ui_outline(khora_ui* ui, khora_rect rect, float radius, float thickness, khora_rgba color);

/// Draws a line with round ends.
KHORA_API void khora_ui_line(khora_ui* ui, khora_vec2 from, khora_vec2 to, float thickness, khora_rgba color);

typedef struct khora_plot {
    const float* values; ///< Spread evenly from left to right. One that is not finite leaves a gap.
    int count;
    float low;  ///< The value at the bottom.
    float high; ///< And at the top. Default: the largest.
    khora_rgba color;
    khora_rgba fill; ///< Under the line. Default: none.
} khora_plot;

/// Draws a line chart.
KHORA_API void khora_ui_plot(khora_ui* ui, khora_rect area, const khora_plot* plot);

typedef struct khora_image_style {
    khora_rgba tint; ///< Multiplies it.
    khora_rect part; ///< In the image's pixels, for a sprite sheet. Default: all of it.
    bool pixelated;
} khora_image_style;

/// Stretches an image of the asset store over a rectangle. A handle that names none draws nothing.
KHORA_API void khora_ui_image(khora_ui* ui, khora_rect rect, khora_asset image, const khora_image_style* style);

/// Keeps what is drawn, and the pointer's reach, inside a rectangle until the matching end. These nest.
KHORA_API void khora_ui_begin_clip(khora_ui* ui, khora_rect rect);
KHORA_API void khora_ui_end_clip(khora_ui* ui);

// Panels and layout. Widgets stand in a panel, each under the one before.

typedef struct khora_theme {
    khora_font font; ///< Zero is the built-in one, DejaVu Sans.
    float text_size;
    float row_height;
    float spacing; ///< Between widgets.
    float padding; ///< Inside a panel.
    float radius;
    khora_rgba text;
    khora_rgba faint_text;
    khora_rgba panel;
    khora_rgba control;
    khora_rgba accent;
} khora_theme;

/// The theme, with every field filled in, to read and to change at any time. The UI owns it.
KHORA_API khora_theme* khora_ui_theme(khora_ui* ui);

typedef struct khora_panel {
    const char* title;
    khora_rect area; ///< Default: the screen, less the theme's padding.
    khora_anchor anchor;
    float width;  ///< Default: 20 times the text size.
    float height; ///< Default: that of its contents.
    khora_rgba color;
    bool bare; ///< No background and no padding; the pointer passes between its widgets.

    /// The last such panel takes the keyboard and the gamepads: up, down and Tab move the focus, left and right change
    /// a value, and Enter, Space and the south button press. A new title puts the focus back on the first widget.
    bool menu;
} khora_panel;

/// Starts a panel, which covers those before it. Panels do not nest.
KHORA_API void khora_ui_begin_panel(khora_ui* ui, const khora_panel* panel);

/// Ends it, and returns its bounds.
KHORA_API khora_rect khora_ui_end_panel(khora_ui* ui);

/// Puts the next `count` widgets, at most 8, side by side. Those whose width is 0, or all if `widths` is null, share
/// what is left.
KHORA_API void khora_ui_columns(khora_ui* ui, int count, const float* widths);

/// Takes the next place, for a gap or for drawing of your own. A height of 0 is a row's.
KHORA_API khora_rect khora_ui_next(khora_ui* ui, float height);

/// The place that comes next, down to the bottom of the panel or scroll area. It is not taken.
KHORA_API khora_rect khora_ui_remaining(const khora_ui* ui);

/// Kept by the caller from frame to frame. It starts zeroed.
typedef struct khora_scroll {
    double offset;
    double content; ///< The height of what it held.
} khora_scroll;

/// Starts an area that the wheel and a bar scroll. A height of 0 takes what remains.
KHORA_API void khora_ui_begin_scroll(khora_ui* ui, khora_scroll* scroll, float height);
KHORA_API void khora_ui_end_scroll(khora_ui* ui, khora_scroll* scroll);

typedef struct khora_row_range {
    size_t first;
    size_t end;
} khora_row_range;

/// Starts a scroll area of `count` rows with no gaps, and returns those in view: add only them. The length of the list
/// then costs nothing. It ends with `khora_ui_end_scroll`.
KHORA_API khora_row_range khora_ui_begin_list(khora_ui* ui, khora_scroll* scroll, float height, size_t count);

// Widgets. They need no ids and keep no state. Each returns whether it was pressed, or changed its value. A label may
// be null.

/// Dims what follows in the panel and keeps the user from it, until it is called with false.
KHORA_API void khora_ui_disable(khora_ui* ui, bool disabled);

/// Text that wraps.
KHORA_API void khora_ui_label(khora_ui* ui, const khora_text_style* style, const char* format, ...) KHORA_PRINTF(3);

KHORA_API bool khora_ui_button(khora_ui* ui, const char* label);
KHORA_API bool khora_ui_checkbox(khora_ui* ui, const char* label, bool* value);
KHORA_API bool khora_ui_slider(khora_ui* ui, const char* label, float* value, float low, float high);

/// A number that changes by `step` for each point that it is dragged. A click lets the user type one.
KHORA_API bool khora_ui_number(khora_ui* ui, const char* label, double* value, double step);

/// A line of text to type in, of at most `size` bytes with its terminator. `hint` is shown while it is empty.
KHORA_API bool khora_ui_text_field(khora_ui* ui, const char* hint, char* text, size_t size);

/// One of several choices, side by side.
KHORA_API bool khora_ui_tabs(khora_ui* ui, const char* const* labels, int count, int* selected);

typedef struct khora_tree_row {
    const char* label;
    const char* detail; ///< Faint, on the right.
    int depth;
    bool selected;
    bool* open; ///< Its arrow flips this, which does not count as a press. Null for a leaf.
} khora_tree_row;

KHORA_API bool khora_ui_tree_row(khora_ui* ui, const khora_tree_row* row);

typedef struct khora_touch {
    bool hovered;
    bool focused;       ///< In a menu.
    bool held;          ///< The pointer went down on it; true up to the frame in which it comes up.
    bool clicked;       ///< By the pointer, or in a menu by a key.
    int nudge;          ///< Presses of right, less those of left, while it has the focus.
    khora_vec2 pointer; ///< In points.
    khora_vec2 drag;    ///< How far the pointer has moved in this frame, while held.
} khora_touch;

/// What the user is doing to a rectangle: the makings of a widget of your own.
KHORA_API khora_touch khora_ui_touch(khora_ui* ui, khora_rect rect);

// Sharing input with the game.

/// Whether the pointer is over a panel or a widget, or is dragging one, so that the game should leave it alone.
KHORA_API bool khora_ui_has_pointer(const khora_ui* ui);

/// Whether a menu is open, or the user is typing in a field.
KHORA_API bool khora_ui_has_keyboard(const khora_ui* ui);

/// As `khora_was_pressed`, in step with the widgets, which take a burst of presses one frame at a time. Open and close
/// menus with this, and they replay from a recording, in which all that was done during a pause comes at once.
KHORA_API bool khora_ui_was_pressed(const khora_ui* ui, khora_button button);

// For a host that puts its own engine together, or wants another layer. An engine does all this for its own.

/// Adds the agent "ui" to a runtime that has an attached GPU and, for images, a drawing. Zero on failure;
/// without a GPU that is KHORA_ERROR_MISUSE. Between frames.
KHORA_API khora_agent_id khora_add_ui_agent(khora_runtime* runtime, khora_error* error);

/// A new layer, over the earlier ones, which the caller owns. Null on failure; without the ui agent that is
/// KHORA_ERROR_MISUSE.
KHORA_API khora_ui* khora_ui_create(khora_runtime* runtime, khora_error* error);

/// Frees a layer, or does nothing with null. Between frames, and before the GPU is destroyed.
KHORA_API void khora_ui_destroy(khora_ui* ui);

/// Queues an event for the widgets. Past 1,024 that are waiting, the oldest is dropped.
KHORA_API void khora_ui_feed(khora_ui* ui, const khora_event* event);

/// Whether the layer, as last drawn, has a panel or a widget at this place, which is in pixels as in an event.
KHORA_API bool khora_ui_covers(const khora_ui* ui, khora_vec2 pixel);

/// Starts a frame, and hands it the events that are due. `density` is the screen's pixels in a point; 0 is 1.
KHORA_API void khora_ui_begin_frame(khora_ui* ui, float density);

/// Starts a frame that shows what the last one did, at almost no cost. What is drawn in it is ignored, and events wait.
KHORA_API void khora_ui_repeat_frame(khora_ui* ui);

KHORA_END_DECLARATIONS
