// Sound files, decoded and streamed.
#include "rig.h"

#include <stdio.h>
#include <string.h>

// 16-bit PCM in which one channel has a 441 Hz tone at half of full scale.
static void write_wav(const char* path, uint32_t rate, uint32_t channels, uint32_t frames, uint32_t sounding) {
    uint32_t bytes = frames * channels * 2;
    const uint32_t header[] = {0x46464952,
                               36 + bytes,
                               0x45564157,
                               0x20746d66,
                               16,
                               1 | channels << 16,
                               rate,
                               rate * channels * 2,
                               channels * 2 | 16U << 16,
                               0x61746164,
                               bytes};
    FILE* file = fopen(path, "wb");
    assert_non_null(file);
    fwrite(header, sizeof header, 1, file);
    for (uint32_t i = 0; i < frames * channels; i++) {
        uint32_t frame = i / channels;
        int16_t sample = (int16_t)(i % channels == sounding ? lround(16384 * sin(TURN * 441 * frame / rate)) : 0);
        fwrite(&sample, sizeof sample, 1, file);
    }
    fclose(file);
}

static void any_rate_and_layout_plays(void** state) {
    rig* test = *state;
    const struct {
        uint32_t rate;
        uint32_t channels;
        uint32_t sounding;
        double gains[2];
    } cases[] = {{11025, 1, 0, {HALF_POWER, HALF_POWER}}, {96000, 2, 1, {0, 1}},
                 {44100, 6, 2, {HALF_POWER, HALF_POWER}}, {44100, 6, 3, {0, 0}},
                 {48000, 6, 4, {HALF_POWER, 0}},          {22050, 18, 17, {0, 1.0 / 3}}};
    for (int c = 0; c < KHORA_COUNT(cases); c++) {
        write_wav(test->path, cases[c].rate, cases[c].channels, cases[c].rate / 4, cases[c].sounding);
        khora_play_sound(test->audio, khora_sound_load(test->assets, test->path, KHORA_SOUND_AUTOMATIC, nullptr));
        rig_take(test);
        for (int i = 200; i < 11000; i++) {
            double tone = 0.5 * sin(TURN * 441 * (i - KHORA_AUDIO_DELAY) / RATE);
            assert_near(test->out[i][0], tone * cases[c].gains[0], 5e-4);
            assert_near(test->out[i][1], tone * cases[c].gains[1], 5e-4);
        }
        assert_near(test->out[TAKE - 1][0], 0, 0);
    }
}

// Each take is 341 ms without a frame.
static void expect_stream_to_match(rig* test, const char* path, khora_audio_source source, int takes) {
    uint64_t hashes[2] = {};
    khora_pool* pool = khora_pool_create(&(khora_pool_desc){.threads = 1}, nullptr);
    for (int streams = 0; streams < 2; streams++) {
        rig_configure(test, (khora_audio_desc){.output = KHORA_AUDIO_MANUAL, .pool = pool});
        source.sound =
            khora_sound_load(test->assets, path, streams ? KHORA_SOUND_STREAMED : KHORA_SOUND_DECODED, nullptr);
        khora_voice voice = rig_start(test, source, nullptr);
        for (int take = 0; take < takes; take++) {
            rig_take(test);
            size_t skipped = take == 0 ? KHORA_AUDIO_BLOCK : 0; // A stream has no sample from before its start.
            hashes[streams] = khora_hash(hashes[streams], test->out + skipped, (TAKE - skipped) * sizeof test->out[0]);
        }
        assert_int_equal(khora_read_voice(test->audio, voice).playing, source.loop);
        assert_int_equal(khora_read_audio(test->audio).underruns, 0);
        khora_audio_finish(test->audio, nullptr);
    }
    khora_pool_destroy(pool);
    assert_int_equal(hashes[0], hashes[1]);
}

static void a_stream_sounds_as_the_decoded_file(void** state) {
    rig* test = *state;
    write_wav(test->path, 44100, 2, 150001, 0);
    expect_stream_to_match(test, test->path, (khora_audio_source){.pitch = 1.3f, .loop = true, .start = 1}, 20);
    expect_stream_to_match(test, test->path, (khora_audio_source){}, 12);
}

static void real_files_load_and_stream(void** state) {
    rig* test = *state;
    char paths[2][1024];
    test_data_path(paths[0], sizeof paths[0], "game/wav/jump.wav");
    test_data_path(paths[1], sizeof paths[1], "game/music/acoustic_guitar.ogg");
    const khora_sound* jump =
        khora_sound_get(test->assets, khora_sound_load(test->assets, paths[0], KHORA_SOUND_AUTOMATIC, nullptr));
    assert_true(jump->sample_rate == 44100 && jump->channels == 1 && !jump->streams);
    expect_stream_to_match(test, paths[1], (khora_audio_source){.loop = true, .pitch = 2}, 40);
}

