// The engine: a runtime, a world, an asset store, a GPU, the built-in agents and, unless it is headless, a window.
//
// Every function here is for the thread that created the engine, which for one with a window is the program's main
// thread. Engines share nothing, so a process may have several.
//
// Errors: without a display or a GPU, or once the GPU is lost, a call gives KHORA_ERROR_DEVICE. Creating an engine or
// running a frame also passes on the error of whichever part, agent or hook failed.
#pragma once

#include <khora/animation.h>
#include <khora/assets.h>
#include <khora/audio.h>
#include <khora/environment.h>
#include <khora/input.h>
#include <khora/inspector.h>
#include <khora/physics.h>
#include <khora/render.h>
#include <khora/shadow.h>
#include <khora/ui.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_engine khora_engine;
struct khora_gpu;

typedef struct khora_engine_desc {
    const char* title; ///< The window's. Default "Khora".
    int width;         ///< Default 1280 by 720. A window on a high-density screen has more pixels.
    int height;
    bool headless; ///< Draws to memory, and takes no input from devices.

    /// By default a window waits for the display, unless `runtime.target_fps` is set to a rate that it cannot show.
    bool no_vsync;

    /// Sends each frame to the window through memory, without vsync. By default that happens only where the GPU cannot
    /// draw to the window, as on a remote or virtual desktop.
    bool copy_to_window;

    bool no_sky; ///< By default a day sky lights the scene, unless `render.settings` has an environment.

    bool no_inspector; ///< For a game that is shipped. By default F1 opens it, and the game never sees that key.

    const char* shader_directory; ///< As in `khora_gpu_desc`.

    /// The engine sets `world`, `gorna.gpu` and `gorna.vsync_hz`. The allocator and logger serve the whole engine.
    /// Where software stands in for a GPU, the default target is 20 frames a second.
    khora_runtime_desc runtime;
    khora_assets_desc assets;
    khora_audio_desc audio; ///< The engine sets `assets`, `pool` and `clock`. A headless one opens no device.
    khora_physics_desc physics;
    khora_shadow_desc shadow;
    khora_render_desc render;

    /// Called once the runtime exists and before any agent does: the time to open a log or to add an observer.
    khora_result (*before_agents)(void* state, khora_runtime* runtime, khora_error* error);
    void* state;
} khora_engine_desc;

/// Whether a window can be opened.
KHORA_API bool khora_has_display();

/// An engine that the caller owns, or null on failure, as when there is no display or no GPU. `desc` may be null.
KHORA_API khora_engine* khora_engine_create(const khora_engine_desc* desc, khora_error* error);

/// Frees the engine with all of its parts. Not from a hook.
KHORA_API void khora_engine_destroy(khora_engine* engine);

// Its parts, which it owns.

KHORA_API khora_runtime* khora_engine_runtime(const khora_engine* engine);
KHORA_API khora_pool* khora_engine_pool(const khora_engine* engine);
KHORA_API khora_world* khora_engine_world(const khora_engine* engine);
KHORA_API khora_audio* khora_engine_audio(const khora_engine* engine);
KHORA_API khora_assets* khora_engine_assets(const khora_engine* engine);
KHORA_API khora_animation* khora_engine_animation(const khora_engine* engine); ///< Null if its agent was removed.
KHORA_API khora_physics* khora_engine_physics(const khora_engine* engine);     ///< Likewise.
KHORA_API khora_ui* khora_engine_ui(const khora_engine* engine);
KHORA_API khora_inspector* khora_engine_inspector(const khora_engine* engine); ///< Null with `no_inspector`.
KHORA_API struct khora_gpu* khora_engine_gpu(const khora_engine* engine);
KHORA_API khora_input_queue* khora_engine_input_queue(const khora_engine* engine);

/// During a fixed step, that step's input; otherwise the latest frame's. Agents find the same on the bus.
KHORA_API const khora_input* khora_engine_input(const khora_engine* engine);

/// The latest frame's time.
KHORA_API const khora_time* khora_engine_time(const khora_engine* engine);

/// The picture's width and height in pixels; zero while the window is minimised.
KHORA_API khora_vec2 khora_engine_size(const khora_engine* engine);

