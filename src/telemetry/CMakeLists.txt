khora_add_library(telemetry)
target_sources(khora-telemetry PRIVATE
    accuracy.c catalogue.c cost_cache.c diagnosis.c log_reader.c log_writer.c output.c page.c replacement.c replay.c
    report.c scanner.c spool.c statistics.c trace_writer.c)
target_link_libraries(khora-telemetry PUBLIC khora-core PRIVATE Threads::Threads)
khora_use_library(khora-telemetry jansson HEADER jansson.h)
