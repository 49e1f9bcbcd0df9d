// Meshes made of simple solids, with one flat-shaded primitive for each finish.
#pragma once

#include "festival.h"

typedef struct khora_demo_part {
    khora_vec3* points;
    uint32_t* indices;
    const khora_vec4* colors; // Optional, and borrowed.
    size_t point_count;
    size_t index_count;
    size_t point_capacity;
    size_t index_capacity;
} khora_demo_part;

typedef struct khora_demo_sculpture {
    khora_demo* demo;
    khora_mat4 placement; // Applied to whatever is added.
    khora_demo_part parts[FINISH_COUNT];
} khora_demo_sculpture;

typedef void khora_demo_sculptor(khora_demo_sculpture* sculpture);

// A mesh that lasts as long as the store.
khora_asset khora_demo_sculpt(khora_demo* demo, const char* name, khora_demo_sculptor* sculptor);

// The same for a sculpture of the caller's own making, whose memory it frees.
khora_asset khora_demo_cast(khora_demo_sculpture* sculpture, const char* name);

// Sets the placement: a turn about an axis, then a move.
void khora_demo_pose(khora_demo_sculpture* sculpture, khora_vec3 position, khora_vec3 axis, float angle);

// Four corners, counter-clockwise.
void khora_demo_quad(khora_demo_sculpture* sculpture, khora_demo_finish finish, const khora_vec3* corners);

// Joins each ring of points to the next. Seen from outside, a ring runs to the right and the next is above it.
void khora_demo_skin(khora_demo_sculpture* sculpture, khora_demo_finish finish, const khora_vec3* points, int sides,
                     int rings);

// Spins a profile of (radius, height) pairs, from the bottom up, about a vertical axis through `base`.
void khora_demo_lathe(khora_demo_sculpture* sculpture, khora_demo_finish finish, khora_vec3 base, int sides,
                      const khora_vec2* profile, int count);

#define KHORA_DEMO_LATHE(sculpture, finish, base, sides, ...) \
    khora_demo_lathe(sculpture, finish, base, sides, (khora_vec2[]){__VA_ARGS__}, KHORA_COUNT(((khora_vec2[]){__VA_ARGS__})))

// `base` is the centre of its underside.
void khora_demo_box(khora_demo_sculpture* sculpture, khora_demo_finish finish, khora_vec3 base, khora_vec3 size);

// A sagging roof with upturned corners. `top` is the size of its top edge as a share of its eaves' depth.
void khora_demo_roof(khora_demo_sculpture* sculpture, khora_vec3 base, khora_vec3 size, float top);

// An uneven ball.
void khora_demo_lump(khora_demo_sculpture* sculpture, khora_demo_finish finish, khora_vec3 center, khora_vec3 radii);

// buildings.c
khora_demo_sculptor khora_demo_pagoda, khora_demo_bridge, khora_demo_gate, khora_demo_stone_lantern;
khora_demo_sculptor khora_demo_house, khora_demo_inn;

// land.c
khora_demo_sculptor khora_demo_ground, khora_demo_water, khora_demo_mountains, khora_demo_cherry, khora_demo_pine;
