khora_add_library(telemetry)
target_sources(khora-telemetry PRIVATE cost_cache.c log_format.c log_writer.c replay.c statistics.c)
target_link_libraries(khora-telemetry PUBLIC khora-core PRIVATE Threads::Threads)
khora_use_library(khora-telemetry jansson HEADER jansson.h)
