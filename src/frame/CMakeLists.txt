target_sources(khora-core PRIVATE
    agent_entry.c call.c dependencies.c dispatch.c frame_context.c hooks.c lane_instance.c lane_run.c phases.c plan.c
    pool_wait.c pool_work.c pool_workers.c roster.c schedule.c sharing.c slot_table.c store.c timeline.c tracing.c)
