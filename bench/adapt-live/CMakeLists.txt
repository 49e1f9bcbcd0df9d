include(../adapt/contest.cmake)
khora_add_program(bench-adapt-live
    SOURCES main.c survey.c timeline.c tour.c
    LIBRARIES bench-contest khora-demo khora-telemetry)
target_compile_definitions(bench-adapt-live PRIVATE DEFAULT_CHART="${PROJECT_BINARY_DIR}/adapt-live.svg")
