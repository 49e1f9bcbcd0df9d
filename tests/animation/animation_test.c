#include "stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXACT "Skinning@every-frame"
#define COARSE "Skinning@coarse"
constexpr float TOLERANCE = 2e-4f;

static int set_up(void** state) {
    *state = stage_create(1, EXACT);
    return 0;
}

static int tear_down(void** state) {
    stage_destroy(*state);
    return 0;
}

static float clip_error(const stage* s, khora_entity root, int clip, float time) {
    reference expected = reference_at(s, khora_model_root_get(s->world, root)->model, clip, time);
    return stage_error(s, root, &expected);
}

static void play(stage* s, khora_entity root, khora_playback playback) {
    assert_int_equal(khora_play_clip(s->animation, root, &playback, nullptr), KHORA_OK);
}

static khora_entity playing_puppet(stage* s, float z, khora_playback playback) {
    khora_entity root = stage_spawn(s, s->puppet, z);
    play(s, root, playback);
    return root;
}

static void check_every_clip(stage* s, khora_asset asset) {
    const khora_model* model = khora_model_get(s->assets, asset);
    khora_entity root = stage_spawn(s, asset, 0);
    stage_advance(s, 0);
    assert_true(clip_error(s, root, -1, 0) < TOLERANCE);
    for (int clip = 0; clip < model->clip_count; clip++) {
        play(s, root, (khora_playback){.clip_index = clip});
        for (int frame = 1; frame < 12; frame++) {
            stage_advance(s, 0.317);
            float time = khora_read_playback(s->animation, root, 0).time;
            assert_true(fabs(time - fmod(frame * 0.317, fmax(model->clips[clip].duration, 1e-9))) < 1e-5);
            assert_true(clip_error(s, root, clip, time) < TOLERANCE);
        }
    }
    khora_entity_destroy(s->world, root);
}

static void looping_clips_bend_meshes_as_specified(void** state) {
    stage* s = *state;
    check_every_clip(s, s->puppet);
}

static void so_do_those_of_sample_models(void** state) {
    stage* s = *state;
    const char* const files[] = {
        "gltf/Fox/glTF-Binary/Fox.glb",
        "gltf/CesiumMan/glTF-Binary/CesiumMan.glb",
        "gltf/RiggedSimple/glTF-Binary/RiggedSimple.glb",
        "gltf/SimpleSkin/glTF-Embedded/SimpleSkin.gltf",
        "gltf/SimpleMorph/glTF-Embedded/SimpleMorph.gltf",
        "gltf/AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb",
        "gltf/InterpolationTest/glTF-Binary/InterpolationTest.glb",
        "gltf/BoxAnimated/glTF-Binary/BoxAnimated.glb",
    };
    for (int i = 0; i < KHORA_COUNT(files); i++) {
        char path[4096];
        test_data_path(path, sizeof path, files[i]);
        khora_asset model = khora_model_load(s->assets, path, nullptr, nullptr);
        assert_int_not_equal(model.generation, 0);
        check_every_clip(s, model);
        khora_asset_release(s->assets, model);
    }
}

static void a_viewer_skips_a_clip_that_holds_still(void** state) {
    stage* s = *state;
    char path[4096];
    test_data_path(path, sizeof path, "game/platformer/models/character.glb");
    khora_asset model = khora_model_load(s->assets, path, nullptr, nullptr);
    khora_entity root = stage_spawn(s, model, 0);
    assert_int_equal(khora_play_all_clips(s->animation, root, nullptr), KHORA_OK);
    assert_string_equal(khora_model_get(s->assets, model)->clips[khora_read_playback(s->animation, root, 0).clip].name,
                        "idle");
}

