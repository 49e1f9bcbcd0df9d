# What the simulated and the live benchmark share.
include_guard(GLOBAL)
set(sources chart.c frontier.c references.c rig.c rivals.c script.c)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
add_library(bench-contest STATIC ${sources})
khora_configure_target(bench-contest)
target_link_libraries(bench-contest PUBLIC bench-support)
