// Moving, looped mono voices mixed to 48 kHz stereo on one thread, against OpenAL Soft's loopback device.
//
// For each block, both sides move every voice, hand the changes over in one batch, and mix. Each sound is a tone of
// its own frequency, so that the level of every one can be checked in both mixes.
#include "support/support.h"

#include <khora/audio.h>

#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <stdlib.h>
#include <string.h>

constexpr int RATE = 48000;
constexpr int BLOCK = 256;
constexpr int SOUNDS = 32;
constexpr int MOST_VOICES = 1024;
constexpr int ROUNDS = 31;
constexpr int ROUND_BLOCKS = 20;
constexpr int CHECK_BLOCKS = 30;

constexpr double TURN = 6.283185307179586;
constexpr double AMPLITUDE = 0.02;

typedef struct workload {
    const char* name;
    int voices;
    int sample_rate;
    bool linear;
    bool doppler;
    bool still; // The voices are placed once, so that only the mix is timed.
} workload;

typedef struct contest {
    workload work;
    khora_audio_pose poses[ROUND_BLOCKS][MOST_VOICES];
    float samples[CHECK_BLOCKS][2 * BLOCK];

    khora_assets* assets;
    khora_audio* audio;
    khora_voice voices[MOST_VOICES];

    ALCdevice* device;
    ALCcontext* context;
    ALuint buffers[SOUNDS];
    ALuint sources[MOST_VOICES];
} contest;

typedef void block_function(contest* game, const khora_audio_pose* poses, float* samples);

static double hertz_of(int sound) {
    return 200 + 100 * sound;
}

// The voices of one sound are whole waves apart, so they add up in phase while reading different memory.
static double start_of(int voice) {
    return fmod(floor((double)voice / SOUNDS) * 0.03, 1);
}

// Each voice sways along a circle about the listener.
static void plan_moves(contest* game) {
    khora_random random = {1};
    for (int voice = 0; voice < game->work.voices; voice++) {
        float radius = khora_random_between(&random, 2, 20);
        float middle = khora_random_between(&random, 0, (float)TURN);
        for (int block = 0; block < ROUND_BLOCKS; block++) {
            float angle = middle + 0.02f * sinf((float)TURN * (float)block / ROUND_BLOCKS);
            khora_vec3 outward = {sinf(angle), 0, cosf(angle)};
            game->poses[block][voice] = (khora_audio_pose){
                .position = khora_vec3_scale(outward, radius),
                .velocity = khora_vec3_scale(outward, game->work.doppler ? (float)(voice % 2 * 2 - 1) * 0.02f : 0)};
        }
    }
}

static ALint find_resampler(const char* name) {
    for (ALint i = 0; i < alGetInteger(AL_NUM_RESAMPLERS_SOFT); i++) {
        if (strcmp(alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT, i), name) == 0) {
            return i;
        }
    }
    bench_require(false, "OpenAL Soft lacks the resampler");
    return 0;
}

static void open_both(contest* game) {
    game->assets = khora_assets_create(nullptr, nullptr);
    game->audio = khora_audio_create(&(khora_audio_desc){game->assets, .output = KHORA_AUDIO_MANUAL}, nullptr);
    bench_require(game->audio != nullptr, "cannot create audio");
    khora_resampler resampler = game->work.linear ? KHORA_RESAMPLE_LINEAR : KHORA_RESAMPLE_CUBIC;
    khora_set_audio_quality(game->audio, (khora_audio_quality){.resampler = resampler});

    const ALCint attributes[][2] = {{ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT},
                                    {ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT},
                                    {ALC_FREQUENCY, RATE},
                                    {ALC_MONO_SOURCES, MOST_VOICES},
                                    {ALC_MAX_AUXILIARY_SENDS, 0},
                                    {ALC_OUTPUT_MODE_SOFT, ALC_STEREO_BASIC_SOFT},
                                    {ALC_OUTPUT_LIMITER_SOFT, ALC_TRUE},
                                    {0, 0}};
    game->device = alcLoopbackOpenDeviceSOFT(nullptr);
    game->context = alcCreateContext(game->device, (const ALCint*)attributes);
    bench_require(game->context != nullptr && alcMakeContextCurrent(game->context), "cannot open the loopback device");
}

static void start_both(contest* game) {
    int rate = game->work.sample_rate;
    float* tone = calloc((size_t)rate, sizeof *tone);
    bench_require(tone != nullptr, "out of memory");
    khora_asset sounds[SOUNDS];
    alGenBuffers(SOUNDS, game->buffers);
    for (int sound = 0; sound < SOUNDS; sound++) {
        for (int i = 0; i < rate; i++) {
            tone[i] = (float)(AMPLITUDE * sin(TURN * hertz_of(sound) * i / rate + sound * sound));
        }
        sounds[sound] =
            khora_sound_create(game->assets, &(khora_sound){"", rate, .frames = rate, .samples = tone}, nullptr);
        alBufferData(game->buffers[sound], AL_FORMAT_MONO_FLOAT32, tone, rate * (int)sizeof *tone, rate);
    }
    free(tone);
    ALint resampler = find_resampler(game->work.linear ? "Linear" : "Cubic Spline");
    alGenSources(game->work.voices, game->sources);
    for (int i = 0; i < game->work.voices; i++) {
        khora_audio_source source = {sounds[i % SOUNDS], .loop = true, .start = (float)start_of(i)};
        game->voices[i] = khora_voice_start(game->audio, &source, &game->poses[0][i], nullptr);
        alSourcei(game->sources[i], AL_BUFFER, (ALint)game->buffers[i % SOUNDS]);
        khora_vec3 position = game->poses[0][i].position;
        alSource3f(game->sources[i], AL_POSITION, position.x, position.y, position.z);
        alSourcei(game->sources[i], AL_LOOPING, AL_TRUE);
        alSourcei(game->sources[i], AL_SOURCE_RESAMPLER_SOFT, resampler);
        alSourcei(game->sources[i], AL_SAMPLE_OFFSET, (ALint)lround(start_of(i) * rate));
    }
    alSourcePlayv(game->work.voices, game->sources);
    bench_require(alGetError() == AL_NO_ERROR, "OpenAL Soft refused a call");
}

