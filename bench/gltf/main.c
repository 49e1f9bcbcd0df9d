// Loading glTF, beside Assimp.
#include "loaders.h"
#include "scene.h"
#include "stream.h"
#include "support/support.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 9 };

typedef struct pair {
    double ours;
    double peer;
} pair;

static const scene_size many_nodes = {.nodes = 50000, .meshes = 100, .grid = 8};
static const scene_size many_vertices = {.nodes = 20, .meshes = 20, .grid = 100};

// Each load starts as a program's first does, on memory that it has yet to touch, and pays for no one else's frees.
static void return_memory() {
    malloc_trim(0);
}

static pair compare(const char* path, khora_pool* our_pool, khora_pool* peer_pool) {
    double our_ms[ROUNDS];
    double peer_ms[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        return_memory();
        load_result ours = load_with_khora(path, our_pool);
        return_memory();
        load_result peer = load_with_assimp(path, peer_pool);
        bench_require(ours.triangles > 0 && ours.triangles == peer.triangles && ours.corner_sum == peer.corner_sum,
                      "both load the same triangles");
        bench_require(ours.drawn_meshes == peer.drawn_meshes, "both load the same nodes");
        bench_require(ours.pixel_sum == peer.pixel_sum, "both load the same pixels");
        our_ms[round] = ours.ms;
        peer_ms[round] = peer.ms;
    }
    return (pair){bench_median(our_ms, ROUNDS), bench_median(peer_ms, ROUNDS)};
}

static pair compare_generated(scene_size size) {
    scene_files files = write_scene(size);
    pair result = compare(files.path, nullptr, nullptr);
    remove_scene(&files);
    return result;
}

// On one thread, since Assimp has no more.
static void run_geometry(const bench_run* run) {
    pair nodes = compare_generated(many_nodes);
    bench_report(run, "geometry-nodes", "ms", nodes.ours, nodes.peer, "Assimp");
    pair vertices = compare_generated(many_vertices);
    bench_report(run, "geometry-vertices", "ms", vertices.ours, vertices.peer, "Assimp");
    char path[1024];
    if (bench_data_path(path, sizeof path, "gltf/MetalRoughSpheresNoTextures/glTF/MetalRoughSpheresNoTextures.gltf")) {
        pair spheres = compare(path, nullptr, nullptr);
        bench_report(run, "geometry-spheres", "ms", spheres.ours, spheres.peer, "Assimp");
        bench_report(run, "geometry", "ms", spheres.ours + nodes.ours, spheres.peer + nodes.peer, "Assimp");
    }
}

static void run_textured(const bench_run* run) {
    char path[1024];
    if (!bench_data_path(path, sizeof path, "gltf/FlightHelmet/glTF/FlightHelmet.gltf")) {
        return;
    }
    khora_pool* pool = khora_pool_create(&(khora_pool_desc){.threads = 2}, nullptr);
    bench_require(pool != nullptr, "a pool");
    pair serial = compare(path, pool, nullptr);
    bench_report(run, "textured", "ms", serial.ours, serial.peer, "Assimp, then libpng");
    pair both = compare(path, pool, pool);
    bench_report(run, "textured-threaded-peer", "ms", both.ours, both.peer, "Assimp, then libpng on our pool");
    khora_pool_destroy(pool);
}

int main(int argument_count, char** arguments) {
    bench_run run = {"gltf", argument_count, arguments};
    if (bench_wants(&run, "geometry")) {
        run_geometry(&run);
    }
    if (bench_wants(&run, "textured")) {
        run_textured(&run);
    }
    if (strcmp(bench_option(&run, "--case", ""), "stream") == 0) {
        run_stream(&run);
    }
    return 0;
}
