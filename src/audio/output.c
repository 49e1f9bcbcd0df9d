#include "audio/output.h"

#include "platform/audio_device.h"

#include <stdio.h>
#include <string.h>

constexpr int64_t MILLISECOND = 1000000;

enum {
    RING_FRAMES = 1 << 19, // Between the mix and the file: 11 seconds at 48 kHz.
    WRITE_FRAMES = 4096,
    FADE_OUT_FRAMES = 1024,
    DEVICE_PATIENCE_MS = 250, // A device that takes nothing for this long has gone.
    CLOSING_MS = 50,          // For the fade-out to reach the speakers.
};

typedef struct recording {
    khora_sound_writer* writer;
    float* ring;
    _Atomic uint64_t mixed;
    _Atomic uint64_t saved;
    khora_error failure;
    char path[KHORA_PATH_SIZE];
} recording;

struct khora_output {
    const khora_audio_desc* desc;
    khora_mixer* mixer; // Null until it starts.
    khora_audio_device* device;
    recording recording;
    int64_t began;
    int64_t score_ends;
    bool has_finished;

    // Whoever sets `mixing` may mix, and owns the fields after it. Nobody waits for it.
    atomic_bool mixing;
    int64_t mark_time; // The clock counts on from here.
    uint64_t mark_frames;

    _Atomic int64_t device_called;
    atomic_bool device_is_live;
    atomic_bool closing;
    int faded_frames; // The device's.
};

static uint64_t frames_in(const khora_output* output, int64_t nanoseconds) {
    return nanoseconds > 0 ? (uint64_t)llround((double)nanoseconds * 1e-9 * output->desc->sample_rate) : 0;
}

static void mix(khora_output* output, float* samples, size_t frames) {
    khora_mixer_run(output->mixer, samples, frames);
    recording* record = &output->recording;
    if (record->ring == nullptr) {
        return;
    }
    uint64_t mixed = atomic_load(&record->mixed);
    if (mixed + frames - atomic_load(&record->saved) > RING_FRAMES) {
        atomic_fetch_add(&output->mixer->underruns, 1);
        return;
    }
    for (size_t i = 0; i < frames; i++) {
        memcpy(record->ring + 2 * ((mixed + i) % RING_FRAMES), samples + 2 * i, 2 * sizeof(float));
    }
    atomic_store(&record->mixed, mixed + frames);
}

// Writes the frames up to `end`, as far as they have been mixed, if there are at least `least` of them.
static void save(recording* record, uint64_t end, uint64_t least) {
    uint64_t mixed = atomic_load(&record->mixed);
    end = end < mixed ? end : mixed;
    for (uint64_t saved = atomic_load(&record->saved); saved + least <= end;) {
        uint64_t offset = saved % RING_FRAMES;
        uint64_t run = end - saved < RING_FRAMES - offset ? end - saved : RING_FRAMES - offset;
        if (record->failure.code == KHORA_OK) {
            khora_sound_writer_write(record->writer, record->ring + 2 * offset, (size_t)run, &record->failure);
        }
        saved += run;
        atomic_store(&record->saved, saved);
    }
}

static void mix_until(khora_output* output, uint64_t end) {
    float samples[2 * KHORA_AUDIO_BLOCK];
    for (uint64_t done = atomic_load(&output->mixer->frames); done < end; done += KHORA_AUDIO_BLOCK) {
        mix(output, samples, end - done < KHORA_AUDIO_BLOCK ? (size_t)(end - done) : KHORA_AUDIO_BLOCK);
        save(&output->recording, end, WRITE_FRAMES);
    }
}

static void feed_device(void* state, float* samples, size_t frames) {
    khora_output* output = state;
    int64_t now = khora_now(nullptr);
    atomic_store(&output->device_called, now);
    atomic_store(&output->device_is_live, true);
    if (atomic_exchange(&output->mixing, true)) {
        // It has come back just as the clock was standing in for it.
        memset(samples, 0, 2 * frames * sizeof(float));
        atomic_fetch_add(&output->mixer->underruns, 1);
        return;
    }
    mix(output, samples, frames);
    output->mark_time = now;
    output->mark_frames = atomic_load(&output->mixer->frames);
    atomic_store(&output->mixing, false);

    bool closing = atomic_load(&output->closing);
    for (size_t i = 0; i < frames && closing; i++) {
        output->faded_frames += output->faded_frames < FADE_OUT_FRAMES;
        float gain = 1 - (float)output->faded_frames / (float)FADE_OUT_FRAMES;
        samples[2 * i] *= gain;
        samples[2 * i + 1] *= gain;
    }
}

