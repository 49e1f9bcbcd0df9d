// Actions on GORNA, the picture, the inspector and the game's own interface.
#include "soak.h"

enum { MOST_AGENTS = 16 };

static khora_runtime* runtime_of(const soak* run) {
    return khora_engine_runtime(run->engine);
}

static void pin(soak* run) {
    khora_agent_report agents[MOST_AGENTS];
    khora_strategy_report strategies[KHORA_MAX_STRATEGIES];
    const khora_agent_report* agent = &agents[soak_below(run, khora_read_agents(runtime_of(run), agents, MOST_AGENTS))];
    int count = khora_read_strategies(runtime_of(run), agent->id, strategies, KHORA_MAX_STRATEGIES);
    int chosen = soak_below(run, count + count / 4 + 1);
    khora_pin(runtime_of(run), agent->name, chosen < count ? strategies[chosen].option.name : nullptr, nullptr);
}

static void change_conditions(soak* run) {
    khora_gorna_desc settings = khora_gorna_settings(runtime_of(run));
    settings.quality = (khora_quality_mode)(soak_one_in(run, 3) ? soak_below(run, 3) : 0);
    settings.adaptation = (khora_adaptation)soak_below(run, 3);
    khora_configure_gorna(runtime_of(run), &settings, nullptr);
    khora_feed_sensors(runtime_of(run), &(khora_sensors){soak_between(run, 0, 1), .on_battery = soak_one_in(run, 2)});
    khora_set_paused(runtime_of(run), soak_one_in(run, 6));
    khora_show_physics(khora_engine_physics(run->engine), soak_one_in(run, 3));
    khora_announce_cut(runtime_of(run));
}

// Also to nothing, as a minimised window is, and to a single row or column.
static void resize(soak* run) {
    const int widths[] = {0, 1, 33, 64, 97, 160, 255, 320};
    const int heights[] = {1, 17, 36, 90, 131, 180};
    int width = SOAK_ANY(run, widths);
    khora_engine_resize(run->engine, width, SOAK_ANY(run, heights));
}

static void take_picture(soak* run) {
    khora_error error;
    bool was_taken = khora_engine_picture(run->engine, &error) != nullptr;
    soak_require(was_taken || khora_engine_size(run->engine).x == 0, "%s", error.message);
}

static void open_inspector(soak* run) {
    khora_inspector* inspector = khora_engine_inspector(run->engine);
    khora_inspector_open(inspector, (khora_inspector_page)soak_below(run, KHORA_PAGE_CONTROLS + 1));
    khora_inspector_select(inspector, SOAK_ANY(run, run->entities));
}

static void close_inspector(soak* run) {
    khora_inspector_close(khora_engine_inspector(run->engine));
}

// Not on the page of controls, where a click could add load that nothing takes away again.
static void click(soak* run) {
    khora_inspector* inspector = khora_engine_inspector(run->engine);
    khora_inspector_page page = (khora_inspector_page)soak_below(run, KHORA_PAGE_CONTROLS);
    if (khora_inspector_is_open(inspector)) {
        khora_inspector_open(inspector, page);
    }
    khora_vec2 size = khora_engine_size(run->engine);
    const khora_event events[] = {
        {KHORA_EVENT_POINTER, .value = {size.x * soak_between(run, 0, 1), size.y * soak_between(run, 0, 1)}},
        {KHORA_EVENT_WHEEL, .motion.y = soak_between(run, -3, 3)},
        {KHORA_EVENT_PRESS, KHORA_MOUSE_LEFT},
        {KHORA_EVENT_RELEASE, KHORA_MOUSE_LEFT},
    };
    for (int i = 0; i < KHORA_COUNT(events); i++) {
        if (!khora_inspector_take_event(inspector, &events[i])) {
            khora_input_push(khora_engine_input_queue(run->engine), &events[i], nullptr);
        }
    }
}

static void toggle_menu(soak* run) {
    run->shows_menu = !run->shows_menu;
    khora_ui_set_scale(khora_engine_ui(run->engine), soak_between(run, 0.3f, 2));
}

const soak_action soak_steering_actions[] = {
    {"pin", 60, pin},
    {"change the conditions", 15, change_conditions},
    {"resize", 15, resize},
    {"take a picture", 3, take_picture},
    {"open the inspector", 15, open_inspector},
    {"close the inspector", 15, close_inspector},
    {"click", 30, click},
    {"toggle the menu", 15, toggle_menu},
    {},
};

void soak_draw_interface(soak* run) {
    khora_ui* ui = khora_engine_ui(run->engine);
    if (!run->shows_menu) {
        return;
    }
    khora_ui_image(ui, (khora_rect){4, 4, 32, 32}, run->assets[KHORA_ASSET_IMAGE][0], nullptr);
    khora_ui_begin_panel(ui, &(khora_panel){.title = "Soak", .anchor = KHORA_CENTER, .menu = true});
    khora_ui_label(ui, nullptr, "Größe → %llu", (unsigned long long)run->actions);
    khora_ui_slider(ui, "Volume", &(float){0.5f}, 0, 1);
    khora_ui_button(ui, "Resume");
    khora_ui_end_panel(ui);
}

void soak_clear_steering(soak* run) {
    khora_runtime* runtime = runtime_of(run);
    khora_agent_report agents[MOST_AGENTS];
    for (int i = khora_read_agents(runtime, agents, MOST_AGENTS) - 1; i >= 0; i--) {
        khora_pin(runtime, agents[i].name, nullptr, nullptr);
    }
    khora_configure_gorna(runtime, &(khora_gorna_desc){.gpu = khora_gorna_settings(runtime).gpu}, nullptr);
    khora_feed_sensors(runtime, &(khora_sensors){});
    khora_set_paused(runtime, false);
    khora_show_physics(khora_engine_physics(run->engine), false);
    khora_engine_resize(run->engine, SOAK_WIDTH, SOAK_HEIGHT);
    close_inspector(run);
    run->shows_menu = false;
}
