khora_add_test(gpu SOURCES gpu_test.c LIBRARIES khora-engine LABELS gpu)
