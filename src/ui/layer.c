// A layer's life, and its frames.
#include "ui/ui_agent.h"

static const khora_theme default_theme = {
    .text_size = 16,
    .row_height = 34,
    .spacing = 8,
    .padding = 18,
    .radius = 7,
    .text = 0xE9ECF2FF,
    .faint_text = 0x99A2B3FF,
    .panel = 0x14171FF2,
    .control = 0x2A303DFF,
    .accent = 0x5FB0FFFF,
};

khora_ui* khora_ui_create(khora_runtime* runtime, khora_error* error) {
    const khora_engine_context* context = khora_runtime_context(runtime);
    khora_ui_agent* agent = KHORA_AGENT_STATE(runtime, khora_find_agent(runtime, "ui"), khora_ui_agent);
    if (agent == nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "a UI needs the ui agent");
        return nullptr;
    }
    khora_ui* ui = khora_allocate(context->allocator, 1, sizeof *ui);
    if (ui == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for a UI");
        return nullptr;
    }
    const khora_asset_service* assets = khora_asset_service_get(context->services);
    ui->allocator = *context->allocator;
    ui->logger = *context->logger;
    ui->gpu = agent->gpu;
    ui->assets = assets != nullptr ? assets->assets : nullptr;
    ui->agent = agent;
    ui->theme = default_theme;
    ui->density = 1;
    ui->scale = 1;
    ui->quad_count = 1;
    ui->fonts.allocator = &ui->allocator;
    ui->clips[0] = (ui_box){-FARTHEST_PIXEL, -FARTHEST_PIXEL, FARTHEST_PIXEL, FARTHEST_PIXEL};
    ui->input.settling = true;
    ui->input.pointer_depth = -1;

    khora_ui** place = &agent->lowest;
    while (*place != nullptr) {
        place = &(*place)->above;
    }
    *place = ui;
    return ui;
}

void khora_ui_destroy(khora_ui* ui) {
    if (ui == nullptr) {
        return;
    }
    if (ui->agent != nullptr) {
        khora_ui** place = &ui->agent->lowest;
        while (*place != ui) {
            place = &(*place)->above;
        }
        *place = ui->above;
    }
    khora_release_gpu_copy(&ui->copy);
    khora_close_fonts(&ui->fonts);
    khora_allocator allocator = ui->allocator;
    khora_release(&allocator, ui->quads);
    khora_release(&allocator, ui->pictures);
    khora_release(&allocator, ui->text);
    khora_release(&allocator, ui->lines.glyphs);
    khora_release(&allocator, ui);
}

void khora_ui_complain(khora_ui* ui, const char* fault) {
    if (!ui->has_complained) {
        ui->has_complained = true;
        khora_log(&ui->logger, KHORA_LOG_WARNING, "ui: %s", fault);
    }
}

khora_theme* khora_ui_theme(khora_ui* ui) {
    return &ui->theme;
}

void khora_ui_set_scale(khora_ui* ui, float scale) {
    ui->chosen_scale = scale > 0 ? khora_clamp(scale, 1.0f / 16, 64) : 0;
    ui->scale = ui->chosen_scale > 0 ? ui->chosen_scale : ui->density;
}

float khora_ui_scale(const khora_ui* ui) {
    return ui->scale;
}

khora_rect khora_ui_screen(const khora_ui* ui, float margin) {
    const khora_gpu_info* info = khora_gpu_get_info(ui->gpu);
    khora_rect whole = {.width = (float)info->width / ui->scale, .height = (float)info->height / ui->scale};
    return khora_rect_inset(whole, margin, margin);
}

static void clear_list(khora_ui* ui) {
    ui->quad_count = 1;
    ui->picture_count = 0;
    ui->pixels = 0;
    ui->copy.width = 0;
    ui->was_shown = false;
    if (khora_tidy_fonts(&ui->fonts)) {
        khora_forget_lines(&ui->lines);
    }
}

bool khora_ui_accepts_quads(khora_ui* ui) {
    if (ui->was_shown && !ui->is_repeating) {
        clear_list(ui);
    }
    return !ui->is_repeating;
}

static void close_scopes(khora_ui* ui) {
    if (ui->clip_count > 0 || ui->flow_count > 0) {
        khora_ui_complain(ui, "a panel, scroll area or clip was begun and not ended");
    }
    ui->clip_count = 0;
    ui->flow_count = 0;
    ui->is_in_panel = false;
    ui->panel = (ui_open_panel){};
}

void khora_ui_begin_frame(khora_ui* ui, float density) {
    ui->is_repeating = false;
    // The second is a frame that failed, or had no agent to show it.
    if (ui->was_shown || ui->has_begun) {
        close_scopes(ui);
        clear_list(ui);
    }
    ui->has_begun = true;
    ui->density = density > 0 ? khora_min(density, 64) : 1;
    khora_ui_set_scale(ui, ui->chosen_scale);
    if (ui->census.depth > 0 || ui->census.cover_count > 0 || ui->last.depth > 0 || ui->last.cover_count > 0) {
        ui->last = ui->census;
        ui->census = (ui_census){};
    }
    khora_ui_take_events(ui);
}

void khora_ui_repeat_frame(khora_ui* ui) {
    ui->is_repeating = true;
    ui->has_begun = true;
    ui->last = ui->census;
    ui->input.is_holding &= !ui->input.actions.went_up;
    ui->input.actions = (ui_actions){};
}

void khora_ui_finish_frame(khora_ui* ui) {
    close_scopes(ui);
    if (ui->is_repeating) {
        ui->census = ui->last;
    } else if (ui->was_shown) {
        clear_list(ui); // Nobody has begun this frame, or drawn in it.
    }
    ui->is_repeating = false;
    ui->has_begun = false;
    ui->was_shown = true;
}
