// The built-in showcase: a lantern festival at night, seen on a tour whose load rises, falls and cuts.
//
// Everything in it is a function of game time alone, so every run shows the same thing at the same moment.
#pragma once

#include <khora/khora.h>

KHORA_BEGIN_DECLARATIONS

constexpr int KHORA_DEMO_SECONDS = 60; // The tour then starts again.

typedef struct khora_demo khora_demo;

// Sets what the demo needs in an engine that is yet to be created.
void khora_demo_describe_engine(khora_engine_desc* desc);

// Fills an engine's world, sets its sky, and adds the hook that moves everything. The caller owns the result; null on
// failure, after which the engine is fit only to be destroyed.
khora_demo* khora_demo_create(khora_engine* engine, khora_error* error);

// Call it after destroying the engine.
void khora_demo_destroy(khora_demo* demo);

KHORA_END_DECLARATIONS
