// Rectangles, lines, charts and images, as clipped quads.
#include "ui/layer.h"

#include <khora/material.h>

// From this many pixels on, an area is worth a change of pipeline.
enum { LARGE_AREA = 128 * 128 };

enum { MOST_QUADS = 1 << 21 };

khora_rgba khora_rgba_fade(khora_rgba color, float opacity) {
    float alpha = opacity > 0 ? khora_min((float)(color & 0xFF) * opacity, 255) : 0;
    khora_rgba faded = (color & ~0xFFU) | (khora_rgba)lroundf(alpha);
    return faded != 0 ? faded : 0x100;
}

khora_rect khora_rect_inset(khora_rect rect, float x, float y) {
    return (khora_rect){rect.x + x, rect.y + y, khora_max(rect.width - 2 * x, 0), khora_max(rect.height - 2 * y, 0)};
}

khora_rect khora_rect_place(khora_rect within, khora_anchor anchor, float width, float height) {
    khora_vec2 shares = anchor_shares(anchor);
    return (khora_rect){within.x + (within.width - width) * shares.x, within.y + (within.height - height) * shares.y,
                        width, height};
}

static ui_box box_from_edges(float left, float top, float right, float bottom) {
    return (ui_box){nearest_pixel(left), nearest_pixel(top), nearest_pixel(right), nearest_pixel(bottom)};
}

