#include "inspector/history.h"

#include <stdio.h>

static void add_frame(frame_history* history, uint64_t number, const khora_frame_record* frame) {
    history_sample times = {frame->ms, frame->cpu_ms, frame->gpu_ms, frame->target_ms, frame->quality};
    uint64_t index = (uint64_t)(frame->t * (double)SAMPLES_A_SECOND);
    history_sample gap = *khora_history_sample(history, 0);
    gap = (history_sample){gap.ms, gap.cpu_ms, gap.gpu_ms, gap.target_ms, gap.quality}; // Without its counts.
    if (index > history->latest_sample + SAMPLE_COUNT) {
        history->latest_sample = index - SAMPLE_COUNT;
    }
    while (history->latest_sample < index) {
        history->latest_sample++;
        history->samples[history->latest_sample % SAMPLE_COUNT] = history->latest_sample < index ? gap : times;
    }
    history_sample* sample = &history->samples[history->latest_sample % SAMPLE_COUNT];
    if (frame->ms > sample->ms) {
        sample->ms = frame->ms;
        sample->cpu_ms = frame->cpu_ms;
        sample->gpu_ms = frame->gpu_ms;
    }
    sample->target_ms = frame->target_ms;
    sample->quality = frame->quality;
    sample->interval_ms += frame->interval_ms;
    sample->frames++;
    sample->late_frames += frame->ms > frame->target_ms;
    if (history->switch_frame != 0 && history->switch_frame <= number + 1) {
        sample->switched = true;
        history->switch_frame = 0;
    }
    history->t = frame->t;
}

static history_entry* add_entry(frame_history* history, entry_kind kind) {
    history_entry* entry = &history->entries[history->entry_count++ % ENTRY_COUNT];
    *entry = (history_entry){.kind = kind, .t = history->t};
    return entry;
}

static void receive(void* state, const khora_record* record) {
    frame_history* history = state;
    if (record->type == KHORA_RECORD_FRAME) {
        add_frame(history, record->frame, &record->as.frame);
    } else if (record->type == KHORA_RECORD_DECISION) {
        add_entry(history, ENTRY_SWITCH)->record = record->as.decision;
        history->switch_frame = history->switch_frame != 0 ? history->switch_frame : record->frame + 1;
    } else if (record->type == KHORA_RECORD_NOTICE) {
        khora_decision_record* kept = &add_entry(history, ENTRY_NOTICE)->record;
        snprintf(kept->agent, sizeof kept->agent, "%s", record->as.notice.topic);
        snprintf(kept->reason, sizeof kept->reason, "%s", record->as.notice.message);
    }
}

khora_observer khora_history_observer(frame_history* history) {
    return (khora_observer){receive, history};
}

const history_sample* khora_history_sample(const frame_history* history, int age) {
    return &history->samples[(history->latest_sample + SAMPLE_COUNT - (uint64_t)age) % SAMPLE_COUNT];
}

history_entry* khora_history_entry(frame_history* history, int age) {
    return &history->entries[(history->entry_count - 1 - (uint64_t)age) % ENTRY_COUNT];
}

int khora_history_entry_count(const frame_history* history) {
    return history->entry_count < ENTRY_COUNT ? (int)history->entry_count : ENTRY_COUNT;
}
