// What the audio tests share: audio that is mixed by hand, sounds to play, and ways to measure the result.
#pragma once

#include "support/support.h"

#include <khora/audio.h>

constexpr int RATE = 48000;
constexpr int TAKE = 16384;
constexpr int SETTLED = 8192;

constexpr double TURN = 6.283185307179586;
constexpr double HALF_POWER = 0.7071067811865476;
#define assert_near(actual, expected, tolerance) assert_double_equal((double)(actual), (double)(expected), tolerance)

typedef struct rig {
    test_allocator allocator;
    test_log log;
    khora_assets* assets;
    khora_audio* audio;
    khora_error error;
    char path[64]; // A file of the test's own.
    float out[TAKE][2];
} rig;

int rig_open(void** state);
int rig_close(void** state);

// Replaces the audio.
void rig_configure(rig* test, khora_audio_desc desc);

// One second of a cosine; 0 Hz is a constant.
khora_asset rig_tone(rig* test, double hertz, double amplitude, int rate);

khora_voice rig_start(rig* test, khora_audio_source source, const khora_audio_pose* pose);

// Commits, and fills `out`.
void rig_take(rig* test);

// From the rising zero crossings in the settled part of `out`.
double rig_hertz(const rig* test);

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, rig_open, rig_close)

int run_mix_tests();
int run_file_tests();
int run_runtime_tests();
