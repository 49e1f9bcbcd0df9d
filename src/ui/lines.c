#include "ui/lines.h"

#include <math.h>
#include <string.h>

enum { ELLIPSIS = 0x2026, LARGEST_PHASED_TEXT = 32, KEPT_GLYPHS = 1 << 14 };

// No further along a line can a float tell its pixels apart.
constexpr float LONGEST_LINE = 1 << 24;

// Malformed input gives one replacement for each of its longest parts that could have begun a character.
static uint32_t next_character(const char** text) {
    const unsigned char* bytes = (const unsigned char*)(*text)++;
    uint32_t lead = bytes[0];
    if (lead < 0x80) {
        return lead;
    }
    if (lead < 0xC2 || lead > 0xF4) {
        return REPLACEMENT_CHARACTER;
    }
    int length = 2 + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t character = lead & (0xFFU >> (length + 1));
    // The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF.
    unsigned low = 0x80 + (lead == 0xE0 ? 0x20 : 0) + (lead == 0xF0 ? 0x10 : 0);
    unsigned high = 0xBF - (lead == 0xED ? 0x20 : 0) - (lead == 0xF4 ? 0x30 : 0);
    for (int i = 1; i < length; i++) {
        if (bytes[i] < low || bytes[i] > high) {
            return REPLACEMENT_CHARACTER;
        }
        character = character << 6 | (bytes[i] & 0x3FU);
        (*text)++;
        low = 0x80;
        high = 0xBF;
    }
    return character;
}

// Walks along a line, in pixels.
typedef struct text_pen {
    ui_fonts* fonts;
    ui_strike strike;
    float x;
    float advance; // Of the latest glyph, which stands at `x`.
    uint16_t font;
    uint16_t index;
    bool has_failed;
} text_pen;

// Null for a character that shows nothing.
static ui_glyph* step_to(text_pen* pen, uint32_t character) {
    if (character == '\r' || character == 0xFEFF) {
        return nullptr;
    }
    ui_glyph* glyph = khora_find_glyph(pen->fonts, pen->strike, character == '\t' ? ' ' : character);
    if (glyph == nullptr) {
        pen->has_failed = true;
        return nullptr;
    }
    pen->x += pen->advance;
    if (pen->index != 0 && pen->font == glyph->font) {
        pen->x += khora_kerning(pen->fonts, pen->strike, glyph->font, pen->index, glyph->index);
    }
    pen->advance = character == '\t' ? 4 * glyph->advance : glyph->advance;
    pen->font = glyph->font;
    pen->index = glyph->index;
    return glyph;
}

// As much as fits in `limit`. `*word`, if a space is met, becomes the line up to the last one.
static text_line fit_line(text_pen* pen, const char* start, float limit, bool wraps, text_line* word) {
    text_line line = {};
    for (const char* text = start; *text != '\0' && *text != '\n';) {
        uint32_t character = next_character(&text);
        if (character == ' ' && line.length > 0 && start[line.length - 1] != ' ') {
            *word = line;
        }
        step_to(pen, character);
        if (pen->x + pen->advance > limit && (line.length > 0 || !wraps)) {
            line.is_cut = true;
            break;
        }
        line.length = (size_t)(text - start);
        line.width = pen->x + pen->advance;
    }
    return line;
}

static text_line break_line(text_pen* pen, const text_shape* shape, const char* start) {
    const text_pen unmoved = *pen;
    text_line word = {};
    text_line line = fit_line(pen, start, shape->limit, shape->wraps, &word);
    if (line.is_cut && shape->wraps) {
        line = word.length > 0 ? word : line;
        line.is_cut = false;
        size_t rest = line.length + strspn(start + line.length, " \r");
        line.is_last = start[rest] == '\0';
        line.advance = rest + (start[rest] == '\n');
        return line;
    }
    if (line.is_cut) {
        text_pen ellipsis = unmoved;
        text_pen again = unmoved;
        step_to(&ellipsis, ELLIPSIS);
        line = fit_line(&again, start, shape->limit - ellipsis.advance, false, &word);
        line.is_cut = ellipsis.advance <= shape->limit;
        line.width += line.is_cut ? ellipsis.advance : 0;
        pen->has_failed |= ellipsis.has_failed;
    }
    size_t end = line.length + strcspn(start + line.length, "\n");
    line.is_last = start[end] == '\0';
    line.advance = end + !line.is_last;
    return line;
}

