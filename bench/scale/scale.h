// A case is a story of several steps, told once at a usual size and once at ten times that.
#pragma once

#include "gltf/scene.h"
#include "support/support.h"

#include <khora/animation.h>
#include <khora/audio.h>
#include <khora/physics.h>

enum { MOST_STEPS = 12 };

typedef struct step_cost {
    char name[32];
    double ms;
    double megabytes; // How far the process's resident memory rose during the step.
} step_cost;

// One telling of a case, which has a process to itself.
typedef struct trial {
    int count;
    int threads;
    bool counts_cpu_time;
    step_cost steps[MOST_STEPS];
    int step_count;
    double start_ms;
    double start_megabytes;
} trial;

typedef struct scale_case {
    const char* name;
    int usual;
    const char* items;
    void (*run)(trial* t);
} scale_case;

// Each list ends with a zeroed case.
extern const scale_case loading_cases[];
extern const scale_case hierarchy_cases[];
extern const scale_case crowd_cases[];
extern const scale_case body_cases[];
extern const scale_case level_cases[];
extern const scale_case voice_cases[];
extern const scale_case command_cases[];

// stage.c

void begin_step(trial* t);

// Records the time since `begin_step`, divided by `repeats`, and begins the next step.
step_cost* end_step(trial* t, const char* name, int repeats);

// An engine but for its drawing. Whatever it logs as a warning or an error fails the benchmark.
typedef struct stage {
    khora_world* world;
    khora_assets* assets;
    khora_runtime* runtime;
    khora_pool* pool;
    khora_animation* animation;
    khora_physics* physics;
    khora_audio* audio;
    khora_random random;
} stage;

// It lasts as long as the trial's process.
stage open_stage(const trial* t);

// Frames of one fixed step each, at full quality.
void run_frames(const stage* s, int count);

// One step: the mean of that many frames.
void time_frames(trial* t, const stage* s, const char* name, int count);

khora_asset load_model(const stage* s, const char* path);
khora_asset load_generated(const stage* s, scene_size size);
khora_entity spawn_at(const stage* s, khora_asset model, khora_vec3 position);

// Place `index` of `count` in a square around the origin.
khora_vec3 place_in_square(int index, int count, float spacing, float height);

// An array that lasts as long as the trial's process.
khora_entity* make_entity_list(int count);

void require_ok(khora_result result);
