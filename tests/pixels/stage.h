// One headless engine that the tests share, since most of their time would otherwise go on compiling shaders.
#pragma once

#include "reference.h"
#include "support/support.h"

#include <khora/engine.h>

typedef struct stage {
    khora_engine* engine;
    khora_runtime* runtime;
    khora_world* world;
    khora_assets* assets;
    test_allocator memory;
    test_log log;
    khora_asset shapes[KHORA_SHAPE_SPHERE + 1];
    khora_asset half_mask;
    float largest_counter; // Of all that GORNA knew when it last chose.

    // The engine's copy of a scene is this many times as large, and then moved. The picture should not change.
    float scale;
    khora_vec3 offset;

    khora_entity camera;
    khora_entity objects[16]; // The first few.
    khora_entity lights[16];
    khora_entity root;
    khora_asset materials[64];
    int material_count;
} stage;

int stage_open(void** state);
int stage_close(void** state);

// Before each test: an empty world at full quality, with no environment, tone mapping or anti-aliasing.
int stage_reset(void** state);

#define STAGE_TEST(function) cmocka_unit_test_setup(function, stage_reset)

// Replaces what is in the world.
void stage_build(stage* set, const test_scene* scene);

// Dresses one of the scene's objects in another material.
void stage_dress(stage* set, int object, const khora_material* material);

void stage_pin(stage* set, const char* agent, const char* strategy);

// Draws a frame. Its pixels, four bytes each, last until the next.
const uint8_t* stage_draw(stage* set);

typedef struct comparison {
    int margin;      // Pixels this near to the edge of an object or a shadow are left out. Default 1.
    float tolerance; // In steps of 8-bit sRGB. Default 1.5.
} comparison;

// Draws a frame and checks it against the reference. Returns how many of the checked pixels were in a shadow. A picture
// that fails is saved as failed.png.
int assert_matches(stage* set, const test_scene* scene, comparison rules);

void assert_pixel(const uint8_t* pixels, int x, int y, khora_vec3 radiance, double tolerance);

// Each file's tests, up to a zeroed one.
extern const struct CMUnitTest brdf_tests[];
extern const struct CMUnitTest lanes_tests[];
extern const struct CMUnitTest shadow_tests[];
extern const struct CMUnitTest environment_tests[];
