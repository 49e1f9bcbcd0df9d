add_subdirectory(demo)

khora_add_program(khora
    SOURCES controls.c costs.c info.c live.c logs.c main.c options.c outputs.c render.c stage.c summary.c
    LIBRARIES khora-demo khora-engine khora-telemetry)
