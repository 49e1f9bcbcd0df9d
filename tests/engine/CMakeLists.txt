khora_add_test(engine SOURCES engine.c LIBRARIES khora-engine LABELS gpu)
