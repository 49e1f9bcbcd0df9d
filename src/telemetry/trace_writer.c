// Spans and records in the Trace Event format.
#include "telemetry/spool.h"

#include <khora/telemetry.h>

#include <pthread.h>
#include <stdio.h>

// A thread's track is its number plus one. These follow any that a machine could have.
enum { GPU_TRACK = 100000, WAIT_TRACK, DECISION_TRACK };

enum {
    REMEMBERED_FRAMES = 32, // More than a frame's record can lag behind it.
    LONGEST_TEXT = KHORA_REASON_SIZE - 1,
};

typedef enum event_type { SPAN, MARKER, COUNTERS } event_type;

typedef struct event {
    event_type type;
    khora_span span; // Its strings are in `text`. A marker has only a start.
    float ms;
    float cpu_ms;
    float gpu_ms;
    float target_ms;
    float quality;
    char text[];
} event;

struct khora_trace_writer {
    khora_spool* spool;
    pthread_mutex_t lock; // Of the spool, which spans reach from any thread.
    khora_allocator allocator;
    int64_t origin;

    // For the spool's thread.
    int named_threads;
    int64_t gpu_busy_until;
    int64_t waits_until;
    khora_span frames[REMEMBERED_FRAMES];
};

static void add_event(khora_trace_writer* writer, const event* head, const char* name, const char* detail) {
    size_t name_length = strnlen(name, LONGEST_TEXT);
    size_t detail_length = strnlen(detail, LONGEST_TEXT);
    pthread_mutex_lock(&writer->lock);
    event* copy = khora_spool_add(writer->spool, sizeof *copy + name_length + detail_length + 2);
    if (copy != nullptr) {
        *copy = *head;
        memcpy(copy->text, name, name_length);
        copy->text[name_length] = '\0';
        memcpy(copy->text + name_length + 1, detail, detail_length);
        copy->text[name_length + 1 + detail_length] = '\0';
    }
    if (head->type == COUNTERS) {
        khora_spool_hand_over(writer->spool);
    }
    pthread_mutex_unlock(&writer->lock);
}

static void receive_span(void* state, const khora_span* span) {
    add_event(state, &(event){SPAN, *span}, span->name, span->detail != nullptr ? span->detail : "");
}

static void receive_record(void* state, const khora_record* record) {
    const khora_frame_record* frame = &record->as.frame;
    const khora_decision_record* decision = &record->as.decision;
    khora_span now = {.start = record->type != KHORA_RECORD_INPUT ? khora_now(nullptr) : 0, .number = record->frame};
    if (record->type == KHORA_RECORD_FRAME) {
        event counters = {COUNTERS, now, frame->ms, frame->cpu_ms, frame->gpu_ms, frame->target_ms, frame->quality};
        add_event(state, &counters, "", "");
    } else if (record->type == KHORA_RECORD_DECISION) {
        char name[4 * KHORA_NAME_SIZE];
        snprintf(name, sizeof name, "%s: %s -> %s", decision->agent, decision->from, decision->to);
        add_event(state, &(event){MARKER, now}, name, decision->reason);
    } else if (record->type == KHORA_RECORD_NOTICE) {
        add_event(state, &(event){MARKER, now}, record->as.notice.topic, record->as.notice.message);
    }
}

static void name_track(khora_output* output, int track, const char* name) {
    khora_put_integer(output, ",\n{\"ph\":\"M\",\"pid\":1,\"name\":\"thread_name\",\"tid\":", track);
    khora_put_string(output, ",\"args\":{\"name\":", name);
    khora_put_integer(output, "}},\n{\"ph\":\"M\",\"pid\":1,\"name\":\"thread_sort_index\",\"tid\":", track);
    khora_put_integer(output, ",\"args\":{\"sort_index\":", track);
    khora_put(output, "}}");
}

static void write_beginning(void*, khora_output* output) {
    khora_put_integer(output, "{\"otherData\":{\"version\":", KHORA_TRACE_VERSION);
    khora_put_string(output, ",\"khora\":", KHORA_VERSION);
    khora_put(output, "},\"traceEvents\":[\n"
                      "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"tid\":1,\"args\":{\"name\":\"Khora\"}}");
    name_track(output, 1, "Frame thread");
    name_track(output, GPU_TRACK, "GPU");
    name_track(output, WAIT_TRACK, "Waits");
    name_track(output, DECISION_TRACK, "GORNA");
}

// Leaves the event open for more fields.
static void begin_event(const khora_trace_writer* writer, khora_output* output, const char* phase, int track,
                        const char* name, int64_t time) {
    khora_put_string(output, ",\n{\"ph\":", phase);
    khora_put_integer(output, ",\"pid\":1,\"tid\":", track);
    khora_put_string(output, ",\"name\":", name);
    khora_put_decimal(output, ",\"ts\":", time - writer->origin, 3);
}

// A pass is dated by its submission and a wait by its report, so either may seem to begin before the last has ended.
static int place_on_track(khora_trace_writer* writer, khora_output* output, khora_span* span) {
    if (span->kind == KHORA_SPAN_GPU) {
        int64_t delay = writer->gpu_busy_until > span->start ? writer->gpu_busy_until - span->start : 0;
        span->start += delay;
        writer->gpu_busy_until = span->end += delay;
        return GPU_TRACK;
    }
    if (span->kind == KHORA_SPAN_WAIT) {
        span->start = span->start > writer->waits_until ? span->start : writer->waits_until;
        writer->waits_until = span->end = span->end > span->start ? span->end : span->start;
        return WAIT_TRACK;
    }
    while (writer->named_threads < span->thread) {
        char name[32];
        snprintf(name, sizeof name, "Worker %d", ++writer->named_threads);
        name_track(output, writer->named_threads + 1, name);
    }
    return span->thread + 1;
}

