// Nodes, their hierarchy, and scenes. Nothing here recurses, so a hierarchy may have any depth.
#include "assets/gltf_reader.h"

#include <string.h>

static const khora_node_details no_details;

// Children are chained in the file's order. A subtree is the run of `size` nodes at `start` in the model's order.
typedef struct node_links {
    int first_child;
    int next_sibling;
    int start;
    int size;
    int scene; // The last that listed it, from 1.
} node_links;

typedef struct hierarchy {
    khora_node* nodes;
    node_links* links;
    int* order;
    int count;
} hierarchy;

static bool have_same_axes(khora_mat4 a, khora_mat4 b, float tolerance) {
    bool same = true;
    for (int i = 0; i < 3; i++) {
        khora_vec3 axis = khora_vec4_xyz(a.columns[i]);
        same &= khora_vec3_distance(axis, khora_vec4_xyz(b.columns[i])) <= tolerance * khora_vec3_length(axis);
    }
    return same;
}

// False if there is none but the identity, which some exporters write beside the other three fields.
static bool read_matrix(khora_gltf* gltf, khora_json json, khora_transform* transform) {
    khora_mat4 matrix;
    if (!khora_gltf_numbers(gltf, json, "matrix", &matrix, 16) ||
        (have_same_axes(matrix, khora_mat4_identity(), 0) && khora_vec3_length(khora_mat4_position(matrix)) == 0)) {
        return false;
    }
    khora_mat4_decompose(matrix, &transform->position, &transform->rotation, &transform->scale);
    if (!have_same_axes(matrix, khora_mat4_compose(transform->position, transform->rotation, transform->scale),
                        0.01f)) {
        khora_gltf_warn(gltf, "its matrix has shear, which glTF does not allow; the shear is left out");
    }
    return true;
}

static khora_transform read_transform(khora_gltf* gltf, khora_json json) {
    khora_transform transform = {.rotation = khora_quat_identity(), .scale = {1, 1, 1}};
    if (!read_matrix(gltf, json, &transform)) {
        khora_gltf_numbers(gltf, json, "translation", &transform.position, 3);
        khora_gltf_numbers(gltf, json, "rotation", &transform.rotation, 4);
        khora_gltf_numbers(gltf, json, "scale", &transform.scale, 3);
    }
    transform.rotation = khora_quat_normalize(transform.rotation);
    if (!isfinite(khora_vec3_length(transform.scale) + khora_quat_dot(transform.rotation, transform.rotation))) {
        KHORA_GLTF_INVALID(gltf, "its transform is too large to compute with");
    }
    return transform;
}

static void read_instances(khora_gltf* gltf, khora_json attributes, khora_node_details* details) {
    khora_json_cursor first = khora_json_each(attributes);
    const khora_gltf_accessor* any =
        khora_json_next(&first) ? khora_gltf_accessor_of(gltf, attributes, first.key) : nullptr;
    uint32_t count = any != nullptr ? any->elements.count : 0;
    const khora_vec3* positions = (const khora_vec3*)khora_gltf_floats(
        gltf, khora_gltf_accessor_of(gltf, attributes, "TRANSLATION"), "TRANSLATION", 3, count);
    const khora_quat* rotations = (const khora_quat*)khora_gltf_floats(
        gltf, khora_gltf_accessor_of(gltf, attributes, "ROTATION"), "ROTATION", 4, count);
    const khora_vec3* scales = (const khora_vec3*)khora_gltf_floats(
        gltf, khora_gltf_accessor_of(gltf, attributes, "SCALE"), "SCALE", 3, count);
    khora_transform* instances = count > 0 ? khora_gltf_kept(gltf, count, sizeof *instances) : nullptr;
    for (size_t i = 0; instances != nullptr && i < count; i++) {
        instances[i].position = positions != nullptr ? positions[i] : (khora_vec3){};
        instances[i].rotation = rotations != nullptr ? khora_quat_normalize(rotations[i]) : khora_quat_identity();
        instances[i].scale = scales != nullptr ? scales[i] : (khora_vec3){1, 1, 1};
    }
    details->instances = instances;
    details->instance_count = (int)count;
}

