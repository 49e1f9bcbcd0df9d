// What the inspector's files share.
#pragma once

#include "inspector/entity_tree.h"
#include "inspector/history.h"

#include <khora/inspector.h>
#include <khora/ui.h>

constexpr khora_rgba COLOR_CPU = 0x5FB0FFFF;
constexpr khora_rgba COLOR_GPU = 0xC79BFFFF;
constexpr khora_rgba COLOR_GOOD = 0x5FD9A4FF;
constexpr khora_rgba COLOR_WARNING = 0xFFC561FF;
constexpr khora_rgba COLOR_BAD = 0xFF6F6FFF;
constexpr khora_rgba COLOR_FAINT = 0xA3ACBEFF;
constexpr khora_rgba COLOR_DIM = 0x7E879BFF;
constexpr khora_rgba COLOR_WELL = 0x00000048; // Behind charts.
constexpr khora_rgba COLOR_RULE = 0xFFFFFF16;

constexpr float PANEL_WIDTH = 356;

enum { PAGE_COUNT = KHORA_PAGE_CONTROLS + 1, SMALL_TEXT = 11, MOST_AGENTS = 64, MEMORY_SAMPLES = 120 };

typedef struct stream_view {
    khora_scroll scroll;
    uint64_t entries_seen;
    float width; // In pixels, when the entries were measured.
    float top;   // Of the entries, when they were last drawn.
} stream_view;

typedef struct agents_view {
    khora_agent_id selected;
    bool must_reveal; // Scrolls to its strategy.
    khora_agent_report agents[MOST_AGENTS];
    khora_strategy_report strategies[KHORA_MAX_STRATEGIES];
} agents_view;

typedef struct span_list span_list;

typedef struct threads_view {
    span_list* shown;
    span_list* gathered;
    int frames_left; // Of gathering; 0 while the tracer is off.
    double due;      // When to gather again.
    bool is_held;
} threads_view;

typedef struct memory_view {
    double due;
    float resident[MEMORY_SAMPLES]; // In megabytes, the newest last.
    uint64_t world;
    uint64_t drawing;
} memory_view;

typedef struct component_layout {
    khora_component_key key;
    const khora_field* fields;
    int count;
} component_layout;

typedef struct world_view {
    entity_tree tree;
    bool is_stale;    // The tree cannot wait for its next list.
    bool must_reveal; // Scrolls to the selection.
    double drawn_at;
    khora_scroll list;
    khora_entity selected;
    khora_entity edited; // Whose components were drawn last.
    khora_quat rotation; // As it was last edited, with the angles that made it: many make the same one.
    double angles[3];
    component_layout* layouts;
    size_t layout_count;
    size_t layout_capacity;
} world_view;

typedef struct gpu_load gpu_load;

typedef struct added_load {
    float cpu_ms;
    float gpu_ms;
    gpu_load* gpu;
} added_load;

// Who has the buttons that are down.
typedef struct input_routing {
    khora_vec2 pointer;
    int busy_frames; // Until the widgets have dealt with the clicks so far, any of which may start typing.
    bool is_ours[KHORA_BUTTON_COUNT];
    bool is_the_games[KHORA_BUTTON_COUNT];
} input_routing;

struct khora_inspector {
    khora_allocator allocator;
    khora_runtime* runtime;
    khora_world* world;
    khora_ui* ui; // Made when it is first opened.
    float density;

    bool is_open;
    khora_inspector_page page;
    double now; // Seconds for which it has been open.
    double drawn_at;
    int lively_frames; // Those to come that are all drawn afresh, since the user has done something.
    khora_scroll scrolls[PAGE_COUNT];
    khora_rect view; // Of the scroll area that is being filled.

    input_routing routing;
    added_load load;
    stream_view stream;
    agents_view agents;
    threads_view threads;
    memory_view memory;
    world_view entities;
    frame_history history;
};

// inspector.c

// Has the next few frames drawn afresh.
void khora_wake_inspector(khora_inspector* inspector);

// panels.c

void khora_draw_inspector(khora_inspector* inspector);

// A page's scroll area, which takes the rest of its panel.
void khora_begin_page(khora_inspector* inspector, khora_scroll* scroll);
void khora_begin_rows(khora_inspector* inspector, khora_scroll* scroll); // With no gaps between them.
bool khora_is_in_view(const khora_inspector* inspector, khora_rect rect);

// Returns its place.
khora_rect khora_add_heading(khora_ui* ui, const char* title);

// A share of `track`, from its left.
void khora_draw_bar(khora_ui* ui, khora_rect track, float share, khora_rgba color);

khora_rgba khora_agent_color(const khora_inspector* inspector, const char* name);

// Three digits or so, for "%.*f".
int khora_decimals(double value);

// Takes this much from the left or the right of a rectangle, and returns it.
khora_rect khora_cut_left(khora_rect* rect, float width);
khora_rect khora_cut_right(khora_rect* rect, float width);

static inline khora_text_style small_text(khora_rgba color, khora_anchor anchor) {
    return (khora_text_style){.size = SMALL_TEXT, .color = color, .anchor = anchor};
}

// The parts, each in the file of its name.

void khora_draw_chart(khora_inspector* inspector, bool is_compact);
void khora_draw_stream(khora_inspector* inspector);
void khora_draw_agents_page(khora_inspector* inspector);
void khora_draw_threads_page(khora_inspector* inspector);
void khora_draw_memory_page(khora_inspector* inspector);
void khora_draw_world_page(khora_inspector* inspector);
void khora_draw_controls_page(khora_inspector* inspector);

// stream.c. The height of all its entries.
float khora_measure_stream(khora_inspector* inspector);

// threads_page.c. In every frame, so that a gathering ends.
void khora_tend_threads(khora_inspector* inspector);
void khora_release_threads(khora_inspector* inspector);

// memory_page.c. Whatever the page, so that its chart has a past.
void khora_sample_memory(khora_inspector* inspector);

// world_page.c. Marks the selected entity in the picture.
void khora_draw_selection(khora_inspector* inspector);
const char* khora_entity_label(const khora_inspector* inspector, khora_entity entity);

// components.c
void khora_draw_components(khora_inspector* inspector, khora_entity entity);
const char* khora_asset_label(const khora_inspector* inspector, khora_asset asset);

// built_in_fields.c
khora_result khora_describe_built_ins(khora_inspector* inspector, khora_error* error);

// load.c
void khora_run_load(khora_inspector* inspector, khora_engine_context* context);
void khora_release_load(khora_inspector* inspector);
