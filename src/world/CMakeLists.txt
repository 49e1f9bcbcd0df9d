target_sources(khora-engine PRIVATE
    camera.c commands.c entity.c hierarchy.c light.c map.c names.c query.c table.c transform.c watch.c world.c)
