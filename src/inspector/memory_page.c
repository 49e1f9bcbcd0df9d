// Where memory goes, and how much of each thing there is.
#include "inspector/inspector_state.h"

#include <khora/draw.h>
#include <khora/physics.h>

#include <string.h>

static float megabytes(uint64_t bytes) {
    return (float)bytes * 1e-6f;
}

// Twice a second, since it asks the system and visits every asset.
void khora_sample_memory(khora_inspector* inspector) {
    memory_view* view = &inspector->memory;
    if (inspector->now < view->due) {
        return;
    }
    for (int i = 0; i < MEMORY_SAMPLES && view->due == 0; i++) {
        view->resident[i] = NAN;
    }
    view->due = inspector->now + 0.5;
    memmove(view->resident, view->resident + 1, sizeof view->resident - sizeof *view->resident);
    view->resident[MEMORY_SAMPLES - 1] = megabytes(khora_resident_memory());
    view->world = khora_world_memory(inspector->world);
    const khora_drawing_service* drawing =
        khora_drawing_service_get(khora_runtime_context(inspector->runtime)->services);
    view->drawing = drawing != nullptr ? khora_drawing_memory(drawing->drawing) : 0;
}

static void draw_process(khora_ui* ui, const memory_view* view, float pressure) {
    float resident = view->resident[MEMORY_SAMPLES - 1];
    float peak = 1;
    for (int i = 0; i < MEMORY_SAMPLES; i++) {
        peak = view->resident[i] > peak ? view->resident[i] : peak;
    }
    khora_text_style style = {.color = COLOR_CPU, .anchor = KHORA_RIGHT, .bold = true};
    khora_ui_text(ui, khora_add_heading(ui, "Resident in the process"), &style, "%.1f MB", resident);
    khora_rect chart = khora_ui_next(ui, 64);
    khora_ui_fill(ui, chart, 3, COLOR_WELL);
    khora_ui_plot(
        ui, chart,
        &(khora_plot){view->resident, MEMORY_SAMPLES, 0, 1.25f * peak, COLOR_CPU, khora_rgba_fade(COLOR_CPU, 0.2f)});
    khora_rect legend = khora_ui_next(ui, 12);
    style = small_text(COLOR_FAINT, KHORA_LEFT);
    khora_ui_text(ui, legend, &style, "peak %.1f MB", peak);
    style.anchor = KHORA_RIGHT;
    khora_ui_text(ui, legend, &style, "system pressure %.0f%%", 100 * pressure);
}

typedef struct memory_part {
    const char* name;
    uint64_t bytes;
    khora_rgba color;
} memory_part;

static void draw_parts(khora_ui* ui, const memory_part* parts, int count) {
    float largest = 1e-6f;
    for (int i = 0; i < count; i++) {
        largest = khora_max(largest, megabytes(parts[i].bytes));
    }
    for (int i = 0; i < count; i++) {
        float size = megabytes(parts[i].bytes);
        khora_rect rect = khora_ui_next(ui, 24);
        khora_rect track = khora_rect_place(rect, KHORA_BOTTOM, rect.width, 4);
        khora_ui_fill(ui, track, 1.5f, COLOR_RULE);
        khora_draw_bar(ui, track, size / largest, parts[i].color);
        khora_ui_text(ui, rect, nullptr, "%s", parts[i].name);
        khora_text_style style = {.color = parts[i].color, .anchor = KHORA_TOP_RIGHT};
        khora_ui_text(ui, rect, &style, "%.*f MB", khora_decimals(size), size);
    }
}

static khora_strategy_option sum_strategies(khora_inspector* inspector) {
    agents_view* view = &inspector->agents;
    khora_strategy_option sum = {};
    int count = khora_read_agents(inspector->runtime, view->agents, MOST_AGENTS);
    for (int i = 0; i < count && i < MOST_AGENTS; i++) {
        int chosen = view->agents[i].strategy;
        if (chosen >= 0 &&
            khora_read_strategies(inspector->runtime, view->agents[i].id, view->strategies, chosen + 1) > chosen) {
            sum.memory += view->strategies[chosen].option.memory;
            sum.gpu_memory += view->strategies[chosen].option.gpu_memory;
        }
    }
    return sum;
}

static void draw_count(khora_ui* ui, const char* name, size_t count, const char* unit) {
    khora_rect rect = khora_ui_next(ui, 14);
    khora_ui_text(ui, rect, &(khora_text_style){.color = COLOR_FAINT, .anchor = KHORA_LEFT}, "%s", name);
    khora_ui_text(ui, rect, &(khora_text_style){.anchor = KHORA_RIGHT}, "%zu%s", count, unit);
}

void khora_draw_memory_page(khora_inspector* inspector) {
    khora_ui* ui = inspector->ui;
    const memory_view* view = &inspector->memory;
    const khora_physics* physics = khora_find_physics(inspector->runtime);
    khora_physics_counts counts = physics != nullptr ? khora_count_physics(physics) : (khora_physics_counts){};
    khora_strategy_option declared = sum_strategies(inspector);
    const memory_part parts[] = {
        {"World", view->world, COLOR_CPU},
        {"GPU: images, meshes and objects", view->drawing, COLOR_GPU},
        {"Declared by strategies", declared.memory, COLOR_CPU},
        {"GPU: declared by strategies", declared.gpu_memory, COLOR_GPU},
    };

    khora_begin_page(inspector, &inspector->scrolls[KHORA_PAGE_MEMORY]);
    draw_process(ui, view, khora_read_gorna(inspector->runtime).sensors.memory_pressure);
    khora_add_heading(ui, "Parts");
    draw_parts(ui, parts, KHORA_COUNT(parts) - (declared.memory + declared.gpu_memory == 0 ? 2 : 0));
    // With no bar, since little of it is resident and it would dwarf the others.
    draw_count(ui, "Address space reserved for physics", (size_t)megabytes(counts.memory), " MB");
    khora_add_heading(ui, "Counts");
    draw_count(ui, "Entities", khora_entity_count(inspector->world), "");
    draw_count(ui, "Bodies", (size_t)counts.bodies, "");
    draw_count(ui, "Bodies awake", (size_t)counts.awake_bodies, "");
    draw_count(ui, "Debris", (size_t)counts.debris, "");
    draw_count(ui, "Debris awake", (size_t)counts.awake_debris, "");
    draw_count(ui, "Joints", (size_t)counts.joints, "");
    khora_ui_end_scroll(ui, &inspector->scrolls[KHORA_PAGE_MEMORY]);
}
