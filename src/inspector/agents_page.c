// Each agent's strategy, and for one of them every strategy with its costs. A click pins.
#include "inspector/inspector_state.h"

#include <stdio.h>
#include <string.h>

constexpr float ROW = 20;
constexpr float COST_WIDTH = 43;
constexpr float QUALITY_WIDTH = 44;

static bool same_agent(khora_agent_id a, khora_agent_id b) {
    return a.index == b.index && a.generation == b.generation;
}

static khora_touch touch_row(khora_ui* ui, khora_rect rect, khora_rgba color) {
    khora_touch touch = khora_ui_touch(ui, rect);
    if (color != 0) {
        khora_ui_fill(ui, rect, 4, color);
    }
    if (touch.hovered) {
        khora_ui_fill(ui, rect, 4, 0xFFFFFF12);
    }
    return touch;
}

static void draw_cost(khora_ui* ui, khora_rect rect, float ms, khora_rgba color) {
    khora_text_style style = small_text(ms > 0 ? color : COLOR_DIM, KHORA_RIGHT);
    if (ms > 0) {
        khora_ui_text(ui, rect, &style, "%.*f", khora_decimals(ms), ms);
    } else {
        khora_ui_text(ui, rect, &style, "–");
    }
}

static void draw_agent(khora_inspector* inspector, const khora_agent_report* agent, khora_rect rect) {
    khora_ui* ui = inspector->ui;
    agents_view* view = &inspector->agents;
    if (touch_row(ui, rect, same_agent(agent->id, view->selected) ? 0xFFFFFF16 : 0).clicked) {
        view->selected = agent->id;
        view->must_reveal = true;
    }
    rect = khora_rect_inset(rect, 6, 0);
    khora_text_style style = {.color = khora_agent_color(inspector, agent->name), .anchor = KHORA_LEFT, .bold = true};
    khora_ui_text(ui, khora_cut_left(&rect, 76), &style, "%s", agent->name);
    if (khora_read_strategies(inspector->runtime, agent->id, view->strategies, agent->strategy + 1) <=
            agent->strategy ||
        agent->strategy < 0) {
        return;
    }
    const khora_strategy_report* current = &view->strategies[agent->strategy];
    draw_cost(ui, khora_cut_right(&rect, 34), current->measured_gpu_ms, COLOR_GPU);
    draw_cost(ui, khora_cut_right(&rect, 34), current->measured_cpu_ms, COLOR_CPU);
    style = small_text(agent->pin[0] != '\0' ? COLOR_WARNING : 0, KHORA_LEFT);
    style.color = agent->status.stalled || agent->status.health < 1 ? COLOR_BAD : style.color;
    khora_ui_text(ui, rect, &style, "%s", current->option.name);
}

static void toggle_pin(khora_inspector* inspector, const khora_agent_report* agent, const char* name) {
    khora_error error;
    if (khora_pin(inspector->runtime, agent->name, strcmp(agent->pin, name) == 0 ? nullptr : name, &error) !=
        KHORA_OK) {
        khora_log(khora_runtime_context(inspector->runtime)->logger, KHORA_LOG_WARNING, "%s", error.message);
    }
}

static void draw_lane(khora_inspector* inspector, const khora_agent_report* agent, const char* lane) {
    khora_ui* ui = inspector->ui;
    khora_rect rect = khora_ui_next(ui, ROW);
    bool is_pinned = strcmp(agent->pin, lane) == 0;
    khora_touch touch = touch_row(ui, rect, is_pinned ? khora_rgba_fade(COLOR_WARNING, 0.16f) : 0);
    if (touch.clicked) {
        toggle_pin(inspector, agent, lane);
    }
    rect = khora_rect_inset(rect, 6, 0);
    khora_text_style style = small_text(is_pinned ? COLOR_WARNING : COLOR_DIM, KHORA_RIGHT);
    if (is_pinned || touch.hovered) {
        khora_ui_text(ui, khora_cut_right(&rect, 80), &style, "%s", is_pinned ? "lane pinned" : "pin the lane");
    }
    style = (khora_text_style){.color = is_pinned ? COLOR_WARNING : 0, .anchor = KHORA_LEFT, .bold = true};
    khora_ui_text(ui, rect, &style, "%s", lane);
}

