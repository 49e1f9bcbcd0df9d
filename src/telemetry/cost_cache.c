// The cost cache: a hash that names the machine, then the bytes of `khora_export_costs`, which carry their own version.
#include <khora/telemetry.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_CACHE (64 << 20)

// Another release may do the same work at another speed.
static uint64_t identify(const char* machine) {
    machine = machine != NULL ? machine : "";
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
    if (file == NULL) {
        return false;
    }
    const khora_allocator* allocator = khora_runtime_context(runtime)->allocator;
    char* bytes = khora_allocate_uninitialized(allocator, (size_t)status.st_size + 1, 1);
    uint64_t identity;
    bool loaded = bytes != NULL && fread(&identity, sizeof identity, 1, file) == 1 && identity == identify(machine) &&
                  khora_import_costs(runtime, bytes, fread(bytes, 1, (size_t)status.st_size, file), NULL) == KHORA_OK;
    khora_release(allocator, bytes);
    fclose(file);
    return loaded;
}

// Returns an `errno`, or 0.
static int replace_file(const char* path, const void* bytes, size_t size) {
    char temporary[4096];
    if (snprintf(temporary, sizeof temporary, "%s.XXXXXX", path) >= (int)sizeof temporary) {
        return ENAMETOOLONG;
    }
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        return errno;
    }
    errno = ENOSPC; // What a short write means.
    int cause = write(descriptor, bytes, size) == (ssize_t)size && fsync(descriptor) == 0 ? 0 : errno;
    close(descriptor);
    if (cause == 0 && rename(temporary, path) != 0) {
        cause = errno;
    }
    if (cause != 0) {
        unlink(temporary);
    }
    return cause;
}

khora_result khora_save_cost_cache(khora_runtime* runtime, const char* path, const char* machine, khora_error* error) {
    const khora_allocator* allocator = khora_runtime_context(runtime)->allocator;
    uint64_t identity = identify(machine);
    size_t size = khora_export_costs(runtime, NULL, 0);
    char* bytes = khora_allocate_uninitialized(allocator, sizeof identity + size, 1);
    if (bytes == NULL) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory for the cost cache", path);
    }
    memcpy(bytes, &identity, sizeof identity);
    khora_export_costs(runtime, bytes + sizeof identity, size);
    int cause = replace_file(path, bytes, sizeof identity + size);
    khora_release(allocator, bytes);
    return cause == 0 ? KHORA_OK : khora_fail(error, KHORA_ERROR_IO, "%s: %s", path, strerror(cause));
}
