// A headless engine with a black picture, for tests that draw a UI and look at it.
#pragma once

#include "support/support.h"

#include <khora/khora.h>

typedef struct test_screen {
    test_allocator allocator;
    test_log log;
    int64_t time;
    khora_engine* engine;
    khora_ui* ui;
    const khora_image* picture;
} test_screen;

// For cmocka's set-up. Closing fails if anything has leaked.
int open_screen(void** state);
int close_screen(void** state);

// Runs a frame with what has been drawn, and keeps its picture.
void show(test_screen* screen);

// 0xRRGGBB.
uint32_t pixel_at(const test_screen* screen, int x, int y);

// The sum of green over a part of the picture, in whole pixels' worth.
double ink_in(const test_screen* screen, khora_rect part);
double all_ink(const test_screen* screen);

uint64_t hash_of(const test_screen* screen, khora_rect part);

// The pixels that are close to a colour.
int count_color(const test_screen* screen, khora_rect part, uint32_t color);
