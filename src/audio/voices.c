// Starting, changing and stopping voices.
#include "audio/audio_state.h"

#include <float.h>

constexpr float SHORTEST_STOP = 0.010f; // Seconds.

float khora_decibels(float gain) {
    return gain > 0 ? 20 * log10f(gain) : -INFINITY;
}

float khora_gain_of(float decibels) {
    return decibels != 0 ? exp2f(decibels * 0.16609640474f) : 1;
}

static khora_result check_source(const khora_audio_source* source, const char* name, khora_error* error) {
    const struct {
        const char* name;
        float value;
        float low;
        float high;
    } fields[] = {
        {"decibels", source->decibels, -INFINITY, 60},
        {"pitch", source->pitch, 0, 1000},
        {"bus", (float)source->bus, 0, KHORA_MAX_BUSES - 1},
        {"pan", source->pan, -1, 1},
        {"priority", source->priority, -200, 200},
        {"start", source->start, 0, FLT_MAX},
        {"fade_in", source->fade_in, 0, FLT_MAX},
        {"distance_model", (float)source->distance_model, 0, KHORA_DISTANCE_NONE},
        {"near_distance", source->near_distance, 0, FLT_MAX},
        {"far_distance", source->far_distance, source->far_distance != 0 ? source->near_distance : 0, INFINITY},
        {"rolloff", source->rolloff, 0, FLT_MAX},
        {"outer_cone", source->outer_cone, 0, KHORA_PI},
        {"inner_cone", source->inner_cone, 0, source->outer_cone},
        {"outer_gain", source->outer_gain, 0, 1},
    };
    for (int i = 0; i < KHORA_COUNT(fields); i++) {
        if (!(fields[i].value >= fields[i].low && fields[i].value <= fields[i].high)) {
            return khora_fail(error, KHORA_ERROR_MISUSE, "cannot play \"%s\": its `%s` is %g, and not from %g to %g",
                              name, fields[i].name, fields[i].value, fields[i].low, fields[i].high);
        }
    }
    return KHORA_OK;
}

static void set_source(const khora_audio* audio, khora_voice_record* record, khora_audio_source source) {
    source.pitch = source.pitch != 0 ? source.pitch : 1;
    source.bus = source.bus != 0 ? source.bus : KHORA_BUS_EFFECTS;
    source.rolloff = source.rolloff != 0 ? source.rolloff : 1;
    if (source.near_distance == 0) {
        source.near_distance = source.far_distance != 0 ? khora_min(source.far_distance, 1) : 1;
    }
    if (source.far_distance == 0) {
        source.far_distance = source.distance_model == KHORA_DISTANCE_LINEAR ? 50 * source.near_distance : INFINITY;
    }
    const khora_sound_data* sound = record->part.sound;
    record->source = source;
    record->part.loops = source.loop;
    record->gain = khora_gain_of(source.decibels);
    record->importance = sound->loudness * khora_gain_of(source.priority);
    record->step = (double)source.pitch * sound->info.sample_rate / audio->desc.sample_rate;
}

static void set_pose(khora_voice_record* record, const khora_audio_pose* pose) {
    record->position = pose->position;
    record->velocity = pose->velocity;
    record->forward = pose->forward;
}

static khora_voice_record* find_voice(const khora_audio* audio, khora_voice voice) {
    if (audio->voices == nullptr || voice.index >= (uint32_t)audio->desc.max_voices) {
        return nullptr;
    }
    khora_voice_record* record = &audio->voices[voice.index];
    return record->in_use && record->part.voice.generation == voice.generation ? record : nullptr;
}

// The change for each block of a fade that lasts this long. The slowest still registers in a float.
static float fade_rate(const khora_audio* audio, float seconds) {
    return khora_clamp(KHORA_AUDIO_BLOCK / (khora_max(seconds, 1e-6f) * (float)audio->desc.sample_rate), 1e-6f, 1);
}

static uint32_t first_frame_of(const khora_audio_source* source, const khora_sound* sound) {
    double frame = round((double)source->start * sound->sample_rate);
    return (uint32_t)(source->loop ? fmod(frame, (double)sound->frames) : fmin(frame, (double)sound->frames));
}

