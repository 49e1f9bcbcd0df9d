// Containers, references and the rules on where they may lead. Every file here is in the test's own folder.
#include "fixture.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUFFER_AT(uri) "'buffers':[{'uri':'" uri "','byteLength':36}],'bufferViews':[{'buffer':0,'byteLength':36}]," TRIANGLE_MESH

static const khora_model* try_uri(fixture* test, const char* uri) {
    char json[1024];
    snprintf(json, sizeof json, BUFFER_AT("%s"), uri);
    write_gltf(test, "game/models/model.gltf", json);
    return try_file(test, "game/models/model.gltf");
}

static void assert_has_triangle(fixture* test, const khora_model* model) {
    if (model == nullptr) {
        fail_msg("%s", test->error.message);
    }
    assert_floats(primitive_of(test, model, 0, 0)->positions, triangle, 9);
}

static void make_link(fixture* test, const char* name, const char* target) {
    assert_int_equal(symlink(target, path_in(test, name)), 0);
}

static void references_load_as_exporters_write_them(void** state) {
    const char* const cases[][2] = {
        {"a b.bin", "a b.bin"},
        {"a%20b%c3%a9.bin", "a b\xC3\xA9.bin"},
        {"\\u2764.bin", "\xE2\x9D\xA4.bin"},
        {"100%.bin", "100%.bin"},
        {"data\\\\sub\\\\a.dat", "data/sub/a.dat"},
        {"./data//../no-extension", "no-extension"},
        {"../shared/A.BIN", "../shared/A.BIN"},
        {"..\\\\models\\\\back.dat", "back.dat"},
    };
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        char name[128];
        snprintf(name, sizeof name, "game/models/%s", cases[i][1]);
        write_bytes(*state, name, triangle, sizeof triangle);
        assert_has_triangle(*state, try_uri(*state, cases[i][0]));
    }
    assert_has_triangle(*state, try_uri(*state, "data:application/octet-stream;base64,"
                                                "AAAAAAAAAAAAAAAAAACAPwAAAAAA\\r\\nAAAAAAAAAAAAgD8AAAAA"));
    assert_has_triangle(*state, try_uri(*state, "DATA:,%00%00%00%00%00%00%00%00%00%00%00%00%00%00%80?%00%00%00%00"
                                                "%00%00%00%00%00%00%00%00%00%00%80?%00%00%00%00"));
}

static void text_loads_as_editors_save_it(void** state) {
    const char text[] =
        "\xEF\xBB\xBF\r\n{\"asset\": {\"version\": \"2.0\"},\r\n\"scene\": null, \"meshes\": [{\"primitives\":"
        "[{\"mode\": 4.0, \"attributes\": {\"POSITION\": 0.0}}]}],\r\n\"accessors\": [{\"count\": 6.0,"
        "\"componentType\": 5.126e3, \"type\": \"VEC3\"}]}\r\n";
    write_bytes(*state, "MODEL.GLTF", text, sizeof text);
    assert_int_equal(load_file(*state, "MODEL.GLTF")->counts.triangles, 2);
}

static void absolute_paths_and_urls_are_refused(void** state) {
    fixture* test = *state;
    write_bytes(test, "game/models/a.bin", triangle, sizeof triangle);
    char absolute[600];
    char url[700];
    snprintf(absolute, sizeof absolute, "%s", test->path);
    snprintf(url, sizeof url, "file://%s", absolute);
    const char* const uris[] = {absolute,      url,        "https://example.invalid/a.bin",
                                "C:\\\\a.bin", "%2Fa.bin", "\\\\\\\\pc\\\\a.bin"};
    for (int i = 0; i < KHORA_COUNT(uris); i++) {
        assert_refused(test, try_uri(test, uris[i]), KHORA_ERROR_UNSUPPORTED, "absolute paths and URLs are refused");
    }
    write_gltf(test, "image.gltf", "'images':[{'uri':'https://example.invalid/a.png'}]");
    assert_refused(test, try_file(test, "image.gltf"), KHORA_ERROR_UNSUPPORTED, "example.invalid/a.png: absolute");
}

static void only_assets_are_read_outside_the_folder(void** state) {
    fixture* test = *state;
    write_bytes(test, "game/notes.txt", triangle, sizeof triangle);
    write_bytes(test, "game/models-old/notes", triangle, sizeof triangle);
    write_bytes(test, "game/models/a.bin", triangle, sizeof triangle);
    make_link(test, "game/models/link.bin", "../notes.txt");
    make_link(test, "game/models/up", "..");
    const char* const uris[] = {"../notes.txt", "%2e%2e%2fnotes.txt", "../models-old/notes",
                                "link.bin",     "up/notes.txt",       "../missing.txt"};
    for (int i = 0; i < KHORA_COUNT(uris); i++) {
        assert_refused(test, try_uri(test, uris[i]), KHORA_ERROR_UNSUPPORTED, "outside the model's folder");
    }
    assert_refused(test, try_uri(test, "../notes.txt%00.bin"), KHORA_ERROR_FORMAT, "zero byte");
    assert_int_equal(mkfifo(path_in(test, "game/pipe.bin"), 0600), 0);
    assert_refused(test, try_uri(test, "../pipe.bin"), KHORA_ERROR_UNSUPPORTED, "not a regular file");
    assert_refused(test, try_uri(test, "missing.bin"), KHORA_ERROR_IO, "missing.bin: No such file");
    assert_refused(test, try_file(test, "game"), KHORA_ERROR_UNSUPPORTED, "not a regular file");
}

