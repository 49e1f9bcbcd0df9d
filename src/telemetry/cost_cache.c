// The cost cache: a hash that names the machine, then the bytes of `khora_export_costs`, which carry their own version.
#include "telemetry/replacement.h"

#include <khora/telemetry.h>

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

constexpr int LARGEST_CACHE = 64 << 20;

// Another release may do the same work at another speed.
static uint64_t identify(const char* machine) {
    machine = machine != nullptr ? machine : "";
    int cores = khora_usable_cores();
    uint64_t hash = khora_hash(0, KHORA_VERSION, sizeof KHORA_VERSION);
    return khora_hash(khora_hash(hash, &cores, sizeof cores), machine, strlen(machine));
}

bool khora_load_cost_cache(khora_runtime* runtime, const char* path, const char* machine) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_CACHE) {
        return false;
    }
    FILE* file = fopen(path, "rb");
    if (file == nullptr) {
        return false;
    }
    const khora_allocator* allocator = khora_runtime_context(runtime)->allocator;
    char* bytes = khora_allocate_uninitialized(allocator, (size_t)status.st_size + 1, 1);
    uint64_t identity;
    bool loaded =
        bytes != nullptr && fread(&identity, sizeof identity, 1, file) == 1 && identity == identify(machine) &&
        khora_import_costs(runtime, bytes, fread(bytes, 1, (size_t)status.st_size, file), nullptr) == KHORA_OK;
    khora_release(allocator, bytes);
    fclose(file);
    return loaded;
}

typedef struct cache {
    uint64_t identity;
    char* costs;
    size_t size;
} cache;

static khora_result write_cache(void* state, khora_output* output, khora_error*) {
    const cache* saved = state;
    khora_put_bytes(output, (const char*)&saved->identity, sizeof saved->identity);
    khora_put_bytes(output, saved->costs, saved->size);
    return KHORA_OK;
}

khora_result khora_save_cost_cache(khora_runtime* runtime, const char* path, const char* machine, khora_error* error) {
    const khora_allocator* allocator = khora_runtime_context(runtime)->allocator;
    cache saved = {identify(machine), .size = khora_export_costs(runtime, nullptr, 0)};
    saved.costs = khora_allocate_uninitialized(allocator, saved.size, 1);
    if (saved.costs == nullptr) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory for the cost cache", path);
    }
    khora_export_costs(runtime, saved.costs, saved.size);
    khora_result result = khora_replace_file(path, write_cache, &saved, error);
    khora_release(allocator, saved.costs);
    return result;
}
