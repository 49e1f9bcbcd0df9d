// The Skinning lane: gives each actor a rate by its size on the screen, poses those that are due, and sends the
// poses to the GPU.
#include "animation/actors.h"

enum { LONGEST_INTERVAL = 8 };

// A level's value is the height, as a share of the picture's, down to which an actor is posed in every frame. Each
// halving of its height then halves its rate.
static const khora_level levels[] = {
    {.name = "every-frame", .quality = 1, .value = 0},
    {.name = "fine", .quality = 0.95f, .value = 0.04f},
    {.name = "medium", .quality = 0.8f, .value = 0.12f},
    {.name = "coarse", .quality = 0.55f, .value = 0.4f},
};

typedef struct rationing {
    float full_rate_size;
    const khora_view* view; // Null when nothing is drawn.
    khora_frustum frustum;  // In the view's space.
} rationing;

// As a share of the picture's height; 0 when out of sight.
static float size_on_screen(const khora_world* world, khora_entity mesh, const rationing* rule) {
    const khora_deformation* deformation = khora_deformation_get(world, mesh);
    khora_entity space = deformation != nullptr && deformation->space.generation != 0 ? deformation->space : mesh;
    const khora_world_transform* placed = khora_world_transform_get(world, space);
    if (deformation == nullptr || placed == nullptr) {
        return 0;
    }
    khora_box box = khora_box_transform(deformation->bounds, placed->matrix);
    float radius = khora_vec3_length(khora_box_extent(box));
    khora_vec3 offset = khora_vec3_subtract(khora_box_center(box), rule->view->eye);
    khora_vec3 center = khora_mat4_transform_direction(rule->view->rotation, offset);
    if (!khora_frustum_touches_sphere(&rule->frustum, center, radius)) {
        return 0;
    }
    const khora_vec4* columns = rule->view->projection.columns;
    float w = columns[2].w * center.z + columns[3].w;
    return radius * fabsf(columns[1].y) / khora_max(w, 1e-6f);
}

static uint32_t choose_interval(const khora_world* world, const khora_actor* actor, const rationing* rule) {
    const khora_rig* rig = actor->rig;
    float size = 0;
    for (int i = 0; size < rule->full_rate_size && rule->view != nullptr && i < rig->deformer_count; i++) {
        size = khora_max(size_on_screen(world, actor->entities[rig->deformers[i].slot], rule), size);
    }
    uint32_t interval = 1;
    while (interval < LONGEST_INTERVAL && size * (float)interval < rule->full_rate_size) {
        interval *= 2;
    }
    return interval;
}

static void ration(khora_animation* animation, khora_actor* actor, const khora_workspace* workspace, const void* rule) {
    // One that holds still answers its next change at once.
    bool is_moving = actor->is_stale || actor->posed_frame == animation->frame;
    actor->interval = is_moving ? choose_interval(animation->world, actor, rule) : 1;
    khora_finish_pose(animation, actor, workspace);
}

static khora_result execute(void* state, khora_lane_context* context) {
    khora_animation* animation = state;
    rationing rule = {.full_rate_size = context->level->value};
    const khora_scene* scene = khora_scene_get(context->engine->bus);
    if (scene != nullptr) {
        rule.view = &scene->view;
        rule.frustum = khora_frustum_from_matrix(scene->view.projection);
    }
    khora_for_each_actor(animation, ration, &rule);

    const khora_drawing_service* service = khora_drawing_service_get(context->engine->services);
    if (service == nullptr || !animation->poses_changed) {
        return KHORA_OK;
    }
    khora_result result = khora_set_poses(service->drawing, animation->poses, animation->pose_count, context->error);
    animation->poses_changed = result != KHORA_OK;
    return result;
}

static float estimate_cost(const void*, const khora_lane_context* context) {
    return 1 / (1 + (float)context->level_index);
}

const khora_lane khora_skinning_lane = {
    .name = "Skinning",
    .execute = execute,
    .estimate_cost = estimate_cost,
    .levels = levels,
    .level_count = KHORA_COUNT(levels),
    .fails_cleanly = true,
};
