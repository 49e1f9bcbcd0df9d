// The command line, parsed. A new option is a field here and a row in options.c.
#pragma once

#include <khora/khora.h>

#include <stdio.h>

// One bit each, so that an option can list the commands that take it.
typedef enum khora_cli_command {
    COMMAND_DEMO = 1 << 0,
    COMMAND_VIEW = 1 << 1,
    COMMAND_RENDER = 1 << 2,
    COMMAND_INFO = 1 << 3,
    COMMAND_REPLAY = 1 << 4,
    COMMAND_REPORT = 1 << 5,
} khora_cli_command;

typedef struct khora_cli_size {
    int width;
    int height;
} khora_cli_size;

typedef struct khora_cli_pins {
    struct {
        char agent[KHORA_NAME_SIZE];
        const char* strategy;
    } list[16];
    int count;
} khora_cli_pins;

// Zero is the default throughout. Strings point into the program's arguments.
typedef struct khora_cli_options {
    const char* file;
    const char* output;
    bool help;
    bool json;

    bool headless;
    khora_cli_size size;
    int frames;
    double seconds;
    int threads;
    double target_fps;
    int quality; // A khora_quality_mode.
    khora_cli_pins pins;
    bool show_physics;
    const char* shaders;
    const char* log;
    const char* trace;
    const char* screenshot;
    const char* audio_out;

    int camera; // One more than the index.
    double time;
    const char* environment;
    int tone_mapping; // A khora_tone_mapping.
} khora_cli_options;

// Parses the arguments that follow the command. Bad usage is KHORA_ERROR_MISUSE.
khora_result khora_cli_parse(khora_cli_command command, int count, char** arguments, khora_cli_options* options,
                             khora_error* error);

// Lists a command's options, one a line.
void khora_cli_print_options(khora_cli_command command, FILE* to);

// Fails now if the input cannot be read, or an output could not be written or is another of the files. Changes no file.
khora_result khora_cli_check_outputs(const khora_cli_options* options, khora_error* error);

bool khora_cli_is_standard_output(const char* path);
