#include "inspector/reader.h"

#include "inspector/inspector_state.h"
#include "ui/layer.h"

// Only ASCII is told apart.
static bool shows_character(const ui_fonts* fonts, const ui_quad* quad, char character) {
    if ((quad->style & QUAD_KIND_MASK) != QUAD_GLYPH) {
        return false;
    }
    for (const ui_glyph* glyph = fonts->glyphs; glyph < fonts->glyphs + fonts->glyph_capacity; glyph++) {
        for (int phase = 0; (glyph->key & CHARACTER_MASK) == (uint64_t)character && phase < GLYPH_PHASES; phase++) {
            const glyph_picture* picture = &glyph->pictures[phase];
            if (picture->is_drawn && (float)picture->x == quad->shape[0] && (float)picture->y == quad->shape[1]) {
                return true;
            }
        }
    }
    return false;
}

// How many quads from `first` on spell the text; 0 if they do not.
static size_t spell(const khora_ui* ui, size_t first, const char* text) {
    size_t end = first;
    for (; *text != '\0'; text++) {
        if (*text != ' ' && (end == ui->quad_count || !shows_character(&ui->fonts, &ui->quads[end], *text))) {
            return 0;
        }
        end += *text != ' ';
    }
    return end - first;
}

bool find_text(const khora_inspector* inspector, const char* text, khora_vec2* where) {
    const khora_ui* ui = inspector->ui;
    for (size_t first = ui != nullptr ? ui->quad_count - 1 : 0; first > 0; first--) {
        size_t count = spell(ui, first, text);
        if (count > 0 && where != nullptr) {
            ui_box box = ui->quads[first + count / 2].box;
            *where = (khora_vec2){(float)(box.left + box.right) / 2, (float)(box.top + box.bottom) / 2};
        }
        if (count > 0) {
            return true;
        }
    }
    return false;
}