static void a_root_confines_every_read(void** state) {
    fixture* test = *state;
    write_bytes(test, "outside.bin", triangle, sizeof triangle);
    write_bytes(test, "game/inside.bin", triangle, sizeof triangle);
    write_gltf(test, "game-2/model.gltf", "'nodes':[]");
    make_link(test, "game/link.bin", "../outside.bin");
    assert_has_triangle(test, try_uri(test, "../../outside.bin"));

    reopen_store(test, (khora_assets_desc){.root = path_in(test, "game")});
    assert_has_triangle(test, try_uri(test, "../inside.bin"));
    assert_refused(test, try_uri(test, "../../outside.bin"), KHORA_ERROR_UNSUPPORTED, "outside the root");
    assert_refused(test, try_uri(test, "../../missing.bin"), KHORA_ERROR_UNSUPPORTED, "outside the root");
    assert_refused(test, try_uri(test, "../link.bin"), KHORA_ERROR_UNSUPPORTED, "outside the root");
    assert_refused(test, try_file(test, "game-2/model.gltf"), KHORA_ERROR_UNSUPPORTED, "outside the root");
    assert_null(khora_assets_create(&(khora_assets_desc){.root = path_in(test, "missing")}, nullptr));
}

static const char archived_model[] = "{\"asset\":{\"version\":\"2.0\"},\"images\":[{\"uri\":\"gone.png\"}],"
                                     "\"buffers\":[{\"uri\":\"..\\\\data/./a%20b.bin\",\"byteLength\":36}]}";

static khora_result open_archived(void* open_files, const char* path, const void** bytes, size_t* size,
                                  khora_error* error) {
    bool is_model = strcmp(path, "pack/models/a.gltf") == 0;
    if (!is_model && strcmp(path, "pack/data/a b.bin") != 0) {
        return khora_fail(error, KHORA_ERROR_FAILED, "%s is not in the archive", path);
    }
    *bytes = is_model ? (const void*)archived_model : triangle;
    *size = is_model ? strlen(archived_model) : sizeof triangle;
    ++*(int*)open_files;
    return KHORA_OK;
}

static void close_archived(void* open_files, const void*) {
    --*(int*)open_files;
}

static void a_host_can_supply_the_bytes(void** state) {
    fixture* test = *state;
    int open_files = 0;
    reopen_store(test, (khora_assets_desc){.files = {open_archived, close_archived, &open_files}});
    assert_non_null(
        khora_model_get(test->assets, khora_model_load(test->assets, "./pack/models/a.gltf", nullptr, nullptr)));
    assert_int_equal(test_log_count(&test->log, "pack/models/gone.png is not in the archive"), 1);
    khora_asset direct = khora_model_load_bytes(test->assets, "pack/other/b.gltf", archived_model,
                                                strlen(archived_model), nullptr, nullptr);
    assert_non_null(khora_model_get(test->assets, direct));
    assert_int_equal(open_files, 0);

    write_gltf(test, "on disk.gltf", "'nodes':[]");
    assert_refused(test, try_file(test, "on disk.gltf"), KHORA_ERROR_IO, "not in the archive");
}

static void one_file_is_one_model(void** state) {
    fixture* test = *state;
    write_gltf(test, "a/model.gltf", "'materials':[{}]");
    khora_asset first = khora_model_load(test->assets, test->path, nullptr, nullptr);
    khora_asset second = khora_model_load(test->assets, path_in(test, "a/../a/./model.gltf"), nullptr, nullptr);
    assert_memory_equal(&first, &second, sizeof first);
    khora_asset material = khora_asset_retain(test->assets, khora_model_get(test->assets, first)->materials[0]);
    khora_asset_release(test->assets, first);
    assert_non_null(khora_model_get(test->assets, second));
    khora_asset_release(test->assets, second);
    assert_null(khora_model_get(test->assets, second));
    ASSERT_FLOATS(&khora_material_get(test->assets, material)->metallic, 1);
}

int run_file_tests() {
    const struct CMUnitTest tests[] = {
        ASSET_TEST(references_load_as_exporters_write_them),
        ASSET_TEST(text_loads_as_editors_save_it),
        ASSET_TEST(absolute_paths_and_urls_are_refused),
        ASSET_TEST(only_assets_are_read_outside_the_folder),
        ASSET_TEST(a_root_confines_every_read),
        ASSET_TEST(a_host_can_supply_the_bytes),
        ASSET_TEST(one_file_is_one_model),
    };
    return cmocka_run_group_tests_name("files", tests, nullptr, nullptr);
}
