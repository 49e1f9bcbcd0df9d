// The ground of lit quads, written as glTF so that both engines draw the very same file.
#include "render.h"

constexpr float GROUND_SIZE = 100.0f;

const khora_vec3 ground_eye = {0, 35, 45};
const khora_vec3 ground_target = {0, 0, 5};

// A point of one cell of a grid over the ground; `across` and `down` run from 0 to 1 within the cell.
static khora_vec3 grid_point(int side, int index, float across, float down) {
    int row = index / side;
    return khora_vec3_make((((float)(index % side) + across) / (float)side - 0.5f) * GROUND_SIZE, 0,
                           (((float)row + down) / (float)side - 0.5f) * GROUND_SIZE);
}

khora_transform ground_quad(const ground* scene, int index) {
    float size = 0.95f * GROUND_SIZE / (float)scene->side;
    return (khora_transform){.position = grid_point(scene->side, index, 0.5f, 0.5f), .scale = {size, size, size}};
}

khora_light ground_light(const ground* scene, int index, khora_vec3* position) {
    khora_random random = {khora_hash(0, &index, sizeof index)};
    float values[5];
    for (int i = 0; i < KHORA_COUNT(values); i++) {
        values[i] = khora_random_between(&random, 0, 1);
    }
    *position = grid_point((int)lroundf(sqrtf((float)scene->lights)), index, values[0], values[1]);
    position->y = 2;
    khora_vec3 color = {0.2f + 0.8f * values[2], 0.2f + 0.8f * values[3], 0.2f + 0.8f * values[4]};
    return (khora_light){.color = color, .intensity = 8, .range = scene->range};
}

// A unit quad that faces up: four positions, four normals and six 16-bit indices.
static const char quad_json[] =
    "\"buffers\":[{\"byteLength\":108,\"uri\":\"data:application/octet-stream;base64,"
    "AAAAvwAAAAAAAAC/AAAAvwAAAAAAAAA/AAAAPwAAAAAAAAA/AAAAPwAAAAAAAAC/AAAAAAAA"
    "gD8AAAAAAAAAAAAAgD8AAAAAAAAAAAAAgD8AAAAAAAAAAAAAgD8AAAAAAAABAAIAAAACAAMA\"}],\n"
    "\"bufferViews\":[{\"buffer\":0,\"byteLength\":96,\"byteStride\":12},"
    "{\"buffer\":0,\"byteOffset\":96,\"byteLength\":12}],\n"
    "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\","
    "\"min\":[-0.5,0,-0.5],\"max\":[0.5,0,0.5]},"
    "{\"bufferView\":0,\"byteOffset\":48,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\"},"
    "{\"bufferView\":1,\"componentType\":5123,\"count\":6,\"type\":\"SCALAR\"}],\n"
    "\"materials\":[{\"pbrMetallicRoughness\":"
    "{\"baseColorFactor\":[0.7,0.7,0.7,1],\"metallicFactor\":0,\"roughnessFactor\":0.8}}],\n"
    "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"NORMAL\":1},\"indices\":2,\"material\":0}]}],\n";

static void write_nodes(const ground* scene, FILE* file) {
    khora_quat look = khora_transform_look_at(ground_eye, ground_target).rotation;
    fprintf(file, "\"nodes\":[{\"camera\":0,\"translation\":[%g,%g,%g],\"rotation\":[%.8g,%.8g,%.8g,%.8g]}",
            ground_eye.x, ground_eye.y, ground_eye.z, look.x, look.y, look.z, look.w);
    for (int i = 0; i < scene->side * scene->side; i++) {
        khora_transform quad = ground_quad(scene, i);
        fprintf(file, ",\n{\"mesh\":0,\"translation\":[%g,0,%g],\"scale\":[%g,%g,%g]}", quad.position.x,
                quad.position.z, quad.scale.x, quad.scale.y, quad.scale.z);
    }
    for (int i = 0; i < scene->lights; i++) {
        khora_vec3 position;
        ground_light(scene, i, &position);
        fprintf(file, ",\n{\"translation\":[%g,%g,%g],\"extensions\":{\"KHR_lights_punctual\":{\"light\":%d}}}",
                position.x, position.y, position.z, i);
    }
    fputs("],\n\"scene\":0,\"scenes\":[{\"nodes\":[0", file);
    for (int i = 1; i <= scene->side * scene->side + scene->lights; i++) {
        fprintf(file, ",%d", i);
    }
    fputs("]}],\n", file);
}

void write_ground_gltf(const ground* scene, const char* path) {
    FILE* file = fopen(path, "w");
    bench_require(file != nullptr, "the scene could not be written");
    fprintf(file, "{\"asset\":{\"version\":\"2.0\"},\"extensionsUsed\":[\"KHR_lights_punctual\"],\n%s", quad_json);
    fprintf(file,
            "\"cameras\":[{\"type\":\"perspective\",\"perspective\":{\"yfov\":%.8g,\"znear\":0.1,\"zfar\":200}}],\n",
            khora_radians(60));
    write_nodes(scene, file);
    fputs("\"extensions\":{\"KHR_lights_punctual\":{\"lights\":[", file);
    for (int i = 0; i < scene->lights; i++) {
        khora_vec3 position;
        khora_light light = ground_light(scene, i, &position);
        fprintf(file, "%s{\"type\":\"point\",\"color\":[%g,%g,%g],\"intensity\":%g,\"range\":%g}", i > 0 ? ",\n" : "",
                light.color.x, light.color.y, light.color.z, light.intensity, light.range);
    }
    fputs("]}}}\n", file);
    bench_require(fclose(file) == 0, "the scene could not be written");
}
