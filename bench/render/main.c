// The whole engine beside Filament, drawing the same glTF files on the same Vulkan device.
//
//     bench-render [--json] [--case NAME] [--rounds N] [--pictures FOLDER] [--all]
//
// A round is a burst of frames that ends when the GPU has finished them. The two take turns, and the median counts.
#include "render.h"

#include <khora/gpu.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

constexpr int BURST_MS = 250; // Long enough to hide the wait at its end.
constexpr int FILAMENT_SHADOW_SIZE = 1024;
constexpr int CROWD_BUDGET_MS = 2;

// One side of a race: our engine, or else Filament.
typedef struct runner {
    khora_engine* engine;
    khora_entity sun;
    peer filament;
    float sun_turn; // Radians a frame.
    int burst;
    double ms; // The result, for one frame.
} runner;

khora_engine* open_engine(bool sky, int shadow_size) {
    khora_engine_desc desc = {
        .width = WIDTH,
        .height = HEIGHT,
        .headless = true,
        .no_sky = !sky,
        .shadow.size = shadow_size,
        .runtime.gorna.quality = KHORA_QUALITY_MAX,
        .render = {.settings = {.no_bloom = true, .no_ambient_occlusion = true, .no_antialiasing = true},
                   .fixed_strategy = true},
    };
    khora_error error;
    khora_engine* engine = khora_engine_create(&desc, &error);
    bench_require(engine != nullptr, error.message);
    bench_require(khora_pin(khora_engine_runtime(engine), "render", "ForwardPlus", &error) == KHORA_OK, error.message);
    return engine;
}

void run_frame(khora_engine* engine) {
    khora_error error;
    bench_require(khora_engine_frame(engine, &error) == KHORA_OK, error.message);
    const khora_runtime* runtime = khora_engine_runtime(engine);
    bench_require(khora_agent_outcome(runtime, khora_find_agent(runtime, "render")) == KHORA_OUTCOME_COMPLETED,
                  "a frame was not drawn");
}

static runner load_ours(const char* path, bool sky, int shadow_size) {
    runner ours = {.engine = open_engine(sky, shadow_size)};
    bench_require(khora_add_model(ours.engine, path, khora_vec3_make(0, 0, 0)).generation != 0, path);
    ours.sun = khora_find_entity(khora_engine_world(ours.engine), "Sun");
    return ours;
}

// Milliseconds a frame; negative if Filament has died.
static double run_burst(runner* side, int frames) {
    if (side->engine == nullptr) {
        return ask_peer(&side->filament, "frames %d %g", frames, side->sun_turn) / frames;
    }
    khora_quat turn = khora_quat_from_axis_angle(khora_vec3_make(0, 1, 0), side->sun_turn);
    int64_t start = khora_now(nullptr);
    for (int i = 0; i < frames; i++) {
        if (side->sun_turn != 0) {
            khora_transform* sun = khora_transform_edit(khora_engine_world(side->engine), side->sun);
            sun->rotation = khora_quat_normalize(khora_quat_multiply(turn, sun->rotation));
        }
        run_frame(side->engine);
    }
    khora_gpu_wait(khora_engine_gpu(side->engine));
    return (double)(khora_now(nullptr) - start) / 1e6 / frames;
}

static void race(const bench* state, runner sides[2]) {
    for (int i = 0; i < 2; i++) {
        run_burst(&sides[i], 3); // Compiles the shaders.
        sides[i].burst = (int)fmin(fmax(BURST_MS / run_burst(&sides[i], 2), 3), 100);
    }
    double times[2][MAX_ROUNDS];
    for (int round = 0; round < state->rounds; round++) {
        for (int i = 0; i < 2; i++) {
            times[i][round] = run_burst(&sides[i], sides[i].burst);
            sides[i].sun_turn = -sides[i].sun_turn; // Back and forth, so that the two suns stay together.
        }
    }
    for (int i = 0; i < 2; i++) {
        sides[i].ms = bench_median(times[i], (size_t)state->rounds);
    }
}

// False if Filament has died.
static bool check_same_work(const bench* state, const char* name, khora_engine* engine, peer* filament) {
    char stem[PATH_SIZE];
    snprintf(stem, sizeof stem, "%s/%s", state->folder, name);
    if (ask_peer(filament, "picture %s.rgba", stem) < 0) {
        return false;
    }
    const char* adapter = khora_gpu_get_info(khora_engine_gpu(engine))->adapter;
    bench_require(filament->device[0] != '\0' && strstr(adapter, filament->device) != nullptr,
                  "Filament chose another device; set VK_DRIVER_FILES to one driver");
    // The two have no tone curve in common, so the pictures are compared without one.
    khora_edit_render_settings(khora_engine_runtime(engine))->tone_mapping = KHORA_TONE_NONE;
    run_frame(engine);
    khora_error error;
    const khora_image* picture = khora_engine_picture(engine, &error);
    bench_require(picture != nullptr, error.message);
    compare_pictures(picture, stem);
    return true;
}

