// Where everything that stands still is.
#include "sculpture.h"

typedef struct kit {
    khora_asset houses[4];
    khora_asset cherries[2];
    khora_asset pine;
    khora_asset gate;
    khora_asset lantern;
} kit;

static void place_by_lake(khora_demo* demo, const khora_demo_prop* prop) {
    khora_demo_place(demo, prop);
    khora_demo_place_reflection(demo, prop);
}

static khora_demo_prop lamp(khora_vec3 position, float height, int hue, float intensity, float range) {
    position.y = height;
    return (khora_demo_prop){position, .light = {.color = khora_demo_hue(hue), .intensity = intensity, .range = range}};
}

// Whether something of this radius would stand on the avenue or the square.
static bool is_in_the_way(khora_vec3 position, float radius) {
    bool on_avenue = position.z > 0 && fabsf(position.x) < AVENUE_HALF_WIDTH + radius;
    bool on_square =
        fabsf(position.x - SQUARE_X) < SQUARE_HALF_SIZE + 3 + radius && fabsf(position.z) < SQUARE_HALF_SIZE + radius;
    return on_avenue || on_square;
}

static void build_lake(khora_demo* demo) {
    place_by_lake(demo, &(khora_demo_prop){.renderable.mesh = khora_demo_sculpt(demo, "pagoda", khora_demo_pagoda)});
    place_by_lake(demo, &(khora_demo_prop){.renderable.mesh = khora_demo_sculpt(demo, "bridge", khora_demo_bridge)});
    place_by_lake(demo, &(khora_demo_prop){.renderable = {khora_demo_sculpt(demo, "mountains", khora_demo_mountains),
                                                          .casts_no_shadow = true}});
    khora_demo_place(demo, &(khora_demo_prop){.renderable = {khora_demo_sculpt(demo, "ground", khora_demo_ground),
                                                             .casts_no_shadow = true}});
    khora_demo_place(demo, &(khora_demo_prop){.renderable = {khora_demo_sculpt(demo, "water", khora_demo_water),
                                                             .casts_no_shadow = true}});

    // Lamps under the pagoda's eaves, on each side of each storey.
    for (int i = 0; i < 20; i++) {
        int level = i / 4;
        khora_vec3 position = khora_demo_around((float)i * KHORA_PI / 2, 5.3f - 0.38f * (float)level, 0);
        khora_demo_prop prop = lamp(position, 2.6f + 3.45f * (float)level, HUE_AMBER, 9, 6);
        place_by_lake(demo, &prop);
    }
    for (int i = 0; i < 10; i++) {
        int pair = i / 2;
        float along = 0.1f + 0.2f * (float)pair;
        khora_vec3 position = {i % 2 == 0 ? 3.0f : -3.0f, 0, khora_lerp(ISLAND_RADIUS, LAKE_RADIUS, along)};
        khora_demo_prop prop = lamp(position, 1.3f + 8.8f * along * (1 - along), HUE_AMBER, 7, 5);
        place_by_lake(demo, &prop);
    }
}

static void build_promenade(khora_demo* demo, const kit* parts) {
    enum { PLACES = 52 };
    for (int i = 1; i < PLACES; i++) {
        float angle = 2 * KHORA_PI * (float)i / (float)PLACES;
        khora_vec3 position = khora_demo_around(angle, i % 2 == 1 ? LAKE_RADIUS + 1.2f : PROMENADE_RADIUS - 1.5f, 0);
        if (i % 2 == 1) {
            place_by_lake(demo, &(khora_demo_prop){position, angle, .renderable.mesh = parts->lantern});
            khora_demo_prop light = lamp(khora_demo_around(angle, LAKE_RADIUS + 1.9f, 0), 1.4f, HUE_AMBER, 5, 5);
            khora_demo_place(demo, &light);
        } else if (!is_in_the_way(position, 0)) {
            float size = khora_random_between(&demo->random, 1, 1.35f);
            place_by_lake(demo,
                          &(khora_demo_prop){position, 5 * angle, size, .renderable.mesh = parts->cherries[i / 2 % 2]});
            khora_demo_prop light = lamp(khora_demo_around(angle, PROMENADE_RADIUS - 5, 0), 1.6f, HUE_ROSE, 30, 9);
            light.light.color = khora_vec3_lerp(light.light.color, (khora_vec3){1, 0.8f, 0.9f}, 0.5f);
            place_by_lake(demo, &light);
        }
    }
}

