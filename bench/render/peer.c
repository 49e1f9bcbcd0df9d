// Runs Filament's program, and talks to it through pipes.
#include "render.h"

#include <khora/environment.h>

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int SKY_SIZE = 128;

peer start_peer(const char* program, const char* scene, const char* sky) {
    signal(SIGPIPE, SIG_IGN); // Filament dies on some devices, and then only its case is lost.
    int commands[2] = {};
    int answers[2] = {};
    bench_require(pipe2(commands, O_CLOEXEC) == 0 && pipe2(answers, O_CLOEXEC) == 0, "no pipes");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, commands[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, answers[1], STDOUT_FILENO);

    char words[5][PATH_SIZE];
    snprintf(words[0], PATH_SIZE, "%s", program);
    snprintf(words[1], PATH_SIZE, "%s", scene);
    snprintf(words[2], PATH_SIZE, "%d", WIDTH);
    snprintf(words[3], PATH_SIZE, "%d", HEIGHT);
    snprintf(words[4], PATH_SIZE, "%s", sky);
    char* arguments[] = {words[0], words[1], words[2], words[3], words[4], nullptr};
    peer filament = {.commands = fdopen(commands[1], "w"), .answers = fdopen(answers[0], "r")};
    bench_require(posix_spawnp(&filament.process, program, &actions, nullptr, arguments, environ) == 0,
                  "bench-render-filament could not be started");
    posix_spawn_file_actions_destroy(&actions);
    close(commands[0]);
    close(answers[1]);
    return filament;
}

double ask_peer(peer* filament, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(filament->commands, format, arguments);
    va_end(arguments);
    fputc('\n', filament->commands);
    fflush(filament->commands);
    char line[1024];
    while (fgets(line, sizeof line, filament->answers) != nullptr) {
        sscanf(line, "Selected physical device '%255[^']", filament->device);
        if (strncmp(line, "answer ", 7) == 0) {
            return strtod(line + 7, nullptr);
        }
    }
    return -1;
}

void stop_peer(peer* filament) {
    fclose(filament->commands);
    fclose(filament->answers);
    waitpid(filament->process, nullptr, 0);
}

void write_sky_cube(const khora_environment* sky, const char* path) {
    FILE* file = fopen(path, "wb");
    bench_require(file != nullptr, "the sky could not be written");
    for (int row = 0; row < 6 * SKY_SIZE; row++) {
        for (int x = 0; x < SKY_SIZE; x++) {
            float u = (float)(2 * x + 1) / SKY_SIZE - 1;
            float v = (float)(2 * (row % SKY_SIZE) + 1) / SKY_SIZE - 1;
            const khora_vec3 faces[6] = {{1, -v, -u}, {-1, -v, u}, {u, 1, v}, {u, -1, -v}, {u, -v, 1}, {-u, -v, -1}};
            khora_vec3 radiance = khora_environment_radiance(sky, faces[row / SKY_SIZE], 0);
            fwrite(&radiance, sizeof radiance, 1, file);
        }
    }
    bench_require(fclose(file) == 0, "the sky could not be written");
}
