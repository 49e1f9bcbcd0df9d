khora_add_program(bench-telemetry SOURCES main.c ../adapt/rig.c LIBRARIES bench-support khora-telemetry)
khora_import_library(jansson jansson.h)
target_link_libraries(bench-telemetry PRIVATE khora-import::jansson)