static void build_house(khora_demo* demo, const kit* parts, khora_vec3 position, float heading, bool by_lake) {
    khora_asset mesh = parts->houses[khora_random_below(&demo->random, KHORA_COUNT(parts->houses))];
    khora_demo_prop house = {position, heading, khora_random_between(&demo->random, 0.92f, 1.08f),
                             .renderable.mesh = mesh};
    khora_demo_place(demo, &house);
    if (by_lake) {
        khora_demo_place_reflection(demo, &house);
    }
    khora_demo_prop porch = lamp(khora_vec3_add(position, khora_demo_around(heading, 4.8f, 0)), 2, HUE_AMBER, 9, 6.5f);
    khora_demo_place(demo, &porch);
}

static void build_avenue(khora_demo* demo, const kit* parts) {
    for (int i = 0; i < 13; i++) {
        khora_vec3 position = {0, 0, AVENUE_END - 4.5f * (float)i};
        khora_demo_place(demo, &(khora_demo_prop){position, .renderable.mesh = parts->gate});
    }
    for (int i = 0; i < 10; i++) {
        int row = i / 2;
        float side = i % 2 == 0 ? 1 : -1;
        build_house(demo, parts, (khora_vec3){10 * side, 0, AVENUE_END - 11.5f * (float)row}, -side * KHORA_PI / 2,
                    false);
    }
}

static void build_square(khora_demo* demo, const kit* parts) {
    float away = SQUARE_HALF_SIZE + 4;
    for (int i = -1; i <= 1; i++) {
        float along = 11.5f * (float)i;
        build_house(demo, parts, (khora_vec3){SQUARE_X + away, 0, along}, -KHORA_PI / 2, false);
        build_house(demo, parts, (khora_vec3){SQUARE_X + along, 0, away}, KHORA_PI, false);
        build_house(demo, parts, (khora_vec3){SQUARE_X + along, 0, -away}, 0, false);
    }
}

static void build_outskirts(khora_demo* demo, const kit* parts) {
    for (int ring = 0; ring < 3; ring++) {
        float radius = 47 + 14 * (float)ring;
        int count = (int)(radius / 2);
        for (int i = 0; i < count; i++) {
            float angle = 2 * KHORA_PI * ((float)i + 0.5f) / (float)count;
            khora_vec3 position =
                khora_demo_around(angle, radius + khora_random_between(&demo->random, -1.5f, 1.5f), 0);
            if (!is_in_the_way(position, 14) && khora_random_below(&demo->random, 6) >= ring) {
                build_house(demo, parts, position, angle + KHORA_PI, ring == 0);
            }
        }
    }
    for (int i = 0; i < 200; i++) {
        khora_vec3 position = khora_demo_around(2.4f * (float)i, khora_random_between(&demo->random, 85, 135), 0);
        float size = khora_random_between(&demo->random, 1, 1.9f);
        if (!is_in_the_way(position, 12)) {
            khora_demo_place(demo, &(khora_demo_prop){position, (float)i, size,
                                                      .renderable = {parts->pine, .casts_no_shadow = true}});
        }
    }
}

void khora_demo_build_town(khora_demo* demo) {
    // One by one, since each draws random numbers, and an initialiser's order is the compiler's choice.
    kit parts;
    for (int i = 0; i < KHORA_COUNT(parts.houses); i++) {
        parts.houses[i] = khora_demo_sculpt(demo, "house", i % 2 == 0 ? khora_demo_house : khora_demo_inn);
    }
    for (int i = 0; i < KHORA_COUNT(parts.cherries); i++) {
        parts.cherries[i] = khora_demo_sculpt(demo, "cherry", khora_demo_cherry);
    }
    parts.pine = khora_demo_sculpt(demo, "pine", khora_demo_pine);
    parts.gate = khora_demo_sculpt(demo, "gate", khora_demo_gate);
    parts.lantern = khora_demo_sculpt(demo, "stone lantern", khora_demo_stone_lantern);

    build_lake(demo);
    build_promenade(demo, &parts);
    build_avenue(demo, &parts);
    build_square(demo, &parts);
    build_outskirts(demo, &parts);
}
