// Questions about a loaded model.
#include "assets/store.h"

#include <string.h>

static khora_mat4 matrix_of(khora_transform transform) {
    return khora_mat4_compose(transform.position, transform.rotation, transform.scale);
}

static khora_box skinned_bounds(const khora_primitive* primitive, const khora_mat4* palette) {
    khora_box bounds = khora_box_empty();
    for (size_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        float weights[4];
        memcpy(weights, &primitive->weights[vertex], sizeof weights);
        khora_vec3 sum = {0};
        for (int slot = 0; slot < 4; slot++) {
            khora_mat4 joint = palette[primitive->joints[vertex].index[slot]];
            khora_vec3 moved = khora_mat4_transform_point(joint, primitive->positions[vertex]);
            sum = khora_vec3_add_scaled(sum, moved, weights[slot]);
        }
        bounds = khora_box_add_point(bounds, sum);
    }
    return bounds;
}

// `palette` has room for the skin's joints.
static khora_box node_bounds(const khora_model* model, int index, const khora_mesh* mesh, const khora_mat4* matrices,
                             khora_mat4* palette) {
    const khora_node* node = &model->nodes[index];
    khora_box bounds = khora_box_empty();
    for (int i = 0; i < node->details->instance_count; i++) {
        khora_mat4 matrix = khora_mat4_multiply(matrices[index], matrix_of(node->details->instances[i]));
        bounds = khora_box_union(bounds, khora_box_transform(mesh->bounds, matrix));
    }
    if (node->details->instance_count > 0) {
        return bounds;
    }
    int joint_count = node->skin >= 0 ? model->skins[node->skin].joint_count : 0;
    for (int i = 0; i < joint_count; i++) {
        const khora_skin* skin = &model->skins[node->skin];
        palette[i] = khora_mat4_multiply(matrices[skin->joints[i]], skin->inverse_bind[i]);
    }
    for (int i = 0; i < mesh->primitive_count; i++) {
        const khora_primitive* primitive = &mesh->primitives[i];
        bool skinned = primitive->joints != NULL && primitive->joint_limit <= (uint32_t)joint_count;
        bounds = khora_box_union(bounds, skinned ? skinned_bounds(primitive, palette)
                                                 : khora_box_transform(primitive->bounds, matrices[index]));
    }
    return bounds;
}

static khora_box scene_bounds(const khora_assets* assets, const khora_model* model, const khora_model_scene* scene,
                              khora_mat4* matrices) {
    for (int i = 0; i < model->node_count; i++) {
        const khora_node* node = &model->nodes[model->node_order[i]];
        khora_mat4 local = matrix_of(node->transform);
        matrices[model->node_order[i]] = node->parent >= 0 ? khora_mat4_multiply(matrices[node->parent], local) : local;
    }
    khora_box bounds = khora_box_empty();
    for (int i = 0; i < scene->node_count; i++) {
        int index = model->nodes[scene->nodes[i]].mesh;
        const khora_mesh* mesh = index >= 0 ? khora_mesh_get(assets, model->meshes[index]) : NULL;
        if (mesh != NULL) {
            khora_mat4* palette = matrices + model->node_count;
            bounds = khora_box_union(bounds, node_bounds(model, scene->nodes[i], mesh, matrices, palette));
        }
    }
    return bounds;
}

khora_box khora_model_bounds(const khora_assets* assets, khora_asset model, int scene) {
    const khora_model* found = khora_model_get(assets, model);
    if (found == NULL || scene >= found->scene_count) {
        return khora_box_empty();
    }
    int most_joints = 0;
    for (int i = 0; i < found->skin_count; i++) {
        most_joints = found->skins[i].joint_count > most_joints ? found->skins[i].joint_count : most_joints;
    }
    const khora_allocator* allocator = &assets->settings.allocator;
    khora_mat4* matrices = khora_allocate(allocator, (size_t)found->node_count + (size_t)most_joints, sizeof *matrices);
    if (matrices == NULL) {
        return khora_box_empty();
    }
    khora_box bounds = scene_bounds(assets, found, &found->scenes[scene >= 0 ? scene : found->default_scene], matrices);
    khora_release(allocator, matrices);
    return bounds;
}

int khora_model_find_node(const khora_model* model, const char* name) {
    for (int i = 0; i < model->node_count; i++) {
        if (strcmp(model->nodes[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

int khora_model_find_clip(const khora_model* model, const char* name) {
    for (int i = 0; i < model->clip_count; i++) {
        if (strcmp(model->clips[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

int khora_model_find_variant(const khora_model* model, const char* name) {
    for (int i = 0; i < model->variant_count; i++) {
        if (strcmp(model->variants[i], name) == 0) {
            return i + 1;
        }
    }
    return 0;
}
