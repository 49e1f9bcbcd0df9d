// Bare Jolt with its own thread pool: unit boxes on a floor, under the same solver settings as ours.
#pragma once

#include <khora/math.h>

KHORA_BEGIN_DECLARATIONS

constexpr int BENCH_THREADS = 2;
constexpr float FLOOR_SIZE = 1000.0f;

typedef struct bare_jolt bare_jolt;

// Khora must have started Jolt, which is done once in a process.
bare_jolt* bare_create();
void bare_destroy(bare_jolt* bare);
void bare_add_boxes(bare_jolt* bare, const khora_vec3* positions, int count);
void bare_step(bare_jolt* bare);
int bare_awake(const bare_jolt* bare);
double bare_mean_height(const bare_jolt* bare);

// The distance to the first hit, with its normal; 0 for a miss.
float bare_cast_ray(const bare_jolt* bare, khora_vec3 from, khora_vec3 to, khora_vec3* normal);

KHORA_END_DECLARATIONS
