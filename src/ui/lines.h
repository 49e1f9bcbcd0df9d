// Lines of text. Most are shown frame after frame, so each is broken and its glyphs are placed once, and then kept.
#pragma once

#include "ui/fonts.h"

enum { KEPT_LINES = 2048 };

// A glyph's picture, from the start of its line's baseline.
typedef struct placed_glyph {
    int32_t left, top;
    uint16_t x, y, width, height; // In the atlas.
} placed_glyph;

// All that decides how a text breaks into lines. Lengths are in pixels.
typedef struct text_shape {
    const char* text;
    size_t length;
    ui_strike strike;
    float limit; // The widest that a line may be.
    bool wraps;
    uint64_t hash; // Of the rest.
} text_shape;

typedef struct text_line {
    uint64_t key;
    size_t length;  // In bytes, as is `advance`.
    size_t advance; // To the start of the next, unless it `is_last`.
    float width;
    uint32_t first_glyph;
    uint32_t glyph_count;
    bool is_last;
    bool is_cut;    // An ellipsis follows.
    bool is_placed; // Its glyphs are, which is left until it is drawn.
} text_line;

// It starts zeroed, and forgets everything when it is full.
typedef struct ui_lines {
    uint16_t places[2 * KEPT_LINES]; // A hash table of indices, counted from 1.
    text_line lines[KEPT_LINES];
    int line_count;
    placed_glyph* glyphs;
    size_t glyph_count;
    size_t glyph_capacity;
} ui_lines;

void khora_forget_lines(ui_lines* lines);

text_shape khora_shape_text(const char* text, ui_strike strike, float limit, bool wraps);

// The line that starts at this byte. It lasts until the next call. The fonts must be open.
text_line* khora_find_line(ui_lines* lines, ui_fonts* fonts, const text_shape* shape, size_t start);

// Gives the same line its glyphs. False if some are missing, for lack of memory or of room in the atlas.
bool khora_place_glyphs(ui_lines* lines, ui_fonts* fonts, const text_shape* shape, size_t start, text_line* line);
