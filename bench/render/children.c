// Cases that need a process of their own: for its start, its peak memory, or an empty shader cache.
#include "render.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

double ms_since(int64_t start) {
    return (double)(khora_now(nullptr) - start) / 1e6;
}

static int remove_entry(const char* path, const struct stat*, int, struct FTW*) {
    return remove(path);
}

static void become(const char* const* arguments, const char* cache, int output) {
    if (cache != nullptr) {
        setenv("MESA_SHADER_CACHE_DIR", cache, 1);
        setenv("__GL_SHADER_DISK_CACHE_PATH", cache, 1);
    }
    dup2(output, STDOUT_FILENO);
    char* const* plain = nullptr;
    memcpy((void*)&plain, (const void*)&arguments, sizeof plain);
    execvp(arguments[0], plain);
    _exit(127);
}

child_run run_child(const char* const* arguments, const char* cold_folder) {
    int ends[2] = {};
    bench_require(pipe2(ends, O_CLOEXEC) == 0, "no pipes");
    int64_t start = khora_now(nullptr);
    pid_t process = fork();
    if (process == 0) {
        become(arguments, cold_folder, ends[1]);
    }
    close(ends[1]);
    child_run run = {};
    ssize_t got = read(ends[0], run.output, sizeof run.output - 1);
    run.first_output_ms = ms_since(start);
    for (size_t size = 0; got > 0; got = read(ends[0], run.output + size, sizeof run.output - 1 - size)) {
        size += (size_t)got;
    }
    int status = -1;
    struct rusage usage = {};
    wait4(process, &status, 0, &usage);
    run.ms = ms_since(start);
    run.peak_mb = (double)usage.ru_maxrss / 1024;
    close(ends[0]);
    if (cold_folder != nullptr) {
        nftw(cold_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
    bench_require(status == 0, arguments[0]);
    return run;
}