// Blender writes a clip for each object. Here each scales its own node from 1 to 3 in two seconds.
static void a_viewer_plays_a_clip_for_each_of_many_objects(void** state) {
    enum { OBJECTS = 100 };
    stage* s = *state;
    char text[200 * OBJECTS];
    size_t size =
        (size_t)snprintf(text, sizeof text,
                         "{'asset':{'version':'2.0'},'bufferViews':[{'buffer':0,'byteLength':8}],"
                         "'buffers':[{'byteLength':8,'uri':'data:,%%00%%02%%01%%01%%01%%03%%03%%03'}],"
                         "'accessors':[{'bufferView':0,'componentType':5121,'count':2,'type':'SCALAR'},"
                         "{'bufferView':0,'byteOffset':2,'componentType':5121,'count':2,'type':'VEC3'}],'nodes':[");
    for (int i = 0; i < OBJECTS; i++) {
        size += (size_t)snprintf(text + size, sizeof text - size, "{}%s", i + 1 < OBJECTS ? "," : "],'animations':[");
    }
    for (int i = 0; i < OBJECTS; i++) {
        size += (size_t)snprintf(text + size, sizeof text - size,
                                 "{'samplers':[{'input':0,'output':1}],"
                                 "'channels':[{'sampler':0,'target':{'node':%d,'path':'scale'}}]}%s",
                                 i, i + 1 < OBJECTS ? "," : "]}");
    }
    test_swap_quotes(text, size);
    khora_entity root = stage_spawn(s, khora_model_load_bytes(s->assets, "many.gltf", text, size, nullptr, nullptr), 0);
    assert_int_equal(khora_play_all_clips(s->animation, root, nullptr), KHORA_OK);
    stage_advance(s, 1);
    khora_entity objects[OBJECTS];
    khora_model_entities(s->world, root, objects, OBJECTS);
    for (int i = 0; i < OBJECTS; i++) {
        assert_float_equal(khora_transform_get(s->world, objects[i])->scale.x, 2, TOLERANCE);
    }
}

static void a_clip_can_end_hold_and_reverse(void** state) {
    stage* s = *state;
    khora_entity root = playing_puppet(s, 0, (khora_playback){.clip = "bow", .once = true, .start = 0.5f, .speed = 2});
    stage_advance(s, 0.25);
    assert_true(clip_error(s, root, BOW, 1) < TOLERANCE);
    assert_false(khora_read_playback(s->animation, root, 0).finished);
    stage_advance(s, 3);
    assert_true(clip_error(s, root, BOW, 2) < TOLERANCE);
    assert_true(khora_read_playback(s->animation, root, 0).finished);
    khora_set_playback_speed(s->animation, root, 0, -1);
    stage_advance(s, 0.75);
    khora_set_playback_speed(s->animation, root, 0, 0);
    stage_advance(s, 5);
    assert_true(clip_error(s, root, BOW, 1.25f) < TOLERANCE);
}

static void what_holds_still_changes_nothing(void** state) {
    stage* s = *state;
    khora_entity root = playing_puppet(s, 0, (khora_playback){.clip = "bow", .once = true});
    play(s, root, (khora_playback){.clip = "open", .once = true, .layer = 1});
    khora_watch_desc desc = {.filter.with = {khora_world_transform_key()}, .optional = {khora_deformation_key()}};
    khora_watch* watch = khora_watch_create(s->world, &desc, nullptr);
    stage_advance(s, 3);
    khora_change change;
    while (khora_watch_next(watch, &change)) {
    }
    stage_advance(s, 1);
    assert_false(khora_watch_next(watch, &change));
}

static void fades_may_be_interrupted_and_end_at_rest(void** state) {
    stage* s = *state;
    khora_entity root = playing_puppet(s, 0, (khora_playback){.clip = "wave"});
    stage_advance(s, 0.5);
    play(s, root, (khora_playback){.clip = "bow", .fade = 1});
    stage_advance(s, 0.25);
    reference bow = reference_at(s, s->puppet, BOW, 0.25f);
    reference expected = reference_between(reference_at(s, s->puppet, WAVE, 0.75f), &bow, 0.25f);
    assert_true(stage_error(s, root, &expected) < TOLERANCE);

    assert_int_equal(khora_stop_clip(s->animation, root, 0, 2, nullptr), KHORA_OK);
    stage_advance(s, 0.5);
    bow = reference_at(s, s->puppet, BOW, 0.75f);
    reference rest = reference_at(s, s->puppet, -1, 0);
    expected = reference_between(reference_between(reference_at(s, s->puppet, WAVE, 1.25f), &bow, 0.75f), &rest, 0.25f);
    assert_true(stage_error(s, root, &expected) < TOLERANCE);

    stage_advance(s, 2);
    assert_true(stage_error(s, root, &rest) < TOLERANCE);
    assert_true(khora_transform_has(s->world, khora_find_descendant(s->world, root, "hand")));

    for (int i = 0; i < 200; i++) {
        play(s, root, (khora_playback){.clip = "bow", .fade = 100});
    }
    stage_advance(s, 0.5);
    assert_true(clip_error(s, root, BOW, 0.5f) < TOLERANCE);
}

