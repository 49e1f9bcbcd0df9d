#include "telemetry/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct replacement {
    khora_output output;
    char resolved[PATH_MAX];
    char temporary[PATH_MAX + 32]; // Empty when writing in place.
} replacement;

// Not mkstemp, whose file only its owner could read. -1, with `errno` set, on failure.
static int open_beside(replacement* file, const char* target) {
    unsigned long long unique = khora_hash((uint64_t)khora_now(nullptr), &file, sizeof file) ^ (uint64_t)getpid();
    if (snprintf(file->temporary, sizeof file->temporary, "%s.%llx", target, unique) >= (int)sizeof file->temporary) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

// Returns an `errno`, or 0.
static int finish(replacement* file, const char* target, bool keeps) {
    khora_output* output = &file->output;
    bool in_place = file->temporary[0] == '\0';
    khora_output_flush(output);
    int cause = output->failure == 0 && keeps && !in_place && fsync(output->file) != 0 ? errno : output->failure;
    cause = close(output->file) != 0 && cause == 0 ? errno : cause;
    if (in_place) {
        return cause;
    }
    cause = cause == 0 && keeps && rename(file->temporary, target) != 0 ? errno : cause;
    if (cause != 0 || !keeps) {
        unlink(file->temporary);
    }
    return cause;
}

khora_result khora_replace_file(const char* path, khora_file_writer* writer, void* state, khora_error* error) {
    replacement* file = khora_allocate(nullptr, 1, sizeof *file);
    if (file == nullptr) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory", path);
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    const char* target = exists && realpath(path, file->resolved) != nullptr ? file->resolved : path;
    bool in_place = exists && !S_ISREG(old.st_mode);
    file->output.file = in_place ? open(path, O_WRONLY | O_CLOEXEC) : open_beside(file, target);
    int cause = errno;
    khora_result result = KHORA_OK;
    if (file->output.file >= 0) {
        if (exists && !in_place) {
            fchmod(file->output.file, old.st_mode & 0777);
        }
        result = writer(state, &file->output, error);
        cause = finish(file, target, result == KHORA_OK);
    }
    khora_release(nullptr, file);
    return result == KHORA_OK && cause != 0 ? khora_fail(error, KHORA_ERROR_IO, "%s: %s", path, strerror(cause))
                                            : result;
}
