// Gives the nodes of a spawned model the physics that its file describes.
#include "physics/omi.h"

#include <string.h>

enum { MOST_JSON_DEPTH = 1024 };

// On a model's root: the version whose physics it has.
typedef struct khora_imported_physics {
    uint64_t version;
} khora_imported_physics;
KHORA_COMPONENT(khora_imported_physics)

typedef struct node_state {
    khora_entity entity;
    bool takes_all_triggers; // A compound trigger that lists no nodes.
    bool is_listed;          // By a compound trigger.
} node_state;

typedef struct importer {
    khora_omi_reader reader;
    khora_world* world;
    node_state* nodes;
} importer;

static bool mentions_physics(const char* extensions) {
    return extensions != nullptr && strstr(extensions, "OMI_physics_") != nullptr;
}

static bool is_object(khora_json value) {
    return khora_json_kind_of(value) == KHORA_JSON_OBJECT;
}

static void set(importer* state, khora_entity entity, khora_component_value value) {
    if (state->reader.error.code == KHORA_OK) {
        khora_component_set(state->world, entity, &value, &state->reader.error);
    }
}

static void import_collider(importer* state, khora_entity entity, khora_json source) {
    khora_collider collider;
    if (!khora_omi_collider(&state->reader, source, &collider)) {
        return;
    }
    // Layers belong to a body, and what is solid is no part of a trigger.
    khora_entity owner = khora_owner_of(state->world, entity);
    const khora_body* above = khora_body_get(state->world, owner);
    bool stands_alone = above == nullptr || above->kind == KHORA_BODY_TRIGGER;
    khora_body body = stands_alone ? (khora_body){.kind = KHORA_BODY_STATIC} : *above;
    if (khora_omi_filter(&state->reader, source, &body) || (stands_alone && above != nullptr)) {
        set(state, stands_alone ? entity : owner, khora_body_value(&body));
    }
    set(state, entity, khora_collider_value(&collider));
}

static bool joins_compound(const importer* state, int node) {
    khora_entity owner = khora_owner_of(state->world, state->nodes[node].entity);
    const khora_body* body = khora_body_get(state->world, owner);
    const khora_model_node* compound = khora_model_node_get(state->world, owner);
    return body != nullptr && body->kind == KHORA_BODY_TRIGGER && compound != nullptr &&
           compound->node < state->reader.model->node_count &&
           (state->nodes[node].is_listed || state->nodes[compound->node].takes_all_triggers);
}

static void import_trigger(importer* state, int node, khora_json source) {
    khora_omi_reader* reader = &state->reader;
    khora_entity entity = state->nodes[node].entity;
    khora_collider collider;
    bool has_shape = khora_omi_collider(reader, source, &collider);
    khora_json listed = khora_json_member(source, "nodes");
    state->nodes[node].takes_all_triggers = !has_shape && khora_json_count(listed) == 0;
    for (khora_json_cursor each = khora_json_each(listed); khora_json_next(&each);) {
        int part = khora_omi_index(reader, each.value, "nodes", reader->model->node_count);
        if (part >= 0) {
            state->nodes[part].is_listed = true;
        }
    }
    // An entity has one body and one collider, so a node that is solid as well gets a child for its trigger.
    bool is_taken = khora_body_has(state->world, entity) || khora_collider_has(state->world, entity);
    if (is_taken && reader->error.code == KHORA_OK) {
        khora_entity parent = entity;
        entity = khora_entity_create(state->world, nullptr, 0, &reader->error);
        if (entity.index != 0 && khora_set_parent(state->world, entity, parent, &reader->error) != KHORA_OK) {
            khora_entity_destroy(state->world, entity);
        }
    }
    if (is_taken || !has_shape || !joins_compound(state, node)) {
        khora_body body = {.kind = KHORA_BODY_TRIGGER};
        khora_omi_filter(reader, source, &body);
        set(state, entity, khora_body_value(&body));
    }
    if (has_shape) {
        set(state, entity, khora_collider_value(&collider));
    }
}

// The joint's node is one frame, and the connected node the other.
static void import_joint(importer* state, khora_entity entity, khora_json source) {
    khora_omi_reader* reader = &state->reader;
    khora_joint joint = khora_omi_joint(reader, source);
    int connected =
        khora_omi_index(reader, khora_json_member(source, "connectedNode"), "connectedNode", reader->model->node_count);
    joint.body = connected >= 0 ? state->nodes[connected].entity : (khora_entity){};
    joint.other = entity;
    if (joint.body.index != 0) {
        set(state, entity, khora_joint_value(&joint));
    }
}

static khora_json_document* parse(importer* state, const char* text) {
    khora_json_document* document = nullptr;
    khora_json_parse(text, strlen(text), false, MOST_JSON_DEPTH, &document, &state->reader.error);
    return document;
}

