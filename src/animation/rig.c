#include "animation/rig.h"

#include <string.h>

// Why a node is in the rig. These lie in `slots` until the slots are known.
enum { IS_ANIMATED = 1, MORPHS = 2, IN_SKELETON = 4, IS_BONE = 8 };

enum { MOST_ANCESTORS = 256 };

static const khora_mesh* mesh_of(const khora_assets* assets, const khora_model* model, const khora_node* node) {
    return node->mesh >= 0 ? khora_mesh_get(assets, model->meshes[node->mesh]) : nullptr;
}

static bool deforms(const khora_mesh* mesh, const khora_node* node) {
    return mesh != nullptr && (node->skin >= 0 || mesh->target_count > 0);
}

bool khora_model_deforms(const khora_assets* assets, const khora_model* model) {
    bool found = false;
    for (int i = 0; !found && i < model->node_count; i++) {
        found = deforms(mesh_of(assets, model, &model->nodes[i]), &model->nodes[i]);
    }
    return found;
}

static void find_roles(const khora_assets* assets, const khora_model* model, int* roles) {
    for (int number = 0; number < model->clip_count; number++) {
        const khora_clip* clip = &model->clips[number];
        for (int i = 0; i < clip->channel_count; i++) {
            roles[clip->channels[i].node] |= IS_ANIMATED;
        }
    }
    for (int number = 0; number < model->skin_count; number++) {
        const khora_skin* skin = &model->skins[number];
        for (int i = 0; i < skin->joint_count; i++) {
            roles[skin->joints[i]] |= IN_SKELETON | IS_BONE;
        }
    }
    for (int i = 0; i < model->node_count; i++) {
        int index = model->node_order[i];
        const khora_node* node = &model->nodes[index];
        if (deforms(mesh_of(assets, model, node), node)) {
            roles[index] |= node->skin >= 0 ? IN_SKELETON : MORPHS;
        }
        if (node->parent >= 0 && (roles[node->parent] & IS_BONE) != 0) {
            roles[index] |= IN_SKELETON | IS_BONE;
        }
    }
    for (int i = model->node_count - 1; i >= 0; i--) {
        int index = model->node_order[i];
        if (model->nodes[index].parent >= 0) {
            roles[model->nodes[index].parent] |= roles[index] & IN_SKELETON;
        }
    }
}

static void add_node(khora_rig* rig, int index, const khora_mesh* mesh) {
    const khora_node* node = &rig->model->nodes[index];
    int role = rig->slots[index];
    rig->slots[index] = role != 0 ? rig->node_count : -1;
    if (role == 0) {
        return;
    }
    bool in_skeleton = (role & IN_SKELETON) != 0;
    int weight_count = mesh != nullptr ? mesh->target_count : 0;
    rig->rest.transforms[rig->node_count] = node->transform;
    rig->nodes[rig->node_count++] = (khora_rig_node){
        .node = index,
        .parent = in_skeleton && node->parent >= 0 ? rig->slots[node->parent] : -1,
        .first_weight = rig->weight_count,
        .weight_count = weight_count,
        .is_animated = (role & IS_ANIMATED) != 0,
        .in_skeleton = in_skeleton,
        .is_bone = (role & IS_BONE) != 0,
    };
    rig->weight_count += rig->weight_count / 4 <= KHORA_MAX_POSES ? (weight_count + 3) / 4 * 4 : 0;
}

static bool list_nodes(khora_rig* rig, const khora_assets* assets, const khora_allocator* allocator) {
    const khora_model* model = rig->model;
    rig->slots = khora_allocate(allocator, (size_t)model->node_count, sizeof *rig->slots);
    if (rig->slots == nullptr) {
        return false;
    }
    find_roles(assets, model, rig->slots);
    size_t count = 0;
    for (int i = 0; i < model->node_count; i++) {
        count += rig->slots[i] != 0;
    }
    rig->nodes = khora_allocate(allocator, count, sizeof *rig->nodes);
    rig->rest.transforms = khora_allocate(allocator, count, sizeof *rig->rest.transforms);
    if (rig->nodes == nullptr || rig->rest.transforms == nullptr) {
        return false;
    }
    for (int i = 0; i < model->node_count; i++) {
        add_node(rig, model->node_order[i], mesh_of(assets, model, &model->nodes[model->node_order[i]]));
    }
    return true;
}

// glTF ignores the transform of a skinned mesh's node, which may mirror or flatten it. So the mesh is drawn in the
// space of the nearest node that also holds its skeleton. The root will do for one that is far away.
static int shared_ancestor(const khora_rig* rig, int a, int b) {
    for (int step = 0; a != b && step < MOST_ANCESTORS; step++) {
        int* later = a > b ? &a : &b;
        *later = rig->nodes[*later].parent;
    }
    return a == b ? a : -1;
}

