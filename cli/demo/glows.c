// The lights that move: swarms, each with a path.
#include "sculpture.h"

constexpr float TURN = 2 * KHORA_PI;

// How far through a cycle of that many seconds, from 0 to 1. Taken in double, so that it stays smooth for days.
static float cycle(double time, double seconds, float offset) {
    return (float)fmod(time / seconds + offset, 1);
}

static float sway(double time, double seconds, float offset) {
    return sinf(TURN * cycle(time, seconds, offset));
}

static khora_vec3 drift_on_lake(float share, khora_vec3 chance, double time) {
    float radius =
        khora_lerp(ISLAND_RADIUS + 2.5f, LAKE_RADIUS - 1.5f, sqrtf(chance.x)) + 0.7f * sway(time, 11, chance.y);
    return khora_demo_around(TURN * cycle(time, 150 + 120 * chance.z, share), radius,
                             WATER_LEVEL + 0.3f + 0.02f * sway(time, 2.5, chance.z));
}

// Three ribbons that climb the pagoda and fall back outside themselves.
static khora_vec3 circle_pagoda(float share, khora_vec3, double time) {
    float along = TURN * cycle(time, 40, share);
    float climb = 0.5f - 0.5f * cosf(along);
    return khora_demo_around(5 * along, 10.5f - 5.5f * climb + 0.8f * sinf(along), 2.5f + 20 * climb);
}

// Up the avenue inside the gates, and back above them.
static khora_vec3 stream_through_gates(float share, khora_vec3 chance, double time) {
    float along = TURN * cycle(time, 50, share);
    float twist = 14 * along + KHORA_PI * floorf(2 * chance.x);
    float above = khora_clamp(0.5f + 3 * sinf(along), 0, 1);
    float middle = (AVENUE_END + PROMENADE_RADIUS) / 2;
    return (khora_vec3){2.2f * cosf(twist), 2.35f + 1.75f * sinf(twist) + 6.5f * above, middle - 34 * cosf(along)};
}

// A canopy that turns and ripples over the square.
static khora_vec3 wheel_over_square(float share, khora_vec3, double time) {
    float ring = floorf(share * 3);
    float angle = TURN * cycle(time, 24 + 9 * ring, share * 3) * (ring == 1 ? -1.0f : 1.0f);
    float height = 5.6f - 0.5f * ring + 0.9f * sinf(4 * angle + TURN * cycle(time, 6, 0));
    return khora_vec3_add((khora_vec3){SQUARE_X, 0, 0}, khora_demo_around(angle, 6 + 3.5f * ring, height));
}

static khora_vec3 rise_into_sky(float share, khora_vec3 chance, double time) {
    float age = cycle(time, 110 + 60 * chance.z, share);
    khora_vec3 start = khora_demo_around(TURN * chance.x, 45 + 35 * chance.y, 0);
    khora_vec3 wind = {25 * age * age + sway(time, 9, chance.y), 1 + 110 * age * (0.4f + 0.6f * age), -40 * age * age};
    // They rise from among the houses and gather over the lake.
    return khora_vec3_add_scaled(wind, start, 1 - 2.2f * age * (1 - age) * (1 - age) - 0.4f * age);
}

static const khora_vec3 paper_lantern[] = {
    {0, -0.9f, 1}, {0.55f, -1, 1}, {0.88f, 0, 0.22f}, {0.8f, 0.8f, 0.06f}, {0, 1.15f, 0.04f}};
static const khora_vec3 spark[] = {{0, -1, 1}, {0.72f, -0.7f, 1}, {1, 0, 1}, {0.72f, 0.7f, 1}, {0, 1, 1}};

