khora_add_program(bench-scale
    SOURCES main.c stage.c bodies.c commands.c crowds.c hierarchies.c levels.c loading.c voices.c ../gltf/scene.c
    LIBRARIES bench-support khora-engine)
target_compile_definitions(bench-scale PRIVATE KHORA_PROGRAM="$<TARGET_FILE:khora>")
add_dependencies(bench-scale khora)
