# Every build compiles the harness, so that it stays in step with the API. Only `./dev fuzz` links it.
add_library(fuzz-harness OBJECT fuzz.c ../assets/promises.c)
khora_configure_target(fuzz-harness)
target_include_directories(fuzz-harness PRIVATE ..)
target_link_libraries(fuzz-harness PUBLIC khora-engine)

if(KHORA_SANITIZE MATCHES fuzzer-no-link)
    khora_add_program(fuzz LIBRARIES fuzz-harness)
    target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
