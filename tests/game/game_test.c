// The example game, played to its end. A bot steers once while its input is recorded, so a change to the physics or to
// the level needs no new recording.
#include "game.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STEP_LIMIT = 240 * 60 };

static game* open_game(khora_quality_mode quality, int threads, const char* level) {
    khora_engine_desc desc = {.headless = true, .width = 32, .height = 18, .shadow.size = 256};
    desc.runtime = (khora_runtime_desc){.threads = threads, .gorna.quality = quality};
    desc.audio.output = KHORA_AUDIO_MANUAL;
    desc.render.fixed_strategy = true;
    game* g = calloc(1, sizeof *g);
    khora_engine* engine = khora_engine_create(&desc, &g->error);
    assert_string_equal(g->error.message, "");
    start_game(g, engine, level);
    return g;
}

static void close_game(game* g) {
    khora_engine_destroy(g->engine);
    free(g);
}

static uint64_t steps_done(const game* g) {
    return khora_engine_time(g->engine)->step;
}

static void advance(game* g, uint64_t steps) {
    khora_engine_advance(g->engine, (double)steps / 60, &g->error);
    assert_string_equal(g->error.message, "");
}

static void push(game* g, khora_event event, uint64_t steps_ahead) {
    event.step = steps_done(g) + steps_ahead;
    assert_int_equal(khora_input_push(khora_engine_input_queue(g->engine), &event, nullptr), KHORA_OK);
}

static void tap(game* g, khora_button button, uint64_t steps_ahead) {
    push(g, (khora_event){KHORA_EVENT_PRESS, button}, steps_ahead);
    push(g, (khora_event){KHORA_EVENT_RELEASE, button}, steps_ahead);
}

// Leaves the bot's frames with nothing to draw.
static void stop_drawing(game* g) {
    khora_runtime* runtime = khora_engine_runtime(g->engine);
    assert_int_equal(khora_remove_agent(runtime, khora_find_agent(runtime, "render"), nullptr), KHORA_OK);
    assert_int_equal(khora_remove_agent(runtime, khora_find_agent(runtime, "shadow"), nullptr), KHORA_OK);
}

static khora_vec3 way_to_nearest_lantern(const game* g) {
    khora_vec3 nearest = {1e6f, 0, 0};
    for (int i = 0; i < LANTERNS; i++) {
        if (khora_entity_is_alive(g->world, g->round.lanterns[i])) {
            khora_vec3 way = khora_vec3_subtract(position_of(g, g->round.lanterns[i]), position_of(g, g->round.player));
            nearest = hypotf(way.x, way.z) < hypotf(nearest.x, nearest.z) ? way : nearest;
        }
    }
    return nearest;
}

// With the mouse: runs at the nearest lantern, and slams when that is out of reach or something is in the way.
static void play_to_the_end(game* g) {
    push(g, (khora_event){KHORA_EVENT_PRESS, KHORA_MOUSE_LEFT}, 0);
    for (uint64_t next_slam = 30; g->round.freed < LANTERNS;) {
        assert_true(steps_done(g) < STEP_LIMIT);
        khora_vec3 way = way_to_nearest_lantern(g);
        float turn = remainderf(g->round.heading - atan2f(-way.x, -way.z), 2 * KHORA_PI);
        push(g, (khora_event){KHORA_EVENT_POINTER, .motion.x = turn / 0.004f}, 0);
        khora_vec3 before = position_of(g, g->round.player);
        advance(g, 6);
        bool stuck = khora_vec3_distance(before, position_of(g, g->round.player)) < 0.1f;
        if (steps_done(g) > next_slam && (stuck || (way.y > 2 && hypotf(way.x, way.z) < 5))) {
            tap(g, KHORA_MOUSE_RIGHT, 0);
            tap(g, KHORA_MOUSE_RIGHT, 12);
            next_slam = steps_done(g) + 120;
        }
    }
    push(g, (khora_event){KHORA_EVENT_RELEASE, KHORA_MOUSE_LEFT}, 0);
    advance(g, 30);
}

static int count_flying(const game* g) {
    int count = 0;
    for (int i = 0; i < FLIES; i++) {
        count += !khora_renderable_get(g->world, g->flies[i])->hidden;
    }
    return count;
}

