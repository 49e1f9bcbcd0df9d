khora_add_test(gpu SOURCES gpu_test.c LIBRARIES khora-engine LABELS gpu threads)
# The drivers are not instrumented, so ThreadSanitizer would miss the atomics that order their work.
set_property(TEST gpu APPEND PROPERTY ENVIRONMENT TSAN_OPTIONS=ignore_noninstrumented_modules=1)

find_library(KHORA_LAVAPIPE vulkan_lvp)
if(KHORA_LAVAPIPE AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    add_library(faulty-driver SHARED faulty_driver.c)
    khora_configure_target(faulty-driver)
    target_compile_definitions(faulty-driver PRIVATE REAL_DRIVER="${KHORA_LAVAPIPE}")
    target_link_libraries(faulty-driver PRIVATE ${CMAKE_DL_LIBS})
    set(manifest ${CMAKE_CURRENT_BINARY_DIR}/faulty_driver.json)
    file(GENERATE OUTPUT ${manifest} CONTENT [[
{"file_format_version": "1.0.0", "ICD": {"library_path": "$<TARGET_FILE:faulty-driver>", "api_version": "1.3.0"}}
]])

    khora_add_test(gpu-faults SOURCES faults_test.c LIBRARIES khora-engine faulty-driver LABELS gpu)
    target_compile_definitions(test-gpu-faults PRIVATE FAULTY_DRIVER_MANIFEST="${manifest}")
    # wgpu cannot free all of a device that it has lost. The test counts our own allocations instead.
    set_property(TEST gpu-faults APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)

    find_program(KHORA_XVFB_RUN xvfb-run)
    if(KHORA_XVFB_RUN)
        # A server that resets after each engine would refuse the next for a moment.
        add_test(NAME gpu-window-faults COMMAND ${KHORA_XVFB_RUN} -a -s "-screen 0 640x480x24 -noreset"
            $<TARGET_FILE:test-gpu-faults> --window)
        set_tests_properties(gpu-window-faults PROPERTIES LABELS gpu TIMEOUT 300 ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
    endif()
endif()
