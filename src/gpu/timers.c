// Timestamps around each pass, read back a frame or two later and charged to agents.
#include "gpu/state.h"

#include <string.h>

enum { PASS_BYTES = 2 * sizeof(uint64_t) };

khora_result khora_create_timers(khora_gpu* gpu, khora_error* error) {
    gpu_timers* timers = &gpu->timers;
    khora_result result = KHORA_OK;
    for (int i = 0; i < FRAMES_TIMED && timers->available && result == KHORA_OK; i++) {
        frame_timing* timing = &timers->frames[i];
        timers->period = wgpuQueueGetTimestampPeriod(gpu->info.queue);
        timing->queries = wgpuDeviceCreateQuerySet(
            gpu->info.device, &(WGPUQuerySetDescriptor){.type = WGPUQueryType_Timestamp, .count = 2 * MAX_PASSES});
        uint64_t size = (uint64_t)MAX_PASSES * PASS_BYTES;
        result = khora_gpu_reserve_buffer(gpu, &timing->resolved,
                                          WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc, size, error);
        if (result == KHORA_OK) {
            result = khora_gpu_reserve_buffer(gpu, &timing->readable, WGPUBufferUsage_MapRead, size, error);
        }
    }
    return result;
}

void khora_release_timers(gpu_timers* timers) {
    for (int i = 0; i < FRAMES_TIMED; i++) {
        frame_timing* timing = &timers->frames[i];
        if (timing->queries) {
            wgpuQuerySetRelease(timing->queries);
        }
        khora_gpu_release_buffer(timing->resolved);
        khora_gpu_release_buffer(timing->readable);
    }
}

// Where this frame's passes are noted, or null if it is not timed.
static frame_timing* open_timing(khora_gpu* gpu) {
    frame_timing* timing = &gpu->timers.frames[gpu->timers.current];
    return gpu->timers.available && atomic_load(&timing->state) == TIMING_FREE ? timing : nullptr;
}

static int timed_passes(const frame_timing* timing) {
    int count = timing ? atomic_load(&timing->pass_count) : 0;
    return count < MAX_PASSES ? count : MAX_PASSES;
}

bool khora_time_pass(khora_gpu_commands* commands, const char* name, WGPURenderPassTimestampWrites* writes) {
    frame_timing* timing = open_timing(commands->gpu);
    int pass = timing ? atomic_fetch_add(&timing->pass_count, 1) : MAX_PASSES;
    if (pass >= MAX_PASSES) {
        return false;
    }
    timing->passes[pass] = (pass_time){.name = name ? name : "pass", .agent = commands->agent};
    *writes = (WGPURenderPassTimestampWrites){timing->queries, 2 * (uint32_t)pass, 2 * (uint32_t)pass + 1};
    return true;
}

void khora_forget_passes(khora_gpu* gpu) {
    frame_timing* timing = open_timing(gpu);
    if (timing) {
        atomic_store(&timing->pass_count, 0);
    }
}

void khora_resolve_timers(khora_gpu* gpu, WGPUCommandEncoder encoder) {
    const frame_timing* timing = open_timing(gpu);
    uint32_t count = (uint32_t)timed_passes(timing);
    if (count > 0) {
        wgpuCommandEncoderResolveQuerySet(encoder, timing->queries, 0, 2 * count, timing->resolved, 0);
        wgpuCommandEncoderCopyBufferToBuffer(encoder, timing->resolved, 0, timing->readable, 0,
                                             (uint64_t)count * PASS_BYTES);
    }
}

// The ticks are copied here, within a guarded call, since wgpu aborts if the device has been lost meanwhile.
static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView, void* state, void*) {
    frame_timing* timing = state;
    if (status == WGPUMapAsyncStatus_Success) {
        size_t size = (size_t)timed_passes(timing) * PASS_BYTES;
        memcpy(timing->ticks, wgpuBufferGetConstMappedRange(timing->readable, 0, size), size);
    }
    atomic_store(&timing->state, status == WGPUMapAsyncStatus_Success ? TIMING_READABLE : TIMING_FAILED);
}

