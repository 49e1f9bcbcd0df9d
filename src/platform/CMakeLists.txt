khora_use_library(khora-engine SDL3 PACKAGE SDL3 TARGET SDL3::SDL3)
target_sources(khora-engine PRIVATE audio_device.c gamepads.c input_file.c input_queue.c input_state.c window.c)
