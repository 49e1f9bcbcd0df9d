// The audio as a whole: its life, its buses and its commits.
#include "audio/audio_state.h"

#include <string.h>

constexpr double SHORTEST_GLIDE = 0.010;
constexpr double LONGEST_GLIDE = 0.100;

enum { MOST_VOICES = 1000000 };

static const char* find_fault(const khora_audio_desc* desc) {
    if (desc->assets == nullptr) {
        return "it needs `assets`";
    }
    if ((unsigned)desc->output > KHORA_AUDIO_MANUAL) {
        return "`output` is none of its three kinds";
    }
    if (desc->sample_rate < 8000 || desc->sample_rate > 192000) {
        return "`sample_rate` must be from 8,000 to 192,000";
    }
    if (desc->max_voices < 1 || desc->max_voices > MOST_VOICES) {
        return "`max_voices` must be from 1 to a million";
    }
    if (!(desc->speed_of_sound > 0)) {
        return "`speed_of_sound` must be positive";
    }
    return desc->record_path != nullptr && desc->output == KHORA_AUDIO_MANUAL ? "a manual mix cannot be recorded"
                                                                              : nullptr;
}

static void update_bus_effects(khora_audio* audio) {
    for (int i = 0; i < KHORA_MAX_BUSES; i++) {
        const khora_audio_bus* bus = &audio->buses[i];
        khora_bus_effect above = i > 0 ? audio->bus_effects[bus->parent] : (khora_bus_effect){1, 1, false};
        audio->bus_effects[i] = (khora_bus_effect){.gain = above.gain * khora_gain_of(bus->decibels),
                                                   .pitch = above.pitch * (bus->pitch != 0 ? bus->pitch : 1),
                                                   .paused = above.paused || bus->paused};
    }
}

khora_audio* khora_audio_create(const khora_audio_desc* desc, khora_error* error) {
    khora_audio_desc filled = desc != nullptr ? *desc : (khora_audio_desc){};
    filled.sample_rate = filled.sample_rate != 0 ? filled.sample_rate : 48000;
    filled.max_voices = filled.max_voices != 0 ? filled.max_voices : 4096;
    filled.speed_of_sound = filled.speed_of_sound != 0 ? filled.speed_of_sound : 343;
    const char* fault = find_fault(&filled);
    if (fault != nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "cannot create audio: %s", fault);
        return nullptr;
    }
    khora_audio* audio = khora_allocate(&filled.allocator, 1, sizeof *audio);
    if (audio == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for audio");
        return nullptr;
    }
    audio->desc = filled;
    audio->output = khora_output_create(&audio->desc, error);
    audio->desc.record_path = nullptr; // The output has its own copy.
    update_bus_effects(audio);
    khora_set_listener(audio, &(khora_audio_pose){});

    // The host's thread may mix at any time, so its mixer cannot wait to be needed.
    if (audio->output == nullptr ||
        (filled.output == KHORA_AUDIO_MANUAL && khora_audio_allocate(audio, error) != KHORA_OK)) {
        khora_audio_destroy(audio);
        return nullptr;
    }
    return audio;
}

static void release_tables(khora_audio* audio) {
    const khora_allocator* allocator = &audio->desc.allocator;
    khora_mixer_destroy(audio->mixer, allocator);
    khora_release(allocator, audio->voices);
    khora_release(allocator, audio->indices);
    khora_release(allocator, audio->ranks);
    audio->mixer = nullptr;
    audio->voices = nullptr;
    audio->indices = nullptr;
    audio->ranks = nullptr;
}

