// The mixed samples, against formulas and against a plain mixer.
#include "rig.h"

#include <string.h>

static void expect_ears(rig* test, khora_audio_source source, const khora_audio_pose* pose, double gain, double angle) {
    source.sound = rig_tone(test, 0, 0.5, 8000);
    khora_voice voice = rig_start(test, source, pose);
    rig_take(test);
    assert_near(test->out[SETTLED][0], 0.5 * gain * cos(angle / 2 + TURN / 8), 1e-4);
    assert_near(test->out[SETTLED][1], 0.5 * gain * sin(angle / 2 + TURN / 8), 1e-4);
    khora_voice_stop(test->audio, voice, 0);
}

static void distance_and_cones_follow_their_formulas(void** state) {
    const khora_audio_pose ahead = {.position = {0, 0, -10}};
    const struct {
        khora_audio_source source;
        double gain;
    } cases[] = {
        {{.decibels = 0}, 0.1},
        {{.decibels = -20, .near_distance = 20}, 0.1},
        {{.near_distance = 2, .rolloff = 0.5f}, 2 / (2 + 0.5 * 8)},
        {{.far_distance = 4}, 0.25},
        {{.distance_model = KHORA_DISTANCE_LINEAR, .near_distance = 2, .far_distance = 34}, 0.75},
        {{.distance_model = KHORA_DISTANCE_LINEAR, .far_distance = 5}, 0},
        {{.distance_model = KHORA_DISTANCE_EXPONENTIAL, .near_distance = 5, .rolloff = 3}, 0.125},
        {{.distance_model = KHORA_DISTANCE_NONE}, 1},
        {{.outer_cone = 1, .outer_gain = 0.5f}, 0.05},
    };
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        expect_ears(*state, cases[i].source, &ahead, cases[i].gain, 0);
    }
    const khora_audio_source cone = {.inner_cone = 0.2f, .outer_cone = 1, .outer_gain = 0.2f};
    expect_ears(*state, cone, &(khora_audio_pose){{0, 0, -1}, .forward = {0, 0, 3}}, 1, 0);
    expect_ears(*state, cone, &(khora_audio_pose){{0, 0, -1}, .forward = {sinf(0.4f), 0, cosf(0.4f)}}, 0.8, 0);
    expect_ears(*state, cone, &(khora_audio_pose){.position = {NAN, 0, 0}}, 0, 0);
}

static void panning_keeps_equal_power(void** state) {
    rig* test = *state;
    for (int step = -3; step <= 3; step++) {
        float angle = 0.5f * (float)step;
        khora_set_listener(test->audio, &(khora_audio_pose){.position = {5, 0, 0}, .forward = {1, 0, 0}});
        expect_ears(test, (khora_audio_source){}, &(khora_audio_pose){.position = {5 + cosf(angle), 0, sinf(angle)}}, 1,
                    angle);
        expect_ears(test, (khora_audio_source){.pan = angle / (KHORA_PI / 2)}, nullptr, 1, angle);
    }
}

static void buses_multiply_and_pause(void** state) {
    rig* test = *state;
    khora_set_audio_bus(test->audio, KHORA_BUS_MASTER, &(khora_audio_bus){.decibels = khora_decibels(0.5f)}, nullptr);
    khora_set_audio_bus(test->audio, KHORA_BUS_MUSIC, &(khora_audio_bus){.decibels = -20}, nullptr);
    khora_set_audio_bus(test->audio, KHORA_BUS_CUSTOM, &(khora_audio_bus){.parent = KHORA_BUS_MUSIC}, nullptr);
    assert_true(khora_read_audio_bus(test->audio, KHORA_BUS_MUSIC).decibels == -20);
    expect_ears(test, (khora_audio_source){}, nullptr, 0.5, 0);
    expect_ears(test, (khora_audio_source){.bus = KHORA_BUS_CUSTOM}, nullptr, 0.05, 0);
    khora_set_audio_bus(test->audio, KHORA_BUS_MUSIC, &(khora_audio_bus){.paused = true}, nullptr);
    expect_ears(test, (khora_audio_source){.bus = KHORA_BUS_CUSTOM}, nullptr, 0, 0);
    assert_int_equal(khora_set_audio_bus(test->audio, 2, &(khora_audio_bus){.parent = 2}, nullptr), KHORA_ERROR_MISUSE);
}

