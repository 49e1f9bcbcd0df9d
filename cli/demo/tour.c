// The camera's tour. Within a shot the load rises or falls smoothly; between shots it cuts.
#include "festival.h"

// The eye and its target each follow a quadratic Bezier curve.
typedef struct shot {
    double end; // In seconds.
    khora_vec3 eyes[3];
    khora_vec3 targets[3];
} shot;

static const shot shots[] = {
    // Across the lake: a middling load.
    {10, {{-27, 2.8f, 13}, {-24, 2.4f, 19}, {-17, 2, 23.5f}}, {{2, 8.3f, 3}, {2, 8.3f, 2}, {2, 8.5f, 1}}},
    // Through the gates, where every pixel has many lights: the heaviest, easing as they open onto the bridge.
    {22, {{0.6f, 1.9f, 99}, {-0.6f, 1.6f, 64}, {0, 2.8f, 33}}, {{0, 2.8f, 75}, {0, 3, 30}, {0, 9, 0}}},
    // The sky: the lightest, until the camera looks down on the whole town.
    {SQUARE_SHOT_START, {{-15, 16, 13}, {-46, 26, 30}, {-30, 34, 62}}, {{8, 31, -6}, {2, 20, -4}, {6, 0, 2}}},
    // The square.
    {SQUARE_SHOT_END, {{66, 2.2f, 12}, {70, 2.6f, 3}, {67, 3.6f, -9}}, {{48, 4.5f, -2}, {48, 4.5f, 0}, {48, 4, 2}}},
    // Under the blossom.
    {KHORA_DEMO_SECONDS,
     {{-12, 1.7f, -32.5f}, {-24, 1.7f, -27}, {-31, 1.9f, -15.5f}},
     {{-22, 4, -12}, {-18, 5, -4}, {-8, 7, 3}}},
};

static khora_vec3 along_curve(const khora_vec3* points, float share) {
    return khora_vec3_lerp(khora_vec3_lerp(points[0], points[1], share), khora_vec3_lerp(points[1], points[2], share),
                           share);
}

bool khora_demo_follow_tour(khora_demo* demo, double time) {
    double moment = fmod(time, KHORA_DEMO_SECONDS);
    int current = 0;
    while (current + 1 < KHORA_COUNT(shots) && moment >= shots[current].end) {
        current++;
    }
    double start = current > 0 ? shots[current - 1].end : 0;
    float share = (float)((moment - start) / (shots[current].end - start));
    khora_transform view =
        khora_transform_look_at(along_curve(shots[current].eyes, share), along_curve(shots[current].targets, share));
    khora_transform_set(demo->world, demo->camera, &view);

    bool cut = current != demo->shot;
    demo->shot = current;
    return cut;
}
