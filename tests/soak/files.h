// The files that a soak generates, in its own folder.
#pragma once

#include "soak.h"

typedef struct soak_path {
    char text[512];
} soak_path;

soak_path soak_path_of(const soak* run, const char* format, ...) KHORA_PRINTF(2);

// Makes the folder with every file that a load may ask for, and finds the shaders and the samples.
void soak_create_files(soak* run);
void soak_destroy_files(soak* run);

// Writes "model-NUMBER.gltf": a textured, skinned and animated flag, with some still copies.
void soak_write_model(const soak* run, int number, int copies);

// Puts a copy of one of the project's shaders in the watched folder, with `addition` at its end.
void soak_write_shader(const soak* run, const char* original, const char* addition);
