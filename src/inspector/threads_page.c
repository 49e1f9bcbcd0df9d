// One frame: its work on each thread, its waves, and its GPU passes. A tracer gathers a few frames now and then, and is
// taken off before they are read, so no lock is needed.
#include "inspector/inspector_state.h"

#include <string.h>

enum { MOST_SPANS = 2048, GATHERED_FRAMES = 5, MOST_THREADS = 64, MOST_LINES = 64 };
constexpr float ROW = 17;
constexpr float NAME_WIDTH = 98;

typedef struct kept_span {
    khora_span_kind kind;
    int thread;
    int64_t start;
    int64_t end;
    uint64_t number;
    char name[24];
    char detail[24];
} kept_span;

struct span_list {
    kept_span frame; // The first whole one.
    int frames;
    int count;
    kept_span spans[MOST_SPANS];
};

static void copy_name(char* to, size_t size, const char* from) {
    size_t length = from != nullptr ? strlen(from) : 0;
    length = length < size ? length : size - 1;
    memcpy(to, from != nullptr ? from : "", length);
    to[length] = '\0';
}

// The tracer starts in the middle of a frame, which is passed over. The next one's passes come some frames later.
static void receive(void* state, const khora_span* span) {
    span_list* list = state;
    kept_span kept = {span->kind, span->thread, span->start, span->end, span->number};
    if (span->kind == KHORA_SPAN_FRAME) {
        list->frame = ++list->frames == 2 ? kept : list->frame;
        return;
    }
    bool is_wanted = span->kind == KHORA_SPAN_GPU ? list->frames >= 1 : list->frames == 1;
    if (is_wanted && span->kind != KHORA_SPAN_LANE && list->count < MOST_SPANS) {
        copy_name(kept.name, sizeof kept.name, span->name);
        copy_name(kept.detail, sizeof kept.detail, span->detail);
        list->spans[list->count++] = kept;
    }
}

static void start_gathering(khora_inspector* inspector) {
    threads_view* view = &inspector->threads;
    if (view->gathered == nullptr) {
        view->gathered = khora_allocate_uninitialized(&inspector->allocator, 1, sizeof *view->gathered);
    }
    if (view->gathered != nullptr) {
        view->gathered->frames = 0;
        view->gathered->count = 0;
        bool added = khora_add_tracer(inspector->runtime, (khora_tracer){receive, view->gathered}, nullptr) == KHORA_OK;
        view->frames_left = added ? GATHERED_FRAMES : 0;
    }
}

void khora_tend_threads(khora_inspector* inspector) {
    threads_view* view = &inspector->threads;
    bool is_last = view->frames_left == 1;
    view->frames_left -= view->frames_left > 0;
    if (!is_last) {
        return;
    }
    khora_remove_tracer(inspector->runtime, (khora_tracer){receive, view->gathered});
    view->due = inspector->now + 0.5;
    if (view->gathered->frames >= 2 && (!view->is_held || view->shown == nullptr)) {
        span_list* old = view->shown;
        view->shown = view->gathered;
        view->gathered = old;
        khora_wake_inspector(inspector);
    }
}

void khora_release_threads(khora_inspector* inspector) {
    khora_remove_tracer(inspector->runtime, (khora_tracer){receive, inspector->threads.gathered});
    khora_release(&inspector->allocator, inspector->threads.gathered);
    khora_release(&inspector->allocator, inspector->threads.shown);
}

typedef struct time_axis {
    int64_t start;
    int64_t end;
} time_axis;

static float milliseconds(int64_t nanoseconds) {
    return (float)nanoseconds * 1e-6f;
}

static khora_rect place_span(khora_rect track, time_axis axis, const kept_span* span) {
    float length = (float)(axis.end - axis.start + 1);
    float left = khora_clamp((float)(span->start - axis.start) / length, 0, 1) * track.width;
    float right = khora_clamp((float)(span->end - axis.start) / length, 0, 1) * track.width;
    return (khora_rect){track.x + left, track.y, khora_max(right - left, 1), track.height};
}

static bool is_work(const kept_span* span) {
    return span->kind == KHORA_SPAN_AGENT || span->kind == KHORA_SPAN_TASK;
}

