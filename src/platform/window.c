#include "platform/window.h"

#include "platform/gamepads.h"

#include <string.h>

struct khora_window {
    const khora_allocator* allocator;
    SDL_Window* handle;
    khora_native_window native;
    khora_gamepads gamepads;
    bool has_gamepads;
    bool captures_pointer;

    // Taken from SDL's queue, which all windows share, and not yet handed over.
    SDL_Event taken[64];
    int taken_count;
};

static bool start_video() {
    // Signals are the host's. The hint yields to one that the host or the user has set.
    SDL_SetHintWithPriority(SDL_HINT_NO_SIGNAL_HANDLERS, "1", SDL_HINT_DEFAULT);
    SDL_SetHintWithPriority(SDL_HINT_QUIT_ON_LAST_WINDOW_CLOSE, "0", SDL_HINT_DEFAULT);
    if (SDL_getenv("WAYLAND_DISPLAY") == nullptr) {
        // Merely looking for Wayland can print errors.
        SDL_SetHintWithPriority(SDL_HINT_VIDEO_DRIVER, "x11,windows,cocoa", SDL_HINT_DEFAULT);
    }
    if (!SDL_InitSubSystem(SDL_INIT_VIDEO)) {
        return false;
    }
    // With no display SDL falls back on drivers that show nothing, or that WebGPU cannot draw to.
    static const char* const usable[] = {"x11", "wayland", "windows", "cocoa"};
    for (int i = 0; i < KHORA_COUNT(usable); i++) {
        if (strcmp(SDL_GetCurrentVideoDriver(), usable[i]) == 0) {
            return true;
        }
    }
    SDL_QuitSubSystem(SDL_INIT_VIDEO);
    return false;
}

bool khora_display_exists() {
    bool exists = start_video();
    if (exists) {
        SDL_QuitSubSystem(SDL_INIT_VIDEO);
    }
    return exists;
}

static khora_native_window find_native(SDL_Window* handle) {
    SDL_PropertiesID all = SDL_GetWindowProperties(handle);
    if (SDL_HasProperty(all, SDL_PROP_WINDOW_X11_DISPLAY_POINTER)) {
        return (khora_native_window){KHORA_WINDOW_X11,
                                     SDL_GetPointerProperty(all, SDL_PROP_WINDOW_X11_DISPLAY_POINTER, nullptr),
                                     .id = (uint64_t)SDL_GetNumberProperty(all, SDL_PROP_WINDOW_X11_WINDOW_NUMBER, 0)};
    }
    if (SDL_HasProperty(all, SDL_PROP_WINDOW_WAYLAND_DISPLAY_POINTER)) {
        return (khora_native_window){
            KHORA_WINDOW_WAYLAND, SDL_GetPointerProperty(all, SDL_PROP_WINDOW_WAYLAND_DISPLAY_POINTER, nullptr),
            .handle = SDL_GetPointerProperty(all, SDL_PROP_WINDOW_WAYLAND_SURFACE_POINTER, nullptr)};
    }
    if (SDL_HasProperty(all, SDL_PROP_WINDOW_WIN32_HWND_POINTER)) {
        return (khora_native_window){
            KHORA_WINDOW_WIN32, SDL_GetPointerProperty(all, SDL_PROP_WINDOW_WIN32_INSTANCE_POINTER, nullptr),
            .handle = SDL_GetPointerProperty(all, SDL_PROP_WINDOW_WIN32_HWND_POINTER, nullptr)};
    }
    return (khora_native_window){KHORA_WINDOW_METAL, .handle = SDL_Metal_GetLayer(SDL_Metal_CreateView(handle))};
}

// Wayland and macOS size a window in points. X11 and Windows take pixels, so there it grows with the desktop's scale,
// as far as the screen has room.
static SDL_Point size_on(SDL_DisplayID display, int width, int height) {
    SDL_Rect room = {};
    SDL_GetDisplayUsableBounds(display, &room);
    float fitting = khora_min((float)room.w / (float)width, (float)room.h / (float)height);
    float scale = khora_max(khora_min(SDL_GetDisplayContentScale(display), fitting), 1);
    return (SDL_Point){(int)SDL_lround((double)width * scale), (int)SDL_lround((double)height * scale)};
}

