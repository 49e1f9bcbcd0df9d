khora_add_test(base SOURCES test_base.c)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    khora_add_test(cpu-quota SOURCES test_cpu_quota.c ${PROJECT_SOURCE_DIR}/src/base/cpu_quota.c)
endif()
