// Broken files, files past the limits, and running out of memory.
#include "fixture.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define ACCESSOR(members) "'accessors':[{'bufferView':0,'type':'VEC3'," members "}]"
#define WITH_ACCESSOR(second, members)                                                                                 \
    "'accessors':[" TRIANGLE_ACCESSOR ",{'bufferView':0," second "}],'meshes':[{'primitives':[{" members "}]}]"
#define ANIMATED(times, values)                                                                                        \
    "'nodes':[{}],'accessors':[{'bufferView':0,'componentType':5126,'type':'SCALAR','count':" #times "},"              \
    "{'componentType':5126,'type':'VEC3','count':" #values "}],'animations':[{'samplers':[{'input':0,'output':1}],"    \
    "'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}}]}]"

static void each_fault_is_named(void** state) {
    const char* const cases[][2] = {
        {"'nodes':{}", "\"nodes\" is not an array"},
        {"'nodes':[1]", "nodes[0] is not an object"},
        {"'nodes':[{},{'mesh':0}]", "nodes[1]: \"mesh\" refers to index 0, which is out of range"},
        {"'nodes':[{'children':[-1]}]", "\"children\" is not a whole number"},
        {"'nodes':[{'children':[0.5]}]", "\"children\" is not a whole number"},
        {"'nodes':[{'children':[0]}]", "cycle"},
        {"'nodes':[{},{'children':[2]},{'children':[1]}]", "cycle"},
        {"'nodes':[{},{'children':[0]},{'children':[0]}]", "already has the parent 1"},
        {"'nodes':[{'translation':[1,2]}]", "\"translation\" is not 3 numbers"},
        {"'nodes':[{'scale':[1e300,1,1]}]", "too large"},
        {"'nodes':[{},{'children':[0]}],'scenes':[{'nodes':[0]}]", "not a root"},
        {"'scenes':[{}],'scene':1", "\"scene\" refers to index 1"},
        {"'skins':[{'joints':[0]}]", "skins[0]: \"joints\" refers to index 0"},
        {"'materials':[{'normalTexture':{'index':0}}]", "materials[0]: \"index\" refers to index 0"},
        {"'materials':[{'alphaMode':'\\u001b[2J'}]", "\"alphaMode\" cannot be \"?[2J\""},
        {"'textures':[{'source':0}]", "textures[0]: \"source\""},
        {"'bufferViews':[{'buffer':0,'byteOffset':1,'byteLength':36}]", "bufferViews[0]: it ends at byte 37"},
        {"'bufferViews':[{'buffer':0,'byteOffset':18446744073709551615,'byteLength':2}]", "\"byteOffset\" is not"},
        {"'bufferViews':[{'buffer':0,'byteLength':36,'byteStride':4}]," ACCESSOR("'componentType':5126,'count':2"),
         "overlap"},
        {"'bufferViews':[{'buffer':0,'byteLength':1,'extensions':{'EXT_meshopt_compression':"
         "{'buffer':0,'byteLength':36,'byteStride':3,'count':1,'mode':'ATTRIBUTES'}}}]",
         "do not go together"},
        {ACCESSOR("'componentType':5126,'count':4"), "accessors[0]: it ends at byte 48"},
        {ACCESSOR("'componentType':5124,'count':1"), "cannot be 5124"},
        {ACCESSOR("'componentType':5126"), "\"count\" is missing"},
        {"'accessors':[{'bufferView':0,'type':'MAT3','componentType':5121,'count':4}]", "ends at byte 48"},
        {WITH_ACCESSOR("'componentType':5121,'count':18,'type':'SCALAR'", "'indices':1,'attributes':{'POSITION':0}"),
         "the vertex index 128 is out of range"},
        {WITH_ACCESSOR("'componentType':5126,'count':3,'type':'SCALAR'", "'indices':1,'attributes':{'POSITION':0}"),
         "not as unsigned integers"},
        {WITH_ACCESSOR("'componentType':5126,'count':2,'type':'VEC3'", "'attributes':{'POSITION':0,'NORMAL':1}"),
         "NORMAL needs 3 elements"},
        {WITH_ACCESSOR("'componentType':5126,'count':3,'type':'VEC2'", "'attributes':{'POSITION':1}"),
         "POSITION needs 3 components"},
        {WITH_ACCESSOR("'componentType':5126,'count':3,'type':'VEC3','sparse':{'count':1,'values':{'bufferView':0},"
                       "'indices':{'bufferView':0,'byteOffset':15,'componentType':5121}}",
                       "'attributes':{'POSITION':1}"),
         "the sparse index 63"},
        {WITH_ACCESSOR("'byteOffset':12,'componentType':5121,'count':3,'type':'VEC4'",
                       "'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':1}") ",'skins':[{'joints':[0]}],"
                                                                                 "'nodes':[{'mesh':0,'skin':0}]",
         "uses joint 128"},
        {"'accessors':[" TRIANGLE_ACCESSOR "],'meshes':[{'primitives':[{'attributes':{'POSITION':0},'extensions':"
         "{'KHR_draco_mesh_compression':{'bufferView':0}}}]}]",
         "Draco data in bufferViews[0] is damaged"},
        {ANIMATED(5, 5), "go backwards at key 4"},
        {ANIMATED(4, 3), "do not match"},
    };
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        assert_refused(*state, try_glb(*state, cases[i][0], triangle, sizeof triangle), KHORA_ERROR_FORMAT,
                       cases[i][1]);
    }
}

