// A sound as the store keeps it, and the files that sounds are read from and written to.
#pragma once

#include "assets/files.h"

#include <khora/sound.h>

// It never changes, so any thread may read it for as long as the sound is held.
typedef struct khora_sound_data {
    khora_sound info;
    const float* channels[2]; // Null if it streams.
    float loudness;           // The root mean square of its loudest stretch.
    const char* path;         // For a stream.
    const khora_asset_settings* settings;
} khora_sound_data;

// Null if the handle names no sound.
const khora_sound_data* khora_sound_find(const khora_assets* assets, khora_asset sound);

bool khora_store_has_had_sounds(const khora_assets* assets);

// The shares of each channel that go to the left and to the right.
typedef struct khora_downmix {
    int channels;
    float shares[KHORA_MAX_SOUND_CHANNELS][2];
} khora_downmix;

// For channels in WAV's order, or in Vorbis's.
void khora_downmix_init(khora_downmix* downmix, int channels, bool vorbis_order);

// `speaker` is 'L', 'R', 'C', 'l' or 'r' (to the side or behind), or '-' for one that is left out.
void khora_downmix_place(khora_downmix* downmix, int channel, char speaker);

// Splits interleaved frames into `channels`, from `offset` on. A sample that is not a number becomes 0.
void khora_downmix_apply(const khora_downmix* downmix, const float* samples, size_t frames, float* const* channels,
                         size_t offset);

// The functions below are for one thread at a time for each file. Their messages leave its name to the caller.

typedef struct khora_sound_reader khora_sound_reader;

// Sets the rate, length and stored channels in `info`. A length that is there already saves counting the frames of a
// file that states none. Null on failure.
khora_sound_reader* khora_sound_reader_open(const khora_asset_settings* settings, const char* path, khora_sound* info,
                                            khora_error* error);
void khora_sound_reader_close(khora_sound_reader* reader);
khora_result khora_sound_reader_seek(khora_sound_reader* reader, size_t frame, khora_error* error);

// Decodes into `channels`, from `offset` on. It lowers `*frames` if the file ends sooner.
khora_result khora_sound_reader_read(khora_sound_reader* reader, float* const* channels, size_t offset, size_t* frames,
                                     khora_error* error);

// A stereo WAV file of 16-bit PCM, which is valid after every write. An earlier file stays until the first.
typedef struct khora_sound_writer khora_sound_writer;

khora_sound_writer* khora_sound_writer_open(const khora_allocator* allocator, const char* path, int sample_rate,
                                            khora_error* error);
khora_result khora_sound_writer_write(khora_sound_writer* writer, const float* samples, size_t frames,
                                      khora_error* error);
khora_result khora_sound_writer_close(khora_sound_writer* writer, khora_error* error);
