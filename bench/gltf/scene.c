#include "scene.h"

#include "support/support.h"

#include <khora/material.h>

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { KEYS = 30, IMAGE_SIZE = 1024, UNSIGNED_SHORT = 5123, UNSIGNED_INT = 5125, FLOAT = 5126 };

// Accessors and their views arise while other arrays are being written, so their text waits in memory.
typedef struct writer {
    scene_size size;
    FILE* json;
    FILE* buffer;
    FILE* views;
    FILE* accessors;
    int accessor_count;
    long accessor_start;
    khora_random random;
} writer;

static const char* comma(int index) {
    return index > 0 ? ",\n" : "";
}

// Makes an accessor of what has gone into the buffer since the last. `type` is JSON, and may bring more members.
static int end_accessor(writer* to, int component_type, int count, const char* type) {
    int index = to->accessor_count++;
    long end = ftell(to->buffer);
    fprintf(to->views, "%s{\"buffer\":0,\"byteOffset\":%ld,\"byteLength\":%ld}", comma(index), to->accessor_start,
            end - to->accessor_start);
    fprintf(to->accessors, "%s{\"bufferView\":%d,\"componentType\":%d,\"count\":%d,\"type\":%s}", comma(index), index,
            component_type, count, type);
    to->accessor_start = end;
    return index;
}

static void write_vertices(writer* to) {
    static const char* const names[] = {"POSITION", "NORMAL", "TEXCOORD_0"};
    static const char* const types[] = {"\"VEC3\",\"min\":[0,0,0],\"max\":[1,1,1]", "\"VEC3\"", "\"VEC2\""};
    int grid = to->size.grid;
    for (int attribute = 0; attribute < 3; attribute++) {
        for (int vertex = 0; vertex < grid * grid; vertex++) {
            int row = vertex / grid;
            float u = (float)(vertex % grid) / (float)(grid - 1);
            float v = (float)row / (float)(grid - 1);
            float values[3][3] = {{u, khora_random_between(&to->random, 0, 1), v}, {0, 1, 0}, {u, v}};
            fwrite(values[attribute], sizeof(float), attribute < 2 ? 3 : 2, to->buffer);
        }
        fprintf(to->json, "%s\"%s\":%d", comma(attribute), names[attribute],
                end_accessor(to, FLOAT, grid * grid, types[attribute]));
    }
}

static void write_influences(writer* to) {
    int count = to->size.grid * to->size.grid;
    for (int i = 0; i < 4 * count; i++) {
        fwrite(&(uint16_t){(uint16_t)(i % (to->size.nodes - 1))}, sizeof(uint16_t), 1, to->buffer);
    }
    fprintf(to->json, ",\"JOINTS_0\":%d", end_accessor(to, UNSIGNED_SHORT, count, "\"VEC4\""));
    for (int i = 0; i < count; i++) {
        fwrite((float[]){0.4f, 0.3f, 0.2f, 0.1f}, sizeof(float), 4, to->buffer);
    }
    fprintf(to->json, ",\"WEIGHTS_0\":%d", end_accessor(to, FLOAT, count, "\"VEC4\""));
}

static int write_indices(writer* to) {
    int grid = to->size.grid;
    for (int row = 0; row + 1 < grid; row++) {
        for (int column = 0; column + 1 < grid; column++) {
            int at = row * grid + column;
            int indices[] = {at, at + grid, at + 1, at + 1, at + grid, at + grid + 1};
            fwrite(indices, sizeof indices, 1, to->buffer);
        }
    }
    return end_accessor(to, UNSIGNED_INT, 6 * (grid - 1) * (grid - 1), "\"SCALAR\"");
}

static void write_mesh(writer* to, int index) {
    fprintf(to->json, "{\"name\":\"mesh %d\",\"primitives\":[{\"attributes\":{", index);
    write_vertices(to);
    if (to->size.skinned) {
        write_influences(to);
    }
    fprintf(to->json, "},\"indices\":%d", write_indices(to));
    if (to->size.materials > 0) {
        fprintf(to->json, ",\"material\":%d", index % to->size.materials);
    }
    fputs("}]}", to->json);
}

static void write_material(writer* to, int index) {
    fprintf(to->json, "{\"name\":\"material %d\",\"pbrMetallicRoughness\":{\"baseColorFactor\":[%g,0.5,0.5,1]", index,
            khora_random_between(&to->random, 0, 1));
    if (to->size.images > 0) {
        fprintf(to->json, ",\"baseColorTexture\":{\"index\":%d}", index % to->size.images);
    }
    fputs(",\"metallicFactor\":0}}", to->json);
}

static void write_texture(writer* to, int index) {
    fprintf(to->json, "{\"source\":%d}", index);
}

static void write_image(writer* to, int index) {
    fprintf(to->json, "{\"name\":\"image %d\",\"uri\":\"scene.png\"}", index);
}

static void write_node(writer* to, int index) {
    float reach = to->size.skinned || to->size.children == 1 ? 0.2f : 50;
    float position[3];
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = khora_random_between(&to->random, -reach, reach);
    }
    float angle = khora_random_between(&to->random, 0, 3);
    fprintf(to->json, "{\"name\":\"node %d\",\"translation\":[%g,%g,%g],\"rotation\":[0,%g,0,%g]", index, position[0],
            position[1], position[2], sinf(angle), cosf(angle));
    if (!to->size.skinned || index == 0) {
        fprintf(to->json, ",\"mesh\":%d%s", index % to->size.meshes, to->size.skinned ? ",\"skin\":0" : "");
    }
    int first = index * to->size.children + 1;
    for (int child = first; child < first + to->size.children && child < to->size.nodes; child++) {
        fprintf(to->json, "%s%d", child == first ? ",\"children\":[" : ",", child);
    }
    fputs(first < to->size.nodes ? "]}" : "}", to->json);
}

