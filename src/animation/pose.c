// From clips to local transforms and morph weights: layers, and cross-fades within each.
#include "animation/rig.h"
#include "math/exact.h"
#include "math/wide.h"

#include <string.h>

bool khora_same_transform(const khora_transform* a, const khora_transform* b) {
    return khora_quat_is_same(a->rotation, b->rotation) && khora_vec3_is_same(a->position, b->position) &&
           khora_vec3_is_same(a->scale, b->scale);
}

static size_t pose_bytes(const khora_rig* rig) {
    return rig->node_count * sizeof(khora_transform) + rig->weight_count * sizeof(float);
}

size_t khora_workspace_size(const khora_rig* rig) {
    size_t size = rig->node_count * sizeof(khora_mat4) + 3 * pose_bytes(rig);
    return size + 64 - size % 64;
}

static khora_pose pose_at(const khora_rig* rig, void* memory, size_t number) {
    khora_transform* transforms = (khora_transform*)((char*)memory + number * pose_bytes(rig));
    return (khora_pose){transforms, (float*)(transforms + rig->node_count)};
}

khora_workspace khora_workspace_at(const khora_rig* rig, void* memory) {
    khora_mat4* matrices = memory;
    void* poses = matrices + rig->node_count;
    return (khora_workspace){pose_at(rig, poses, 0), pose_at(rig, poses, 1), pose_at(rig, poses, 2), matrices};
}

static void copy_pose(const khora_rig* rig, khora_pose to, const khora_transform* transforms, const float* weights) {
    memcpy(to.transforms, transforms, rig->node_count * sizeof *transforms);
    memcpy(to.weights, weights, rig->weight_count * sizeof *weights);
}

static void* property(const khora_rig* rig, khora_pose pose, int slot, khora_channel_path path) {
    switch (path) {
    case KHORA_CHANNEL_TRANSLATION:
        return &pose.transforms[slot].position;
    case KHORA_CHANNEL_ROTATION:
        return &pose.transforms[slot].rotation;
    case KHORA_CHANNEL_SCALE:
        return &pose.transforms[slot].scale;
    default:
        return pose.weights + rig->nodes[slot].first_weight;
    }
}

static void apply_clip(const khora_rig* rig, const khora_moment* moment, const bool* skipped, khora_pose pose) {
    if (moment->clip < 0) {
        return;
    }
    const khora_clip* clip = &rig->model->clips[moment->clip];
    khora_key_span span = {};
    for (int i = 0; i < clip->channel_count; i++) {
        const khora_channel* channel = &clip->channels[i];
        int slot = rig->slots[channel->node];
        if (skipped != nullptr && skipped[slot]) {
            continue;
        }
        if (channel->times != span.times || channel->key_count != span.key_count) {
            span = khora_find_keys(channel, moment->time);
        }
        khora_sample_span(channel, &span, property(rig, pose, slot, channel->path));
    }
}

static khora_vec3 move_towards(khora_vec3 from, khora_vec3 to, float t) {
    return khora_vec3_add_scaled(from, khora_vec3_subtract(to, from), t);
}

// Moves `pose` a fraction `t` of the way to `other`.
static void blend_towards(const khora_rig* rig, khora_pose pose, khora_pose other, float t) {
    if (t >= 1) {
        copy_pose(rig, pose, other.transforms, other.weights);
        return;
    }
    for (int i = 0; t > 0 && i < rig->node_count; i++) {
        khora_transform* transform = &pose.transforms[i];
        transform->position = move_towards(transform->position, other.transforms[i].position, t);
        khora_wide_slerp(&transform->rotation, &transform->rotation, &other.transforms[i].rotation, t);
        transform->scale = move_towards(transform->scale, other.transforms[i].scale, t);
    }
    for (int i = 0; i < rig->weight_count; i++) {
        pose.weights[i] = khora_lerp(pose.weights[i], other.weights[i], t);
    }
}

void khora_mix_pose(const khora_rig* rig, const khora_mix* mix, const khora_workspace* workspace) {
    khora_pose result = workspace->result;
    khora_pose below = workspace->below;
    copy_pose(rig, result, rig->rest.transforms, mix->rest_weights);
    for (int i = 0; i < mix->moment_count; i++) {
        const khora_moment* moment = &mix->moments[i];
        bool opens_layer = i == 0 || moment[-1].layer != moment->layer;
        bool closes_layer = i + 1 == mix->moment_count || moment[1].layer != moment->layer;
        if (opens_layer && closes_layer && moment->weight * moment->fade >= 1) {
            apply_clip(rig, moment, mix->skipped, result);
            continue;
        }
        if (opens_layer) {
            copy_pose(rig, below, result.transforms, result.weights);
        }
        copy_pose(rig, workspace->candidate, below.transforms, below.weights);
        apply_clip(rig, moment, mix->skipped, workspace->candidate);
        blend_towards(rig, workspace->candidate, below, 1 - moment->weight);
        blend_towards(rig, result, workspace->candidate, moment->fade);
    }
}
