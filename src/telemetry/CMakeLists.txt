set(page_scripts words.js data.js causes.js view.js chart.js timeline.js lists.js summary.js main.js)
list(TRANSFORM page_scripts PREPEND page/ OUTPUT_VARIABLE page_files)
add_custom_command(OUTPUT page.c DEPENDS page/embed.cmake page/report.html page/report.css ${page_files} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=page.c "-DSCRIPTS=${page_scripts}" -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake)

khora_add_library(telemetry)
target_sources(khora-telemetry PRIVATE
    accuracy.c catalogue.c cost_cache.c diagnosis.c log_reader.c log_writer.c output.c replacement.c replay.c report.c
    scanner.c spool.c statistics.c trace_writer.c ${CMAKE_CURRENT_BINARY_DIR}/page.c)
target_link_libraries(khora-telemetry PUBLIC khora-core PRIVATE Threads::Threads)
khora_use_library(khora-telemetry jansson HEADER jansson.h)
