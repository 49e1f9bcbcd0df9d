#include "frame/tracing.h"

#include "frame/pool.h"
#include "frame/scheduler.h"

// -1 when out of memory.
static int number_of_this_thread(khora_workers* workers) {
    khora_tracers* tracers = &workers->tracers;
    uintptr_t identity = khora_thread_identity();
    for (size_t number = 0; number < tracers->thread_count; number++) {
        if (tracers->threads[number] == identity) {
            return (int)number;
        }
    }
    // With room for the whole pool, a worker that turns up late allocates nothing.
    size_t wanted = tracers->thread_count > 0 ? tracers->thread_count + 1 : (size_t)workers->threads;
    if (!KHORA_RESERVE(&workers->allocator, tracers->threads, tracers->thread_capacity, wanted)) {
        return -1;
    }
    tracers->threads[tracers->thread_count] = identity;
    return (int)tracers->thread_count++;
}

static void note_count(khora_runtime* runtime, int count) {
    runtime->pool->workers->tracers.count = count;
    atomic_store(&runtime->pool->workers->traced, count > 0);
    atomic_store(&runtime->dispatcher.traced, count > 0);
}

khora_result khora_add_tracer(khora_runtime* runtime, khora_tracer tracer, khora_error* error) {
    if (tracer.receive == nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "a tracer needs a receive function");
    }
    khora_tracers* tracers = &runtime->pool->workers->tracers;
    khora_result result = KHORA_OK;
    khora_monitor_lock(&tracers->lock);
    if (tracers->count == KHORA_MAX_TRACERS) {
        result = khora_fail(error, KHORA_ERROR_LIMIT, "a runtime has at most %d tracers", KHORA_MAX_TRACERS);
    } else if (number_of_this_thread(runtime->pool->workers) < 0) {
        result = khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for a tracer");
    } else {
        tracers->list[tracers->count] = tracer;
        note_count(runtime, tracers->count + 1);
    }
    khora_monitor_unlock(&tracers->lock);
    return result;
}

void khora_remove_tracer(khora_runtime* runtime, khora_tracer tracer) {
    khora_tracers* tracers = &runtime->pool->workers->tracers;
    khora_monitor_lock(&tracers->lock);
    int kept = 0;
    for (int i = 0; i < tracers->count; i++) {
        if (tracers->list[i].receive != tracer.receive || tracers->list[i].state != tracer.state) {
            tracers->list[kept++] = tracers->list[i];
        }
    }
    note_count(runtime, kept);
    khora_monitor_unlock(&tracers->lock);
}

void khora_report_span(khora_pool* pool, const khora_span* span) {
    if (pool == nullptr || !khora_is_on(&pool->workers->traced) || span->name == nullptr ||
        (unsigned)span->kind > KHORA_SPAN_GPU) {
        return;
    }
    khora_tracers* tracers = &pool->workers->tracers;
    khora_span numbered = *span;
    numbered.end = span->end > span->start ? span->end : span->start;
    khora_monitor_lock(&tracers->lock);
    numbered.thread = number_of_this_thread(pool->workers);
    for (int i = 0; i < tracers->count && numbered.thread >= 0; i++) {
        tracers->list[i].receive(tracers->list[i].state, &numbered);
    }
    khora_monitor_unlock(&tracers->lock);
}

int64_t khora_span_now() {
    return khora_system_now();
}

void khora_span_send(khora_pool* pool, int64_t began, khora_span_kind kind, const char* name, const char* detail,
                     uint64_t number) {
    khora_report_span(pool, &(khora_span){kind, name, detail, began, khora_system_now(), number});
}
