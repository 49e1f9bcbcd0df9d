khora_add_test(animation SOURCES animation_test.c sampling_test.c stage.c LIBRARIES khora-engine LABELS threads)
khora_add_test(animation-drawn SOURCES drawn_test.c stage.c LIBRARIES khora-engine LABELS gpu)
