add_library(gorna-stage STATIC stage.c ${PROJECT_SOURCE_DIR}/bench/adapt/rig.c)
khora_configure_target(gorna-stage)
target_include_directories(gorna-stage PUBLIC ${PROJECT_SOURCE_DIR}/bench/adapt)
target_link_libraries(gorna-stage PUBLIC test-support)

# The solver is private to the core, so its test compiles it again.
khora_add_test(gorna LIBRARIES gorna-stage SOURCES
    main.c adaptation_test.c controls_test.c gpu_test.c pacing_test.c sensors_test.c solver_test.c
    ${PROJECT_SOURCE_DIR}/src/gorna/solver.c)

# Only these start a thread.
khora_add_test(gorna-dcc SOURCES dcc_test.c LIBRARIES gorna-stage LABELS threads)