static void write_span(khora_trace_writer* writer, khora_output* output, khora_span span) {
    static const struct {
        const char* category;
        const char* detail;
    } kinds[] = {
        [KHORA_SPAN_HOST] = {"host", "detail"},   [KHORA_SPAN_FRAME] = {"frame", "detail"},
        [KHORA_SPAN_PHASE] = {"phase", "detail"}, [KHORA_SPAN_AGENT] = {"agent", "phase"},
        [KHORA_SPAN_LANE] = {"lane", "hook"},     [KHORA_SPAN_TASK] = {"task", "detail"},
        [KHORA_SPAN_WAIT] = {"wait", "detail"},   [KHORA_SPAN_GPU] = {"gpu", "agent"},
    };
    if (span.start < writer->origin) {
        return;
    }
    int track = place_on_track(writer, output, &span);
    begin_event(writer, output, "X", track, span.name, span.start);
    khora_put_decimal(output, ",\"dur\":", span.end - span.start, 3);
    khora_put_string(output, ",\"cat\":", kinds[span.kind].category);
    if (span.kind == KHORA_SPAN_FRAME) {
        writer->frames[span.number % REMEMBERED_FRAMES] = span;
        khora_put_integer(output, ",\"args\":{\"frame\":", (int64_t)span.number);
        khora_put(output, "}");
    } else if (span.detail[0] != '\0') {
        khora_put_string(output, ",\"args\":{", kinds[span.kind].detail);
        khora_put_string(output, ":", span.detail);
        khora_put(output, "}");
    }
    khora_put(output, "}");
}

static void write_marker(const khora_trace_writer* writer, khora_output* output, const khora_span* marker) {
    begin_event(writer, output, "i", DECISION_TRACK, marker->name, marker->start);
    khora_put_integer(output, ",\"s\":\"t\",\"cat\":\"gorna\",\"args\":{\"frame\":", (int64_t)marker->number);
    khora_put_string(output, ",\"reason\":", marker->detail);
    khora_put(output, "}}");
}

// The record comes with the GPU's time, frames later, but the counters step where its frame began.
static void write_counters(const khora_trace_writer* writer, khora_output* output, const event* counters) {
    const khora_span* frame = &writer->frames[counters->span.number % REMEMBERED_FRAMES];
    if (frame->kind != KHORA_SPAN_FRAME || frame->number != counters->span.number) {
        return;
    }
    const struct {
        const char* name;
        const char* opening;
        float value;
    } rows[] = {
        {"Frame time", ",\"args\":{\"ms\":", counters->ms},     {"CPU time", ",\"args\":{\"ms\":", counters->cpu_ms},
        {"GPU time", ",\"args\":{\"ms\":", counters->gpu_ms},   {"Target", ",\"args\":{\"ms\":", counters->target_ms},
        {"Quality", ",\"args\":{\"mean\":", counters->quality},
    };
    for (int i = 0; i < KHORA_COUNT(rows); i++) {
        begin_event(writer, output, "C", 1, rows[i].name, frame->start);
        khora_put_rounded(output, rows[i].opening, rows[i].value);
        khora_put(output, "}}");
    }
    if (counters->ms > counters->target_ms) {
        khora_span missed = *frame;
        missed.name = "Missed frame";
        missed.detail = "its busy time was over the target";
        write_marker(writer, output, &missed);
    }
}

static void write_event(void* state, khora_output* output, const void* item) {
    const event* taken = item;
    khora_span span = taken->span;
    span.name = taken->text;
    span.detail = taken->text + strlen(taken->text) + 1;
    if (taken->type == SPAN) {
        write_span(state, output, span);
    } else if (taken->type == MARKER) {
        write_marker(state, output, &span);
    } else {
        write_counters(state, output, taken);
    }
}

static const khora_spool_format format = {"trace", write_beginning, write_event, "\n]}\n", .always_ends = true};

khora_trace_writer* khora_trace_writer_open(khora_runtime* runtime, const char* path, khora_error* error) {
    const khora_allocator* allocator = khora_runtime_context(runtime)->allocator;
    khora_trace_writer* writer = khora_allocate(allocator, 1, sizeof *writer);
    if (writer == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory for the trace", path);
        return nullptr;
    }
    writer->allocator = *allocator;
    writer->origin = khora_now(nullptr);
    pthread_mutex_init(&writer->lock, nullptr);
    writer->spool = khora_spool_open(runtime, path, &format, writer, error);
    khora_tracer tracer = {receive_span, writer};
    if (writer->spool == nullptr || khora_add_tracer(runtime, tracer, error) != KHORA_OK ||
        khora_add_observer(runtime, (khora_observer){receive_record, writer}, error) != KHORA_OK) {
        khora_remove_tracer(runtime, tracer);
        khora_trace_writer_close(writer, nullptr);
        return nullptr;
    }
    return writer;
}

khora_result khora_trace_writer_close(khora_trace_writer* writer, khora_error* error) {
    if (writer == nullptr) {
        return KHORA_OK;
    }
    khora_result result = khora_spool_close(writer->spool, error);
    pthread_mutex_destroy(&writer->lock);
    khora_allocator allocator = writer->allocator;
    khora_release(&allocator, writer);
    return result;
}
