find_package(cmocka REQUIRED)

add_library(test-support STATIC support/files.c support/support.c)
khora_configure_target(test-support)
target_include_directories(test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test-support PUBLIC khora-core cmocka::cmocka)
target_compile_definitions(test-support PRIVATE KHORA_DEFAULT_TEST_DATA="${PROJECT_SOURCE_DIR}/../shared/data")

add_custom_target(threads-tests)

# khora_add_test(NAME SOURCES file... [LIBRARIES target...] [LABELS label...])
# The label "threads" also runs it under ThreadSanitizer; "gpu" says that it draws; "release-only" keeps it from
# the sanitizers.
function(khora_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;LABELS")
    khora_add_program(test-${name} SOURCES ${test_SOURCES} LIBRARIES test-support ${test_LIBRARIES})
    add_test(NAME ${name} COMMAND test-${name})
    set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" TIMEOUT 300)
    if(gpu IN_LIST test_LABELS)
        # Once a driver is unloaded, all that it still held would count as leaked.
        set_property(TEST ${name} PROPERTY ENVIRONMENT VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1
            "LSAN_OPTIONS=print_suppressions=0:suppressions='${PROJECT_SOURCE_DIR}/tests/support/driver-leaks.txt'")
    endif()
    if(threads IN_LIST test_LABELS)
        add_dependencies(threads-tests test-${name})
    endif()
endfunction()

khora_add_folders(base frame gorna)
if(NOT KHORA_CORE_ONLY)
    khora_add_folders(telemetry math world assets fuzz environment gpu platform)
    khora_add_folders(render shadow pixels physics audio animation ui inspector engine cli soak scripts)
endif()
