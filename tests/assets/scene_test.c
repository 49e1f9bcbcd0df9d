// Nodes, scenes, cameras, lights, skins and clips, and the entities that they become.
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

static khora_vec3 position_of(const khora_world* world, const char* name) {
    return khora_mat4_position(khora_compute_world_matrix(world, khora_find_entity(world, name)));
}

static void a_scene_spawns_with_its_hierarchy(void** state) {
    fixture* test = *state;
    load_glb(test,
             TRIANGLE_MESH
             ",'scene':1,'scenes':[{'nodes':[3]},{'nodes':[2,0]}],'nodes':["
             "{'name':'leaf','mesh':0,'translation':[1,0,0],'camera':0},"
             "{'name':'arm','children':[0],'matrix':[0,2,0,0, -2,0,0,0, 0,0,2,0, 0,0,5,1]},"
             "{'name':'base','children':[1],'translation':[10,0,0],'extensions':{'KHR_lights_punctual':{'light':0}}},"
             "{'name':'hidden','scale':[0,0,0]}],"
             "'cameras':[{'type':'perspective','perspective':{'yfov':0.5,'znear':2,'zfar':3}}],"
             "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','intensity':7,'spot':{}}]}}",
             triangle, sizeof triangle);
    khora_box bounds = khora_model_bounds(test->assets, test->loaded, 0);
    ASSERT_FLOATS(&bounds, 8, 2, 5, 10, 4, 5);
    bounds = khora_model_bounds(test->assets, test->loaded, 2);
    ASSERT_FLOATS(&bounds, 8, 2, 5, 10, 4, 5);
    assert_true(khora_box_is_empty(khora_model_bounds(test->assets, test->loaded, 1)));
    assert_true(khora_box_is_empty(khora_model_bounds(test->assets, test->loaded, 3)));

    khora_world* world = khora_world_create(nullptr, nullptr);
    khora_spawn_desc desc = {.model = test->loaded, .transform = {.position = {0, 100, 0}}};
    khora_entity root = khora_spawn_model(world, test->assets, &desc, nullptr);
    khora_vec3 leaf = position_of(world, "leaf");
    ASSERT_FLOATS(&leaf, 10, 102, 5);
    khora_entity entities[4];
    khora_model_entities(world, root, entities, 4);
    assert_int_equal(entities[3].generation, 0);
    assert_non_null(khora_mesh_get(test->assets, khora_renderable_get(world, entities[0])->mesh));
    ASSERT_FLOATS(&khora_camera_get(world, entities[0])->near_plane, 2, 3);
    ASSERT_FLOATS(&khora_light_get(world, entities[2])->color, 1, 1, 1, 7, 0, 0, KHORA_PI / 4);
    khora_entity_destroy(world, root);
    assert_int_equal(khora_entity_count(world), 0);

    desc.scene = 1;
    khora_spawn_model(world, test->assets, &desc, nullptr);
    ASSERT_FLOATS(&khora_transform_get(world, khora_find_entity(world, "hidden"))->scale, 0, 0, 0);
    desc.scene = 3;
    assert_int_equal(khora_spawn_model(world, test->assets, &desc, &test->error).generation, 0);
    assert_contains(test->error.message, "no scene 3");
    assert_int_equal(khora_entity_count(world), 2);
    khora_world_destroy(world);
}

