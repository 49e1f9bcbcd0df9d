// Loading glTF, beside Assimp; and what ten times the input costs.
#include "loaders.h"
#include "scene.h"
#include "stream.h"
#include "support/support.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

enum { ROUNDS = 9, SCALING_ROUNDS = 3 };

typedef struct pair {
    double ours;
    double peer;
} pair;

static const scene_size many_nodes = {.nodes = 50000, .meshes = 100, .grid = 8};
static const scene_size many_vertices = {.nodes = 20, .meshes = 20, .grid = 100};

// Each load starts as a program's first does, on memory that it has yet to touch, and pays for no one else's frees.
static void return_memory(void) {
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
    pair result = compare(files.path, NULL, NULL);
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
        pair spheres = compare(path, NULL, NULL);
        bench_report(run, "geometry-spheres", "ms", spheres.ours, spheres.peer, "Assimp");
        bench_report(run, "geometry", "ms", spheres.ours + nodes.ours, spheres.peer + nodes.peer, "Assimp");
    }
}

static void run_textured(const bench_run* run) {
    char path[1024];
    if (!bench_data_path(path, sizeof path, "gltf/FlightHelmet/glTF/FlightHelmet.gltf")) {
        return;
    }
    khora_pool* pool = khora_pool_create(&(khora_pool_desc){.threads = 2}, NULL);
    bench_require(pool != NULL, "a pool");
    pair serial = compare(path, pool, NULL);
    bench_report(run, "textured", "ms", serial.ours, serial.peer, "Assimp, then libpng");
    pair both = compare(path, pool, pool);
    bench_report(run, "textured-threaded-peer", "ms", both.ours, both.peer, "Assimp, then libpng on our pool");
    khora_pool_destroy(pool);
}

// The most memory that the process has held since the last call, in megabytes.
static double take_peak_memory(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    FILE* control = fopen("/proc/self/clear_refs", "w");
    bench_require(control != NULL && fputs("5", control) >= 0 && fclose(control) == 0, "the peak can be reset");
    return (double)usage.ru_maxrss / 1024;
}

// Ours is the large scene's cost over ten, and the peer is the small scene's.
static void run_scaling(const bench_run* run, const char* name, scene_size size) {
    scene_files files[] = {write_scene(size), write_scene((scene_size){10 * size.nodes, 10 * size.meshes, size.grid})};
    double ms[2][SCALING_ROUNDS];
    double megabytes[2][SCALING_ROUNDS];
    for (int turn = 0; turn < 2 * SCALING_ROUNDS; turn++) {
        return_memory();
        take_peak_memory();
        double before = take_peak_memory();
        ms[turn % 2][turn / 2] = load_with_khora(files[turn % 2].path, NULL).ms;
        megabytes[turn % 2][turn / 2] = take_peak_memory() - before;
    }
    remove_scene(&files[0]);
    remove_scene(&files[1]);
    char label[64];
    snprintf(label, sizeof label, "10x-%s-time", name);
    bench_report(run, label, "ms", bench_median(ms[1], SCALING_ROUNDS) / 10, bench_median(ms[0], SCALING_ROUNDS),
                 "a tenth of the input");
    snprintf(label, sizeof label, "10x-%s-memory", name);
    bench_report(run, label, "MB", bench_median(megabytes[1], SCALING_ROUNDS) / 10,
                 bench_median(megabytes[0], SCALING_ROUNDS), "a tenth of the input");
}

int main(int argument_count, char** arguments) {
    bench_run run = {"gltf", argument_count, arguments};
    if (bench_wants(&run, "geometry")) {
        run_geometry(&run);
    }
    if (bench_wants(&run, "textured")) {
        run_textured(&run);
    }
    if (bench_wants(&run, "10x")) {
        run_scaling(&run, "nodes", many_nodes);
        run_scaling(&run, "vertices", many_vertices);
    }
    if (strcmp(bench_option(&run, "--case", ""), "stream") == 0) {
        run_stream(&run);
    }
    return 0;
}
