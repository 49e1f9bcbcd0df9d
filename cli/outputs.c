// Checks on the files to be written, so that a long run does not end in a mistake that was plain at its start.
#include "options.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char* path, const char* other) {
    struct stat first;
    struct stat second;
    return other != nullptr && stat(path, &first) == 0 && stat(other, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool khora_cli_is_standard_output(const char* path) {
    struct stat file;
    struct stat output;
    return stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 && file.st_dev == output.st_dev &&
           file.st_ino == output.st_ino;
}

// Zero if the path can be written, and otherwise why not. A path that was free is left holding an empty file.
static int try_writing(const char* path, bool* created) {
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode)) {
            return EISDIR;
        }
        return access(path, W_OK) == 0 ? 0 : errno;
    }
    FILE* file = fopen(path, "wbx");
    *created = file != nullptr;
    if (file == nullptr) {
        return errno;
    }
    fclose(file);
    return 0;
}

// A shader that is not in the folder keeps its embedded text, so a mistyped folder would go unnoticed.
static khora_result check_folder(const char* path, khora_error* error) {
    DIR* folder = opendir(path);
    if (folder == nullptr) {
        return khora_fail(error, KHORA_ERROR_IO, "%s: cannot read: %s", path, strerror(errno));
    }
    closedir(folder);
    return KHORA_OK;
}

khora_result khora_cli_check_outputs(const khora_cli_options* options, khora_error* error) {
    enum { INPUTS = 2 };
    const char* const paths[] = {options->file,  options->environment, options->output,   options->log,
                                 options->trace, options->screenshot,  options->audio_out};
    bool created[KHORA_COUNT(paths)] = {};
    khora_result result = KHORA_OK;
    if (options->file != nullptr && access(options->file, R_OK) != 0) {
        result = khora_fail(error, KHORA_ERROR_IO, "%s: cannot read: %s", options->file, strerror(errno));
    } else if (options->shaders != nullptr) {
        result = check_folder(options->shaders, error);
    }
    for (int i = INPUTS; i < KHORA_COUNT(paths) && result == KHORA_OK; i++) {
        if (paths[i] == nullptr) {
            continue;
        }
        int cause = try_writing(paths[i], &created[i]);
        if (cause != 0) {
            result = khora_fail(error, KHORA_ERROR_IO, "%s: cannot write: %s", paths[i], strerror(cause));
        }
        for (int other = 0; other < i && result == KHORA_OK; other++) {
            if (is_same_file(paths[i], paths[other])) {
                result = khora_fail(error, KHORA_ERROR_IO, "%s: cannot write: it is also the %s", paths[i],
                                    other < INPUTS ? "input" : "other output");
            }
        }
    }
    for (int i = INPUTS; i < KHORA_COUNT(paths); i++) {
        if (created[i]) {
            remove(paths[i]);
        }
    }
    return result;
}
