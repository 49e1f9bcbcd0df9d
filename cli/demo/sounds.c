// The festival's sounds: loops that are synthesised at start-up, and placed about the town. All are in one
// pentatonic scale, so whichever are heard together agree.
#include "festival.h"

constexpr int RATE = 24000;

constexpr float TURN = 2 * KHORA_PI;

// A note that passes the end carries on at the start, so the loop has no seam.
typedef struct loop {
    float* samples;
    size_t frames;
    khora_random random;
} loop;

typedef struct partial {
    float ratio;
    float gain;
    float life; // Seconds in which it falls to 1/e.
} partial;

// Step 0 is the D above middle C.
static float note(int step) {
    static const float semitones[] = {0, 2, 5, 7, 9};
    int octave = (step + 50) / 5 - 10;
    return 293.66f * exp2f((float)octave + semitones[(step + 50) % 5] / 12);
}

// Each partial is a point that spirals in to zero.
static void strike(loop* track, float seconds, float hertz, float gain, const partial* partials, int count) {
    for (int p = 0; p < count && hertz * partials[p].ratio < 0.3f * RATE; p++) {
        float angle = TURN * hertz * partials[p].ratio / RATE;
        float decay = expf(-1 / (partials[p].life * RATE));
        khora_vec2 turn = {decay * cosf(angle), decay * sinf(angle)};
        khora_vec2 point = {gain * partials[p].gain, 0};
        size_t index = (size_t)(seconds * RATE) % track->frames;
        for (int i = 0; i < (int)(7 * partials[p].life * RATE); i++) {
            track->samples[index] += point.y * khora_min((float)i / (0.003f * RATE), 1);
            point = (khora_vec2){point.x * turn.x - point.y * turn.y, point.x * turn.y + point.y * turn.x};
            index = index + 1 < track->frames ? index + 1 : 0;
        }
    }
}

static void compose_zither(loop* track) {
    static const partial string[] = {
        {1, 1, 0.6f}, {2, 0.5f, 0.35f}, {3, 0.3f, 0.2f}, {4, 0.12f, 0.12f}, {6, 0.06f, 0.06f}};
    enum { REST = -99 };
    static const int tune[] = {5, REST, 4, 3, 4, REST, 5, 7, 6, REST, 5, 4, 3, REST, REST, REST,
                               2, REST, 3, 4, 6, 5,    4, 3, 2, REST, 1, 2, 0, REST, REST, 4};
    static const int bass[] = {-5, -2, -3, -2, -3, -4, -2, -5};
    for (int i = 0; i < KHORA_COUNT(tune); i++) {
        if (tune[i] != REST) {
            strike(track, 0.375f * (float)i, note(tune[i]), 0.25f, string, KHORA_COUNT(string));
        }
        if (i % 4 == 0) {
            strike(track, 0.375f * (float)i, note(bass[i / 4]), 0.2f, string, KHORA_COUNT(string));
        }
    }
}

static void compose_bell(loop* track) {
    static const partial bronze[] = {
        {1, 1, 3}, {1.007f, 0.6f, 3}, {2, 0.5f, 1.5f}, {2.67f, 0.35f, 1}, {4.01f, 0.15f, 0.5f}};
    strike(track, 0, note(-5), 0.25f, bronze, KHORA_COUNT(bronze));
}

// The ratios are those of a free bar.
static void compose_chimes(loop* track) {
    static const partial bar[] = {{1, 1, 0.5f}, {2.756f, 0.3f, 0.15f}};
    for (int i = 0; i < 9; i++) {
        float seconds = khora_random_between(&track->random, 0, (float)track->frames / RATE);
        strike(track, seconds, note(8 + khora_random_below(&track->random, 7)), 0.2f, bar, KHORA_COUNT(bar));
    }
}

// And these, of a round membrane.
static void compose_drums(loop* track) {
    static const partial skin[] = {{1, 1, 0.16f}, {1.594f, 0.6f, 0.08f}, {2.136f, 0.4f, 0.05f}, {2.918f, 0.25f, 0.03f}};
    static const partial rim[] = {{1, 1, 0.012f}, {1.83f, 0.6f, 0.008f}};
    static const char pattern[] = "D.k.D.kkD.D.k.kk";
    for (int i = 0; pattern[i] != '\0'; i++) {
        if (pattern[i] == 'D') {
            strike(track, 0.1875f * (float)i, note(-7), 0.4f, skin, KHORA_COUNT(skin));
        } else if (pattern[i] == 'k') {
            strike(track, 0.1875f * (float)i, note(8), 0.15f, rim, KHORA_COUNT(rim));
        }
    }
}

// Lapping water is a crowd of small bubbles, each of which rings for a moment.
static void compose_water(loop* track) {
    static const partial bubble[] = {{1, 1, 0.012f}};
    for (int i = 0; i < 500; i++) {
        float share = khora_random_between(&track->random, 0, 1);
        float swell = 0.6f + 0.4f * sinf(3 * TURN * share);
        float hertz = 350 * exp2f(khora_random_between(&track->random, 0, 2.5f));
        strike(track, share * (float)track->frames / RATE, hertz, 30 * swell / hertz, bubble, 1);
    }
}