static const float* read_weights(khora_gltf* gltf, khora_json json, int mesh) {
    int count = mesh >= 0 ? gltf->out.meshes[mesh].target_count : 0;
    if (count == 0 || khora_json_member(json, "weights").document == nullptr) {
        return nullptr;
    }
    float* weights = khora_gltf_kept(gltf, count, sizeof *weights);
    return weights != nullptr && khora_gltf_numbers(gltf, json, "weights", weights, count) ? weights : nullptr;
}

static void read_details(khora_gltf* gltf, khora_json json, khora_node* node) {
    khora_node_details details = {.weights = read_weights(gltf, json, node->mesh)};
    details.extras = khora_gltf_source(gltf, khora_json_member(json, "extras"));
    node->light = -1;
    node->details = &no_details;
    khora_json extensions = khora_gltf_object(gltf, json, "extensions");
    if (extensions.document != nullptr) {
        khora_json light = khora_gltf_object(gltf, extensions, "KHR_lights_punctual");
        khora_json instancing = khora_gltf_object(gltf, extensions, "EXT_mesh_gpu_instancing");
        node->light = khora_gltf_index(gltf, light, "light", gltf->model->light_count);
        details.extensions = khora_gltf_other_extensions(gltf, json);
        if (node->mesh >= 0) {
            read_instances(gltf, khora_gltf_object(gltf, instancing, "attributes"), &details);
        }
    }
    if (details.weights != nullptr || details.instances != nullptr || details.extras != nullptr ||
        details.extensions != nullptr) {
        khora_node_details* kept = khora_gltf_kept(gltf, 1, sizeof *kept);
        node->details = kept != nullptr ? memcpy(kept, &details, sizeof details) : &no_details;
    }
}

static void read_children(khora_gltf* gltf, khora_json json, hierarchy* tree, int parent) {
    int* link = &tree->links[parent].first_child;
    for (khora_json_cursor item = khora_json_each(khora_gltf_array(gltf, json, "children")); khora_json_next(&item);) {
        int child = khora_gltf_index_value(gltf, item.value, "children", tree->count);
        if (child >= 0 && tree->nodes[child].parent < 0) {
            tree->nodes[child].parent = parent;
            *link = child;
            link = &tree->links[child].next_sibling;
        } else if (child >= 0 && tree->nodes[child].parent != parent) {
            KHORA_GLTF_INVALID(gltf, "its child %d already has the parent %d: the nodes have a cycle or share a child",
                               child, tree->nodes[child].parent);
        }
    }
}

static void read_node(khora_gltf* gltf, khora_json json, hierarchy* tree, int index) {
    const khora_model* model = gltf->model;
    khora_node* node = &tree->nodes[index];
    node->name = khora_gltf_name(gltf, json);
    node->transform = read_transform(gltf, json);
    node->mesh = khora_gltf_index(gltf, json, "mesh", model->mesh_count);
    node->skin = khora_gltf_index(gltf, json, "skin", model->skin_count);
    node->camera = khora_gltf_index(gltf, json, "camera", model->camera_count);
    if (node->mesh >= 0 && node->skin >= 0 &&
        gltf->joint_limits[node->mesh] > (uint32_t)model->skins[node->skin].joint_count) {
        KHORA_GLTF_INVALID(gltf, "its mesh uses joint %u, which is out of range: skins[%d] has %d",
                           gltf->joint_limits[node->mesh] - 1, node->skin, model->skins[node->skin].joint_count);
    }
    read_details(gltf, json, node);
    read_children(gltf, json, tree, index);
}

// Appends a root's subtree to the order, and returns the order's new length.
static int order_subtree(hierarchy* tree, int root, int length) {
    for (int node = root; node >= 0;) {
        tree->links[node].start = length;
        tree->order[length++] = node;
        int next = tree->links[node].first_child;
        for (; next < 0 && node >= 0; node = tree->nodes[node].parent) {
            tree->links[node].size = length - tree->links[node].start;
            next = tree->links[node].next_sibling;
        }
        node = next;
    }
    return length;
}

static void order_nodes(khora_gltf* gltf, hierarchy* tree) {
    int length = 0;
    for (int i = 0; i < tree->count; i++) {
        length = tree->nodes[i].parent < 0 ? order_subtree(tree, i, length) : length;
    }
    for (int i = 0; length < tree->count && i < tree->count; i++) {
        if (tree->links[i].size == 0) {
            KHORA_GLTF_INVALID(gltf, "nodes[%d] is in or under a cycle of children", i);
            return;
        }
    }
}

