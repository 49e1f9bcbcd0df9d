// Spatial audio: voices that play sounds, the components that start them, and the agent that adapts their mix.
//
//     khora_play_sound_at(audio, coin, position);
//     khora_audio_source_set(world, truck, &(khora_audio_source){.sound = motor, .loop = true});
//
// The mix runs on the device's clock, so a slow frame never interrupts it, and every change is ramped. How far a voice
// has got therefore depends on real time: keep it out of gameplay.
//
// Threads: but for `khora_audio_mix`, functions need the audio and its asset store to themselves. In an engine that
// means the frame thread, between frames or in a hook. A voice that has ended is ignored wherever one is taken.
#pragma once

#include <khora/runtime.h>
#include <khora/scene.h>
#include <khora/sound.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_audio khora_audio;

// How a sound is played.

/// Groups of voices. The numbers from KHORA_BUS_CUSTOM up to KHORA_MAX_BUSES are the game's own.
enum {
    KHORA_BUS_MASTER,
    KHORA_BUS_EFFECTS,
    KHORA_BUS_MUSIC,
    KHORA_BUS_SPEECH,
    KHORA_BUS_INTERFACE,
    KHORA_BUS_CUSTOM,
};

#define KHORA_MAX_BUSES 32

/// The gain at distance d, which is first clamped to the range from `near_distance` to `far_distance`.
typedef enum khora_distance_model {
    KHORA_DISTANCE_INVERSE,     ///< near / (near + rolloff (d - near)), as in open air.
    KHORA_DISTANCE_LINEAR,      ///< 1 - rolloff (d - near) / (far - near).
    KHORA_DISTANCE_EXPONENTIAL, ///< (d / near) to the power -rolloff.
    KHORA_DISTANCE_NONE,        ///< 1.
} khora_distance_model;

/// As a component, it plays from the frame in which it is added or its `sound` changes, and fades out when it is
/// removed. It follows its entity's transform; with none it has no place, which suits music.
typedef struct khora_audio_source {
    khora_asset sound; ///< A voice holds its sound until it ends.
    float decibels;    ///< 0 is as recorded, -6 about half, and -INFINITY silent. At most 60.
    float pitch;       ///< The speed: 2 is an octave up. Default 1.
    bool loop;
    bool paused;
    int bus;           ///< Default: KHORA_BUS_EFFECTS.
    float pan;         ///< For a voice with no place: from -1 (left) to 1 (right).
    float priority;    ///< Decibels that it gains when only the loudest voices can be mixed.
    float start;       ///< Seconds into the sound at which to begin.
    float fade_in;     ///< Seconds.
    uint32_t restarts; ///< In a component, add 1 to play the sound again.

    khora_distance_model distance_model;
    float near_distance; ///< In metres. Default 1.
    float far_distance;  ///< Default: none, or 50 times `near_distance` in the linear model.
    float rolloff;       ///< Default 1.
    float inner_cone;    ///< The angle from its forward direction at which it starts to fade.
    float outer_cone;    ///< And at which it reaches `outer_gain`. Default: there is no cone.
    float outer_gain;    ///< From 0 to 1.
    bool no_doppler;
} khora_audio_source;
KHORA_COMPONENT(khora_audio_source)

/// Marks the entity that hears, facing its -Z. With several it is the lowest index, and with none the active camera.
KHORA_TAG(khora_audio_listener)

/// Where a voice or the listener is, in the world.
typedef struct khora_audio_pose {
    khora_vec3 position;
    khora_vec3 velocity; ///< In metres a second, for the Doppler effect.
    khora_vec3 forward;  ///< Of any length. Default: -Z.
    khora_vec3 up;       ///< The listener's. Default: +Y.
} khora_audio_pose;

/// The decibels of a linear gain, such as a volume slider's: -INFINITY for 0. Any thread.
KHORA_API float khora_decibels(float gain);

// Voices.

/// Names one playing of a sound. Zero is no voice, and the id of one that has ended is never valid again.
typedef struct khora_voice {
    uint32_t index;
    uint32_t generation;
} khora_voice;

/// Plays a sound once, at a place, at full volume within 4 metres. On failure it logs the cause and returns zero.
KHORA_API khora_voice khora_play_sound_at(khora_audio* audio, khora_asset sound, khora_vec3 position);

/// The same with no place, as for a button.
KHORA_API khora_voice khora_play_sound(khora_audio* audio, khora_asset sound);

/// Starts a voice, which has no place if `pose` is null. Zero on failure: a bad field is KHORA_ERROR_MISUSE, and more
/// than `max_voices` KHORA_ERROR_LIMIT.
KHORA_API khora_voice khora_voice_start(khora_audio* audio, const khora_audio_source* source,
                                        const khora_audio_pose* pose, khora_error* error);

/// Replaces a voice's settings, apart from `sound`, `start` and `fade_in`. A bad field is KHORA_ERROR_MISUSE.
KHORA_API khora_result khora_voice_change(khora_audio* audio, khora_voice voice, const khora_audio_source* source,
                                          khora_error* error);

/// Moves a voice that has a place. One whose pose is not finite is silent.
KHORA_API void khora_voice_move(khora_audio* audio, khora_voice voice, const khora_audio_pose* pose);

/// Ends a voice with a fade of that many seconds; 0 is the shortest that does not click.
KHORA_API void khora_voice_stop(khora_audio* audio, khora_voice voice, float fade_seconds);

typedef struct khora_voice_state {
    bool playing;    ///< It has not ended. It may be paused or virtual.
    bool is_virtual; ///< Too faint to be mixed for now, as of the last commit. It keeps its place in the sound.
    double seconds;  ///< Into its sound.
} khora_voice_state;

