#include "loaders.h"

#include "support/support.h"

#include <khora/model.h>

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>
#include <png.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_IMAGES = 64 };

static double ms_since(int64_t start) {
    return (double)(khora_now(nullptr) - start) * 1e-6;
}

static void add_triangle(load_result* result, const void* positions, const uint32_t* indices) {
    uint64_t hash = 0;
    for (int corner = 0; corner < 3; corner++) {
        hash = khora_hash(hash, (const khora_vec3*)positions + indices[corner], sizeof(khora_vec3));
    }
    result->corner_sum += hash;
    result->triangles++;
}

static void add_mesh(load_result* result, const khora_mesh* mesh) {
    for (int i = 0; i < mesh->primitive_count; i++) {
        const khora_primitive* primitive = &mesh->primitives[i];
        for (uint32_t first = 0; first < primitive->index_count; first += 3) {
            add_triangle(result, primitive->positions, primitive->indices + first);
        }
    }
}

load_result load_with_khora(const char* path, khora_pool* pool) {
    khora_error error = {};
    int64_t start = khora_now(nullptr);
    khora_assets* assets = khora_assets_create(nullptr, &error);
    bench_require(assets != nullptr, error.message);
    const khora_model* model = khora_model_get(assets, khora_model_load(assets, path, pool, &error));
    load_result result = {.ms = ms_since(start)};
    bench_require(model != nullptr, error.message);

    for (int i = 0; i < model->node_count; i++) {
        int mesh = model->nodes[i].mesh;
        result.drawn_meshes += mesh >= 0 ? khora_mesh_get(assets, model->meshes[mesh])->primitive_count : 0;
    }
    for (int i = 0; i < model->mesh_count; i++) {
        add_mesh(&result, khora_mesh_get(assets, model->meshes[i]));
    }
    for (size_t i = 0; i < model->counts.images; i++) {
        const khora_image* image = khora_image_get(assets, model->images[i]);
        result.pixel_sum += khora_hash(0, image->pixels, (size_t)image->width * image->height * 4);
    }
    khora_assets_destroy(assets);
    return result;
}

typedef struct peer_image {
    char path[2048];
    void* pixels;
    size_t size;
} peer_image;

typedef struct peer_images {
    peer_image items[MOST_IMAGES];
    size_t count;
} peer_images;

static void list_image(peer_images* images, const char* model_path, const char* name) {
    bench_require(images->count < MOST_IMAGES, "few images");
    char* path = images->items[images->count].path;
    snprintf(path, sizeof images->items->path, "%.*s/%s", (int)(strrchr(model_path, '/') - model_path), model_path,
             name);
    size_t first = 0;
    while (strcmp(images->items[first].path, path) != 0) {
        first++;
    }
    images->count += first == images->count;
}

static void list_images(const struct aiScene* scene, const char* path, peer_images* images) {
    for (unsigned i = 0; i < scene->mNumMaterials; i++) {
        const struct aiMaterial* material = scene->mMaterials[i];
        for (unsigned k = 0; k < material->mNumProperties; k++) {
            const struct aiMaterialProperty* property = material->mProperties[k];
            struct aiString name;
            if (strcmp(property->mKey.data, _AI_MATKEY_TEXTURE_BASE) == 0 &&
                aiGetMaterialString(material, property->mKey.data, property->mSemantic, property->mIndex, &name) ==
                    aiReturn_SUCCESS) {
                list_image(images, path, name.data);
            }
        }
    }
}

static void decode_image(void* images, size_t index, size_t) {
    peer_image* image = (peer_image*)images + index;
    png_image png = {.version = PNG_IMAGE_VERSION};
    bench_require(png_image_begin_read_from_file(&png, image->path), png.message);
    png.format = PNG_FORMAT_RGBA;
    image->size = (size_t)png.width * png.height * 4;
    image->pixels = malloc(image->size);
    bench_require(png_image_finish_read(&png, nullptr, image->pixels, 0, nullptr), png.message);
}

// NOLINTNEXTLINE(misc-no-recursion): Assimp's tree has no other way through it.
static uint64_t count_drawn(const struct aiNode* node) {
    uint64_t count = node->mNumMeshes;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        count += count_drawn(node->mChildren[i]);
    }
    return count;
}

load_result load_with_assimp(const char* path, khora_pool* pool) {
    peer_images images = {};
    int64_t start = khora_now(nullptr);
    const struct aiScene* scene = aiImportFile(path, 0);
    bench_require(scene != nullptr, aiGetErrorString());
    list_images(scene, path, &images);
    khora_parallel_for(pool, images.count, 1, decode_image, images.items);
    load_result result = {.ms = ms_since(start)};

    result.drawn_meshes = count_drawn(scene->mRootNode);
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        const struct aiMesh* mesh = scene->mMeshes[i];
        for (unsigned face = 0; face < mesh->mNumFaces; face++) {
            add_triangle(&result, mesh->mVertices, mesh->mFaces[face].mIndices);
        }
    }
    for (size_t i = 0; i < images.count; i++) {
        result.pixel_sum += khora_hash(0, images.items[i].pixels, images.items[i].size);
        free(images.items[i].pixels);
    }
    aiReleaseImport(scene);
    return result;
}
