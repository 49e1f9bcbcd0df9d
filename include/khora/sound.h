// Sounds: assets made from files or from samples. The rules of asset_store.h apply.
#pragma once

#include <khora/asset_store.h>

KHORA_BEGIN_DECLARATIONS

#define KHORA_MAX_SAMPLE_RATE 768000
#define KHORA_MAX_SOUND_CHANNELS 256
#define KHORA_MAX_SOUND_FRAMES 2000000000 ///< Over 11 hours at 48 kHz.

/// A frame is one sample for each channel. A stored sound is mono or stereo: more channels are mixed down.
typedef struct khora_sound {
    const char* name;
    int sample_rate; ///< Default 48,000.
    int channels;    ///< Default 1. Two or more are in WAV's order: left, right, centre, bass, rear left and so on.
    size_t frames;
    const float* samples; ///< Interleaved, with full scale at 1. Null in a stored sound.
    bool streams;         ///< Output: it is decoded while it plays.
} khora_sound;

typedef enum khora_sound_loading {
    KHORA_SOUND_AUTOMATIC, ///< Streams a sound that is longer than 10 seconds, or than 2 million frames.
    KHORA_SOUND_DECODED,   ///< All of it now, within the store's `limits.decoded_size`.
    KHORA_SOUND_STREAMED,  ///< Each voice opens the file again and keeps a few seconds of it.
} khora_sound_loading;

/// A sound with a copy of the samples, which must be finite. The caller holds it. Zero on failure.
KHORA_API khora_asset khora_sound_create(khora_assets* assets, const khora_sound* sound, khora_error* error);

/// Loads WAV, FLAC, Ogg Vorbis, Opus, MP3, AIFF or anything else that libsndfile reads, whatever the file's extension.
/// The caller holds the result. Zero on failure, with a message that names the file.
KHORA_API khora_asset khora_sound_load(khora_assets* assets, const char* path, khora_sound_loading loading,
                                       khora_error* error);

/// What is known of a sound, or null if the handle names none.
KHORA_API const khora_sound* khora_sound_get(const khora_assets* assets, khora_asset sound);

KHORA_END_DECLARATIONS
