// The context for a call into an agent or the host, with the read-only views that it points to.
#pragma once

#include "frame/agent_entry.h"

// It points into itself, so it must not move.
typedef struct khora_call {
    khora_engine_context context;
    khora_slots services_view;
    khora_slots bus_view;
    khora_slots deck_view;
    khora_error error;
} khora_call;

// A context that can read every store and write none, for no agent and without the world.
void khora_call_init(khora_call* call, khora_runtime* runtime);

// Makes it an agent's, with the world to read if its access allows.
void khora_call_enter(khora_call* call, khora_agent_entry* agent);

// As both of those, for setting an agent up or shutting it down: it may change the world and the lasting services.
void khora_call_init_exclusive(khora_call* call, khora_agent_entry* agent);

// Tidies up after an agent's hook. Returns `result`, or an error if the hook made a write that was refused.
khora_result khora_call_leave(khora_call* call, khora_agent_entry* agent, khora_result result);

static inline bool khora_is_failure(khora_result result) {
    return result != KHORA_OK && result != KHORA_PENDING;
}

// A hook may return a bare code, in which case the message is stale. Set `error->code` to KHORA_OK before calling it.
static inline const char* khora_failure_text(const khora_error* error, khora_result result) {
    return error->code == result ? error->message : khora_result_text(result);
}
