#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void rig_configure(rig* test, khora_audio_desc desc) {
    khora_audio_destroy(test->audio);
    desc.assets = test->assets;
    desc.allocator = test_allocator_hooks(&test->allocator);
    desc.logger = test_log_hooks(&test->log);
    test->audio = khora_audio_create(&desc, &test->error);
    assert_non_null(test->audio);
}

int rig_open(void** state) {
    rig* test = calloc(1, sizeof *test);
    assert_non_null(test);
    test->assets =
        khora_assets_create(&(khora_assets_desc){.allocator = test_allocator_hooks(&test->allocator)}, nullptr);
    rig_configure(test, (khora_audio_desc){.output = KHORA_AUDIO_MANUAL});
    snprintf(test->path, sizeof test->path, "audio-test-XXXXXX");
    close(mkstemp(test->path));
    *state = test;
    return 0;
}

int rig_close(void** state) {
    rig* test = *state;
    khora_audio_destroy(test->audio);
    khora_assets_destroy(test->assets);
    remove(test->path);
    long leaked = test->allocator.live;
    free(test);
    return leaked != 0;
}

khora_asset rig_tone(rig* test, double hertz, double amplitude, int rate) {
    float* samples = calloc((size_t)rate, sizeof *samples);
    assert_non_null(samples);
    for (int i = 0; i < rate; i++) {
        samples[i] = (float)(amplitude * cos(TURN * hertz * i / rate));
    }
    khora_sound tone = {"tone", rate, .frames = (size_t)rate, .samples = samples};
    khora_asset sound = khora_sound_create(test->assets, &tone, nullptr);
    free(samples);
    return sound;
}

khora_voice rig_start(rig* test, khora_audio_source source, const khora_audio_pose* pose) {
    khora_voice voice = khora_voice_start(test->audio, &source, pose, &test->error);
    assert_int_not_equal(voice.generation, 0);
    return voice;
}

void rig_take(rig* test) {
    assert_int_equal(khora_audio_commit(test->audio, 1.0 / 60, nullptr), KHORA_OK);
    khora_audio_mix(test->audio, (float*)test->out, TAKE);
}

double rig_hertz(const rig* test) {
    double first = 0;
    double last = 0;
    int waves = -1;
    for (int i = SETTLED; i < TAKE; i++) {
        double before = test->out[i - 1][0] + test->out[i - 1][1];
        double after = test->out[i][0] + test->out[i][1];
        if (before < 0 && after >= 0) {
            last = i - after / (after - before);
            first = ++waves == 0 ? last : first;
        }
    }
    return waves * RATE / (last - first);
}

int main() {
    return run_mix_tests() + run_file_tests() + run_runtime_tests();
}
