// The shapes of what was built: the pagoda, the bridge, gates, lanterns and houses.
#include "sculpture.h"

static const khora_vec3 up = {0, 1, 0};
static const khora_vec3 origin = {0, 0, 0};

// A rectangle that faces +Z, from its bottom left corner.
static void panel(khora_demo_sculpture* sculpture, khora_demo_finish finish, khora_vec3 corner, float width,
                  float height) {
    khora_vec3 far = {corner.x + width, corner.y + height, corner.z};
    khora_demo_quad(sculpture, finish, (khora_vec3[]){corner, {far.x, corner.y, far.z}, far, {corner.x, far.y, far.z}});
}

// One sheet behind a lattice, so that a coarser level of detail loses the bars and keeps the light.
static void paper_screen(khora_demo_sculpture* sculpture, khora_vec3 corner, float width, float height) {
    const float bar = 0.06f;
    panel(sculpture, FINISH_WINDOW, corner, width, height);
    panel(sculpture, FINISH_TIMBER, khora_vec3_add(corner, (khora_vec3){0, (height - bar) / 2, 0.02f}), width, bar);
    for (int i = 1; i <= 2; i++) {
        panel(sculpture, FINISH_TIMBER, khora_vec3_add(corner, (khora_vec3){width * (float)i / 3 - bar / 2, 0, 0.02f}),
              bar, height);
    }
}

// A wall that faces +Z: posts, and between some of them a lit screen.
static void wall(khora_demo_sculpture* sculpture, khora_demo_finish posts, khora_vec3 base, khora_vec2 size, int bays,
                 float lit_share) {
    float bay = size.x / (float)bays;
    for (int i = 0; i < bays; i++) {
        khora_vec3 foot = {base.x - size.x / 2 + bay * (float)i, base.y, base.z};
        KHORA_DEMO_LATHE(sculpture, posts, foot, 4, {0.2f, 0}, {0.2f, size.y});
        if (khora_random_between(&sculpture->demo->random, 0, 1) < lit_share) {
            paper_screen(sculpture, khora_vec3_add(foot, (khora_vec3){0.3f, size.y * 0.3f, 0.04f}), bay - 0.6f,
                         size.y * 0.48f);
        }
    }
}

static void storey(khora_demo_sculpture* sculpture, khora_demo_finish posts, float y, khora_vec3 size,
                   float lit_share) {
    khora_demo_box(sculpture, FINISH_PLASTER, (khora_vec3){0, y, 0}, size);
    khora_demo_box(sculpture, posts, (khora_vec3){0, y, 0},
                   (khora_vec3){size.x + 0.16f, size.y * 0.22f, size.z + 0.16f});
    for (int side = 0; side < 4; side++) {
        float width = side % 2 == 0 ? size.x : size.z;
        float depth = side % 2 == 0 ? size.z : size.x;
        khora_demo_pose(sculpture, origin, up, (float)side * KHORA_PI / 2);
        wall(sculpture, posts, (khora_vec3){0, y, depth / 2}, (khora_vec2){width, size.y}, width > 7.5f ? 4 : 3,
             lit_share);
    }
    khora_demo_pose(sculpture, origin, up, 0);
}

void khora_demo_pagoda(khora_demo_sculpture* sculpture) {
    KHORA_DEMO_LATHE(sculpture, FINISH_STONE, origin, 8, {ISLAND_RADIUS + 0.7f, WATER_LEVEL}, {ISLAND_RADIUS + 0.7f, 0},
                     {7.4f, 0}, {7.4f, 0.35f}, {6.6f, 0.35f}, {6.6f, 0.7f}, {0, 0.7f});
    float y = 0.7f;
    for (int level = 0; level < 5; level++) {
        float width = 7 - 0.75f * (float)level;
        float height = level == 0 ? 3.4f : 2.3f;
        bool last = level == 4;
        storey(sculpture, FINISH_LACQUER, y, (khora_vec3){width, height + 0.2f, width}, 1);
        khora_vec3 roof = {width + 5, last ? 2.2f : 1.15f, width + 5};
        khora_demo_roof(sculpture, (khora_vec3){0, y + height, 0}, roof, last ? 0.02f : (width - 0.8f) / roof.x);
        y += height + roof.y - 0.1f;
    }
    khora_vec3 tip = {0, y - 0.2f, 0};
    KHORA_DEMO_LATHE(sculpture, FINISH_GOLD, tip, 8, {0.5f, 0}, {0.4f, 0.5f}, {0.08f, 0.7f}, {0.07f, 3.4f},
                     {0.22f, 3.7f}, {0, 4.4f});
    for (int ring = 0; ring < 6; ring++) {
        tip.y = y + 0.8f + 0.38f * (float)ring;
        KHORA_DEMO_LATHE(sculpture, FINISH_GOLD, tip, 8, {0, -0.1f}, {0.46f - 0.04f * (float)ring, 0}, {0, 0.1f});
    }
}

static khora_vec3 on_bridge(float along) {
    return (khora_vec3){0, 2.2f * 4 * along * (1 - along), khora_lerp(ISLAND_RADIUS, LAKE_RADIUS, along)};
}

