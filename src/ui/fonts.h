// FreeType, and the atlas of the glyphs that it has drawn.
#pragma once

#include <khora/base.h>

enum {
    ATLAS_WIDTH = 2048,
    GLYPH_PHASES = 3, // Places within a pixel at which small text can start.
    LARGEST_TEXT = 512,
    REPLACEMENT_CHARACTER = 0xFFFD,
    CHARACTER_MASK = 0x1FFFFF,
};

// A font at a size.
typedef struct ui_strike {
    uint32_t font;
    int pixels;
    bool bold;
} ui_strike;

typedef struct glyph_picture {
    uint16_t x, y, width, height; // In the atlas.
    int16_t left, top;            // From the pen to its top left corner.
    bool is_drawn;
} glyph_picture;

typedef struct ui_glyph {
    uint64_t key; // The character, with its strike above that. Zero in an empty place.
    float advance;
    uint16_t font; // The one that has it.
    uint16_t index;
    glyph_picture pictures[GLYPH_PHASES];
} ui_glyph;

// Rows of glyphs, one byte a pixel. It grows downwards, so a glyph never moves.
typedef struct ui_atlas {
    uint8_t* pixels;
    size_t capacity;
    int x; // Where the next glyph goes.
    int y;
    int bottom;       // Of all of them.
    int changed_from; // The first row that the GPU has not seen, if `has_changed`.
    bool has_changed;
} ui_atlas;

typedef struct ui_font ui_font;

// It starts zeroed but for `allocator`, and starts FreeType when that is first needed.
typedef struct ui_fonts {
    const khora_allocator* allocator;
    struct FT_LibraryRec_* library;
    ui_font* fonts; // The first is the built-in one.
    size_t font_count;
    size_t font_capacity;
    ui_glyph* glyphs; // A hash table.
    size_t glyph_count;
    size_t glyph_capacity;
    ui_atlas atlas;
} ui_fonts;

khora_result khora_open_fonts(ui_fonts* fonts, khora_error* error);
void khora_close_fonts(ui_fonts* fonts);

// Its index, or 0 on failure.
uint32_t khora_add_font(ui_fonts* fonts, const char* path, khora_error* error);

// Empties the atlas if it is getting full, as it does under text whose size keeps changing. True if it did.
bool khora_tidy_fonts(ui_fonts* fonts);

// The rest need the fonts to be open. Lengths are in pixels.

typedef struct line_metrics {
    float height;
    float baseline; // From the top. Capitals stand in the middle of the line.
} line_metrics;

line_metrics khora_line_metrics(const ui_fonts* fonts, ui_strike strike);

// It lasts until the next call. Null when out of memory.
ui_glyph* khora_find_glyph(ui_fonts* fonts, ui_strike strike, uint32_t character);

// Null if there is no room for it.
const glyph_picture* khora_draw_glyph(ui_fonts* fonts, ui_strike strike, ui_glyph* glyph, int phase);

// What to add to the pen between two glyphs of one font.
float khora_kerning(ui_fonts* fonts, ui_strike strike, uint16_t font, uint16_t left, uint16_t right);
