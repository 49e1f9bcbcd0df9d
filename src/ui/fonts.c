#include "ui/fonts.h"

#include <ft2build.h>

#include <freetype/freetype.h>
#include <freetype/ftoutln.h>

#include <errno.h>
#include <math.h>
#include <string.h>

static const unsigned char built_in_font[] = {
#embed KHORA_FONT
};

enum { ATLAS_HEIGHT = 4096, MOST_GLYPHS = 1 << 16, MOST_FONTS = 1 << 12, KERNING_PLACES = 2048 };

typedef struct kerning_pair {
    uint32_t glyphs;
    float ems;
} kerning_pair;

struct ui_font {
    FT_Face face;
    int pixels;    // The size that the face is set to.
    float capital; // The height of a capital, in ems.
    float line;    // And of a line.
    kerning_pair kerning[KERNING_PLACES];
};

static khora_result out_of_memory(khora_error* error) {
    return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for a font");
}

static khora_result open_face(ui_fonts* fonts, const char* path, khora_error* error) {
    const char* name = path != nullptr ? path : "the built-in font";
    if (fonts->font_count == MOST_FONTS) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "%s: a UI has room for %d fonts", name, MOST_FONTS);
    }
    if (!KHORA_RESERVE(fonts->allocator, fonts->fonts, fonts->font_capacity, fonts->font_count + 1)) {
        return out_of_memory(error);
    }
    FT_Face face = nullptr;
    errno = 0;
    FT_Error fault = path != nullptr
                         ? FT_New_Face(fonts->library, path, 0, &face)
                         : FT_New_Memory_Face(fonts->library, built_in_font, sizeof built_in_font, 0, &face);
    if (fault == FT_Err_Out_Of_Memory) {
        return out_of_memory(error);
    }
    if (fault == FT_Err_Cannot_Open_Resource) {
        return khora_fail(error, KHORA_ERROR_IO, "%s: %s", name, errno != 0 ? strerror(errno) : "cannot be opened");
    }
    if (fault != 0 || !FT_IS_SCALABLE(face) || face->units_per_EM == 0) {
        FT_Done_Face(face);
        return khora_fail(error, KHORA_ERROR_FORMAT, "%s: not a whole TrueType or OpenType font with outlines", name);
    }
    float em = face->units_per_EM;
    bool has_capital = FT_Get_Char_Index(face, 'H') != 0 && FT_Load_Char(face, 'H', FT_LOAD_NO_SCALE) == 0;
    ui_font* font = &fonts->fonts[fonts->font_count++];
    font->face = face;
    font->capital = has_capital ? (float)face->glyph->metrics.horiBearingY / em : 0.7f;
    font->line = fminf(fmaxf((float)face->height / em, 1.3f), 2);
    return KHORA_OK;
}

khora_result khora_open_fonts(ui_fonts* fonts, khora_error* error) {
    if (fonts->font_count > 0) {
        return KHORA_OK;
    }
    // FreeType keeps the C library's allocator: its hinter crashes when an allocation is refused.
    if (fonts->library == nullptr && FT_Init_FreeType(&fonts->library) != 0) {
        return out_of_memory(error);
    }
    return open_face(fonts, nullptr, error);
}

void khora_close_fonts(ui_fonts* fonts) {
    if (fonts->library != nullptr) {
        FT_Done_FreeType(fonts->library);
    }
    khora_release(fonts->allocator, fonts->fonts);
    khora_release(fonts->allocator, fonts->glyphs);
    khora_release(fonts->allocator, fonts->atlas.pixels);
}

uint32_t khora_add_font(ui_fonts* fonts, const char* path, khora_error* error) {
    bool added = khora_open_fonts(fonts, error) == KHORA_OK && open_face(fonts, path, error) == KHORA_OK;
    return added ? (uint32_t)fonts->font_count - 1 : 0;
}

bool khora_tidy_fonts(ui_fonts* fonts) {
    bool is_full = fonts->atlas.bottom > ATLAS_HEIGHT / 2 || fonts->glyph_count > MOST_GLYPHS;
    if (is_full) {
        memset(fonts->glyphs, 0, fonts->glyph_capacity * sizeof *fonts->glyphs);
        fonts->glyph_count = 0;
        fonts->atlas = (ui_atlas){.pixels = fonts->atlas.pixels, .capacity = fonts->atlas.capacity};
    }
    return is_full;
}

