// Orbit and fly controls. The scene's own camera is left alone until the user first moves.
#pragma once

#include "stage.h"

typedef struct khora_cli_controls {
    khora_cli_view home;
    khora_entity camera; // Ours, while the user steers.
    khora_vec3 eye;
    float yaw;
    float pitch;
    float distance; // To the point that it orbits.
    khora_button dragging;
    bool fullscreen;
} khora_cli_controls;

// Acts on the open frame's input. `controls` starts zeroed but for `home`.
void khora_cli_steer(khora_cli_controls* controls, khora_engine* engine);
