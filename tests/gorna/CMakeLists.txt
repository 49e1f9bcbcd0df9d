# The solver is private to the core, so its test compiles it again.
khora_add_test(gorna LABELS threads SOURCES
    main.c adaptation_test.c controls_test.c dcc_test.c gpu_test.c pacing_test.c sensors_test.c solver_test.c stage.c
    ${PROJECT_SOURCE_DIR}/bench/adapt/rig.c ${PROJECT_SOURCE_DIR}/src/gorna/solver.c)
target_include_directories(test-gorna PRIVATE ${PROJECT_SOURCE_DIR}/bench/adapt)