line_metrics khora_line_metrics(const ui_fonts* fonts, ui_strike strike) {
    const ui_font* font = &fonts->fonts[strike.font];
    float capital = roundf(font->capital * (float)strike.pixels);
    float above = roundf((font->line * (float)strike.pixels - capital) / 2);
    return (line_metrics){.height = capital + 2 * above, .baseline = above + capital};
}

// In 64ths of a pixel.
static FT_Pos boldness(ui_strike strike) {
    return strike.bold ? 16 + 2 * strike.pixels : 0;
}

// Light hinting sharpens the horizontal edges and leaves the spacing alone.
static FT_GlyphSlot load_outline(ui_fonts* fonts, ui_strike strike, const ui_glyph* glyph) {
    ui_font* font = &fonts->fonts[glyph->font];
    if (font->pixels != strike.pixels) {
        font->pixels = FT_Set_Pixel_Sizes(font->face, 0, (FT_UInt)strike.pixels) == 0 ? strike.pixels : 0;
    }
    bool loaded = font->pixels != 0 &&
                  FT_Load_Glyph(font->face, glyph->index, FT_LOAD_TARGET_LIGHT | FT_LOAD_NO_BITMAP) == 0 &&
                  font->face->glyph->format == FT_GLYPH_FORMAT_OUTLINE;
    return loaded ? font->face->glyph : nullptr;
}

static void describe_glyph(ui_fonts* fonts, ui_strike strike, uint32_t character, ui_glyph* glyph) {
    const uint32_t tries[][2] = {
        {strike.font, character}, {0, character}, {strike.font, REPLACEMENT_CHARACTER}, {0, REPLACEMENT_CHARACTER}};
    for (int i = 0; i < KHORA_COUNT(tries) && glyph->index == 0; i++) {
        glyph->font = (uint16_t)tries[i][0];
        glyph->index = (uint16_t)FT_Get_Char_Index(fonts->fonts[glyph->font].face, tries[i][1]);
    }
    FT_Face face = fonts->fonts[glyph->font].face;
    if (FT_Load_Glyph(face, glyph->index, FT_LOAD_NO_SCALE) == 0 && face->glyph->advance.x > 0) {
        glyph->advance = (float)face->glyph->advance.x * (float)strike.pixels / (float)face->units_per_EM +
                         (float)boldness(strike) / 64;
    }
}

static ui_glyph* place_of(ui_glyph* glyphs, size_t capacity, uint64_t key) {
    size_t place = (size_t)(key * 0x9E3779B97F4A7C15ULL >> 40) & (capacity - 1);
    while (glyphs[place].key != 0 && glyphs[place].key != key) {
        place = (place + 1) & (capacity - 1);
    }
    return &glyphs[place];
}

static bool grow_table(ui_fonts* fonts) {
    size_t capacity = fonts->glyph_capacity > 0 ? fonts->glyph_capacity * 2 : 1024;
    ui_glyph* glyphs = khora_allocate(fonts->allocator, capacity, sizeof *glyphs);
    if (glyphs == nullptr) {
        return false;
    }
    for (size_t i = 0; i < fonts->glyph_capacity; i++) {
        if (fonts->glyphs[i].key != 0) {
            *place_of(glyphs, capacity, fonts->glyphs[i].key) = fonts->glyphs[i];
        }
    }
    khora_release(fonts->allocator, fonts->glyphs);
    fonts->glyphs = glyphs;
    fonts->glyph_capacity = capacity;
    return true;
}

ui_glyph* khora_find_glyph(ui_fonts* fonts, ui_strike strike, uint32_t character) {
    if (fonts->glyph_count * 2 >= fonts->glyph_capacity && !grow_table(fonts)) {
        return nullptr;
    }
    uint64_t key = (character & CHARACTER_MASK) | (uint64_t)strike.bold << 21 | (uint64_t)strike.pixels << 22 |
                   (uint64_t)strike.font << 32;
    ui_glyph* glyph = place_of(fonts->glyphs, fonts->glyph_capacity, key);
    if (glyph->key == 0) {
        glyph->key = key;
        fonts->glyph_count++;
        describe_glyph(fonts, strike, character, glyph);
    }
    return glyph;
}

