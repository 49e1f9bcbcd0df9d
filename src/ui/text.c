// Text: from UTF-8 to lines, and from lines to quads.
#include "ui/layer.h"

#include <stdio.h>
#include <string.h>

enum { ELLIPSIS = 0x2026, LARGEST_PHASED_TEXT = 32 };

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
    khora_ui* ui;
    ui_strike strike;
    float x;
    float advance; // Of the latest glyph, which stands at `x`.
    uint16_t font;
    uint16_t index;
} text_pen;

// Null for a character that shows nothing.
static ui_glyph* step_to(text_pen* pen, uint32_t character) {
    if (character == '\r' || character == 0xFEFF) {
        return nullptr;
    }
    ui_glyph* glyph = khora_find_glyph(&pen->ui->fonts, pen->strike, character == '\t' ? ' ' : character);
    if (glyph == nullptr) {
        khora_ui_complain(pen->ui, "out of memory for text");
        return nullptr;
    }
    pen->x += pen->advance;
    if (pen->index != 0 && pen->font == glyph->font) {
        pen->x += khora_kerning(&pen->ui->fonts, pen->strike, glyph->font, pen->index, glyph->index);
    }
    pen->advance = character == '\t' ? 4 * glyph->advance : glyph->advance;
    pen->font = glyph->font;
    pen->index = glyph->index;
    return glyph;
}

typedef struct text_block {
    text_pen pen; // At the start of a line.
    khora_text_style style;
    line_metrics metrics;
    float limit; // The widest that a line may be.
} text_block;

typedef struct text_line {
    const char* start;
    const char* end;
    const char* next; // Null after the last.
    float width;
    bool is_cut; // An ellipsis follows.
} text_line;

static const char* after_line_break(const char* text) {
    const char* found = strchr(text, '\n');
    return found != nullptr ? found + 1 : nullptr;
}

// As much as fits in `limit`. `*word`, if a space is met, becomes the line up to the last one.
static text_line fit_line(const text_block* block, const char* text, float limit, text_line* word) {
    text_pen pen = block->pen;
    text_line line = {.start = text, .end = text};
    while (*text != '\0' && *text != '\n') {
        uint32_t character = next_character(&text);
        if (character == ' ' && line.end > line.start && line.end[-1] != ' ') {
            *word = line;
        }
        step_to(&pen, character);
        if (pen.x + pen.advance > limit && (line.end > line.start || !block->style.wrap)) {
            line.is_cut = true;
            return line;
        }
        line.end = text;
        line.width = pen.x + pen.advance;
    }
    line.next = after_line_break(text);
    return line;
}

static text_line take_line(const text_block* block, const char* text) {
    text_line word = {};
    text_line line = fit_line(block, text, block->limit, &word);
    if (line.is_cut && block->style.wrap) {
        line = word.start != nullptr ? word : line;
        line.is_cut = false;
        const char* rest = line.end + strspn(line.end, " \r");
        line.next = *rest == '\0' ? nullptr : rest + (*rest == '\n');
    } else if (line.is_cut) {
        text_pen pen = block->pen;
        step_to(&pen, ELLIPSIS);
        line = fit_line(block, text, block->limit - pen.advance, &word);
        line.is_cut = pen.advance <= block->limit;
        line.width += line.is_cut ? pen.advance : 0;
        line.next = after_line_break(line.end);
    }
    return line;
}

static void draw_character(text_pen* pen, uint32_t character, float baseline, khora_rgba color) {
    ui_glyph* glyph = step_to(pen, character);
    if (glyph == nullptr || character == ' ' || !(fabsf(pen->x) < (float)FARTHEST_PIXEL)) {
        return;
    }
    int phases = pen->strike.pixels <= LARGEST_PHASED_TEXT ? GLYPH_PHASES : 1;
    int place = (int)((pen->x + (float)FARTHEST_PIXEL) * (float)phases + 0.5f);
    int x = (phases > 1 ? place / GLYPH_PHASES : place) - FARTHEST_PIXEL;
    const glyph_picture* picture =
        khora_draw_glyph(&pen->ui->fonts, pen->strike, glyph, phases > 1 ? place % GLYPH_PHASES : 0);
    if (picture == nullptr) {
        khora_ui_complain(pen->ui, "out of memory for text, or more large characters in a frame than the atlas holds");
        return;
    }
    int left = x + picture->left;
    int top = (int)baseline + picture->top;
    ui_quad quad = {
        {(int16_t)left, (int16_t)top, (int16_t)(left + picture->width), (int16_t)(top + picture->height)},
        color,
        QUAD_GLYPH,
        {(float)(picture->x - left), (float)(picture->y - top), 1, 1},
    };
    khora_ui_add_quad(pen->ui, quad);
}

static void draw_line(const text_block* block, const text_line* line, float x, float baseline, khora_rgba color) {
    text_pen pen = block->pen;
    pen.x = x;
    for (const char* text = line->start; text < line->end;) {
        draw_character(&pen, next_character(&text), baseline, color);
    }
    if (line->is_cut) {
        draw_character(&pen, ELLIPSIS, baseline, color);
    }
}

