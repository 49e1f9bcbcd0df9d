#include "frame/call.h"

#include "frame/scheduler.h"

void khora_call_init(khora_call* call, khora_runtime* runtime) {
    const khora_agent_id* caller = &call->context.agent;
    call->services_view =
        khora_store_view(&runtime->overlay, "the services are read-only without exclusive access", caller);
    call->bus_view = khora_store_view(&runtime->bus, "the bus is written by the host and by `extract`", caller);
    call->deck_view = khora_store_view(&runtime->deck, "the deck is written by `execute` and by hooks", caller);
    call->context = (khora_engine_context){
        .runtime = runtime,
        .time = &runtime->timeline.time,
        .services = &call->services_view,
        .bus = &call->bus_view,
        .deck = &call->deck_view,
        .frame = runtime->frame_state != KHORA_FRAME_CLOSED ? &runtime->frame : nullptr,
        .pool = runtime->pool,
        .allocator = &runtime->desc.allocator,
        .logger = &runtime->desc.logger,
        .error = &call->error,
    };
    call->error.code = KHORA_OK;
}

void khora_call_enter(khora_call* call, khora_agent_entry* agent) {
    bool isolated = agent->record.hooks.info.access == KHORA_ACCESS_ISOLATED;
    call->context.agent = agent->record.id;
    call->context.world_view = isolated ? nullptr : agent->runtime->desc.world;
    call->context.lane_inputs = &agent->lane_inputs;
    call->error.code = KHORA_OK;
}

void khora_call_init_exclusive(khora_call* call, khora_agent_entry* agent) {
    khora_runtime* runtime = agent->runtime;
    khora_call_init(call, runtime);
    khora_call_enter(call, agent);
    call->context.world = runtime->desc.world;
    call->context.world_view = runtime->desc.world;
    call->context.services = &runtime->services;
}

khora_result khora_call_leave(khora_call* call, khora_agent_entry* agent, khora_result result) {
    khora_agent_mark* mark = &agent->runtime->roster.marks[agent->record.id.index];
    unsigned flags = atomic_fetch_and(&mark->flags, KHORA_FLAG_BLOCKED);
    khora_store_clear(&agent->lane_inputs);
    if (khora_is_failure(result)) {
        return khora_fail(&call->error, result, "%s", khora_failure_text(&call->error, result));
    }
    if ((flags & KHORA_FLAG_REFUSED) != 0) {
        return khora_fail(&call->error, KHORA_ERROR_MISUSE, "one of its slots was refused");
    }
    return KHORA_OK;
}
