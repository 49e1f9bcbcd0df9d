khora_add_test(render
    SOURCES canvas.c effects_test.c geometry_test.c lanes_test.c main.c materials_test.c scene_test.c
    LIBRARIES khora-engine
    LABELS gpu threads)
set_property(TEST render APPEND PROPERTY ENVIRONMENT TSAN_OPTIONS=ignore_noninstrumented_modules=1) # As for "gpu".
