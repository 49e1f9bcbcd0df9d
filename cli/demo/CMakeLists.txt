# A library, so that a benchmark can run the same tour.
add_library(khora-demo STATIC buildings.c collapse.c crowd.c dancer.c demo.c glows.c land.c palette.c sculpture.c sounds.c tour.c town.c)
khora_configure_target(khora-demo)
target_include_directories(khora-demo PUBLIC ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(khora-demo PUBLIC khora-engine)
