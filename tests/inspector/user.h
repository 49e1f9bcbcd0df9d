// A headless engine with an open inspector, and a user who works it.
#pragma once

#include "inspector/reader.h"
#include "support/support.h"

#include <khora/khora.h>

typedef struct test_user {
    test_allocator allocator;
    test_log log;
    int64_t time;
    khora_engine* engine;
    khora_runtime* runtime;
    khora_world* world;
    khora_inspector* inspector;
} test_user;

// The window is narrow, so there is one panel, on its right.
enum { WINDOW_WIDTH = 420, WINDOW_HEIGHT = 640 };

// For cmocka's set-up. Leaving fails if anything has leaked.
int sit_down(void** state);
int leave(void** state);

#define USER_TEST(test) cmocka_unit_test_setup_teardown(test, sit_down, leave)

// Each lasts a tenth of a second.
void run_frames(test_user* user, int count);

// These only offer events, and return whether the inspector took them.
bool point_at(test_user* user, khora_vec2 pixel);
bool tap(test_user* user, khora_button button);
bool type(test_user* user, const char* text);

// These also run the frames in which the inspector responds.
void open_page(test_user* user, khora_inspector_page page);
void click_at(test_user* user, khora_vec2 pixel);
void click(test_user* user, const char* label);
void replace_number(test_user* user, const char* shown, const char* typed);

// Fails the test unless the text is shown.
khora_vec2 place_of(const test_user* user, const char* text);
bool shows(const test_user* user, const char* text);

int run_controls_tests();
int run_routing_tests();
int run_world_tests();
