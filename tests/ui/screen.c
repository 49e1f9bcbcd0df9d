#include "ui/screen.h"

#include <stdlib.h>

int open_screen(void** state) {
    test_screen* screen = calloc(1, sizeof *screen);
    *state = screen;
    khora_engine_desc desc = {
        .width = 320,
        .height = 240,
        .headless = true,
        .no_sky = true,
        .render = {.settings.tone_mapping = KHORA_TONE_NONE, .fixed_strategy = true},
        .runtime = {.no_threads = true,
                    .gorna.quality = KHORA_QUALITY_MIN,
                    .allocator = test_allocator_hooks(&screen->allocator),
                    .logger = test_log_hooks(&screen->log),
                    .clock = khora_manual_clock(&screen->time)},
    };
    screen->engine = khora_engine_create(&desc, nullptr);
    assert_non_null(screen->engine);
    screen->ui = khora_engine_ui(screen->engine);
    return 0;
}

int close_screen(void** state) {
    test_screen* screen = *state;
    khora_engine_destroy(screen->engine);
    long leaked = screen->allocator.live;
    free(screen);
    return leaked != 0;
}

void show(test_screen* screen) {
    assert_int_equal(khora_engine_frame(screen->engine, nullptr), KHORA_OK);
    screen->picture = khora_engine_picture(screen->engine, nullptr);
    assert_non_null(screen->picture);
}

uint32_t pixel_at(const test_screen* screen, int x, int y) {
    const uint8_t* pixel = screen->picture->pixels + 4 * ((size_t)y * screen->picture->width + (size_t)x);
    return (uint32_t)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
}

#define EACH_PIXEL(part)                                                                                               \
    for (int y = (int)(part).y; y < (int)((part).y + (part).height); y++)                                              \
        for (int x = (int)(part).x; x < (int)((part).x + (part).width); x++)

double ink_in(const test_screen* screen, khora_rect part) {
    double sum = 0;
    EACH_PIXEL(part) {
        // The picture under it is dithered.
        uint32_t green = pixel_at(screen, x, y) >> 8 & 0xFF;
        sum += green > 1 ? green / 255.0 : 0;
    }
    return sum;
}

double all_ink(const test_screen* screen) {
    return ink_in(screen, (khora_rect){0, 0, (float)screen->picture->width, (float)screen->picture->height});
}

uint64_t hash_of(const test_screen* screen, khora_rect part) {
    uint64_t hash = 0;
    EACH_PIXEL(part) {
        uint32_t pixel = pixel_at(screen, x, y);
        hash = khora_hash(hash, &pixel, sizeof pixel);
    }
    return hash;
}

int count_color(const test_screen* screen, khora_rect part, uint32_t color) {
    int count = 0;
    EACH_PIXEL(part) {
        int difference = 0;
        for (int shift = 0; shift < 24; shift += 8) {
            difference += abs((int)(pixel_at(screen, x, y) >> shift & 0xFF) - (int)(color >> shift & 0xFF));
        }
        count += difference <= 4;
    }
    return count;
}
