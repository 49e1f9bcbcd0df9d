// Fireflies: topple the towers, and free the fireflies from the lanterns on top, against the clock.
#pragma once

#include <khora/khora.h>

enum { LANTERNS = 12, FLIES_IN_A_LANTERN = 50, FLIES = LANTERNS * FLIES_IN_A_LANTERN, LOOSE_LAYER = 2 };
enum { LAWN, STONE, WOOD, LEAVES, FUR, EYES, GLOW, MATERIALS };

// Only the rules change a round, and only in fixed steps.
typedef struct game_round {
    khora_entity root, player, lanterns[LANTERNS];
    khora_vec3 velocity;
    float heading; // Of the view: radians to the left of -Z.
    bool diving;
    int freed;
    float seconds;
} game_round;

typedef struct game {
    khora_engine* engine;
    khora_world* world;
    khora_physics* physics;
    khora_error error; // Calls write it only when they fail, so one check covers many.
    khora_asset box, ball, materials[MATERIALS], hum, chime, knock;
    khora_vec3 spots[LANTERNS + 1]; // The towers', then the player's.
    game_round round;
    float best_seconds;

    // The rest is for show, so it may differ with the frame rate and the quality.
    khora_entity camera, figure, glow, flies[FLIES];
    khora_vec3 fly_positions[FLIES], fly_velocities[FLIES];
    float shake;
} game;

bool start_game(game* g, khora_engine* engine, const char* model_path);
khora_vec3 position_of(const game* g, khora_entity entity);
khora_vec3 above(khora_vec3 point, float height);
khora_vec3 turned(float heading, khora_vec3 direction);

void build_level(game* g, const char* model_path);
void start_round(game* g);

void prepare_show(game* g);
void play(game* g, khora_asset sound, khora_vec3 position, float pitch, float decibels);

void add_swarm(game* g);
void release_flies(game* g, khora_vec3 position);
