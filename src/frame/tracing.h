// Timing spans for the tracers. While there are none, a span costs a test of one flag.
#pragma once

#include "base/system.h"

#include <khora/frame.h>

#include <stdatomic.h>

static inline bool khora_is_on(const atomic_bool* traced) {
    return atomic_load_explicit(traced, memory_order_relaxed);
}

KHORA_RARELY int64_t khora_span_now();

// The time, or 0 if the span is not wanted.
static inline int64_t khora_span_begin(const atomic_bool* traced) {
    return khora_is_on(traced) ? khora_span_now() : 0;
}

KHORA_RARELY void khora_span_send(khora_pool* pool, int64_t began, khora_span_kind kind, const char* name,
                                  const char* detail, uint64_t number);

static inline void khora_span_end(khora_pool* pool, int64_t began, khora_span_kind kind, const char* name,
                                  const char* detail, uint64_t number) {
    if (began != 0) {
        khora_span_send(pool, began, kind, name, detail, number);
    }
}
