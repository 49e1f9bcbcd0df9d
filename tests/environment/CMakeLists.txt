khora_add_test(environment SOURCES environment_test.c LIBRARIES khora-engine)