// Behind the numbers, a bar of the predicted time as a share of the dearest strategy's.
static void draw_strategy(khora_inspector* inspector, const khora_agent_report* agent, int index, khora_rect rect,
                          float dearest) {
    khora_ui* ui = inspector->ui;
    const khora_strategy_report* strategy = &inspector->agents.strategies[index];
    bool is_current = index == agent->strategy;
    bool is_pinned = strcmp(agent->pin, strategy->option.name) == 0;
    float opacity = strategy->allowed ? 1 : 0.55f;
    khora_rect bar = khora_rect_inset(rect, 1, 2);
    khora_draw_bar(ui, bar, (strategy->predicted_cpu_ms + strategy->predicted_gpu_ms) / dearest,
                   khora_rgba_fade(COLOR_GPU, 0.11f * opacity));
    khora_draw_bar(ui, bar, strategy->predicted_cpu_ms / dearest, khora_rgba_fade(COLOR_CPU, 0.14f * opacity));
    khora_rgba highlight = is_pinned ? COLOR_WARNING : COLOR_GOOD;
    if (touch_row(ui, rect, is_current || is_pinned ? khora_rgba_fade(highlight, 0.12f) : 0).clicked) {
        toggle_pin(inspector, agent, strategy->option.name);
    }
    if (is_current) {
        khora_ui_outline(ui, rect, 4, 1, khora_rgba_fade(highlight, 0.8f));
    }

    rect = khora_rect_inset(rect, 6, 0);
    khora_cut_left(&rect, 4);
    draw_cost(ui, khora_cut_right(&rect, COST_WIDTH), strategy->measured_gpu_ms, khora_rgba_fade(COLOR_GPU, opacity));
    draw_cost(ui, khora_cut_right(&rect, COST_WIDTH), strategy->predicted_gpu_ms,
              khora_rgba_fade(COLOR_FAINT, opacity));
    draw_cost(ui, khora_cut_right(&rect, COST_WIDTH), strategy->measured_cpu_ms, khora_rgba_fade(COLOR_CPU, opacity));
    draw_cost(ui, khora_cut_right(&rect, COST_WIDTH), strategy->predicted_cpu_ms,
              khora_rgba_fade(COLOR_FAINT, opacity));
    khora_text_style style = small_text(khora_rgba_fade(COLOR_GOOD, opacity), KHORA_RIGHT);
    khora_ui_text(ui, khora_cut_right(&rect, 34), &style, "%d%%", (int)lroundf(100 * strategy->option.quality));
    const char* level = strchr(strategy->option.name, '@');
    style = small_text(is_pinned ? COLOR_WARNING : khora_rgba_fade(khora_ui_theme(ui)->text, opacity), KHORA_LEFT);
    style.color = strategy->option.unavailable ? COLOR_BAD : style.color;
    khora_ui_text(ui, rect, &style, "%s", level != nullptr ? level : strategy->option.name);
}

// `lane` is that of the first row in view, whose own heading may have scrolled away.
static void draw_column_names(khora_ui* ui, khora_rect rect, const char* lane) {
    const khora_rgba colors[] = {COLOR_GPU, COLOR_CPU};
    for (int i = 0; i < 2; i++) {
        khora_rect pair = khora_cut_right(&rect, 2 * COST_WIDTH);
        khora_text_style style = small_text(colors[i], KHORA_TOP_RIGHT);
        khora_ui_text(ui, pair, &style, "%s ms", i == 0 ? "GPU" : "CPU");
        style = small_text(COLOR_DIM, KHORA_BOTTOM_RIGHT);
        khora_ui_text(ui, khora_cut_right(&pair, COST_WIDTH), &style, "meas.");
        khora_ui_text(ui, pair, &style, "pred.");
    }
    khora_text_style style = small_text(COLOR_DIM, KHORA_BOTTOM_RIGHT);
    khora_ui_text(ui, khora_cut_right(&rect, QUALITY_WIDTH), &style, "quality");
    khora_ui_text(ui, rect, &(khora_text_style){.anchor = KHORA_BOTTOM_LEFT, .bold = true}, "%.*s",
                  (int)strcspn(lane, "@"), lane);
}

// Returns the place of the columns' names.
static khora_rect draw_table_head(khora_ui* ui, const khora_agent_report* agent) {
    char title[KHORA_NAME_SIZE + 16];
    snprintf(title, sizeof title, "Strategies of %s", agent->name);
    bool is_pinned = agent->pin[0] != '\0';
    khora_text_style style = small_text(is_pinned ? COLOR_WARNING : COLOR_DIM, KHORA_RIGHT);
    khora_ui_text(ui, khora_add_heading(ui, title), &style, "%s", is_pinned ? "click to let go" : "click to pin");
    if (agent->status.message[0] != '\0') {
        khora_ui_label(ui, &(khora_text_style){.size = SMALL_TEXT, .color = COLOR_BAD}, "%s", agent->status.message);
    }
    return khora_ui_next(ui, 29);
}

