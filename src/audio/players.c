// One block of each voice: its ramps, its way through its sound, and its rows for the kernels.
#include "audio/mixer.h"

#include <string.h>

// A sound that ends on anything but zero decays from there over this many of its frames.
enum { TAIL = 64 };

constexpr float PRESENCE_RATE = 0.25f;  // For each block.
constexpr float QUIET_SAMPLE = 0.0025f; // Starting on one below this cannot be heard as a click.

// A stretch of samples that is read round and round: a whole sound, or a stream's ring.
typedef struct tape {
    const float* samples;
    size_t size;
    size_t index; // Of the voice's place. In a sound's tail it is past the end.
} tape;

static tape tape_of(const khora_part* part, const khora_player* player, int channel) {
    const khora_stream* stream = part->stream;
    if (stream != nullptr) {
        return (tape){stream->ring[channel], stream->size, (size_t)player->travelled & (stream->size - 1)};
    }
    return (tape){part->sound->channels[channel], part->sound->info.frames, (size_t)(player->place >> 32)};
}

static size_t frames_needed(const khora_player* player, uint64_t step, int blocks) {
    return (size_t)(((uint32_t)player->place + step * KHORA_AUDIO_BLOCK * (uint64_t)blocks) >> 32) + KHORA_OVERREAD;
}

// Copies `count` samples, starting `before` the voice's place.
static void splice(float* window, const khora_part* part, const khora_player* player, tape source, size_t before,
                   size_t count) {
    ptrdiff_t to_end = (ptrdiff_t)part->sound->info.frames - (ptrdiff_t)(player->place >> 32) + (ptrdiff_t)before;
    size_t recorded = count;
    if (!part->loops && to_end < (ptrdiff_t)count) {
        recorded = to_end > 0 ? (size_t)to_end : 0;
    }
    size_t index = (source.index + before * (source.size - 1)) % source.size;
    for (size_t done = 0; done < recorded; index = 0) {
        size_t run = recorded - done < source.size - index ? recorded - done : source.size - index;
        memcpy(window + done, source.samples + index, run * sizeof(float));
        done += run;
    }
    if (recorded < count) {
        float last = source.samples[(source.index + source.size + (size_t)to_end - before - 1) % source.size];
        for (size_t i = recorded; i < count; i++) {
            window[i] = last * khora_max(1 - (float)((ptrdiff_t)i - to_end + 1) / (float)TAIL, 0);
        }
    }
    for (size_t i = 0; !part->loops && i + (player->place >> 32) < before; i++) {
        window[i] = 0;
    }
}

// A sound at a far higher rate than the mix may hold ultrasound, which resampling would fold down to where it is
// heard. This splices it through a low-pass filter at half the mix's rate: a sinc under Blackman's window.
static void splice_filtered(khora_mixer* mixer, const khora_part* part, const khora_player* player, tape source,
                            size_t count) {
    int reach = (int)fmin(12 * player->step, (double)KHORA_FILTER_REACH);
    float weights[2 * KHORA_FILTER_REACH + 1];
    float sum = weights[reach] = 1;
    for (int i = 1; i <= reach; i++) {
        float angle = KHORA_PI * (float)i / (float)player->step;
        float cosine = cosf(KHORA_PI * (float)i / (float)reach);
        weights[reach + i] = weights[reach - i] = sinf(angle) / angle * (0.34f + cosine * (0.5f + 0.16f * cosine));
        sum += 2 * weights[reach + i];
    }
    for (int i = 0; i <= 2 * reach; i++) {
        weights[i] /= sum;
    }
    splice(mixer->window, part, player, source, (size_t)reach + 1, count + 2 * (size_t)reach);
    mixer->kernels.filter(mixer->window, count, weights, 2 * reach + 1);
}

static void flush_rows(khora_mixer* mixer) {
    for (int i = mixer->row_count; i < KHORA_ROWS_AT_ONCE; i++) {
        mixer->rows[i] = (khora_mix_row){.samples = mixer->rows[0].samples};
    }
    mixer->kernels.mix(mixer->rows, mixer->ears[0], mixer->ears[1]);
    mixer->row_count = 0;
}