/// All zero once the voice has ended.
KHORA_API khora_voice_state khora_read_voice(const khora_audio* audio, khora_voice voice);

// Buses.

/// A voice is subject to its bus, and to each bus above that one.
typedef struct khora_audio_bus {
    float decibels; ///< At most 60.
    float pitch;    ///< Default 1.
    bool paused;
    int parent; ///< A bus with a lower number. Default: KHORA_BUS_MASTER.
} khora_audio_bus;

/// Replaces a bus's settings. A bad number or field is KHORA_ERROR_MISUSE.
KHORA_API khora_result khora_set_audio_bus(khora_audio* audio, int bus, const khora_audio_bus* settings,
                                           khora_error* error);

/// A bus's settings, or zeros if there is no such bus.
KHORA_API khora_audio_bus khora_read_audio_bus(const khora_audio* audio, int bus);

// The audio as a whole. An engine has one: see `khora_engine_audio`.

/// Frames that are mixed at a time. A change takes effect at the start of a block.
#define KHORA_AUDIO_BLOCK 256

/// Frames by which the limiter looks ahead, and so delays the output.
#define KHORA_AUDIO_DELAY 64

typedef enum khora_audio_output {
    KHORA_AUDIO_DEVICE, ///< The default device. While there is none, as KHORA_AUDIO_SILENT.
    KHORA_AUDIO_SILENT, ///< Mixes in real time, for nobody or for a recording.
    KHORA_AUDIO_MANUAL, ///< The host calls `khora_audio_mix`.
} khora_audio_output;

typedef struct khora_audio_desc {
    khora_assets* assets; ///< Required. Borrowed, as is `pool`.
    khora_pool* pool;     ///< For decoding streams. Without one, `khora_audio_commit` decodes them.
    khora_audio_output output;
    int sample_rate;      ///< Of the stereo mix, from 8,000 to 192,000. Default 48,000.
    int max_voices;       ///< Real and virtual together, up to a million. Default 4,096.
    float speed_of_sound; ///< In metres a second. Default 343; INFINITY turns the Doppler effect off.
    bool baseline_mixer;  ///< Leaves AVX2 unused even where there is some.

    /// A WAV file that receives the mix as 16-bit PCM, from the first commit on. Not with KHORA_AUDIO_MANUAL.
    const char* record_path;

    /// With a clock of the host's own there is no device and no thread: each commit first mixes what has fallen due.
    khora_clock clock;

    khora_allocator allocator;
    khora_logger logger;
} khora_audio_desc;

/// Audio that the caller owns, or null on failure. It opens no device and starts no thread until its store has a
/// sound or it has a recording to make.
KHORA_API khora_audio* khora_audio_create(const khora_audio_desc* desc, khora_error* error);

/// Finishes as below, logging any error, and frees the audio. Remove its agent first.
KHORA_API void khora_audio_destroy(khora_audio* audio);

/// Fades the device out and closes it for good, ends every voice, and so lets go of the pool. Then it completes the
/// recording, and fails if that could not be written. Not beside `khora_audio_mix`.
KHORA_API khora_result khora_audio_finish(khora_audio* audio, khora_error* error);

/// For KHORA_AUDIO_MANUAL, and silent otherwise: writes the next `frames` pairs of left and right samples. It neither
/// locks nor allocates, and may run on any one thread at a time, beside every function but the two above.
KHORA_API void khora_audio_mix(khora_audio* audio, float* samples, size_t frames);

typedef struct khora_audio_report {
    int voices;      ///< Playing, as of the last commit.
    int real_voices; ///< Those of them that are mixed.
    int streams;
    bool has_device;    ///< A device is taking the mix.
    float load;         ///< The share of one core that mixing takes.
    uint64_t frames;    ///< Mixed so far.
    uint64_t underruns; ///< Blocks that a stream or the device has had to go without.
} khora_audio_report;

/// The audio's state now.
KHORA_API khora_audio_report khora_read_audio(const khora_audio* audio);

// The agent.

/// The service through which exclusive agents find the audio.
typedef struct khora_audio_service {
    khora_audio* audio;
} khora_audio_service;
KHORA_SLOT(khora_audio_service)

/// Adds the agent "audio", with its lane SpatialMixing, to a runtime whose world is a `khora_world` or null. In every
/// frame it plays the world's sources and makes the three calls below. It borrows `audio`. Zero on failure.
KHORA_API khora_agent_id khora_add_audio_agent(khora_runtime* runtime, khora_audio* audio, khora_error* error);

/// The voice of the entity's source as of the last frame, to read or to stop; zero if it has had none.
KHORA_API khora_voice khora_source_voice(const khora_audio* audio, khora_entity entity);

// For a host that has no agent.

typedef enum khora_resampler { KHORA_RESAMPLE_CUBIC, KHORA_RESAMPLE_LINEAR } khora_resampler;

typedef struct khora_audio_quality {
    int real_voices; ///< Only this many of the loudest are mixed. Default: all that can be heard.
    khora_resampler resampler;
} khora_audio_quality;

/// Moves the listener, who starts at the origin. From a position that is not finite, no placed voice is heard.
KHORA_API void khora_set_listener(khora_audio* audio, const khora_audio_pose* pose);

/// Sets what the mix may spend.
KHORA_API void khora_set_audio_quality(khora_audio* audio, khora_audio_quality quality);

/// Hands every change to the mix at once, without waiting for it, and tops up the streams. Gains and pitches glide to
/// their new values over `seconds`, which should be the time between commits, kept within 10 and 100 ms. Fails only if
/// the output cannot be started, for lack of memory or of a thread.
KHORA_API khora_result khora_audio_commit(khora_audio* audio, double seconds, khora_error* error);

KHORA_END_DECLARATIONS
