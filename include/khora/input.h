// Input. Every event passes through one queue, which can be recorded and played back.
//
// The queue gives each event to exactly one frame and to exactly one fixed step. The step is part of the event, so a
// recording gives the steps the same input at any frame rate: keep gameplay in fixed steps, and it replays exactly.
//
// A `khora_input` may be read from any thread. A queue is for one thread at a time: in an engine, the frame thread.
#pragma once

#include <khora/math.h>
#include <khora/slots.h>

KHORA_BEGIN_DECLARATIONS

#define KHORA_MAX_GAMEPADS 4

/// Anything that is either up or down. Keys are named by their place on a US keyboard, whatever the layout; those not
/// listed have their USB usage number too.
typedef enum khora_button {
    KHORA_NO_BUTTON = 0,

    // clang-format off
    KHORA_KEY_A = 4, KHORA_KEY_B = 5, KHORA_KEY_C = 6, KHORA_KEY_D = 7, KHORA_KEY_E = 8, KHORA_KEY_F = 9,
    KHORA_KEY_G = 10, KHORA_KEY_H = 11, KHORA_KEY_I = 12, KHORA_KEY_J = 13, KHORA_KEY_K = 14, KHORA_KEY_L = 15,
    KHORA_KEY_M = 16, KHORA_KEY_N = 17, KHORA_KEY_O = 18, KHORA_KEY_P = 19, KHORA_KEY_Q = 20, KHORA_KEY_R = 21,
    KHORA_KEY_S = 22, KHORA_KEY_T = 23, KHORA_KEY_U = 24, KHORA_KEY_V = 25, KHORA_KEY_W = 26, KHORA_KEY_X = 27,
    KHORA_KEY_Y = 28, KHORA_KEY_Z = 29,

    KHORA_KEY_DIGIT_1 = 30, KHORA_KEY_DIGIT_2 = 31, KHORA_KEY_DIGIT_3 = 32, KHORA_KEY_DIGIT_4 = 33,
    KHORA_KEY_DIGIT_5 = 34, KHORA_KEY_DIGIT_6 = 35, KHORA_KEY_DIGIT_7 = 36, KHORA_KEY_DIGIT_8 = 37,
    KHORA_KEY_DIGIT_9 = 38, KHORA_KEY_DIGIT_0 = 39,

    KHORA_KEY_ENTER = 40, KHORA_KEY_ESCAPE = 41, KHORA_KEY_BACKSPACE = 42, KHORA_KEY_TAB = 43, KHORA_KEY_SPACE = 44,
    KHORA_KEY_MINUS = 45, KHORA_KEY_EQUALS = 46, KHORA_KEY_LEFT_BRACKET = 47, KHORA_KEY_RIGHT_BRACKET = 48,
    KHORA_KEY_BACKSLASH = 49, KHORA_KEY_SEMICOLON = 51, KHORA_KEY_APOSTROPHE = 52, KHORA_KEY_GRAVE = 53,
    KHORA_KEY_COMMA = 54, KHORA_KEY_PERIOD = 55, KHORA_KEY_SLASH = 56,

    KHORA_KEY_F1 = 58, KHORA_KEY_F2 = 59, KHORA_KEY_F3 = 60, KHORA_KEY_F4 = 61, KHORA_KEY_F5 = 62, KHORA_KEY_F6 = 63,
    KHORA_KEY_F7 = 64, KHORA_KEY_F8 = 65, KHORA_KEY_F9 = 66, KHORA_KEY_F10 = 67, KHORA_KEY_F11 = 68, KHORA_KEY_F12 = 69,

    KHORA_KEY_INSERT = 73, KHORA_KEY_HOME = 74, KHORA_KEY_PAGE_UP = 75, KHORA_KEY_DELETE = 76, KHORA_KEY_END = 77,
    KHORA_KEY_PAGE_DOWN = 78, KHORA_KEY_RIGHT = 79, KHORA_KEY_LEFT = 80, KHORA_KEY_DOWN = 81, KHORA_KEY_UP = 82,

    KHORA_KEY_LEFT_CONTROL = 224, KHORA_KEY_LEFT_SHIFT = 225, KHORA_KEY_LEFT_ALT = 226,
    KHORA_KEY_RIGHT_CONTROL = 228, KHORA_KEY_RIGHT_SHIFT = 229, KHORA_KEY_RIGHT_ALT = 230,

    KHORA_MOUSE_LEFT = 256, KHORA_MOUSE_MIDDLE = 257, KHORA_MOUSE_RIGHT = 258, KHORA_MOUSE_BACK = 259,
    KHORA_MOUSE_FORWARD = 260,

    // The first gamepad's. For the others there is `khora_gamepad_button`.
    KHORA_GAMEPAD_SOUTH = 272, KHORA_GAMEPAD_EAST = 273, KHORA_GAMEPAD_WEST = 274, KHORA_GAMEPAD_NORTH = 275,
    KHORA_GAMEPAD_BACK = 276, KHORA_GAMEPAD_GUIDE = 277, KHORA_GAMEPAD_START = 278, KHORA_GAMEPAD_LEFT_STICK = 279,
    KHORA_GAMEPAD_RIGHT_STICK = 280, KHORA_GAMEPAD_LEFT_SHOULDER = 281, KHORA_GAMEPAD_RIGHT_SHOULDER = 282,
    KHORA_GAMEPAD_UP = 283, KHORA_GAMEPAD_DOWN = 284, KHORA_GAMEPAD_LEFT = 285, KHORA_GAMEPAD_RIGHT = 286,
    // clang-format on

    KHORA_BUTTON_COUNT = KHORA_GAMEPAD_SOUTH + 16 * KHORA_MAX_GAMEPADS,
} khora_button;

