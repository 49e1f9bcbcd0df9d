target_sources(khora-engine PRIVATE atlas.c cascades.c local_views.c plan.c shadow_agent.c shadow_pass.c
    sharpening.c turns.c)