// Most blocks of most voices are read where they lie, with no copy.
static inline void add_row(khora_mixer* mixer, const khora_part* part, const khora_player* player, uint64_t step,
                           int channel, khora_mix_row row, khora_resampler resampler) {
    tape source = tape_of(part, player, channel);
    size_t count = frames_needed(player, step, 1);
    bool filters = player->step > 1.5 && 2 * part->sound->info.sample_rate > 3 * mixer->sample_rate &&
                   resampler == KHORA_RESAMPLE_CUBIC;
    bool is_whole = !filters && source.index > 0 && source.index + count <= source.size &&
                    (part->loops || (player->place >> 32) + count <= part->sound->info.frames);
    if (filters) {
        splice_filtered(mixer, part, player, source, count + 1);
    } else if (!is_whole) {
        splice(mixer->window, part, player, source, 1, count + 1);
    }
    row.samples = is_whole ? source.samples + source.index : mixer->window + 1;
    if (step != KHORA_ONE_FRAME || (uint32_t)player->place != 0) {
        mixer->kernels.resample(row.samples, (uint32_t)player->place, step, resampler,
                                mixer->resampled[mixer->row_count]);
        row.samples = mixer->resampled[mixer->row_count];
    } else if (!is_whole) {
        row.samples = memcpy(mixer->resampled[mixer->row_count], row.samples, sizeof mixer->resampled[0]);
    }
    mixer->rows[mixer->row_count++] = row;
    if (mixer->row_count == KHORA_ROWS_AT_ONCE) {
        flush_rows(mixer);
    }
}

static khora_mix_row scaled(khora_mix_row row, float left, float right) {
    return (khora_mix_row){.from = {row.from[0] * left, row.from[1] * right},
                           .to = {row.to[0] * left, row.to[1] * right}};
}

static void add_channels(khora_mixer* mixer, const khora_part* part, const khora_player* player, uint64_t step,
                         khora_mix_row row, khora_resampler resampler) {
    for (int channel = 0; channel < part->sound->info.channels; channel++) {
        khora_mix_row share = row;
        if (part->sound->info.channels == 2) {
            share = part->placed ? scaled(row, 0.5f, 0.5f) : scaled(row, (float)(1 - channel), (float)channel);
        }
        add_row(mixer, part, player, step, channel, share, resampler);
    }
}

static void sound_block(khora_mixer* mixer, const khora_part* part, khora_player* player, uint64_t step,
                        khora_resampler resampler) {
    float level = player->fade * player->presence;
    khora_mix_row row = {.from = {player->heard[0], player->heard[1]},
                         .to = {player->gains[0] * level, player->gains[1] * level}};
    memcpy(player->heard, row.to, sizeof row.to);
    if (row.from[0] + row.from[1] + row.to[0] + row.to[1] == 0) {
        return;
    }
    if (resampler != mixer->resampler) {
        // The old one fades out as the new one fades in.
        add_channels(mixer, part, player, step, (khora_mix_row){.from = {row.from[0], row.from[1]}}, mixer->resampler);
        row = (khora_mix_row){.to = {row.to[0], row.to[1]}};
    }
    add_channels(mixer, part, player, step, row, resampler);
}

// A sound that starts from silence keeps its attack. Any other rises over its first block.
static void begin(const khora_part* part, khora_player* player) {
    float first = 0;
    for (int channel = 0; channel < part->sound->info.channels; channel++) {
        tape source = tape_of(part, player, channel);
        first = khora_max(first, fabsf(source.samples[source.index % source.size]));
    }
    bool keeps_attack = part->real && part->fade >= 1 && first < QUIET_SAMPLE;
    for (int ear = 0; ear < 2; ear++) {
        player->gains[ear] = part->gains[ear];
        player->heard[ear] = keeps_attack ? part->gains[ear] : 0;
    }
    player->presence = part->real ? 1 : 0;
    player->has_begun = true;
}

