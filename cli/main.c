// The khora program: picks a command, runs it, and turns its result into one message and an exit status.
#include "commands.h"

#include <errno.h>
#include <string.h>

enum { SUCCESS = 0, FAILURE = 1, BAD_USAGE = 2 };

typedef struct command {
    const char* name;
    const char* arguments;
    khora_cli_command id;
    khora_cli_function* run;
    const char* help;
} command;

static const command commands[] = {
    {"demo", "", COMMAND_DEMO, khora_cli_live, "the built-in showcase; needs no files"},
    {"view", " FILE", COMMAND_VIEW, khora_cli_live, "a glTF scene, live"},
    {"render", " FILE -o PNG", COMMAND_RENDER, khora_cli_render, "one still at full quality"},
    {"info", " FILE", COMMAND_INFO, khora_cli_info, "decode everything and summarise; needs no GPU"},
    {"replay", " LOG", COMMAND_REPLAY, khora_cli_replay, "decide again from the logged inputs; fails on a difference"},
    {"report", " LOG -o HTML", COMMAND_REPORT, khora_cli_report,
     "one page: a timeline, each miss's cause, the decisions"},
};

static const char controls[] = "\nControls:\n"
                               "  left drag      orbit             W A S D, Q E   fly; Shift is faster\n"
                               "  right drag     look around       R              back to the first view\n"
                               "  middle drag    pan               P              pause\n"
                               "  wheel          zoom              F11, Escape    full screen, quit\n"
                               "  F1             the inspector\n";

static void print_overview(FILE* to) {
    fputs("usage: khora COMMAND [OPTIONS]\n\nA real-time 3D engine that holds its frame rate by itself.\n\n", to);
    for (const command* row = commands; row < commands + KHORA_COUNT(commands); row++) {
        fprintf(to, "  %s%-*s %s\n", row->name, 20 - (int)strlen(row->name), row->arguments, row->help);
    }
    fputs("\n'khora COMMAND --help' lists a command's options, and 'khora --version' gives the version.\n", to);
}

static void print_help(const command* row) {
    printf("usage: khora %s%s [OPTIONS]\n       %s\n\nOptions:\n", row->name, row->arguments, row->help);
    khora_cli_print_options(row->id, stdout);
    if (row->run == khora_cli_live) {
        fputs(controls, stdout);
    }
}

static khora_result run_command(const command* row, int count, char** arguments, khora_error* error) {
    khora_cli_options options = {};
    khora_result result = khora_cli_parse(row->id, count, arguments, &options, error);
    if (result == KHORA_OK && options.help) {
        print_help(row);
        return KHORA_OK;
    }
    if (result == KHORA_OK) {
        result = khora_cli_check_outputs(&options, error);
    }
    if (result == KHORA_OK) {
        result = row->run(&options, error);
    }
    if (result == KHORA_ERROR_MISUSE) {
        khora_fail(error, result, "%s; see 'khora %s --help'", error->message, row->name);
    }
    return result;
}

static khora_result run(const char* name, int count, char** arguments, khora_error* error) {
    for (const command* row = commands; row < commands + KHORA_COUNT(commands); row++) {
        if (strcmp(name, row->name) == 0) {
            return run_command(row, count, arguments, error);
        }
    }
    if (strcmp(name, "--version") == 0) {
        puts("khora " KHORA_VERSION);
    } else if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_overview(stdout);
    } else {
        return khora_fail(error, KHORA_ERROR_MISUSE, "unknown command '%s'; see 'khora --help'", name);
    }
    return KHORA_OK;
}

int main(int count, char** arguments) {
    if (count < 2) {
        print_overview(stderr);
        return BAD_USAGE;
    }
    khora_error error = {};
    khora_result result = run(arguments[1], count - 2, arguments + 2, &error);
    if (result == KHORA_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        result = khora_fail(&error, KHORA_ERROR_IO, "cannot write to standard output: %s", strerror(errno));
    }
    if (result == KHORA_OK) {
        return SUCCESS;
    }
    fprintf(stderr, "khora: %s\n", error.message);
    return result == KHORA_ERROR_MISUSE ? BAD_USAGE : FAILURE;
}
