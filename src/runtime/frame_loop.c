// One frame, from beginning to end.
#include "frame/scheduler.h"
#include "gorna/controller.h"

enum { COLD_AFTER = 1000000 }; // Nanoseconds between frames.

static khora_frame_progress progress_of(const khora_runtime* runtime) {
    return (khora_frame_progress){
        .frame = runtime->timeline.time.frame,
        .began = runtime->began,
        .now = khora_now(&runtime->desc.clock),
        .waited = runtime->waited,
        .phases_time = runtime->phases_time,
        .steps_due = runtime->timeline.time.steps_due,
        .threads = runtime->desc.threads,
    };
}

static void advance_time(khora_runtime* runtime) {
    int64_t now = khora_now(&runtime->desc.clock);
    int64_t real_delta = 0;
    int64_t delta = 0;
    if (runtime->has_begun) {
        real_delta = now > runtime->began ? now - runtime->began : 0;
        if (real_delta > COLD_AFTER) {
            khora_dispatch_warm_up(runtime);
        }
        delta = khora_controller_smooth_delta(runtime->controller, real_delta);
        runtime->timeline.time.frame++;
    }
    khora_timeline_advance(&runtime->timeline, real_delta, delta);
    runtime->has_begun = true;
    runtime->began = now;
    runtime->waited = 0;
    runtime->phases_time = 0;
    runtime->busy_after_phases = 0;
}

KHORA_EVERY_FRAME khora_engine_context* khora_runtime_begin_frame(khora_runtime* runtime) {
    if (runtime->frame_state != KHORA_FRAME_CLOSED || runtime->change != nullptr) {
        return nullptr;
    }
    runtime->frame_state = KHORA_FRAME_OPEN;
    advance_time(runtime);
    khora_store_clear(&runtime->bus);
    khora_store_clear(&runtime->deck);
    khora_frame_context_reset(&runtime->frame);
    if (runtime->mode_changes) {
        runtime->mode_changes = false;
        runtime->mode = runtime->next_mode;
        if (runtime->schedule.is_current) {
            khora_schedule_apply_mode(runtime);
        }
    }
    runtime->failure.code = khora_dispatch_begin_frame(runtime, &runtime->failure);

    khora_engine_context* context = &runtime->host.context;
    context->services = &runtime->overlay;
    context->bus = &runtime->bus;
    context->deck = &runtime->deck;
    context->frame = &runtime->frame;
    return context;
}

static void run_hooks(khora_runtime* runtime, khora_hook_point point, khora_phase phase) {
    if ((runtime->hooks.wanted[point] & phase) != 0) {
        khora_hooks_run(runtime, point, phase);
    }
}

static bool has_agents(const khora_runtime* runtime, int position) {
    return runtime->schedule.phase_waves[position] != runtime->schedule.phase_waves[position + 1];
}

static void run_phase(khora_runtime* runtime, int position) {
    khora_phase phase = runtime->phases.order[position];
    run_hooks(runtime, KHORA_HOOK_BEFORE_PHASE, phase);
    if (has_agents(runtime, position)) {
        khora_dispatch_phase(runtime, position);
    }
    run_hooks(runtime, KHORA_HOOK_AFTER_PHASE, phase);
}

// Returns the time that they took.
static int64_t run_fixed_steps(khora_runtime* runtime) {
    khora_time* time = &runtime->timeline.time;
    if (time->steps_due == 0) {
        return 0;
    }
    int64_t began = khora_now(&runtime->desc.clock);
    for (int step = 0; step < time->steps_due; step++) {
        run_phase(runtime, 0);
        time->step++;
    }
    int64_t steps_time = khora_now(&runtime->desc.clock) - began;
    khora_timeline_note_steps(&runtime->timeline, steps_time);
    return steps_time;
}