static void instances_become_children_and_wear_variants(void** state) {
    fixture* test = *state;
    const khora_model* model = load_glb(
        test,
        "'accessors':[" TRIANGLE_ACCESSOR "],'materials':[{},{}],'meshes':[{'primitives':[{'attributes':{'POSITION':0},"
        "'material':0,'extensions':{'KHR_materials_variants':{'mappings':[{'material':1,'variants':[1]}]}}}]}],"
        "'extensions':{'KHR_materials_variants':{'variants':[{'name':'day'},{'name':'night'}]}},"
        "'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0}}}}]",
        triangle, sizeof triangle);
    khora_box bounds = khora_model_bounds(test->assets, test->loaded, 0);
    ASSERT_FLOATS(&bounds, 0, 0, 0, 2, 2, 0);

    khora_world* world = khora_world_create(nullptr, nullptr);
    khora_entity root = khora_spawn_model(world, test->assets, &(khora_spawn_desc){.model = test->loaded}, nullptr);
    khora_set_variant(world, root, khora_model_find_variant(model, "night"));
    khora_entity node = khora_first_child(world, root);
    assert_false(khora_renderable_has(world, node));
    const khora_primitive* primitive = primitive_of(test, model, 0, 0);
    size_t count = 0;
    for (khora_entity child = khora_first_child(world, node); child.generation != 0;
         child = khora_next_sibling(world, child)) {
        assert_floats(&khora_transform_get(world, child)->position, triangle + 3 * count++, 3);
        khora_asset worn = khora_primitive_material(primitive, khora_renderable_get(world, child)->variant);
        assert_int_equal(worn.index, model->materials[1].index);
    }
    assert_int_equal(count, 3);
    assert_int_equal(khora_primitive_material(primitive, 1).index, model->materials[0].index);
    khora_world_destroy(world);
}