/// The same button on another gamepad, counted from 0. Any thread.
KHORA_API khora_button khora_gamepad_button(int gamepad, khora_button button);

/// What happened. Each kind names the fields that it uses.
typedef enum khora_event_kind {
    KHORA_EVENT_PRESS,       ///< `button`. For a key that is held, it comes again as the key repeats.
    KHORA_EVENT_RELEASE,     ///< `button`.
    KHORA_EVENT_TEXT,        ///< `number`: the Unicode character that was typed.
    KHORA_EVENT_POINTER,     ///< `value`: where it is now, in pixels from the top left; `motion`.
    KHORA_EVENT_WHEEL,       ///< `motion`: notches to the right, and away from the user.
    KHORA_EVENT_LEFT_STICK,  ///< `number`: the gamepad; `value`: from -1 to 1, right and up.
    KHORA_EVENT_RIGHT_STICK, ///< The same.
    KHORA_EVENT_TRIGGERS,    ///< `number`: the gamepad; `value`: left and right, from 0 to 1.
    KHORA_EVENT_CONNECT,     ///< `number`: the gamepad.
    KHORA_EVENT_DISCONNECT,  ///< `number`: the gamepad, whose buttons and sticks are let go.
    KHORA_EVENT_FOCUS,       ///< `number`: 1 if the window gained the keyboard, 0 if it lost it.
    KHORA_EVENT_RESIZE,      ///< `value`: the window's new size in pixels.
    KHORA_EVENT_QUIT,        ///< The user asked to close the window.
    KHORA_EVENT_KIND_COUNT,
} khora_event_kind;

typedef struct khora_event {
    khora_event_kind kind;
    khora_button button;
    uint32_t number;
    khora_vec2 value;
    khora_vec2 motion;
    uint64_t step; ///< The fixed step that sees it. One that has passed means the next.
} khora_event;

typedef struct khora_gamepad {
    bool connected;
    khora_vec2 left_stick; ///< Right and up. A stick near its centre reads exactly 0, and none is longer than 1.
    khora_vec2 right_stick;
    khora_vec2 triggers;
} khora_gamepad;

/// The input of one frame or one fixed step. An engine keeps the right one on the bus.
typedef struct khora_input {
    const khora_event* events; ///< In order. They last as long as the frame or step.
    int event_count;
    khora_vec2 pointer;        ///< In pixels from the top left.
    khora_vec2 pointer_motion; ///< Since the previous frame or step, as is `wheel`.
    khora_vec2 wheel;
    khora_gamepad gamepads[KHORA_MAX_GAMEPADS];
    bool quit;                           ///< Whether one of the events asks to quit.
    uint8_t buttons[KHORA_BUTTON_COUNT]; ///< Private.
} khora_input;
KHORA_SLOT(khora_input)

/// Whether the button is held.
KHORA_API bool khora_is_down(const khora_input* input, khora_button button);

/// Whether it went down in this frame or step, however soon it came up again. A key's repeats do not count.
KHORA_API bool khora_was_pressed(const khora_input* input, khora_button button);

/// Whether it came up in this frame or step.
KHORA_API bool khora_was_released(const khora_input* input, khora_button button);

/// W, A, S and D, the arrows, and the first gamepad's left stick and pad as one direction: right and forward, no
/// longer than 1.
KHORA_API khora_vec2 khora_movement(const khora_input* input);

typedef struct khora_input_queue khora_input_queue;

/// An empty queue that the caller owns, or null on failure. An engine has its own. `allocator` may be null.
KHORA_API khora_input_queue* khora_input_queue_create(const khora_allocator* allocator, khora_error* error);

/// Frees the queue, and whatever it has recorded.
KHORA_API void khora_input_queue_destroy(khora_input_queue* queue);

/// Adds an event, which may be for a step far ahead. An unknown kind, button or gamepad, or a number that is not
/// finite, is KHORA_ERROR_MISUSE.
KHORA_API khora_result khora_input_push(khora_input_queue* queue, const khora_event* event, khora_error* error);

/// Starts a frame whose fixed steps end before `next_step`, and returns its input, which the queue owns. Null when out
/// of memory.
KHORA_API const khora_input* khora_input_begin_frame(khora_input_queue* queue, uint64_t next_step);

/// Starts a fixed step of the current frame, and returns its input, which the queue owns.
KHORA_API const khora_input* khora_input_begin_step(khora_input_queue* queue, uint64_t step);

/// Keeps every event from now on, for `khora_input_save`. To replay exactly, call it before the first frame.
KHORA_API void khora_input_start_recording(khora_input_queue* queue);

/// Writes what has been recorded to a file, which reads the same on every platform. Without a recording it is
/// KHORA_ERROR_MISUSE; a file that cannot be written is KHORA_ERROR_IO, and leaves an earlier one as it was.
KHORA_API khora_result khora_input_save(const khora_input_queue* queue, const char* path, khora_error* error);

/// Queues the events of a saved file, each for its step. On failure none is queued: KHORA_ERROR_IO if it cannot be
/// read, KHORA_ERROR_FORMAT if it is damaged, and KHORA_ERROR_UNSUPPORTED if it has another version.
KHORA_API khora_result khora_input_play(khora_input_queue* queue, const char* path, khora_error* error);

/// Whether events from a file are still to come. Until then an engine ignores the user's devices.
KHORA_API bool khora_input_is_playing(const khora_input_queue* queue);

KHORA_END_DECLARATIONS
