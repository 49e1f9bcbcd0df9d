// Loading, spawning, destroying and unloading models.
#include "scale.h"

#include <glob.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

static void load_and_unload(trial* t, scene_size size) {
    stage s = open_stage(t);
    scene_files files = write_scene(size);
    malloc_trim(0);
    begin_step(t);
    khora_asset model = load_model(&s, files.path);
    end_step(t, "load", 1);
    khora_model_counts counts = khora_model_get(s.assets, model)->counts;
    bench_require((int)counts.nodes == size.nodes && (int)counts.meshes == size.meshes &&
                      (int)counts.materials == size.materials && (int)counts.images == size.images &&
                      (int)counts.animations == size.clips,
                  "all of the file is loaded");
    if (size.nodes == t->count) {
        khora_entity root = spawn_at(&s, model, (khora_vec3){});
        run_frames(&s, 1);
        end_step(t, "spawn", 1);
        bench_require((int)khora_entity_count(s.world) == size.nodes + 1, "every node is spawned");
        khora_entity_destroy(s.world, root);
        run_frames(&s, 1);
        end_step(t, "destroy", 1);
    }
    khora_asset_release(s.assets, model);
    end_step(t, "unload", 1);
    bench_require(!khora_asset_is_valid(s.assets, model), "the model is freed");
    remove_scene(&files);
}

static void run_nodes(trial* t) {
    load_and_unload(t, (scene_size){.nodes = t->count, .meshes = 10, .grid = 4, .children = 3});
}

static void run_meshes(trial* t) {
    load_and_unload(t, (scene_size){.nodes = 1, .meshes = t->count, .grid = 5});
}

static void run_vertices(trial* t) {
    load_and_unload(t, (scene_size){.nodes = 1, .meshes = t->count / 40000, .grid = 200});
}

static void run_materials(trial* t) {
    load_and_unload(t, (scene_size){.nodes = 1, .meshes = 1, .grid = 2, .materials = t->count});
}

static void run_images(trial* t) {
    load_and_unload(t, (scene_size){.nodes = 1, .meshes = 1, .grid = 2, .materials = t->count, .images = t->count});
}

static void run_clips(trial* t) {
    load_and_unload(t, (scene_size){.nodes = 66, .meshes = 1, .grid = 100, .clips = t->count, .skinned = true});
}

// Each file is asked for in the background, and ten copies wait for it.
static void run_requests(trial* t) {
    stage s = open_stage(t);
    scene_files files = write_scene((scene_size){.nodes = 5, .meshes = 2, .grid = 10, .materials = 2});
    char path[400];
    for (int i = 0; i < t->count; i++) {
        snprintf(path, sizeof path, "%s/%d.gltf", files.folder, i);
        bench_require(link(files.path, path) == 0, "the scene gets another name");
    }
    begin_step(t);
    for (int i = 0; i < t->count; i++) {
        snprintf(path, sizeof path, "%s/%d.gltf", files.folder, i);
        khora_asset model = khora_model_request(s.assets, path, nullptr);
        for (int copy = 0; copy < 10; copy++) {
            spawn_at(&s, model, (khora_vec3){});
        }
    }
    while ((int)khora_entity_count(s.world) < 60 * t->count) {
        run_frames(&s, 1);
    }
    end_step(t, "until spawned", 1);
    time_frames(t, &s, "idle frame", 30);
    remove_scene(&files);
}

// Each copy of the files goes into a store of its own, since one store would share them.
static void load_real(trial* t, const char* folder, const char* pattern) {
    char root[2048];
    if (!bench_data_path(root, sizeof root, folder)) {
        return;
    }
    char wanted[4096];
    snprintf(wanted, sizeof wanted, "%s/%s", root, pattern);
    glob_t found;
    bench_require(glob(wanted, 0, nullptr, &found) == 0, wanted);
    stage s = open_stage(t);
    begin_step(t);
    for (int copy = 0; copy < t->count; copy++) {
        s.assets = khora_assets_create(nullptr, nullptr);
        for (size_t i = 0; i < found.gl_pathc; i++) {
            load_model(&s, found.gl_pathv[i]);
        }
    }
    end_step(t, "load", 1);
    globfree(&found);
}

static void run_game_files(trial* t) {
    load_real(t, "game", "*/models/*.glb");
}

static void run_interiors(trial* t) {
    load_real(t, "interiors", "*/*/*.glb");
}

static void run_props(trial* t) {
    stage s = open_stage(t);
    khora_asset model = load_generated(&s, (scene_size){.nodes = 12, .meshes = 3, .grid = 4, .children = 2});
    khora_entity* roots = make_entity_list(t->count);
    begin_step(t);
    for (int i = 0; i < t->count; i++) {
        roots[i] = spawn_at(&s, model, place_in_square(i, t->count, 3, 0));
    }
    run_frames(&s, 1);
    end_step(t, "spawn", 1);
    time_frames(t, &s, "idle frame", 30);
    for (int i = 0; i < t->count; i++) {
        bench_require(khora_find_descendant(s.world, roots[i], "node 9").index != 0, "the part is found");
    }
    end_step(t, "find a part of each", 1);
    for (int i = 0; i < t->count; i++) {
        khora_entity_destroy(s.world, roots[i]);
    }
    run_frames(&s, 1);
    end_step(t, "destroy", 1);
    bench_require(khora_entity_count(s.world) == 0, "nothing is left");
}

const scale_case loading_cases[] = {
    {"nodes", 20000, "nodes in a file", run_nodes},
    {"meshes", 2000, "small meshes in a file", run_meshes},
    {"vertices", 400000, "vertices in a file", run_vertices},
    {"materials", 2000, "materials in a file", run_materials},
    {"images", 6, "PNG images of 1,024 pixels square", run_images},
    {"clips", 30, "clips for 65 joints", run_clips},
    {"requests", 200, "files in the background, with 10 copies of each", run_requests},
    {"game-files", 1, "copy of the small models of two games", run_game_files},
    {"interiors", 1, "copy of two furnished interiors", run_interiors},
    {"props", 2000, "copies of a model of 12 nodes", run_props},
    {0},
};
