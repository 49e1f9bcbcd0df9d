add_library(test-program STATIC program.c)
khora_configure_target(test-program)
target_link_libraries(test-program PUBLIC test-support khora-engine khora-import::jansson)
target_compile_definitions(test-program PRIVATE KHORA_PROGRAM="$<TARGET_FILE:khora>")
add_dependencies(test-program khora)

khora_add_test(cli SOURCES commands.c LIBRARIES test-program LABELS gpu)
khora_add_test(window SOURCES window.c LIBRARIES test-program LABELS gpu)
