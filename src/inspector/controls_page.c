// Steering: the target, how GORNA behaves, pretended conditions and added load.
#include "inspector/inspector_state.h"

#include <khora/physics.h>

static void draw_target(khora_inspector* inspector, float target_ms) {
    static const char* const names[] = {"20", "30", "60", "90", "120", "240"};
    static const double rates[] = {20, 30, 60, 90, 120, 240};
    khora_ui* ui = inspector->ui;
    double fps = 1000 / target_ms;
    int preset = -1;
    for (int i = 0; i < KHORA_COUNT(rates); i++) {
        preset = fabs(fps - rates[i]) < 0.01 ? i : preset;
    }
    khora_add_heading(ui, "Target");
    khora_ui_columns(ui, 2, (float[]){0, 84});
    if (khora_ui_tabs(ui, names, KHORA_COUNT(names), &preset)) {
        khora_set_target_fps(inspector->runtime, rates[preset], nullptr);
    }
    // Below one frame a second, the inspector could hardly be used to undo it.
    if (khora_ui_number(ui, "fps", &fps, 0.25)) {
        khora_set_target_fps(inspector->runtime, fmin(fmax(fps, 1), 10000), nullptr);
    }
}

static bool choose(khora_ui* ui, const char* label, const char* const names[3], int* choice) {
    khora_ui_columns(ui, 2, (float[]){76, 0});
    khora_ui_label(ui, &(khora_text_style){.color = COLOR_FAINT}, "%s", label);
    return khora_ui_tabs(ui, names, 3, choice);
}

static void draw_modes(khora_inspector* inspector) {
    khora_gorna_desc settings = khora_gorna_settings(inspector->runtime);
    int quality = (int)settings.quality;
    int adaptation = (int)settings.adaptation;
    bool changed = choose(inspector->ui, "Quality", (const char*[]){"auto", "max", "min"}, &quality);
    changed |= choose(inspector->ui, "Adaptation", (const char*[]){"learning", "stable", "manual"}, &adaptation);
    if (changed) {
        settings.quality = (khora_quality_mode)quality;
        settings.adaptation = (khora_adaptation)adaptation;
        khora_configure_gorna(inspector->runtime, &settings, nullptr);
    }
}

static void pretend(khora_runtime* runtime, bool is_hot, bool is_drained) {
    khora_sensors sensors = khora_fed_sensors(runtime);
    if (is_hot != sensors.throttled) {
        sensors.throttled = is_hot;
        sensors.heat = is_hot ? 1 : 0;
    }
    if (is_drained != sensors.on_battery) {
        sensors.on_battery = is_drained;
        sensors.battery_used = is_drained ? 0.95f : 0;
    }
    khora_feed_sensors(runtime, &sensors);
}

static void draw_conditions(khora_inspector* inspector, const khora_gorna_state* gorna) {
    khora_ui* ui = inspector->ui;
    khora_sensors fed = khora_fed_sensors(inspector->runtime);
    khora_text_style style = small_text(COLOR_DIM, KHORA_RIGHT);
    khora_ui_text(ui, khora_add_heading(ui, "Pretend"), &style, "work may take %.1f of %.1f ms", gorna->budget_ms,
                  gorna->period_ms);
    khora_ui_columns(ui, 2, nullptr);
    bool changed = khora_ui_checkbox(ui, "Overheating", &fed.throttled);
    changed |= khora_ui_checkbox(ui, "Battery at 5%", &fed.on_battery);
    if (changed) {
        pretend(inspector->runtime, fed.throttled, fed.on_battery);
    }

    khora_ui_text(ui, khora_add_heading(ui, "Add load"), &style, "ms a frame");
    float most = khora_min(gorna->target_ms, 100);
    khora_ui_slider(ui, "CPU", &inspector->load.cpu_ms, 0, most);
    khora_ui_slider(ui, "GPU", &inspector->load.gpu_ms, 0, most);
}

static void release_all(khora_inspector* inspector) {
    khora_agent_report* agents = inspector->agents.agents;
    int count = khora_read_agents(inspector->runtime, agents, MOST_AGENTS);
    for (int i = 0; i < count && i < MOST_AGENTS; i++) {
        if (agents[i].pin[0] != '\0') {
            khora_pin(inspector->runtime, agents[i].name, nullptr, nullptr);
        }
    }
    pretend(inspector->runtime, false, false);
    inspector->load.cpu_ms = 0;
    inspector->load.gpu_ms = 0;
}

void khora_draw_controls_page(khora_inspector* inspector) {
    khora_ui* ui = inspector->ui;
    khora_gorna_state gorna = khora_read_gorna(inspector->runtime);
    khora_begin_page(inspector, &inspector->scrolls[KHORA_PAGE_CONTROLS]);
    draw_target(inspector, gorna.target_ms);
    draw_modes(inspector);
    draw_conditions(inspector, &gorna);

    khora_physics* physics = khora_find_physics(inspector->runtime);
    if (physics != nullptr) {
        bool is_shown = khora_physics_is_shown(physics);
        khora_add_heading(ui, "Show");
        if (khora_ui_checkbox(ui, "Colliders, contacts and joints", &is_shown)) {
            khora_show_physics(physics, is_shown);
        }
    }
    khora_ui_next(ui, 2);
    if (khora_ui_button(ui, "Clear pins, pretence and load")) {
        release_all(inspector);
    }
    khora_ui_end_scroll(ui, &inspector->scrolls[KHORA_PAGE_CONTROLS]);
}
