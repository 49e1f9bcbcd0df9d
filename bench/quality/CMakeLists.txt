khora_add_program(bench-quality SOURCES levers.c main.c scenes.c similarity.c LIBRARIES bench-support khora-engine)
target_compile_definitions(bench-quality PRIVATE BENCH_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
