// The agent, the recording and the threads.
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct game {
    int64_t time;
    khora_world* world;
    khora_runtime* runtime;
} game;

static void open_game(game* run, rig* test, khora_audio_desc desc, double fps) {
    run->world = khora_world_create(nullptr, nullptr);
    desc.clock = khora_manual_clock(&run->time);
    khora_runtime_desc runtime = {.target_fps = fps,
                                  .no_threads = true,
                                  .world = run->world,
                                  .clock = desc.clock,
                                  .gorna.quality = KHORA_QUALITY_MAX};
    run->runtime = khora_runtime_create(&runtime, nullptr);
    rig_configure(test, desc);
    assert_int_not_equal(khora_add_audio_agent(run->runtime, test->audio, nullptr).generation, 0);
}

static void run_frame(game* run) {
    khora_update_transforms(run->world, nullptr);
    assert_int_equal(khora_runtime_frame(run->runtime, nullptr), KHORA_OK);
}

static void close_game(game* run, rig* test) {
    khora_runtime_destroy(run->runtime);
    khora_world_destroy(run->world);
    khora_audio_destroy(test->audio);
    test->audio = nullptr;
}

static void frame_and_take(game* run, rig* test) {
    khora_set_next_delta(run->runtime, 0.1, nullptr);
    run_frame(run);
    khora_audio_mix(test->audio, (float*)test->out, TAKE);
}

static void components_drive_voices(void** state) {
    rig* test = *state;
    game run = {};
    open_game(&run, test, (khora_audio_desc){.output = KHORA_AUDIO_MANUAL}, 60);
    khora_audio_source source = {rig_tone(test, 0, 0.5, RATE), .loop = true};
    khora_entity thing = KHORA_ENTITY(run.world, khora_transform_value(&(khora_transform){.position = {2, 0, 0}}),
                                      khora_audio_source_value(&source));
    KHORA_ENTITY(run.world, khora_transform_value(&(khora_transform){.position = {-2, 0, 0}}),
                 khora_camera_value(&(khora_camera){}));
    frame_and_take(&run, test);
    assert_near(test->out[SETTLED][1], 0.5 / 4, 1e-4);
    KHORA_ENTITY(run.world, khora_transform_value(&(khora_transform){.position = {4, 0, 0}}),
                 khora_audio_listener_value());
    frame_and_take(&run, test);
    assert_near(test->out[SETTLED][0], 0.5 / 2, 1e-4);

    // A jump is no motion; a second step is.
    khora_audio_source_edit(run.world, thing)->sound = rig_tone(test, 500, 0.5, RATE);
    for (int step = 0; step < 2; step++) {
        khora_transform_edit(run.world, thing)->position.x -= 3;
        frame_and_take(&run, test);
        assert_near(rig_hertz(test), 500 * 343.0 / (343 + 30 * step), 0.02);
    }
    khora_audio_source_edit(run.world, thing)->restarts++;
    frame_and_take(&run, test);
    khora_voice voice = khora_source_voice(test->audio, thing);
    assert_near(khora_read_voice(test->audio, voice).seconds, (double)TAKE / RATE, 1e-6);
    khora_entity_destroy(run.world, thing);
    frame_and_take(&run, test);
    assert_false(khora_read_voice(test->audio, voice).playing);
    close_game(&run, test);
}

static void strategies_set_the_real_voices_and_gorna_sees_the_mix(void** state) {
    rig* test = *state;
    game run = {};
    open_game(&run, test, (khora_audio_desc){.output = KHORA_AUDIO_MANUAL}, 60);
    khora_audio_source source = {rig_tone(test, 500, 0.01, RATE), .loop = true};
    for (int i = 0; i < 100; i++) {
        KHORA_ENTITY(run.world, khora_audio_source_value(&source));
    }
    frame_and_take(&run, test);
    assert_int_equal(khora_read_audio(test->audio).real_voices, 100);
    assert_int_equal(khora_pin(run.runtime, "audio", "SpatialMixing@16-linear", nullptr), KHORA_OK);
    long allocations = test->allocator.calls;
    frame_and_take(&run, test);
    assert_int_equal(khora_read_audio(test->audio).real_voices, 16);
    assert_int_equal(test->allocator.calls, allocations);

    // The runtime's clock stands still during a frame, so this time can only be the mix's.
    khora_strategy_report lowest;
    khora_read_strategies(run.runtime, khora_find_agent(run.runtime, "audio"), &lowest, 1);
    assert_true(lowest.measured_cpu_ms > 0);
    close_game(&run, test);
}

static void without_sounds_nothing_is_allocated_or_mixed(void** state) {
    rig* test = *state;
    game run = {};
    open_game(&run, test, (khora_audio_desc){}, 60);
    long allocations = test->allocator.calls;
    run_frame(&run);
    run_frame(&run);
    assert_int_equal(test->allocator.calls, allocations);
    assert_int_equal(khora_read_audio(test->audio).frames, 0);
    close_game(&run, test);
}

