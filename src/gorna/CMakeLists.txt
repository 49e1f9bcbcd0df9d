target_sources(khora-core PRIVATE
    # Around the arbiter: clocks, threads, hooks and the public functions.
    controller.c controls.c cost_bytes.c dcc.c negotiation.c pacing.c replayer.c reports.c sensors.c
    # The arbiter, a pure function of its inputs.
    inputs.c members.c frames.c records.c heuristics.c gpu_watch.c
    # Learning.
    costs.c counters.c fit.c forecast.c guesses.c tracker.c
    # Choosing.
    chooser.c items.c reasons.c solver.c trials.c)