static void write_skin(writer* to, int index) {
    fprintf(to->json, "{\"name\":\"skin %d\",\"joints\":[", index);
    for (int node = 1; node < to->size.nodes; node++) {
        fprintf(to->json, "%s%d", comma(node - 1), node);
    }
    fputs("]}", to->json);
}

static int write_keys(writer* to, bool turns) {
    float phase = khora_random_between(&to->random, 0, 6);
    for (int key = 0; key < KEYS; key++) {
        float swing = 0.3f * sinf(phase + (float)key * 0.2f);
        float values[] = {sinf(swing), 0, 0, cosf(swing)};
        fwrite(values, sizeof(float), turns ? 4 : 3, to->buffer);
    }
    return end_accessor(to, FLOAT, KEYS, turns ? "\"VEC4\"" : "\"VEC3\"");
}

static void write_clip(writer* to, int index) {
    for (int key = 0; key < KEYS; key++) {
        fwrite(&(float){(float)key / (KEYS - 1)}, sizeof(float), 1, to->buffer);
    }
    int times = end_accessor(to, FLOAT, KEYS, "\"SCALAR\",\"min\":[0],\"max\":[1]");
    int channels = 2 * (to->size.nodes - 1);
    fprintf(to->json, "{\"name\":\"clip %d\",\"samplers\":[", index);
    for (int i = 0; i < channels; i++) {
        fprintf(to->json, "%s{\"input\":%d,\"output\":%d}", comma(i), times, write_keys(to, i % 2 == 0));
    }
    fputs("],\"channels\":[", to->json);
    for (int i = 0; i < channels; i++) {
        fprintf(to->json, "%s{\"sampler\":%d,\"target\":{\"node\":%d,\"path\":\"%s\"}}", comma(i), i, 1 + i / 2,
                i % 2 == 0 ? "rotation" : "translation");
    }
    fputs("]}", to->json);
}

static void write_array(writer* to, const char* name, int count, void (*write_item)(writer* to, int index)) {
    for (int i = 0; i < count; i++) {
        if (i == 0) {
            fprintf(to->json, "\"%s\":[", name);
        }
        write_item(to, i);
        fputs(i + 1 < count ? ",\n" : "],\n", to->json);
    }
}

// Gradients under grain, which compress about as well as a photograph of a surface.
static void save_picture(const char* path, khora_random* random) {
    const size_t size = (size_t)IMAGE_SIZE * IMAGE_SIZE * 4;
    uint8_t* pixels = malloc(size);
    bench_require(pixels != nullptr, "memory for a picture");
    for (size_t i = 0; i < size; i++) {
        size_t ramp = (i / 4 % IMAGE_SIZE * (i % 4 + 1) + i / 4 / IMAGE_SIZE) / 20;
        pixels[i] = (uint8_t)(i % 4 == 3 ? 255 : ramp + (size_t)khora_random_below(random, 6));
    }
    khora_image image = {.width = IMAGE_SIZE, .height = IMAGE_SIZE, .pixels = pixels};
    bench_require(khora_image_save(&image, path, nullptr) == KHORA_OK, "the picture is saved");
    free(pixels);
}

static void write_document(writer* to) {
    char* texts[2] = {};
    size_t lengths[2] = {};
    to->views = open_memstream(&texts[0], &lengths[0]);
    to->accessors = open_memstream(&texts[1], &lengths[1]);
    bench_require(to->views != nullptr && to->accessors != nullptr, "memory for the scene's text");
    fputs("{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],", to->json);
    write_array(to, "meshes", to->size.meshes, write_mesh);
    write_array(to, "materials", to->size.materials, write_material);
    write_array(to, "textures", to->size.images, write_texture);
    write_array(to, "images", to->size.images, write_image);
    write_array(to, "nodes", to->size.nodes, write_node);
    write_array(to, "skins", to->size.skinned, write_skin);
    write_array(to, "animations", to->size.clips, write_clip);
    bench_require(fclose(to->views) == 0 && fclose(to->accessors) == 0, "memory for the scene's text");
    fprintf(to->json,
            "\"bufferViews\":[%s],\"accessors\":[%s],\"buffers\":[{\"uri\":\"scene.bin\",\"byteLength\":%ld}]}\n",
            texts[0], texts[1], to->accessor_start);
    free(texts[0]);
    free(texts[1]);
}

scene_files write_scene(scene_size size) {
    scene_files files = {.folder = P_tmpdir "/khora-gltf-XXXXXX"};
    bench_require(mkdtemp(files.folder) != nullptr, "a temporary folder");
    size.children = size.children > 0 ? size.children : 8;
    writer to = {.size = size, .random = {1}};
    if (size.images > 0) {
        snprintf(files.path, sizeof files.path, "%s/scene.png", files.folder);
        save_picture(files.path, &to.random);
    }
    snprintf(files.path, sizeof files.path, "%s/scene.bin", files.folder);
    to.buffer = fopen(files.path, "wb");
    snprintf(files.path, sizeof files.path, "%s/scene.gltf", files.folder);
    to.json = fopen(files.path, "w");
    bench_require(to.json != nullptr && to.buffer != nullptr, "the scene's files open");
    write_document(&to);
    bench_require(fclose(to.json) == 0 && fclose(to.buffer) == 0, "the scene is written");
    return files;
}

void remove_scene(const scene_files* files) {
    DIR* folder = opendir(files->folder);
    bench_require(folder != nullptr, "the scene's folder opens");
    for (const struct dirent* entry = nullptr; (entry = readdir(folder)) != nullptr;) {
        unlinkat(dirfd(folder), entry->d_name, 0);
    }
    closedir(folder);
    rmdir(files->folder);
}