static void layers_override_only_what_they_animate(void** state) {
    stage* s = *state;
    khora_entity root = playing_puppet(s, 0, (khora_playback){.clip = "bow", .layer = 3, .weight = 0.25f});
    play(s, root, (khora_playback){.clip = "wave"});
    stage_advance(s, 1);
    reference below = reference_at(s, s->puppet, WAVE, 1);
    reference bow = reference_at(s, s->puppet, BOW, 1);
    reference both = below;
    both.locals[2].rotation = bow.locals[2].rotation;
    both.locals[3].position = bow.locals[3].position;
    reference expected = reference_between(below, &both, 0.25f);
    assert_true(stage_error(s, root, &expected) < TOLERANCE);
    khora_set_playback_weight(s->animation, root, 3, 0);
    stage_advance(s, 0);
    assert_true(stage_error(s, root, &below) < TOLERANCE);

    root = stage_spawn(s, s->puppet, 0);
    assert_int_equal(khora_play_all_clips(s->animation, root, nullptr), KHORA_OK);
    assert_int_equal(khora_read_playback(s->animation, root, 0).clip, WAVE);
    assert_int_equal(khora_read_playback(s->animation, root, 1).clip, OPEN);
    assert_int_equal(khora_read_playback(s->animation, root, 2).clip, -1);
}

static void the_game_can_pose_bones_and_targets_itself(void** state) {
    stage* s = *state;
    khora_entity root = stage_spawn(s, s->puppet, 0);
    khora_entity hand = khora_find_descendant(s->world, root, "hand");
    stage_advance(s, 1);
    khora_transform_edit(s->world, hand)->position.y = 3;
    assert_int_equal(
        khora_set_morph_weight(s->animation, khora_find_descendant(s->world, root, "face"), 0, -2, nullptr), KHORA_OK);
    for (int clip = -1; clip <= BOW; clip++) {
        if (clip >= 0) {
            play(s, root, (khora_playback){.clip_index = clip});
        }
        stage_advance(s, 1);
        reference expected = reference_at(s, s->puppet, clip, 1);
        expected.locals[4].position.y = 3;
        expected.weights[6][0] = -2;
        assert_true(stage_error(s, root, &expected) < TOLERANCE);
    }
}

static void attachments_follow_their_bones(void** state) {
    stage* s = *state;
    for (int way = 0; way < 2; way++) {
        khora_entity root = playing_puppet(s, 0, (khora_playback){.clip = "wave", .start = 0.25f});
        khora_entity hand = khora_find_descendant(s->world, root, "hand");
        khora_entity sword = KHORA_ENTITY(s->world, khora_transform_value(nullptr));
        assert_false(khora_transform_has(s->world, hand));
        assert_int_equal(way == 0 ? khora_attach_to_bone(s->animation, root, "hand", sword, nullptr)
                                  : khora_set_parent(s->world, sword, hand, nullptr),
                         KHORA_OK);
        stage_advance(s, 0.25);

        // The arm has turned through an angle whose cosine is -0.28, and the armature doubles heights.
        khora_vec3 position = khora_mat4_position(khora_world_transform_get(s->world, sword)->matrix);
        assert_true(khora_vec3_distance(position, (khora_vec3){1 - 0.28f, 1 + 2 * 0.96f, 0}) < 1e-5f);
        assert_true(clip_error(s, root, WAVE, 0.5f) < TOLERANCE);
    }
}

