// Gives each of SDL's gamepads a steady number, and turns their events into ours.
#pragma once

#include <khora/input.h>

#include <SDL3/SDL.h>

typedef struct khora_gamepads {
    SDL_Gamepad* open[KHORA_MAX_GAMEPADS];
    float axes[KHORA_MAX_GAMEPADS][SDL_GAMEPAD_AXIS_COUNT];
} khora_gamepads;

// False if the event means nothing to us.
bool khora_gamepads_translate(khora_gamepads* gamepads, const SDL_Event* from, khora_event* to);

void khora_gamepads_close(khora_gamepads* gamepads);
