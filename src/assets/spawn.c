// Turning a model into entities, and keeping them in step with its file.
#include "assets/loads.h"

#include <string.h>

typedef struct spawner {
    khora_world* world;
    const khora_model* model;
    khora_entity root;
    khora_model_root settings;
    khora_entity* entities; // For each node.
    khora_entity* reusable; // For each node: its entity from before a reload.
    khora_error error;
} spawner;

// The entity's node, if it is one of this root's own and not part of another model attached to it.
static const khora_model_node* node_under(const khora_world* world, khora_entity root, khora_entity entity) {
    const khora_model_node* node = khora_model_node_get(world, entity);
    return node != nullptr && khora_entity_equals(node->root, root) ? node : nullptr;
}

static khora_renderable renderable_for(const spawner* spawn, const khora_node* node) {
    return (khora_renderable){.mesh = node->mesh >= 0 ? spawn->model->meshes[node->mesh] : (khora_asset){},
                              .variant = spawn->settings.variant,
                              .casts_no_shadow = spawn->settings.casts_no_shadow};
}

static khora_transform literal(khora_transform transform) {
    transform.scale = khora_literal_scale(transform.scale);
    return transform;
}

// What the game has set on the renderable stays. It keeps its own components too.
static bool renew_entity(spawner* spawn, khora_entity entity, const khora_component_value* values, int count) {
    khora_world* world = spawn->world;
    const khora_renderable* drawn = khora_renderable_get(world, entity);
    khora_renderable before = drawn != nullptr ? *drawn : (khora_renderable){};
    const khora_component_key optional[] = {khora_renderable_key(), khora_camera_key(), khora_light_key()};
    bool renewed = true;
    for (int i = 0; renewed && i < KHORA_COUNT(optional); i++) {
        renewed = khora_component_remove(world, entity, optional[i], &spawn->error) == KHORA_OK;
    }
    for (int i = 0; renewed && i < count; i++) {
        renewed = khora_component_set(world, entity, &values[i], &spawn->error) == KHORA_OK;
    }
    khora_renderable* after = khora_renderable_edit(world, entity);
    if (after != nullptr && before.mesh.generation != 0) {
        before.mesh = after->mesh;
        *after = before;
    }
    return renewed;
}

static khora_entity create_child(spawner* spawn, khora_entity parent, const khora_component_value* values, int count) {
    khora_entity entity = khora_entity_create(spawn->world, values, count, &spawn->error);
    if (entity.generation != 0 && khora_set_parent(spawn->world, entity, parent, &spawn->error) != KHORA_OK) {
        khora_entity_destroy(spawn->world, entity);
        return (khora_entity){};
    }
    return entity;
}

static bool spawn_instances(spawner* spawn, int index) {
    const khora_node* node = &spawn->model->nodes[index];
    khora_renderable renderable = renderable_for(spawn, node);
    for (int i = 0; i < node->details->instance_count; i++) {
        khora_transform transform = literal(node->details->instances[i]);
        khora_model_node link = {spawn->root, index, i + 1};
        khora_component_value values[] = {khora_transform_value(&transform), khora_model_node_value(&link),
                                          khora_renderable_value(&renderable)};
        if (create_child(spawn, spawn->entities[index], values, KHORA_COUNT(values)).generation == 0) {
            return false;
        }
    }
    return true;
}

static bool spawn_node(spawner* spawn, int index) {
    const khora_node* node = &spawn->model->nodes[index];
    khora_transform transform = literal(node->transform);
    khora_model_node link = {spawn->root, index, 0};
    khora_renderable renderable = renderable_for(spawn, node);
    khora_component_value values[5] = {khora_transform_value(&transform), khora_model_node_value(&link)};
    int count = 2;
    if (node->mesh >= 0 && node->details->instance_count == 0) {
        values[count++] = khora_renderable_value(&renderable);
    }
    if (node->camera >= 0) {
        values[count++] = khora_camera_value(&spawn->model->cameras[node->camera]);
    }
    if (node->light >= 0) {
        values[count++] = khora_light_value(&spawn->model->lights[node->light]);
    }
    khora_entity parent = node->parent >= 0 ? spawn->entities[node->parent] : spawn->root;
    khora_entity entity = spawn->reusable[index];
    bool made = false;
    if (entity.generation != 0) {
        made = renew_entity(spawn, entity, values, count) &&
               khora_set_parent(spawn->world, entity, parent, &spawn->error) == KHORA_OK;
    } else {
        entity = create_child(spawn, parent, values, count);
        made = entity.generation != 0 && khora_set_name(spawn->world, entity, node->name, &spawn->error) == KHORA_OK;
    }
    spawn->entities[index] = entity;
    return made && spawn_instances(spawn, index);
}

// Lists what an earlier version spawned, if `earlier` is given, and returns how much that is. An entity is used again
// for the node with its index and name.
static size_t find_earlier(spawner* spawn, khora_entity* earlier) {
    size_t count = 0;
    for (khora_entity entity = spawn->root; entity.generation != 0;
         entity = khora_next_descendant(spawn->world, spawn->root, entity)) {
        const khora_model_node* link = node_under(spawn->world, spawn->root, entity);
        if (link != nullptr && earlier != nullptr) {
            earlier[count] = entity;
            if (link->instance == 0 && link->node < spawn->model->node_count &&
                strcmp(khora_entity_name(spawn->world, entity), spawn->model->nodes[link->node].name) == 0) {
                spawn->reusable[link->node] = entity;
            }
        }
        count += link != nullptr;
    }
    return count;
}

