#include "assets/files.h"

#include "assets/uri.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

khora_result khora_fail_with_errno(khora_error* error) {
    return khora_fail(error, KHORA_ERROR_IO, "%s", strerror(errno));
}

khora_result khora_asset_settings_init(khora_asset_settings* settings, const khora_assets_desc* desc,
                                       khora_error* error) {
    const khora_asset_limits* limits = &desc->limits;
    settings->limits = (khora_asset_limits){
        .file_size = limits->file_size != 0 ? limits->file_size : UINT64_C(2) << 30,
        .decoded_size = limits->decoded_size != 0 ? limits->decoded_size : UINT64_C(8) << 30,
        .image_size = limits->image_size != 0 ? limits->image_size : 16384,
        .nesting = limits->nesting != 0 ? limits->nesting : 256,
    };
    settings->limits_expansion = limits->decoded_size == 0;
    settings->files = desc->files;
    settings->allocator = desc->allocator;
    settings->logger = desc->logger;
    settings->progress = desc->progress;
    if (desc->root != nullptr && desc->files.open != nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "a root confines reads from disk, so it cannot go with `files`");
    }
    if (desc->root != nullptr && realpath(desc->root, settings->root) == nullptr) {
        return khora_fail(error, KHORA_ERROR_IO, "%s: %s", desc->root, strerror(errno));
    }
    return KHORA_OK;
}

static void take_stamp(khora_file_stamp* stamp) {
    struct stat status;
    if (stat(stamp->path, &status) == 0) {
        stamp->modified = (int64_t)((uint64_t)status.st_mtim.tv_sec * 1000000000U + (uint64_t)status.st_mtim.tv_nsec);
        stamp->size = status.st_size;
        stamp->identity = status.st_ino;
    }
}

bool khora_file_has_changed(const khora_file_stamp* stamp) {
    if (stamp->path == nullptr) {
        return false;
    }
    khora_file_stamp now = {.path = stamp->path};
    take_stamp(&now);
    return now.modified != stamp->modified || now.size != stamp->size || now.identity != stamp->identity;
}

// Stamped before it is read, a file that changes meanwhile is read again.
static bool start_watching(const khora_asset_settings* settings, const char* path, khora_file_stamp* stamp) {
    stamp->path = khora_allocate_uninitialized(&settings->allocator, strlen(path) + 1, 1);
    if (stamp->path == nullptr) {
        return false;
    }
    memcpy(stamp->path, path, strlen(path) + 1);
    take_stamp(stamp);
    return true;
}

khora_result khora_file_check_size(const khora_asset_settings* settings, uint64_t size, khora_error* error) {
    if (size > settings->limits.file_size) {
        return khora_fail(error, KHORA_ERROR_LIMIT,
                          "its %" PRIu64 " bytes are over the limit of %" PRIu64 " (limits.file_size)", size,
                          settings->limits.file_size);
    }
    return KHORA_OK;
}

