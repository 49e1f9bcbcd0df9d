target_sources(khora-engine PRIVATE
    agents_page.c built_in_fields.c chart.c components.c controls_page.c entity_tree.c history.c inspector.c load.c
    memory_page.c panels.c routing.c stream.c threads_page.c world_page.c)
khora_embed_shaders(khora-engine inspector load.wgsl)
