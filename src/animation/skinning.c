// From a local pose to joint matrices, and to bounds.
#include "animation/rig.h"
#include "math/wide.h"

#include <string.h>

constexpr double BOUNDS_SAMPLES_A_SECOND = 60.0;
constexpr double MOST_BOUNDS_WORK = 1e5; // Nodes and joints, summed over the samples of one clip: a few milliseconds.

static void measure_joints(khora_box* boxes, const khora_primitive* primitive) {
    for (uint32_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        khora_vec4 weight = primitive->weights[vertex];
        const float weights[] = {weight.x, weight.y, weight.z, weight.w};
        for (int i = 0; i < KHORA_COUNT(weights); i++) {
            if (weights[i] != 0) {
                khora_box* box = &boxes[primitive->joints[vertex].index[i]];
                *box = khora_box_add_point(*box, primitive->positions[vertex]);
            }
        }
    }
}

static khora_box add_points(khora_box box, const khora_vec3* points, uint32_t count) {
    for (uint32_t i = 0; points != nullptr && i < count; i++) {
        box = khora_box_add_point(box, points[i]);
    }
    return box;
}

bool khora_measure_mesh(khora_mesh_reach* reach, const khora_mesh* mesh, const khora_allocator* allocator) {
    *reach = (khora_mesh_reach){
        .rest = khora_box_empty(), .unskinned = khora_box_empty(), .target_count = mesh->target_count};
    for (int i = 0; i < mesh->primitive_count; i++) {
        int limit = (int)mesh->primitives[i].joint_limit;
        reach->joint_count = limit > reach->joint_count ? limit : reach->joint_count;
    }
    reach->boxes = khora_allocate(allocator, (size_t)reach->target_count + reach->joint_count, sizeof *reach->boxes);
    if (reach->boxes == nullptr) {
        return false;
    }
    khora_box* joint_boxes = reach->boxes + reach->target_count;
    for (int i = 0; i < reach->joint_count; i++) {
        joint_boxes[i] = khora_box_empty();
    }
    for (int i = 0; i < mesh->primitive_count; i++) {
        const khora_primitive* primitive = &mesh->primitives[i];
        khora_box rest = add_points(khora_box_empty(), primitive->positions, primitive->vertex_count);
        reach->rest = khora_box_union(reach->rest, rest);
        for (int target = 0; target < mesh->target_count && primitive->targets != nullptr; target++) {
            const khora_vec3* offsets = primitive->targets[target].positions;
            reach->boxes[target] = add_points(reach->boxes[target], offsets, primitive->vertex_count);
        }
        if (primitive->joints != nullptr) {
            measure_joints(joint_boxes, primitive);
        } else {
            reach->unskinned = khora_box_union(reach->unskinned, rest);
        }
    }
    return true;
}

// The columns of a matrix product, for a `b` whose last row is 0, 0, 0, 1.
static inline void multiply_affine(khora_wide product[4], const khora_mat4* a, const khora_mat4* b) {
    khora_wide x = khora_wide_load(&a->columns[0]);
    khora_wide y = khora_wide_load(&a->columns[1]);
    khora_wide z = khora_wide_load(&a->columns[2]);
    for (int i = 0; i < 4; i++) {
        product[i] = x * b->columns[i].x + y * b->columns[i].y + z * b->columns[i].z;
    }
    product[3] += khora_wide_load(&a->columns[3]);
}

static void place_skeleton(const khora_rig* rig, const khora_workspace* workspace) {
    for (int i = 0; i < rig->node_count; i++) {
        const khora_rig_node* node = &rig->nodes[i];
        const khora_transform* transform = &workspace->result.transforms[i];
        khora_mat4 local = khora_mat4_compose(transform->position, transform->rotation, transform->scale);
        if (node->parent >= 0) {
            khora_wide placed[4];
            multiply_affine(placed, &workspace->matrices[node->parent], &local);
            memcpy(&workspace->matrices[i], placed, sizeof placed);
        } else if (node->in_skeleton) {
            workspace->matrices[i] = local;
        }
    }
}