static void pitch_and_doppler_follow_their_formulas(void** state) {
    rig* test = *state;
    const struct {
        int rate;
        float pitch;
        float approach;
        float listener_approach;
    } cases[] = {{48000, 1, 0, 0},  {44100, 1.5f, 0, 0}, {8000, 0.5f, 0, 0}, {192000, 2, 0, 0},
                 {48000, 1, 30, 0}, {48000, 1, -50, 0},  {44100, 1, 10, 20}};
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        khora_set_listener(test->audio, &(khora_audio_pose){.velocity = {7, 0, -cases[i].listener_approach}});
        khora_audio_source source = {rig_tone(test, 500, 0.5, cases[i].rate), .pitch = cases[i].pitch, .loop = true};
        khora_voice voice =
            rig_start(test, source, &(khora_audio_pose){{0, 0, -2}, .velocity = {0, 9, cases[i].approach}});
        rig_take(test);
        double shift = (343.0 + cases[i].listener_approach) / (343.0 - cases[i].approach);
        assert_near(rig_hertz(test), 500 * cases[i].pitch * shift, 0.02);
        khora_voice_stop(test->audio, voice, 0);
    }
}

// Lagrange's line, or the Hermite basis with the Catmull-Rom spline's slopes.
static double plain_sample(const float* samples, int frames, double place, bool cubic) {
    double t = place - floor(place);
    double p[4];
    for (int i = 0; i < 4; i++) {
        p[i] = samples[((int)place + i - 1 + frames) % frames];
    }
    if (!cubic) {
        return (1 - t) * p[1] + t * p[2];
    }
    return (1 + 2 * t) * (1 - t) * (1 - t) * p[1] + t * (1 - t) * (1 - t) * (p[2] - p[0]) / 2 +
           t * t * (3 - 2 * t) * p[2] + t * t * (t - 1) * (p[3] - p[1]) / 2;
}

static void vector_mixers_match_a_plain_one(void** state) {
    rig* test = *state;
    const float pitches[] = {1, 1, 0.91875f, 0.1f, 1.0001f, 1.7f, 2, 2.3f, 64};
    enum { VOICES = KHORA_COUNT(pitches), LONGEST = 3000 };
    khora_random random = {3};
    float noise[LONGEST];
    for (int i = 0; i < LONGEST; i++) {
        noise[i] = khora_random_between(&random, -0.08f, 0.08f);
    }
    for (int variant = 0; variant < 4; variant++) {
        bool cubic = variant % 2 == 0;
        rig_configure(test, (khora_audio_desc){.output = KHORA_AUDIO_MANUAL, .baseline_mixer = variant >= 2});
        khora_set_audio_quality(test->audio,
                                (khora_audio_quality){0, cubic ? KHORA_RESAMPLE_CUBIC : KHORA_RESAMPLE_LINEAR});
        int frames[VOICES];
        for (int v = 0; v < VOICES; v++) {
            frames[v] = v == 0 ? 7 : 1 + khora_random_below(&random, LONGEST);
            khora_asset sound = khora_sound_create(
                test->assets, &(khora_sound){.frames = (size_t)frames[v], .samples = noise}, nullptr);
            rig_start(test, (khora_audio_source){sound, .pitch = pitches[v], .loop = true, .pan = (float)v / 8 - 0.5f},
                      nullptr);
        }
        rig_take(test);
        for (int i = KHORA_AUDIO_BLOCK; i < TAKE - KHORA_AUDIO_DELAY; i++) {
            double ears[2] = {};
            for (int v = 0; v < VOICES; v++) {
                double sample = plain_sample(noise, frames[v], i * (double)pitches[v], cubic);
                ears[0] += sample * cos((v / 8.0 + 0.5) * TURN / 8);
                ears[1] += sample * sin((v / 8.0 + 0.5) * TURN / 8);
            }
            assert_near(test->out[i + KHORA_AUDIO_DELAY][0], ears[0], 5e-6);
            assert_near(test->out[i + KHORA_AUDIO_DELAY][1], ears[1], 5e-6);
        }
    }
}

static void ultrasound_is_not_folded_down(void** state) {
    rig* test = *state;
    const int rates[] = {88200, 96000, 192000};
    for (int r = 0; r < KHORA_COUNT(rates); r++) {
        rig_configure(test, (khora_audio_desc){.output = KHORA_AUDIO_MANUAL, .baseline_mixer = r == 1});
        rig_start(test, (khora_audio_source){rig_tone(test, 31000, 0.4, rates[r]), .pan = -1}, nullptr);
        rig_start(test, (khora_audio_source){rig_tone(test, 5000, 0.4, rates[r]), .pan = -1}, nullptr);
        rig_take(test);
        for (int i = SETTLED; i < TAKE; i++) {
            assert_near(test->out[i][0], 0.4 * cos(TURN * 5000 * (i - KHORA_AUDIO_DELAY) / RATE), 1e-3);
        }
    }
}