static int count_exact_frames(const char* strategy, float z) {
    stage* s = stage_create(1, strategy);
    khora_entity root = playing_puppet(s, z, (khora_playback){.clip = "bow"});
    int exact = 0;
    for (int frame = 1; frame <= 32; frame++) {
        stage_advance(s, 0.05);
        exact += clip_error(s, root, BOW, 0.05f * (float)frame) < TOLERANCE;
    }
    stage_destroy(s);
    return exact;
}

static void distant_and_unseen_characters_are_posed_less_often(void**) {
    assert_int_equal(count_exact_frames(EXACT, -400), 32);
    assert_int_equal(count_exact_frames(COARSE, -10), 32);
    assert_int_in_range(count_exact_frames(COARSE, -80), 8, 17);
    assert_int_in_range(count_exact_frames(COARSE, -400), 4, 5);
    assert_int_in_range(count_exact_frames(COARSE, 30), 4, 5);
}

typedef struct game {
    stage* stage;
    khora_entity roots[100];
    uint64_t hash;
} game;

static khora_result fixed_update(void* state, khora_engine_context* context) {
    game* g = state;
    uint64_t step = context->time->step;
    khora_playback playback = {.clip_index = (int)(step % 3), .fade = 0.2f, .speed = 1.3f};
    khora_result result = khora_play_clip(g->stage->animation, g->roots[step * step % 37], &playback, context->error);
    for (int i = 0; i < KHORA_COUNT(g->roots); i += 3) {
        khora_mat4 hand = khora_compute_world_matrix(
            context->world, khora_expose_bone(g->stage->animation, g->roots[i], "hand", nullptr));
        khora_mat4 door =
            khora_compute_world_matrix(context->world, khora_find_descendant(context->world, g->roots[i / 2], "door"));
        g->hash = khora_hash(khora_hash(g->hash, &hand, sizeof hand), &door, sizeof door);
    }
    return result;
}

static uint64_t gameplay_hash(int threads, const char* strategy, int frames) {
    game g = {.stage = stage_create(threads, strategy)};
    for (int i = 0; i < KHORA_COUNT(g.roots); i++) {
        g.roots[i] = playing_puppet(g.stage, -10 * (float)i, (khora_playback){.clip_index = i % 3});
    }
    khora_hook hook = {
        .point = KHORA_HOOK_BEFORE_PHASE, .phases = KHORA_PHASE_FIXED_STEP, .run = fixed_update, .state = &g};
    khora_add_hook(g.stage->runtime, &hook, nullptr);
    for (int frame = 0; frame < frames; frame++) {
        stage_advance(g.stage, 2.005 / frames);
    }
    stage_destroy(g.stage);
    return g.hash;
}

static void gameplay_is_the_same_under_any_strategy_rate_and_threads(void**) {
    uint64_t hash = gameplay_hash(1, EXACT, 120);
    assert_int_not_equal(hash, 0);
    assert_int_equal(gameplay_hash(3, COARSE, 13), hash);
    assert_int_equal(gameplay_hash(2, "Skinning@medium", 290), hash);
}

static void characters_come_and_go_and_steady_frames_allocate_nothing(void** state) {
    stage* s = *state;
    khora_entity roots[8] = {{0}};
    khora_random random = {1};
    for (int frame = 0; frame < 200; frame++) {
        khora_entity* root = &roots[frame < 8 ? frame : khora_random_below(&random, 8)];
        khora_entity_destroy(s->world, *root);
        *root = playing_puppet(s, 0, (khora_playback){.clip_index = frame % 3});
        stage_advance(s, 0.07);
        for (int i = 0; i < 8 && i <= frame; i++) {
            khora_playback_status status = khora_read_playback(s->animation, roots[i], 0);
            assert_true(clip_error(s, roots[i], status.clip, status.time) < TOLERANCE);
        }
    }
    size_t count = 0;
    khora_animation_poses(s->animation, &count);
    assert_true(count <= (size_t)2 * 8 * 11);
    long calls = s->memory.calls;
    for (int frame = 0; frame < 50; frame++) {
        stage_advance(s, 0.02);
    }
    assert_int_equal(s->memory.calls, calls);

    khora_asset_release(s->assets, s->puppet);
    assert_int_equal(khora_read_playback(s->animation, roots[0], 0).clip, -1);
    stage_advance(s, 0.02);
    assert_false(khora_deformation_has(s->world, khora_find_descendant(s->world, roots[0], "body")));
}

