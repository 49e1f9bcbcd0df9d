add_library(test-screen STATIC screen.c)
khora_configure_target(test-screen)
target_link_libraries(test-screen PUBLIC test-support khora-engine)

khora_add_test(ui SOURCES drawing_test.c main.c text_test.c widgets_test.c LIBRARIES test-screen LABELS gpu)
target_compile_definitions(test-ui PRIVATE KHORA_FONT="${KHORA_FONT}")