void khora_forget_lines(ui_lines* lines) {
    memset(lines->places, 0, sizeof lines->places);
    lines->line_count = 0;
    lines->glyph_count = 0;
}

text_shape khora_shape_text(const char* text, ui_strike strike, float limit, bool wraps) {
    text_shape shape = {text, strlen(text), strike, limit, wraps};
    uint32_t looks[2] = {strike.font << 16 | (uint32_t)strike.pixels << 2 | (uint32_t)strike.bold << 1 | wraps};
    memcpy(&looks[1], &limit, sizeof limit);
    shape.hash = khora_hash(khora_hash(0, looks, sizeof looks), text, shape.length);
    return shape;
}

text_line* khora_find_line(ui_lines* lines, ui_fonts* fonts, const text_shape* shape, size_t start) {
    // The rest of the glyphs' room is for the line that is about to be placed.
    if (lines->line_count == KEPT_LINES || lines->glyph_count > KEPT_GLYPHS - 1024) {
        khora_forget_lines(lines);
    }
    const size_t place_count = KHORA_COUNT(lines->places);
    uint64_t key = (shape->hash ^ (uint64_t)start << 32) * 0x9E3779B97F4A7C15ULL;
    size_t place = (size_t)(key >> 40) % place_count;
    for (; lines->places[place] != 0; place = (place + 1) % place_count) {
        text_line* kept = &lines->lines[lines->places[place] - 1];
        // Even if two texts should share a key, none is read past its end.
        if (kept->key == key && kept->advance <= shape->length - start) {
            return kept;
        }
    }
    text_pen pen = {fonts, shape->strike};
    text_line* line = &lines->lines[lines->line_count++];
    *line = break_line(&pen, shape, shape->text + start);
    line->key = key;
    lines->places[place] = pen.has_failed ? 0 : (uint16_t)lines->line_count;
    return line;
}

static void place_character(ui_lines* lines, text_pen* pen, uint32_t character) {
    ui_glyph* glyph = step_to(pen, character);
    if (glyph == nullptr || character == ' ' || !(fabsf(pen->x) < LONGEST_LINE)) {
        return;
    }
    float phases = pen->strike.pixels <= LARGEST_PHASED_TEXT ? GLYPH_PHASES : 1;
    float x = floorf(pen->x + 0.5f / phases);
    int phase = (int)((pen->x - x) * phases + 0.5f);
    const glyph_picture* picture = khora_draw_glyph(pen->fonts, pen->strike, glyph, phase < (int)phases ? phase : 0);
    size_t wanted = lines->glyph_count < KEPT_GLYPHS ? KEPT_GLYPHS : lines->glyph_count + 1;
    if (picture == nullptr || !KHORA_RESERVE(pen->fonts->allocator, lines->glyphs, lines->glyph_capacity, wanted)) {
        pen->has_failed = true;
        return;
    }
    lines->glyphs[lines->glyph_count++] = (placed_glyph){
        (int32_t)x + picture->left, picture->top, picture->x, picture->y, picture->width, picture->height};
}

bool khora_place_glyphs(ui_lines* lines, ui_fonts* fonts, const text_shape* shape, size_t start, text_line* line) {
    if (line->is_placed) {
        return true;
    }
    text_pen pen = {fonts, shape->strike};
    line->first_glyph = (uint32_t)lines->glyph_count;
    const char* end = shape->text + start + line->length;
    for (const char* text = shape->text + start; text < end;) {
        place_character(lines, &pen, next_character(&text));
    }
    if (line->is_cut) {
        place_character(lines, &pen, ELLIPSIS);
    }
    line->glyph_count = (uint32_t)lines->glyph_count - line->first_glyph;
    line->is_placed = !pen.has_failed;
    return line->is_placed;
}