ui_box khora_ui_box(const khora_ui* ui, khora_rect rect) {
    float scale = ui->scale;
    return box_from_edges(rect.x * scale, rect.y * scale, (rect.x + rect.width) * scale,
                          (rect.y + rect.height) * scale);
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static ui_box intersect(ui_box a, ui_box b) {
    return (ui_box){(int16_t)larger(a.left, b.left), (int16_t)larger(a.top, b.top), (int16_t)smaller(a.right, b.right),
                    (int16_t)smaller(a.bottom, b.bottom)};
}

static int area_of(ui_box box) {
    return box.right > box.left && box.bottom > box.top ? (box.right - box.left) * (box.bottom - box.top) : 0;
}

void khora_ui_begin_clip(khora_ui* ui, khora_rect rect) {
    ui_box clip = intersect(current_clip(ui), khora_ui_box(ui, rect));
    if (++ui->clip_count <= DEEPEST) {
        ui->clips[ui->clip_count] = clip;
    } else {
        khora_ui_complain(ui, "clips nest at most 16 deep");
    }
}

void khora_ui_end_clip(khora_ui* ui) {
    if (ui->clip_count > 0) {
        ui->clip_count--;
    } else {
        khora_ui_complain(ui, "a clip was ended and not begun");
    }
}

static void make_shape_relative(ui_quad* quad) {
    float left = quad->box.left;
    float top = quad->box.top;
    uint32_t kind = quad->style & QUAD_KIND_MASK;
    if (kind == QUAD_IMAGE) {
        quad->shape[0] += left * quad->shape[2];
        quad->shape[1] += top * quad->shape[3];
        return;
    }
    for (int i = 0; i < (kind == QUAD_LINE ? 4 : 2); i += 2) {
        quad->shape[i] -= left;
        quad->shape[i + 1] -= top;
    }
}

static bool make_room(khora_ui* ui, size_t count) {
    size_t wanted = ui->quad_count + count;
    if (wanted > ui->quad_capacity &&
        (wanted > MOST_QUADS ||
         !KHORA_RESERVE(&ui->allocator, ui->quads, ui->quad_capacity, wanted < 1024 ? 1024 : wanted))) {
        khora_ui_complain(ui, "out of memory, or past two million shapes and characters in a frame");
        return false;
    }
    return true;
}

static khora_rgba shown_color(const khora_ui* ui, khora_rgba color) {
    return ui->panel.is_disabled ? khora_rgba_fade(color, 0.55f) : color;
}

// Clips a quad whose shape is in the output's pixels, and adds it. False if nothing of it is left.
static bool add_quad(khora_ui* ui, ui_quad quad) {
    quad.box = intersect(quad.box, current_clip(ui));
    int area = area_of(quad.box);
    if (area == 0 || (quad.color & 0xFF) == 0 || !khora_ui_accepts_quads(ui) || !make_room(ui, 1)) {
        return false;
    }
    make_shape_relative(&quad);
    quad.color = shown_color(ui, quad.color);
    ui->quads[ui->quad_count++] = quad;
    ui->pixels += (float)area;
    return true;
}

void khora_ui_add_glyphs(khora_ui* ui, const placed_glyph* glyphs, size_t count, int x, int y, khora_rgba color) {
    if ((color & 0xFF) == 0 || !make_room(ui, count)) {
        return;
    }
    ui_box clip = current_clip(ui);
    khora_rgba shown = shown_color(ui, color);
    ui_quad* next = &ui->quads[ui->quad_count];
    int64_t pixels = 0;
    for (const placed_glyph* glyph = glyphs; glyph < glyphs + count; glyph++) {
        int left = larger(x + glyph->left, clip.left);
        int top = larger(y + glyph->top, clip.top);
        int right = smaller(x + glyph->left + glyph->width, clip.right);
        int bottom = smaller(y + glyph->top + glyph->height, clip.bottom);
        if (left < right && top < bottom) {
            *next++ = (ui_quad){
                {(int16_t)left, (int16_t)top, (int16_t)right, (int16_t)bottom},
                shown,
                QUAD_GLYPH,
                {(float)(glyph->x + left - x - glyph->left), (float)(glyph->y + top - y - glyph->top)},
            };
            pixels += (int64_t)(right - left) * (bottom - top);
        }
    }
    ui->quad_count = (size_t)(next - ui->quads);
    ui->pixels += (float)pixels;
}

static uint32_t style_of(quad_kind kind, float radius, float border) {
    uint32_t radius_quarters = radius > 0 ? (uint32_t)(khora_min(radius, 8000) * 4 + 0.5f) : 0;
    uint32_t border_quarters = border > 0 ? (uint32_t)(khora_min(border, 4000) * 4 + 0.5f) : 0;
    return kind | radius_quarters << QUAD_RADIUS_SHIFT | border_quarters << QUAD_BORDER_SHIFT;
}

static void add_part(khora_ui* ui, ui_quad quad, int left, int top, int right, int bottom) {
    quad.box = (ui_box){(int16_t)left, (int16_t)top, (int16_t)right, (int16_t)bottom};
    add_quad(ui, quad);
}

// A large one is drawn in parts, so that the pixels away from its edge cost little or nothing.
static void add_rounded(khora_ui* ui, khora_rect rect, float radius, float border, khora_rgba color) {
    ui_box box = khora_ui_box(ui, rect);
    khora_vec2 half = {(float)(box.right - box.left) / 2, (float)(box.bottom - box.top) / 2};
    float rounding = radius > 0 ? khora_min(radius * ui->scale, khora_min(half.x, half.y)) : 0;
    ui_quad quad = {box,
                    color != 0 ? color : ui->theme.text,
                    style_of(QUAD_ROUNDED, rounding, border),
                    {(float)box.left + half.x, (float)box.top + half.y, half.x, half.y}};
    float edge = ceilf(khora_max(rounding, border));
    if (area_of(box) < (border > 0 ? LARGE_AREA / 8 : LARGE_AREA) || edge >= khora_min(half.x, half.y)) {
        add_quad(ui, quad);
        return;
    }
    int top = box.top + (int)edge;
    int bottom = box.bottom - (int)edge;
    add_part(ui, quad, box.left, box.top, box.right, top);
    add_part(ui, quad, box.left, bottom, box.right, box.bottom);
    if (border > 0) {
        add_part(ui, quad, box.left, top, box.left + (int)border, bottom);
        add_part(ui, quad, box.right - (int)border, top, box.right, bottom);
    } else {
        quad.style = (shown_color(ui, quad.color) & 0xFF) == 0xFF ? QUAD_OPAQUE : QUAD_PLAIN;
        add_part(ui, quad, box.left, top, box.right, bottom);
    }
}

void khora_ui_fill(khora_ui* ui, khora_rect rect, float radius, khora_rgba color) {
    add_rounded(ui, rect, radius, 0, color);
}

void khora_ui_outline(khora_ui* ui, khora_rect rect, float radius, float thickness, khora_rgba color) {
    add_rounded(ui, rect, radius, thickness > 0 ? khora_max(roundf(thickness * ui->scale), 1) : 1, color);
}

// In pixels. A long slanting line is a staircase of boxes, and not one that is mostly empty.
static void add_line(khora_ui* ui, khora_vec2 from, khora_vec2 to, float radius, khora_rgba color) {
    if (!isfinite(from.x + from.y + to.x + to.y)) {
        return;
    }
    ui_quad quad = {.color = color, .style = style_of(QUAD_LINE, radius, 0), .shape = {from.x, from.y, to.x, to.y}};
    float reach = radius + 1;
    ui_box whole = box_from_edges(khora_min(from.x, to.x) - reach, khora_min(from.y, to.y) - reach,
                                  khora_max(from.x, to.x) + reach, khora_max(from.y, to.y) + reach);
    khora_vec2 along = {to.x - from.x, to.y - from.y};
    if (khora_min(fabsf(along.x), fabsf(along.y)) < 32) {
        add_part(ui, quad, whole.left, whole.top, whole.right, whole.bottom);
        return;
    }
    float slope = along.y / along.x;
    for (int left = whole.left; left < whole.right; left += 16) {
        float first = from.y + ((float)left - reach - from.x) * slope;
        float last = from.y + ((float)left + 16 + reach - from.x) * slope;
        quad.box = intersect(whole, box_from_edges((float)left, khora_min(first, last) - reach, (float)left + 16,
                                                   khora_max(first, last) + reach));
        add_quad(ui, quad);
    }
}

void khora_ui_line(khora_ui* ui, khora_vec2 from, khora_vec2 to, float thickness, khora_rgba color) {
    float scale = ui->scale;
    add_line(ui, (khora_vec2){from.x * scale, from.y * scale}, (khora_vec2){to.x * scale, to.y * scale},
             (thickness > 0 ? thickness : 1) * scale / 2, color != 0 ? color : ui->theme.text);
}

// Of the finite ones; not a number if there is none.
static float largest(const float* values, size_t first, size_t end) {
    float found = NAN;
    for (size_t i = first; i < end; i++) {
        found = isfinite(values[i]) && !(found >= values[i]) ? values[i] : found;
    }
    return found;
}

// Where values outnumber pixels, each point is the peak of several.
static float plotted_share(const khora_plot* plot, size_t point, size_t points) {
    size_t count = (size_t)plot->count;
    float value = count > points ? largest(plot->values, point * count / points, (point + 1) * count / points)
                                 : largest(plot->values, point, point + 1);
    float share = (value - plot->low) / (plot->high != plot->low ? plot->high - plot->low : 1);
    return isnan(share) ? NAN : khora_clamp(share, 0, 1);
}

// A level stretch is one line, or one column.
static void trace_plot(khora_ui* ui, ui_box box, const khora_plot* plot, bool fills) {
    int width = box.right - box.left;
    size_t points = (size_t)smaller(plot->count, width + 1);
    khora_vec2 before = {0, NAN};
    float next = plotted_share(plot, 0, points);
    for (size_t i = 0; i < points; i++) {
        float share = next;
        next = i + 1 < points ? plotted_share(plot, i + 1, points) : NAN;
        khora_vec2 point = {(float)box.left + (float)width * (float)i / (float)(points - 1),
                            (float)box.bottom - (float)(box.bottom - box.top) * share};
        if (point.y == before.y && next == share) {
            continue;
        }
        if (!fills) {
            add_line(ui, before, point, 0.75f * ui->scale, plot->color);
        } else if (!isnan(before.y + point.y)) {
            ui_box column = box_from_edges(before.x, (before.y + point.y) / 2, point.x, box.bottom);
            add_quad(ui, (ui_quad){column, plot->fill, QUAD_PLAIN});
        }
        before = point;
    }
}

void khora_ui_plot(khora_ui* ui, khora_rect area, const khora_plot* plot) {
    ui_box box = khora_ui_box(ui, area);
    if (plot->count < 2 || area_of(box) == 0) {
        return;
    }
    khora_plot filled = *plot;
    filled.high = plot->high != 0 ? plot->high : largest(plot->values, 0, (size_t)plot->count);
    filled.color = plot->color != 0 ? plot->color : ui->theme.accent;
    if (plot->fill != 0) {
        trace_plot(ui, box, &filled, true);
    }
    if ((filled.color & 0xFF) != 0) {
        trace_plot(ui, box, &filled, false);
    }
}

void khora_ui_image(khora_ui* ui, khora_rect rect, khora_asset image, const khora_image_style* style) {
    khora_image_style given = style != nullptr ? *style : (khora_image_style){};
    const khora_image* source = ui->assets != nullptr ? khora_image_get(ui->assets, image) : nullptr;
    ui_box box = khora_ui_box(ui, rect);
    if (source == nullptr || area_of(box) == 0 || !khora_ui_accepts_quads(ui)) {
        return;
    }
    if (!KHORA_RESERVE(&ui->allocator, ui->pictures, ui->picture_capacity, ui->picture_count + 1)) {
        khora_ui_complain(ui, "out of memory for an image");
        return;
    }
    khora_vec2 size = {(float)source->width, (float)source->height};
    khora_rect part = given.part.width != 0 ? given.part : (khora_rect){0, 0, size.x, size.y};
    khora_vec2 step = {part.width / size.x / (float)(box.right - box.left),
                       part.height / size.y / (float)(box.bottom - box.top)};
    ui_quad quad = {
        box,
        given.tint != 0 ? given.tint : 0xFFFFFFFF,
        style_of(QUAD_IMAGE, source->color_space == KHORA_COLOR_SRGB ? 1 : 0, 0),
        {part.x / size.x - (float)box.left * step.x, part.y / size.y - (float)box.top * step.y, step.x, step.y},
    };
    if (add_quad(ui, quad)) {
        ui->pictures[ui->picture_count++] = (ui_picture){image, given.pixelated};
    }
}