static bool find_room(ui_atlas* atlas, const khora_allocator* allocator, glyph_picture* picture) {
    if (atlas->x + picture->width > ATLAS_WIDTH) {
        atlas->x = 0;
        atlas->y = atlas->bottom;
    }
    int bottom = atlas->y + picture->height;
    if (bottom > ATLAS_HEIGHT ||
        !KHORA_RESERVE(allocator, atlas->pixels, atlas->capacity, (bottom | 127) * ATLAS_WIDTH)) {
        return false;
    }
    picture->x = (uint16_t)atlas->x;
    picture->y = (uint16_t)atlas->y;
    atlas->x += picture->width;
    atlas->bottom = bottom > atlas->bottom ? bottom : atlas->bottom;
    atlas->changed_from = atlas->has_changed ? atlas->changed_from : atlas->y;
    atlas->has_changed = true;
    return true;
}

// Blending encoded values makes thin strokes look thinner still, so partial coverage is raised.
static uint8_t strengthen(unsigned coverage) {
    return (uint8_t)(coverage + coverage * (255 - coverage) / 640);
}

// A damaged font may have an outline of any size.
static bool render_outline(FT_GlyphSlot slot) {
    const FT_Pos limit = (FT_Pos)ATLAS_WIDTH * 31;
    FT_BBox box;
    FT_Outline_Get_CBox(&slot->outline, &box);
    return box.xMin > -limit && box.xMax < limit && box.yMin > -limit && box.yMax < limit &&
           FT_Render_Glyph(slot, FT_RENDER_MODE_NORMAL) == 0;
}

const glyph_picture* khora_draw_glyph(ui_fonts* fonts, ui_strike strike, ui_glyph* glyph, int phase) {
    glyph_picture* picture = &glyph->pictures[phase];
    if (picture->is_drawn) {
        return picture;
    }
    FT_GlyphSlot slot = load_outline(fonts, strike, glyph);
    if (slot != nullptr) {
        FT_Outline_EmboldenXY(&slot->outline, boldness(strike), strike.pixels > 24 ? boldness(strike) / 2 : 0);
        FT_Outline_Translate(&slot->outline, 64 * phase / GLYPH_PHASES, 0);
    }
    if (slot != nullptr && render_outline(slot) && slot->bitmap.width > 0) {
        const FT_Bitmap* bitmap = &slot->bitmap;
        *picture = (glyph_picture){.width = (uint16_t)bitmap->width,
                                   .height = (uint16_t)bitmap->rows,
                                   .left = (int16_t)slot->bitmap_left,
                                   .top = (int16_t)-slot->bitmap_top};
        if (!find_room(&fonts->atlas, fonts->allocator, picture)) {
            return nullptr;
        }
        for (size_t y = 0; y < bitmap->rows; y++) {
            uint8_t* row = fonts->atlas.pixels + (picture->y + y) * ATLAS_WIDTH + picture->x;
            for (size_t x = 0; x < bitmap->width; x++) {
                row[x] = strengthen(bitmap->buffer[y * (size_t)bitmap->pitch + x]);
            }
        }
    }
    picture->is_drawn = true;
    return picture;
}

float khora_kerning(ui_fonts* fonts, ui_strike strike, uint16_t font, uint16_t left, uint16_t right) {
    ui_font* owner = &fonts->fonts[font];
    uint32_t glyphs = (uint32_t)left << 16 | right;
    kerning_pair* pair = &owner->kerning[(glyphs * 0x9E3779B97F4A7C15ULL >> 53) % KERNING_PLACES];
    if (pair->glyphs != glyphs) {
        FT_Vector units = {};
        FT_Get_Kerning(owner->face, left, right, FT_KERNING_UNSCALED, &units);
        *pair = (kerning_pair){glyphs, (float)units.x / (float)owner->face->units_per_EM};
    }
    return pair->ems * (float)strike.pixels;
}
