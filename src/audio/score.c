// From voices to a score: what reaches each ear, and which voices are worth mixing.
#include "audio/audio_state.h"

#include <string.h>

constexpr float HEAD_RADIUS = 0.1f;       // Within it a voice slides to the middle, where it has no direction.
constexpr float FASTEST_SHARE = 0.9f;     // Of the speed of sound, at which the Doppler formula breaks down.
constexpr float FAINTEST_HEARD = 1.0e-5f; // Under the last bit of 16-bit sound.
constexpr float LOUDEST_GAIN = 1.0e6f;
constexpr float INCUMBENT_BONUS = 1.25f; // Keeps two voices of about one loudness from changing places all the time.

static float distance_gain(const khora_audio_source* source, float distance) {
    float near = source->near_distance;
    float beyond = khora_clamp(distance, near, source->far_distance) - near;
    switch (source->distance_model) {
    case KHORA_DISTANCE_INVERSE:
        return near / (near + source->rolloff * beyond);
    case KHORA_DISTANCE_LINEAR:
        if (source->far_distance == near) {
            return distance <= near ? 1 : 0;
        }
        return khora_max(1 - source->rolloff * beyond / (source->far_distance - near), 0);
    case KHORA_DISTANCE_EXPONENTIAL:
        return powf(1 + beyond / near, -source->rolloff);
    default:
        return 1;
    }
}

// `away` points from the listener to the voice.
static float cone_gain(const khora_voice_record* record, khora_vec3 away) {
    const khora_audio_source* source = &record->source;
    khora_vec3 forward = khora_vec3_length(record->forward) > 0 ? record->forward : (khora_vec3){0, 0, -1};
    float along = -khora_vec3_dot(forward, away);
    float angle = khora_vec3_length(away) > 0 ? atan2f(khora_vec3_length(khora_vec3_cross(forward, away)), along) : 0;
    if (angle <= source->inner_cone) {
        return 1;
    }
    float share = (angle - source->inner_cone) / (source->outer_cone - source->inner_cone);
    return khora_lerp(1, source->outer_gain, khora_min(share, 1));
}

static float doppler_shift(const khora_ears* ears, khora_vec3 velocity, khora_vec3 away) {
    float approach = khora_vec3_dot(ears->velocity, away);
    float retreat = khora_vec3_dot(velocity, away) * ears->slowness;
    return (1 + khora_clamp(approach, -FASTEST_SHARE, FASTEST_SHARE)) /
           (1 + khora_clamp(retreat, -FASTEST_SHARE, FASTEST_SHARE));
}

// With `side` the sine of its angle from the middle, these are the cosine and sine of the equal-power law.
static void pan_point(float gain, float side, float gains[2]) {
    float half = 0.5f * khora_clamp(side, -1, 1);
    gains[0] = gain * sqrtf(0.5f - half);
    gains[1] = gain * sqrtf(0.5f + half);
}

static void place_part(const khora_ears* ears, const khora_voice_record* record, float gain, khora_part* part) {
    khora_vec3 offset = khora_vec3_subtract(record->position, ears->position);
    float distance = khora_vec3_length(offset);
    if (!isfinite(distance + record->velocity.x + record->velocity.y + record->velocity.z)) {
        part->gains[0] = part->gains[1] = 0;
        return;
    }
    khora_vec3 away = khora_vec3_scale(offset, 1 / khora_max(distance, HEAD_RADIUS));
    gain *= distance_gain(&record->source, distance);
    if (record->source.outer_cone > 0) {
        gain *= cone_gain(record, away);
    }
    pan_point(gain, khora_vec3_dot(away, ears->right), part->gains);
    if (!record->source.no_doppler) {
        part->step *= doppler_shift(ears, record->velocity, away);
    }
}

