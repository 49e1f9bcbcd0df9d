// Skins, and the joints and weights of vertices.
#include "assets/geometry.h"
#include "assets/gltf_reader.h"

#include <string.h>

enum { MOST_SETS = 8 };

typedef struct influence_set {
    const uint32_t* joints;
    const float* weights;
} influence_set;

static int lightest(const float weights[4]) {
    int slot = 0;
    for (int other = 1; other < 4; other++) {
        slot = weights[other] < weights[slot] ? other : slot;
    }
    return slot;
}

// Keeps the four heaviest joints. One of no weight may have any index in a file, and has 0 here.
static void merge_vertex(const influence_set* sets, int set_count, size_t vertex, khora_joints* joints,
                         khora_vec4* result) {
    float weights[4] = {};
    *joints = (khora_joints){};
    for (int set = 0; set < set_count; set++) {
        for (int i = 0; i < 4; i++) {
            int slot = set == 0 ? i : lightest(weights);
            float weight = sets[set].weights[vertex * 4 + i];
            uint32_t joint = sets[set].joints[vertex * 4 + i];
            if (weight > weights[slot]) {
                weights[slot] = weight;
                joints->index[slot] = joint < UINT16_MAX ? (uint16_t)joint : UINT16_MAX;
            }
        }
    }
    double sum = (double)weights[0] + weights[1] + weights[2] + weights[3];
    for (int slot = 0; slot < 4; slot++) {
        weights[slot] = sum > 0 ? (float)(weights[slot] / sum) : (float)(slot == 0);
    }
    memcpy(result, weights, sizeof weights);
}

typedef struct accessor_pair {
    khora_gltf_accessor* joints;
    const khora_gltf_accessor* weights;
} accessor_pair;

static const khora_gltf_influences* merge(khora_gltf* gltf, const accessor_pair* pairs, int set_count, uint32_t count) {
    influence_set sets[MOST_SETS];
    for (int i = 0; i < set_count; i++) {
        sets[i].joints = khora_gltf_decode_integers(gltf, pairs[i].joints, gltf->scratch);
        sets[i].weights = khora_gltf_decode_floats(gltf, pairs[i].weights, gltf->scratch);
    }
    khora_joints* joints = khora_gltf_allocate(gltf, gltf->out.storage, count, sizeof *joints);
    khora_vec4* weights = khora_gltf_allocate(gltf, gltf->out.storage, count, sizeof *weights);
    khora_gltf_influences* merged = khora_gltf_scratch(gltf, 1, sizeof *merged);
    if (merged == nullptr) {
        return nullptr;
    }
    for (size_t vertex = 0; vertex < count; vertex++) {
        merge_vertex(sets, set_count, vertex, &joints[vertex], &weights[vertex]);
    }
    *merged = (khora_gltf_influences){pairs[0].weights, joints, weights, count, khora_joint_limit(joints, count)};
    return merged;
}

static int find_pairs(khora_gltf* gltf, const khora_gltf_attributes* attributes, uint32_t count, accessor_pair* pairs) {
    char joints[] = "JOINTS_0";
    char weights[] = "WEIGHTS_0";
    int found = 0;
    for (; found < MOST_SETS; found++) {
        accessor_pair* pair = &pairs[found];
        pair->joints = khora_gltf_attribute(gltf, attributes, joints);
        pair->weights = pair->joints != nullptr ? khora_gltf_attribute(gltf, attributes, weights) : nullptr;
        if (!khora_gltf_fits(gltf, pair->joints, joints, 4, count) ||
            !khora_gltf_fits(gltf, pair->weights, weights, 4, count)) {
            break;
        }
        joints[sizeof joints - 2]++;
        weights[sizeof weights - 2]++;
    }
    return found;
}

void khora_gltf_read_influences(khora_gltf* gltf, const khora_gltf_attributes* attributes, khora_primitive* primitive) {
    accessor_pair pairs[MOST_SETS];
    int set_count = find_pairs(gltf, attributes, primitive->vertex_count, pairs);
    if (set_count == 0) {
        return;
    }
    const khora_gltf_influences* found = pairs[0].joints->cache.influences;
    if (found == nullptr || found->weighted_by != pairs[0].weights || found->count != primitive->vertex_count ||
        set_count > 1) {
        found = merge(gltf, pairs, set_count, primitive->vertex_count);
        pairs[0].joints->cache.influences = set_count == 1 ? found : nullptr;
    }
    if (found != nullptr) {
        primitive->joints = found->joints;
        primitive->weights = found->weights;
        primitive->joint_limit = found->joint_limit;
    }
}

static const khora_mat4* read_inverse_bind(khora_gltf* gltf, khora_json json, int count) {
    khora_gltf_accessor* accessor = khora_gltf_accessor_of(gltf, json, "inverseBindMatrices");
    if (accessor != nullptr) {
        return (const khora_mat4*)khora_gltf_floats(gltf, accessor, "\"inverseBindMatrices\"", 16, (uint32_t)count);
    }
    khora_mat4* matrices = khora_gltf_kept(gltf, count, sizeof *matrices);
    for (int i = 0; matrices != nullptr && i < count; i++) {
        matrices[i] = khora_mat4_identity();
    }
    return matrices;
}

void khora_gltf_read_skins(khora_gltf* gltf) {
    int node_count = (int)khora_json_count(khora_gltf_array(gltf, gltf->root, "nodes"));
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "skins");
    khora_skin* skins = khora_gltf_kept(gltf, list.count, sizeof *skins);
    for (int i = 0; khora_gltf_at(gltf, "skins", i, list.count); i++) {
        khora_json array = khora_gltf_array(gltf, list.items[i], "joints");
        int* joints = khora_gltf_kept(gltf, khora_json_count(array), sizeof *joints);
        int count = 0;
        for (khora_json_cursor item = khora_json_each(array); joints != nullptr && khora_json_next(&item);) {
            joints[count++] = khora_gltf_index_value(gltf, item.value, "joints", node_count);
        }
        skins[i] = (khora_skin){khora_gltf_name(gltf, list.items[i]), joints, nullptr, count};
        skins[i].inverse_bind = read_inverse_bind(gltf, list.items[i], count);
    }
    gltf->model->skins = skins;
    gltf->model->skin_count = list.count;
    gltf->model->counts.skins = (uint64_t)list.count;
}