static void other_files_are_told_apart(void** state) {
    const struct {
        const char* text;
        khora_result code;
        const char* cause;
    } cases[] = {
        {"", KHORA_ERROR_FORMAT, "it is empty"},
        {"solid cube", KHORA_ERROR_FORMAT, "neither GLB nor a JSON object"},
        {"version https://git-lfs.github.com/spec/v1", KHORA_ERROR_FORMAT, "Git LFS"},
        {"\xFF\xFE{", KHORA_ERROR_FORMAT, "UTF-16"},
        {"{\"asset\":{\"version\":\"2.0\"}", KHORA_ERROR_FORMAT, "missing or stray"},
        {"{\"a\":[1,", KHORA_ERROR_FORMAT, "JSON is cut short"},
        {"{\"a\":\"b", KHORA_ERROR_FORMAT, "JSON is cut short"},
        {"{\n\"a\":\"\xE9\"\n}", KHORA_ERROR_FORMAT, "JSON is not UTF-8, near line 2"},
        {"{\n\"a\":[\n1.e,2\n]\n}", KHORA_ERROR_FORMAT, "JSON has a bad number, near line 3"},
        {"{\n\"a\":\"c:\\d\",\"b\":1\n}", KHORA_ERROR_FORMAT, "written twice), near line 2"},
        {"{\n\"a\":nan,\"b\":1\n}", KHORA_ERROR_FORMAT, "not true, false or null, near line 2"},
        {"{\n\"a\":null,\n\"b\":1 \"c\":2\n}", KHORA_ERROR_FORMAT, "bracket or value, near line 3"},
        {"{}", KHORA_ERROR_FORMAT, "no asset.version"},
        {"{\"asset\":{\"version\":\"1.0\"}}", KHORA_ERROR_UNSUPPORTED, "version 1.0"},
        {"{\"asset\":{\"version\":\"2.0\"},\"extensionsRequired\":[\"KHR_texture_basisu\"]}", KHORA_ERROR_UNSUPPORTED,
         "KHR_texture_basisu"},
    };
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        write_bytes(*state, "model.gltf", cases[i].text, strlen(cases[i].text));
        assert_refused(*state, try_file(*state, "model.gltf"), cases[i].code, cases[i].cause);
    }
    assert_refused(*state, try_file(*state, "missing.gltf"), KHORA_ERROR_IO, "missing.gltf: No such file");
}

static void a_glb_cut_anywhere_is_refused(void** state) {
    fixture* test = *state;
    load_glb(test, TRIANGLE_MESH, triangle, sizeof triangle);
    FILE* stream = fopen(path_in(test, "model.glb"), "rb");
    uint8_t bytes[1024];
    size_t size = fread(bytes, 1, sizeof bytes, stream);
    fclose(stream);
    for (uint32_t cut = 0; cut < size; cut++) {
        // With the header's length mended, each chunk has to be checked as well.
        for (int mended = 0; mended < 2; mended++) {
            memcpy(bytes + 8, &(uint32_t){mended ? cut : (uint32_t)size}, 4);
            khora_asset model = khora_model_load_bytes(test->assets, test->path, bytes, cut, nullptr, &test->error);
            assert_refused(test, khora_model_get(test->assets, model), KHORA_ERROR_FORMAT, "model.glb");
        }
    }
}

static void* allocate_little(void*, size_t size, size_t) {
    assert_true(size < 1 << 20);
    return khora_allocate(nullptr, size, 1);
}

