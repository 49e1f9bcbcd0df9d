// Accessors and primitives, against the glTF specification's rules.
#include "fixture.h"

#include <meshoptimizer.h>

#include <stdio.h>
#include <string.h>

#define ONE_PRIMITIVE(members) "'meshes':[{'primitives':[{" members "}]}]"

typedef struct component_type {
    int code;
    int size;
    int64_t least;
    int64_t most;
} component_type;

static void check_random_accessor(fixture* test, khora_random* random, component_type type) {
    bool normalized = khora_random_below(random, 2) == 0;
    int count = 1 + khora_random_below(random, 40);
    int offset = khora_random_below(random, 5);
    int stride = 3 * type.size + khora_random_below(random, 2) * khora_random_below(random, 9);
    uint8_t bytes[1024] = {};
    float expected[3 * 40];
    for (int i = 0; i < 3 * count; i++) {
        int64_t value = type.least + (int64_t)(khora_random_bits(random) % (uint64_t)(type.most - type.least + 1));
        value = i == 0 ? type.least : value;
        int at = offset + i / 3 * stride + i % 3 * type.size;
        memcpy(bytes + at, &value, (size_t)type.size);
        expected[i] = normalized ? (float)fmax((double)value / (double)type.most, -1) : (float)value;
    }
    char json[512];
    snprintf(json, sizeof json,
             "'bufferViews':[{'buffer':0,'byteLength':%d,'byteStride':%d}],'accessors':[{'bufferView':0,'byteOffset':"
             "%d,'componentType':%d,'normalized':%s,'count':%d,'type':'VEC3'}],%s",
             offset + (count - 1) * stride + 3 * type.size, stride, offset, type.code, normalized ? "true" : "false",
             count, ONE_PRIMITIVE("'mode':0,'attributes':{'POSITION':0}"));
    const khora_model* model = load_glb(test, json, bytes, sizeof bytes);
    assert_floats(primitive_of(test, model, 0, 0)->positions, expected, 3 * (size_t)count);
}

static void every_component_type_decodes_at_any_stride(void** state) {
    const component_type types[] = {
        {5120, 1, INT8_MIN, INT8_MAX}, {5121, 1, 0, UINT8_MAX},  {5122, 2, INT16_MIN, INT16_MAX},
        {5123, 2, 0, UINT16_MAX},      {5125, 4, 0, UINT32_MAX},
    };
    khora_random random = {1};
    for (int round = 0; round < 100; round++) {
        check_random_accessor(*state, &random, types[round % KHORA_COUNT(types)]);
    }
}

static void interleaved_floats_and_short_colours_decode(void** state) {
    const float vertices[] = {1, 2, 3, 0.25f, 0.5f, 4, 5, 6, 0.75f, 1};
    const khora_model* model =
        load_glb(*state,
                 "'bufferViews':[{'buffer':0,'byteLength':40,'byteStride':20}],'accessors':["
                 "{'bufferView':0,'componentType':5126,'count':2,'type':'VEC3'},"
                 "{'bufferView':0,'byteOffset':12,'componentType':5126,'count':2,'type':'VEC2'}]," ONE_PRIMITIVE(
                     "'mode':1,'attributes':{'POSITION':0,'COLOR_0':0,'TEXCOORD_1':1}"),
                 vertices, sizeof vertices);
    const khora_primitive* primitive = primitive_of(*state, model, 0, 0);
    ASSERT_FLOATS(primitive->positions, 1, 2, 3, 4, 5, 6);
    ASSERT_FLOATS(primitive->colors, 1, 2, 3, 1, 4, 5, 6, 1);
    ASSERT_FLOATS(primitive->uvs[1], 0.25f, 0.5f, 0.75f, 1);
    ASSERT_FLOATS(&primitive->bounds, 1, 2, 3, 4, 5, 6);
    assert_null(primitive->uvs[0]);
    assert_null(primitive->normals);
}

