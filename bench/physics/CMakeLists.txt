add_library(bench-physics-peer OBJECT peer.cpp)
khora_configure_target(bench-physics-peer)
target_include_directories(bench-physics-peer PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(bench-physics-peer PRIVATE khora-jolt-settings)

khora_add_program(bench-physics SOURCES main.c LIBRARIES bench-physics-peer bench-support khora-engine)
