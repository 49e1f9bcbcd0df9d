find_package(SDL3 REQUIRED CONFIG)
target_sources(khora-engine PRIVATE gamepads.c input_file.c input_queue.c input_state.c window.c)
target_link_libraries(khora-engine PRIVATE SDL3::SDL3)