static void race_filament(const bench* state, const char* name, const char* path, bool sky, float sun_turn) {
    // Where maps are drawn in every frame they are as large as Filament's. Otherwise ours keep their default, twice
    // that.
    runner sides[2] = {load_ours(path, sky, sun_turn != 0 ? FILAMENT_SHADOW_SIZE : 0)};
    char cube[PATH_SIZE] = "none";
    if (sky) {
        snprintf(cube, sizeof cube, "%s/sky.cube", state->folder);
        write_sky_cube(khora_edit_render_settings(khora_engine_runtime(sides[0].engine))->environment, cube);
    }
    sides[1].filament = start_peer(state->peer_program, path, cube);
    sides[0].sun_turn = sun_turn;
    sides[1].sun_turn = sun_turn;
    race(state, sides);
    if (check_same_work(state, name, sides[0].engine, &sides[1].filament)) {
        bench_report(&state->run, name, "ms/frame", sides[0].ms, sides[1].ms, "Filament 1.9.25");
    } else {
        fprintf(stderr, "skipped: Filament died on %s; ours took %.3g ms\n", name, sides[0].ms);
    }
    stop_peer(&sides[1].filament);
    khora_engine_destroy(sides[0].engine);
}

static void write_ground(const bench* state, const ground* scene, char path[PATH_SIZE]) {
    snprintf(path, PATH_SIZE, "%s/ground-%d-%d.gltf", state->folder, scene->side * scene->side, scene->lights);
    write_ground_gltf(scene, path);
}

static void race_on_ground(const bench* state, const char* name, ground scene) {
    if (bench_wants(&state->run, name)) {
        char path[PATH_SIZE];
        write_ground(state, &scene, path);
        race_filament(state, name, path, false, 0);
    }
}

static void race_indoors(const bench* state, const char* name, float sun_turn) {
    char path[PATH_SIZE];
    if (bench_wants(&state->run, name) && bench_data_path(path, sizeof path, ROOM)) {
        race_filament(state, name, path, true, sun_turn);
    }
}

static void race_ourselves(const bench* state, const char* name, const ground scenes[2], const char* peer_name) {
    if (!bench_wants(&state->run, name)) {
        return;
    }
    char path[PATH_SIZE];
    runner sides[2];
    for (int i = 0; i < 2; i++) {
        write_ground(state, &scenes[i], path);
        sides[i] = load_ours(path, false, 0);
    }
    race(state, sides);
    bench_report(&state->run, name, "ms/frame", sides[0].ms, sides[1].ms, peer_name);
    snprintf(path, sizeof path, "%s/%s-khora.png", state->folder, name);
    khora_error error;
    bench_require(khora_engine_screenshot(sides[0].engine, path, &error) == KHORA_OK, error.message);
    khora_engine_destroy(sides[0].engine);
    khora_engine_destroy(sides[1].engine);
}

int main(int count, char** arguments) {
    if (count > 3 && strcmp(arguments[1], "--child") == 0) {
        run_as_child(arguments + 2);
        return 0;
    }
    bench state = {.run = {"render", count, arguments}};
    state.rounds = (int)strtol(bench_option(&state.run, "--rounds", "7"), nullptr, 10);
    bench_require(state.rounds >= 1 && state.rounds <= MAX_ROUNDS, "--rounds takes 1 to 100");
    state.folder = bench_option(&state.run, "--pictures", BENCH_BUILD_DIRECTORY "/render-pictures");
    mkdir(state.folder, 0777);
    snprintf(state.peer_program, sizeof state.peer_program, "%s-filament", arguments[0]);

    run_cases_alone(&state); // Ahead of the rest, since a child starts with the peak memory of this process.
    const ground usual = {.side = 10, .lights = 256, .range = 8};
    race_on_ground(&state, "lights-256", usual);
    race_on_ground(&state, "objects-4900", (ground){.side = 70, .lights = 256, .range = 8});
    race_indoors(&state, "interior", 0);
    race_indoors(&state, "interior-moving-sun", 0.0001f); // No shadow map can be reused.
    race_ourselves(&state, "lights-1024", (ground[]){{.side = 10, .lights = 1024, .range = 4}, usual},
                   "our lights-256");
    if (bench_wants(&state.run, "objects-100000")) {
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "%s/objects-100000-khora.png", state.folder);
        bench_report(&state.run, "objects-100000", "CPU ms", time_crowd(3 * state.rounds, path), CROWD_BUDGET_MS,
                     "the budget");
    }
    return 0;
}