static void add_deformer(khora_rig* rig, int slot, const khora_node* node) {
    khora_deformer* deformer = &rig->deformers[rig->deformer_count++];
    *deformer =
        (khora_deformer){.slot = slot, .space = slot, .reach = &rig->reaches[node->mesh], .joints = rig->pose_size};
    if (node->skin < 0) {
        return;
    }
    deformer->skin = &rig->model->skins[node->skin];

    // Instances, and primitives without joints, do follow the node.
    if (deformer->skin->joint_count > 0 && node->details->instance_count == 0 &&
        khora_box_is_empty(deformer->reach->unskinned)) {
        deformer->space = shared_ancestor(rig, slot, rig->slots[deformer->skin->joints[0]]);
    }

    // The parts of one actor, such as body and clothes, usually lie side by side and have one skin.
    deformer->borrows_joints =
        rig->deformer_count > 1 && deformer[-1].skin == deformer->skin && deformer[-1].space == deformer->space;
    if (deformer->borrows_joints) {
        deformer->joints = deformer[-1].joints;
    } else {
        rig->joint_count += deformer->skin->joint_count;
        rig->pose_size += 3 * (uint32_t)deformer->skin->joint_count;
    }
}

static bool list_deformers(khora_rig* rig, const khora_assets* assets, const khora_allocator* allocator) {
    const khora_model* model = rig->model;
    rig->pose_size = (uint32_t)rig->weight_count / 4;
    if (rig->pose_size > KHORA_MAX_POSES) {
        return true; // It will be refused, so nothing is set aside for it.
    }
    rig->rest.weights = khora_allocate(allocator, (size_t)rig->weight_count, sizeof *rig->rest.weights);
    rig->deformers = khora_allocate(allocator, (size_t)rig->node_count, sizeof *rig->deformers);
    rig->reaches = khora_allocate(allocator, (size_t)model->mesh_count, sizeof *rig->reaches);
    if (rig->rest.weights == nullptr || rig->deformers == nullptr || rig->reaches == nullptr) {
        return false;
    }
    rig->reach_count = model->mesh_count;
    for (int slot = 0; slot < rig->node_count && rig->pose_size <= KHORA_MAX_POSES; slot++) {
        const khora_node* node = &model->nodes[rig->nodes[slot].node];
        const khora_mesh* mesh = mesh_of(assets, model, node);
        if (!deforms(mesh, node)) {
            continue;
        }
        if (rig->reaches[node->mesh].boxes == nullptr &&
            !khora_measure_mesh(&rig->reaches[node->mesh], mesh, allocator)) {
            return false;
        }
        const float* weights = node->details->weights != nullptr ? node->details->weights : mesh->weights;
        if (weights != nullptr) {
            memcpy(rig->rest.weights + rig->nodes[slot].first_weight, weights, mesh->target_count * sizeof *weights);
        }
        add_deformer(rig, slot, node);
    }
    return true;
}

khora_rig* khora_rig_create(const khora_assets* assets, khora_asset asset, const khora_allocator* allocator) {
    khora_rig* rig = khora_allocate(allocator, 1, sizeof *rig);
    if (rig == nullptr) {
        return nullptr;
    }
    rig->asset = asset;
    rig->version = khora_asset_version(assets, asset);
    rig->model = khora_model_get(assets, asset);
    rig->clip_bounds = khora_allocate(allocator, (size_t)rig->model->clip_count, sizeof *rig->clip_bounds);
    rig->clip_count = rig->clip_bounds != nullptr ? rig->model->clip_count : 0;
    if (rig->clip_bounds == nullptr || !list_nodes(rig, assets, allocator) || !list_deformers(rig, assets, allocator)) {
        khora_rig_destroy(rig, allocator);
        return nullptr;
    }
    return rig;
}

void khora_rig_destroy(khora_rig* rig, const khora_allocator* allocator) {
    for (int i = 0; i < rig->reach_count; i++) {
        khora_release(allocator, rig->reaches[i].boxes);
    }
    for (int i = 0; i < rig->clip_count; i++) {
        khora_release(allocator, rig->clip_bounds[i].boxes);
    }
    void* blocks[] = {
        rig->slots,     rig->nodes,   rig->rest.transforms, rig->rest.weights,
        rig->deformers, rig->reaches, rig->clip_bounds,     rig,
    };
    for (int i = 0; i < KHORA_COUNT(blocks); i++) {
        khora_release(allocator, blocks[i]);
    }
}
