// The GORNA stream: each switch with its reason, the newest first.
#include "inspector/inspector_state.h"

#include <string.h>

constexpr float INDENT = 16;
constexpr float LINE = 17;
constexpr float GAP = 6;

static const khora_text_style change_style = {.wrap = true};
static const khora_text_style reason_style = {.size = SMALL_TEXT, .color = COLOR_FAINT, .wrap = true};

static entry_kind find_direction(khora_inspector* inspector, const khora_decision_record* record) {
    khora_strategy_report* strategies = inspector->agents.strategies;
    khora_agent_id agent = khora_find_agent(inspector->runtime, record->agent);
    int count = khora_read_strategies(inspector->runtime, agent, strategies, KHORA_MAX_STRATEGIES);
    float change = 0;
    for (int i = 0; i < count; i++) {
        change += strcmp(strategies[i].option.name, record->to) == 0 ? strategies[i].option.quality : 0;
        change -= strcmp(strategies[i].option.name, record->from) == 0 ? strategies[i].option.quality : 0;
    }
    if (change == 0 || record->from[0] == '\0') {
        return ENTRY_SWITCH;
    }
    return change > 0 ? ENTRY_RISE : ENTRY_DROP;
}

static const char* arrow_of(const khora_decision_record* record) {
    return record->from[0] != '\0' ? " → " : "";
}

// A switch within one lane names it in its heading, so its reason need not.
static void shorten_reason(khora_decision_record* record) {
    size_t lane = strcspn(record->to, "@");
    if (record->to[lane] != '@' || strncmp(record->from, record->to, lane + 1) != 0) {
        return;
    }
    char* kept = record->reason;
    for (const char* next = record->reason; *next != '\0';) {
        next += strncmp(next, record->to, lane + 1) == 0 ? lane : 0;
        *kept++ = *next++;
    }
    *kept = '\0';
}

static void measure_entry(khora_inspector* inspector, history_entry* entry, float width) {
    khora_decision_record* record = &entry->record;
    shorten_reason(record);
    entry->kind = entry->kind == ENTRY_SWITCH ? find_direction(inspector, record) : entry->kind;
    entry->height = LINE + GAP + khora_ui_measure(inspector->ui, width, &reason_style, "%s", record->reason).y;
    if (entry->kind != ENTRY_NOTICE) {
        entry->height +=
            khora_ui_measure(inspector->ui, width, &change_style, "%s%s%s", record->from, arrow_of(record), record->to)
                .y;
    }
}

static void draw_entry(khora_inspector* inspector, const history_entry* entry, khora_rect rect) {
    static const struct {
        const char* sign;
        khora_rgba color;
    } looks[] = {
        [ENTRY_SWITCH] = {"●", COLOR_FAINT},
        [ENTRY_RISE] = {"▲", COLOR_GOOD},
        [ENTRY_DROP] = {"▼", COLOR_BAD},
        [ENTRY_NOTICE] = {"◆", COLOR_WARNING},
    };
    khora_ui* ui = inspector->ui;
    const khora_decision_record* record = &entry->record;
    bool is_notice = entry->kind == ENTRY_NOTICE;
    khora_ui_fill(ui, (khora_rect){rect.x + INDENT, rect.y + rect.height, rect.width - INDENT, 1}, 0, COLOR_RULE);
    rect.height = LINE;
    khora_text_style style = small_text(looks[entry->kind].color, KHORA_LEFT);
    khora_ui_text(ui, khora_cut_left(&rect, INDENT), &style, "%s", looks[entry->kind].sign);
    khora_rect heading = rect;
    style = small_text(COLOR_DIM, KHORA_RIGHT);
    khora_ui_text(ui, khora_cut_right(&heading, 70), &style, "%.1f s", entry->t);
    style = (khora_text_style){.color = is_notice ? COLOR_WARNING : khora_agent_color(inspector, record->agent),
                               .anchor = KHORA_LEFT,
                               .bold = true};
    khora_ui_text(ui, heading, &style, "%s", record->agent);
    rect.y += LINE;
    if (!is_notice) {
        rect.y += khora_ui_text(ui, rect, &change_style, "%s%s%s", record->from, arrow_of(record), record->to).height;
    }
    khora_ui_text(ui, rect, &reason_style, "%s", record->reason);
}

// A reader who has scrolled down is not pushed along by what arrives.
static void measure_entries(khora_inspector* inspector, float width) {
    stream_view* stream = &inspector->stream;
    frame_history* history = &inspector->history;
    float pixels = width * khora_ui_scale(inspector->ui);
    for (int age = 0; age < khora_history_entry_count(history); age++) {
        history_entry* entry = khora_history_entry(history, age);
        bool is_new = (uint64_t)age < history->entry_count - stream->entries_seen;
        if (!is_new && pixels == stream->width) {
            break;
        }
        measure_entry(inspector, entry, width);
        if (is_new && stream->scroll.offset > 0) {
            stream->scroll.offset += entry->height + khora_ui_theme(inspector->ui)->spacing;
            stream->scroll.content += entry->height + khora_ui_theme(inspector->ui)->spacing;
        }
    }
    stream->width = pixels;
    stream->entries_seen = history->entry_count;
}

// Room for the bar is always left, so that no entry changes its height when that appears.
static float entry_width(const khora_inspector* inspector) {
    return PANEL_WIDTH - 2 * khora_ui_theme(inspector->ui)->padding - 10;
}

float khora_measure_stream(khora_inspector* inspector) {
    measure_entries(inspector, entry_width(inspector) - INDENT);
    float height = 0;
    for (int age = 0; age < khora_history_entry_count(&inspector->history); age++) {
        height += khora_history_entry(&inspector->history, age)->height + khora_ui_theme(inspector->ui)->spacing;
    }
    return khora_max(height, LINE);
}

void khora_draw_stream(khora_inspector* inspector) {
    khora_ui* ui = inspector->ui;
    frame_history* history = &inspector->history;
    khora_rect heading = khora_add_heading(ui, "GORNA stream");
    khora_text_style style = small_text(COLOR_DIM, KHORA_RIGHT);
    khora_ui_text(ui, heading, &style, "%llu so far · now %.1f s", (unsigned long long)history->entry_count,
                  history->t);

    float width = entry_width(inspector);
    measure_entries(inspector, width - INDENT);
    khora_begin_page(inspector, &inspector->stream.scroll);
    inspector->stream.top = inspector->view.y;
    for (int age = 0; age < khora_history_entry_count(history); age++) {
        const history_entry* entry = khora_history_entry(history, age);
        khora_rect rect = khora_ui_next(ui, entry->height);
        rect.width = width;
        if (khora_is_in_view(inspector, rect)) {
            draw_entry(inspector, entry, rect);
        }
    }
    if (history->entry_count == 0) {
        khora_ui_label(ui, &reason_style, "No strategy has changed yet.");
    }
    khora_ui_end_scroll(ui, &inspector->stream.scroll);
}