khora_window* khora_window_create(const char* title, int width, int height, const khora_allocator* allocator,
                                  khora_error* error) {
    if (!start_video()) {
        khora_fail(error, KHORA_ERROR_DEVICE, "there is no display to open a window on");
        return nullptr;
    }
    khora_window* window = khora_allocate(allocator, 1, sizeof *window);
    if (window == nullptr) {
        SDL_QuitSubSystem(SDL_INIT_VIDEO);
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for a window");
        return nullptr;
    }
    window->allocator = allocator;
    SDL_Point size = size_on(SDL_GetPrimaryDisplay(), width, height);
    window->handle = SDL_CreateWindow(title, size.x, size.y, SDL_WINDOW_RESIZABLE | SDL_WINDOW_HIGH_PIXEL_DENSITY);
    if (window->handle == nullptr) {
        khora_fail(error, KHORA_ERROR_DEVICE, "cannot open a window: %s", SDL_GetError());
        khora_window_destroy(window);
        return nullptr;
    }
    window->native = find_native(window->handle);
    window->has_gamepads = SDL_InitSubSystem(SDL_INIT_GAMEPAD);
    SDL_StartTextInput(window->handle);
    return window;
}

void khora_window_destroy(khora_window* window) {
    if (window == nullptr) {
        return;
    }
    if (window->has_gamepads) {
        khora_gamepads_close(&window->gamepads);
        SDL_QuitSubSystem(SDL_INIT_GAMEPAD);
    }
    SDL_DestroyWindow(window->handle);
    SDL_QuitSubSystem(SDL_INIT_VIDEO);
    khora_release(window->allocator, window);
}

khora_native_window khora_window_native(const khora_window* window) {
    return window->native;
}