// The roots that a scene lists, each once. Some exporters list children too, which their parents bring anyway.
static int find_roots(khora_gltf* gltf, khora_json array, hierarchy* tree, int mark, int* roots) {
    int count = 0;
    for (khora_json_cursor item = khora_json_each(array); khora_json_next(&item);) {
        int node = khora_gltf_index_value(gltf, item.value, "nodes", tree->count);
        if (node >= 0 && tree->nodes[node].parent < 0 && tree->links[node].scene != mark) {
            tree->links[node].scene = mark;
            roots[count++] = node;
        }
    }
    return count;
}

static void check_children_are_reached(khora_gltf* gltf, khora_json array, const hierarchy* tree, int mark) {
    for (khora_json_cursor item = khora_json_each(array); khora_json_next(&item);) {
        int node = khora_gltf_index_value(gltf, item.value, "nodes", tree->count);
        if (node >= 0 && tree->links[node].scene != mark) {
            KHORA_GLTF_INVALID(gltf, "it lists nodes[%d], which is not a root, without its ancestors", node);
        }
    }
}

static void read_scene(khora_gltf* gltf, khora_json json, hierarchy* tree, int mark, khora_model_scene* scene) {
    khora_json array = khora_gltf_array(gltf, json, "nodes");
    size_t listed = khora_json_count(array);
    int* roots = khora_gltf_allocate(gltf, gltf->scratch, listed, sizeof *roots);
    int root_count = roots != nullptr ? find_roots(gltf, array, tree, mark, roots) : 0;
    size_t size = 0;
    for (int i = 0; i < root_count; i++) {
        size += (size_t)tree->links[roots[i]].size;
    }
    int* nodes = khora_gltf_allocate(gltf, gltf->out.storage, size, sizeof *nodes);
    *scene = (khora_model_scene){khora_gltf_name(gltf, json), nodes, 0};
    for (int i = 0; nodes != nullptr && i < root_count; i++) {
        const node_links* root = &tree->links[roots[i]];
        memcpy(nodes + scene->node_count, tree->order + root->start, (size_t)root->size * sizeof *nodes);
        scene->node_count += root->size;
    }
    if ((size_t)root_count < listed) {
        for (int i = 0; i < scene->node_count; i++) {
            tree->links[nodes[i]].scene = mark;
        }
        check_children_are_reached(gltf, array, tree, mark);
    }
}

static void read_scenes(khora_gltf* gltf, hierarchy* tree) {
    khora_model* model = gltf->model;
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "scenes");
    model->scene_count = list.count > 0 ? list.count : 1;
    int chosen = khora_gltf_index(gltf, gltf->root, "scene", model->scene_count);
    model->default_scene = chosen >= 0 ? chosen : 0;
    khora_model_scene* scenes = khora_gltf_kept(gltf, model->scene_count, sizeof *scenes);
    model->scenes = scenes;
    if (scenes == nullptr) {
        return;
    }
    scenes[0] = (khora_model_scene){"", tree->order, tree->count};
    for (int i = 0; khora_gltf_at(gltf, "scenes", i, list.count); i++) {
        read_scene(gltf, list.items[i], tree, i + 1, &scenes[i]);
    }
}

void khora_gltf_read_nodes(khora_gltf* gltf) {
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "nodes");
    hierarchy tree = {.count = list.count};
    tree.nodes = khora_gltf_allocate(gltf, gltf->out.storage, list.count, sizeof *tree.nodes);
    tree.order = khora_gltf_allocate(gltf, gltf->out.storage, list.count, sizeof *tree.order);
    tree.links = khora_gltf_allocate(gltf, gltf->scratch, list.count, sizeof *tree.links);
    if (tree.links == nullptr) {
        return;
    }
    for (int i = 0; i < list.count; i++) {
        tree.nodes[i].parent = -1;
        tree.links[i] = (node_links){.first_child = -1, .next_sibling = -1};
    }
    for (int i = 0; khora_gltf_at(gltf, "nodes", i, list.count); i++) {
        read_node(gltf, list.items[i], &tree, i);
    }
    if (khora_gltf_going(gltf)) {
        order_nodes(gltf, &tree);
        read_scenes(gltf, &tree);
    }
    gltf->model->nodes = tree.nodes;
    gltf->model->node_order = tree.order;
    gltf->model->node_count = list.count;
    gltf->model->counts.nodes = (uint64_t)list.count;
}