static bool is_identity(const khora_mat4* matrix) {
    bool same = true;
    for (int i = 0; i < 4; i++) {
        khora_vec4 column = matrix->columns[i];
        same &= column.x == (float)(i == 0) && column.y == (float)(i == 1) && column.z == (float)(i == 2);
    }
    return same;
}

// The renderer applies the transform of the deformer's space, so it is taken out here.
static void write_joints(const khora_rig* rig, const khora_deformer* deformer, const khora_mat4* matrices,
                         khora_vec4* rows) {
    const khora_skin* skin = deformer->skin;
    bool is_displaced = deformer->space >= 0 && !is_identity(&matrices[deformer->space]);
    khora_mat4 to_mesh = is_displaced ? khora_mat4_inverse(matrices[deformer->space]) : khora_mat4_identity();
    for (int i = 0; i < skin->joint_count; i++) {
        khora_wide joint[4];
        multiply_affine(joint, &matrices[rig->slots[skin->joints[i]]], &skin->inverse_bind[i]);
        if (is_displaced) {
            khora_mat4 in_model;
            memcpy(&in_model, joint, sizeof in_model);
            multiply_affine(joint, &to_mesh, &in_model);
        }
        khora_wide_transpose(joint);
        for (int row = 0; row < 3; row++) {
            khora_wide_store(rows++, joint[row]);
        }
    }
}

void khora_write_poses(const khora_rig* rig, const khora_workspace* workspace, khora_vec4* poses) {
    memcpy(poses, workspace->result.weights, rig->weight_count * sizeof(float));
    place_skeleton(rig, workspace);
    for (int i = 0; i < rig->deformer_count; i++) {
        const khora_deformer* deformer = &rig->deformers[i];
        if (deformer->skin != nullptr && !deformer->borrows_joints) {
            write_joints(rig, deformer, workspace->matrices, poses + deformer->joints);
        }
    }
}

// Every sum of a point of `a` and a point of `b`.
static khora_box sum_of_boxes(khora_box a, khora_box b) {
    return (khora_box){khora_vec3_add(a.min, b.min), khora_vec3_add(a.max, b.max)};
}

// Weights may be negative, or above 1.
static khora_box morph_offsets(const khora_mesh_reach* reach, const khora_vec4* weights) {
    khora_box offsets = {};
    for (int i = 0; i < reach->target_count; i++) {
        float weight = 0;
        memcpy(&weight, (const char*)weights + i * sizeof weight, sizeof weight);
        khora_vec3 a = khora_vec3_scale(reach->boxes[i].min, weight);
        khora_vec3 b = khora_vec3_scale(reach->boxes[i].max, weight);
        offsets = sum_of_boxes(offsets, (khora_box){khora_vec3_min(a, b), khora_vec3_max(a, b)});
    }
    return offsets;
}

