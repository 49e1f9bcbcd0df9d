include(contest.cmake)
khora_add_program(bench-adapt SOURCES choice_time.c main.c scenario.c LIBRARIES bench-contest)
target_compile_definitions(bench-adapt PRIVATE DEFAULT_CHART="${PROJECT_BINARY_DIR}/adapt.svg")
