// The world's hierarchy as a list of rows. The list is made again and again, a little at a time, so it follows a world
// of any size at a fixed cost.
#pragma once

#include <khora/scene.h>

typedef struct tree_row {
    khora_entity entity;
    int depth;
} tree_row;

typedef struct row_list {
    tree_row* rows;
    size_t count;
    size_t capacity;
} row_list;

// It starts zeroed but for `allocator`.
typedef struct entity_tree {
    const khora_allocator* allocator;
    char search[64]; // If it is set, the rows are the entities whose names contain it.
    row_list shown;
    row_list next;
    size_t next_root;   // The index at which to look for one.
    tree_row cursor;    // The latest of `next`, while there may be more under the same root.
    uint32_t* unfolded; // By index: the generation that is.
    size_t unfolded_capacity;
} entity_tree;

void khora_release_tree(entity_tree* tree);

// Goes on for about this many entities, or until a new list is shown.
void khora_advance_tree(entity_tree* tree, const khora_world* world, size_t budget);

// Makes the whole list now.
void khora_rebuild_tree(entity_tree* tree, const khora_world* world);

bool khora_is_unfolded(const entity_tree* tree, khora_entity entity);
void khora_set_unfolded(entity_tree* tree, khora_entity entity, bool unfolded);