// Stands in for a device that is missing, and moves the recording to its file.
static int tend(void* state, bool device_is_open) {
    khora_output* output = state;
    int64_t now = khora_now(&output->desc->clock);
    bool device_leads = device_is_open && now - atomic_load(&output->device_called) < DEVICE_PATIENCE_MS * MILLISECOND;
    if (!device_leads && !atomic_exchange(&output->mixing, true)) {
        atomic_store(&output->device_is_live, false);
        mix_until(output, output->mark_frames + frames_in(output, now - output->mark_time));
        atomic_store(&output->mixing, false);
    }
    // A device mixes ahead of the clock, and what it has not yet played may lie past the end of the run.
    uint64_t due = frames_in(output, now - output->began);
    bool is_far_ahead = atomic_load(&output->recording.mixed) > due + RING_FRAMES / 2;
    save(&output->recording, is_far_ahead ? UINT64_MAX : due, WRITE_FRAMES);
    return device_leads ? 50 : 5;
}

static khora_result open_recording(khora_output* output, khora_error* error) {
    const khora_audio_desc* desc = output->desc;
    recording* record = &output->recording;
    snprintf(record->path, sizeof record->path, "%s", desc->record_path);
    record->ring = khora_allocate_uninitialized(&desc->allocator, RING_FRAMES, 2 * sizeof(float));
    if (record->ring == nullptr) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory", record->path);
    }
    record->writer = khora_sound_writer_open(&desc->allocator, desc->record_path, desc->sample_rate, &record->failure);
    if (record->writer == nullptr) {
        return khora_fail(error, record->failure.code, "%s: %s", record->path, record->failure.message);
    }
    return KHORA_OK;
}

khora_output* khora_output_create(const khora_audio_desc* desc, khora_error* error) {
    khora_output* output = khora_allocate(&desc->allocator, 1, sizeof *output);
    if (output == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for audio");
        return nullptr;
    }
    output->desc = desc;
    if (desc->record_path != nullptr && open_recording(output, error) != KHORA_OK) {
        khora_output_destroy(output);
        return nullptr;
    }
    return output;
}

void khora_output_destroy(khora_output* output) {
    if (output != nullptr) {
        khora_release(&output->desc->allocator, output->recording.ring);
        khora_release(&output->desc->allocator, output);
    }
}

bool khora_output_is_wanted(const khora_output* output) {
    return output->mixer == nullptr && !output->has_finished && output->desc->output != KHORA_AUDIO_MANUAL &&
           (output->recording.writer != nullptr || khora_store_has_had_sounds(output->desc->assets));
}

khora_result khora_output_start(khora_output* output, khora_mixer* mixer, khora_error* error) {
    const khora_audio_desc* desc = output->desc;
    output->mixer = mixer;
    output->began = khora_now(&desc->clock);
    output->mark_time = output->began;
    output->score_ends = output->began;
    atomic_store(&output->device_called, output->began);
    if (desc->clock.now != nullptr) {
        return KHORA_OK;
    }
    khora_audio_device_desc device = {.silent = desc->output == KHORA_AUDIO_SILENT,
                                      .sample_rate = desc->sample_rate,
                                      .fill = feed_device,
                                      .tend = tend,
                                      .state = output,
                                      .allocator = &desc->allocator,
                                      .logger = &desc->logger};
    khora_error cause;
    output->device = khora_audio_device_open(&device, &cause);
    if (output->device == nullptr) {
        output->mixer = nullptr;
        return khora_fail(error, cause.code, "%s", cause.message);
    }
    return KHORA_OK;
}

void khora_output_note_commit(khora_output* output, double seconds) {
    if (output->mixer == nullptr || output->has_finished) {
        return;
    }
    output->score_ends = khora_now(&output->desc->clock) + (int64_t)(seconds * 1e9);
    if (output->device == nullptr) {
        tend(output, false);
    }
}

// The recording runs to the end of the last frame's turn, or to now if that is later.
static khora_result close_recording(khora_output* output, int64_t now, khora_error* error) {
    recording* record = &output->recording;
    if (output->mixer != nullptr) {
        uint64_t end = frames_in(output, (now > output->score_ends ? now : output->score_ends) - output->began);
        mix_until(output, end);
        save(record, end, 1);
    }
    khora_sound_writer_close(record->writer, record->failure.code == KHORA_OK ? &record->failure : nullptr);
    record->writer = nullptr;
    if (record->failure.code != KHORA_OK) {
        return khora_fail(error, record->failure.code, "%s: %s", record->path, record->failure.message);
    }
    return KHORA_OK;
}

khora_result khora_output_finish(khora_output* output, khora_error* error) {
    int64_t now = khora_now(&output->desc->clock);
    if (khora_output_has_device(output)) {
        atomic_store(&output->closing, true);
        khora_sleep_until(nullptr, now + CLOSING_MS * MILLISECOND);
    }
    khora_audio_device_close(output->device);
    output->device = nullptr;
    output->has_finished = true;
    atomic_store(&output->device_is_live, false);
    return output->recording.writer != nullptr ? close_recording(output, now, error) : KHORA_OK;
}

bool khora_output_has_device(const khora_output* output) {
    return atomic_load(&output->device_is_live);
}
