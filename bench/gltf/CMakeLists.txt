find_package(assimp REQUIRED)
khora_import_library(png png.h)
khora_add_program(bench-gltf
    SOURCES main.c loaders.c scene.c stream.c
    LIBRARIES bench-support khora-engine assimp::assimp khora-import::png)
