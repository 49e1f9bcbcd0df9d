// A world with an animation agent and no GPU, a small model that uses every feature, and a slow, plain way to pose it.
#pragma once

#include "support/files.h"
#include "support/support.h"

#include <khora/animation.h>
#include <khora/draw.h>

typedef struct stage {
    test_allocator memory;
    test_log log;
    int64_t clock;
    khora_world* world;
    khora_assets* assets;
    khora_runtime* runtime;
    khora_animation* animation;
    khora_asset puppet;
} stage;

// The puppet's clips. Each is 2 seconds long.
enum { WAVE, BOW, OPEN };

khora_asset load_puppet(khora_assets* assets);

// Writes the puppet as a file, with its arm that far from its hip.
void save_puppet(const char* path, int arm_offset);

// Frames are seen from the origin, looking down -Z.
stage* stage_create(int threads, const char* strategy);
void stage_destroy(stage* s);

khora_entity stage_spawn(stage* s, khora_asset model, float z);
void stage_advance(stage* s, double seconds);

enum { MOST_NODES = 64, MOST_TARGETS = 8 };

typedef struct reference {
    khora_transform locals[MOST_NODES];
    float weights[MOST_NODES][MOST_TARGETS];
} reference;

// The pose under one clip, or at rest with -1.
reference reference_at(const stage* s, khora_asset model, int clip, float time);
reference reference_between(reference from, const reference* to, float t);

// How far any vertex, bent as the renderer would, or any node that has a transform, is from where glTF puts it, over
// the model's size. Fails if a vertex lies outside the bounds that the renderer is given.
float stage_error(const stage* s, khora_entity root, const reference* expected);

// The same, and writes where glTF puts each vertex of the meshes that bend.
float stage_bake(const stage* s, khora_entity root, const reference* expected, khora_vec3* positions);

void samples_follow_the_specification(void** state);