// A skinned vertex is a weighted mean of where each of its joints would take it, so it stays within their boxes.
static khora_box joint_bounds(const khora_mesh_reach* reach, khora_box offsets, const khora_vec4* rows) {
    khora_wide low = INFINITY + (khora_wide){};
    khora_wide high = -low;
    for (int i = 0; i < reach->joint_count; i++, rows += 3) {
        khora_box box = sum_of_boxes(reach->boxes[reach->target_count + i], offsets);
        if (khora_box_is_empty(box)) {
            continue;
        }
        khora_wide joint[4] = {khora_wide_load(rows), khora_wide_load(rows + 1), khora_wide_load(rows + 2)};
        khora_wide_transpose(joint);
        khora_vec3 center = khora_box_center(box);
        khora_vec3 extent = khora_box_extent(box);
        khora_wide middle = joint[0] * center.x + joint[1] * center.y + joint[2] * center.z + joint[3];
        khora_wide half = khora_wide_abs(joint[0]) * extent.x + khora_wide_abs(joint[1]) * extent.y +
                          khora_wide_abs(joint[2]) * extent.z;
        low = khora_wide_choose(middle - half < low, middle - half, low);
        high = khora_wide_choose(middle + half > high, middle + half, high);
    }
    return (khora_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

khora_box khora_posed_bounds(const khora_rig* rig, const khora_deformer* deformer, const khora_vec4* poses) {
    const khora_mesh_reach* reach = deformer->reach;
    khora_box offsets = morph_offsets(reach, poses + rig->nodes[deformer->slot].first_weight / 4);
    if (deformer->skin == nullptr) {
        return sum_of_boxes(reach->rest, offsets);
    }
    return khora_box_union(sum_of_boxes(reach->unskinned, offsets),
                           joint_bounds(reach, offsets, poses + deformer->joints));
}

static double bounds_samples(const khora_clip* clip) {
    double samples = ceil((double)clip->duration * BOUNDS_SAMPLES_A_SECOND);
    for (int i = 0; i < clip->channel_count; i++) {
        // Enough for the closest two keys, however brief what happens between them.
        const khora_channel* channel = &clip->channels[i];
        for (int key = 1; key < channel->key_count; key++) {
            double needed = 2.0 * clip->duration / (channel->times[key] - channel->times[key - 1] + 1e-9);
            samples = needed > samples ? needed : samples;
        }
    }
    return fmax(ceil(samples), 1);
}

// Between two samples a mesh is taken to stray no farther than it moved from one to the other.
static khora_box sweep(khora_box before, khora_box after) {
    khora_vec3 moved = khora_vec3_max(khora_vec3_abs(khora_vec3_subtract(after.min, before.min)),
                                      khora_vec3_abs(khora_vec3_subtract(after.max, before.max)));
    float margin = khora_vec3_length(moved) / 2 + khora_vec3_length(khora_box_extent(after)) / 100;
    return sum_of_boxes(khora_box_union(before, after),
                        (khora_box){{-margin, -margin, -margin}, {margin, margin, margin}});
}

bool khora_measure_clip(khora_rig* rig, int clip, const khora_workspace* workspace, const khora_allocator* allocator) {
    khora_clip_bounds* bounds = &rig->clip_bounds[clip];
    if (bounds->is_measured || rig->deformer_count == 0) {
        return true;
    }
    double samples = bounds_samples(&rig->model->clips[clip]);
    if (samples * (rig->node_count + rig->joint_count + rig->weight_count) > MOST_BOUNDS_WORK) {
        bounds->is_measured = true;
        return true;
    }
    khora_box* boxes = khora_allocate(allocator, 2 * (size_t)rig->deformer_count, sizeof *boxes);
    khora_vec4* poses = khora_allocate(allocator, rig->pose_size, sizeof *poses);
    bounds->is_measured = boxes != nullptr && poses != nullptr;
    for (int sample = 0; bounds->is_measured && sample <= (int)samples; sample++) {
        khora_moment moment = {clip, 0, (float)(sample / samples) * rig->model->clips[clip].duration, 1, 1};
        khora_mix_pose(rig, &(khora_mix){&moment, 1, rig->rest.weights, nullptr}, workspace);
        khora_write_poses(rig, workspace, poses);
        for (int i = 0; i < rig->deformer_count; i++) {
            khora_box box = khora_posed_bounds(rig, &rig->deformers[i], poses);
            khora_box* previous = &boxes[rig->deformer_count + i];
            boxes[i] = sample > 0 && !khora_box_is_empty(box) ? khora_box_union(boxes[i], sweep(*previous, box)) : box;
            *previous = box;
        }
    }
    khora_release(allocator, poses);
    if (!bounds->is_measured) {
        khora_release(allocator, boxes);
        return false;
    }
    bounds->boxes = boxes;
    return true;
}
