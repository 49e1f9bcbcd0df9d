khora_use_library(khora-engine wgpu_native HEADER webgpu.h PUBLIC)

target_sources(khora-engine PRIVATE
    bindings.c commands.c device.c faults.c frames.c guard.c output.c pipeline_build.c pipelines.c readback.c resources.c
    shaders.c timers.c warming.c)
target_link_libraries(khora-engine PRIVATE Threads::Threads)
khora_embed_shaders(khora-engine gpu numbers.wgsl screen.wgsl)