// Of the next two blocks, how many have their samples ready. With only one, the voice fades out while it still can.
static int blocks_ready(const khora_part* part, const khora_player* player, uint64_t step) {
    if (part->stream == nullptr) {
        return 2;
    }
    uint64_t ready = atomic_load(&part->stream->written) - player->travelled;
    return (ready >= frames_needed(player, step, 1) + KHORA_FILTER_REACH) +
           (ready >= frames_needed(player, step, 2) + KHORA_FILTER_REACH);
}

static void advance(const khora_part* part, khora_player* player, uint64_t step) {
    uint64_t length = (uint64_t)part->sound->info.frames << 32;
    uint64_t place = player->place + step * KHORA_AUDIO_BLOCK;
    player->travelled += (place >> 32) - (player->place >> 32);
    player->place = part->loops && place >= length ? place % length : place;
    player->has_ended = player->place >= length + TAIL * KHORA_ONE_FRAME;
    if (part->stream != nullptr) {
        atomic_store(&part->stream->read, player->travelled);
    }
}

static void play_block(khora_mixer* mixer, const khora_part* part, khora_player* player, khora_resampler resampler) {
    float gap = player->has_begun ? mixer->glide_gap : 0;
    player->step = part->step + (player->step - part->step) * gap;
    uint64_t step = (uint64_t)(int64_t)(player->step * (double)KHORA_ONE_FRAME + 0.25);
    int ready = blocks_ready(part, player, step);
    if (ready < 2 && player->has_begun && !part->paused) {
        atomic_fetch_add(&mixer->underruns, 1);
    }
    bool is_silent = player->heard[0] + player->heard[1] == 0;
    if (ready == 0 || (is_silent && (part->paused || ready == 1))) {
        player->presence = player->heard[0] = player->heard[1] = 0;
        player->has_ended = part->fade < 0;
        return;
    }
    if (!player->has_begun) {
        begin(part, player);
    }
    for (int ear = 0; ear < 2; ear++) {
        // The last of a glide is cut short, since one that is always renewed would sink into denormal numbers.
        float rest = (player->gains[ear] - part->gains[ear]) * gap;
        player->gains[ear] = part->gains[ear] + (fabsf(rest) > 1e-9f ? rest : 0);
    }
    float presence = player->presence + (part->real ? PRESENCE_RATE : -PRESENCE_RATE);
    player->presence = ready == 2 ? khora_clamp(presence, 0, 1) : 0;
    player->fade = khora_clamp(player->fade + part->fade, 0, 1);
    sound_block(mixer, part, player, step, resampler);
    advance(part, player, step);
    player->has_ended |= part->fade < 0 && player->fade == 0;
}

// An end is reported only after the last row has been mixed, since the frame may then free the sound.
static void report_progress(khora_mixer* mixer, const khora_score* score) {
    for (int i = 0; i < score->count; i++) {
        khora_voice voice = score->parts[i].voice;
        const khora_player* player = &mixer->players[voice.index];
        uint64_t frame = player->has_ended ? KHORA_VOICE_ENDED : player->place >> 32;
        atomic_store_explicit(&mixer->progress[voice.index].word, (uint64_t)voice.generation << 32 | frame,
                              memory_order_release);
    }
}

void khora_mixer_play(khora_mixer* mixer, const khora_score* score) {
    for (int i = 0; i < score->count; i++) {
        const khora_part* part = &score->parts[i];
        khora_player* player = &mixer->players[part->voice.index];
        if (player->generation != part->voice.generation) {
            *player = (khora_player){.generation = part->voice.generation,
                                     .place = (uint64_t)part->first_frame << 32,
                                     .has_ended = !part->loops && part->first_frame >= part->sound->info.frames};
        }
        if (!player->has_ended) {
            play_block(mixer, part, player, score->resampler);
        }
    }
    if (mixer->row_count > 0) {
        flush_rows(mixer);
    }
    report_progress(mixer, score);
}
