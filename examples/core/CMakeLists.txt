# Programs that need only the core.
khora_add_program(example-smallest SOURCES smallest.c LIBRARIES khora::core)
khora_add_program(example-hand-written-agent SOURCES hand_written_agent.c LIBRARIES khora::core)

enable_language(CXX)
add_library(example-plugin SHARED plugin.cpp)
khora_configure_target(example-plugin)
set_target_properties(example-plugin PROPERTIES DEFINE_SYMBOL KHORA_BUILDING_DLL)
target_link_libraries(example-plugin PRIVATE khora::core)
khora_add_program(example-plugin-host SOURCES plugin_host.c LIBRARIES khora::core example-plugin)

find_package(SDL3 QUIET)
if(SDL3_FOUND)
    khora_add_program(example-sdl-loop SOURCES sdl_loop.c LIBRARIES khora::core SDL3::SDL3)
endif()

if(KHORA_TESTS)
    add_test(NAME example-smallest COMMAND example-smallest)
    add_test(NAME example-plugin COMMAND example-plugin-host)
    # Pi squared, and the count of primes.
    set_tests_properties(example-smallest PROPERTIES PASS_REGULAR_EXPRESSION "frame 119: 9\\.869[56]")
    set_tests_properties(example-plugin PROPERTIES PASS_REGULAR_EXPRESSION "^78498 primes")
endif()