static khora_result check_start(khora_audio* audio, const khora_audio_source* source, const khora_sound_data* sound,
                                khora_error* error) {
    if (audio->voice_count == audio->desc.max_voices) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "cannot play \"%s\": all %d voices are in use (max_voices)",
                          sound->info.name, audio->desc.max_voices);
    }
    khora_result result = check_source(source, sound->info.name, error);
    return result == KHORA_OK ? khora_audio_allocate(audio, error) : result;
}

khora_voice khora_voice_start(khora_audio* audio, const khora_audio_source* source, const khora_audio_pose* pose,
                              khora_error* error) {
    const khora_sound_data* sound = khora_sound_find(audio->desc.assets, source->sound);
    if (sound == nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "cannot play a handle that names no sound in this store");
        return (khora_voice){};
    }
    if (check_start(audio, source, sound, error) != KHORA_OK) {
        return (khora_voice){};
    }
    khora_part part = {.sound = sound,
                       .fade = fade_rate(audio, source->fade_in),
                       .first_frame = first_frame_of(source, &sound->info),
                       .placed = pose != nullptr};
    part.stream = sound->info.streams ? khora_stream_create(sound, part.first_frame, audio->desc.pool) : nullptr;
    if (sound->info.streams && part.stream == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "cannot play \"%s\": out of memory", sound->info.name);
        return (khora_voice){};
    }
    part.voice.index = audio->indices[audio->voice_count++];
    khora_voice_record* record = &audio->voices[part.voice.index];
    part.voice.generation = record->part.voice.generation % UINT32_MAX + 1;
    *record = (khora_voice_record){.part = part, .in_use = true};
    set_source(audio, record, *source);
    set_pose(record, pose != nullptr ? pose : &(khora_audio_pose){});
    khora_asset_retain(audio->desc.assets, source->sound);
    return part.voice;
}

void khora_free_voice(khora_audio* audio, int position) {
    uint32_t index = audio->indices[position];
    khora_voice_record* record = &audio->voices[index];
    khora_stream_destroy(record->part.stream);
    khora_asset_release(audio->desc.assets, record->source.sound);
    record->in_use = false;
    audio->indices[position] = audio->indices[--audio->voice_count];
    audio->indices[audio->voice_count] = index;
}

static khora_voice play_once(khora_audio* audio, khora_asset sound, const khora_audio_pose* pose) {
    khora_error error;
    khora_voice voice = khora_voice_start(audio, &(khora_audio_source){sound, .near_distance = 4}, pose, &error);
    if (voice.generation == 0) {
        khora_audio_complain(audio, &error);
    }
    return voice;
}

khora_voice khora_play_sound_at(khora_audio* audio, khora_asset sound, khora_vec3 position) {
    return play_once(audio, sound, &(khora_audio_pose){.position = position});
}

khora_voice khora_play_sound(khora_audio* audio, khora_asset sound) {
    return play_once(audio, sound, nullptr);
}

khora_result khora_voice_change(khora_audio* audio, khora_voice voice, const khora_audio_source* source,
                                khora_error* error) {
    khora_voice_record* record = find_voice(audio, voice);
    khora_result result = record != nullptr ? check_source(source, record->part.sound->info.name, error) : KHORA_OK;
    if (record != nullptr && result == KHORA_OK) {
        khora_audio_source changed = *source;
        changed.sound = record->source.sound;
        set_source(audio, record, changed);
    }
    return result;
}

void khora_voice_move(khora_audio* audio, khora_voice voice, const khora_audio_pose* pose) {
    khora_voice_record* record = find_voice(audio, voice);
    if (record != nullptr) {
        set_pose(record, pose);
    }
}

void khora_voice_stop(khora_audio* audio, khora_voice voice, float fade_seconds) {
    khora_voice_record* record = find_voice(audio, voice);
    if (record != nullptr) {
        record->part.fade = -fade_rate(audio, khora_max(fade_seconds, SHORTEST_STOP));
    }
}

khora_voice_state khora_read_voice(const khora_audio* audio, khora_voice voice) {
    const khora_voice_record* record = find_voice(audio, voice);
    uint32_t frame =
        record != nullptr ? khora_mixer_progress(audio->mixer, voice, record->part.first_frame) : KHORA_VOICE_ENDED;
    if (frame == KHORA_VOICE_ENDED) {
        return (khora_voice_state){};
    }
    const khora_sound* sound = &record->part.sound->info;
    return (khora_voice_state){.playing = true,
                               .is_virtual = !record->part.real && !record->part.paused,
                               .seconds = fmin(frame, (double)sound->frames) / sound->sample_rate};
}
