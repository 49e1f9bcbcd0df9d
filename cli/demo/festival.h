// What the demo's files share. The ground is at y = 0, in metres:
//
//                 lake, with the pagoda            +X
//     houses      on its island, at (0, 0)    --   square
//                        | bridge
//                        | avenue of gates, along +Z
#pragma once

#include "demo.h"

constexpr float LAKE_RADIUS = 30.0f;
constexpr float PROMENADE_RADIUS = 39.0f;
constexpr float ISLAND_RADIUS = 8.0f;
constexpr float WATER_LEVEL = -0.5f;
constexpr float AVENUE_END = 96.0f;
constexpr float AVENUE_HALF_WIDTH = 5.0f;
constexpr float SQUARE_X = 54.0f; // The centre of an open, paved square.
constexpr float SQUARE_HALF_SIZE = 16.0f;

// When the tour is in the square, in seconds.
constexpr double SQUARE_SHOT_START = 38;
constexpr double SQUARE_SHOT_END = 50;

typedef enum khora_demo_finish {
    FINISH_SLATE,
    FINISH_GRANITE,
    FINISH_BASALT,
    FINISH_STONE,
    FINISH_EARTH,
    FINISH_MOUNTAIN,
    FINISH_WATER,
    FINISH_LACQUER,
    FINISH_TIMBER,
    FINISH_PLASTER,
    FINISH_TILE,
    FINISH_GOLD,
    FINISH_WINDOW,
    FINISH_BLOSSOM,
    FINISH_NEEDLES,
    FINISH_COUNT,
} khora_demo_finish;

enum { HUE_COUNT = 8, HUE_AMBER = 0, HUE_ROSE = 2, MAX_GLOWS = 1200 };

enum { DANCE_RINGS = 3, DANCE_SECONDS = 3 };

// Where a glow is at a time. `share` spreads the members of a swarm from 0 to 1, and `chance` is each one's own.
typedef khora_vec3 khora_demo_path(float share, khora_vec3 chance, double time);

// Something that shines and moves, with its image in the lake if it has one.
typedef struct khora_demo_glow {
    khora_entity entity;
    khora_entity reflection;
    khora_demo_path* path;
    float share;
    khora_vec3 chance;
} khora_demo_glow;

enum { TOWER_COURSES = 52, BRICKS_AROUND = 24 };

typedef struct khora_demo_collapse {
    khora_asset meshes[FINISH_COUNT]; // A brick, for those that the tower has.
    khora_asset fireball_mesh;
    khora_entity bricks[TOWER_COURSES][BRICKS_AROUND];
    khora_entity stand_in;
    khora_entity fireball;
} khora_demo_collapse;

struct khora_demo {
    khora_allocator allocator;
    khora_world* world;
    khora_assets* assets;
    khora_random random;
    khora_error error; // Building goes on after a failure, and is checked once at the end.

    khora_asset finishes[FINISH_COUNT];
    khora_asset hues[HUE_COUNT]; // Materials that glow.
    khora_demo_glow glows[MAX_GLOWS];
    int glow_count;
    khora_entity dance_rings[DANCE_RINGS];
    khora_demo_collapse collapse;

    khora_audio* audio;
    khora_asset crash;

    khora_entity camera;
    int shot;
};

// A thing to put in the world. Any part may be left out.
typedef struct khora_demo_prop {
    khora_vec3 position;
    float heading; // About +Y.
    float size;    // Default 1.
    khora_renderable renderable;
    khora_light light;
} khora_demo_prop;

khora_entity khora_demo_place(khora_demo* demo, const khora_demo_prop* prop);

// The lake's reflections are a second, upside-down copy of things, seen through tinted water.
khora_entity khora_demo_place_reflection(khora_demo* demo, const khora_demo_prop* prop);
khora_vec3 khora_demo_reflect(khora_vec3 position);

// A point around the centre of the lake. Angle 0 is along +Z, and a quarter turn along +X.
khora_vec3 khora_demo_around(float angle, float radius, float y);

khora_vec3 khora_demo_hue(int hue);
void khora_demo_mix_palette(khora_demo* demo);

// A model whose one clip lasts DANCE_SECONDS.
khora_asset khora_demo_dancer(khora_demo* demo, khora_vec3 robe, khora_vec3 sash);
void khora_demo_add_sounds(khora_demo* demo, khora_audio* audio);
void khora_demo_sound_crash(khora_demo* demo, khora_vec3 position);
void khora_demo_gather_crowd(khora_demo* demo, khora_animation* animation);
void khora_demo_move_crowd(khora_demo* demo, double time);

void khora_demo_raise_tower(khora_demo* demo, khora_engine* engine);

void khora_demo_build_town(khora_demo* demo);
void khora_demo_light_glows(khora_demo* demo);
void khora_demo_move_glows(khora_demo* demo, double time);

// Moves the camera, and returns whether it cut to another shot.
bool khora_demo_follow_tour(khora_demo* demo, double time);
