// Sounds in the store.
#include "assets/sound_data.h"
#include "assets/store.h"

#include <inttypes.h>
#include <math.h>

enum { LONGEST_DECODED_SECONDS = 10, LONGEST_DECODED_FRAMES = 2000000, LOUDNESS_STRETCH = 2048 };

// A stream is not decoded in advance, so it is taken to be as loud as most music.
constexpr float STREAM_LOUDNESS = 0.3f;

typedef struct draft {
    khora_storage* storage;
    khora_sound_data data;
    float* channels[2];
} draft;

static khora_result begin(khora_assets* assets, khora_sound info, draft* sound, khora_error* error) {
    const khora_asset_settings* settings = &assets->settings;
    uint64_t bytes = info.streams ? 0 : (uint64_t)info.frames * sizeof(float);
    if (bytes * info.channels > settings->limits.decoded_size) {
        khora_fail(error, KHORA_ERROR_LIMIT,
                   "its %" PRIu64 " bytes of samples are over the limit of %" PRIu64 " (limits.decoded_size)",
                   bytes * info.channels, settings->limits.decoded_size);
        return KHORA_ERROR_LIMIT;
    }
    sound->storage = khora_storage_create(&settings->allocator, sizeof sound->data + 256);
    info.name = khora_storage_text(sound->storage, info.name);
    info.samples = nullptr;
    sound->data = (khora_sound_data){.info = info, .loudness = STREAM_LOUDNESS, .settings = settings};
    for (int i = 0; i < 2 && i < info.channels && !info.streams; i++) {
        sound->channels[i] = khora_storage_allocate(sound->storage, (size_t)bytes);
        sound->data.channels[i] = sound->channels[i];
    }
    if (khora_storage_failed(sound->storage)) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the sound");
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    return KHORA_OK;
}

static float measure_loudness(const float* samples, size_t frames) {
    float loudest = 0;
    for (size_t first = 0; first < frames; first += LOUDNESS_STRETCH) {
        size_t end = first + LOUDNESS_STRETCH < frames ? first + LOUDNESS_STRETCH : frames;
        float energy = 0;
        for (size_t i = first; i < end; i++) {
            energy += samples[i] * samples[i];
        }
        loudest = fmaxf(loudest, energy);
    }
    return sqrtf(loudest / (float)(frames < LOUDNESS_STRETCH ? frames : LOUDNESS_STRETCH));
}

static khora_asset finish(khora_assets* assets, draft* sound, khora_result result, khora_error* error) {
    if (result != KHORA_OK) {
        khora_storage_release(sound->storage);
        return (khora_asset){};
    }
    for (int i = 0; i < 2 && sound->channels[i] != nullptr; i++) {
        float loudness = measure_loudness(sound->channels[i], sound->data.info.frames);
        sound->data.loudness = i == 0 ? loudness : fmaxf(sound->data.loudness, loudness);
    }
    void* data = khora_storage_copy(sound->storage, &sound->data, sizeof sound->data);
    return khora_store_put(assets, KHORA_ASSET_SOUND, nullptr, data, sound->storage, error);
}

static khora_result check_samples(const khora_sound* sound, khora_error* error) {
    if (sound->samples == nullptr || sound->frames == 0 || sound->channels < 0 || sound->sample_rate < 0) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "a sound needs samples, frames, and no negative field");
    }
    if (sound->sample_rate > KHORA_MAX_SAMPLE_RATE || sound->channels > KHORA_MAX_SOUND_CHANNELS ||
        sound->frames > KHORA_MAX_SOUND_FRAMES) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "a sound has at most %d frames of %d channels at %d Hz",
                          KHORA_MAX_SOUND_FRAMES, KHORA_MAX_SOUND_CHANNELS, KHORA_MAX_SAMPLE_RATE);
    }
    for (size_t i = 0; i < sound->frames * (size_t)sound->channels; i++) {
        if (!isfinite(sound->samples[i])) {
            return khora_fail(error, KHORA_ERROR_MISUSE, "sample %zu of the sound is not finite", i);
        }
    }
    return KHORA_OK;
}

khora_asset khora_sound_create(khora_assets* assets, const khora_sound* sound, khora_error* error) {
    khora_sound info = *sound;
    info.sample_rate = info.sample_rate != 0 ? info.sample_rate : 48000;
    info.channels = info.channels != 0 ? info.channels : 1;
    info.streams = false;
    if (check_samples(&info, error) != KHORA_OK) {
        return (khora_asset){};
    }
    khora_downmix downmix;
    khora_downmix_init(&downmix, info.channels, false);
    info.channels = info.channels > 1 ? 2 : 1;

    draft made = {};
    khora_result result = begin(assets, info, &made, error);
    if (result == KHORA_OK) {
        khora_downmix_apply(&downmix, sound->samples, info.frames, made.channels, 0);
    }
    return finish(assets, &made, result, error);
}

// The stated length of an MP3 file may be an estimate, so a small shortfall is no fault.
static khora_result decode(khora_sound_reader* reader, draft* sound, khora_error* error) {
    khora_sound* info = &sound->data.info;
    size_t stated = info->frames;
    khora_result result = khora_sound_reader_read(reader, sound->channels, 0, &info->frames, error);
    if (result == KHORA_OK && info->frames == 0) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "none of its samples can be decoded");
    }
    if (result == KHORA_OK && info->frames < stated - stated / 10) {
        khora_log(&sound->data.settings->logger, KHORA_LOG_WARNING, "%s: it ends after %zu of its %zu frames",
                  info->name, info->frames, stated);
    }
    return result;
}

static khora_asset load(khora_assets* assets, const char* path, khora_sound_loading loading, khora_error* error) {
    khora_sound info = {.name = path};
    khora_sound_reader* reader = khora_sound_reader_open(&assets->settings, path, &info, error);
    if (reader == nullptr) {
        return (khora_asset){};
    }
    bool is_long =
        info.frames > (size_t)info.sample_rate * LONGEST_DECODED_SECONDS || info.frames > LONGEST_DECODED_FRAMES;
    info.streams = loading == KHORA_SOUND_STREAMED || (loading == KHORA_SOUND_AUTOMATIC && is_long);

    draft made = {};
    khora_result result = begin(assets, info, &made, error);
    if (result == KHORA_OK && info.streams) {
        char key[KHORA_PATH_SIZE]; // Absolute, since the working folder may change before it plays.
        khora_file_key(&assets->settings, path, key);
        made.data.path = khora_storage_text(made.storage, key);
    } else if (result == KHORA_OK) {
        result = decode(reader, &made, error);
    }
    khora_sound_reader_close(reader);
    return finish(assets, &made, result, error);
}

khora_asset khora_sound_load(khora_assets* assets, const char* path, khora_sound_loading loading, khora_error* error) {
    khora_asset sound = load(assets, path, loading, error);
    if (sound.generation == 0 && error != nullptr) {
        khora_fail(error, error->code, "%s: %s", path, error->message);
    }
    return sound;
}

const khora_sound_data* khora_sound_find(const khora_assets* assets, khora_asset sound) {
    const khora_asset_record* record = khora_store_find(assets, KHORA_ASSET_SOUND, sound);
    return record != nullptr ? record->data : nullptr;
}

const khora_sound* khora_sound_get(const khora_assets* assets, khora_asset sound) {
    const khora_sound_data* data = khora_sound_find(assets, sound);
    return data != nullptr ? &data->info : nullptr;
}

bool khora_store_has_had_sounds(const khora_assets* assets) {
    return assets->tables[KHORA_ASSET_SOUND].count > 0;
}