khora_result khora_audio_allocate(khora_audio* audio, khora_error* error) {
    if (audio->mixer != nullptr) {
        return KHORA_OK;
    }
    const khora_allocator* allocator = &audio->desc.allocator;
    size_t count = (size_t)audio->desc.max_voices;
    audio->mixer = khora_mixer_create(&audio->desc);
    audio->voices = khora_allocate(allocator, count, sizeof *audio->voices);
    audio->indices = khora_allocate(allocator, count, sizeof *audio->indices);
    audio->ranks = khora_allocate(allocator, count, sizeof *audio->ranks);
    if (audio->mixer == nullptr || audio->voices == nullptr || audio->indices == nullptr || audio->ranks == nullptr) {
        release_tables(audio);
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for %zu voices", count);
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    for (uint32_t i = 0; i < count; i++) {
        audio->indices[i] = i;
    }
    return KHORA_OK;
}

khora_result khora_audio_finish(khora_audio* audio, khora_error* error) {
    khora_result result = khora_output_finish(audio->output, error);
    while (audio->voice_count > 0) {
        khora_free_voice(audio, 0);
    }
    if (audio->mixer != nullptr) {
        khora_write_score(audio, khora_mixer_draft(audio->mixer));
        khora_mixer_publish(audio->mixer);
    }
    return result;
}

void khora_audio_destroy(khora_audio* audio) {
    if (audio == nullptr) {
        return;
    }
    khora_error error;
    if (audio->output != nullptr && khora_audio_finish(audio, &error) != KHORA_OK) {
        khora_log(&audio->desc.logger, KHORA_LOG_ERROR, "%s", error.message);
    }
    khora_output_destroy(audio->output);
    release_tables(audio);
    khora_allocator allocator = audio->desc.allocator;
    khora_release(&allocator, audio->world.emitters);
    khora_release(&allocator, audio->world.emitter_of);
    khora_release(&allocator, audio);
}

void khora_audio_complain(khora_audio* audio, const khora_error* error) {
    uint64_t count = ++audio->complaints;
    if (count <= 8 || (count & (count - 1)) == 0) {
        khora_log(&audio->desc.logger, KHORA_LOG_WARNING, "%s", error->message);
    }
}

khora_result khora_set_audio_bus(khora_audio* audio, int bus, const khora_audio_bus* settings, khora_error* error) {
    if (bus < 0 || bus >= KHORA_MAX_BUSES) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "there is no bus %d: the last is %d", bus, KHORA_MAX_BUSES - 1);
    }
    if (settings->parent < 0 || (settings->parent >= bus && settings->parent != KHORA_BUS_MASTER)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "the parent of bus %d must have a lower number", bus);
    }
    if (!(settings->decibels <= 60 && settings->pitch >= 0 && isfinite(settings->pitch))) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "bus %d needs at most 60 decibels and a positive pitch", bus);
    }
    audio->buses[bus] = *settings;
    update_bus_effects(audio);
    return KHORA_OK;
}

khora_audio_bus khora_read_audio_bus(const khora_audio* audio, int bus) {
    return bus >= 0 && bus < KHORA_MAX_BUSES ? audio->buses[bus] : (khora_audio_bus){};
}

void khora_set_listener(khora_audio* audio, const khora_audio_pose* pose) {
    khora_vec3 forward = khora_vec3_length(pose->forward) > 0 ? pose->forward : (khora_vec3){0, 0, -1};
    khora_vec3 up = khora_vec3_length(pose->up) > 0 ? pose->up : (khora_vec3){0, 1, 0};
    khora_vec3 velocity = isfinite(khora_vec3_length(pose->velocity)) ? pose->velocity : (khora_vec3){};
    float slowness = 1 / audio->desc.speed_of_sound;
    audio->ears = (khora_ears){.position = pose->position,
                               .velocity = khora_vec3_scale(velocity, slowness),
                               .right = khora_quat_rotate(khora_quat_look(forward, up), (khora_vec3){1, 0, 0}),
                               .slowness = slowness};
}

void khora_set_audio_quality(khora_audio* audio, khora_audio_quality quality) {
    audio->quality = quality;
}

khora_result khora_audio_commit(khora_audio* audio, double seconds, khora_error* error) {
    bool starts = khora_output_is_wanted(audio->output);
    if (starts && khora_audio_allocate(audio, error) != KHORA_OK) {
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    if (audio->mixer == nullptr) {
        return KHORA_OK;
    }
    khora_output_note_commit(audio->output, fmin(fmax(seconds, 0), LONGEST_GLIDE));
    khora_score* score = khora_mixer_draft(audio->mixer);
    double glide = fmin(fmax(seconds, SHORTEST_GLIDE), LONGEST_GLIDE);
    score->glide_blocks = (int)ceil(glide * audio->desc.sample_rate / KHORA_AUDIO_BLOCK);
    score->resampler = audio->quality.resampler;
    khora_write_score(audio, score);
    khora_mixer_publish(audio->mixer);
    return starts ? khora_output_start(audio->output, audio->mixer, error) : KHORA_OK;
}

void khora_audio_mix(khora_audio* audio, float* samples, size_t frames) {
    if (audio->desc.output == KHORA_AUDIO_MANUAL) {
        khora_mixer_run(audio->mixer, samples, frames);
    } else {
        memset(samples, 0, 2 * frames * sizeof(float));
    }
}

khora_audio_report khora_read_audio(const khora_audio* audio) {
    khora_audio_report report = audio->report;
    report.has_device = khora_output_has_device(audio->output);
    if (audio->mixer != nullptr) {
        report.load = atomic_load(&audio->mixer->load);
        report.frames = atomic_load(&audio->mixer->frames);
        report.underruns = atomic_load(&audio->mixer->underruns);
    }
    return report;
}
