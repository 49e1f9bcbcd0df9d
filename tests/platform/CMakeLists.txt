find_package(SDL3 REQUIRED CONFIG)
khora_add_test(input SOURCES input.c LIBRARIES khora-engine)
khora_add_test(gamepads SOURCES gamepads.c ${PROJECT_SOURCE_DIR}/src/platform/gamepads.c LIBRARIES khora-engine SDL3::SDL3)