static void bridge_span(khora_demo_sculpture* sculpture, khora_vec3 from, khora_vec3 to) {
    float length = khora_vec3_distance(from, to) + 0.04f;
    khora_demo_pose(sculpture, khora_vec3_lerp(from, to, 0.5f), (khora_vec3){1, 0, 0},
                    -atan2f(to.y - from.y, to.z - from.z));
    khora_demo_box(sculpture, FINISH_GRANITE, (khora_vec3){0, -0.15f, 0}, (khora_vec3){4, 0.15f, length});
    for (int side = -1; side <= 1; side += 2) {
        float x = 2 * (float)side;
        khora_demo_box(sculpture, FINISH_LACQUER, (khora_vec3){x, -0.4f, 0}, (khora_vec3){0.24f, 0.5f, length});
        khora_demo_box(sculpture, FINISH_LACQUER, (khora_vec3){x, 0.5f, 0}, (khora_vec3){0.08f, 0.08f, length});
        khora_demo_box(sculpture, FINISH_LACQUER, (khora_vec3){x, 0.95f, 0}, (khora_vec3){0.14f, 0.12f, length});
    }
    khora_demo_pose(sculpture, origin, up, 0);
}

void khora_demo_bridge(khora_demo_sculpture* sculpture) {
    enum { SPANS = 12 };
    for (int i = 0; i <= SPANS; i++) {
        khora_vec3 point = on_bridge((float)i / (float)SPANS);
        if (i < SPANS) {
            bridge_span(sculpture, point, on_bridge((float)(i + 1) / (float)SPANS));
        }
        for (int side = -1; side <= 1; side += 2) {
            float foot = i % 4 == 0 ? WATER_LEVEL : point.y;
            khora_vec3 base = {2 * (float)side, foot, point.z};
            khora_demo_box(sculpture, FINISH_LACQUER, base, (khora_vec3){0.26f, point.y + 1.25f - foot, 0.26f});
            base.y = point.y + 1.25f;
            KHORA_DEMO_LATHE(sculpture, i % 2 == 0 ? FINISH_WINDOW : FINISH_GOLD, base, 5, {0.08f, 0}, {0.17f, 0.16f},
                             {0, 0.42f});
        }
    }
}

void khora_demo_gate(khora_demo_sculpture* sculpture) {
    khora_demo_box(sculpture, FINISH_LACQUER, (khora_vec3){0, 4.5f, 0}, (khora_vec3){7.8f, 0.36f, 0.24f});
    khora_demo_box(sculpture, FINISH_LACQUER, (khora_vec3){0, 5.4f, 0}, (khora_vec3){8.2f, 0.36f, 0.42f});
    khora_demo_box(sculpture, FINISH_TILE, (khora_vec3){0, 5.76f, 0}, (khora_vec3){6, 0.24f, 0.66f});
    khora_demo_box(sculpture, FINISH_GOLD, (khora_vec3){0, 4.86f, 0}, (khora_vec3){0.4f, 0.54f, 0.2f});
    for (int side = -1; side <= 1; side += 2) {
        float sign = (float)side;
        khora_demo_pose(sculpture, (khora_vec3){3.2f * sign, 0, 0}, (khora_vec3){0, 0, 1}, 0.035f * sign);
        KHORA_DEMO_LATHE(sculpture, FINISH_TILE, origin, 10, {0.37f, -0.1f}, {0.36f, 0.7f}, {0.3f, 0.7f});
        KHORA_DEMO_LATHE(sculpture, FINISH_LACQUER, origin, 10, {0.3f, 0.7f}, {0.25f, 5.5f});
        khora_demo_pose(sculpture, (khora_vec3){3.8f * sign, 5.88f, 0}, (khora_vec3){0, 0, 1}, 0.15f * sign);
        khora_demo_box(sculpture, FINISH_TILE, origin, (khora_vec3){1.7f, 0.24f, 0.66f});
    }
}

void khora_demo_stone_lantern(khora_demo_sculpture* sculpture) {
    KHORA_DEMO_LATHE(sculpture, FINISH_STONE, origin, 6, {0.42f, 0}, {0.38f, 0.18f}, {0.15f, 0.3f}, {0.15f, 0.9f},
                     {0.4f, 1.05f}, {0, 1.15f});
    KHORA_DEMO_LATHE(sculpture, FINISH_WINDOW, origin, 6, {0.22f, 1.08f}, {0.22f, 1.45f});
    KHORA_DEMO_LATHE(sculpture, FINISH_STONE, origin, 6, {0, 1.42f}, {0.55f, 1.45f}, {0.2f, 1.66f}, {0, 1.98f});
}

void khora_demo_house(khora_demo_sculpture* sculpture) {
    storey(sculpture, FINISH_TIMBER, 0, (khora_vec3){8, 3.3f, 5.5f}, 0.6f);
    khora_demo_roof(sculpture, (khora_vec3){0, 3, 0}, (khora_vec3){10.6f, 2.5f, 8.1f}, 0);
}

void khora_demo_inn(khora_demo_sculpture* sculpture) {
    storey(sculpture, FINISH_TIMBER, 0, (khora_vec3){8, 3.3f, 6}, 0.75f);
    khora_demo_roof(sculpture, (khora_vec3){0, 3, 0}, (khora_vec3){10.6f, 0.9f, 8.6f}, 0.55f);
    storey(sculpture, FINISH_TIMBER, 3.7f, (khora_vec3){6.8f, 2.8f, 4.8f}, 0.55f);
    khora_demo_roof(sculpture, (khora_vec3){0, 6.2f, 0}, (khora_vec3){9.6f, 2.4f, 7.6f}, 0);
}
