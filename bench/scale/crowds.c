// Crowds of animated characters.
#include "scale.h"

static const scene_size person = {.nodes = 66, .meshes = 1, .grid = 40, .children = 2, .clips = 3, .skinned = true};

static void play_all(stage* s, const khora_entity* roots, int count, int clip, float fade) {
    for (int i = 0; i < count; i++) {
        khora_playback playback = {.clip_index = clip, .start = khora_random_between(&s->random, 0, 1), .fade = fade};
        require_ok(khora_play_clip(s->animation, roots[i], &playback, nullptr));
    }
}

static void exercise_crowd(trial* t, stage* s, const khora_asset* models, int model_count, const char* hand) {
    khora_entity* roots = make_entity_list(t->count);
    begin_step(t);
    for (int i = 0; i < t->count; i++) {
        roots[i] = spawn_at(s, models[i % model_count], place_in_square(i, t->count, 2, 0));
    }
    play_all(s, roots, t->count, 1, 0);
    run_frames(s, 1);
    end_step(t, "spawn and play", 1);
    time_frames(t, s, "frame", 10);
    play_all(s, roots, t->count, 2, 0.5f);
    time_frames(t, s, "cross-fading frame", 10);
    play_all(s, roots, t->count, 1, 0);
    for (int i = 0; i < t->count; i++) {
        khora_entity tool = KHORA_ENTITY(s->world, khora_transform_value(nullptr));
        require_ok(khora_attach_to_bone(s->animation, roots[i], hand, tool, nullptr));
    }
    run_frames(s, 2);
    time_frames(t, s, "frame with tools", 10);
    bench_require(khora_read_playback(s->animation, roots[t->count - 1], 0).clip == 1, "the last one plays");
    for (int i = 0; i < t->count; i++) {
        khora_entity_destroy(s->world, roots[i]);
    }
    run_frames(s, 1);
    end_step(t, "destroy", 1);
}

static void run_crowd(trial* t) {
    stage s = open_stage(t);
    khora_asset model = load_generated(&s, person);
    exercise_crowd(t, &s, &model, 1, "node 60");
}

static void run_cast(trial* t) {
    stage s = open_stage(t);
    khora_asset models[200];
    for (int i = 0; i < t->count; i++) {
        models[i] = load_generated(&s, person);
    }
    exercise_crowd(t, &s, models, t->count, "node 60");
}

static void run_puppets(trial* t) {
    char path[2048];
    if (bench_data_path(path, sizeof path, "game/platformer/models/character.glb")) {
        stage s = open_stage(t);
        khora_asset model = load_model(&s, path);
        exercise_crowd(t, &s, &model, 1, "arm-left");
    }
}

const scale_case crowd_cases[] = {
    {"crowd", 300, "characters of 65 joints", run_crowd},
    {"cast", 20, "characters, each of its own model", run_cast},
    {"puppets", 300, "copies of a game's character, made of rigid parts", run_puppets},
    {0},
};
