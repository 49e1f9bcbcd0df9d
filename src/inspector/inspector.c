// The inspector's life, and its part in a frame.
#include "inspector/inspector_state.h"

// Left alone, it is drawn afresh about 10 times a second, so that its numbers can be read.
constexpr double idle_seconds = 0.095;

static bool make_layer(khora_inspector* inspector, const khora_engine_context* context) {
    khora_error error;
    inspector->ui = khora_ui_create(inspector->runtime, &error);
    if (inspector->ui == nullptr) {
        khora_log(context->logger, KHORA_LOG_ERROR, "cannot open the inspector: %s", error.message);
        return false;
    }
    khora_theme* theme = khora_ui_theme(inspector->ui);
    theme->text_size = 12;
    theme->row_height = 22;
    theme->spacing = 6;
    theme->padding = 12;
    theme->radius = 5;
    theme->panel = 0x13161EFF;
    theme->control = 0x252B37FF;
    theme->faint_text = COLOR_FAINT;
    khora_ui_feed(inspector->ui, &(khora_event){.kind = KHORA_EVENT_POINTER, .value = inspector->routing.pointer});
    return true;
}

static khora_result update(void* state, khora_engine_context* context) {
    khora_inspector* inspector = state;
    khora_run_load(inspector, context);
    khora_tend_threads(inspector);
    if (inspector->is_open && inspector->ui == nullptr) {
        inspector->is_open = make_layer(inspector, context);
    }
    if (!inspector->is_open) {
        return KHORA_OK;
    }
    inspector->now += context->time->real_delta;
    if (inspector->lively_frames == 0 && inspector->now - inspector->drawn_at < idle_seconds) {
        khora_ui_repeat_frame(inspector->ui);
        return KHORA_OK;
    }
    inspector->lively_frames -= inspector->lively_frames > 0;
    inspector->routing.busy_frames -= inspector->routing.busy_frames > 0;
    inspector->drawn_at = inspector->now;
    khora_sample_memory(inspector);
    khora_ui_begin_frame(inspector->ui, inspector->density);
    khora_draw_inspector(inspector);
    return KHORA_OK;
}

static khora_hook update_hook(khora_inspector* inspector) {
    return (khora_hook){.point = KHORA_HOOK_UPDATE, .run = update, .state = inspector, .last = true};
}

khora_inspector* khora_inspector_create(khora_runtime* runtime, khora_error* error) {
    const khora_engine_context* context = khora_runtime_context(runtime);
    if (context->world == nullptr || khora_find_agent(runtime, "ui").generation == 0) {
        khora_fail(error, KHORA_ERROR_MISUSE, "the inspector needs a world and the ui agent");
        return nullptr;
    }
    khora_inspector* inspector = khora_allocate(context->allocator, 1, sizeof *inspector);
    if (inspector == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the inspector");
        return nullptr;
    }
    inspector->allocator = *context->allocator;
    inspector->runtime = runtime;
    inspector->world = context->world;
    inspector->routing.pointer = (khora_vec2){-1, -1};
    inspector->entities.tree.allocator = &inspector->allocator;
    inspector->entities.is_stale = true;
    khora_hook hook = update_hook(inspector);
    if (khora_describe_built_ins(inspector, error) != KHORA_OK ||
        khora_add_observer(runtime, khora_history_observer(&inspector->history), error) != KHORA_OK ||
        khora_add_hook(runtime, &hook, error) != KHORA_OK) {
        khora_inspector_destroy(inspector);
        return nullptr;
    }
    return inspector;
}

void khora_inspector_destroy(khora_inspector* inspector) {
    if (inspector == nullptr) {
        return;
    }
    khora_hook hook = update_hook(inspector);
    khora_remove_hook(inspector->runtime, &hook, nullptr);
    khora_remove_observer(inspector->runtime, khora_history_observer(&inspector->history));
    khora_release_threads(inspector);
    khora_release_load(inspector);
    khora_release_tree(&inspector->entities.tree);
    khora_ui_destroy(inspector->ui);
    khora_allocator allocator = inspector->allocator;
    khora_release(&allocator, inspector->entities.layouts);
    khora_release(&allocator, inspector);
}

// A click takes its layer up to three frames.
void khora_wake_inspector(khora_inspector* inspector) {
    inspector->lively_frames += inspector->lively_frames < 30 ? 3 : 0;
}

void khora_inspector_open(khora_inspector* inspector, khora_inspector_page page) {
    if (inspector == nullptr) {
        return;
    }
    inspector->entities.is_stale |= !inspector->is_open;
    inspector->agents.must_reveal = true;
    inspector->is_open = true;
    inspector->page = (unsigned)page < PAGE_COUNT ? page : KHORA_PAGE_STREAM;
    khora_wake_inspector(inspector);
    if (inspector->ui != nullptr) {
        khora_ui_feed(inspector->ui, &(khora_event){.kind = KHORA_EVENT_POINTER, .value = inspector->routing.pointer});
    }
}

void khora_inspector_close(khora_inspector* inspector) {
    if (inspector != nullptr) {
        inspector->is_open = false;
    }
}

bool khora_inspector_is_open(const khora_inspector* inspector) {
    return inspector != nullptr && inspector->is_open;
}

void khora_inspector_set_density(khora_inspector* inspector, float density) {
    if (inspector != nullptr) {
        inspector->density = density;
    }
}