static void sparse_values_replace_data_or_zeros(void** state) {
    const struct {
        float positions[12];
        uint16_t index;
    } data = {{0, 0, 0, 1, 0, 0, 0, 1, 0, 7, 8, 9}, 1};
#define SPARSE                                                                                                         \
    "'componentType':5126,'count':3,'type':'VEC3','sparse':{'count':1,"                                                \
    "'indices':{'bufferView':0,'byteOffset':48,'componentType':5123},'values':{'bufferView':0,'byteOffset':36}}"
    const khora_model* model = load_glb(*state,
                                        "'accessors':[{'bufferView':0," SPARSE "},{" SPARSE "}],"
                                        "'meshes':[{'weights':[0.5],'primitives':[{'attributes':{'POSITION':0},"
                                        "'targets':[{'POSITION':1}]},{'attributes':{'POSITION':0}}]}]",
                                        &data, sizeof data);
    const khora_primitive* primitive = primitive_of(*state, model, 0, 0);
    ASSERT_FLOATS(primitive->positions, 0, 0, 0, 7, 8, 9, 0, 1, 0);
    ASSERT_FLOATS(primitive->targets[0].positions, 0, 0, 0, 7, 8, 9, 0, 0, 0);
    ASSERT_FLOATS(&primitive->bounds, 0, 0, 0, 14, 16, 18);
    assert_null(primitive_of(*state, model, 0, 1)->targets[0].positions);
    assert_ptr_equal(primitive_of(*state, model, 0, 1)->positions, primitive->positions);
    ASSERT_FLOATS(khora_mesh_get(((fixture*)*state)->assets, model->meshes[0])->weights, 0.5f);
}

static void every_mode_becomes_a_list(void** state) {
    const uint8_t indices[] = {4, 3, 2, 1, 0};
    const struct {
        khora_topology topology;
        const char* indices;
    } modes[] = {
        {KHORA_POINTS, "43210"},        {KHORA_LINES, "4321"},    {KHORA_LINES, "4332211004"},
        {KHORA_LINES, "43322110"},      {KHORA_TRIANGLES, "432"}, {KHORA_TRIANGLES, "432312210"},
        {KHORA_TRIANGLES, "324214104"},
    };
    for (int mode = 0; mode < KHORA_COUNT(modes); mode++) {
        char json[512];
        snprintf(json, sizeof json,
                 "'accessors':[{'componentType':5126,'count':5,'type':'VEC3'},"
                 "{'bufferView':0,'componentType':5121,'count':5,'type':'SCALAR'}]," ONE_PRIMITIVE(
                     "'mode':%d,'indices':1,'attributes':{'POSITION':0}"),
                 mode);
        const khora_model* model = load_glb(*state, json, indices, sizeof indices);
        const khora_primitive* primitive = primitive_of(*state, model, 0, 0);
        char found[16] = {};
        for (uint32_t i = 0; i < primitive->index_count && i + 1 < sizeof found; i++) {
            found[i] = (char)('0' + primitive->indices[i]);
        }
        assert_string_equal(found, modes[mode].indices);
        assert_int_equal(primitive->topology, modes[mode].topology);
        assert_int_equal(model->counts.triangles, mode >= 4 ? strlen(found) / 3 : 0);
    }
}

static void the_four_heaviest_joints_are_kept(void** state) {
    const uint8_t data[] = {1, 2, 3, 255, 40, 2, 30, 0, 4, 5, 6, 7, 1, 20, 10, 0};
#define FOUR_BYTES(offset) ",{'bufferView':0,'byteOffset':" #offset ",'componentType':5121,'count':1,'type':'VEC4'}"
    const khora_model* model = load_glb(
        *state,
        "'accessors':[{'componentType':5126,'count':1,'type':'VEC3'}" FOUR_BYTES(0) FOUR_BYTES(4) FOUR_BYTES(8)
            FOUR_BYTES(
                12) "],'meshes':[{'primitives':["
                    "{'mode':0,'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2}},"
                    "{'mode':0,'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2,'JOINTS_1':3,'WEIGHTS_1':4}}]}]",
        data, sizeof data);
    assert_int_equal(primitive_of(*state, model, 0, 0)->joint_limit, 4);
    const khora_primitive* merged = primitive_of(*state, model, 0, 1);
    float by_joint[8] = {};
    for (int slot = 0; slot < 4; slot++) {
        by_joint[merged->joints->index[slot]] += ((const float*)merged->weights)[slot];
    }
    ASSERT_FLOATS(by_joint, 0, 0.4f, 0, 0.3f, 0, 0.2f, 0.1f, 0);
}

static void numbers_that_are_not_finite_become_zero(void** state) {
    fixture* test = *state;
    const float positions[] = {NAN, 0, 0, 1, -INFINITY, 0, 0, 1, 0};
    assert_floats(primitive_of(test, load_glb(test, TRIANGLE_MESH, positions, 36), 0, 0)->positions, triangle, 9);
    assert_int_equal(test_log_count(&test->log, "not finite"), 1);
}

