#include "stage.h"

#include <string.h>
#include <utime.h>

static const char puppet_text[] =
    "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0,1,5,6]}],'nodes':["
    "{'name':'armature','translation':[0,1,0],'scale':[1,2,1],'children':[2]},"
    "{'name':'body','mesh':0,'skin':0,'translation':[7,0,0],'rotation':[0,0.6,0,0.8]},"
    "{'name':'hip','children':[3]},{'name':'arm','translation':[?,0,0],'children':[4]},"
    "{'name':'hand','translation':[1,0,0]},{'name':'door','translation':[0,0,3]},"
    "{'name':'face','mesh':1,'weights':[0.25]}],"
    "'meshes':[{'weights':[0.5],'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2},"
    "'targets':[{'POSITION':3}]}]},{'primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':3}]}]}],"
    "'skins':[{'joints':[2,3,4],'inverseBindMatrices':4}],'animations':["
    "{'name':'wave','samplers':[{'input':5,'output':6},{'input':5,'output':7}],'channels':["
    "{'sampler':0,'target':{'node':3,'path':'rotation'}},{'sampler':1,'target':{'node':1,'path':'weights'}}]},"
    "{'name':'bow','samplers':[{'input':5,'output':6},{'input':5,'output':3}],'channels':["
    "{'sampler':0,'target':{'node':2,'path':'rotation'}},{'sampler':1,'target':{'node':3,'path':'translation'}}]},"
    "{'name':'open','samplers':[{'input':5,'output':6}],'channels':["
    "{'sampler':0,'target':{'node':5,'path':'rotation'}}]}],"
    "'buffers':[{'byteLength':396}],'bufferViews':[{'buffer':0,'byteLength':396}],'accessors':["
    "{'bufferView':0,'componentType':5126,'type':'VEC3','count':3,'min':[0,0,0],'max':[3,1,1]},"
    "{'bufferView':0,'componentType':5121,'type':'VEC4','count':3,'byteOffset':36},"
    "{'bufferView':0,'componentType':5126,'type':'VEC4','count':3,'byteOffset':48},"
    "{'bufferView':0,'componentType':5126,'type':'VEC3','count':3,'byteOffset':96},"
    "{'bufferView':0,'componentType':5126,'type':'MAT4','count':3,'byteOffset':132},"
    "{'bufferView':0,'componentType':5126,'type':'SCALAR','count':3,'byteOffset':324,'min':[0],'max':[2]},"
    "{'bufferView':0,'componentType':5126,'type':'VEC4','count':3,'byteOffset':336},"
    "{'bufferView':0,'componentType':5126,'type':'SCALAR','count':3,'byteOffset':384}]}";

static const struct {
    khora_vec3 positions[3];
    uint8_t joints[3][4];
    khora_vec4 weights[3];
    khora_vec3 offsets[3];
    khora_mat4 inverse_bind[3];
    float times[3];
    khora_quat rotations[3];
    float morph_weights[3];
} puppet_data = {
    {{0, 1, 0}, {1, 0, 1}, {3, 0, 0}},
    {{0}, {0, 1}, {2, 1}},
    {{1, 0, 0, 0}, {0.5f, 0.5f, 0, 0}, {0.75f, 0.25f, 0, 0}},
    {{1, 0, 0}, {0, -2, 0}, {0, 1, 4}},
    {{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 1}}},
     {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {-1, -1, 0, 1}}},
     {{{0, 1, 0, 0}, {-1, 0, 0, 0}, {0, 0, 1, 0}, {-2, -1, 0, 1}}}},
    {0, 0.5f, 2},
    {{0, 0, 0, 1}, {0, 0, 0.8f, 0.6f}, {0.6f, 0, 0, -0.8f}},
    {0, 2, -1},
};

enum { TEXT_SIZE = (sizeof puppet_text + 3) / 4 * 4 };

