add_library(test-trace STATIC trace_check.c)
khora_configure_target(test-trace)
target_link_libraries(test-trace PUBLIC test-support khora-import::jansson)

khora_add_test(telemetry LABELS threads LIBRARIES khora-telemetry test-trace SOURCES
    game.c json_test.c log_test.c main.c report_test.c summary_test.c trace_test.c
    ${PROJECT_SOURCE_DIR}/bench/adapt/rig.c)
target_include_directories(test-telemetry PRIVATE ${PROJECT_SOURCE_DIR}/bench/adapt)
