// The entity tree, and the selected entity.
#include "inspector/inspector_state.h"

#include <khora/assets.h>

#include <stdio.h>

constexpr float ROW = 19;
constexpr double ENTITIES_A_SECOND = 40000;

void khora_inspector_select(khora_inspector* inspector, khora_entity entity) {
    if (inspector == nullptr) {
        return;
    }
    world_view* view = &inspector->entities;
    view->selected = entity;
    view->tree.search[0] = '\0';
    view->is_stale = true;
    view->must_reveal = true;
    for (entity = khora_parent(inspector->world, entity); entity.generation != 0;
         entity = khora_parent(inspector->world, entity)) {
        khora_set_unfolded(&view->tree, entity, true);
    }
    khora_wake_inspector(inspector);
}

khora_entity khora_inspector_selection(const khora_inspector* inspector) {
    bool exists = inspector != nullptr && khora_entity_is_alive(inspector->world, inspector->entities.selected);
    return exists ? inspector->entities.selected : (khora_entity){};
}

// One without a name goes by what it is.
const char* khora_entity_label(const khora_inspector* inspector, khora_entity entity) {
    const khora_world* world = inspector->world;
    const char* name = khora_entity_name(world, entity);
    const khora_renderable* renderable = khora_renderable_get(world, entity);
    if (name[0] != '\0') {
        return name;
    }
    if (!khora_entity_is_alive(world, entity)) {
        return entity.generation != 0 ? "destroyed" : "none";
    }
    if (khora_camera_has(world, entity)) {
        return "camera";
    }
    if (khora_light_has(world, entity)) {
        return "light";
    }
    return renderable != nullptr ? khora_asset_label(inspector, renderable->mesh) : "entity";
}

static void draw_row(khora_inspector* inspector, tree_row row) {
    world_view* view = &inspector->entities;
    char number[16];
    snprintf(number, sizeof number, "%u", row.entity.index);
    bool was_unfolded = khora_is_unfolded(&view->tree, row.entity);
    bool is_unfolded = was_unfolded;
    bool folds = view->tree.search[0] == '\0' && khora_first_child(inspector->world, row.entity).generation != 0;
    khora_tree_row shown = {khora_entity_label(inspector, row.entity), number, row.depth,
                            khora_entity_equals(row.entity, view->selected), folds ? &is_unfolded : nullptr};
    if (khora_ui_tree_row(inspector->ui, &shown)) {
        view->selected = row.entity;
    }
    if (is_unfolded != was_unfolded) {
        khora_set_unfolded(&view->tree, row.entity, is_unfolded);
        view->is_stale = true;
    }
}

static void reveal_selection(world_view* view, float height) {
    view->must_reveal = false;
    for (size_t i = 0; i < view->tree.shown.count; i++) {
        if (khora_entity_equals(view->tree.shown.rows[i].entity, view->selected)) {
            view->list.offset = ((double)i + 0.5) * ROW - height / 2;
        }
    }
}

static void draw_tree(khora_inspector* inspector, float height) {
    khora_ui* ui = inspector->ui;
    world_view* view = &inspector->entities;
    double seconds = inspector->now - view->drawn_at;
    if (view->is_stale || seconds > 2) {
        khora_rebuild_tree(&view->tree, inspector->world);
    } else {
        khora_advance_tree(&view->tree, inspector->world, (size_t)(ENTITIES_A_SECOND * fmin(seconds, 0.1)) + 256);
    }
    view->is_stale = false;
    view->drawn_at = inspector->now;
    if (view->must_reveal) {
        reveal_selection(view, height);
    }
    float row_height = khora_ui_theme(ui)->row_height;
    khora_ui_theme(ui)->row_height = ROW;
    khora_row_range rows = khora_ui_begin_list(ui, &view->list, height, view->tree.shown.count);
    for (size_t i = rows.first; i < rows.end; i++) {
        draw_row(inspector, view->tree.shown.rows[i]);
    }
    khora_ui_end_scroll(ui, &view->list);
    khora_ui_theme(ui)->row_height = row_height;
}