void khora_request_times(khora_gpu* gpu, uint64_t frame, int64_t submitted) {
    frame_timing* timing = open_timing(gpu);
    if (timed_passes(timing) == 0) {
        return;
    }
    timing->frame = frame;
    timing->submitted = submitted;
    timing->elapsed = 0;
    atomic_store(&timing->state, TIMING_UNDER_WAY);
    WGPUBufferMapCallbackInfo callback = {
        .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_mapped, .userdata1 = timing};
    wgpuBufferMapAsync(timing->readable, WGPUMapMode_Read, 0, (size_t)timed_passes(timing) * PASS_BYTES, callback);
    gpu->timers.current = (gpu->timers.current + 1) % FRAMES_TIMED;
}

void khora_note_completion(khora_gpu* gpu) {
    frame_timing* timing = &gpu->timers.frames[(gpu->timers.current + FRAMES_TIMED - 1) % FRAMES_TIMED];
    timing->elapsed = khora_now(nullptr) - timing->submitted;
}

// Puts the passes in the order in which they ran. Where they overlap, the time goes to the earlier one.
static void read_passes(frame_timing* timing, int count, double period) {
    pass_time* passes = timing->passes;
    for (int i = 0; i < count; i++) {
        const uint64_t* ticks = timing->ticks[i];
        pass_time pass = passes[i];
        pass.start = (int64_t)ticks[0];
        pass.duration = (int64_t)(ticks[1] - ticks[0]);
        int place = i;
        for (; place > 0 && passes[place - 1].start > pass.start; place--) {
            passes[place] = passes[place - 1];
        }
        passes[place] = pass;
    }
    int64_t first = passes[0].start;
    int64_t busy_until = 0;
    for (int i = 0; i < count; i++) {
        int64_t start = passes[i].start - first;
        int64_t end = start + passes[i].duration;
        start = start > busy_until ? start : busy_until;
        busy_until = end > start ? end : start;
        passes[i].start = timing->submitted + (int64_t)((double)start * period);
        passes[i].duration = (int64_t)((double)(busy_until - start) * period);
    }
}

static void report_times(khora_gpu* gpu, const frame_timing* timing, int count) {
    khora_gpu_time times[MAX_LISTS];
    int agent_count = 0;
    float total = 0;
    for (int i = 0; i < count; i++) {
        const pass_time* pass = &timing->passes[i];
        khora_report_span(gpu->pool, &(khora_span){.kind = KHORA_SPAN_GPU,
                                                   .name = pass->name,
                                                   .detail = khora_agent_name(gpu->runtime, pass->agent),
                                                   .start = pass->start,
                                                   .end = pass->start + pass->duration,
                                                   .number = timing->frame});
        float ms = (float)pass->duration * 1e-6f;
        total += ms;
        if (pass->agent.generation == 0) {
            continue; // Its index is that of the first agent.
        }
        int slot = 0;
        while (slot < agent_count && times[slot].agent.index != pass->agent.index) {
            slot++;
        }
        if (slot < agent_count) {
            times[slot].ms += ms;
        } else if (agent_count < MAX_LISTS) {
            times[agent_count++] = (khora_gpu_time){pass->agent, ms};
        }
    }
    float elapsed = (float)timing->elapsed * 1e-6f;
    khora_report_gpu_times(gpu->runtime, timing->frame, elapsed > total ? elapsed : total, times, agent_count);
}

void khora_deliver_times(khora_gpu* gpu) {
    gpu_timers* timers = &gpu->timers;
    for (int age = 0; age < FRAMES_TIMED; age++) {
        frame_timing* timing = &timers->frames[(timers->current + age) % FRAMES_TIMED];
        timing_state state = atomic_load(&timing->state);
        if (state == TIMING_UNDER_WAY) {
            return;
        }
        if (state == TIMING_READABLE) {
            int count = timed_passes(timing);
            read_passes(timing, count, timers->period);
            wgpuBufferUnmap(timing->readable);
            if (gpu->runtime) {
                report_times(gpu, timing, count);
            }
        }
        if (state != TIMING_FREE) {
            atomic_store(&timing->pass_count, 0);
            atomic_store(&timing->state, TIMING_FREE);
        }
    }
}
