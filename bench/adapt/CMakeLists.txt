khora_add_program(bench-adapt
    SOURCES chart.c choice_time.c main.c references.c rig.c rivals.c scenario.c
    LIBRARIES bench-support)
target_compile_definitions(bench-adapt PRIVATE DEFAULT_CHART="${PROJECT_BINARY_DIR}/adapt.svg")
