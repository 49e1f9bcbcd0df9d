// The audio device, and a thread that looks after it. Whoever opens it also closes it.
#pragma once

#include <khora/base.h>

typedef struct khora_audio_device khora_audio_device;

typedef struct khora_audio_device_desc {
    bool silent; // There is only the thread.
    int sample_rate;

    // On the device's own thread: writes pairs of left and right samples.
    void (*fill)(void* state, float* samples, size_t frames);

    // On our thread, with or without a device. Returns the milliseconds until it should be called again.
    int (*tend)(void* state, bool device_is_open);

    void* state;
    const khora_allocator* allocator; // Borrowed, as is the logger.
    const khora_logger* logger;
} khora_audio_device_desc;

// Having no device is no failure, and one that turns up later is used. Null for lack of memory or of a thread.
khora_audio_device* khora_audio_device_open(const khora_audio_device_desc* desc, khora_error* error);

// Neither function is called once this returns. Accepts null.
void khora_audio_device_close(khora_audio_device* device);
