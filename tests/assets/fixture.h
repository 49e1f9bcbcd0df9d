// A store whose memory and log are watched, a folder for files, and short ways to write glTF.
#pragma once

#include "support/support.h"

#include <khora/assets.h>

typedef struct fixture {
    test_allocator allocator;
    test_log log;
    khora_assets* assets;
    khora_error error;
    khora_asset loaded; // By the latest `try_` or `load_` call.
    char folder[64];
    char path[512];
} fixture;

int set_up(void** state);

// Fails if any memory is left.
int tear_down(void** state);

#define ASSET_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

// Starts again with an empty store.
void reopen_store(fixture* test, khora_assets_desc desc);

// Lasts until the next call.
const char* path_in(fixture* test, const char* name);

// Makes any folders in the name.
void write_bytes(fixture* test, const char* name, const void* bytes, size_t size);

// In both, `members` follow "asset" in the root object, and are written with ' for ".
void write_gltf(fixture* test, const char* name, const char* members);
void write_glb(fixture* test, const char* name, const char* members, const void* binary, size_t size);

// A model that loads is also checked against what the headers promise. Null, with `test->error`, if it does not.
const khora_model* try_file(fixture* test, const char* name);

// As a GLB whose buffer 0 and buffer view 0 are `binary`.
const khora_model* try_glb(fixture* test, const char* members, const void* binary, size_t size);

// These two fail the test if the model does not load.
const khora_model* load_file(fixture* test, const char* name);
const khora_model* load_glb(fixture* test, const char* members, const void* binary, size_t size);

void assert_refused(fixture* test, const khora_model* model, khora_result code, const char* cause);

const khora_primitive* primitive_of(const fixture* test, const khora_model* model, int mesh, int primitive);

void assert_floats(const void* found, const float* expected, size_t count);

#define ASSERT_FLOATS(found, ...) assert_floats(found, (float[]){__VA_ARGS__}, KHORA_COUNT(((float[]){__VA_ARGS__})))

// Accessor 0 of a buffer that starts with `triangle`, and a mesh of it.
extern const float triangle[9];
#define TRIANGLE_ACCESSOR "{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}"
#define TRIANGLE_MESH "'accessors':[" TRIANGLE_ACCESSOR "],'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]"

// Each runs one file's tests, and returns how many failed.
int run_store_tests();
int run_geometry_tests();
int run_scene_tests();
int run_material_tests();
int run_image_tests();
int run_file_tests();
int run_refusal_tests();
int run_sample_tests();