// Returns how loud the voice is.
static float write_part(const khora_audio* audio, const khora_voice_record* record, khora_part* part) {
    const khora_bus_effect* bus = &audio->bus_effects[record->source.bus];
    float gain = khora_min(record->gain * bus->gain, LOUDEST_GAIN);
    float pan = record->source.pan;
    *part = record->part;
    part->step = record->step * bus->pitch;
    part->paused = record->source.paused || bus->paused;
    if (part->placed) {
        place_part(&audio->ears, record, gain, part);
    } else if (part->sound->info.channels == 1) {
        pan_point(gain, sinf(pan * (KHORA_PI / 2)), part->gains);
    } else {
        part->gains[0] = gain * khora_min(1 - pan, 1);
        part->gains[1] = gain * khora_min(1 + pan, 1);
    }
    part->step = part->step < (double)KHORA_LONGEST_STEP ? part->step : (double)KHORA_LONGEST_STEP;
    float loudest = khora_max(part->gains[0], part->gains[1]);
    if (!(part->gains[0] + part->gains[1] > FAINTEST_HEARD * FAINTEST_HEARD)) {
        part->gains[0] = part->gains[1] = loudest = 0;
    }
    return part->paused ? 0 : loudest;
}

// Moves the `wanted` highest of the ranks, which all differ, to the front.
static void select_highest(uint64_t* ranks, int count, int wanted) {
    khora_random random = {};
    int low = 0;
    int high = count;
    while (low < wanted && wanted < high) {
        uint64_t pivot = ranks[low + khora_random_below(&random, high - low)];
        int above = low;
        for (int i = low; i < high; i++) {
            uint64_t rank = ranks[i];
            ranks[i] = ranks[above];
            ranks[above] = rank;
            above += rank > pivot;
        }
        if (above >= wanted) {
            high = above;
        } else {
            low = above;
        }
    }
}

// The bits of a positive float are in the same order as its value. Under them is the part's number.
static uint64_t rank_of(const khora_voice_record* record, float gain, int part) {
    float claim = gain * record->importance * (record->part.real ? INCUMBENT_BONUS : 1);
    uint32_t bits = 0;
    memcpy(&bits, &claim, sizeof bits);
    return (uint64_t)bits << 32 | (uint32_t)part;
}

static void make_faintest_virtual(khora_audio* audio, khora_score* score) {
    int wanted = audio->quality.real_voices;
    int audible = audio->audible_voices;
    audio->report.real_voices = wanted > 0 && wanted < audible ? wanted : audible;
    select_highest(audio->ranks, audible, audio->report.real_voices);
    for (int i = audio->report.real_voices; i < audible; i++) {
        khora_part* part = &score->parts[(uint32_t)audio->ranks[i]];
        part->real = false;
        audio->voices[part->voice.index].part.real = false;
    }
}

static void feed_stream(khora_audio* audio, khora_voice_record* record) {
    khora_error error;
    if (khora_stream_top_up(record->part.stream, &error) != KHORA_OK && record->part.fade > 0) {
        khora_audio_complain(audio, &error);
        khora_voice_stop(audio, record->part.voice, 0);
    }
    audio->report.streams++;
}

void khora_write_score(khora_audio* audio, khora_score* score) {
    int count = 0;
    int audible = 0;
    audio->report.streams = 0;
    for (int i = 0; i < audio->voice_count; i++) {
        khora_voice_record* record = &audio->voices[audio->indices[i]];
        if (khora_mixer_progress(audio->mixer, record->part.voice, 0) == KHORA_VOICE_ENDED) {
            // The frame never waits for a stream's job.
            if (record->part.stream == nullptr || khora_stream_is_idle(record->part.stream)) {
                khora_free_voice(audio, i--);
            }
            continue;
        }
        if (record->part.stream != nullptr) {
            feed_stream(audio, record);
        }
        khora_part* part = &score->parts[count];
        float gain = write_part(audio, record, part);
        part->real = gain * part->sound->loudness > FAINTEST_HEARD;
        if (part->real) {
            audio->ranks[audible++] = rank_of(record, gain, count);
        }
        record->part.real = part->real;
        record->part.paused = part->paused;
        count++;
    }
    score->count = audio->report.voices = count;
    audio->audible_voices = audible;
    make_faintest_virtual(audio, score);
}
