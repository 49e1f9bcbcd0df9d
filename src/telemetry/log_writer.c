// Records as JSON Lines.
#include "telemetry/holds.h"
#include "telemetry/spool.h"

#include <khora/telemetry.h>

#include <math.h>

struct khora_log_writer {
    khora_spool* spool;
    khora_allocator allocator;
};

// In the spool, a record is followed by its array.
static void receive(void* state, const khora_record* record) {
    const khora_log_writer* writer = state;
    const void* array = record;
    size_t size = 0;
    if (record->type == KHORA_RECORD_FRAME && record->as.frame.agent_count > 0) {
        array = record->as.frame.agents;
        size = sizeof(khora_frame_agent) * record->as.frame.agent_count;
    } else if (record->type == KHORA_RECORD_INPUT && record->as.input.value_count > 0) {
        array = record->as.input.values;
        size = sizeof(float) * record->as.input.value_count;
    }
    khora_record* copy = khora_spool_add(writer->spool, sizeof *record + size);
    if (copy != nullptr) {
        *copy = *record;
        memcpy(copy + 1, array, size);
    }
    if (record->type == KHORA_RECORD_FRAME) {
        khora_spool_hand_over(writer->spool);
    }
}

static void write_header(void*, khora_output* output) {
    khora_put_integer(output, "{\"type\":\"header\",\"version\":", KHORA_LOG_VERSION);
    khora_put_integer(output, ",\"replay\":", KHORA_REPLAY_VERSION);
    khora_put_string(output, ",\"khora\":", KHORA_VERSION);
    khora_put(output, "}\n");
}

static void write_times(khora_output* output, const khora_frame_agent* agents, int count) {
    khora_put(output, ",\"agents\":{");
    const char* separator = "";
    for (const khora_frame_agent* agent = agents; agent < agents + count; agent++) {
        if (agent->cpu_ms > 0 || agent->gpu_ms > 0) {
            khora_put_string(output, separator, agent->name);
            khora_put_rounded(output, ":[", agent->cpu_ms);
            khora_put_rounded(output, ",", agent->gpu_ms);
            khora_put_rounded(output, ",", agent->predicted_cpu_ms);
            khora_put_rounded(output, ",", agent->predicted_gpu_ms);
            khora_put_integer(output, ",", agent->runs);
            khora_put(output, "]");
            separator = ",";
        }
    }
    khora_put(output, "}");
}

static void write_holds(khora_output* output, const khora_frame_agent* agents, int count) {
    bool any = false;
    for (const khora_frame_agent* agent = agents; agent < agents + count; agent++) {
        if (agent->hold != KHORA_HOLD_NONE) {
            khora_put_string(output, any ? "," : ",\"held\":{", agent->name);
            khora_put_string(output, ":", khora_hold_names[agent->hold]);
            any = true;
        }
    }
    khora_put(output, any ? "}" : "");
}

static void write_frame(khora_output* output, const khora_frame_record* frame, const khora_frame_agent* agents) {
    khora_put_decimal(output, ",\"t\":", llround(fmin(frame->t, 1e12) * 1e6), 6);
    // These two are compared, so they keep all their digits.
    khora_put_exact(output, ",\"ms\":", frame->ms);
    khora_put_exact(output, ",\"target_ms\":", frame->target_ms);
    khora_put_rounded(output, ",\"quality\":", frame->quality);
    khora_put(output, ",\"strategies\":{");
    for (int i = 0; i < frame->agent_count; i++) {
        khora_put_string(output, i > 0 ? "," : "", agents[i].name);
        khora_put_string(output, ":", agents[i].strategy);
    }
    khora_put_rounded(output, "},\"cpu_ms\":", frame->cpu_ms);
    khora_put_rounded(output, ",\"gpu_ms\":", frame->gpu_ms);
    khora_put_rounded(output, ",\"predicted_ms\":", frame->predicted_ms);
    khora_put_rounded(output, ",\"floor_ms\":", frame->floor_ms);
    khora_put_rounded(output, ",\"interval_ms\":", frame->interval_ms);
    khora_put_rounded(output, ",\"period_ms\":", frame->period_ms);
    write_times(output, agents, frame->agent_count);
    write_holds(output, agents, frame->agent_count);
}

static void write_input(khora_output* output, const khora_input_record* input, const float* values) {
    khora_put_string(output, ",\"kind\":", input->kind);
    if (input->text[0] != '\0') {
        khora_put_string(output, ",\"text\":", input->text);
    }
    khora_put(output, ",\"values\":[");
    for (int i = 0; i < input->value_count; i++) {
        if (values[i] == floorf(values[i]) && values[i] < 1e9f) {
            khora_put_integer(output, i > 0 ? "," : "", (int64_t)values[i]);
        } else {
            khora_put_exact(output, i > 0 ? "," : "", values[i]);
        }
    }
    khora_put(output, "]");
}

static void write_record(void*, khora_output* output, const void* item) {
    static const char* const types[] = {
        [KHORA_RECORD_FRAME] = "frame",
        [KHORA_RECORD_DECISION] = "decision",
        [KHORA_RECORD_NOTICE] = "notice",
        [KHORA_RECORD_INPUT] = "input",
    };
    const khora_record* record = item;
    const void* array = record + 1;
    khora_put_string(output, "{\"type\":", types[record->type]);
    khora_put_integer(output, ",\"frame\":", (int64_t)record->frame);
    switch (record->type) {
    case KHORA_RECORD_FRAME:
        write_frame(output, &record->as.frame, array);
        break;
    case KHORA_RECORD_DECISION:
        khora_put_string(output, ",\"agent\":", record->as.decision.agent);
        khora_put_string(output, ",\"from\":", record->as.decision.from);
        khora_put_string(output, ",\"to\":", record->as.decision.to);
        khora_put_string(output, ",\"reason\":", record->as.decision.reason);
        break;
    case KHORA_RECORD_NOTICE:
        khora_put_string(output, ",\"topic\":", record->as.notice.topic);
        khora_put_string(output, ",\"message\":", record->as.notice.message);
        break;
    case KHORA_RECORD_INPUT:
        write_input(output, &record->as.input, array);
        break;
    }
    khora_put(output, "}\n");
}

static const khora_spool_format format = {"log", write_header, write_record, "{\"type\":\"end\"}\n"};

khora_log_writer* khora_log_writer_open(khora_runtime* runtime, const char* path, khora_error* error) {
    const khora_allocator* allocator = khora_runtime_context(runtime)->allocator;
    khora_log_writer* writer = khora_allocate(allocator, 1, sizeof *writer);
    if (writer == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory for the log", path);
        return nullptr;
    }
    writer->allocator = *allocator;
    // Adding the observer sends it the first records, so the spool comes first.
    writer->spool = khora_spool_open(runtime, path, &format, nullptr, error);
    if (writer->spool == nullptr || khora_add_observer(runtime, (khora_observer){receive, writer}, error) != KHORA_OK) {
        khora_log_writer_close(writer, nullptr);
        return nullptr;
    }
    return writer;
}

khora_result khora_log_writer_close(khora_log_writer* writer, khora_error* error) {
    if (writer == nullptr) {
        return KHORA_OK;
    }
    khora_result result = khora_spool_close(writer->spool, error);
    khora_allocator allocator = writer->allocator;
    khora_release(&allocator, writer);
    return result;
}