typedef struct glb_file {
    uint32_t header[5];
    char text[TEXT_SIZE];
    uint32_t data_header[2];
    char data[sizeof puppet_data];
} glb_file;

static glb_file puppet_file(int arm_offset) {
    glb_file file = {{0x46546C67, 2, sizeof file, TEXT_SIZE, 0x4E4F534A}, "", {sizeof puppet_data, 0x004E4942}, ""};
    memset(file.text, ' ', sizeof file.text);
    memcpy(file.text, puppet_text, sizeof puppet_text - 1);
    test_swap_quotes(file.text, sizeof file.text);
    file.text[strchr(puppet_text, '?') - puppet_text] = (char)('0' + arm_offset);
    memcpy(file.data, &puppet_data, sizeof puppet_data);
    return file;
}

khora_asset load_puppet(khora_assets* assets) {
    glb_file file = puppet_file(1);
    khora_asset puppet = khora_model_load_bytes(assets, "puppet.glb", &file, sizeof file, nullptr, nullptr);
    assert_int_not_equal(puppet.generation, 0);
    return puppet;
}

void save_puppet(const char* path, int arm_offset) {
    glb_file bytes = puppet_file(arm_offset);
    test_write_file(path, &bytes, sizeof bytes);
    assert_int_equal(utime(path, &(struct utimbuf){.modtime = arm_offset}), 0);
}

static khora_result stand_in_for_the_engine(void*, khora_engine_context* context) {
    khora_update_transforms(context->world, context->pool);
    khora_view view = {.rotation = khora_mat4_identity(), .projection = khora_camera_projection((khora_camera){}, 1)};
    khora_scene_put(context->bus, &(khora_scene){.view = view});
    return KHORA_OK;
}

stage* stage_create(int threads, const char* strategy) {
    stage* s = test_calloc(1, sizeof *s);
    khora_allocator allocator = test_allocator_hooks(&s->memory);
    s->world = khora_world_create(&(khora_world_desc){allocator}, nullptr);
    s->assets = khora_assets_create(nullptr, nullptr);
    s->puppet = load_puppet(s->assets);
    khora_runtime_desc desc = {
        .threads = threads, .world = s->world, .allocator = allocator, .logger = test_log_hooks(&s->log)};
    if (threads == 1) {
        desc.no_threads = true;
        desc.clock = khora_manual_clock(&s->clock);
    }
    s->runtime = khora_runtime_create(&desc, nullptr);
    khora_hook engine = {.point = KHORA_HOOK_BEFORE_EXTRACT, .run = stand_in_for_the_engine, .last = true};
    assert_int_equal(khora_add_hook(s->runtime, &engine, nullptr), KHORA_OK);
    s->animation = khora_add_animation_agent(s->runtime, s->assets, nullptr);
    assert_non_null(s->animation);
    assert_int_equal(khora_pin(s->runtime, "animation", strategy, nullptr), KHORA_OK);
    return s;
}

void stage_destroy(stage* s) {
    khora_runtime_destroy(s->runtime);
    khora_assets_destroy(s->assets);
    khora_world_destroy(s->world);
    assert_int_equal(s->memory.live, 0);
    test_free(s);
}

khora_entity stage_spawn(stage* s, khora_asset model, float z) {
    khora_spawn_desc desc = {.model = model, .transform.position.z = z};
    khora_entity root = khora_spawn_model(s->world, s->assets, &desc, nullptr);
    assert_int_not_equal(root.index, 0);
    return root;
}

void stage_advance(stage* s, double seconds) {
    s->clock += (int64_t)(seconds * 1e9);
    khora_set_next_delta(s->runtime, seconds, nullptr);
    khora_runtime_begin_frame(s->runtime);
    khora_result result = khora_runtime_run(s->runtime, nullptr);
    khora_runtime_end_frame(s->runtime);
    assert_int_equal(result, KHORA_OK);
}