// Agents stand above tasks, which they may be running or waiting for.
static void draw_thread(khora_inspector* inspector, const span_list* list, time_axis axis, int thread) {
    khora_ui* ui = inspector->ui;
    khora_rect track = khora_rect_inset(khora_ui_next(ui, 28), 0, 2);
    if (!khora_is_in_view(inspector, track)) {
        return;
    }
    khora_text_style style = small_text(COLOR_FAINT, KHORA_LEFT);
    khora_ui_text(ui, khora_cut_left(&track, 26), &style, "T%d", thread);
    khora_ui_fill(ui, track, 3, COLOR_WELL);
    khora_rect agents = {track.x, track.y + 1, track.width, 17};
    khora_rect tasks = {track.x, track.y + 19, track.width, 4};
    for (const kept_span* span = list->spans; span < list->spans + list->count; span++) {
        if (span->thread != thread || span->start > axis.end || (!is_work(span) && span->kind != KHORA_SPAN_HOST)) {
            continue;
        }
        bool is_task = span->kind == KHORA_SPAN_TASK;
        khora_rect rect = place_span(is_task ? tasks : agents, axis, span);
        bool is_agent = span->kind == KHORA_SPAN_AGENT;
        khora_rgba plain = is_task ? COLOR_FAINT : 0x3A4254FF;
        khora_ui_fill(ui, rect, 2, is_agent ? khora_agent_color(inspector, span->name) : plain);
        if (!is_task && rect.width > 34) {
            style = small_text(is_agent ? 0x11141BFF : COLOR_FAINT, KHORA_LEFT);
            khora_ui_text(ui, khora_rect_inset(rect, 3, 0), &style, "%s", span->name);
        }
    }
}

// Runs of one agent in one wave, or passes of one name, on one line.
static bool shares_line(const kept_span* a, const kept_span* b) {
    return a->kind == b->kind && a->number == b->number && strcmp(a->name, b->name) == 0 &&
           strcmp(a->detail, b->detail) == 0;
}

static void draw_line(khora_inspector* inspector, const span_list* list, time_axis axis, const kept_span* first) {
    khora_ui* ui = inspector->ui;
    khora_rect rect = khora_ui_next(ui, ROW);
    if (!khora_is_in_view(inspector, rect)) {
        return;
    }
    bool is_pass = first->kind == KHORA_SPAN_GPU;
    khora_rgba color = khora_agent_color(inspector, is_pass ? first->detail : first->name);
    khora_cut_left(&rect, is_pass ? 0 : 8);
    khora_text_style style = small_text(0, KHORA_LEFT);
    khora_ui_text(ui, khora_cut_left(&rect, is_pass ? NAME_WIDTH : NAME_WIDTH - 34), &style, "%s", first->name);
    if (!is_pass) {
        style.color = COLOR_DIM;
        khora_ui_text(ui, khora_cut_left(&rect, 26), &style, "T%d", first->thread);
    }
    khora_rect figure = khora_cut_right(&rect, 42);
    khora_ui_fill(ui, khora_rect_inset(rect, 0, 8), 0, COLOR_RULE);
    int64_t total = 0;
    for (const kept_span* span = first; span < list->spans + list->count; span++) {
        if (shares_line(span, first)) {
            khora_ui_fill(ui, place_span(khora_rect_inset(rect, 0, 4), axis, span), 2, color);
            total += span->end - span->start;
        }
    }
    style = small_text(COLOR_FAINT, KHORA_RIGHT);
    khora_ui_text(ui, figure, &style, "%.*f", khora_decimals(milliseconds(total)) + (total < 1000000),
                  milliseconds(total));
}

// The first span of each line, in the order of the frame. Returns how many there are.
static int list_lines(const span_list* list, khora_span_kind kind, const kept_span** lines) {
    int count = 0;
    for (const kept_span* span = list->spans; span < list->spans + list->count && count < MOST_LINES; span++) {
        bool is_new = span->kind == kind && (kind != KHORA_SPAN_GPU || span->number == list->frame.number);
        for (int i = 0; i < count && is_new; i++) {
            is_new = !shares_line(lines[i], span);
        }
        if (is_new) {
            lines[count++] = span;
        }
    }
    return count;
}

