// Local and world transforms. An update first reduces the moved entities to those with no moved ancestor. Their
// subtrees are disjoint, so they can then be recomputed in parallel.
#include "world/storage.h"

enum {
    BATCH = 32,
    BLOCKS_PER_TASK = 32,
    MOVES_WORTH_SHARING = 256,
};

khora_vec3 khora_literal_scale(khora_vec3 scale) {
    // Only all-zero bytes stand for the default, and a negative zero is just as flat.
    scale.x = scale.x == 0 ? -0.0f : scale.x;
    return scale;
}

khora_transform khora_transform_look_at(khora_vec3 eye, khora_vec3 target) {
    khora_quat rotation = khora_quat_look(khora_vec3_subtract(target, eye), (khora_vec3){0, 1, 0});
    return (khora_transform){eye, rotation, {1, 1, 1}};
}

static inline khora_mat4 local_matrix(const khora_transform* transform) {
    return khora_mat4_compose(transform->position, transform->rotation, transform->scale);
}

void khora_finish_transform(const khora_table* table, uint32_t row, bool is_new) {
    khora_transform* transform = (khora_transform*)khora_table_slot(table, khora_transform_key())->data + row;
    if (khora_quat_dot(transform->rotation, transform->rotation) == 0) {
        transform->rotation = khora_quat_identity();
    }
    khora_vec3 scale = transform->scale;
    if (scale.x == 0 && scale.y == 0 && scale.z == 0 && !signbit(scale.x)) {
        transform->scale = (khora_vec3){1, 1, 1};
    }
    if (is_new) {
        ((khora_mat4*)khora_table_slot(table, khora_world_transform_key())->data)[row] = local_matrix(transform);
    }
}

khora_mat4 khora_compute_world_matrix(const khora_world* world, khora_entity entity) {
    khora_mat4 matrix = khora_mat4_identity();
    for (const khora_transform* transform = nullptr; (transform = khora_transform_get(world, entity)) != nullptr;) {
        matrix = khora_mat4_multiply(local_matrix(transform), matrix);
        entity = khora_parent(world, entity);
    }
    return matrix;
}

// Whether the entity, or any ancestor, has moved. The answer is kept along the path, so that no update climbs past an
// entity twice.
static bool lineage_moved(khora_hierarchy* hierarchy, const uint8_t* marks, uint32_t index) {
    uint64_t still = 2 * hierarchy->updates;
    khora_node* nodes = hierarchy->nodes;
    uint32_t top = index;
    while (top != 0 && marks[top] == 0 && nodes[top].verdict < still) {
        top = nodes[top].parent;
    }
    bool moved = top != 0 && (marks[top] != 0 || nodes[top].verdict > still);
    for (; index != top; index = nodes[index].parent) {
        nodes[index].verdict = still + moved;
    }
    return moved;
}

static khora_scan whole_scan(const khora_watch* watch) {
    return (khora_scan){.end_block = watch->capacity / KHORA_WATCH_BLOCK};
}

static void unmark_descendants(khora_hierarchy* hierarchy, khora_watch* moved) {
    hierarchy->updates++;
    khora_scan scan = whole_scan(moved);
    for (uint32_t index = 0; (index = khora_scan_next(moved, &scan, false)) != 0;) {
        if (lineage_moved(hierarchy, moved->marks, khora_node_at(hierarchy, index).parent)) {
            moved->marks[index] = 0;
        }
    }
}

// The columns of the table that was used last, which is nearly always the next one too.
typedef struct table_cache {
    uint32_t table;
    uint64_t watches;
    const khora_component_record* component;
    const khora_transform* locals;
    khora_mat4* matrices;
} table_cache;

// Returns the entity's row. The cache's columns are null if it has no transform.
static inline uint32_t locate(const khora_world* world, table_cache* cache, uint32_t index) {
    const khora_entity_record* record = &world->records[index];
    if (record->table != cache->table) {
        const khora_table* table = &world->tables[record->table];
        const khora_column* matrices = khora_table_slot(table, khora_world_transform_key());
        *cache = (table_cache){
            .table = record->table,
            .watches = table->has_transform ? table->watches & matrices->component->watches : 0,
            .component = matrices->component,
            .locals = (const khora_transform*)khora_table_slot(table, khora_transform_key())->data,
            .matrices = (khora_mat4*)matrices->data,
        };
    }
    return record->row;
}

static inline void update_entity(const khora_world* world, table_cache* own, table_cache* parents, uint32_t index) {
    uint32_t row = locate(world, own, index);
    if (own->matrices == nullptr) {
        return;
    }
    uint32_t parent_row = locate(world, parents, khora_node_at(&world->hierarchy, index).parent);
    khora_mat4 local = local_matrix(&own->locals[row]);
    if (parents->matrices != nullptr) {
        own->matrices[row] = khora_mat4_multiply(parents->matrices[parent_row], local);
    } else {
        own->matrices[row] = local;
    }
    if (own->watches != 0) {
        khora_notify(world, own->watches, own->component, index);
    }
}

// Scattered entities miss the cache, so a batch of them is fetched before any is computed.
static int take_batch(const khora_world* world, khora_scan* scan, table_cache* cache, uint32_t* roots) {
    khora_watch* moved = world->watches[KHORA_TRANSFORM_WATCH];
    int count = 0;
    while (count < BATCH && (roots[count] = khora_scan_next(moved, scan, true)) != 0) {
        moved->marks[roots[count]] = 0;
        uint32_t row = locate(world, cache, roots[count++]);
        if (cache->matrices != nullptr) {
            KHORA_PREFETCH(&cache->locals[row]);
            KHORA_PREFETCH(&cache->matrices[row]);
        }
    }
    return count;
}

static void update_blocks(void* state, size_t begin, size_t end) {
    const khora_world* world = state;
    table_cache own = {};
    table_cache parents = {};
    khora_scan scan = {.next_block = begin, .end_block = end};
    uint32_t roots[BATCH];
    for (int count = BATCH; count == BATCH;) {
        count = take_batch(world, &scan, &own, roots);
        for (int i = 0; i < count; i++) {
            for (uint32_t index = roots[i]; index != 0;
                 index = khora_walk_subtree(&world->hierarchy, roots[i], index)) {
                update_entity(world, &own, &parents, index);
            }
        }
    }
}

void khora_update_transforms(khora_world* world, khora_pool* pool) {
    khora_watch* moved = world->watches[KHORA_TRANSFORM_WATCH];
    if (moved == nullptr) {
        return;
    }
    size_t count = 0;
    bool parent_moved = false;
    khora_scan scan = whole_scan(moved);
    for (uint32_t index = 0; (index = khora_scan_next(moved, &scan, false)) != 0;) {
        count++;
        parent_moved |= khora_node_at(&world->hierarchy, index).first_child != 0;
        if (count >= MOVES_WORTH_SHARING && (parent_moved || world->hierarchy.capacity == 0)) {
            break;
        }
    }
    if (parent_moved && count > 1) {
        unmark_descendants(&world->hierarchy, moved);
    }
    if (count >= MOVES_WORTH_SHARING) {
        khora_parallel_for(pool, scan.end_block, BLOCKS_PER_TASK, update_blocks, world);
    } else {
        update_blocks(world, 0, scan.end_block);
    }
}
