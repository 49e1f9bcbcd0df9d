// What the inspector remembers, open or closed: the last seconds of frames, and the latest decisions.
#pragma once

#include <khora/gorna.h>

enum { SAMPLE_COUNT = 160, SAMPLES_A_SECOND = 20, ENTRY_COUNT = 256 };

// A stretch of time. Its times are those of its worst frame.
typedef struct history_sample {
    float ms;
    float cpu_ms;
    float gpu_ms;
    float target_ms;
    float quality;
    float interval_ms; // The sum of its frames'.
    int frames;        // 0 where one long frame has left its times in several.
    int late_frames;
    bool switched;
} history_sample;

typedef enum entry_kind { ENTRY_SWITCH, ENTRY_RISE, ENTRY_DROP, ENTRY_NOTICE } entry_kind;

typedef struct history_entry {
    entry_kind kind; // A switch learns its direction when it is first shown.
    double t;
    khora_decision_record record; // A notice has its topic for an agent.
    float height;                 // In the stream; 0 until it has been measured.
} history_entry;

typedef struct frame_history {
    history_sample samples[SAMPLE_COUNT]; // Both are rings.
    uint64_t latest_sample;
    history_entry entries[ENTRY_COUNT];
    uint64_t entry_count;
    uint64_t switch_frame; // One more than the frame of the latest decision.
    double t;
} frame_history;

khora_observer khora_history_observer(frame_history* history);

// An age of 0 is the newest.
const history_sample* khora_history_sample(const frame_history* history, int age);
history_entry* khora_history_entry(frame_history* history, int age);
int khora_history_entry_count(const frame_history* history);
