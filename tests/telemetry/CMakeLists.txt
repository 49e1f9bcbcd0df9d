khora_add_test(telemetry LABELS threads
    SOURCES telemetry_test.c ${PROJECT_SOURCE_DIR}/bench/adapt/rig.c
    LIBRARIES khora-telemetry khora-import::jansson)
target_include_directories(test-telemetry PRIVATE ${PROJECT_SOURCE_DIR}/bench/adapt)
