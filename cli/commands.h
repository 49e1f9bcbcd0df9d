// The program's commands. A new one is a function here and a row in main.c.
#pragma once

#include "options.h"

// KHORA_ERROR_MISUSE means bad usage.
typedef khora_result khora_cli_function(const khora_cli_options* options, khora_error* error);

khora_cli_function khora_cli_live; // `view`, or `demo` when there is no file.
khora_cli_function khora_cli_render;
khora_cli_function khora_cli_info;
khora_cli_function khora_cli_replay;
khora_cli_function khora_cli_report;