static void release_little(void*, void* memory) {
    khora_release(nullptr, memory);
}

// The accessor would take 600 MB, if anything used it.
static void a_model_may_expand_by_the_size_of_its_distinct_files(void** state) {
    static const char zeros[20000];
    fixture* test = *state;
    write_bytes(test, "a.bin", zeros, sizeof zeros);
    write_bytes(test, "b.bin", zeros, sizeof zeros - 1);
#define WITH_BUFFERS(first, second)                                                                                    \
    "'buffers':[{'uri':'" first "','byteLength':1},{'uri':'" second "','byteLength':1}],"                              \
    "'accessors':[{'componentType':5126,'count':50000000,'type':'VEC3'}]"
    write_gltf(test, "distinct.gltf", WITH_BUFFERS("a.bin", "b.bin"));
    load_file(test, "distinct.gltf");
    write_gltf(test, "repeated.gltf", WITH_BUFFERS("a.bin", "./a.bin"));
    assert_refused(test, try_file(test, "repeated.gltf"), KHORA_ERROR_LIMIT, "limits.decoded_size");
    reopen_store(test, (khora_assets_desc){.limits.decoded_size = 1 << 30});
    load_file(test, "repeated.gltf");
}

static void limits_come_before_allocation(void** state) {
    fixture* test = *state;
    khora_assets_destroy(test->assets);
    test->assets = khora_assets_create(&(khora_assets_desc){.allocator = {allocate_little, release_little}}, nullptr);

    write_bytes(test, "huge.glb", "glTF", 4);
    assert_int_equal(truncate(test->path, INT64_C(3) << 30), 0);
    assert_refused(test, try_file(test, "huge.glb"), KHORA_ERROR_LIMIT, "limits.file_size");

#define ZEROS "{'componentType':5126,'count':400000000,'type':'VEC3'}"
    write_gltf(test, "zeros.gltf",
               "'accessors':[" ZEROS "," ZEROS "],'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]");
    assert_refused(test, try_file(test, "zeros.gltf"), KHORA_ERROR_LIMIT, "limits.decoded_size");
    write_gltf(test, "count.gltf", "'accessors':[{'componentType':5126,'count':4294967297,'type':'SCALAR'}]");
    assert_refused(test, try_file(test, "count.gltf"), KHORA_ERROR_LIMIT, "over the limit");

    // An Edgebreaker header that announces 2^28 vertices and as many faces.
    const char draco[] = "DRACO\x02\x02\x01\x01\0\0\0\x80\x80\x80\x80\x01\x80\x80\x80\x80\x01";
    const char* mesh = "'meshes':[{'primitives':[{'extensions':{'KHR_draco_mesh_compression':{'bufferView':0}}}]}]";
    assert_refused(test, try_glb(test, mesh, draco, sizeof draco), KHORA_ERROR_LIMIT, "limits.decoded_size");

    for (size_t depth = 255; depth <= 256; depth++) {
        char nested[600] = "'extras':";
        memset(nested + 9, '[', depth);
        nested[9 + depth] = '0';
        memset(nested + 10 + depth, ']', depth);
        write_gltf(test, "nested.gltf", nested);
        assert_int_equal(try_file(test, "nested.gltf") != nullptr, depth == 255);
    }
    assert_refused(test, nullptr, KHORA_ERROR_LIMIT, "limits.nesting");
}

// The fuzzer's seed uses every part of the reader.
static void any_allocation_may_fail(void** state) {
    fixture* test = *state;
    for (long failing = 1;; failing++) {
        reopen_store(test, (khora_assets_desc){});
        long last = test->allocator.calls + failing;
        test->allocator.fail_at = last;
        if (try_file(test, KHORA_FUZZ_SEEDS "/everything.gltf") == nullptr) {
            assert_int_equal(test->error.code, KHORA_ERROR_OUT_OF_MEMORY);
        } else if (test->allocator.calls < last) {
            assert_true(failing > 20);
            return;
        }
    }
}

int run_refusal_tests() {
    const struct CMUnitTest tests[] = {
        ASSET_TEST(each_fault_is_named),
        ASSET_TEST(other_files_are_told_apart),
        ASSET_TEST(a_glb_cut_anywhere_is_refused),
        ASSET_TEST(limits_come_before_allocation),
        ASSET_TEST(a_model_may_expand_by_the_size_of_its_distinct_files),
        ASSET_TEST(any_allocation_may_fail),
    };
    return cmocka_run_group_tests_name("refusals", tests, nullptr, nullptr);
}
