#include "fixture.h"

#include "promises.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const float triangle[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};

void reopen_store(fixture* test, khora_assets_desc desc) {
    khora_assets_destroy(test->assets);
    test->loaded = (khora_asset){};
    desc.allocator = test_allocator_hooks(&test->allocator);
    desc.logger = test_log_hooks(&test->log);
    test->assets = khora_assets_create(&desc, &test->error);
    assert_non_null(test->assets);
}

int set_up(void** state) {
    fixture* test = khora_allocate(nullptr, 1, sizeof *test);
    *state = test;
    snprintf(test->folder, sizeof test->folder, "%s/khora-assets-XXXXXX", P_tmpdir);
    assert_non_null(mkdtemp(test->folder));
    reopen_store(test, (khora_assets_desc){});
    return 0;
}

int tear_down(void** state) {
    fixture* test = *state;
    khora_assets_destroy(test->assets);
    assert_int_equal(test_remove_folder(test->folder), 0);
    assert_int_equal(test->allocator.live, 0);
    khora_release(nullptr, test);
    return 0;
}

const char* path_in(fixture* test, const char* name) {
    snprintf(test->path, sizeof test->path, "%s/%s", test->folder, name);
    return test->path;
}

// Like an editor, it replaces the file, so the change shows however coarse the file system's clock is.
void write_bytes(fixture* test, const char* name, const void* bytes, size_t size) {
    char temporary[128];
    snprintf(temporary, sizeof temporary, "%s/temporary", test->folder);
    test_write_file(temporary, bytes, size);
    path_in(test, name);
    test_make_folders(test->path);
    assert_int_equal(rename(temporary, test->path), 0);
}

// The caller frees it.
static char* make_json(const char* members) {
    char* json = nullptr;
    assert_true(asprintf(&json, "{'asset':{'version':'2.0'},%s}", members) > 0);
    test_swap_quotes(json, strlen(json));
    return json;
}

void write_gltf(fixture* test, const char* name, const char* members) {
    char* json = make_json(members);
    write_bytes(test, name, json, strlen(json));
    free(json);
}

void write_glb(fixture* test, const char* name, const char* members, const void* binary, size_t size) {
    char* json = make_json(members);
    uint32_t json_size = (uint32_t)(strlen(json) + 3) / 4 * 4;
    uint32_t header[] = {0x46546C67, 2, 28 + json_size + (uint32_t)size, json_size, 0x4E4F534A};
    uint32_t chunk[] = {(uint32_t)size, 0x004E4942};
    char* bytes = nullptr;
    size_t length = 0;
    FILE* stream = open_memstream(&bytes, &length);
    fwrite(header, sizeof header, 1, stream);
    fprintf(stream, "%-*s", (int)json_size, json);
    fwrite(chunk, sizeof chunk, 1, stream);
    fwrite(binary, 1, size, stream);
    assert_int_equal(fclose(stream), 0);
    write_bytes(test, name, bytes, length);
    free(bytes);
    free(json);
}

const khora_model* try_file(fixture* test, const char* name) {
    khora_asset_release(test->assets, test->loaded);
    test->loaded = khora_model_load(test->assets, name[0] == '/' ? name : path_in(test, name), nullptr, &test->error);
    const khora_model* model = khora_model_get(test->assets, test->loaded);
    const char* broken = model != nullptr ? broken_promise(test->assets, test->loaded) : nullptr;
    if (broken != nullptr) {
        fail_msg("%s breaks the promise that %s", name, broken);
    }
    return model;
}

const khora_model* try_glb(fixture* test, const char* members, const void* binary, size_t size) {
    char* all = nullptr;
    assert_true(asprintf(&all, "%s,'buffers':[{'byteLength':%zu}],'%s':[{'buffer':0,'byteLength':%zu}]", members, size,
                         strstr(members, "'bufferViews'") != nullptr ? "unused" : "bufferViews", size) > 0);
    write_glb(test, "model.glb", all, binary, size);
    free(all);
    return try_file(test, "model.glb");
}

static const khora_model* require_loaded(const fixture* test, const khora_model* model) {
    if (model == nullptr) {
        fail_msg("%s", test->error.message);
    }
    return model;
}

const khora_model* load_file(fixture* test, const char* name) {
    return require_loaded(test, try_file(test, name));
}

const khora_model* load_glb(fixture* test, const char* members, const void* binary, size_t size) {
    return require_loaded(test, try_glb(test, members, binary, size));
}

void assert_refused(fixture* test, const khora_model* model, khora_result code, const char* cause) {
    if (model != nullptr) {
        fail_msg("it loaded, and should have been refused with \"%s\"", cause);
    }
    assert_contains(test->error.message, cause);
    assert_contains(test->error.message, test->folder);
    assert_int_equal(test->error.code, code);
}

const khora_primitive* primitive_of(const fixture* test, const khora_model* model, int mesh, int primitive) {
    const khora_mesh* found = khora_mesh_get(test->assets, model->meshes[mesh]);
    assert_true(primitive < found->primitive_count);
    return &found->primitives[primitive];
}

void assert_floats(const void* found, const float* expected, size_t count) {
    assert_non_null(found);
    for (size_t i = 0; i < count; i++) {
        float value = ((const float*)found)[i];
        if (!(fabsf(value - expected[i]) <= 1e-5f * khora_max(1, fabsf(expected[i])))) {
            fail_msg("float %zu is %g, not %g", i, (double)value, (double)expected[i]);
        }
    }
}
