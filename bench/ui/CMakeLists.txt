khora_add_program(bench-ui SOURCES main.c LIBRARIES bench-support khora-engine)
