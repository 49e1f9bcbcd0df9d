// The mixer: all that runs on the device's clock, and the one seam between it and the frame.
//
// The frame writes a score, with a part for each voice, and publishes it through a triple buffer. The mixer plays the
// latest, and answers through one atomic word for each voice. Neither ever waits for the other.
#pragma once

#include "audio/kernels.h"
#include "audio/limiter.h"
#include "audio/stream.h"

// What a voice should be doing.
typedef struct khora_part {
    const khora_sound_data* sound; // This and `stream` stay valid until the mixer reports the voice's end.
    khora_stream* stream;
    khora_voice voice;
    double step;    // Frames of the sound for each frame of the mix.
    float gains[2]; // To the left and right ears.
    float fade;     // The change in its fade for each block: negative once it has been stopped.
    uint32_t first_frame;
    bool loops;
    bool paused;
    bool real;
    bool placed; // Both channels of a stereo sound then come from one point.
} khora_part;

typedef struct khora_score {
    khora_part* parts;
    int count;
    int glide_blocks;
    khora_resampler resampler;
} khora_score;

// What a voice is doing.
typedef struct khora_player {
    uint64_t place;
    uint64_t travelled; // Whole frames since it started, over all its loops.
    double step;
    float gains[2];
    float heard[2]; // The gains at the end of the last block, with both fades.
    float fade;
    float presence; // A quick fade, for pausing and for going virtual.
    uint32_t generation;
    bool has_begun;
    bool has_ended;
} khora_player;

// Frames of its sound that a voice can need for one block.
enum {
    KHORA_WINDOW_SIZE =
        KHORA_AUDIO_BLOCK * KHORA_LONGEST_STEP + KHORA_OVERREAD + 2 * KHORA_FILTER_REACH + KHORA_FILTER_BATCH + 2
};

typedef struct khora_progress {
    _Atomic uint64_t word; // A voice's generation, above the frame that it has reached.
} khora_progress;

// In place of a frame: the voice has ended.
constexpr uint32_t KHORA_VOICE_ENDED = UINT32_MAX;

typedef struct khora_mixer {
    alignas(64) float ears[2][KHORA_AUDIO_BLOCK];
    float resampled[KHORA_ROWS_AT_ONCE][KHORA_AUDIO_BLOCK];
    float output[2 * KHORA_AUDIO_BLOCK];
    float window[KHORA_WINDOW_SIZE];
    khora_mix_row rows[KHORA_ROWS_AT_ONCE];
    int row_count;
    size_t output_left; // Frames at the end of `output` that have yet to be taken.
    khora_kernels kernels;
    khora_limiter limiter;
    khora_player* players;
    int sample_rate;
    int playing;     // The score that the mixer has.
    int glide_left;  // Blocks.
    float glide_gap; // The share of the way to the score's values that is left after this block.
    khora_resampler resampler;

    // Shared.
    alignas(64) khora_score scores[3];
    atomic_int spare; // The score that neither side has, and whether it is new.
    khora_progress* progress;
    _Atomic uint64_t frames;
    _Atomic uint64_t underruns;
    _Atomic float load;

    int drafting; // The score that the frame has.
} khora_mixer;

// For the frame.

khora_mixer* khora_mixer_create(const khora_audio_desc* desc);
void khora_mixer_destroy(khora_mixer* mixer, const khora_allocator* allocator);

// The score to write, all of it, and then to publish.
khora_score* khora_mixer_draft(khora_mixer* mixer);
void khora_mixer_publish(khora_mixer* mixer);

// The frame of its sound that a voice has reached, KHORA_VOICE_ENDED, or `otherwise` if the mixer has not seen it yet.
static inline uint32_t khora_mixer_progress(const khora_mixer* mixer, khora_voice voice, uint32_t otherwise) {
    uint64_t progress = atomic_load_explicit(&mixer->progress[voice.index].word, memory_order_acquire);
    return progress >> 32 == voice.generation ? (uint32_t)progress : otherwise;
}

// For one mixing thread at a time.

// Writes interleaved frames.
void khora_mixer_run(khora_mixer* mixer, float* samples, size_t frames);

// Adds a block of every part to the ears.
void khora_mixer_play(khora_mixer* mixer, const khora_score* score);
