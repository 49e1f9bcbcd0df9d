// The shapes of the land: paving, the lake, mountains and trees.
#include "sculpture.h"

enum { SHORE_SIDES = 120 };
static const khora_vec3 origin = {0, 0, 0};

// Each slab has its own stone and its own slight tilt, which breaks up the reflections.
static void slab(khora_demo_sculpture* sculpture, khora_vec3* corners) {
    khora_random* random = &sculpture->demo->random;
    khora_vec3 center = khora_vec3_lerp(corners[0], corners[2], 0.5f);
    khora_vec3 tilt = {khora_random_between(random, -0.02f, 0.02f), 0, khora_random_between(random, -0.02f, 0.02f)};
    for (int i = 0; i < 4; i++) {
        corners[i] = khora_vec3_lerp(corners[i], center, 0.025f);
        corners[i].y += khora_vec3_dot(tilt, khora_vec3_subtract(corners[i], center));
    }
    khora_demo_quad(sculpture, (khora_demo_finish)(FINISH_SLATE + khora_random_below(random, 3)), corners);
}

static void pave_rectangle(khora_demo_sculpture* sculpture, khora_vec2 low, khora_vec2 high) {
    int columns = (int)((high.x - low.x) / 1.6f);
    int rows = (int)((high.y - low.y) / 1.2f);
    khora_vec2 size = {(high.x - low.x) / (float)columns, (high.y - low.y) / (float)rows};
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns + row % 2; column++) {
            float start = low.x + size.x * ((float)column - 0.5f * (float)(row % 2));
            float left = khora_max(start, low.x);
            float right = khora_min(start + size.x, high.x);
            float z = low.y + size.y * (float)row;
            slab(sculpture, (khora_vec3[]){{left, 0, z + size.y}, {right, 0, z + size.y}, {right, 0, z}, {left, 0, z}});
        }
    }
}

static void pave_promenade(khora_demo_sculpture* sculpture) {
    enum { RINGS = 7 };
    float turn = 2 * KHORA_PI / (float)SHORE_SIDES;
    float width = (PROMENADE_RADIUS - LAKE_RADIUS) / (float)RINGS;
    for (int ring = 0; ring < RINGS; ring++) {
        float inner = LAKE_RADIUS + width * (float)ring;
        for (int side = 0; side < SHORE_SIDES; side++) {
            float angle = turn * ((float)side + 0.5f * (float)(ring % 2));
            // A little above the avenue and the square, whose ends it covers.
            slab(sculpture,
                 (khora_vec3[]){khora_demo_around(angle, inner + width, 0.04f),
                                khora_demo_around(angle + turn, inner + width, 0.04f),
                                khora_demo_around(angle + turn, inner, 0.04f), khora_demo_around(angle, inner, 0.04f)});
        }
    }
}

void khora_demo_ground(khora_demo_sculpture* sculpture) {
    KHORA_DEMO_LATHE(sculpture, FINISH_EARTH, origin, 24, {420, -0.06f}, {110, -0.06f}, {LAKE_RADIUS + 0.3f, -0.06f});
    KHORA_DEMO_LATHE(sculpture, FINISH_STONE, origin, 60, {LAKE_RADIUS + 0.5f, -0.06f}, {LAKE_RADIUS + 0.5f, 0.14f},
                     {LAKE_RADIUS - 0.1f, 0.14f}, {LAKE_RADIUS - 0.1f, 2 * WATER_LEVEL - 0.14f});
    pave_promenade(sculpture);
    pave_rectangle(sculpture, (khora_vec2){-AVENUE_HALF_WIDTH, PROMENADE_RADIUS - 0.5f},
                   (khora_vec2){AVENUE_HALF_WIDTH, AVENUE_END + 8});
    pave_rectangle(sculpture, (khora_vec2){SQUARE_X - SQUARE_HALF_SIZE - 3, -SQUARE_HALF_SIZE},
                   (khora_vec2){SQUARE_X + SQUARE_HALF_SIZE, SQUARE_HALF_SIZE});
}

void khora_demo_water(khora_demo_sculpture* sculpture) {
    KHORA_DEMO_LATHE(sculpture, FINISH_WATER, origin, 24, {LAKE_RADIUS + 0.4f, WATER_LEVEL}, {0, WATER_LEVEL});
}

void khora_demo_mountains(khora_demo_sculpture* sculpture) {
    enum { SIDES = 72, RINGS = 4 };
    static const khora_vec2 profile[RINGS] = {{400, 0.9f}, {330, 0.55f}, {270, 0.3f}, {190, 0}};
    khora_vec3 points[SIDES * RINGS];
    for (int i = 0; i < SIDES * RINGS; i++) {
        int ring = i / SIDES;
        float angle = 2 * KHORA_PI * ((float)(i % SIDES) - 0.4f * (float)ring) / (float)SIDES;
        float ridge = 62 + 24 * sinf(3 * angle + 1) + 17 * sinf(7 * angle) + 9 * sinf(13 * angle + (float)ring);
        float height = profile[ring].y * ridge * khora_random_between(&sculpture->demo->random, 0.86f, 1.14f);
        points[i] = khora_demo_around(angle, profile[ring].x, height - 0.2f);
    }
    khora_demo_skin(sculpture, FINISH_MOUNTAIN, points, SIDES, RINGS);
}

void khora_demo_cherry(khora_demo_sculpture* sculpture) {
    enum { BOUGHS = 5, CLOUDS = 16 };
    khora_random* random = &sculpture->demo->random;
    KHORA_DEMO_LATHE(sculpture, FINISH_TIMBER, origin, 6, {0.42f, 0}, {0.25f, 0.5f}, {0.21f, 2.1f});
    for (int i = 0; i < CLOUDS; i++) {
        float share = ((float)i + 0.5f) / (float)CLOUDS;
        float size = khora_random_between(random, 0.85f, 1.3f);
        khora_vec3 center = khora_demo_around(2.4f * (float)i, 2.7f * sqrtf(share), 5.7f - 2.1f * share);
        khora_demo_lump(sculpture, FINISH_BLOSSOM, center, (khora_vec3){size, size * 0.72f, size});
    }
    for (int i = 0; i < BOUGHS; i++) {
        khora_vec3 axis = khora_demo_around(2 * KHORA_PI * (float)i / (float)BOUGHS, 1, 0);
        khora_demo_pose(sculpture, (khora_vec3){0, 1.9f, 0}, axis, khora_random_between(random, 0.5f, 0.85f));
        KHORA_DEMO_LATHE(sculpture, FINISH_TIMBER, origin, 4, {0.16f, 0}, {0.05f, 2.9f});
    }
}

void khora_demo_pine(khora_demo_sculpture* sculpture) {
    KHORA_DEMO_LATHE(sculpture, FINISH_NEEDLES, origin, 6, {0.3f, 0}, {0.3f, 1.6f}, {3, 1.3f}, {1.3f, 4.4f},
                     {2.3f, 4.2f}, {0.8f, 7.2f}, {1.5f, 7}, {0, 10.5f});
}