static void empty_primitives_are_counted_but_left_out(void** state) {
    fixture* test = *state;
    const khora_model* model = load_glb(test,
                                        "'accessors':[" TRIANGLE_ACCESSOR ",{'componentType':5123,'count':0,"
                                        "'type':'SCALAR'}],'meshes':[{'primitives':[{'attributes':{}},"
                                        "{'attributes':{'POSITION':0},'indices':1}]}],'nodes':[{'mesh':0}]",
                                        triangle, sizeof triangle);
    assert_int_equal(model->counts.primitives, 2);
    assert_int_equal(khora_mesh_get(test->assets, model->meshes[0])->primitive_count, 0);
    assert_true(khora_box_is_empty(khora_model_bounds(test->assets, test->loaded, 0)));
}

static void meshopt_data_decodes_or_is_refused(void** state) {
    fixture* test = *state;
    uint8_t bytes[512] = {};
    float filtered[9];
    meshopt_encodeFilterExp(filtered, 3, 12, 16, triangle, meshopt_EncodeExpSeparate);
    size_t vertex_size = meshopt_encodeVertexBuffer(bytes, 256, filtered, 3, 12);
    size_t index_size = meshopt_encodeIndexBuffer(bytes + 256, 256, (uint32_t[]){0, 1, 2}, 3);
    char json[1024];
    snprintf(json, sizeof json,
             "'buffers':[{'byteLength':512},{'byteLength':42}],'bufferViews':["
             "{'buffer':1,'byteLength':36,'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteLength':%zu,"
             "'byteStride':12,'count':3,'mode':'ATTRIBUTES','filter':'EXPONENTIAL'}}},"
             "{'buffer':1,'byteLength':6,'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteOffset':256,"
             "'byteLength':%zu,'byteStride':2,'count':3,'mode':'TRIANGLES'}}}],'accessors':[" TRIANGLE_ACCESSOR
             ",{'bufferView':1,'componentType':5123,'count':3,'type':'SCALAR'}]," ONE_PRIMITIVE(
                 "'indices':1,'attributes':{'POSITION':0}"),
             vertex_size, index_size);
    write_glb(test, "packed.glb", json, bytes, sizeof bytes);
    const khora_primitive* primitive = primitive_of(test, load_file(test, "packed.glb"), 0, 0);
    assert_floats(primitive->positions, triangle, 9);
    assert_memory_equal(primitive->indices, ((uint32_t[]){0, 1, 2}), 12);

    bytes[256] = 0;
    write_glb(test, "packed.glb", json, bytes, sizeof bytes);
    assert_refused(test, try_file(test, "packed.glb"), KHORA_ERROR_FORMAT, "bufferViews[1]: its meshopt data");
}

static void a_buffer_in_the_stored_form_is_not_copied_unless_it_needs_repair(void** state) {
    enum { VERTICES = 30000 };
    static float positions[3 * VERTICES];
    fixture* test = *state;
    for (int is_broken = 0; is_broken < 2; is_broken++) {
        positions[3 * VERTICES - 2] = 5;
        positions[3 * VERTICES - 1] = is_broken ? NAN : 0;
        const khora_model* model =
            load_glb(test,
                     "'accessors':[{'bufferView':0,'componentType':5126,'count':30000,'type':'VEC3'},"
                     "{'bufferView':0,'componentType':5125,'count':3,'type':'SCALAR'}],"
                     "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]}]",
                     positions, sizeof positions);
        const khora_primitive* primitive = primitive_of(test, model, 0, 0);
        ASSERT_FLOATS(&primitive->positions[VERTICES - 1], 0, 5, 0);
        assert_int_equal((const void*)primitive->indices == primitive->positions, !is_broken);
        assert_int_equal(model->counts.decoded_bytes / sizeof positions, 1 + is_broken);
        khora_asset_release(test->assets, test->loaded);
    }
}

int run_geometry_tests() {
    const struct CMUnitTest tests[] = {
        ASSET_TEST(a_buffer_in_the_stored_form_is_not_copied_unless_it_needs_repair),
        ASSET_TEST(every_component_type_decodes_at_any_stride),
        ASSET_TEST(interleaved_floats_and_short_colours_decode),
        ASSET_TEST(sparse_values_replace_data_or_zeros),
        ASSET_TEST(every_mode_becomes_a_list),
        ASSET_TEST(the_four_heaviest_joints_are_kept),
        ASSET_TEST(numbers_that_are_not_finite_become_zero),
        ASSET_TEST(empty_primitives_are_counted_but_left_out),
        ASSET_TEST(meshopt_data_decodes_or_is_refused),
    };
    return cmocka_run_group_tests_name("geometry", tests, nullptr, nullptr);
}
