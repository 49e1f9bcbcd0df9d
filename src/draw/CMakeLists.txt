target_sources(khora-engine PRIVATE
    batch.c cull.c detail.c draw.c drawing.c images.c kinds.c materials.c meshes.c mipmaps.c mirror.c
    objects.c panes.c placement.c scene.c sort.c techniques.c)
khora_embed_shaders(khora-engine draw
    deform.wgsl depth.wgsl geometry.wgsl material.wgsl mipmap.wgsl object.wgsl scatter.wgsl surface.wgsl
    thin.wgsl view.wgsl)
