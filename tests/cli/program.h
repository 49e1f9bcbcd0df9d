// Runs the real program, in a temporary folder that is also its home, and reads what it leaves.
#pragma once

#include "support/files.h"
#include "support/support.h"

#include <khora/material.h>

#include <jansson.h>
#include <sys/types.h>

// For cmocka's group set-up. The folder holds card.gltf: an unlit card far from the origin, red in front and green
// behind; and cameras.gltf: the same with camera 0 in front and camera 1 behind.
int enter_folder(void** state);
int leave_folder(void** state);

typedef struct outcome {
    int status; // 128 and its number, if a signal ended it.
    char output[8192];
    char errors[8192];
} outcome;

// Starts a program from the path, or with "khora", ours. -1 if there is no such program. `arguments` ends with null.
pid_t start(const char* const* arguments);
outcome finish(pid_t process);

#define START(...) start((const char*[]){__VA_ARGS__, nullptr})
#define KHORA(...) finish(START("khora", __VA_ARGS__))

// Status 0, with nothing on standard error.
void assert_quiet_success(outcome result);

// What a PNG file shows of the card.
typedef struct picture {
    int width;
    int height;
    int red; // Pixels.
    int green;
    int coloured_edge; // Those of either colour on the border.
    int bright;        // Pixels with any channel above a quarter.
} picture;

picture look_at(const char* path);

// The log's records of one type, as an array that the caller owns. Fails unless every line is whole.
json_t* read_log(const char* path, const char* type);
