// Generated glTF scenes, in a temporary folder.
#pragma once

typedef struct scene_size {
    int nodes;
    int meshes;
    int grid; // Each mesh is this many vertices square, with normals and texture coordinates.
} scene_size;

typedef struct scene_files {
    char folder[256];
    char path[300];
    char buffer[300];
} scene_files;

// A tree of named nodes, eight children to each, all with a transform and a mesh.
scene_files write_scene(scene_size size);

void remove_scene(const scene_files* files);