// Sounds shorter than a filter or a block, at every kind of step, for the sanitizers to watch.
static void tiny_and_fast_sounds_stay_in_bounds(void** state) {
    rig* test = *state;
    khora_random random = {9};
    float level[300];
    for (int i = 0; i < KHORA_COUNT(level); i++) {
        level[i] = 0.5f;
    }
    for (int round = 0; round < 100; round++) {
        khora_sound sound = {.sample_rate = 48000 << round % 5,
                             .frames = (size_t)khora_random_below(&random, round % 2 == 0 ? 3 : 300) + 1,
                             .samples = level};
        khora_audio_source source = {khora_sound_create(test->assets, &sound, nullptr), .pan = -1, .loop = true,
                                     .pitch = exp2f(khora_random_between(&random, -3, 7))};
        khora_voice voice = rig_start(test, source, nullptr);
        khora_audio_commit(test->audio, 0, nullptr);
        khora_audio_mix(test->audio, (float*)test->out, 1024);
        assert_near(test->out[1000][0], 0.5, 1e-4);
        source.loop = false;
        khora_voice_change(test->audio, voice, &source, nullptr);
        khora_audio_commit(test->audio, 0, nullptr);
        khora_audio_mix(test->audio, (float*)test->out, 4096);
        assert_false(khora_read_voice(test->audio, voice).playing);
    }
}

static void change_something(rig* test, khora_random* random, khora_asset sound, khora_voice* voice) {
    khora_audio_source source = {sound,
                                 .decibels = khora_random_between(random, -12, 0),
                                 .pitch = khora_random_between(random, 0.5f, 2),
                                 .loop = khora_random_below(random, 2) == 0,
                                 .paused = khora_random_below(random, 5) == 0,
                                 .start = khora_random_between(random, 0.9f, 1)};
    khora_audio_pose pose = {.position = {khora_random_between(random, -2, 2), 0, khora_random_between(random, -1, 1)}};
    switch (khora_random_below(random, 5)) {
    case 0:
        khora_voice_stop(test->audio, *voice, 0);
        *voice = rig_start(test, source, &pose);
        break;
    case 1:
        khora_voice_change(test->audio, *voice, &source, nullptr);
        break;
    case 2:
        khora_voice_move(test->audio, *voice, &pose);
        break;
    case 3:
        khora_set_audio_quality(test->audio, (khora_audio_quality){khora_random_below(random, 3),
                                                                   (khora_resampler)khora_random_below(random, 2)});
        break;
    default:
        khora_set_audio_bus(test->audio, 0, &(khora_audio_bus){.decibels = source.paused ? -INFINITY : 0}, nullptr);
    }
}

// The tone moves by at most 0.002 a frame, and a cut would move it by up to 0.2. The mix allocates nothing meanwhile.
static void no_change_clicks(void** state) {
    rig* test = *state;
    khora_asset sound = rig_tone(test, 30, 0.2, 44100);
    khora_random random = {5};
    khora_voice voices[3] = {};
    float before[2] = {};
    double energy = 0;
    long allocations = test->allocator.calls;
    for (int round = 0; round < 2000; round++) {
        change_something(test, &random, sound, &voices[khora_random_below(&random, 3)]);
        khora_audio_commit(test->audio, 0, nullptr);
        int frames = khora_random_below(&random, 900);
        khora_audio_mix(test->audio, (float*)test->out, (size_t)frames);
        for (int i = 0; i < frames; i++) {
            assert_true(fabsf(test->out[i][0] - before[0]) < 0.008f && fabsf(test->out[i][1] - before[1]) < 0.008f);
            memcpy(before, test->out[i], sizeof before);
            energy += before[0] * before[0];
        }
    }
    assert_true(energy > 500);
    assert_int_equal(test->allocator.calls, allocations);
}

static void the_limiter_holds_peaks_and_lets_go(void** state) {
    rig* test = *state;
    khora_voice loud = rig_start(test, (khora_audio_source){rig_tone(test, 100, 5, RATE), .pan = -1}, nullptr);
    rig_take(test);
    for (int i = 0; i < TAKE; i++) {
        assert_true(fabsf(test->out[i][0]) < 0.981f);
        if (i >= SETTLED) {
            assert_near(test->out[i][0], 0.98 * cos(TURN * 100 * (i - KHORA_AUDIO_DELAY) / RATE), 0.005);
        }
    }
    khora_voice_stop(test->audio, loud, 0);
    rig_take(test);
    rig_take(test);
    expect_ears(test, (khora_audio_source){}, nullptr, 1, 0);
}