typedef struct strategy_table {
    khora_rect chosen;
    const char* first_in_view; // Empty if its lane's heading is in view too.
} strategy_table;

static strategy_table draw_strategies(khora_inspector* inspector, const khora_agent_report* agent) {
    khora_strategy_report* strategies = inspector->agents.strategies;
    int count = khora_read_strategies(inspector->runtime, agent->id, strategies, KHORA_MAX_STRATEGIES);
    float dearest = 1e-6f;
    for (int i = 0; i < count; i++) {
        dearest = khora_max(dearest, strategies[i].predicted_cpu_ms + strategies[i].predicted_gpu_ms);
    }
    strategy_table table = {.first_in_view = ""};
    char lane[KHORA_NAME_SIZE] = "";
    for (int i = 0; i < count; i++) {
        const char* name = strategies[i].option.name;
        size_t length = strcspn(name, "@");
        if (name[length] == '@' && (strlen(lane) != length || strncmp(lane, name, length) != 0)) {
            snprintf(lane, sizeof lane, "%.*s", (int)length, name);
            draw_lane(inspector, agent, lane);
        }
        khora_rect rect = khora_ui_next(inspector->ui, ROW);
        table.chosen = i == agent->strategy ? rect : table.chosen;
        table.first_in_view = rect.y < inspector->view.y + ROW && name[length] == '@' ? name : table.first_in_view;
        if (khora_is_in_view(inspector, rect)) {
            draw_strategy(inspector, agent, i, rect, dearest);
        }
    }
    return table;
}

// Until the user has chosen, it is the one that counts for most.
static const khora_agent_report* find_selected(const agents_view* view, int count) {
    const khora_agent_report* found = nullptr;
    for (int i = 0; i < count; i++) {
        if (same_agent(view->agents[i].id, view->selected)) {
            return &view->agents[i];
        }
        found = found == nullptr || view->agents[i].weight > found->weight ? &view->agents[i] : found;
    }
    return found;
}

static void draw_agents(khora_inspector* inspector, int count, int total) {
    khora_rect rect = khora_ui_next(inspector->ui, (float)count * ROW + 4);
    rect.height = ROW;
    for (int i = 0; i < count; i++) {
        if (khora_is_in_view(inspector, rect)) {
            draw_agent(inspector, &inspector->agents.agents[i], rect);
        }
        rect.y += ROW;
    }
    if (total > count) {
        khora_ui_label(inspector->ui, &(khora_text_style){.color = COLOR_DIM}, "and %d more", total - count);
    }
}

// The columns' names stay in view while the strategies scroll, and so do the agents where there is room.
void khora_draw_agents_page(khora_inspector* inspector) {
    khora_ui* ui = inspector->ui;
    agents_view* view = &inspector->agents;
    int total = khora_read_agents(inspector->runtime, view->agents, MOST_AGENTS);
    int count = total < MOST_AGENTS ? total : MOST_AGENTS;
    const khora_agent_report* selected = find_selected(view, count);
    if (selected == nullptr) {
        return;
    }
    bool must_reveal = view->must_reveal || !same_agent(view->selected, selected->id);
    view->must_reveal = false;
    view->selected = selected->id;

    khora_scroll* scroll = &inspector->scrolls[KHORA_PAGE_AGENTS];
    inspector->view = khora_ui_remaining(ui);
    bool is_roomy = inspector->view.height > (float)(count + 10) * ROW;
    if (must_reveal) {
        scroll->offset = 0;
    }
    if (!is_roomy) {
        khora_begin_rows(inspector, scroll);
    }
    draw_agents(inspector, count, total);
    khora_rect names = draw_table_head(ui, selected);
    names.y = khora_max(names.y, inspector->view.y);
    khora_rect page = inspector->view;
    if (is_roomy) {
        khora_begin_rows(inspector, scroll);
    }
    names.width = khora_ui_remaining(ui).width;
    inspector->view.y = names.y + names.height + 3;
    inspector->view.height = page.y + page.height - inspector->view.y;
    khora_ui_begin_clip(ui, inspector->view);
    strategy_table table = draw_strategies(inspector, selected);
    khora_ui_end_clip(ui);
    khora_ui_end_scroll(ui, scroll);

    khora_ui_begin_clip(ui, page);
    draw_column_names(ui, khora_rect_inset(names, 6, 0), table.first_in_view);
    khora_ui_end_clip(ui);
    if (is_roomy && must_reveal && !khora_is_in_view(inspector, table.chosen)) {
        scroll->offset = table.chosen.y - inspector->view.y - inspector->view.height / 2;
    }
}
