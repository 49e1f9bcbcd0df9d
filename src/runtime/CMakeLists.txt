target_sources(khora-core PRIVATE frame_loop.c registration.c runtime.c stock_agent.c)