khora_result khora_window_show_pixels(khora_window* window, const uint8_t* pixels, int width, int height,
                                      khora_error* error) {
    // Otherwise SDL would start a renderer of its own, on the GPU that cannot reach this window.
    SDL_SetHintWithPriority(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0", SDL_HINT_DEFAULT);
    SDL_Surface* surface = SDL_GetWindowSurface(window->handle);
    // The window may have been resized since the frame began.
    if (surface == nullptr ||
        !SDL_ConvertPixels(SDL_min(width, surface->w), SDL_min(height, surface->h), SDL_PIXELFORMAT_RGBX32, pixels,
                           4 * width, surface->format, surface->pixels, surface->pitch) ||
        !SDL_UpdateWindowSurface(window->handle)) {
        return khora_fail(error, KHORA_ERROR_DEVICE, "cannot copy the picture to the window: %s", SDL_GetError());
    }
    return KHORA_OK;
}

khora_window_state khora_window_read(const khora_window* window) {
    SDL_WindowFlags flags = SDL_GetWindowFlags(window->handle);
    const SDL_DisplayMode* mode = SDL_GetCurrentDisplayMode(SDL_GetDisplayForWindow(window->handle));
    khora_window_state state = {
        .visible = (flags & (SDL_WINDOW_MINIMIZED | SDL_WINDOW_HIDDEN | SDL_WINDOW_OCCLUDED)) == 0,
        .refresh_hz = mode != nullptr ? mode->refresh_rate : 0,
        .density = SDL_GetWindowDisplayScale(window->handle),
    };
    if ((flags & SDL_WINDOW_MINIMIZED) == 0) {
        SDL_GetWindowSizeInPixels(window->handle, &state.width, &state.height);
    }
    return state;
}

static bool is_from_gamepad(const SDL_Event* event) {
    return event->type >= SDL_EVENT_GAMEPAD_AXIS_MOTION && event->type <= SDL_EVENT_GAMEPAD_REMOVED;
}

// An event of no particular window, such as a gamepad's, goes to the one with the keyboard.
static bool SDLCALL leave_in_queue(void* state, SDL_Event* event) {
    khora_window* window = state;
    const SDL_Window* owner = SDL_GetWindowFromEvent(event);
    if (owner == nullptr) {
        owner = SDL_GetKeyboardFocus();
    }
    if ((owner != nullptr && owner != window->handle) || window->taken_count == KHORA_COUNT(window->taken)) {
        return true;
    }
    window->taken[window->taken_count++] = *event;
    return false;
}

static bool translate_button(bool down, int button, int limit, khora_event* to) {
    *to = (khora_event){.kind = down ? KHORA_EVENT_PRESS : KHORA_EVENT_RELEASE, .button = (khora_button)button};
    return button > KHORA_NO_BUTTON && button < limit;
}

static bool translate(khora_window* window, const SDL_Event* from, khora_event* to) {
    switch (from->type) {
    case SDL_EVENT_KEY_DOWN:
    case SDL_EVENT_KEY_UP:
        return translate_button(from->key.down, (int)from->key.scancode, KHORA_MOUSE_LEFT, to);
    case SDL_EVENT_MOUSE_BUTTON_DOWN:
    case SDL_EVENT_MOUSE_BUTTON_UP:
        return translate_button(from->button.down, KHORA_MOUSE_LEFT + from->button.button - SDL_BUTTON_LEFT,
                                KHORA_GAMEPAD_SOUTH, to);
    case SDL_EVENT_MOUSE_MOTION: {
        float density = SDL_GetWindowPixelDensity(window->handle);
        *to = (khora_event){.kind = KHORA_EVENT_POINTER,
                            .value = {from->motion.x * density, from->motion.y * density},
                            .motion = {from->motion.xrel * density, from->motion.yrel * density}};
        return true;
    }
    case SDL_EVENT_MOUSE_WHEEL:
        *to = (khora_event){.kind = KHORA_EVENT_WHEEL, .motion = {from->wheel.x, from->wheel.y}};
        return true;
    case SDL_EVENT_WINDOW_FOCUS_GAINED:
    case SDL_EVENT_WINDOW_FOCUS_LOST:
        *to = (khora_event){.kind = KHORA_EVENT_FOCUS, .number = from->type == SDL_EVENT_WINDOW_FOCUS_GAINED};
        return true;
    case SDL_EVENT_WINDOW_PIXEL_SIZE_CHANGED:
        *to =
            (khora_event){.kind = KHORA_EVENT_RESIZE, .value = {(float)from->window.data1, (float)from->window.data2}};
        return true;
    case SDL_EVENT_WINDOW_CLOSE_REQUESTED:
    case SDL_EVENT_QUIT:
        *to = (khora_event){.kind = KHORA_EVENT_QUIT};
        return true;
    default:
        return is_from_gamepad(from) && khora_gamepads_translate(&window->gamepads, from, to);
    }
}

static void hand_over(khora_window* window, const SDL_Event* from, khora_event_receiver* receive, void* state) {
    double age = ((double)SDL_GetTicksNS() - (double)from->common.timestamp) * 1e-9;
    khora_event event = {};
    if (from->type == SDL_EVENT_TEXT_INPUT) {
        for (const char* text = from->text.text; *text != '\0';) {
            receive(state, (khora_event){.kind = KHORA_EVENT_TEXT, .number = SDL_StepUTF8(&text, nullptr)}, age);
        }
    } else if (translate(window, from, &event)) {
        receive(state, event, age);
    }
}

void khora_window_poll(khora_window* window, khora_event_receiver* receive, void* state) {
    SDL_PumpEvents();
    do {
        window->taken_count = 0;
        SDL_FilterEvents(leave_in_queue, window);
        for (int i = 0; i < window->taken_count; i++) {
            hand_over(window, &window->taken[i], receive, state);
        }
    } while (window->taken_count == KHORA_COUNT(window->taken));
}

void khora_window_resize(khora_window* window, int width, int height) {
    SDL_Point size = size_on(SDL_GetDisplayForWindow(window->handle), width, height);
    SDL_SetWindowSize(window->handle, size.x, size.y);
}

void khora_window_set_fullscreen(khora_window* window, bool fullscreen) {
    SDL_SetWindowFullscreen(window->handle, fullscreen);
}

void khora_window_capture_pointer(khora_window* window, bool captured) {
    if (captured != window->captures_pointer) {
        window->captures_pointer = captured;
        SDL_SetWindowRelativeMouseMode(window->handle, captured);
    }
}
