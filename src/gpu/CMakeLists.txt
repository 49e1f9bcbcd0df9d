find_path(WEBGPU_INCLUDE_DIR webgpu.h PATH_SUFFIXES webgpu REQUIRED)
find_library(WGPU_LIBRARY wgpu_native REQUIRED)
target_include_directories(khora-engine SYSTEM PUBLIC $<BUILD_INTERFACE:${WEBGPU_INCLUDE_DIR}>)
target_link_libraries(khora-engine PUBLIC ${WGPU_LIBRARY})

target_sources(khora-engine PRIVATE
    bindings.c commands.c device.c faults.c frames.c output.c pipeline_build.c pipelines.c resources.c shaders.c timers.c)
khora_embed_shaders(khora-engine gpu screen.wgsl)
