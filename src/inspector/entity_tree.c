#include "inspector/entity_tree.h"

void khora_release_tree(entity_tree* tree) {
    khora_release(tree->allocator, tree->shown.rows);
    khora_release(tree->allocator, tree->next.rows);
    khora_release(tree->allocator, tree->unfolded);
}

bool khora_is_unfolded(const entity_tree* tree, khora_entity entity) {
    return entity.index < tree->unfolded_capacity && tree->unfolded[entity.index] == entity.generation;
}

void khora_set_unfolded(entity_tree* tree, khora_entity entity, bool unfolded) {
    if (KHORA_RESERVE(tree->allocator, tree->unfolded, tree->unfolded_capacity, (size_t)entity.index + 1)) {
        tree->unfolded[entity.index] = unfolded ? entity.generation : 0;
    }
}

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool contains(const char* name, const char* wanted) {
    for (; *name != '\0'; name++) {
        size_t i = 0;
        while (wanted[i] != '\0' && lower(name[i]) == lower(wanted[i])) {
            i++;
        }
        if (wanted[i] == '\0') {
            return true;
        }
    }
    return false;
}

// The next row under the same root, or zero.
static tree_row row_after(const entity_tree* tree, const khora_world* world, tree_row row) {
    khora_entity child = khora_is_unfolded(tree, row.entity) ? khora_first_child(world, row.entity) : (khora_entity){};
    if (child.generation != 0) {
        return (tree_row){child, row.depth + 1};
    }
    for (; row.depth > 0; row = (tree_row){khora_parent(world, row.entity), row.depth - 1}) {
        khora_entity sibling = khora_next_sibling(world, row.entity);
        if (sibling.generation != 0) {
            return (tree_row){sibling, row.depth};
        }
    }
    return (tree_row){};
}

static tree_row next_row(entity_tree* tree, const khora_world* world) {
    bool searches = tree->search[0] != '\0';
    if (tree->cursor.entity.generation != 0 && !searches) {
        tree_row row = row_after(tree, world, tree->cursor);
        if (row.entity.generation != 0) {
            return row;
        }
    }
    khora_entity entity = khora_entity_at(world, tree->next_root++);
    bool is_listed = searches ? contains(khora_entity_name(world, entity), tree->search)
                              : khora_parent(world, entity).generation == 0;
    return (tree_row){is_listed ? entity : (khora_entity){}};
}

static void start_again(entity_tree* tree) {
    tree->next.count = 0;
    tree->next_root = 0;
    tree->cursor = (tree_row){};
}

void khora_advance_tree(entity_tree* tree, const khora_world* world, size_t budget) {
    row_list* list = &tree->next;
    size_t limit = khora_entity_index_limit(world);
    for (; budget > 0; budget--) {
        tree->cursor = next_row(tree, world);
        bool has_row = tree->cursor.entity.generation != 0;
        bool is_full = has_row && list->count == list->capacity &&
                       !KHORA_RESERVE(tree->allocator, list->rows, list->capacity, list->count + 1);
        // Children that keep being added could keep a walk going for ever.
        if (is_full || list->count >= limit || (!has_row && tree->next_root >= limit)) {
            row_list old = tree->shown;
            tree->shown = *list;
            *list = old;
            start_again(tree);
            return;
        }
        if (has_row) {
            list->rows[list->count++] = tree->cursor;
        }
    }
}

void khora_rebuild_tree(entity_tree* tree, const khora_world* world) {
    start_again(tree);
    khora_advance_tree(tree, world, SIZE_MAX);
}