khora_result khora_file_allocate(const khora_asset_settings* settings, khora_file* file, size_t size,
                                 khora_error* error) {
    uint8_t* owned = khora_allocate_uninitialized(&settings->allocator, size + KHORA_FILE_PADDING, 1);
    if (owned == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for %zu bytes", size);
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    memset(owned + size, 0, KHORA_FILE_PADDING);
    *file = (khora_file){.bytes = owned, .size = size, .owned = owned};
    return KHORA_OK;
}

static khora_result read_descriptor(const khora_asset_settings* settings, int descriptor, size_t size, khora_file* file,
                                    khora_error* error) {
    khora_result result = khora_file_allocate(settings, file, size, error);
    for (size_t done = 0; result == KHORA_OK && done < size;) {
        ssize_t count = read(descriptor, file->owned + done, size - done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0) {
            result = khora_fail(error, KHORA_ERROR_IO, "the file shrank while it was being read");
        } else if (errno != EINTR) {
            result = khora_fail_with_errno(error);
        }
    }
    return result;
}

static khora_result open_regular(const char* path, int* descriptor, size_t* size, khora_error* error) {
    // Merely opening a device can have effects, and opening a pipe can block.
    struct stat status;
    if (stat(path, &status) != 0) {
        return khora_fail_with_errno(error);
    }
    if (!S_ISREG(status.st_mode)) {
        return khora_fail(error, KHORA_ERROR_UNSUPPORTED, "it is not a regular file");
    }
    *size = (size_t)status.st_size;
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    return *descriptor >= 0 ? KHORA_OK : khora_fail_with_errno(error);
}

static khora_result read_host(const khora_asset_settings* settings, const char* path, khora_file* file,
                              khora_error* error) {
    khora_error cause = {.message = "the host has no such file"};
    const void* bytes = nullptr;
    size_t size = 0;
    khora_result result = settings->files.open(settings->files.context, path, &bytes, &size, &cause);
    if (result != KHORA_OK) {
        return khora_fail(error, result == KHORA_ERROR_OUT_OF_MEMORY ? result : KHORA_ERROR_IO, "%s", cause.message);
    }
    *file = (khora_file){.bytes = bytes, .size = size, .lent = true};
    return khora_file_check_size(settings, size, error);
}

// `folder` is null for a file that the host named.
static khora_result check_place(const khora_asset_settings* settings, const char* folder, const char* path,
                                khora_error* error) {
    if (settings->root[0] != '\0' && !khora_path_is_inside(path, settings->root)) {
        return khora_fail(error, KHORA_ERROR_UNSUPPORTED, "it is outside the root, %s", settings->root);
    }
    if (folder != nullptr && !khora_path_is_inside(path, folder) && !khora_path_has_asset_extension(path)) {
        return khora_fail(error, KHORA_ERROR_UNSUPPORTED,
                          "it is outside the model's folder, and has no asset's extension such as .bin or .png");
    }
    return KHORA_OK;
}

static khora_result open_disk(const khora_asset_settings* settings, const char* folder, const char* path,
                              int* descriptor, size_t* size, khora_error* error) {
    // The rules apply to where links lead, too.
    char real[KHORA_PATH_SIZE];
    if (realpath(path, real) == nullptr) {
        return khora_fail_with_errno(error);
    }
    khora_result result = check_place(settings, folder, real, error);
    return result == KHORA_OK ? open_regular(real, descriptor, size, error) : result;
}

khora_result khora_file_open_descriptor(const khora_asset_settings* settings, const char* path, int* descriptor,
                                        size_t* size, khora_error* error) {
    return open_disk(settings, nullptr, path, descriptor, size, error);
}

static khora_result read_file(const khora_asset_settings* settings, const char* folder, const char* path,
                              khora_file* file, khora_file_stamp* stamp, khora_error* error) {
    if (settings->files.open != nullptr) {
        return read_host(settings, path, file, error);
    }
    if (stamp != nullptr && !start_watching(settings, path, stamp)) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    int descriptor = -1;
    size_t size = 0;
    khora_result result = open_disk(settings, folder, path, &descriptor, &size, error);
    if (descriptor >= 0) {
        result = khora_file_check_size(settings, size, error);
        result = result == KHORA_OK ? read_descriptor(settings, descriptor, size, file, error) : result;
        close(descriptor);
    }
    return result;
}

static void copy_normalized(const char* path, char copy[KHORA_PATH_SIZE]) {
    snprintf(copy, KHORA_PATH_SIZE, "%s", path);
    khora_path_normalize(copy);
}

khora_result khora_file_open(const khora_asset_settings* settings, const char* path, khora_file* file,
                             khora_file_stamp* stamp, khora_error* error) {
    char normalized[KHORA_PATH_SIZE];
    if (settings->files.open != nullptr) {
        copy_normalized(path, normalized);
        path = normalized;
    }
    return read_file(settings, nullptr, path, file, stamp, error);
}

void khora_file_key(const khora_asset_settings* settings, const char* path, char key[KHORA_PATH_SIZE]) {
    if (settings->files.open != nullptr || realpath(path[0] != '\0' ? path : ".", key) == nullptr) {
        copy_normalized(path, key);
    }
}

void khora_file_folder(const khora_asset_settings* settings, const char* path, char folder[KHORA_PATH_SIZE]) {
    const char* slash = strrchr(path, '/');
    char given[KHORA_PATH_SIZE];
    snprintf(given, sizeof given, "%.*s", slash != nullptr ? (int)(slash - path) + 1 : 0, path);
    khora_file_key(settings, given, folder);
}

khora_result khora_file_open_uri(const khora_asset_settings* settings, const char* folder, const char* uri,
                                 size_t length, khora_file* file, khora_file_stamp* stamp, khora_error* error) {
    if (khora_uri_is_data(uri)) {
        khora_result result = khora_file_allocate(settings, file, length, error);
        return result == KHORA_OK ? khora_uri_decode_data(uri, length, file->owned, &file->size, error) : result;
    }
    if (length == 0) {
        return khora_fail(error, KHORA_ERROR_IO, "the URI is empty");
    }
    // Checked before the disk is asked, a refusal says nothing about whether the file exists.
    char path[KHORA_PATH_SIZE];
    khora_result result = khora_uri_resolve(folder, uri, length, path, error);
    if (result == KHORA_OK) {
        result = check_place(settings, folder, path, error);
    }
    return result == KHORA_OK ? read_file(settings, folder, path, file, stamp, error) : result;
}

void khora_file_close(const khora_asset_settings* settings, khora_file* file) {
    if (file->lent && settings->files.close != nullptr) {
        settings->files.close(settings->files.context, file->bytes);
    }
    khora_release(&settings->allocator, file->owned);
    *file = (khora_file){};
}