static void import_node(importer* state, int node, khora_json extensions) {
    khora_entity entity = state->nodes[node].entity;
    khora_json body = khora_json_member(extensions, "OMI_physics_body");
    if (is_object(khora_json_member(body, "motion"))) {
        // Velocities are taken to be in the node's own space, so that they turn with a spawned model.
        khora_body motion = khora_omi_motion(&state->reader, khora_json_member(body, "motion"));
        khora_transform place;
        khora_mat4_decompose(khora_compute_world_matrix(state->world, entity), &place.position, &place.rotation,
                             &place.scale);
        motion.velocity = khora_quat_rotate(place.rotation, motion.velocity);
        motion.angular_velocity = khora_quat_rotate(place.rotation, motion.angular_velocity);
        set(state, entity, khora_body_value(&motion));
    }
    import_collider(state, entity, khora_json_member(body, "collider"));
    if (is_object(khora_json_member(body, "trigger"))) {
        import_trigger(state, node, khora_json_member(body, "trigger"));
    }
    const khora_json joints[] = {khora_json_member(extensions, "OMI_physics_joint"), khora_json_member(body, "joint")};
    for (int i = 0; i < KHORA_COUNT(joints); i++) {
        if (is_object(joints[i])) {
            import_joint(state, entity, joints[i]);
        }
    }
}

// A fault costs only its own node.
static void import_nodes(importer* state) {
    const khora_model* model = state->reader.model;
    for (int i = 0; i < model->node_count; i++) {
        int node = model->node_order[i];
        const char* text = model->nodes[node].details->extensions;
        if (state->nodes[node].entity.index == 0 || !mentions_physics(text)) {
            continue;
        }
        khora_json_document* document = parse(state, text);
        if (document != nullptr) {
            import_node(state, node, khora_json_root(document));
            khora_json_destroy(document);
        }
        if (state->reader.error.code != KHORA_OK) {
            khora_physics_report(state->reader.physics, state->nodes[node].entity, &state->reader.error);
            state->reader.error.code = KHORA_OK;
        }
    }
}

static bool read_table(const khora_allocator* allocator, khora_json extension, const char* name,
                       khora_omi_table* table) {
    khora_json array = khora_json_member(extension, name);
    size_t count = khora_json_count(array);
    table->items = khora_allocate(allocator, count + 1, sizeof *table->items);
    for (khora_json_cursor each = khora_json_each(array);
         table->items != nullptr && count > 0 && khora_json_next(&each);) {
        table->items[table->count++] = each.value;
    }
    return table->items != nullptr;
}

static void import_model(khora_physics* physics, khora_entity root, const khora_model* model) {
    const khora_allocator* allocator = physics->allocator;
    importer state = {.reader = {.physics = physics, .model = model}, .world = physics->world};
    khora_omi_reader* reader = &state.reader;
    khora_json_document* document = parse(&state, model->extensions != nullptr ? model->extensions : "{}");
    khora_json top = document != nullptr ? khora_json_root(document) : (khora_json){};
    khora_json bodies = khora_json_member(top, "OMI_physics_body");
    khora_entity* entities = khora_allocate(allocator, model->node_count, sizeof *entities);
    state.nodes = khora_allocate(allocator, model->node_count, sizeof *state.nodes);
    if (document != nullptr && entities != nullptr && state.nodes != nullptr &&
        read_table(allocator, khora_json_member(top, "OMI_physics_shape"), "shapes", &reader->shapes) &&
        read_table(allocator, bodies, "physicsMaterials", &reader->materials) &&
        read_table(allocator, bodies, "collisionFilters", &reader->filters) &&
        read_table(allocator, khora_json_member(top, "OMI_physics_joint"), "physicsJoints", &reader->joints)) {
        khora_model_entities(physics->world, root, entities, model->node_count);
        for (int i = 0; i < model->node_count; i++) {
            state.nodes[i].entity = entities[i];
        }
        import_nodes(&state);
    } else {
        khora_physics_report_no_memory(physics);
    }
    void* arrays[] = {entities,
                      state.nodes,
                      reader->shapes.items,
                      reader->materials.items,
                      reader->filters.items,
                      reader->joints.items};
    for (int i = 0; i < KHORA_COUNT(arrays); i++) {
        khora_release(allocator, arrays[i]);
    }
    khora_json_destroy(document);
}

static bool has_physics(const khora_model* model) {
    for (int i = 0; i < model->node_count; i++) {
        if (mentions_physics(model->nodes[i].details->extensions)) {
            return true;
        }
    }
    return false;
}

void khora_import_physics(khora_physics* physics) {
    for (khora_change change; khora_watch_next(physics->models, &change);) {
        const khora_model_root* root = khora_model_root_get(physics->world, change.entity);
        const khora_imported_physics* imported = khora_imported_physics_get(physics->world, change.entity);
        if (root == nullptr || physics->assets == nullptr ||
            (imported != nullptr && imported->version == root->version) || root->version == 0 ||
            root->version != khora_asset_version(physics->assets, root->model)) {
            continue;
        }
        const khora_model* model = khora_model_get(physics->assets, root->model);
        if (model != nullptr && has_physics(model)) {
            khora_imported_physics_set(physics->world, change.entity, &(khora_imported_physics){root->version});
            import_model(physics, change.entity, model);
        }
    }
}
