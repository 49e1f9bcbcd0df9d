// Generated glTF scenes, in a temporary folder.
#pragma once

typedef struct scene_size {
    int nodes;
    int meshes;
    int grid;      // Each mesh is this many vertices square, with normals and texture coordinates.
    int children;  // Of each node. Default 8; 1 makes a chain.
    int materials; // The meshes take turns with them, as they do with the images.
    int images;    // All name one PNG file of 1,024 pixels square, which a loader decodes for each.
    int clips;     // Each moves and turns every node but the first, with 30 keys.
    bool skinned;  // Only the first node has a mesh, and the others are its joints.
} scene_size;

typedef struct scene_files {
    char folder[256];
    char path[300];
} scene_files;

// A tree of named nodes, all with a transform and a mesh.
scene_files write_scene(scene_size size);

// Removes the folder, with whatever else has been put in it.
void remove_scene(const scene_files* files);
