khora_add_program(toon SOURCES toon.c LIBRARIES khora-engine)
khora_embed_shaders(toon toon toon.wgsl)
