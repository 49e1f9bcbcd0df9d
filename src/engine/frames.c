// An engine's frames: what it adds to those of its runtime.
#include "engine/engine_state.h"

static khora_result show_input(khora_engine* engine, khora_engine_context* context, const khora_input* input) {
    if (input == nullptr || khora_input_put(context->bus, input) == nullptr) {
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    engine->input = input;
    return KHORA_OK;
}

static khora_result show_step_input(void* state, khora_engine_context* context) {
    khora_engine* engine = state;
    return show_input(engine, context, khora_input_begin_step(engine->queue, context->time->step));
}

static khora_result show_frame_input(void* state, khora_engine_context* context) {
    khora_engine* engine = state;
    return show_input(engine, context, engine->frame_input);
}

static khora_result update_transforms(void* state, khora_engine_context* context) {
    khora_engine* engine = state;
    khora_update_transforms(engine->world, context->pool);
    return KHORA_OK;
}

khora_result khora_engine_add_hooks(khora_engine* engine, khora_error* error) {
    const khora_hook hooks[] = {
        {.point = KHORA_HOOK_BEFORE_PHASE, .phases = KHORA_PHASE_FIXED_STEP, .run = show_step_input, .state = engine},
        {.point = KHORA_HOOK_BEFORE_EXTRACT, .run = show_frame_input, .state = engine},
        {.point = KHORA_HOOK_BEFORE_EXTRACT, .run = update_transforms, .state = engine, .last = true},
    };
    khora_result result = KHORA_OK;
    for (int i = 0; i < KHORA_COUNT(hooks) && result == KHORA_OK; i++) {
        result = khora_add_hook(engine->runtime, &hooks[i], error);
    }
    return result;
}

// An event goes to the step in which it happened, so a slow frame does not lump its input together.
static void queue_event(void* state, khora_event event, double age) {
    khora_engine* engine = state;
    // A game that steers by the pointer would spin on the way to the inspector.
    bool lends_pointer = engine->wants_pointer && khora_inspector_is_open(engine->inspector);
    if (khora_inspector_take_event(engine->inspector, &event) || (lends_pointer && event.kind == KHORA_EVENT_POINTER)) {
        return;
    }
    if (khora_input_is_playing(engine->queue)) {
        if (event.kind == KHORA_EVENT_QUIT) {
            khora_engine_quit(engine);
        }
        return;
    }
    const khora_time* time = khora_engine_time(engine);
    double steps_in = time->steps_due + time->interpolation - age / time->fixed_delta;
    event.step = time->step + (uint64_t)fmin(fmax(steps_in, 0), time->steps_due);
    khora_error error;
    if (khora_input_push(engine->queue, &event, &error) != KHORA_OK) {
        khora_log(&engine->logger, KHORA_LOG_WARNING, "input was lost: %s", error.message);
    }
}

static void follow_window(khora_engine* engine) {
    khora_window_poll(engine->window, queue_event, engine);
    khora_window_state before = engine->window_state;
    khora_window_state now = khora_window_read(engine->window);
    engine->window_state = now;
    khora_window_capture_pointer(engine->window, engine->wants_pointer && !khora_inspector_is_open(engine->inspector));
    khora_inspector_set_density(engine->inspector, now.density);
    if (now.width != before.width || now.height != before.height) {
        khora_gpu_resize(engine->gpu, now.width, now.height);
    }
    if (now.visible != before.visible) {
        khora_sensors sensors = khora_fed_sensors(engine->runtime);
        sensors.background = !now.visible;
        khora_feed_sensors(engine->runtime, &sensors);
    }
    if (engine->follows_display && now.refresh_hz != before.refresh_hz) {
        khora_gorna_desc settings = khora_gorna_settings(engine->runtime);
        settings.vsync_hz = now.refresh_hz;
        khora_configure_gorna(engine->runtime, &settings, nullptr);
    }
}

static void begin_ui(khora_engine* engine) {
    for (int i = 0; i < engine->frame_input->event_count; i++) {
        khora_ui_feed(engine->ui, &engine->frame_input->events[i]);
    }
    if (engine->repeats_frame) {
        khora_ui_repeat_frame(engine->ui);
    } else {
        khora_ui_begin_frame(engine->ui, engine->window_state.density);
    }
}

static khora_result open_frame(khora_engine* engine, khora_error* error) {
    khora_engine_context* context = khora_runtime_begin_frame(engine->runtime);
    if (context == nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "the engine's runtime already has a frame open");
    }
    if (engine->window != nullptr) {
        follow_window(engine);
    }
    engine->frame_input = khora_input_begin_frame(engine->queue, context->time->step + context->time->steps_due);
    if (show_frame_input(engine, context) != KHORA_OK) {
        khora_runtime_end_frame(engine->runtime);
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the frame's input");
    }
    if (engine->input->quit) {
        khora_engine_quit(engine);
    }
    begin_ui(engine);
    engine->frame_is_open = true;
    return KHORA_OK;
}

static khora_result finish_frame(khora_engine* engine, bool streaming, khora_error* error) {
    if (engine->frame_is_running) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "a frame cannot be run from a hook");
    }
    khora_set_streaming(engine->drawing, streaming);
    engine->frame_is_running = true;
    khora_result result = khora_runtime_run(engine->runtime, error);
    khora_runtime_end_frame(engine->runtime);
    engine->frame_is_running = false;
    engine->frame_is_open = false;
    engine->has_drawn = true;
    engine->picture_is_in_memory = engine->window == nullptr && result == KHORA_OK;
    return result;
}

khora_result khora_engine_next_frame(khora_engine* engine, khora_error* error) {
    // The first picture is whole. After it, no frame waits for a new pipeline.
    khora_result result = engine->frame_is_open ? finish_frame(engine, engine->has_drawn, error) : KHORA_OK;
    if (result != KHORA_OK || atomic_exchange(&engine->quitting, false)) {
        return result;
    }
    if (engine->has_drawn) {
        khora_runtime_pace(engine->runtime);
    }
    result = open_frame(engine, error);
    return result == KHORA_OK ? KHORA_PENDING : result;
}

khora_result khora_engine_frame(khora_engine* engine, khora_error* error) {
    khora_result result = engine->frame_is_open ? KHORA_OK : open_frame(engine, error);
    return result == KHORA_OK ? finish_frame(engine, false, error) : result;
}

khora_result khora_engine_advance(khora_engine* engine, double seconds, khora_error* error) {
    khora_result result = engine->frame_is_open ? finish_frame(engine, false, error) : KHORA_OK;
    if (result == KHORA_OK) {
        result = khora_set_next_delta(engine->runtime, seconds, error);
    }
    return result == KHORA_OK ? khora_engine_frame(engine, error) : result;
}

void khora_engine_quit(khora_engine* engine) {
    atomic_store(&engine->quitting, true);
}