static void choose_and_run_phases(khora_runtime* runtime, int64_t steps_time) {
    khora_frame_progress progress = progress_of(runtime);
    progress.steps_time = steps_time;
    int64_t began = khora_span_begin(&runtime->dispatcher.traced);
    int64_t limit = khora_controller_choose(runtime->controller, &progress);
    khora_span_end(runtime->pool, began, KHORA_SPAN_PHASE, "Choose", nullptr, 0);
    if (limit != KHORA_FOREVER) {
        runtime->dispatcher.deadline = runtime->began + runtime->waited + limit - runtime->tail;
    }
    for (int position = 1; position < runtime->phases.count; position++) {
        run_phase(runtime, position);
    }
    int64_t now = khora_now(&runtime->desc.clock);
    runtime->phases_time = now - progress.now - (runtime->waited - progress.waited);
    runtime->busy_after_phases = now - runtime->began - runtime->waited;
    khora_dispatch_end_frame(runtime, runtime->phases_time);
}

KHORA_EVERY_FRAME khora_result khora_runtime_run(khora_runtime* runtime, khora_error* error) {
    if (runtime->frame_state != KHORA_FRAME_OPEN) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "%s runs once, after khora_runtime_begin_frame", __func__);
    }
    runtime->frame_state = KHORA_FRAME_RUNNING;
    if (runtime->schedule.is_current) {
        run_hooks(runtime, KHORA_HOOK_UPDATE, KHORA_ANY_PHASE);
        int64_t steps_time = run_fixed_steps(runtime);
        run_hooks(runtime, KHORA_HOOK_BEFORE_EXTRACT, KHORA_ANY_PHASE);
        khora_dispatch_extract(runtime);
        choose_and_run_phases(runtime, steps_time);
        khora_frame_finish_tasks(&runtime->frame);
        run_hooks(runtime, KHORA_HOOK_DRAIN, KHORA_ANY_PHASE);
    }
    runtime->frame_state = KHORA_FRAME_RAN;
    if (runtime->failure.code != KHORA_OK && error != nullptr) {
        *error = runtime->failure;
    }
    return runtime->failure.code;
}

KHORA_EVERY_FRAME void khora_runtime_end_frame(khora_runtime* runtime) {
    if (runtime->frame_state != KHORA_FRAME_OPEN && runtime->frame_state != KHORA_FRAME_RAN) {
        return;
    }
    khora_frame_finish_tasks(&runtime->frame);
    khora_span_end(runtime->pool, runtime->dispatcher.frame_span, KHORA_SPAN_FRAME, "Frame", nullptr,
                   runtime->timeline.time.frame);
    // GORNA is told only of frames for which it chose.
    if (runtime->frame_state == KHORA_FRAME_RAN && runtime->schedule.is_current) {
        khora_frame_progress progress = progress_of(runtime);
        runtime->tail = progress.now - runtime->began - runtime->waited - runtime->busy_after_phases;
        khora_controller_observe(runtime->controller, &progress);
    }
    khora_store_clear(&runtime->overlay);

    khora_call* host = &runtime->host;
    host->context.services = &runtime->services;
    host->context.bus = &host->bus_view;
    host->context.deck = &host->deck_view;
    host->context.frame = nullptr;
    runtime->frame_state = KHORA_FRAME_CLOSED;
}

void khora_runtime_pace(khora_runtime* runtime) {
    khora_controller_pace(runtime->controller);
}

khora_result khora_runtime_frame(khora_runtime* runtime, khora_error* error) {
    if (khora_runtime_begin_frame(runtime) == nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "%s must be called between frames, and not from a hook", __func__);
    }
    khora_result result = khora_runtime_run(runtime, error);
    khora_runtime_end_frame(runtime);
    khora_runtime_pace(runtime);
    return result;
}

void khora_report_wait(khora_runtime* runtime, int64_t nanoseconds) {
    if (nanoseconds > 0) {
        runtime->waited += nanoseconds;
        runtime->dispatcher.deadline += runtime->dispatcher.deadline != KHORA_FOREVER ? nanoseconds : 0;
        int64_t now = khora_span_begin(&runtime->dispatcher.traced);
        khora_span_end(runtime->pool, now > nanoseconds ? now - nanoseconds : 0, KHORA_SPAN_WAIT, "Wait", nullptr, 0);
    }
}
