// The parts of the render benchmark.
#pragma once

#include "support/support.h"

#include <khora/engine.h>

#include <stdio.h>
#include <sys/types.h>

enum { WIDTH = 1280, HEIGHT = 720, PATH_SIZE = 2048, MAX_ROUNDS = 100 };

#define ROOM "interiors/HotelRoom/Lit.gltf"

typedef struct bench {
    bench_run run;
    int rounds;
    const char* folder;
    char peer_program[PATH_SIZE];
} bench;

// A 100 m square of matte quads, each its own object, under point lights scattered evenly at a height of 2 m.
typedef struct ground {
    int side; // Quads along one edge.
    int lights;
    float range;
} ground;

extern const khora_vec3 ground_eye;
extern const khora_vec3 ground_target;

khora_transform ground_quad(const ground* scene, int index);
khora_light ground_light(const ground* scene, int index, khora_vec3* position);
void write_ground_gltf(const ground* scene, const char* path);

// A headless engine at full quality, with tone mapping and no other effect.
khora_engine* open_engine(bool sky, int shadow_size);
void run_frame(khora_engine* engine);

// The CPU's milliseconds for a frame of 100,000 objects, of which 10,000 move, under 4,096 lights.
double time_crowd(int frames, const char* picture_path);

// Starts, growth, first uses and arrivals, and the child processes that they run.
void run_cases_alone(const bench* state);
void run_as_child(char** arguments);

// "drawn" after the first frame of "materials", "lights" or a file, and then the milliseconds of a later frame.
void print_start(const char* scene, int count, const char* picture);

// For each strategy: its name, its first and its steady frame, and its price on the GPU before and after.
void print_first_uses(const char* room);

// For a new material and an edited shader: the longest frame with and without it, and how long it took to show.
void print_arrivals(const char* folder);

khora_asset make_noise_image(khora_engine* engine, int seed, uint32_t size, khora_color_space space);

typedef struct child_run {
    char output[8192];
    double first_output_ms;
    double ms;
    double peak_mb;
} child_run;

// `arguments` ends with null. With `cold_folder`, which is then removed, the drivers keep their shader caches there.
child_run run_child(const char* const* arguments, const char* cold_folder);

double ms_since(int64_t start);

// Filament, in a process of its own.
typedef struct peer {
    pid_t process;
    FILE* commands;
    FILE* answers;
    char device[256];
} peer;

// `sky` is a file that `write_sky_cube` wrote, or "none".
peer start_peer(const char* program, const char* scene, const char* sky);

// Sends one of the commands in filament_peer.cpp, and returns its answer; negative if the peer has died.
double ask_peer(peer* filament, const char* format, ...) KHORA_PRINTF(2);

void stop_peer(peer* filament);

void write_sky_cube(const struct khora_environment* sky, const char* path);

// Turns the peer's raw picture into a PNG beside ours, and ends the program unless the two show the same scene.
void compare_pictures(const khora_image* ours, const char* stem);
