#include "platform/audio_device.h"

#include <SDL3/SDL.h>

enum { BATCH_FRAMES = 512, FRAME_BYTES = 2 * sizeof(float), RETRY_MS = 2000 };

struct khora_audio_device {
    khora_audio_device_desc desc;
    bool has_driver;
    SDL_AudioStream* stream; // The thread's, until it ends.
    SDL_Thread* thread;
    SDL_Semaphore* closing;
};

static void feed(void* state, SDL_AudioStream* stream, int needed_bytes, int) {
    const khora_audio_device* device = state;
    float samples[2 * BATCH_FRAMES];
    for (int left = (needed_bytes + FRAME_BYTES - 1) / FRAME_BYTES; left > 0; left -= BATCH_FRAMES) {
        int frames = SDL_min(left, BATCH_FRAMES);
        device->desc.fill(device->desc.state, samples, (size_t)frames);
        SDL_PutAudioStreamData(stream, samples, frames * FRAME_BYTES);
    }
}

// SDL moves a stream on the default device to whichever device becomes the default.
static void connect_to_default(khora_audio_device* device) {
    SDL_AudioSpec format = {.format = SDL_AUDIO_F32, .channels = 2, .freq = device->desc.sample_rate};
    device->stream = SDL_OpenAudioDeviceStream(SDL_AUDIO_DEVICE_DEFAULT_PLAYBACK, &format, feed, device);
    if (device->stream != nullptr) {
        SDL_ResumeAudioStreamDevice(device->stream);
    }
}

// Opening a device can take longer than a frame, so it is done here.
static int look_after(void* state) {
    khora_audio_device* device = state;
    Uint64 next_try = 0;
    int wait_ms = 0;
    do {
        if (device->has_driver && device->stream == nullptr && SDL_GetTicks() >= next_try) {
            connect_to_default(device);
            next_try = SDL_GetTicks() + RETRY_MS;
        }
        wait_ms = device->desc.tend(device->desc.state, device->stream != nullptr);
    } while (!SDL_WaitSemaphoreTimeout(device->closing, wait_ms));
    return 0;
}

static bool start_driver(const khora_logger* logger) {
    // These yield to hints that the host or the user has set.
    SDL_SetHintWithPriority(SDL_HINT_NO_SIGNAL_HANDLERS, "1", SDL_HINT_DEFAULT);
    SDL_SetHintWithPriority(SDL_HINT_AUDIO_DEVICE_SAMPLE_FRAMES, "512", SDL_HINT_DEFAULT);
    if (!SDL_InitSubSystem(SDL_INIT_AUDIO)) {
        khora_log(logger, KHORA_LOG_INFO, "there is no sound: %s", SDL_GetError());
        return false;
    }
    return true;
}

khora_audio_device* khora_audio_device_open(const khora_audio_device_desc* desc, khora_error* error) {
    khora_audio_device* device = khora_allocate(desc->allocator, 1, sizeof *device);
    if (device == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for an audio device");
        return nullptr;
    }
    device->desc = *desc;
    device->has_driver = !desc->silent && start_driver(desc->logger);
    device->closing = SDL_CreateSemaphore(0);
    device->thread = device->closing != nullptr ? SDL_CreateThread(look_after, "khora audio", device) : nullptr;
    if (device->thread == nullptr) {
        khora_fail(error, KHORA_ERROR_DEVICE, "cannot start the audio thread: %s", SDL_GetError());
        khora_audio_device_close(device);
        return nullptr;
    }
    return device;
}

void khora_audio_device_close(khora_audio_device* device) {
    if (device == nullptr) {
        return;
    }
    if (device->thread != nullptr) {
        SDL_SignalSemaphore(device->closing);
        SDL_WaitThread(device->thread, nullptr);
    }
    SDL_DestroySemaphore(device->closing);
    SDL_DestroyAudioStream(device->stream);
    if (device->has_driver) {
        SDL_QuitSubSystem(SDL_INIT_AUDIO);
    }
    khora_release(device->desc.allocator, device);
}