static void compose_cricket(loop* track) {
    static const partial wing[] = {{1, 1, 0.008f}};
    for (int pulse = 0; pulse < 4; pulse++) {
        strike(track, 0.035f * (float)pulse, 4200, 0.2f, wing, 1);
    }
}

// The one sound that is no loop: a boom, and then the clatter of bricks, which swells and thins out.
static void compose_crash(loop* track) {
    static const partial boom[] = {{1, 1, 0.35f}};
    static const partial brick[] = {{1, 1, 0.006f}, {2.3f, 0.5f, 0.003f}};
    for (int i = 0; i < 24; i++) {
        float hertz = khora_random_between(&track->random, 40, 160);
        strike(track, khora_random_between(&track->random, 0, 0.03f), hertz, 6 / hertz, boom, 1);
    }
    for (int i = 0; i < 900; i++) {
        float seconds = khora_random_between(&track->random, 0, 2.2f) * khora_random_between(&track->random, 0.4f, 2);
        float hertz = 300 * exp2f(khora_random_between(&track->random, 0, 3));
        strike(track, seconds, hertz, khora_random_between(&track->random, 0.02f, 0.16f), brick, KHORA_COUNT(brick));
    }
}

static khora_asset synthesise(khora_demo* demo, const char* name, float seconds, void (*compose)(loop*)) {
    loop track = {.frames = (size_t)(seconds * RATE)};
    track.samples = khora_allocate(&demo->allocator, track.frames, sizeof *track.samples);
    if (track.samples == nullptr) {
        khora_fail(&demo->error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the demo's sounds");
        return (khora_asset){};
    }
    compose(&track);
    khora_sound sound = {.name = name, .sample_rate = RATE, .frames = track.frames, .samples = track.samples};
    khora_asset asset = khora_sound_create(demo->assets, &sound, &demo->error);
    khora_release(&demo->allocator, track.samples);
    return asset;
}

static void place(khora_demo* demo, khora_vec3 position, khora_audio_source source) {
    source.loop = true;
    const khora_component_value values[] = {khora_transform_value(&(khora_transform){.position = position}),
                                            khora_audio_source_value(&source)};
    khora_entity_create(demo->world, values, KHORA_COUNT(values), &demo->error);
}

void khora_demo_sound_crash(khora_demo* demo, khora_vec3 position) {
    khora_voice_start(demo->audio, &(khora_audio_source){demo->crash, .near_distance = 20, .no_doppler = true},
                      &(khora_audio_pose){.position = position}, nullptr);
}

void khora_demo_add_sounds(khora_demo* demo, khora_audio* audio) {
    demo->audio = audio;
    demo->crash = synthesise(demo, "crash", 4.5f, compose_crash);

    // The players keep their pitch and their time, however fast the camera flies.
    place(
        demo, (khora_vec3){0, 3, ISLAND_RADIUS},
        (khora_audio_source){synthesise(demo, "zither", 12, compose_zither), .near_distance = 22, .no_doppler = true});
    place(demo, (khora_vec3){SQUARE_X, 1, -8},
          (khora_audio_source){synthesise(demo, "drums", 3, compose_drums), .near_distance = 12, .no_doppler = true});
    place(demo, (khora_vec3){0, 14, 0},
          (khora_audio_source){synthesise(demo, "bell", 12, compose_bell), .near_distance = 16, .no_doppler = true});

    khora_asset chimes = synthesise(demo, "chimes", 7, compose_chimes);
    khora_asset water = synthesise(demo, "water", 6, compose_water);
    khora_asset cricket = synthesise(demo, "cricket", 0.7f, compose_cricket);
    khora_random random = {7};
    for (int i = 0; i < 12; i++) {
        float share = (float)i / 12;
        khora_vec3 gate = {AVENUE_HALF_WIDTH * (i % 2 == 0 ? -0.6f : 0.6f), 4,
                           khora_lerp(LAKE_RADIUS, AVENUE_END, share)};
        place(demo, gate, (khora_audio_source){chimes, .start = 2.9f * (float)i, .near_distance = 2.5f, .rolloff = 2});
        place(demo, khora_demo_around(TURN * share, LAKE_RADIUS, WATER_LEVEL),
              (khora_audio_source){water, .start = 1.7f * (float)i, .near_distance = 2});
    }
    for (int i = 0; i < 96; i++) {
        float radius = khora_random_between(&random, PROMENADE_RADIUS, AVENUE_END);
        place(demo, khora_demo_around(khora_random_between(&random, 0, TURN), radius, 0),
              (khora_audio_source){cricket, .pitch = khora_random_between(&random, 0.88f, 1.12f),
                                   .start = khora_random_between(&random, 0, 0.7f), .rolloff = 1.5f});
    }
}
