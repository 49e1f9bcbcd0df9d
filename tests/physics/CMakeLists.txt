khora_add_test(physics
    SOURCES adaptation.c characters.c contacts.c edits.c faults.c joints.c main.c models.c motion.c scene.c shapes.c
    LIBRARIES khora-engine LABELS threads)

# Runs the tests' program as on a processor from before AVX2, where QEMU is there to pretend.
find_program(KHORA_QEMU qemu-x86_64)
get_target_property(jolt_definitions khora-jolt-settings INTERFACE_COMPILE_DEFINITIONS)
if(KHORA_QEMU AND "JPH_USE_AVX2" IN_LIST jolt_definitions AND NOT KHORA_SANITIZE)
    add_test(NAME physics-old-processor COMMAND ${KHORA_QEMU} -cpu Nehalem $<TARGET_FILE:test-physics>)
    set_tests_properties(physics-old-processor PROPERTIES
        PASS_REGULAR_EXPRESSION "this processor lacks AVX2" FAIL_REGULAR_EXPRESSION "Illegal instruction")
endif()