static void close_both(contest* game) {
    alDeleteSources(game->work.voices, game->sources);
    alDeleteBuffers(SOUNDS, game->buffers);
    alcMakeContextCurrent(nullptr);
    alcDestroyContext(game->context);
    alcCloseDevice(game->device);
    khora_audio_destroy(game->audio);
    khora_assets_destroy(game->assets);
}

static void our_block(contest* game, const khora_audio_pose* poses, float* samples) {
    for (int i = 0; i < game->work.voices && !game->work.still; i++) {
        khora_voice_move(game->audio, game->voices[i], &poses[i]);
    }
    khora_audio_commit(game->audio, (double)BLOCK / RATE, nullptr);
    khora_audio_mix(game->audio, samples, BLOCK);
}

static void peer_block(contest* game, const khora_audio_pose* poses, float* samples) {
    alDeferUpdatesSOFT();
    for (int i = 0; i < game->work.voices && !game->work.still; i++) {
        alSource3f(game->sources[i], AL_POSITION, poses[i].position.x, poses[i].position.y, poses[i].position.z);
        if (game->work.doppler) {
            alSource3f(game->sources[i], AL_VELOCITY, poses[i].velocity.x, poses[i].velocity.y, poses[i].velocity.z);
        }
    }
    alProcessUpdatesSOFT();
    alcRenderSamplesSOFT(game->device, samples, BLOCK);
}

// The amplitude of one frequency in the sum of both ears.
static double level_of(const contest* game, double hertz) {
    double sums[2] = {};
    for (int i = 0; i < CHECK_BLOCKS * BLOCK; i++) {
        const float* frame = &game->samples[i / BLOCK][(size_t)(i % BLOCK) * 2];
        sums[0] += (frame[0] + frame[1]) * cos(TURN * hertz * i / RATE);
        sums[1] += (frame[0] + frame[1]) * sin(TURN * hertz * i / RATE);
    }
    return 2 * hypot(sums[0], sums[1]) / (CHECK_BLOCKS * BLOCK);
}

// The expected level is that of equal-power panning. The peer's law is up to 5 dB quieter, for a voice behind.
static void check_levels(contest* game, block_function* mix, double tolerance) {
    for (int block = -ROUND_BLOCKS; block < CHECK_BLOCKS; block++) {
        mix(game, game->poses[(block + ROUND_BLOCKS) % ROUND_BLOCKS], game->samples[block > 0 ? block : 0]);
    }
    for (int sound = 0; sound < SOUNDS && sound < game->work.voices; sound++) {
        double expected = 0;
        for (int voice = sound; voice < game->work.voices; voice += SOUNDS) {
            khora_vec3 position = game->poses[0][voice].position;
            double distance = khora_vec3_length(position);
            double angle = (asin(position.x / distance) + TURN / 4) / 2;
            expected += AMPLITUDE * (cos(angle) + sin(angle)) / distance;
        }
        bench_require(fabs(level_of(game, hertz_of(sound)) / expected - 1) < tolerance, "a tone has the wrong level");
    }
}

static double time_round(contest* game, block_function* mix) {
    mix(game, game->poses[ROUND_BLOCKS - 1], game->samples[0]);
    double times[ROUND_BLOCKS];
    for (int block = 0; block < ROUND_BLOCKS; block++) {
        int64_t began = khora_now(nullptr);
        mix(game, game->poses[block], game->samples[0]);
        times[block] = (double)(khora_now(nullptr) - began) / game->work.voices / BLOCK;
    }
    return bench_median(times, ROUND_BLOCKS);
}

static void run_case(const bench_run* run, workload work) {
    contest* game = calloc(1, sizeof *game);
    bench_require(game != nullptr, "out of memory");
    game->work = work;
    plan_moves(game);
    open_both(game);
    start_both(game);
    check_levels(game, our_block, 0.04);
    check_levels(game, peer_block, 0.45);
    double ours[ROUNDS];
    double peer[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = time_round(game, our_block);
        peer[round] = time_round(game, peer_block);
    }
    bench_require(khora_read_audio(game->audio).real_voices == work.voices, "a voice was left out of the mix");
    bench_report(run, work.name, "ns/voice-frame", bench_median(ours, ROUNDS), bench_median(peer, ROUNDS),
                 "OpenAL Soft");
    close_both(game);
    free(game);
}

int main(int argument_count, char** arguments) {
    const bench_run run = {"audio", argument_count, arguments};
    const workload workloads[] = {
        {"same-rate", .voices = 1024, .sample_rate = 48000},
        {"resampled-cubic", .voices = 1024, .sample_rate = 44100},
        {"resampled-linear", .voices = 1024, .sample_rate = 44100, .linear = true},
        {"doppler", .voices = 1024, .sample_rate = 48000, .doppler = true},
        {"still-same-rate", .voices = 1024, .sample_rate = 48000, .still = true},
        {"still-cubic", .voices = 1024, .sample_rate = 44100, .still = true},
        {"voices-32", .voices = 32, .sample_rate = 44100},
    };
    for (int i = 0; i < KHORA_COUNT(workloads); i++) {
        if (bench_wants(&run, workloads[i].name)) {
            run_case(&run, workloads[i]);
        }
    }
    return 0;
}