static void draw_heading(khora_ui* ui, const char* title, time_axis axis) {
    khora_text_style style = small_text(COLOR_DIM, KHORA_RIGHT);
    khora_ui_next(ui, 6);
    khora_ui_text(ui, khora_add_heading(ui, title), &style, "%.2f ms across", milliseconds(axis.end - axis.start));
    khora_ui_next(ui, 4);
}

static void draw_waves(khora_inspector* inspector, const span_list* list, time_axis axis) {
    const kept_span* lines[MOST_LINES];
    int count = list_lines(list, KHORA_SPAN_AGENT, lines);
    draw_heading(inspector->ui, "Waves", axis);
    for (int i = 0; i < count; i++) {
        const kept_span* line = lines[i];
        if (i == 0 || line->number != lines[i - 1]->number || strcmp(line->detail, lines[i - 1]->detail) != 0) {
            khora_text_style style = small_text(COLOR_DIM, KHORA_LEFT);
            khora_rect rect = khora_ui_next(inspector->ui, ROW);
            if (strcmp(line->detail, "extract") == 0) {
                khora_ui_text(inspector->ui, rect, &style, "Extraction");
            } else {
                khora_ui_text(inspector->ui, rect, &style, "Wave %d · %s", (int)line->number, line->detail);
            }
        }
        draw_line(inspector, list, axis, line);
    }
}

static void draw_passes(khora_inspector* inspector, const span_list* list) {
    const kept_span* lines[MOST_LINES];
    int count = list_lines(list, KHORA_SPAN_GPU, lines);
    if (count == 0) {
        return;
    }
    time_axis axis = {lines[0]->start, lines[0]->end};
    for (const kept_span* span = lines[0]; span < list->spans + list->count; span++) {
        if (span->kind == KHORA_SPAN_GPU && span->number == list->frame.number) {
            axis = (time_axis){span->start < axis.start ? span->start : axis.start,
                               span->end > axis.end ? span->end : axis.end};
        }
    }
    draw_heading(inspector->ui, "GPU passes", axis);
    for (int i = 0; i < count; i++) {
        draw_line(inspector, list, axis, lines[i]);
    }
}

// The axis ends with the last agent. What follows is mostly the wait for the GPU, which would dwarf them.
static void draw_frame(khora_inspector* inspector, const span_list* list) {
    time_axis axis = {list->frame.start, list->frame.start};
    int last_thread = 0;
    for (const kept_span* span = list->spans; span < list->spans + list->count; span++) {
        axis.end = span->kind == KHORA_SPAN_AGENT && span->end > axis.end ? span->end : axis.end;
        last_thread = is_work(span) && span->thread > last_thread ? span->thread : last_thread;
    }
    draw_heading(inspector->ui, "Threads", axis);
    for (int thread = 0; thread <= last_thread && thread < MOST_THREADS; thread++) {
        draw_thread(inspector, list, axis, thread);
    }
    draw_waves(inspector, list, axis);
    draw_passes(inspector, list);
}

void khora_draw_threads_page(khora_inspector* inspector) {
    khora_ui* ui = inspector->ui;
    threads_view* view = &inspector->threads;
    if (view->frames_left == 0 && (view->shown == nullptr || (!view->is_held && inspector->now >= view->due))) {
        start_gathering(inspector);
    }
    khora_ui_columns(ui, 2, (float[]){0, 64});
    if (view->shown == nullptr) {
        khora_ui_label(ui, &(khora_text_style){.color = COLOR_FAINT}, "Waiting for a frame…");
        return;
    }
    const kept_span* frame = &view->shown->frame;
    khora_ui_label(ui, &(khora_text_style){.color = COLOR_FAINT}, "Frame %llu took %.2f ms, with its waits",
                   (unsigned long long)frame->number, milliseconds(frame->end - frame->start));
    khora_ui_checkbox(ui, "Hold", &view->is_held);

    khora_begin_rows(inspector, &inspector->scrolls[KHORA_PAGE_THREADS]);
    draw_frame(inspector, view->shown);
    khora_ui_end_scroll(ui, &inspector->scrolls[KHORA_PAGE_THREADS]);
}