reference reference_at(const stage* s, khora_asset model, int clip, float time) {
    const khora_model* source = khora_model_get(s->assets, model);
    assert_true(source->node_count <= MOST_NODES);
    reference pose = {};
    for (int i = 0; i < source->node_count; i++) {
        const khora_node* node = &source->nodes[i];
        const khora_mesh* mesh = node->mesh >= 0 ? khora_mesh_get(s->assets, source->meshes[node->mesh]) : nullptr;
        pose.locals[i] = node->transform;
        for (int target = 0; mesh != nullptr && target < mesh->target_count; target++) {
            const float* weights = node->details->weights != nullptr ? node->details->weights : mesh->weights;
            pose.weights[i][target] = weights != nullptr ? weights[target] : 0;
        }
    }
    for (int i = 0; clip >= 0 && i < source->clips[clip].channel_count; i++) {
        const khora_channel* channel = &source->clips[clip].channels[i];
        khora_transform* local = &pose.locals[channel->node];
        void* places[] = {&local->position, &local->rotation, &local->scale, pose.weights[channel->node]};
        float value[MOST_TARGETS];
        khora_sample_channel(channel, time, value);
        memcpy(places[channel->path], value, channel->width * sizeof *value);
    }
    return pose;
}

reference reference_between(reference from, const reference* to, float t) {
    for (int i = 0; i < MOST_NODES; i++) {
        khora_transform* local = &from.locals[i];
        local->position = khora_vec3_lerp(local->position, to->locals[i].position, t);
        local->rotation = khora_quat_slerp(local->rotation, to->locals[i].rotation, t);
        local->scale = khora_vec3_lerp(local->scale, to->locals[i].scale, t);
        for (int target = 0; target < MOST_TARGETS; target++) {
            from.weights[i][target] = khora_lerp(from.weights[i][target], to->weights[i][target], t);
        }
    }
    return from;
}

typedef struct comparison {
    const stage* stage;
    const khora_model* model;
    const reference* expected;
    khora_mat4 globals[MOST_NODES];
    khora_entity entities[MOST_NODES];
    khora_vec3* baked;
} comparison;

static khora_vec3 morph(const khora_mesh* mesh, const khora_primitive* primitive, uint32_t vertex,
                        const float* weights) {
    khora_vec3 position = primitive->positions[vertex];
    for (int i = 0; i < mesh->target_count; i++) {
        if (primitive->targets[i].positions != nullptr) {
            position = khora_vec3_add_scaled(position, primitive->targets[i].positions[vertex], weights[i]);
        }
    }
    return position;
}

static khora_vec3 skin(const khora_primitive* primitive, uint32_t vertex, const khora_mat4* joints,
                       khora_vec3 position) {
    khora_vec4 w = primitive->weights[vertex];
    const float weights[] = {w.x, w.y, w.z, w.w};
    khora_vec3 sum = {};
    for (int i = 0; i < 4; i++) {
        khora_mat4 joint = joints[primitive->joints[vertex].index[i]];
        sum = khora_vec3_add_scaled(sum, khora_mat4_transform_point(joint, position), weights[i]);
    }
    return sum;
}

static void assert_inside(khora_box box, khora_vec3 point) {
    khora_vec3 nearest = khora_vec3_min(khora_vec3_max(point, box.min), box.max);
    assert_true(khora_vec3_distance(nearest, point) <= 1e-5f * khora_vec3_length(khora_box_extent(box)));
}

// A plain maximum would forget an error that is not a number.
static float worse(float worst, float error) {
    assert_false(isnan(error));
    return khora_max(worst, error);
}

