#include "assets/model_bounds.h"

#include "assets/store.h"

#include <string.h>

// A crowd can share one large mesh, so past this many vertices the rest are measured without their skins.
enum { MOST_SKINNED_VERTICES = 50000000 };

static khora_mat4 matrix_of(khora_transform transform) {
    return khora_mat4_compose(transform.position, transform.rotation, transform.scale);
}

static khora_box skinned_bounds(const khora_primitive* primitive, const khora_mat4* palette) {
    khora_box bounds = khora_box_empty();
    for (size_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        float weights[4];
        memcpy(weights, &primitive->weights[vertex], sizeof weights);
        khora_vec3 sum = {};
        for (int slot = 0; slot < 4; slot++) {
            khora_mat4 joint = palette[primitive->joints[vertex].index[slot]];
            khora_vec3 moved = khora_mat4_transform_point(joint, primitive->positions[vertex]);
            sum = khora_vec3_add_scaled(sum, moved, weights[slot]);
        }
        bounds = khora_box_add_point(bounds, sum);
    }
    return bounds;
}

typedef struct measurer {
    const khora_model* model;
    khora_mat4* matrices; // For each node.
    khora_mat4* palette;  // With room for any skin's joints.
    int64_t skinning_left;
} measurer;

static khora_box posed_bounds(measurer* work, int index, const khora_mesh* mesh) {
    const khora_skin* skin = &work->model->skins[work->model->nodes[index].skin];
    for (int i = 0; i < skin->joint_count; i++) {
        work->palette[i] = khora_mat4_multiply(work->matrices[skin->joints[i]], skin->inverse_bind[i]);
    }
    work->skinning_left -= skin->joint_count;
    khora_box bounds = khora_box_empty();
    for (int i = 0; i < mesh->primitive_count; i++) {
        const khora_primitive* primitive = &mesh->primitives[i];
        work->skinning_left -= primitive->vertex_count;
        bool skinned = primitive->joints != nullptr && primitive->joint_limit <= (uint32_t)skin->joint_count &&
                       work->skinning_left > 0;
        bounds = khora_box_union(bounds, skinned ? skinned_bounds(primitive, work->palette)
                                                 : khora_box_transform(primitive->bounds, work->matrices[index]));
    }
    return bounds;
}

static khora_box node_bounds(measurer* work, int index, const khora_mesh* mesh) {
    const khora_node* node = &work->model->nodes[index];
    if (node->details->instance_count == 0) {
        return node->skin >= 0 && work->skinning_left > 0 ? posed_bounds(work, index, mesh)
                                                          : khora_box_transform(mesh->bounds, work->matrices[index]);
    }
    khora_box bounds = khora_box_empty();
    for (int i = 0; i < node->details->instance_count; i++) {
        khora_mat4 matrix = khora_mat4_multiply(work->matrices[index], matrix_of(node->details->instances[i]));
        bounds = khora_box_union(bounds, khora_box_transform(mesh->bounds, matrix));
    }
    return bounds;
}

static khora_box scene_bounds(const khora_assets* assets, const khora_model* model, const khora_model_scene* scene,
                              const khora_transform* pose, khora_mat4* matrices) {
    for (int i = 0; i < model->node_count; i++) {
        const khora_node* node = &model->nodes[model->node_order[i]];
        khora_mat4 local = matrix_of(pose != nullptr ? pose[model->node_order[i]] : node->transform);
        matrices[model->node_order[i]] = node->parent >= 0 ? khora_mat4_multiply(matrices[node->parent], local) : local;
    }
    measurer work = {model, matrices, matrices + model->node_count, MOST_SKINNED_VERTICES};
    khora_box bounds = khora_box_empty();
    for (int i = 0; i < scene->node_count; i++) {
        int index = model->nodes[scene->nodes[i]].mesh;
        const khora_mesh* mesh = index >= 0 ? khora_mesh_get(assets, model->meshes[index]) : nullptr;
        if (mesh != nullptr) {
            bounds = khora_box_union(bounds, node_bounds(&work, scene->nodes[i], mesh));
        }
    }
    return bounds;
}

khora_box khora_posed_model_bounds(const khora_assets* assets, khora_asset model, int scene,
                                   const khora_transform* pose) {
    const khora_model* found = khora_model_get(assets, model);
    if (found == nullptr || scene < 0 || scene > found->scene_count) {
        return khora_box_empty();
    }
    int most_joints = 0;
    for (int i = 0; i < found->skin_count; i++) {
        most_joints = found->skins[i].joint_count > most_joints ? found->skins[i].joint_count : most_joints;
    }
    const khora_allocator* allocator = &assets->settings.allocator;
    khora_mat4* matrices = khora_allocate(allocator, (size_t)found->node_count + (size_t)most_joints, sizeof *matrices);
    if (matrices == nullptr) {
        return khora_box_empty();
    }
    khora_box bounds =
        scene_bounds(assets, found, &found->scenes[scene > 0 ? scene - 1 : found->default_scene], pose, matrices);
    khora_release(allocator, matrices);
    return bounds;
}

khora_box khora_model_bounds(const khora_assets* assets, khora_asset model, int scene) {
    return khora_posed_model_bounds(assets, model, scene, nullptr);
}