static void virtual_voices_keep_their_place(void** state) {
    rig* test = *state;
    khora_asset constant = rig_tone(test, 0, 0.5, RATE);
    khora_voice faint =
        rig_start(test, (khora_audio_source){rig_tone(test, 441, 0.1, 44100), .pan = -1, .loop = true}, nullptr);
    for (int i = 1; i <= 40; i++) {
        rig_start(test, (khora_audio_source){constant, .pan = 1, .decibels = khora_decibels((float)(i * 7 % 41) / 100)},
                  nullptr);
    }
    khora_set_audio_quality(test->audio, (khora_audio_quality){.real_voices = 3});
    rig_take(test);
    assert_near(test->out[SETTLED][0], 0, 1e-4);
    assert_near(test->out[SETTLED][1], 0.5 * (0.40 + 0.39 + 0.38), 1e-4);
    assert_true(khora_read_voice(test->audio, faint).is_virtual);
    assert_int_equal(khora_read_audio(test->audio).real_voices, 3);
    for (int take = 0; take < 3; take++) {
        rig_take(test);
    }
    assert_int_equal(khora_read_audio(test->audio).voices, 1);
    for (int i = SETTLED; i < TAKE; i++) {
        assert_near(test->out[i][0], 0.1 * cos(TURN * 441 * (3 * TAKE + i - KHORA_AUDIO_DELAY) / RATE), 1e-4);
    }
}

static void fades_take_their_time_and_a_voice_holds_its_sound(void** state) {
    rig* test = *state;
    khora_asset sound = rig_tone(test, 0, 0.5, RATE);
    khora_voice voice =
        rig_start(test, (khora_audio_source){sound, .pan = -1, .loop = true, .fade_in = 0.25f}, nullptr);
    khora_asset_release(test->assets, sound);
    rig_take(test);
    assert_near(test->out[6000 + KHORA_AUDIO_DELAY][0], 0.25, 1e-3);
    khora_voice_stop(test->audio, voice, 0.25f);
    rig_take(test);
    assert_near(test->out[3000 + KHORA_AUDIO_DELAY][0], 0.375, 1e-3);
    assert_false(khora_read_voice(test->audio, voice).playing);
    assert_true(khora_asset_is_valid(test->assets, sound));
    rig_take(test);
    assert_false(khora_asset_is_valid(test->assets, sound));
}

static void mistakes_are_named(void** state) {
    rig* test = *state;
    rig_configure(test, (khora_audio_desc){.output = KHORA_AUDIO_MANUAL, .max_voices = 1});
    khora_asset sound = rig_tone(test, 0, 0.5, 8000);
    assert_int_equal(
        khora_voice_start(test->audio, &(khora_audio_source){sound, .pitch = NAN}, nullptr, &test->error).generation,
        0);
    assert_contains(test->error.message, "`pitch`");
    assert_int_equal(khora_play_sound(test->audio, (khora_asset){}).generation, 0);
    assert_int_not_equal(khora_play_sound_at(test->audio, sound, (khora_vec3){}).generation, 0);
    assert_int_equal(khora_play_sound(test->audio, sound).generation, 0);
    assert_int_equal(test_log_count(&test->log, "max_voices"), 1);
    assert_int_equal(
        khora_sound_create(test->assets, &(khora_sound){.frames = 2, .samples = (float[]){0, NAN}}, &test->error)
            .generation,
        0);
    assert_contains(test->error.message, "sample 1");
}

int run_mix_tests() {
    const struct CMUnitTest mix[] = {
        RIG_TEST(distance_and_cones_follow_their_formulas),
        RIG_TEST(panning_keeps_equal_power),
        RIG_TEST(buses_multiply_and_pause),
        RIG_TEST(pitch_and_doppler_follow_their_formulas),
        RIG_TEST(vector_mixers_match_a_plain_one),
        RIG_TEST(ultrasound_is_not_folded_down),
        RIG_TEST(tiny_and_fast_sounds_stay_in_bounds),
        RIG_TEST(no_change_clicks),
        RIG_TEST(the_limiter_holds_peaks_and_lets_go),
        RIG_TEST(virtual_voices_keep_their_place),
        RIG_TEST(fades_take_their_time_and_a_voice_holds_its_sound),
        RIG_TEST(mistakes_are_named),
    };
    return cmocka_run_group_tests(mix, nullptr, nullptr);
}
