khora_add_test(frame LABELS threads LIBRARIES Threads::Threads SOURCES
    fixture.c main.c test_frame_context.c test_lanes.c test_pool.c test_properties.c test_registration.c
    test_scheduling.c test_slots.c test_stock_agent.c test_time.c test_tracing.c)
