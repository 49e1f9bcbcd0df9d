// The command line, from start to exit, on generated files.
#include "scale.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double milliseconds_of(struct timeval time) {
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec * 1e-3;
}

// `arguments` starts with the program and the command, and ends with null.
static void time_command(trial* t, char* const* arguments) {
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&quiet, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int status = -1;
    struct rusage usage = {};
    begin_step(t);
    bench_require(posix_spawn(&child, arguments[0], &quiet, nullptr, arguments, environ) == 0 &&
                      wait4(child, &status, 0, &usage) == child && status == 0,
                  arguments[1]);
    step_cost* cost = end_step(t, arguments[1], 1);
    cost->ms = t->counts_cpu_time ? milliseconds_of(usage.ru_utime) + milliseconds_of(usage.ru_stime) : cost->ms;
    cost->megabytes = (double)usage.ru_maxrss / 1024;
    posix_spawn_file_actions_destroy(&quiet);
}

static void run_commands(trial* t, scene_size size) {
    scene_files files = write_scene(size);
    char picture[400];
    snprintf(picture, sizeof picture, "%s/picture.png", files.folder);
    time_command(t, (char*[]){KHORA_PROGRAM, "info", files.path, nullptr});
    time_command(t, (char*[]){KHORA_PROGRAM, "render", files.path, "-o", picture, "--size", "320x180", nullptr});
    time_command(t, (char*[]){KHORA_PROGRAM, "view", files.path, "--headless", "--size", "320x180", "--frames", "5",
                              "--quality", "max", "--target-fps", "1000", nullptr});
    remove_scene(&files);
}

static void run_scene(trial* t) {
    run_commands(t, (scene_size){.nodes = t->count, .meshes = t->count / 10, .grid = 4, .materials = t->count / 50});
}

static void run_moving_scene(trial* t) {
    run_commands(t, (scene_size){.nodes = t->count, .meshes = 10, .grid = 4, .clips = 2});
}

const scale_case command_cases[] = {
    {"program", 5000, "nodes, with a mesh for every 10 and a material for every 50", run_scene},
    {"program-clips", 500, "animated nodes", run_moving_scene},
    {0},
};
