khora_add_test(pixels
    SOURCES brdf_test.c environment_test.c lanes_test.c main.c reference.c shadow_test.c stage.c
    LIBRARIES khora-engine
    LABELS gpu)