/// The name of the GPU, or of the software that stands in for one.
KHORA_API const char* khora_engine_adapter(const khora_engine* engine);

/// Lights the scene with a sky of your own, or with null the day's. On failure the environment stays as it was.
KHORA_API khora_result khora_engine_set_sky(khora_engine* engine, const khora_sky* sky, khora_error* error);

/// Lights the scene with an environment, which the engine then owns, or with none.
KHORA_API void khora_engine_set_environment(khora_engine* engine, struct khora_environment* environment);

// Frames. None of these may be called from a hook.

/// A game's loop: finishes the open frame, waits until the next is due, takes input, and opens the next. What the
/// caller then does is that frame's update, and counts against its target. KHORA_PENDING while the game goes on;
/// KHORA_OK, with no frame open, once the window was closed or `khora_engine_quit` called; or an error.
KHORA_API khora_result khora_engine_next_frame(khora_engine* engine, khora_error* error);

/// Runs one whole frame at once, with no pacing; or finishes the one that is open. Unlike a frame of the loop above, it
/// waits for whatever its picture needs.
KHORA_API khora_result khora_engine_frame(khora_engine* engine, khora_error* error);

/// As `khora_engine_frame`, for a new frame in which game time advances by exactly `seconds`, with all of its steps.
KHORA_API khora_result khora_engine_advance(khora_engine* engine, double seconds, khora_error* error);

/// Ends the loop after the current frame. Also from a hook, any thread, or a signal handler.
KHORA_API void khora_engine_quit(khora_engine* engine);

/// The latest frame's picture, whose pixels last until the next call. An open frame is finished first. If the latest
/// went to a window, or there has been none, one more is drawn in which no game time passes. Null on failure, which
/// for a minimised window is KHORA_ERROR_FAILED.
KHORA_API const khora_image* khora_engine_picture(khora_engine* engine, khora_error* error);

/// Writes `khora_engine_picture` to a PNG file.
KHORA_API khora_result khora_engine_screenshot(khora_engine* engine, const char* path, khora_error* error);

// The window. A headless engine ignores all but the first.

/// Sets the size of the picture, or asks for that size of window.
KHORA_API void khora_engine_resize(khora_engine* engine, int width, int height);

/// Fills the screen, or goes back to a window.
KHORA_API void khora_engine_set_fullscreen(khora_engine* engine, bool fullscreen);

/// Hides the pointer and keeps it in the window, so that its motion has no bounds. The open inspector frees it.
KHORA_API void khora_engine_capture_pointer(khora_engine* engine, bool captured);

// Filling the world, between frames or in a hook.

/// A thing in the world, with whichever of the built-in components it is given.
typedef struct khora_object {
    khora_vec3 position; ///< These three are its `khora_transform`.
    khora_quat rotation;
    khora_vec3 scale;
    khora_entity parent;
    const char* name;
    khora_renderable renderable; ///< Left out unless it has a mesh.
    const khora_collider* collider;
    const khora_body* body;
    const khora_character* character;
    const khora_light* light;
    const khora_audio_source* sound;
} khora_object;

/// An entity, which the world owns, with copies of those components. It makes and holds no asset, so it suits things
/// that come and go. Zero on failure, as for a parent that is not alive.
KHORA_API khora_entity khora_add_object(khora_engine* engine, const khora_object* object, khora_error* error);

// Shorter still. Each returns a new entity, or logs the cause and returns zero. The assets that they make last as long
// as the engine, so make many things of one kind with `khora_add_object` or `khora_spawn_model`.

/// A perspective camera, which becomes the active one.
KHORA_API khora_entity khora_add_camera(khora_engine* engine, khora_vec3 eye, khora_vec3 target);

/// A light that points from `position` at the origin.
KHORA_API khora_entity khora_add_light(khora_engine* engine, const khora_light* light, khora_vec3 position);

/// A shape, in `material` unless that is null.
KHORA_API khora_entity khora_add_shape(khora_engine* engine, const khora_shape* shape, const khora_material* material,
                                       khora_vec3 position);

/// A glTF file, loaded before this returns.
KHORA_API khora_entity khora_add_model(khora_engine* engine, const char* path, khora_vec3 position);

KHORA_END_DECLARATIONS
