// The room that a model needs while it plays.
#include "animation/actors.h"
#include "assets/model_bounds.h"

enum { MOST_INTERVALS = 32, MOST_WORK = 1000000 };

// A large model gets fewer poses, down to the first, the middle and the last.
static int count_intervals(const khora_rig* rig) {
    uint64_t work = rig->model->counts.nodes + (rig->joint_count > 0 ? rig->model->counts.vertices : 0);
    return (int)khora_clamp((float)MOST_WORK / (float)(work + 1), 2, MOST_INTERVALS);
}

// Writes each node's transform for when every clip has run that share of its length.
static void pose_nodes(khora_animation* animation, khora_actor* actor, float share, khora_transform* pose) {
    const khora_rig* rig = actor->rig;
    khora_mix mix = khora_mix_at(actor, animation->now);
    for (khora_moment* moment = actor->moments; moment < actor->moments + mix.moment_count; moment++) {
        moment->time = moment->clip >= 0 ? share * rig->model->clips[moment->clip].duration : 0;
    }
    khora_workspace workspace = khora_workspace_at(rig, animation->workspaces);
    khora_mix_pose(rig, &mix, &workspace);
    for (int node = 0; node < rig->model->node_count; node++) {
        int slot = rig->slots[node];
        pose[node] = slot >= 0 ? workspace.result.transforms[slot] : rig->model->nodes[node].transform;
    }
}

khora_box khora_playing_bounds(khora_animation* animation, khora_entity root) {
    const khora_model_root* spawned = khora_model_root_get(animation->world, root);
    khora_actor* actor = khora_find_actor(animation, root);
    if (spawned == nullptr) {
        return khora_box_empty();
    }
    if (actor == nullptr || actor->track_count == 0 || !khora_has_current_rig(animation, actor)) {
        return khora_model_bounds(animation->assets, spawned->model, spawned->scene);
    }
    khora_transform* pose = khora_allocate(animation->allocator, (size_t)actor->rig->model->node_count, sizeof *pose);
    khora_box bounds = khora_box_empty();
    for (int i = 0, intervals = count_intervals(actor->rig); pose != nullptr && i <= intervals; i++) {
        pose_nodes(animation, actor, (float)i / (float)intervals, pose);
        bounds =
            khora_box_union(bounds, khora_posed_model_bounds(animation->assets, spawned->model, spawned->scene, pose));
    }
    khora_release(animation->allocator, pose);
    return bounds;
}
