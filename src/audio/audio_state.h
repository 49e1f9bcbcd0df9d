// The audio as the frame sees it.
#pragma once

#include "audio/output.h"

// What the frame knows of a voice.
typedef struct khora_voice_record {
    khora_part part;           // But for its gains and step, which each commit works out.
    khora_audio_source source; // With its defaults filled in.
    khora_vec3 position;
    khora_vec3 velocity;
    khora_vec3 forward;
    float gain;
    float importance; // Its sound's loudness, times its priority.
    double step;      // At its own pitch.
    bool in_use;
} khora_voice_record;

// A bus, with the effect of those above it.
typedef struct khora_bus_effect {
    float gain;
    float pitch;
    bool paused;
} khora_bus_effect;

typedef struct khora_ears {
    khora_vec3 position;
    khora_vec3 velocity; // As a share of the speed of sound.
    khora_vec3 right;
    float slowness; // One over the speed of sound.
} khora_ears;

// Works out a velocity from positions.
typedef struct khora_audio_motion {
    khora_vec3 position;
    khora_vec3 velocity; // Over the last frame.
} khora_audio_motion;

// An entity with a source.
typedef struct khora_emitter {
    khora_entity entity;
    khora_asset sound;
    uint32_t restarts;
    khora_voice voice;
    khora_audio_motion motion;
    uint64_t seen; // In this pass over the world.
    bool placed;
    bool has_complained;
} khora_emitter;

typedef struct khora_world_audio {
    khora_emitter* emitters;
    size_t emitter_count;
    size_t emitter_capacity;
    uint32_t* emitter_of; // By the entity's index.
    size_t emitter_of_capacity;
    uint64_t pass;
    khora_entity listener;
    khora_audio_motion listener_motion;
} khora_world_audio;

struct khora_audio {
    khora_audio_desc desc; // With its defaults filled in.
    khora_output* output;
    khora_ears ears;
    khora_audio_quality quality;
    khora_audio_bus buses[KHORA_MAX_BUSES];
    khora_bus_effect bus_effects[KHORA_MAX_BUSES];
    khora_world_audio world;
    khora_audio_report report;
    int audible_voices;
    uint64_t complaints;

    // These are made when they are first needed.
    khora_mixer* mixer;
    khora_voice_record* voices;
    uint32_t* indices; // Into `voices`: first those in use, and then the free ones.
    uint64_t* ranks;
    int voice_count;
};

// audio.c

khora_result khora_audio_allocate(khora_audio* audio, khora_error* error);

// Logs a failure that has no caller to go to, ever more rarely.
void khora_audio_complain(khora_audio* audio, const khora_error* error);

// voices.c

float khora_gain_of(float decibels);

// Frees the voice at this position in `indices`, which another then takes.
void khora_free_voice(khora_audio* audio, int position);

// score.c

// Frees the voices that have ended, and writes a part for each of the others.
void khora_write_score(khora_audio* audio, khora_score* score);

// sources.c

// Makes the voices and the listener follow the world's components. `delta` is the game time since the last call.
khora_result khora_audio_follow_world(khora_audio* audio, const khora_world* world, float delta, khora_error* error);

// Stops the voices of all sources.
void khora_audio_leave_world(khora_audio* audio);

// spatial_mixing.c

khora_lane khora_spatial_mixing_lane();

enum { KHORA_COUNTER_VOICES, KHORA_COUNTER_AUDIBLE_VOICES, KHORA_COUNTER_STREAMS };
