// Making and destroying a runtime, and its settings.
#include "gorna/controller.h"
#include "runtime/registration.h"

#include <math.h>

constexpr double DEFAULT_RATE = 60.0;

enum { DEFAULT_SLOT_TYPES = 256, MOST_SLOT_TYPES = 65536 };

static const char* find_mistake(const khora_runtime_desc* desc) {
    if (!isfinite(desc->target_fps) || desc->target_fps < 0) {
        return "`target_fps` must be a positive number";
    }
    if (isnan(desc->fixed_rate) || (desc->fixed_rate != 0 && desc->fixed_rate < 1e-3) || desc->fixed_rate > 1e6) {
        return "`fixed_rate` must be from 0.001 to 1,000,000";
    }
    if (desc->max_steps < 0 || desc->max_slot_types < 0 || desc->max_slot_types > MOST_SLOT_TYPES) {
        return "`max_steps` must not be negative, and `max_slot_types` is at most 65,536";
    }
    if (desc->no_threads && desc->threads > 1 && desc->task_system.submit == nullptr) {
        return "with `no_threads`, more than one of `threads` needs a `task_system`";
    }
    return nullptr;
}

static void fill_defaults(khora_runtime_desc* desc) {
    desc->target_fps = desc->target_fps > 0 ? desc->target_fps : DEFAULT_RATE;
    desc->fixed_rate = desc->fixed_rate > 0 ? desc->fixed_rate : DEFAULT_RATE;
    desc->max_slot_types = desc->max_slot_types > 0 ? desc->max_slot_types : DEFAULT_SLOT_TYPES;
    if (desc->threads == 0) {
        desc->threads = desc->no_threads && desc->task_system.submit == nullptr ? 1 : khora_usable_cores();
    }
}

// Every part is initialised, whatever fails, so that all can be destroyed.
static bool init_stores(khora_runtime* runtime) {
    const khora_slots frame_store = {.runtime = runtime, .kind = KHORA_STORE_FRAME};
    runtime->services = (khora_slots){.runtime = runtime, .kind = KHORA_STORE_LASTING, .description = "the services"};
    runtime->overlay = frame_store;
    runtime->overlay.parent = &runtime->services;
    runtime->overlay.description = "the services";
    runtime->bus = frame_store;
    runtime->bus.description = "the bus";
    runtime->deck = frame_store;
    runtime->deck.description = "the deck";
    bool has_table =
        khora_slot_table_init(&runtime->slot_table, &runtime->desc.allocator, runtime->desc.max_slot_types);
    bool has_frame = khora_frame_context_init(&runtime->frame, runtime);
    return has_table && has_frame && khora_store_reserve(&runtime->deck);
}

static bool init_runtime(khora_runtime* runtime, khora_error* error) {
    const khora_runtime_desc* desc = &runtime->desc;
    runtime->mode = (khora_name){"playing"};
    khora_phase_list_init(&runtime->phases);
    khora_timeline_init(&runtime->timeline, desc);
    if (!init_stores(runtime)) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the runtime");
        return false;
    }
    khora_pool_desc pool = {.threads = desc->threads, .task_system = desc->task_system, .allocator = desc->allocator};
    runtime->pool = khora_pool_create(&pool, error);
    if (runtime->pool == nullptr) {
        return false;
    }
    khora_dispatcher_init(runtime);
    khora_call_init(&runtime->host, runtime);
    runtime->host.context.world = desc->world;
    runtime->host.context.world_view = desc->world;
    runtime->host.context.services = &runtime->services;
    runtime->controller = khora_controller_create(desc, error);
    return runtime->controller != nullptr;
}

khora_runtime* khora_runtime_create(const khora_runtime_desc* desc, khora_error* error) {
    khora_runtime_desc chosen = desc != nullptr ? *desc : (khora_runtime_desc){};
    const char* mistake = find_mistake(&chosen);
    if (mistake != nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "%s", mistake);
        return nullptr;
    }
    fill_defaults(&chosen);
    khora_runtime* runtime = khora_allocate(&chosen.allocator, 1, sizeof *runtime);
    if (runtime == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the runtime");
        return nullptr;
    }
    runtime->desc = chosen;
    if (!init_runtime(runtime, error)) {
        khora_runtime_destroy(runtime);
        return nullptr;
    }
    return runtime;
}

void khora_runtime_destroy(khora_runtime* runtime) {
    if (runtime == nullptr) {
        return;
    }
    if (runtime->frame_state == KHORA_FRAME_RUNNING || runtime->change != nullptr) {
        khora_log(&runtime->desc.logger, KHORA_LOG_ERROR, "%s was called from a hook, and does nothing there",
                  __func__);
        return;
    }
    khora_runtime_end_frame(runtime);
    khora_remove_all_agents(runtime);
    if (runtime->controller != nullptr) {
        khora_controller_destroy(runtime->controller);
    }
    khora_pool_destroy(runtime->pool);
    khora_allocator allocator = runtime->desc.allocator;
    khora_store_destroy(&runtime->services);
    khora_store_destroy(&runtime->overlay);
    khora_store_destroy(&runtime->bus);
    khora_store_destroy(&runtime->deck);
    khora_frame_context_destroy(&runtime->frame);
    khora_slot_table_destroy(&runtime->slot_table, &allocator);
    khora_schedule_destroy(&runtime->schedule, &allocator);
    khora_roster_destroy(&runtime->roster, &allocator);
    khora_release(&allocator, runtime->hooks.hooks);
    khora_release(&allocator, runtime);
}

khora_controller* khora_runtime_controller(const khora_runtime* runtime) {
    return runtime->controller;
}

khora_engine_context* khora_runtime_context(khora_runtime* runtime) {
    return &runtime->host.context;
}

khora_result khora_bind_slot(khora_runtime* runtime, khora_slot_type type, khora_error* error) {
    khora_error cause;
    return khora_slot_table_bind(&runtime->slot_table, type, &cause) >= 0
               ? KHORA_OK
               : khora_fail(error, cause.code, "%s", cause.message);
}

khora_result khora_set_mode(khora_runtime* runtime, const char* mode, khora_error* error) {
    khora_result result = khora_name_set(&runtime->next_mode, mode, "a mode", error);
    runtime->mode_changes |= result == KHORA_OK;
    return result;
}

const char* khora_mode(const khora_runtime* runtime) {
    return runtime->mode.text;
}