// Spins five rings of radius, height and brightness.
static khora_asset make_lamp(khora_demo* demo, const khora_vec3* profile, int sides) {
    enum { MAX_SIDES = 8, RINGS = 5 };
    khora_vec3 points[MAX_SIDES * RINGS] = {};
    khora_vec4 colors[MAX_SIDES * RINGS] = {};
    for (int i = 0; i < sides * RINGS; i++) {
        khora_vec3 ring = profile[i / sides];
        points[i] = khora_demo_around(TURN * (float)(i % sides) / (float)sides, ring.x, ring.y);
        colors[i] = (khora_vec4){ring.z, ring.z, ring.z, 1};
    }
    khora_demo_sculpture sculpture = {.demo = demo, .placement = khora_mat4_identity()};
    khora_demo_skin(&sculpture, FINISH_WINDOW, points, sides, RINGS);
    sculpture.parts[FINISH_WINDOW].colors = colors;
    return khora_demo_cast(&sculpture, profile == spark ? "spark" : "paper lantern");
}

typedef struct swarm {
    khora_demo_path* path;
    const khora_vec3* profile;
    int sides; // At most 8; fewer for those that are seen from afar.
    int count;
    float size;
    int first_hue;
    int hues;      // How many it uses.
    int hue_runs;  // How many times they go round along the swarm; 0 is at random.
    int lit_every; // Every this many has a light.
    float intensity;
    float range;
    bool reflected;
} swarm;

static const swarm swarms[] = {
    {drift_on_lake, paper_lantern, 5, 150, 0.2f, 0, HUE_COUNT, 0, 1, 3, 3.5f, true},
    {circle_pagoda, spark, 3, 120, 0.15f, 2, 4, 2, 2, 14, 6.5f, true},
    {stream_through_gates, spark, 8, 140, 0.075f, 0, HUE_COUNT, 3, 1, 6, 5, false},
    {wheel_over_square, paper_lantern, 8, 72, 0.22f, 0, HUE_COUNT, 3, 1, 22, 8, false},
    {rise_into_sky, paper_lantern, 5, 300, 0.42f, HUE_COUNT - 1, 2, 0, 5, 10, 6, false},
};

static void add_glow(khora_demo* demo, const swarm* kind, khora_asset mesh, int number) {
    khora_demo_glow* glow = &demo->glows[demo->glow_count++];
    glow->path = kind->path;
    glow->share = (float)number / (float)kind->count;
    glow->chance.x = khora_random_between(&demo->random, 0, 1);
    glow->chance.y = khora_random_between(&demo->random, 0, 1);
    glow->chance.z = khora_random_between(&demo->random, 0, 1);

    int pick = kind->hue_runs > 0 ? number * kind->hue_runs * kind->hues / kind->count
                                  : khora_random_below(&demo->random, kind->hues);
    int hue = (kind->first_hue + pick % kind->hues) % HUE_COUNT;
    khora_demo_prop prop = {.size = kind->size, .renderable = {mesh, demo->hues[hue], .casts_no_shadow = true}};
    if (kind->reflected) {
        glow->reflection = khora_demo_place_reflection(demo, &prop);
    }
    if (number % kind->lit_every == 0) {
        prop.light = (khora_light){.color = khora_demo_hue(hue), .intensity = kind->intensity, .range = kind->range};
    }
    glow->entity = khora_demo_place(demo, &prop);
}

void khora_demo_light_glows(khora_demo* demo) {
    for (const swarm* kind = swarms; kind < swarms + KHORA_COUNT(swarms); kind++) {
        khora_asset mesh = make_lamp(demo, kind->profile, kind->sides);
        for (int i = 0; i < kind->count && demo->glow_count < MAX_GLOWS; i++) {
            add_glow(demo, kind, mesh, i);
        }
    }
}

static void move(khora_world* world, khora_entity entity, khora_vec3 position) {
    khora_transform* transform = khora_transform_edit(world, entity);
    if (transform != nullptr) {
        transform->position = position;
    }
}

void khora_demo_move_glows(khora_demo* demo, double time) {
    for (const khora_demo_glow* glow = demo->glows; glow < demo->glows + demo->glow_count; glow++) {
        khora_vec3 position = glow->path(glow->share, glow->chance, time);
        move(demo->world, glow->entity, position);
        move(demo->world, glow->reflection, khora_demo_reflect(position));
    }
}
