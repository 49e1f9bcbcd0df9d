// What an engine holds, and whether that has grown.
#pragma once

#include <khora/base.h>

#include <stdatomic.h>

typedef struct soak_meter {
    atomic_long allocations; // Not yet released.
    atomic_long bytes;
} soak_meter;

khora_allocator soak_meter_hooks(soak_meter* meter);

typedef enum soak_measure {
    SOAK_ALLOCATIONS,
    SOAK_BYTES,
    SOAK_GPU_OBJECTS,
    SOAK_RESIDENT_BYTES,
    SOAK_OPEN_FILES,
    SOAK_THREADS,
    SOAK_MEASURES,
} soak_measure;

typedef struct soak_level {
    long of[SOAK_MEASURES];
} soak_level;

// The last three measures are the whole process's.
soak_level soak_read_level(const soak_meter* meter, size_t gpu_objects);

// Each measure's larger value.
soak_level soak_higher_level(soak_level a, soak_level b);

void soak_print_level(const char* label, soak_level level);

// The name of the first of `count` measures that has risen by more than its noise, or null.
const char* soak_find_growth(soak_level before, soak_level after, int count);
