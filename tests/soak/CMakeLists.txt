khora_add_test(soak LABELS gpu LIBRARIES khora-engine khora-telemetry Threads::Threads SOURCES
    faults.c files.c main.c meter.c population.c soak.c steering.c)
target_compile_definitions(test-soak PRIVATE
    KHORA_SOURCES="${PROJECT_SOURCE_DIR}/src" KHORA_DEFAULT_TEST_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
