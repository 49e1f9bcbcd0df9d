khora_add_test(world SOURCES world_test.c LIBRARIES khora-engine LABELS threads)
khora_add_test(world-model SOURCES model_test.c LIBRARIES khora-engine)