static void advance_until_renewed(stage* s, khora_entity root) {
    uint64_t version = khora_model_root_get(s->world, root)->version;
    for (int frame = 0; khora_model_root_get(s->world, root)->version == version; frame++) {
        assert_true(frame < 100);
        stage_advance(s, 0.3);
    }
    stage_advance(s, 0.3);
}

static void clips_outlast_loading_and_reloading(void** state) {
    stage* s = *state;
    char path[] = "puppet-XXXXXX.glb";
    assert_int_equal(close(mkstemps(path, 4)), 0);
    save_puppet(path, 1);
    khora_add_assets_agent(s->runtime, &(khora_assets_agent_desc){.assets = s->assets}, nullptr);
    khora_entity root = stage_spawn(s, khora_model_request(s->assets, path, nullptr), 0);
    play(s, root, (khora_playback){.clip = "wave"});
    play(s, root, (khora_playback){.clip = "jig", .layer = 5});
    advance_until_renewed(s, root);
    assert_int_equal(test_log_count(&s->log, "lacks the clip that was asked for on layer 5"), 1);
    assert_true(clip_error(s, root, WAVE, (float)fmod((double)s->clock * 1e-9, 2)) < TOLERANCE);

    play(s, root, (khora_playback){.clip = "bow"});
    khora_expose_bone(s->animation, root, "arm", nullptr);
    play(s, root, (khora_playback){.clip = "wave"});
    save_puppet(path, 4);
    advance_until_renewed(s, root);
    unlink(path);
    assert_float_equal(khora_transform_get(s->world, khora_find_descendant(s->world, root, "arm"))->position.x, 4, 0);
    assert_true(clip_error(s, root, WAVE, khora_read_playback(s->animation, root, 0).time) < TOLERANCE);
}

static void running_out_of_memory_can_be_retried(void**) {
    bool starved = true;
    for (long refused = 1; starved; refused++) {
        stage* s = stage_create(1, EXACT);
        khora_entity root = stage_spawn(s, s->puppet, 0);
        stage_advance(s, 0);
        khora_entity_destroy(s->world, root);
        stage_advance(s, 0);
        root = stage_spawn(s, s->puppet, 0);
        s->memory.fail_at = s->memory.calls + refused;
        if (khora_play_clip(s->animation, root, &(khora_playback){.clip = "bow"}, nullptr) != KHORA_OK) {
            play(s, root, (khora_playback){.clip = "bow"});
        }
        if (khora_expose_bone(s->animation, root, "arm", nullptr).index == 0) {
            assert_int_not_equal(khora_expose_bone(s->animation, root, "arm", nullptr).index, 0);
        }
        starved = s->memory.calls >= s->memory.fail_at;
        s->memory.fail_at = 0;
        stage_advance(s, 1);
        assert_true(clip_error(s, root, BOW, 1) < TOLERANCE);
        stage_destroy(s);
    }
}

