khora_add_test(audio SOURCES file_test.c main.c mix_test.c runtime_test.c LIBRARIES khora-engine LABELS threads)
