// One engine under seeded, random use. A run is a row of episodes, each of which ends with the world empty again.
#pragma once

#include "meter.h"

#include <khora/khora.h>
#include <khora/telemetry.h>

#include <glob.h>

enum { SOAK_WIDTH = 128, SOAK_HEIGHT = 72 };
enum { SOAK_ENTITIES = 48, SOAK_ASSETS = 6, SOAK_VOICES = 12, SOAK_GENERATED_MODELS = 3 };

typedef struct soak_desc {
    uint64_t seed;
    int episode_frames;
    double fps; // 0 runs frames back to back.
    bool uses_test_data;
    bool is_verbose; // Prints every action and message.
} soak_desc;

typedef struct soak {
    soak_desc desc;
    char folder[64]; // Holds its models, sound, shaders and log.
    glob_t shaders;  // The project's own.
    glob_t samples;  // Third-party models.
    soak_meter meter;
    khora_engine* engine;
    khora_log_writer* log;
    khora_trace_writer* trace;
    khora_random random;
    uint64_t actions;
    atomic_int complaints; // Errors that nobody asked for.

    // Any of these may be zero or stale.
    khora_asset assets[KHORA_ASSET_KIND_COUNT][SOAK_ASSETS];
    khora_entity entities[SOAK_ENTITIES];
    khora_voice voices[SOAK_VOICES];

    atomic_int failures_due; // The next lane hooks to run will fail.
    atomic_int failures_made;
    const char* edited_shader;
    bool shows_menu;
} soak;

// These end the program, with a message, on any fault.
soak* soak_create(const soak_desc* desc);

// The same number gives the same actions. Returns what is held at its end.
soak_level soak_play_episode(soak* run, int episode);

// Also checks that nothing is left allocated, and that the log replays.
void soak_destroy(soak* run);

void soak_require(bool condition, const char* format, ...) KHORA_PRINTF(2);

// The rest is for the actions.

typedef struct soak_action {
    const char* name;
    int weight;
    void (*act)(soak* run);
} soak_action;

// Each list ends with a zeroed entry.
extern const soak_action soak_population_actions[], soak_steering_actions[], soak_fault_actions[];

// Each undoes all that its list's actions have done.
void soak_clear_population(soak* run);
void soak_clear_steering(soak* run);
void soak_clear_faults(soak* run);

void soak_draw_interface(soak* run);
khora_lane soak_failing_render_lane(soak* run);
void soak_add_failing_agent(soak* run);

static inline int soak_below(soak* run, int bound) {
    return khora_random_below(&run->random, bound);
}

static inline bool soak_one_in(soak* run, int count) {
    return soak_below(run, count) == 0;
}

static inline float soak_between(soak* run, float low, float high) {
    return khora_random_between(&run->random, low, high);
}

#define SOAK_ANY(run, array) ((array)[soak_below(run, KHORA_COUNT(array))])
