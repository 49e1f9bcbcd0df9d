khora_use_library(khora-engine wgpu_native HEADER webgpu.h PUBLIC)

target_sources(khora-engine PRIVATE
    bindings.c commands.c device.c faults.c frames.c output.c pipeline_build.c pipelines.c resources.c shaders.c timers.c)
khora_embed_shaders(khora-engine gpu numbers.wgsl screen.wgsl)
