// Refuses a processor that lacks the instructions for which Jolt was compiled.
#include "physics/simulation.h"

#if defined(KHORA_JOLT_USES_AVX2) && defined(__x86_64__) && defined(__GLIBC__)

#include <sys/syscall.h>

// Jolt's library uses them as soon as it is loaded, before any constructor of ours could run. But the loader calls the
// resolver of an indirect function earlier still, while it relocates. Neither the C library nor a sanitizer can be
// relied on by then.
#define AT_LOAD [[gnu::no_sanitize("address", "thread", "undefined"), gnu::no_stack_protector]]

static khora_result accept_processor(khora_error*) {
    return KHORA_OK;
}

AT_LOAD static void call_system(long number, long first, const void* second, size_t third) {
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
}

typedef khora_result processor_check(khora_error* error);

AT_LOAD [[gnu::used]] static processor_check* check_at_load() {
    static const char message[] = "khora: this processor lacks AVX2, which the Jolt physics library was built for. "
                                  "Build Jolt with -DUSE_AVX2=OFF -DUSE_AVX=OFF, and then Khora against it.\n";
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi")) {
        call_system(SYS_write, 2, message, sizeof message - 1);
        call_system(SYS_exit_group, 1, nullptr, 0);
    }
    return accept_processor;
}

[[gnu::ifunc("check_at_load")]] khora_result khora_check_processor(khora_error* error);

#else

khora_result khora_check_processor([[maybe_unused]] khora_error* error) {
#if defined(KHORA_JOLT_USES_AVX2) && defined(__GNUC__)
    if (!__builtin_cpu_supports("avx2")) {
        return khora_fail(error, KHORA_ERROR_UNSUPPORTED, "this processor lacks AVX2, which Jolt was built for");
    }
#endif
    return KHORA_OK;
}

#endif
