#include "assets/replacement.h"

#include "assets/files.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Closes the stream.
static khora_result fill(FILE* stream, khora_stream_writer* writer, const void* state, khora_error* error) {
    khora_result result = writer(state, stream, error);
    if (fclose(stream) != 0 && result == KHORA_OK) {
        result = khora_fail_with_errno(error);
    }
    return result;
}

static khora_result write_in_place(const char* path, khora_stream_writer* writer, const void* state,
                                   khora_error* error) {
    FILE* stream = fopen(path, "wb");
    return stream != nullptr ? fill(stream, writer, state, error) : khora_fail_with_errno(error);
}

// `old` is null if there is no such file yet.
static khora_result replace(const char* path, const struct stat* old, khora_stream_writer* writer, const void* state,
                            khora_error* error) {
    char real[KHORA_PATH_SIZE];
    const char* target = realpath(path, real) != nullptr ? real : path;
    char temporary[KHORA_PATH_SIZE + 64];
    snprintf(temporary, sizeof temporary, "%s.%d-%llx", target, (int)getpid(), (long long)khora_now(nullptr));
    FILE* stream = fopen(temporary, "wbx");
    if (stream == nullptr) {
        return khora_fail_with_errno(error);
    }
    if (old != nullptr) {
        fchmod(fileno(stream), old->st_mode & 0777);
    }
    khora_result result = fill(stream, writer, state, error);
    if (result == KHORA_OK && rename(temporary, target) != 0) {
        result = khora_fail_with_errno(error);
    }
    if (result != KHORA_OK) {
        remove(temporary);
    }
    return result;
}

khora_result khora_write_whole_file(const char* path, khora_stream_writer* writer, const void* state,
                                    khora_error* error) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    khora_result result = exists && !S_ISREG(old.st_mode)
                              ? write_in_place(path, writer, state, error)
                              : replace(path, exists ? &old : nullptr, writer, state, error);
    if (result != KHORA_OK && error != nullptr) {
        khora_fail(error, result, "%s: %s", path, error->message);
    }
    return result;
}
