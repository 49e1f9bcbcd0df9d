// What the engine's files share.
#pragma once

#include <khora/draw.h>
#include <khora/engine.h>

#include "platform/window.h"

#include <stdatomic.h>

// The default sky, while it is filtered beside the rest of the start.
typedef struct khora_sky_work {
    khora_pool* pool;
    khora_job* job;
    struct khora_environment* made;
    khora_error error;
} khora_sky_work;

struct khora_engine {
    khora_allocator allocator;
    khora_logger logger;

    khora_window* window; // Null when headless.
    khora_gpu* gpu;
    khora_world* world;
    khora_assets* assets;
    khora_input_queue* queue;
    khora_runtime* runtime;
    khora_audio* audio;
    khora_drawing* drawing;
    khora_ui* ui;
    khora_inspector* inspector;
    struct khora_environment* environment;
    khora_sky_work first_sky;

    khora_window_state window_state;
    bool copies_to_window;
    bool wants_pointer;   // The game has asked to capture it.
    bool follows_display; // Whether frames are paced to the display's refreshes.

    const khora_input* frame_input;
    const khora_input* input; // The frame's, or during a fixed step, the step's.
    atomic_bool quitting;
    bool frame_is_open;
    bool frame_is_running;
    bool has_drawn;
    bool repeats_frame; // Draws the latest again, in which the game's own loop has no say.
    bool picture_is_in_memory;

    khora_image picture;
    uint8_t* pixels;
    size_t pixel_capacity;
};

// Adds the hooks that every frame needs.
khora_result khora_engine_add_hooks(khora_engine* engine, khora_error* error);

// A drain hook, for an engine that `copies_to_window`.
khora_result khora_engine_copy_to_window(void* state, khora_engine_context* context);