static float mesh_error(comparison* c, int index, const khora_mesh* mesh) {
    const khora_node* node = &c->model->nodes[index];
    const khora_deformation* deformation = khora_deformation_get(c->stage->world, c->entities[index]);
    assert_non_null(deformation);
    assert_true(deformation->skinned == (node->skin >= 0) && deformation->morphed == (mesh->target_count > 0));
    size_t count = 0;
    const khora_vec4* poses = khora_animation_poses(c->stage->animation, &count);
    float weights[MOST_TARGETS];
    memcpy(weights, poses + deformation->weights, mesh->target_count * sizeof *weights);
    khora_mat4 given[MOST_NODES];
    khora_mat4 specified[MOST_NODES];
    for (int i = 0; node->skin >= 0 && i < c->model->skins[node->skin].joint_count; i++) {
        const khora_skin* source = &c->model->skins[node->skin];
        const khora_vec4* rows = poses + deformation->joints + 3 * (size_t)i;
        assert_true(rows + 3 <= poses + count);
        given[i] = khora_mat4_transpose((khora_mat4){{rows[0], rows[1], rows[2], {0, 0, 0, 1}}});
        specified[i] = khora_mat4_multiply(c->globals[source->joints[i]], source->inverse_bind[i]);
    }
    khora_entity space = deformation->space.generation != 0 ? deformation->space : c->entities[index];
    khora_mat4 placed = khora_world_transform_get(c->stage->world, space)->matrix;
    float worst = 0;
    for (const khora_primitive* p = mesh->primitives; p < mesh->primitives + mesh->primitive_count; p++) {
        for (uint32_t vertex = 0; vertex < p->vertex_count; vertex++) {
            khora_vec3 drawn = morph(mesh, p, vertex, weights);
            khora_vec3 wanted = morph(mesh, p, vertex, c->expected->weights[index]);
            drawn = node->skin >= 0 ? skin(p, vertex, given, drawn) : drawn;
            wanted = node->skin >= 0 ? skin(p, vertex, specified, wanted)
                                     : khora_mat4_transform_point(c->globals[index], wanted);
            assert_inside(deformation->bounds, drawn);
            if (c->baked != nullptr) {
                *c->baked++ = wanted;
            }
            worst = worse(worst, khora_vec3_distance(khora_mat4_transform_point(placed, drawn), wanted));
        }
    }
    return worst;
}

float stage_error(const stage* s, khora_entity root, const reference* expected) {
    return stage_bake(s, root, expected, nullptr);
}

float stage_bake(const stage* s, khora_entity root, const reference* expected, khora_vec3* positions) {
    khora_asset model = khora_model_root_get(s->world, root)->model;
    comparison c = {.stage = s, .model = khora_model_get(s->assets, model), .expected = expected, .baked = positions};
    khora_model_entities(s->world, root, c.entities, c.model->node_count);
    float worst = 0;
    for (int i = 0; i < c.model->node_count; i++) {
        int index = c.model->node_order[i];
        const khora_node* node = &c.model->nodes[index];
        khora_transform local = expected->locals[index];
        khora_mat4 above = node->parent >= 0 ? c.globals[node->parent] : khora_compute_world_matrix(s->world, root);
        c.globals[index] = khora_mat4_multiply(above, khora_mat4_compose(local.position, local.rotation, local.scale));
        const khora_world_transform* placed = khora_world_transform_get(s->world, c.entities[index]);
        if (placed != nullptr) {
            khora_vec3 probe = {0.1f, 0.2f, 0.3f};
            khora_vec3 wanted = khora_mat4_transform_point(c.globals[index], probe);
            worst = worse(worst, khora_vec3_distance(khora_mat4_transform_point(placed->matrix, probe), wanted));
        }
    }
    for (int i = 0; i < c.model->node_count; i++) {
        const khora_node* node = &c.model->nodes[i];
        const khora_mesh* mesh = node->mesh >= 0 ? khora_mesh_get(s->assets, c.model->meshes[node->mesh]) : nullptr;
        if (mesh != nullptr && (node->skin >= 0 || mesh->target_count > 0)) {
            worst = worse(worst, mesh_error(&c, i, mesh));
        }
    }
    return worst / khora_vec3_length(khora_box_extent(khora_model_bounds(s->assets, model, 0)));
}
