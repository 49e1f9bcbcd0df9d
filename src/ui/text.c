// Text: from a style and an area to lines, and from lines to quads.
#include "ui/layer.h"

#include <stdio.h>
#include <string.h>

typedef struct text_block {
    khora_text_style style;
    text_shape shape;
    line_metrics metrics;
} text_block;

static bool start_block(khora_ui* ui, float width, const khora_text_style* style, const char* text, text_block* block) {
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
    block->metrics = khora_line_metrics(&ui->fonts, strike);
    block->shape = khora_shape_text(text, strike, width > 0 ? width * ui->scale + 0.01f : INFINITY, block->style.wrap);
    return true;
}

// In points.
static khora_vec2 measure_block(khora_ui* ui, const text_block* block) {
    khora_vec2 size = {};
    for (size_t start = 0;;) {
        const text_line* line = khora_find_line(&ui->lines, &ui->fonts, &block->shape, start);
        size = (khora_vec2){khora_max(size.x, line->width), size.y + block->metrics.height};
        if (line->is_last) {
            return (khora_vec2){size.x / ui->scale, size.y / ui->scale};
        }
        start += line->advance;
    }
}

khora_vec2 khora_ui_text_size(khora_ui* ui, float width, const khora_text_style* style, const char* text) {
    text_block block;
    return start_block(ui, width, style, text != nullptr ? text : "", &block) ? measure_block(ui, &block)
                                                                              : (khora_vec2){};
}

static void draw_line(khora_ui* ui, const text_block* block, size_t start, text_line* line, int x, int baseline) {
    if (!khora_place_glyphs(&ui->lines, &ui->fonts, &block->shape, start, line)) {
        khora_ui_complain(ui, "out of memory for text, or more large characters in a frame than the atlas holds");
    }
    if (line->glyph_count == 0) {
        return;
    }
    const placed_glyph* glyphs = &ui->lines.glyphs[line->first_glyph];
    khora_rgba color = block->style.color;
    if (block->style.shadow) {
        int offset = (block->shape.strike.pixels + 23) / 24;
        khora_ui_add_glyphs(ui, glyphs, line->glyph_count, x + offset, baseline + offset,
                            khora_rgba_fade(color & 0xFF, 0.7f));
    }
    khora_ui_add_glyphs(ui, glyphs, line->glyph_count, x, baseline, color);
}

static void draw_block(khora_ui* ui, const text_block* block, khora_rect bounds) {
    ui_box clip = current_clip(ui);
    float share = anchor_shares(block->style.anchor).x;
    size_t start = 0;
    // A long text may start much further off than any quad can stand.
    const float reach = 1 << 23;
    for (float top = floorf(bounds.y * ui->scale + 0.5f); top > -reach && top < (float)clip.bottom;) {
        text_line* line = khora_find_line(&ui->lines, &ui->fonts, &block->shape, start);
        float x = floorf(bounds.x * ui->scale + (bounds.width * ui->scale - line->width) * share + 0.5f);
        if (top + block->metrics.height > (float)clip.top && fabsf(x) < reach) {
            draw_line(ui, block, start, line, (int)x, (int)(top + block->metrics.baseline));
        }
        if (line->is_last) {
            break;
        }
        start += line->advance;
        top += block->metrics.height;
    }
}

khora_rect khora_ui_print(khora_ui* ui, khora_rect area, const khora_text_style* style, const char* text) {
    bool draws = khora_ui_accepts_quads(ui);
    text_block block;
    if (text == nullptr || !start_block(ui, area.width, style, text, &block)) {
        return (khora_rect){area.x, area.y};
    }
    khora_vec2 size = measure_block(ui, &block);
    khora_rect bounds = khora_rect_place(area, block.style.anchor, size.x, size.y);
    if (draws) {
        draw_block(ui, &block, bounds);
    }
    return bounds;
}

const char* khora_ui_format(khora_ui* ui, const char* format, va_list arguments) {
    if (strchr(format, '%') == nullptr) {
        return format;
    }
    if (strcmp(format, "%s") == 0) {
        const char* text = va_arg(arguments, const char*);
        return text != nullptr ? text : "";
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