// Whatever the game attached to a node that has gone moves to the root.
static void remove_if_unused(spawner* spawn, khora_entity entity) {
    int node = khora_model_node_get(spawn->world, entity)->node;
    if (node < spawn->model->node_count && khora_entity_equals(spawn->entities[node], entity)) {
        return;
    }
    for (khora_entity child = khora_first_child(spawn->world, entity); child.generation != 0;
         child = khora_first_child(spawn->world, entity)) {
        if (khora_set_parent(spawn->world, child, spawn->root, nullptr) != KHORA_OK) {
            return;
        }
    }
    khora_entity_destroy(spawn->world, entity);
}

static bool spawn_scene(spawner* spawn, const khora_allocator* allocator, const khora_model_scene* scene) {
    size_t node_count = (size_t)spawn->model->node_count;
    size_t earlier_count = find_earlier(spawn, nullptr);
    spawn->entities = khora_allocate(allocator, 2 * node_count + earlier_count, sizeof(khora_entity));
    if (spawn->entities == nullptr) {
        khora_fail(&spawn->error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
        return false;
    }
    spawn->reusable = spawn->entities + node_count;
    khora_entity* earlier = spawn->reusable + node_count;
    find_earlier(spawn, earlier);
    bool spawned = true;
    for (int i = 0; spawned && i < scene->node_count; i++) {
        spawned = spawn_node(spawn, scene->nodes[i]);
    }
    for (size_t i = 0; i < earlier_count; i++) {
        remove_if_unused(spawn, earlier[i]);
    }
    khora_release(allocator, spawn->entities);
    return spawned;
}

// Does nothing unless the root's model is ready.
static khora_result populate(khora_world* world, const khora_assets* assets, khora_entity root, khora_error* error) {
    spawner spawn = {.world = world, .root = root, .settings = *khora_model_root_get(world, root)};
    const khora_model* model = khora_model_get(assets, spawn.settings.model);
    if (model == nullptr) {
        return KHORA_OK;
    }
    spawn.model = model;
    khora_model_root_edit(world, root)->version = khora_asset_version(assets, spawn.settings.model);
    int scene = spawn.settings.scene != 0 ? spawn.settings.scene - 1 : model->default_scene;
    if (scene < 0 || scene >= model->scene_count) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "%s: there is no scene %d; they count from 1 to %d", model->path,
                          spawn.settings.scene, model->scene_count);
    }
    if (!spawn_scene(&spawn, &assets->settings.allocator, &model->scenes[scene])) {
        return khora_fail(error, spawn.error.code, "%s: %s", model->path, spawn.error.message);
    }
    return KHORA_OK;
}

khora_entity khora_spawn_model(khora_world* world, const khora_assets* assets, const khora_spawn_desc* desc,
                               khora_error* error) {
    if (khora_store_require(assets, KHORA_ASSET_MODEL, desc->model, error) == nullptr) {
        return (khora_entity){};
    }
    khora_model_root settings = {desc->model, desc->scene, desc->variant, desc->casts_no_shadow, 0};
    khora_component_value values[] = {khora_transform_value(&desc->transform), khora_model_root_value(&settings)};
    khora_entity root = khora_entity_create(world, values, KHORA_COUNT(values), error);
    if (root.generation != 0 && (khora_set_parent(world, root, desc->parent, error) != KHORA_OK ||
                                 populate(world, assets, root, error) != KHORA_OK)) {
        khora_entity_destroy(world, root);
        return (khora_entity){};
    }
    return root;
}

// Spawning moves entities between tables, so the roots are listed first, a few at a time.
static int find_outdated(const khora_world* world, const khora_assets* assets, khora_entity* roots, int capacity) {
    int count = 0;
    for (khora_chunk chunk = khora_model_root_each(world); khora_chunk_next(&chunk);) {
        const khora_model_root* column = khora_model_root_column(&chunk);
        for (size_t i = 0; i < chunk.count && count < capacity; i++) {
            if (column[i].version != khora_asset_version(assets, column[i].model) &&
                khora_model_get(assets, column[i].model) != nullptr) {
                roots[count++] = chunk.entities[i];
            }
        }
    }
    return count;
}

void khora_refresh_spawned(khora_world* world, const khora_assets* assets) {
    khora_entity roots[2048];
    for (int count = KHORA_COUNT(roots); count == KHORA_COUNT(roots);) {
        count = find_outdated(world, assets, roots, KHORA_COUNT(roots));
        for (int i = 0; i < count; i++) {
            khora_error error;
            if (populate(world, assets, roots[i], &error) != KHORA_OK) {
                khora_log(&assets->settings.logger, KHORA_LOG_ERROR, "%s", error.message);
            }
        }
    }
}

void khora_model_entities(const khora_world* world, khora_entity root, khora_entity* entities, int count) {
    for (int i = 0; i < count; i++) {
        entities[i] = (khora_entity){};
    }
    for (khora_entity entity = root; entity.generation != 0; entity = khora_next_descendant(world, root, entity)) {
        const khora_model_node* link = node_under(world, root, entity);
        if (link != nullptr && link->instance == 0 && link->node < count) {
            entities[link->node] = entity;
        }
    }
}

void khora_set_variant(khora_world* world, khora_entity root, int variant) {
    khora_model_root* settings = khora_model_root_edit(world, root);
    if (settings == nullptr) {
        return;
    }
    settings->variant = variant;
    for (khora_entity entity = root; entity.generation != 0; entity = khora_next_descendant(world, root, entity)) {
        if (node_under(world, root, entity) != nullptr && khora_renderable_has(world, entity)) {
            khora_renderable_edit(world, entity)->variant = variant;
        }
    }
}
