target_sources(khora-engine PRIVATE engine.c frames.c picture.c shortcuts.c)
