// A window, and the devices that feed it. For the program's main thread.
#pragma once

#include <khora/gpu.h>
#include <khora/input.h>

typedef struct khora_window khora_window;

bool khora_display_exists();

// The caller owns the result; null on failure. `allocator` is borrowed.
khora_window* khora_window_create(const char* title, int width, int height, const khora_allocator* allocator,
                                  khora_error* error);
void khora_window_destroy(khora_window* window);

khora_native_window khora_window_native(const khora_window* window);

typedef struct khora_window_state {
    int width; // In pixels; 0 while minimised.
    int height;
    bool visible;
    float refresh_hz; // 0 if it is not known.
    float density;    // The pixels in a point, by the screen and the user's settings; 0 if it is not known.
} khora_window_state;

khora_window_state khora_window_read(const khora_window* window);

// `age` is how many seconds ago it happened.
typedef void khora_event_receiver(void* state, khora_event event, double age);

// Hands over this window's events, and leaves those of other windows for them.
void khora_window_poll(khora_window* window, khora_event_receiver* receive, void* state);

// Shows rows of red, green, blue and alpha without the GPU. Never for a window that a GPU draws to.
khora_result khora_window_show_pixels(khora_window* window, const uint8_t* pixels, int width, int height,
                                      khora_error* error);

void khora_window_resize(khora_window* window, int width, int height);
void khora_window_set_fullscreen(khora_window* window, bool fullscreen);
void khora_window_capture_pointer(khora_window* window, bool captured);
