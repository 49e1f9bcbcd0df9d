enable_language(CXX)

add_library(bench-support STATIC support/support.c)
khora_configure_target(bench-support)
target_include_directories(bench-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench-support PUBLIC khora-core)
target_compile_definitions(bench-support PRIVATE KHORA_DEFAULT_TEST_DATA="${PROJECT_SOURCE_DIR}/../shared/data")

# Each folder builds the program bench-FOLDER. Its peers.txt lists the conda-forge packages of its peers.
foreach(benchmark ${KHORA_BENCHMARKS})
    add_subdirectory(${benchmark})
endforeach()