static void misuse_is_named(void** state) {
    stage* s = *state;
    khora_error error;
    khora_entity root = stage_spawn(s, s->puppet, 0);
    khora_entity door = khora_find_descendant(s->world, root, "door");
    assert_int_equal(khora_play_clip(s->animation, root, &(khora_playback){.clip = "jig"}, &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "puppet.glb: it has no clip named jig");
    assert_int_equal(khora_play_clip(s->animation, root, &(khora_playback){.clip_index = 3}, &error),
                     KHORA_ERROR_MISUSE);
    assert_contains(error.message, "no clip 3");
    assert_int_equal(khora_play_clip(s->animation, root, &(khora_playback){.speed = NAN}, &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "finite");
    assert_int_equal(khora_stop_clip(s->animation, root, KHORA_ANIMATION_LAYERS, 0, &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "layer is from 0 to 4095");
    assert_int_equal(khora_play_clip(s->animation, door, nullptr, &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "not the root");
    assert_int_equal(khora_attach_to_bone(s->animation, root, "tail", door, &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "no node named tail");
    assert_int_equal(khora_set_morph_weight(s->animation, door, 0, 1, &error), KHORA_ERROR_MISUSE);
    assert_contains(error.message, "no morph target 0");
    assert_null(khora_add_animation_agent(s->runtime, s->assets, &error));
    assert_contains(error.message, "animation");
    assert_ptr_equal(khora_animation_service_get(khora_runtime_context(s->runtime)->services)->animation, s->animation);
}

static void removing_the_agent_leaves_the_world_at_rest(void** state) {
    stage* s = *state;
    khora_entity root = playing_puppet(s, 0, (khora_playback){.clip = "bow"});
    stage_advance(s, 1);
    assert_int_equal(khora_remove_agent(s->runtime, khora_find_agent(s->runtime, "animation"), nullptr), KHORA_OK);
    stage_advance(s, 1);
    assert_null(khora_animation_service_get(khora_runtime_context(s->runtime)->services));
    assert_float_equal(khora_transform_get(s->world, khora_find_descendant(s->world, root, "arm"))->position.x, 1, 0);
}

static float overhang(khora_box inner, khora_box outer) {
    khora_box both = khora_box_union(inner, outer);
    return khora_vec3_distance(both.min, outer.min) + khora_vec3_distance(both.max, outer.max);
}

static void playing_bounds_hold_the_whole_clip(void** state) {
    stage* s = *state;
    khora_entity root = stage_spawn(s, s->puppet, 0);
    khora_box rest = khora_model_bounds(s->assets, s->puppet, 0);
    khora_box bounds = khora_playing_bounds(s->animation, root);
    assert_memory_equal(&bounds, &rest, sizeof rest);
    play(s, root, (khora_playback){.clip_index = BOW});
    bounds = khora_playing_bounds(s->animation, root);

    // With its morph weight at 0, since the box leaves out what a target adds to a skin.
    khora_set_morph_weight(s->animation, khora_find_descendant(s->world, root, "body"), 0, 0, nullptr);
    khora_box reached = khora_box_empty();
    for (int frame = 1; frame < 32; frame++) {
        stage_advance(s, 1.0 / 16);
        reference expected = reference_at(s, s->puppet, BOW, (float)frame / 16);
        expected.weights[1][0] = 0;
        khora_vec3 positions[6];
        stage_bake(s, root, &expected, positions);
        for (int i = 0; i < 3; i++) {
            reached = khora_box_add_point(reached, positions[i]);
        }
    }
    assert_true(overhang(reached, bounds) < 1e-3f);
    assert_true(overhang(reached, rest) > 0.1f);
    assert_true(khora_box_is_empty(khora_playing_bounds(s->animation, (khora_entity){})));
}

#define STAGE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_follow_the_specification),
        STAGE_TEST(looping_clips_bend_meshes_as_specified),
        STAGE_TEST(so_do_those_of_sample_models),
        STAGE_TEST(a_viewer_skips_a_clip_that_holds_still),
        STAGE_TEST(a_viewer_plays_a_clip_for_each_of_many_objects),
        STAGE_TEST(a_clip_can_end_hold_and_reverse),
        STAGE_TEST(what_holds_still_changes_nothing),
        STAGE_TEST(fades_may_be_interrupted_and_end_at_rest),
        STAGE_TEST(layers_override_only_what_they_animate),
        STAGE_TEST(the_game_can_pose_bones_and_targets_itself),
        STAGE_TEST(attachments_follow_their_bones),
        cmocka_unit_test(distant_and_unseen_characters_are_posed_less_often),
        cmocka_unit_test(gameplay_is_the_same_under_any_strategy_rate_and_threads),
        STAGE_TEST(characters_come_and_go_and_steady_frames_allocate_nothing),
        cmocka_unit_test(running_out_of_memory_can_be_retried),
        STAGE_TEST(clips_outlast_loading_and_reloading),
        STAGE_TEST(playing_bounds_hold_the_whole_clip),
        STAGE_TEST(misuse_is_named),
        STAGE_TEST(removing_the_agent_leaves_the_world_at_rest),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
