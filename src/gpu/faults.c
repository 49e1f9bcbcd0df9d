// Turns WebGPU's faults into errors for the caller that caused them. Its own error scopes cannot do that, since they
// are shared by all threads.
#include "gpu/state.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_LOGGED = 8 };

// Each thread has its own errno, which makes its address a portable name for the thread.
static const void* this_thread() {
    return &errno;
}

static void copy_message(char* text, size_t size, WGPUStringView message) {
    int length = message.length < size ? (int)message.length : (int)size;
    snprintf(text, size, "%.*s", length, message.data ? message.data : "");
}

// WebGPU's messages are indented lists of causes.
static void join_lines(char* text) {
    char* end = text;
    for (const char* next = text; *next; next++) {
        bool space = *next == ' ' || *next == '\n';
        if (!space || (end > text && end[-1] != ' ')) {
            *end++ = (char)(space ? ' ' : *next);
        }
    }
    *end = '\0';
}

static fault_trap* find_trap(gpu_faults* faults) {
    for (int i = 0; i < MAX_TRAPS; i++) {
        if (atomic_load(&faults->traps[i].thread) == this_thread()) {
            return faults->traps[i].trap;
        }
    }
    return nullptr;
}

// wgpu reports most losses and shortages as mistakes of the caller's, and only the words tell them apart.
static void on_error(const WGPUDevice*, WGPUErrorType type, WGPUStringView message, void* state, void*) {
    gpu_faults* faults = state;
    char text[FAULT_SIZE];
    copy_message(text, sizeof text, message);
    bool out_of_memory = type == WGPUErrorType_OutOfMemory || strstr(text, "  Not enough memory left");
    if (strstr(text, "  Parent device is lost")) {
        atomic_store(&faults->lost, true);
    }
    fault_trap* trap = find_trap(faults);
    if (trap) {
        if (!trap->sprung) {
            trap->sprung = true;
            trap->out_of_memory = out_of_memory;
            memcpy(trap->message, text, sizeof text);
        }
    } else if (out_of_memory) {
        atomic_store(&faults->exhausted, true);
    } else if (!atomic_load(&faults->lost) && atomic_fetch_add(&faults->invalid_calls, 1) < MAX_LOGGED) {
        join_lines(text);
        khora_log(faults->logger, KHORA_LOG_ERROR, "WebGPU: %s", text);
    }
}

static void on_loss(const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView, void* state, void*) {
    gpu_faults* faults = state;
    atomic_store(&faults->lost, true);
}

void khora_route_faults(gpu_faults* faults, WGPUDeviceDescriptor* desc) {
    desc->uncapturedErrorCallbackInfo = (WGPUUncapturedErrorCallbackInfo){.callback = on_error, .userdata1 = faults};
    desc->deviceLostCallbackInfo = (WGPUDeviceLostCallbackInfo){
        .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_loss, .userdata1 = faults};
}

void khora_set_trap(const khora_gpu* gpu, fault_trap* trap) {
    trap->sprung = false;
    trap->out_of_memory = false;
    for (int slot = 0;; slot = (slot + 1) % MAX_TRAPS) {
        const void* nobody = nullptr;
        if (atomic_compare_exchange_strong(&gpu->faults->traps[slot].thread, &nobody, this_thread())) {
            gpu->faults->traps[slot].trap = trap;
            trap->slot = slot;
            return;
        }
    }
}

void khora_lift_trap(const khora_gpu* gpu, fault_trap* trap) {
    gpu->faults->traps[trap->slot].trap = nullptr;
    atomic_store(&gpu->faults->traps[trap->slot].thread, nullptr);
}

khora_result khora_check_trap(const khora_gpu* gpu, fault_trap* trap, const char* action, khora_error* error) {
    khora_lift_trap(gpu, trap);
    if (atomic_load(&gpu->faults->lost)) {
        return khora_check_device(gpu, error);
    }
    if (!trap->sprung) {
        return KHORA_OK;
    }
    if (trap->out_of_memory) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "the GPU could not %s: its memory is exhausted", action);
    }
    atomic_fetch_add(&gpu->faults->invalid_calls, 1);
    join_lines(trap->message);
    return khora_fail(error, KHORA_ERROR_DEVICE, "the GPU could not %s: %s", action, trap->message);
}

// wgpu gives up the device when memory runs out anywhere but in the making of a resource, and does not always say why.
khora_result khora_check_device(const khora_gpu* gpu, khora_error* error) {
    if (atomic_load(&gpu->faults->exhausted)) {
        return khora_fail(error, KHORA_ERROR_DEVICE, "the memory of %s is exhausted", gpu->info.adapter);
    }
    if (atomic_load(&gpu->faults->lost)) {
        return khora_fail(error, KHORA_ERROR_DEVICE, "the GPU was lost: %s was reset or removed, or ran out of memory",
                          gpu->info.adapter);
    }
    return KHORA_OK;
}

// A lost device says so when it is asked for anything. A sampler needs none of the locks that an abort may leave held.
bool khora_probe_for_loss(const khora_gpu* gpu) {
    wgpuSamplerRelease(wgpuDeviceCreateSampler(gpu->info.device, nullptr));
    return atomic_load(&gpu->faults->lost);
}

// wgpu's core marks the device as lost and returns before the abort. Any other abort came from within it.
khora_result khora_call_guarded(khora_gpu* gpu, guarded_call* call, void* state, khora_error* error) {
    if (khora_check_device(gpu, nullptr) == KHORA_OK && !khora_guard(&gpu->guard, call, state) &&
        !khora_probe_for_loss(gpu)) {
        khora_abandon_device(gpu->faults);
    }
    return khora_check_device(gpu, error);
}

void khora_abandon_device(gpu_faults* faults) {
    atomic_store(&faults->wedged, true);
    atomic_store(&faults->lost, true);
}
