// Rings of dancers that circle the square. Some hold a lantern, which is attached to a bone.
#include "festival.h"

enum { LANTERN_EVERY = 5 };

static float ring_radius(int ring) {
    return 8.4f + 1.9f * (float)ring;
}

static float ring_direction(int ring) {
    return ring % 2 == 0 ? 1 : -1;
}

static void hand_a_lantern(khora_demo* demo, khora_animation* animation, khora_entity dancer, khora_asset ball,
                           int hue) {
    khora_demo_prop prop = {
        .position = {0, -0.4f, 0},
        .renderable = {ball, demo->hues[hue % HUE_COUNT], .casts_no_shadow = true},
        .light = {.color = khora_demo_hue(hue), .intensity = 2.5f, .range = 3},
    };
    khora_attach_to_bone(animation, dancer, "right forearm", khora_demo_place(demo, &prop), &demo->error);
}

static khora_entity add_dancer(khora_demo* demo, khora_animation* animation, khora_asset model, int ring, float angle) {
    float size = khora_random_between(&demo->random, 0.88f, 1.06f);
    khora_quat heading = khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, angle + ring_direction(ring) * KHORA_PI / 2);
    khora_spawn_desc spawn = {
        .model = model,
        .transform = {khora_demo_around(angle, ring_radius(ring), 0), heading, {size, size, size}},
        .parent = demo->dance_rings[ring],
        .casts_no_shadow = true, // The lanterns overhead drown the moon's shadows here.
    };
    khora_entity dancer = khora_spawn_model(demo->world, demo->assets, &spawn, &demo->error);

    // The dance passes round each ring as a wave, and nobody is quite on the beat.
    float start = (float)DANCE_SECONDS * angle / KHORA_PI + khora_random_between(&demo->random, 0, 0.2f);
    if (dancer.index != 0) {
        khora_play_clip(animation, dancer, &(khora_playback){.start = start}, &demo->error);
    }
    return dancer;
}

void khora_demo_gather_crowd(khora_demo* demo, khora_animation* animation) {
    const khora_vec3 white = {0.8f, 0.78f, 0.72f};
    const khora_vec3 red = {0.7f, 0.06f, 0.05f};
    const khora_vec3 indigo = {0.08f, 0.13f, 0.45f};
    khora_asset models[3];
    models[0] = khora_demo_dancer(demo, white, red);
    models[1] = khora_demo_dancer(demo, red, white);
    models[2] = khora_demo_dancer(demo, indigo, (khora_vec3){0.85f, 0.6f, 0.12f});
    khora_shape lantern = {KHORA_SHAPE_SPHERE, .radius = 0.09f, .segments = 8};
    khora_asset ball = khora_mesh_from_shape(demo->assets, &lantern, &demo->error);

    for (int ring = 0; ring < DANCE_RINGS; ring++) {
        demo->dance_rings[ring] = khora_demo_place(demo, &(khora_demo_prop){.position.x = SQUARE_X});
        int count = (int)(2 * KHORA_PI * ring_radius(ring) / 2.1f);
        for (int i = 0; i < count && demo->error.code == KHORA_OK; i++) {
            khora_asset model = models[(ring + 1) % KHORA_COUNT(models)];
            khora_entity dancer = add_dancer(demo, animation, model, ring, 2 * KHORA_PI * (float)i / (float)count);
            if (i % LANTERN_EVERY == 0 && demo->error.code == KHORA_OK) {
                hand_a_lantern(demo, animation, dancer, ball, ring + i);
            }
        }
    }
}

void khora_demo_move_crowd(khora_demo* demo, double time) {
    for (int ring = 0; ring < DANCE_RINGS; ring++) {
        float angle = (float)fmod(time * 0.55 / ring_radius(ring), 2 * KHORA_PI) * ring_direction(ring);
        khora_transform_edit(demo->world, demo->dance_rings[ring])->rotation =
            khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, angle);
    }
}
