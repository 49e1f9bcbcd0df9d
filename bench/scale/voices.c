// Voices, streams and sound files. A frame includes the mixing of its 800 samples.
#include "scale.h"

#include <glob.h>
#include <stdio.h>

enum { RATE = 44100, MIXED_IN_A_FRAME = 800, FRAMES = 60 };

static void play_frames(const stage* s, int count, const khora_entity* moving, int moving_count) {
    float mix[2 * MIXED_IN_A_FRAME] = {};
    for (int frame = 0; frame < count; frame++) {
        for (int i = 0; i < moving_count; i++) {
            khora_transform_edit(s->world, moving[i])->position.x += 0.05f;
        }
        run_frames(s, 1);
        khora_audio_mix(s->audio, mix, MIXED_IN_A_FRAME);
    }
}

static void run_voices(trial* t) {
    stage s = open_stage(t);
    static float samples[RATE];
    for (int i = 0; i < RATE; i++) {
        samples[i] = khora_random_between(&s.random, -0.1f, 0.1f);
    }
    khora_sound noise = {.sample_rate = RATE, .frames = RATE, .samples = samples};
    khora_audio_source source = {khora_sound_create(s.assets, &noise, nullptr), .loop = true};
    khora_entity* sources = make_entity_list(t->count);
    begin_step(t);
    for (int i = 0; i < t->count; i++) {
        source.pitch = khora_random_between(&s.random, 0.7f, 1.5f);
        source.decibels = khora_random_between(&s.random, -12, 0);
        khora_transform place = {.position = place_in_square(i, t->count, 2, 1)};
        sources[i] = KHORA_ENTITY(s.world, khora_transform_value(&place), khora_audio_source_value(&source));
    }
    play_frames(&s, 1, nullptr, 0);
    end_step(t, "start", 1);
    play_frames(&s, FRAMES, sources, t->count);
    end_step(t, "frame", FRAMES);
    bench_require(khora_read_audio(s.audio).real_voices == t->count, "all are mixed");
    require_ok(khora_pin(s.runtime, "audio", "SpatialMixing@32-cubic", nullptr));
    play_frames(&s, 10, sources, t->count);
    begin_step(t);
    play_frames(&s, FRAMES, sources, t->count);
    end_step(t, "frame, 32 mixed", FRAMES);
    bench_require(khora_read_audio(s.audio).real_voices == 32, "32 are mixed");
}

// In real time, since the streams are decoded in the background.
static void run_streams(trial* t) {
    char path[2048];
    if (!bench_data_path(path, sizeof path, "game/music/acoustic_guitar.ogg")) {
        return;
    }
    stage s = open_stage(t);
    khora_audio_source source = {khora_sound_load(s.assets, path, KHORA_SOUND_STREAMED, nullptr), .loop = true};
    t->counts_cpu_time = true;
    for (int second = 0; second < 2; second++) {
        begin_step(t);
        for (int i = 0; second == 0 && i < t->count; i++) {
            source.start = khora_random_between(&s.random, 0, 5);
            bench_require(khora_voice_start(s.audio, &source, nullptr, nullptr).generation != 0, "the stream starts");
        }
        for (int frame = 0; frame < FRAMES; frame++) {
            play_frames(&s, 1, nullptr, 0);
            khora_runtime_pace(s.runtime);
        }
        end_step(t, second == 0 ? "CPU in first second" : "CPU in next second", 1);
    }
    bench_require(khora_read_audio(s.audio).streams == t->count, "all stream");
}

static void run_sound_files(trial* t) {
    char root[2048];
    if (!bench_data_path(root, sizeof root, "game")) {
        return;
    }
    char wanted[4096];
    snprintf(wanted, sizeof wanted, "%s/*/sounds/*.ogg", root);
    glob_t found;
    bench_require(glob(wanted, 0, nullptr, &found) == 0, wanted);
    stage s = open_stage(t);
    begin_step(t);
    for (size_t i = 0; i < found.gl_pathc * (size_t)t->count; i++) {
        const char* path = found.gl_pathv[i % found.gl_pathc];
        bench_require(khora_sound_load(s.assets, path, KHORA_SOUND_AUTOMATIC, nullptr).generation != 0, path);
    }
    end_step(t, "load", 1);
    globfree(&found);
}

const scale_case voice_cases[] = {
    {"voices", 300, "moving sources, each at its own pitch", run_voices},
    {"streams", 4, "streams of Ogg Vorbis", run_streams},
    {"sound-files", 1, "copy of the sound effects of two games", run_sound_files},
    {0},
};
