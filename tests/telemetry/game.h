// A simulated game to log, and files to read. The tests run in a folder of their own.
#pragma once

#include "rig.h"
#include "support/files.h"
#include "support/support.h"

#include <khora/telemetry.h>

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG "log.jsonl"
#define COPY "copy.jsonl"
#define HEADER "{\"type\":\"header\",\"version\":1}\n"
constexpr int FRAMES = 600;

// Its first agent is "render", and its second has a name that is hard to write. Both offer "Lane@1" to "Lane@5".
typedef struct game {
    rig machine;
    rig_agent agents[2];
    test_log messages;
} game;

void create_game(game* made, khora_quality_mode quality);

// Plays FRAMES frames, with every kind of input.
khora_result write_log(game* played, const char* path);

// The caller frees these.
char* read_text(const char* path);
char* fresh_log();

int run_json_tests();
int run_log_tests();
int run_report_tests();
int run_summary_tests();
int run_trace_tests();