// A skinned mesh goes where its joints take it, whatever its own node says.
static void bounds_follow_the_skin(void** state) {
    fixture* test = *state;
    const khora_model* model =
        load_glb(test,
                 "'accessors':[" TRIANGLE_ACCESSOR ",{'componentType':5121,'count':3,'type':'VEC4'}],"
                 "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':1}}]}],"
                 "'skins':[{'joints':[1]}],'nodes':[{'mesh':0,'skin':0,'scale':[9,9,9]},{'translation':[0,0,4]}]",
                 triangle, sizeof triangle);
    ASSERT_FLOATS(model->skins->inverse_bind, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
    khora_box bounds = khora_model_bounds(test->assets, test->loaded, 0);
    ASSERT_FLOATS(&bounds, 0, 0, 4, 1, 1, 4);
}

static void clips_keep_their_keys(void** state) {
    const float data[] = {0.5f, 2, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18};
    const khora_model* model = load_glb(
        *state,
        "'accessors':[{'bufferView':0,'componentType':5126,'count':2,'type':'SCALAR'},"
        "{'bufferView':0,'byteOffset':8,'componentType':5126,'count':6,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':8,'componentType':5126,'count':2,'type':'VEC4'}],'nodes':[{},{'name':'hip'}],"
        "'animations':[{'name':'walk','samplers':[{'input':0,'output':1,'interpolation':'CUBICSPLINE'},"
        "{'input':0,'output':2,'interpolation':'STEP'}],'channels':[{'sampler':0,'target':{'path':'pointer'}},"
        "{'sampler':0,'target':{'node':1,'path':'scale'}},{'sampler':1,'target':{'node':0,'path':'rotation'}}]}]",
        data, sizeof data);
    const khora_clip* clip = &model->clips[khora_model_find_clip(model, "walk")];
    assert_int_equal(clip->channel_count, 2);
    ASSERT_FLOATS(&clip->duration, 2);
    assert_int_equal(clip->channels[0].node, khora_model_find_node(model, "hip"));
    assert_int_equal(clip->channels[0].path, KHORA_CHANNEL_SCALE);
    assert_int_equal(clip->channels[0].interpolation, KHORA_INTERPOLATION_CUBIC);
    assert_floats(clip->channels[0].values, data + 2, 18);
    assert_int_equal(clip->channels[1].interpolation, KHORA_INTERPOLATION_STEP);
    assert_int_equal(clip->channels[1].width, 4);
}

static void extras_and_other_extensions_are_kept_as_text(void** state) {
    fixture* test = *state;
    write_gltf(test, "model.gltf",
               "'extensionsUsed':['EXT_new','EXT_new','OMI_physics_body'],'extras':{'id':123456789012345678901234},"
               "'nodes':[{'extras':{'health': 3}},{'extensions':{'OMI_physics_body':{'motion':{}}}}]");
    const khora_model* model = load_file(test, "model.gltf");
    assert_string_equal(model->extras, "{\"id\":123456789012345678901234}");
    assert_string_equal(model->nodes[0].details->extras, "{\"health\":3}");
    assert_null(model->nodes[0].details->extensions);
    assert_string_equal(model->nodes[1].details->extensions, "{\"OMI_physics_body\":{\"motion\":{}}}");
    assert_int_equal(test->log.count, 1);
    assert_int_equal(test_log_count(&test->log, "EXT_new"), 1);
}

static void odd_cameras_and_black_lights_stay_harmless(void** state) {
    fixture* test = *state;
    write_gltf(test, "model.gltf",
               "'cameras':[{'type':'perspective','perspective':{'yfov':45,'znear':1}},"
               "{'type':'orthographic','orthographic':{'xmag':1,'ymag':3,'znear':0,'zfar':5}}],"
               "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point','color':[0,0,0]}]}}");
    const khora_model* model = load_file(test, "model.gltf");
    ASSERT_FLOATS(&model->cameras[0].vertical_fov, 0);
    assert_int_equal(test_log_count(&test->log, "cameras[0]"), 1);
    assert_int_equal(model->cameras[1].projection, KHORA_ORTHOGRAPHIC);
    ASSERT_FLOATS(&model->cameras[1].half_height, 3, 0, 5);
    ASSERT_FLOATS(&model->lights[0].intensity, 0);
}

static void odd_matrices_are_read_as_meant_or_noted(void** state) {
    fixture* test = *state;
    write_gltf(test, "model.gltf",
               "'nodes':[{'matrix':[1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1],'translation':[1,2,3]},"
               "{'matrix':[1,0,0,0, 0,1,0,0, 0,0,1,0, 4,5,6,1],'translation':[0,0,0]},"
               "{'matrix':[0,0,0,0, 0,0,-2,0, 0,-3,0,0, 0,0,0,1]},{'matrix':[1,0,0,0, 1,1,0,0, 0,0,1,0, 0,0,0,1]}]");
    const khora_model* model = load_file(test, "model.gltf");
    ASSERT_FLOATS(&model->nodes[0].transform.position, 1, 2, 3);
    ASSERT_FLOATS(&model->nodes[1].transform.position, 4, 5, 6);
    assert_int_equal(test->log.count, 1);
    assert_int_equal(test_log_count(&test->log, "nodes[3]: its matrix has shear"), 1);
}

static void a_hierarchy_may_have_any_depth(void** state) {
    enum { DEPTH = 100000 };
    fixture* test = *state;
    char* json = nullptr;
    size_t size = 0;
    FILE* stream = open_memstream(&json, &size);
    fputs("'nodes':[{'name':'end'}", stream);
    for (int i = 1; i < DEPTH; i++) {
        fprintf(stream, ",{'children':[%d],'translation':[1,0,0]}", i - 1);
    }
    fputs("]", stream);
    assert_int_equal(fclose(stream), 0);
    write_gltf(test, "deep.gltf", json);
    free(json);
    load_file(test, "deep.gltf");

    khora_world* world = khora_world_create(nullptr, nullptr);
    khora_spawn_model(world, test->assets, &(khora_spawn_desc){.model = test->loaded}, nullptr);
    khora_vec3 end = position_of(world, "end");
    ASSERT_FLOATS(&end, DEPTH - 1, 0, 0);
    khora_world_destroy(world);
}

int run_scene_tests() {
    const struct CMUnitTest tests[] = {
        ASSET_TEST(a_scene_spawns_with_its_hierarchy),
        ASSET_TEST(instances_become_children_and_wear_variants),
        ASSET_TEST(bounds_follow_the_skin),
        ASSET_TEST(clips_keep_their_keys),
        ASSET_TEST(extras_and_other_extensions_are_kept_as_text),
        ASSET_TEST(odd_cameras_and_black_lights_stay_harmless),
        ASSET_TEST(odd_matrices_are_read_as_meant_or_noted),
        ASSET_TEST(a_hierarchy_may_have_any_depth),
    };
    return cmocka_run_group_tests_name("scenes", tests, nullptr, nullptr);
}