// Only frames feed a stream, and here there is just one.
static void a_stream_outlasts_a_stall_of_half_a_second(void** state) {
    rig* test = *state;
    write_wav(test->path, RATE, 1, RATE, 0);
    khora_asset sound = khora_sound_load(test->assets, test->path, KHORA_SOUND_STREAMED, nullptr);
    rig_start(test, (khora_audio_source){sound, .pitch = 2, .loop = true}, nullptr);
    rig_take(test);
    khora_audio_mix(test->audio, (float*)test->out, RATE / 2 - TAKE);
    assert_int_equal(khora_read_audio(test->audio).streams, 1);
    assert_int_equal(khora_read_audio(test->audio).underruns, 0);
    assert_int_equal(khora_read_audio(test->audio).real_voices, 1);
}

static void a_starved_stream_fades_and_resumes(void** state) {
    rig* test = *state;
    write_wav(test->path, 8000, 1, 8000 * 11, 0);
    khora_asset sound = khora_sound_load(test->assets, test->path, KHORA_SOUND_AUTOMATIC, nullptr);
    assert_true(khora_sound_get(test->assets, sound)->streams);
    khora_voice voice = khora_play_sound(test->audio, sound);
    rig_take(test);
    for (int take = 0; take < 15; take++) {
        khora_audio_mix(test->audio, (float*)test->out, TAKE);
        for (int i = 1; i < TAKE; i++) {
            assert_true(fabsf(test->out[i][0] - test->out[i - 1][0]) < 0.025f);
        }
    }
    assert_true(khora_read_audio(test->audio).underruns > 0);
    assert_true(khora_read_voice(test->audio, voice).seconds < 4.1);
    rig_take(test);
    assert_near(rig_hertz(test), 441, 0.05);
}

static void bad_files_are_named(void** state) {
    rig* test = *state;
    const char* const paths[] = {test->path, "no such sound.ogg", "."};
    for (int i = 0; i < KHORA_COUNT(paths); i++) {
        assert_int_equal(khora_sound_load(test->assets, paths[i], KHORA_SOUND_AUTOMATIC, &test->error).generation, 0);
        assert_int_equal(strncmp(test->error.message, paths[i], strlen(paths[i])), 0);
    }
    write_wav(test->path, 1000000, 1, 10, 0);
    khora_sound_load(test->assets, test->path, KHORA_SOUND_AUTOMATIC, &test->error);
    assert_int_equal(test->error.code, KHORA_ERROR_LIMIT);

    write_wav(test->path, 8000, 1, 100, 0);
    khora_asset sound = khora_sound_load(test->assets, test->path, KHORA_SOUND_STREAMED, nullptr);
    remove(test->path);
    khora_voice voice = khora_play_sound(test->audio, sound);
    rig_take(test);
    rig_take(test);
    assert_false(khora_read_voice(test->audio, voice).playing);
    assert_int_equal(test_log_count(&test->log, test->path), 1);
}

static void any_allocation_may_fail(void** state) {
    rig* test = *state;
    write_wav(test->path, 8000, 2, 1000, 0);
    for (long failing = 1; failing < 24; failing++) {
        rig_configure(test, (khora_audio_desc){.clock = khora_manual_clock(&(int64_t){0})});
        test->allocator.fail_at = test->allocator.calls + failing;
        for (int loading = KHORA_SOUND_DECODED; loading <= KHORA_SOUND_STREAMED; loading++) {
            khora_play_sound(test->audio,
                             khora_sound_load(test->assets, test->path, (khora_sound_loading)loading, nullptr));
        }
        khora_audio_commit(test->audio, 0, nullptr);
        assert_true(khora_read_audio(test->audio).voices >= 1);
        test->allocator.fail_at = 0;
        khora_audio_destroy(test->audio);
        test->audio = nullptr;
    }
}

int run_file_tests() {
    const struct CMUnitTest files[] = {
        RIG_TEST(any_rate_and_layout_plays),
        RIG_TEST(a_stream_sounds_as_the_decoded_file),
        RIG_TEST(real_files_load_and_stream),
        RIG_TEST(a_stream_outlasts_a_stall_of_half_a_second),
        RIG_TEST(a_starved_stream_fades_and_resumes),
        RIG_TEST(bad_files_are_named),
        RIG_TEST(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(files, nullptr, nullptr);
}
