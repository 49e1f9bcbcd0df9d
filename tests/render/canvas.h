// A small headless engine that looks down -Z at the square from (-1, -1) to (1, 1), with every effect off.
#pragma once

#include "support/support.h"

#include <khora/draw.h>
#include <khora/engine.h>

constexpr int CANVAS_SIZE = 64;

enum { CANVAS_BYTES = CANVAS_SIZE * CANVAS_SIZE * 4 };

typedef struct canvas {
    khora_engine_desc desc; // May be given a head start.
    test_log log;
    bool switches;       // Every strategy is made ready.
    bool expects_errors; // Otherwise nothing may be logged.
    khora_engine* engine;
    khora_runtime* runtime;
    khora_world* world;
    khora_assets* assets;
    khora_drawing* drawing;
    khora_render_settings* settings;
    khora_entity camera;
    uint8_t pixels[CANVAS_BYTES];
} canvas;

void open_canvas(canvas* test);
void close_canvas(canvas* test);

// Runs a frame and keeps its pixels.
void paint(canvas* test);

const uint8_t* pixel_at(const canvas* test, float x, float y);

// The sRGB level, from 0 to 255, of a linear value.
double encode(double light);

// Expects the linear colour at a place, within a level and a half.
#define assert_color(test, x, y, ...) assert_true(has_color(test, x, y, (const double[]){__VA_ARGS__}))
bool has_color(const canvas* test, float x, float y, const double* color);

// The mean difference from `other` over red, green and blue, in levels.
double difference(const canvas* test, const uint8_t* other);

khora_asset make_material(const canvas* test, khora_material material);
khora_asset make_unlit(const canvas* test, float red, float green, float blue);
khora_asset make_image(const canvas* test, uint32_t width, uint32_t height, const uint8_t* pixels,
                       khora_color_space space);

// The square from (-1, -1) to (1, 1), facing +Z, with normals and with (0, 0) of both UV sets at its top left.
khora_primitive square();

khora_asset make_mesh(const canvas* test, khora_primitive primitive);
khora_entity place(const canvas* test, khora_asset mesh, khora_asset material, khora_transform transform);

// A square of this half size.
khora_entity add_square(const canvas* test, khora_asset material, khora_vec3 position, float size);

void pin(const canvas* test, const char* strategy);

int run_effects_tests();
int run_geometry_tests();
int run_lanes_tests();
int run_materials_tests();
int run_scene_tests();
