// Setting an engine up from the options: what `demo`, `view` and `render` share.
#pragma once

#include "options.h"

// Prints the progress of long loads on standard error.
khora_assets_desc khora_cli_assets_desc();

khora_engine_desc khora_cli_engine_desc(const khora_cli_options* options);

khora_result khora_cli_apply_pins(khora_engine* engine, const khora_cli_options* options, khora_error* error);

// What the controls need to know about a scene.
typedef struct khora_cli_view {
    khora_entity camera; // The active one.
    float distance;      // From the camera to what it is looking at.
    float size;          // The radius of the scene.
} khora_cli_view;

// Loads the file and its environment, and picks one of its cameras or frames it with a new one.
khora_result khora_cli_load_scene(khora_engine* engine, const khora_cli_options* options, khora_cli_view* view,
                                  khora_error* error);
