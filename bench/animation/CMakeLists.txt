khora_add_program(bench-animation SOURCES main.c LIBRARIES bench-support khora-engine)