static void expect_unbroken_tone(const char* path, int frames) {
    FILE* file = fopen(path, "rb");
    assert_non_null(file);
    uint32_t header[11];
    assert_int_equal(fread(header, sizeof header, 1, file), 1);
    assert_true(header[5] == (1 | 2U << 16) && header[6] == RATE && header[8] >> 16 == 16);
    assert_near(header[10] / 4.0, frames, 2);
    for (int i = 0; i < (int)(header[10] / 4); i++) {
        int16_t frame[2];
        assert_int_equal(fread(frame, sizeof frame, 1, file), 1);
        if (i >= 2 * KHORA_AUDIO_BLOCK) {
            assert_near(frame[0] / 32767.0, 0.5 * HALF_POWER * cos(TURN * 500 * (i - KHORA_AUDIO_DELAY) / RATE), 1e-4);
        }
    }
    fclose(file);
}

static void a_recording_is_as_long_as_the_run(void** state) {
    rig* test = *state;
    const int rates[] = {10, 144};
    for (int r = 0; r < KHORA_COUNT(rates); r++) {
        game run = {};
        open_game(&run, test, (khora_audio_desc){.record_path = test->path}, rates[r]);
        KHORA_ENTITY(run.world,
                     khora_audio_source_value(&(khora_audio_source){rig_tone(test, 500, 0.5, RATE), .loop = true}));
        for (int frame = 0; frame < 2 * rates[r]; frame++) {
            run_frame(&run);
        }
        close_game(&run, test);
        expect_unbroken_tone(test->path, 2 * RATE);
    }
}

static void a_recording_that_fails_says_so(void** state) {
    rig* test = *state;
    khora_audio_desc desc = {test->assets, .record_path = "no such folder/out.wav"};
    assert_null(khora_audio_create(&desc, &test->error));
    assert_contains(test->error.message, "no such folder/out.wav");
}

// The frame's thread does nothing until the mix has gone on for that long, however long this takes.
static void stall(rig* test, double seconds) {
    uint64_t end = khora_read_audio(test->audio).frames + (uint64_t)(seconds * RATE);
    while (khora_read_audio(test->audio).frames < end) {
        khora_sleep_until(nullptr, khora_now(nullptr) + 2000000);
    }
}

// SDL's dummy driver is a device that takes samples in real time. There is no driver called "none".
static void the_mix_goes_on_through_a_stall_with_or_without_a_device(void** state) {
    rig* test = *state;
    const char* const drivers[] = {"dummy", "none"};
    for (int i = 0; i < KHORA_COUNT(drivers); i++) {
        setenv("SDL_AUDIO_DRIVER", drivers[i], 1);
        rig_configure(test, (khora_audio_desc){.record_path = test->path});
        rig_start(test, (khora_audio_source){rig_tone(test, 500, 0.5, RATE), .loop = true}, nullptr);
        assert_int_equal(khora_audio_commit(test->audio, 0, nullptr), KHORA_OK);
        stall(test, 0.5);
        assert_int_equal(khora_audio_finish(test->audio, nullptr), KHORA_OK);
        struct stat status;
        assert_int_equal(stat(test->path, &status), 0);
        assert_true(status.st_size / 4 > RATE / 4);
        expect_unbroken_tone(test->path, (int)(status.st_size - 44) / 4);
    }
}

static void voices_come_and_go_beside_the_mix(void** state) {
    rig* test = *state;
    a_recording_is_as_long_as_the_run(state);
    khora_pool* pool = khora_pool_create(&(khora_pool_desc){.threads = 2}, nullptr);
    rig_configure(test, (khora_audio_desc){.output = KHORA_AUDIO_SILENT, .pool = pool});
    khora_voice voices[8] = {};
    for (int round = 0; round < 64; round++) {
        khora_sound_loading loading = round % 2 == 0 ? KHORA_SOUND_STREAMED : KHORA_SOUND_DECODED;
        khora_asset sound = khora_sound_load(test->assets, test->path, loading, nullptr);
        khora_voice_stop(test->audio, voices[round % 8], 0);
        voices[round % 8] = rig_start(test, (khora_audio_source){sound, .pitch = 20, .loop = true}, nullptr);
        khora_asset_release(test->assets, sound);
        khora_audio_commit(test->audio, 0, nullptr);
        stall(test, 0.003);
    }
    while (khora_read_audio(test->audio).voices > 8) {
        stall(test, 0.003);
        khora_audio_commit(test->audio, 0, nullptr);
    }
    assert_int_equal(khora_read_audio(test->audio).streams, 4);
    khora_audio_finish(test->audio, nullptr);
    khora_pool_destroy(pool);
}

int run_runtime_tests() {
    const struct CMUnitTest runtime[] = {
        RIG_TEST(components_drive_voices),
        RIG_TEST(strategies_set_the_real_voices_and_gorna_sees_the_mix),
        RIG_TEST(without_sounds_nothing_is_allocated_or_mixed),
        RIG_TEST(a_recording_is_as_long_as_the_run),
        RIG_TEST(a_recording_that_fails_says_so),
        RIG_TEST(the_mix_goes_on_through_a_stall_with_or_without_a_device),
        RIG_TEST(voices_come_and_go_beside_the_mix),
    };
    return cmocka_run_group_tests(runtime, nullptr, nullptr);
}
