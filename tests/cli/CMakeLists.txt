add_library(test-program STATIC program.c)
khora_configure_target(test-program)
target_link_libraries(test-program PUBLIC test-support khora-engine khora-import::jansson)
target_compile_definitions(test-program PRIVATE KHORA_PROGRAM="$<TARGET_FILE:khora>")
add_dependencies(test-program khora)

khora_add_test(cli SOURCES commands.c LIBRARIES test-program test-trace LABELS gpu)
khora_add_test(window SOURCES window.c LIBRARIES test-program test-inspector-reader khora-telemetry LABELS gpu)
# SDL unloads the X libraries, whose tables then seem to have leaked. The test counts our own allocations instead.
set_property(TEST window APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
