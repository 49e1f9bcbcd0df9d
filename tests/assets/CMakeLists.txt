find_package(meshoptimizer REQUIRED CONFIG)
khora_import_library(png png.h)
khora_import_library(turbojpeg turbojpeg.h)
khora_import_library(webp webp/encode.h)

add_library(assets-fixture OBJECT fixture.c promises.c)
khora_configure_target(assets-fixture)
target_link_libraries(assets-fixture PUBLIC test-support khora-engine)

khora_add_test(assets
    SOURCES main.c file_test.c geometry_test.c image_test.c material_test.c refusal_test.c sample_test.c scene_test.c
            store_test.c
    LIBRARIES assets-fixture meshoptimizer::meshoptimizer khora-import::png khora-import::turbojpeg khora-import::webp)
target_compile_definitions(test-assets PRIVATE KHORA_FUZZ_SEEDS="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds")

khora_add_test(assets-agent SOURCES agent_test.c LIBRARIES assets-fixture LABELS threads)
