#include "frame/hooks.h"

#include "frame/scheduler.h"

static bool belongs_to_phase(khora_hook_point point) {
    return point == KHORA_HOOK_BEFORE_PHASE || point == KHORA_HOOK_AFTER_PHASE;
}

static khora_phase phases_of(const khora_hook* hook) {
    return belongs_to_phase(hook->point) ? hook->phases : KHORA_ANY_PHASE;
}

khora_result khora_add_hook(khora_runtime* runtime, const khora_hook* hook, khora_error* error) {
    if (khora_require_no_frame(runtime, __func__, error) != KHORA_OK) {
        return KHORA_ERROR_MISUSE;
    }
    if (hook->run == nullptr || (unsigned)hook->point >= KHORA_HOOK_POINT_COUNT) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "a hook needs a `run` function and a valid `point`");
    }
    if (belongs_to_phase(hook->point) && (hook->phases == 0 || (hook->phases & ~runtime->phases.all) != 0)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "a hook before or after a phase needs `phases` that exist");
    }
    khora_hook_list* list = &runtime->hooks;
    if (!KHORA_RESERVE(&runtime->desc.allocator, list->hooks, list->capacity, list->count + 1)) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for a hook");
    }
    size_t place = list->count++;
    for (; place > 0 && list->hooks[place - 1].last && !hook->last; place--) {
        list->hooks[place] = list->hooks[place - 1];
    }
    list->hooks[place] = *hook;
    list->wanted[hook->point] |= phases_of(hook);
    return KHORA_OK;
}

khora_result khora_remove_hook(khora_runtime* runtime, const khora_hook* hook, khora_error* error) {
    if (khora_require_no_frame(runtime, __func__, error) != KHORA_OK) {
        return KHORA_ERROR_MISUSE;
    }
    khora_hook_list* list = &runtime->hooks;
    khora_hook_list kept = {.hooks = list->hooks, .capacity = list->capacity};
    for (size_t i = 0; i < list->count; i++) {
        khora_hook other = list->hooks[i];
        if (other.point != hook->point || phases_of(&other) != phases_of(hook) || other.run != hook->run ||
            other.state != hook->state) {
            kept.hooks[kept.count++] = other;
            kept.wanted[other.point] |= phases_of(&other);
        }
    }
    *list = kept;
    return KHORA_OK;
}

void khora_hooks_run(khora_runtime* runtime, khora_hook_point point, khora_phase phase) {
    static const char* const names[KHORA_HOOK_POINT_COUNT] = {
        [KHORA_HOOK_UPDATE] = "Update hooks",
        [KHORA_HOOK_BEFORE_EXTRACT] = "Hooks before extraction",
        [KHORA_HOOK_BEFORE_PHASE] = "Hooks before a phase",
        [KHORA_HOOK_AFTER_PHASE] = "Hooks after a phase",
        [KHORA_HOOK_DRAIN] = "Drain hooks",
    };
    khora_call* host = &runtime->host;
    int64_t began = khora_span_begin(&runtime->dispatcher.traced);
    for (size_t i = 0; i < runtime->hooks.count; i++) {
        const khora_hook* hook = &runtime->hooks.hooks[i];
        if (hook->point != point || (phases_of(hook) & phase) == 0) {
            continue;
        }
        host->context.phase = belongs_to_phase(point) ? phase : 0;
        host->error.code = KHORA_OK;
        khora_result result = hook->run(hook->state, &host->context);
        if (khora_is_failure(result) && runtime->failure.code == KHORA_OK) {
            khora_fail(&runtime->failure, result, "%s", khora_failure_text(&host->error, result));
        }
    }
    host->context.phase = 0;
    khora_span_end(runtime->pool, began, KHORA_SPAN_HOST, names[point], nullptr, 0);
}