static bool start_block(khora_ui* ui, float width, const khora_text_style* style, text_block* block) {
    khora_error error;
    if (khora_open_fonts(&ui->fonts, &error) != KHORA_OK) {
        khora_ui_complain(ui, error.message);
        return false;
    }
    block->style = style != nullptr ? *style : (khora_text_style){};
    block->style.color = block->style.color != 0 ? block->style.color : ui->theme.text;
    uint32_t font = block->style.font.index != 0 ? block->style.font.index : ui->theme.font.index;
    float pixels = (block->style.size > 0 ? block->style.size : ui->theme.text_size) * ui->scale;
    ui_strike strike = {font < ui->fonts.font_count ? font : 0,
                        pixels > 1 ? nearest_pixel(khora_min(pixels, LARGEST_TEXT)) : 1, block->style.bold};
    block->pen = (text_pen){.ui = ui, .strike = strike};
    block->metrics = khora_line_metrics(&ui->fonts, strike);
    block->limit = width > 0 ? width * ui->scale + 0.01f : INFINITY;
    return true;
}

// In pixels.
static khora_vec2 measure_block(const text_block* block, text_line line) {
    khora_vec2 size = {line.width, block->metrics.height};
    while (line.next != nullptr) {
        line = take_line(block, line.next);
        size = (khora_vec2){khora_max(size.x, line.width), size.y + block->metrics.height};
    }
    return size;
}

khora_vec2 khora_ui_text_size(khora_ui* ui, float width, const khora_text_style* style, const char* text) {
    text_block block;
    if (!start_block(ui, width, style, &block)) {
        return (khora_vec2){};
    }
    khora_vec2 size = measure_block(&block, take_line(&block, text != nullptr ? text : ""));
    return (khora_vec2){size.x / ui->scale, size.y / ui->scale};
}

static void draw_block(const text_block* block, text_line line, khora_rect bounds) {
    const khora_ui* ui = block->pen.ui;
    ui_box clip = current_clip(ui);
    float height = block->metrics.height;
    float shadow = ceilf((float)block->pen.strike.pixels / 24);
    for (float top = nearest_pixel(bounds.y * ui->scale); top < (float)clip.bottom;) {
        float x = roundf(bounds.x * ui->scale +
                         (bounds.width * ui->scale - line.width) * anchor_shares(block->style.anchor).x);
        float baseline = top + block->metrics.baseline;
        if (top + height > (float)clip.top && block->style.shadow) {
            draw_line(block, &line, x + shadow, baseline + shadow, khora_fade(block->style.color & 0xFF, 0.7f));
        }
        if (top + height > (float)clip.top) {
            draw_line(block, &line, x, baseline, block->style.color);
        }
        if (line.next == nullptr) {
            break;
        }
        line = take_line(block, line.next);
        top += height;
    }
}

khora_rect khora_ui_print(khora_ui* ui, khora_rect area, const khora_text_style* style, const char* text) {
    bool draws = khora_ui_accepts_quads(ui);
    text_block block;
    if (text == nullptr || !start_block(ui, area.width, style, &block)) {
        return (khora_rect){area.x, area.y};
    }
    text_line first = take_line(&block, text);
    khora_vec2 size = measure_block(&block, first);
    khora_rect bounds = khora_rect_place(area, block.style.anchor, size.x / ui->scale, size.y / ui->scale);
    if (draws) {
        draw_block(&block, first, bounds);
    }
    return bounds;
}

const char* khora_ui_format(khora_ui* ui, const char* format, va_list arguments) {
    if (strchr(format, '%') == nullptr) {
        return format;
    }
    for (size_t wanted = 256; KHORA_RESERVE(&ui->allocator, ui->text, ui->text_capacity, wanted);) {
        va_list copy;
        va_copy(copy, arguments);
        int length = vsnprintf(ui->text, ui->text_capacity, format, copy);
        va_end(copy);
        if (length < 0 || (size_t)length < ui->text_capacity) {
            return length < 0 ? "" : ui->text;
        }
        wanted = (size_t)length + 1;
    }
    khora_ui_complain(ui, "out of memory for text");
    return "";
}

khora_rect khora_ui_text(khora_ui* ui, khora_rect area, const khora_text_style* style, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char* text = khora_ui_format(ui, format, arguments);
    va_end(arguments);
    return khora_ui_print(ui, area, style, text);
}

khora_vec2 khora_ui_measure(khora_ui* ui, float width, const khora_text_style* style, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char* text = khora_ui_format(ui, format, arguments);
    va_end(arguments);
    return khora_ui_text_size(ui, width, style, text);
}

khora_font khora_ui_load_font(khora_ui* ui, const char* path, khora_error* error) {
    if (path == nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "a font needs a path");
        return (khora_font){};
    }
    return (khora_font){khora_add_font(&ui->fonts, path, error)};
}
