#include "scene.h"

#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CHILDREN = 8 };

static void write_grid(FILE* buffer, int grid, khora_random* random) {
    for (int attribute = 0; attribute < 3; attribute++) {
        for (int vertex = 0; vertex < grid * grid; vertex++) {
            int row = vertex / grid;
            float u = (float)(vertex % grid) / (float)(grid - 1);
            float v = (float)row / (float)(grid - 1);
            float values[3][3] = {{u, khora_random_between(random, 0, 1), v}, {0, 1, 0}, {u, v}};
            fwrite(values[attribute], sizeof(float), attribute < 2 ? 3 : 2, buffer);
        }
    }
    for (int row = 0; row + 1 < grid; row++) {
        for (int column = 0; column + 1 < grid; column++) {
            int at = row * grid + column;
            int indices[] = {at, at + grid, at + 1, at + 1, at + grid, at + grid + 1};
            fwrite(indices, sizeof indices, 1, buffer);
        }
    }
}

static void write_meshes(FILE* json, scene_size size) {
    long vertices = (long)size.grid * size.grid;
    long indices = 6L * (size.grid - 1) * (size.grid - 1);
    long bytes = 32 * vertices + 4 * indices;
    fprintf(json, "\"buffers\":[{\"uri\":\"scene.bin\",\"byteLength\":%ld}],\"bufferViews\":[", bytes * size.meshes);
    for (int i = 0; i < size.meshes; i++) {
        fprintf(json, "%s{\"buffer\":0,\"byteOffset\":%ld,\"byteLength\":%ld}", i > 0 ? "," : "", bytes * i, bytes);
    }
    fputs("],\"accessors\":[", json);
    for (int i = 0; i < size.meshes; i++) {
        const char* const types[] = {"\"VEC3\",\"min\":[0,0,0],\"max\":[1,1,1]", "\"VEC3\"", "\"VEC2\"", "\"SCALAR\""};
        const long offsets[] = {0, 12 * vertices, 24 * vertices, 32 * vertices};
        for (int k = 0; k < 4; k++) {
            fprintf(json, "%s{\"bufferView\":%d,\"byteOffset\":%ld,\"componentType\":%d,\"count\":%ld,\"type\":%s}",
                    i + k > 0 ? "," : "", i, offsets[k], k < 3 ? 5126 : 5125, k < 3 ? vertices : indices, types[k]);
        }
    }
    fputs("],\"meshes\":[", json);
    for (int i = 0; i < size.meshes; i++) {
        fprintf(json,
                "%s{\"name\":\"mesh %d\",\"primitives\":[{\"attributes\":"
                "{\"POSITION\":%d,\"NORMAL\":%d,\"TEXCOORD_0\":%d},\"indices\":%d}]}",
                i > 0 ? "," : "", i, 4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3);
    }
    fputs("],", json);
}

static void write_node(FILE* json, scene_size size, int index, khora_random* random) {
    float position[3];
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = khora_random_between(random, -50, 50);
    }
    float angle = khora_random_between(random, 0, 3);
    fprintf(json, "%s{\"name\":\"node %d\",\"mesh\":%d,\"translation\":[%g,%g,%g],\"rotation\":[0,%g,0,%g]",
            index > 0 ? ",\n" : "", index, index % size.meshes, position[0], position[1], position[2], sinf(angle),
            cosf(angle));
    int first = index * CHILDREN + 1;
    for (int child = first; child < first + CHILDREN && child < size.nodes; child++) {
        fprintf(json, "%s%d", child == first ? ",\"children\":[" : ",", child);
    }
    fputs(first < size.nodes ? "]}" : "}", json);
}

scene_files write_scene(scene_size size) {
    scene_files files = {.folder = P_tmpdir "/khora-gltf-XXXXXX"};
    bench_require(mkdtemp(files.folder) != NULL, "a temporary folder");
    snprintf(files.path, sizeof files.path, "%s/scene.gltf", files.folder);
    snprintf(files.buffer, sizeof files.buffer, "%s/scene.bin", files.folder);
    FILE* json = fopen(files.path, "w");
    FILE* buffer = fopen(files.buffer, "wb");
    bench_require(json != NULL && buffer != NULL, "the scene's files open");

    khora_random random = {1};
    for (int i = 0; i < size.meshes; i++) {
        write_grid(buffer, size.grid, &random);
    }
    fputs("{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],", json);
    write_meshes(json, size);
    fputs("\"nodes\":[", json);
    for (int i = 0; i < size.nodes; i++) {
        write_node(json, size, i, &random);
    }
    fputs("]}\n", json);
    bench_require(fclose(json) == 0 && fclose(buffer) == 0, "the scene is written");
    return files;
}

void remove_scene(const scene_files* files) {
    unlink(files->path);
    unlink(files->buffer);
    rmdir(files->folder);
}
