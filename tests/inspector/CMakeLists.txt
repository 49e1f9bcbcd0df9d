add_library(test-inspector-reader STATIC reader.c)
khora_configure_target(test-inspector-reader)
target_link_libraries(test-inspector-reader PUBLIC test-support khora-engine)

khora_add_test(inspector SOURCES controls_test.c main.c routing_test.c user.c world_test.c
    LIBRARIES test-inspector-reader LABELS gpu)
