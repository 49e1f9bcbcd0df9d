#include "meter.h"

#include <glob.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

// How far a measure may rise with no leak: the strategies that ran, and so what was cached, depend on timing.
static const struct {
    const char* name;
    long noise;
} measures[SOAK_MEASURES] = {
    [SOAK_ALLOCATIONS] = {"allocations", 8},
    [SOAK_BYTES] = {"bytes", 1 << 18},
    [SOAK_GPU_OBJECTS] = {"GPU objects", 8},
    [SOAK_RESIDENT_BYTES] = {"resident bytes", 32 << 20},
    [SOAK_OPEN_FILES] = {"open files", 2},
    [SOAK_THREADS] = {"threads", 4}, // Mesa starts some for its shader cache, as it needs them.
};

static void* allocate(void* context, size_t size, size_t alignment) {
    soak_meter* meter = context;
    void* memory = nullptr;
    if (posix_memalign(&memory, alignment > sizeof memory ? alignment : sizeof memory, size) == 0) {
        meter->allocations++;
        meter->bytes += (long)malloc_usable_size(memory);
    }
    return memory;
}

static void release(void* context, void* memory) {
    soak_meter* meter = context;
    meter->allocations--;
    meter->bytes -= (long)malloc_usable_size(memory);
    free(memory);
}

khora_allocator soak_meter_hooks(soak_meter* meter) {
    return (khora_allocator){allocate, release, meter};
}

static long count_files(const char* pattern) {
    glob_t found = {};
    glob(pattern, GLOB_NOSORT, nullptr, &found);
    long count = (long)found.gl_pathc;
    globfree(&found);
    return count;
}

static long resident_bytes() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return 0; // A sanitizer keeps what was freed, and its own history.
#else
    malloc_trim(0);
    return (long)khora_resident_memory();
#endif
}

soak_level soak_read_level(const soak_meter* meter, size_t gpu_objects) {
    return (soak_level){{meter->allocations, meter->bytes, (long)gpu_objects, resident_bytes(),
                         count_files("/proc/self/fd/*"), count_files("/proc/self/task/*")}};
}

soak_level soak_higher_level(soak_level a, soak_level b) {
    for (int i = 0; i < SOAK_MEASURES; i++) {
        a.of[i] = a.of[i] > b.of[i] ? a.of[i] : b.of[i];
    }
    return a;
}

void soak_print_level(const char* label, soak_level level) {
    flockfile(stdout);
    printf("%s", label);
    for (int i = 0; i < SOAK_MEASURES; i++) {
        printf("%s %ld %s", i > 0 ? "," : ":", level.of[i], measures[i].name);
    }
    printf("\n");
    funlockfile(stdout);
}

const char* soak_find_growth(soak_level before, soak_level after, int count) {
    for (int i = 0; i < count; i++) {
        if (after.of[i] > before.of[i] + measures[i].noise) {
            return measures[i].name;
        }
    }
    return nullptr;
}