static void a_recording_wins_alike_at_the_lowest_and_the_highest_quality(void**) {
    char path[] = "/tmp/khora-game-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    game* bot = open_game(KHORA_QUALITY_MIN, 2, nullptr);
    stop_drawing(bot);
    khora_input_start_recording(khora_engine_input_queue(bot->engine));
    play_to_the_end(bot);
    assert_int_equal(khora_input_save(khora_engine_input_queue(bot->engine), path, nullptr), KHORA_OK);
    assert_true(bot->round.seconds > 10 && bot->best_seconds == bot->round.seconds);
    print_message("the bot won in %.1f seconds\n", bot->round.seconds);

    // The frames and the threads differ too.
    const struct {
        khora_quality_mode quality;
        int threads;
        uint64_t steps_a_frame;
        int flying;
    } runs[] = {{KHORA_QUALITY_MIN, 1, 47, FLIES / 5}, {KHORA_QUALITY_MAX, 3, 101, FLIES}};
    for (int i = 0; i < KHORA_COUNT(runs); i++) {
        game* g = open_game(runs[i].quality, runs[i].threads, nullptr);
        assert_int_equal(khora_input_play(khora_engine_input_queue(g->engine), path, nullptr), KHORA_OK);
        while (steps_done(g) < steps_done(bot)) {
            uint64_t left = steps_done(bot) - steps_done(g);
            advance(g, left < runs[i].steps_a_frame ? left : runs[i].steps_a_frame);
        }
        assert_int_equal(g->round.freed, LANTERNS);
        assert_true(g->round.seconds == bot->round.seconds && g->round.heading == bot->round.heading);
        assert_int_equal(khora_physics_hash(g->physics), khora_physics_hash(bot->physics));
        assert_int_equal(count_flying(g), runs[i].flying);
        close_game(g);
    }
    remove(path);

    tap(bot, KHORA_GAMEPAD_START, 0);
    advance(bot, 30);
    assert_true(bot->round.freed == 0 && bot->round.seconds == 0 && bot->best_seconds > 10);
    assert_int_equal(count_flying(bot), 0);
    close_game(bot);
}

// Half a second at 8 metres a second, less a tenth for getting up to speed.
static void each_device_steers_and_jumps(void**) {
    const struct {
        khora_event start, stop;
        khora_button jump;
    } devices[] = {
        {{KHORA_EVENT_PRESS, KHORA_KEY_W}, {KHORA_EVENT_RELEASE, KHORA_KEY_W}, KHORA_KEY_SPACE},
        {{KHORA_EVENT_PRESS, KHORA_MOUSE_LEFT}, {KHORA_EVENT_RELEASE, KHORA_MOUSE_LEFT}, KHORA_MOUSE_RIGHT},
        {{KHORA_EVENT_LEFT_STICK, .value = {0, 1}}, {KHORA_EVENT_LEFT_STICK}, KHORA_GAMEPAD_SOUTH},
    };
    game* g = open_game(KHORA_QUALITY_MIN, 1, nullptr);
    stop_drawing(g);
    size_t entities = khora_entity_count(g->world);
    for (int i = 0; i < KHORA_COUNT(devices); i++) {
        tap(g, KHORA_KEY_R, 0);
        advance(g, 10);
        assert_int_equal(khora_entity_count(g->world), entities);
        push(g, devices[i].start, 0);
        tap(g, devices[i].jump, 5);
        push(g, devices[i].stop, 30);
        advance(g, 30);
        khora_vec3 way = khora_vec3_subtract(position_of(g, g->round.player), g->spots[LANTERNS]);
        way = turned(-g->round.heading, way);
        assert_double_equal(way.x, 0, 0.01);
        assert_double_equal(way.y, 8.5 * 8.5 / (2 * 20), 0.15);
        assert_double_equal(way.z, -3.2, 0.2);
    }
    close_game(g);
}

static void a_gltf_file_is_a_solid_level(void**) {
    game* g = open_game(KHORA_QUALITY_MIN, 2, "absent.glb");
    assert_contains(g->error.message, "absent.glb");
    close_game(g);

    // A room is played on its floor, and a slab on its top.
    const char* const levels[] = {"interiors/HotelRoom/Lit.gltf", "game/platformer/models/platform-large.glb"};
    for (int level = 0; level < KHORA_COUNT(levels); level++) {
        char path[1024];
        test_data_path(path, sizeof path, levels[level]);
        g = open_game(KHORA_QUALITY_MIN, 2, path);
        stop_drawing(g);
        advance(g, 30);
        assert_true(khora_character_ground(g->physics, g->round.player).found);
        assert_int_equal(position_of(g, g->round.player).y > 1.5f, level == 1);
        for (int i = 0; i < LANTERNS; i++) {
            assert_true(position_of(g, g->round.lanterns[i]).y > g->spots[i].y + 4);
        }
        close_game(g);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recording_wins_alike_at_the_lowest_and_the_highest_quality),
        cmocka_unit_test(each_device_steers_and_jumps),
        cmocka_unit_test(a_gltf_file_is_a_solid_level),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
