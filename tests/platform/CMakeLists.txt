khora_add_test(input SOURCES input.c LIBRARIES khora-engine)