void khora_draw_world_page(khora_inspector* inspector) {
    khora_ui* ui = inspector->ui;
    world_view* view = &inspector->entities;
    khora_ui_columns(ui, 2, (float[]){0, 104});
    if (khora_ui_text_field(ui, "Find by name", view->tree.search, sizeof view->tree.search)) {
        view->is_stale = true;
        view->list.offset = 0;
    }
    bool searches = view->tree.search[0] != '\0';
    khora_text_style style = small_text(COLOR_FAINT, KHORA_RIGHT);
    khora_ui_label(ui, &style, "%zu %s", searches ? view->tree.shown.count : khora_entity_count(inspector->world),
                   searches ? "found" : "entities");
    draw_tree(inspector, khora_max(floorf(khora_ui_remaining(ui).height * 0.36f / ROW), 2) * ROW);

    khora_entity entity = khora_inspector_selection(inspector);
    khora_rect rect = khora_ui_next(ui, 24);
    khora_ui_fill(ui, rect, 5, 0xFFFFFF12);
    rect = khora_rect_inset(rect, 8, 0);
    if (entity.generation == 0) {
        khora_ui_text(ui, rect, &(khora_text_style){.color = COLOR_FAINT, .anchor = KHORA_LEFT},
                      "Select an entity to edit it");
        return;
    }
    khora_cut_right(
        &rect, khora_ui_text(ui, rect, &style, "index %u · generation %u", entity.index, entity.generation).width + 8);
    khora_ui_text(ui, rect, &(khora_text_style){.anchor = KHORA_LEFT, .bold = true}, "%s",
                  khora_entity_label(inspector, entity));

    // A frame without the field ends the typing in it, which was meant for another entity.
    bool is_another = !khora_entity_equals(entity, view->edited);
    view->edited = entity;
    if (is_another && khora_ui_has_keyboard(ui)) {
        return;
    }
    khora_begin_page(inspector, &inspector->scrolls[KHORA_PAGE_WORLD]);
    khora_draw_components(inspector, entity);
    khora_ui_end_scroll(ui, &inspector->scrolls[KHORA_PAGE_WORLD]);
}

void khora_draw_selection(khora_inspector* inspector) {
    const khora_world* world = inspector->world;
    khora_entity entity = khora_inspector_selection(inspector);
    khora_entity viewer = khora_active_camera(world);
    const khora_camera* camera = khora_camera_get(world, viewer);
    if (camera == nullptr || !khora_transform_has(world, entity)) {
        return;
    }
    khora_rect screen = khora_ui_screen(inspector->ui, 0);
    khora_mat4 view = khora_camera_view(khora_compute_world_matrix(world, viewer));
    khora_vec3 seen = khora_mat4_transform_point(view, khora_mat4_position(khora_compute_world_matrix(world, entity)));
    khora_vec4 clip =
        khora_mat4_transform(khora_camera_projection(*camera, screen.width / screen.height), khora_vec4_from(seen, 1));
    if (!(seen.z < -1e-3f)) {
        return;
    }
    khora_rect point = {screen.width * (1 + clip.x / clip.w) / 2, screen.height * (1 - clip.y / clip.w) / 2};
    khora_ui_outline(inspector->ui, khora_rect_place(point, KHORA_CENTER, 22, 22), 11, 4, 0x00000090);
    khora_ui_outline(inspector->ui, khora_rect_place(point, KHORA_CENTER, 20, 20), 10, 2, COLOR_WARNING);
    point.x += 16;
    khora_text_style style = {.color = COLOR_WARNING, .anchor = KHORA_LEFT, .bold = true, .shadow = true};
    khora_ui_text(inspector->ui, point, &style, "%s", khora_entity_label(inspector, entity));
}
